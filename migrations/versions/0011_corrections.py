"""Models move to the second feature version, and a rollback holds.

Words and the text's n-grams are hashed as before, so a site's model keeps judging until its retraining has run.
"""

import hashlib
import json
import secrets
import time
import zlib
from typing import Any

import numpy as np
import safetensors.numpy
import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_CUES, _DROPPED_CUE = 75, 41


def upgrade() -> None:
    op.add_column("sites", sa.Column("is_rolled_back", sa.Boolean(), nullable=False, server_default=sa.false()))
    connection, metadata = op.get_bind(), sa.MetaData()
    sites, models, jobs = (sa.Table(name, metadata, autoload_with=connection) for name in ("sites", "models", "jobs"))

    for model_id in connection.scalars(sa.select(models.c.id).where(models.c.bundle.is_not(None))).all():
        data = connection.scalars(sa.select(models.c.bundle).where(models.c.id == model_id)).one()
        if hashlib.sha256(data[32:]).digest() == data[:32]:  # a damaged one stays, and is retrained
            connection.execute(
                models.update().where(models.c.id == model_id).values(bundle=_converted(data), feature_version=2)
            )

    for site_id, model_id in connection.execute(sa.select(sites.c.id, sites.c.model_id)).all():
        promoted = sa.select(models.c.id).where(models.c.site_id == site_id, models.c.promoted)
        if connection.scalar(promoted.order_by(models.c.created_at.desc()).limit(1)) != model_id:
            connection.execute(sites.update().where(sites.c.id == site_id).values(is_rolled_back=True))
        elif model_id:
            job = {"id": f"{time.time_ns() // 1_000_000:012x}{secrets.token_hex(6)}", "site_id": site_id, "payload": {}}
            state = {"kind": "retrain", "state": "queued", "actor": "schedule", "attempt": 0, "created_at": time.time()}
            connection.execute(jobs.insert().values(**job, **state))


def _converted(data: bytes) -> bytes:
    arrays = safetensors.numpy.load(zlib.decompress(data[32:]))
    manifest = json.loads(arrays["manifest"].tobytes())
    learned: dict[str, Any] = {kind: part for kind in ("comment", "review") if (part := manifest.pop(f"{kind}s"))}
    for part in learned.values():
        del part["panel"]["starter_margin"]
        name = part["panel"]["text"]["structure"]["weights"]["$array"]
        weights = np.delete(arrays[name], _DROPPED_CUE)
        arrays[name] = np.pad(weights, (0, _CUES - len(weights)))
    manifest = {"learned": learned, "account": manifest["account"], "use_starter": manifest["use_starter"]}
    arrays["manifest"] = np.frombuffer(json.dumps(manifest).encode(), np.uint8)
    body = zlib.compress(safetensors.numpy.save(arrays), 3)
    return hashlib.sha256(body).digest() + body
