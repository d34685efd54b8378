"""Decisions get a table, and removals an entry in the log. Earlier labels get their most likely decision."""

import secrets
from bisect import bisect_left
from collections import defaultdict
from itertools import count
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_ROW_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_COUNTS = ("covered", "changed", "withdrawn", "reverted", "deleted")
_AUDIT = sa.table("audit", *map(sa.column, ("site_id", "actor", "action", "at", "seq")), sa.column("detail", sa.JSON))
_RINGS = sa.table("rings", sa.column("id"), sa.column("site_id"), sa.column("decisions", sa.JSON))
_GIVEN = """
    SELECT given.decision, min(given.actor) AS actor, min(given.at) AS at, min(given.subject) AS subject,
        min(given.label) AS label, count(*) AS covered, count(submissions.campaign) AS copies,
        min(submissions.campaign) AS campaign, max(submissions.campaign) AS last_campaign
    FROM labels AS given LEFT JOIN submissions ON given.subject = 'submission'
        AND submissions.site_id = given.site_id AND submissions.id = given.subject_id
    WHERE given.site_id = :site AND given.label IS NOT NULL GROUP BY given.decision ORDER BY min(given.number)
"""
_WITHDRAWN = """
    SELECT given.decision, count(*) AS total, max(undoing.actor) AS actor, max(undoing.at) AS at
    FROM labels AS undoing JOIN labels AS given ON given.site_id = undoing.site_id AND given.number = undoing.undoes
    WHERE undoing.site_id = :site GROUP BY given.decision
"""
_LAST_NUMBER = """
    SELECT coalesce((SELECT max(number) FROM labels WHERE site_id = :site), 0), trained_through
    FROM sites WHERE id = :site
"""
_REMOVAL = """
    INSERT INTO labels (site_id, number, subject, subject_id, label, decision, actor, at)
    VALUES (:site, :number, 'removal', :id, 'removed', :decision, :actor, :at)
"""


def upgrade() -> None:
    def site() -> sa.Column[int]:
        return sa.Column("site_id", sa.Integer(), sa.ForeignKey("sites.id"), nullable=False)

    decisions = op.create_table(
        "decisions",
        sa.Column("seq", _ROW_NUMBER, primary_key=True),
        site(),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("id", "kind", "action", "actor", "state")),
        *(sa.Column(name, sa.Text()) for name in ("group_id", "note", "undone_by")),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("undone_at", sa.Double()),
        sa.Column("detail", sa.JSON(), nullable=False),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in _COUNTS),
    )
    op.create_index("decisions_by_id", "decisions", ["site_id", "id"], unique=True)
    op.create_index("decisions_in_order", "decisions", ["site_id", "seq"])
    op.create_index("decisions_by_actor", "decisions", ["site_id", "actor", "seq"])
    op.create_index("decisions_by_group", "decisions", ["site_id", "group_id"])
    op.create_table(
        "decision_steps",
        sa.Column("seq", _ROW_NUMBER, primary_key=True),
        site(),
        sa.Column("decision", sa.Text(), nullable=False),
        sa.Column("task", sa.Text(), nullable=False),
        sa.Column("subjects", sa.JSON(), nullable=False),
    )
    op.create_index("decision_steps_in_order", "decision_steps", ["site_id", "decision", "seq"])
    op.create_table(
        "replaced_profiles",
        sa.Column("seq", _ROW_NUMBER, primary_key=True),
        site(),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("decision", sa.Text(), nullable=False),
        sa.Column("profile", sa.Text()),
    )
    op.create_index("replaced_profiles_by_account", "replaced_profiles", ["site_id", "account"])
    op.add_column("submissions", sa.Column("import_id", sa.Text()))
    given = sa.text("import_id IS NOT NULL")
    columns = ["site_id", "import_id", "seq"]
    op.create_index("submissions_by_import_id", "submissions", columns, sqlite_where=given, postgresql_where=given)

    connection = op.get_bind()
    for site_id in connection.scalars(sa.text("SELECT id FROM sites")).all():
        trail = connection.execute(sa.select(_AUDIT).where(_AUDIT.c.site_id == site_id).order_by(_AUDIT.c.seq)).all()
        _join_imports(connection, site_id, sorted(entry.at for entry in trail if entry.action == "import"))
        found = _of_labels(connection, site_id) + _of_removals(connection, site_id, trail)
        usual = {"site_id": site_id, "state": "made", "detail": {}, **dict.fromkeys(_COUNTS, 0)}
        usual |= dict.fromkeys(("group_id", "undone_by", "undone_at"))
        rows = [usual | {"changed": row["covered"]} | row for row in sorted(found, key=lambda row: row["at"])]
        if rows:
            connection.execute(decisions.insert(), rows)
    op.execute("UPDATE sites SET renewed_through = 0")  # device ids join the search terms
    op.drop_index("labels_by_decision")
    op.create_index("labels_by_decision", "labels", ["site_id", "decision", "number"])
    op.execute("ALTER TABLE rings DROP COLUMN decisions")


