"""Sets out how well learned rules do, on the training rows and on unseen ones."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from rulegen.learning.folds import CrossValidation
from rulegen.learning.writing.scorecard import points_of
from rulegen.metrics.counting.counts import ratio
from rulegen.metrics.decision import Metrics
from rulegen.model.statements import Goal, reads
from rulegen.model.types import NUMBER
from rulegen.render.measure.groups import group_tables
from rulegen.render.wording import spell_outcome
from rulegen.support.formatting import (
    UNKNOWN,
    amount,
    counted,
    decimal,
    percent,
    quantity,
    table,
)
from rulegen.support.options import mention

_MOST_ATTRIBUTES = 15


def summary(
    training: Metrics,
    holdout: Metrics | None,
    folds: CrossValidation | None,
    importances: Mapping[str, float] | None,
    by_group: Sequence[Metrics],
) -> str:
    goal = training.decision.measured.goal if training.decision.measured else Goal()
    has_budget = goal.budget is not None or goal.precision is not None
    if is_amount := training.decision.type == NUMBER:
        header, line = ["", "rows", "R²", "mean absolute error", "guessing the mean"], _errors
    elif has_budget:
        header = ["", "rows", "flagged", "recall", "precision", "overall rate", "amount caught"]
        header, line = header[: -1 if training.sample.amount is None else None], _flags
    else:
        header = ["", "rows", "accuracy", "majority baseline", "balanced accuracy", "AUC"]
        header, line = header[: -1 if training.ranking is None else None], _accuracy
    titles = (
        "training",
        "unseen, held out" if holdout and holdout.sample.is_held_out else "maybe seen, set aside",
        f"{'unseen' if folds.are_unseen else 'maybe seen'}, {len(folds.folds)} folds"
        if folds
        else "",
    )
    pairs = [(t, m) for t, m in zip(titles, (training, holdout, folds), strict=True) if m]
    accuracies = table(header, (line(title, m)[: len(header)] for title, m in pairs))
    if any(title.startswith("maybe") for title, _ in pairs):
        accuracies += "\nWhat was already in the file may have been fitted to those rows."
    if not holdout and not folds:
        either = f"{mention('folds', 5)} or {mention('holdout', 0.2)}"
        figures = "errors" if is_amount else "figures" if has_budget else "accuracy"
        accuracies += f"\nFor {figures} on unseen rows, add {either}."
    rates = "" if has_budget else _rates(training, pairs)
    if importances is None:
        importances = {each.attribute: each.share for each in training.importance}
    attributes = _attributes(importances, folds)
    parts = [_size(training), rates, accuracies, attributes, *map(_groups, by_group)]
    return "\n\n".join(filter(None, parts))


def _size(training: Metrics) -> str:
    if points := points_of(training.book, training.decision.name):
        bands = counted(sum(not rule.is_always for rule in points.rules), "band")
        attributes = counted(len(reads(points)), "attribute")
        total = counted(len(training.decision.rules), "band")
        return f"{bands} with points, on {attributes}, and {total} of their total."
    return f"{counted(training.rules, 'rule')} with {counted(training.conditions, 'condition')}."


def _groups(metrics: Metrics) -> str:
    """Show the figures of each group of a protected column."""
    sample = metrics.sample
    rows = "held-out" if sample.is_held_out else "set-aside" if sample.holdout else "training"
    heading = f"The {rows} rows by `{sample.by}`, which is protected:"
    return "\n".join([heading, next(group_tables(metrics))])


def _flags(title: str, metrics: Metrics | CrossValidation) -> tuple[str, ...]:
    return title, amount(metrics.rows), *map(percent, metrics.flags or ())


def _rates(training: Metrics, samples: Sequence[tuple[str, Metrics | CrossValidation]]) -> str:
    """Show the rate of the first of two classes: in all, and among the cases that score highest."""
    if training.ranking is None:
        return ""

    def line(title: str, parts: Sequence[Metrics]) -> list[str]:
        wholes = [each.breakdown.whole.sums for each in parts]
        rate = ratio(sum(each.events for each in wholes), sum(each.known for each in wholes))
        if not (tops := [each.ranking.gains[0] for each in parts if each.ranking]) or not rate:
            return [title, percent(rate), UNKNOWN, UNKNOWN]
        lift = fmean(top.lift for top in tops)
        return [title, percent(rate), percent(min(lift * rate, 1)), decimal(lift)]

    name = f"rate of {spell_outcome(training.ranking.positive)}"
    lines = (line(t, m.folds if isinstance(m, CrossValidation) else [m]) for t, m in samples)
    return table(["", name, "in the highest-scored 10%", "lift"], lines)


def _accuracy(title: str, metrics: Metrics | CrossValidation) -> tuple[str, ...]:
    fit = metrics.fit
    shares = map(percent, (fit.accuracy, fit.baseline, fit.balanced_accuracy))
    return title, amount(metrics.rows), *shares, decimal(metrics.auc, 3)


def _errors(title: str, metrics: Metrics | CrossValidation) -> tuple[str, ...]:
    fit = metrics.regression
    errors = (fit.mean_absolute_error, fit.baseline_error) if fit else (None, None)
    return title, amount(metrics.rows), decimal(metrics.r2, 3), *map(quantity, errors)


def _attributes(shares: Mapping[str, float], folds: CrossValidation | None) -> str:
    came_back = folds.came_back if folds else {}
    names = list({**shares, **came_back})
    header = ["attribute", "importance"]
    rows = [[name, percent(shares.get(name))] for name in names[:_MOST_ATTRIBUTES]]
    if folds:
        header.append("came back in")
        for row in rows:
            row.append(f"{came_back.get(row[0], 0)} of {len(folds.folds)} folds")
    rest = len(names) - len(rows)
    return table(header, rows) + (f"\nand {rest:,} more" if rest else "") if rows else ""
