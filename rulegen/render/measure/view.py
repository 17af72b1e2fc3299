"""Puts a measurement into text and JSON."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from rulegen.metrics.decision import Metrics
from rulegen.metrics.figures.accuracy import Accuracy
from rulegen.metrics.figures.by_rule import RuleMetrics
from rulegen.metrics.figures.ranking import Ranking
from rulegen.metrics.measure import Measurement
from rulegen.model.book import RuleBook
from rulegen.render.measure.breakdown import (
    breakdown_json,
    event_lines,
    outcome_tables,
    rule_tables,
)
from rulegen.render.measure.groups import group_tables, groups_json, impact_lines
from rulegen.render.measure.monitoring import gates_json, monitoring_json, monitoring_text
from rulegen.render.measure.regression import regression_json, regression_lines
from rulegen.render.wording import (
    NO_OUTCOME,
    WIDEST_MATRIX,
    describe_evidence,
    describe_sample,
    rule_names,
    spell_outcome,
)
from rulegen.support.formatting import (
    amount,
    counted,
    decimal,
    percent,
    quantity,
    table,
    visible,
)

_Rules = TypeVar("_Rules")


@dataclass(frozen=True, repr=False, kw_only=True)
class MeasurementView(Measurement, Generic[_Rules]):
    """Prints as `measure` does.

    `rules` are those that were measured, and `rewrite` puts a book's evidence in their text.
    """

    rules: _Rules
    rewrite: Callable[[RuleBook], _Rules]

    @cached_property
    def updated(self) -> _Rules:
        """Give the same rules and text, with the evidence of these rows."""
        return self.rewrite(self.recounted())

    def __repr__(self) -> str:
        return "\n\n\n".join(
            _text(each, repeats_rules=each.is_further and each.statement.name in self.decisions)
            for each in self.decisions.values()
        )

    def to_dict(self) -> dict[str, Any]:
        each = {name: _json(figures) for name, figures in self.decisions.items()}
        found = each[self.metrics.decision.name] | {"ok": self.ok, "gates": gates_json(self.gates)}
        return found | ({"decisions": each} if len(each) > 1 else {})


def _text(figures: Metrics, repeats_rules: bool) -> str:
    size = f"{counted(figures.rules, 'rule')}, {counted(figures.conditions, 'condition')}"
    if figures.is_further:
        size = f"by the rules of {figures.statement.name}"
    rows = describe_sample(figures.sample, figures.rows, figures.cases)
    title = f"{figures.decision.name}: {size}, on {rows}"
    if figures.is_labelled and figures.gave_evidence:
        title += " (the table that gave the evidence)"
    head = visible(title)
    if invalid := figures.counts.invalid:
        head += f"\nLeft out: {counted(invalid, 'invalid row')}."
    if (measured := figures.decision.measured) and measured.where:
        head += f"\nThe evidence was counted on {visible(describe_evidence(measured))}."
    body = _body(figures, repeats_rules)
    return "\n\n".join([head, *body, *(() if repeats_rules else monitoring_text(figures))])


def _json(figures: Metrics) -> dict[str, Any]:
    fit, ranking = figures.fit, figures.ranking
    return {
        "decision": figures.decision.name,
        "policy": figures.decision.policy,
        "rows": figures.rows,
        "cases": figures.cases,
        "weight": figures.sample.weight,
        "held_out": figures.sample.is_held_out,
        "evidence_where": measured.where if (measured := figures.decision.measured) else None,
        "blank_labels": figures.blank_labels,
        "invalid": figures.counts.invalid,
        "rules": figures.rules,
        "conditions": figures.conditions,
        "accuracy": fit.accuracy,
        "baseline": fit.baseline,
        "balanced_accuracy": fit.balanced_accuracy,
        "precision": figures.precision,
        "recall": figures.recall,
        "auc": figures.auc,
        **regression_json(figures.regression),
        "total": figures.total,
        "mean": figures.mean,
        "positive": ranking.positive if ranking else None,
        "lowest_first": bool(ranking and ranking.is_reversed),
        "stale": figures.is_stale,
        "confusion": [
            {"label": label, "outcome": outcome, "cases": cases}
            for (label, outcome), cases in (fit.confusion or {}).items()
        ],
        "by_class": [each._asdict() for each in fit.by_class],
        **breakdown_json(figures),
        **groups_json(figures),
        **monitoring_json(figures),
        "gains": [each._asdict() for each in ranking.gains] if ranking else [],
        "importance": [each._asdict() for each in figures.importance],
    }


def _body(figures: Metrics, repeats_rules: bool) -> Iterator[str]:
    """Give the tables. With events they come first, and how often the rules are right after."""
    if headline := list(_headline(figures)):
        yield table((), headline, "<><")
    has_events = figures.breakdown.event is not None
    classes = list(_by_class(figures.fit)) if figures.fit.by_class else []
    yield from outcome_tables(figures)
    if not has_events:
        yield from classes
    if not repeats_rules:
        yield from _by_rule(figures)
        yield from rule_tables(figures)
    yield from group_tables(figures)
    if (ranking := figures.ranking) and not repeats_rules:
        yield _gains(figures, ranking)
    if has_events:
        yield from classes
    if figures.importance and not repeats_rules and not figures.decision.collects:
        shares = ((each.attribute, percent(each.share)) for each in figures.importance)
        yield table(("attribute", "importance"), shares)


def _by_rule(figures: Metrics) -> Iterator[str]:
    """Show what each rule adds or gets right, unless the table of events says it all."""
    decision, sample, ranking = figures.decision, figures.sample, figures.ranking
    columns: dict[str, Callable[[RuleMetrics], str]]
    columns = {"cases": lambda f: amount(f.cases), "coverage": lambda f: percent(f.coverage)}
    if decision.policy == "sum":
        columns |= {"mean": lambda f: quantity(f.mean), "total": lambda f: quantity(f.total)}
        if ranking and figures.counts.positive:
            columns[f"share {spell_outcome(ranking.positive)}"] = lambda f: percent(f.precision)
            columns["lift"] = lambda f: decimal(f.lift)
    elif decision.collects or not figures.is_labelled:
        is_shown_below = sample.event or sample.amount or sample.profit
        if is_shown_below or not (decision.collects or sample.is_broken_down):
            return
    elif figures.is_estimate:
        columns["mean label"] = lambda f: quantity(f.mean_label)
        columns["mean absolute error"] = lambda f: quantity(f.mean_absolute_error)
    elif figures.breakdown.has_two_classes:
        return
    else:
        columns |= {"precision": lambda f: percent(f.precision), "lift": lambda f: decimal(f.lift)}
    named = zip(rule_names(decision), figures.by_rule, strict=False)
    rows = ((*names, *(cell(f) for cell in columns.values())) for names, f in named)
    yield table(("rule", "outcome", *columns), rows, "<<")


def _headline(figures: Metrics) -> Iterator[tuple[str, str, str]]:
    fit = figures.fit
    yield from event_lines(figures)
    yield from impact_lines(figures)
    if figures.decision.policy == "sum":
        yield from (("total", quantity(figures.total), ""), ("mean", quantity(figures.mean), ""))
        if figures.without_outcome:
            yield "no total", amount(figures.without_outcome), "left out of those"
    if figures.is_labelled and not figures.is_estimate:
        cases = amount(figures.labelled_cases)
        yield "accuracy", percent(fit.accuracy), f"{amount(fit.right)} of {cases}"
    if fit.by_class:
        yield "baseline", percent(fit.baseline), f"always {spell_outcome(fit.commonest)}"
        yield "balanced accuracy", percent(fit.balanced_accuracy), ""
    if figures.regression:
        yield from regression_lines(figures.regression)
    if fit.undecided:
        yield (
            NO_OUTCOME,
            amount(fit.undecided),
            "left out" if figures.is_estimate else "counted as wrong",
        )


def _by_class(fit: Accuracy) -> Iterator[str]:
    confusion, labels = fit.confusion or {}, [each.outcome for each in fit.by_class]
    if len(labels) <= WIDEST_MATRIX:
        outcomes = [*labels, *([None] if fit.undecided else [])]
        yield table(
            ("actual \\ decided", *map(spell_outcome, outcomes)),
            (
                (spell_outcome(label), *(amount(confusion.get((label, o), 0)) for o in outcomes))
                for label in labels
            ),
        )
    elif mistakes := fit.mistakes[:WIDEST_MATRIX]:
        rows = ((*map(spell_outcome, pair), amount(cases)) for pair, cases in mistakes)
        yield table(("actual", "most often mistaken for", "cases"), rows, "<<")
    yield table(
        ("class", "cases", "precision", "recall"),
        (
            (spell_outcome(c.outcome), amount(c.actual), percent(c.precision), percent(c.recall))
            for c in fit.by_class
        ),
    )


def _gains(figures: Metrics, ranking: Ranking) -> str:
    order = "bottom by score" if ranking.is_reversed else "top by score"
    if figures.breakdown.by_band:
        end = "lowest" if ranking.is_reversed else "highest"
        order = f"{end} {'totals' if figures.decision.collects else 'outcomes'}"
    noun = "events" if ranking.positive == figures.sample.event else spell_outcome(ranking.positive)
    return table(
        (order, f"{noun} found", "lift"),
        ((f"{g.share:.0%}", percent(g.found), decimal(g.lift)) for g in ranking.gains),
        ">",
    )
