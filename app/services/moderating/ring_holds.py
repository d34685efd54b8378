"""Whether a ring's members are held between scans. That follows the labels of its reviews, however they change."""

from collections import Counter
from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from chaffwall.domain import Label
from chaffwall.store.graph import activity
from chaffwall.store.graph import rings as graph_rings
from chaffwall.store.graph.rings import RingReview


def label_of(reviews: Sequence[RingReview]) -> Label | None:
    counts = Counter(review.label for review in reviews)
    if counts["ham"] and 2 * counts["ham"] >= len(reviews):
        return "ham"
    return "spam" if counts["spam"] and not counts[None] else None


def follow_labels(connection: Connection, site_id: int, relabelled: Collection[str]) -> None:
    """An account is held while any ring that is not cleared has a review of its that is not cleared either."""
    touched = graph_rings.holding(connection, site_id, relabelled)
    if not touched:
        return
    members = {
        review.account for own in graph_rings.reviews_of(connection, site_id, touched).values() for review in own
    }
    rings = graph_rings.with_members(connection, site_id, members)
    reviews = graph_rings.reviews_of(connection, site_id, [ring.id for ring in rings])
    accusations: dict[str, str] = {}
    for ring in rings:
        if label_of(reviews[ring.id]) != "ham":
            for review in reviews[ring.id]:
                if review.label != "ham":
                    accusations.setdefault(review.account, ring.story["hold"])
    beliefs = activity.load(connection, site_id, members, []).account_beliefs
    for account, belief in beliefs.items():
        if account in accusations:
            belief.setdefault("hold", ["graph", accusations[account]])
        else:
            belief.pop("hold", None)
    activity.save_beliefs(connection, site_id, beliefs, {})
