"""A stored submission: the record, what the filter made of it, and what moderators did."""

from typing import Any, Literal, NamedTuple, TypeAlias

import orjson

from chaffwall.classifiers.item import Item, Kind
from chaffwall.domain import Label, Verdict

Folder: TypeAlias = Literal["queue", "published", "spam", "removed", "superseded"]


class Submission(NamedTuple):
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
    fingerprint: int  # of the text with its links
    linked: bool
    campaign: str | None
    judged: Verdict  # what the filter concluded on arrival
    verdict: Verdict  # what stands until a moderator decides: ham in watch-only mode, hold once reopened
    score: float
    watch_only: bool
    sampled: bool
    label: Label | None
    label_number: int | None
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

    def changed(self, **changes: Any) -> "Submission":
        after = self._replace(**changes)
        folder = folder_of(after.verdict, after.label, after.sampled, after.removed, after.superseded)
        return after if folder == after.folder else after._replace(folder=folder)

    @property
    def standing(self) -> Verdict:
        """What the site should be doing with it now."""
        return "spam" if self.removed else self.label or self.verdict

    def to_item(self) -> Item:
        return Item(
            self.kind,
            self.content or "",
            self.title or "",
            self.rating,
            self.verified,
            self.target_id,
            self.context or "",
            self.account,
            self.author_name or "",
            self.author_url or "",
            self.network,
            self.device_id,
            orjson.loads(self.profile) if self.profile else None,
            self.created_at,
        )


def folder_of(verdict: Verdict, label: Label | None, sampled: bool, removed: bool, superseded: bool) -> Folder:
    if superseded:
        return "superseded"
    if removed:
        return "removed"
    if label is None and (verdict == "hold" or sampled):
        return "queue"
    return "spam" if (label or verdict) == "spam" else "published"
