"""Defines expressions whose names are resolved and whose types are checked."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter, eq, ge, gt, le, lt
from typing import Any

from rulegen.model.types import BOOLEAN, NUMBER, Type, Value


@dataclass(frozen=True, slots=True)
class Constant:
    value: Value
    type: Type = field(hash=False)


@dataclass(frozen=True, slots=True)
class Name:
    """Refers to an attribute or, with `member`, to a membership such as `performance.excellent`."""

    name: str
    type: Type = field(hash=False)
    member: str | None = None

    def __str__(self) -> str:
        return self.name if self.member is None else f"{self.name}.{self.member}"


@dataclass(frozen=True, slots=True)
class Arithmetic:
    """Represents a run of `+ -` or of `* /`, from the left. Its operands may be dates."""

    operands: tuple[Expression, ...]
    operators: tuple[str, ...]
    type: Type = NUMBER


@dataclass(frozen=True, slots=True)
class Call:
    """Represents a call of a function in `model.functions`. A minus sign calls `negate`."""

    function: str
    operands: tuple[Expression, ...]
    type: Type


@dataclass(frozen=True, slots=True)
class Compare:
    operator: str
    left: Expression
    right: Expression
    type = BOOLEAN


@dataclass(frozen=True, slots=True)
class Between:
    subject: Expression
    low: Expression
    high: Expression
    type = BOOLEAN


@dataclass(frozen=True, slots=True)
class In:
    subject: Expression
    options: tuple[Expression, ...]
    negated: bool = False
    type = BOOLEAN


@dataclass(frozen=True, slots=True)
class Includes:
    """Represents `value in decision`: whether a true rule of a `decide all` gave that outcome."""

    value: Constant
    decision: Name
    negated: bool = False
    type = BOOLEAN


@dataclass(frozen=True, slots=True)
class IsMissing:
    subject: Expression
    negated: bool = False
    type = BOOLEAN


@dataclass(frozen=True, slots=True)
class Not:
    operand: Expression
    type = BOOLEAN


@dataclass(frozen=True, slots=True)
class Logic:
    """Represents a run of `and` or of `or`."""

    operator: str
    operands: tuple[Expression, ...]
    type = BOOLEAN


Condition = Compare | Between | In | Includes | IsMissing | Not | Logic
Expression = Constant | Name | Arithmetic | Call | Condition

TRUE = Constant(True, BOOLEAN)
FALSE = Constant(False, BOOLEAN)

# The comparison that is true exactly where this one is false.
OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
# The comparison that says the same with its sides swapped.
MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {"=": eq, "<": lt, "<=": le, ">": gt, ">=": ge}


def number(value: float) -> Constant:
    return Constant(float(value), NUMBER)


def negative(operand: Expression) -> Call:
    """Make the expression `-operand`."""
    return Call("negate", (operand,), NUMBER)


def all_of(conditions: Iterable[Expression]) -> Expression:
    return _joined("and", conditions, TRUE)


def any_of(conditions: Iterable[Expression]) -> Expression:
    return _joined("or", conditions, FALSE)


def terms(condition: Expression, operator: str = "and") -> list[Expression]:
    """List the parts that `operator` joins, however they are bracketed."""
    if isinstance(condition, Logic) and condition.operator == operator:
        return [term for operand in condition.operands for term in terms(operand, operator)]
    return [condition]


def children(expression: Expression) -> tuple[Expression, ...]:
    return _CHILDREN[type(expression)](expression)


# A table is several times as quick as `match`, and every walk of an expression goes through it.
_CHILDREN: dict[type, Callable[[Any], tuple[Expression, ...]]] = {
    **dict.fromkeys((Constant, Name), lambda _: ()),
    **dict.fromkeys((Arithmetic, Call, Logic), attrgetter("operands")),
    Compare: attrgetter("left", "right"),
    Between: attrgetter("subject", "low", "high"),
    In: lambda among: (among.subject, *among.options),
    Includes: attrgetter("value", "decision"),
    IsMissing: lambda test: (test.subject,),
    Not: lambda negation: (negation.operand,),
}


def walk(*expressions: Expression) -> Iterator[Expression]:
    """Yield every part of the expressions, in reading order."""
    pending = list(reversed(expressions))
    while pending:
        expression = pending.pop()
        yield expression
        pending.extend(reversed(children(expression)))


def names_in(*expressions: Expression) -> list[Name]:
    """List the attributes that the expressions use, in reading order."""
    # Rules that repeat a condition share one object for it, which is looked into once.
    seen: dict[int, Expression] = {}

    def visit(parts: Iterable[Expression]) -> None:
        for part in parts:
            if id(part) not in seen:
                seen[id(part)] = part
                if inner := children(part):
                    visit(inner)

    visit(expressions)
    return list(dict.fromkeys(part for part in seen.values() if isinstance(part, Name)))


def count_conditions(condition: Expression) -> int:
    """Count the simple conditions that there are to read, with `between` as two."""
    if isinstance(condition, Logic | Not):
        return sum(map(count_conditions, children(condition)))
    return 2 if isinstance(condition, Between) else 1


def _joined(operator: str, conditions: Iterable[Expression], neutral: Constant) -> Expression:
    parts = tuple(t for condition in conditions for t in terms(condition, operator) if t != neutral)
    if len(parts) > 1:
        return Logic(operator, parts)
    return parts[0] if parts else neutral
