"""Encodes the results of arithmetic as symbolic values.

Arithmetic on a few known numbers is enumerated. Any other result, and the total of a `sum`, is
uninterpreted: a variable that may take any value, but the same one wherever the same calculation is
done. That allows more cases than there are, so a proof that there is none still holds.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import product
from operator import add, mul, sub, truediv
from typing import cast

from rulegen.model.expressions import Constant
from rulegen.model.functions import FUNCTIONS, LARGEST_TOLERANCE, Missing
from rulegen.model.text import fold
from rulegen.model.types import NUMBER
from rulegen.plan.steps import Collect, Compute, Plan
from rulegen.plan.terms import Apply, Chain, Slot, Term, can_overflow, functions_in, slots_in
from rulegen.solver.circuit import FALSE, LARGEST, TRUE, Derived, Lit, Variable
from rulegen.solver.symbolic import Option, Symbolic, SymbolicBuilder, constant
from rulegen.solver.theories.dates import WHOLE_RANGES
from rulegen.solver.theories.joined_text import JoinEncoder
from rulegen.solver.theories.text_parts import PartsEncoder

_MOST_COMBINATIONS = 5_000
_OPERATORS: dict[str, Callable[[Decimal, Decimal], Decimal]] = {
    "+": add,
    "-": sub,
    "*": mul,
    "/": truediv,
}
_HUGE = 1e100
_OWN_RULES = (Missing.OWN_RULE, Missing.NEVER)

# On paper there is no rounding error, so one variable stands for every allowance for it.
_TOLERANCE = Variable("tolerance", NUMBER, 0.0, LARGEST_TOLERANCE)

SlotValues = Mapping[Slot, Symbolic]

# These functions give one of their operands, or change text, so their encoding is exact. Any other
# is uninterpreted. One that gives text needs a rule here, since a variable cannot stand for it.
EXACT_RULES: dict[str, Callable[[SymbolicBuilder, list[Symbolic]], Symbolic]] = {
    "min": lambda symbolic, operands: symbolic.extreme("min", operands),
    "max": lambda symbolic, operands: symbolic.extreme("max", operands),
    "coalesce": lambda symbolic, operands: symbolic.coalesce(operands),
    "tolerance": lambda symbolic, operands: Symbolic({_TOLERANCE: TRUE}, TRUE),
    "fold": lambda symbolic, operands: symbolic.map_text(operands[0], fold),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Calculated(Derived):
    """Stands for the uninterpreted result of one step of a plan."""

    plan: Plan = field(repr=False)
    step: Compute = field(repr=False)
    operands: SlotValues = field(repr=False)
    reads_total: bool = field(repr=False)  # directly or not


@dataclass(frozen=True, eq=False, kw_only=True)
class Total(Derived):
    """Stands for the sum of those `addends` whose guards are true.

    It is missing if one of the `gaps` is true: a rule fires, and its amount is missing.
    """

    plan: Plan = field(repr=False)
    step: Collect = field(repr=False)
    addends: tuple[tuple[Option, Lit], ...] = field(repr=False)
    gaps: tuple[Lit, ...] = field(repr=False)


class ArithmeticEncoder:
    def __init__(self, symbolic: SymbolicBuilder, parts: PartsEncoder) -> None:
        self.symbolic = symbolic
        self.parts = parts
        self.texts = JoinEncoder(symbolic)
        self._value_numbers: dict[Hashable, int] = {}
        self._totals: dict[Hashable, Symbolic] = {}
        self._first_with_gaps: dict[Hashable, Total] = {}
        self._results: dict[int, Symbolic] = {}
        self._first_with_shape: dict[Hashable, tuple[Symbolic, list[Symbolic]]] = {}

    def result(
        self, plan: Plan, step: Compute, known: SlotValues, shapes: Counter[Hashable]
    ) -> Symbolic:
        """Encode a step. `shapes` counts the plan's steps so far, to pair them across files."""
        shape = (step.slot.label, shape_of(step.term))
        shapes[shape] += 1
        if exact := self.enumerated(step.term, known):
            return exact
        number = self._value_number(step.term, known)
        if number not in self._results:
            operands = [known[slot] for slot in slots_in(step.term)]
            result = self.symbolic.of(self._uninterpreted(plan, step, known))
            first, its_operands = self._first_with_shape.setdefault(
                (shape, shapes[shape]), (result, operands)
            )
            if first is not result and not _reads_total(operands):
                # By congruence, the other file's version of this step agrees on equal operands.
                # Where they are totals, it is quicker to leave that to branch and bound.
                same = self.symbolic.circuit.all(map(self.symbolic.same, operands, its_operands))
                result = self.symbolic.select([(same, first), (-same, result)])
            self._results[number] = result
            self._value_numbers[frozenset(result.options.items())] = number
        return self._results[number]

    def total(self, plan: Plan, step: Collect, parts: list[tuple[Lit, Symbolic]]) -> Symbolic:
        """Encode a sum from each rule's literal and amount, without enumerating its totals."""
        circuit = self.symbolic.circuit
        guarded = (self.symbolic.select([part]).options.items() for part in parts)
        addends = tuple(addend for each in guarded for addend in each if addend[0] != 0)
        missing = (circuit.all([fires, -amount.present]) for fires, amount in parts)
        gaps = tuple(gap for gap in missing if gap != FALSE)
        known = [amount for amount, guard in addends if isinstance(amount, float) and guard == TRUE]
        if TRUE in gaps or (len(known) == len(addends) and not gaps):
            value = float(sum(map(decimal, known)))
            return constant(value if math.isfinite(value) and not gaps else None)
        if (addends, gaps) not in self._totals:
            is_whole = all(
                a.is_whole if isinstance(a, Variable) else float(a).is_integer() for a, _ in addends
            )
            total = Total(
                step.slot.label,
                NUMBER,
                is_whole=is_whole,
                plan=plan,
                step=step,
                addends=addends,
                gaps=gaps,
            )
            circuit.axioms[total] = self._presence(total)
            self._totals[addends, gaps] = self.symbolic.of(total)
        return self._totals[addends, gaps]

    def _presence(self, total: Total) -> Lit:
        """Return the axiom that says when a total is missing: for a gap, or if it overflows."""
        circuit = self.symbolic.circuit
        present, has_gap = circuit.present(total), circuit.any(total.gaps)
        large = tuple(a for a in total.addends if not isinstance(a[0], float) or abs(a[0]) > _HUGE)
        # Ordinary constants make no total overflow, so totals that differ only in them agree.
        first = self._first_with_gaps.setdefault((large, total.gaps), total)
        like = circuit.present(first) if large else -has_gap
        implications = [(present, -has_gap), (present, like), (like, present)]
        return circuit.all(circuit.any([-given, then]) for given, then in implications)

    def _uninterpreted(self, plan: Plan, step: Compute, known: SlotValues) -> Calculated:
        circuit, term = self.symbolic.circuit, step.term
        function = term.function if isinstance(term, Apply) else ""
        limits = {"abs": (0.0, LARGEST, False)}
        limits |= {name: (*ends, True) for name, ends in WHOLE_RANGES.items()}
        low, high, is_whole = limits.get(function, (-LARGEST, LARGEST, False))
        reads_total = _reads_total(known[slot] for slot in slots_in(term))
        variable = Calculated(
            step.slot.label,
            NUMBER,
            low,
            high,
            is_whole,
            plan=plan,
            step=step,
            operands=known,
            reads_total=reads_total,
        )
        needs, present = circuit.all(self._preconditions(term, known)), circuit.present(variable)
        is_total = all(f.missing in (Missing.IF_ANY_IS, Missing.NEVER) for f in functions_in(term))
        is_enough = circuit.any([-needs, present]) if is_total and not can_overflow(term) else TRUE
        circuit.axioms[variable] = circuit.all([circuit.any([-present, needs]), is_enough])
        return variable

    def _preconditions(self, term: Term, known: SlotValues) -> Iterator[Lit]:
        """Yield the literals that must be true for the term's result not to be missing."""
        if isinstance(term, Slot):
            yield known[term].present
        elif not isinstance(term, Constant) and not _has_own_missing_rule(term):
            for operand in term.operands:
                yield from self._preconditions(operand, known)
        if isinstance(term, Chain):
            for operator, operand in zip(term.operators, term.operands[1:], strict=True):
                if operator == "/" and isinstance(operand, Slot):
                    yield self.symbolic.compare("!=", known[operand], constant(0.0))

    def _value_number(self, term: Term, known: SlotValues) -> int:
        """Give equal calculations the same number, whichever of their parts have been named."""

        def number(key: Hashable) -> int:
            return self._value_numbers.setdefault(key, len(self._value_numbers))

        if isinstance(term, Slot | Constant):
            return number(frozenset(symbolic_value(term, known).options.items()))
        first, *rest = (self._value_number(operand, known) for operand in term.operands)
        if isinstance(term, Apply):
            return number((term.function, first, *rest))
        for operator, operand in zip(term.operators, rest, strict=True):
            sides = sorted((first, operand)) if operator in "+*" else (first, operand)
            first = number((operator, *sides))
        return first

    def enumerated(self, term: Term, known: SlotValues) -> Symbolic | None:
        if isinstance(term, Slot | Constant):
            value = symbolic_value(term, known)
            return value if value.is_finite and not term.type.is_textual else None
        operands = [self.enumerated(operand, known) for operand in term.operands]
        if constant(None) in operands and not _has_own_missing_rule(term):
            return constant(None)
        finite = [operand for operand in operands if operand]
        if len(finite) < len(operands):
            return None
        if isinstance(term, Apply):
            if _has_own_missing_rule(term):
                rule = EXACT_RULES.get(term.function)
                return rule(self.symbolic, finite) if rule else None
            return self._tabulate(term.function, finite)
        result: Symbolic | None = finite[0]
        for operator, operand in zip(term.operators, finite[1:], strict=True):
            result = result and self._tabulate(operator, [result, operand])
        return result

    def _tabulate(self, function: str, operands: list[Symbolic]) -> Symbolic | None:
        """Evaluate a function on each combination of options, unless there are too many."""
        if math.prod(len(operand.options) for operand in operands) > _MOST_COMBINATIONS:
            return None
        rows = list(product(*(operand.options.items() for operand in operands)))
        numbers = [[cast(float, option) for option, _ in row] for row in rows]
        results = _evaluated(function, numbers) if rows else []
        return self.symbolic.select(
            (self.symbolic.circuit.all(when for _, when in row), constant(result))
            for row, result in zip(rows, results, strict=True)
            if math.isfinite(result)
        )


