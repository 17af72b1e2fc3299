"""Makes the report's table of rules, and its short list of whom to act on first."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from rulegen.metrics.figures.totals import Sums, Totals
from rulegen.model.expressions import Constant
from rulegen.model.types import Value
from rulegen.render.html.decision import DecisionView, Line
from rulegen.render.html.drawing.tables import (
    Cell,
    Column,
    DataTable,
    bars_for,
    meters,
    names,
    numbers,
)
from rulegen.render.html.privacy import withheld
from rulegen.render.html.sections.events import band_names
from rulegen.render.html.sections.totals import (
    amounts_column,
    cases_column,
    lift_column,
    rate_column,
    running_columns,
    times,
)
from rulegen.support.formatting import amount, percent, quantity

_LEAST_LIFT = 1.1  # below this, acting on a rule is hardly better than picking at random
_FEW = 5


class Priorities(NamedTuple):
    """Holds the table of whom to act on first, their `share` of cases, and the events `found`."""

    table: DataTable
    share: float
    found: float
    is_by_score: bool


def rules_table(view: DecisionView) -> DataTable:
    """Show every rule in order."""
    return _table(view, marks_repeats=not view.is_short and not view.decision.collects)


def busiest_rules(view: DecisionView) -> DataTable:
    order = sorted(range(len(view.lines)), key=lambda at: -(view.lines[at].coverage or 0))
    return _table(view, marks_repeats=False).only(order[:_FEW])


def priorities(view: DecisionView) -> Priorities | None:
    """List the first few rules, or bands of a sum, that hold more than their share of events."""
    if (
        not (events := view.events)
        or view.repeats_rules
        or view.is_intermediate
        or view.decision.policy == "all"
    ):
        return None
    if view.has_few_labels:
        return None
    parts = [band.totals for band in events.by_band] if view.decision.collects else events.by_rule
    order, scores = [at for at, each in enumerate(parts) if each.cases], events.scores
    is_by_score = events.is_event_a_label and events.has_scores
    if is_by_score:
        order.sort(key=lambda at: (scores[at] is None, -(scores[at] or 0)))
    elif not view.decision.collects:
        order.sort(key=lambda at: -(parts[at].event_rate_low or 0))
    order = order[: min(_FEW, len(order) - 1)]
    while order and (parts[order[-1]].event_lift or 0) < _LEAST_LIFT:
        order.pop()
    if not order:
        return None
    chosen = [parts[at] for at in order]
    running = list(accumulate(chosen, _with_shares_of))
    if view.decision.collects:
        heads = [names(view.decision.name, (band_names(view, events.by_band)[at] for at in order))]
    else:
        lines = [view.lines[at] for at in order]
        conditions = view.conditions(lines, rest="the cases that fit no other rule")
        heads = [names("Rule", (line.id for line in lines)), conditions]
    columns = [
        *heads,
        cases_column(chosen, "first_"),
        rate_column(view.rate_title, chosen, "first_"),
        lift_column(chosen, "first_"),
        *running_columns(running, "first_"),
    ]
    last = running[-1]
    return Priorities(DataTable(columns), last.share or 0, last.event_share or 0, is_by_score)


def _with_shares_of(before: Totals, part: Totals) -> Totals:
    found = (before.event_share or 0) + (part.event_share or 0)
    return part._replace(share=(before.share or 0) + (part.share or 0), event_share=found)


def _table(view: DecisionView, marks_repeats: bool) -> DataTable:
    lines = view.lines
    conditions = view.conditions(lines, marks_repeats)
    remarked = zip(conditions.cells, lines, strict=True)
    cases = (line.figures.cases if view.figures.rows else None for line in lines)
    columns = [
        names("Rule", (line.id for line in lines)),
        conditions._replace(cells=[cell._replace(remark=line.remarks) for cell, line in remarked]),
        _points(view) or view.outcomes(lines),
        numbers("Cases", cases, amount, "cases"),
        meters("Coverage", [line.coverage for line in lines], "coverage"),
        *_results(view, lines),
    ]
    if view.shows_totals:
        columns.append(_means(view))
        columns.append(numbers("Total", (line.figures.total for line in lines), quantity, "total"))
    style = "rules" + " long" * (not view.is_short) + " formulas" * view.is_calculated
    return DataTable(columns, [line.id for line in lines], style=style)


def _points(view: DecisionView) -> Column | None:
    """Draw what each rule of a sum adds, unless some are worked out."""
    if view.decision.policy != "sum" or view.is_calculated or view.decision.more_outputs:
        return None
    outcomes = (rule.outcome for rule in view.decision.rules)
    amounts = [each.value if isinstance(each, Constant) else None for each in outcomes]
    return _added(view, "Add", [Cell(line.outcome, "points") for line in view.lines], amounts)


def _means(view: DecisionView) -> Column:
    """Show what each rule adds on average, with bars if the amounts themselves have none."""
    means = [line.figures.mean for line in view.lines]
    cells = [Cell(quantity(mean), "mean") for mean in means]
    return _added(view, "Mean", cells, means) if view.is_calculated else Column("Mean", cells)


def _added(view: DecisionView, title: str, cells: list[Cell], amounts: Sequence[Value]) -> Column:
    """Give each rule's cell a bar for its amount. The base has none, as it would dwarf the rest."""
    pairs = zip(amounts, view.lines, strict=True)
    values = [each if isinstance(each, float) and not line.is_always else 0 for each, line in pairs]
    bars = bars_for(values, "accent")
    return Column(title, [cell._replace(bars=[bar]) for cell, bar in zip(cells, bars, strict=True)])


def _results(view: DecisionView, lines: Sequence[Line]) -> list[Column | None]:
    """Show how each rule does: by its error, by its events, or by how often it is right."""
    figures, precisions = view.figures, [line.precision for line in lines]
    if figures.is_estimate:
        marks = withheld([each.rows for each in figures.breakdown.by_rule])
        means = [line.figures.mean_label for line in lines]
        errors = [line.figures.mean_absolute_error for line in lines]
        return [
            amounts_column("True mean", means, marks, "mean_label", has_bars=True),
            amounts_column("Average error", errors, marks, "rule_error"),
        ]
    if not (events := view.events):
        styles = [f"track c{line.colour}" for line in lines]
        lifts = (line.figures.lift for line in lines)
        precision = meters("Precision", precisions, "precision", styles, full=1)
        return [precision, numbers("Lift", lifts, times, "lift")]
    # Rules that only rank all give one outcome, so their precision would mislead.
    decides = len({line.outcome for line in lines}) > 1 and not view.decision.collects
    parts = [*events.by_rule, events.whole.totals(Sums())][: len(lines)]
    return [
        numbers("Precision", precisions, percent, "precision") if decides else None,
        rate_column(view.rate_title, parts, "rule_"),
        lift_column(parts, "rule_"),
    ]
