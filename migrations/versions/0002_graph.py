"""Graph scans and rings."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "graph_scans",
        sa.Column("site_id", sa.Integer(), nullable=False),
        sa.Column("scanned_at", sa.Double(), nullable=False),
        sa.Column("scanned_state", sa.Text(), nullable=False),
        sa.Column("summary", sa.JSON(), nullable=False),
        sa.Column("played_at", sa.Double(), nullable=True),
        sa.Column("played_reviews", sa.Integer(), nullable=True),
        sa.Column("game", sa.JSON(), nullable=True),
        sa.Column("game_refusal", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["site_id"],
            ["sites.id"],
        ),
        sa.PrimaryKeyConstraint("site_id"),
    )
    op.create_table(
        "product_order",
        sa.Column("site_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("target_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["site_id"],
            ["sites.id"],
        ),
        sa.PrimaryKeyConstraint("site_id", "position"),
    )
    op.create_table(
        "ring_reviews",
        sa.Column("site_id", sa.Integer(), nullable=False),
        sa.Column("ring_id", sa.Text(), nullable=False),
        sa.Column("submission_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["site_id"],
            ["sites.id"],
        ),
        sa.PrimaryKeyConstraint("site_id", "ring_id", "submission_id"),
    )
    op.create_index("ring_reviews_by_submission", "ring_reviews", ["site_id", "submission_id"], unique=False)
    op.create_table(
        "rings",
        sa.Column("site_id", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("found_at", sa.Double(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.Column("decisions", sa.JSON(), nullable=False),
        sa.Column("story", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["site_id"],
            ["sites.id"],
        ),
        sa.PrimaryKeyConstraint("site_id", "id"),
    )
    op.create_index("rings_in_order", "rings", ["site_id", "position"], unique=False)
    op.create_table(
        "suspect_reviews",
        sa.Column("site_id", sa.Integer(), nullable=False),
        sa.Column("submission_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["site_id"],
            ["sites.id"],
        ),
        sa.PrimaryKeyConstraint("site_id", "submission_id"),
    )
