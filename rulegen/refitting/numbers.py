"""Finds the thresholds and amounts in a rule file's text, and writes new ones in their place."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, cast

from lark import Tree

from rulegen.language.parser import parse
from rulegen.language.rewrite import edited
from rulegen.language.source import Node, Source, kind_of, parts_of, span_of
from rulegen.language.spelling import spell_constant
from rulegen.language.syntax.lexer import tokenize
from rulegen.language.syntax.trees import statements
from rulegen.model.book import RuleBook
from rulegen.model.expressions import (
    MIRRORED,
    Arithmetic,
    Between,
    Call,
    Compare,
    Constant,
    Expression,
    Name,
    names_in,
    walk,
)
from rulegen.model.statements import Decision, Let, Rule, Written, expressions_of
from rulegen.model.types import DATE, NUMBER, Type, as_number, from_number
from rulegen.support.spans import Span


class Place(NamedTuple):
    """Names a `let`, or a decision and the position of one of its rules."""

    name: str
    rule: int | None = None


@dataclass(frozen=True)
class WrittenNumber:
    """Holds a number or a date, the `span` of its text, and the rule or `let` that uses it."""

    span: Span
    constant: Constant
    place: Place

    @property
    def value(self) -> float:
        assert not isinstance(self.constant.value, str | None)
        return as_number(self.constant.value)

    @property
    def unit(self) -> float:
        """Give the size of the last decimal place that is written, or 1 if there is none."""
        text = spell_constant(self.constant.value) if self.constant.type == NUMBER else "0"
        return 10.0 ** min(0, int(Decimal(text).as_tuple().exponent))


@dataclass(frozen=True)
class WrittenThreshold(WrittenNumber):
    """Represents the number in `subject operator number`. A `test` with `between` has two."""

    test: Expression
    subject: Expression
    subject_span: Span
    operator: str

    @property
    def is_upper_bound(self) -> bool:
        return self.operator in ("<", "<=")

    @property
    def goes_below(self) -> bool:
        """Tell whether a value that equals the threshold is treated as the lower values are."""
        return self.operator in ("<=", ">")


class WrittenRamp(NamedTuple):
    """Represents `rate * expression`, where that only bounds and offsets one `input`."""

    rate: WrittenNumber
    expression: Expression
    input: Name
    constants: list[WrittenNumber]


@dataclass(frozen=True)
class RuleText:
    """Holds a rule file's text with its book, and finds the numbers that may be refitted."""

    book: RuleBook
    text: str

    def with_values(self, values: Mapping[WrittenNumber, float]) -> "RuleText":
        edits = {
            number.span: spelled(value, number.constant.type)
            for number, value in values.items()
            if value != number.value
        }
        text = edited(self.text, edits.items())
        return RuleText(parse(text, self.book.source), text) if edits else self

    @property
    def every_threshold(self) -> list[WrittenThreshold]:
        """List the constants that something is compared with by size, in the file's order."""
        return [each for each, _ in self._compared]

    @cached_property
    def thresholds(self) -> list[WrittenThreshold]:
        """List the thresholds that can be refitted, which have the type of their subject.

        A `let` that only names one, as in `let limit = 140`, counts if it serves no other end.
        """
        found = [(t, side) for t, side in self._compared if t.constant.type == t.subject.type]
        definitions = (s for s in self.book.statements if isinstance(s, Let | Decision))
        parts = walk(*(part for each in definitions for part in expressions_of(each)))
        uses = Counter(part for part in parts if isinstance(part, Name))
        alike = Counter((each.span, each.subject) for each, _ in found)
        return [
            each
            for each, side in found
            if not isinstance(side, Name) or uses[side] == alike[each.span, each.subject]
        ]

    @cached_property
    def amounts(self) -> list[WrittenNumber]:
        """List the numbers that rules give as their first output, plainly or as a rate."""
        return [
            WrittenNumber(*found, Place(decision.name, at))
            for decision in self.book.decisions
            for at, rule in enumerate(decision.rules)
            if decision.attribute.type == NUMBER
            and (found := _amount(rule.outcome, self._node(rule)))
        ]

    @cached_property
    def ramps(self) -> list[WrittenRamp]:
        """List the amounts that are the rate of a ramp."""
        found = []
        for rate in self.amounts:
            decision = cast(Decision, self.book.definition(rate.place.name))
            rule = decision.rules[rate.place.rule or 0]
            match rule.outcome:
                case Arithmetic((Constant(), ramp), ("*",)) if input := _input_of_ramp(ramp):
                    written = _numbers_in(parts_of(_outcome_of(self._node(rule)))[-1])
                    values = (part for part in walk(ramp) if isinstance(part, Constant))
                    pairs = zip(written, values, strict=True)
                    constants = [WrittenNumber(span, c, rate.place) for span, c in pairs]
                    found += [WrittenRamp(rate, ramp, input, constants)] * bool(constants)
        return found

    def condition_node(self, rule: Rule) -> Node:
        """Give the syntax tree of the condition that follows a rule's `if`."""
        parts = pairwise(parts_of(self._node(rule)))
        return next(part for before, part in parts if kind_of(before) == "IF")

    @cached_property
    def _compared(self) -> list[tuple[WrittenThreshold, Expression]]:
        return [each for part in self._parts() for each in self._thresholds_in(*part)]

    def _parts(self) -> Iterator[tuple[Place, Node, list[Expression]]]:
        """Yield the syntax tree and the expressions of each `let` and each rule."""
        for each in self.book.statements:
            if isinstance(each, Let):
                yield Place(each.name), self._node(each), [each.expression]
            for at, rule in enumerate(each.rules) if isinstance(each, Decision) else ():
                assert isinstance(each, Decision)
                conditions = [rule.condition] if rule.condition else []
                yield Place(each.name, at), self._node(rule), [*conditions, *rule.outcomes]

    def _thresholds_in(
        self, place: Place, tree: Node, expressions: list[Expression]
    ) -> Iterator[tuple[WrittenThreshold, Expression]]:
        """Yield each threshold with what stands for it: itself, or the name of its `let`."""
        nodes = (n for n in _subtrees(tree) if kind_of(n) in ("compare", "between"))
        tests = (part for part in walk(*expressions) if isinstance(part, Compare | Between))
        for node, test in zip(nodes, tests, strict=True):
            spans = [span_of(part) for part in parts_of(node)[::2]]
            if isinstance(test, Between):
                sides, pairs = [test.subject, test.low, test.high], [(0, ">=", 1), (0, "<=", 2)]
            else:
                sides = [test.left, test.right]
                pairs = [(0, test.operator, 1), (1, MIRRORED[test.operator], 0)]
            for left, operator, right in pairs:
                subject, literal = sides[left], self._literal(sides[right], spans[right])
                types = (subject.type, DATE) if subject.type.is_temporal else (subject.type,)
                is_threshold = literal and operator not in ("=", "!=") and literal[1].type in types
                if literal and is_threshold and not self._literal(subject, spans[left]):
                    threshold = WrittenThreshold(
                        *literal, place, test, subject, spans[left], operator
                    )
                    yield threshold, sides[right]

    def _literal(self, side: Expression, span: Span) -> tuple[Span, Constant] | None:
        """Find the number or date that one side of a comparison is, and where it is written."""
        if isinstance(side, Name) and isinstance(let := self.book.definition(side.name), Let):
            side, span = let.expression, span_of(parts_of(self._node(let))[-1])
        return (span, side) if isinstance(side, Constant) and _is_number_or_date(side) else None

    def _node(self, written: Written) -> Node:
        return self._nodes[written.span]

    @cached_property
    def _nodes(self) -> dict[Span | None, Node]:
        source = Source(self.text, self.book.source)
        return {span_of(node): node for node in statements(source, tokenize(source.text))}


