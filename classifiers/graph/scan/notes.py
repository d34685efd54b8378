"""What a scan hands to `online.assess_arrival`, which describes the beliefs' shape."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from chaffwall.classifiers.graph.review_graph import Floats, Mask
from chaffwall.classifiers.graph.scan.bursts import usual_pace
from chaffwall.classifiers.graph.scan.scoring import Scan

DOUBT = 1  # reviews without any lean that are counted in with each account's and product's own


def account_beliefs(scan: Scan) -> Iterator[dict[str, Any]]:
    """One for each account, in order."""
    graph = scan.graph
    beyond = _beyond_own(scan) - _product_leans(scan)[graph.product]
    leans = np.bincount(graph.account, beyond, graph.n_accounts) / (graph.account_degree + DOUBT)
    accused = np.flatnonzero((scan.review_ring >= 0) & scan.suspect)
    ring_of = dict(zip(graph.account[accused].tolist(), scan.review_ring[accused].tolist(), strict=True))
    for account, (lean, score) in enumerate(zip(leans.tolist(), scan.account_score.tolist(), strict=True)):
        belief: dict[str, Any] = {"lean": round(lean, 2), "risk": round(score, 3)}
        if scan.ddf:
            belief["ddf"] = round(float(scan.ddf.risk[account]), 3)
            if scan.ddf.flagged[account]:
                belief["hold"] = ["ddf", scan.ddf.reason(account)]
        if account in ring_of:
            belief["hold"] = ["graph", scan.rings[ring_of[account]].describe_member()]
        yield belief


def product_beliefs(scan: Scan, today: float, passed: Mask | None = None) -> Iterator[dict[str, Any]]:
    """One for each product, in order. A rush that moderators have `passed` this week counts as the usual pace."""
    graph = scan.graph
    paces = usual_pace(graph, np.arange(graph.n_products), np.full(graph.n_products, today))
    if passed is not None:
        this_week = passed & (graph.day > today - 7)
        paces = np.maximum(paces, np.bincount(graph.product[this_week], minlength=graph.n_products) / 7)
    for lean, pace in zip(_product_leans(scan).tolist(), paces.tolist(), strict=True):
        yield {"lean": round(lean, 2), "pace": round(pace, 2)}


def _beyond_own(scan: Scan) -> Floats:
    return scan.ranking_log_odds - scan.own_log_odds


def _product_leans(scan: Scan) -> Floats:
    graph = scan.graph
    return np.asarray(np.bincount(graph.product, _beyond_own(scan), graph.n_products) / (graph.product_degree + DOUBT))
