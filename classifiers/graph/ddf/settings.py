"""What an operator can choose about DDF."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class DdfSettings:
    """A seed posts on `consecutive_days` days running and, that month, uses `devices` devices or posts `copies` copies.

    `DdfSettings(copies=None, extreme_share=0)` is the paper's seed rule.
    """

    consecutive_days: int = 7
    devices: int = 20
    copies: int | None = 15  # near copies of a text; this finds seeds on a site that sends no device ids
    extreme_share: float = 0.9  # of a seed's ratings that month are one or five stars; keen customers' vary
    period_days: int = 14  # accounts are neighbours if they review one product within one period
    shared_products: int = 2  # on which an account must have met flagged accounts before it can be flagged
    precision_floor: float = 0.9  # for each round, on a cautious estimate: simulations then reach about 0.99
    rounds: int = 12
