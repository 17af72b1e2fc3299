"""Executes a plan symbolically, which turns it into a circuit."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import assert_never, cast

from rulegen.model.expressions import Constant, number
from rulegen.model.text import fold
from rulegen.model.types import NUMBER
from rulegen.plan.branching import branch
from rulegen.plan.lower import MAX_DEPTH
from rulegen.plan.predicates import (
    Blank,
    Junction,
    Match,
    Member,
    Predicate,
    SlotComparison,
    slots_in_predicate,
)
from rulegen.plan.steps import (
    Branch,
    Choose,
    Collect,
    Compute,
    Decide,
    DecisionTree,
    Output,
    Plan,
    PlanStep,
    Read,
    simple_predicates_in,
    slots_used,
)
from rulegen.plan.terms import Apply, Atom, Chain, Slot
from rulegen.solver.circuit import FALSE, TRUE, Lit
from rulegen.solver.symbolic import Symbolic, constant
from rulegen.solver.theories.arithmetic import EXACT_RULES, ArithmeticEncoder, symbolic_value
from rulegen.support.rounding import without_rounding_error

_TINY = 1e-300


class Encoding:
    """An encoding has a symbolic value for each slot of a plan, and literals for each rule.

    For rule k, `matches[decision][k]` says that its condition is true, `reaches` that no earlier
    rule's is, and `fires` both. Each list ends with the `else`, or with "no rule" if there is none.
    """

    def __init__(
        self, plan: Plan, inputs: Mapping[str, Symbolic], arithmetic: ArithmeticEncoder
    ) -> None:
        self.plan = plan
        self.slots: dict[Slot, Symbolic] = {}
        self.matches: dict[str, list[Lit]] = {}
        self.reaches: dict[str, list[Lit]] = {}
        self.fires: dict[str, list[Lit]] = {}
        self.shares: dict[str, list[Symbolic]] = {}  # what each rule adds to a `sum` or `all`
        self._inputs = inputs
        self._symbolic = arithmetic.symbolic
        self._circuit = self._symbolic.circuit
        self._arithmetic = arithmetic
        self._shapes: Counter[Hashable] = Counter()
        self._predicates: dict[Predicate, Lit] = {}
        steps = list(map(_copy_as_choice, plan.steps))
        self._inner = _inner_choices(steps, plan.outputs)
        for step in steps:
            if step.slot not in self._inner:
                self.slots[step.slot] = self._step(step)

    def outcome(self, decision: str) -> Symbolic:
        return self.slots[self.plan.outcomes[decision].slot]

    def subtotal(self, shares: Sequence[Symbolic], is_text: bool) -> Symbolic | None:
        """Combine some shares exactly, or give None if they have too many results for that."""
        if is_text:
            return self._arithmetic.texts.enumerated(shares)
        slots = [Slot(at, "share", NUMBER) for at in range(len(shares))]
        total = Chain((number(0), *slots), ("+",) * len(slots))
        found = self._arithmetic.enumerated(total, dict(zip(slots, shares, strict=True)))
        if found is None:
            return None
        totals = ((when, cast(float, each)) for each, when in found.options.items())
        return self._symbolic.select(
            (when, constant(without_rounding_error(t))) for when, t in totals
        )

    def fires_by_tree(self, decision: str) -> list[Lit] | None:
        """Return literals that equal `fires`, each over only the rules that share its branch.

        There are none for rules that have too little in common to make a tree.
        """
        if not (step := self.plan.decisions.get(decision)):
            return self.fires[decision]
        if step.wins:  # Whether a rule is the least or greatest depends on all the others.
            return None
        tree = branch([rule.predicate for rule in step.rules[:-1]], MAX_DEPTH)
        if isinstance(tree, Branch) and 2 * len(tree.arms) > len(step.rules):
            return None
        ways: list[list[Lit]] = [[] for _ in step.rules]
        for leaf, reached in self._leaves(tree, TRUE):
            ways[leaf].append(reached)
        return list(map(self._circuit.any, ways))

    def option(self, decision: str, position: int) -> Symbolic:
        """Return what one rule gives."""
        return symbolic_value(self.plan.outcomes[decision].options[position], self.slots)

    def predicate(self, predicate: Predicate) -> Lit:
        if isinstance(predicate, Junction):
            join = self._circuit.all if predicate.operator == "and" else self._circuit.any
            return join(map(self.predicate, predicate.parts))
        if (known := self._predicates.get(predicate)) is not None:
            return known
        subject = self.slots[predicate.slot]
        match predicate:
            case Blank(_, negated):
                literal = subject.present if negated else -subject.present
            case Member(_, values, negated):
                literal = self._circuit.any(self._equals(subject, value) for value in values)
                literal = self._circuit.all([subject.present, -literal]) if negated else literal
            case Match(negated=negated):
                literal = self._arithmetic.parts.matches(subject, predicate)
                literal = self._circuit.all([subject.present, -literal]) if negated else literal
            case SlotComparison():
                literal = self._compare(subject, predicate)
            case _:
                assert_never(predicate)
        self._predicates[predicate] = literal
        return literal

    def _compare(self, subject: Symbolic, comparison: SlotComparison) -> Lit:
        """Encode a comparison. One whose tolerance varies is taken as exact, as it is on paper."""
        other = symbolic_value(comparison.threshold or comparison.other, self.slots)
        tolerance = 0.0
        if comparison.tolerance and not comparison.threshold:
            # Known numbers are worked out in floats, so they need their tolerance after all.
            options = symbolic_value(comparison.tolerance, self.slots).options
            tolerance = max((each for each in options if isinstance(each, float)), default=_TINY)
        return self._symbolic.compare(comparison.operator, subject, other, tolerance)

    def _equals(self, subject: Symbolic, value: Constant) -> Lit:
        if isinstance(value.value, str):
            return subject.options.get(value.value, FALSE)
        return self._symbolic.compare("=", subject, constant(value.value))

    def _step(self, step: PlanStep) -> Symbolic:
        match step:
            case Read():
                return self._read(step)
            case Compute():
                return self._compute(step)
            case Decide(slot):
                matches = self.matches[slot.label] = [
                    self.predicate(r.predicate) for r in step.rules
                ]
                wins = list(map(self.predicate, step.wins)) if step.wins else matches[:-1]
                self.reaches[slot.label] = self._symbolic.none_before(wins)
                fires = self.fires[slot.label] = self._symbolic.first_true(wins)
                return self._chosen(step, list(enumerate(fires)))
            case Collect():
                return self._collected(step)
            case Choose():
                return self._chosen(step, list(self._leaves(step.tree, TRUE)))
        assert_never(step)

    def _read(self, step: Read) -> Symbolic:
        cell, reading, symbolic = self._inputs[step.input.name], step.reading, self._symbolic
        cell = symbolic.map_text(cell, fold) if step.folded else cell
        if reading and reading.blank_values:
            codes = (symbolic.compare("=", cell, constant(code)) for code in reading.blank_values)
            return symbolic.select([(-self._circuit.any(codes), cell)])
        if reading and not reading.replaced.keys().isdisjoint(cell.options):
            keys = ((when, str(key)) for key, when in cell.options.items())
            return symbolic.select((when, constant(reading.replaced.get(k, k))) for when, k in keys)
        return cell

    def _compute(self, step: Compute) -> Symbolic:
        term, symbolic = step.term, self._symbolic
        if isinstance(term, Constant):
            return symbolic_value(term, self.slots)
        if isinstance(term, Apply) and term.function in (*EXACT_RULES, "concat"):
            atoms = (o for o in term.operands if isinstance(o, Slot | Constant))
            operands = [symbolic_value(atom, self.slots) for atom in atoms]
            if term.function == "concat":
                return self._concatenated(operands)
            return EXACT_RULES[term.function](symbolic, operands)
        return self._arithmetic.result(self.plan, step, self.slots, self._shapes)

    def _concatenated(self, parts: list[Symbolic]) -> Symbolic:
        """Encode `concat`. Other text that it is compared with may lack the words that it makes."""
        tests = simple_predicates_in(*self.plan.steps)
        is_compared = any(isinstance(s, SlotComparison) and s.slot.type.is_textual for s in tests)
        is_spare = self._arithmetic.parts.is_spare
        return self._arithmetic.texts.concatenated(
            parts, self._words(), lambda word: not (is_compared or is_spare(word))
        )

    def _collected(self, step: Collect) -> Symbolic:
        name, symbolic = step.slot.label, self._symbolic
        fires = [self.predicate(rule.predicate) for rule in step.rules]
        self.matches[name], self.fires[name], self.reaches[name] = fires, fires, [TRUE] * len(fires)
        amounts = [symbolic_value(option, self.slots) for option in step.options]
        parts = list(zip(fires, amounts, strict=True))
        nothing = constant(None if step.slot.type.is_textual else 0.0)
        shares = self.shares[name] = [
            symbolic.select([(when, amount), (-when, nothing)]) for when, amount in parts
        ]
        if step.slot.type.is_textual:
            return self._arithmetic.texts.joined(shares, self._words())
        return self._arithmetic.total(self.plan, step, parts)

    def _words(self) -> Iterator[str]:
        """Yield every text that the plan's predicates or inputs hold."""
        members = (s for s in simple_predicates_in(*self.plan.steps) if isinstance(s, Member))
        values = [constant.value for member in members for constant in member.values]
        choices = (step for step in self.plan.steps if isinstance(step, Choose | Collect))
        values += (o.value for step in choices for o in step.options if isinstance(o, Constant))
        options = (option for value in self.slots.values() for option in value.options)
        return (word for word in (*values, *options) if isinstance(word, str))

    def _chosen(self, step: Choose, leaves: list[tuple[int, Lit]]) -> Symbolic:
        options: list[tuple[Lit, Symbolic]] = []
        pending = [(step.options[leaf], reached) for leaf, reached in reversed(leaves)]
        while pending:
            option, reached = pending.pop()
            if inner := self._inner.get(option):
                below = list(self._leaves(inner.tree, reached))
                pending += ((inner.options[leaf], when) for leaf, when in reversed(below))
            else:
                options.append((reached, symbolic_value(option, self.slots)))
        chosen = self._symbolic.select(options)
        is_total = all(option.present == TRUE for _, option in options)
        return Symbolic(chosen.options, TRUE) if is_total else chosen

    def _leaves(self, tree: DecisionTree, reached: Lit) -> Iterator[tuple[int, Lit]]:
        if not isinstance(tree, Branch):
            yield tree, reached
            return
        taken = self._symbolic.first_true([self.predicate(arm.predicate) for arm in tree.arms])
        for then, when in zip([*(a.then for a in tree.arms), tree.otherwise], taken, strict=True):
            yield from self._leaves(then, self._circuit.all([reached, when]))


def _copy_as_choice(step: PlanStep) -> PlanStep:
    """Treat a step that only copies a slot as a choice with one option."""
    term = step.term if isinstance(step, Compute) else None
    return Choose(step.slot, 0, (term,)) if isinstance(term, Slot) else step


def _inner_choices(steps: Sequence[PlanStep], outputs: Sequence[Output]) -> dict[Atom, Choose]:
    """Find the choices that serve only as one option of another, as in a chain of `if`.

    They are encoded as part of that one, or each link would repeat all the options before it.
    """
    uses = Counter[Atom](slot for step in steps for slot in slots_used(step))
    uses.update(output.slot for output in outputs)
    choices = {step.slot: step for step in steps if type(step) is Choose}
    inner: dict[Atom, Choose] = {}
    for step in choices.values():
        own = Counter(o for o in step.options if isinstance(o, Slot) and o in choices)
        tests = simple_predicates_in(step) if own else ()
        own.update(slot for test in tests for slot in slots_in_predicate(test) if slot in own)
        inner |= {slot: choices[slot] for slot, count in own.items() if count == 1 == uses[slot]}
    return inner
