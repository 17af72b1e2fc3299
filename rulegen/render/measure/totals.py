"""Words the cases, events and money of a part of the rows, for `measure` and `diff`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from rulegen.metrics.figures.totals import Totals
from rulegen.support.formatting import UNKNOWN, amount, decimal, percent, quantity, table

Columns = dict[str, Callable[[Totals], str]]

SIZE: Columns = {"cases": lambda t: amount(t.cases), "share": lambda t: percent(t.share)}
_MONEY = ("amount", "event_amount", "profit")
_RUNNING_KEYS = ("cases", "share", "events", "event_rate", "event_share", *_MONEY)


def describe_interval(totals: Totals) -> str:
    """Give the range in which the event rate very likely lies: `4.8% to 5.7%`."""
    if totals.event_rate_low is None:
        return UNKNOWN
    return f"{percent(totals.event_rate_low)} to {percent(totals.event_rate_high)}"


def event_columns(like: Totals, noun: str = "events") -> Columns:
    """Give the columns about events, if totals `like` these have any. `noun` is their name."""
    if like.events is None:
        return {}
    return {
        # A class may be named like another column.
        f"{noun} ": lambda t: amount(t.events or 0),
        "rate": lambda t: percent(t.event_rate),
        "95% interval": describe_interval,
        "lift": lambda t: decimal(t.event_lift),
    }


def money_columns(like: Totals, fields: Iterable[str] = ("amount", "event_amount")) -> Columns:
    """Give a column for each of the sums of money that totals `like` these have."""

    def column(field: str) -> Callable[[Totals], str]:
        return lambda totals: quantity(getattr(totals, field))

    return {f.replace("_", " "): column(f) for f in fields if getattr(like, f) is not None}


def all_columns(like: Totals, noun: str = "events") -> Columns:
    return SIZE | event_columns(like, noun) | money_columns(like, _MONEY)


def totals_table(
    header: Sequence[str],
    rows: Iterable[tuple[Sequence[str], *tuple[Totals, ...]]],
    *columns: Columns,
) -> str:
    """Lay out rows of names and then totals, each of which fills one of the sets of `columns`."""
    titles = [title.rstrip(" ") for each in columns for title in each]
    lines = (
        [
            *names,
            *(cell(t) for t, own in zip(totals, columns, strict=False) for cell in own.values()),
        ]
        for names, *totals in rows
    )
    return table([*header, *titles], lines, "<" * len(header))


def totals_json(totals: Totals | None, *left_out: str) -> dict[str, Any]:
    """Give every figure by its name, as null where there are no totals."""
    found: Mapping[str, Any] = totals._asdict() if totals else dict.fromkeys(Totals._fields)
    return {key: value for key, value in found.items() if key not in left_out}


def running_json(totals: Totals | None) -> dict[str, Any]:
    return {f"running_{key}": getattr(totals, key, None) for key in _RUNNING_KEYS}
