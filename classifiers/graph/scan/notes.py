"""What a scan notes of each account and product, for the reviews that arrive before the next one."""

from collections.abc import Iterator

import numpy as np

from chaffwall.classifiers.graph.arrival.opinion import AccountNote, ProductNote
from chaffwall.classifiers.graph.scan.scoring import Scan
from chaffwall.classifiers.item import Reason
from chaffwall.classifiers.probability import Floats

DOUBT = 1  # reviews without any shift that are counted in with each account's and product's own


def account_notes(scan: Scan) -> Iterator[AccountNote]:
    """One for each account, in order."""
    graph = scan.graph
    beyond = scan.shift - _product_shifts(scan)[graph.product]
    shifts = np.bincount(graph.account, beyond, graph.n_accounts) / (graph.account_degree + DOUBT)
    for account, (shift, score) in enumerate(zip(shifts.tolist(), scan.account_score.tolist(), strict=True)):
        ddf = round(float(scan.ddf.risk[account]), 3) if scan.ddf else None
        hold = Reason("ddf", scan.ddf.reason(account)) if scan.ddf and scan.ddf.flagged[account] else None
        if account in scan.ring_of:
            hold = Reason("graph", scan.group_reasons[scan.ring_of[account]])
        yield AccountNote(round(shift, 2), round(score, 3), ddf, hold)


def product_notes(scan: Scan, today: float) -> Iterator[ProductNote]:
    """One for each product, in order. Its pace is that of the last week or the last four, without suspect reviews."""
    graph = scan.graph
    week, month = (
        np.bincount(graph.product[~scan.suspect & (graph.day > today - days)], minlength=graph.n_products) / days
        for days in (7, 28)
    )
    paces = np.maximum(week, month)
    for shift, pace in zip(_product_shifts(scan).tolist(), paces.tolist(), strict=True):
        yield ProductNote(round(shift, 2), round(pace, 2))


def _product_shifts(scan: Scan) -> Floats:
    graph = scan.graph
    return np.asarray(np.bincount(graph.product, scan.shift, graph.n_products) / (graph.product_degree + DOUBT))
