"""Translates a decision table into a decision, with the policy that means its hit policy."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from rulegen.interchange.dmn.elements import (
    BoxedTable,
    DecisionRule,
    InputClause,
    LiteralExpression,
    OutputClause,
)
from rulegen.interchange.dmn.feel.logic import joined, when_true
from rulegen.interchange.dmn.feel.syntax import name_of
from rulegen.interchange.dmn.feel.translate import INPUT, FeelTranslator
from rulegen.interchange.dmn.feel.values import (
    EXACT_TEXT,
    NULL,
    FeelValue,
    Structure,
    Untyped,
    Unusable,
    is_null,
    no_equivalent,
)
from rulegen.interchange.dmn.read.places import located
from rulegen.interchange.dmn.read.statements import TranslatedStatements
from rulegen.interchange.dmn.read.types import TypeTable
from rulegen.interchange.draft import as_comments
from rulegen.model.expressions import TRUE, Constant, Expression, Name, number
from rulegen.model.outputs import INVALID
from rulegen.model.statements import Comments, Decision, Policy, Rule, defines
from rulegen.model.text import name_key
from rulegen.model.types import DATE, DATE_TIME, NUMBER, Type, listed
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted, shown
from rulegen.support.notes import Note

_POLICIES: dict[str, Policy] = {
    "UNIQUE": "unique",
    **dict.fromkeys(("FIRST", "ANY", "PRIORITY"), "first"),
    **dict.fromkeys(("COLLECT", "RULE ORDER", "OUTPUT ORDER"), "all"),
    **dict.fromkeys(("SUM", "COUNT"), "sum"),
    "MIN": "min",
    "MAX": "max",
}
# These mean the same in FEEL as in the script languages that some engines allow.
_IN_ANY_LANGUAGE = re.compile(
    r'(?!(?:None|True|False|nil|undefined)$)[A-Za-z_][\w.]*|"[^"\\$#]*"|-?(0|[1-9]\d*)(\.\d+)?|'
)
_NO_INPUT = Unusable("this column has no input expression")
_NOT_TEXT = re.compile(r"[-<>=(\[\] ]*(\d|true$|false$|date)")


class OriginalTable(NamedTuple):
    """Holds the decision that a table was exported from, and finds a row's rule in it.

    `rule_of` gives that rule, and whether the row still has its logic.
    """

    decision: Decision
    outputs: Mapping[str, Name]  # by the names of their columns
    rule_of: Callable[[DecisionRule], tuple[Rule, bool] | None]


def feel_of(literal: LiteralExpression) -> str:
    """Give the text of an expression, or refuse it if it is in another language."""
    if literal.language and not _IN_ANY_LANGUAGE.fullmatch(literal.text):
        raise _not_feel(literal)
    return literal.text


def _not_feel(literal: LiteralExpression) -> RulegenError:
    return RulegenError(f"this is written in {shown(literal.language)}, and only FEEL is read")


class TableReader:
    """Translates one table, where the names of its `translator` are in scope."""

    def __init__(
        self,
        table: BoxedTable,
        translator: FeelTranslator,
        statements: TranslatedStatements,
        types: TypeTable,
        place: str,
    ) -> None:
        self._table = table
        self._translator = translator
        self._operators = translator.operators
        self._statements = statements
        self._types = types
        self._place = place
        self._kind = table.aggregation or table.hit_policy
        self._columns: dict[int, FeelTranslator] = {}
        self._tests: dict[tuple[int, LiteralExpression], Expression] = {}
        self._outcomes: dict[tuple[int, LiteralExpression], Expression] = {}

    def read(self, name: str, earlier: OriginalTable | None = None) -> FeelValue:
        """Add the decision, and give the table's value: a name, or a structure of several."""
        table = self._table
        self._check_shape()
        for at in range(len(table.inputs)):
            with suppress(RulegenError):  # it is refused again if a rule tests it
                self._column(at)
        rows = [self._row(at, row, earlier) for at, row in enumerate(table.rules, 1)]
        if self._kind in ("PRIORITY", "OUTPUT ORDER"):
            rows = self._by_priority(rows)
        rules = self._with_default(_labelled([rule for rule, _ in rows]), earlier)
        first, *more = outputs = self._outputs(name, rules, earlier)
        policy = _POLICIES[self._kind]
        decision = Decision(first.name, first.type, rules, None, policy, tuple(more))
        if earlier and earlier.decision.stops_at_first and self._kind == "FIRST":
            decision = replace(decision, policy=earlier.decision.policy)
        if earlier and earlier.decision.collects == decision.collects:
            decision = replace(decision, measured=earlier.decision.measured)
        if self._kind == "COUNT" and len({row.outcomes for row in table.rules}) < len(table.rules):
            message = f"`{first.name}` counts the true rules; Drools counts their distinct outputs"
            self._statements.notes.append(Note("outputs repeat", message, {"decision": first.name}))
        if self._kind in ("UNIQUE", "ANY"):
            self._statements.exclusive[decision.name] = self._kind
        self._statements.add(decision, [self._place, *(place for _, place in rows)])
        if len(outputs) == 1:
            return decision.attribute
        keys = (name_of(output.name) for output in table.outputs)
        return Structure(dict(zip(keys, defines(decision), strict=True)))

    def _check_shape(self) -> None:
        table, names = self._table, {output.name for output in self._table.outputs}
        if self._kind not in _POLICIES:
            raise RulegenError(f"unknown hit policy {shown(self._kind)}")
        if not table.outputs:
            raise RulegenError("the table has no output")
        if table.outputs[1:] and table.aggregation:
            raise RulegenError(f"`{table.aggregation}` takes a table with one output")
        if table.outputs[1:] and len(names - {""}) < len(table.outputs):
            raise RulegenError("each of a table's several outputs needs a name of its own")
        for at, row in enumerate(table.rules, 1):
            found, due = len(row.tests + row.outcomes), len(table.inputs + table.outputs)
            if found != due or len(row.tests) != len(table.inputs):
                message = f"rule {at} has {counted(found, 'entry', 'entries')} for {due} columns"
                raise RulegenError(message)

    def _column(self, at: int) -> FeelTranslator:
        """Give a translator in which `?` is the value of a column."""
        if at not in self._columns:
            clause = self._table.inputs[at]
            with located(f"{self._place}, input {at + 1}", clause.expression.text):
                type, text = self._types.simple(clause.type), feel_of(clause.expression)
                cells = [row.tests[at].text for row in self._table.rules]
                if type == DATE and any("date and time" in cell for cell in cells):
                    type = DATE_TIME  # Camunda 7 calls that a date
                value = self._translator.expression(text, expected=type) if text else _NO_INPUT
                if isinstance(value, Untyped) and self._types.resolved(clause.type).is_collection:
                    value = self._types.input(value.name, clause.type)
                elif isinstance(value, Untyped) and type:
                    self._statements.typed_by_column.add(value.name)
                    # Camunda's modeller says `string` until it is told otherwise.
                    is_stale = type.is_textual and any(map(_NOT_TEXT.match, cells))
                    value = value if is_stale else self._operators.single(value, type)
                self._keep_values(value, clause)
                names = dict.fromkeys((INPUT, clause.alias), self._operators.shared(value))
                self._columns[at] = self._translator.within(names)
        return self._columns[at]

    def _keep_values(self, value: FeelValue, clause: InputClause) -> None:
        """Take a column's values as those of the text input that it tests."""
        input = self._statements.known_input(value.name) if isinstance(value, Name) else None
        allowed = clause.allowed or self._types.resolved(clause.type).allowed
        if input and input.type == EXACT_TEXT and (values := self._types.listed(allowed)):
            self._statements.lists.setdefault(input.name, values)

    def _row(
        self, number: int, row: DecisionRule, earlier: OriginalTable | None
    ) -> tuple[Rule, str]:
        place = f"{self._place}, rule {number}"
        rule, is_same = (earlier and earlier.rule_of(row)) or (Rule(TRUE, NULL), False)
        if not is_same:
            tests = [self._test(at, entry, place) for at, entry in enumerate(row.tests)]
            outcome, *more = (self._outcome(at, e, place) for at, e in enumerate(row.outcomes))
            rule = replace(rule, condition=joined("and", tests), outcome=outcome)
            rule = replace(rule, more_outcomes=tuple(more))
        if earlier and earlier.decision.collects != (_POLICIES[self._kind] in ("sum", "all")):
            rule = replace(rule, evidence=None)
        comments = rule.comments if any(rule.comments) else Comments(as_comments(row.description))
        label = row.label or (f"rule{number}" if self._kind in ("PRIORITY", "OUTPUT ORDER") else "")
        condition = rule.condition or TRUE
        return replace(rule, condition=condition, label=label or None, comments=comments), place

    def _test(self, at: int, entry: LiteralExpression, place: str) -> Expression:
        if entry.text in ("", "-"):
            return TRUE
        if (at, entry) not in self._tests:
            column = self._column(at)
            with located(f"{place}, input {at + 1}", entry.text):
                if entry.language:  # there an entry is a whole condition, even if it is one word
                    raise _not_feel(entry)
                self._tests[at, entry] = when_true(column.tests(entry.text))
        return self._tests[at, entry]

    def _outcome(self, at: int, entry: LiteralExpression, place: str) -> Expression:
        if self._kind == "COUNT" and place != self._place:
            return number(1)
        if (at, entry) not in self._outcomes:
            with located(f"{place}, output {at + 1}", entry.text):
                self._outcomes[at, entry] = self._translated_outcome(at, feel_of(entry))
        return self._outcomes[at, entry]

    def _translated_outcome(self, at: int, text: str) -> Expression:
        outputs, policy = self._table.outputs, _POLICIES[self._kind]
        if text in ("", "-") and self._table.aggregation:
            help = "engines differ on whether it counts; write a value, or `null`"
            raise RulegenError(f"an output of `{self._kind}` is empty", help)
        type = NUMBER if policy == "sum" else self._types.simple(outputs[at].type)
        value = NULL if text in ("", "-") else self._translator.expression(text, expected=type)
        outcome = self._operators.single(self._types.conformed(value, outputs[at].type), type)
        if policy == "all" and outputs[1:] and is_null(outcome):
            help = "each output becomes a list of its own, which leaves nulls out"
            raise no_equivalent("a null among several collected outputs", help)
        if policy == "all" and not (isinstance(outcome, Constant) or outcome.type.is_textual):
            raise no_equivalent("a list of calculated values", "only text can be calculated there")
        return outcome

    def _by_priority(self, rows: list[tuple[Rule, str]]) -> list[tuple[Rule, str]]:
        """Sort the rules by the places of their outcomes among the outputs' values."""
        orders = [self._types.allowed_values(each.allowed) for each in self._table.outputs]
        if not any(orders):
            raise RulegenError(f"`{self._kind}` needs output values, to give the order")
        ranked: list[tuple[list[int], Rule, str]] = []
        for rule, place in rows:
            with located(place):
                ranked += ((ranks, each, place) for ranks, each in self._ranked(rule, orders))
        return [(rule, place) for _, rule, place in sorted(ranked, key=lambda row: row[0])]

    def _ranked(
        self, rule: Rule, orders: Sequence[Sequence[FeelValue]]
    ) -> list[tuple[list[int], Rule]]:
        """Rank a rule. If its one outcome is calculated, it becomes a rule for each value."""
        operators, outcome = self._operators, rule.outcome
        values = [value for value in orders[0] if isinstance(value, Constant)]
        if not (isinstance(outcome, Constant) or rule.more_outcomes) and values == orders[0]:
            tests = (operators.compare("=", outcome, value) for value in values)
            conditions = (when_true(joined("and", [rule.condition or TRUE, t])) for t in tests)
            pairs = enumerate(zip(conditions, values, strict=True))
            return [([at], replace(rule, condition=c, outcome=v)) for at, (c, v) in pairs]
        ranks = []
        for outcome, order in zip(rule.outcomes, orders, strict=True):
            if order and not isinstance(outcome, Constant):
                raise no_equivalent(f"`{self._kind}` among calculated outcomes")
            found = (at for at, v in enumerate(order) if operators.member(outcome, [v]) == TRUE)
            if (rank := next(found, None if order else 0)) is None:
                raise RulegenError(
                    "this outcome has no priority, since the output's values lack it"
                )
            ranks.append(rank)
        return [(ranks, rule)]

    def _with_default(self, rules: list[Rule], earlier: OriginalTable | None) -> tuple[Rule, ...]:
        """End the rules with what the table gives when none is true."""
        outputs, policy = self._table.outputs, _POLICIES[self._kind]
        is_covered = any(rule.condition == TRUE for rule in rules)
        for at, rule in enumerate(rules):
            if rule.is_always != (policy in ("sum", "min", "max") and rule.condition == TRUE):
                rules[at] = replace(rule, is_always=not rule.is_always)
        if self._kind in ("FIRST", "PRIORITY") and rules and rules[-1].condition == TRUE:
            rules[-1] = replace(rules[-1], condition=None, label=None)
        elif policy == "sum" and rules[-1:] == [Rule(TRUE, number(0), is_always=True)]:
            rules.pop()  # a `sum` starts from 0
        elif any(output.default for output in outputs) and not is_covered:
            defaults = (output.default or LiteralExpression("null") for output in outputs)
            outcome, *more = (self._outcome(at, e, self._place) for at, e in enumerate(defaults))
            is_alike = earlier and earlier.decision.policy == policy
            before = earlier.decision.rules[-1:] if earlier and is_alike else ()
            old = next((rule for rule in before if not rule.condition), Rule(None, outcome))
            rules.append(replace(old, outcome=outcome, more_outcomes=tuple(more)))
        elif self._kind == "SUM" and not is_covered:  # FEEL's sum of nothing is null
            rules.append(Rule(None, Constant(None, NUMBER)))
        return tuple(rules)

    def _outputs(
        self, name: str, rules: Sequence[Rule], earlier: OriginalTable | None
    ) -> list[Name]:
        clauses, statements, found = self._table.outputs, self._statements, []
        before = {each.name: each.type for each in earlier.decision.outputs} if earlier else {}
        for at, clause in enumerate(clauses):
            own = _own_name(clause.name, earlier)
            output = statements.free_name(*((own, f"{name}.{own}") if clauses[1:] else (name,)))
            outcomes = [rule.outcomes[at] for rule in rules]
            if (type := self._type(at, outcomes)).is_textual:
                type = self._text_type(output, clause, outcomes, before.get(output))
            found.append(Name(output, type))
        return found

    def _text_type(
        self, name: str, clause: OutputClause, outcomes: Sequence[Expression], old: Type | None
    ) -> Type:
        """Give the type of a text output, and record the list that it is to have."""
        values = self._types.listed(clause.allowed) or listed()
        old = old if old and old.is_textual else listed(exact=True)
        constants = (each for each in outcomes if isinstance(each, Constant))
        spellings = {*values.values, *(c.value for c in constants if isinstance(c.value, str))}
        # A list that ignores letter case would spell an edited outcome in its own way.
        is_respelled = bool(old.values) and len(set(map(old.key, spellings))) < len(spellings)
        if old.ordered and not is_respelled:
            self._statements.lists[name] = old
            return old
        if values.values or old.kind != "text":
            self._statements.lists[name] = replace(values, exact=old.exact or is_respelled)
        return Type("text", exact=old.exact or is_respelled)

    def _type(self, at: int, outcomes: Sequence[Expression]) -> Type:
        declared = self._types.simple(self._table.outputs[at].type)
        with located(f"{self._place}, output {at + 1}"):
            kinds = {each.type.kind: each for each in outcomes if not is_null(each)}
            found = self._operators.alike(list(kinds.values()))
        if _POLICIES[self._kind] == "sum":
            return NUMBER
        return (
            found[0].type
            if found
            else declared or (NUMBER if self._table.aggregation else EXACT_TEXT)
        )


def _labelled(rules: list[Rule]) -> list[Rule]:
    """Drop each label that could not be a rule's id, since it is a number or is taken."""
    taken = {"", "else", INVALID}
    for at, rule in enumerate(rules):
        key = name_key(rule.label or "")
        if rule.label and (key in taken or key.isdecimal()):
            rules[at] = replace(rule, label=None)
        taken.add(key)
    return rules


def _own_name(column: str, earlier: OriginalTable | None) -> str:
    return earlier.outputs[column].name if earlier and column in earlier.outputs else column
