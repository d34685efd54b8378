"""The graph of accounts that reviewed one product within one period, kept as its two sparse factors."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chaffwall.classifiers.graph.ddf.counts import distinct_pairs
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.probability import Flags
from chaffwall.classifiers.ratings import is_praise


@dataclass(frozen=True)
class Company:
    """With B the account-by-(product, period) matrix, propagation is S (B W B' - its diagonal) S.

    The paper's matrix has an edge for each pair in a cell, so 10,000 reviews of one product make 50 million. Here they
    are 10,000 entries of B. W makes each cell speak with one voice, so a best-seller links its buyers only faintly.
    There are no self-loops: a seed's own features would give its label away, and teach nothing about its accomplices.
    """

    cells: csr_array  # B, over two grids of periods half a period apart, so that a boundary parts no close reviews
    weight: NDArray[np.float32]  # W, per cell
    scale: NDArray[np.float32]  # S, per account
    visits: csr_array  # B with a row for each visit, which is all that one account wrote about one product
    visitor: NDArray[np.int64]  # per visit, its account

    @classmethod
    def build(cls, graph: ReviewGraph, period_days: int) -> Self:
        dated = np.isfinite(graph.day)
        day = np.where(dated, graph.day - graph.day[dated].min(initial=np.inf), 0)
        # A critic is no neighbour of those who praise. Undated reviews share a period of their own.
        side = graph.product.astype(np.int64) * 2 + (np.isfinite(graph.stars) & ~is_praise(graph.stars))
        periods = [np.where(dated, (day + shift) // period_days + 1, 0) for shift in (0, period_days / 2)]
        span = 2 * int(periods[1].max(initial=0)) + 2
        keys, cell = np.unique(
            np.concatenate([side * span + 2 * period.astype(np.int64) + grid for grid, period in enumerate(periods)]),
            return_inverse=True,
        )
        account, cell, _ = distinct_pairs(np.tile(graph.account, 2), cell)
        ones, indices = np.ones(len(cell), np.float32), cell.astype(np.int32)
        new_account = np.diff(account, prepend=-1) != 0
        new_visit = new_account | (np.diff(keys[cell] // span // 2, prepend=-1) != 0)
        rows = np.r_[np.flatnonzero(new_visit), len(cell)].astype(np.int32)
        entries = np.bincount(account, minlength=graph.n_accounts)
        return cls(
            cells=csr_array((ones, indices, np.r_[0, entries.cumsum()].astype(np.int32))),
            weight=(0.5 / (np.bincount(cell) + 2)).astype(np.float32),
            scale=((entries / 2 + 3) ** -0.5).astype(np.float32),
            visits=csr_array((ones, indices, rows)),
            visitor=account[new_visit],
        )

    def propagate(self, values: NDArray[Any]) -> NDArray[Any]:
        """Multiply a vector by the propagation matrix, which is symmetric."""
        sent = values * self.scale
        received = self.cells @ (self.weight * (self.cells.T @ sent)) - (self.cells @ self.weight) * sent
        return np.asarray(received * self.scale)

    def messages(self, values: NDArray[Any]) -> NDArray[Any]:
        """What each visit hears from the other accounts. `propagate` is an account's scale times their sum."""
        sent = values * self.scale
        heard = self.visits @ (self.weight * (self.cells.T @ sent))
        return np.asarray(heard - (self.visits @ self.weight) * sent[self.visitor])

    def meets(self, witness: NDArray[Any]) -> Flags:
        """Whether each visit shares one period with other accounts whose weights as witnesses add up to 1."""
        most = np.maximum.reduceat((self.cells.T @ witness)[self.visits.indices], self.visits.indptr[:-1])
        return np.asarray(most - witness[self.visitor] >= 1)

    def products_shared_with(self, group: Flags) -> Indices:
        return np.bincount(self.visitor[self.meets(group)], minlength=len(group))

    def traced(self, sources: Indices, group: Flags) -> Indices:
        """Each member of the group without a source (-1) takes the highest among those whom it met, in turn."""
        account, cell = self.cells.nonzero()
        account, cell = account[group[account]], cell[group[account]]
        while True:
            of_cell, heard = np.full(self.cells.shape[1], -1), np.full(len(group), -1)
            np.maximum.at(of_cell, cell, sources[account])
            np.maximum.at(heard, account, of_cell[cell])
            if not ((sources < 0) & (heard >= 0)).any():
                return sources
            sources = np.where(sources < 0, heard, sources)
