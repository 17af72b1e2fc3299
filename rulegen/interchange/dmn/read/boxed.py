"""Translates boxed expressions, which are the logic of DMN's decisions and knowledge models."""

from collections.abc import Mapping

from rulegen.interchange.dmn.elements import (
    Boxed,
    BoxedConditional,
    BoxedContext,
    BoxedFunction,
    BoxedInvocation,
    BoxedList,
    BoxedTable,
    LiteralExpression,
    OtherBoxed,
)
from rulegen.interchange.dmn.feel.operators import is_padded
from rulegen.interchange.dmn.feel.syntax import name_of
from rulegen.interchange.dmn.feel.translate import FeelTranslator
from rulegen.interchange.dmn.feel.values import (
    NULL,
    Closure,
    FeelValue,
    ListValue,
    Structure,
    Unusable,
    no_equivalent,
)
from rulegen.interchange.dmn.read.places import located, text_of
from rulegen.interchange.dmn.read.statements import TranslatedStatements, as_let
from rulegen.interchange.dmn.read.tables import OriginalTable, TableReader, feel_of
from rulegen.interchange.dmn.read.types import TypeTable
from rulegen.model.expressions import Constant, Expression, Name
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import names_of


class BoxedReader:
    """Translates logic to a value, and adds a statement for each table and context entry in it."""

    def __init__(self, statements: TranslatedStatements, types: TypeTable) -> None:
        self._statements = statements
        self._types = types

    def value(
        self, logic: Boxed | None, translator: FeelTranslator, name: str, place: str, type: str = ""
    ) -> FeelValue:
        """Translate logic of a declared `type`. The statements that it needs start with `name`."""
        with located(place, text_of(logic)):
            return self._types.conformed(self._value(logic, translator, name, place, type), type)

    def table(
        self,
        table: BoxedTable,
        translator: FeelTranslator,
        name: str,
        place: str,
        type: str,
        earlier: OriginalTable | None = None,
    ) -> FeelValue:
        table = self._types.with_output_values(table, type)
        reader = TableReader(table, translator, self._statements, self._types, place)
        return self._types.conformed(reader.read(name, earlier), type)

    def function(
        self, logic: Boxed | None, translator: FeelTranslator, name: str, place: str
    ) -> FeelValue:
        """Translate a knowledge model, which is refused only if it is called."""
        if isinstance(logic, BoxedFunction):
            return self._function(logic, translator, name, place)
        kind = logic.kind if isinstance(logic, OtherBoxed) else "a knowledge model with no logic"
        return Unusable(f"the rule language has no equivalent of `{name}`, {kind}")

    def _value(
        self, logic: Boxed | None, translator: FeelTranslator, name: str, place: str, type: str
    ) -> FeelValue:
        match logic:
            case None | LiteralExpression(""):
                raise RulegenError("this has no logic", "give it a table or an expression")
            case LiteralExpression():
                return translator.expression(feel_of(logic), name, self._types.simple(type))
            case BoxedTable():
                return self.table(logic, translator, name, place, type)
            case BoxedContext():
                return self._context(logic, translator, name, place, type)
            case BoxedFunction():
                return self._function(logic, translator, name, place)
            case BoxedInvocation():
                return self._invocation(logic, translator, name, place)
            case BoxedConditional():
                parts = zip(logic, ("if", "then", "else"), strict=True)
                values = (
                    self.value(b, translator, f"{name} {p}", f"{place}, `{p}`") for b, p in parts
                )
                return translator.operators.choice(*values)
            case BoxedList(items):
                return ListValue(
                    tuple(self.value(i, translator, f"{name} item", place) for i in items)
                )
        raise no_equivalent(logic.kind)

    def _context(
        self, context: BoxedContext, translator: FeelTranslator, name: str, place: str, result: str
    ) -> FeelValue:
        parts: dict[str, FeelValue] = {}
        for key, type, logic in context.entries:
            if not key:
                return self.value(logic, translator.within(parts), name, f"{place}, result", result)
            own, where = f"{name}.{key}", f"{place}, entry `{key}`"
            value = self.value(logic, translator.within(parts), own, where, type)
            is_calculated = isinstance(value, Expression) and not isinstance(value, Constant | Name)
            if is_calculated and isinstance(value, Expression) and not is_padded(value):
                value = self._statements.add(
                    as_let(self._statements.free_name(own), value), [where]
                )
            parts[name_of(key)] = translator.operators.shared(value)
        return Structure(parts)

    def _function(
        self, function: BoxedFunction, translator: FeelTranslator, name: str, place: str
    ) -> Closure:
        types = {name_of(parameter.name): parameter.type for parameter in function.parameters}

        def call(arguments: Mapping[str, FeelValue], caller: str | None) -> FeelValue:
            given = {key: self._types.conformed(arguments[key], types[key]) for key in types}
            return self.value(function.body, translator.within(given), caller or name, place)

        return Closure(tuple(types), call)

    def _invocation(
        self, invocation: BoxedInvocation, translator: FeelTranslator, name: str, place: str
    ) -> FeelValue:
        function = self.value(invocation.function, translator, f"{name} function", place)
        if not isinstance(function, Closure):
            raise no_equivalent("a boxed call of anything but a function that the file defines")
        arguments: dict[str, FeelValue] = {}
        for key, type, logic in invocation.arguments:
            if name_of(key) not in function.parameters:
                help = f"the parameters are {names_of(function.parameters)}"
                raise RulegenError(f"unknown parameter `{key}`", help)
            own, where = f"{name}.{key}", f"{place}, argument `{key}`"
            is_empty = logic in (None, LiteralExpression(""))
            value = NULL if is_empty else self.value(logic, translator, own, where, type)
            arguments[name_of(key)] = value
        return translator.operators.invoke(function, arguments, name)
