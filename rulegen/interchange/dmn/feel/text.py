"""Holds spelled FEEL with its precedence, so that it gets brackets only where it needs them."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple


class Precedence(IntEnum):
    """Ranks FEEL's operators, loosest first. `and` and `or` are one, so a mix shows brackets."""

    IF, LOGIC, COMPARISON, SUM, PRODUCT, POWER, ATOM = range(7)


class FeelText(NamedTuple):
    """Holds an expression of FEEL, and the precedence of its outermost operator."""

    text: str
    precedence: Precedence = Precedence.ATOM

    def within(self, precedence: Precedence) -> str:
        return self.text if self.precedence > precedence else f"({self.text})"


NULL_TEXT = FeelText("null")

_PRECEDENCES = {
    **dict.fromkeys(("and", "or"), Precedence.LOGIC),
    **dict.fromkeys("+-", Precedence.SUM),
    **dict.fromkeys("*/", Precedence.PRODUCT),
    "**": Precedence.POWER,
}


def infix(left: FeelText, sign: str, right: FeelText) -> FeelText:
    return run_of([left, right], [sign])


def joined_by(sign: str, parts: Iterable[FeelText]) -> FeelText:
    every = list(parts)
    if sign == "and":  # Drools would take `days and` for the start of `days and time duration`
        every = [
            FeelText(f"({p.text})") if p.text.endswith((".days", ".years")) else p for p in every
        ]
    return run_of(every, [sign] * (len(every) - 1)) if every[1:] else every[0]


def run_of(operands: Iterable[FeelText], signs: list[str]) -> FeelText:
    """Join operands by operators that all have one precedence."""
    precedence = _PRECEDENCES.get(signs[0], Precedence.COMPARISON)
    first, *rest = (operand.within(precedence) for operand in operands)
    return FeelText(first + "".join(map(" {} {}".format, signs, rest)), precedence)


def conditional(condition: FeelText, first: FeelText, second: FeelText) -> FeelText:
    test, branch = condition.within(Precedence.IF), first.within(Precedence.IF)
    return FeelText(f"if {test} then {branch} else {second.text}", Precedence.IF)
