"""Defines a plan: steps in order, each of which fills one slot from earlier ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Literal, NamedTuple, assert_never

from rulegen.model.expressions import Constant
from rulegen.model.reading import Reading
from rulegen.model.statements import Evidence, Input
from rulegen.model.types import Type, Value
from rulegen.plan.partition import exclusive_runs
from rulegen.plan.predicates import (
    Predicate,
    SimplePredicate,
    simple_predicates,
    slots_in_predicate,
)
from rulegen.plan.terms import Atom, Chain, Slot, Term, can_overflow, slots_in

NO_RULE = "no rule applies"

Stored = Literal["boolean", "number"]
RuleField = Literal["rule", "confidence", "score"]
RulePart = tuple[Predicate, Atom]  # when a rule is true, and what it then gives


class Arm(NamedTuple):
    """Leads to a subtree if its predicate is true.

    With `unless_blank`, that is so for every case that gets this far and has a value in that slot.
    """

    predicate: Predicate
    then: DecisionTree
    unless_blank: Slot | None = None


class Branch(NamedTuple):
    """Follows the first arm whose predicate is true, or ends at the leaf `otherwise`."""

    arms: tuple[Arm, ...]
    otherwise: int


# A leaf is a position in the step's `options`.
DecisionTree = Branch | int


@dataclass(frozen=True)
class Read:
    """Reads an input, trimmed, and folded if asked. Blank text, NaN and infinity are missing.

    Text `refuses` the stored types that lose a spelling which the rules seek, as "yes" or "07".
    """

    slot: Slot
    input: Input
    folded: bool = False
    refuses: tuple[Stored, ...] = ()

    @property
    def reading(self) -> Reading | None:
        """Give the input's codes and list to apply. Text that is only passed on has none."""
        type = self.input.type
        is_matched = self.folded or type.exact or not type.is_textual
        return self.input.reading if is_matched and (type.values or self.input.missing) else None


@dataclass(frozen=True)
class Compute:
    """Works out a term. A result that is not finite is missing, as is a division by zero."""

    slot: Slot
    term: Term
    is_error: bool = False  # a bound on rounding error, which `tolerance` takes even if infinite


@dataclass(frozen=True)
class Choose:
    """Walks a tree, and gives the option at the leaf that it reaches."""

    slot: Slot
    tree: DecisionTree
    options: tuple[Atom, ...]


@dataclass(frozen=True)
class Check(Choose):
    """Gives the words for how an input breaks its declaration, or missing if it does not."""

    input: Input


class LoweredRule(NamedTuple):
    """Holds all of a rule but its outcome. A decision with no `else` ends with one with no `id`."""

    id: str | None
    predicate: Predicate
    text: object  # `str` prints the rule, which only an export needs
    evidence: Evidence | None = None
    gives_first: bool | None = None  # which of two outcomes it gives, if it always gives one

    @property
    def confidence(self) -> float | None:
        return self.evidence.confidence if self.evidence else None

    @property
    def score(self) -> float | None:
        return counts.confidence if (counts := self.counts("score")) else None

    def counts(self, field: str) -> Evidence | None:
        """Give the counts behind the confidence, or the score: the first outcome's share."""
        if self.evidence is None or field == "confidence" or self.gives_first:
            return self.evidence
        right, total = self.evidence
        return None if self.gives_first is None else Evidence(total - right, total)

    def field(self, field: RuleField) -> Value:
        """Give the rule's value in one of its decision's columns."""
        return self.id if field == "rule" else self.score if field == "score" else self.confidence


@dataclass(frozen=True)
class Decide(Choose):
    """Makes a decision. `options` and `rules` have an entry for each rule, the `else` last.

    The first rule whose predicate is true fires, unless `wins` has other predicates for that. A
    further output of a decision has the first as its `leader`, and the same rule fires for both.
    If it `can_be_invalid`, one more entry follows the `else`, for the cases that are.
    """

    rules: tuple[LoweredRule, ...]
    wins: tuple[Predicate, ...] | None = None
    leader: Slot | None = None
    can_be_invalid: bool = False

    @property
    def fields(self) -> tuple[RuleField, ...]:
        """Name the columns that it adds beside its outcome. A score needs two outcomes."""
        if self.leader:
            return ()
        has_score = len(self.slot.type.outcomes) == 2
        return ("rule", "confidence", "score") if has_score else ("rule", "confidence")

    def field_values(self, field: RuleField) -> list[Value]:
        """List each rule's id, confidence or score."""
        return [rule.field(field) for rule in self.rules]


