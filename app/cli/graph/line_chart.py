"""The geometry of a line chart, for a template to draw as SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

LEFT, RIGHT, TOP, BOTTOM = 52, 464, 10, 230
MOST_TICKS = 6


@dataclass(frozen=True, slots=True)
class LineChart:
    title: str
    x_name: str
    x_ticks: list[tuple[float, str]]  # position and label
    y_ticks: list[tuple[float, str]]
    lines: dict[str, str]  # each series' SVG points
    summary: str  # for those who cannot see it

    @classmethod
    def of(cls, title: str, x_name: str, x: Sequence[float], series: Mapping[str, Sequence[float]]) -> Self:
        x_ticks = round_ticks(x)
        y_ticks = round_ticks([value for values in series.values() for value in values])

        def across(value: float) -> float:
            return round(LEFT + (RIGHT - LEFT) * (value - x_ticks[0]) / (x_ticks[-1] - x_ticks[0]), 1)

        def down(value: float) -> float:
            return round(BOTTOM - (BOTTOM - TOP) * (value - y_ticks[0]) / (y_ticks[-1] - y_ticks[0]), 1)

        lines = {}
        for name, values in series.items():
            points = [f"{across(a)},{down(b)}" for a, b in zip(x, values, strict=True)]
            lines[name] = " ".join(points * 2 if len(points) == 1 else points)  # a lone point is drawn as a dot
        return cls(
            title,
            x_name,
            [(across(tick), f"{tick:g}") for tick in x_ticks],
            [(down(tick), f"{tick:g}") for tick in y_ticks],
            lines,
            "; ".join(f"{name} from {values[0]:.3g} to {values[-1]:.3g}" for name, values in series.items()),
        )


def round_ticks(values: Sequence[float]) -> list[float]:
    """Two or more round numbers, evenly spaced, that enclose 0 and the values."""
    low, high = min(0, *values), max(0, *values)
    if high - low < 1e-9:
        return [0, 1]
    power = 10.0 ** math.floor(math.log10((high - low) / MOST_TICKS))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power * MOST_TICKS >= high - low)
    return [index * step for index in range(math.floor(low / step + 1e-3), math.ceil(high / step - 1e-3) + 1)]
