"""Gives hints for what is valid but likely a slip, in rules that were written by hand."""

import re
from collections.abc import Iterator
from functools import partial

from rulegen.analysis.check.findings import Finding
from rulegen.analysis.check.rule_tables import SuspectPair, suspects
from rulegen.language.printer import print_expression
from rulegen.language.source import Source
from rulegen.language.spelling import quote, spell_listed
from rulegen.model.book import RuleBook
from rulegen.model.expressions import (
    Call,
    Compare,
    Constant,
    Expression,
    In,
    Name,
    children,
    names_in,
    walk,
)
from rulegen.model.functions import TEXT_TESTS
from rulegen.model.statements import Decision, Let, Rule, Written
from rulegen.solver.reachability import Reachability, RuleRef
from rulegen.support.formatting import listing

_WILDCARDS = re.compile(r"(?P<head>[*%]*)(?P<text>[^*%]*\w[^*%]*?)(?P<tail>\*+|(?<![\d ])%+)?")
# Words that other tools have as types.
_TYPE_WORDS = re.compile(
    "money|currency|amount|percent(age)?|real|long|(big|small|tiny)int|n?(var)?char|uuid|time|"
    "categor(y|ical)|enum|whole|required|ordered",
    re.IGNORECASE,
)


class Slips:
    """Finds the slips of one file. The solver must first be told of its `conditions`."""

    def __init__(self, book: RuleBook, source: Source) -> None:
        self._book = book
        self._source = source
        tables = (d for d in book.decisions if d.policy in ("first", "sum"))
        self._suspects = [(d, found) for d in tables for found in suspects(d, _by_hand(d), book)]
        self._values = [(d, name) for d in book.decisions for name in _listed_behind_else(d)]

    @property
    def conditions(self) -> list[Expression]:
        tests = [test for _, name in self._values for test in _tests_of(name).values()]
        return [*(suspect.condition for _, suspect in self._suspects), *tests]

    def found(self, reach: Reachability) -> Iterator[Finding]:
        yield from self._one_value_lists()
        yield from self._wildcards()
        for decision, suspect in self._suspects:
            yield from _confirmed(self._source, reach, decision, suspect)
        for decision, name in self._values:
            yield from _values_without_outcome(self._source, reach, decision, name)

    def _one_value_lists(self) -> Iterator[Finding]:
        learned = [r for d in self._book.decisions for r in d.rules if _is_untouched(r)]
        used = {part for _, whole in self._expressions() for part in walk(whole)}
        tested = {name.name for name in names_in(*(r.condition for r in learned if r.condition))}
        for input in (input for input in self._book.inputs if len(input.type.values) == 1):
            (word,) = input.type.values
            is_learned = input.name in tested or (learned and not _TYPE_WORDS.fullmatch(word))
            if not is_learned and Constant(word, input.type) not in used:
                message = f"`{word}` is not a type, so `{input.name}` is a list of that one value"
                help = "the types are `number`, `boolean`, `date`, `date time` and `text`"
                yield Finding(
                    "one-value list",
                    self._source.problem(input, message, help),
                    names=(input.name,),
                )

    def _wildcards(self) -> Iterator[Finding]:
        for written, expression in self._expressions():
            for subject, text in (pair for part in walk(expression) for pair in _matched(part)):
                found = _WILDCARDS.fullmatch(text)
                if found and (found["head"] or found["tail"]):
                    function = "starts_with" if found["tail"] else "ends_with"
                    function = "contains" if found["head"] and found["tail"] else function
                    call = f"{function}({print_expression(subject)}, {quote(found['text'])})"
                    message = f"{quote(text)} has no wildcard: every character must be there"
                    yield Finding(
                        "wildcard", self._source.problem(written, message, f"write `{call}`")
                    )

    def _expressions(self) -> Iterator[tuple[Written, Expression]]:
        """Yield what was written by hand, with its statement."""
        for statement in self._book.statements:
            if isinstance(statement, Let):
                yield statement, statement.expression
            for rule in statement.rules if isinstance(statement, Decision) else ():
                parts = () if _is_untouched(rule) else (rule.condition, *rule.outcomes)
                yield from ((rule, part) for part in parts if part)


def _is_untouched(rule: Rule) -> bool:
    return rule.is_learned and rule.evidence is not None


