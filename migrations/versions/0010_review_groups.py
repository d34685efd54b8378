"""Bursts and tied accounts join the rings; reviews keep their mailbox's hashes, and can be worth a look."""

import sqlalchemy as sa
from alembic import op

from chaffwall.domain import mailbox_of  # stored hashes must be those that new reviews get

revision = "0010"
down_revision = "0009"

_WITH_ADDRESS = """
    SELECT seq, author_email, secret FROM submissions JOIN sites ON sites.id = site_id
    WHERE seq > :after AND kind = 'review' AND author_email IS NOT NULL ORDER BY seq LIMIT 5000
"""


def upgrade() -> None:
    def site() -> sa.Column[int]:
        return sa.Column("site_id", sa.Integer(), sa.ForeignKey("sites.id"), primary_key=True)

    for table, column in (("submissions", "mailbox"), ("submissions", "look"), ("suspect_reviews", "rests_on")):
        op.add_column(table, sa.Column(column, sa.Text()))
    op.create_index("suspect_reviews_by_cause", "suspect_reviews", ["site_id", "rests_on"])
    op.add_column("product_order", sa.Column("name", sa.Text(), nullable=False, server_default=""))
    op.create_table(
        "reopened_reviews",
        site(),
        sa.Column("submission_id", sa.Text(), primary_key=True),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("signals", sa.Text(), nullable=False),
    )
    op.create_table(
        "ties",
        site(),
        *(sa.Column(name, sa.Text(), primary_key=True) for name in ("account", "kind", "mark")),
        sa.Column("people", sa.Integer(), nullable=False),
    )
    op.create_index("ties_by_mark", "ties", ["site_id", "mark"])
    _convert_rings()
    _hash_addresses()
    op.execute("UPDATE graph_scans SET scanned_state = '', played_reviews = NULL")  # so that both are done again


def _convert_rings() -> None:
    kept = ("site_id", "id", "position", "found_at", "seen_at")
    earlier = sa.table("rings", *map(sa.column, kept), sa.column("story", sa.JSON))
    rows = [
        dict(zip(kept, row, strict=False))
        | {"kind": "ring", "strength": story["strength"], "cause": story["evidence"][1], "reason": story["hold"]}
        for *row, story in op.get_bind().execute(sa.select(earlier))
    ]
    op.drop_table("rings")
    rings = op.create_table(
        "rings",
        sa.Column("site_id", sa.Integer(), sa.ForeignKey("sites.id"), primary_key=True),
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("position", sa.Integer(), nullable=False),
        *(sa.Column(name, sa.Double(), nullable=False) for name in ("found_at", "seen_at", "strength")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("kind", "cause", "reason")),
    )
    op.create_index("rings_in_order", "rings", ["site_id", "position"])
    op.bulk_insert(rings, rows)


def _hash_addresses() -> None:
    connection, after = op.get_bind(), 0
    while rows := connection.execute(sa.text(_WITH_ADDRESS), {"after": after}).all():
        hashed = [{"seq": seq, "mailbox": mailbox_of(address, bytes(secret))} for seq, address, secret in rows]
        connection.execute(sa.text("UPDATE submissions SET mailbox = :mailbox WHERE seq = :seq"), hashed)
        after = rows[-1].seq
