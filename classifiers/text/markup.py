"""The visible text and the links of HTML, BBCode and Markdown.

Comments mix the three, leave tags open and quote code such as `if a<b` or `List<T>`. An HTML parser swallows that code
and takes quadratic time on deep nesting, so only tags with well-known names are removed, in one pass.
"""

import html
import re
from typing import Literal, NamedTuple, TypeAlias

Markup: TypeAlias = Literal["html", "bbcode", "markdown", "image", "frame"]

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
_EMBEDDED = re.compile(
    r"""<(?:(?P<image>img)|iframe|embed|script|video|audio|source)\s[^<>]{0,300}?src\s*+=\s*+["'“”]?\s*+"""
    r"""(?P<url>[^\s"'“”<>]++)""",
    re.IGNORECASE,
)
_HIDING = re.compile(
    r"""<(?!img|input)(?P<tag>[a-z]++)\s[^<>]{0,300}?(?:display\s?:\s?none|visibility\s?:\s?hidden"""
    r"""|(?:font-size|opacity)\s?:\s?0(?![.\d]*[1-9])|(?:left|top|text-indent)\s?:\s?-\d{3}"""
    r"""|font-size\s?:\s?1px|(?<=\s)hidden(?=\s*+>|\s++[\w-]++=))[^<>]*+>""",
    re.IGNORECASE,
)
_HIDING_REACH = 300
_VISIBLE = re.compile(r"[^\s.,'_\xad\u200b-\u200f\u2060\u2800\u3164\ufeff-]")
_QUOTATION = re.compile(
    r"<blockquote\b[^<>]*+>(?:[^<]++|<(?!/?blockquote))*+</blockquote>|\[quote\b[^\[\]]*+\](?:[^\[]++|\[(?!/?quote))*+\[/quote\]"
    r"|^[ \t]{0,3}(?:>|&gt;).*+",
    re.IGNORECASE | re.MULTILINE,
)
_OPENING_QUOTATION = re.compile(  # as people quote where a form has no markup for it
    r"""(?:<p>)?(?:["“„«][^"“”«»]{40,}+["“”»]|<(?P<tag>q|i|em)>[^<>]{40,}+</(?P=tag)>)"""
)
_BB_LINK = re.compile(
    r"""\[(?:url|link)=\s?["']?(?P<url>[^\s"'\[\]]++)[^\[\]]*+\]"""
    r"""(?P<text>(?:[^\[]++|\[/?(?:[biu]|color|size|font)\b[^\[\]]*+\]){0,20}+)""",
    re.IGNORECASE,
)
_MARKDOWN_LINK = re.compile(
    r"""(?P<image>!)?\[(?P<text>[^\[\]]*+)\]\(\s*+(?P<url>(?:https?:|www\.|//)[^\s()]*+(?:\([^\s()]*+\))?)(?:\s[^()]*+)?\)"""
)
_EMPHASIS = re.compile(r"([*_~`](?:(?<=`)|(?<=\*)\*|(?<=~)~|(?<![\w*/=?&#].)(?<!~)_?))(?=[^\s*_])([^*_~`\n]{1,300}+)\1")
_ADDED_SLASHES = re.compile(r"""\\++(['"]?)""")
_LONG_NUMBER = re.compile(r"&#(?=\d{8})0*(?=\d)(\d{8})?")


class Anchor(NamedTuple):
    url: str
    text: str
    markup: Markup
    is_last: bool  # hardly anything follows it
    is_hidden: bool = False


def strip_markup(source: str) -> tuple[str, list[Anchor]]:
    anchors: list[Anchor] = []
    if "\\" in source:
        source = _ADDED_SLASHES.sub(lambda slashes: slashes[1] or "\\", source)
    if "<" in source:
        if "=" in source:
            anchors += _anchors(_HTML_LINK, source, "html")
            anchors += [
                Anchor(_address(found), "", "image" if found["image"] else "frame", False)
                for found in _EMBEDDED.finditer(source)
            ]
        source = _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n", source))
    if "[" in source:
        anchors += _anchors(_BB_LINK, source, "bbcode") + _anchors(_MARKDOWN_LINK, source, "markdown")
        source = _MARKDOWN_LINK.sub(r"\g<text>", _BB_TAG.sub("", source))
    if "*" in source or "`" in source or "~" in source or "_" in source:
        source = _EMPHASIS.sub(r"\2", source)
    return unescape(source).strip().strip("\ufeff"), anchors


def without_quotations(source: str) -> str:
    if opening := _OPENING_QUOTATION.match(source):
        source = source[opening.end() :]
    return _QUOTATION.sub("", source) if ">" in source or "quote" in source or "&gt;" in source else source


def _anchors(pattern: re.Pattern[str], source: str, markup: Markup) -> list[Anchor]:
    anchors: list[Anchor] = []
    backticks = previous_end = 0
    for link in pattern.finditer(source):
        backticks += source.count("`", previous_end, link.start())
        inside = link["text"] or ""
        text = unescape(_BB_TAG.sub("", _INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", inside)))).strip()
        style = "image" if link.groupdict().get("image") else markup
        has_picture = "<img" in inside.lower() or source[link.end() : link.end() + 4].lower() == "[img"
        is_blank = link["text"] is not None and not has_picture and not _VISIBLE.search(text)
        is_styled_away = markup == "html" and _is_in_hidden_element(source, link.start(), link.end())
        is_code_sample = backticks % 2 == 1
        is_hidden = style != "image" and (is_blank or is_styled_away) and not is_code_sample
        anchors.append(Anchor(_address(link), text, style, len(source) - link.end() < 24, is_hidden))
        if len(anchors) > 1 and link.start() - previous_end <= len("</a>"):
            anchors[-2:] = _as_twins(*anchors[-2:])
        previous_end = link.end()
    return anchors


def _as_twins(first: Anchor, second: Anchor) -> list[Anchor]:
    """Editors leave an empty copy of a link right beside it."""
    if first.url == second.url and first.is_hidden != second.is_hidden:
        return [first._replace(is_hidden=False), second._replace(is_hidden=False)]
    return [first, second]


def _is_in_hidden_element(source: str, start: int, end: int) -> bool:
    hiding = _HIDING.search(source, max(0, start - _HIDING_REACH), end)
    return hiding is not None and f"</{hiding['tag']}" not in source[hiding.end() : start]


def _address(link: re.Match[str]) -> str:
    url = link["url"].replace("&amp;", "&")
    return unescape(url) if "&#" in url else url


def unescape(text: str) -> str:
    """`html.unescape` raises on thousands of digits, so zeros in front go, and a number past Unicode stays text."""
    if "&" not in text:
        return text
    return html.unescape(_LONG_NUMBER.sub(lambda number: f"& #{number[1]}" if number[1] else "&#", text))
