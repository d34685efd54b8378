"""Submissions as a moderator needs them: with their telling words, their authors' records and their copies."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.text.markup import Anchor, strip_markup
from chaffwall.services.moderating import search
from chaffwall.services.verdicts.site_state import STARTER, SiteStates
from chaffwall.store import accounts, labels, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.accounts import Account
from chaffwall.store.engine.database import Database
from chaffwall.store.row import Submission
from chaffwall.store.submissions import Filter, browsing, tallies
from chaffwall.store.submissions.browsing import Copies

PAGE = 25
EXCERPT = 1_500
_BLANK_LINES = re.compile(r"\n(?:[^\S\n]*+\n){2,}")
_ROWS_FOLDED = 500  # a campaign with more copies than this in a row appears again on the next page


@dataclass(frozen=True)
class ShownEntry:
    row: Submission
    text: str  # what a reader sees, cut to the excerpt
    hidden_characters: int
    source: str  # as it was written, where markup makes that differ
    links: list[Anchor]
    telling: dict[str, float]
    author: Account | None
    decider: str | None
    copies: Copies | None = None  # set where the entry stands for its whole campaign
    since: int = 0


def page(
    db: Database, site: Site, states: SiteStates, wanted: Filter, query: str, *, cursor: int | None, oldest_first: bool
) -> tuple[list[ShownEntry], int | None]:
    """In the whole queue, the copies of a campaign are one entry."""
    if _cannot_match(db, site, wanted):
        return [], None
    folds = wanted == Filter(folder="queue") and not query.strip()
    shown: dict[str, Submission] = {}
    size = PAGE
    while True:
        rows, after = search.page(db, site, wanted, query, cursor=cursor, limit=size, oldest_first=oldest_first)
        for row in rows:
            shown.setdefault((folds and row.campaign) or row.id, row)
        cursor, size = after, 2 * size
        if not folds or cursor is None or len(shown) > PAGE // 4 or size > _ROWS_FOLDED:
            break
    entries = describe(db, site, states, list(shown.values()))
    if folds:
        for place, entry in enumerate(entries):
            copies = db.ask(browsing.copies_of, site.id, entry.row.campaign) if entry.row.campaign else None
            if copies and copies.undecided.get("queue", 0) > 1:
                entries[place] = replace(entry, copies=copies, since=labels.last_number(connection, site.id))
    return entries, cursor


def _cannot_match(db: Database, site: Site, wanted: Filter) -> bool:
    """No index serves these filters, so learning from the rows that nothing passes them would read every row."""
    if not (wanted.kind or wanted.judged or wanted.label):
        return False
    counted = {"folder": wanted.folder, "kind": wanted.kind, "judged": wanted.judged, "label": wanted.label}
    values = {name: "" if value == "none" else value for name, value in counted.items() if value}
    return not db.ask(tallies.total, site.id, **values)


def describe(
    db: Database, site: Site, states: SiteStates, rows: Sequence[Submission], *, excerpt: int | None = EXCERPT
) -> list[ShownEntry]:
    with db.read() as connection:
        live = states.current(connection, site.id).live.model
        authors = accounts.named(connection, site.id, {row.account for row in rows if row.account})
        labelled = [row.id for row in rows if row.label]
        events = labels.about(connection, site.id, "submission", labelled) if labelled else []
    givers = {event.number: event.actor for event in events}
    entries = []
    for row in rows:
        visible, links = strip_markup(row.content or "")
        visible = _BLANK_LINES.sub("\n\n", visible)
        text = visible[:excerpt]
        source = row.content if row.content and text == visible and row.content.split() != text.split() else ""
        model = Model() if row.model == STARTER else live  # the marks should agree with the stored reasons
        telling = model.telling_words(Item(row.kind, text, row.title or ""))
        author, decider = authors.get(row.account or ""), givers.get(row.label_number or 0)
        entries.append(ShownEntry(row, text, len(visible) - len(text), source, links, telling, author, decider))
    return entries


def rows_of(db: Database, site: Site, ids: Collection[str]) -> list[Submission]:
    """Those that still exist."""
    return list(db.ask(submissions.by_id, site.id, ids).values())


def waiting(db: Database, site: Site) -> int:
    return db.ask(tallies.total, site.id, folder="queue")
