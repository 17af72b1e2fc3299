"""Lowers what inputs declare to checks, and finds the cases that are invalid for an attribute."""

from collections.abc import Iterable, Iterator

from rulegen.language.printer import print_bounds
from rulegen.model.book import RuleBook
from rulegen.model.expressions import TRUE, Between, Constant, In, IsMissing, Name, Not, number
from rulegen.model.statements import Input
from rulegen.model.types import BOOLEAN, NUMBER
from rulegen.plan.builder import Builder
from rulegen.plan.predicates import Blank, Predicate, SlotComparison
from rulegen.plan.terms import Apply, Slot
from rulegen.plan.translate import Translator


class Validation:
    """Adds the steps that check inputs, each at most once."""

    def __init__(self, book: RuleBook, build: Builder, translate: Translator) -> None:
        self._book, self._build, self._translate = book, build, translate
        self._has_constraints = any(input.is_constrained for input in book.inputs)
        self._checks: dict[str, Slot] = {}

    def is_invalid(self, name: str) -> Predicate | None:
        """Give the predicate that an input behind `name` is invalid, if one can be."""
        return self.any_invalid(self._book.inputs_for([name])) if self._has_constraints else None

    def any_invalid(self, inputs: Iterable[Input]) -> Predicate | None:
        tests = [Blank(self._check(i), negated=True) for i in inputs if i.is_constrained]
        if len(tests) <= 1:
            return next(iter(tests), None)
        is_invalid = self._build.choose(tests, [TRUE for _ in tests], BOOLEAN, role="invalid")
        return Blank(is_invalid, negated=True)

    def _check(self, input: Input) -> Slot:
        if input.name not in self._checks:
            self._checks[input.name] = self._build.check(input, dict(self._violations(input)))
        return self._checks[input.name]

    def _violations(self, input: Input) -> Iterator[tuple[str, Predicate]]:
        """Yield each way in which a value can be invalid, in words and as a predicate."""
        value, predicate = Name(input.name, input.type), self._translate.predicate
        if input.is_required:
            yield "is required, but is missing", predicate(IsMissing(value))
        if input.is_required and input.type.values:
            listed = tuple(Constant(each, input.type) for each in input.type.values)
            yield "is required, but is not listed", predicate(In(value, listed, negated=True))
        if input.is_whole:
            slot = self._build.read(input)
            below = Apply("round_down", (slot, number(0)))
            whole = self._build.compute(below, NUMBER, f"{input.name} whole")
            yield "is not a whole number", SlotComparison("!=", slot, whole)
        if input.bounds:
            is_outside = predicate(Not(Between(value, *input.bounds)))
            yield f"is not {print_bounds(input.bounds)}", is_outside
