"""Shows the working of the additive learner, and says why it kept no rule."""

from collections.abc import Sequence

import numpy as np

from rulegen.language.printer import print_expression
from rulegen.learning.data.conditions import passes
from rulegen.learning.data.examples import AmountRule, Examples, LearnerSettings
from rulegen.learning.notes import no_better_than, no_rule_kept
from rulegen.learning.points.learner import SearchPath
from rulegen.learning.points.terms import term_values
from rulegen.learning.writing.phrasing import Phrasing
from rulegen.learning.writing.rules import amount_rule
from rulegen.metrics.counting.counts import summed
from rulegen.model.columns import Numbers
from rulegen.support.formatting import amount, percent, quantity, table
from rulegen.support.notes import Note
from rulegen.support.options import mention


def importances(found: SearchPath) -> dict[str, float]:
    """Share out the variance of what the rules add among the attributes, from the greatest.

    The rules on several attributes count for each of them equally.
    """
    model, added = found.path[-1], dict[tuple[int, ...], Numbers]()
    for term, points in zip(model.terms, model.points, strict=True):
        values = points * term_values(term, found.attributes)
        added[term.tested] = added.get(term.tested, 0.0) + values
    variances = summed(
        (str(found.attributes[index].attribute.name), variance / len(tested))
        for tested, values in added.items()
        for variance in [float(np.cov(values, aweights=found.objective.weights, ddof=0))]
        for index in tested
    )
    whole = sum(variances.values()) or 1.0
    return {
        name: variances[name] / whole for name in sorted(variances, key=lambda n: -variances[n])
    }


def size_table(found: SearchPath) -> list[str]:
    """Show how much of the training loss the models of each size explain."""
    empty, *others = found.path
    whole, loss = found.objective.loss(empty.totals), found.objective.loss
    by_size = {len(model.terms): model for model in others}
    rows = (
        (size, percent(1 - loss(model.totals) / whole), "<- chosen" * (model is others[-1]))
        for size, model in sorted(by_size.items())
    )
    what = "deviance" if found.objective.is_logistic else "variance"
    return [
        f"The sizes that the search passed through, before rounding. {mention('max_rules')} asks",
        "for fewer rules, or more.",
        *table(["rules", f"training {what} explained", ""], rows, align=">").splitlines(),
    ]


def band_table(bands: Sequence[AmountRule], examples: Examples, positive: int) -> list[str]:
    """Show every band, with its rate of the `positive` class."""
    phrasing, rows = Phrasing(examples, leaves_no_gaps=True), []
    for band in bands:
        inside = passes(band.conditions[0], examples)
        counts = np.bincount(examples.labels[inside], examples.weights[inside], 2)
        rate = percent(counts[positive] / counts.sum() if counts.any() else None)
        condition = print_expression(phrasing.all_of(band.conditions))
        rows.append((f"{band.amount:.0f}", amount(counts.sum()), rate, condition))
    header = ["points", "cases", examples.classes[positive], "band"]
    return [
        "Every band, with its own rate. Points allow for the other attributes, and rates do not.",
        *table(header, rows, align=">>><").splitlines(),
    ]


def adjustment_table(
    rules: Sequence[AmountRule], multipliers: Sequence[Numbers], examples: Examples
) -> list[str]:
    """Show the least and the most that each rule adds, and the mean amount of its rows."""
    phrasing, rows = Phrasing(examples), []
    for rule, values in zip(rules, multipliers, strict=True):
        inside, written = values != 0, amount_rule(rule, examples, phrasing)
        assert written.condition is not None
        ends = np.unique(rule.amount * np.array([values[inside].min(), values[inside].max()]))
        mean = np.average(examples.targets[inside], weights=examples.weights[inside])
        adds = " to ".join(quantity(end, "+") for end in ends)
        rows.append((adds, quantity(float(mean)), print_expression(written.condition)))
    return [
        "What each rule adds, which allows for the others, and the mean of the cases it changes.",
        *table(["adds", "mean", "if"], rows, align=">><").splitlines(),
    ]


def why_no_points(found: SearchPath, settings: LearnerSettings) -> Note:
    constraints = settings.constraints
    if found.path[-1].terms:
        reason = "the points that were found are too small to write"
        reason += f"; raise {mention('double_odds')}" * found.objective.is_logistic
    elif found.has_signal and (constraints.directions or constraints.min_cases):
        reason = "none that keeps to the constraints does better than chance"
    elif found.has_signal:
        reason = "none does clearly better than chance, though the columns may matter in "
        reason += f"combination: try {mention('method', 'rules')}"
    else:
        reason = no_better_than("chance")
    return no_rule_kept(reason)
