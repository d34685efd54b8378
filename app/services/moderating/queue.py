"""Submissions as a moderator needs them: with their telling words, their authors' records and their copies."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.classifiers.explanation import NOTHING_SUSPECT
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.text.markup import Anchor, strip_markup
from chaffwall.services.decisions.campaigns import Likeness
from chaffwall.services.decisions.history import names_of
from chaffwall.services.moderating import search
from chaffwall.services.verdicts.site_state import STARTER, SiteStates
from chaffwall.store import accounts, labels, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.accounts import Account
from chaffwall.store.engine.database import Database
from chaffwall.store.row import Submission
from chaffwall.store.submissions import Filter, browsing, tallies

log = logging.getLogger(__name__)

PAGE = 25
EXCERPT = 1_500
_BLANK_LINES = re.compile(r"\n(?:[^\S\n]*+\n){2,}")
_COPIES_READ = 300
_ROWS_FOLDED = 500  # a campaign with more copies than this in a row appears again on the next page


class ShownCampaign(NamedTuple):
    undecided: dict[str, int]  # copies by folder
    has_more: bool
    through: int  # the row number of the last copy
    since: int  # the number of the site's last label
    apart: list[tuple[Submission, str]]  # undecided members that differ, and how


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
    campaign: ShownCampaign | None = None  # set where the entry stands for all its copies
    differs: str | None = None  # from its campaign


def page(
    db: Database, site: Site, states: SiteStates, wanted: Filter, query: str, *, cursor: int | None, oldest_first: bool
) -> tuple[list[ShownEntry], int | None]:
    """In the whole queue, the copies of a campaign are one entry."""
    if _cannot_match(db, site, wanted):
        return [], None
    if wanted != Filter(folder="queue") or query.strip():
        rows, cursor = search.page(db, site, wanted, query, cursor=cursor, limit=PAGE, oldest_first=oldest_first)
        return describe(db, site, states, rows), cursor
    since, rows, size = db.ask(labels.last_number, site.id), [], PAGE
    while True:
        more, cursor = db.ask(submissions.page, site.id, wanted, cursor=cursor, limit=size, oldest_first=oldest_first)
        rows, size = rows + more, 2 * size
        if cursor is None or len({row.campaign or row.id for row in rows}) > PAGE // 4 or size > _ROWS_FOLDED:
            break
    found: dict[str, ShownCampaign | None] = {}
    differences: dict[str, str] = {}
    for name in {row.campaign for row in rows if row.campaign}:
        found[name], apart = db.ask(_campaign, site, name, [row for row in rows if row.campaign == name], since)
        differences |= apart
    shown: dict[tuple[bool, str], Submission] = {}
    for row in rows:
        is_copy = bool(found.get(row.campaign or "")) and row.id not in differences
        shown.setdefault((is_copy, row.campaign or "") if is_copy else (is_copy, row.id), row)
    return [
        replace(entry, campaign=found[name]) if is_copy else replace(entry, differs=differences.get(name))
        for (is_copy, name), entry in zip(shown, describe(db, site, states, list(shown.values())), strict=True)
    ], cursor


def _campaign(
    connection: Connection, site: Site, name: str, waiting: list[Submission], since: int
) -> tuple[ShownCampaign | None, dict[str, str]]:
    """Also how its members differ, of those that are looked at here. A decision looks at them all."""
    copies, likeness = browsing.copies_of(connection, site.id, name), Likeness.of(connection, site, name)
    if likeness is None:
        return None, {}
    looked_at = {row.id: row for row in (*likeness.sample, *waiting)}
    if sum(copies.undecided.values()) > len(looked_at):
        live = Filter(campaign=name, superseded=False)
        looked_at |= {
            row.id: row for row in submissions.page(connection, site.id, live, cursor=None, limit=_COPIES_READ).items
        }
    undecided = [row for row in looked_at.values() if not (row.label or row.removed)]
    differences = {
        member.id: member.differs for member in likeness.members(connection, site, undecided) if member.differs
    }
    left = Counter(copies.undecided) - Counter(looked_at[id_].folder for id_ in differences)
    apart = [(looked_at[id_], how) for id_, how in differences.items()]
    shown = ShownCampaign(dict(left), copies.has_more, copies.through, since, apart)
    return shown if left.total() > 1 else None, differences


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
        givers = labels.decisions_behind(connection, site.id, [row.label_number for row in rows if row.label_number])
        names = names_of(connection, site, {giver.actor for giver in givers.values()})
    deciders = {
        number: "an import" if giver.kind == "import" else names[giver.actor] for number, giver in givers.items()
    }
    entries = []
    for row in rows:
        model = Model() if row.model == STARTER else live  # the marks should agree with the stored reasons
        visible, links, telling = _as_read(row, model, excerpt)
        text = visible[:excerpt]
        source = row.content if row.content and text == visible and row.content.split() != text.split() else ""
        author, decider = authors.get(row.account or ""), deciders.get(row.label_number or 0)
        entries.append(ShownEntry(row, text, len(visible) - len(text), source, links, telling, author, decider))
    return entries


def _as_read(row: Submission, model: Model, excerpt: int | None) -> tuple[str, list[Anchor], dict[str, float]]:
    """The visible text, its links, and the telling words of its excerpt."""
    try:
        visible, links = strip_markup(row.content or "")
        visible = _BLANK_LINES.sub("\n\n", visible)
        shown = Item(row.kind, visible[:excerpt], row.title or "")
        return visible, links, {} if NOTHING_SUSPECT in row.why else model.telling_words(shown)
    except Exception:
        log.exception("Submission %s could not be read, so it is shown as it was written", row.id)
        return row.content or "", [], {}


def rows_of(db: Database, site: Site, ids: Collection[str]) -> list[Submission]:
    """Those that still exist."""
    return list(db.ask(submissions.by_id, site.id, ids).values())


def waiting(db: Database, site: Site) -> int:
    return db.ask(tallies.total, site.id, folder="queue")
