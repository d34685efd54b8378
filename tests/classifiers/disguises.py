"""Ways to dress up a lower-case English text, each applied to the letters that a random source picks."""

import string


def _swap(table):
    return lambda text, chance: "".join(table.get(char, char) if chance.random() < 0.7 else char for char in text)


def _alphabet(first):
    return _swap({letter: chr(first + place) for place, letter in enumerate(string.ascii_lowercase)})


def _insert(marks):
    return lambda text, chance: "".join(char + chance.choice(marks) * (chance.random() < 0.4) for char in text)


def _spell_out(gap):
    def disguise(text, chance):
        words = text.split(" ")
        place = chance.choice([place for place, word in enumerate(words) if len(word) > 3 and word.isalpha()])
        return " ".join([*words[:place], f" {gap.join(words[place])} ", *words[place + 1 :]])

    return disguise


def _digits(text, chance):
    table = str.maketrans("oiea", "0134")
    return " ".join(
        word[:2] + word[2].translate(table) + word[3:] if len(word) > 4 and word.isalpha() else word
        for word in text.split(" ")
    )


DISGUISES = {
    "cyrillic": _swap(dict(zip("aeopcxyis", "аеорсхуіѕ", strict=True))),
    "greek": _swap(dict(zip("oaivp", "οαινρ", strict=True))),
    "accents": _swap(dict(zip("aeioucn", "áèïõüçñ", strict=True))),
    "small capitals": _swap(dict(zip("abcdefghijklmnoprstuvwyz", "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ", strict=True))),
    "bold": _alphabet(0x1D41A),
    "monospace": _alphabet(0x1D68A),
    "full width": _alphabet(0xFF41),
    "circled": _alphabet(0x24D0),
    "black squares": _alphabet(0x1F170),
    "flag letters": _alphabet(0x1F1E6),
    "invisible": _insert("\u200b\u200c\u200d\u2060\u2062\u00ad\ufeff\u3164\U000e0061"),
    "struck through": _insert("\u0336\u0337\u0332\u0489"),
    "empty tags": _insert(["<b></b>", "<span></span>", "<!-- -->"]),
    "entities": _swap({letter: f"&#{ord(letter)};" for letter in string.ascii_lowercase}),
    "spaces": _spell_out(" "),
    "dots": _spell_out("."),
    "dashes": _spell_out("-"),
    "underscores": _spell_out("_"),
    "digits": _digits,
}
