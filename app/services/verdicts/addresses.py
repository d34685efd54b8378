"""A site's own addresses, links to which are no evidence. They are learned from what the site sends."""

from collections.abc import Collection
from functools import lru_cache

from sqlalchemy import Connection

from chaffwall.classifiers.text.link_cues import site_of
from chaffwall.classifiers.text.links import parse_link
from chaffwall.domain import Record
from chaffwall.services.access.sites import MAX_ADDRESSES
from chaffwall.store.access import sites


def with_those_of(record: Record, known: frozenset[str]) -> frozenset[str]:
    """The very same set, where the record names nothing new."""
    target = record.target_id if record.target_id and "://" in record.target_id else None
    if not (target or record.site_url):
        return known
    named = {_domain(url) for url in (*(record.site_url or "").split(), target) if url} - {""}
    return known if named <= known else known | named


def remember(connection: Connection, site_id: int, domains: Collection[str]) -> None:
    settings = sites.setup(connection, site_id).settings
    known = settings.get("addresses", [])
    if new := sorted(set(domains) - set(known))[: MAX_ADDRESSES - len(known)]:
        sites.revise(connection, site_id, settings=settings | {"addresses": [*known, *new]})


@lru_cache(maxsize=1024)
def _domain(url: str) -> str:
    return site_of(link) if (link := parse_link(url)) else ""
