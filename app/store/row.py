"""A stored submission: the record, what the filter made of it, and what moderators did."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

import orjson

from chaffwall.classifiers.item import Item, Kind, Reason
from chaffwall.domain import Label, Record, Verdict

ListedFolder: TypeAlias = Literal["queue", "published", "spam", "removed", "superseded"]
Folder: TypeAlias = Literal[ListedFolder, "purged"]
Int64: TypeAlias = Annotated[int, "64 bits"]

UNREADABLE = "unreadable"
"""The signal of a submission on which the filter failed."""
GRAPH_SIGNALS = ("graph", "ddf")


class Submission(NamedTuple):
    """These are the table's columns. A field of `Record` that has none is kept in `extra`."""

    id: str
    site_id: int
    identity: str  # shared by a submission's retries and edits
    version: int
    digest: str  # of the judged fields
    origin: int  # which process stored it
    received_at: float
    created_at: float | None  # None only for a row of a file that had no date
    kind: Kind
    account: str | None
    network: str | None
    fingerprint: Int64  # of the text with its links
    linked: bool
    campaign: str | None
    judged: Verdict  # what the filter concluded on arrival
    verdict: Verdict  # what stands until a moderator decides: ham in watch-only mode, hold once reopened
    score: float
    watch_only: bool
    sampled: bool
    label: Label | None
    label_number: Int64 | None
    removed: bool
    superseded: bool
    folder: Folder
    signature: bytes
    bands: bytes  # packed 64-bit MinHash bands; empty for a text too slight to have copies
    model: str
    signals: str  # this and the next two are JSON
    reasons: str
    profile: str | None
    rating: float | None
    verified: bool | None
    external_id: str | None
    target_id: str | None
    author_id: str | None
    author_name: str | None
    author_email: str | None
    author_url: str | None
    user_role: str | None
    ip: str | None
    user_agent: str | None
    device_id: str | None
    honeypot: str | None
    title: str | None
    content: str | None
    context: str | None
    hold_score: float  # what `findings.decide` compared with each threshold on arrival
    spam_score: float
    extra: str | None  # JSON
    import_id: str | None = None  # the decision that added it
    mailbox: str | None = None  # of a review: see `domain.mailbox_of`
    look: Literal["offered", "withdrawn"] | None = None  # whether a scan has found it worth a look

    def changed(self, **changes: Any) -> "Submission":
        after = self._replace(**changes)
        is_shown = after.sampled or after.look == "offered"
        folder = folder_of(after.verdict, after.label, is_shown, after.removed, after.superseded)
        return after if after.folder in (folder, "purged") else after._replace(folder=folder)

    @property
    def standing(self) -> Verdict:
        """What the site should be doing with it now."""
        return "spam" if self.removed else self.label or self.verdict

    @property
    def why(self) -> list[Reason]:
        return [Reason(**reason) for reason in orjson.loads(self.reasons)]

    @property
    def graph_reasons(self) -> list[Reason]:
        """Why the graph holds it, unless a moderator has approved it."""
        is_held = self.verdict != "ham" and self.label != "ham"
        return [reason for reason in self.why if is_held and reason.signal in GRAPH_SIGNALS]

    @property
    def extra_fields(self) -> dict[str, Any]:
        return orjson.loads(self.extra) if self.extra else {}

    def to_record(self) -> Record:
        """What the site sent."""
        fields = {name: getattr(self, name) for name in _AS_SENT} | self.extra_fields
        fields |= {
            "kind": self.kind,
            "verified": None if self.verified is None else bool(self.verified),
            "profile": orjson.loads(self.profile) if self.profile else None,
            "created_at": None if self.created_at is None else datetime.fromtimestamp(self.created_at, UTC),
        }
        return Record.model_construct(**fields)

    def to_item(self) -> Item:
        """What made the filter fail is left out, or it would stop every retraining too."""
        has_failed = f'"signal":"{UNREADABLE}"' in self.reasons
        item = Item(self.kind, rating=self.rating, target=self.target_id) if has_failed else self.to_record().to_item()
        item.account, item.network, item.created_at = self.account, self.network, self.created_at
        item.mailbox = self.mailbox
        return item


_AS_SENT = [name for name in Record.model_fields if name in Submission._fields and name not in ("kind", "created_at")]
_EXTRA = [name for name, field in Record.model_fields.items() if name not in Submission._fields and not field.exclude]


def sent_columns(record: Record) -> dict[str, Any]:
    """A record's share of its row, but for the kind and the date, which have defaults."""
    sent = record.__dict__
    columns = {name: sent[name] for name in _AS_SENT}
    extra = {name: sent[name] for name in _EXTRA if sent[name] is not None}
    columns["extra"] = orjson.dumps(extra).decode() if extra else None
    columns["profile"] = None if record.profile is None else orjson.dumps(record.profile).decode()
    return columns


def stored_reasons(reasons: Iterable[Reason]) -> str:
    return orjson.dumps([{"signal": signal, "text": text} for signal, text in reasons]).decode()


def folder_of(verdict: Verdict, label: Label | None, sampled: bool, removed: bool, superseded: bool) -> Folder:
    if superseded:
        return "superseded"
    if removed:
        return "removed"
    if label is None and (verdict == "hold" or sampled):
        return "queue"
    return "spam" if (label or verdict) == "spam" else "published"
