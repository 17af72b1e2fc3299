"""Works out how much a decision flags, and what that catches."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from rulegen.metrics.counting.counts import ratio
from rulegen.metrics.figures.breakdown import Breakdown
from rulegen.metrics.figures.favourable import usual_outcome
from rulegen.metrics.figures.totals import Sums


class Flags(NamedTuple):
    """Describes the cases that are flagged: their outcome says that the event is expected.

    `amount_caught` is their share of the amount of all the events.
    """

    share: float | None
    recall: float | None
    precision: float | None
    event_rate: float | None  # of all the cases, and so the precision of flagging by chance
    amount_caught: float | None


def flags_of(parts: Sequence[Breakdown]) -> Flags | None:
    """Describe the flagged cases of some samples together, if those have events and classes."""
    if not all(p.event is not None and len(p.decision.attribute.type.outcomes) > 1 for p in parts):
        return None
    whole = reduce(Sums.plus, (part.whole.sums for part in parts))
    flagged = reduce(Sums.plus, (sums for part in parts for sums in _flagged(part)), Sums())
    return Flags(
        ratio(flagged.cases, whole.cases),
        ratio(flagged.events, whole.events),
        ratio(flagged.events, flagged.known),
        ratio(whole.events, whole.known),
        ratio(flagged.event_amount, whole.event_amount),
    )


def _flagged(breakdown: Breakdown) -> list[Sums]:
    """Add up the first of two classes or, for a named event, each unfavourable outcome."""
    sums = breakdown.outcome_sums(breakdown.groups)
    if breakdown.is_event_a_label:
        return [sums[breakdown.event]]
    unflagged = usual_outcome(breakdown), None
    return [each for outcome, each in sums.items() if outcome not in unflagged]
