"""What each verdict compared with the thresholds."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for name in ("hold_score", "spam_score"):
        op.add_column("submissions", sa.Column(name, sa.Double(), nullable=False, server_default="0"))
    op.execute("UPDATE submissions SET hold_score = score, spam_score = score")
