"""What each key may still send to this worker. A surge passes at full speed, and a flood that lasts is slowed."""

from dataclasses import dataclass

from chaffwall.classifiers.durations import HOUR
from chaffwall.errors import TooFast


@dataclass(slots=True)
class _Allowance:
    this_second: float
    this_hour: float
    at: float


class Allowances:
    """Two token buckets for each key."""

    def __init__(self, a_second: int, an_hour: int) -> None:
        self._a_second, self._an_hour = a_second, an_hour
        self._left: dict[str, _Allowance] = {}

    def take_request(self, actor: str, now: float) -> None:
        left = self._left.get(actor) or self._left.setdefault(actor, _Allowance(self._a_second, self._an_hour, now))
        passed, left.at = now - left.at, now
        left.this_second = min(left.this_second + passed * self._a_second, self._a_second)
        left.this_hour = min(left.this_hour + passed * self._an_hour / HOUR, self._an_hour)
        if left.this_second < 1:
            raise TooFast(f"This key may send {self._a_second:,} requests a second.")
        if left.this_hour < 1:
            raise TooFast(f"This key may send {self._an_hour:,} requests or records an hour.")
        left.this_second -= 1
        left.this_hour -= 1

    def take_batch(self, actor: str, records: int) -> None:
        """After its request was let in. It may overdraw, or a large batch would never pass."""
        self._left[actor].this_hour -= max(records - 1, 0)
