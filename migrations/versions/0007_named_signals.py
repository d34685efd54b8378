"""Models weigh their signals by name; submissions keep further fields; sites say how far their rows are renewed."""

import hashlib
import json
import zlib
from typing import Any

import numpy as np
import safetensors.numpy
import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_SIGNALS = ("bayes", "ngrams", "structure", "starter", "ensemble", "account")


def upgrade() -> None:
    op.add_column("submissions", sa.Column("extra", sa.Text()))
    op.add_column("sites", sa.Column("feature_version", sa.Integer(), nullable=False, server_default="1"))
    op.add_column("sites", sa.Column("renewed_through", sa.BigInteger()))

    connection, models = op.get_bind(), sa.table("models", sa.column("id"), sa.column("bundle", sa.LargeBinary))
    for model_id in connection.scalars(sa.select(models.c.id).where(models.c.bundle.is_not(None))).all():
        data = connection.scalars(sa.select(models.c.bundle).where(models.c.id == model_id)).one()
        if hashlib.sha256(data[32:]).digest() == data[:32]:  # a damaged one stays, and is retrained
            connection.execute(models.update().where(models.c.id == model_id).values(bundle=_converted(data)))


def _converted(data: bytes) -> bytes:
    arrays = safetensors.numpy.load(zlib.decompress(data[32:]))

    def convert(part: dict[str, Any]) -> dict[str, Any]:
        if "fusion" in part:
            weights = arrays.pop(part["fusion"]["weights"]["$array"]).tolist()
            part["fusion"]["weights"] = dict(zip(_SIGNALS, weights, strict=False))
        if "single_precision" in part:
            del part["single_precision"], part["base"]
        return part

    manifest = json.loads(arrays["manifest"].tobytes(), object_hook=convert)
    arrays["manifest"] = np.frombuffer(json.dumps(manifest).encode(), np.uint8)
    body = zlib.compress(safetensors.numpy.save(arrays), 3)
    return hashlib.sha256(body).digest() + body
