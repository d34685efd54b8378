"""Sorts a batch's records into those that are already stored, edits, and new arrivals. Nothing here writes."""

from collections.abc import Sequence

from sqlalchemy import Connection

from chaffwall.domain import FileRecord, Record
from chaffwall.ids import new_id
from chaffwall.services.verdicts.identity import identify, is_same_row, repeated_version
from chaffwall.services.verdicts.plan import Arrival, Offer, Plan, Status
from chaffwall.store import labels, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.row import Submission
from chaffwall.store.submissions import history


def sort_out(
    connection: Connection,
    site: Site,
    offers: Sequence[Offer],
    now: float,
    unstored: dict[str, list[Arrival]] | None = None,
) -> Plan:
    """`unstored` gathers the arrivals by identity, for a caller that stores none and goes on to another batch."""
    entries = []
    for offer in offers:
        for record in offer.records:
            own_id = record.id if isinstance(record, FileRecord) and not offer.dry_run else None
            row_id = own_id or new_id()
            entries.append((offer, record, row_id, own_id, *identify(record, row_id, site.secret)))
    plan = Plan(site, rows=submissions.by_id(connection, site.id, [entry[3] for entry in entries if entry[3]]))
    shared = [identity for offer, _, row_id, _, identity, _ in entries if identity != row_id and not offer.dry_run]
    versions = history.versions(connection, site.id, shared) if shared else {}
    unstored = {} if unstored is None else unstored

    for offer, record, row_id, _, identity, digest in entries:
        stored, ahead = ([], []) if offer.dry_run else (versions.get(identity, []), unstored.get(identity, []))
        if row_id in plan.rows or row_id in plan.offers:
            plan.slots.append(("retry", row_id))
            continue
        if (stored or ahead) and (answer := _repeat(connection, plan, offer, record, digest, stored, ahead, now)):
            plan.slots.append(answer)
            continue
        item = record.to_item(site.secret)
        before = ahead[-1] if ahead else stored[-1] if stored else None
        is_edit = before is not None and record.external_id is not None
        if before and is_edit and item.created_at is None and item.kind == "review":  # or edits would make a burst
            item.created_at = before.item.created_at if isinstance(before, Arrival) else before.created_at
        if item.created_at is None and not isinstance(record, FileRecord):
            item.created_at = now
        edits_removed = is_edit and any(row.removed for row in stored)
        version = before.version + 1 if before else 1
        graph_reasons = stored[-1].graph_reasons if is_edit and stored else ()
        arrival = Arrival(
            record, item, row_id, identity, digest, version, is_edit, offer.dry_run, edits_removed, graph_reasons
        )
        plan.arrivals.append(arrival)
        plan.slots.append(("dry_run" if offer.dry_run else "edit" if is_edit else "new", row_id))
        if not offer.dry_run:
            unstored[identity], plan.offers[row_id] = [*ahead, arrival], offer
            if before and is_edit:
                plan.superseded.append(before.id)
                plan.edited[identity] = stored
    return plan


def _repeat(
    connection: Connection,
    plan: Plan,
    offer: Offer,
    record: Record,
    digest: str,
    stored: list[Submission],
    ahead: list[Arrival],
    now: float,
) -> tuple[Status, str] | None:
    """The answer to a record that adds nothing to the stored versions, or to those `ahead` of it in the batch."""
    for arrival in ahead:
        if (arrival is ahead[-1] and arrival.digest == digest) or is_same_row(record, arrival.record):
            return "retry", arrival.id
    if not stored:
        return None
    status: Status = "retry"
    row = None if ahead and not isinstance(record, FileRecord) else repeated_version(record, digest, stored, now)
    is_import = offer.decision is not None and offer.decision.kind == "import"
    if row is None and is_import and labels.moderated(connection, plan.site.id, [version.id for version in stored]):
        status, row = "kept", stored[-1]
    if row is None:
        return None
    plan.rows[row.id] = row
    return status, row.id
