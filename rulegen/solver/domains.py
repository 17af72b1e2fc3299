"""Gives each input a variable, with every value that the plans can tell apart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count, islice, product
from math import ceil, floor
from typing import Any

from rulegen.model.book import RuleBook
from rulegen.model.expressions import TRUE, Constant, walk
from rulegen.model.statements import Decision, Input, Let
from rulegen.model.text import fold, name_key, trim
from rulegen.model.types import BOOLEAN, CALENDAR_ENDS, NUMBER, Type, Value, as_number
from rulegen.plan.predicates import Match, Member, SlotComparison
from rulegen.plan.steps import Choose, Collect, Compute, Plan, Read, simple_predicates_in
from rulegen.plan.terms import Apply, Slot, slots_in
from rulegen.solver.circuit import LARGEST, Interval, Variable

InputKey = tuple[str, str]

_RANGES = {NUMBER: (-LARGEST, LARGEST), BOOLEAN: (False, True), **CALENDAR_ENDS}


def input_key(name: str, type: Type) -> InputKey:
    """Return a key that two files' inputs share if they read the same cell in the same way."""
    return name_key(name), "text" if type.is_textual else type.kind


def input_variables(
    plans: Sequence[Plan], books: Sequence[RuleBook], more_words: Iterable[str]
) -> dict[InputKey, Variable]:
    """Make a variable for each input. The words that every file lists come first."""
    names: dict[InputKey, str] = {}
    declared: dict[InputKey, list[Input]] = defaultdict(list)
    for input in (input for plan in plans for input in plan.inputs):
        key = input_key(input.name, input.type)
        names[key] = input.name
        declared[key].append(input)
    usage = _TextUsage(plans, books, more_words)
    variables = {}
    for key, name in names.items():
        type = declared[key][-1].type
        if type.is_textual:
            words, spares = usage.words(key, declared[key])
            for input in (input for input in declared[key] if input.is_required):
                words = tuple(word for word in words if is_listed(word, input.type)) or words
                spares = tuple(spare for spare in spares if spare in words)
            variables[key] = Variable(name, type, 0, len(words) - 1, True, words, spares)
        else:
            variables[key] = number_variable(declared[key])
    return variables


def number_variable(inputs: Sequence[Input]) -> Variable:
    """Make the variable for an input that is not text, with the values that every file allows.

    If there are none, it has those that the last file allows.
    """
    name, type = inputs[-1].name, inputs[-1].type
    is_whole = type.kind != "number" or any(input.is_whole for input in inputs)
    ranges: list[Sequence[Any]] = [_RANGES[type]]
    ranges += ([limit.value for limit in input.bounds] for input in inputs if input.bounds)
    low, high = max(as_number(r[0]) for r in ranges), min(as_number(r[1]) for r in ranges)
    if is_whole:
        low, high = float(ceil(low)), float(floor(high))
    return Variable(name, type, low, high, is_whole) if low <= high else number_variable(inputs[1:])


def is_all_listed(case: Mapping[str, Value], book: RuleBook) -> bool:
    """Say whether the case has no unlisted value, so that a test or `eval` would accept it."""
    inputs = ((book.definition(name), value) for name, value in case.items())
    return all(
        is_listed(value, input.type) or input.reading.is_blank(value)
        for input, value in inputs
        if isinstance(input, Input) and isinstance(value, str)
    )


def is_listed(word: str, type: Type) -> bool:
    return type.kind != "listed" or type.find(word) is not None


def listed_part(variable: Variable, within: Interval) -> Interval:
    """Leave the unlisted words out of an interval, unless it has no others."""
    last = sum(is_listed(word, variable.type) for word in variable.words) - 1
    has_both = variable.words and within.low <= last < within.high
    return within._replace(high=last) if has_both else within


def other_words(taken: Iterable[str], stem: str = "other") -> Iterator[str]:
    """Yield "other", "other 2" and so on, skipping the words `taken` in any letter case."""
    keys = set(map(fold, taken))
    words = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    return (word for word in words if word not in keys)


