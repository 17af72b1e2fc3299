"""A scorecard of 40 rules, beside the same sum written by hand."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

import rulegen
from benchmarks.timing import best_seconds, duration, print_table

_BANDS = (-1.0, -0.3, 0.4, 1.1, np.inf)
_ATTRIBUTES = 10

# An attribute, the bounds of one of its bands, and the points for it.
_Band = tuple[str, float, float, float]


def main() -> None:
    print_table(("Work", "rulegen", "Peer", "Peer's time", "Times as fast"), _rows())


def _rows() -> Iterator[tuple[Any, ...]]:
    random = np.random.default_rng(0)
    for unit, decimals in (("whole points", 0), ("cents", 2)):
        bands = [
            (f"x{at}", low, high, float(round(random.uniform(-50, 50), decimals)))
            for at in range(_ATTRIBUTES)
            for low, high in pairwise(_BANDS)
        ]
        rules = rulegen.parse(_text(bands))
        for rows in (1_000, 1_000_000):
            columns = {f"x{at}": random.normal(size=rows) for at in range(_ATTRIBUTES)}
            frame = pl.DataFrame(columns)
            ours = best_seconds(lambda rules=rules, frame=frame: rules.score(frame), repeat=9)
            for peer, run in _peers(bands, columns, frame).items():
                assert np.array_equal(rules.score(frame)["points_outcome"], run())
                theirs = best_seconds(run, repeat=9)
                work = f"{unit}, {rows:,} rows"
                yield work, duration(ours), peer, duration(theirs), f"{theirs / ours:.2f}"


def _text(bands: list[_Band]) -> str:
    lines = [f"input x{at}: number" for at in range(_ATTRIBUTES)]
    lines += ["decide sum points: number", "always 600"]
    for name, low, high, points in bands:
        upper = f" and {name} < {high}" if np.isfinite(high) else ""
        lines.append(f"if {name} >= {low}{upper} then {points}")
    return "\n".join(lines)


def _peers(
    bands: list[_Band], columns: dict[str, Any], frame: pl.DataFrame
) -> dict[str, Callable[[], Any]]:
    def within(column: Any, low: float, high: float) -> Any:
        return (column >= low) & (column < high) if np.isfinite(high) else column >= low

    def in_numpy(share: Callable[[Any, float], Any]) -> Any:
        total = np.full(len(frame), 600.0)
        for name, low, high, points in bands:
            total += share(within(columns[name], low, high), points)
        return total

    total = pl.lit(600.0)
    for name, low, high, points in bands:
        total += pl.when(within(pl.col(name), low, high)).then(points).otherwise(0.0)
    return {
        "NumPy, `where`": lambda: in_numpy(lambda mask, points: np.where(mask, points, 0.0)),
        "NumPy, mask times points": lambda: in_numpy(np.multiply),
        "Polars": lambda: frame.lazy().select(total).collect().to_series(),
    }


if __name__ == "__main__":
    main()
