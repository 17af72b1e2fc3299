"""Suggests a condition that sharpens a rule, or a next rule, each with its text and its effect.

1. `goals/` says which rows to search, and what would be gained on each.
2. `search.py` finds significant subgroups of them, among the `attributes.py` that may be tested.
3. `editing.py` writes each into the text, and `effects.py` measures the result.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from rulegen.advice.attributes import testable_attributes
from rulegen.advice.cases import DecidedCases, find_rule
from rulegen.advice.editing import EditedText, with_condition, with_rule
from rulegen.advice.effects import JudgedRules, RuleFigures, headline_of
from rulegen.advice.goals.conditions import condition_goal
from rulegen.advice.goals.goal import NoSuggestion, SearchGoal
from rulegen.advice.goals.next_rules import next_rule_goals
from rulegen.advice.goals.training import TrainingCases
from rulegen.advice.options import SuggestOptions
from rulegen.advice.search import Subgroup, SubgroupSearch, in_stages
from rulegen.analysis.testing import Failure, failed_tests
from rulegen.learning.preparation.attributes import GatheredAttributes
from rulegen.learning.writing.scorecard import points_of
from rulegen.metrics.figures.favourable import usual_outcome
from rulegen.metrics.rows import Rows
from rulegen.model.book import RuleBook
from rulegen.model.columns import Mask
from rulegen.model.statements import Decision, Let, Monotonicity
from rulegen.plan.lower import lower
from rulegen.refitting.numbers import RuleText
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import percent
from rulegen.support.options import mention
from rulegen.tables.table import Table
from rulegen.targets.numpy.evaluate import evaluate

_MOST_SHARED = 0.5  # Distinct suggestions share at most this much of the cases that they move.
_NO_RULE = "The learner finds no further rule that would help by more than chance."
_NO_CONDITION = "The learner finds no further condition that would help by more than chance."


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
    before: RuleFigures
    after: RuleFigures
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
        self.cases = DecidedCases(rules.book, output, rows)
        self.holdout, aside = _set_aside(self.cases, rows, options)
        table = self.cases.table
        self._training = np.ones(len(table), bool) if aside is None else ~_among(table, aside)
        self._judged = Rows(table if aside is None else table.take(~self._training), plain)
        measured = self.cases.decision.measured
        self._smallest = (measured and measured.smallest) or 0

    def suggestions(self) -> Iterator[Suggestion]:
        """Yield distinct suggestions, the best first, or raise `NoSuggestion`."""
        cases, goals = self.cases, self._goals()
        gathered = testable_attributes(cases, self._training, self._ignore, self.holdout)
        if not gathered.attributes:
            raise NoSuggestion("There is no column left that a rule could test.")
        searches = [SubgroupSearch(goal, gathered.attributes, cases.weights) for goal in goals]
        moved: list[Mask] = []
        reason = _NO_RULE if self._at is None else _NO_CONDITION
        # Flagging more, or less, is a choice between two classes. Elsewhere it is only a loss.
        has_two_classes = len(cases.output.type.outcomes) == 2
        for subgroups in in_stages(searches):
            may_trade_off = has_two_classes and not moved
            for subgroup in subgroups:
                taken = _rows_of(subgroup, gathered)
                rows = taken if self._at is None else subgroup.goal.rows & ~taken
                is_alike = any(_shared(rows, other) > _MOST_SHARED for other in moved)
                if is_alike or (subgroup.is_trade_off and not may_trade_off):
                    continue
                try:
                    yield self._suggestion(subgroup, taken, gathered.book)
                except NoSuggestion as refusal:
                    reason = str(refusal)
                    continue
                moved.append(rows)
                may_trade_off &= subgroup.is_trade_off
        if not moved:
            raise NoSuggestion(reason)

    def _goals(self) -> list[SearchGoal]:
        cases = self.cases
        if cases.target().name is None:
            raise NoSuggestion(
                f"There is nothing to learn from: the table has no labels for `{cases.output.name}`"
                f"; say what happened to a case with {mention('event')}"
                f"; or name the labels with {mention('label')}"
            )
        breakdown = self._before.metrics.breakdown
        usual = usual_outcome(breakdown) if breakdown.by_outcome else None
        training = TrainingCases(cases, self._training, usual)
        if self._at is None:
            return next_rule_goals(training)
        return [condition_goal(training, self._at)]

    def _suggestion(self, subgroup: Subgroup, taken: Mask, declaring: RuleBook) -> Suggestion:
        """Write a subgroup into the file and measure that, unless the file rules it out."""
        if self.cases.weights[taken].sum() < self._smallest:
            raise NoSuggestion("What was found has fewer cases than these rules were learned for.")
        edit = self._edit(subgroup, taken, declaring)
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
        if (budget := self.cases.goal.budget) and after.figures.get("flagged", 0) > budget:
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

    def _edit(self, subgroup: Subgroup, taken: Mask, declaring: RuleBook) -> EditedText:
        rules, decision, goal = self._rules, self.cases.decision, subgroup.goal
        try:
            if self._at is not None:
                return with_condition(rules, decision, self._at, subgroup.condition, declaring)
            assert goal.outcomes is not None
            outcomes = goal.outcomes(taken)
            return with_rule(rules, decision, subgroup.condition, outcomes, goal.default, declaring)
        except RulegenError as error:  # A new input's name may clash with a value in the file.
            why = error.problems[0].message
            raise NoSuggestion(f"What was found cannot be written in this file: {why}.") from None

    def _judge(self, book: RuleBook) -> JudgedRules:
        output = book.output(self.cases.output.name)
        assert output is not None
        return JudgedRules(DecidedCases(book, output, self._judged), self._judged)

    @cached_property
    def _before(self) -> JudgedRules:
        return self._judge(self._rules.book)

    @cached_property
    def _failing(self) -> set[int]:
        return {_place(each, self._rules.book) for each in failed_tests(self._rules.book)}


def _rows_of(subgroup: Subgroup, gathered: GatheredAttributes) -> Mask:
    """Mark the rows of its goal that meet a subgroup's condition."""
    book = RuleBook((*gathered.book.statements, Let("", subgroup.condition)))
    truth = evaluate(lower(book, [""]), gathered.columns, len(subgroup.goal.rows)).columns[""]
    return np.asarray(subgroup.goal.rows & (truth == 1))


def _shared(one: Mask, other: Mask) -> float:
    """Give the share of the rows in either that are in both."""
    return float(np.count_nonzero(one & other) / (np.count_nonzero(one | other) or 1))


def _place(failure: Failure, book: RuleBook) -> int:
    return book.tests.index(failure.test)


def _set_aside(
    cases: DecidedCases, rows: Rows, options: SuggestOptions
) -> tuple[float | str | None, Table | None]:
    """Give the holdout that is asked for or recorded, and its rows, if there is one."""
    if options.holdout is not None:
        return options.holdout, replace(rows, options=options).pick((cases.book, cases.output))[0]
    found = rows.recorded_aside(cases.book, cases.output)
    return (found[1].holdout, found[0]) if found else (None, None)


def _among(table: Table, part: Table) -> Mask:
    """Mark the rows of a table that are also in another part of the same whole."""
    marks = np.zeros(len(part.parent or part), bool)
    marks[slice(None) if part.rows is None else part.rows] = True
    return marks if table.rows is None else marks[table.rows]
