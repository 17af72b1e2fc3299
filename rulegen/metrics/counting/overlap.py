"""Expresses how a decision's rules overlap as more statements, which any target can then run."""

from rulegen.model import expressions as e
from rulegen.model.statements import Decision, Let, Rule, Statement
from rulegen.model.types import BOOLEAN, NUMBER

# These are names that no rule file can hold.
MATCHES, IS_ONLY, IS_NEEDED = "`matches`", "`only`", "`needed`"
_FIRST, _SECOND, _TIES = "`first`", "`second`", "`ties`"


def overlap_statements(decision: Decision) -> list[Statement]:
    """Define what is counted for the overlap of each case.

    `MATCHES` is a sum of the same conditions. `IS_ONLY` is whether just one of them is true, and
    `IS_NEEDED` whether the outcome would change without the rule that gave it.
    """
    rules = [(rule, rule.condition) for rule in decision.rules if rule.condition]
    matches = tuple(Rule(condition, e.number(not rule.is_always)) for rule, condition in rules)
    statements: list[Statement] = [
        Decision(MATCHES, NUMBER, matches or (Rule(e.FALSE, e.number(0)),), policy="sum"),
        Let(IS_ONLY, _is_one(MATCHES)),
    ]
    if decision.collects or not rules:
        return [*statements, Let(IS_NEEDED, e.Constant(None, BOOLEAN))]
    return statements + (_by_order if decision.stops_at_first else _by_ties)(decision)


def _by_order(decision: Decision) -> list[Statement]:
    """Compare the outcome with that of the next true rule."""
    numbered = list(enumerate(decision.rules))
    first = tuple(Rule(rule.condition, e.number(at)) for at, rule in numbered)
    later = tuple(
        Rule(rule.condition and e.all_of([_comes_after_first(at), rule.condition]), rule.outcome)
        for at, rule in numbered
    )
    second = Decision(_SECOND, decision.type, later)
    is_needed = Let(IS_NEEDED, _differs(decision.attribute, second.attribute))
    return [Decision(_FIRST, NUMBER, first), second, is_needed]


def _by_ties(decision: Decision) -> list[Statement]:
    """Count the rules that would give the same least, or greatest, outcome."""
    ties = []
    for rule in decision.rules:
        is_same = e.Not(_differs(decision.attribute, rule.outcome))
        tie = e.all_of([rule.condition or e.Name(IS_ONLY, BOOLEAN), is_same])
        ties.append(Rule(tie, e.number(1)))
    return [Decision(_TIES, NUMBER, tuple(ties), policy="sum"), Let(IS_NEEDED, _is_one(_TIES))]


def _comes_after_first(position: int) -> e.Expression:
    return e.Compare("<", e.Name(_FIRST, NUMBER), e.number(position))


def _is_one(name: str) -> e.Expression:
    return e.Compare("=", e.Name(name, NUMBER), e.number(1))


def _differs(left: e.Expression, right: e.Expression) -> e.Expression:
    """Express that two outcomes differ, where a missing one equals only another."""
    either = e.Logic("or", (e.IsMissing(left, negated=True), e.IsMissing(right, negated=True)))
    return e.Call("coalesce", (e.Compare("!=", left, right), either), BOOLEAN)
