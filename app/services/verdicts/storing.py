"""Writes a judged batch, and all that follows from it, in its caller's transaction."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from chaffwall.classifiers.reviews.earlier import extend_activity
from chaffwall.domain import FileRecord
from chaffwall.services.verdicts import addresses
from chaffwall.services.verdicts.plan import Plan
from chaffwall.services.webhooks import outbox
from chaffwall.store import decisions, labels, submissions
from chaffwall.store.access import sites
from chaffwall.store.engine.database import Collision
from chaffwall.store.graph import activity
from chaffwall.store.submissions import history, used_tokens
from chaffwall.store.tables import Decision, MarkValue, Subject


def store(connection: Connection, plans: Sequence[Plan]) -> None:
    for plan in plans:
        _prepare(connection, plan)
    submissions.add(connection, [plan.rows[id_] for plan in plans for id_ in plan.offers])
    for plan in plans:
        _follow_up(connection, plan)


def _prepare(connection: Connection, plan: Plan) -> None:
    if plan.edited:
        _require_unchanged(connection, plan)
    by_offer: dict[int, list[tuple[str, FileRecord]]] = {}
    for arrival in plan.arrivals:
        if isinstance(arrival.record, FileRecord) and not arrival.dry_run:
            by_offer.setdefault(id(plan.offers[arrival.id]), []).append((arrival.id, arrival.record))
    for records in by_offer.values():
        offer = plan.offers[records[0][0]]
        if offer.confirm:
            offer.confirm(connection)
        _decide_as_files_do(connection, plan, offer.decision, dict(records))


def _follow_up(connection: Connection, plan: Plan) -> None:
    site_id, arrivals = plan.site.id, [arrival for arrival in plan.arrivals if not arrival.dry_run]
    if plan.announces_holds:
        live = [plan.rows[arrival.id] for arrival in arrivals if not isinstance(arrival.record, FileRecord)]
        outbox.announce_arrivals(connection, plan.site, live)
    if plan.superseded:
        earlier = submissions.by_id(connection, site_id, plan.superseded).values()
        submissions.change(connection, [(row, row.changed(superseded=True)) for row in earlier])
    if plan.used_tokens:
        used_tokens.add(connection, plan.used_tokens)
        if not plan.had_tokens:
            sites.revise(connection, site_id)  # so that every worker learns of the site's first
    if plan.new_domains:
        addresses.remember(connection, site_id, plan.new_domains)
    if plan.founded_campaigns:
        submissions.found_campaigns(connection, site_id, plan.founded_campaigns)
    if reviews := [arrival.item for arrival in arrivals if arrival.item.kind == "review" and not arrival.is_edit]:
        # Read again under the lock: another worker may have extended this activity since they were judged.
        current = activity.load(
            connection, site_id, {item.account for item in reviews}, {item.target for item in reviews}
        )
        for review in reviews:
            extend_activity(review, current.accounts, current.products)
        activity.save(connection, site_id, current.accounts, current.products)


def _require_unchanged(connection: Connection, plan: Plan) -> None:
    """An edit was judged by what moderators had made of its earlier versions. If that changed, it is judged again."""
    present = history.versions(connection, plan.site.id, plan.edited)
    if any(present.get(identity, []) != versions for identity, versions in plan.edited.items()):
        raise Collision("A moderator decided this while its edit was being judged. Try again.")


def _decide_as_files_do(
    connection: Connection, plan: Plan, decision: Decision | None, records: Mapping[str, FileRecord]
) -> None:
    """Gives the rows that are about to be added the labels and removals of their records."""
    entries: list[tuple[Subject, str, MarkValue, None]] = []
    for id_, record in records.items():
        entries += [("submission", id_, record.label, None)] if record.label else []
        entries += [("removal", id_, "removed", None)] if record.removed else []
    if decision is None and not entries:
        return
    decision = decision or decisions.new_decision(
        plan.site.id, "import", "import", f"{decisions.IMPORT_BY}a program"
    )._replace(state="made")
    decisions.count(connection, decision, len(records), len(records))
    events = labels.append(connection, plan.site.id, entries, decision.id, decision.actor, decision.at)
    numbers = {event.subject_id: event.number for event in events if event.subject == "submission"}
    import_id = decision.id if decision.kind == "import" else None
    for id_, record in records.items():
        marked = {"label": record.label, "label_number": numbers.get(id_), "removed": record.removed}
        plan.rows[id_] = plan.rows[id_].changed(**marked, import_id=import_id)
