"""Decides one case by asking only for what can still change an outcome."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from rulegen.analysis.explain import explainer, rule_text
from rulegen.language.cases import parse_value, print_values
from rulegen.language.printer import print_bounds
from rulegen.model.book import RuleBook
from rulegen.model.expressions import TRUE, names_in
from rulegen.model.statements import Decision, Definition, Input, defines, reads
from rulegen.model.types import Value
from rulegen.plan.steps import NO_RULE
from rulegen.solver.case_runner import violations
from rulegen.solver.circuit import Lit
from rulegen.solver.encoding import Encoding
from rulegen.solver.lowered_book import LoweredBook
from rulegen.solver.reachability import id_at
from rulegen.solver.solver import Solver
from rulegen.solver.symbolic import constant
from rulegen.support.errors import RulegenError, nearest
from rulegen.support.formatting import listing

_FORMS = {
    "number": "a number",
    "date": "a date, like 2024-01-31",
    "date time": "a date and time, like 2024-01-31 17:30",
    "text": "any text",
    "boolean": "yes, no",
}


class Question(NamedTuple):
    """Asks for one input. `why` names the first rule that is waiting for the answer."""

    input: Input
    why: str

    @property
    def allowed(self) -> str:
        input = self.input
        form = "a whole number" if input.is_whole else _FORMS.get(input.type.kind)
        limits = f", {print_bounds(input.bounds)}" if input.bounds else ""
        return (form or listing(input.type.values, most=30)) + limits


class Settled(NamedTuple):
    """Holds an outcome, and the text of each rule that gives it or, unless certain, that might."""

    outcome: Value
    rules: tuple[str, ...]
    is_certain: bool = True


@dataclass(frozen=True, repr=False)
class Conclusion:
    answers: dict[str, Value]
    derived: dict[str, Value]
    decisions: dict[str, Settled]


class Consultation:
    """Answer each `question` until there is none, and then read the `conclusion`."""

    def __init__(self, book: RuleBook) -> None:
        self.answers: dict[str, Value] = {}
        self._book = book
        self._lowered = LoweredBook(book)
        self._state: _State | None = None

    @property
    def question(self) -> Question | None:
        return self._now().question

    def answer(self, text: str, name: str | None = None) -> None:
        """Answer the open question, or the one about `name`, as typed. `?` is missing."""
        input = self._input(name)
        if not text.strip():
            raise RulegenError("the answer is empty", "type `?` if you do not know")
        value = parse_value(text, input)
        if fault := violations([input], {input.name: value}).get(input.name):
            raise RulegenError(fault)
        self.answers[input.name], self._state = value, None

    def conclusion(self) -> Conclusion:
        if question := self.question:
            raise RulegenError(f"the outcome still depends on `{question.input.name}`")
        explanation, state = explainer(self._book)(self.answers), self._now()
        settled = {}
        for decision in self._book.decisions:
            shares = explanation.decisions[decision.name].shares
            texts = tuple(s.text for s in shares) if decision.collects else state.texts(decision)
            for output in decision.outputs:
                rules = (texts or (NO_RULE,)) if output.name == decision.name else ()
                outcome = explanation.decisions[output.name].outcome
                settled[output.name] = Settled(outcome, rules, decision.collects or not rules[1:])
        known = set(self.answers)
        for definition in self._book.needed_for(settled):
            if not isinstance(definition, Input) and known >= {n.name for n in reads(definition)}:
                known.update(name.name for name in defines(definition))
        derived = {
            str(n): explanation.derived[str(n)] for n in self._book.derived if n.name in known
        }
        return Conclusion(dict(self.answers), derived, settled)

    def _input(self, name: str | None) -> Input:
        found = self._book.definition(name) if name else self.question and self.question.input
        if isinstance(found, Input):
            return found
        if name is None:
            raise RulegenError("there is no open question")
        meant = nearest(name, (input.name for input in self._book.inputs))
        raise RulegenError(f"unknown input `{name}`", meant and f"did you mean `{meant}`?")

    def _now(self) -> "_State":
        self._state = self._state or _State(self._lowered, self.answers)
        return self._state


class _State:
    """Works out which rules can still fire after some answers, and what to ask next."""

    def __init__(self, lowered: LoweredBook, answers: dict[str, Value]) -> None:
        self._lowered = lowered
        self._book = lowered.book
        self._answers = answers
        # One more word than the file needs, since `_matters` tries two values of an input.
        words = [value for value in answers.values() if isinstance(value, str)]
        self._solver = Solver(lowered, more_words=[*words, "another"])
        self._given = {name: constant(value) for name, value in answers.items()}
        self._encoding = self._solver.encode(lowered, self._given)
        self._twins: dict[str, tuple[Encoding, Lit]] = {}
        self.question = next(self._questions(), None)

    def texts(self, decision: Decision) -> tuple[str, ...]:
        return tuple(self._text(decision, position) for position in self._open_rules(decision))

    def _questions(self) -> Iterator[Question]:
        for decision in self._book.decisions:
            settled = set(self._answers)
            for position in self._open_rules(decision):
                for input, through in self._reads(decision, position):
                    if input.name not in settled and self._matters(input, decision):
                        yield Question(input, self._why(decision, position, input, through))
                    settled.add(input.name)
        for input in self._lowered.plan.inputs:
            if input.is_required and input.name not in self._answers:
                yield Question(input, f"no case is valid without `{input.name}`")

    def _reads(self, decision: Decision, position: int) -> Iterator[tuple[Input, str]]:
        """List the inputs behind a rule in reading order, each with the name that it uses."""
        is_last_resort = decision.collects and decision.rule_ids[position] == "else"
        for rule in decision.rules[0 if is_last_resort else position : position + 1]:
            for name in names_in(rule.condition or TRUE, *rule.outcomes):
                yield from ((input, name.name) for input in _inputs(self._book, name.name))

    def _open_rules(self, decision: Decision) -> Iterator[int]:
        solver = self._solver
        for position, fires in enumerate(self._encoding.fires[decision.name]):
            if solver.is_possible([fires, *solver.all_listed]):
                yield position

    def _matters(self, input: Input, decision: Decision) -> bool:
        """Tell whether two cases that differ only in this answer may get different outcomes."""
        solver = self._solver
        twin, is_listed = self._twins.get(input.name) or self._twin(input)
        # A sum can only change if some rule's share does, which is much the simpler question.
        ours, theirs = (
            [
                value
                for name in (output.name for output in decision.outputs)
                for value in (e.shares[name] if decision.collects else [e.outcome(name)])
            ]
            for e in (self._encoding, twin)
        )
        same = solver.circuit.all(map(solver.symbolic.surely_same, ours, theirs))
        return solver.is_possible([-same, is_listed, *solver.all_listed])

    def _twin(self, input: Input) -> tuple[Encoding, Lit]:
        """Encode the file with a second value of an input, and say when that one is listed."""
        solver, other = self._solver, replace(self._solver.variable(input))
        if input.is_required:
            solver.assume_required(other, input)
        twin = solver.encode(self._lowered, self._given | {input.name: solver.symbolic.of(other)})
        return self._twins.setdefault(input.name, (twin, solver.listed(other, input)))

    def _why(self, decision: Decision, position: int, input: Input, through: str) -> str:
        lines = [
            f"to decide `{decision.name}`, the next rule to try is",
            f"  {self._text(decision, position)}",
        ]
        if through != input.name:
            lines.append(f"and `{through}` depends on `{input.name}`")
        if self._answers:
            lines.append(f"so far: {print_values(self._answers)}")
        return "\n".join(lines)

    def _text(self, decision: Decision, position: int) -> str:
        id = id_at(decision, position)
        return rule_text(id, decision.rules[position], self._book) if id else NO_RULE


def _inputs(book: RuleBook, name: str) -> list[Input]:
    """List the inputs behind an attribute, in the order that a reader would come to them."""
    found: dict[str, Definition] = {}
    pending = [name]
    while pending:
        definition = book.definition(key := pending.pop())
        if definition and key not in found:
            found[key] = definition
            pending += (used.name for used in reversed(reads(definition)))
    return [definition for definition in found.values() if isinstance(definition, Input)]
