"""The public JSON shapes of a verdict and of a stored submission."""

from datetime import UTC, datetime
from typing import Any

import orjson

from chaffwall.domain import SAID, Record
from chaffwall.store.row import Submission


def iso_time(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat()


def verdict_shape(row: Submission) -> dict[str, Any]:
    """For `orjson.dumps` only: the reasons and signals stay the JSON that they were stored as."""
    reasons: object = orjson.Fragment(row.reasons)
    if row.label or row.removed:
        text = "A moderator removed this." if row.removed else f"A moderator marked this as {SAID[row.label or '']}."
        reasons = [{"signal": "label", "text": text}, *orjson.loads(row.reasons)]
    return {
        "id": row.id,
        "external_id": row.external_id,
        "verdict": row.standing,
        "score": row.score,
        "reasons": reasons,
        "signals": orjson.Fragment(row.signals),
        "model": row.model,
    }


def exported_shape(row: Submission) -> dict[str, Any]:
    """What the site sent and moderators decided, as `FileRecord` reads it back, and the verdict."""
    return {
        "id": row.id,
        **{name: value for name, value in row.to_record() if not Record.model_fields[name].exclude},
        "label": row.label,
        "version": row.version,
        "rating": row.rating if row.rating is None or row.rating % 1 else int(row.rating),
        "created_at": iso_time(row.created_at),
        "removed": bool(row.removed),
        "verdict": row.verdict,
        "score": row.score,
        "reasons": orjson.loads(row.reasons),
        "signals": orjson.loads(row.signals),
        "model": row.model,
    }


def stored_shape(row: Submission) -> dict[str, Any]:
    return exported_shape(row) | {
        "standing": row.standing,
        "judged": row.judged,
        "folder": row.folder,
        "account": row.account,
        "campaign": row.campaign,
        "sampled": bool(row.sampled),
        "worth_a_look": row.look == "offered",
        "superseded": bool(row.superseded),
        "received_at": iso_time(row.received_at),
    }
