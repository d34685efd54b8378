"""Submissions, and all that is derived from them."""

from chaffwall.store.submissions.queries import (
    Filter,
    add,
    by_id,
    change,
    earlier_versions,
    erase,
    found_campaigns,
    imported_by,
    page,
    stream,
)

__all__ = [
    "Filter",
    "add",
    "by_id",
    "change",
    "earlier_versions",
    "erase",
    "found_campaigns",
    "imported_by",
    "page",
    "stream",
]
