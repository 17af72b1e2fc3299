"""Counts each value of a number decision, and puts those counts in order."""

from collections.abc import Mapping, Sequence

import numpy as np

from rulegen.metrics.counting.counts import EVENTS, NumberCounts, Tally
from rulegen.metrics.counting.grouping import Coded, Grouping, distinct_numbers
from rulegen.model.columns import Numbers
from rulegen.model.types import Value

_PLACES = 9  # values that agree to so many decimals are tied


def count_values(
    values: Numbers, event: Coded | None, addends: Mapping[str, Numbers]
) -> NumberCounts:
    """Add up the `addends` for each value and event."""
    codes, numbers = distinct_numbers(values)
    (at_value, at_event), sums = Grouping(Coded(codes, range(len(numbers))), event).sums(addends)
    sums["rows"] = sums["rows"].astype(np.min_scalar_type(int(sums["rows"].max(initial=0))))
    return NumberCounts(numbers[at_value], at_event.astype(np.int8), sums)


def counts_of_values(tallies: Mapping[tuple[Value, ...], Tally]) -> NumberCounts:
    """Arrange the tally of each value and event as arrays."""
    values = np.array([value for value, _ in tallies], dtype=float)
    events = np.array([EVENTS.index(event) for _, event in tallies], dtype=np.int8)
    columns = np.array(list(tallies.values()), dtype=float).reshape(-1, len(Tally._fields)).T
    return NumberCounts(values, events, dict(zip(Tally._fields, columns, strict=True)))


def in_order(parts: Sequence[NumberCounts]) -> NumberCounts:
    """Join the counts of several batches, with the values rising and NaN last."""
    values = np.concatenate([part.values for part in parts])
    with np.errstate(all="ignore"):
        rounded = values.round(_PLACES)
    np.copyto(values, rounded, where=np.isfinite(rounded))
    del rounded
    order = values.argsort()
    values = values[order]
    events = np.concatenate([part.events for part in parts])[order]
    sums = {name: np.concatenate([p.sums[name] for p in parts])[order] for name in parts[0].sums}
    return NumberCounts(values, events, sums)
