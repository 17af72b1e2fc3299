"""Lowers a decision by its policy, and ranks the reasons of a sum."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rulegen.language.printer import print_rule
from rulegen.language.spelling import spell_constant
from rulegen.model.book import RuleBook
from rulegen.model.expressions import FALSE, TRUE, Constant, number
from rulegen.model.fingerprint import is_stale
from rulegen.model.outputs import reason_name
from rulegen.model.statements import Decision, Evidence, Rule
from rulegen.model.types import BOOLEAN, NUMBER, TEXT, Type
from rulegen.plan.builder import Builder, invalid_rule
from rulegen.plan.predicates import (
    ALWAYS,
    Blank,
    Member,
    Predicate,
    SlotComparison,
    joined,
    opposite,
)
from rulegen.plan.steps import NO_RULE, Collect, LoweredRule, RulePart
from rulegen.plan.terms import Apply, Atom, Slot, number_or_zero
from rulegen.plan.translate import Translator


class _PrintedRule(NamedTuple):
    """Prints as a rule without its evidence."""

    rule: Rule
    book: RuleBook

    def __str__(self) -> str:
        return print_rule(replace(self.rule, evidence=None), self.book)


def lower_decision(
    decision: Decision,
    book: RuleBook,
    build: Builder,
    translate: Translator,
    is_invalid: Predicate | None = None,
) -> list[Slot]:
    """Add the steps for a decision, and give a slot for each of its outputs."""
    rules, rows = _lower_rules(decision, book, build, translate, is_invalid)
    slots: list[Slot] = []
    for at, output in enumerate(decision.outputs):
        build.topic, options = output.name, [row[at] for row in rows]
        if decision.collects:
            options = list(map(_as_text, options)) if decision.policy == "all" else options
            slots.append(build.collect(options, rules, output.attribute.type))
        elif slots:
            slots.append(build.follow(slots[0], options, output.type))
        else:
            policy, sizes = decision.policy, options
            if output.type.ordered and not decision.stops_at_first:
                sizes = [translate.rank_of(option) for option in options]
            parts = [(r.predicate, size) for r, size in zip(rules[:-1], sizes, strict=False)]
            wins = None if decision.stops_at_first else _extremes(policy, parts, build, translate)
            slots.append(build.decide(options, rules, output.type, wins, is_invalid))
    return slots


def _lower_rules(
    decision: Decision,
    book: RuleBook,
    build: Builder,
    translate: Translator,
    is_invalid: Predicate | None,
) -> tuple[list[LoweredRule], list[list[Atom]]]:
    """Lower a decision's rules, and give with them each one's outcome for every output."""
    is_counted = not is_stale(book, decision)
    rules: list[LoweredRule] = []
    rows: list[list[Atom]] = []
    for id, rule in zip(decision.rule_ids, decision.rules, strict=True):
        predicate = translate.predicate(rule.condition) if rule.condition else ALWAYS
        if decision.collects and not rule.condition:
            predicate = _none_true([each.predicate for each in rules], build)
        outcomes = zip(rule.outcomes, decision.outputs, strict=True)
        rows.append([translate.outcome(outcome, output.type) for outcome, output in outcomes])
        evidence = rule.evidence if is_counted and isinstance(rule.evidence, Evidence) else None
        gives_first = _gives_first(rule, decision.type)
        rules.append(LoweredRule(id, predicate, _PrintedRule(rule, book), evidence, gives_first))
    if not decision.collects and "else" not in decision.rule_ids[-1:]:
        rows.append([Constant(None, output.type) for output in decision.outputs])
        rules.append(LoweredRule(None, ALWAYS, NO_RULE))
    if decision.collects and is_invalid:
        is_valid = opposite(is_invalid)
        rules = [r._replace(predicate=joined("and", [is_valid, r.predicate])) for r in rules]
        if decision.policy == "sum":
            rules.append(invalid_rule(is_invalid))
            rows.append([Constant(None, NUMBER) for _ in decision.outputs])
    return rules, rows


def lower_reasons(
    decision: Decision, step: Collect, count: int, build: Builder, translate: Translator
) -> list[Slot]:
    """Add a step for each of the `count` true rules of a sum that have the largest amounts."""
    build.topic = f"{decision.name} reason"
    sizes = {
        id: (predicate, _size(amount, build))
        for id, rule, (predicate, amount) in zip(
            decision.rule_ids, decision.rules, step.parts, strict=False
        )
        if rule.condition and not rule.is_always and (isinstance(amount, Slot) or amount.value)
    }
    for id, (predicate, size) in sizes.items():
        if isinstance(size, Slot):
            is_nonzero = translate.errors.compare(">", size, number(0))
            sizes[id] = joined("and", [predicate, is_nonzero]), size
    is_fixed = all(isinstance(size, Constant) for _, size in sizes.values())
    ids = sorted(sizes, key=lambda id: -number_or_zero(sizes[id][1])) if is_fixed else list(sizes)
    reasons: list[Slot] = []
    for rank in range(1, count + 1):
        left = [
            (joined("and", [sizes[id][0], *(_is_not(each, id) for each in reasons)]), sizes[id][1])
            for id in ids
        ]
        # Fixed amounts are in order already, so the first that is left is the largest.
        wins = [p for p, _ in left] if is_fixed else _extremes("max", left, build, translate)
        names = [Constant(id, TEXT) for id in ids]
        reasons.append(build.choose(wins, names, TEXT, reason_name(decision.name, rank)))
    return reasons


def _extremes(
    function: str, parts: Sequence[RulePart], build: Builder, translate: Translator
) -> list[Predicate]:
    """Give for each part the predicate that it is true and the least, or greatest, of those.

    Where a true part's value is missing, that part is the one.
    """
    if not parts:
        return []
    best = _extreme(function, parts, build)
    wins = []
    for predicate, value in parts:
        if isinstance(value, Constant) and value.value is None:
            wins.append(predicate)
            continue
        is_best = translate.errors.compare(">=" if function == "min" else "<=", best, value)
        if isinstance(value, Slot):
            is_best = joined("or", [is_best, Blank(value)])
        wins.append(joined("and", [predicate, is_best]))
    return wins


def _extreme(function: str, parts: Sequence[RulePart], build: Builder) -> Slot:
    """Add the steps for the least, or greatest, of the values of the true parts."""
    type = parts[0][1].type
    fixed = [part for part in parts if isinstance(part[1], Constant)]
    varying = [part for part in parts if isinstance(part[1], Slot)]
    fixed.sort(key=lambda part: number_or_zero(part[1]) * (1 if function == "min" else -1))
    fixed.sort(key=lambda part: part[1] != Constant(None, part[1].type))
    # The best constant, or else any true part, stands in for each part that is not true.
    predicates, values = zip(*fixed, *varying, strict=True)
    first = build.choose(predicates, values, type)
    others = [build.choose([predicate], [value, first], type) for predicate, value in varying]
    return build.slot(build.apply(function, [first, *others], type), type) if others else first


def _none_true(predicates: Sequence[Predicate], build: Builder) -> Predicate:
    options = [*(FALSE for _ in predicates), TRUE]
    return SlotComparison("=", build.choose(predicates, options, BOOLEAN), TRUE)


def _is_not(reason: Slot, id: str) -> Predicate:
    return Member(reason, (Constant(id, TEXT),), negated=True)


def _size(amount: Atom, build: Builder) -> Atom:
    if isinstance(amount, Constant):
        return number(abs(number_or_zero(amount)))
    return build.compute(Apply("abs", (amount,)), NUMBER)


def _as_text(option: Atom) -> Atom:
    if isinstance(option, Slot):
        return option
    value = option.value
    return Constant(value if isinstance(value, str | None) else spell_constant(value), TEXT)


def _gives_first(rule: Rule, type: Type) -> bool | None:
    """Tell whether a rule's fixed outcome is the first of two."""
    outcome = rule.outcome.value if isinstance(rule.outcome, Constant) else None
    return None if len(type.outcomes) != 2 or outcome is None else outcome == type.outcomes[0]
