"""Gives DMN's types their meaning: as inputs to declare, and as checks on what logic gives."""

from collections.abc import Mapping
from dataclasses import replace

from rulegen.interchange.dmn.elements import BoxedTable, ItemDefinition, OutputClause
from rulegen.interchange.dmn.feel.logic import when_true
from rulegen.interchange.dmn.feel.operators import Operators, chosen, is_padded
from rulegen.interchange.dmn.feel.syntax import name_of
from rulegen.interchange.dmn.feel.translate import INPUT, FeelTranslator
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
    Unusable,
    described,
    is_null,
    no_equivalent,
)
from rulegen.interchange.dmn.read.lists import alternatives
from rulegen.interchange.dmn.read.statements import TranslatedStatements, as_let
from rulegen.model.expressions import TRUE, Constant, Expression, Name
from rulegen.model.statements import Decision, Input
from rulegen.model.types import BOOLEAN, CALENDAR_ENDS, DATE, DATE_TIME, NUMBER, Type, listed
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import shown
from rulegen.support.limits import MAX_DMN_DEPTH, MAX_FLATTENED_INPUTS

# FEEL's own names for types, with those of Camunda and XML Schema.
_SIMPLE = {
    **dict.fromkeys(("number", "integer", "int", "long", "double", "decimal", "float"), NUMBER),
    **dict.fromkeys(("date and time", "datetime"), DATE_TIME),
    "string": EXACT_TEXT,
    "boolean": BOOLEAN,
    "date": DATE,
}
_ANY = ("", "any", "context", "<undefined>")
_WIDEST = 1e308


