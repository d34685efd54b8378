"""What a submission's links, its author's link and its author's name give away."""

import re
from functools import lru_cache

from chaffwall.classifiers.text import cues
from chaffwall.classifiers.text.folding import fold
from chaffwall.classifiers.text.links import Link, parse_link
from chaffwall.classifiers.text.words import split_words

_SHORTENERS = re.compile(
    r"(?:\w+\.(?:ly|gd|gy)|tinyurl\.com|goo\.gl|t\.co|clck\.ru|vk\.cc|shorturl\.at|tiny\.cc|s\.id|linktr\.ee|bit\.do"
    r"|u\.to|lnkd\.in|adfoc\.us|ouo\.io|sh\.st|heylink\.me|telegra\.ph)"
)
_SHORT_CODE = re.compile(r"/(?=[a-z]*[A-Z0-9])(?=[0-9]*[A-Za-z])[A-Za-z0-9]{4,9}")
_MESSENGERS = frozenset({"t.me", "telegram.me", "wa.me", "wa.link", "whatsapp.com", "zalo.me", "line.me", "discord.gg"})
_CHEAP_ENDINGS = re.compile(
    r"\.(?:top|icu|tk|ml|ga|cf|gq|pw|biz|vip|bet|casino|win|loan|click|buzz|cyou|sbs|cfd|online|site|store|shop|\d+)$"
)
_REFERENCES = re.compile(
    r"(?:^|\.)(?:(?:github|githubusercontent|gitlab|stackoverflow|stackexchange|superuser|serverfault|askubuntu|microsoft"
    r"|msdn|apple|npmjs|imgur|xkcd|ycombinator|nytimes|theguardian|reuters|bbc|nature|imdb|pastebin|youtube)\.com"
    r"|(?:wikipedia|wikimedia|wiktionary|archive|arxiv|doi|mozilla|w3|ietf|python|pypi|gnu|apache|debian|kernel"
    r"|archlinux|wordpress|openstreetmap)\.org|(?:github|readthedocs|codepen)\.io|jsfiddle\.net|bbc\.co\.uk|youtu\.be"
    r"|europa\.eu|gov|gov\.uk)$"
)
_PROFILE_HOSTS = frozenset({"twitter.com", "x.com", "github.com", "gitlab.com", "linkedin.com", "instagram.com"})
_REFERRAL = re.compile(r"[?&/](?:ref|refer|referral|refid|ref_id|aff|affid|aff_id|affiliate|invite|promo)[=/]", re.I)
_PROFILE_PATH = re.compile(r"profile|member|user|author|space|forum|comment|[?&]\w+=|\d{5}", re.I)
_POINTING_WORDS = re.compile(
    r"\b(?:here|this|link|post|article|docs?|documentation|blog|source|hier|ici|aqu[ií])\b", re.I
)
_GENERATED_NAME = re.compile(r"[A-Z][a-z]{2,}(?:[A-Z][a-z]?[A-Z]|[A-Z]{2}[a-z]?)|[a-z]*[b-df-hj-np-tv-xz]{6}[a-z]*")
_ADDRESS_NAME = re.compile(r"https?:|www\.|\.(?:com|net|org|ru|info|xyz)\b")
_NAME_PARTICLES = frozenset({"van", "von", "der", "den", "de", "del", "della", "di", "da", "dos", "la", "le", "bin"})
LONGEST_NAME = 100


def foreign_links(links: list[Link], target: str | None) -> list[Link]:
    """Without links to the site itself, which is known when the target is an address."""
    if links and target and "://" in target and (page := parse_link(target)):
        return [link for link in links if link.domain != page.domain]
    return links


def link_cues(links: list[Link], words: int, name: str, author_link: Link | None) -> int:
    unknown = [link for link in links if not _REFERENCES.search(link.host[-40:])]
    if not unknown:
        return cues.ANY_LINK | cues.REFERENCE_LINK
    found = (
        cues.ANY_LINK
        | cues.LINK
        | cues.SEVERAL_LINKS * (len({link.host for link in unknown}) > 1)
        | cues.MANY_LINKS * (len(unknown) > 4)
    )
    found |= cues.LITTLE_BUT_LINKS * (words < 4 * len(unknown))
    found |= cues.REPEATED_LINK * (len({link.url for link in unknown}) < len(unknown))
    styles = {link.style for link in unknown}
    found |= cues.FORUM_MARKUP * ("bbcode" in styles) | cues.BROKEN_ADDRESS * ("broken" in styles)
    found |= cues.HTML_LINK * ("html" in styles)
    found |= cues.MIXED_MARKUP * (len(styles & {"html", "bbcode", "markdown"}) > 1)
    joined_name = "".join(name_words(name))
    for link in unknown:
        found |= _address_cues(link) | cues.HOME_PAGE_LINK * (not link.path and link.style != "bare")
        if not link.text:
            found |= cues.BLANK_LINK * (link.style == "html")
        elif link.style != "written":
            found |= cues.WORDED_LINK | cues.CLOSING_LINK * link.is_last
            found |= cues.KEYWORD_LINK * (not _POINTING_WORDS.search(link.text))
        is_named = len(joined_name) > 5 and joined_name in (link.host + link.text).lower().replace(" ", "")
        found |= cues.SELF_LINK * (is_named or (author_link is not None and link.domain == author_link.domain))
    return found


def author_link_cues(link: Link, name: str) -> int:
    depth = link.path.count("/")
    is_handle = depth <= 2 and (link.domain in _PROFILE_HOSTS or link.path.startswith(("/@", "/~")))
    if is_handle or link.host.endswith(".github.io"):
        return cues.AUTHOR_LINK | cues.PERSONAL_AUTHOR_LINK
    found = cues.AUTHOR_LINK | _address_cues(link)
    if depth > 1 or len(link.path) > 12:
        return found | cues.DEEP_AUTHOR_LINK | cues.PROFILE_AUTHOR_LINK * bool(_PROFILE_PATH.search(link.path))
    if not name_cues(name) and any(len(word) > 2 and word in link.host for word in name_words(name)):
        return found | cues.PERSONAL_AUTHOR_LINK
    return found | cues.LONG_AUTHOR_DOMAIN * (len(link.domain.partition(".")[0]) > 15)


def name_cues(name: str) -> int:
    parts = name.split()
    if "." in name and _ADDRESS_NAME.search(name.lower()):
        return cues.ADDRESS_NAME
    if len(parts) == 1:
        if _GENERATED_NAME.fullmatch(parts[0]):
            return cues.GENERATED_NAME
        return cues.RUN_ON_NAME * (len(parts[0]) > 13 and name.isascii() and "@" not in name)
    if len(parts) < 3:
        return 0
    parts = [part for part in parts if part not in _NAME_PARTICLES and len(part.strip(".")) > 1]
    return cues.KEYWORD_NAME * (len(parts) > 4 or (len(parts) > 2 and any(part.islower() for part in parts)))


@lru_cache(maxsize=1 << 12)
def name_words(name: str) -> list[str]:
    return split_words(fold(name))


def _address_cues(link: Link) -> int:
    if link.domain in _MESSENGERS:
        return cues.MESSENGER
    is_short = _SHORTENERS.fullmatch(link.host) or (len(link.host) <= 8 and _SHORT_CODE.fullmatch(link.path))
    found = cues.SHORTENER if is_short and link.path else 0
    found |= cues.CHEAP_DOMAIN * bool(
        _CHEAP_ENDINGS.search(link.host) and not link.host.startswith(("127.", "192.168."))
    )
    return found | cues.REFERRAL * bool(_REFERRAL.search(link.path))
