"""Collects the statements that a DMN file translates to, and names them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, count

from rulegen.interchange.dmn.feel.values import EXACT_TEXT, is_null
from rulegen.model.expressions import Call, Expression, Name
from rulegen.model.statements import Comments, Decision, Definition, Input, Let, Rule, defines
from rulegen.model.text import name_key
from rulegen.model.types import TEXT, Type, listed
from rulegen.support.notes import Note


class TranslatedStatements:
    """Holds the definitions so far, each with the place that it came from.

    DMN's names may differ only in letter case, or be used in several scopes, and the rule
    language's may not. Inputs keep theirs, since they name columns, and then decisions do.
    """

    def __init__(self, inputs: Iterable[str], decisions: Iterable[str]) -> None:
        self.definitions: dict[str, Definition] = {}  # by the first name that each defines
        self.places: dict[str, Sequence[str]] = {}  # a statement's place, and then each rule's
        self.lists: dict[str, Type] = {}  # the values that text attributes are said to have
        self.asked_for: dict[str, str] = {}  # the name that each attribute was meant to have
        self.place = ""
        self.has_clash = False  # an input came to light after its name was given to another
        # The user is told of these four.
        self.inferred: dict[str, str] = {}  # inputs that only their use declares, with its place
        self.typed_by_column: set[str] = set()
        self.notes: list[Note] = []
        self.exclusive: dict[str, str] = {}  # the hit policies that forbid overlaps, by decision
        self._owner = ""
        self._new: set[str] = set()
        self._inputs: dict[str, Input] = {}
        self._first_names: dict[str, str] = {}
        self._input_keys = set(map(name_key, inputs))
        self._other_keys: set[str] = set()
        self._reserved = set(map(name_key, decisions))
        self._helpers: dict[tuple[Expression, Type | None], Name] = {}
        self._numbers = count(1)

    def start(self, name: str, place: str) -> None:
        """Begin on the statements of a node."""
        self._owner, self.place, self._new, self._numbers = name, place, set(), count(1)

    def is_new(self, name: str) -> bool:
        """Tell whether the node that is being translated has defined this name."""
        return name in self._new

    def input(self, name: str, type: Type | None) -> Name:
        self.inferred.setdefault(name, self.place)
        if type is not None:
            self.add(Input(name, type))
        return Name(name, type or EXACT_TEXT)

    def known_input(self, name: str) -> Name | None:
        return Name(name, self._inputs[name].type) if name in self._inputs else None

    def helper(self, expression: Expression, type: Type | None = None) -> Name:
        if (expression, type) not in self._helpers:
            if type and isinstance(expression, Name):
                name = self.free_name(f"{expression} in any case")
            else:
                name = self.free_name(f"{self._owner} part {next(self._numbers)}")
            definition = as_decision(name, expression, type) if type else as_let(name, expression)
            self._helpers[expression, type] = self.add(definition)
        return self._helpers[expression, type]

    def add(self, definition: Definition, places: Sequence[str] = ()) -> Name:
        """Add a definition, or put it in place of the one that has its name."""
        names = defines(definition)
        first, keys = str(names[0]), {name_key(name.name) for name in names}
        if isinstance(definition, Input):
            self.has_clash |= not keys.isdisjoint(self._other_keys)
            self._inputs[first] = definition
            self._input_keys |= keys
        else:
            self._other_keys |= keys
            self._new.update(name.name for name in names)
        self.definitions[first] = definition
        self.places[first] = places or self.places.get(first) or [self.place]
        self._first_names |= {name.name: first for name in names}
        return names[0]

    def keep(self, definition: Definition, place: str) -> Name:
        """Add a definition from the file that was exported. Its lists may still take new values."""
        outputs = definition.outputs if isinstance(definition, Decision) else [definition]
        for each in outputs:
            if isinstance(each, Input | Decision) and each.type.values:
                self.lists[each.name] = each.type
        return self.add(definition, [place])

    def redeclare(self, new: Input, old: Input) -> Name:
        """Give an edited input back those parts of its declaration that DMN has no place for."""
        is_whole = old.is_whole and new.type == old.type
        new = replace(new, is_required=old.is_required, is_whole=is_whole)
        if new.type.is_textual and old.type.is_textual:
            values = self.lists.pop(new.name, TEXT).values
            is_ordered = old.type.ordered and values == old.type.values
            type = listed(*values, ordered=is_ordered) if values else TEXT
            new = replace(new, type=replace(type, exact=old.type.exact))
        return self.keep(new, self.place)

    def comment(self, name: str, comments: Comments) -> None:
        if any(comments) and (definition := self.definition(name)):
            beside = comments.beside or definition.comments.beside
            self.add(replace(definition, comments=comments._replace(beside=beside)))

    def definition(self, name: str) -> Definition | None:
        return self.definitions.get(self._first_names.get(name, ""))

    def free_name(self, *choices: str) -> str:
        """Take the first of some names that is free, or else the last with a number."""
        name = next(filter(self._is_free, chain(choices, (f"{choices[-1]} {n}" for n in count(2)))))
        self._other_keys.add(name_key(name))
        self.asked_for[name] = choices[0]
        return name

    def declare_the_rest(self) -> None:
        """Declare as text each input that is only ever tested for null."""
        for name, place in self.inferred.items():
            if name not in self._inputs:
                self.add(Input(name, EXACT_TEXT), [place])

    def _is_free(self, name: str) -> bool:
        key = name_key(name)
        is_taken = not key or key in self._input_keys or key in self._other_keys
        return not is_taken and (key == name_key(self._owner) or key not in self._reserved)


def as_let(name: str, expression: Expression) -> Let | Decision:
    """Name a calculation. Only a decision can be just `missing`, or make letter case count."""
    if is_null(expression) or (expression.type.is_textual and not expression.type.exact):
        return as_decision(name, expression)
    return Let(name, expression)


def as_decision(name: str, expression: Expression, type: Type | None = None) -> Decision:
    """Make a decision of an expression, with a rule for each `if` of a chain."""
    type = type or (EXACT_TEXT if expression.type.is_textual else expression.type)
    rules = []
    while isinstance(expression, Call) and expression.function == "if":
        condition, outcome, expression = expression.operands
        rules.append(Rule(condition, outcome))
    return Decision(name, type, (*rules, Rule(None, expression)))
