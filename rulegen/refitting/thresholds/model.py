"""Treats a decision as a model whose parameters are its thresholds."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from functools import cached_property

import numpy as np

from rulegen.language.parser import parse
from rulegen.language.rewrite import edited
from rulegen.model.columns import Indices, Mask, Numbers
from rulegen.model.expressions import Expression
from rulegen.model.statements import Decision
from rulegen.model.types import Type
from rulegen.plan.lower import lower
from rulegen.refitting.cases import LabelledCases
from rulegen.refitting.decided import Decided
from rulegen.refitting.numbers import Place, RuleText, WrittenNumber
from rulegen.refitting.thresholds.conditions import run_with
from rulegen.refitting.thresholds.edges import LARGEST, Edge, edges_of, ordered_pairs
from rulegen.refitting.thresholds.runners import Change, runner_for
from rulegen.support.garbage import gc_paused

# A cut this near a value, as a share of its size, is taken to be on it, as it is on paper.
ON_PAPER = 1e-12


class Subject:
    """Holds an expression that thresholds test, its value in each case, and its free edges."""

    def __init__(self, expression: Expression, values: Numbers, edges: list[int]) -> None:
        self.expression, self.values, self.edges = expression, values, edges
        order = np.argsort(values, kind="stable")  # blanks come last
        self.ranks = np.argsort(order)
        self.known = values[order[: np.count_nonzero(~np.isnan(values))]]

    @property
    def type(self) -> Type:
        return self.expression.type

    @cached_property
    def is_whole(self) -> bool:
        return not (self.known % 1).any()

    def rows_below(self, cuts: Numbers | float, edge: Edge, on_paper: bool = True) -> Indices:
        """Count the rows that an edge would have on its lower side at each of the `cuts`."""
        nudge = ON_PAPER * np.abs(cuts) * (on_paper and not self.type.is_temporal)
        if edge.lead.goes_below:
            return np.searchsorted(self.known, cuts + nudge, side="right")
        return np.searchsorted(self.known, cuts - nudge, side="left")


class ThresholdModel:
    """Holds a copy of the rules in which each threshold is an input, so that any can be tried.

    A *setting* is a vector with a value for each of the `edges`, and `written` is the file's own.
    """

    @gc_paused()
    def __init__(
        self,
        rules: RuleText,
        decision: Decision,
        cases: LabelledCases,
        names: Collection[str],
        frozen: Container[Place],
    ) -> None:
        """Make parameters of the thresholds in the `let`s and decisions that are in `names`."""
        self._rules, self.decision, self.cases = rules, decision, cases
        thresholds = [each for each in rules.thresholds if each.place.name in names]
        by_subject = defaultdict(list)
        for each in thresholds:
            by_subject[each.subject].append(each)
        lets = {subject: f"refitted subject {at}" for at, subject in enumerate(by_subject)}
        spans = {subject: own[-1].subject_span for subject, own in by_subject.items()}
        # Thresholds that always move together share an input, so a repeated test is run once.
        self._inputs = {
            each.span: f"threshold {each.value} of {lets[subject]} {each.place in frozen}"
            for subject, own in by_subject.items()
            for each in own
        }
        # Tests give their inputs by position, and a `version` line must come first.
        dropped = (each.span for each in (*rules.book.tests, rules.book.version) if each)
        edits = [(span, f" `{name}` ") for span, name in self._inputs.items()]
        types = {self._inputs[each.span]: each.subject.type.kind for each in thresholds}
        lines = [
            *(f"input `{name}`: {kind}" for name, kind in types.items()),
            edited(rules.text, [*edits, *((s, "") for s in dropped if s)]).lstrip("\ufeff"),
            *(f"let `{lets[s]}` = {rules.text[slice(*span)]}" for s, span in spans.items()),
        ]
        book = parse("\n".join(lines))
        given = {self._inputs[each.span]: each.value for each in thresholds}
        values = run_with(lower(book, lets.values()), cases, given).columns
        self.edges: list[Edge] = []
        self.subjects: list[Subject] = []
        for expression, name in lets.items():
            column = np.asarray(values[name], dtype=float).clip(-LARGEST, LARGEST)
            edges = edges_of(by_subject[expression], column, frozen)
            free = [at for at, edge in enumerate(edges, len(self.edges)) if not edge.is_fixed]
            self.edges += edges
            if free and np.fmin.reduce(column) < np.fmax.reduce(column):
                self.subjects.append(Subject(expression, column, free))
        self.written = np.array([edge.lead.value for edge in self.edges])
        pairs = sorted(ordered_pairs(rules.book, self.edges))
        self._lower, self._higher = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
        self._runner, self._setting = runner_for(book, decision.name, cases, given), self.written

    def run(self, setting: Numbers) -> Decided:
        """Evaluate the decision on the cases, with the thresholds of a setting."""
        self._change_to(setting)
        return self._runner.decided()

    def text_at(self, setting: Numbers) -> RuleText:
        """Give the file with a setting written into it."""
        return self._rules.with_values(dict(self._numbers(setting, self.written)))

    def _change_to(self, setting: Numbers) -> Change:
        numbers = self._numbers(setting, self._setting)
        change = self._runner.update({self._inputs[each.span]: value for each, value in numbers})
        self._setting = setting.copy()
        return change

    def _numbers(self, setting: Numbers, old: Numbers) -> Iterator[tuple[WrittenNumber, float]]:
        """Give the value in a setting of each threshold whose edge is not where it was."""
        for at in np.flatnonzero(setting != old).tolist():
            yield from self.edges[at].values_at(float(setting[at]))

    def limits(
        self, setting: Numbers, edge: int, moving: Sequence[int] = ()
    ) -> tuple[float, float]:
        """Give the values that an edge must stay between, those of `moving` edges aside."""
        below = np.setdiff1d(self._lower[self._higher == edge], moving).astype(np.intp)
        above = np.setdiff1d(self._higher[self._lower == edge], moving).astype(np.intp)
        return setting[below].max(initial=-np.inf), setting[above].min(initial=np.inf)

    def is_in_order(self, setting: Numbers) -> bool:
        return bool((setting[self._lower] < setting[self._higher]).all())

    def steps(self, setting: Numbers, subject: Subject, edges: Sequence[int]) -> Iterator[Change]:
        """Change from a setting to every case lying below all `edges`, then above each in turn.

        The model must run nothing else until the last step has been taken.
        """
        low, high = subject.known[[0, -1]]
        margin = 2 + high - low + (0 if subject.type.is_temporal else abs(low) + abs(high))
        self._change_to(forced := setting.copy())
        for moved, value in [(edges, high + margin), *(([e], low - margin) for e in edges)]:
            forced[list(moved)] = value
            yield self._change_to(forced)

    def rules_used(self, found: Decided) -> Mask:
        count = len(self.decision.rules)
        return np.bincount(found.firings().rules, minlength=count)[:count] > 0
