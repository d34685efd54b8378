"""DDF: find camouflaged accounts by the company that they keep.

From "Camouflage is NOT easy: Uncovering adversarial fraudsters in large online app review platform". Rules and
moderators' labels give seeds; a graph convolutional network learns what a seed's neighbourhood looks like; and the
accounts that it is surest of become seeds for the next round.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from chaffwall.classifiers.graph.ddf.company import Company
from chaffwall.classifiers.graph.ddf.expansion import expand
from chaffwall.classifiers.graph.ddf.features import account_features
from chaffwall.classifiers.graph.ddf.seeds import find_seeds
from chaffwall.classifiers.graph.ddf.settings import DdfSettings
from chaffwall.classifiers.graph.grouping import Indices
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.rings.ties import Tie
from chaffwall.classifiers.graph.wording import counted
from chaffwall.classifiers.item import Item, Progress, no_progress
from chaffwall.classifiers.probability import Flags, Floats

__all__ = ["DdfResult", "DdfSettings", "detect"]

_DEFAULTS = DdfSettings()


@dataclass(frozen=True)
class DdfResult:
    """Each array has one entry per account."""

    risk: Floats  # a rank, not a probability: 1 for a seed, over 0.5 if flagged, 0 if cleared
    is_seed: Flags
    flagged: Flags  # the seeds, and the accounts found from them
    shared_products: Indices  # those that it reviewed within a period of another flagged account
    seed_evidence: Mapping[int, str]
    rests_on: Indices  # the account whose label led to its being flagged, or -1

    def reason(self, account: int) -> str:
        """The evidence against an account, for a moderator; empty if it is not flagged."""
        if self.is_seed[account]:
            return self.seed_evidence[account]
        if not self.flagged[account]:
            return ""
        shared = counted(self.shared_products[account], "product")
        return f"Shares {shared} or other ties with suspected fraudsters, more closely than chance explains"


def detect(
    items: Sequence[Item],
    graph: ReviewGraph,
    *,
    known: Mapping[int, bool],
    ties: Sequence[Tie] = (),
    settings: DdfSettings = _DEFAULTS,
    seed: int = 0,
    progress: Progress = no_progress,
) -> DdfResult | None:
    """Score every account, or abstain with `None` where there are no seeds.

    `items` line up with the graph's reviews. `known` holds moderators' labels by account number, true for fraud; an
    account that they cleared is never a seed and never flagged.
    """
    evidence = {account: why for account, why in find_seeds(items, graph, settings).items() if account not in known}
    labelled = [account for account in known if known[account]]
    evidence |= dict.fromkeys(labelled, "A moderator marked this account's reviews as spam")
    if not evidence:
        return None

    is_seed, is_cleared = np.zeros((2, graph.n_accounts), np.bool_)
    is_seed[list(evidence)] = True
    is_cleared[[account for account in known if not known[account]]] = True
    company = Company.build(_with_ties(graph, ties), settings.period_days)
    _, features = account_features(items, graph)
    log_odds, flagged = expand(features, company, is_seed, is_cleared, settings, np.random.default_rng(seed), progress)
    risk = (flagged + expit(log_odds).clip(0.001, 0.999)) / 2
    risk[is_seed], risk[is_cleared] = 1, 0
    sources = np.where(is_seed, graph.n_accounts, -1)  # a seed of the rules outranks any that rests on a label
    sources[labelled] = labelled
    rests_on = company.traced(sources, flagged)
    rests_on[rests_on == graph.n_accounts] = -1
    return DdfResult(risk, is_seed, flagged, company.products_shared_with(flagged), evidence, rests_on)


def _with_ties(graph: ReviewGraph, ties: Sequence[Tie]) -> ReviewGraph:
    """Accounts that share a device, a network or an address meet as if they had all reviewed one more product."""
    circles = list(dict.fromkeys(tuple(np.unique(graph.account[tie.reviews]).tolist()) for tie in ties))
    account = np.array([account for circle in circles for account in circle], np.int32)
    product = np.repeat(np.arange(len(circles), dtype=np.int32) + graph.n_products, list(map(len, circles)))
    blank = np.full(len(account), np.nan)
    meetings = ReviewGraph(account, product, blank, blank, account < 0, 0, graph.n_products + len(circles))
    return graph.joined(meetings) if circles else graph
