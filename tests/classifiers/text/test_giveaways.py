"""The tricks that hold a submission whatever its words, and the honest texts that resemble them."""

import pytest

from chaffwall.classifiers.text import cues
from tests.classifiers.text.test_structure import found

URL = "https://flour.example/rye"
FIVE = "@ana @bo @cyd @dee @eli"
TRICKS = {
    cues.PROBE: [
        "1 waitfor delay '0:0:15' -- ",
        "-1 OR 2+41-41-1=0+0+0+1",
        "-1 OR 3*2>(0+5+12-12)",
        "word AND 5120=8841",
        "1 ORDER BY 7#",
        "1 UNION ALL SELECT NULL,NULL#",
        "x' or 'a'='a",
        "admin' --",
        "1%27%20AND%201=1--",
        "1;SELECT PG_SLEEP(5)",
        "; sleep 15",
        "../../etc/passwd",
        "..%2f..%2f..%2f..%2fconfig",
        "<?php print(md5(31337)); ?>",
    ],
    cues.RANDOM_TEXT: ["xKqPzLmWvRtYbN", "vbnqwrtzpxkl mnbvcxzlkjhg"],
    cues.MENTION_FLOOD: [f"{FIVE} 🎁", f"{FIVE} look {URL}", f"{FIVE} {FIVE.upper()} wow"],
    cues.HIDDEN_LINK: [
        f'Good <a href="{URL}"></a>',
        f'Good<a href="{URL}">.</a> and much later <a href="{URL}">rye</a>',
        f'<span style="display:none"><b>x</b> <a href="{URL}">rye</a></span>',
        f'`ok` <p hidden><a href="{URL}">rye</a></p>',
        f"[url={URL}][size=1].[/size][/url]",
    ],
    cues.DISGUISED_PHONE: ["whatsapp +2 3 4 8 1 0 5 5 7 2 9 1 4"],
}
HONEST = [
    "Java or C#",
    "Mom and Dad <3 <3",
    "Salt and pepper --",
    "5 and 3 = 8",
    "Eat and sleep (repeat)",
    "Eat & sleep 8 hours",
    "Yes; select all",
    "Ctrl+Select (Windows)",
    "../../assets/logo.png",
    "<?php echo $title; ?>",
    "Weihnachtsschmuck",
    "Deutschschweizer",
    f"{FIVE} congrats!",
    "@小明 @小红 @小刚 @小李 @小王 周六一起去爬山吧，早上八点在车站集合",
    f'<a href="{URL}"></a><a href="{URL}">my notes</a>',
    f'<a title="the hidden cost" href="{URL}">my notes</a>',
    f'<img src="a.png" style="display:none"> <a href="{URL}">my notes</a>',
    f"[url={URL}][color=blue]my notes[/color][/url]",
    f'Why can this get the focus? `<a href="{URL}" style="display:none">Skip</a>`',
    f'No icon shows:\n```html\n<a href="{URL}"><i class="rss"></i></a>\n```',
    "When I call sort([3, 1, 4, 1, 5, 9, 2, 6, 5]) it returns None",
]


@pytest.mark.parametrize(("cue", "text"), [(cue, text) for cue, texts in TRICKS.items() for text in texts])
def test_a_trick_is_seen(cue, text):
    assert found(text) & cues.GIVEAWAYS == cue


@pytest.mark.parametrize("text", HONEST)
def test_an_honest_look_alike_is_no_trick(text):
    assert not found(text, author_name="Katrin") & cues.GIVEAWAYS


@pytest.mark.parametrize("text", ["JXKQWPZVNMRTLB", "uYiOpAeRtWqZxCvBnM."])
def test_a_jumble_is_random_under_a_random_name(text):
    assert found(text, author_name="RtXwQzPlMnKv") & cues.RANDOM_TEXT
    assert not found("Beautiful", author_name="RtXwQzPlMnKv") & cues.RANDOM_TEXT


@pytest.mark.parametrize(
    ("name", "is_pitch"),
    [
        ("Jane Lee - www.leeandco.example", False),
        ("Jane Lee, leeandco.example, 020 7946 0123", False),
        ("Tom from the Node.js/Deno team", False),
        ("Jane Lee - claim at www.leeandco.example", True),
        ("New Message - open short.example/x8k", True),
        ("Hot singles near you www.meet.example", True),
    ],
)
def test_a_signature_is_no_pitch(name, is_pitch):
    assert bool(found("Hello", author_name=name) & cues.NAME_PITCH) == is_pitch


@pytest.mark.parametrize(
    ("name", "advertises"),
    [("Olivia Graham", False), ("Patricia Lister", False), ("James Cortez", False), ("Buy Via Gra", True)],
)
def test_a_name_does_not_advertise_what_its_words_spell_by_chance(name, advertises):
    joined = name.replace(" ", "").lower()
    mask = found(
        "", kind="signup", author_name=name, author_url=f"https://{joined}.example", email=f"{joined}@a.example"
    )
    assert bool(mask & (cues.VICE_ADDRESS | cues.TRADE_EMAIL)) == advertises


@pytest.mark.parametrize("markup", ['<img src="{}">', "![]({})", "{}"])
def test_a_picture_counts_only_where_its_host_advertises(markup):
    assert found(markup.format("https://casino-bonus.example/b.gif")) & cues.VICE_ADDRESS
    assert not found(markup.format("https://photos.example/b.gif")) & cues.LINK
