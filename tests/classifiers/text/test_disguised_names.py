import pytest

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text import cues
from chaffwall.classifiers.text.features import extract
from chaffwall.classifiers.text.reading import read


def judged(content):
    items = [Item(content=content)]
    readings = read(items)
    return readings[0].tokens, extract(items, readings).cue_masks[0]


@pytest.mark.parametrize("link", ["", " https://video.example/7"])
@pytest.mark.parametrize(
    "name",
    [
        "𝐙𝐔𝐍𝐊𝐎𝟖𝟖",
        "ZUNKO8\ufe0f\u20e38\ufe0f\u20e3",
        "Z-U-N-K-O-8-8",
        "z/u/n/k/o/8/8",
        "Z_U_N_K_O_8_8",
        "Z U N K O 8 8",
        "Z.U-N K_O.8 8",
        "Z✨U✨N✨K✨O✨8✨8",
        "【Z】【U】【N】【K】【O】【8】【8】",
    ],
)
def test_a_name_is_one_word_under_any_disguise_and_the_disguise_is_noted(name, link):
    tokens, mask = judged(f"mantap sekali {name} malam ini{link}")
    assert tokens == ["mantap", "sekali", "zunko88", "malam", "ini"]
    assert mask & cues.DISGUISES


@pytest.mark.parametrize(
    "text",
    ["made in the U.S.A. last year", "try a, b, c, d, e in turn", "it prints 1-2 3/4 5.6", "so y = a + b * c here"],
)
def test_initials_lists_and_sums_are_no_disguise(text):
    assert not judged(text)[1] & cues.DISGUISES


@pytest.mark.parametrize("address", ["bob@mail.example", "l0anking@mail.example", "first.last@mail.example"])
def test_the_at_sign_of_an_address_is_not_read_as_a_letter(address):
    assert judged(f"write to {address} today")[1] & cues.EMAIL
