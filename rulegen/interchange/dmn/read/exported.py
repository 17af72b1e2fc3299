"""Finds what still holds of the rule file that a DMN file was exported from.

That file is exported again and compared with the DMN. A statement, or failing that a rule, is taken
from it only where the two say the same, so an edit that was made in another tool always wins.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from rulegen.interchange.dmn.elements import BoxedTable, DecisionModel, DecisionRule, GraphNode
from rulegen.interchange.dmn.feel.values import FeelValue, Structure, Unusable
from rulegen.interchange.dmn.read.tables import OriginalTable
from rulegen.interchange.dmn.write.graph import ExportedNode, export
from rulegen.interchange.dmn.write.tables import description_of, may_be_unique
from rulegen.interchange.draft import as_comments
from rulegen.language.parser import parse
from rulegen.model.book import RuleBook
from rulegen.model.expressions import Expression, Name, names_in
from rulegen.model.statements import (
    Comments,
    Decision,
    Definition,
    Input,
    Let,
    Rule,
    defines,
    expressions_of,
    reads,
)
from rulegen.support.errors import RulegenError


class OriginalRules:
    """Holds the rule file from a model's extension element. With none, the book is empty."""

    def __init__(self, model: DecisionModel, source: str) -> None:
        self._model = model
        self._nodes = {node.id: node for node in model.nodes}
        try:
            self.book = parse(model.rules, source) if model.rules else RuleBook()
            self._export = export(self.book, lambda decision: False)
        except RulegenError as error:
            help = "delete the element `rulegen:rules` to read the DMN alone"
            message = f"the rule file in the extension cannot be read: {error.problems[0].message}"
            raise RulegenError(message, help, source) from None
        self._exported = {each.node.id: each for each in self._export.nodes}
        self._givers = {str(n): (e, key) for e in self._export.nodes for key, n in e.gives.items()}

    @property
    def description(self) -> str:
        return description_of(Comments(self.book.header))

    @cached_property
    def unchanged(self) -> list[tuple[Definition, dict[str, FeelValue]]]:
        """List each statement that is as it was, with all that it reads, and its nodes' values."""
        found = []
        kept: set[str] = set()
        for statement, nodes in self._export.statements:
            if all(map(self._is_same, nodes)) and all(str(n) in kept for n in reads(statement)):
                kept.update(map(str, defines(statement)))
                values = {each.node.id: self._value(each, statement) for each in nodes}
                comments = self.comments_of(self._nodes[nodes[0].node.id])
                found.append((replace(statement, comments=comments), values))
        return found

    def is_whole(self) -> bool:
        """Tell whether the file says just what it did when it was exported."""
        if len(self.unchanged) < len(self._export.statements):
            return False
        before = {id: each.node.description for id, each in self._exported.items()}
        return {node.id: node.description for node in self._model.nodes} == before

    def source_of(self, node: GraphNode) -> Input | Let | Decision | None:
        exported = self._of(node)
        return exported.source if exported else None

    def name_of(self, node: GraphNode) -> str:
        """Give a node's name, which is the one that it had in the rules unless it was renamed."""
        exported = self._of(node)
        if exported and exported.node.name == node.name and "" in exported.gives:
            return exported.source.name
        return node.variable or node.name if node.kind == "inputData" else node.name

    def comments_of(self, node: GraphNode) -> Comments:
        exported = self._of(node)
        if exported and exported.node.description == node.description:
            return exported.source.comments
        return Comments(as_comments(node.description))

    def expression(self, node: GraphNode, scope: Mapping[str, FeelValue]) -> Expression | None:
        """Give the expression that a literal one was written from, if it still means that."""
        exported = self._of(node)
        if not exported or isinstance(exported.source, Input):
            return None
        if (exported.node.logic, exported.node.type) != (node.logic, node.type):
            return None
        (expression,) = expressions_of(exported.source)
        return expression if self._still_reads(scope, expression) else None

    def earlier(self, node: GraphNode, scope: Mapping[str, FeelValue]) -> OriginalTable | None:
        """Give what is known of a table's rows from before it was edited."""
        exported, table = self._of(node), node.logic
        old, decision = (exported.node.logic, exported.source) if exported else (None, None)
        if not (isinstance(old, BoxedTable) and isinstance(decision, Decision)):
            return None
        assert exported and isinstance(table, BoxedTable)
        rows = {row.id: (row, rule) for row, rule in zip(old.rules, decision.rules, strict=False)}
        has_same_outputs = [o[:2] for o in old.outputs] == [o[:2] for o in table.outputs]
        has_same_outputs &= table.aggregation in ("", old.aggregation)
        has_same_outputs &= table.hit_policy == old.hit_policy or decision.stops_at_first

        def rule_of(row: DecisionRule) -> tuple[Rule, bool] | None:
            if row.id not in rows:
                return None
            before, rule = rows[row.id]
            parts = [*rule.outcomes, *filter(None, [rule.condition])]
            is_same = has_same_outputs and _logic(old, before) == _logic(table, row)
            if row.description != before.description:
                rule = replace(rule, comments=Comments())
            return rule, is_same and self._still_reads(scope, *parts)

        return OriginalTable(decision, exported.gives, rule_of)

    def _of(self, node: GraphNode) -> ExportedNode | None:
        found = self._exported.get(node.id)
        return found if found and found.node.kind == node.kind else None

    def _still_reads(self, scope: Mapping[str, FeelValue], *expressions: Expression) -> bool:
        """Tell whether each name in some of the book's expressions means in `scope` what it did."""
        for name in names_in(*expressions):
            giver, key = self._givers[str(name)]
            now = scope.get(giver.node.name)
            now = now.parts.get(key) if isinstance(now, Structure) else now
            if not isinstance(now, Name) or _meaning(now) != _meaning(name):
                return False
        return True

    def _is_same(self, exported: ExportedNode) -> bool:
        old, now, source = exported.node, self._nodes.get(exported.node.id), exported.source
        if now is None or self._model.types.get(old.type) != self._export.types.get(old.type):
            return False
        match now.logic:
            case BoxedTable("UNIQUE") as table if isinstance(source, Decision) and may_be_unique(
                source
            ):
                now = replace(now, logic=table._replace(hit_policy="FIRST"))
        return replace(now, description=old.description) == old

    def _value(self, exported: ExportedNode, statement: Definition) -> FeelValue:
        name, first = exported.node.name, next(iter(exported.gives.values()))
        if first not in defines(statement):
            return Unusable(f"`{name}` is only a step in working out `{first.name}`")
        giver = self._givers[str(first)][0].node
        if giver is not exported.node:
            message = f"`{name}` may hold codes that mean missing, which the rules cannot see"
            return Unusable(message, f"use `{giver.name}`")
        return exported.gives.get("") or Structure(exported.gives)


def _meaning(name: Name) -> tuple[object, ...]:
    type = name.type
    kind = "text" if type.is_textual else type.kind
    return str(name), kind, type.exact, type.ordered and type.values, type.items is None


def _logic(table: BoxedTable, row: DecisionRule) -> tuple[object, ...]:
    cells = zip(table.inputs, row.tests, strict=True)
    tests = {(clause.expression, test) for clause, test in cells if test.text not in ("", "-")}
    return tests, row.outcomes
