import pytest
from hypothesis import given
from hypothesis import strategies as st

from chaffwall.classifiers.text.disguises.folding import fold


@pytest.mark.parametrize(
    ("disguised", "plain"),
    [
        ("Chеар ѕех раураl", "cheap sex paypal"),
        ("зapaбoтoк в ceти, 3аработок", "заработок в сети, заработок"),
        ("зαрαботок", "заработок"),
        ("call 1️⃣2️⃣❸④５", "call 12345"),
        ("v i a g r a, c.a.s.i.n.o, vi.ag.ra, ca*si*no", "viagra, casino, viagra, casino"),
        ("к а з и н о", "казино"),
        ("c4s1n0 ca$ino", "casino casino"),
        ("ᏟᎪᏚᎥNO ꓚꓮꓢꓲNO", "casino caslno"),
    ],
)
def test_disguises_are_undone(disguised, plain):
    assert fold(disguised) == plain


@pytest.mark.parametrize(
    "honest",
    [
        "спасибо, а я в python нашел рот и сор",
        "дякую, і це її праця",
        "το προβλημα και η λυση",
        "नमस्ते दुनिया, धन्यवाद",
        "ありがとうございます 本 当 に",
        "감사합니다 이 글 참 좋네요",
        "ขอบคุณครับ ใช้ได้เลย",
        "שלום עולם",
        "well-known e.g. mp3 in 2024, points a, b, c and 1.2.3",
        "it's a b-side",
    ],
)
def test_honest_writing_is_left_alone(honest):
    assert fold(honest) == honest


def test_a_listed_word_folds_alike_alone_and_in_a_sentence():
    for word, sentence in [("сука", "ну ты и сука конечно"), ("poker", "играй в poker здесь"), ("Ура", "Ура друзья")]:
        assert fold(word) in fold(sentence).split()


def test_composed_and_decomposed_letters_agree():
    assert fold("мои\u0306 か\u3099 \u1112\u1161\u11ab") == fold("мой が 한")


@given(st.text(st.characters()))
def test_any_text_folds_to_valid_unicode_without_controls(text):
    assert not set(fold(text).encode().decode()) & {"\0", "\x02", "\u200b"}
