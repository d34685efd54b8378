"""The geometry of charts, in percentages of the plot, so that they fit any width without scaling their text."""

import math
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from chaffwall.classifiers.graph.rings.story import Day
from chaffwall.classifiers.ratings import Means

_MARGIN_DAYS = 3
_MOST_COLUMNS = 60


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


def by_period(days: Sequence[Day]) -> tuple[list[tuple[int, list[int]]], int]:
    """A ring's time line as evenly spaced counts with quiet days around them, and the days in each."""
    counts = {(date.fromisoformat(day.date) - date(1970, 1, 1)).days: day.reviews for day in days}
    first, last = min(counts) - _MARGIN_DAYS, max(counts) + _MARGIN_DAYS
    step = math.ceil((last - first + 1) / _MOST_COLUMNS)
    totals = dict.fromkeys(range(first, last + 1, step), 0)
    for day, reviews in counts.items():
        totals[day - (day - first) % step] += reviews
    return [(day, [total]) for day, total in totals.items()], step


def steps(history: Mapping[int, Means], series: str) -> str:
    """A polyline's points on a scale of one to five stars. A rating holds until the next, and the last for a day."""
    first, span = min(history), max(history) + 1 - min(history)
    edges = [100 * (day - first) / span for day in history] + [100]
    levels = zip(edges, edges[1:], (getattr(means, series) for means in history.values()), strict=False)
    return " ".join(f"{x:.2f},{25 * (5 - stars):.2f}" for *ends, stars in levels if stars for x in ends)
