"""Tells a new submission from a retry and from an edit."""

import hashlib
import re
from collections.abc import Sequence
from operator import attrgetter

import orjson

from chaffwall.classifiers.text.markup import unescape
from chaffwall.domain import FileRecord, Record
from chaffwall.store.row import Submission

DOUBLE_CLICK_SECONDS = 600
"""How long a record without an id, sent again by the same author, is a retry."""

# Stored digests cover these, so the list must never change. Later fields are compared by `_is_same`.
_judged_fields = attrgetter(
    *("content", "title", "rating", "verified", "target_id", "context", "author_id", "author_name", "author_email"),
    *("author_url", "user_role", "ip", "device_id", "honeypot", "profile"),
)
DERIVED = "akismet-"
"""Starts an `external_id` that we made, for a client that sends none."""
MADE_UP_IDS = (DERIVED, "wordpress-")
"""Start those that an export will not have. Our plugin names a comment before WordPress has numbered it."""
TAG = re.compile(r"<[^<>]*+>")
_HREF = re.compile(r"""href\s*+=\s*+["']?(https?://[^\s"'<>]++)""", re.IGNORECASE)


def _hash(*parts: object) -> str:
    return hashlib.blake2b(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS), digest_size=12).hexdigest()


def identity_of(kind: str, target_id: str | None, external_id: str) -> str:
    # Most sites count their ids upwards. Led by the id, the index grows at one end and a commit writes fewer pages.
    return f"{external_id[:16]:0>10}{_hash(kind, target_id, external_id)}"


def identify(record: Record, submission_id: str, secret: bytes) -> tuple[str, str]:
    """What its retries and edits share, and the digest of its judged fields."""
    # Keyed, so that the digest cannot be used to guess an address after it has been blanked.
    judged = orjson.dumps(_judged_fields(record), option=orjson.OPT_SORT_KEYS)
    digest = hashlib.blake2b(judged, key=secret, digest_size=12).hexdigest()
    if record.external_id:
        return identity_of(record.judged_as, record.target_id, record.external_id), digest
    has_author = record.author_id or record.author_email or record.author_name or record.ip
    if has_author and not isinstance(record, FileRecord):
        return _hash(record.judged_as, digest, record.created_at), digest
    return submission_id, digest


def repeated_version(record: Record, digest: str, versions: Sequence[Submission], now: float) -> Submission | None:
    """The stored version that this record merely repeats, if any."""
    latest = versions[-1]
    if not record.external_id:
        return latest if now - latest.received_at < DOUBLE_CLICK_SECONDS else None
    if _is_same(record, digest, latest):
        return latest
    # An old file must not undo later edits.
    return next((version for version in reversed(versions) if is_same_row(record, version)), None)


def is_same_row(record: Record, other: Record | Submission) -> bool:
    """Whether a file's row says what `other` does. Exports leave fields out, and give a post's title as it is today.

    Our own export numbers its versions, and any difference between them counts.
    """
    if not isinstance(record, FileRecord) or record.version is not None:
        return False
    is_rated_alike = record.rating is None or other.rating in (None, record.rating)
    return is_rated_alike and (record.content == other.content or bare(record.content) == bare(other.content))


def _is_same(record: Record, digest: str, row: Submission) -> bool:
    """A field that the row lacks makes no edit: the release that stored it may not have known the field."""
    return row.digest == digest and all(getattr(record, name) in (None, was) for name, was in row.extra_fields.items())


def bare(text: str | None) -> str:
    """Without slashes, tags, entities, spacing and case, but with the addresses that its tags link to."""
    if not text:
        return ""
    text = text.replace("\\", "")
    if "<" in text:
        text = TAG.sub("", text) + "".join(_HREF.findall(text))
    return "".join(unescape(text).casefold().split())
