"""Rewrites what FEEL lacks in terms of what it has: ordered lists, and dates beside date times."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import reduce

from rulegen.interchange.dmn.feel.logic import UNKNOWN, negated
from rulegen.model.expressions import (
    COMPARISONS,
    FALSE,
    MIRRORED,
    TRUE,
    Between,
    Call,
    Compare,
    Constant,
    Expression,
    In,
    all_of,
    any_of,
    children,
)
from rulegen.model.types import BOOLEAN, DATE, DATE_TIME, NUMBER


def in_feels_terms(expression: Expression, keeps_false: bool = False) -> Expression:
    """Rewrite the outermost operation, if FEEL lacks it.

    Unless it `keeps_false`, a condition only stays true for the same cases.
    """
    match expression:
        case Compare("<" | "<=" | ">" | ">=" as sign, left, right) if left.type.ordered:
            if not keeps_false:
                return _by_rank(sign, left, right)
            otherwise = Call("if", (negated(expression), FALSE, UNKNOWN), BOOLEAN)
            return Call("if", (expression, TRUE, otherwise), BOOLEAN)
        case Compare(sign, left, right) if _mixes_dates(expression):
            return Compare(sign, _day_of(left), _day_of(right))
        case Between(subject, low, high) if subject.type.ordered or _mixes_dates(expression):
            return all_of([Compare(">=", subject, low), Compare("<=", subject, high)])
        case In(subject, options, is_negated) if _mixes_dates(expression) or not _fixed(options):
            among = any_of(Compare("=", subject, option) for option in options)
            return in_feels_terms(negated(among) if is_negated else among, keeps_false)
        case Call("date", (operand,)) if operand.type == DATE:
            return in_feels_terms(operand)
        case Call("years" | "months", operands):
            return replace(expression, operands=tuple(map(_day_of, operands)))
        case Call("min" | "max" as function, operands, type) if type != NUMBER:
            return reduce(
                lambda a, b: _extreme("<=" if function == "min" else ">=", a, b), operands
            )
    return expression


def _fixed(expressions: Sequence[Expression]) -> bool:
    return all(isinstance(each, Constant) for each in expressions)


def _mixes_dates(test: Expression) -> bool:
    sides = children(test)
    return sides[0].type.is_temporal and any(side.type != sides[0].type for side in sides)


def _day_of(value: Expression) -> Expression:
    if isinstance(value, Constant) and isinstance(value.value, datetime):
        return Constant(value.value.date(), DATE)
    return Call("date", (value,), DATE) if value.type == DATE_TIME else value


def _by_rank(sign: str, left: Expression, right: Expression) -> Expression:
    """Compare two values of an ordered list, by listing those that pass."""
    if isinstance(left, Constant) and not isinstance(right, Constant):
        return _by_rank(MIRRORED[sign], right, left)
    values = [Constant(value, left.type) for value in left.type.values]
    if isinstance(right, Constant):
        rank = values.index(right)
        passing = tuple(value for at, value in enumerate(values) if COMPARISONS[sign](at, rank))
        return In(left, passing) if passing else FALSE
    return any_of(all_of([Compare("=", right, v), _by_rank(sign, left, v)]) for v in values)


def _extreme(sign: str, first: Expression, second: Expression) -> Expression:
    """Pick one of two values, since some engines' `min` and `max` take only numbers."""
    wins, type = Compare(sign, first, second), first.type
    return Call(
        "if", (wins, first, Call("if", (negated(wins), second, Constant(None, type)), type)), type
    )