def _join_imports(connection: sa.Connection, site_id: int, ends: list[float]) -> None:
    """Each batch of an import had an id of its own. The audit trail says when each import ended."""
    batches = """
        SELECT decision, min(actor), min(at) FROM labels
        WHERE site_id = :site AND label IS NOT NULL AND actor LIKE 'import by %' GROUP BY decision ORDER BY min(number)
    """
    join = sa.text("UPDATE labels SET decision = :first WHERE site_id = :site AND decision = :batch")
    firsts: dict[tuple[str, int], str] = {}
    for batch, actor, at in connection.execute(sa.text(batches), {"site": site_id}).all():
        if (first := firsts.setdefault((actor, bisect_left(ends, at)), batch)) != batch:
            connection.execute(join, {"site": site_id, "first": first, "batch": batch})


def _of_labels(connection: sa.Connection, site_id: int) -> list[dict[str, Any]]:
    rings = connection.execute(sa.select(_RINGS).where(_RINGS.c.site_id == site_id))
    ring_of = {decision: ring.id for ring in rings for decision in ring.decisions}
    keys = sa.text("SELECT id FROM keys WHERE site_id = :site AND role = 'akismet'")
    reporters = {f"key:{key}" for key in connection.scalars(keys, {"site": site_id})}
    withdrawals = {row.decision: row for row in connection.execute(sa.text(_WITHDRAWN), {"site": site_id})}
    found = []
    for row in connection.execute(sa.text(_GIVEN), {"site": site_id}).all():
        decision = {"id": row.decision, "actor": row.actor, "at": row.at, "action": row.label, "covered": row.covered}
        if row.actor.startswith("import by "):
            decision |= {"kind": "import", "action": "import"}
        elif row.decision in ring_of:
            decision |= {"kind": "ring", "group_id": ring_of[row.decision]}
        elif row.actor in reporters or row.covered == 1:
            decision["kind"] = "report" if row.actor in reporters else row.subject
        elif row.copies == row.covered and row.campaign == row.last_campaign:
            decision |= {"kind": "campaign", "group_id": row.campaign}
        else:
            decision["kind"] = "selection"
        if (undone := withdrawals.get(row.decision)) and undone.total == row.covered:
            decision |= {"state": "undone", "undone_by": undone.actor, "undone_at": undone.at}
            decision |= {"withdrawn": undone.total, "reverted": undone.total}
        found.append(decision)
    return found


def _of_removals(connection: sa.Connection, site_id: int, trail: Any) -> list[dict[str, Any]]:
    """The audit trail names who removed what. Whatever it does not name came removed in a file."""
    remover = {id_: entry for entry in trail if entry.action == "submission.remove" for id_ in entry.detail["ids"]}
    removed = sa.text("SELECT id, received_at FROM submissions WHERE site_id = :site AND removed ORDER BY seq")
    by_entry = defaultdict(list)
    for row in connection.execute(removed, {"site": site_id}).all():
        by_entry[remover[row.id].seq if row.id in remover else None].append(row)
    numbers = count(max(connection.execute(sa.text(_LAST_NUMBER), {"site": site_id}).one()) + 1)
    found = []
    for rows in by_entry.values():
        entry = remover.get(rows[0].id)
        actor, at = (entry.actor, entry.at) if entry else ("import by an admin", rows[0].received_at)
        kind = "import" if entry is None else "submission" if len(rows) == 1 else "selection"
        id_ = f"{int(at * 1000):012x}{secrets.token_hex(6)}"
        same = {"site": site_id, "decision": id_, "actor": actor, "at": at}
        connection.execute(sa.text(_REMOVAL), [same | {"number": next(numbers), "id": row.id} for row in rows])
        action = "remove" if entry else "import"
        found.append({"id": id_, "kind": kind, "action": action, "actor": actor, "at": at, "covered": len(rows)})
    return found
