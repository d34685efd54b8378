"""What the review graph concluded from labels follows them, however they change: by a decision or by its undo."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from chaffwall.domain import Label
from chaffwall.store.access.sites import Site
from chaffwall.store.graph import activity, rings
from chaffwall.store.graph.rings import RingReview
from chaffwall.store.row import Submission


def label_of(reviews: Sequence[RingReview]) -> Label | None:
    counts = Counter(review.label for review in reviews)
    if counts["ham"] and 2 * counts["ham"] >= len(reviews):
        return "ham"
    return "spam" if counts["spam"] and not counts[None] else None


def follow(
    connection: Connection, site: Site, changes: Sequence[tuple[Submission, Submission]], accounts: Collection[str]
) -> None:
    """Called in each write of a decision or an undo, with the submissions and accounts that it has just changed."""
    _hold_ring_members(connection, site.id, [row.id for row, _ in changes if row.kind == "review"])


def _hold_ring_members(connection: Connection, site_id: int, relabelled: Collection[str]) -> None:
    """An account is held while any ring that is not cleared has a review of its that is not cleared either."""
    touched = rings.holding(connection, site_id, relabelled) if relabelled else None
    if not touched:
        return
    members = {review.account for own in rings.reviews_of(connection, site_id, touched).values() for review in own}
    theirs = rings.every(connection, site_id, members)
    reviews = rings.reviews_of(connection, site_id, [ring.id for ring in theirs])
    accusations: dict[str, str] = {}
    for ring in theirs:
        if label_of(reviews[ring.id]) != "ham":
            for review in reviews[ring.id]:
                if review.label != "ham":
                    accusations.setdefault(review.account, ring.story["hold"])
    notes = activity.load(connection, site_id, members, []).account_notes
    for account, note in notes.items():
        hold = (note.hold or ("graph", accusations[account])) if account in accusations else None
        notes[account] = replace(note, hold=hold)
    activity.save_notes(connection, site_id, notes, {})
