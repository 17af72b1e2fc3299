"""Puts a measurement into text, JSON and notes."""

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
from rulegen.model.statements import Decision
from rulegen.render.monitoring import gate_notes, gates_json, monitoring_json, monitoring_text
from rulegen.render.regression import regression_json, regression_lines
from rulegen.render.wording import (
    NO_OUTCOME,
    NO_RULE,
    WIDEST_MATRIX,
    describe_evidence,
    describe_sample,
    leak_notes,
    outcome_of,
    spell_outcome,
)
from rulegen.support.formatting import (
    amount,
    counted,
    decimal,
    listing,
    names_of,
    percent,
    quantity,
    table,
    visible,
)
from rulegen.support.notes import Note
from rulegen.support.options import mention, mention_call

_Rules = TypeVar("_Rules")


@dataclass(frozen=True, repr=False, kw_only=True)
class MeasurementView(Measurement, Generic[_Rules]):
    """`rules` are those that were measured, and `rewrite` puts a book's evidence in their text."""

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


def measurement_notes(result: Measurement) -> Iterator[Note]:
    """Say what the figures leave out."""
    if result.unlabelled:
        yield Note("no labels", f"not measured, for want of labels: {names_of(result.unlabelled)}")
    for name, figures in result.decisions.items():
        column, counts = result.sample.label or name, figures.counts
        if not figures.is_labelled and not figures.decision.collects:
            lack = "column `{}` is blank" if counts.has_label_column else "there is no column `{}`"
            drift = f"so this shows drift; {mention('label')} names another"
            yield Note("no labels", f"{lack.format(column)}, {drift}")
        if figures.blank_labels:
            rows = counted(figures.blank_labels, "row")
            scope = ", but only of the accuracy" * figures.decision.collects
            yield Note("rows left out", f"left out {rows} with a blank `{column}`{scope}")
        if unlisted := {k: n for k, n in counts.unlisted.items() if n}:
            where = listing(f"`{input}` ({amount(cases)})" for input, cases in unlisted.items())
            yield Note(
                "unlisted values", f"some cases have a value that the file does not list: {where}"
            )
        if figures.is_stale:
            lost = "drift" if figures.decision.collects else "confidence, score, AUC or drift"
            yield Note(
                "stale evidence",
                f"`{name}` has changed since its evidence was counted, so there is no {lost} "
                f"from it; {mention_call('measure', 'update')} counts it again",
            )
        elif figures.lacks_evidence and (figures.is_labelled or not figures.reference):
            lost = "AUC or gains" if figures.is_labelled else "shares to compare with"
            remedy = f"{mention_call('measure', 'update')} counts it from labels"
            yield Note("no evidence", f"`{name}` has no evidence, so no {lost}; {remedy}")
        if figures.absent_weight and not figures.is_further and not figures.reference:
            yield Note(
                "no weights",
                f"the evidence for `{name}` is weighted by `{figures.absent_weight}`, which these "
                f"rows lack, so each counts once and there is no drift; {mention('weight')} names "
                "another column",
            )
        yield from leak_notes(figures)
    yield from gate_notes(result.gates)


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
    if figures.decision.collects:
        body = _collected(figures, repeats_rules)
    else:
        body = _labelled(figures, repeats_rules) if figures.is_labelled else iter(())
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
        "precision": fit.precision,
        "recall": fit.recall,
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
        "by_rule": [each._asdict() for each in figures.by_rule],
        **monitoring_json(figures),
        "gains": [each._asdict() for each in ranking.gains] if ranking else [],
        "importance": [each._asdict() for each in figures.importance],
    }


def _labelled(figures: Metrics, repeats_rules: bool) -> Iterator[str]:
    yield table((), _headline(figures), "<><")
    if figures.fit.by_class:
        yield from _by_class(figures.fit)
    if repeats_rules:
        return
    columns: dict[str, Callable[[RuleMetrics], str]]
    columns = {"cases": lambda f: amount(f.cases), "coverage": lambda f: percent(f.coverage)}
    if figures.is_estimate:
        columns["mean label"] = lambda f: quantity(f.mean_label)
        columns["mean absolute error"] = lambda f: quantity(f.mean_absolute_error)
    else:
        columns |= {"precision": lambda f: percent(f.precision), "lift": lambda f: decimal(f.lift)}
    named = zip(_rule_names(figures.decision), figures.by_rule, strict=False)
    rows = ((*names, *(cell(f) for cell in columns.values())) for names, f in named)
    yield table(("rule", "outcome", *columns), rows, "<<")
    if figures.ranking:
        yield _gains(figures.ranking)
    if figures.importance:
        shares = ((each.attribute, percent(each.share)) for each in figures.importance)
        yield table(("attribute", "importance"), shares)


def _collected(figures: Metrics, repeats_rules: bool) -> Iterator[str]:
    if headline := list(_headline(figures)):
        yield table((), headline, "<><")
    if repeats_rules:
        return
    columns: dict[str, Callable[[RuleMetrics], str]]
    columns = {"cases": lambda f: amount(f.cases), "coverage": lambda f: percent(f.coverage)}
    if figures.decision.policy == "sum":
        columns |= {"mean": lambda f: quantity(f.mean), "total": lambda f: quantity(f.total)}
    if ranking := figures.ranking:
        columns[f"share {spell_outcome(ranking.positive)}"] = lambda f: percent(f.precision)
        columns["lift"] = lambda f: decimal(f.lift)
    named = zip(_rule_names(figures.decision), figures.by_rule, strict=False)
    rows = ((*names, *(cell(f) for cell in columns.values())) for names, f in named)
    yield table(("rule", "outcome", *columns), rows, "<<")
    if ranking:
        yield _gains(ranking, "lowest totals" if ranking.is_reversed else "highest totals")


def _headline(figures: Metrics) -> Iterator[tuple[str, str, str]]:
    fit, collects = figures.fit, figures.decision.collects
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
    if ranking := figures.ranking:
        end = "low" if ranking.is_reversed else "high"
        basis = f"of a {end} total" if collects else "of the score"
        yield "AUC", decimal(ranking.auc, 3), f"{basis} for {spell_outcome(ranking.positive)}"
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


def _gains(ranking: Ranking, order: str = "top by score") -> str:
    return table(
        (order, f"{spell_outcome(ranking.positive)} found", "lift"),
        ((f"{g.share:.0%}", percent(g.found), decimal(g.lift)) for g in ranking.gains),
        ">",
    )


def _rule_names(decision: Decision) -> list[tuple[str, str]]:
    named = zip(decision.rule_ids, map(outcome_of, decision.rules), strict=True)
    return [*named, (NO_RULE, NO_OUTCOME)]
