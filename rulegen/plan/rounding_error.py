"""Bounds the rounding error of calculations, so that amounts can compare as they do on paper.

A float holds 1.10 only to its last binary place, so `1.10 + 2.20` misses 3.30 by a little. Two
sides of a comparison count as equal if they differ by no more than such errors can explain. This is
a running error analysis: a product's error is a few units in its own last place, and a sum's in
that of its terms, which may be far larger than the sum.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, assert_never

from rulegen.model.expressions import Constant, number
from rulegen.model.functions import FUNCTIONS, LARGEST_TOLERANCE, Error
from rulegen.model.types import NUMBER
from rulegen.plan.builder import Builder
from rulegen.plan.predicates import Predicate, SlotComparison, joined, opposite
from rulegen.plan.steps import Choose, Collect, Compute, Read
from rulegen.plan.terms import Apply, Atom, Chain, Slot, Term, number_or_zero

_LAST_PLACE = 2.0**-52  # of a number, relative to its size: twice what one rounding can lose
_LARGEST = 1e300  # keeps a sum of constants finite


class ErrorBound(NamedTuple):
    """Says how far a number may be from its value on paper.

    It may be off by `roundings` units in its own last place, and by `absolute` besides. With
    neither, it is as exact as a number that was typed. Whole numbers add and multiply exactly.
    """

    roundings: int = 0
    absolute: Atom | None = None
    is_whole: bool = False


class RoundingErrors:
    """Works out error bounds when they are first needed, adding the steps that they take."""

    def __init__(self, build: Builder) -> None:
        self._build = build
        self._bounds: dict[Slot, ErrorBound] = {}

    def take_as_exact(self, slots: Iterable[Slot]) -> None:
        self._bounds.update(dict.fromkeys(slots, ErrorBound()))

    def compare(self, operator: str, slot: Slot, other: Atom) -> Predicate:
        """Compare exactly, unless a side is calculated and may be off in its last places."""
        tolerance = self.tolerance(slot, other) if slot.type.kind == "number" else None
        if tolerance is None or operator not in ("=", "!="):
            return SlotComparison(operator, slot, other, tolerance)
        equal = joined(
            "and", (SlotComparison(sign, slot, other, tolerance) for sign in (">=", "<="))
        )
        return equal if operator == "=" else opposite(equal)

    def without_residue(self, atom: Atom) -> Atom:
        """Give 0 for a sum that is 0 on paper, since dividing by what is left would be wild."""
        is_zero = self.compare("=", atom, number(0)) if isinstance(atom, Slot) else None
        if is_zero is None or isinstance(is_zero, SlotComparison):
            return atom
        cleared = self._build.choose([is_zero], [number(0), atom], NUMBER)
        self._bounds[cleared] = self._bound(atom)
        return cleared

    def tolerance_of(self, atom: Atom, scale: Atom | None = None) -> Atom:
        """Give how far a number, or its product with `scale`, may be from its value on paper."""
        bound = self._bound(atom)
        if bound.is_whole or (bound == ErrorBound() and scale is None):
            return number(0)
        error = self._error(atom)
        if isinstance(error, Constant) and isinstance(scale, Constant):
            error = number(_short(number_or_zero(error) * number_or_zero(scale)))
        elif scale not in (None, number(1)):
            error = self._build.chain([error, scale], "*")
        return self._capped(self._sum([error]))

    def tolerance(self, left: Atom, right: Atom) -> Atom | None:
        """Give how far apart two numbers may be and still be equal, or None if not at all."""
        if self._is_as_typed(left) and self._is_as_typed(right):
            return None
        bounds = self._bound(left), self._bound(right)
        parts: list[Term] = [bound.absolute for bound in bounds if bound.absolute]
        if roundings := sum(bound.roundings for bound in bounds):
            # Where they are close, either side has the size of both, and a constant costs nothing.
            size = right if isinstance(right, Constant) and not parts else left
            parts.append(self._scaled(roundings + 1, [size]))
        total = self._capped(self._sum(parts)) if parts else None
        return None if total == number(0) else total

    def _is_as_typed(self, atom: Atom) -> bool:
        return isinstance(atom, Constant) or isinstance(self._build.steps[atom.index], Read)

    def _bound(self, term: Term) -> ErrorBound:
        match term:
            case Constant(value):
                return ErrorBound(is_whole=not isinstance(value, float) or value.is_integer())
            case Slot():
                return self._bounds[term] if term in self._bounds else self._of_slot(term)
            case Chain(operands, operators):
                bounds = list(map(self._bound, operands))
                if "/" not in operators and all(bound.is_whole for bound in bounds):
                    return ErrorBound(is_whole=True)
                return (
                    self._of_sum(term, bounds)
                    if operators[0] in "+-"
                    else self._of_product(term, bounds)
                )
            case Apply(function, operands):
                error = FUNCTIONS[function].error
                if error is Error.OF_OPERANDS:
                    return self._of_any(operands)
                if error is Error.BY_SLOPE:
                    return ErrorBound(Error.SMALL.value, self._carried(term))
                return ErrorBound(max(error.value, 0), is_whole=error is Error.WHOLE)
        assert_never(term)

    def _of_slot(self, slot: Slot) -> ErrorBound:
        """Bound the slots behind this one first, in a loop, since a chain may be very long."""
        needed, pending = set(), [slot]
        while pending:
            if (each := pending.pop()) not in needed and each not in self._bounds:
                needed.add(each)
                pending += (used for term in self._sources(each) for used in _carriers(term))
        for each in sorted(needed, key=lambda each: each.index):
            sources = self._sources(each)
            combine = self._of_total if self._is_total(each) else self._of_any
            self._bounds[each] = combine(sources) if sources else ErrorBound()
        return self._bounds[slot]

    def _sources(self, slot: Slot) -> Sequence[Term]:
        """List the terms of which a number slot holds one. An input has none."""
        step = self._build.steps[slot.index]
        if slot.type.kind != "number":
            return ()
        if isinstance(step, Compute):
            return [step.term]
        return step.options if isinstance(step, Choose | Collect) else ()

    def _is_total(self, slot: Slot) -> bool:
        return isinstance(self._build.steps[slot.index], Collect)

    def _of_total(self, amounts: Sequence[Term]) -> ErrorBound:
        """Bound the sum of some of the amounts, of which the others may be missing."""
        bounds = list(map(self._bound, amounts))
        if all(bound.is_whole for bound in bounds):
            return ErrorBound(is_whole=True)
        roundings = len(bounds) + max(1, *(bound.roundings for bound in bounds))
        parts = [self._sum([self._scaled(roundings, [amount])]) for amount in amounts]
        parts += (bound.absolute for bound in bounds if bound.absolute)
        total = self._sum(map(self._capped, parts))
        return ErrorBound(
            0, number(_short(number_or_zero(total))) if isinstance(total, Constant) else total
        )

    def _of_any(self, terms: Sequence[Term]) -> ErrorBound:
        """Bound a number that is one of several, of which the others may be missing."""
        bounds = [self._bound(term) for term in dict.fromkeys(terms)]
        if len(bounds) == 1:
            return bounds[0]
        parts = list(dict.fromkeys(self._capped(b.absolute) for b in bounds if b.absolute))
        roundings = max(bound.roundings for bound in bounds)
        return ErrorBound(
            roundings, self._sum(parts) if parts else None, all(b.is_whole for b in bounds)
        )

    def _of_sum(self, chain: Chain, bounds: list[ErrorBound]) -> ErrorBound:
        roundings = len(bounds) + max(1, *(bound.roundings for bound in bounds))
        inherited = (bound.absolute for bound in bounds if bound.absolute)
        return ErrorBound(0, self._sum([self._scaled(roundings, chain.operands), *inherited]))

    def _of_product(self, chain: Chain, bounds: list[ErrorBound]) -> ErrorBound:
        parts = []
        for at, (factor, bound) in enumerate(zip(chain.operands, bounds, strict=True)):
            if bound.absolute is None:
                continue
            # A factor's error grows as the factor itself does by the rest of the product.
            if at and chain.operators[at - 1] == "/":
                part = self._build.chain(
                    [*chain.operands, bound.absolute, factor], [*chain.operators, "*", "/"]
                )
            else:
                operands = (*chain.operands[:at], bound.absolute, *chain.operands[at + 1 :])
                part = Chain(operands, chain.operators)
            parts.append(self._size(part))
        roundings = len(bounds) - 1 + sum(max(bound.roundings, 1) for bound in bounds)
        return ErrorBound(roundings, self._sum(parts) if parts else None)

    def _carried(self, call: Apply) -> Atom:
        """Give a function's slope times its operand's error, or 0 where there is no slope."""
        build = self._build
        result, (x, *others) = build.atom(call), map(build.atom, call.operands)
        if call.function == "power":
            (exponent,), size = others, build.atom(self._size(x))
            parts = [build.chain([self._error(x), size, self._size(exponent)], "/*")]
            if not self._bound(exponent).is_whole:
                logarithm = self._size(Apply("ln", (size,)))
                parts.append(build.chain([self._error(exponent), logarithm], "*"))
            error = build.chain([self._sum(parts), self._size(result)], "*")
        else:
            sign, by = {"sqrt": ("/", result), "ln": ("/", x), "exp": ("*", result)}[call.function]
            error = self._size(build.chain([self._error(x), by], sign))
        if call.function in ("exp", "ln"):
            return self._sum([error])
        return self._sum([Apply("coalesce", (self._sum([error]), number(0)))])

    def _error(self, atom: Atom) -> Term:
        """Give a number's whole error, with that of holding it in a float and of one more step."""
        roundings, absolute, _ = self._bound(atom)
        return self._total([self._scaled(roundings + 2, [atom]), *([absolute] if absolute else [])])

    def _scaled(self, roundings: int, terms: Sequence[Term]) -> Term:
        """Give so many units in the last place of the terms' total size."""
        unit, size = _short(roundings * _LAST_PLACE), self._total(map(self._size, terms))
        if isinstance(size, Constant):
            return number(_short(unit * number_or_zero(size)))
        return self._build.chain([number(unit), size], "*")

    def _size(self, term: Term) -> Term:
        """Give a term without its sign, or for a choice of constants the largest of them."""
        is_choice = isinstance(term, Slot) and not self._is_total(term)
        options = self._sources(term) if isinstance(term, Slot) and is_choice else [term]
        constants = [option for option in options if isinstance(option, Constant)]
        if constants and len(constants) == len(options):
            return number(max(abs(number_or_zero(constant)) for constant in constants))
        return Apply("abs", (self._build.inner(term),))

    def _total(self, sizes: Iterable[Term]) -> Term:
        """Add sizes up, with all the constants among them as one."""
        sizes = list(sizes)
        known = min(
            sum(number_or_zero(size) for size in sizes if isinstance(size, Constant)), _LARGEST
        )
        terms: list[Term] = [size for size in sizes if not isinstance(size, Constant)]
        terms += [number(known)] if known or not terms else []
        return self._build.chain(terms, "+" * (len(terms) - 1))

    def _sum(self, errors: Iterable[Term]) -> Atom:
        total = self._total(errors)
        return (
            total
            if isinstance(total, Slot | Constant)
            else self._build.compute(total, NUMBER, role="error")
        )

    def _capped(self, error: Atom) -> Atom:
        if isinstance(error, Constant):
            return number(min(number_or_zero(error), LARGEST_TOLERANCE))
        return self._build.compute(Apply("tolerance", (error,)), NUMBER, role="tolerance")


def _carriers(term: Term) -> Iterator[Slot]:
    """Yield the slots whose errors reach a term. None passes a function such as `round`."""
    if isinstance(term, Slot):
        yield term
    elif isinstance(term, Chain) or (
        isinstance(term, Apply)
        and FUNCTIONS[term.function].error in (Error.OF_OPERANDS, Error.BY_SLOPE)
    ):
        for operand in term.operands:
            yield from _carriers(operand)


def _short(error: float) -> float:
    """Round to one digit, which is all that a bound needs and reads best in exported code."""
    return float(f"{error:.0e}")
