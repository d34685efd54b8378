"""One look at the whole graph: the detectors, DDF, rings and bursts, combined into a score for each review.

Most of the evidence only ranks, and cannot lift a review to one half. A review is suspect, and scores one half or
more, only for a cause that can be put in words: a group, DDF, or trees that learned from the site's labels.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from chaffwall.classifiers.graph.arrival.opinion import own_log_odds
from chaffwall.classifiers.graph.ddf import DdfResult, DdfSettings, detect
from chaffwall.classifiers.graph.detectors import run_detectors
from chaffwall.classifiers.graph.game.playing import DEFAULT_WEIGHTS, nash_score
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.rings.story import group_label
from chaffwall.classifiers.graph.rings.ties import Tie, find_ties
from chaffwall.classifiers.graph.scan.groups import Group, find_groups
from chaffwall.classifiers.graph.scan.labels import LearnedRanking, known_accounts, learn_mix
from chaffwall.classifiers.graph.scan.reviews import HAM, LABELS, SPAM, UNLABELLED
from chaffwall.classifiers.item import Item, Progress, Reason, no_progress
from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.ratings import is_extreme

# In log odds, set by judgement: they order the suspects by how seldom each cause is wrong.
RING_REVIEW, BURST_REVIEW, DDF_FLAG = 3.5, 2.0, 1.0
RING_MEMBER = 2.5  # lifts a member's other reviews to the top of those without a cause
LEARNED_SUSPECT = 1.4  # the trees are 80% sure


@dataclass(frozen=True)
class Scan:
    """Arrays have one entry for each review, unless they are named for accounts."""

    graph: ReviewGraph
    detectors: dict[str, Floats | None]
    nash: Floats | None
    ddf: DdfResult | None
    ties: list[Tie]
    groups: list[Group]
    group_of: Indices  # an index into `groups`, a ring's before a burst's; -1 if there is none or it was cleared
    known: dict[int, bool]  # the accounts that labels show to be fake, or real
    learned: LearnedRanking | None
    shift: Floats  # log odds beyond `own_log_odds`, before any cause is counted
    has_cause: Flags  # its own label aside
    suspect: Flags
    score: Floats

    @property
    def account_score(self) -> Floats:
        """An account is as suspect as its most suspect review."""
        highest = np.zeros(self.graph.n_accounts)
        np.maximum.at(highest, self.graph.account, self.score)
        return highest

    @cached_property
    def group_reasons(self) -> list[str]:
        return [group.reason(self.graph) for group in self.groups]

    @cached_property
    def ring_of(self) -> dict[int, int]:
        """By account, the ring or the tied accounts for which it is suspect, as an index into `groups`."""
        rings = [number for number, group in enumerate(self.groups) if group.kind != "burst"]
        accused = np.flatnonzero(np.isin(self.group_of, rings) & self.suspect)
        return dict(zip(self.graph.account[accused].tolist(), self.group_of[accused].tolist(), strict=True))

    def products_by_harm(self, suspect: Flags) -> Indices:
        """Those whose rating these reviews move most come first; then the most suspected, then the largest."""
        graph = self.graph
        # With no other review left, the comparison is with a middling rating.
        moved = np.nan_to_num(np.abs(graph.ratings() - np.nan_to_num(graph.ratings(without=suspect), nan=3.0)))
        return np.lexsort((-graph.product_degree, -np.bincount(graph.product, suspect, graph.n_products), -moved))

    def rests_on(self, review: int) -> int:
        """The account whose labels are the only cause for suspecting a review, or -1."""
        return int(self.ddf.rests_on[self.graph.account[review]]) if self.ddf and self.group_of[review] < 0 else -1

    def reasons(self, review: int) -> list[Reason]:
        """Why a review is suspect; nothing if it is not."""
        if not self.suspect[review]:
            return []
        if self.group_of[review] >= 0:
            return [Reason("graph", self.group_reasons[self.group_of[review]])]
        if self.ddf and (words := self.ddf.reason(int(self.graph.account[review]))):
            return [Reason("ddf", words)]
        return [Reason("graph", "The account behaves like those whose reviews moderators marked as spam")]


def scan(
    items: Sequence[Item],
    graph: ReviewGraph,
    *,
    labels: NDArray[np.int8] | None = None,
    binding: bool = False,
    account_labels: Mapping[int, bool] | None = None,
    earlier: Sequence[Group] = (),
    weights: Mapping[str, float] | None = None,
    ddf_settings: DdfSettings | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Scan:
    """Score every review. `items` and `labels` (SPAM, HAM or UNLABELLED) line up with the graph.

    Labels teach the trees, out of fold by account, so no account's labels reach its own scores. `binding` labels are
    moderators' decisions: with `account_labels` (true for fraud) they also seed DDF, and settle what they label.
    The `earlier` groups are those of the last scan.
    """
    progress("Running the detectors", 0, 0)
    detectors = run_detectors(graph)
    nash = nash_score(detectors, weights or DEFAULT_WEIGHTS)
    ties = find_ties(items)
    groups = find_groups(graph, ties, earlier, progress)
    decided = labels if binding and labels is not None else np.full(len(graph), UNLABELLED, np.int8)
    by_guest = np.fromiter((item.account is None for item in items), bool, len(items))
    known = known_accounts(graph, np.where(by_guest, np.int8(UNLABELLED), decided)) | dict(account_labels or {})
    trusted = np.isin(graph.account, [account for account, fraud in (account_labels or {}).items() if not fraud])
    settings = ddf_settings or DdfSettings()
    ddf = detect(items, graph, known=known, ties=ties, settings=settings, seed=seed, progress=progress)

    group_of, cause = np.full(len(graph), -1), np.full(len(graph), -np.inf)
    if ddf:
        cause[ddf.flagged[graph.account]] = DDF_FLAG
    for number, group in reversed(list(enumerate(groups))):
        reviews = group.reviews
        if (group.label or group_label(Counter(LABELS[code] for code in decided[reviews].tolist()))) == "ham":
            reviews = reviews[decided[reviews] != UNLABELLED]  # which are suspect again if their labels are undone
        group_of[reviews], cause[reviews] = number, BURST_REVIEW if group.kind == "burst" else RING_REVIEW
    cause[trusted & (decided == UNLABELLED)] = -np.inf
    is_member = np.isin(graph.account, graph.account[(cause == RING_REVIEW) & (decided != HAM)])

    active_days, stars_off = graph.active_days[graph.account], np.nan_to_num(graph.stars_off)
    own = own_log_odds(
        graph.account_degree[graph.account].astype(float), active_days, is_extreme(graph.stars), stars_off
    )
    ranking = unlabelled = own + _detector_log_odds(detectors, nash)
    if ddf:
        ranking = ranking + ddf.risk[graph.account].clip(max=0.5)

    learned = None
    if labels is not None:  # DDF's risk is no feature: it may have been seeded from these labels
        columns = [score for score in (*detectors.values(), nash) if score is not None]
        learned = learn_mix(items, graph, columns, unlabelled, labels, cause > 0, seed=seed, progress=progress)
    if learned:
        ranking = learned.log_odds
        # However well it predicts, having written one review is no cause.
        sure = (ranking >= LEARNED_SUSPECT) & (graph.account_degree[graph.account] > 1) & ~trusted
        cause[sure] = np.maximum(cause[sure], ranking[sure])

    suspect = (cause > 0) & (decided != HAM) | (decided == SPAM)
    without_cause = _below_even(ranking + RING_MEMBER * is_member)
    score = expit(np.where(suspect, np.maximum(cause, 0) + expit(ranking), without_cause))
    return Scan(
        graph, detectors, nash, ddf, ties, groups, group_of, known, learned, ranking - own, cause > 0, suspect, score
    )


def _detector_log_odds(detectors: Mapping[str, Floats | None], nash: Floats | None) -> Floats | float:
    """SpEagle ranks ordinary spam well. Nash-Detect is trained to screen the top few in a hundred, and only them.

    The weights are set by judgement, as those of `own_log_odds` are, and only rank.
    """
    log_odds: Floats | float = 0.0
    if (speagle := detectors["speagle"]) is not None:
        log_odds = log_odds + 0.3 * (_rank(speagle) - 0.5)
    if nash is not None:
        log_odds = log_odds + 0.4 * ((_rank(nash) - 0.97) / 0.03).clip(0)
    for name in ("burst", "meetings"):  # these mean the same on every graph
        if (score := detectors[name]) is not None:
            log_odds = log_odds + 2 * (score - 0.2).clip(0)
    return log_odds


def _rank(values: Floats) -> Floats:
    """From 0 to 1; ties share their middle rank."""
    _, which, counts = np.unique(values.round(9), return_inverse=True, return_counts=True)
    return np.asarray(((np.cumsum(counts) - counts / 2) / len(values))[which])


def _below_even(log_odds: Floats) -> Floats:
    """Keeps the order, and leaves low odds nearly as they are."""
    return np.asarray(-np.logaddexp(0, -3 * log_odds) / 3 - 1e-3)
