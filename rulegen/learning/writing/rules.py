"""Writes a learner's rules into a decision, after any rules that it already has."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rulegen.learning.data.examples import AmountRule, Examples, Learned, LearnedAmounts, subject_of
from rulegen.learning.writing.phrasing import Phrasing
from rulegen.model.expressions import (
    TRUE,
    Arithmetic,
    Call,
    Compare,
    Constant,
    Expression,
    IsMissing,
    number,
)
from rulegen.model.statements import LEARNED_LABEL, Decision, Rule
from rulegen.model.types import BOOLEAN, NUMBER


def outcome(decision: Decision, label: str) -> Constant:
    return Constant(label == "true" if decision.type == BOOLEAN else label, decision.type)


def written_else(decision: Decision) -> Rule | None:
    return next((rule for rule in decision.rules if rule.condition is None), None)


def label_of(rule: Rule) -> str | None:
    """Name the class that a rule gives, if it always gives the same one."""
    if not isinstance(rule.outcome, Constant) or rule.outcome.value is None:
        return None
    value = rule.outcome.value
    return str(value).lower() if isinstance(value, bool) else str(value)


def new_rules(learned: Learned, examples: Examples, decision: Decision) -> list[Rule]:
    phrasing = Phrasing(examples)
    return [
        Rule(phrasing.all_of(rule.conditions), outcome(decision, examples.classes[rule.label]))
        for rule in learned.rules
    ]


def amount_rules(learned: LearnedAmounts, examples: Examples) -> list[Rule]:
    phrasing = Phrasing(examples)
    return [amount_rule(rule, examples, phrasing) for rule in learned.rules]


def amount_rule(rule: AmountRule, examples: Examples, phrasing: Phrasing) -> Rule:
    """Write a rule that gives an amount, or a rate times its ramp."""
    if rule.ramp is None:
        return Rule(phrasing.all_of(rule.conditions), number(rule.amount))
    low, high, pivot = rule.ramp
    subject = subject_of(examples.attributes[rule.conditions[0].attribute])
    condition: Expression = IsMissing(subject, negated=True)
    if pivot in (low, high):
        condition = Compare(">" if pivot == low else "<", subject, number(pivot))
    units: Expression = subject
    for function, end in (("max", low), ("min", high)):
        if end != pivot:
            units = Call(function, (units, number(end)), NUMBER)
    if pivot == high:
        return Rule(condition, _times(-rule.amount, Arithmetic((number(high), units), ("-",))))
    if pivot:
        units = Arithmetic((units, number(abs(pivot))), ("-" if pivot > 0 else "+",))
    return Rule(condition, _times(rule.amount, units))


def _times(rate: float, units: Expression) -> Arithmetic:
    return Arithmetic((number(rate), units), ("*",))


def with_rules(decision: Decision, rules: Sequence[Rule], default: Constant) -> Decision:
    """Add rules after the decision's own, with the next free labels.

    `default` is the base of a sum, and otherwise the `else`, unless one is already written.
    """
    kept = [rule for rule in decision.rules if rule.condition is not None]
    first = next_number(kept, 0 if decision.collects else 1)
    if decision.collects:
        rules, last = [Rule(TRUE, default, is_always=True), *rules], []
    else:
        last = [written_else(decision) or Rule(None, default)]
    labelled = (replace(rule, label=f"r{number}") for number, rule in enumerate(rules, first))
    return replace(decision, rules=(*kept, *labelled, *last))


def next_number(rules: Iterable[Rule], first: int) -> int:
    """Give the number after that of the labels `r1`, `r2`, …, or `first` if no rule has one."""
    taken = (LEARNED_LABEL.fullmatch(rule.label or "") for rule in rules)
    return max((int(label[1]) + 1 for label in taken if label), default=first)


def without_learned(decision: Decision) -> Decision:
    """Drop `else` and the rules `r1`, `r2`, …, and move their comments above the decision."""
    orphans = [text for rule in decision.rules if rule.is_learned for text in _comments(rule)]
    comments = decision.comments._replace(above=(*decision.comments.above, *orphans))
    kept = tuple(rule for rule in decision.rules if not rule.is_learned)
    return replace(decision, rules=kept, comments=comments)


def _comments(rule: Rule) -> Iterable[str]:
    comments = rule.comments
    return filter(None, (*comments.above, *(text for _, text in comments.inside), comments.beside))
