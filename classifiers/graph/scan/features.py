"""What a review's account and product look like over the whole graph."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from chaffwall.classifiers.graph.arrival.terms import own_log_odds
from chaffwall.classifiers.graph.grouping import group_mean, group_min
from chaffwall.classifiers.graph.review_graph import Floats, ReviewGraph


@dataclass(frozen=True)
class Circumstances:
    """One entry for each review; 0 where a rating or a date is missing."""

    graph: ReviewGraph
    account_reviews: Floats
    active_days: Floats
    extreme: Floats
    stars_off: Floats

    @classmethod
    def of(cls, graph: ReviewGraph) -> Self:
        first = group_min(graph.account, graph.day, graph.n_accounts)
        last = -group_min(graph.account, -graph.day, graph.n_accounts)
        mean_stars = group_mean(graph.product, graph.stars, graph.n_products)[graph.product]
        return cls(
            graph,
            graph.account_degree[graph.account].astype(np.float64),
            np.nan_to_num(last - first)[graph.account],
            (np.abs(graph.stars - 3) >= 1.5).astype(np.float64),
            np.nan_to_num(np.abs(graph.stars - mean_stars)),
        )

    def own_log_odds(self) -> Floats:
        return own_log_odds(self.account_reviews, self.active_days, self.extreme, self.stars_off)

    def columns(self) -> list[Floats]:
        """For trees. There is no date among them: when moderators were at work says nothing about a review."""
        graph = self.graph
        launched = group_min(graph.product, graph.day, graph.n_products)
        return [
            self.active_days,
            self.stars_off,
            np.nan_to_num(graph.stars),
            np.nan_to_num(graph.day - launched[graph.product]),
            graph.product_degree[graph.product].astype(np.float64),
            (self.account_reviews == 1).astype(np.float64),
        ]
