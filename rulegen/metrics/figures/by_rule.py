"""Works out what each rule does, on these cases and by the evidence in the file."""

from typing import NamedTuple

from rulegen.metrics.counting.counts import Counts, finite, ratio, summed
from rulegen.metrics.figures.breakdown import Breakdown
from rulegen.metrics.figures.regression import regression_of
from rulegen.metrics.figures.totals import Totals
from rulegen.metrics.stability.drift import evidence_cases
from rulegen.model.statements import Decision, Evidence, Firings, Rule


class RuleMetrics(NamedTuple):
    """Describes one rule: `coverage` is its share of the cases, and `expected` of the evidence.

    `lift` is its precision over that of guessing its outcome for any case.
    The cases that no rule decides come last, with no `rule`.

    A rule of a `sum` adds `total`, which is `mean` for each case that it fires on. Against two
    classes, it is `right` where a case has the positive one.

    A rule that alone gives a number has the `mean_label` of its cases, and its error on them.
    """

    rule: str | None
    cases: float
    coverage: float | None
    right: float | None
    precision: float | None
    lift: float | None
    expected: float | None
    confidence: float | None
    total: float | None = None
    mean: float | None = None
    mean_label: float | None = None
    mean_absolute_error: float | None = None


def evidence_of(
    counts: Counts, decision: Decision, is_estimate: bool = False
) -> list[Evidence | Firings]:
    """Count each rule's `[right of total]` from the labelled cases, or `[N cases]` from all.

    A rule whose number `is_estimate`, as a mean is, is not right or wrong, so it gets `[N cases]`.
    """
    if decision.collects:
        fired = summed((group.rule, tally.weight) for group, tally in counts.fired.items())
        return [Firings(tidy(fired.get(at, 0.0))) for at in range(len(decision.rules))]
    groups = counts.labelled().groups.items()
    total = summed((group.rule, tally.weight) for group, tally in groups)
    if is_estimate or decision.is_estimate:
        return [Firings(tidy(total.get(at, 0.0))) for at in range(len(decision.rules))]
    right = summed((group.rule, tally.weight) for group, tally in groups if group.is_right)
    return [
        Evidence(tidy(right.get(at, 0.0)), tidy(total.get(at, 0.0)))
        for at in range(len(decision.rules))
    ]


def rule_figures(counts: Counts, decision: Decision, is_stale: bool) -> tuple[RuleMetrics, ...]:
    """Work out each rule's metrics, of which precision and lift are among its labelled cases."""
    groups, whole, errors = counts.groups.items(), counts.weight, counts.errors
    cases = summed((group.rule, tally.weight) for group, tally in groups)
    right = summed((group.rule, tally.weight) for group, tally in groups if group.is_right)
    known = counts.labelled().groups.items()
    labels = summed((group.label, tally.weight) for group, tally in known)
    labelled, all_labelled = summed((g.rule, t.weight) for g, t in known), sum(labels.values())
    guessed = summed(
        (group.rule, tally.weight * labels.get(group.outcome, 0.0) / all_labelled)
        for group, tally in known
        if all_labelled and decision.type.outcomes
    )
    written = [None if is_stale else rule.evidence for rule in decision.rules]
    written_total = evidence_cases(decision) or 0

    def figures(at: int, id: str | None, evidence: Evidence | Firings | None) -> RuleMetrics:
        weight, hits = cases.get(at, 0.0), right.get(at, 0.0)
        fit = regression_of(errors, at) if errors and at in errors.by_rule else None
        return RuleMetrics(
            rule=id,
            cases=weight,
            coverage=ratio(weight, whole),
            right=hits if labels else None,
            precision=ratio(hits, labelled.get(at, 0.0)),
            lift=ratio(hits, guessed.get(at, 0.0)),
            expected=ratio(evidence.total, written_total) if evidence else None,
            confidence=evidence.confidence if evidence else None,
            mean_label=fit.mean_label if fit else None,
            mean_absolute_error=fit.mean_absolute_error if fit else None,
        )

    found = list(map(figures, range(len(written)), decision.rule_ids, written))
    if cases.get(len(written)):
        found.append(figures(len(written), None, None))
    return tuple(found)


def firing_figures(breakdown: Breakdown, is_stale: bool) -> tuple[RuleMetrics, ...]:
    """Work out the metrics of each rule of a `sum` or `all`, whose cases overlap."""
    decision, counts = breakdown.decision, breakdown.counts
    fired, is_sum = counts.fired.items(), decision.policy == "sum"
    added = summed((group.rule, tally.total) for group, tally in fired)
    with_total = summed((group.rule, tally.weight) for group, tally in fired if group.outcome)
    counted = None if is_stale else evidence_cases(decision)
    has_classes = counts.positive is not None and breakdown.ranking is not None

    def figures(at: int, id: str, rule: Rule, own: Totals) -> RuleMetrics:
        total = finite(added.get(at, 0.0)) if is_sum else None
        return RuleMetrics(
            rule=id,
            cases=own.cases,
            coverage=own.share,
            right=own.events if has_classes else None,
            precision=own.event_rate if has_classes else None,
            lift=own.event_lift if has_classes else None,
            expected=ratio(rule.evidence.total, counted) if rule.evidence and counted else None,
            confidence=None,
            total=total,
            mean=None if total is None else finite(ratio(total, with_total.get(at, 0.0))),
        )

    rules = decision.rules
    return tuple(map(figures, range(len(rules)), decision.rule_ids, rules, breakdown.by_rule))


def tidy(weight: float) -> float:
    """Drop the last digits, which depend on the order in which weights were added."""
    return weight if weight == int(weight) else float(f"{weight:.12g}")
