"""Webhooks and their outbox, and what Akismet's protocol needs."""

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    pass
