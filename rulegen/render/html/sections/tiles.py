"""Picks a decision's headline figures: a few for the summary, and the rest for further down."""

from collections.abc import Iterator
from typing import NamedTuple

from rulegen.render.html.decision import DecisionView
from rulegen.render.html.privacy import is_few, shown_total
from rulegen.render.html.sections.profit import best_profit
from rulegen.render.measure.totals import describe_interval
from rulegen.support.formatting import amount, decimal, percent, quantity


class Tile(NamedTuple):
    """Holds a headline figure, under its key in the JSON, and what it means."""

    text: str
    figure: str
    title: str
    explanation: str


def headline_tiles(view: DecisionView) -> list[Tile]:
    """Lead with any drift, then with the events or else with how often the outcome is right."""
    if view.is_intermediate and view.has_events:
        return []
    main = _events(view) if view.has_events and not view.repeats_rules else _fit(view)
    return [*_drift(view), *main, *_money(view), *_impact(view)]


def further_tiles(view: DecisionView) -> list[Tile]:
    """Give the figures that would mislead as a headline, or that only a specialist reads."""
    if not view.has_events or view.repeats_rules:
        return []
    found, ranking = list(_fit(view)), view.figures.ranking
    if view.is_intermediate:
        found += (tile for tile in _events(view) if tile.figure != "event_rate")
    if ranking and (view.figures.breakdown.by_band or view.figures.sample.is_broken_down):
        gap = "The widest gap between events and others that a cut-off makes"
        found.append(Tile(decimal(ranking.gini, 3), "gini", "Gini", "0 is chance, 1 is perfect"))
        found.append(Tile(decimal(ranking.ks, 3), "ks", "KS", gap))
    return found


def _drift(view: DecisionView) -> Iterator[Tile]:
    if (drift := view.figures.rule_drift) and drift.is_significant and not view.repeats_rules:
        explanation = f"Chance alone gives about {percent(drift.by_chance)}"
        yield Tile(percent(drift.size), "significant_drift", "Drift", explanation)


def _events(view: DecisionView) -> Iterator[Tile]:
    breakdown, ranking = view.figures.breakdown, view.figures.ranking
    overall = breakdown.overall
    cases = f"{amount(overall.events or 0)} of {amount(breakdown.whole.sums.known)} cases"
    explanation = f"{cases}; very likely {describe_interval(overall)}"
    yield Tile(percent(overall.event_rate), "event_rate", view.rate_title, explanation)
    if view.has_few_labels:
        return
    if ranking and ranking.positive == breakdown.event and overall.event_rate:
        lift = ranking.gains[0].lift
        explanation = f"{decimal(lift, 1)} times the usual rate"
        yield Tile(percent(lift * overall.event_rate), "top_rate", "In the top tenth", explanation)
    if ranking:
        yield Tile(decimal(ranking.auc, 3), "auc", "Ranking (AUC)", "0.5 is chance, 1 is perfect")


def _fit(view: DecisionView) -> Iterator[Tile]:
    figures, fit = view.figures, view.figures.fit
    if figures.is_labelled and not figures.is_estimate:
        right = f"{amount(fit.right)} of {amount(figures.labelled_cases)} cases right"
        yield Tile(percent(fit.accuracy), "accuracy", "Accuracy", right)
    if fit.by_class:
        guess = "Always guessing the commonest outcome"
        yield Tile(percent(fit.baseline), "baseline", "Baseline", guess)
        balanced = percent(fit.balanced_accuracy)
        yield Tile(
            balanced, "balanced_accuracy", "Balanced accuracy", "Each outcome counts equally"
        )
    if (errors := figures.regression) and not is_few(figures.counts.labelled().rows):
        guess = f"Always guessing the mean gives {quantity(errors.baseline_error)}"
        error = quantity(errors.mean_absolute_error)
        yield Tile(error, "mean_absolute_error", "Mean absolute error", guess)
        yield Tile(decimal(errors.r2, 3), "r2", "R²", "0 is no better than the mean, 1 is perfect")
        truth = f"The true mean is {quantity(errors.mean_label)}"
        yield Tile(quantity(errors.mean_outcome), "mean_outcome", "Mean outcome", truth)


def _money(view: DecisionView) -> Iterator[Tile]:
    if not view.figures.rows or view.repeats_rules:
        return
    overall = view.figures.breakdown.overall
    whole, in_events = shown_total(overall, "amount"), shown_total(overall, "event_amount")
    if whole is not None:
        yield Tile(quantity(whole), "amount", "Amount", "At stake in all cases")
    if whole and in_events is not None:
        share = f"{percent(in_events / whole)} of the amount"
        yield Tile(quantity(in_events), "event_amount", "Amount in events", share)
    if (best := best_profit(view)) is not None:
        every = f"Acting on every case gives {quantity(overall.profit)}"
        yield Tile(quantity(best), "best_profit", "Best profit", every)


def _impact(view: DecisionView) -> Iterator[Tile]:
    if (groups := view.figures.groups) and len(groups.compared) > 1:
        explanation = "The worst-treated group against the best; 1 is equal"
        yield Tile(decimal(groups.impact_ratio), "impact_ratio", "Impact ratio", explanation)
