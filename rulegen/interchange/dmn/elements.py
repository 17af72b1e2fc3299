"""Defines the parts of a DMN file that are read and written, with FEEL still as text.

Two parts are equal if they say the same, which is how an edit to an exported file is found.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

EXTENSION_NAMESPACE = "urn:rulegen:dmn"


class ItemDefinition(NamedTuple):
    """Describes a type by its `base`, or by the `components` of a structure."""

    base: str = ""
    allowed: str = ""  # unary tests
    components: tuple[tuple[str, ItemDefinition], ...] = ()
    is_collection: bool = False


class LiteralExpression(NamedTuple):
    """Holds an expression or unary tests. The `language` is empty if it is FEEL."""

    text: str
    language: str = ""


class InputClause(NamedTuple):
    """Describes a column of tests. In Camunda's files, `alias` is another name for its value."""

    expression: LiteralExpression
    type: str = ""
    allowed: str = ""
    alias: str = ""
    label: str = ""


class OutputClause(NamedTuple):
    """Describes a column of outcomes."""

    name: str
    type: str = ""
    allowed: str = ""
    default: LiteralExpression | None = None


class DecisionRule(NamedTuple):
    """Holds a row of a decision table."""

    id: str
    tests: tuple[LiteralExpression, ...]
    outcomes: tuple[LiteralExpression, ...]
    label: str = ""
    description: str = ""


class BoxedTable(NamedTuple):
    """Holds a decision table. Its `aggregation` is empty unless it collects into one value."""

    hit_policy: str
    aggregation: str
    inputs: tuple[InputClause, ...]
    outputs: tuple[OutputClause, ...]
    rules: tuple[DecisionRule, ...]


class Binding(NamedTuple):
    """Holds a context's entry, a call's argument, or a function's parameter, which has no logic."""

    name: str
    type: str = ""
    logic: Boxed | None = None


class BoxedContext(NamedTuple):
    """Holds named entries. One with no name is the result."""

    entries: tuple[Binding, ...]


class BoxedFunction(NamedTuple):
    """Holds a function that the file defines."""

    parameters: tuple[Binding, ...]
    body: Boxed | None


class BoxedInvocation(NamedTuple):
    """Holds a call of a function, with its arguments by name."""

    function: Boxed | None
    arguments: tuple[Binding, ...]


class BoxedConditional(NamedTuple):
    """Holds an `if` whose three parts are each in a box."""

    condition: Boxed | None
    then: Boxed | None
    otherwise: Boxed | None


class BoxedList(NamedTuple):
    """Holds a list whose items are each in a box."""

    items: tuple[Boxed, ...]


class OtherBoxed(NamedTuple):
    """Stands for logic that is not read, which `kind` names for a message."""

    kind: str


Boxed = (
    LiteralExpression
    | BoxedTable
    | BoxedContext
    | BoxedFunction
    | BoxedInvocation
    | BoxedConditional
    | BoxedList
    | OtherBoxed
)


@dataclass(frozen=True)
class GraphNode:
    """Holds an input, decision, knowledge model or service of the requirements graph.

    `kind` is its element's tag, and `requires` has the references to the nodes that it uses.
    """

    kind: str
    id: str
    name: str
    variable: str
    type: str = ""
    logic: Boxed | None = None
    requires: tuple[str, ...] = ()
    description: str = ""
    label: str = field(default="", compare=False)


class DecisionModel(NamedTuple):
    """Holds a whole DMN file. If rulegen wrote it, `rules` is the text that it was written from."""

    nodes: tuple[GraphNode, ...]
    types: dict[str, ItemDefinition]
    imports: tuple[str, ...] = ()
    description: str = ""
    rules: str = ""
