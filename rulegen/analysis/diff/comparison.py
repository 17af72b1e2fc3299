"""Compares two versions of one decision over every possible case."""

from collections.abc import Container, Iterator
from dataclasses import replace
from functools import partial
from math import isclose
from typing import cast

from rulegen.analysis.diff.alignment import ShareEdit, share_edits
from rulegen.analysis.diff.changes import Change, Changes, DefinitionEdit, Side
from rulegen.analysis.explain import rule_text
from rulegen.language.printer import print_statement
from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision, Definition, Input, Let, defines, reads
from rulegen.model.types import Value
from rulegen.plan.steps import NO_RULE
from rulegen.solver.circuit import FALSE, TRUE, Lit
from rulegen.solver.domains import input_key, is_all_listed
from rulegen.solver.encoding import Encoding
from rulegen.solver.lowered_book import LoweredBook
from rulegen.solver.reachability import id_at
from rulegen.solver.solver import Assignment, Solver
from rulegen.solver.symbolic import Symbolic, constant
from rulegen.support.rounding import ROUNDING_ERROR

_MOST_MOVES = 100
_MOST_NEWLY_ABOVE = 200
_NO_SUCH_RULE = "no such rule"


class DecisionVersion:
    """Holds one file's version of a decision's output, for the solver and the evaluator."""

    def __init__(self, lowered: LoweredBook, encoding: Encoding, decision: Decision) -> None:
        self.book, self.encoding, self.decision = lowered.book, encoding, decision
        self.outcome = encoding.outcome(decision.name)
        fires = encoding.fires[decision.name]
        self.fires = {id_at(decision, at): literal for at, literal in enumerate(fires)}
        self._lowered, self._runner = lowered, lowered.runner
        written = cast(Decision, self.book.definition(decision.name))  # with all its outputs
        self._rules = dict(zip(written.rule_ids, written.rules, strict=True))
        self._last: tuple[Assignment, Side] | None = None

    def option(self, position: int) -> Symbolic:
        return self.encoding.option(self.decision.name, position)

    def result(self, case: Assignment) -> Side:
        """Decide a case with the evaluator. Of several rules that fire, it names the first."""
        if self._last is None or self._last[0] is not case:  # one is confirmed, then recorded
            ids = self._runner.fired(case, self.decision.name)
            self._last = case, self.side(case, ids[0] if ids else None)
        return self._last[1]

    def side(self, case: Assignment, id: str | None, no_rule: str = NO_RULE) -> Side:
        outcome = self._runner.values(case)[self.decision.name]
        if id is None:
            return Side(outcome, None, no_rule)
        return Side(outcome, id, rule_text(id, replace(self._rules[id], evidence=None), self.book))

    def behind(self, id: str | None) -> list[str]:
        """Name all that is read, directly or not, by the rules that bear on this one."""
        decision, rules = self.decision, self.decision.rules
        if id is not None and decision.policy not in ("min", "max") and id != "else":
            at = decision.rule_ids.index(id)
            rules = rules[at if decision.collects else 0 : at + 1]
        read = reads(replace(decision, rules=rules))
        return [defines(each)[0].name for each in self.book.needed_for(n.name for n in read)]

    def values(self, definition: Definition, case: Assignment) -> list[Value]:
        """Work out what a statement defines, for a case."""
        names = defines(definition)
        values = self._lowered.runner_of(names).values(case)
        return [values[str(name)] for name in names]


def compare(solver: Solver, old: DecisionVersion, new: DecisionVersion, limit: int) -> Changes:
    """Find the kinds of case for which the versions give different outcomes."""
    comparison = _ChangeFinder(solver, old, new)
    if old.decision.collects or new.decision.collects:
        return comparison.changed_shares(limit)
    return comparison.changes(limit)


