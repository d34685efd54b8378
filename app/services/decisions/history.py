"""Decisions as people read them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from chaffwall.classifiers.durations import HOUR
from chaffwall.services.decisions import making
from chaffwall.services.decisions.making import Decided
from chaffwall.services.wording import count
from chaffwall.store import decisions, labels, submissions
from chaffwall.store.access import keys
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.paging import Page
from chaffwall.store.row import Submission
from chaffwall.store.tables import Action, Decision, DecisionKind, LabelEvent

QUICK_UNDO_SECONDS = 12 * HOUR  # a key must not take back what its user has long forgotten

_VERBS = {
    "spam": "Marked {} as spam",
    "ham": "Marked {} as not spam",
    "remove": "Removed {}",
    "restore": "Restored {}",
}
_ACCOUNT_VERBS = {"spam": "Marked {} as fake", "ham": "Marked {} as real"}
_GROUPS = {"campaign": "a campaign", "ring": "a ring", "burst": "a burst", "ties": "tied accounts"}


class Told(NamedTuple):
    decision: Decision
    who: str
    text: str
    undone_by: str | None


def names_of(connection: Connection, site: Site, actors: Collection[str | None]) -> dict[str | None, str]:
    """A user by name, and a key by the name that it was issued under."""
    names = {
        "key:environment": "The admin key",
        "command line": "The command line",
        "system": "Chaffwall",
        "schedule": "The schedule",
    }
    if any("key:" in (actor or "") for actor in actors):
        for key in keys.of_site(connection, site.id):
            names[f"key:{key.id}"] = f"The key “{key.name}”" if key.name else f"The {key.role} key …{key.id[-6:]}"
    persons = {actor: (actor or "").removeprefix(decisions.IMPORT_BY) for actor in actors}
    return {actor: names.get(person, person.removeprefix("user:")) for actor, person in persons.items()}


def told(connection: Connection, site: Site, found: Sequence[Decision]) -> list[Told]:
    actors = {actor for each in found for actor in (each.actor, each.undone_by, each.detail.get("giver"))}
    names = names_of(connection, site, actors)
    return [Told(each, names[each.actor], _sentence(each, names), names[each.undone_by] or None) for each in found]


def page(connection: Connection, /, site: Site, *, cursor: int | None, limit: int, **equal: object) -> Page[Told]:
    found, after = decisions.page(connection, site.id, cursor=cursor, limit=limit, **equal)
    return Page(told(connection, site, found), after)


def examples(connection: Connection, site: Site, found: Sequence[Told]) -> dict[str, Submission]:
    """For each decision but an import, the first submission that it covered, if that is still stored."""
    firsts = labels.first_subjects(connection, site.id, [each.id for each, *_ in found if each.kind != "import"])
    rows = submissions.by_id(connection, site.id, firsts.values())
    return {decision_id: rows[id_] for decision_id, id_ in firsts.items() if id_ in rows}


def one(connection: Connection, site: Site, decision_id: str) -> Told:
    return told(connection, site, [making.require(connection, site, decision_id)])[0]


def on_submission(connection: Connection, site: Site, row: Submission) -> list[Told]:
    """Every decision that covered it or an earlier version, newest first."""
    rows = [row, *submissions.earlier_versions(connection, row)]
    ids = {event.decision for event in labels.on(connection, site.id, [each.id for each in rows])}
    return _newest_first(connection, site, ids | {each.import_id for each in rows if each.import_id})


def on_account(connection: Connection, site: Site, account: str) -> list[Told]:
    events = labels.about(connection, site.id, "account", [account])
    return _newest_first(connection, site, {event.decision for event in events})


def _newest_first(connection: Connection, site: Site, ids: Collection[str]) -> list[Told]:
    found = decisions.by_id(connection, site.id, ids).values()
    return told(connection, site, sorted(found, key=lambda each: each.seq, reverse=True))


def on_group(connection: Connection, site: Site, kind: DecisionKind, group_id: str) -> list[Told]:
    """Those that have not been undone, newest first."""
    return told(connection, site, decisions.on_groups(connection, site.id, kind, [group_id])[::-1])


def entries(
    connection: Connection, site: Site, decision_id: str, *, cursor: int | None, limit: int
) -> Page[LabelEvent]:
    """What it said of each submission and account."""
    return labels.page(
        connection, site.id, making.require(connection, site, decision_id).id, cursor=cursor, limit=limit
    )


def latest_own(connection: Connection, site: Site, actor: str, now: float) -> str | None:
    """What a moderator's undo key takes back."""
    found, _ = decisions.page(connection, site.id, cursor=None, limit=1, actor=actor, state="made")
    return next((each.id for each in found if now - each.at < QUICK_UNDO_SECONDS), None)


def report(action: Action, decided: Decided, left_out: Collection[str] = (), *, entries: int = 1) -> str:
    """What a decision on that many entries of a page really did."""
    if action == "trust" and decided.changed:
        return _trusted(is_one=entries == 1)
    parts = [_VERBS[action].format(count(decided.changed, "submission")) + "."] if decided.changed else []
    if agreed := decided.covered - decided.changed:
        parts.append(f"{agreed:,} already stood so, and your agreement is recorded.")
    if left_out:
        parts.append(f"Left out {len(left_out):,} that {'differs' if len(left_out) == 1 else 'differ'} from the rest.")
    return " ".join(parts) or "You had already decided the same."


def undo_report(undone: Decision, before: Told) -> str:
    """What an undo really did."""
    if before.decision.state == "undone":
        return f"{before.undone_by} had already undone this."
    parts = [f"{count(undone.deleted, 'imported submission')} deleted"] if undone.deleted else []
    parts += [f"{undone.reverted:,} changed back"] if undone.reverted else []
    outcome = " and ".join(parts) or "nothing changed back, as another decision still stands"
    return f"Undid “{before.text.rstrip('.')}”: {outcome}."


def shape(told: Told) -> dict[str, Any]:
    return told.decision._asdict() | {"text": told.text}


def _sentence(decision: Decision, names: Mapping[str | None, str]) -> str:
    kind, action, covered = decision.kind, decision.action, decision.covered
    if action == "import":
        return f"Imported {count(covered, 'row')} from {', '.join(decision.detail.get('files', ())) or 'a file'}."
    if action == "revoke":
        return f"Withdrew {count(covered, 'label')} given by {names[decision.detail['giver']]}."
    if action == "withdraw":
        return f"Withdrew the label of {'an account' if kind == 'account' else 'a submission'}."
    if action == "trust":
        return _trusted(is_one=kind == "submission")
    if kind == "account":
        return _ACCOUNT_VERBS[action].format(count(covered, "account")) + "."
    what = count(1 if kind in ("submission", "report") else covered, "submission")
    what += f" of {_GROUPS[kind]}" if kind in _GROUPS else ""
    return _VERBS[action].format(what) + (", on the site itself." if kind == "report" else ".")


def _trusted(*, is_one: bool) -> str:
    """Such a decision counts submissions and accounts together, so its counts say nothing here."""
    if is_one:
        return "Published 1 submission and trusted the author."
    return "Published a selection and trusted its authors."
