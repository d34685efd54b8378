"""The visible text and the links of HTML, BBCode and Markdown.

Comments mix the three, leave tags open and quote code such as `if a<b` or `List<T>`. An HTML parser swallows that code
and takes quadratic time on deep nesting, so only tags with well-known names are removed, in one pass.
"""

import html
import re
from typing import Literal, NamedTuple, TypeAlias

Markup: TypeAlias = Literal["html", "bbcode", "markdown"]

_INLINE = (
    "a|abbr|acronym|b|big|cite|code|del|em|font|i|ins|kbd|mark|q|s|small|span|strike|strong|sub|sup|tt|u|var|wbr|o:p"
)
_BLOCK = "blockquote|br|center|dd|div|dl|dt|h[1-6]|hr|iframe|img|li|ol|p|pre|table|tbody|td|th|tr|ul"
_ATTRIBUTES = r"(?:\s[^<>=]*+=[^<>]*+|\s*/?)>"
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE}){_ATTRIBUTES}|<!--[^<>]*+>", re.IGNORECASE)
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCK}){_ATTRIBUTES}", re.IGNORECASE)
_BB_TAG = re.compile(r"\[/?(?:b|i|u|s|url|link|img|size|color|font|quote|code|center)(?:=[^\[\]]*+)?\]", re.IGNORECASE)
_HTML_LINK = re.compile(
    r"""<a\s[^<>]{0,300}?href\s*+=\s*+["'“”]?\s*+(?P<url>[^\s"'“”<>]++)[^<>]*+>"""
    r"(?P<text>(?:[^<]++|<(?!/?a\b)[^<>]*+>){0,20}+(?=</a))?",
    re.IGNORECASE,
)
_BB_LINK = re.compile(
    r"""\[(?:url|link)=\s?["']?(?P<url>[^\s"'\[\]]++)[^\[\]]*+\](?P<text>(?:[^\[]++|\[/?[biu]\]){0,20}+)""",
    re.IGNORECASE,
)
_MARKDOWN_LINK = re.compile(
    r"""!?\[(?P<text>[^\[\]]*+)\]\(\s*+(?P<url>(?:https?:|www\.|//)[^\s()]*+(?:\([^\s()]*+\))?)(?:\s[^()]*+)?\)"""
)
_EMPHASIS = re.compile(r"([*_~`](?:(?<=`)|(?<=\*)\*|(?<=~)~|(?<![\w*/=].)(?<!~)_?))(?=[^\s*_])([^*_~`\n]{1,300}+)\1")
_ADDED_SLASHES = re.compile(r"""\\++(['"]?)""")
_LONG_ENTITY = re.compile(r"&#0*+(?=\d{8})")


class Anchor(NamedTuple):
    url: str
    text: str
    markup: Markup
    is_last: bool  # hardly anything follows it


def strip_markup(source: str) -> tuple[str, list[Anchor]]:
    anchors: list[Anchor] = []
    if "\\" in source:
        source = _ADDED_SLASHES.sub(lambda slashes: slashes[1] or "\\", source)
    if "<" in source:
        if "=" in source:
            anchors += _anchors(_HTML_LINK, source, "html")
        source = _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n", source))
    if "[" in source:
        anchors += _anchors(_BB_LINK, source, "bbcode") + _anchors(_MARKDOWN_LINK, source, "markdown")
        source = _MARKDOWN_LINK.sub(r"\g<text>", _BB_TAG.sub("", source))
    if "*" in source or "`" in source or "~" in source or "_" in source:
        source = _EMPHASIS.sub(r"\2", source)
    return _unescape(source).strip().strip("\ufeff"), anchors


def _anchors(pattern: re.Pattern[str], source: str, markup: Markup) -> list[Anchor]:
    return [
        Anchor(
            _unescape(link["url"].replace("&amp;", "&")) if "&#" in link["url"] else link["url"].replace("&amp;", "&"),
            _unescape(_BB_TAG.sub("", _INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", link["text"] or "")))).strip(),
            markup,
            len(source) - link.end() < 24,
        )
        for link in pattern.finditer(source)
    ]


def _unescape(text: str) -> str:
    # html.unescape raises on a character number of several thousand digits.
    return html.unescape(_LONG_ENTITY.sub("& #", text)) if "&" in text else text
