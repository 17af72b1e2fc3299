"""Suggests a condition that sharpens a rule, or a next rule, each with its text and its effect.

1. `goals.py` says which rows to search, and what would be gained on each.
2. `search.py` finds significant subgroups of them, among the `attributes.py` that may be tested.
3. `editing.py` writes each into the text, and `effects.py` measures the result.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from rulegen.advice.attributes import testable_attributes
from rulegen.advice.cases import Cases, find_rule
from rulegen.advice.editing import EditedText, with_condition, with_rule
from rulegen.advice.effects import Effect, JudgedRules, headline_of
from rulegen.advice.goals import GoalFinder, NoSuggestion
from rulegen.advice.options import SuggestOptions
from rulegen.advice.search import BARS, Subgroup, SubgroupSearch
from rulegen.analysis.testing import Failure, failed_tests
from rulegen.learning.writing.scorecard import points_of
from rulegen.metrics.figures.favourable import usual_outcome
from rulegen.metrics.rows import Rows
from rulegen.model.book import RuleBook
from rulegen.model.columns import Mask
from rulegen.model.record import holdout_of
from rulegen.model.statements import Decision, Goal, Monotonicity
from rulegen.refitting.numbers import RuleText
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import percent
from rulegen.support.options import mention
from rulegen.tables.table import Table

_MOST_SHARED = (
    0.5  # Two suggestions are distinct if they share at most this much of what they move.
)


@dataclass(frozen=True)
class Suggestion:
    """Holds the whole `text` of the file with one edit, and says what is `added` to which `rule`.

    For a new rule, `before` is of the cases that it draws on: those of `else`, or all in a sum.
    `measure` names what the rates are of, and `headline` the figure that the edit is judged by.
    """

    text: str
    added: str
    rule: str
    measure: str | None
    headline: str | None
    before: Effect
    after: Effect
    warning: str | None


@dataclass(frozen=True)
class Suggestions:
    """Holds the suggestions, the best first, or else the `reason` why there are none.

    If they are `is_held_out`, their effects are on rows that they were not learned from.
    """

    decision: str
    suggestions: tuple[Suggestion, ...]
    reason: str | None
    is_held_out: bool
    measure: str | None
    is_mean: bool


def suggest(rules: RuleText, options: SuggestOptions) -> Suggestions:
    """Suggest conditions for the rule that the options name or, for `else` or none, next rules."""
    output, at = find_rule(rules.book, options)
    if at is not None and output.rules[at].condition is None:
        at = None
    if at is None and options.decision is None:
        output = points_of(rules.book, output.name) or output
    adviser = _Adviser(rules, output, at, options)
    found: tuple[Suggestion, ...] = ()
    reason = None
    try:
        found = tuple(islice(adviser.suggestions(), options.limit))
    except NoSuggestion as none:
        reason = str(none)
    target = adviser.cases.target(adviser.cases.outcome_of(at))
    is_held_out = adviser.holdout is not None
    return Suggestions(output.name, found, reason, is_held_out, target.name, target.is_mean)


class _Adviser:
    """Learns on the training rows, and judges on the others, or on the same if there are none."""

    def __init__(
        self, rules: RuleText, output: Decision, at: int | None, options: SuggestOptions
    ) -> None:
        self._rules, self._at, self._ignore = rules, at, options.ignore
        plain = copy(options)
        plain.holdout = None
        rows = Rows.read(rules.book, options.data, plain)
        self.cases = Cases(rules.book, output, rows)
        self.holdout, aside = _set_aside(self.cases, rows, options)
        self._training = np.ones(len(self.cases.table), bool)
        if self.holdout is not None:
            self._training = ~_among(self.cases.table, aside)
        self._judged = Rows(aside, plain)
        measured = self.cases.decision.measured
        self._goal = measured.goal if measured else Goal()
        self._smallest = (measured and measured.smallest) or 0

    def suggestions(self) -> Iterator[Suggestion]:
        """Yield distinct suggestions, the best first, or raise `NoSuggestion`."""
        cases = self.cases
        if cases.target().name is None:
            raise NoSuggestion(
                f"There is nothing to learn from: the table has no labels for `{cases.output.name}`"
                f", so name them with {mention('label')}, or an event with {mention('event')}."
            )
        breakdown = self._before.metrics.breakdown
        usual = usual_outcome(breakdown) if breakdown.by_outcome else None
        finder = GoalFinder(cases, self._training, usual)
        goals = finder.next_rules() if self._at is None else [finder.sharpening(self._at)]
        gathered = testable_attributes(cases, self._training, self._ignore, self.holdout)
        if not gathered.attributes:
            raise NoSuggestion("There is no column left that a rule could test.")
        searches = [SubgroupSearch(goal, gathered.attributes, cases.weights) for goal in goals]
        moved: list[Mask] = []
        reason = (
            "No further rule would take cases that differ from the others by more than chance."
            if self._at is None
            else "No further condition parts this rule's cases by more than chance."
        )
        # Flagging more, or less, is a choice between two classes. Among more it is only a loss.
        may_trade_off = len(cases.output.type.outcomes) == 2
        for subgroup in self._subgroups(searches):
            rows = subgroup.rows if self._at is None else subgroup.goal.rows & ~subgroup.rows
            if subgroup.is_trade_off and not may_trade_off:
                continue
            if any((rows & other).sum() > _MOST_SHARED * (rows | other).sum() for other in moved):
                continue
            try:
                suggestion = self._suggestion(subgroup, gathered.book)
            except NoSuggestion as refusal:
                reason = str(refusal)
                continue
            moved.append(rows)
            may_trade_off &= subgroup.is_trade_off
            yield suggestion
        if not moved:
            raise NoSuggestion(reason)

    def _subgroups(self, searches: Sequence[SubgroupSearch]) -> Iterator[Subgroup]:
        """Yield the subgroups that gain by the labels, and then those at each bar in turn."""
        yield from _best_first(each for search in searches for each in search.by_labels())
        for bar in BARS:
            yield from _best_first(each for search in searches for each in search.by_values(bar))

    def _suggestion(self, subgroup: Subgroup, declaring: RuleBook) -> Suggestion:
        """Write a subgroup into the file and measure that, unless the file rules it out."""
        if self.cases.weights[subgroup.rows].sum() < self._smallest:
            raise NoSuggestion("What was found has fewer cases than these rules were learned for.")
        edit = self._edit(subgroup, declaring)
        book = edit.rules.book
        broken = [each for each in failed_tests(book) if _place(each, book) not in self._failing]
        for each in broken:
            if isinstance(each.test, Monotonicity):
                raise NoSuggestion(f"What was found would break `test {each.text}`.")
        before, after = self._before, self._judge(book)
        headline, outcome = headline_of(before, after), after.cases.outcome_of(edit.at)
        warnings = [f"It would break `test {each.text}`." for each in broken[:1]]
        if subgroup.is_trade_off:
            warnings.append(f"It gives up some {headline} on the training rows.")
        if (budget := self._goal.budget) and after.figures.get("flagged", 0) > budget:
            warnings.append(f"The rules would flag more than their budget of {percent(budget)}.")
        decision, was = self.cases.decision, self._at
        if was is None and not decision.collects and decision.rule_ids[-1:] == ("else",):
            was = len(decision.rules) - 1
        return Suggestion(
            edit.rules.text,
            edit.added,
            after.cases.decision.rule_ids[edit.at],
            after.cases.target(outcome).name,
            headline,
            before.effect(was, outcome, headline),
            after.effect(edit.at, outcome, headline),
            " ".join(warnings) or None,
        )

    def _edit(self, subgroup: Subgroup, declaring: RuleBook) -> EditedText:
        rules, decision, goal = self._rules, self.cases.decision, subgroup.goal
        try:
            if self._at is not None:
                return with_condition(rules, decision, self._at, subgroup.condition, declaring)
            assert goal.outcomes is not None
            outcomes = goal.outcomes(subgroup.rows)
            return with_rule(rules, decision, subgroup.condition, outcomes, goal.default, declaring)
        except RulegenError as error:  # A new input's name may clash with a value in the file.
            why = error.problems[0].message
            raise NoSuggestion(f"What was found cannot be written in this file: {why}.") from None

    def _judge(self, book: RuleBook) -> JudgedRules:
        output = book.output(self.cases.output.name)
        assert output is not None
        return JudgedRules(Cases(book, output, self._judged), self._judged)

    @cached_property
    def _before(self) -> JudgedRules:
        return self._judge(self._rules.book)

    @cached_property
    def _failing(self) -> set[int]:
        return {_place(each, self._rules.book) for each in failed_tests(self._rules.book)}


def _best_first(subgroups: Iterable[Subgroup]) -> list[Subgroup]:
    return sorted(subgroups, key=lambda each: (each.is_trade_off, -each.gain))


def _place(failure: Failure, book: RuleBook) -> int:
    return book.tests.index(failure.test)


def _set_aside(
    cases: Cases, rows: Rows, options: SuggestOptions
) -> tuple[float | str | None, Table]:
    """Give the holdout that is asked for or recorded, and its rows, or else None and every row."""
    version = cases.book, cases.output
    if options.holdout is not None:
        return options.holdout, replace(rows, options=options).pick(version)[0]
    if recorded := holdout_of(cases.decision):
        options = copy(options)
        options.holdout = recorded.condition or recorded.share
        with suppress(RulegenError):  # This table lacks its columns, or it takes no row or all.
            aside = replace(rows, options=options).pick(version)[0]
            if len(aside) < len(rows.table):
                return options.holdout, aside
    return None, rows.table


def _among(table: Table, part: Table) -> Mask:
    """Mark the rows of a table that are also in another part of the same whole."""
    marks = np.zeros(len(part.parent or part), bool)
    marks[slice(None) if part.rows is None else part.rows] = True
    return marks if table.rows is None else marks[table.rows]
