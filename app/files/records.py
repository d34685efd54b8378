"""From rows under a file's own column names to validated records."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import Any, TypeAlias

from pydantic import ValidationError

from chaffwall.domain import FileRecord
from chaffwall.errors import Refusal, TooLarge
from chaffwall.files import advice, values
from chaffwall.files.columns import MOST_LISTED, Plan, listed, plan_for
from chaffwall.files.dates import DateReader
from chaffwall.files.layouts import ANY_TABLE, OWN, Fields, plain
from chaffwall.files.options import FileOptions
from chaffwall.files.remarks import Remark, Row, Skipped, Unrecognised, place, quoted

GIVE_UP_AFTER = 100  # rows, if none of them has a column that we know

_Read: TypeAlias = Callable[[Any], Any]
_Step: TypeAlias = tuple[str, str, _Read]  # a field, a column that may hold it, and how to read that

_OUR_ID = re.compile("[0-9a-f]{24}")
_SUBSTANCE = frozenset({"content", "title", "rating", "target_id", "author_id"})
_READERS: dict[str, _Read] = {
    **dict.fromkeys(("content", "title", "context", "honeypot"), values.text_of),
    **dict.fromkeys(("external_id", "target_id", "author_id", "parent"), values.id_of),
    **dict.fromkeys(("verified", "removed"), values.flag_of),
    "kind": values.kind_of,
    "rating": values.rating_of,
    "profile": values.profile_of,
}
_validate = FileRecord.__pydantic_validator__.validate_python


class RecordReader:
    """Reads one source. `rows` starts it from the top, and is called again if the order of day and month is open."""

    def __init__(self, name: str, rows: Callable[[], Iterable[Row | Remark]], options: FileOptions) -> None:
        self._name, self._rows, self._mapping = name, rows, options.mapping
        self._spam_values = frozenset(map(values.word, options.spam_values))
        self._readers = _READERS | {"created_at": DateReader(options.date_order, self._all_dates)}
        self._plan = lru_cache(maxsize=256)(self._new_plan)
        self._mapped: set[str] = set()
        self._unused: dict[str, None] = {}
        self._hidden_as_spam = 0
        self._unknown_statuses: dict[str, None] = {}

    def records(self, *, typed: bool) -> Iterator[FileRecord | Remark]:
        """`typed` values come from JSON: they may be nested, or need no conversion."""
        may_be_as_given = typed and not self._spam_values
        recognised, passed_over, names = False, 0, list[str]()
        for row in self._rows():
            if isinstance(row, Remark):
                yield row
                continue
            line, cells = row
            plan, steps = self._plan(tuple(cells))
            if may_be_as_given and plan.as_given and (record := _as_given(cells)):
                recognised = True
                yield record
                continue
            if typed and plan.layout is not OWN and dict in map(type, cells.values()):
                cells = flat(cells)
                plan, steps = self._plan(tuple(cells))
            if recognised or plan.usable:
                recognised = True
                yield self._read(line, cells, plan, steps)
                continue
            passed_over, names = passed_over + 1, list(cells)
            if passed_over == GIVE_UP_AFTER:
                break
            yield Skipped(self._name, line, "no text, rating or account")
        if passed_over and not recognised:
            raise Unrecognised(
                f"{self._name}: no field is known to hold the text. {advice.NAME_TEXT_FIELD}. "
                f"The fields are: {listed(names)}."
            )
        yield from self._closing_remarks(recognised)

    def _closing_remarks(self, recognised: bool) -> Iterator[Remark]:
        for field, column in self._mapping.items():
            if recognised and column and field not in self._mapped:
                raise Refusal(f"{self._name} has no column {quoted(column)} for --map {field}.")
        if self._unused:
            yield Remark(self._name, 0, f"columns not read: {listed(list(self._unused))}; {advice.READ_COLUMN}")
        if self._unknown_statuses:
            unknown = listed(list(self._unknown_statuses))
            yield Remark(self._name, 0, f"statuses that are not known give no label: {unknown}")
        if self._hidden_as_spam:
            yield Remark(
                self._name,
                0,
                f"{self._hidden_as_spam:,} reviews curated as spam have no label, since Judge.me says that of every "
                f"hidden review; if they are spam, {advice.GIVE_SPAM_AS_SPAM}",
            )

    def _new_plan(self, names: tuple[str, ...]) -> tuple[Plan, list[_Step]]:
        plan = plan_for(names, self._mapping)
        self._mapped |= plan.columns.keys() & self._mapping.keys()
        steps = [(field, name, self._reader(field, name)) for field, found in plan.columns.items() for name in found]
        return plan, steps

    def _reader(self, field: str, column: str) -> _Read:
        if field == "label":
            return partial(self._outcome, plain(column))
        return values.profile_value_of if field.startswith("profile.") else self._readers.get(field, values.line_of)

    def _read(self, line: int, cells: Fields, plan: Plan, steps: Iterable[_Step]) -> FileRecord | Skipped:
        try:
            if plan.layout is ANY_TABLE and (plan.rivals or plan.unused):
                self._check_text_column(cells, plan)
            record: FileRecord = _validate(self._fields(cells, plan, steps))
        except ValidationError as error:
            fault = error.errors(include_url=False, include_input=False)[0]
            cause = fault["msg"].removeprefix("Value error, ")
            return Skipped(self._name, line, f"{fault['loc'][0]}: {cause[0].lower()}{cause[1:]}")
        except ValueError as error:
            return Skipped(self._name, line, str(error))
        except Refusal as refusal:
            if isinstance(refusal, TooLarge) or str(refusal).startswith((f"{self._name}, line", f"{self._name} ends")):
                raise  # from the search for a telling date, and already placed
            raise Refusal(f"{place(self._name, line)}: {refusal}") from None
        return record

    def _check_text_column(self, cells: Fields, plan: Plan) -> None:
        if plan.rivals:
            raise Refusal(f"the text may be in any of {listed(plan.rivals)}. {advice.NAME_TEXT}.")
        if len(self._unused) <= MOST_LISTED:
            self._unused |= dict.fromkeys(plan.unused)
        if "content" not in plan.columns and "content" not in self._mapping:
            for column in plan.unused:
                if isinstance(cells[column], str) and cells[column].strip().count(" ") >= 3:
                    raise Refusal(
                        f"no column is known to hold the text, though {quoted(column)} may. "
                        f"{advice.NAME_TEXT}, or {advice.NO_TEXT}."
                    )

    def _fields(self, cells: Fields, plan: Plan, steps: Iterable[_Step]) -> Fields:
        fields: Fields = {}
        layout = plan.layout
        for field, column, read in steps:
            value = cells[column]
            if value is None or value == "" or field in fields or (value in layout.null and field != "content"):
                continue
            try:
                value = read(value)
            except ValueError as error:
                raise ValueError(f"{column}: {error}") from None
            if value is not None and (value != "" or field in plan.profile_fields):
                fields[field] = value
        if plan.profile_fields:
            _gather_profile(fields, plan.profile_fields)
        if fields.get("label") == "removed":
            del fields["label"]
            fields["removed"] = True
        if "id" in fields and not _OUR_ID.fullmatch(fields["id"]):
            fields.setdefault("external_id", fields.pop("id"))
        if layout.finish:
            layout.finish(fields)
        if not fields or (layout is not OWN and _SUBSTANCE.isdisjoint(fields) and fields.get("kind") != "signup"):
            raise ValueError("no text, rating or account")
        if layout.kind:
            fields.setdefault("kind", layout.kind)
        return fields

    def _outcome(self, column: str, value: object) -> values.Status | None:
        outcome = values.outcome_of(value, column=column, spam_values=self._spam_values)
        self._hidden_as_spam += column == "curated" and outcome == "removed"
        if outcome is None and len(self._unknown_statuses) <= MOST_LISTED and not values.is_plainly_undecided(value):
            self._unknown_statuses[values.word(value)] = None
        return outcome

    def _all_dates(self) -> Iterator[object]:
        for row in self._rows():
            if not isinstance(row, Remark):
                cells = flat(row[1])
                yield from (cells[column] for column in self._plan(tuple(cells))[0].columns.get("created_at", ()))


def _gather_profile(fields: Fields, names: Iterable[str]) -> None:
    profile = {name.removeprefix("profile."): fields.pop(name) for name in names if name in fields}
    if profile and isinstance(fields.setdefault("profile", {}), dict):
        fields["profile"] = fields["profile"] | profile


def _as_given(cells: Fields) -> FileRecord | None:
    """Our own JSON needs no conversion. Some dates do: pydantic takes 20240131 for seconds."""
    moment: Any = cells.get("created_at")
    since_epoch = type(moment) in (int, float) and (1e8 <= moment < 1e10 or 1e11 <= moment < 1e13)
    if not (moment is None or since_epoch or (type(moment) is str and moment[4:5] == "-")):
        return None
    try:
        record: FileRecord = _validate(cells)
    except ValidationError:
        return None
    return record


def flat(cells: Fields) -> Fields:
    """{"user": {"id": 7}} has the column user.id."""
    columns: Fields = {}
    for name, value in cells.items():
        if type(value) is dict and name != "profile":
            columns |= {f"{name}.{inner}": part for inner, part in value.items()}
        else:
            columns[name] = value
    return columns
