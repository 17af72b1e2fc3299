"""Treats a decision as a model whose parameters are its thresholds."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from rulegen.language.parser import parse
from rulegen.language.rewrite import edited
from rulegen.model.columns import Column, Indices, Mask, Numbers
from rulegen.model.expressions import Expression
from rulegen.model.statements import Decision
from rulegen.model.types import Type
from rulegen.plan.lower import lower
from rulegen.refitting.cases import LabelledCases
from rulegen.refitting.numbers import Place, RuleText, WrittenNumber
from rulegen.refitting.thresholds.edges import LARGEST, Edge, edges_of, ordered_pairs
from rulegen.targets.numpy.evaluate import Evaluation, evaluate

# A cut this near a value, as a share of its size, is taken to be on it, as it is on paper.
ON_PAPER = 1e-12


class Subject:
    """Holds an expression that thresholds test, its value in each case, and its free edges."""

    def __init__(self, expression: Expression, values: Numbers, edges: list[int]) -> None:
        self.expression, self.values, self.edges = expression, values, edges
        self.order = np.argsort(values, kind="stable")  # blanks come last
        self.known = values[self.order[: np.count_nonzero(~np.isnan(values))]]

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
        self._inputs = {each.span: f"refitted threshold {each.span.start}" for each in thresholds}
        spans = {each.subject: each.subject_span for each in thresholds}
        lets = {subject: f"refitted subject {at}" for at, subject in enumerate(spans)}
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
        self._plan = lower(book, [decision.name])
        given = self._columns((each, each.value) for each in thresholds)
        values = evaluate(lower(book, lets.values()), given, len(cases)).columns
        self.edges: list[Edge] = []
        self.subjects: list[Subject] = []
        for expression, name in lets.items():
            column = np.asarray(values[name], dtype=float).clip(-LARGEST, LARGEST)
            own = [each for each in thresholds if each.subject == expression]
            edges = edges_of(own, column, frozen)
            free = [at for at, edge in enumerate(edges, len(self.edges)) if not edge.is_fixed]
            self.edges += edges
            if free and np.fmin.reduce(column) < np.fmax.reduce(column):
                self.subjects.append(Subject(expression, column, free))
        self.written = np.array([edge.lead.value for edge in self.edges])
        pairs = sorted(ordered_pairs(rules.book, self.edges))
        self._lower, self._higher = np.array(pairs, dtype=np.intp).reshape(-1, 2).T

    def run(self, setting: Numbers) -> Evaluation:
        """Evaluate the decision on the cases, with the thresholds of a setting."""
        return evaluate(self._plan, self._columns(self._numbers(setting)), len(self.cases))

    def text_at(self, setting: Numbers) -> RuleText:
        """Give the file with a setting written into it."""
        return self._rules.with_values(dict(self._numbers(setting)))

    def _numbers(self, setting: Numbers) -> Iterator[tuple[WrittenNumber, float]]:
        """Give the value that each threshold has in a setting."""
        for edge, value in zip(self.edges, setting.tolist(), strict=True):
            yield from edge.values_at(value)

    def firings(self, found: Evaluation) -> tuple[Indices, Indices]:
        """Pair each row with each rule that fires on it. One past the last rule stands for none."""
        if not self.decision.collects:
            return np.arange(len(self.cases)), found.fired(self.decision.name).astype(np.intp)
        rules, rows = np.nonzero(np.array(list(found.matched(self.decision.name))))
        return rows, rules

    def limits(
        self, setting: Numbers, edge: int, moving: Sequence[int] = ()
    ) -> tuple[float, float]:
        """Give the values that an edge must stay between, those of `moving` edges aside."""
        below = np.setdiff1d(self._lower[self._higher == edge], moving).astype(np.intp)
        above = np.setdiff1d(self._higher[self._lower == edge], moving).astype(np.intp)
        return setting[below].max(initial=-np.inf), setting[above].min(initial=np.inf)

    def is_in_order(self, setting: Numbers) -> bool:
        return bool((setting[self._lower] < setting[self._higher]).all())

    def states(
        self, setting: Numbers, subject: Subject, edges: Sequence[int]
    ) -> Iterator[Evaluation]:
        """Run the cases as if each lay below all the `edges`, then above the first, and so on."""
        low, high = subject.known[[0, -1]]
        margin = 2 + high - low + (0 if subject.type.is_temporal else abs(low) + abs(high))
        forced = setting.copy()
        forced[list(edges)] = high + margin
        yield self.run(forced)
        for edge in edges:
            forced[edge] = low - margin
            yield self.run(forced)

    def rules_used(self, found: Evaluation) -> Mask:
        count = len(self.decision.rules)
        return np.bincount(self.firings(found)[1], minlength=count)[:count] > 0

    def _columns(self, numbers: Iterable[tuple[WrittenNumber, float]]) -> dict[str, Column]:
        rows = len(self.cases)
        own = {self._inputs[each.span]: np.full(rows, value) for each, value in numbers}
        return {**self.cases.inputs, **own}
