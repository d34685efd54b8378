"""The graph of accounts that reviewed one product within one period, kept as its two sparse factors."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifiers.graph.ddf.activity import distinct_pairs
from classifiers.graph.review_graph import ReviewGraph


@dataclass(frozen=True)
class Neighbours:
    """With B the account-by-(product, period) matrix, propagation is S (B W B' - its diagonal) S.

    The paper's matrix has an edge for each pair in a cell, so 10,000 reviews of one product make 50 million. Here they
    are 10,000 entries of B. W makes each cell speak with one voice, so a best-seller links its buyers only faintly.
    There are no self-loops: a seed's own features would give its label away, and teach nothing about its accomplices.
    """

    cells: csr_array  # B, over two grids of periods half a period apart, so that a boundary parts no close reviews
    weight: NDArray[np.float32]  # W, per cell
    scale: NDArray[np.float32]  # S, per account
    product: NDArray[np.int64]  # per cell

    @classmethod
    def build(cls, graph: ReviewGraph, period_days: int) -> Self:
        dated = np.isfinite(graph.day)
        day = np.where(dated, graph.day - graph.day[dated].min(initial=np.inf), 0)
        # A critic is no neighbour of those who praise. Undated reviews share a period of their own.
        side = graph.product.astype(np.int64) * 2 + (graph.stars <= 3)
        periods = [np.where(dated, (day + shift) // period_days + 1, 0) for shift in (0, period_days / 2)]
        span = 2 * int(periods[1].max(initial=0)) + 2
        keys, cell = np.unique(
            np.concatenate([side * span + 2 * period.astype(np.int64) + grid for grid, period in enumerate(periods)]),
            return_inverse=True,
        )
        account, cell, _ = distinct_pairs(np.tile(graph.account, 2), cell)
        cells = csr_array((np.ones(len(cell), np.float32), (account, cell)), shape=(graph.n_accounts, len(keys)))
        size, degree = np.bincount(cell), np.bincount(account, minlength=graph.n_accounts) / 2
        return cls(
            cells, (0.5 / (size + 2)).astype(np.float32), ((degree + 3) ** -0.5).astype(np.float32), keys // span // 2
        )

    def propagate(self, values: NDArray[Any]) -> NDArray[Any]:
        """Multiply a vector by the propagation matrix, which is symmetric."""
        sent = values * self.scale
        received = self.cells @ (self.weight * (self.cells.T @ sent)) - (self.cells @ self.weight) * sent
        return np.asarray(received * self.scale)

    def messages(self, values: NDArray[Any]) -> NDArray[Any]:
        """The terms of `propagate` before the receiver's scale: one for each entry of B, in row order."""
        sent = values * self.scale
        cell = self.cells.indices
        return np.asarray(self.weight[cell] * ((self.cells.T @ sent)[cell] - sent[self.entry_accounts()]))

    def entry_accounts(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.scale)), np.diff(self.cells.indptr))

    def products_shared_with(self, group: NDArray[np.bool_]) -> NDArray[np.intp]:
        """Per account, the products on which it shares a period with another member of the group."""
        account, cell = self.entry_accounts(), self.cells.indices
        met = (self.cells.T @ group.astype(np.float32))[cell] > group[account]
        return np.bincount(distinct_pairs(account[met], self.product[cell[met]])[0], minlength=len(group))
