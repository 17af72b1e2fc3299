"""Prepares a rule file for the solver."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property

from rulegen.model.book import RuleBook
from rulegen.model.expressions import TRUE, Constant, Expression, Logic, Name
from rulegen.model.statements import Input
from rulegen.model.types import Value
from rulegen.plan.lower import lower
from rulegen.plan.predicates import SlotComparison
from rulegen.plan.steps import Collect, Compute, Output, Read
from rulegen.plan.terms import Slot
from rulegen.solver.case_runner import CaseRunner, backward_slice, with_probes
from rulegen.solver.circuit import Lit
from rulegen.solver.encoding import Encoding
from rulegen.solver.symbolic import Symbolic


class LoweredBook:
    """Holds a rule book and its plan, with probes for `attributes` and atoms of `conditions`."""

    def __init__(
        self, book: RuleBook, conditions: Iterable[Expression] = (), attributes: Iterable[Name] = ()
    ) -> None:
        self.book = book
        probed, self._probes = with_probes(book, [*_atoms(conditions), *attributes])
        wanted = [*(decision.name for decision in book.outputs), *self._probes.values()]
        # These are encoded exactly only as whole steps, and would be unknowns inside arithmetic.
        self.plan = lower(probed, wanted, max_depth=1, unnested=("min", "max", "coalesce"))
        self._outputs = {output.name: output for output in self.plan.outputs}
        self._runners: dict[tuple[Output | str, ...], CaseRunner] = {}

    def reading(self, other: Input, input: Input) -> "LoweredBook":
        """Return a copy whose plan reads `other` wherever this one's reads `input`."""
        steps = (
            replace(step, input=other) if isinstance(step, Read) and step.input == input else step
            for step in self.plan.steps
        )
        twin = copy(self)
        twin.plan = replace(self.plan, steps=tuple(steps))
        return twin

    @property
    def calculates(self) -> bool:
        """Say whether any attribute is the result of arithmetic, and so may be a little off."""
        terms = (step.term for step in self.plan.steps if isinstance(step, Compute))
        has_sum = any(isinstance(step, Collect) for step in self.plan.steps)
        return has_sum or not all(isinstance(term, Slot | Constant) for term in terms)

    def value(self, attribute: Name, encoding: Encoding) -> Symbolic:
        return encoding.slots[self._outputs[self._probes[attribute]].slot]

    def evaluate(self, attribute: Name, case: Mapping[str, Value]) -> Value:
        return self._probing([attribute]).values(case)[self._probes[attribute]]

    def truth(self, atom: Expression, encoding: Encoding) -> Lit:
        """Return the literal that says an atom of one of the conditions is true."""
        return encoding.predicate(SlotComparison("=", self._outputs[self._probes[atom]].slot, TRUE))

    def is_true(self, condition: Expression, case: Mapping[str, Value]) -> bool:
        """Run the plan on a case, and say whether one of the conditions is true."""
        values = self._probing(_atoms([condition])).values(case)

        def holds(part: Expression) -> bool:
            if not isinstance(part, Logic):
                return values[self._probes[part]] is True
            return (all if part.operator == "and" else any)(map(holds, part.operands))

        return holds(condition)

    def _probing(self, probed: Iterable[Expression]) -> CaseRunner:
        outputs = tuple(dict.fromkeys(self._outputs[self._probes[part]] for part in probed))
        if outputs not in self._runners:
            self._runners[outputs] = CaseRunner(backward_slice(self.plan, outputs))
        return self._runners[outputs]

    def runner_of(self, attributes: Iterable[Name]) -> CaseRunner:
        """Return a runner for any of the book's attributes, which need no probes."""
        if (names := tuple(name.name for name in attributes)) not in self._runners:
            self._runners[names] = CaseRunner(lower(self.book, names))
        return self._runners[names]

    @cached_property
    def runner(self) -> CaseRunner:
        probes = set(self._probes.values())
        outputs = (output for output in self.plan.outputs if output.name not in probes)
        return CaseRunner(backward_slice(self.plan, outputs))


def _atoms(conditions: Iterable[Expression]) -> Iterator[Expression]:
    """Yield the parts that are left when every `and` and `or` is taken apart."""
    for condition in conditions:
        yield from _atoms(condition.operands) if isinstance(condition, Logic) else [condition]
