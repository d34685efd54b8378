"""One person with several accounts: those that share a device, a network or an e-mail address, and vote together.

A shared mark alone proves little, since households, offices and mobile carriers share them too. The rarer the mark,
the more it says. What decides is whether its accounts keep giving the same products one extreme rating.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chaffwall.classifiers.durations import DAY, HOUR
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.rings.unanimity import unanimity
from chaffwall.classifiers.graph.wording import RARE_TIE, TieKind
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.ratings import is_extreme, is_praise, is_scorn


class _Mark(NamedTuple):
    log_odds: float  # that two accounts with it are one person's, before their reviews are read
    per_further: float  # for each further account
    most_people: int  # beyond which it ties nobody


# A third account on one device is rarer than a second, and on one network it is a sign of an office.
KINDS: dict[TieKind, _Mark] = {
    "mailbox": _Mark(0.0, 0.5, 200),
    "device": _Mark(-3.2, 0.7, 200),
    "stem": _Mark(-3.0, -0.1, RARE_TIE),
    "network": _Mark(-3.9, -0.1, RARE_TIE),
}
# In nats, chosen with `benchmarks.graph.review_fraud`.
SHARED_PRODUCT = 0.9  # at most: a best seller is shared by chance
WITHIN_AN_HOUR = 0.4
UNSHARED_REVIEW = -0.1
ALL_VERIFIED = -1.0
MOST_FOR_SIZE = 2.0
ALSO_THEIRS_DAYS = 7


@dataclass(frozen=True)
class Tie:
    """The reviews that carry one mark, which two people or more have. A guest is told from others by name."""

    kind: TieKind
    mark: str
    reviews: Indices
    person: Indices  # for each review

    @property
    def people(self) -> int:
        return int(self.person.max()) + 1


@dataclass(frozen=True)
class Puppets:
    reviews: Indices
    kinds: list[TieKind]
    log_odds: float


def find_ties(items: Sequence[Item]) -> list[Tie]:
    """The surest kinds first."""
    ties = []
    for kind, limits in KINDS.items():
        first: dict[str, int] = {}
        shared: dict[str, list[int]] = {}
        for review, mark in _marks(items, kind):
            if (earlier := first.setdefault(mark, review)) != review:
                shared.setdefault(mark, [earlier]).append(review)
        for mark, reviews in shared.items():
            people: dict[object, int] = {}
            names = (items[review].account or (items[review].author_name.casefold(),) for review in reviews)
            person = [people.setdefault(name, len(people)) for name in names]
            if 2 <= len(people) <= limits.most_people:
                ties.append(Tie(kind, mark, np.array(reviews), np.array(person)))
    return ties


def _marks(items: Sequence[Item], kind: TieKind) -> Iterator[tuple[int, str]]:
    if kind in ("device", "network"):
        return ((review, mark) for review, item in enumerate(items) if (mark := getattr(item, kind)))
    place = ("stem", "mailbox").index(kind)
    return ((review, item.mailbox.split()[place]) for review, item in enumerate(items) if item.mailbox)


def find_puppets(graph: ReviewGraph, ties: Sequence[Tie]) -> list[Puppets]:
    """Groups that share a review, through different marks, are one."""
    # The site's shares of praise and of extremes, with five typical reviews counted in for a site that has few.
    rated = np.isfinite(graph.stars)
    praise = (np.count_nonzero(is_praise(graph.stars)) + 4) / (rated.sum() + 5)
    extreme = (np.count_nonzero(is_extreme(graph.stars)) + 3) / (
        np.count_nonzero(is_praise(graph.stars) | is_scorn(graph.stars)) + 5
    )
    groups: list[Puppets] = []
    group_of: dict[int, Puppets] = {}
    for tie in ties:
        if (found := _weighed(graph, tie, praise, extreme)) is None:
            continue
        joined = [found, *{id(group): group for r in found.reviews.tolist() if (group := group_of.get(r))}.values()]
        kinds = [kind for kind in KINDS if any(kind in group.kinds for group in joined)]
        reviews = np.unique(np.concatenate([group.reviews for group in joined]))
        groups.append(Puppets(reviews, kinds, max(group.log_odds for group in joined)))
        group_of |= dict.fromkeys(reviews.tolist(), groups[-1])
    return [group for group in groups if group_of[int(group.reviews[0])] is group]


def _weighed(graph: ReviewGraph, tie: Tie, praise: float, extreme: float) -> Puppets | None:
    by_product: dict[int, dict[int, int]] = defaultdict(dict)
    for review, product, person in zip(tie.reviews, graph.product[tie.reviews], tie.person, strict=True):
        by_product[product][person] = review
    shared = {product: voters for product, voters in by_product.items() if len(voters) > 1}
    if not shared:
        return None
    members = {person for voters in shared.values() for person in voters}
    votes = [np.array(list(voters.values())) for voters in shared.values()]
    every = np.concatenate(votes)

    mark = KINDS[tie.kind]
    nats = mark.log_odds + min(mark.per_further * (len(members) - 2), MOST_FOR_SIZE)
    nats -= math.log(tie.people / len(members))
    nats += UNSHARED_REVIEW * (len(tie.reviews) - len(every)) + ALL_VERIFIED * graph.verified[every].all()
    counts = []
    for product, reviews in zip(shared, votes, strict=True):
        by_chance = -math.expm1(-len(tie.reviews) * graph.product_degree[product] / len(graph))
        nats += min(SHARED_PRODUCT, -math.log(by_chance))
        times = graph.time[reviews]
        nats += WITHIN_AN_HOUR * bool(times[0] % 1 and np.diff(np.sort(times)).min() < HOUR / DAY)
        stars = graph.stars[reviews]
        is_bomb = is_scorn(stars).sum() > is_praise(stars).sum()
        agrees = (is_scorn if is_bomb else is_praise)(stars)
        counts.append((is_bomb, agrees.sum(), np.isfinite(stars).sum(), (agrees & is_extreme(stars)).sum()))
    nats += unanimity(np.array(counts), 1 - praise, extreme, fewest_targets=len(counts))
    if nats <= 0:
        return None

    # What they wrote alone in the same days, with the same extreme rating, is part of it too.
    theirs = tie.reviews[np.isin(tie.person, list(members))]
    usual = Counter(graph.stars[every].tolist()).most_common(1)[0][0]
    since, until = graph.time[every].min() - ALSO_THEIRS_DAYS, graph.time[every].max() + ALSO_THEIRS_DAYS
    alike = (graph.stars[theirs] == usual) & (graph.time[theirs] >= since) & (graph.time[theirs] <= until)
    return Puppets(theirs[alike | np.isin(graph.product[theirs], list(shared))], [tie.kind], float(nats))
