"""The geometry of charts, in percentages of the plot, so that they fit any width without scaling their text."""

import math
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import accumulate
from operator import add
from typing import NamedTuple

from chaffwall.classifiers.graph.rings.story import Day
from chaffwall.services.graph.products import ProductDay

_MARGIN_DAYS = 3
_MOST_COLUMNS = 60
_NARROWEST_BAND = 2.5


class Segment(NamedTuple):
    y: float
    height: float


class Column(NamedTuple):
    x: float
    width: float
    segments: list[Segment]


class Columns(NamedTuple):
    top: int
    columns: list[Column]


def columns(stacks: Sequence[Sequence[int]]) -> Columns:
    """Stacked columns under a round, even top."""
    highest = max(1, *map(sum, stacks))
    unit = 10 ** int(math.log10(highest))
    top = next(
        int(step * unit) for step in (1.2, 1.6, 2, 3, 4, 6, 8, 10) if step * unit >= highest and not step * unit % 2
    )
    pitch = 100 / len(stacks)
    width = min(0.76 * pitch, 6)
    return Columns(
        top,
        [
            Column(
                round((place + 0.5) * pitch - width / 2, 3),
                round(width, 3),
                [
                    Segment(round(100 - 100 * reach / top, 3), round(100 * value / top, 3))
                    for value, reach in zip(stack, accumulate(stack), strict=True)
                ],
            )
            for place, stack in enumerate(stacks)
        ],
    )


def by_period(counts: Mapping[int, Sequence[int]]) -> tuple[list[tuple[int, list[int]]], int]:
    """Counts by day as evenly spaced periods with quiet days around them, and the days in each."""
    first, last = min(counts) - _MARGIN_DAYS, max(counts) + _MARGIN_DAYS
    step = math.ceil((last - first + 1) / _MOST_COLUMNS)
    totals = {day: [0] * len(counts[min(counts)]) for day in range(first, last + 1, step)}
    for day, more in counts.items():
        period = day - (day - first) % step
        totals[period] = list(map(add, totals[period], more))
    return list(totals.items()), step


def by_day(timeline: Sequence[Day]) -> dict[int, list[int]]:
    return {(date.fromisoformat(day.date) - date(1970, 1, 1)).days: [day.reviews] for day in timeline}


def band(timeline: Sequence[Day], first: int, days: int) -> tuple[float, float]:
    """Where a time line starts on a chart of these days, and its width: enough to be seen, however short it was."""
    own = by_day(timeline)
    start, width = 100 * (min(own) - first) / days, 100 * (max(own) + 1 - min(own)) / days
    shown = max(width, _NARROWEST_BAND)
    return round(min(max(start - (shown - width) / 2, 0), 100 - shown), 2), round(shown, 2)


def steps(history: Mapping[int, ProductDay], series: str, first: int, days: int) -> str:
    """A polyline's points on a scale of one to five stars. A rating holds until the next."""
    edges = [100 * (day - first) / days for day in history] + [100]
    levels = zip(edges, edges[1:], (getattr(day.means, series) for day in history.values()), strict=False)
    return " ".join(f"{x:.2f},{25 * (5 - stars):.2f}" for *ends, stars in levels if stars for x in ends)
