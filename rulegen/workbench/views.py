"""Fills the templates in `templates/workbench/`, which escape all that comes from a user."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from rulegen.advice.profile import RuleProfile
from rulegen.advice.thresholds import ThresholdBand, ThresholdProfile
from rulegen.analysis.diff.changes import Difference
from rulegen.metrics.counting.counts import Counts, ratio
from rulegen.metrics.decision import Metrics
from rulegen.model.book import RuleBook
from rulegen.render.html.decision import DecisionView
from rulegen.render.html.drawing.charts import Series, amount_tick, line_chart, percent_tick
from rulegen.render.html.page import fill
from rulegen.render.html.privacy import withholding_nothing
from rulegen.support.formatting import percent, quantity
from rulegen.workbench.figures import Figures
from rulegen.workbench.headlines import leading_figures

_MOST_EDGES_NAMED = 7
_MOST_COLUMNS = 40


class FiguresHtml(NamedTuple):
    """Holds the figures that are always in sight, and the tables behind them."""

    summary: str
    details: str


def figures_html(figures: Figures, against: str) -> FiguresHtml:
    """Show the figures beside those of the version that `against` names."""
    now, saved, effect = figures.now, figures.saved, figures.effect
    shared = {
        "figures": figures,
        "view": DecisionView(now),
        "effect": effect and saved and replace(effect, metrics=(saved, now)),
        "against": against,
    }
    with withholding_nothing():
        return FiguresHtml(
            fill("workbench/summary", leading=leading_figures(now, saved, effect), **shared),
            fill("workbench/details", **shared),
        )


def kinds_html(book: RuleBook, difference: Difference) -> str:
    """Show the kinds of case that an edit changes, as the solver found them."""
    compared = [each for each in book.outputs if each.name in difference.changes]
    changed = [each for each in compared if not difference.changes[each.name].equivalent]
    views = [DecisionView(Metrics(book, each, Counts())) for each in changed or compared]
    return fill("workbench/kinds", views=views, difference=difference)


def rows_html(profile: RuleProfile) -> str:
    table = profile.first_rows[:, :_MOST_COLUMNS]
    rows = zip(profile.row_numbers, table.rows(), strict=True)
    return fill("workbench/rows", profile=profile, columns=table.columns, rows=rows)


def threshold_html(threshold: ThresholdProfile, position: int, profile: RuleProfile) -> str:
    """Draw the cases and the rate of each band, with the threshold at the edge `position`."""
    bands, rate = threshold.bands, quantity if profile.is_mean else percent
    points = [((at + 0.5) / len(bands), b.rate) for at, b in enumerate(bands) if b.rate is not None]
    series, cut = [Series("", points, "")], (position + 1) / len(bands)
    for side, start, end in ((bands[: position + 1], 0, cut), (bands[position + 1 :], cut, 1)):
        if (mean := _rate_of(side)) is not None:
            series.append(Series(rate(mean), [(start, mean), (end, mean)], ""))
    tick = amount_tick if profile.is_mean else percent_tick
    cases = [each.cases for each in bands]
    takes_lower = bands[threshold.position].is_taken
    return fill(
        "workbench/threshold",
        bands=bands,
        taken=[(at <= position) == takes_lower for at in range(len(bands))],
        # A band with an open end may hold most of the cases, and would flatten the others.
        most=min(max(cases), 3 * max(cases[1:-1], default=0) or inf) or 1,
        chart=line_chart(series, "", tick, "") if points else None,
        edges=_spread(threshold.edges),
        rate=rate,
    )


def _rate_of(bands: Sequence[ThresholdBand]) -> float | None:
    return ratio(sum((b.rate or 0) * b.known for b in bands), sum(b.known for b in bands))


def _spread(edges: Sequence[str]) -> list[tuple[float, str]]:
    """Pick as many edges as there is room to name, each with its place from 0 to 1."""
    step = -(-len(edges) // _MOST_EDGES_NAMED)
    return [((at + 1) / (len(edges) + 1), edges[at]) for at in range(step // 2, len(edges), step)]
