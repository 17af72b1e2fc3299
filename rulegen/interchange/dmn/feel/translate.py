"""Translates FEEL's expressions and unary tests into the model, or refuses them by name."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property, reduce
from math import isfinite

from rulegen.interchange.dmn.feel.functions import BUILT_INS, property_of, temporal
from rulegen.interchange.dmn.feel.logic import joined, truth, unless_true
from rulegen.interchange.dmn.feel.operators import Operators, call
from rulegen.interchange.dmn.feel.syntax import FeelParser, read_name, read_string
from rulegen.interchange.dmn.feel.values import (
    EXACT_TEXT,
    NULL,
    Closure,
    Duration,
    FeelValue,
    ListValue,
    Structure,
    UnaryTest,
    Untyped,
    described,
    no_equivalent,
    usable,
)
from rulegen.language.source import Node, kind_of, parts_of
from rulegen.language.syntax.foreign import NO_CLOCK
from rulegen.model.expressions import TRUE, Constant, Expression, Name, number
from rulegen.model.functions import WHOLE_FROM
from rulegen.model.types import BOOLEAN, NUMBER, TEXT, Numeral, Type
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted, names_of

INPUT = "?"  # stands for the value that an input entry tests

_PLAIN_NUMBER = re.compile(r"(0|[1-9][0-9]*)(\.[0-9]+)?")
_REFUSED = {
    "filter": "a filter or an index, `list[…]`",
    "loop": "`for`, `some` and `every`",
    "instance_of": "`instance of`",
}


class FeelTranslator:
    """Translates FEEL where some names are in scope. Any other name is an untyped input."""

    def __init__(self, operators: Operators, scope: Mapping[str, FeelValue]) -> None:
        self.operators = operators
        self.scope = scope

    def within(self, names: Mapping[str, FeelValue]) -> "FeelTranslator":
        return FeelTranslator(self.operators, ChainMap(dict(names), self.scope))  # type: ignore[arg-type]

    def expression(
        self, text: str, name: str | None = None, expected: Type | None = None
    ) -> FeelValue:
        """Translate an expression. If it is just a call, what that defines takes the `name`.

        The `expected` type tells whether a sum of untyped inputs adds numbers or joins text.
        """
        tree = self._parser.parse(text)
        first = parts_of(tree)[0] if kind_of(tree) == "sum" else None
        if first and expected in (NUMBER, EXACT_TEXT) and kind_of(first) in ("name", "path"):
            self.operators.operand(self._value(first), expected)
        return self._call(parts_of(tree), name) if kind_of(tree) == "call" else self._value(tree)

    def tests(self, text: str) -> Expression:
        """Translate unary tests of the value that `?` stands for."""
        if text in ("", "-"):
            return TRUE
        tests = parts_of(self._parser.parse(text, "tests"))
        if len(tests) == 1 and kind_of(tests[0]) == "call":
            head, *arguments = parts_of(tests[0])
            if kind_of(head) == "name" and read_name(head) == "not":
                return unless_true(self._any_test(arguments))
        return self._any_test(tests)

    def values(self, text: str) -> list[FeelValue]:
        """Translate each of some unary tests by itself, as allowed values are listed."""
        return list(map(self._value, parts_of(self._parser.parse(text, "tests"))))

    @cached_property
    def _parser(self) -> FeelParser:
        return FeelParser(_names_in(self.scope))

    def _any_test(self, nodes: Sequence[Node]) -> Expression:
        subject = self.operators.settled(self.scope[INPUT])
        conditions, options = [], []
        for node in nodes:
            value = self._value(node)
            if self._is_condition(node, value, subject):
                conditions.append(self.operators.single(value, BOOLEAN))
            else:
                options.append(value)
        among = [self.operators.member(usable(subject), options)] if options else []
        return joined("or", [*among, *conditions])

    def _is_condition(self, node: Node, value: FeelValue, subject: FeelValue) -> bool:
        """Tell whether a test is true or false by itself, and not a value for the input to be."""
        if not isinstance(value, Expression) or kind_of(node) in ("STRING", "NUMBER", "NULL"):
            return False
        mentioned = _mentioned(node)
        is_aliased = any(self.scope.get(name) is self.scope[INPUT] for name in mentioned)
        is_bare = kind_of(node) in ("name", "path")
        if INPUT in mentioned or (is_aliased and value.type == BOOLEAN and not is_bare):
            return True
        if value.type != BOOLEAN or isinstance(value, Name) or kind_of(node) in ("TRUE", "FALSE"):
            return False
        is_boolean = isinstance(subject, Expression) and subject.type == BOOLEAN
        if is_boolean and subject != TRUE:
            help = "engines differ on it; write `? = (…)`, or give the condition its own column"
            raise RulegenError("a condition is ambiguous as the test of a boolean", help)
        return True

    def _value(self, node: Node) -> FeelValue:
        operators, parts = self.operators, parts_of(node)
        match kind := kind_of(node):
            case "NUMBER":
                return _number(str(node))
            case "STRING":
                return Constant(read_string(str(node)), TEXT)
            case "TRUE" | "FALSE":
                return truth(kind == "TRUE")
            case "NULL":
                return NULL
            case "temporal":
                return temporal(read_string(str(parts[0])))
            case "name":
                return self._named(read_name(node))
            case "path":
                return self._part(self._value(parts[0]), read_name(parts[1]))
            case "call":
                return self._call(parts, None)
            case "group" if len(parts) == 1:
                return self._value(parts[0])
            case "group" | "list":
                return ListValue(tuple(map(self._value, parts)))
            case "unary":
                return UnaryTest(((str(parts[0]), self._value(parts[1])),))
            case "from_open" | "from_closed":
                signs = (
                    ">" + "=" * (kind == "from_closed"),
                    "<" + "=" * (kind_of(parts[2]) != "open"),
                )
                return UnaryTest(tuple(zip(signs, map(self._value, parts[:2]), strict=True)))
            case "context":
                return self._context(parts)
            case "function":
                return self._function(parts[:-1], parts[-1])
            case "conditional":
                return operators.choice(*map(self._value, parts))
            case "expression" | "conjunction":
                conditions = operators.alike(list(map(self._value, parts)), BOOLEAN)
                return joined("or" if kind == "expression" else "and", conditions)
            case "compare":
                return operators.compare(str(parts[1]), *map(self._value, parts[::2]))
            case "between":
                subject, low, high = map(self._value, parts)
                return operators.member(subject, [UnaryTest(((">=", low), ("<=", high)))])
            case "member":
                tests = parts_of(parts[1]) if kind_of(parts[1]) == "group" else parts[1:]
                return operators.member(self._value(parts[0]), list(map(self._listed, tests)))
            case "sum" | "product":
                total = self._value(parts[0])
                for sign, operand in zip(parts[1::2], parts[2::2], strict=True):
                    total = operators.arithmetic(total, str(sign), self._value(operand))
                return total
            case "power":
                numbers = operators.alike(list(map(self._value, parts)), NUMBER)
                return reduce(lambda base, exponent: call("power", base, exponent), numbers)
            case "signed":
                return self._negative(self._value(parts[1]))
        raise no_equivalent(_REFUSED.get(kind, "a named argument here"))

    def _listed(self, node: Node) -> FeelValue:
        if isinstance(value := self._value(node), Untyped):
            raise no_equivalent(f"`in {value.name}`", "an input cannot be a list or a range")
        return value

    def _named(self, name: str) -> FeelValue:
        if name == INPUT and name not in self.scope:
            raise RulegenError("`?` has a value only in an input entry")
        return self.operators.settled(usable(self.scope.get(name) or Untyped(name)))

    def _part(self, value: FeelValue, name: str) -> FeelValue:
        if isinstance(value, Untyped):
            return self.operators.settled(Untyped(f"{value.name}.{name}"))
        if not isinstance(value, Structure):
            return property_of(self.operators, value, name)
        if name not in value.parts:
            raise RulegenError(f"unknown part `{name}`", f"there are {names_of(value.parts)}")
        return self.operators.settled(usable(value.parts[name]))

    def _negative(self, value: FeelValue) -> FeelValue:
        match value:
            case Duration(unit, amount, is_whole):
                return Duration(unit, call("negate", amount), is_whole)
            case Constant(Numeral() as size) if size > 0:
                return Constant(Numeral(f"-{size.text}"), NUMBER)
            case Constant(float(size)):
                return number(-size or 0)
        return call("negate", self.operators.single(value, NUMBER))

    def _context(self, entries: Sequence[Node]) -> Structure:
        parts: dict[str, FeelValue] = {}
        for key, node in map(parts_of, entries):
            if read_name(key) in parts:
                raise RulegenError(f"the context has two entries called `{read_name(key)}`")
            parts[read_name(key)] = self.operators.shared(self.within(parts)._value(node))
        return Structure(parts)

    def _function(self, parameters: Sequence[Node], body: Node) -> Closure:
        names = tuple(read_name(parts_of(parameter)[0]) for parameter in parameters)
        return Closure(names, lambda arguments, _: self.within(arguments)._value(body))

    def _call(self, parts: Sequence[Node], name: str | None) -> FeelValue:
        head, *nodes = parts
        called = read_name(head) if kind_of(head) == "name" else "this function"
        function = self.scope.get(called) if kind_of(head) == "name" else self._value(head)
        if function and isinstance(function := usable(function), Closure):
            given = self._arguments(called, function.parameters, nodes)
            return self.operators.invoke(function, given, name)
        if kind_of(head) != "name" and function:
            raise no_equivalent(f"calling {described(function)}")
        if called not in BUILT_INS:
            help = NO_CLOCK if called in ("today", "now") else None
            raise no_equivalent(f"the function `{called}`", help)
        translate, parameters, optional = BUILT_INS[called]
        if not parameters and nodes:
            return translate(self.operators, *map(self._value, nodes))
        given = self._arguments(called, parameters or ("list",), nodes, optional)
        return translate(self.operators, *(given.get(p, NULL) for p in parameters[: len(given)]))

    def _arguments(
        self, called: str, parameters: Sequence[str], nodes: Sequence[Node], optional: int = 0
    ) -> dict[str, FeelValue]:
        if not len(parameters) - optional <= len(nodes) <= len(parameters):
            raise no_equivalent(f"`{called}` with {counted(len(nodes), 'argument')}")
        named = [parts_of(node) for node in nodes if kind_of(node) == "named"]
        if not named:
            return dict(zip(parameters, map(self._value, nodes), strict=False))
        given = {read_name(key): self._value(node) for key, node in named}
        if set(given) != set(parameters[: len(nodes)]):
            raise no_equivalent(f"`{called}` with the arguments {names_of(given)}")
        return given


def _number(text: str) -> Constant:
    value = float(text)
    is_altered = abs(value) > WHOLE_FROM and Decimal(text) not in (value, Decimal(repr(value)))
    if is_altered or not isfinite(value):
        raise no_equivalent("a number with so many digits", "it has about 15; an id is text")
    return Constant(Numeral(text), NUMBER) if _PLAIN_NUMBER.fullmatch(text) else number(value)


def _mentioned(node: Node) -> list[str]:
    if kind_of(node) == "name":
        return [read_name(node)]
    return [name for part in parts_of(node) if part is not node for name in _mentioned(part)]


def _names_in(scope: Mapping[str, FeelValue]) -> Iterator[str]:
    for name, value in scope.items():
        yield name
        if isinstance(value, Structure):
            yield from _names_in(value.parts)
