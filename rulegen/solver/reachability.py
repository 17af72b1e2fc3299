"""Finds a case that a rule decides, or the earlier rules that prevent one."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from rulegen.model.book import RuleBook
from rulegen.model.expressions import Expression, Logic
from rulegen.model.statements import Decision
from rulegen.solver.circuit import Lit
from rulegen.solver.lowered_book import LoweredBook
from rulegen.solver.solver import Assignment, Solver, SolverResult

# With more rules than this, it takes too long to shorten cases or move them to a boundary.
_LARGE = 300
_RULES_PER_INPUT = 30  # Choosing an input's value takes as long as solving for so many rules.
_LARGEST_CORE_TO_MINIMISE = 30


class RuleRef(NamedTuple):
    """Holds a rule's position in its decision. One past the last rule means "no rule"."""

    decision: Decision
    position: int

    @property
    def id(self) -> str | None:
        return id_at(self.decision, self.position)


def id_at(decision: Decision, position: int) -> str | None:
    return decision.rule_ids[position] if position < len(decision.rules) else None


class Reachability:
    """Encodes one rule file, for questions about its rules and about `conditions`."""

    def __init__(
        self, book: RuleBook, conditions: Iterable[Expression] = (), effort: int = 1
    ) -> None:
        self.lowered = LoweredBook(book, conditions)
        self.solver = Solver(self.lowered, effort=effort)
        self.encoding = self.solver.encode(self.lowered)
        self.is_large = sum(len(decision.rules) for decision in book.decisions) > _LARGE
        # With arithmetic, a full question teaches the solver facts that later ones need.
        self._tries_own_cases = self.is_large and not self.lowered.calculates
        self._fires_by_tree = cache(self.encoding.fires_by_tree)

    def rule_refs(self, decision: Decision) -> list[RuleRef]:
        return [RuleRef(decision, at) for at in range(len(self.encoding.fires[decision.name]))]

    def truth(self, condition: Expression) -> Lit:
        if not isinstance(condition, Logic):
            return self.lowered.truth(condition, self.encoding)
        join = self.solver.circuit.all if condition.operator == "and" else self.solver.circuit.any
        return join(map(self.truth, condition.operands))

    def matches(self, rule: RuleRef) -> Lit:
        return self.encoding.matches[rule.decision.name][rule.position]

    def reaches(self, rule: RuleRef) -> Lit:
        return self.encoding.reaches[rule.decision.name][rule.position]

    def fires(self, rule: RuleRef) -> Lit:
        return self.encoding.fires[rule.decision.name][rule.position]

    def is_surely_live(self, rule: RuleRef, given: Sequence[Lit]) -> bool:
        """Look for a case that fires a rule, heeding only the rules near it or no outcomes."""
        fires = self._fires_locally(rule) or self._fires_unrivalled(rule)
        if fires is None and rule.decision.policy in ("min", "max"):
            is_quicker = _RULES_PER_INPUT * len(self.solver.variables) < len(rule.decision.rules)
            return is_quicker and self.fires_on_own_case(rule, *given)
        if fires is None or not self.solver.circuit.is_exact(fires):
            return False
        return self.solver.scratch_sat().solve([fires, *given]) is True

    def fires_on_own_case(self, rule: RuleRef, *given: Lit) -> bool:
        """In a large file, try a case that is made from the rule's condition and `given` alone."""
        if not self._tries_own_cases:
            return False
        case = self.solver.sparse_case([self.matches(rule), *given])
        return case is not None and rule.id in self.lowered.runner.fired(case, rule.decision.name)

    def is_surely_alone(self, rule: RuleRef) -> bool:
        """Try to prove in the same way that no earlier rule takes any of a rule's cases."""
        if (fires := self._fires_locally(rule)) is None:
            return False
        return self.solver.scratch_sat().solve([self.matches(rule), -fires]) is False

    def _fires_locally(self, rule: RuleRef) -> Lit | None:
        literals = self._fires_by_tree(rule.decision.name) if self.is_large else None
        return literals[rule.position] if literals else None

    def _fires_unrivalled(self, rule: RuleRef) -> Lit | None:
        """Give the literal for being the only true rule, if a winner takes arithmetic to find."""
        circuit, (decision, position) = self.solver.circuit, rule
        if decision.policy not in ("min", "max") or circuit.is_exact(self.fires(rule)):
            return None
        matches = self.encoding.matches[decision.name]
        rivals = matches[:position] + matches[position + 1 : -1]
        return circuit.all([self.matches(rule), -circuit.any(rivals)])

    def witness(self, rule: RuleRef, *also: Lit, minimal: bool = True) -> SolverResult:
        """Find a case that the rule decides and that makes the literals in `also` true."""
        local, name = self._fires_locally(rule), rule.decision.name
        literals = [local or self.fires(rule), *also]

        def fires(case: Assignment) -> bool:
            ids = self.lowered.runner.fired(case, name)
            return rule.id in ids if rule.id else not ids

        sufficient = local or self._fires_unrivalled(rule)
        if sufficient and not minimal:
            case = self.solver.ordinary_case([sufficient, *also])
            if case is not None and fires(case):
                return SolverResult(case)
        return self.solver.find(literals, fires, minimal)

    def witness_with_outcome(self, rule: RuleRef, minimal: bool = True) -> SolverResult:
        """Find a case that the rule decides, and whose outcome is not missing."""
        name, policy = rule.decision.name, rule.decision.policy
        # Asking for an outcome brings in all its arithmetic, and a full case mostly has one.
        if self.is_large or policy == "sum" or self._fires_unrivalled(rule):
            case = self.witness(rule, minimal=False).case
            if case is not None and self.lowered.runner.values(case)[name] is not None:
                return SolverResult(case)
        return self.witness(rule, self.encoding.outcome(name).present, minimal=minimal)

    def shadowing_rules(self, rule: RuleRef, given: Sequence[Lit] = ()) -> tuple[str, ...]:
        """Name earlier rules that take every case of a rule that cannot fire with `given`.

        There are none if the rule's own condition cannot be true.
        """
        solver, (decision, position) = self.solver, rule
        misses = [-matches for matches in self.encoding.matches[decision.name][:position]]
        given, core = [self.matches(rule), *given], list(dict.fromkeys(misses))
        if solver.sat.solve([*given, *core]) is False:
            core = solver.sat.unsat_core(core)
        if len(core) <= _LARGEST_CORE_TO_MINIMISE:
            core = solver.fresh_sat().minimal_core(core, [*given, *solver.lemmas])
        return tuple(decision.rule_ids[misses.index(literal)] for literal in core)
