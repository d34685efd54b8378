"""What CSV files and workbooks share: the search for a header, and the rows under it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, islice, zip_longest
from typing import Any, TypeAlias

from chaffwall.errors import Refusal
from chaffwall.files import advice
from chaffwall.files.cells import Exact, unprotect
from chaffwall.files.columns import Plan, listed, plan_for
from chaffwall.files.layouts import OWN, plain
from chaffwall.files.remarks import NoText, Remark, Repair, Row, Skipped, Unrecognised, quoted
from chaffwall.files.sources import STRAY, Source

HEADER_WITHIN = 50
MAX_COLUMNS = 2_000
_TOTALS = frozenset({"Total", "TOTAL", "Totals", "Grand Total", "Sum"})
_WP_COMMENTS = [
    *("comment_ID", "comment_post_ID", "comment_author", "comment_author_email", "comment_author_url"),
    *("comment_author_IP", "comment_date", "comment_date_gmt", "comment_content", "comment_karma", "comment_approved"),
    *("comment_agent", "comment_type", "comment_parent", "user_id"),
]
_WP_STATUSES = ("0", "1", "spam", "trash", "post-trashed")
_YEAR = re.compile(r"\d{4}|/\d\d\b")
_PLAINLY_A_HEADER = 3  # fields named

Cells: TypeAlias = tuple[int, Sequence[Any]]


def implied_header(rows: Sequence[Sequence[object]]) -> list[str] | None:
    """A dump of WordPress's table often has no header. Its ids, its two dates and its status give it away."""
    first = next((column_names(row) for row in rows if sum(map(_filled, row)) > len(_WP_COMMENTS) // 2), [])
    if len(first) < len(_WP_COMMENTS) or first[10].removesuffix(".0") not in _WP_STATUSES:
        return None
    has_numbers = all(first[place][:1].isdigit() for place in (1, 9)) and all(
        _YEAR.search(first[place]) for place in (6, 7)
    )
    return _WP_COMMENTS + [""] * (len(first) - len(_WP_COMMENTS)) if has_numbers else None


def titles_remark(name: str, count: int) -> list[Remark]:
    return [Remark(name, 0, f"lines above the header, taken for titles and not read: {count}")] if count else []


def find_header(name: str, rows: Sequence[Sequence[str]], mapping: Mapping[str, str]) -> int:
    """The row that names the most fields; a title above it names few or none.

    A row of data may name one or two by chance, with a "spam" or a "review". A full row of words above it wins then.
    """
    plans = {index: plan_for(row, mapping) for index, row in enumerate(rows) if len(row) <= MAX_COLUMNS}
    if not plans:
        raise Unrecognised(f"{name} has no header of up to {MAX_COLUMNS:,} columns.")
    filled = {index: sum(map(bool, rows[index])) for index in plans}
    mapped = {index: len(plan.columns.keys() & mapping.keys()) for index, plan in plans.items()}
    best = max(plans, key=lambda index: (mapped[index], len(plans[index].columns)))
    if not plans[best].columns:
        best = max(islice(plans, 20), key=filled.__getitem__)
    if len(plans[best].columns) < _PLAINLY_A_HEADER and filled[best] > 1:
        wordy = (index for index in plans if not any(cell[:1].isdigit() for cell in rows[index]))
        best = min(
            [best, *(index for index in wordy if filled[index] >= filled[best] and mapped[index] == mapped[best])]
        )
    header = [column for column in rows[best] if column]
    for field, column in mapping.items():
        if column and field not in plans[best].columns:
            raise Unrecognised(
                f"{name} has no column {quoted(column)} for --map {field}. Its columns: {listed(header)}."
            )
    if not plans[best].usable or not plans[best].columns.keys() & {"content", "title", "rating", "author_id"}:
        cause = f"no column is known to hold the text. {advice.NAME_TEXT}. The header seems to be: {listed(header)}"
        raise NoText(f"{name}: {cause}.", header)
    return best


def under_header(
    source: Source, name: str, header: Sequence[str], rows: Iterable[Cells | Remark], mapping: Mapping[str, str]
) -> Iterator[Row | Remark]:
    """Without stray characters and, in our own exports, without the apostrophes that guard against formulas."""
    plan = plan_for(header, mapping)
    _refuse_twin_columns(name, header, plan, mapping)
    width, is_ours = len(header), plan.layout is OWN
    holds_text = [column in plan.columns.get("content", ()) for column in header]
    for row in rows:
        if isinstance(row, Remark):
            yield row
            continue
        line, cells = row
        joined = "".join(map(str, cells))
        if is_ours and "'" in joined:
            cells = [unprotect(cell) if type(cell) is str else cell for cell in cells]
        if not joined.isprintable() and STRAY.search(loose := "".join([cell for cell in cells if type(cell) is str])):
            yield Repair(name, line, source.mend(loose)[1])
            cells = [source.mend(cell)[0] if type(cell) is str else cell for cell in cells]
            if not any(map(_filled, cells)):
                continue
        if not joined.strip() or (str(cells[0]).strip("\ufeff ") == header[0] and column_names(cells) == header):
            continue  # an empty row, or the header of a second file joined to the first
        if len(cells) > width and any(map(_filled, cells[width:])):
            yield Skipped(name, line, f"{len(cells)} cells under {width} columns; a text with a separator needs quotes")
        elif width > 2 and len(cells) == 1:
            yield Skipped(name, line, f"one cell under {width} columns")
        elif cells[0] in _TOTALS and any(holds_text) and not any(map(_filled, compress(cells, holds_text))):
            yield Skipped(name, line, "a row of totals")
        else:
            yield line, dict(zip_longest(header, cells[:width]))


def _refuse_twin_columns(name: str, header: Sequence[str], plan: Plan, mapping: Mapping[str, str]) -> None:
    plain_names = [plain(column) for column in header]
    for column in chain(*plan.columns.values()):
        if header.count(column) > 1 or (plain_names.count(plain(column)) > 1 and column not in mapping.values()):
            raise Refusal(f"{name} has two columns named {quoted(column)}. Rename one of them.")


def _filled(cell: object) -> bool:
    return not isinstance(cell, str) or isinstance(cell, Exact) or bool(cell.strip())


def column_names(cells: Sequence[object]) -> list[str]:
    return [STRAY.sub("", str(cell)).strip().strip("\ufeff") for cell in cells]
