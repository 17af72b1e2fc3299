"""Defines what a piece of FEEL can translate to.

Only an expression of the model can end up in a rule file. The other kinds of value last until
something takes them apart, as `.days` does a duration.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

from rulegen.language.semantics.type_errors import DESCRIBED
from rulegen.model.expressions import Constant, Expression, Name
from rulegen.model.types import Type
from rulegen.support.errors import RulegenError

EXACT_TEXT = Type("text", exact=True)
NULL = Constant(None, Type("text"))


class Declarations(Protocol):
    """Takes the statements that a translation needs, besides the expression that it gives."""

    def input(self, name: str, type: Type | None) -> Name:
        """Declare an input by its use. Without a `type`, a later use may still give one."""

    def known_input(self, name: str) -> Name | None:
        """Find an input whose type has been settled."""

    def helper(self, expression: Expression, type: Type | None = None) -> Name:
        """Give a name to part of a calculation. With a `type`, it is a decision of that type."""


@dataclass(frozen=True)
class Untyped:
    """Stands for an input whose type the file does not give, so that its use must show it."""

    name: str


@dataclass(frozen=True)
class Structure:
    """Holds values by name, as a context or a table with several outputs gives them."""

    parts: Mapping[str, FeelValue]


@dataclass(frozen=True)
class ListValue:
    """Holds a list whose items are written out."""

    items: tuple[FeelValue, ...]


@dataclass(frozen=True)
class Duration:
    """Holds a number of days or of months. If it `is_whole`, that has no fraction."""

    unit: Literal["days", "months"]
    amount: Expression
    is_whole: bool


@dataclass(frozen=True)
class UnaryTest:
    """Holds a range or a unary test, as the comparisons that a value must meet."""

    limits: tuple[tuple[str, FeelValue], ...]


@dataclass(frozen=True)
class Recased:
    """Holds text in lower or upper case, which can be compared but not given as an outcome."""

    text: Expression
    recase: Callable[[str], str]


@dataclass(frozen=True)
class Joined:
    """Holds the text of a collected list, which is empty in FEEL where here it is missing."""

    text: Name


@dataclass(frozen=True)
class Closure:
    """Holds a function that the file defines. `call` takes the arguments and a name to give."""

    parameters: tuple[str, ...]
    call: Callable[[Mapping[str, FeelValue], str | None], FeelValue]


@dataclass(frozen=True)
class Unusable:
    """Stands for something that rulegen cannot mean, which is refused only if it is used."""

    message: str
    help: str | None = None


FeelValue = (
    Expression
    | Untyped
    | Structure
    | ListValue
    | Duration
    | UnaryTest
    | Recased
    | Joined
    | Closure
    | Unusable
)

_DESCRIBED = {
    Structure: "a structure",
    ListValue: "a list",
    Duration: "a duration",
    UnaryTest: "a range",
    Recased: "text in another letter case",
    Joined: "a joined list",
    Closure: "a function",
}


def is_null(value: FeelValue) -> bool:
    return isinstance(value, Constant) and value.value is None


def usable(value: FeelValue) -> FeelValue:
    """Give a value back, or refuse it if it is `Unusable`."""
    if isinstance(value, Unusable):
        raise RulegenError(value.message, value.help)
    return value


def described(value: FeelValue) -> str:
    """Say what kind of value this is, for a message."""
    if isinstance(value, Untyped):
        return f"the untyped `{value.name}`"
    if isinstance(value, Expression):
        return "a list" if value.type.items else described_type(value.type)
    return _DESCRIBED[type(usable(value))]


def described_type(type: Type) -> str:
    return "text" if type.is_textual else DESCRIBED[type.kind]


def no_equivalent(what: str, help: str | None = None) -> RulegenError:
    """Make the error that refuses a construct by name."""
    return RulegenError(f"the rule language has no equivalent of {what}", help)
