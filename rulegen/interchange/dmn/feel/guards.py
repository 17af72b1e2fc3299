"""Finds the conditions under which a calculation has no result.

FEEL says that it is then null, but Drools fails the decision and all that use it. So such a
calculation is written behind a test of these conditions, which is dropped again when it is read.
"""

from collections.abc import Iterator

from rulegen.model.expressions import (
    Arithmetic,
    Call,
    Compare,
    Constant,
    Expression,
    IsMissing,
    number,
)
from rulegen.model.functions import FUNCTIONS, Missing

# The operand of each function that can put it out of its domain, and how it then compares with 0.
_OUT_OF_DOMAIN = {"sqrt": (0, "<"), "ln": (0, "<="), "mod": (1, "=")}
_OPERATORS = ("negate", "power", "concat")  # FEEL writes these without a function


def guards_of(value: Expression, is_argument: bool = False) -> Iterator[Expression]:
    """Yield conditions that make a value missing, each before any that could fail without it.

    A null needs no guard in plain arithmetic, unless that `is_argument` of a function.
    """
    match value:
        case Arithmetic(operands, operators):
            for sign, operand in zip(("+", *operators), operands, strict=True):
                yield from guards_of(operand, is_argument)
                yield from _at_zero("=", operand) if sign == "/" else ()
        case Call(function, operands) if FUNCTIONS[function].missing != Missing.OWN_RULE:
            for operand in operands:
                yield from guards_of(operand, is_argument or function not in _OPERATORS)
            if function in _OUT_OF_DOMAIN:
                at, sign = _OUT_OF_DOMAIN[function]
                yield from _at_zero(sign, operands[at])
        case _ if is_argument and not isinstance(value, Constant):
            yield IsMissing(value)


def _at_zero(sign: str, value: Expression) -> Iterator[Expression]:
    if not (isinstance(value, Constant) and isinstance(value.value, float) and value.value > 0):
        yield Compare(sign, value, number(0))