@lru_cache(maxsize=1024)
def decimal(number: float) -> Decimal:
    """Return a float as it would be written."""
    return Decimal(repr(float(number)))


def on_paper(left: float, sign: str, right: float) -> Decimal:
    return _OPERATORS[sign](decimal(left), decimal(right))


def _evaluated(function: str, rows: list[list[float]]) -> list[float]:
    """Apply an operator or a function to each row of operands. A missing result is NaN."""
    if function in _OPERATORS:
        return [
            float(on_paper(a, function, b)) if b or function != "/" else math.nan for a, b in rows
        ]
    import numpy as np

    from rulegen.targets.numpy.calculate import calculate
    from rulegen.targets.numpy.view import SlotColumns

    slots = tuple(Slot(index, "operand", NUMBER) for index in range(len(rows[0])))
    values = SlotColumns(len(rows))
    values.columns.update(zip(slots, np.array(rows).T, strict=True))
    return list(np.asarray(calculate(Apply(function, slots), values)).tolist())


def symbolic_value(atom: Slot | Constant, known: SlotValues) -> Symbolic:
    return known[atom] if isinstance(atom, Slot) else constant(atom.value)


def _reads_total(values: Iterable[Symbolic]) -> bool:
    options = (option for value in values for option in value.options)
    return any(
        isinstance(o, Total) or (isinstance(o, Calculated) and o.reads_total) for o in options
    )


def _has_own_missing_rule(term: Term) -> bool:
    """Tell whether the term may have a result even though an operand is missing."""
    return isinstance(term, Apply) and FUNCTIONS[term.function].missing in _OWN_RULES


def shape_of(term: Term) -> Hashable:
    """Return the term's shape, in which slots are blank, to match it to another file's."""
    if isinstance(term, Slot | Constant):
        return None if isinstance(term, Slot) else term
    head = term.operators if isinstance(term, Chain) else term.function
    return (head, *map(shape_of, term.operands))
