"""Answers a question by alternating SAT solving with checks of the arithmetic.

It is exact for comparisons of inputs with constants. With arithmetic it may fail to decide, but
what it proves is true, and the evaluator has confirmed every case that it gives.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from math import isnan
from typing import TYPE_CHECKING, NamedTuple

from rulegen.model.reading import Reading
from rulegen.model.statements import Input
from rulegen.model.types import Value, as_number
from rulegen.solver.bounding.ranges import are_one_attribute
from rulegen.solver.bounding.search import BranchAndBound, Exploration
from rulegen.solver.circuit import (
    ONLY_BLANK,
    TRUE,
    Bound,
    Box,
    Circuit,
    Derived,
    Interval,
    Lit,
    Variable,
)
from rulegen.solver.domains import input_key, input_variables, is_listed, listed_part
from rulegen.solver.encoding import Encoding
from rulegen.solver.lowered_book import LoweredBook
from rulegen.solver.readable_values import plain_number, seed_values, value_of
from rulegen.solver.sat import SatSolver, conflict_budget
from rulegen.solver.symbolic import DifferenceVariable, Symbolic, SymbolicBuilder, constant
from rulegen.solver.theories.arithmetic import ArithmeticEncoder, Calculated, Total
from rulegen.solver.theories.intervals import infeasible_subset
from rulegen.solver.theories.text_parts import PartsEncoder, TextPart

if TYPE_CHECKING:
    from rulegen.solver.local_search import SearchResult

Assignment = dict[str, Value]

_MODELS_PER_QUESTION = 40
_SEARCHES_PER_QUESTION = 10
_QUESTIONS_PER_SCRATCH = 100
_FRUITLESS_ROUNDS = 1_500  # After this much failed local search, only proofs are tried.
_GOALS_PER_ROUND = 10  # A round with more goals counts as several.


class SolverResult(NamedTuple):
    """A result is a witness `case`, or no case: either none exists or the solver gave up."""

    case: Assignment | None
    is_decided: bool = True


UNSATISFIABLE, UNDECIDED = SolverResult(None), SolverResult(None, is_decided=False)


class Solver:
    """A solver answers questions about one or more rule files, which all read the same case.

    Its limits on work are for many questions. One that is asked only a few may get more `effort`.
    """

    def __init__(
        self, *files: LoweredBook, more_words: Iterable[str] = (), effort: int = 1
    ) -> None:
        self._most_models = effort * _MODELS_PER_QUESTION
        self.circuit = Circuit()
        self.symbolic = SymbolicBuilder(self.circuit)
        self._books, self._plans = [file.book for file in files], [file.plan for file in files]
        self.variables = input_variables(self._plans, self._books, more_words)
        self._free = set(self.variables.values())
        self._inputs = [input for plan in self._plans for input in plan.inputs]
        self._readings: dict[Variable, list[Reading]] = defaultdict(list)
        for input in self._inputs:
            self._readings[self.variable(input)].append(input.reading)
        self._parts = PartsEncoder(self.circuit, self._plans, self.variables.values())
        required = (i for plan in self._plans for i in plan.inputs if i.is_required)
        self._required = [self.assume_required(self.variable(i), i) for i in required]
        self._arithmetic = ArithmeticEncoder(self.symbolic, self._parts)
        self._budget = conflict_budget(effort)
        self._bounding = BranchAndBound(self.circuit, is_thorough=effort > 1)
        self._rounds_left = _FRUITLESS_ROUNDS
        self._searches: dict[frozenset[tuple[Variable, Interval]], SearchResult] = {}
        self.sat, self._scratch = self.fresh_sat(), self.fresh_sat()
        self.lemmas: list[Lit] = []  # These are the facts about arithmetic that `sat` has learned.

    def fresh_sat(self) -> SatSolver:
        """Return an empty SAT solver, which is quicker for a question about part of a file."""
        return SatSolver(self.circuit, self._budget)

    def scratch_sat(self) -> SatSolver:
        """Return a SAT solver for one of many small questions, which holds only the recent ones.

        An answer takes time for all that a solver holds, and loading it anew takes far longer.
        """
        if self._scratch.questions >= _QUESTIONS_PER_SCRATCH:
            self._scratch = self.fresh_sat()
        return self._scratch

    def variable(self, input: Input) -> Variable:
        return self.variables[input_key(input.name, input.type)]

    def assume_required(self, variable: Variable, input: Input) -> Lit:
        """Make it an axiom that a variable has a value, and return the literal that says so."""
        circuit = self.circuit
        known = [circuit.axioms.get(variable, TRUE), circuit.present(variable)]
        circuit.axioms[variable] = circuit.all([*known, self.listed(variable, input)])
        return circuit.axioms[variable]

    def encode(self, lowered: LoweredBook, given: dict[str, Symbolic] | None = None) -> Encoding:
        """Encode a file, with the inputs in `given` fixed to those values and the rest free."""
        free = {i.name: self.symbolic.of(self.variable(i)) for i in lowered.plan.inputs}
        return Encoding(lowered.plan, free | (given or {}), self._arithmetic)

    def listed(self, variable: Variable, input: Input) -> Lit:
        """Return the literal that says the variable holds no unlisted value and no missing code."""
        words, is_blank = enumerate(variable.words), input.reading.is_blank
        others = [at for at, word in words if not is_listed(word, input.type) or is_blank(word)]
        numbers = (*others, *map(as_number, input.reading.blank_values))
        return self.circuit.all(-self.circuit.compare("=", variable, n) for n in numbers)

    @cached_property
    def all_listed(self) -> list[Lit]:
        """These literals rule out unlisted values and missing codes, which make poor examples."""
        return list(dict.fromkeys(self.listed(self.variable(i), i) for i in self._inputs))

    @cached_property
    def all_present(self) -> list[Lit]:
        """These literals say that no input is missing."""
        return [self.circuit.present(variable) for variable in self.variables.values()]

    def is_less(self, left: Symbolic, right: Symbolic) -> Lit:
        """Return the literal for `left < right`, and teach `sat` what it means for their bounds."""
        circuit, is_less = self.circuit, self.symbolic.compare("<", left, right)
        variables = [o for o in (*left.options, *right.options) if isinstance(o, Variable)]
        bounds = (n for n in circuit.nodes.values() if isinstance(n, Bound))
        for most in sorted({bound.most for bound in bounds if bound.variable in variables}):
            limit = constant(most)
            is_within = self.symbolic.compare("<=", right, limit)
            is_below = self.symbolic.compare("<", left, limit)
            self._learn(circuit.any([-is_less, -is_within, is_below]))
        return is_less

    def find(
        self, literals: Sequence[Lit], confirm: Callable[[Assignment], bool], minimal: bool = True
    ) -> SolverResult:
        """Find a case that makes all the `literals` true and that `confirm` accepts.

        The case has unlisted values and blanks only where it must. If `minimal`, it leaves out
        the inputs that make no difference. A box that gives no case but is not refuted is blocked
        for this question only, and after that the answer can no longer be "unsatisfiable".
        """
        literals = [*literals, *self._required]  # so that the case is a valid one
        is_exact = self.circuit.is_exact(*literals)
        self.sat.load(literals)
        blocked: list[Lit] = []
        hints: list[Lit] = []
        for _ in range(self._most_models):
            soft = self._soft_assumptions() + hints
            is_possible = self.sat.solve_with_soft([*literals, *blocked], soft)
            if not is_possible:
                return UNSATISFIABLE if is_possible is False and not blocked else UNDECIDED
            is_wide = minimal or not is_exact
            box = self._box(literals, self.sat) if is_wide else self._input_box(self.sat)
            leaves = () if is_exact else self._explore(box, self._preferences)
            if leaves is None:
                continue
            if len(blocked) == _SEARCHES_PER_QUESTION or not (is_exact or self._rounds_left > 0):
                break
            for part in (*leaves, box):
                if (case := self._case_in(part, self.sat)) is not None and confirm(case):
                    return SolverResult(case)
            # Along a chain of edited steps, the model's guesses at which rise seldom fit together.
            if sum(map(_compares_versions, box)) > 1:
                loose = {v: r for v, r in box.items() if not isinstance(v, DifferenceVariable)}
                found = self._case_in(loose, self.sat)
                if found is not None and confirm(found):
                    return SolverResult(found)
            conflict = box if case is not None else self._search(box).conflict
            blocked.append(-self._conjunction(conflict))
            hints = hints if case is not None else self._hints(conflict)
        return UNDECIDED

    def ordinary_case(self, literals: Sequence[Lit]) -> Assignment | None:
        """Answer one of many small, exact questions with a listed value for every input."""
        wanted, sat = [*literals, *self.all_listed, *self.all_present], self.scratch_sat()
        if not (self.circuit.is_exact(*literals) and sat.solve(wanted)):
            return None
        return self._case_in(self._input_box(sat), sat)

    def sparse_case(self, literals: Sequence[Lit]) -> Assignment | None:
        """Answer one of many small questions without arithmetic, setting only what it needs."""
        wanted, sat = [*literals, *self._required], self.scratch_sat()
        if not sat.solve(wanted):
            return None
        box = self._box(wanted, sat)
        is_plain = all(v in self._free or isinstance(v, TextPart) for v in box)
        return self._case_in(box, sat) if is_plain else None

    def is_possible(self, literals: Sequence[Lit]) -> bool:
        """Say whether the literals may all be true. That they cannot is said only with a proof."""
        for _ in range(self._most_models):
            if not (answer := self.sat.solve(literals)):
                return answer is None
            is_exact = self.circuit.is_exact(*literals)
            if is_exact or self._explore(self._box(literals, self.sat)) is not None:
                break
        return True

    def _explore(self, box: Box, preferences: Sequence[Box] = ()) -> Iterable[Box] | None:
        """Return parts of the box that may hold a case, or None on learning that it has none."""
        infeasible, leaves = Exploration(infeasible_subset(box))
        if infeasible is None:
            infeasible, leaves = self._bounding.explore(box, preferences)
        if infeasible is None:
            return leaves
        self._learn(-self._conjunction(infeasible))
        return None

    def _case_in(self, box: Box, sat: SatSolver) -> Assignment | None:
        numbers = {v: self._plain_number(v, r, sat) for v, r in box.items() if v in self._free}
        if len(numbers) < len(box):
            if (found := self._search(box).found) is None:
                return None
            numbers |= found
        inputs = (variable for variable in self.variables.values() if variable in numbers)
        case = {variable.name: self._value(variable, numbers[variable]) for variable in inputs}
        words = {name: word for name, word in case.items() if isinstance(word, str)}
        return case | {name: self._parts.spelled(word, box) for name, word in words.items()}

    @cached_property
    def _preferences(self) -> list[Box]:
        """These boxes keep inputs to their listed values, and the first allows no blank."""
        listed = {v: listed_part(v, v.domain) for v in self.variables.values()}
        return [{v: within._replace(may_be_blank=False) for v, within in listed.items()}, listed]

    def _plain_number(self, variable: Variable, within: Interval, sat: SatSolver) -> float:
        """Pick a number in the interval, and stay by the model's own if that one is a code.

        An end that is set only by a missing code is no threshold, and not worth staying near.
        """
        readings, (low, high, _) = self._readings[variable], within
        codes = {as_number(code) for reading in readings for code in reading.blank_values}
        wider = within._replace(
            low=variable.low if variable.before(low) in codes else low,
            high=variable.high if variable.after(high) in codes else high,
        )
        number = plain_number(variable, wider)
        number = number if low <= number <= high else plain_number(variable, within)
        if any(r.is_blank(value_of(variable, number)) for r in readings):
            return plain_number(variable, sat.interval_of(variable))
        return number

    def _value(self, variable: Variable, number: float) -> Value:
        value = value_of(variable, number)
        return None if all(r.is_blank(value) for r in self._readings[variable]) else value

    def _learn(self, lemma: Lit) -> None:
        self.lemmas.append(lemma)
        self.sat.require(lemma)

    def _soft_assumptions(self) -> list[Lit]:
        circuit, loaded = self.circuit, self.sat.variables
        results = [circuit.present(v) for v in loaded if isinstance(v, Calculated | Total)]
        # Local search seldom makes two variables exactly equal.
        apart = [-circuit.compare("=", v, 0.0) for v in loaded if isinstance(v, DifferenceVariable)]
        plain = [-circuit.compare(">", v, 0.0) for v in loaded if isinstance(v, TextPart)]
        return [*self.all_listed, *self.all_present, *results, *apart, *plain]

    def _input_box(self, sat: SatSolver) -> Box:
        return {variable: sat.interval_of(variable) for variable in self.variables.values()}

    def _box(self, literals: Sequence[Lit], sat: SatSolver) -> Box:
        """Widen the last model to a box that gives each relevant variable numbers or a blank."""
        holds, present = sat.holds, self.circuit.present
        return {
            variable: Interval(low, high, False) if holds(present(variable)) else ONLY_BLANK
            for variable, (low, high, _) in self.circuit.implicant(literals, holds).items()
        }

    def _search(self, box: Box) -> "SearchResult":
        from rulegen.solver.local_search import LocalSearch

        key = frozenset(box.items())
        if key not in self._searches:
            spell = partial(self._parts.spelled, box=box)
            search = LocalSearch(box, self.variables, self._seeds, spell)
            result = self._searches[key] = search.run()
            goals = sum(isinstance(v, Derived) and not v.words for v in box)
            work = (result.rounds + 1) * max(1, goals // _GOALS_PER_ROUND)
            self._rounds_left -= work if result.found is None else 0
        return self._searches[key]

    def _hints(self, conflict: Box) -> list[Lit]:
        """Suggest input values that meet the missed goals, ignoring the limits on the inputs."""
        goals = {v: within for v, within in conflict.items() if v not in self._free}
        found = self._search(goals).found or {}
        return [self.circuit.compare("=", v, n) for v, n in found.items() if not isnan(n)]

    def _conjunction(self, box: Box) -> Lit:
        circuit, bounds = self.circuit, []
        for variable, (low, high, is_blank) in box.items():
            if is_blank:
                bounds.append(-circuit.present(variable))
            else:
                bounds += [-circuit.compare("<", variable, low), circuit.at_most(variable, high)]
        return circuit.all(bounds)

    @cached_property
    def _seeds(self) -> dict[Variable, list[float]]:
        return seed_values(self._books, self.variables, self.circuit)


def _compares_versions(variable: Variable) -> bool:
    return isinstance(variable, DifferenceVariable) and are_one_attribute(
        variable.left, variable.right
    )
