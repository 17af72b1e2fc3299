"""Makes the report's table and chart of profit, with the best place to stop."""

from collections.abc import Sequence
from typing import NamedTuple

from rulegen.metrics.figures.totals import Totals
from rulegen.render.html.decision import DecisionView
from rulegen.render.html.drawing.charts import Chart, Series, amount_tick, line_chart
from rulegen.render.html.drawing.tables import Cell, Column, DataTable, numbers
from rulegen.render.html.privacy import is_few, withheld
from rulegen.render.html.sections.events import band_names, spell_end
from rulegen.render.html.sections.totals import amounts_column, cases_column, rules_withheld
from rulegen.render.wording import NO_RULE
from rulegen.support.formatting import listing, percent


class ProfitView(NamedTuple):
    """Says whom it pays best to act on, and their `share` of the cases. `best` may be withheld."""

    whom: str
    share: float
    best: float | None
    table: DataTable
    chart: Chart


def profit_view(view: DecisionView) -> ProfitView | None:
    """Go down the rules by their score, or down the bands of a number, adding up the profit."""
    breakdown = view.figures.breakdown
    if not view.figures.rows or (cut := breakdown.best_cut) is None:
        return None
    steps, whole = breakdown.by_paying_band or breakdown.by_score, breakdown.overall
    parts, running = [each.totals for each in steps], [each.running for each in steps]
    share, whom = cut.cases / whole.cases, "every case"
    rows = round(share * whole.rows, 6)
    best = best_profit(view)
    if breakdown.by_band:
        marks = withheld([each.rows for each in parts])
        titles, head = band_names(view, breakdown.by_paying_band), view.decision.name
        if cut.threshold is not None and share < 1 and not is_few(rows):
            end = f"{'about ' * view.is_calculated}{spell_end(view, cut.threshold)}"
            whom = f"the cases whose {head} is {end} or {'less' if cut.lowest_first else 'more'}"
        elif share < 1:
            whom = f"the cases whose {head} is {'lowest' if cut.lowest_first else 'highest'}"
    else:
        titles, head = [each.rule or NO_RULE for each in breakdown.by_score], "Rule"
        by_id = dict(
            zip((line.id for line in view.lines), rules_withheld(view, "profit"), strict=True)
        )
        marks = [by_id[id] for id in titles]
        whom = f"the cases of {listing(titles[: len(cut.rules)], 6)}" if share < 1 else whom
    hidden = _running_withheld(parts, marks)
    is_taken = [each.cases <= cut.cases * (1 + 1e-9) and cut.cases > 0 for each in running]
    columns = [
        Column(head, [Cell(title) for title in titles], "name"),
        cases_column(parts, "profit_"),
        amounts_column("Profit", [each.profit for each in parts], marks, "step_profit"),
        numbers("Cases so far", (each.share for each in running), percent),
        amounts_column(
            "Profit so far", [each.profit for each in running], hidden, "running_profit"
        ),
    ]
    points = [(r.share or 0, r.profit or 0) for r, h in zip(running, hidden, strict=True) if not h]
    mark = (share, best) if best is not None else None
    line = Series("", sorted([(0, 0), *points, *filter(None, [mark])]), "accent")
    chart = line_chart([line], "Profit so far", amount_tick, "Share of cases acted on", mark=mark)
    return ProfitView(whom, share, best, DataTable(columns, marked=is_taken, style="taken"), chart)


def best_profit(view: DecisionView) -> float | None:
    """Give the profit at the best place to stop, unless it takes or leaves just a few rows."""
    if (cut := view.figures.breakdown.best_cut) is None:
        return None
    whole = view.figures.breakdown.overall
    rows = round(whole.rows * cut.cases / whole.cases, 6)
    return None if is_few(rows, whole.rows - rows) else cut.profit


def _running_withheld(parts: Sequence[Totals], marks: Sequence[bool]) -> list[bool]:
    """Mark the running totals from which a few rows' profit could be worked out."""
    hidden_rows = [each.rows * mark for each, mark in zip(parts, marks, strict=True)]
    found, since, left = [], 0, sum(hidden_rows)
    for rows in hidden_rows:
        since, left = since + rows, left - rows
        found.append(is_few(since, left))
        since *= found[-1]
    return found
