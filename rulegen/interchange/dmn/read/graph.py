"""Translates a decision requirements graph, each node after those that it requires."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from rulegen.interchange.dmn.elements import BoxedTable, DecisionModel, GraphNode
from rulegen.interchange.dmn.feel.syntax import name_of
from rulegen.interchange.dmn.feel.values import FeelValue, Structure, Untyped, Unusable
from rulegen.interchange.dmn.read.exported import OriginalRules
from rulegen.interchange.dmn.read.nodes import NodeReader
from rulegen.interchange.dmn.read.places import located
from rulegen.interchange.dmn.read.statements import TranslatedStatements
from rulegen.support.errors import Problem, RulegenError
from rulegen.support.formatting import names_of, shown
from rulegen.support.limits import MAX_PROBLEMS

# Nodes are translated in this order, as far as their requirements allow.
_KINDS = {
    "inputData": "input",
    "businessKnowledgeModel": "knowledge model",
    "decisionService": "decision service",
    "decision": "decision",
}


def translate_graph(
    model: DecisionModel, original: OriginalRules, source: str, inputs: Iterable[str] = ()
) -> TranslatedStatements:
    """Translate every node. No other statement is given the name of one of the `inputs`."""
    graph = _Graph(model, source)
    statements = TranslatedStatements(
        inputs, (node.name for node in model.nodes if node.kind == "decision")
    )
    reader = NodeReader(model.types, statements, original)
    kept: dict[str, FeelValue] = {}
    for statement, values in original.unchanged:
        statements.keep(statement, source)
        kept |= values
    problems: list[Problem] = []
    for id, node in graph.in_order():
        place = f"{source}, {_KINDS[node.kind]} {shown(node.name)}"
        try:
            with located(place):
                if graph.can_translate(node):
                    graph.add(id, kept.get(id) or reader.read(node, graph.scope_of(node), place))
        except RulegenError as error:
            problems += error.problems
    problems = problems or list(_doubtful_inputs(model, statements))
    if problems:
        raise RulegenError.of(list(dict.fromkeys(problems))[:MAX_PROBLEMS])
    statements.declare_the_rest()
    return statements


def _doubtful_inputs(model: DecisionModel, statements: TranslatedStatements) -> Iterator[Problem]:
    """Report the names that were taken for inputs, but are most likely something else."""
    inputs = [node for node in model.nodes if node.kind == "inputData"]
    # Camunda's files, and those that it has edited, use inputs that they do not declare.
    is_declared = all(node.variable for node in model.nodes) and any(node.type for node in inputs)
    known = {name for node in inputs for name in (node.name, node.variable)}
    wholes = {name[:at] for name in statements.inferred for at, c in enumerate(name) if c == "."}
    for name, place in statements.inferred.items():
        is_known = name in statements.typed_by_column or known & {name, name.partition(".")[0]}
        if name in wholes:
            message = f"`{name}` is used both by itself and as a structure"
            yield Problem(message, "a structure becomes an input for each part", place)
        elif is_declared and not is_known and not model.rules:
            help = "a decision can use the inputs, and the decisions that it requires"
            yield Problem(f"unknown name `{name}`", help, place)


class _Graph:
    """Holds the nodes, and the values of those that have been translated."""

    def __init__(self, model: DecisionModel, source: str) -> None:
        self._source = source
        self._nodes = {node.id or f" {at}": node for at, node in enumerate(model.nodes)}
        if len(self._nodes) < len(model.nodes):
            raise RulegenError("two of the file's elements have the same id", place=source)
        self._values: dict[str, FeelValue] = {}
        # Camunda needs no arrow from an input, so every node sees all but the decisions.
        self._shared: dict[str, FeelValue] = {
            name_of(name): Unusable(f"`{name}` is imported, and only one file is read")
            for name in model.imports
        }

    def in_order(self) -> list[tuple[str, GraphNode]]:
        """List the nodes in the file's order, but each after those that it requires."""
        needs = {id: [r for r in n.requires if r in self._nodes] for id, n in self._nodes.items()}
        try:
            TopologicalSorter(needs).prepare()
        except CycleError as error:
            names = names_of(dict.fromkeys(self._nodes[id].name for id in error.args[1]))
            raise RulegenError(f"these require each other: {names}", place=self._source) from None
        pending = sorted(needs, key=lambda id: list(_KINDS).index(self._nodes[id].kind))[::-1]
        done: dict[str, GraphNode] = {}
        while pending:
            if waiting := [id for id in needs[pending[-1]] if id not in done]:
                pending += reversed(waiting)
            else:
                done[pending[-1]] = self._nodes[pending[-1]]
                pending.pop()
        return list(done.items())

    def can_translate(self, node: GraphNode) -> bool:
        """Tell whether all that a node requires was translated. If not, that has been reported."""
        for id in node.requires:
            if id not in self._nodes:
                help = "only one file is read, so copy in what it imports"
                raise RulegenError(f"this requires {shown(id)}, which is not in the file", help)
        return all(id in self._values for id in node.requires)

    def add(self, id: str, value: FeelValue) -> None:
        node, self._values[id] = self._nodes[id], value
        if node.kind != "decision":
            # Camunda draws inputs that have no variable, and those must hide nothing.
            is_drawn = isinstance(value, Untyped) and name_of(node.name) in self._shared
            self._shared |= {} if is_drawn else _standard_names(node, value)

    def scope_of(self, node: GraphNode) -> Mapping[str, FeelValue]:
        """Give the names that a node can use: DMN's own, and then Camunda's where they are free."""
        required, pending = dict.fromkeys(node.requires), list(node.requires)
        while pending:  # Camunda 7, whose tables have no variable, also shows what they require
            other = self._nodes[pending.pop()]
            found = [id for id in other.requires if id not in required and not other.variable]
            required |= dict.fromkeys(found)
            pending += found
        decisions = [id for id in reversed(required) if self._nodes[id].kind == "decision"]
        names: dict[str, FeelValue] = {}
        for id in decisions:
            for name, value in _camundas_names(self._nodes[id], self._values[id]).items():
                if isinstance(self._shared.get(name), Untyped | None):
                    names[name] = value
        for id in decisions:
            names |= _standard_names(self._nodes[id], self._values[id])
        return ChainMap(names, self._shared)


def _standard_names(node: GraphNode, value: FeelValue) -> dict[str, FeelValue]:
    return {name_of(name): value for name in (node.name, node.variable) if name}


def _camundas_names(decision: GraphNode, value: FeelValue) -> dict[str, FeelValue]:
    """Name a result as Camunda 7 does, by the table's outputs, and as Camunda 8 does, by its id."""
    outputs = decision.logic.outputs if isinstance(decision.logic, BoxedTable) else ()
    if len(outputs) > 1 and isinstance(value, Structure):
        return {**value.parts, decision.id: value}
    return {name_of(name): value for name in (decision.id, *(o.name for o in outputs)) if name}