class TypeTable:
    """Resolves a file's item definitions, and applies them to inputs and results."""

    def __init__(
        self,
        items: Mapping[str, ItemDefinition],
        statements: TranslatedStatements,
        operators: Operators,
    ) -> None:
        self._items = items
        self._statements = statements
        self._operators = operators
        self._parts = 0

    def resolved(self, item: ItemDefinition | str) -> ItemDefinition:
        """Follow a type's bases down to a structure or a built-in type, which is in lower case."""
        item = ItemDefinition(item) if isinstance(item, str) else item
        for _ in range(MAX_DMN_DEPTH):
            prefix, _colon, name = item.base.rpartition(":")
            base = self._items.get(item.base) or (
                None if prefix == "feel" else self._items.get(name)
            )
            if base is None or item.components or base.base == item.base:
                return item._replace(base=name.lower(), allowed=item.allowed or _allowed(base))
            is_collection = item.is_collection or base.is_collection
            item = base._replace(allowed=item.allowed or base.allowed, is_collection=is_collection)
        raise RulegenError(f"the type `{item.base}` is defined by itself")

    def simple(self, item: ItemDefinition | str) -> Type | None:
        """Give the type of the rule language that a type, or each item of it, is."""
        return _SIMPLE.get(self.resolved(item).base)

    def limits_numbers(self, item: ItemDefinition | str, within: int = 0) -> bool:
        """Tell whether a type, or a part of it, allows only some numbers or dates."""
        item = self.resolved(item)
        parts = (part for _, part in item.components) if within < 3 else ()
        is_limited = bool(item.allowed) and item.base != "string" and not item.is_collection
        return is_limited or any(self.limits_numbers(part, within + 1) for part in parts)

    def listed(self, allowed: str) -> Type | None:
        """Give the list that allowed values are, if they are all text."""
        values = self.allowed_values(allowed)
        texts = [v for v in values if isinstance(v, Constant) and isinstance(v.value, str)]
        if not texts or len(texts) < sum(not is_null(value) for value in values):
            return None
        kept = dict.fromkeys(str(text.value) for text in texts if not is_padded(text))
        return listed(*kept, exact=True) if kept else None

    def allowed_values(self, allowed: str) -> list[FeelValue]:
        if allowed in ("", "-") or INPUT in allowed.partition('"')[0] or allowed.startswith("not"):
            return []
        return FeelTranslator(self._operators, {}).values(allowed)

    def with_output_values(self, table: BoxedTable, result: str) -> BoxedTable:
        """Give outputs that list no values those that the type of the table's `result` allows."""
        item = self.resolved(result)

        def completed(output: OutputClause) -> OutputClause:
            part = dict(item.components).get(output.name, "") if table.outputs[1:] else item
            allowed = self.resolved(output.type).allowed or self.resolved(part).allowed
            return output._replace(allowed=output.allowed or allowed)

        return table._replace(outputs=tuple(map(completed, table.outputs)))

    def input(self, name: str, item: ItemDefinition | str, within: int = 0) -> FeelValue:
        """Declare an input or, for a structure, one for each of its parts."""
        item, self._parts = self.resolved(item), self._parts + 1
        if self._parts > MAX_FLATTENED_INPUTS:
            raise RulegenError(f"the inputs have over {MAX_FLATTENED_INPUTS:,} parts")
        if item.is_collection:
            return Unusable(f"`{name}` is a list, and an input can have only one value")
        if item.components and within > len(self._items):
            return Unusable(f"`{name}` is a structure that holds itself")
        if item.components:
            parts = (
                (name_of(key), self.input(f"{name}.{key}", part, within + bool(part.base)))
                for key, part in item.components
            )
            return Structure(dict(parts))
        if item.base in _ANY:
            return Untyped(name)
        if item.base not in _SIMPLE:
            return Unusable(f"the rule language has no type for `{name}`, a `{item.base}`")
        return self._declared(name, item)

    def _declared(self, name: str, item: ItemDefinition) -> Name:
        """Declare an input of a simple type, and give the name that has its value if allowed."""
        input, statements = Input(name, _SIMPLE[item.base]), self._statements
        if item.allowed in ("", "-"):
            return statements.add(input)
        if input.type.is_textual and (values := self.listed(item.allowed)):
            statements.lists[name] = values
            return statements.add(input)
        if input.type.is_numeric and (bounds := self._bounds(item.allowed, input.type)):
            return statements.add(replace(input, bounds=bounds))
        value = statements.add(input)
        allowed = chosen(self._allows(item, value), value, NULL)
        return statements.add(as_let(statements.free_name(f"{name} if allowed"), allowed))

    def conformed(self, value: FeelValue, item: ItemDefinition | str) -> FeelValue:
        """Check a value against its declared type. In DMN, one that is not allowed is null."""
        item, value = self.resolved(item), self._operators.settled(value)
        if is_null(value) and item.base in _SIMPLE:
            return Constant(None, _SIMPLE[item.base])
        if is_null(value) or isinstance(value, ListValue | Closure | Duration | Unusable):
            return value
        if item.components:
            return self._conformed_parts(value, item)
        if item.base in _ANY or item.base == "list":
            return value
        if item.base not in _SIMPLE:
            raise no_equivalent(f"the type `{item.base}`")
        if isinstance(value, Name) and value.type.items:
            self._operators.single(Name(value.name, value.type.items), _SIMPLE[item.base])
            return value
        if item.is_collection and isinstance(value, Untyped):
            raise no_equivalent(f"`{value.name}`, which is a list", "an input cannot be a list")
        found = self._operators.operand(value, _SIMPLE[item.base])
        if all(self._allows(item, each) == TRUE for each in self._outcomes_of(found)):
            return found
        if isinstance(found, Constant):
            raise RulegenError(f"this is not among its allowed values, {shown(item.allowed)}")
        found = self._operators.repeatable(found)
        return chosen(self._allows(item, found), found, NULL)

    def _conformed_parts(self, value: FeelValue, item: ItemDefinition) -> FeelValue:
        if isinstance(value, Untyped):
            return self.input(value.name, item)
        if not isinstance(value, Structure):
            raise RulegenError(f"expected a structure, found {described(value)}")
        parts = dict(value.parts)
        for key, part in ((name_of(key), part) for key, part in item.components):
            if key not in parts:
                raise RulegenError(f"the structure lacks the part `{key}`, which its type has")
            parts[key] = self.conformed(parts[key], part)
        return Structure(parts)

    def _allows(self, item: ItemDefinition, value: Expression) -> Expression:
        if not item.allowed or is_null(value):
            return TRUE
        return when_true(FeelTranslator(self._operators, {INPUT: value}).tests(item.allowed))

    def _outcomes_of(self, value: Expression) -> list[Expression]:
        """List expressions, as plain as they can be had, of which a value is always one."""
        definition = self._statements.definition(value.name) if isinstance(value, Name) else None
        if isinstance(definition, Decision) and not definition.collects:
            output = next(each for each in definition.outputs if each.name == str(value))
            return list(dict.fromkeys(alternatives(*(rule.outcome for rule in output.rules))))
        return alternatives(value)

    def _bounds(self, allowed: str, type: Type) -> tuple[Constant, Constant] | None:
        ends = CALENDAR_ENDS.get(type, (-_WIDEST, _WIDEST))
        low, high = (Constant(end, type) for end in ends)
        match self.allowed_values(allowed):
            case [UnaryTest(limits)] if all(sign in ("<=", ">=") for sign, _ in limits):
                given = {sign: self._operators.single(limit, type) for sign, limit in limits}
                first, last = given.get(">=", low), given.get("<=", high)
                if isinstance(first, Constant) and isinstance(last, Constant):
                    return first, last
        return None


def _allowed(item: ItemDefinition | None) -> str:
    return item.allowed if item else ""
