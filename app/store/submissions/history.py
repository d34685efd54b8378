"""What a batch of arrivals needs to know of earlier submissions: one query for each question."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import BigInteger, Connection, Text, bindparam, exists, func, select

from chaffwall.classifiers.item import PUBLIC_KINDS, Kind
from chaffwall.domain import Label
from chaffwall.store.engine.dialects import Prepared, among, each, unindexed
from chaffwall.store.row import Submission
from chaffwall.store.submissions.queries import COLUMNS
from chaffwall.store.tables import sites, spam_bands, submissions

_SITE = bindparam("site", type_=submissions.c.site_id.type)
_OF_SITE = submissions.c.site_id == _SITE


class SiteStatus(NamedTuple):
    revision: int
    last_seq: int | None
    has_labelled_submissions: bool


class LabelledText(NamedTuple):
    fingerprint: int
    label: Label
    kind: Kind
    account: str | None
    author_name: str | None
    network: str | None


class Sighting(NamedTuple):
    """What it takes to recognise copies of a submission, and haste in its author."""

    id: str
    identity: str
    campaign: str | None
    bands: bytes
    signature: bytes
    linked: bool
    target_id: str | None
    account: str | None
    network: str | None
    author_name: str | None
    author_url: str | None
    created_at: float | None


_labels = select(submissions.c.label).where(_OF_SITE, submissions.c.label.is_not(None))
_STATUS = Prepared(
    select(
        sites.c.revision,
        select(func.max(submissions.c.seq)).where(_OF_SITE).scalar_subquery(),
        _labels.order_by(submissions.c.label).limit(1).scalar_subquery(),
    ).where(sites.c.id == _SITE)
)
_VERSIONS = Prepared(select(*COLUMNS).where(_OF_SITE, among(submissions.c.identity, "identities")))
_SIGHTINGS = Prepared(
    select(*submissions.c[Sighting._fields])
    .where(_OF_SITE, submissions.c.origin != bindparam("origin"))
    .where(submissions.c.seq > bindparam("after"), submissions.c.seq <= bindparam("through"))
    .order_by(submissions.c.seq.desc())
    .limit(bindparam("most"))
)

_fingerprints, _same_text = each("fingerprints", BigInteger), submissions.alias()
_newest_label = (
    select(_same_text.c.seq)
    .where(_same_text.c.site_id == _SITE, _same_text.c.fingerprint == _fingerprints.c.value)
    .where(_same_text.c.label_number.is_not(None))
    .order_by(_same_text.c.label_number.desc())
    .limit(1)
    .scalar_subquery()
)
_LABELLED_TEXTS = Prepared(
    select(*submissions.c[LabelledText._fields]).where(
        _OF_SITE, among(submissions.c.seq, select(_newest_label).select_from(_fingerprints))
    )
)

_bands = each("bands", BigInteger)
_newest_spam = (
    select(func.max(spam_bands.c.submission_id))
    .where(spam_bands.c.site_id == _SITE, spam_bands.c.band == _bands.c.value)
    .scalar_subquery()
)
_SPAM_BY_BAND = Prepared(
    select(submissions.c.bands, submissions.c.signature, submissions.c.linked).where(
        _OF_SITE, among(submissions.c.id, select(_newest_spam).select_from(_bands))
    )
)


def status(connection: Connection, site_id: int) -> SiteStatus:
    revision, last_seq, some_label = _STATUS.rows(connection, site=site_id)[0]
    return SiteStatus(revision, last_seq, some_label is not None)


def versions(connection: Connection, site_id: int, identities: Collection[str]) -> dict[str, list[Submission]]:
    """Every stored version of each identity, oldest first."""
    rows = _VERSIONS.rows(connection, site=site_id, identities=identities)
    found: dict[str, list[Submission]] = {}
    for row in sorted(map(Submission._make, rows), key=lambda row: row.version):
        found.setdefault(row.identity, []).append(row)
    return found


def sightings(
    connection: Connection, site_id: int, *, origin: int, after: int, through: int, most: int
) -> list[Sighting]:
    """The latest of what processes other than `origin` stored, oldest first."""
    rows = _SIGHTINGS.rows(connection, site=site_id, origin=origin, after=after, through=through, most=most)
    return [Sighting._make(row) for row in reversed(rows)]


def labelled_texts(connection: Connection, site_id: int, fingerprints: list[int]) -> dict[int, LabelledText]:
    """The newest label on each of these texts."""
    rows = _LABELLED_TEXTS.rows(connection, site=site_id, fingerprints=fingerprints)
    return {row[0]: LabelledText._make(row) for row in rows}


def spam_by_band(connection: Connection, site_id: int, bands: list[int]) -> dict[int, list[tuple[bytes, bool]]]:
    """For each MinHash band that labelled spam has: that spam's signature, and whether it had a link."""
    found: dict[int, list[tuple[bytes, bool]]] = {}
    for packed, signature, linked in _SPAM_BY_BAND.rows(connection, site=site_id, bands=bands):
        for band in memoryview(packed).cast("q"):
            found.setdefault(band, []).append((signature, linked))
    return found


def with_published(connection: Connection, site_id: int, accounts: Collection[str | None]) -> set[str]:
    """Those of the accounts that have a comment or a review published."""
    names, row = each(accounts, Text), submissions.c
    theirs = exists().where(row.site_id == site_id, row.account == names.c.value)
    query = select(names.c.value).where(theirs.where(unindexed(row.folder) == "published", row.kind.in_(PUBLIC_KINDS)))
    return set(connection.scalars(query)) if accounts else set()
