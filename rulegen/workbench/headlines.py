"""Picks the few figures that lead the page, each beside its value in the saved file."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from rulegen.language.syntax.lexer import names_mentioned
from rulegen.metrics.decision import Metrics
from rulegen.metrics.gates import HEADLINES
from rulegen.model.text import name_key
from rulegen.model.types import Value
from rulegen.render.wording import spell_outcome
from rulegen.support.formatting import amount, decimal, percent, points, quantity

_MOST = 6


class Format(NamedTuple):
    value: Callable[[float], str]
    change: Callable[[float], str]


_SHARE = Format(percent, points)
_RATIO = Format(partial(decimal, places=3), "{:+z.3f}".format)
_MONEY = Format(quantity, partial(quantity, sign="+"))
_COUNT = Format(amount, "{:+z,.0f}".format)


class Lead(NamedTuple):
    """Describes a figure that may lead. `better` is the sign of a change for the better, or 0."""

    title: str
    meaning: str
    format: Format
    better: int = 0
    value: Callable[[Metrics], float | None] | None = None  # unless a gate can name it


# In the order of their claim to a place.
_LEADS = {
    "flagged": Lead(
        "Flagged",
        "The share of cases whose outcome says that the event is expected",
        _SHARE,
        value=lambda m: m.flags and m.flags.share,
    ),
    "precision": Lead("Precision", "The event rate among the flagged cases", _SHARE, 1),
    "recall": Lead("Recall", "The share of all events that are flagged", _SHARE, 1),
    "amount_caught": Lead(
        "Amount caught",
        "The share of the amount in events that is flagged",
        _SHARE,
        1,
        lambda m: m.flags and m.flags.amount_caught,
    ),
    "best_profit": Lead("Best profit", "The profit at the best place to stop acting", _MONEY, 1),
    "impact_ratio": Lead("Impact ratio", "The worst-treated group against the best", _RATIO, 1),
    "accuracy": Lead(
        "Accuracy",
        "The share of cases whose outcome is right",
        _SHARE,
        1,
        lambda m: None if m.is_estimate else m.fit.accuracy,
    ),
    "r2": Lead("R²", "0 is no better than the mean, 1 is perfect", _RATIO, 1),
    "mean_absolute_error": Lead("Mean error", "The mean distance from the truth", _MONEY, -1),
    "auc": Lead("AUC", "How well it ranks: 0.5 is chance, 1 is perfect", _RATIO, 1),
    "total": Lead("Total", "The sum over all cases", _MONEY),
    "mean": Lead("Mean", "The mean over all cases", _MONEY),
    "no_rule": Lead(
        "No rule", "The share of cases that fit no rule", _SHARE, -1, lambda m: m.no_rule or None
    ),
    "rules": Lead("Rules", "How many rules there are", _COUNT, value=lambda m: m.rules),
}


class LeadingFigure(NamedTuple):
    """Holds a figure as text. Its `change` is empty if none shows; `trend` says if that is good."""

    key: str
    lead: Lead
    text: str
    saved: str
    change: str
    trend: str


def leading_figures(now: Metrics, saved: Metrics | None) -> list[LeadingFigure]:
    found = []
    for key, lead in _leads_for(now).items():
        if (value := _value(key, lead, now)) is None:
            continue
        was = _value(key, lead, saved) if saved else None
        text, before = (lead.format.value(each) for each in (value, value if was is None else was))
        change = value - was if was is not None and text != before else 0
        gain = lead.better * change
        trend = "better" if gain > 0 else "worse" if gain < 0 else "neutral"
        shown = lead.format.change(change) if change else ""
        found.append(LeadingFigure(key, lead, text, before, shown, trend))
    return found[:_MOST]


def _leads_for(metrics: Metrics) -> dict[str, Lead]:
    """Where nothing is flagged, lead with each outcome's share. A policy's own profit leads too."""
    leads, outcomes = {}, metrics.decision.attribute.type.outcomes
    if metrics.flags is None and len(outcomes) < _MOST:
        for at, outcome in enumerate(outcomes):
            title, share = spell_outcome(outcome), partial(_share_of, outcome)
            leads[f"share_{at}"] = Lead(title, "Its share of the cases", _SHARE, value=share)
    named = map(name_key, names_mentioned(metrics.sample.profit or ""))
    if name_key(metrics.decision.name) in named:
        leads["profit"] = Lead(
            "Profit", "The profit of all the cases as they are decided", _MONEY, 1
        )
    return leads | _LEADS


def _share_of(outcome: Value, metrics: Metrics) -> float | None:
    totals = metrics.breakdown.by_outcome.get(outcome)
    return totals.share if totals else 0


def _value(key: str, lead: Lead, metrics: Metrics) -> float | None:
    if own := lead.value:
        return own(metrics)
    return HEADLINES[key].value(metrics) if HEADLINES[key].applies(metrics) else None
