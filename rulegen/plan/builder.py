"""Collects a plan's steps, and keeps each one small enough for every target."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from rulegen.model.expressions import Constant
from rulegen.model.functions import FUNCTIONS
from rulegen.model.outputs import INVALID
from rulegen.model.statements import Input
from rulegen.model.types import NUMBER, TEXT, Type
from rulegen.plan.branching import branch
from rulegen.plan.predicates import Predicate
from rulegen.plan.steps import (
    Arm,
    Branch,
    Check,
    Choose,
    Collect,
    Compute,
    Decide,
    LoweredRule,
    PlanStep,
    Read,
    Stored,
)
from rulegen.plan.terms import Apply, Atom, Chain, Slot, Term

# Engines and Python itself refuse long sums and deep brackets; past these, a part becomes a step.
MAX_CHAIN = 100
MAX_BRACKETS = 5
_MAX_INNER_CHAIN = 20


class Builder:
    """Adds steps to a plan. A step without a label reuses an earlier one that does the same."""

    def __init__(self, max_depth: int, unnested: Collection[str] = ()) -> None:
        self.steps: list[PlanStep] = []
        self.topic = ""  # the attribute being lowered, which names its intermediate steps
        self._max_depth = max_depth
        self._unnested = unnested
        self._shared: dict[object, Slot] = {}

    def read(self, input: Input, folded: bool = False) -> Slot:
        key = (input.name, folded)
        if key not in self._shared:
            self._shared[key] = self._add(Read(self._slot(input.name, input.type), input, folded))
        return self._shared[key]

    def refuse(self, stored: Mapping[Input, Collection[Stored]]) -> None:
        """Make the steps that read these inputs refuse a value of these stored types."""
        for at, step in enumerate(self.steps if stored else ()):
            if isinstance(step, Read) and step.input in stored:
                self.steps[at] = replace(step, refuses=tuple(sorted(stored[step.input])))

    def compute(self, term: Term, type: Type, label: str | None = None, role: str = "part") -> Slot:
        """Add a step that works out a term. Without a label, it is named for its `role`."""
        key = (term, type.kind)
        if label or key not in self._shared:
            slot = self._slot(label or f"{self.topic} {role}", type)
            self._shared[key] = self._add(Compute(slot, term, role == "error"))
        return self._shared[key]

    def atom(self, term: Term, type: Type = NUMBER) -> Atom:
        return term if isinstance(term, Slot | Constant) else self.compute(term, type)

    def slot(self, term: Term, type: Type) -> Slot:
        return term if isinstance(term, Slot) else self.compute(term, type)

    def choose(
        self,
        predicates: Sequence[Predicate],
        options: Sequence[Atom],
        type: Type,
        label: str | None = None,
        role: str = "part",
    ) -> Slot:
        """Add a step that gives the option of the first true predicate.

        Where none is true, it gives one further option if there is one, and otherwise missing.
        """
        options = (*options, Constant(None, type))[: len(predicates) + 1]
        key = (tuple(predicates), options, type.kind)
        if label or key not in self._shared:
            tree = branch(predicates, self._max_depth)
            self._shared[key] = self._add(
                Choose(self._slot(label or f"{self.topic} {role}", type), tree, options)
            )
        return self._shared[key]

    def check(self, input: Input, violations: Mapping[str, Predicate]) -> Slot:
        """Add a step that gives the words for the first of the violations that is true."""
        options = tuple(Constant(words, TEXT) for words in (*violations, None))
        tree = branch(list(violations.values()), self._max_depth)
        return self._add(Check(self._slot(f"{input.name} fault", TEXT), tree, options, input))

    def decide(
        self,
        options: Sequence[Atom],
        rules: Sequence[LoweredRule],
        type: Type,
        wins: Sequence[Predicate] | None = None,
        is_invalid: Predicate | None = None,
    ) -> Slot:
        tree = branch(wins or [rule.predicate for rule in rules[:-1]], self._max_depth)
        slot, winning = self._slot(self.topic, type), tuple(wins) if wins else None
        if is_invalid:
            arms, otherwise = tree if isinstance(tree, Branch) else ((), tree)
            tree = Branch((Arm(is_invalid, len(rules)), *arms), otherwise)
            options = [*options, Constant(None, type)]
            rules = [*rules, invalid_rule(is_invalid)]
        step = Decide(slot, tree, tuple(options), tuple(rules), winning, None, bool(is_invalid))
        return self._add(step)

    def follow(self, leader: Slot, options: Sequence[Atom], type: Type) -> Slot:
        """Add a step for a further output of the decision that fills `leader`."""
        step, slot = self.steps[leader.index], self._slot(self.topic, type)
        assert isinstance(step, Decide)
        options = [*options, *[Constant(None, type)] * step.can_be_invalid]
        return self._add(replace(step, slot=slot, options=tuple(options), leader=leader))

    def collect(self, options: Sequence[Atom], rules: Sequence[LoweredRule], type: Type) -> Slot:
        return self._add(Collect(self._slot(self.topic, type), tuple(options), tuple(rules)))

    def chain(self, operands: Sequence[Term], operators: Sequence[str]) -> Term:
        """Join operands with operators, moving parts to steps of their own as targets need."""
        parts = [self.inner(operands[0])]
        signs: list[str] = []
        for operator, operand in zip(operators, operands[1:], strict=True):
            if len(parts) == MAX_CHAIN:
                parts, signs = [self.compute(Chain(tuple(parts), tuple(signs)), NUMBER)], []
            parts.append(self._divisor(operand) if operator == "/" else self.inner(operand))
            signs.append(operator)
        return Chain(tuple(parts), tuple(signs)) if signs else parts[0]

    def apply(self, function: str, operands: Sequence[Atom], type: Type) -> Apply:
        """Apply a function, in several steps if it has too many operands for one."""
        atoms = list(operands)
        while len(atoms) > MAX_CHAIN:
            atoms[:MAX_CHAIN] = [self.atom(Apply(function, tuple(atoms[:MAX_CHAIN])), type)]
        return Apply(function, tuple(atoms))

    def inner(self, term: Term) -> Term:
        """Prepare a term to be an operand, giving it a step of its own if it is long or deep."""
        is_long = isinstance(term, Chain | Apply) and len(term.operands) > _MAX_INNER_CHAIN
        is_long |= isinstance(term, Apply) and FUNCTIONS[term.function].is_long
        is_apart = is_long or (isinstance(term, Apply) and term.function in self._unnested)
        return self.atom(term) if is_apart or _brackets(term) >= MAX_BRACKETS else term

    def _divisor(self, term: Term) -> Atom:
        return term if isinstance(term, Constant) and term.value else self.slot(term, NUMBER)

    def _slot(self, label: str, type: Type) -> Slot:
        return Slot(len(self.steps), label, type)

    def _add(self, step: PlanStep) -> Slot:
        self.steps.append(step)
        return step.slot


def invalid_rule(is_invalid: Predicate) -> LoweredRule:
    return LoweredRule(INVALID, is_invalid, "an input breaks its declaration")


def _brackets(term: Term) -> int:
    return 1 + max(map(_brackets, term.operands)) if isinstance(term, Chain | Apply) else 0
