"""Turns a rule book into the nodes of a decision requirements graph."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from rulegen.interchange.dmn.elements import Boxed, GraphNode, ItemDefinition, LiteralExpression
from rulegen.interchange.dmn.feel.spell import Speller
from rulegen.interchange.dmn.write.blocks import Calculation, components_of, grades_of
from rulegen.interchange.dmn.write.names import FeelNames
from rulegen.interchange.dmn.write.tables import TableWriter, description_of, type_name
from rulegen.model.book import RuleBook
from rulegen.model.expressions import Call, Compare, Constant, Expression, In, Name, children, walk
from rulegen.model.statements import (
    Comments,
    Decision,
    Definition,
    Grade,
    Input,
    Let,
    Pca,
    Test,
    defines,
    expressions_of,
    reads,
)
from rulegen.model.types import Type
from rulegen.support.errors import RulegenError


class ExportedNode(NamedTuple):
    """Holds a node, the `source` that it was written from, and the attributes that it gives.

    A table with several outputs gives each under the name of its column, and any other under "".
    """

    node: GraphNode
    source: Input | Let | Decision
    gives: dict[str, Name]


class ExportedGraph:
    """Holds a book's nodes by statement, and the types that they refer to."""

    def __init__(
        self, book: RuleBook, is_unique: Callable[[Decision], bool], called: Collection[str] = ()
    ) -> None:
        self.statements: list[tuple[Definition, list[ExportedNode]]] = []
        self.types: dict[str, ItemDefinition] = {}
        self._is_unique = is_unique
        self._names = FeelNames(map(str, book.attributes), called)
        self._references: dict[tuple[str, str | None], tuple[str, str]] = {}
        self._required: set[str] = set()
        definitions = [s for s in book.statements if not isinstance(s, Test)]
        self._definitions = definitions
        plain = _with_one_spelling(book)
        self.speller = Speller(self._reference, lambda name: name.name in plain)
        self._tables = TableWriter(self.speller)
        for statement in definitions:
            try:
                self.statements.append((statement, list(self._nodes_of(statement))))
            except RulegenError as error:
                place = f"{book.source}, `{defines(statement)[0]}`"
                raise RulegenError.of(p._replace(place=place) for p in error.problems) from None

    @property
    def nodes(self) -> list[ExportedNode]:
        return [node for _, nodes in self.statements for node in nodes]

    def _nodes_of(self, statement: Definition) -> Iterator[ExportedNode]:
        match statement:
            case Input():
                yield from self._input(statement)
            case Let(_, expression):
                yield self._literal(statement, defines(statement)[0], expression)
            case Pca():
                yield from self._block(statement, components_of(statement))
            case Grade(name):
                yield from self._block(statement, grades_of(statement, self._has_memberships(name)))
            case Decision():  # DMN adds up only one output, and collects several as structures
                first, *rest = statement.outputs if statement.collects else [statement]
                parts = [replace(first, comments=statement.comments), *rest]
                yield from map(self._decision, parts)

    def _has_memberships(self, grade: str) -> bool:
        """Tell whether any statement reads one of a grade's memberships."""
        read = (name for definition in self._definitions for name in reads(definition))
        return any(name.name == grade and name.member is not None for name in read)

    def _input(self, input: Input) -> Iterator[ExportedNode]:
        attribute, type = defines(input)[0], type_name(input.type)
        name = self._names.take(input.name, is_attribute=True)
        codes = input.missing if input.type.is_textual else input.reading.blank_values
        allowed = ", ".join(map(self.speller.constant, input.type.values))
        if input.bounds:
            allowed = "[{}..{}]".format(*map(self.speller.value, input.bounds))
        if allowed:
            listed = ", ".join([allowed, *map(self.speller.constant, codes)])
            type = self._type(name, ItemDefinition(type, listed))
        yield self._node(input, name, type, None, {"": attribute})
        if codes:
            is_code = In(attribute, tuple(Constant(code, input.type) for code in codes))
            value = Call("if", (is_code, Constant(None, input.type), attribute), input.type)
            logic, known = (
                LiteralExpression(self.speller.value(value)),
                self._names.take(f"{name} known"),
            )
            yield self._node(
                Let(known, value), known, type_name(input.type), logic, {"": attribute}
            )

    def _block(self, block: Pca | Grade, calculations: list[Calculation]) -> Iterator[ExportedNode]:
        for at, (attribute, value) in enumerate(calculations):
            comments = Comments() if at else block.comments
            yield self._literal(Let(str(attribute), value, comments=comments), attribute, value)

    def _literal(self, source: Let | Decision, attribute: Name, value: Expression) -> ExportedNode:
        logic = LiteralExpression(self._tables.outcome(value, attribute.type))
        name = self._names.take(str(attribute), is_attribute=attribute.member is None)
        return self._node(source, name, type_name(attribute.type), logic, {"": attribute})

    def _decision(self, decision: Decision) -> ExportedNode:
        attributes = defines(decision)
        match decision.rules:
            case [rule] if (
                not (rule.condition or rule.more_outcomes) and decision.policy == "first"
            ):
                return self._literal(decision, attributes[0], rule.outcome)
        outputs = [self._names.take(each.name, is_attribute=True) for each in attributes]
        name, type, gives = outputs[0], type_name(decision.type), {"": attributes[0]}
        if decision.more_outputs:
            name, gives = (
                self._names.take(" and ".join(outputs)),
                dict(zip(outputs, attributes, strict=True)),
            )
            parts = ((key, ItemDefinition(type_name(each.type))) for key, each in gives.items())
            type = self._type(name, ItemDefinition(components=tuple(parts)))
        elif decision.policy == "all":
            type = self._type(name, ItemDefinition(type, is_collection=True))
        id = self._names.id(name)
        table = self._tables.table(decision, id, outputs, self._is_unique(decision))
        return self._node(decision, name, type, table, gives, id)

    def _node(
        self,
        source: Input | Let | Decision,
        name: str,
        type: str,
        logic: Boxed | None,
        gives: dict[str, Name],
        id: str = "",
    ) -> ExportedNode:
        """Make a node that requires all that has been referred to since the last."""
        id, requires = id or self._names.id(name), tuple(sorted(self._required))
        self._required.clear()
        for key, attribute in gives.items():
            self._references[attribute.name, attribute.member] = (
                f"{name}.{key}" if key else name,
                id,
            )
        kind = "inputData" if logic is None else "decision"
        description, label = description_of(source.comments), ", ".join(map(str, gives.values()))
        node = GraphNode(kind, id, name, name, type, logic, requires, description, label)
        return ExportedNode(node, source, gives)

    def _type(self, name: str, item: ItemDefinition) -> str:
        self.types[key := self._names.id(f"t {name}")] = item
        return key

    def _reference(self, attribute: Name) -> str:
        text, id = self._references[attribute.name, attribute.member]
        self._required.add(id)
        return text


def export(book: RuleBook, is_unique: Callable[[Decision], bool]) -> ExportedGraph:
    """Export a book, and again if an attribute has the name of a function that is called."""
    first = ExportedGraph(book, is_unique)
    is_hidden = any(each.node.name in first.speller.called for each in first.nodes)
    return ExportedGraph(book, is_unique, first.speller.called) if is_hidden else first


def _with_one_spelling(book: RuleBook) -> set[str]:
    """Find the text inputs for which the rules spell each constant in only one letter case."""
    spellings: dict[str, set[str]] = {i.name: set() for i in book.inputs if i.type == Type("text")}
    logic = (e for s in book.statements if isinstance(s, Let | Decision) for e in expressions_of(s))
    for test in (
        (part for part in walk(*logic) if isinstance(part, Compare | In)) if spellings else ()
    ):
        subject, *others = children(test)
        if isinstance(subject, Name) and subject.name in spellings:
            spellings[subject.name].update(str(e.value) for e in others if isinstance(e, Constant))
    key = Type("text").key
    return {name for name, texts in spellings.items() if len(set(map(key, texts))) == len(texts)}
