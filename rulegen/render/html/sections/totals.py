"""Makes the columns of cases, events and money that many of the report's tables share."""

from collections.abc import Sequence

from rulegen.metrics.figures.totals import Totals
from rulegen.render.html.decision import DecisionView
from rulegen.render.html.drawing.tables import Bar, Cell, Column, meters, numbers
from rulegen.render.html.privacy import size_for, withheld
from rulegen.support.formatting import amount, decimal, percent, quantity

WITHHELD = "withheld"
MONEY = {"amount": "Amount", "event_amount": "Amount in events", "profit": "Profit"}


def cases_column(parts: Sequence[Totals], prefix: str, title: str = "Cases") -> Column | None:
    return numbers(title, (each.cases for each in parts), amount, f"{prefix}cases")


def events_column(parts: Sequence[Totals], prefix: str, title: str = "Events") -> Column | None:
    return numbers(title, (each.events for each in parts), amount, f"{prefix}events")


def rate_column(title: str, parts: Sequence[Totals], prefix: str) -> Column | None:
    """Show each event rate as a bar, with its 95% interval as a whisker and in figures."""
    if all(each.event_rate is None for each in parts):
        return None
    full = min(1.3 * max(each.event_rate or 0 for each in parts), 1) or 1

    def cell(each: Totals) -> Cell:
        rate, low, high = each.event_rate, each.event_rate_low, each.event_rate_high
        if rate is None or low is None or high is None:
            return Cell("-", f"{prefix}event_rate", [Bar(0)])
        bar = Bar(rate / full, "c1", interval=(low / full, high / full))
        span = f"{100 * low:.1f} to {100 * high:.1f}"
        return Cell(percent(rate), f"{prefix}event_rate", [bar], details=[span])

    return Column(title, list(map(cell, parts)))


def lift_column(parts: Sequence[Totals], prefix: str) -> Column | None:
    return numbers("Lift", (each.event_lift for each in parts), times, f"{prefix}event_lift")


def running_columns(running: Sequence[Totals], prefix: str) -> list[Column | None]:
    """Show the shares of all cases, and of all events, in each row and those above it."""
    found = [each.event_share for each in running]
    return [
        numbers(
            "Cases so far", (each.share for each in running), percent, f"{prefix}running_share"
        ),
        numbers("Events so far", found, percent, f"{prefix}running_event_share"),
    ]


def money_columns(parts: Sequence[Totals], prefix: str) -> list[Column | None]:
    return [money_column(parts, figure, prefix) for figure in MONEY]


def money_column(
    parts: Sequence[Totals],
    figure: str,
    prefix: str,
    marks: Sequence[bool] = (),
    has_bars: bool = False,
) -> Column | None:
    """Show one kind of money, if it was asked for, without the totals of a few rows."""
    values = [getattr(each, figure) for each in parts]
    marks = marks or withheld([size_for(each, figure) for each in parts])
    return amounts_column(MONEY[figure], values, marks, prefix + figure, has_bars)


def rules_withheld(view: DecisionView, figure: str) -> list[bool]:
    """Mark the rules whose money is withheld, given that each outcome's own is shown."""
    alike: dict[str, list[int]] = {}
    for at, line in enumerate(view.lines):
        alike.setdefault(line.outcome, []).append(at)
    return withheld([size_for(t, figure) for t in view.figures.breakdown.by_rule], alike.values())


def amounts_column(
    title: str,
    values: Sequence[float | None],
    marks: Sequence[bool],
    figure: str,
    has_bars: bool = False,
) -> Column | None:
    """Show amounts, but not those that are marked as withheld."""
    if all(value is None for value in values):
        return None
    shown = [None if is_withheld else v for v, is_withheld in zip(values, marks, strict=True)]
    drawn = meters(title, shown, figure, "accent", quantity) if has_bars else None
    cells = drawn.cells if drawn else [Cell(quantity(value), figure) for value in shown]
    pairs = zip(cells, marks, strict=True)
    return Column(title, [Cell(WITHHELD, bars=c.bars) if mark else c for c, mark in pairs])


def times(lift: float) -> str:
    return f"{decimal(lift)}×"
