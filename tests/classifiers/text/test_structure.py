import pytest

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text import cues
from chaffwall.classifiers.text.features import extract
from chaffwall.classifiers.text.reading import read

OFF = "What a wonderful read this was, I shall certainly be coming back again"


def found(content, **fields):
    items = [Item(content=content, **fields)]
    return extract(items, read(items)).cue_masks[0]


@pytest.mark.parametrize(
    ("cue", "present", "absent"),
    [
        (cues.KEYWORD_LINK, '<a href="http://a.example">cheap sofas</a>', '<a href="http://a.example">this post</a>'),
        (cues.CLOSING_LINK, f"{OFF} [sofas](http://a.example)", f"[sofas](http://a.example) {OFF}"),
        (cues.BLANK_LINK, '<a href="http://a.example"><img src="b.png"></a>', "http://a.example"),
        (cues.FORUM_MARKUP, "[url=http://a.example]x[/url]", "[x](http://a.example)"),
        (cues.SHORTENER, "https://zq.to/Ab3dE", "https://zq.to/about"),
        (cues.BROKEN_ADDRESS, "sofas (dot) com", "sofas.com"),
        (cues.REFERRAL, "https://a.example/?ref=7", "https://a.example/reference"),
        (cues.REFERENCE_LINK, "https://en.wikipedia.org/wiki/Oak", "https://wikipedia.org.a.example/wiki/Oak"),
        (cues.PHONE, "ring +1 (202) 555-0142", "on 2024-01-02 it had 1,234,567 views"),
        (cues.PHONE, "ring 0️⃣7️⃣7️⃣0️⃣0️⃣9️⃣0️⃣0️⃣1️⃣2️⃣3️⃣", "version 10.0.19041.1234"),
        (cues.MESSENGER, "Telegram: @best_signals", "@anna I moved from Telegram last year"),
        (cues.ROBOT_BREAKS, "this is a \r\nfine post", "This is it.\r\nFine post"),
        (cues.DISGUISE, "𝐛𝐢𝐠 win", "for every 𝑥 in the café"),
        (cues.BROKEN_WORDS, "play s l o t now", "play slot now"),
    ],
)
def test_cues_in_the_text(cue, present, absent):
    assert found(present) & cue
    assert not found(absent) & cue


@pytest.mark.parametrize(
    ("cue", "present", "absent"),
    [
        (cues.KEYWORD_NAME, {"author_name": "best garden sofas"}, {"author_name": "Anna van der Berg"}),
        (cues.DEEP_AUTHOR_LINK, {"author_url": "http://a.example/x/y"}, {"author_url": "https://github.com/anna"}),
        (
            cues.PERSONAL_AUTHOR_LINK,
            {"author_name": "Anna Berg", "author_url": "https://annaberg.example"},
            {"author_name": "Anna Berg", "author_url": "https://sofas.example"},
        ),
        (cues.OFF_TOPIC, {"context": "Sharpening chisels"}, {"context": "Reading backwards"}),
        (cues.OFF_TOPIC, {"context": "Sharpening chisels"}, {}),
    ],
)
def test_cues_around_the_text(cue, present, absent):
    assert found(OFF, **present) & cue
    assert not found(OFF, **absent) & cue


def test_links_to_the_site_itself_do_not_count():
    content = "See https://shop.example/prices"
    assert found(content, target="https://other.example/post") & cues.LINK
    assert not found(content, target="https://blog.shop.example/post") & cues.ANY_LINK


def test_every_cue_fits_its_mask():
    assert cues.cue_table([1 << (cues.CUE_COUNT - 1)]).tolist() == [[0] * (cues.CUE_COUNT - 1) + [1]]