class _ChangeFinder:
    """Asks the solver for the kinds of case that two versions of a decision treat differently."""

    def __init__(self, solver: Solver, old: DecisionVersion, new: DecisionVersion) -> None:
        self._solver = solver
        self._old, self._new = old, new
        self._is_retyped = len({input_key("", v.decision.attribute.type) for v in (old, new)}) > 1
        self._kinds: list[Change] = []
        self._moves: dict[tuple[Value, Value], Lit] = {}

    def changes(self, most_kinds: int) -> Changes:
        solver, old, new = self._solver, self._old, self._new
        # Calculated outcomes are compared a rule at a time, or each would meet all the others.
        is_by_rule = not (self._is_retyped or (old.outcome.is_finite and new.outcome.is_finite))
        differs = TRUE if is_by_rule and old.outcome != new.outcome else self._differs()
        undecided: list[str | None] = []
        for at, (id, fires) in self._affected_rules() if differs != FALSE else ():
            own = -solver.symbolic.same(old.option(at), new.outcome) if is_by_rule else differs
            wanted = [fires, own]
            while solver.sat.solve(wanted) is not False:
                if len(self._kinds) == most_kinds:
                    self._add_other_moves()
                    return Changes(tuple(self._kinds), False, tuple(undecided))
                case, is_decided = solver.find(wanted, partial(self._confirm, [id]))
                if case is None:
                    undecided += [] if is_decided else [id]
                    break
                wanted.append(-new.fires[self._record(case).new.rule])
        return Changes(tuple(self._kinds), True, tuple(undecided))

    def _affected_rules(self) -> Iterator[tuple[int, tuple[str | None, Lit]]]:
        """Yield each old rule that may lose cases: its position, its id, and when it fires.

        A rule that the new file has too can lose them only to rules that are newly above it.
        """
        old, new, solver = self._old, self._new, self._solver
        if not (old.decision.stops_at_first and new.decision.stops_at_first) or self._is_retyped:
            yield from enumerate(old.fires.items())
            return
        was, now = (each.encoding.matches[each.decision.name] for each in (old, new))
        positions = {matches: at for at, matches in reversed(list(enumerate(now)))}
        passed: set[Lit] = set()
        newly_above: dict[Lit, None] = {}
        end = 0  # of the new rules that have been looked at
        for at, (id, fires) in enumerate(old.fires.items()):
            twin = positions.get(was[at])
            is_kept = twin is not None and twin - end + len(newly_above) <= _MOST_NEWLY_ABOVE
            if twin is not None and is_kept:
                newly_above |= dict.fromkeys(m for m in now[end:twin] if m not in passed)
                end = max(end, twin)
                is_kept = old.option(at) == new.option(twin)
            passed.add(was[at])
            newly_above.pop(was[at], None)
            is_taken = solver.circuit.any(newly_above) if is_kept else TRUE
            if not is_kept or solver.scratch_sat().solve([was[at], is_taken]) is not False:
                yield at, (id, fires)

    def changed_shares(self, most_kinds: int) -> Changes:
        """Compare a `sum` or `all`, in which a kind is the cases that one rule's edit changes."""
        solver, old, new = self._solver, self._old, self._new
        edits = [ShareEdit(None, None, self._differs())]
        if old.decision.policy == new.decision.policy:
            edits = share_edits(solver, old.encoding, new.encoding, old.decision, new.decision)
        undecided: list[str | None] = []
        for was, now, differs in edits:
            # An example is plainest where no other edit shows.
            alone = [-other.differs for other in edits if other.differs != differs]
            case = solver.find([differs, *alone], self._is_changed).case if alone else None
            case, is_decided = (case, True) if case else solver.find([differs], self._is_changed)
            if case is None:
                undecided += [] if is_decided else [was or now]
                continue
            if len(self._kinds) == most_kinds:
                return Changes(tuple(self._kinds), False, tuple(undecided))
            sides = old.side(case, was, _NO_SUCH_RULE), new.side(case, now, _NO_SUCH_RULE)
            self._add(case, *(sides if was or now else (old.result(case), new.result(case))))
        return Changes(tuple(self._kinds), True, tuple(undecided))

    def _is_changed(self, case: Assignment) -> bool:
        try:
            old, new = self._old.result(case).outcome, self._new.result(case).outcome
        except ValueError:  # one file cannot read what the other takes for a retyped input
            return False
        if self._old.decision.collects and isinstance(old, float) and isinstance(new, float):
            return not isclose(old, new, rel_tol=ROUNDING_ERROR)  # the order of adding is no change
        return old != new or type(old) is not type(new)

    def _add_other_moves(self) -> None:
        """Add an example for each pair of outcomes that a list which was cut short lacks."""
        while self._new.decision.type.outcomes and len(self._moves) < _MOST_MOVES:
            wanted = [self._differs(), *(-move for move in self._moves.values())]
            case, _ = self._solver.find(wanted, partial(self._confirm, self._old.fires))
            if case is None:
                return
            self._record(case)

    def _differs(self) -> Lit:
        old, new = self._old, self._new
        if self._is_retyped:
            return self._solver.circuit.any([old.outcome.present, new.outcome.present])
        return -self._solver.symbolic.same(old.outcome, new.outcome)

    def _confirm(self, old_rules: Container[str | None], case: Assignment) -> bool:
        if not self._is_changed(case):
            return False
        old, new = self._old.result(case).rule, self._new.result(case).rule
        return old in old_rules and all((old, new) != (k.old.rule, k.new.rule) for k in self._kinds)

    def _edits(self, old: Side, new: Side, case: Assignment) -> tuple[DefinitionEdit, ...]:
        """Find the edited statements above the decision that give the example another value."""
        edits = []
        for name in dict.fromkeys([*self._old.behind(old.rule), *self._new.behind(new.rule)]):
            was, now = self._old.book.definition(name), self._new.book.definition(name)
            if was is None or now is None or was == now:
                continue
            if self._old.values(was, case) != self._new.values(now, case):
                lines = (_line(was, self._old.book), _line(now, self._new.book))
                edits.append(DefinitionEdit(defines(now)[0].name, *lines))
        return tuple(edits)

    def _add(self, case: Assignment, old: Side, new: Side) -> None:
        is_listed = is_all_listed(case, self._old.book) or is_all_listed(case, self._new.book)
        self._kinds.append(Change(old, new, case, is_listed, self._edits(old, new, case)))

    def _record(self, case: Assignment) -> Change:
        old, new, same = self._old.result(case), self._new.result(case), self._solver.symbolic.same
        self._add(case, old, new)
        ends = [(self._old.outcome, old.outcome), (self._new.outcome, new.outcome)]
        self._moves[old.outcome, new.outcome] = self._solver.circuit.all(
            same(symbol, constant(value)) for symbol, value in ends
        )
        return self._kinds[-1]


def _line(definition: Definition, book: RuleBook) -> str | None:
    """Print a statement, if it takes only one line."""
    return print_statement(definition, book) if isinstance(definition, Let | Input) else None
