"""Finds the submission that feedback, a recheck or an edit means, in a protocol that has no ids.

Clients repeat the fields, but not exactly: WordPress sends a comment with slashes first and sanitised later. So a
check is stored under an `external_id` made from its text and author with those differences folded away, and is found
again by that id. When fields have changed or gone missing, the latest postings of the author, the page and the site
are compared instead.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.classifiers.item import KINDS
from chaffwall.classifiers.text.words import split_words
from chaffwall.domain import Record, email_account, keyed_hash
from chaffwall.services.verdicts.identity import DERIVED, TAG, bare, identity_of
from chaffwall.store import akismet, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.akismet import Posting
from chaffwall.store.row import Submission
from chaffwall.store.submissions import history

_POSTINGS_COMPARED, _TEXTS_COMPARED = 1_000, 100
_SHARED_WORDS = 0.5


class Mention(NamedTuple):
    """A comment as a client describes it. The record has an `external_id` only if the client gave one."""

    record: Record
    permalink: str = ""
    guid: str = ""  # the id that the check was answered with
    is_edit: bool = False


def derived_id(record: Record, site: Site) -> str:
    url = bare(record.author_url).removeprefix("http://").removeprefix("https://").rstrip("/")
    author = (bare(record.author_email), bare(record.author_name), url, record.ip or "")
    return DERIVED + keyed_hash(" ".join((bare(record.content), *author)), site.secret)


def same_text(record: Record, row: Submission) -> bool:
    return bare(record.content) == bare(row.content)


def find(connection: Connection, site: Site, mention: Mention, is_repeat: bool) -> tuple[list[Submission], Record]:
    """Every version of the submission meant, oldest first, and the record under the ids that it belongs to.

    Only ids count, unless the client says that it has sent this comment before.
    """
    record = mention.record
    named = _with_id(connection, site, mention, record.external_id) if record.external_id else []
    row = (
        submissions.by_id(connection, site.id, [mention.guid] if mention.guid else []).get(mention.guid)
        # Blogs that share a key number their comments alike.
        or _newest(row for row in named if _same_author(record, row) is not False or same_text(record, row))
        or (_by_resemblance(connection, site, mention) if is_repeat else None)
    )
    versions = history.versions(connection, site.id, [row.identity])[row.identity] if row else []
    if row and row.external_id:
        ids = {"kind": row.kind, "target_id": row.target_id, "external_id": row.external_id}
        return versions, record.model_copy(update={**ids, "rating": record.rating or row.rating})
    if named or not record.external_id:
        record = record.model_copy(update={"external_id": derived_id(record, site)})
    return [row] if row else [], record


def _with_id(connection: Connection, site: Site, mention: Mention, external_id: str) -> list[Submission]:
    # WordPress's feedback leaves out the rating that made the check a review.
    pages = {mention.record.target_id, mention.permalink or mention.record.target_id}
    identities = [identity_of(kind, page, external_id) for kind in KINDS for page in pages]
    return [row for rows in history.versions(connection, site.id, identities).values() for row in rows]


def _by_resemblance(connection: Connection, site: Site, mention: Mention) -> Submission | None:
    record = mention.record
    nearby = _nearby(connection, site, mention)
    derived, text = derived_id(record, site), bare(record.content)
    same = _with_id(connection, site, mention, derived)
    # Ratings without words are all alike, so only their author tells them apart.
    same += [row for row in nearby if bare(row.content) == text and (text or _same_author(record, row))]
    if same or not mention.is_edit:
        return _newest([row for row in same if (row.external_id or "").startswith(derived)] or same)
    if record.external_id:  # a row under another of the client's ids is another comment
        nearby = [row for row in nearby if (row.external_id or DERIVED).startswith(DERIVED)]
    return _edited(record, [row for row in nearby if not row.superseded and _same_author(record, row)])


def _nearby(connection: Connection, site: Site, mention: Mention) -> list[Submission]:
    """The latest submissions that could be this author's on this page."""
    record = mention.record
    accounts = {record.author_id, email_account(record.author_email or "", site.secret)}
    pages = {page for page in (record.target_id, mention.permalink) if page}
    places = [*({"account": name} for name in accounts if name), *({"target_id": page} for page in pages), {}]
    ids: set[str] = set()
    for place in places:
        postings = akismet.latest_postings(connection, site.id, _POSTINGS_COMPARED, **place)
        fitting = [p.id for p in postings if _may_be_on(pages, p.target_id) and _same_author(record, p) is not False]
        ids.update(fitting[:_TEXTS_COMPARED])
    return list(submissions.by_id(connection, site.id, ids).values())


def _may_be_on(pages: set[str], target: str | None) -> bool:
    """A post's number and a post's address cannot be compared."""
    return target is None or target in pages or all(page.isdigit() != target.isdigit() for page in pages)


def _same_author(record: Record, other: Posting | Submission) -> bool | None:
    """By the best sign that both have. None if they share none."""
    for sign in ("author_email", "author_id", "author_name", "ip"):
        if (ours := getattr(record, sign)) and (theirs := getattr(other, sign)):
            return bare(ours) == bare(theirs)
    return None


def _edited(record: Record, by_author: Sequence[Submission]) -> Submission | None:
    """The author's only text on the page, or else the one that shares most of its words."""
    if len(by_author) == 1 and record.target_id and record.target_id == by_author[0].target_id:
        return by_author[0]
    words = _words(record.content)
    scored = []
    for row in by_author:
        theirs = _words(row.content)
        shared = len(words & theirs)
        if shared and shared >= _SHARED_WORDS * min(len(words), len(theirs)):
            scored.append((shared / len(words | theirs), row.id, row))
    return max(scored)[2] if scored else None


def _words(text: str | None) -> set[str]:
    return set(split_words(TAG.sub(" ", text or "").casefold()))


def _newest(rows: Iterable[Submission]) -> Submission | None:
    return max(rows, key=lambda row: (row.received_at, row.version), default=None)
