"""A scan's notes name their log odds `shift`, and an absent note is NULL."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.execute("""UPDATE trails SET belief = NULLIF(replace(belief, '{"lean"', '{"shift"'), '{}')""")
