"""The hosts that translation proxies, AMP caches and archives show under an address of their own."""

import re
from collections.abc import Iterator

_IN_PATH = re.compile(
    r"(?:/amp/s/|\bgoogle\.[a-z.]{2,6}+/amp/"
    r"|\b(?:ampproject\.org|bing-amp\.com|amp\.cloudflare\.com)/(?:[a-z]{1,4}/){1,3}"
    r"|\bturbopages\.org/(?:proxy_u/[^/\s]{1,200}+/(?:https?/)?)?"
    r"|\bweb\.archive\.org/web/\w{1,20}+/(?:https?:/{1,2})?)"
    r"(?P<host>(?:[\w-]{1,63}+\.){1,9}[\w-]{2,63}+)",
    re.IGNORECASE,
)
# Here a hyphen stands for a dot, and two for a hyphen. Google's translator may move the host's start to a parameter.
_IN_SUBDOMAIN = re.compile(
    r"(?<![\w@.-])(?P<label>[a-z0-9-]{1,63}+)\.(?:translate\.goog|cdn\.ampproject\.org)\b"
    r"(?:[^\s\"'<>]{0,500}?[?&]_x_tr_hp=(?P<start>[a-z0-9-]{1,253}+))?",
    re.IGNORECASE,
)
_HINTS = ("amp", "turbopages", "web.archive", ".goog")  # which spare nearly every text these patterns


def wrapped_hosts(text: str) -> Iterator[str]:
    """Of a text whose percent escapes have been decoded."""
    if not any(map(text.lower().__contains__, _HINTS)):
        return
    yield from (found["host"] for found in _IN_PATH.finditer(text))
    for found in _IN_SUBDOMAIN.finditer(text):
        label = (found["start"] or "") + found["label"]
        host = "-".join(part.replace("-", ".") for part in label.split("--"))
        yield f"xn--{host[2:]}" if host.startswith("0.") else host  # "0-" marks an international name
