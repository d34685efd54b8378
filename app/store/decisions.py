"""Decisions, and the steps that large ones have yet to take. What each one covered is in the log of labels."""

import time
from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Connection, delete, select, update

from chaffwall.errors import Conflict
from chaffwall.ids import new_id
from chaffwall.store.engine.dialects import among
from chaffwall.store.engine.paging import Page, paged
from chaffwall.store.tables import Action, Decision, DecisionKind, Step, Task, add_row, decisions, labels, steps

IMPORT_BY = "import by "
"""Starts the actor of an import, so that a file's labels are never taken for a person's."""

_D = decisions.c


def new_decision(
    site_id: int,
    kind: DecisionKind,
    action: Action,
    actor: str,
    *,
    group_id: str | None = None,
    note: str | None = None,
    **detail: Any,
) -> Decision:
    """Not yet stored. Nothing but the note may hold an author's name or words: erasure reaches only that."""
    return Decision(new_id(), site_id, kind, action, actor, time.time(), group_id, note or None, detail)


def get(connection: Connection, site_id: int, decision_id: str) -> Decision | None:
    return by_id(connection, site_id, [decision_id]).get(decision_id)


def by_id(connection: Connection, site_id: int, ids: Collection[str]) -> dict[str, Decision]:
    rows = connection.execute(select(decisions).where(_D.site_id == site_id, among(_D.id, ids))) if ids else ()
    return {row.id: Decision._make(row) for row in rows}


def page(connection: Connection, /, site_id: int, *, cursor: int | None, limit: int, **equal: object) -> Page[Decision]:
    """Newest first. A condition that is `None` is left out."""
    wanted = {name: value for name, value in equal.items() if value is not None}
    query = select(decisions).filter_by(site_id=site_id, **wanted)
    return paged(connection, query, _D.seq, Decision._make, cursor=cursor, limit=limit)


def on_groups(connection: Connection, site_id: int, kind: DecisionKind, ids: Collection[str]) -> list[Decision]:
    """Those that have not been undone, oldest first."""
    query = select(decisions).where(_D.site_id == site_id, among(_D.group_id, ids), _D.kind == kind)
    return [Decision._make(row) for row in connection.execute(query.where(_D.undone_at.is_(None)).order_by(_D.seq))]


def save(connection: Connection, decision: Decision) -> None:
    """`decision` is new, or was read in this transaction."""
    values = {name: value for name, value in decision._asdict().items() if name != "seq"}
    same = update(decisions).where(_D.site_id == decision.site_id, _D.id == decision.id)
    if not connection.execute(same.values(values)).rowcount:
        add_row(connection, decision)


def count(connection: Connection, decision: Decision, covered: int, changed: int) -> None:
    """Adds to a decision that grows as records are stored. Its first write stores it."""
    stored = get(connection, decision.site_id, decision.id) or decision
    if stored.undone_at:
        raise Conflict("This import was undone while it was running.")
    save(connection, stored.plus(covered=covered, changed=changed))


def blank_notes(connection: Connection, site_id: int, subject_ids: Collection[str], **equal: object) -> None:
    """A note on an author's submissions may name or quote them."""
    theirs = select(labels.c.decision).where(labels.c.site_id == site_id, among(labels.c.subject_id, subject_ids))
    noted = update(decisions).where(_D.site_id == site_id, among(_D.id, theirs), _D.note.is_not(None))
    connection.execute(noted.filter_by(**equal).values(note=None))


def set_steps(connection: Connection, decision: Decision, waiting: Iterable[tuple[Task, list[Any]]]) -> None:
    connection.execute(delete(steps).where(steps.c.site_id == decision.site_id, steps.c.decision == decision.id))
    for task, subjects in waiting:
        add_row(connection, Step(decision.site_id, decision.id, task, subjects))


def take_step(connection: Connection, site_id: int, decision_id: str) -> Step | None:
    query = select(steps).where(steps.c.site_id == site_id, steps.c.decision == decision_id)
    row = connection.execute(query.order_by(steps.c.seq).limit(1)).first()
    if row:
        connection.execute(delete(steps).where(steps.c.seq == row.seq))
    return Step._make(row) if row else None


def has_steps(connection: Connection, site_id: int, decision_id: str) -> bool:
    query = select(steps.c.seq).where(steps.c.site_id == site_id, steps.c.decision == decision_id)
    return connection.execute(query.limit(1)).first() is not None


def unfinished(connection: Connection) -> list[tuple[int, str]]:
    """The site and id of each decision that has steps left."""
    return [(site_id, id_) for site_id, id_ in connection.execute(select(steps.c.site_id, steps.c.decision).distinct())]