class _TextUsage:
    """Finds the words that each text input needs: those that it may be compared with.

    Most inputs are compared only with constants. One that escapes, into a function, an outcome or a
    comparison with another attribute, may be compared with any word.
    """

    def __init__(
        self, plans: Sequence[Plan], books: Sequence[RuleBook], more_words: Iterable[str]
    ) -> None:
        self._books = books
        self._constants: dict[InputKey, list[str]] = defaultdict(list)
        self._escaping: set[InputKey] = set()
        self._matched: set[InputKey | None] = set()  # None is for text that is not an input
        self._all_words = list(more_words)
        self._has_exact = any(s.slot.type.exact for plan in plans for s in plan.steps)
        for plan in plans:
            self._collect(plan)

    def words(self, key: InputKey, inputs: list[Input]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return an input's words, and the spare ones if anything looks inside its text."""
        escapes, types = key in self._escaping, [input.type for input in inputs]
        is_shared = escapes or len({(input.type, input.missing) for input in inputs}) > 1
        known = [word for input in inputs for word in (*input.type.values, *input.missing)]
        if is_shared:
            known += self._constants[key] + (self._all_words if escapes else [])
        elif not types[0].values:
            constants = self._constants[key]
            known += (
                constants
                if types[0].exact
                else (self._as_written.get(word, word) for word in constants)
            )

        def is_new(word: str) -> bool:
            return not any(input.reading.near_miss(word) for input in inputs)

        # Inputs that are compared with each other may all differ, so each needs a spare word.
        spare = len(self._escaping) if escapes else 1
        mentioned, is_matched = set(known), key in self._matched
        # Text that is matched by its parts has spare words of its own, and one for a second case.
        stem = f"other {key[0]}" if is_matched and not escapes else "other"
        spare += is_matched or (escapes and bool(self._matched))
        known += islice(filter(is_new, other_words(known, stem)), spare)
        words = dict.fromkeys(known)
        if is_shared and self._has_exact:
            for word in known:
                variants = (other for other in _case_variants(word) if other not in known)
                words |= dict.fromkeys(islice(variants, spare))
        # A word that every file takes for a blank, or refuses, is no value.
        readings = [input.reading for input in inputs]
        kept = [w for w in words if not all(r.is_blank(w) or r.near_miss(w) for r in readings)]
        spares = (word for word in kept if (escapes or is_matched) and word not in mentioned)
        in_order = sorted(kept, key=lambda w: sum(not is_listed(w, type) for type in types))
        return tuple(in_order), tuple(spares)

    @cached_property
    def _as_written(self) -> dict[str, str]:
        """Maps text from the lower case that a plan holds to its spelling in the file."""
        statements = [statement for book in self._books for statement in book.statements]
        parts = [s.expression for s in statements if isinstance(s, Let)]
        parts += [
            r.condition or TRUE for s in statements if isinstance(s, Decision) for r in s.rules
        ]
        texts = (part.value for part in walk(*parts) if isinstance(part, Constant))
        return {fold(trim(text)): trim(text) for text in texts if isinstance(text, str)}

    def _collect(self, plan: Plan) -> None:
        reads = (s for s in plan.steps if isinstance(s, Read) and s.input.type.is_textual)
        keys = {read.slot: input_key(read.input.name, read.input.type) for read in reads}
        atoms: list[object] = []
        for step in plan.steps if keys else ():
            self._all_words += step.slot.type.values
            if isinstance(step, Compute):
                atoms += step.term.operands if isinstance(step.term, Apply) else [step.term]
                atoms += slots_in(step.term)
            elif isinstance(step, Choose | Collect):
                atoms += step.options
                tests = simple_predicates_in(step)
                for test in {id(test): test for test in tests}.values():
                    if isinstance(test, SlotComparison):
                        atoms += [test.slot, test.other]
                    elif isinstance(test, Match):
                        self._matched.add(keys.get(test.slot))
                        atoms.append(Constant(test.part, test.slot.type))
                        if test.slot in keys and trim(test.part):
                            self._constants[keys[test.slot]].append(trim(test.part))
                    elif isinstance(test, Member):
                        atoms += test.values
                        if test.slot in keys:
                            self._constants[keys[test.slot]] += (str(c.value) for c in test.values)
        for atom in atoms:
            if isinstance(atom, Constant) and isinstance(atom.value, str):
                self._all_words += filter(None, [trim(atom.value)])
            elif isinstance(atom, Slot) and atom in keys:
                self._escaping.add(keys[atom])
        self._all_words = list(dict.fromkeys(self._all_words))


def _case_variants(word: str) -> Iterator[str]:
    """Yield the word in each mix of upper and lower case."""
    cases = (
        [c for c in dict.fromkeys((a, a.upper(), fold(a))) if fold(c) == fold(a)] for a in word
    )
    return map("".join, product(*cases))
