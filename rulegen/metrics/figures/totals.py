"""Adds up the cases, events and money of any part of the counts, beside those of the whole."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from math import sqrt
from operator import add
from typing import NamedTuple

from rulegen.metrics.counting.counts import Group, Key, Tally, effective_size, finite, ratio
from rulegen.metrics.sample import Sample

_Z = 1.959963984540054  # 95% of a normal distribution is within so many standard deviations

Cells = Iterable[tuple[Group, Tally]]


class Totals(NamedTuple):
    """Describes some cases. A figure is None if it was not asked for, or cannot be known.

    `event_rate` is among the cases whose event is known, and is very likely from `event_rate_low`
    to `event_rate_high`. `event_lift` is that rate over the whole's, and `event_share` is the share
    of all the events that are here. `mean` is that of a number decision.
    """

    rows: int
    cases: float
    share: float | None
    events: float | None
    event_rate: float | None
    event_rate_low: float | None
    event_rate_high: float | None
    event_lift: float | None
    event_share: float | None
    amount: float | None
    event_amount: float | None
    profit: float | None
    mean: float | None


class Sums(NamedTuple):
    """Holds the sums behind `Totals`. `squares` are of the weights of the `known` events."""

    rows: int = 0
    cases: float = 0.0
    known: float = 0.0
    squares: float = 0.0
    events: float = 0.0
    amount: float = 0.0
    event_amount: float = 0.0
    profit: float = 0.0
    with_outcome: float = 0.0
    total: float = 0.0

    def plus(self, other: "Sums") -> "Sums":
        return Sums._make(map(add, self, other))


def sums_of(cells: Cells) -> Sums:
    found = Sums()
    for group, tally in cells:
        is_known = group.event is not None
        own = Sums(
            rows=tally.rows,
            cases=tally.weight,
            known=tally.weight * is_known,
            squares=tally.squares * is_known,
            events=tally.weight if group.event else 0.0,
            amount=tally.amount,
            event_amount=tally.amount if group.event else 0.0,
            profit=tally.profit,
            with_outcome=tally.weight * (group.outcome is not None),
            total=tally.total,
        )
        found = found.plus(own)
    return found


def added_by(parts: Iterable[tuple[Key, Sums]]) -> dict[Key, Sums]:
    """Add up the sums that share a key."""
    found: dict[Key, Sums] = {}
    for key, sums in parts:
        found[key] = found.get(key, Sums()).plus(sums)
    return found


@dataclass(frozen=True)
class Whole:
    """Holds the sums of all the cases, and says which of them were asked for."""

    sums: Sums
    has_event: bool = False
    has_amount: bool = False
    has_profit: bool = False
    has_mean: bool = False

    @classmethod
    def asked_by(cls, sample: Sample, sums: Sums) -> "Whole":
        return cls(sums, bool(sample.event), bool(sample.amount), bool(sample.profit))

    def totals(self, part: Sums) -> Totals:
        """Describe a part of the cases."""
        whole, rate = self.sums, ratio(part.events, part.known)
        usual = ratio(whole.events, whole.known)
        size = effective_size(part.known, part.squares)
        low, high = wilson_interval(rate, size) if rate is not None and size else (None, None)
        return Totals(
            rows=part.rows,
            cases=part.cases,
            share=ratio(part.cases, whole.cases),
            events=part.events if self.has_event else None,
            event_rate=rate,
            event_rate_low=low,
            event_rate_high=high,
            event_lift=rate / usual if rate is not None and usual else None,
            event_share=ratio(part.events, whole.events),
            amount=finite(part.amount) if self.has_amount else None,
            event_amount=finite(part.event_amount) if self.has_amount and self.has_event else None,
            profit=finite(part.profit) if self.has_profit else None,
            mean=finite(ratio(part.total, part.with_outcome)) if self.has_mean else None,
        )

    def running(self, parts: Iterable[Sums]) -> tuple[Totals, ...]:
        """Describe each part together with those before it."""
        return tuple(map(self.totals, accumulate(parts, Sums.plus)))


def wilson_interval(rate: float, size: float) -> tuple[float, float]:
    """Give Wilson's 95% interval for a rate that was seen in a sample of this size."""
    pull = _Z * _Z / size
    centre, reach = rate + pull / 2, sqrt(pull * (max(rate * (1 - rate), 0) + pull / 4))
    low, high = (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
    return max(low, 0.0) if rate > 0 else 0.0, min(high, 1.0) if rate < 1 else 1.0