@dataclass(frozen=True)
class Collect:
    """Combines the options of all the rules whose predicates are true, in order.

    Numbers are added to 0, and a missing one makes the total missing. Text is joined by
    `SEPARATOR`, leaving out any that is missing, and with none the result is missing. No
    predicate is true of an invalid case, but for that of a last rule, which makes a total missing.
    """

    slot: Slot
    options: tuple[Atom, ...]
    rules: tuple[LoweredRule, ...]
    fields = ()

    @property
    def can_overflow(self) -> bool:
        sizes = (o.value if isinstance(o, Constant) else inf for o in self.options)
        return sum(abs(size) for size in sizes if isinstance(size, float)) == inf

    @property
    def parts(self) -> Iterator[RulePart]:
        return zip((rule.predicate for rule in self.rules), self.options, strict=True)

    @cached_property
    def bands(self) -> list[range]:
        """Group the positions of neighbouring rules of which at most one can be true."""
        return exclusive_runs([rule.predicate for rule in self.rules])


PlanStep = Read | Compute | Choose | Collect


class Output(NamedTuple):
    """Describes an added column, which holds a slot's value or a field of the rule that gave it."""

    name: str
    type: Type
    slot: Slot
    field: Literal["value"] | RuleField = "value"


@dataclass(frozen=True)
class Plan:
    """Holds the steps to run, with every `Read` first, and the columns that they give."""

    steps: tuple[PlanStep, ...]
    outputs: tuple[Output, ...]

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        """List the inputs that are needed, in file order."""
        return tuple(dict.fromkeys(step.input for step in self.steps if isinstance(step, Read)))

    @cached_property
    def only_compared(self) -> set[Slot]:
        """Find the inputs whose values go nowhere but into comparisons with constants."""
        used: set[object] = {output.slot for output in self.outputs}
        for step in self.steps:
            used.update(step.options if isinstance(step, Choose | Collect) else slots_used(step))
            for test in simple_predicates_in(step):
                if len(slots := list(slots_in_predicate(test))) > 1:
                    used.update(slots)
        return {step.slot for step in self.steps if isinstance(step, Read)} - used

    @cached_property
    def subtotals(self) -> set[Slot]:
        """Find the calculations that only start a longer one, into which an overflow carries on."""
        uses = Counter(slot for step in self.steps for slot in slots_used(step))
        uses.update(output.slot for output in self.outputs)
        chains = (s.term for s in self.steps if isinstance(s, Compute) and not s.is_error)
        return {
            first
            for chain in chains
            if isinstance(chain, Chain) and can_overflow(chain)
            if isinstance(first := chain.operands[0], Slot) and uses[first] == 1
            if list(slots_in(chain)).count(first) == 1
        }

    @cached_property
    def checks(self) -> tuple[Check, ...]:
        return tuple(step for step in self.steps if isinstance(step, Check))

    @cached_property
    def decisions(self) -> dict[str, Decide]:
        """Give each output for which one rule fires."""
        return {step.slot.label: step for step in self.steps if isinstance(step, Decide)}

    @cached_property
    def outcomes(self) -> dict[str, Decide | Collect]:
        """Give each output of each decision, whatever its policy."""
        return {s.slot.label: s for s in self.steps if isinstance(s, Decide | Collect)}


def arms_in(tree: DecisionTree) -> Iterator[Arm]:
    """Yield every arm of a tree, each before those below it."""
    pending = list(tree.arms[::-1]) if isinstance(tree, Branch) else []
    while pending:
        yield (arm := pending.pop())
        if isinstance(arm.then, Branch):
            pending += arm.then.arms[::-1]


def _predicates_in(step: PlanStep) -> Iterator[Predicate]:
    """Yield the predicates that a step evaluates."""
    if isinstance(step, Choose):
        yield from (arm.predicate for arm in arms_in(step.tree))
    elif isinstance(step, Collect):
        yield from (rule.predicate for rule in step.rules)


def simple_predicates_in(*steps: PlanStep) -> Iterator[SimplePredicate]:
    """Yield the predicates that the steps evaluate, with every `and` and `or` taken apart."""
    for step in steps:
        for predicate in _predicates_in(step):
            yield from simple_predicates(predicate)


def slots_used(step: PlanStep) -> list[Slot]:
    """List the slots that a step reads, in order."""
    match step:
        case Read():
            return []
        case Compute(_, term):
            used = set(slots_in(term))
        case Choose(options=options) | Collect(options=options):
            used = {slot for each in _predicates_in(step) for slot in slots_in_predicate(each)}
            used.update(option for option in options if isinstance(option, Slot))
            used.update([step.leader] if isinstance(step, Decide) and step.leader else [])
        case _:
            assert_never(step)
    return sorted(used, key=lambda slot: slot.index)
