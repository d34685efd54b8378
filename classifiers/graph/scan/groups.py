"""The groups that a moderator decides in one step: rings, one person's accounts, and bursts.

Finding them reads no label, so a decision and its undo change no group. A ring that has been found stays, and only
grows. A burst that nobody has decided goes when hindsight clears it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from chaffwall.classifiers.graph.bursts.search import find_bursts
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.rings.evidence import FEWEST_MEMBERS
from chaffwall.classifiers.graph.rings.search import find_rings
from chaffwall.classifiers.graph.rings.ties import Tie, find_puppets
from chaffwall.classifiers.graph.wording import GroupKind, shared_in_words
from chaffwall.classifiers.item import Progress, no_progress

SAME_GROUP = 0.3  # the share of the smaller one's reviews that two have in common
PART_OF_RING = 0.8  # of a burst's reviews
_FEWEST_LEFT = {"ring": FEWEST_MEMBERS, "ties": 2}  # accounts, for an undecided group to outlast deletions


@dataclass(frozen=True)
class Group:
    kind: GroupKind
    reviews: Indices
    strength: float  # in nats
    cause: str  # a sentence on why it is no accident
    id: str | None = None  # of a group that an earlier scan stored
    label: str | None = None  # of the decision that stands on it

    def reason(self, graph: ReviewGraph) -> str:
        """For each of its reviews."""
        if self.kind == "burst":
            return self.cause.rstrip(".")
        if self.kind == "ties":  # its guests cannot be counted here: each of their reviews has an account of its own
            authors = "accounts that give the same ratings and seem to be one person's"
            return f"One of {len(self.reviews)} reviews by {authors}. {self.cause}"
        accounts, products = (len(np.unique(part[self.reviews])) for part in (graph.account, graph.product))
        return f"One of {accounts} accounts that keep reviewing the same {products} products together"


def find_groups(
    graph: ReviewGraph, ties: Sequence[Tie] = (), earlier: Sequence[Group] = (), progress: Progress = no_progress
) -> list[Group]:
    """Rings and tied accounts, the strongest first; then bursts, likewise."""
    rings = [
        Group("ring", ring.reviews, ring.evidence.nats, _by_chance(ring.evidence.expected))
        for ring in find_rings(graph, progress=progress)
    ]
    for puppets in find_puppets(graph, ties):
        tied = Group("ties", puppets.reviews, puppets.log_odds, f"They share {shared_in_words(puppets.kinds)}.")
        rings = _with_tied(rings, tied)
    kept = [
        group
        for group in earlier
        if group.kind != "burst" and (group.label or _members(graph, group) >= _FEWEST_LEFT[group.kind])
    ]
    rings = list(_whole(graph, _continued(len(graph), kept, rings, grows=True)))

    in_ring = np.zeros(len(graph), bool)
    for ring in rings:
        in_ring[ring.reviews] = True
    bursts = [
        Group("burst", found.reviews, found.burst.log_odds, f"{found.burst.describe()}.")
        for found in find_bursts(graph)
        if in_ring[found.reviews].mean() < PART_OF_RING
    ]
    bursts = _continued(len(graph), [group for group in earlier if group.kind == "burst"], bursts, grows=False)
    every = (group for group in (*rings, *bursts) if len(group.reviews))
    return sorted(every, key=lambda group: (group.kind == "burst", -group.strength))


def _by_chance(expected: float) -> str:
    count = "under one" if expected < 1 else f"about {round(expected)}"
    return f"Accounts as active as these would have written {count} by chance."


def _members(graph: ReviewGraph, group: Group) -> int:
    return len(np.unique(graph.account[group.reviews]))


def _are_alike(shared: int, one: Group, other: Group) -> bool:
    return shared > 0 and shared >= SAME_GROUP * min(len(one.reviews), len(other.reviews))


def _with_tied(rings: list[Group], tied: Group) -> list[Group]:
    """Tied accounts join a ring that they are part of, and add to its evidence."""
    for place, ring in enumerate(rings):
        if ring.kind == "ring" and _are_alike(np.isin(tied.reviews, ring.reviews).sum(), ring, tied):
            cause = f"{ring.cause.partition(' Some share')[0]} {tied.cause.replace('They', 'Some', 1)}"
            joined = Group("ring", np.union1d(ring.reviews, tied.reviews), ring.strength + tied.strength, cause)
            return [*rings[:place], joined, *rings[place + 1 :]]
    return [*rings, tied]


def _continued(size: int, earlier: list[Group], found: list[Group], *, grows: bool) -> list[Group]:
    """Each found group takes over the earlier one that it overlaps most. Without `grows`, only decided ones last."""
    owner = np.full(size, -1)
    for number, group in enumerate(earlier):
        owner[group.reviews] = number
    groups = [group if grows or group.label else replace(group, reviews=group.reviews[:0]) for group in earlier]
    for group in reversed(found):  # the strongest has the last word
        shared = np.bincount(owner[group.reviews] + 1, minlength=2)[1:]
        number = int(shared.argmax())
        if earlier and _are_alike(shared[number], group, earlier[number]):
            reviews = np.union1d(groups[number].reviews, group.reviews)
            groups[number] = replace(groups[number], reviews=reviews, strength=group.strength, cause=group.cause)
        else:
            groups.append(group)
    return groups


def _whole(graph: ReviewGraph, rings: Sequence[Group]) -> Iterator[Group]:
    """Each with all its members' reviews of its products, unless one before it has them."""
    theirs = np.flatnonzero(np.isin(graph.account, [a for ring in rings for a in graph.account[ring.reviews]]))
    for ring in rings:
        is_own = np.isin(graph.account[theirs], graph.account[ring.reviews])
        is_own[is_own] = np.isin(graph.product[theirs[is_own]], graph.product[ring.reviews])
        yield replace(ring, reviews=theirs[is_own])
        theirs = theirs[~is_own]
