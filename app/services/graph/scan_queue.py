"""Brings the queue in line with a scan: it reopens suspects, publishes what it has cleared, and offers looks."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from chaffwall.classifiers.graph.scan.looks import Look
from chaffwall.classifiers.graph.scan.reviews import UNLABELLED, Reviews
from chaffwall.classifiers.graph.scan.scoring import Scan
from chaffwall.services.decisions import reopening
from chaffwall.services.decisions.reopening import Change
from chaffwall.services.graph.writing import change_reviews
from chaffwall.services.operations.jobs import Work
from chaffwall.store.graph import suspects
from chaffwall.store.graph.reviews import waiting
from chaffwall.store.row import Submission

MOST_WAITING = 200  # looks; a large site's first scan would otherwise bury what is held
MOST_WAITING_WITH_CAUSE = 500  # however many others wait


def reopen(work: Work, reviews: Reviews, result: Scan) -> int:
    numbers = {reviews.ids[n]: n for n in np.flatnonzero(result.suspect & (reviews.labels == UNLABELLED)).tolist()}

    def held(row: Submission) -> Submission:
        review = numbers[row.id]
        ddf = float(result.ddf.risk[result.graph.account[review]]) if result.ddf else None
        return reopening.reopened(row, result.reasons(review), {"graph": float(result.score[review]), "ddf": ddf})

    def change(connection: Connection, rows: list[Submission]) -> list[Change]:
        published = [row for row in rows if reopening.may_question(row)]
        suspects.remember(connection, published)
        return [(row, held(row)) for row in published]

    return change_reviews(work, numbers, change)


def release(work: Work, reviews: Reviews, result: Scan) -> int:
    """What only the graph held, and it no longer suspects. What a ring's member sent since it was found stays held."""
    numbers = reviews.numbers_of(set(work.db.ask(waiting, work.site.id, "hold")))
    by_member = np.isin(result.graph.account, list(result.ring_of))

    def change(connection: Connection, rows: list[Submission]) -> list[Change]:
        cleared = [row for row in rows if not row.label and (row.judged == "ham" or not by_member[numbers[row.id]])]
        return reopening.released(connection, work.site.id, cleared)

    return change_reviews(work, (id_ for id_, review in numbers.items() if not result.has_cause[review]), change)


def offer(work: Work, reviews: Reviews, looks: Sequence[Look], ranked: Sequence[Look]) -> int:
    """`looks` have causes of their own, and come first. Older offers make way for better ones, and never return."""
    reasons: dict[str, str] = {}
    for look in (*looks, *ranked):
        reasons.setdefault(reviews.ids[look.review], look.reason)
    earlier = work.db.ask(waiting, work.site.id, "ham")
    outdated = [id_ for id_ in earlier if id_ not in reasons]  # oldest first
    with_cause = {reviews.ids[look.review] for look in looks}
    room = MOST_WAITING - len(earlier) + len(outdated)
    room_with_cause = MOST_WAITING_WITH_CAUSE - len(with_cause.intersection(earlier))

    def add(_: Connection, rows: list[Submission]) -> list[Change]:
        nonlocal room, room_with_cause
        changes = []
        for row in filter(reopening.may_offer, rows):
            if (room_with_cause if row.id in with_cause else room) > 0:
                changes.append((row, reopening.offered(row, reasons[row.id])))
                room -= 1
                room_with_cause -= row.id in with_cause
        return changes

    def withdraw(_: Connection, rows: list[Submission]) -> list[Change]:
        return [(row, reopening.withdrawn(row, for_good=True)) for row in rows if row.folder == "queue"]

    offered = change_reviews(work, reasons, add)
    most = MOST_WAITING + min(len(with_cause), MOST_WAITING_WITH_CAUSE)
    surplus = len(earlier) + offered - min(len(reasons), most)
    change_reviews(work, outdated[: max(surplus, 0)], withdraw)
    return offered
