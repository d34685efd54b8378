"""From a file's column names and the owner's --map to a plan for reading its rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from chaffwall.domain import FileRecord
from chaffwall.files.layouts import ANY_TABLE, KNOWN, OWN, OWN_COLUMNS, Layout, plain
from chaffwall.files.remarks import quoted

MOST_LISTED = 30  # names in a message


@dataclass(frozen=True, slots=True)
class Plan:
    layout: Layout
    columns: dict[str, tuple[str, ...]]  # by field, under the file's own names
    unused: tuple[str, ...]
    rivals: tuple[str, ...]  # columns that could each be the text
    profile_fields: tuple[str, ...]  # such as profile.followers
    as_given: bool  # every column that is read already has its field's name

    @property
    def usable(self) -> bool:
        fields = self.columns.keys()
        about_account = "author_id" in fields and any(name.startswith(("profile", "target_id")) for name in fields)
        return about_account or bool(fields & {"content", "rating"}) or (self.layout is OWN and bool(fields))


def plan_for(names: Sequence[str], mapping: Mapping[str, str]) -> Plan:
    by_plain = {plain(name): name for name in reversed(names)}
    by_plain.pop("", None)
    layout = _layout_of(by_plain)
    mapped = {
        field: column if column in names else by_plain.get(plain(column)) for field, column in mapping.items() if column
    }
    columns: dict[str, tuple[str, ...]] = {}
    rivals: tuple[str, ...] = ()
    for field, candidates in layout.columns.items():
        found = [by_plain[name] for name in candidates.split() if name in by_plain]
        found = [name for name in found if name not in mapped.values()]
        if found and field not in mapping:
            columns[field] = tuple(found[:1] if layout is ANY_TABLE else found)
            if layout is ANY_TABLE and field == "content" and len(found) > 1 and "content" not in by_plain:
                rivals = tuple(found)
    columns |= {name.strip(): (name,) for name in names if name.strip().startswith("profile.")}
    columns |= {field: (column,) for field, column in mapped.items() if column}
    used = {name for found in columns.values() for name in found}
    unused = tuple(name for name in names if name not in used and plain(name))
    as_given = (
        bool(columns)
        and (layout is OWN or (layout is ANY_TABLE and "content" in columns))
        and all(found == (field,) and field in FileRecord.model_fields for field, found in columns.items())
        and not FileRecord.model_fields.keys() & unused
    )
    profile_fields = tuple(field for field in columns if field.startswith("profile."))
    return Plan(layout, columns, unused, rivals, profile_fields, as_given)


def _layout_of(names: Mapping[str, str]) -> Layout:
    if names.keys() <= OWN_COLUMNS or {"id", "version", "kind"} <= names.keys():
        return OWN
    return next((layout for layout in KNOWN if all(mark in names for mark in layout.marks.split())), ANY_TABLE)


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names[:MOST_LISTED])) + (" and more" if len(names) > MOST_LISTED else "")
