"""What a submission's links, and the one on its author's name, give away."""

import re
from functools import lru_cache

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text import cues
from chaffwall.classifiers.text.address_words import advertises_vice
from chaffwall.classifiers.text.links import Link, parse_link
from chaffwall.classifiers.text.name_cues import name_cues, name_words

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
    r"|europa\.eu|gov|(?:gov|gouv|gob|gc)\.\w\w)$"
)
_PROFILE_HOSTS = re.compile(
    r"(?:twitter|x|github|gitlab|linkedin|instagram|facebook|flickr|blogger|gravatar|goodreads|ravelry|weibo|reddit"
    r"|pinterest|etsy|patreon|ko-fi|soundcloud|spotify|vimeo|deviantart|artstation|dribbble|letterboxd|strava"
    r"|steamcommunity|wattpad|zhihu|bilibili|xing)\.com"
    r"|(?:orcid|codeberg|archiveofourown)\.org|(?:behance|researchgate|pixiv|threads)\.net"
    r"|bsky\.app|about\.me|dev\.to|twitch\.tv"
)
_PAGE_HOSTS = frozenset({"google.com", "tumblr.com", "naver.com", "note.com", "t.me"})  # anyone's page is a path here
_REFERRAL = re.compile(r"[?&/](?:ref|refer|referral|refid|ref_id|aff|affid|aff_id|affiliate|invite|promo)[=/]", re.I)
_PROFILE_PATH = re.compile(r"profile|member|user|author|space|forum|comment|[?&]\w+=|\d{5}", re.I)
_POINTING_WORDS = re.compile(
    r"\b(?:here|this|link|post|article|docs?|documentation|blog|source|hier|ici|aqu[ií])\b", re.I
)
_NOBODYS_SITE = re.compile(
    r"(?:google|gmail|yahoo|hotmail|outlook|aol|mail|yandex|baidu|qq|none|website|example|medium|tiktok|vk)\.[a-z.]{2,6}$"
)
# Hosts of other people's blogs that the public suffix list does not name.
_BLOG_HOSTS = frozenset(
    {"wordpress.com", "substack.com", "tumblr.com", "livejournal.com", "medium.com", "weebly.com", "ghost.io"}
)
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp)$", re.I)


def site_of(link: Link) -> str:
    """The address under which all pages have one owner."""
    return link.host if link.domain in _BLOG_HOSTS else link.domain


def leaves_the_site(link: Link, item: Item) -> bool:
    """A link to the site itself does not, unless it only passes through a redirect there."""
    page = parse_link(item.target) if item.target and "://" in item.target else None
    is_own = site_of(link) in item.own_domains or (page is not None and site_of(link) == site_of(page))
    return not is_own or "=http" in link.path


def is_reference(link: Link) -> bool:
    is_picture = _PICTURE.search(link.path[-5:]) and not advertises_vice(link.host)
    return bool(is_picture or _REFERENCES.search(link.host[-40:])) and "=http" not in link.path


def is_keywords(link: Link) -> bool:
    """It hides behind words that name something, and do not just point to it."""
    is_worded = link.style != "written" and link.text and not _POINTING_WORDS.search(link.text)
    return bool(is_worded) and not is_reference(link)


def is_keywords_to_front_page(link: Link) -> bool:
    """As search engines reward it. A one-word text is mostly the name of a tool."""
    return " " in link.text.strip() and not link.path and is_keywords(link)


def link_cues(links: list[Link], words: int, name: str, author_link: Link | None) -> int:
    unknown = [link for link in links if not is_reference(link)]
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
    found |= cues.HTML_LINK * ("html" in styles) | cues.FRAME * ("frame" in styles)
    found |= cues.MIXED_MARKUP * (len(styles & {"html", "bbcode", "markdown"}) > 1)
    joined_name = "".join(name_words(name))
    for link in unknown:
        found |= cues.HIDDEN_LINK * link.is_hidden
        found |= _address_cues(link) | cues.HOME_PAGE_LINK * (not link.path and link.style != "bare")
        if not link.text:
            found |= cues.BLANK_LINK * (link.style == "html")
        elif link.style != "written":
            found |= cues.WORDED_LINK | cues.CLOSING_LINK * link.is_last
            found |= cues.KEYWORD_LINK * (not _POINTING_WORDS.search(link.text))
        is_named = len(joined_name) > 5 and joined_name in (link.host + link.text).lower().replace(" ", "")
        found |= cues.SELF_LINK * (is_named or (author_link is not None and link.domain == author_link.domain))
    return found


def is_profile(link: Link) -> bool:
    """A person's page on a social network."""
    depth = link.path.count("/")
    return depth <= 3 if _PROFILE_HOSTS.fullmatch(link.domain) else depth <= 2 and link.path.startswith(("/@", "/~"))


@lru_cache(maxsize=1 << 12)
def promoted_place(author_url: str) -> tuple[str, str] | None:
    """The site, and the host or profile, that a name links to. None for what people type for want of a site."""
    link = parse_link(author_url)
    if link is None or (not link.path and (is_reference(link) or is_profile(link) or _NOBODYS_SITE.match(link.host))):
        return None
    is_shared = is_reference(link) or is_profile(link) or link.domain in _PAGE_HOSTS
    by_path = is_shared or _SHORTENERS.fullmatch(link.host) or _NOBODYS_SITE.match(link.host)
    return site_of(link), link.host + link.path * bool(by_path)


def author_link_cues(link: Link, name: str) -> int:
    depth = link.path.count("/")
    if is_profile(link) or link.host.endswith(".github.io"):
        return cues.AUTHOR_LINK | cues.PERSONAL_AUTHOR_LINK
    found = cues.AUTHOR_LINK | _address_cues(link)
    if depth > 1 or len(link.path) > 12:
        return found | cues.DEEP_AUTHOR_LINK | cues.PROFILE_AUTHOR_LINK * bool(_PROFILE_PATH.search(link.path))
    if not name_cues(name) and any(len(word) > 2 and word in link.host for word in name_words(name)):
        return found | cues.PERSONAL_AUTHOR_LINK
    return found | cues.LONG_AUTHOR_DOMAIN * (len(link.domain.partition(".")[0]) > 15)


def _address_cues(link: Link) -> int:
    if link.domain in _MESSENGERS:
        return cues.MESSENGER
    is_short = _SHORTENERS.fullmatch(link.host) or (len(link.host) <= 8 and _SHORT_CODE.fullmatch(link.path))
    found = cues.SHORTENER if is_short and link.path else 0
    found |= cues.CHEAP_DOMAIN * bool(
        _CHEAP_ENDINGS.search(link.host) and not link.host.startswith(("127.", "192.168."))
    )
    return found | cues.REFERRAL * bool(_REFERRAL.search(link.path))
