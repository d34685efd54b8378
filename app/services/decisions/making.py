"""Makes decisions and takes them back, each whole.

A small one is one transaction. A large one first stores its steps, and takes them one write at a time, so that
verdicts never wait long. Whoever finds steps left finishes them: a repeated request, or a worker's chore.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from sqlalchemy import Connection

from chaffwall.chunking import in_chunks
from chaffwall.errors import Conflict, Forbidden, NotFound
from chaffwall.services.access.keys import Caller
from chaffwall.services.decisions import discarding, standing
from chaffwall.services.decisions.standing import Mark
from chaffwall.settings import Settings
from chaffwall.store import accounts, audit, decisions, labels, submissions
from chaffwall.store.access import sites
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.tables import Decision, LabelEvent, Task

SUBJECTS_A_STEP = 1_000  # a write holds its rows in memory, and keeps verdicts waiting
ADMINS_KINDS = ("import", "labels")

_Parts: TypeAlias = Sequence[tuple[str, Any]]
"""What a task has to do, each part with the id of the submission or account that it concerns."""
_Work: TypeAlias = list[tuple[Task, _Parts]]


class Decided(NamedTuple):
    """What one request did. A repeated request names the decision that did the work, and counts nothing."""

    id: str | None = None
    covered: int = 0
    changed: int = 0


def decide(
    db: Database,
    site: Site,
    decision: Decision,
    choose: Callable[[Connection], Sequence[Mark]],
    *,
    may_be_repeat: bool = False,
) -> Decided:
    """`choose` runs inside the first write, so what it checks stays true.

    With `may_be_repeat`, the caller may have lost an answer: the same marks by the same actor are the same decision.
    """
    with db.write(site.id) as connection:
        marks = choose(connection)
        if may_be_repeat and (earlier := _repeated(connection, decision, marks)):
            return Decided(earlier.id)
        begun = _begin(connection, site, decision, "mark", [(mark.subject_id, mark) for mark in marks])
    return _decided(db, site, begun)


def withdraw(
    db: Database, site: Site, decision: Decision, choose: Callable[[Connection], Sequence[LabelEvent]]
) -> Decided:
    """A decision that withdraws the chosen labels."""
    with db.write(site.id) as connection:
        numbers = [(event.subject_id, event.number) for event in choose(connection)]
        begun = _begin(connection, site, decision, "withdraw", numbers)
    return _decided(db, site, begun)


def undo(db: Database, site: Site, decision_id: str, actor: str) -> Decision:
    """Others' decisions on the same submissions stay. Its counts are this request's: a second undo has none."""
    with db.write(site.id) as connection:
        decision = require(connection, site, decision_id)
        if decision.state == "undone":
            return decision._replace(withdrawn=0, reverted=0, deleted=0)
        if decision.state != "undoing":
            audit.note(connection, site.id, actor, f"{decision.kind}.undo", decision=decision.id)
            work: _Work = [("undo", labels.numbers_of(connection, site.id, decision.id))]
            if decision.kind == "import":
                added = submissions.imported_by(connection, site.id, decision.id)
                described = accounts.described_by(connection, site.id, decision.id)
                work.insert(0, ("discard", [(id_, id_) for id_ in added]))
                work.append(("profiles", [(name, name) for name in described]))
            decision = decision._replace(state="undoing", undone_by=actor, undone_at=time.time())
            decision = _start(connection, site, decision, work)
    return finish(db, site, decision)


def undo_as(db: Database, caller: Caller, decision_id: str) -> Decision:
    """What only an admin can decide, only an admin can undo."""
    if caller.role != "admin" and db.ask(require, caller.site, decision_id).kind in ADMINS_KINDS:
        raise Forbidden("Only an admin can undo an import, or the withdrawal of someone's labels.")
    return undo(db, caller.site, decision_id, caller.actor)


def extend(connection: Connection, site: Site, decision: Decision, marks: Sequence[Mark]) -> None:
    """Adds to an import, which is made as its file is read."""
    covered, changed = standing.give(connection, site, decision, marks)
    decisions.count(connection, decision, covered, changed)


def finish(db: Database, site: Site, decision: Decision) -> Decision:
    """Takes the steps that are left, if any."""
    while decision.state in ("making", "undoing"):
        with db.write(site.id) as connection:
            decision = require(connection, site, decision.id)
            step = decisions.take_step(connection, site.id, decision.id)
            if step is None:
                break
            decision = _take(connection, site, decision, step.task, step.subjects)
            decision = decision if decisions.has_steps(connection, site.id, decision.id) else _ended(decision)
            decisions.save(connection, decision)
    return decision


def finish_all(db: Database, _: Settings) -> None:
    """A chore, for decisions whose server was stopped. Beside a request that is at work, it only shares the steps."""
    for site_id, decision_id in db.ask(decisions.unfinished):
        site = db.ask(sites.get, site_id)
        finish(db, site, db.ask(require, site, decision_id))


def require(connection: Connection, site: Site, decision_id: str) -> Decision:
    decision = decisions.get(connection, site.id, decision_id)
    if decision is None:
        raise NotFound("This site has no such decision.")
    return decision


def _repeated(connection: Connection, decision: Decision, marks: Sequence[Mark]) -> Decision | None:
    present = labels.standing(labels.on(connection, decision.site_id, {mark.subject_id for mark in marks}))
    givers = set()
    for subject, name, value in marks:
        event = present.get((subject, name))
        if event is None or (event.label, event.actor) != (value, decision.actor):
            return None
        givers.add(event.decision)
    earlier = decisions.get(connection, decision.site_id, givers.pop()) if len(givers) == 1 else None
    is_same = earlier and earlier.covered == len({mark.subject_id for mark in marks})
    return earlier if earlier and is_same and decision.note in (None, earlier.note) else None


def _begin(connection: Connection, site: Site, decision: Decision, task: Task, parts: _Parts) -> Decision | None:
    if not parts:
        return None
    verb = "label" if decision.action in ("spam", "ham") else decision.action
    audit.note(connection, site.id, decision.actor, f"{decision.kind}.{verb}", decision=decision.id)
    return _start(connection, site, decision, [(task, parts)])


def _start(connection: Connection, site: Site, decision: Decision, work: _Work) -> Decision:
    steps = [(task, step) for task, parts in work for step in _in_steps(parts)]
    is_small = sum(len(parts) for _, parts in work) <= SUBJECTS_A_STEP
    decisions.save(connection, decision)
    decisions.set_steps(connection, decision, [] if is_small else steps)
    if is_small:
        for task, subjects in steps:
            decision = _take(connection, site, decision, task, subjects)
        decisions.save(connection, decision := _ended(decision))
    return decision


def _in_steps(parts: _Parts) -> Iterator[list[Any]]:
    """A subject's parts share a step, so that it changes, is counted and is announced once."""
    by_subject: dict[str, list[Any]] = {}
    for subject_id, part in parts:
        by_subject.setdefault(subject_id, []).append(part)
    for together in in_chunks(by_subject.values(), SUBJECTS_A_STEP):
        yield [part for own in together for part in own]


