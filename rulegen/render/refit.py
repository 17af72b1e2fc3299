"""Puts what a refit changed, and the figures before and after it, into text, JSON and notes."""

from collections.abc import Callable, Iterator
from typing import Any

from rulegen.language.printer import print_expression
from rulegen.language.spelling import spell_constant
from rulegen.metrics.decision import Metrics
from rulegen.model.book import RuleBook
from rulegen.model.expressions import names_in
from rulegen.model.fingerprint import is_stale
from rulegen.refitting.changes import MovedNumber
from rulegen.refitting.refit import BeforeAndAfter, Refit
from rulegen.render.wording import describe_sample
from rulegen.support.formatting import (
    amount,
    counted,
    decimal,
    figure,
    listing,
    paragraphs,
    percent,
    table,
    visible,
)
from rulegen.support.notes import Note
from rulegen.support.options import mention, mention_call

# Each figure's key in JSON, with its heading and its format.
_FIGURES: dict[str, tuple[str, Callable[[Any], str]]] = {
    "accuracy": ("accuracy", percent),
    "balanced_accuracy": ("balanced accuracy", percent),
    "auc": ("AUC", lambda value: decimal(value, 3)),
    "flagged": ("flagged", percent),
    "precision": ("precision", percent),
    "recall": ("recall", percent),
    "amount_caught": ("amount caught", percent),
    "r2": ("R²", lambda value: decimal(value, 3)),
    "mean_absolute_error": ("mean absolute error", figure),
}


def refit_summary(refit: Refit) -> str:
    is_unchanged = "Nothing moved: no threshold or amount would clearly do better elsewhere."
    remarks = [] if refit.holdout else [f"For unseen rows, add {mention('holdout', 0.2)}."]
    tables = map(_comparison, (*refit.training, *refit.holdout))
    return paragraphs(_changes(refit.changes) or is_unchanged, *tables, *remarks)


def refit_json(refit: Refit) -> dict[str, Any]:
    def by_decision(comparisons: tuple[BeforeAndAfter, ...]) -> dict[str, Any]:
        return {
            after.decision.name: {"rows": after.rows, "held_out": after.sample.is_held_out}
            | {"before": _figures(before), "after": _figures(after)}
            for before, after in comparisons
        }

    return {
        "changes": [change._asdict() for change in refit.changes],
        "training": by_decision(refit.training),
        "holdout": by_decision(refit.holdout) or None,
        "rules": refit.text,
    }


def refit_notes(old: RuleBook, new: RuleBook, refit: Refit) -> Iterator[Note]:
    """Name the decisions that the refit may have outdated, and the limits no longer met."""
    for was, now in zip(old.decisions, new.decisions, strict=True):
        if is_stale(new, now) and not is_stale(old, was):
            remedy = mention_call("measure", "update", "NEW DATA")
            message = f"`{now.name}` reads what has changed; count its evidence again with {remedy}"
            yield Note("stale evidence", message, {"decision": now.name})
    yield from _left_behind(new, refit)
    for _, after in refit.training:
        yield from _broken_limits(after)


def _left_behind(book: RuleBook, refit: Refit) -> Iterator[Note]:
    """Name each decision that was not refitted, but tests what has new thresholds elsewhere."""
    moved = {change.subject for change in refit.changes}
    refitted = book.needed_for(after.decision.name for _, after in refit.training)
    for decision in (each for each in book.decisions if each not in refitted):
        tested = names_in(*(rule.condition for rule in decision.rules if rule.condition))
        if shared := [f"`{name}`" for name in tested if print_expression(name) in moved]:
            message = f"`{decision.name}` was not refitted, but also tests {listing(shared)}"
            advice = "see whether its own numbers should move too"
            yield Note("not refitted", f"{message}: {advice}", {"decision": decision.name})


def _broken_limits(metrics: Metrics) -> Iterator[Note]:
    """Say where the rules break the budget, precision or size that they were learned for."""
    decision = metrics.decision
    if (measured := decision.measured) is None:
        return
    budget, precision = measured.goal.budget, measured.goal.precision
    if budget and (flagged := _figures(metrics).get("flagged", 0)) > budget * 1.02:
        message = f"the rules flag {percent(flagged)} of the cases, over their budget"
        advice = "no threshold can be tightened further, so learn them again"
        yield Note("over budget", f"{message} of {percent(budget)}: {advice}")
    pairs = zip(decision.rules, metrics.by_rule, strict=False)
    learned = [figures for rule, figures in pairs if rule.is_learned and not rule.is_always]
    if precision and (
        imprecise := [
            f"`{each.rule}` ({percent(each.precision)})"
            for each in learned
            if each.precision is not None and each.precision < precision
        ]
    ):
        message = f"`{decision.name}` was learned for a precision of {percent(precision)}"
        yield Note("under precision", f"{message}, which is now missed by {listing(imprecise)}")
    least = measured.smallest or 0
    if small := [f"`{each.rule}` ({amount(each.cases)})" for each in learned if each.cases < least]:
        message = f"`{decision.name}` was learned with at least {amount(least)} cases a rule"
        yield Note("small rules", f"{message}, but these rows give fewer to {listing(small)}")


def _changes(changes: tuple[MovedNumber, ...]) -> str:
    lines = [f"{counted(len(changes), 'number')} moved:"] if changes else []
    has_several = len({change.name for change in changes}) > 1
    owners = [
        f"let {c.name}" if c.rule is None else f"{c.name} {c.rule}" if has_several else c.rule
        for c in changes
    ]
    width = max(map(len, owners), default=0)
    for owner, change in zip(owners, changes, strict=True):
        what = f"{change.subject} {change.operator or 'at'}" if change.subject else "gives"
        move = f"{spell_constant(change.old)} → {spell_constant(change.new)}"
        lines.append(visible(f"  {owner:<{width}}  {what} {move}"))
    return "\n".join(lines)


def _comparison(comparison: BeforeAndAfter) -> str:
    before, after = map(_figures, comparison)
    metrics = comparison.after
    rows = describe_sample(metrics.sample, metrics.rows, metrics.cases)
    lines = [
        [title, *(show(each[key]) if key in each else "" for each in (before, after))]
        for key, (title, show) in _FIGURES.items()
        if key in after
    ]
    return (
        f"{visible(f'{metrics.decision.name}, on {rows}')}\n{table(['', 'before', 'after'], lines)}"
    )


def _figures(metrics: Metrics) -> dict[str, float]:
    """Give the figures that suit the decision."""
    found = {
        key: getattr(metrics, key)
        for key in ("auc", "r2", "mean_absolute_error", "precision", "recall")
    }
    if metrics.is_labelled and not metrics.is_estimate:
        found |= {key: getattr(metrics.fit, key) for key in ("accuracy", "balanced_accuracy")}
    if flags := metrics.flags:
        found |= {"flagged": flags.share, "amount_caught": flags.amount_caught}
    return {key: value for key in _FIGURES if (value := found.get(key)) is not None}
