"""Privacy and operations."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "write_probe",
        sa.Column("id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("ballast", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "blanking_marks",
        sa.Column("site_id", sa.Integer(), sa.ForeignKey("sites.id"), primary_key=True),
        sa.Column("through", sa.BigInteger(), nullable=False),
    )
