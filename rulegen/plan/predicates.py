"""Defines a plan's predicates, which are true or false. Only `Blank` is true of a missing value."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import assert_never

from rulegen.model.expressions import OPPOSITE, Constant, number
from rulegen.plan.terms import Atom, Chain, Slot, Term, number_or_zero, slots_in


@dataclass(frozen=True, slots=True)
class SlotComparison:
    """Compares a slot with an atom. Text is compared exactly, and only with another slot.

    Numbers within the `tolerance` of each other count as equal. It is never missing, and goes only
    with `<`, `<=`, `>` and `>=`.
    """

    operator: str
    slot: Slot
    other: Atom
    tolerance: Atom | None = None

    @property
    def bound(self) -> Term:
        """Give what the slot is compared with exactly: the other side, moved by the tolerance."""
        if self.tolerance is None:
            return self.other
        return Chain((self.other, self.tolerance), ("+" if self._rises else "-",))

    @property
    def threshold(self) -> Constant | None:
        """Give the bound as a constant, if it is the same for every case."""
        other, tolerance = self.other, self.tolerance
        if not isinstance(other, Constant):
            return None
        if tolerance is None:
            return other
        if not isinstance(tolerance, Constant) or not isinstance(other.value, float):
            return None
        return number(
            number_or_zero(other) + number_or_zero(tolerance) * (1 if self._rises else -1)
        )

    @property
    def _rises(self) -> bool:
        return self.operator in ("<=", ">")


@dataclass(frozen=True, slots=True)
class Member:
    """Is true if the slot is exactly one of the values, which are all text, numbers or dates."""

    slot: Slot
    values: tuple[Constant, ...]
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Match:
    """Is true if the slot's text `contains`, `starts_with` or `ends_with` exactly this `part`."""

    function: str
    slot: Slot
    part: str
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Blank:
    """Is true if the slot is missing."""

    slot: Slot
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Junction:
    """Joins predicates with `and` or `or`. One with no parts is never inside another."""

    operator: str
    parts: tuple[Predicate, ...]


SimplePredicate = SlotComparison | Member | Match | Blank
Predicate = SimplePredicate | Junction

ALWAYS = Junction("and", ())
NEVER = Junction("or", ())


def joined(operator: str, predicates: Iterable[Predicate]) -> Predicate:
    """Join predicates with `and` or `or`, flattening and simplifying the result."""
    parts: list[Predicate] = []
    settled = None
    for predicate in predicates:
        if not isinstance(predicate, Junction):
            parts.append(predicate)
        elif predicate.operator == operator:
            parts += predicate.parts
        elif predicate.parts:
            parts.append(predicate)
        else:
            settled = predicate
    return settled or (parts[0] if len(parts) == 1 else Junction(operator, tuple(parts)))


def parts_of(predicate: Predicate, operator: str = "and") -> tuple[Predicate, ...]:
    if isinstance(predicate, Junction) and predicate.operator == operator:
        return predicate.parts
    return (predicate,)


def opposite(predicate: Predicate) -> Predicate:
    """Make the predicate that the same condition is false. Where it is unknown, neither holds."""
    match predicate:
        case SlotComparison(operator):
            return replace(predicate, operator=OPPOSITE[operator])
        case Junction(operator, parts):
            return Junction("or" if operator == "and" else "and", tuple(map(opposite, parts)))
        case Member() | Match() | Blank():
            return replace(predicate, negated=not predicate.negated)
    assert_never(predicate)


def simple_predicates(predicate: Predicate) -> Iterator[SimplePredicate]:
    if isinstance(predicate, Junction):
        for part in predicate.parts:
            yield from simple_predicates(part) if isinstance(part, Junction) else (part,)
    else:
        yield predicate


def slots_in_predicate(predicate: Predicate) -> Iterator[Slot]:
    for simple in simple_predicates(predicate):
        yield simple.slot
        if isinstance(simple, SlotComparison) and not isinstance(simple.bound, Constant):
            yield from slots_in(simple.bound)
