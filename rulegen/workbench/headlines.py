"""Picks the few figures that lead the page, each beside its value in the saved file."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from rulegen.analysis.diff.changes import Effect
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
_OWN_PROFIT = Lead("Profit", "The profit of all the cases as they are decided", _MONEY, 1)


class LeadingFigure(NamedTuple):
    """Holds a figure as text. Its `change` is empty if none shows; `trend` says if that is good."""

    key: str
    lead: Lead
    text: str
    saved: str
    change: str
    trend: str


def leading_figures(
    now: Metrics, saved: Metrics | None, effect: Effect | None
) -> list[LeadingFigure]:
    found = []
    # Only a sum is added up in measuring, but `diff` adds up any amount.
    amounts = effect.amounts if effect and now.total is None and not now.is_labelled else None
    if amounts and amounts.new_total is not None:
        found.append(_figure("total", _LEADS["total"], amounts.new_total, amounts.old_total))
    for key, lead in _leads_for(now).items():
        if (value := _value(key, lead, now)) is not None:
            found.append(_figure(key, lead, value, _value(key, lead, saved) if saved else None))
    return found[:_MOST]


def _figure(key: str, lead: Lead, value: float, was: float | None) -> LeadingFigure:
    text, before = (lead.format.value(each) for each in (value, value if was is None else was))
    change = value - was if was is not None and text != before else 0
    gain = lead.better * change
    trend = "better" if gain > 0 else "worse" if gain < 0 else "neutral"
    return LeadingFigure(
        key, lead, text, before, lead.format.change(change) if change else "", trend
    )


def _leads_for(metrics: Metrics) -> dict[str, Lead]:
    """With nothing to judge by, lead with each outcome's share. A policy's own profit leads too."""
    leads, decision = dict(_LEADS), metrics.decision
    if metrics.flags is None and not metrics.is_labelled and len(decision.type.outcomes) < _MOST:
        shares = map(_share_lead, decision.type.outcomes)
        leads = {f"share_{at}": each for at, each in enumerate(shares)} | leads
    named = map(name_key, names_mentioned(metrics.sample.profit or ""))
    # Where there are labels, the decision's name means what really happened.
    if name_key(decision.name) in named and not metrics.counts.has_label_column:
        del leads["best_profit"]
        leads = {"profit": _OWN_PROFIT} | leads
    return leads


def _share_lead(outcome: Value) -> Lead:
    def share(metrics: Metrics) -> float | None:
        totals = metrics.breakdown.by_outcome.get(outcome)
        return totals.share if totals else 0

    return Lead(spell_outcome(outcome), "Its share of the cases", _SHARE, value=share)


def _value(key: str, lead: Lead, metrics: Metrics) -> float | None:
    if own := lead.value:
        return own(metrics)
    return HEADLINES[key].value(metrics) if HEADLINES[key].applies(metrics) else None
