import pytest
from hypothesis import given
from hypothesis import strategies as st

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text.disguises.folding import fold
from chaffwall.classifiers.text.minhash import BANDS, similarity
from chaffwall.classifiers.text.reading import read

PITCH = "Our team of experts will bring your site to the first page within a month, write to us today for a free audit"
PIECES = st.sampled_from(
    ["<a href=", "http://", "a.com", "[url=", "](", "[", ">", " ", "\n", "&#", "\\", "я", "中", "*"]
)


def reading(content, **fields):
    return read([Item(content=content, **fields)])[0]


@pytest.mark.parametrize(
    ("content", "plain"),
    [
        ("v<b>ia</b>gra<p>next</p>", "viagra\nnext"),
        ("if a<b then List<T> and c>d", "if a<b then List<T> and c>d"),
        ("[b]bold[/b] **and** [words](https://a.example/x)", "bold and words"),
        ("it\\'s &lt;b&gt; &amp; snake_case_name", "it's <b> & snake_case_name"),
        ("_see_ https://a.example/?_x_y=1&_b_=2", "see https://a.example/?_x_y=1&_b_=2"),
        ("&#" + "9" * 5000 + ";", "& #" + "9" * 5000 + ";"),
    ],
    ids=["tags", "code", "bbcode and markdown", "escapes", "address", "huge entity"],
)
def test_plain_is_the_visible_text(content, plain):
    assert reading(content).plain == plain


@pytest.mark.parametrize(
    ("content", "domains"),
    [
        ("see https://www.Shop.co.uk/a, or (www.b.org).", ["shop.co.uk", "b.org"]),
        ('<a href=\\"http://me.blogspot.com\\">mine</a>', ["me.blogspot.com"]),
        ('<a href="http://a.com/long">http://a.com/lo...</a>', ["a.com"]),
        ('<a href="http://bad.com">http://good.com</a>', ["bad.com"]),
        ("[url=http://a.ru]x[/url] [url]http://b.ru[/url]", ["a.ru", "b.ru"]),
        ("https://good.com@bad.com/ https://bad.org\\@good.com", ["bad.com", "bad.org"]),
        ("http://10.1.2.3/x", ["10.1.2.3"]),
        ("https://раураl.com", ["раураl.com"]),
        (
            "pills (dot) com, pills dot net, pills . org, pills[.]ru",
            ["pills.com", "pills.net", "pills.org", "pills.ru"],
        ),
        ("p i l l s . c o m", ["pills.com"]),
        ("ｈｔｔｐｓ：／／ｐｉｌｌｓ．ｃｏｍ", ["pills.com"]),
        ("https://pil\u200bls.com and t.me/pills", ["pills.com", "t.me"]),
        ("请看https://a.cn/b然后回复", ["a.cn"]),
        ("ASP.NET, asp.net, setup.py, a.js/b, me@mail.com and the dot com years. Info follows", []),
        ('<a href="/about">us</a> <a href="mailto:a@b.com">mail</a> <a href="javascript:a.b()">x</a>', []),
    ],
)
def test_links_are_found_as_a_reader_would_follow_them(content, domains):
    assert [link.domain for link in reading(content).links] == domains


def test_the_author_link_stands_apart():
    found = reading("Hello", author_url="me.example/blog")
    assert (found.links, found.author_link.host) == ([], "me.example")
    assert reading("Hello", author_url="http://").author_link is None


def test_words_are_counted_in_scripts_without_spaces():
    assert 6 <= reading("按照第三步修改配置以后问题解决了").words <= 12


def test_the_fingerprint_ignores_markup_spacing_and_added_backslashes():
    same = [
        "It's at https://a.example/x",
        '<p>It\\\'s   at\n<a href="https://a.example/x">https://a.example/x</a></p>',
        "IT’S <b>at</b> https://a.example/x",
    ]
    assert len({reading(content).fingerprint for content in same}) == 1


def test_the_fingerprint_tells_links_authors_links_and_emoji_apart():
    different = [
        reading("Thanks"),
        reading("Thanks https://a.example"),
        reading("Thanks https://a.example/other"),
        reading("Thanks", author_url="https://a.example"),
        reading("Thanks 👍"),
    ]
    assert len({found.fingerprint for found in different}) == len(different)


def test_stored_keys_never_change():
    found = reading("Stored keys outlive releases https://a.example/x")
    assert (found.fingerprint, found.bands[0], found.signature[:4].hex()) == (
        -4360329410492120947,
        -2849517082248724389,
        "9df2d606",
    )


def test_near_copies_share_a_band_and_strangers_do_not():
    original = reading(f"{PITCH} https://a.example")
    near = reading(f"{PITCH.replace('month', 'week').replace('team', 'group')} https://b.example")
    other = reading("The hinge in the second photo is upside down, I think, though it may not matter much")
    assert len(original.bands) == BANDS
    assert set(original.bands) & set(near.bands)
    assert not set(original.bands) & set(other.bands)
    assert similarity(original.signature, near.signature) > 0.6 > 0.2 > similarity(original.signature, other.signature)


def test_no_text_is_like_nothing():
    assert reading("").bands == ()
    assert similarity(reading("").signature, reading("").signature) == 0


@given(st.lists(st.lists(PIECES | st.text(max_size=5), max_size=12).map("".join), max_size=5))
def test_a_reading_does_not_depend_on_its_batch(texts):
    together = read([Item(content=text) for text in texts])
    assert together == [reading(text) for text in texts]
    for found in together:
        assert found.folded == fold(found.plain)
        assert all(-(2**63) <= key < 2**63 for key in (found.fingerprint, *found.bands))
