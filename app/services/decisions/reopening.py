"""What a scan does to a published review, and how each is taken back. No label is touched.

The reasons that these add have the signals `scan` (a hold that a scan may lift) and `look`.
"""

import math
from collections.abc import Collection, Sequence
from typing import TypeAlias

import orjson
from sqlalchemy import Connection

from chaffwall.classifiers.item import Reason
from chaffwall.store.graph import suspects
from chaffwall.store.row import GRAPH_SIGNALS, Submission, stored_reasons

Change: TypeAlias = tuple[Submission, Submission]

_LET_THROUGH_BY_SITE = {"staff", "list", "trust"}
_OF_GRAPH = {"scan", *GRAPH_SIGNALS}
_REOPENED = Reason("scan", "A graph scan reopened this review after it was published.")
_CLEARED = Reason("cleared", "It was held as it arrived, and published when a graph scan found no cause.")


def may_question(row: Submission) -> bool:
    """Whether it is published, and neither a person nor the site's own rules have vouched for it."""
    if row.verdict != "ham" or row.label or row.removed or row.superseded:
        return False
    was_settled = row.hold_score == -math.inf  # a reason of trust may also say why it did not count
    return not was_settled or _LET_THROUGH_BY_SITE.isdisjoint(reason.signal for reason in row.why)


def reopened(row: Submission, reasons: Sequence[Reason], signals: dict[str, float | None]) -> Submission:
    return row.changed(
        verdict="hold",
        score=max(row.score, 0.5),
        signals=orjson.dumps(orjson.loads(row.signals) | signals).decode(),
        reasons=stored_reasons([_REOPENED, *reasons, *(why for why in row.why if why != _CLEARED)]),
    )


def released(connection: Connection, site_id: int, rows: Collection[Submission]) -> list[Change]:
    """Of these, the ones that only the graph holds, published again. A reopened one is as it was before."""
    held = [row for row in rows if row.verdict == "hold" and any(reason.signal == "scan" for reason in row.why)]
    before = suspects.take_remembered(connection, site_id, [row.id for row in held]) if held else {}
    changes = []
    for row in held:
        score, signals = before.get(row.id, (round(min(max(row.spam_score, 0.0), row.score), 6), row.signals))
        reasons = [_CLEARED] * (row.judged != "ham") + [why for why in row.why if why.signal not in _OF_GRAPH]
        changes.append((row, row.changed(verdict="ham", score=score, signals=signals, reasons=stored_reasons(reasons))))
    return changes


def may_offer(row: Submission) -> bool:
    return row.look is None and may_question(row)


def offered(row: Submission, why: str) -> Submission:
    return row.changed(look="offered", reasons=stored_reasons([Reason("look", f"Worth a look: {why}"), *row.why]))


def withdrawn(row: Submission, *, for_good: bool) -> Submission:
    reasons = stored_reasons(reason for reason in row.why if reason.signal != "look")
    return row.changed(look="withdrawn" if for_good else None, reasons=reasons)
