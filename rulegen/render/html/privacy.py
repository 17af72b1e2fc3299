"""Decides which totals the report withholds, since they could give a customer's amount away."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from rulegen.metrics.figures.totals import Totals

FEWEST_ROWS = 10
# Within a total that is shown, the events or the other cases may be as few as this.
_FEWEST_OF_A_KIND = 3

_is_withholding = ContextVar("is_withholding", default=True)


@contextmanager
def withholding_nothing() -> Iterator[None]:
    """Show every total, to someone who has the table itself."""
    token = _is_withholding.set(False)
    try:
        yield
    finally:
        _is_withholding.reset(token)


def is_few(*sizes: float) -> bool:
    """Tell whether one of some groups has rows, but too few to show their total."""
    return _is_withholding.get() and any(0 < rows < FEWEST_ROWS for rows in sizes)


def withheld(sizes: Sequence[float], subtotals: Iterable[Sequence[int]] = ()) -> list[bool]:
    """Mark the parts with few rows, and as many more as keep those from being worked out.

    That could be done by taking the others from the whole, or from one of the `subtotals`.
    """
    marks = [is_few(size) for size in sizes]
    for parts in (*subtotals, range(len(sizes))):
        hidden = sum(sizes[at] for at in parts if marks[at])
        others = (at for at in parts if sizes[at] and not marks[at])
        if (
            is_few(hidden)
            and (smallest := min(others, key=sizes.__getitem__, default=None)) is not None
        ):
            marks[smallest] = True
    return marks


def size_for(totals: Totals, figure: str) -> float:
    """Give how many rows shield a figure of some cases, on the scale of `FEWEST_ROWS`."""
    if figure != "event_amount" or not totals.events or is_few(totals.rows):
        return totals.rows
    events = round(totals.rows * totals.events / totals.cases) or 1
    rarer = min(events, totals.rows - events) or totals.rows
    return min(totals.rows, rarer * FEWEST_ROWS / _FEWEST_OF_A_KIND)


def shown_total(totals: Totals, figure: str) -> float | None:
    """Give one of some cases' amounts, unless it is withheld."""
    amount: float | None = getattr(totals, figure)
    return None if is_few(size_for(totals, figure)) else amount
