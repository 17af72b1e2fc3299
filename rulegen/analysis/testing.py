"""Runs a file's `test` lines, and finds the rules that they do not reach."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from math import isclose
from typing import NamedTuple

from rulegen.analysis.explain import Explanation, explainer
from rulegen.analysis.proofs import OVERFLOW_HELP, Verdict, has_extremes, prove
from rulegen.language.cases import spell_case_value
from rulegen.language.printer import print_any_test, print_expression
from rulegen.language.source import Source
from rulegen.language.spelling import spell_number
from rulegen.model.book import RuleBook
from rulegen.model.expressions import Name, names_in
from rulegen.model.statements import Implication, Property, Test, TestCase
from rulegen.model.types import Value
from rulegen.plan.lower import lower, with_derived
from rulegen.solver.case_runner import CaseRunner, equals_on_paper, violations
from rulegen.solver.domains import is_all_listed
from rulegen.support.errors import Problem
from rulegen.support.rounding import without_rounding_error
from rulegen.support.spans import Span


class Failure(NamedTuple):
    """Holds a test that did not pass, with the case or the pair of cases that shows why.

    `got` is what the file gives for the last of the cases, wherever that is not as expected.
    """

    test: Test
    text: str
    got: dict[str, Value]
    cases: tuple[dict[str, Value], ...]
    message: str
    verdict: Verdict = "refuted"


class Explained(NamedTuple):
    """Holds a failure with its place in the file, and an explanation of each of its cases."""

    failure: Failure
    problem: Problem
    explanations: tuple[Explanation, ...]


@dataclass(frozen=True, repr=False)
class TestRun:
    """Holds how a file's tests went. `unreached` has each decision's rules that no case fires."""

    source: str
    total: int
    proved: int
    failures: tuple[Explained, ...]
    unreached: dict[str, tuple[str, ...]]

    @property
    def ok(self) -> bool:
        return not self.failures

    @property
    def passed(self) -> int:
        return self.total - len(self.failures)


def failed_tests(book: RuleBook) -> list[Failure]:
    return list(_failures(book, _runner(book)))


def run_tests(book: RuleBook, source: Source) -> TestRun:
    """Run the tests of the book that `source` parses to, and explain each failure."""
    runner = _runner(book)
    cases = [test.case.as_dict() for test in book.tests if isinstance(test, TestCase)]
    failures = list(_failures(book, runner))
    unreached = {}
    for decision in book.decisions:
        fired = {id for case in cases for id in runner.fired(case, decision.name)}
        if ids := tuple(id for id in decision.rule_ids if id not in fired):
            unreached[decision.name] = ids
    proved = len(book.tests) - len(cases) - sum(isinstance(f.test, Property) for f in failures)
    explained = tuple(_explained(failures, book, source))
    return TestRun(source.name, len(book.tests), proved, explained, unreached)


def _runner(book: RuleBook) -> CaseRunner:
    return CaseRunner(lower(book, with_derived(book) if book.tests else []))


def _failures(book: RuleBook, runner: CaseRunner) -> Iterator[Failure]:
    for test in book.tests:
        if not isinstance(test, TestCase):
            yield from _unproved(test, book, runner)
        elif faults := _violations(test, book):
            message = f"the case is invalid: {'; '.join(faults)}"
            yield Failure(test, print_any_test(test, book), {}, (test.case.as_dict(),), message)
        else:
            yield from _wrong(test, runner.values(test.case.as_dict()), book)


def _violations(test: TestCase, book: RuleBook) -> list[str]:
    """Say how a test breaks the inputs that it gives, and those that its outcomes read."""
    if not any(input.is_constrained for input in book.inputs):
        return []
    names = (name.name for name, _ in (*test.case.values, *test.expected.values))
    return list(violations(book.inputs_for(names), test.case.as_dict()).values())


def _wrong(test: TestCase, values: dict[str, Value], book: RuleBook) -> Iterator[Failure]:
    case = test.case.as_dict()
    expected = {
        str(n): value
        for n, value in test.expected.values
        if not (_meets(n, value, values[str(n)]) or equals_on_paper(book, case, n, value))
    }
    if got := {name: values[name] for name in expected}:
        message = f"expected {value_pairs(expected)}, got {value_pairs(got)}"
        yield Failure(test, print_any_test(test, book), got, (case,), message)


def _unproved(test: Property, book: RuleBook, runner: CaseRunner) -> Iterator[Failure]:
    verdict, cases = prove(test, book)
    if verdict == "proved":
        return
    names = names_in(test.conclusion) if isinstance(test, Implication) else [test.outcome]
    rows = (case | runner.values(case) for case in cases)
    got = [{str(name): _short(row.get(str(name))) for name in names} for row in rows]
    if verdict == "not decided":
        message = "not decided: the solver found neither a proof nor a case against it"
    elif isinstance(test, Implication) and not cases:
        message = f"no case meets `{print_expression(test.premise, book)}`, so this tests nothing"
    elif isinstance(test, Implication):
        message = f"expected `{print_expression(test.conclusion, book)}`"
        message += f", got {value_pairs(got[0])}" if names else ""
    elif not cases:
        message = f"no two values of `{test.input}` both give `{test.outcome}` an outcome"
    else:
        inputs = " to ".join(spell_case_value(case[test.input.name]) for case in cases)
        outcomes = " to ".join(spell_case_value(each[str(test.outcome)]) for each in got)
        moves = "falls" if test.rises else "rises"
        message = f"`{test.outcome}` {moves} from {outcomes} as `{test.input}` rises from {inputs}"
    yield Failure(test, print_any_test(test, book), got[-1] if got else {}, cases, message, verdict)


def _short(value: Value) -> Value:
    """Drop the last digits of a number, in which a sum of cents is a little off."""
    return without_rounding_error(value) if isinstance(value, float) else value


def _meets(name: Name, expected: Value, got: Value) -> bool:
    if isinstance(expected, float) and isinstance(got, float):
        # Either test alone refuses some numbers that agree to nine digits.
        is_close = f"{expected:.9g}" == f"{got:.9g}" or isclose(expected, got, rel_tol=1e-9)
        written = Decimal(spell_number(expected))
        last_place = Decimal(1).scaleb(int(written.as_tuple().exponent))
        return is_close and abs(Decimal(repr(got)) - written) <= last_place / 2
    if isinstance(expected, str) and isinstance(got, str):
        return name.type.key(expected) == name.type.key(got)
    return expected == got


def _explained(failures: list[Failure], book: RuleBook, source: Source) -> Iterator[Explained]:
    if not failures:
        return
    explain = explainer(book)
    for failure in failures:
        explanations = tuple(explain(case).about(book, failure.got) for case in failure.cases)
        span = failure.test.span or Span(0, 0)
        problem = source.problem(span, failure.message, _help(failure, book))
        yield Explained(failure, problem, explanations)


def _help(failure: Failure, book: RuleBook) -> str | None:
    """Say what to do about a proof that fails for a reason which is easily overlooked."""
    if isinstance(failure.test, TestCase):
        return None
    if failure.verdict == "not decided":
        return "narrow the inputs with `between`, or test the parts of the calculation one by one"
    for case in failure.cases:
        if not is_all_listed(case, book):
            return "a table may hold a value that is not listed; `required` rules that out"
        if has_extremes(case):
            return OVERFLOW_HELP
    return None


def value_pairs(values: dict[str, Value]) -> str:
    return ", ".join(f"{name} = {spell_case_value(value)}" for name, value in values.items())