def _take(connection: Connection, site: Site, decision: Decision, task: Task, subjects: list[Any]) -> Decision:
    """One step. The decision comes back with its counts raised."""
    if task == "mark":
        covered, changed = standing.give(connection, site, decision, [Mark(*mark) for mark in subjects])
        return decision.plus(covered=covered, changed=changed)
    if task == "profiles":
        return decision.plus(reverted=accounts.restore_profiles(connection, site.id, decision.id, subjects))
    if task == "discard":
        return discarding.discard(connection, site, decision, subjects)
    # A label that was deleted meanwhile may have left its number to a later one.
    events = labels.numbered(connection, site.id, subjects)
    if task == "withdraw":
        events = [event for event in events if event.at <= decision.at]
        covered, changed = standing.withdraw(connection, site, events, decision.id, decision.actor, decision.at)
        return decision.plus(covered=covered, changed=changed)
    own = {event.subject_id for event in events if event.decision == decision.id and event.subject != "account"}
    decision = discarding.discard(connection, site, decision, own)  # they may have outlived their import only for it
    events = [event for event in labels.numbered(connection, site.id, subjects) if event.decision == decision.id]
    assert decision.undone_by and decision.undone_at
    undoing = labels.UNDO_OF + decision.id
    withdrawn, reverted = standing.withdraw(connection, site, events, undoing, decision.undone_by, decision.undone_at)
    return decision.plus(withdrawn=withdrawn, reverted=reverted)


def _ended(decision: Decision) -> Decision:
    return decision._replace(state="undone" if decision.undone_at else "made")


def _decided(db: Database, site: Site, begun: Decision | None) -> Decided:
    if begun is None:
        return Decided()
    decision = finish(db, site, begun)
    if decision.undone_at:
        raise Conflict("This decision was undone while it was being made.")
    return Decided(decision.id, decision.covered, decision.changed)
