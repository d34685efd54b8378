"""One decision on a campaign, a ring or any other group. Members that differ from the rest are left out."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple, TypeAlias, get_args

from sqlalchemy import Connection

from chaffwall.domain import SAID, Label
from chaffwall.errors import Conflict
from chaffwall.services.decisions import making
from chaffwall.services.decisions.making import Decided
from chaffwall.services.decisions.standing import Mark
from chaffwall.store import decisions, labels
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.row import Submission
from chaffwall.store.tables import Action, Decision, DecisionKind


class Member(NamedTuple):
    """As much of a submission as a group's decision needs, since a group may be very large."""

    id: str
    label: Label | None
    label_number: int | None
    removed: bool
    differs: str | None = None  # how, in words for a moderator

    @classmethod
    def of(cls, row: Submission, differs: str | None = None) -> "Member":
        return cls(row.id, row.label, row.label_number, bool(row.removed), differs)


class Parted(NamedTuple):
    """A group's members, as one action would treat them."""

    covered: list[str]
    left_out: dict[str, str]  # by id, with the reason


Members: TypeAlias = Callable[[], Sequence[Member]]
_purpose = attrgetter("actor", "action", "group_id")


def marks_for(action: Action, ids: Iterable[str]) -> list[Mark]:
    if action in ("remove", "restore"):
        return [Mark("removal", id_, "removed" if action == "remove" else "restored") for id_ in ids]
    return [Mark("submission", id_, "spam" if action == "spam" else "ham") for id_ in ids]


def part(
    connection: Connection, decision: Decision, members: Sequence[Member], include: Collection[str] = ()
) -> Parted:
    """Overruling covers all that the overruled decision did. Labels that were given one by one are not overruled."""
    givers = labels.decisions_behind(connection, decision.site_id, [m.label_number for m in members if m.label_number])
    shares = Counter(giver.id for giver in givers.values())
    parted = Parted([], {})
    for member in members:
        giver = givers.get(member.label_number or 0)
        is_of_group = giver and (giver.group_id == decision.group_id or 2 * shares[giver.id] > len(members))
        reason = None if giver and is_of_group and giver.kind != "import" else member.differs
        if giver and not is_of_group and member.label != decision.action:
            reason = f"It was marked as {SAID[member.label or '']} by itself."
        if member.removed:
            reason = "It has been removed."
        is_done = giver and _purpose(giver) == _purpose(decision)
        if reason and member.id not in include:
            parted.left_out[member.id] = reason
        elif not is_done:
            parted.covered.append(member.id)
    return parted


def decided_singly(connection: Connection, site: Site, group_id: str, members: Sequence[Member]) -> int:
    """How many members one label or the other would leave as they are."""
    trials = (decisions.new_decision(site.id, "selection", label, "", group_id=group_id) for label in get_args(Label))
    return len({id_ for trial in trials for id_ in part(connection, trial, members).left_out})


def overrules_unseen(connection: Connection, decision: Decision, ids: Collection[str], since: int) -> bool:
    """Whether any of these got another label after a page was made, when the site's last label had that number."""
    return not labels.given_since(connection, decision.site_id, since, other_than=decision.action).isdisjoint(ids)


def refuse_to_overrule_unseen(
    connection: Connection, decision: Decision, ids: Collection[str], since: int | None
) -> None:
    if since is not None and overrules_unseen(connection, decision, ids, since):
        raise Conflict("Another moderator has decided this since you loaded it. Reload, and decide again to overrule.")


def decide(
    db: Database,
    site: Site,
    decision: Decision,
    members: Members,
    *,
    include: Collection[str] = (),
    since: int | None = None,
) -> tuple[Decided, Mapping[str, str]]:
    """Also returns who was left out, and why. `include` names members to cover although they differ.

    A repeated request finishes the first one's decision, and answers with it.
    """
    resumed = finish_earlier(db, site, decision)
    covered, left_out = db.ask(part, decision, members(), set(include))

    def choose(connection: Connection) -> list[Mark]:
        refuse_to_overrule_unseen(connection, decision, covered, since)
        return marks_for(decision.action, covered)

    decided = making.decide(db, site, decision, choose)
    if decided.id is None:
        decided = repeated(db, site, decision)
        if done := resumed.get(decided.id):
            decided = Decided(done.id, done.covered, done.changed)
    return decided, left_out


def finish_earlier(db: Database, site: Site, decision: Decision) -> dict[str | None, Decision]:
    """The group's decisions that were broken off, by id, now whole."""
    earlier = db.ask(decisions.on_groups, site.id, decision.kind, [decision.group_id or ""])
    return {each.id: making.finish(db, site, each) for each in earlier if each.state == "making"}


def repeated(db: Database, site: Site, decision: Decision) -> Decided:
    """For a decision that found nothing left to do: the same actor's that did it."""
    earlier = db.ask(decisions.on_groups, site.id, decision.kind, [decision.group_id or ""])
    return Decided(next((each.id for each in reversed(earlier) if _purpose(each) == _purpose(decision)), None))


def undo(db: Database, site: Site, kind: DecisionKind, group_id: str, actor: str) -> Decision | None:
    """Takes back the group's latest decision, if it has one."""
    standing = db.ask(decisions.on_groups, site.id, kind, [group_id])
    return making.undo(db, site, standing[-1].id, actor) if standing else None
