"""Replaces what stands in for an address or a number in the data, so that no placeholder is learned as a feature."""

import re
from random import Random

ENDINGS = tuple(
    "com com com com com org net io me dev de fr es it nl pl ru com.br jp cn kr co.id vn com.tr in ir "  # noqa: SIM905
    "co.uk se cz".split()
)
_MAIL_HOSTS = ("gmail.com", "gmail.com", "outlook.com", "yahoo.com", "hotmail.com", "mail.ru", "web.de", "proton.me")
_PHONE_SHAPES = ("+# ### ### ####", "###-###-####", "(###) ###-####", "+############", "0#### ######", "0## ### ####")
_MASKED_EMAIL = re.compile(r"someone@example\.com|\{email\}")
_MASKED_NAME = re.compile(r"@(?:USER|MEDIUM|MODERATOR)\b")
_RESERVED_ENDING = re.compile(r"\.example\b(?:\.(?:com|org|net)\b)?")
_FICTIONAL_NUMBER = re.compile(r"\d(?:[ ().-]{0,2}\d){6,}")


def unmasked(text: str, chance: Random, *, is_written: bool) -> str:
    """The numbers in model-written text are all from the few ranges that are kept for fiction."""
    if is_written:
        text = _FICTIONAL_NUMBER.sub(lambda number: _with_digits(re.sub(r"\d", "#", number[0]), chance), text)
        text = re.sub(r"\{phone\}", lambda _: _with_digits(chance.choice(_PHONE_SHAPES), chance), text)
        text = _RESERVED_ENDING.sub("." + chance.choice(ENDINGS), text)
    text = _MASKED_EMAIL.sub(lambda _: f"{_any_name(chance)}@{chance.choice(_MAIL_HOSTS)}", text)
    return _MASKED_NAME.sub(lambda _: f"@{_any_name(chance)}", text)


def _with_digits(shape: str, chance: Random) -> str:
    return "".join(str(chance.randrange(10)) if sign == "#" else sign for sign in shape)


def _any_name(chance: Random) -> str:
    return "".join(chance.choice("bcdfghjklmnprstvz") + chance.choice("aeiou") for _ in range(chance.randint(2, 5)))
