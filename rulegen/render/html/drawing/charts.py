"""Describes a line chart of the report as data, in shares of its width and height."""

from collections.abc import Callable, Sequence
from math import ceil, floor, log10
from typing import NamedTuple

Point = tuple[float, float]
Tick = tuple[float, str]

_TICKS = 5
SHARE_TICKS = [(tick / _TICKS, f"{tick / _TICKS:.0%}") for tick in range(_TICKS + 1)]


class Series(NamedTuple):
    """Holds one line's points, its name in the legend, and its CSS classes."""

    name: str
    points: Sequence[Point]
    style: str


class Chart(NamedTuple):
    """Holds a chart whose points and ticks run from 0 to 1. A `mark` is a point that is ringed."""

    series: Sequence[Series]
    y_title: str
    y_ticks: Sequence[Tick]
    x_title: str
    x_ticks: Sequence[Tick]
    mark: Point | None


def line_chart(
    series: Sequence[Series],
    y_title: str,
    format: Callable[[float], str],
    x_title: str,
    x_ticks: Sequence[Tick] = SHARE_TICKS,
    mark: Point | None = None,
) -> Chart:
    """Scale the lines to round numbers that take in 0 and every point."""
    heights = [0.0, *(y for each in series for _, y in each.points)]
    least = (max(heights) - min(heights) or 1) / _TICKS
    step = next(s for m in (1, 2, 5, 10) if (s := m * 10.0 ** floor(log10(least))) >= least * 0.999)
    low = floor(round(min(heights) / step, 9))
    steps = ceil(round(max(heights) / step, 9)) - low or 1

    def scaled(point: Point) -> Point:
        return point[0], (point[1] / step - low) / steps

    return Chart(
        [each._replace(points=list(map(scaled, each.points))) for each in series],
        y_title,
        [(at / steps, format((low + at) * step)) for at in range(steps + 1)],
        x_title,
        x_ticks,
        mark and scaled(mark),
    )


def percent_tick(share: float) -> str:
    return f"{100 * share:g}%"


def amount_tick(amount: float) -> str:
    """Format a round amount briefly, as `20k` or `1.5M`."""
    units = ((1e9, "bn"), (1e6, "M"), (1e3, "k"))
    size, suffix = next((unit for unit in units if abs(amount) >= unit[0]), (1, ""))
    return f"{amount / size:g}{suffix}"
