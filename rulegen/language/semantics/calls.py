"""Checks the calls of functions against their signatures."""

from collections.abc import Sequence
from typing import Protocol

from rulegen.language import literals
from rulegen.language.references import Symbol
from rulegen.language.semantics.doubtful import doubt_commas
from rulegen.language.semantics.type_errors import DESCRIBED
from rulegen.language.source import Node, Source, kind_of, read_each
from rulegen.language.syntax import foreign
from rulegen.language.syntax.foreign import CLOCK_WORDS, NO_CLOCK
from rulegen.model.expressions import Call, Constant, Expression
from rulegen.model.functions import ORDERED, PUBLIC_FUNCTIONS, Function, TypeVariable
from rulegen.model.text import trim
from rulegen.model.types import BOOLEAN, DATE, TEXT, Type
from rulegen.support.errors import nearest

_COUNTS = ("no", "one", "two", "three", "four")


class ArgumentChecker(Protocol):
    """Checks the expressions that a call holds, as `Checker` does."""

    def expression(self, node: Node, beside: Type | None = None) -> Expression: ...
    def expect(self, node: Node, type: Type) -> Expression: ...
    def condition(self, node: Node) -> Expression: ...
    def temporal(self, node: Node, beside: Type) -> Expression: ...
    def is_plain(self, node: Node) -> bool: ...
    def alike(
        self, nodes: Sequence[Node], beside: Type | None = None, ordered: bool = False
    ) -> tuple[Expression, ...]: ...


class CallChecker:
    def __init__(self, source: Source, checker: ArgumentChecker) -> None:
        self.source = source
        self._checker = checker

    def call(self, head: Node, arguments: list[Node], beside: Type | None) -> Call:
        function = self._function(head)
        parameters = function.parameters_for(len(arguments))
        if parameters is None:
            message = f"`{function.name}` takes {_arity(function)}"
            raise self.source.error(head, message, function.meaning)
        if function.name == "if":
            return self._if(arguments, beside)
        if function.name == "concat":
            return self._concat(head, arguments)
        if function.takes_literals:
            return self._match(function, arguments)
        pairs = list(zip(arguments, parameters, strict=True))
        free = [node for node, parameter in pairs if isinstance(parameter, TypeVariable)]
        alike = self._checker.alike(free, beside, ordered=ORDERED in parameters) if free else ()
        in_turn = iter(alike)

        def read(pair: tuple[Node, Type | TypeVariable]) -> Expression:
            node, parameter = pair
            if parameter == DATE:
                return self._checker.temporal(node, DATE)
            return (
                self._checker.expect(node, parameter)
                if isinstance(parameter, Type)
                else next(in_turn)
            )

        type = function.result_type([operand.type for operand in alike])
        operands = read_each(pairs, read)
        if function.name == "round" and operands[1:] and _is_fraction(operands[1]):
            help = "write `round(x, 2)` for cents, or `0.05 * round(x / 0.05)` for a multiple"
            raise self.source.error(arguments[1], "`round` takes a number of places", help)
        doubt_commas(self.source, arguments, operands, is_call=True)
        return Call(function.name, operands, type)

    def _if(self, arguments: list[Node], beside: Type | None) -> Call:
        """Check a call of `if`, in which either branch may be `missing`."""
        function, condition = PUBLIC_FUNCTIONS["if"], self._checker.condition(arguments[0])
        nodes = [node for node in arguments[1:] if kind_of(node) != "MISSING"]
        if not nodes:
            raise self.source.error(arguments[1], "both branches are `missing`", function.meaning)
        lead = next((node for node in nodes if not self._checker.is_plain(node)), nodes[0])
        first = self._checker.expression(lead, beside)
        # Beside text or a longer list, the other branch need not be one of the first's values.
        shared = beside if beside and _fits(first.type, beside) else first.type
        given = read_each(nodes, lambda n: first if n is lead else self._checker.expect(n, shared))
        type, in_turn = function.result_type([branch.type for branch in given]), iter(given)
        if shared.kind == "listed" and all(_fits(branch.type, shared) for branch in given):
            type = type if type.kind == "listed" else shared
        branches = [next(in_turn) if n in nodes else Constant(None, type) for n in arguments[1:]]
        return Call("if", (condition, *branches), type)

    def _concat(self, head: Node, arguments: list[Node]) -> Call:
        def read(node: Node) -> Expression:
            part = (
                self._spaced(node)
                if kind_of(node) == "STRING"
                else self._checker.expression(node, TEXT)
            )
            if not part.type.is_textual:
                message = f"`{self.source.at(node)}` is {DESCRIBED[part.type.kind]}, not text"
                help = "databases would each spell it differently; use an input of type `text`"
                raise self.source.error(node, message, help)
            return part

        parts = read_each(arguments, read)
        if all(isinstance(part, Constant) and not trim(str(part.value)) for part in parts):
            raise self.source.error(head, "blank text is missing", "write `missing`")
        type = Type("text", exact=any(part.type.exact for part in parts))
        typed = (Constant(p.value, type) if isinstance(p, Constant) else p for p in parts)
        return Call("concat", tuple(typed), type)

    def _match(self, function: Function, arguments: list[Node]) -> Call:
        subject = self._checker.expect(arguments[0], TEXT)

        def read(node: Node) -> Constant:
            if kind_of(node) != "STRING":
                message = f"`{function.name}` looks only for text in double quotes"
                raise self.source.error(node, message, function.meaning)
            part = self._spaced(node, Type("text", exact=subject.type.exact))
            if function.name != "contains" and not trim(str(part.value)):
                message = "no text starts or ends with a space"
                raise self.source.error(node, message, "the spaces around a value are ignored")
            return part

        return Call(function.name, (subject, *read_each(arguments[1:], read)), BOOLEAN)

    def _spaced(self, node: Node, type: Type = TEXT) -> Constant:
        """Read text in quotes that is part of a value, so that its spaces count."""
        return Constant(literals.read_string(self.source, node, str(node), keep_spaces=True), type)

    def _function(self, head: Node) -> Function:
        name = str(head).lower()
        if name in PUBLIC_FUNCTIONS:
            self.source.refer(head, Symbol("function", name), str)
            return PUBLIC_FUNCTIONS[name]
        meant = nearest(name, PUBLIC_FUNCTIONS)
        help = f"did you mean `{meant}`?" if meant else f"there are {', '.join(PUBLIC_FUNCTIONS)}"
        if advice := NO_CLOCK if name in CLOCK_WORDS else foreign.FUNCTIONS.get(name):
            help, meant = advice, foreign.SYNONYMS.get(name)
        raise self.source.error(head, f"unknown function `{head}`", help, meant)


def _fits(type: Type, wider: Type) -> bool:
    """Tell whether every value of one textual type is a value of another."""
    if wider.kind == "listed":
        return type.kind == "listed" and all(map(wider.find, type.values))
    return type.is_textual and wider.is_textual


def _is_fraction(operand: Expression) -> bool:
    value = operand.value if isinstance(operand, Constant) else None
    return isinstance(value, float) and 0 < abs(value) < 1


def _arity(function: Function) -> str:
    """Say how many arguments a function takes, such as "two or more arguments"."""
    count = _COUNTS[len(function.parameters)] + " or more" * function.is_variadic
    if function.optional:
        count = f"{_COUNTS[len(function.parameters) - function.optional]} or {count}"
    return f"{count} argument" if count == "one" else f"{count} arguments"
