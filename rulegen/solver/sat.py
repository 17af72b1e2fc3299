"""Asks MiniSat whether some literals of a circuit can be true together."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pysat.solvers import Minisat22  # type: ignore[import-untyped]

from rulegen.solver.circuit import ONLY_BLANK, TRUE, Bound, Circuit, Interval, Lit, Variable

# Work is counted in the solver's conflicts, not in seconds, so that answers repeat.
_CONFLICTS = 8_000
_REFILL_PER_ANSWER = 25
_FRUITFUL_SHARE, _FRUITLESS_MODELS = 0.02, 32


class WorkBudget:
    """The questions about a file share this much work, and each may use half of what is left."""

    def __init__(self, size: int, refill: int) -> None:
        self._size, self._left, self._refill = size, size, refill

    @property
    def for_one_question(self) -> int:
        return max(self._left // 2, self._refill)

    def spend(self, work: int, is_answered: bool) -> None:
        refill = self._refill if is_answered else 0
        self._left = min(max(self._left - work, 0) + refill, self._size)


def conflict_budget(effort: int) -> WorkBudget:
    return WorkBudget(effort * _CONFLICTS, _REFILL_PER_ANSWER)


class SatSolver:
    """Solves incrementally, loading only the part of the circuit that it is asked about."""

    def __init__(self, circuit: Circuit, budget: WorkBudget) -> None:
        self._circuit = circuit
        self._budget = budget
        self._solver = Minisat22([[TRUE]])
        self.questions = self._conflicts = 0
        self._ids: dict[Lit, int] = {TRUE: TRUE, -TRUE: -TRUE}  # MiniSat has its own numbering.
        self._bounds: dict[Variable, list[tuple[float, Lit]]] = {}
        self._model: list[int] = []

    @property
    def variables(self) -> list[Variable]:
        return list(self._bounds)

    def solve(self, literals: Sequence[Lit]) -> bool | None:
        """Say whether the literals can all be true, or return None if the budget runs out."""
        self.load(literals)
        self.questions += 1
        self._model = []
        self._solver.conf_budget(self._budget.for_one_question)
        answer: bool | None = self._solver.solve_limited([self._ids[part] for part in literals])
        before, self._conflicts = self._conflicts, self._solver.accum_stats()["conflicts"]
        self._budget.spend(self._conflicts - before, answer is not None)
        return answer

    def not_shown_possible(self, literals: Sequence[Lit]) -> set[Lit]:
        """Strike off the literals that some model makes true, while each model shows several."""
        self.load(literals)
        left, tries = list(dict.fromkeys(literals)), _FRUITLESS_MODELS
        while left and tries and self.solve([left[len(left) // 2]]):
            before, left = len(left), [literal for literal in left if not self.holds(literal)]
            tries -= len(left) > before * (1 - _FRUITFUL_SHARE)
        return set(left)

    def require(self, literal: Lit) -> None:
        """Make the literal true in every later model."""
        self.load([literal])
        self._solver.add_clause([self._ids[literal]])

    def solve_with_soft(self, literals: Sequence[Lit], soft: Iterable[Lit]) -> bool | None:
        """Solve, keeping the soft assumptions that fit. In a conflict the last is dropped."""
        kept = list(soft)
        while not (answer := self.solve([*literals, *kept])) and kept:
            if answer is None:
                return self.solve(literals)
            conflicting = self.unsat_core(kept)
            if not conflicting:
                break
            kept.remove(conflicting[-1])
        return answer

    def unsat_core(self, assumptions: Iterable[Lit]) -> list[Lit]:
        """After an unsatisfiable call, return those of its `assumptions` that are in the core."""
        core = set(self._solver.get_core() or ())
        return [literal for literal in assumptions if self._ids[literal] in core]

    def minimal_core(self, literals: Sequence[Lit], given: Sequence[Lit] = ()) -> list[Lit]:
        """Shrink `literals`, which conflict with those `given`, until none can be dropped."""
        kept = list(literals)
        for literal in reversed(literals):
            others = [other for other in kept if other != literal]
            if literal in kept and self.solve([*given, *others]) is False:
                kept = self.unsat_core(others)
        return kept

    def holds(self, literal: Lit) -> bool:
        """Say whether a loaded literal is true in the last model."""
        if not self._model:
            self._model = self._solver.get_model()
        id = self._ids[literal]
        return self._model[abs(id) - 1] == id

    def interval_of(self, variable: Variable) -> Interval:
        """Return the interval between two bounds in which the last model puts a variable."""
        bounds = self._bounds[variable]
        at = bisect_left(bounds, True, key=lambda entry: self.holds(entry[1]))
        low = variable.after(bounds[at - 1][0]) if at else variable.low
        return Interval(low, bounds[at][0], False) if at < len(bounds) else ONLY_BLANK

    def load(self, literals: Iterable[Lit]) -> None:
        """Add the Tseitin encoding of the gates below `literals`, and their variables' axioms."""
        ids, add = self._ids, self._solver.add_clause
        pending = [abs(literal) for literal in literals if literal not in ids]
        fresh, axioms = [], []
        while pending:
            number = pending.pop()
            if number in ids:
                continue
            ids[number] = len(ids) // 2 + 1
            ids[-number] = -ids[number]
            fresh.append(number)
            node = self._circuit.nodes[number]
            if not isinstance(node, Bound):
                pending.extend(map(abs, node))
            elif node.variable not in self._bounds:
                self._bounds[node.variable] = []
                axioms.append(self._circuit.axioms.get(node.variable, TRUE))
                pending += [abs(axioms[-1]), self._circuit.present(node.variable)]
        for number in fresh:
            node = self._circuit.nodes[number]
            if isinstance(node, Bound):
                self._add_ordering(node, number)
            else:
                add([ids[number], *(-ids[part] for part in node)])
                for part in node:
                    add([-ids[number], ids[part]])
        for axiom in axioms:
            add([ids[axiom]])

    def _add_ordering(self, bound: Bound, literal: Lit) -> None:
        """Add a bound to its variable's order encoding, in which each bound implies the next."""
        bounds, ids = self._bounds[bound.variable], self._ids
        at = bisect_left(bounds, (bound.most, literal))
        bounds.insert(at, (bound.most, literal))
        # This tautology makes MiniSat give a value to a bound that is in no other clause.
        self._solver.add_clause([-ids[literal], ids[literal]])
        for (_, lower), (_, upper) in pairwise(bounds[max(at - 1, 0) : at + 2]):
            self._solver.add_clause([-ids[lower], ids[upper]])