def _by_hand(decision: Decision) -> list[int]:
    return [at for at, r in enumerate(decision.rules) if r.condition and not _is_untouched(r)]


def _matched(part: Expression) -> Iterator[tuple[Expression, str]]:
    """Yield each literal that free text is matched with. In a function, `*` is taken as meant."""
    is_call = isinstance(part, Call) and part.function in TEXT_TESTS
    if not (is_call or isinstance(part, Compare | In)):
        return
    subject, *literals = children(part)
    for each in literals if subject.type.kind == "text" else ():
        if isinstance(each, Constant) and not (is_call and "*" in str(each.value)):
            yield subject, str(each.value)


def _confirmed(
    source: Source, reach: Reachability, decision: Decision, suspect: SuspectPair
) -> Iterator[Finding]:
    """Give the hint for a suspect pair, if there is a case that shows the mistake."""
    kind, first, second, condition, shown, subject = suspect
    earlier, later = RuleRef(decision, first), RuleRef(decision, second)
    both, refs = f"rules {earlier.id} and {later.id}", reach.rule_refs(decision)
    if kind != "gap between bands":
        literals = [reach.fires(earlier), reach.matches(later)]
        if reach.solver.sat.solve([reach.fires(later)]) is False:
            return  # that it is dead says it all
    elif decision.collects:
        readers = (ref for ref in refs if _tests(decision.rules[ref.position], subject))
        literals = [-reach.fires(ref) for ref in readers]
    else:
        literals = [reach.fires(refs[-1])]
    is_shown = partial(reach.lowered.is_true, condition)
    case, _ = reach.solver.find([reach.truth(condition), *literals], is_shown)
    if case is None:
        return
    quoted = shown if "`" in shown else f"`{shown}`"
    if kind == "gap between bands":
        fate = "falls to `else`" if refs[-1].id else "gets no outcome"
        fate = "gets nothing from either" if decision.collects else fate
        message = f"{quoted} lies between {both}, and {fate}"
        help = "end one band with `<` where the next starts with `>=`, or declare a `whole number`"
    elif kind == "repeated key":
        message = f"{both} both list {shown}, with different outcomes"
        help = f"rule {earlier.id} wins; take it out of one of them"
    else:
        message = f"{both} both take {quoted}"
        help = "both are added there" if decision.collects else f"rule {earlier.id} wins there"
        help += "; if that is not meant, end one band where the other starts"
    problem = source.problem(decision.rules[second], message, help)
    yield Finding(kind, problem, decision.name, later.id, names=(str(earlier.id),), example=case)


def _tests(rule: Rule, subject: Expression) -> bool:
    return rule.condition is not None and subject in walk(rule.condition)


def _listed_behind_else(decision: Decision) -> list[Name]:
    """List the listed attributes that a decision tests, if it ends with `else missing`."""
    last = decision.rules[-1] if decision.rules else None
    is_blank = last and all(isinstance(o, Constant) and o.value is None for o in last.outcomes)
    if not (last and is_blank and last.condition is None and _by_hand(decision)):
        return []
    conditions = (rule.condition for rule in decision.rules if rule.condition)
    return [name for name in names_in(*conditions) if name.type.values]


def _tests_of(name: Name) -> dict[str, Expression]:
    return {value: Compare("=", name, Constant(value, name.type)) for value in name.type.values}


def _values_without_outcome(
    source: Source, reach: Reachability, decision: Decision, name: Name
) -> Iterator[Finding]:
    sat, otherwise = reach.solver.sat, reach.fires(RuleRef(decision, len(decision.rules) - 1))
    tests = {value: reach.truth(test) for value, test in _tests_of(name).items()}
    left = [v for v, t in tests.items() if sat.solve([t, -otherwise]) is False and sat.solve([t])]
    if left:
        values = listing(f"`{spell_listed(value)}`" for value in left)
        message = f"no rule of `{decision.name}` gives an outcome where `{name}` is {values}"
        help = "add a rule, or one with `then missing` to show that this is meant"
        case, _ = reach.witness(RuleRef(decision, len(decision.rules) - 1), tests[left[0]])
        problem, names = source.problem(decision.rules[-1], message, help), tuple(left)
        yield Finding(
            "value without an outcome", problem, decision.name, "else", names=names, example=case
        )
