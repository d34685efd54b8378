"""Greedy peeling for a dense block of accounts and products (Charikar, APPROX 2000)."""

from heapq import heapify, heappop, heappush

import numpy as np

from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.probability import Flags, Floats


def densest_block(account: Indices, product: Indices, weight: Floats, n_accounts: int) -> tuple[Flags, Flags, float]:
    """The accounts, the products and the density of the densest set met while removing the lightest node.

    Each edge weighs `weight[product]`, and density is edge weight per node. Ties go to accounts, then the earliest.
    """
    in_accounts, in_products = np.zeros(n_accounts, bool), np.zeros(len(weight), bool)
    accounts, products = np.arange(n_accounts), np.arange(len(weight))
    # Nodes lighter than the density would go first, each raising it, so they can all go at once.
    while True:
        account_load = np.bincount(account, weight[product], len(accounts))
        product_load = np.bincount(product, minlength=len(products)) * weight
        total = float(product_load.sum())
        floor = total / (np.count_nonzero(account_load) + np.count_nonzero(product_load)) - 1e-12
        heavy_accounts, heavy_products = account_load >= floor, product_load >= floor
        kept = np.flatnonzero(heavy_accounts[account] & heavy_products[product])
        # Once a pass removes little, the heap is quicker. Where that is changes no result.
        if len(kept) > 0.95 * len(account) and heavy_accounts.mean() > 0.9 and heavy_products.mean() > 0.9:
            break
        account, product = (heavy_accounts.cumsum() - 1)[account[kept]], (heavy_products.cumsum() - 1)[product[kept]]
        accounts, products, weight = accounts[heavy_accounts], products[heavy_products], weight[heavy_products]

    load = np.concatenate([account_load, product_load])
    ends = np.concatenate([account, product + len(accounts)])
    start = np.concatenate([[0], np.bincount(ends, minlength=len(load)).cumsum()])
    neighbour = np.roll(ends, len(account))[np.argsort(ends, kind="stable")]
    factor = np.concatenate([np.ones(len(accounts)), weight])
    peeled, density = _peel(total, load.tolist(), start.tolist(), neighbour.tolist(), factor.tolist())
    inside = np.ones(len(load), bool)
    inside[peeled] = False
    in_accounts[accounts], in_products[products] = inside[: len(accounts)], inside[len(accounts) :]
    return in_accounts, in_products, density


def _peel(
    total: float, load: list[float], start: list[int], neighbour: list[int], factor: list[float]
) -> tuple[list[int], float]:
    """The nodes removed on the way to the densest set, and its density. An edge weighs its ends' factors' product."""
    n = len(load)
    heap = [(load[node], node) for node in range(n)]
    heapify(heap)
    present = [True] * n
    peeled: list[int] = []
    best_density, best_step = 0.0, 0
    while len(peeled) < n:
        lightest, node = heappop(heap)
        if not present[node]:
            continue
        density = total / (n - len(peeled))
        if density > best_density + 1e-12:
            best_density, best_step = density, len(peeled)
        present[node] = False
        peeled.append(node)
        total -= lightest
        for other in neighbour[start[node] : start[node + 1]]:
            if present[other]:
                load[other] -= factor[node] * factor[other]
                heappush(heap, (load[other], other))
    return peeled[:best_step], best_density
