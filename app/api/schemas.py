"""The bodies that more than one group of routes shares."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import islice
from typing import Any, Generic, Self, TypeVar

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, create_model

from chaffwall.domain import MAX_BATCH, Id, Input, Label, Line, Record, Verdict
from chaffwall.services.decisions.making import Decided
from chaffwall.store.engine.paging import PAGE_CHARACTERS
from chaffwall.store.row import ListedFolder
from chaffwall.store.tables import Job, LabelEvent

T = TypeVar("T")


class Strict(Input):
    """A body in which a misspelt field is an error."""

    model_config = ConfigDict(extra="forbid")


class NoteIn(Input):
    note: Line | None = Field(
        None, validation_alias=AliasChoices("note", "reason"), description="Why, for the history of decisions."
    )


class LabelIn(NoteIn):
    label: Label = Field(examples=["spam"])


class GroupLabelIn(LabelIn):
    include: list[Id] = Field([], max_length=MAX_BATCH, description="Members to cover although they differ.")


class ReasonOut(BaseModel):
    signal: str = Field(examples=["bayes"])
    text: str = Field(examples=["Words typical of spam: casino, bonus"])


class VerdictOut(BaseModel):
    id: str = Field(examples=["01a2f4c81b7e5d03c90000a1"])
    external_id: str | None = Field(examples=["c-17"])
    verdict: Verdict = Field(description="Publish; leave to a moderator; keep but do not publish.", examples=["hold"])
    score: float = Field(description="The probability of spam.", examples=[0.71])
    reasons: list[ReasonOut]
    signals: dict[str, float | None] = Field(examples=[{"bayes": 0.93, "ngrams": 0.66, "graph": None}])
    model: str = Field(examples=["starter"])


class SubmissionOut(VerdictOut, Record):
    rating: int | float | None
    label: Label | None
    version: int = Field(description="Rises with each edit.")
    superseded: bool = Field(description="Whether an edit has replaced it.")
    removed: bool
    sampled: bool = Field(description="Published, and drawn for the queue to measure errors.")
    worth_a_look: bool = Field(description="Published, and offered to the queue by a graph scan.")
    standing: Verdict = Field(description="What the site should do with it now.")
    judged: Verdict = Field(description="What the filter concluded on arrival, even in watch-only mode.")
    folder: ListedFolder
    account: str | None
    campaign: str | None = Field(description="Shared by the copies of one text.")
    received_at: datetime


class DecisionOut(BaseModel):
    decision: str | None = Field(description="`DELETE /v1/decisions/{decision}` takes it back.")
    labelled: int = Field(description="The labels that this request recorded; none, if it repeats an earlier one.")
    agreed: int = Field(description="How many of those had this label already. The others changed.")
    left_out: dict[str, str] = Field(description="The first 1,000 members that differ from their group, and how.")

    @classmethod
    def of(cls, decided: Decided, left_out: Mapping[str, str] = {}) -> Self:
        listed = dict(islice(left_out.items(), MAX_BATCH))
        agreed = decided.covered - decided.changed
        return cls(decision=decided.id, labelled=decided.covered, agreed=agreed, left_out=listed)


class WithdrawnOut(BaseModel):
    withdrawn: int = Field(description="Labels and removals that were in force.")


def shape_of(name: str, row: type, shown: str, **described: str) -> Any:
    """The schema that shows these fields of a stored row, and no others. Its times become ISO 8601."""
    fields: dict[str, Any] = {}
    for field in shown.split():
        hint = row.__annotations__[field]
        if field.rpartition("_")[2] == "at":
            hint = datetime if hint is float else datetime | None
        fields[field] = hint, Field(description=described.get(field))
    return create_model(name, **fields)


LabelEventOut: Any = shape_of(
    "LabelEventOut",
    LabelEvent,
    "number subject subject_id label undoes decision actor at",
    undoes="The number of the label that this entry withdraws.",
)
JobOut: Any = shape_of(
    "JobOut",
    Job,
    "id kind state progress result created_at finished_at",
    result="Once it has ended; a failed job's holds `error`.",
)


class Listing(BaseModel, Generic[T]):
    items: list[T]


class PageOut(Listing[T], Generic[T]):
    next_cursor: str | None

    @classmethod
    def of(cls, items: list[T], cursor: int | None) -> Self:
        return cls(items=items, next_cursor=None if cursor is None else str(cursor))

    @classmethod
    def cut_from(cls, items: Iterable[T], cursor: int | None, limit: int) -> Self:
        """For a list that has no numbers of its own. The cursor is a place in it."""
        page: list[T] = []
        room = PAGE_CHARACTERS
        for item in islice(items, cursor or 0, None):
            if len(page) == limit or room <= 0:
                return cls.of(page, (cursor or 0) + len(page))
            page.append(item)
            room -= len(repr(item))
        return cls.of(page, None)
