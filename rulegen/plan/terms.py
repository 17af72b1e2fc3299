"""Defines the terms that a plan computes. An atom is a slot or a constant."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from sys import float_info

from rulegen.model.expressions import Constant
from rulegen.model.functions import FUNCTIONS, Function
from rulegen.model.types import Type, as_number


@dataclass(frozen=True, slots=True)
class Slot:
    """Names the place where one step puts its value. Its `label` need not be unique."""

    index: int
    label: str = field(compare=False)
    type: Type = field(compare=False)


Atom = Slot | Constant


@dataclass(frozen=True, slots=True)
class Chain:
    """Works out a run of `+ -` or `* /` from the left. A divisor is a slot or a constant not 0."""

    operands: tuple[Term, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Apply:
    """Applies a function of `model.functions`, to atoms unless it `takes_calculations`."""

    function: str
    operands: tuple[Term, ...]


Term = Atom | Chain | Apply


def number_or_zero(atom: Atom) -> float:
    """Give a constant as a number. A slot, a text and a missing value count as 0."""
    value = atom.value if isinstance(atom, Constant) else None
    return 0.0 if value is None or isinstance(value, str) else as_number(value)


def subterms(term: Term) -> Iterator[Term]:
    """Yield a term and every term within it, in reading order."""
    yield term
    if not isinstance(term, Slot | Constant):
        for operand in term.operands:
            yield from subterms(operand)


def slots_in(term: Term) -> Iterator[Slot]:
    """Yield the slots that a term reads, each as often as it is read."""
    return (part for part in subterms(term) if isinstance(part, Slot))


def functions_in(term: Term) -> Iterator[Function]:
    """Yield the record of each function that a term applies."""
    return (FUNCTIONS[part.function] for part in subterms(term) if isinstance(part, Apply))


def needs_brackets(term: Term, operator: str) -> bool:
    """Tell whether a term needs brackets beside `operator` to keep its order, and its last bit."""
    return isinstance(term, Chain) and not (operator in "+-" and term.operators[0] in "*/")


def can_overflow(term: Term) -> bool:
    """Tell whether a term can give an infinity, which a target must then make missing."""
    return _largest(term) == inf


def _largest(term: Term) -> float:
    """Bound a term's size, given that every slot holds a finite number."""
    if isinstance(term, Chain):
        size = _largest(term.operands[0])
        for operator, operand in zip(term.operators, term.operands[1:], strict=True):
            other = _largest(operand)
            if inf in (size, other) or (operator == "/" and not isinstance(operand, Constant)):
                return inf
            size = (
                size / other
                if operator == "/"
                else size * other
                if operator == "*"
                else size + other
            )
        return size
    if isinstance(term, Apply) and inf in map(_largest, term.operands):
        return inf
    value = term.value if isinstance(term, Constant) else None
    return abs(value) if isinstance(value, float) else float_info.max
