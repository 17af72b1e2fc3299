"""Writes tests for the rules that have none."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from rulegen.language.cases import print_test
from rulegen.language.spelling import quote
from rulegen.model.book import RuleBook
from rulegen.model.expressions import Name
from rulegen.model.statements import Case, TestCase, defines
from rulegen.model.types import Value
from rulegen.solver.case_runner import as_on_paper
from rulegen.solver.domains import is_all_listed
from rulegen.solver.reachability import Reachability, RuleRef


class Generated(NamedTuple):
    """Holds a `test` line that reaches a rule, or why there is none. It prints as that line."""

    decision: str
    rule: str
    test: str | None
    why_not: str | None = None

    def __str__(self) -> str:
        rule = self.rule if self.rule.isprintable() else quote(self.rule)
        return f"{self.test}  # {rule}" if self.test else f"# no test for {rule}: {self.why_not}"


def generate_tests(book: RuleBook, rules: Mapping[str, Collection[str]]) -> list[Generated]:
    """Write a test for each of the `rules`, by decision. It expects what the file gives today."""
    reach = Reachability(book)
    places = (ref for decision in book.decisions for ref in reach.rule_refs(decision))
    wanted = {(decision, id) for decision, ids in rules.items() for id in ids}
    return [_generated(reach, p, book) for p in places if (p.decision.name, p.id) in wanted]


def _generated(reach: Reachability, ref: RuleRef, book: RuleBook) -> Generated:
    name, id = ref.decision.name, str(ref.id)
    minimal = not reach.is_large
    case, is_decided = reach.witness_with_outcome(ref, minimal)
    if case is None or not is_all_listed(case, book):
        case, is_decided = reach.witness(ref, minimal=minimal)
    if case is None:
        return Generated(name, id, None, "it can never fire" if is_decided else "not decided")
    if not is_all_listed(case, book):
        return Generated(name, id, None, "it fires only on a value that is not listed")
    values = reach.lowered.runner.values(case)
    outcomes = {each: values[each.name] for each in defines(ref.decision)}
    return Generated(name, id, line_that_tests(book, case, outcomes))


def line_that_tests(
    book: RuleBook, case: Mapping[str, Value], outcomes: Mapping[Name, Value]
) -> str:
    """Write the `test` line that expects these outcomes of a case."""
    given = tuple((defines(i)[0], case[i.name]) for i in book.inputs if i.name in case)
    rounded = ((n, _shortened(as_on_paper(book, case, n, value))) for n, value in outcomes.items())
    expected = Case(tuple(rounded), bare=len(book.decisions) == 1)
    return f"test {print_test(TestCase(Case(given), expected), book)}"


def _shortened(value: Value) -> Value:
    """Round a number to nine digits, but never to less than its cents."""
    if not isinstance(value, float):
        return value
    return float(f"{value:.9g}") if abs(value) < 1e7 else round(value, 2)
