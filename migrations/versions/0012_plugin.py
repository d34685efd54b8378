"""Changes for sites that poll, digests, and the form tokens that have been used."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def _site_column(*, primary_key: bool) -> sa.Column[int]:
    return sa.Column("site_id", sa.Integer(), sa.ForeignKey("sites.id"), nullable=False, primary_key=primary_key)


def upgrade() -> None:
    op.create_table(
        "latest_changes",
        _site_column(primary_key=True),
        sa.Column("submission_id", sa.Text(), primary_key=True),
        sa.Column("number", sa.BigInteger(), nullable=False),
    )
    op.create_index("latest_changes_in_order", "latest_changes", ["site_id", "number"])
    op.create_table(
        "digests",
        sa.Column("id", sa.Text(), primary_key=True),
        _site_column(primary_key=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("masked", sa.Text(), nullable=False),
        sa.Column("queue_url", sa.Text(), nullable=False),
        sa.Column("hours", sa.Integer(), nullable=False),
        sa.Column("quotes", sa.Boolean(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("sent_at", sa.Double()),
        sa.Column("told", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text()),
    )
    op.create_table(
        "used_tokens",
        _site_column(primary_key=True),
        sa.Column("serial", sa.Text(), primary_key=True),
        sa.Column("used_by", sa.Text(), nullable=False),
        sa.Column("opened_at", sa.Double(), nullable=False),
    )
    op.create_index("used_tokens_by_age", "used_tokens", ["site_id", "opened_at"])
    op.create_index("used_tokens_by_user", "used_tokens", ["site_id", "used_by"])
