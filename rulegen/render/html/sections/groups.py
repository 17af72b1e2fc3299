"""Makes the report's tables of groups or months, and the chart of the months."""

from itertools import accumulate
from typing import NamedTuple

from rulegen.metrics.figures.groups import GroupComparison, GroupMetrics
from rulegen.metrics.figures.totals import Totals
from rulegen.model.types import Value
from rulegen.render.html.decision import DecisionView
from rulegen.render.html.drawing.charts import Chart, Series, line_chart, percent_tick
from rulegen.render.html.drawing.tables import (
    Bar,
    Cell,
    Column,
    DataTable,
    keyed,
    meters,
    names,
    numbers,
)
from rulegen.render.html.privacy import is_few
from rulegen.render.html.sections.totals import (
    cases_column,
    events_column,
    money_columns,
    rate_column,
)
from rulegen.render.wording import spell_group, spell_outcome
from rulegen.support.formatting import amount, decimal, percent

# An impact ratio under four fifths is the usual sign that a group is treated worse.
FOUR_FIFTHS = 0.8
_MOST_GROUPS, _MOST_OUTCOMES, _MOST_MONTHS_NAMED = 60, 4, 4


class GroupsView(NamedTuple):
    """Holds the tables of the groups that are shown, and how many others are `left_out`."""

    outcomes: DataTable
    results: DataTable | None
    chart: Chart | None
    left_out: int
    worst: str | None


def can_name(view: DecisionView, group: Value, totals: Totals) -> bool:
    """Tell whether a group may be named. A value that few rows have may be a customer's own."""
    is_general = view.figures.sample.is_monthly or group is None or isinstance(group, bool)
    return is_general or view.figures.book.lists_value(str(group)) or not is_few(totals.rows)


def groups_view(view: DecisionView, groups: GroupComparison) -> GroupsView:
    """Show the largest of the groups that may be named."""
    named = [each for each in groups.by_group if can_name(view, each.group, each.totals)]
    named.sort(key=lambda each: -each.totals.rows)
    largest = {each.group for each in named[:_MOST_GROUPS]}
    shown = [each for each in groups.by_group if each.group in largest]
    worst = next((_name(each) for each in groups.compared[:1] if each in named), None)
    heads = names("Month" if groups.is_monthly else str(view.figures.sample.by), map(_name, shown))
    is_drawn = groups.is_monthly and sum(each.group is not None for each in shown) > 1
    return GroupsView(
        _outcomes(view, groups, shown, heads),
        _results(view, groups, shown, heads),
        _months(view, [each for each in shown if each.group is not None]) if is_drawn else None,
        len(groups.by_group) - len(shown),
        worst,
    )


def _name(each: GroupMetrics) -> str:
    return spell_group(each.group)


def _outcomes(
    view: DecisionView, groups: GroupComparison, shown: list[GroupMetrics], heads: Column
) -> DataTable:
    outcomes = list(view.figures.breakdown.by_outcome)
    favourable = [groups.favourable.outcome] if groups.favourable else []

    def stacked(each: GroupMetrics) -> Cell:
        ends = [0.0, *accumulate(each.by_outcome[outcome].share or 0 for outcome in outcomes)]
        parts = zip(outcomes, ends, ends[1:], strict=False)
        return Cell(bars=[Bar(end, f"c{view.colour(o)}", start) for o, start, end in parts])

    def shares(outcome: Value) -> Column | None:
        values = (each.by_outcome[outcome].share for each in shown)
        column = numbers(spell_outcome(outcome), values, percent, "group_share")
        return keyed(column, f"c{view.colour(outcome)}")

    ratios = [each.impact_ratio for each in shown]
    worse = {each.group for each in groups.compared if (each.impact_ratio or 0) < FOUR_FIFTHS}
    is_stacked = outcomes and not view.decision.collects
    columns = [
        heads,
        cases_column([each.totals for each in shown], "group_"),
        Column("", list(map(stacked, shown)), "stack") if is_stacked else None,
        *map(shares, outcomes if len(outcomes) <= _MOST_OUTCOMES else favourable),
        numbers("Impact ratio", ratios, decimal, "group_impact_ratio"),
        meters("Mean outcome", list(map(_mean, shown)), "group_mean", "accent", amount),
    ]
    return DataTable(columns, marked=[each.group in worse for each in shown])


def _mean(each: GroupMetrics) -> float | None:
    return None if is_few(each.totals.rows) else each.totals.mean


def _results(
    view: DecisionView, groups: GroupComparison, shown: list[GroupMetrics], heads: Column
) -> DataTable | None:
    parts, is_right = [each.totals for each in shown], not view.figures.is_estimate
    # The groups that are left out count among the parts, since they are in the whole.
    rest = [each.totals for each in groups.by_group if each not in shown]
    money = filter(None, money_columns([*parts, *rest], "group_"))
    rates = {
        "Accuracy": [each.accuracy if is_right else None for each in shown],
        "False positives": [each.false_positive_rate for each in shown],
        "False negatives": [each.false_negative_rate for each in shown],
    }
    columns = [
        events_column(parts, "group_"),
        rate_column(view.rate_title, parts, "group_"),
        *(numbers(k, v, percent, f"group_{k.lower().replace(' ', '_')}") for k, v in rates.items()),
        *(column._replace(cells=column.cells[: len(parts)]) for column in money),
    ]
    return DataTable([heads, *columns]) if any(columns) else None


def _months(view: DecisionView, months: list[GroupMetrics]) -> Chart | None:
    """Draw the event rate, and the share of each outcome but the commonest, month by month."""
    numbered = [12 * int(str(each.group)[:4]) + int(str(each.group)[5:7]) for each in months]
    places = [(number - numbered[0]) / (numbered[-1] - numbered[0]) for number in numbered]

    def series(name: str, values: list[float | None], style: str) -> Series:
        return Series(
            name, [(x, y) for x, y in zip(places, values, strict=True) if y is not None], style
        )

    by_outcome = view.figures.breakdown.by_outcome
    rarer = sorted(by_outcome, key=lambda each: -by_outcome[each].cases)[1 : _MOST_OUTCOMES + 1]
    lines = [
        series(
            f"Decided {spell_outcome(o)}",
            [m.by_outcome[o].share for m in months],
            f"c{view.colour(o)}",
        )
        for o in rarer
    ]
    lines.append(series(view.rate_title, [month.totals.event_rate for month in months], "dashed"))
    every = -(-len(months) // _MOST_MONTHS_NAMED)
    ticks = list(zip(places, map(_name, months), strict=True))[::every]
    drawn = [line for line in lines if line.points]
    return (
        line_chart(drawn, "Share of the month’s cases", percent_tick, "", ticks) if drawn else None
    )
