"""What a batch is made of, as it goes from sorting through judging to storing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from sqlalchemy import Connection

from chaffwall.classifiers.item import Item, Reason
from chaffwall.domain import Record
from chaffwall.store.access.sites import Site
from chaffwall.store.row import Submission
from chaffwall.store.tables import Decision, UsedToken

Status: TypeAlias = Literal["new", "edit", "retry", "kept", "dry_run"]
"""`kept` is a file's edit of what a person has decided, which is passed over."""


class Offer(NamedTuple):
    """Records that one caller wants judged.

    `FileRecord`s are history: their labels become part of `decision`, a missing date stays missing, and one with no
    `external_id` is recognised by its `id` alone. In a dry run the records do not see each other.
    """

    site: Site
    records: Sequence[Record]
    dry_run: bool = False
    decision: Decision | None = None
    confirm: Callable[[Connection], None] | None = None  # called before `FileRecord`s are stored; it may raise


class Arrival(NamedTuple):
    """A record that is new or edited."""

    record: Record
    item: Item
    id: str
    identity: str
    digest: str
    version: int
    is_edit: bool
    dry_run: bool
    edits_removed: bool
    graph_reasons: Sequence[Reason]  # for which its earlier version was held: new words do not answer them


@dataclass(slots=True)
class Plan:
    """One site's share of a batch. Each slot is a record's status and the id of the row that answers it."""

    site: Site
    slots: list[tuple[Status, str]] = field(default_factory=list)
    rows: dict[str, Submission] = field(default_factory=dict)
    arrivals: list[Arrival] = field(default_factory=list)
    offers: dict[str, Offer] = field(default_factory=dict)  # of each arrival that is to be stored
    superseded: list[str] = field(default_factory=list)
    edited: dict[str, list[Submission]] = field(default_factory=dict)  # by identity, as they stood when read
    founded_campaigns: list[str] = field(default_factory=list)
    new_domains: set[str] = field(default_factory=set)
    used_tokens: list[UsedToken] = field(default_factory=list)
    had_tokens: bool = False
    announces_holds: bool = False