def spelled(value: float, type: Type) -> str:
    return spell_constant(from_number(value + 0.0, type))


def _subtrees(node: Node) -> Iterator[Node]:
    """Yield a syntax tree and all the trees in it, in reading order."""
    if isinstance(node, Tree):
        yield node
        for part in node.children:
            yield from _subtrees(part)


def _is_number_or_date(constant: Constant) -> bool:
    return constant.type.is_numeric and constant.value is not None


def _outcome_of(rule: Node) -> Node:
    return parts_of(next(part for part in parts_of(rule) if kind_of(part) == "arguments"))[0]


def _input_of_ramp(expression: Expression) -> Name | None:
    """Give the one number that an expression reads, if it has only `min`, `max`, `+` and `-`."""
    for part in walk(expression):
        is_bound = isinstance(part, Call) and part.function in ("min", "max")
        is_offset = isinstance(part, Arithmetic) and part.operators[0] in "+-"
        if part.type != NUMBER or not (is_bound or is_offset or isinstance(part, Constant | Name)):
            return None
    names = names_in(expression)
    return names[0] if len(names) == 1 and names[0].member is None else None


def _numbers_in(node: Node) -> Iterator[Span]:
    """Yield the place of each number in a syntax tree, with its sign."""
    if kind_of(node) in ("NUMBER", "signed") and kind_of(parts_of(node)[-1]) == "NUMBER":
        yield span_of(node)
    elif isinstance(node, Tree):
        for part in node.children:
            yield from _numbers_in(part)


def _amount(outcome: Expression, rule: Node) -> tuple[Span, Constant] | None:
    """Find the number that an outcome is, or the first that it is multiplied by."""
    node = _outcome_of(rule)
    factors = [(outcome, node, "*")]
    if isinstance(outcome, Arithmetic) and kind_of(node) == "product":
        operators = ("*", *outcome.operators)
        factors = list(zip(outcome.operands, parts_of(node)[::2], operators, strict=True))
    for factor, written, operator in factors:
        if isinstance(factor, Constant) and _is_number_or_date(factor) and operator == "*":
            return span_of(written), factor
    return None
