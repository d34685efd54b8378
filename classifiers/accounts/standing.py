"""What the labels on an account's submissions say of the account."""

import math
from typing import Any, NamedTuple

# An account of which nothing is known counts as if one of ten such were fake.
_PRIOR_SPAM, _PRIOR_HAM = 0.2, 1.8
_MOST_AGAINST, _MOST_IN_FAVOUR = 3.0, 2.5  # in log odds


class AccountStanding(NamedTuple):
    """How many of its submissions have each label: numbers for one account, or arrays for many."""

    spam: Any = 0
    ham: Any = 0

    @property
    def is_suspect(self) -> Any:
        return self.spam > self.ham

    @property
    def is_habitual_spammer(self) -> Any:
        return (self.spam >= 3) & (self.spam > 4 * self.ham)

    @property
    def is_reliable(self) -> Any:
        return self.ham > 3 * self.spam

    def is_fraud(self, written: Any) -> Any:
        """One label says little of an account that has `written` many reviews."""
        return self.is_suspect & ((self.spam >= 2) | (2 * self.spam >= written))

    def is_cleared(self, written: Any) -> Any:
        return (self.spam == 0) & (self.ham > 0) & (2 * self.ham >= written)

    @property
    def risk(self) -> Any:
        return (self.spam + _PRIOR_SPAM) / (self.spam + self.ham + _PRIOR_SPAM + _PRIOR_HAM)

    @property
    def shift(self) -> float:
        """What one account's record adds to the log odds that its next submission is spam."""
        if self.is_suspect:
            return min(_MOST_AGAINST, math.log((1 + 2 * self.spam) / (1 + self.ham)))
        return -min(_MOST_IN_FAVOUR, math.log((1 + self.ham) / (1 + self.spam))) if self.is_reliable else 0.0
