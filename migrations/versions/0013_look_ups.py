"""PostgreSQL finds submissions only within their site, and a submission's webhook messages have an index."""

from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.drop_index("webhook_deliveries_by_submission")
    op.create_index("webhook_deliveries_by_submission", "webhook_deliveries", ["site_id", "submission_id"])
    if op.get_bind().dialect.name == "postgresql":
        op.drop_constraint("submissions_pkey", "submissions")
        op.execute("ALTER TABLE submissions REPLICA IDENTITY USING INDEX submissions_by_id")  # for logical replication
