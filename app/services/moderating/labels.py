"""Decisions on submissions and accounts that are named one by one, and the withdrawal of labels."""

from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile

from sqlalchemy import Connection

from chaffwall.domain import SAID, Label
from chaffwall.errors import Conflict, Refusal
from chaffwall.services.decisions import making
from chaffwall.services.decisions.groups import marks_for, refuse_to_overrule_unseen
from chaffwall.services.decisions.making import Decided
from chaffwall.services.decisions.standing import Mark, live_versions, require
from chaffwall.store import labels, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.decisions import IMPORT_BY, new_decision
from chaffwall.store.engine.database import Database
from chaffwall.store.row import Submission
from chaffwall.store.tables import Action, DecisionKind, LabelEvent


def give(
    db: Database, site: Site, ids: Collection[str], action: Action, actor: str, note: str | None = None
) -> Decided:
    """Label, remove, restore or trust submissions. The id of an edited one stands for its live version."""

    def choose(connection: Connection) -> list[Mark]:
        return marks_on(connection, action, live_versions(connection, site, require(connection, site, ids)))

    decision = new_decision(site.id, kind_for(len(set(ids))), action, actor, note=note)
    return making.decide(db, site, decision, choose, may_be_repeat=True)


def report(db: Database, site: Site, submission_id: str, label: Label, actor: str, note: str | None) -> Decided:
    """A label from a key that cannot see what moderators did, and so may not overrule them."""

    def choose(connection: Connection) -> list[Mark]:
        [row] = live_versions(connection, site, require(connection, site, [submission_id]))
        given = labels.numbered(connection, site.id, [row.label_number] if row.label_number else [])
        if not any(event.actor != actor and not event.actor.startswith(IMPORT_BY) for event in given):
            return marks_for(label, [row.id])
        if row.label != label:
            raise Conflict(f"A moderator has marked this as {SAID[row.label or '']}.")
        return []

    return making.decide(db, site, new_decision(site.id, "report", label, actor, note=note), choose, may_be_repeat=True)


def kind_for(count: int) -> DecisionKind:
    return "submission" if count == 1 else "selection"


def marks_on(connection: Connection, action: Action, rows: Sequence[Submission]) -> list[Mark]:
    """Trusting publishes a submission and marks its account as real."""
    if action == "trust" and not all(row.account for row in rows):
        raise Refusal("The site sent neither an author's id nor an e-mail address, so there is nobody to trust.")
    marks = marks_for(action, (row.id for row in rows))
    if action in ("restore", "trust"):
        marks += restoring(connection, rows)
    if action == "trust":
        marks += [Mark("account", row.account, "ham") for row in rows if row.account]
    return list(dict.fromkeys(marks))


def restoring(connection: Connection, rows: Sequence[Submission]) -> list[Mark]:
    """Earlier versions too: one that stayed removed would hold every later edit."""
    earlier = [old for row in rows if row.version > 1 for old in submissions.earlier_versions(connection, row)]
    return marks_for("restore", (row.id for row in (*rows, *earlier) if row.removed))


def give_to_accounts(
    db: Database,
    site: Site,
    given: Mapping[str, Label],
    actor: str,
    note: str | None = None,
    *,
    since: int | None = None,
) -> Decided:
    """With `since`, the number of the last label that a page knew of, a later one is not overruled."""
    decision = new_decision(site.id, "account", "spam" if "spam" in given.values() else "ham", actor, note=note)

    def choose(connection: Connection) -> list[Mark]:
        refuse_to_overrule_unseen(connection, decision, given, since)
        return [Mark("account", name, label) for name, label in given.items()]

    return making.decide(db, site, decision, choose, may_be_repeat=True)


def undo(
    db: Database, site: Site, kind: DecisionKind, subject_id: str, actor: str, *, since: int | None = None
) -> Decided:
    """Withdraw a submission's or an account's newest label, so that the one before it, if any, counts again."""
    decision = new_decision(site.id, kind, "withdraw", actor)

    def choose(connection: Connection) -> list[LabelEvent]:
        refuse_to_overrule_unseen(connection, decision, [subject_id], since)
        return _newest_label(connection, site, kind, subject_id)

    return making.withdraw(db, site, decision, choose)


def _newest_label(connection: Connection, site: Site, kind: DecisionKind, subject_id: str) -> list[LabelEvent]:
    """With the times that its giver had said the same just before."""
    if kind == "account":
        log = labels.about(connection, site.id, "account", [subject_id])
    else:
        [live] = live_versions(connection, site, require(connection, site, [subject_id]))
        log = labels.about(connection, site.id, "submission", [live.id if live.label else subject_id])
    given = [event for event in reversed(labels.in_force(log)) if event.label]
    return list(takewhile(lambda event: (event.label, event.actor) == (given[0].label, given[0].actor), given))


def revoke(
    db: Database, site: Site, giver: str, since: float, until: float, actor: str, note: str | None = None
) -> Decided:
    """Withdraw every label that one moderator or key gave in a period."""
    decision = new_decision(site.id, "labels", "revoke", actor, note=note, giver=giver, since=since, until=until)
    return making.withdraw(
        db, site, decision, lambda connection: labels.given_by(connection, site.id, giver, since, until)
    )


def log_of(db: Database, site: Site, submission_id: str) -> list[LabelEvent]:
    with db.read() as connection:
        require(connection, site, [submission_id])
        return labels.about(connection, site.id, "submission", [submission_id])
