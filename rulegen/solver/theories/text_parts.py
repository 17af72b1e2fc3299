"""Encodes `contains`, `starts_with` and `ends_with`.

A text variable takes the words that a file mentions, which are simply tested, and a few spare words
that stand for all other text. Each spare word has variables that say which parts it has: its
longest known start, its longest known end, and whether it holds each known piece in between. Those
parts with a filler among them spell a real text, so the encoding is exact.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from rulegen.model.functions import TEXT_TESTS
from rulegen.model.text import SEPARATOR, fold, trim
from rulegen.model.types import TEXT
from rulegen.plan.predicates import Match
from rulegen.plan.steps import Plan, simple_predicates_in
from rulegen.solver.circuit import FALSE, Box, Circuit, Derived, Lit, Variable
from rulegen.solver.symbolic import Symbolic

_GAPS, _FILLERS = " -_~", ("zz", "0", "§")


@dataclass(frozen=True, eq=False, kw_only=True)
class TextPart(Derived):
    """Says which of its `words` a spare word has at one place. The first is none."""

    function: str


class PartsEncoder:
    def __init__(self, circuit: Circuit, plans: Sequence[Plan], inputs: Iterable[Variable]) -> None:
        self._circuit = circuit
        self._plans = plans
        self._spares: set[str] = set()
        self._words: set[str] = set()
        for variable in inputs:
            self._spares.update(variable.spares)
            self._words.update(fold(word) for word in variable.words if variable.spares)
        self._variables: dict[str, list[TextPart]] = {}
        self._implying: dict[tuple[str, str], list[tuple[int, int]]] = {}  # alike for every word

    def is_spare(self, word: str) -> bool:
        """Say whether a word stands for unknown text, as does any that is joined from one."""
        if word in self._spares or "\0" in word:
            return True
        return SEPARATOR in word and not self._spares.isdisjoint(word.split(SEPARATOR))

    def matches(self, subject: Symbolic, match: Match) -> Lit:
        """Return the literal that says the text has the part."""
        test, found = TEXT_TESTS[match.function], []
        for word, when in subject.options.items():
            if self.is_spare(str(word)):
                found.append(self._circuit.all([when, self._has(str(word), match)]))
            elif test(str(word), match.part):
                found.append(when)
        return self._circuit.any(found) if found else FALSE

    def spelled(self, word: str, box: Box) -> str:
        """Spell a text that has the parts which the box gives a spare word, and no others."""
        variables = self._variables.get(word, [])
        chosen = [(v, box[v].low) for v in variables if v in box and 0 < box[v].low <= v.high]
        parts = [(variable.function, variable.words[int(at)]) for variable, at in chosen]
        wanted = [
            (v.function, part, any(_implies(*has, v.function, part) for has in parts))
            for v in variables
            for part in v.words[1:]
        ]
        for text in self._spellings(word, parts) if variables else ():
            is_new = text == word or (text and fold(text) not in self._words)
            if is_new and all(TEXT_TESTS[f](text, part) == has for f, part, has in wanted):
                return text
        return word

    def _spellings(self, word: str, parts: list[tuple[str, str]]) -> Iterator[str]:
        """Yield texts that have the parts, the most natural first."""
        start, pieces, end = (
            [part for function, part in parts if function == place]
            for place in ("starts_with", "contains", "ends_with")
        )
        yield " ".join(map(trim, [*start, *pieces, *end])) or word
        for gap, filler in product(_GAPS, [word, *_FILLERS]):
            yield gap.join([*start, filler, *pieces, *(end or [filler][: len(pieces)])])

    def _has(self, word: str, match: Match) -> Lit:
        if word not in self._variables:
            self._variables[word] = list(self._new_variables())
        variables, key = self._variables[word], (match.function, match.part)
        if key not in self._implying:
            self._implying[key] = [
                (index, at)
                for index, variable in enumerate(variables)
                for at, part in enumerate(variable.words)
                if at and _implies(variable.function, part, *key)
            ]
        ways = (self._circuit.compare("=", variables[i], at) for i, at in self._implying[key])
        return self._circuit.any(ways)

    def _new_variables(self) -> Iterator[TextPart]:
        tests = (test for plan in self._plans for test in simple_predicates_in(*plan.steps))
        known = dict.fromkeys((t.function, t.part) for t in tests if isinstance(t, Match))
        for function in TEXT_TESTS:
            parts = [part for place, part in known if place == function]
            for choice in [[part] for part in parts] if function == "contains" else [parts]:
                words = ("", *choice)
                yield TextPart(function, TEXT, 0, len(choice), True, words, function=function)


def _implies(function: str, part: str, other_function: str, other_part: str) -> bool:
    """Say whether every text that has one part also has the other."""
    is_in_place = other_function in (function, "contains")
    return is_in_place and TEXT_TESTS[other_function](part, other_part)
