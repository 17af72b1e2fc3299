"""Defines what the checker records of each place where a file names something."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from rulegen.model.text import name_key
from rulegen.model.types import Type
from rulegen.support.spans import Span


class Symbol(NamedTuple):
    """Identifies an attribute, a listed value, a rule's label or a function, however it is spelled.

    The `owner` of a value is the attribute that lists it, and that of a label is its decision.
    """

    kind: Literal["name", "value", "label", "function"]
    key: str
    owner: str = ""


class Reference(NamedTuple):
    """Marks a place that declares or uses a symbol. `spell` writes a new one to fit there."""

    span: Span
    symbol: Symbol
    spell: Callable[[str], str]
    is_declaration: bool = False


def name_symbol(name: str) -> Symbol:
    return Symbol("name", name_key(name))


def value_symbol(value: str, type: Type) -> Symbol:
    return Symbol("value", value, name_key(type.listed_by))


def label_symbol(label: str, decision: str) -> Symbol:
    return Symbol("label", name_key(label), name_key(decision))
