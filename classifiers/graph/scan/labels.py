"""Where a site has labels, boosted trees learn how to mix behaviour and detector scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.accounts.standing import AccountStanding
from chaffwall.classifiers.graph.ddf.features import account_features
from chaffwall.classifiers.graph.grouping import Indices, group_mean, group_min
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scan.reviews import HAM, SPAM, UNLABELLED
from chaffwall.classifiers.item import Item, Progress
from chaffwall.classifiers.probability import Flags, Floats

FOLDS = 5
FEWEST_SPAM_ACCOUNTS = 25
MOST_OF_A_CLASS = 50_000
ROWS_AT_ONCE = 100_000


@dataclass(frozen=True)
class LearnedRanking:
    log_odds: Floats  # each from trees that saw no label of the review's account
    auc: float
    auc_without_labels: float


def known_accounts(graph: ReviewGraph, labels: NDArray[np.int8]) -> dict[int, bool]:
    """True for fraud, false for cleared."""
    standing = AccountStanding(
        *(np.bincount(graph.account[labels == label], minlength=graph.n_accounts) for label in (SPAM, HAM))
    )
    fraud, cleared = standing.is_fraud(graph.account_degree), standing.is_cleared(graph.account_degree)
    return dict.fromkeys(np.flatnonzero(cleared).tolist(), False) | dict.fromkeys(np.flatnonzero(fraud).tolist(), True)


def learn_mix(
    items: Sequence[Item],
    graph: ReviewGraph,
    scores: Sequence[Floats],
    baseline: Floats,
    labels: NDArray[np.int8],
    has_cause: Flags,
    *,
    seed: int,
    progress: Progress,
) -> LearnedRanking | None:
    """`None` with too few labels, or if the trees rank no better than `baseline`, the score without labels.

    Moderators mostly label what was held, which is far from a fair sample. So unlabelled reviews count as ham, unless
    the scan has cause to suspect them, and the result errs on the low side.
    """
    random = np.random.default_rng(seed)
    spam, ham = np.flatnonzero(labels == SPAM), np.flatnonzero((labels == HAM) | (labels == UNLABELLED) & ~has_cause)
    spam_accounts = np.unique(graph.account[spam])
    if min(len(spam_accounts), len(np.unique(graph.account[ham]))) < FEWEST_SPAM_ACCOUNTS:
        return None

    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.metrics import roc_auc_score

    samples = [random.permutation(rows)[:MOST_OF_A_CLASS] for rows in (spam, ham)]
    rows = np.concatenate(samples)
    is_spam = labels[rows] == SPAM
    sampling = np.log(len(spam) / len(samples[0]) * len(samples[1]) / len(ham))
    fold = random.permutation(graph.n_accounts)[graph.account] % FOLDS
    table = _Table(items, graph, [*scores, baseline])
    known = table.rows(rows)
    varied = np.ptp(known, axis=0) > 0
    if not varied.any():
        return None
    log_odds = np.zeros(len(graph))
    for number in range(FOLDS):
        progress("Learning from labels", number, FOLDS)
        train = fold[rows] != number
        if len(np.unique(is_spam[train])) < 2:
            return None
        trees = HistGradientBoostingClassifier(
            learning_rate=0.1,
            max_iter=80,
            max_leaf_nodes=15,
            max_bins=63,
            min_samples_leaf=30,
            l2_regularization=10,
            early_stopping=False,
        ).fit(known[train][:, varied], is_spam[train])
        held_out = np.flatnonzero(fold == number)
        for start in range(0, len(held_out), ROWS_AT_ONCE):
            part = held_out[start : start + ROWS_AT_ONCE]
            log_odds[part] = trees.decision_function(table.rows(part)[:, varied]) + sampling
    auc, before = (float(roc_auc_score(is_spam, score[rows])) for score in (log_odds, baseline))
    return LearnedRanking(log_odds, auc, before) if auc > before else None


class _Table:
    """Each review's own columns, and their means over its account and its product. Rows are made on demand."""

    def __init__(self, items: Sequence[Item], graph: ReviewGraph, scores: Sequence[Floats]) -> None:
        self.graph = graph
        age = graph.day - group_min(graph.product, graph.day, graph.n_products)[graph.product]
        sizes = graph.product_degree[graph.product], graph.account_degree[graph.account] == 1
        # There is no date among them: when moderators were at work says nothing about a review.
        columns = graph.active_days[graph.account], graph.stars_off, graph.stars, age, *sizes, *scores
        self.own = [np.nan_to_num(column).astype(np.float64) for column in columns]
        account_means = [group_mean(graph.account, column, graph.n_accounts).astype(np.float32) for column in self.own]
        self.by_account = np.column_stack([account_features(items, graph)[1], *account_means])
        self.by_product = np.column_stack([group_mean(graph.product, column, graph.n_products) for column in self.own])

    def rows(self, reviews: Indices) -> Floats:
        own = (column[reviews] for column in self.own)
        return np.column_stack(
            [*own, self.by_account[self.graph.account[reviews]], self.by_product[self.graph.product[reviews]]]
        )
