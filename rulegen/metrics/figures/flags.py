"""Works out how much a decision between two classes flags, and what that catches."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from rulegen.metrics.counting.counts import ratio
from rulegen.metrics.figures.breakdown import Breakdown
from rulegen.metrics.figures.totals import Sums


class Flags(NamedTuple):
    """Describes the cases that are given the first class, which are said to be flagged.

    `amount_caught` is their share of the amount of all the cases that truly have that class.
    """

    share: float | None
    recall: float | None
    precision: float | None
    event_rate: float | None  # of all the cases, and so the precision of flagging by chance
    amount_caught: float | None


def flags_of(parts: Sequence[Breakdown]) -> Flags | None:
    """Describe the flagged cases of some samples together, if they are labelled."""
    if not all(part.is_event_a_label for part in parts):
        return None
    whole = reduce(Sums.plus, (part.whole.sums for part in parts))
    flagged = reduce(Sums.plus, (part.outcome_sums(part.groups)[part.event] for part in parts))
    return Flags(
        ratio(flagged.cases, whole.cases),
        ratio(flagged.events, whole.events),
        ratio(flagged.events, flagged.known),
        ratio(whole.events, whole.known),
        ratio(flagged.event_amount, whole.event_amount),
    )
