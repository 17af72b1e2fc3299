"""Makes the report's tables of events and money: by outcome, by rule, by band, and in overlap."""

from collections.abc import Sequence

from rulegen.metrics.figures.bands import Band
from rulegen.metrics.figures.ranking import Ranking
from rulegen.render.html.decision import DecisionView
from rulegen.render.html.drawing.charts import Chart, Series, line_chart, percent_tick
from rulegen.render.html.drawing.tables import Column, DataTable, meters, names, paired_bars
from rulegen.render.html.privacy import is_few, size_for
from rulegen.render.html.sections.totals import (
    MONEY,
    amounts_column,
    cases_column,
    events_column,
    lift_column,
    money_column,
    money_columns,
    rate_column,
    rules_withheld,
    running_columns,
)
from rulegen.render.wording import NO_OUTCOME
from rulegen.support.formatting import amount


def outcomes_table(view: DecisionView) -> DataTable | None:
    """Show each outcome's cases, events and money, unless the outcomes are too many to list."""
    if not (by_outcome := view.figures.breakdown.by_outcome):
        return None
    parts, styles = list(by_outcome.values()), [f"c{view.colour(each)}" for each in by_outcome]
    columns = [
        Column("Outcome", list(map(view.outcome, by_outcome)), "name"),
        cases_column(parts, "outcome_"),
        meters("Share", [each.share for each in parts], "outcome_share", styles),
        events_column(parts, "outcome_"),
        rate_column(view.rate_title, parts, "outcome_"),
        lift_column(parts, "outcome_"),
        *money_columns(parts, "outcome_"),
    ]
    return DataTable(columns)


def rule_totals_table(view: DecisionView) -> DataTable:
    """Show each rule's events and money, with their running totals."""
    breakdown = view.figures.breakdown
    parts, running = breakdown.by_rule, breakdown.running
    columns = [
        names("Rule", (line.id for line in view.lines)),
        view.outcomes(view.lines),
        cases_column(parts, "rule_"),
        events_column(parts, "rule_"),
        *(
            money_column(parts, f, "rule_", rules_withheld(view, f))
            for f in ("amount", "event_amount")
        ),
        *running_columns(running, "rule_"),
    ]
    figure = "amount" if breakdown.overall.events is None else "event_amount"
    # Two running totals would give away the one between them.
    if not any(rules_withheld(view, figure)):
        title = f"{MONEY[figure]} so far"
        totals = [getattr(each, figure) for each in running]
        columns.append(amounts_column(title, totals, [False] * len(totals), f"running_{figure}"))
    return DataTable(columns)


def bands_table(view: DecisionView) -> DataTable:
    """Show the events and money in each band of a number."""
    bands = view.figures.breakdown.by_band
    parts = [band.totals for band in bands]
    columns = [
        names(view.decision.name, band_names(view, bands)),
        cases_column(parts, "band_"),
        events_column(parts, "band_"),
        rate_column(view.rate_title, parts, "band_"),
        lift_column(parts, "band_"),
        money_column(parts, "amount", "band_", has_bars=parts[0].events is None),
        money_column(parts, "event_amount", "band_"),
        *running_columns([band.running for band in bands], "band_"),
    ]
    return DataTable(columns)


def band_names(view: DecisionView, bands: Sequence[Band]) -> list[str]:
    """Name each band by its ends. A calculated end is a customer's own, so it is only hinted at."""
    lows = [band.low for band in bands if band.low is not None]

    def name(band: Band) -> str:
        if band.low is None or band.high is None:
            return NO_OUTCOME
        low, high = spell_end(view, band.low), spell_end(view, band.high)
        if view.is_calculated and is_few(band.totals.rows):
            return f"band {sorted(lows).index(band.low) + 1} from the lowest"
        if view.is_calculated and low != high and band.low == min(lows):
            return f"up to {high}" if len(lows) > 1 else "all"
        if view.is_calculated and low != high and band.low == max(lows):
            return f"from {low}"
        return low if low == high else f"{low} to {high}"

    return list(map(name, bands))


def spell_end(view: DecisionView, number: float) -> str:
    """Format a value of a number decision: to three digits, if it is worked out from a case."""
    return amount(float(f"{number:.3g}") if view.is_calculated else number)


def overlap_table(view: DecisionView) -> DataTable | None:
    """Show what each rule meets alone, what only it meets, and what is lost without it."""
    found = zip(view.lines, view.figures.breakdown.overlap, strict=False)
    if not (rows := [(line, each) for line, each in found if each]):
        return None
    alone, only = [each.alone for _, each in rows], [each.only for _, each in rows]
    lost = [each.lost for _, each in rows if each.lost]
    figure = "amount" if only[0].events is None else "event_amount"

    # What is lost is often just what the rule decides, so what is withheld there is here too.
    marks = dict(zip((line.id for line in view.lines), rules_withheld(view, figure), strict=True))
    parts = lost or only
    hidden = [
        marks[line.id] or is_few(size_for(t, figure))
        for (line, _), t in zip(rows, parts, strict=True)
    ]
    title = f"{MONEY[figure]} {'lost' if lost else 'only here'}"
    columns = [
        names("Rule", (line.id for line, _ in rows)),
        cases_column(alone, "alone_", "Cases alone"),
        cases_column(only, "only_", "Cases only here"),
        paired_bars([(a.cases, o.cases) for a, o in zip(alone, only, strict=True)]),
        events_column(alone, "alone_", "Events alone"),
        events_column(only, "only_", "Events only here"),
        cases_column(lost, "lost_", "Cases lost"),
        events_column(lost, "lost_", "Events lost"),
        amounts_column(title, [getattr(each, figure) for each in parts], hidden, f"lost_{figure}"),
    ]
    return DataTable(columns)


def gains_chart(ranking: Ranking, event: str, order: str) -> Chart:
    """Draw the share of events found against the share of cases taken, in the ranking's order."""
    curve = [(0.0, 0.0), *((gain.share, gain.found) for gain in ranking.curve)]
    series = [
        Series("The rules", curve, "accent filled"),
        Series("A random pick", [(0, 0), (1, 1)], "dashed"),
    ]
    y_title, x_title = f"Share of {event} cases found", f"Share of all cases, {order} first"
    return line_chart(series, y_title, percent_tick, x_title, mark=ranking.gains[1][:2])
