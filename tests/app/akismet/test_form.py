from urllib.parse import urlencode

from hypothesis import given
from hypothesis import strategies as st

from chaffwall.akismet.form import Form


@given(st.text(st.characters(exclude_characters="\0", codec="utf-8"), max_size=50))
def test_a_form_gives_back_what_was_encoded(value):
    assert Form(b"bare&" + urlencode({"field": value}).encode() + b"&other=1").text(b"field") == value


@given(st.text("яж€ \n", min_size=4), st.sampled_from(["windows-1251", "UTF-8", "gb18030"]))
def test_a_long_value_is_cut_by_characters_in_any_charset(value, charset):
    form = Form(urlencode({"field": value, "blog_charset": charset}, encoding=charset).encode())

    assert form.text(b"field", 3) == value[:3]
