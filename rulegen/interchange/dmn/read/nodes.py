"""Translates one node of the requirements graph into statements."""

from collections.abc import Mapping
from dataclasses import replace

from rulegen.interchange.dmn.elements import BoxedTable, GraphNode, ItemDefinition
from rulegen.interchange.dmn.feel.operators import Operators
from rulegen.interchange.dmn.feel.translate import FeelTranslator
from rulegen.interchange.dmn.feel.values import (
    FeelValue,
    Joined,
    Structure,
    Untyped,
    Unusable,
    described,
    described_type,
    no_equivalent,
)
from rulegen.interchange.dmn.read.boxed import BoxedReader
from rulegen.interchange.dmn.read.exported import OriginalRules
from rulegen.interchange.dmn.read.places import located, text_of
from rulegen.interchange.dmn.read.statements import TranslatedStatements, as_decision, as_let
from rulegen.interchange.dmn.read.types import TypeTable
from rulegen.model.expressions import Constant, Expression, Name
from rulegen.model.statements import Decision, Input, Let
from rulegen.model.types import listed


class NodeReader:
    """Translates inputs, decisions and knowledge models, one at a time."""

    def __init__(
        self,
        types: Mapping[str, ItemDefinition],
        statements: TranslatedStatements,
        original: OriginalRules,
    ) -> None:
        self._statements = statements
        self._original = original
        self._operators = Operators(statements)
        self._types = TypeTable(types, statements, self._operators)
        self._boxed = BoxedReader(statements, self._types)

    def read(self, node: GraphNode, scope: Mapping[str, FeelValue], place: str) -> FeelValue:
        """Add the statements that a node needs, and give the value that its name stands for."""
        name, translator = self._original.name_of(node), FeelTranslator(self._operators, scope)
        self._statements.start(name, place)
        match node.kind:
            case "decisionService":
                return Unusable(f"the rule language has no equivalent of the service `{name}`")
            case "businessKnowledgeModel":
                return self._boxed.function(node.logic, translator, name, place)
            case "inputData":
                value = self._input(node, name)
            case _:
                with located(place, text_of(node.logic)):
                    value = self._decision(node, name, translator, place)
        first = next(iter(value.parts.values()), None) if isinstance(value, Structure) else value
        if isinstance(first, Name):
            self._statements.comment(first.name, self._original.comments_of(node))
        return value

    def _input(self, node: GraphNode, name: str) -> FeelValue:
        value, old = self._types.input(name, node.type), self._original.source_of(node)
        if isinstance(old, Input) and isinstance(new := self._statements.definition(name), Input):
            redeclared = self._statements.redeclare(new, old)
            return redeclared if value == Name(name, new.type) else value
        return value

    def _decision(
        self, node: GraphNode, name: str, translator: FeelTranslator, place: str
    ) -> FeelValue:
        # A result that must be checked is a decision of its own, which needs the name.
        inner = f"{name} unchecked" if self._types.limits_numbers(node.type) else name
        if isinstance(node.logic, BoxedTable):
            earlier = self._original.earlier(node, translator.scope)
            value = self._boxed.table(node.logic, translator, inner, place, node.type, earlier)
            return self._published(name, value)
        old, same = (
            self._original.source_of(node),
            self._original.expression(node, translator.scope),
        )
        value = same or self._boxed.value(node.logic, translator, inner, place, node.type)
        is_new = isinstance(value, Name) and self._statements.is_new(value.name)
        if isinstance(old, Let | Decision) and isinstance(value, Expression) and not is_new:
            return self._as_before(name, same or self._operators.single(value), old)
        return self._published(name, value)

    def _published(self, name: str, value: FeelValue) -> FeelValue:
        """Make a decision of a value, or of each part of a structure, unless it is one already."""
        statements = self._statements
        if isinstance(value, Structure) and value.parts:
            return Structure({k: self._published(f"{name}.{k}", v) for k, v in value.parts.items()})
        if isinstance(value, Name) and statements.is_new(value.name):
            own = statements.definition(value.name)
            is_named = statements.asked_for.get(value.name) == name
            if isinstance(own, Let) and is_named:
                return self._decided(own.name, own.expression)
            if isinstance(own, Decision) and (is_named or own.more_outputs):
                return value
        is_list = isinstance(value, Name) and value.type.items
        if is_list or not isinstance(value, Expression | Untyped | Joined):
            raise no_equivalent(f"a decision that gives {described(value)}")
        if statements.is_new(name):
            raise no_equivalent(f"checking `{name}` against the values that its type allows")
        return self._decided(statements.free_name(name), self._operators.single(value))

    def _decided(self, name: str, value: Expression) -> Name:
        if value.type.is_textual:
            self._statements.lists[name] = listed(exact=True)
        return self._statements.add(as_decision(name, value))

    def _as_before(self, name: str, value: Expression, old: Let | Decision) -> Name:
        """Define an expression as the kind of statement that it was exported from."""
        statements, name = self._statements, self._statements.free_name(name)
        if isinstance(old, Let):
            return statements.add(
                as_let(name, value) if isinstance(value, Constant) else Let(name, value)
            )
        is_alike = described(value) == described_type(old.type)
        if not (
            is_alike and len(old.rules) == len(old.outputs) == 1 and not old.rules[0].condition
        ):
            return self._decided(name, value)
        rules = (replace(old.rules[0], outcome=value),)
        return statements.keep(replace(old, name=name, rules=rules), statements.place)
