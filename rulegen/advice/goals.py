"""Says what a new condition or a new rule should look for, for each kind of decision."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import sqrt
from typing import NamedTuple

import numpy as np

from rulegen.advice.cases import Cases, Target
from rulegen.learning.regression import Objective, fit_points, logistic
from rulegen.metrics.counting.counts import effective_size
from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, Indices, Mask, Numbers, Texts
from rulegen.model.expressions import FALSE, Constant, Expression, number
from rulegen.model.statements import Goal
from rulegen.model.types import Value, listed
from rulegen.support.rounding import roundest
from rulegen.tables.run import run

Outcomes = tuple[Expression, ...]

_MOST_OUTCOMES = 4  # A next rule is sought for at most this many outcomes.
_CLEAR = 3.0  # A difference of so many standard errors shows which way an outcome leans.
_CALIBRATION_ROWS = 50_000


class NoSuggestion(Exception):
    """Ends the search for suggestions, with a sentence that says why there are none."""


class SearchGoal(NamedTuple):
    """Asks for the part of some `rows` in which the `values` are high.

    `gains` say how much better the decision is, by its labels, for each row that the rule takes.
    A new rule gives the `outcomes` that suit its training rows, and may need an `else`, `default`.
    """

    rows: Mask
    values: Numbers
    gains: Numbers | None = None
    outcomes: Callable[[Mask], Outcomes] | None = None
    default: Outcomes | None = None


class GoalFinder:
    """Makes goals from the `training` rows. `usual` is the outcome that expects no event."""

    def __init__(self, cases: Cases, training: Mask, usual: Value) -> None:
        self._cases, self._decision, self._usual = cases, cases.decision, usual
        self._target: Target = cases.target()
        self._training = training & ~np.isnan(self._target.values) & (cases.weights > 0)
        self._goal = self._decision.measured.goal if self._decision.measured else Goal()
        self._output = self._decision.outputs.index(cases.output)
        is_by_event = cases.sample.event is not None or self._goal.budget or self._goal.precision
        self._classes = None if is_by_event else cases.classes
        self._is_estimate = self._target is cases.label_target and self._target.is_mean

    def sharpening(self, at: int) -> SearchGoal:
        """Ask for the cases that a rule should keep."""
        cases, decision, y = self._cases, self._decision, self._target.values
        if decision.policy == "sum":
            raise NoSuggestion("The rules of a sum add up, so a further rule is suggested instead.")
        if decision.rules[at].is_always:
            raise NoSuggestion("This rule is meant to be always true.")
        rows = self._within(cases.taken_by(at), "This rule")
        if decision.collects:
            return SearchGoal(rows, y * self._lean(rows, self._training & ~rows, 1))
        rules = list(decision.rules)
        rules[at] = replace(rules[at], condition=FALSE)
        now, later = self._outcomes(cases.book), self._outcomes(cases.with_rules(rules))
        if np.array_equal(now[rows], later[rows]):
            raise NoSuggestion(
                "The other rules give this rule's cases the same outcome, "
                "so a further condition would change no decision."
            )
        if (classes := self._classes) is not None:
            is_right = (classes == now).astype(float)
            return SearchGoal(
                rows, is_right, self._costs(classes) * (is_right - (classes == later))
            )
        if self._is_estimate:
            later = np.where(np.isnan(later), self._mean(y, self._training), later)
            rows = self._within(rows & ~np.isnan(now), "This rule")
            sign = 1 if self._mean(now - later, rows) > 0 else -1
            return SearchGoal(rows, y * sign, (y - later) ** 2 - (y - now) ** 2)
        others = self._training & (now != now[rows.argmax()])
        return SearchGoal(rows, y * self._lean(rows, others, self._expected(cases.outcome_of(at))))

    def next_rules(self) -> list[SearchGoal]:
        """Ask for the cases that a further rule should take."""
        decision = self._decision
        if decision.policy == "sum":
            return self._terms()
        if decision.policy == "all":
            raise NoSuggestion(
                "A further rule of an `all` needs an outcome that only you can name."
            )
        if decision.policy != "first":
            raise NoSuggestion(
                f"A further rule of a `{decision.policy}` would also compete for the other "
                "rules' cases, so none is suggested."
            )
        has_else = decision.rule_ids[-1:] == ("else",)
        last = len(decision.rules) - 1 if has_else else None
        rows = self._within(self._cases.taken_by(last), "`else`")
        default = decision.rules[-1].outcomes if has_else else self._default(rows)
        if self._is_estimate:
            goals = self._segments(rows, default)
        elif self._classes is not None:
            goals = self._other_classes(rows, self._classes, default)
        else:
            goals = self._other_outcomes(rows, default)
        if not goals:
            raise NoSuggestion("There is no other outcome for a further rule to give.")
        return [goal._replace(default=None if has_else else default) for goal in goals]

    def _other_classes(self, rows: Mask, classes: Indices, default: Outcomes) -> list[SearchGoal]:
        """Ask, for each of the commonest other classes, where it is likelier than the default."""
        values, costs = self._cases.output.type.outcomes, self._costs(classes)
        is_right = classes == self._outcomes(self._cases.book)
        if (present := self._value(default)) in values:
            is_right = classes == values.index(present)
        sizes = np.bincount(classes[rows], (costs * self._cases.weights)[rows], len(values))
        known = {self._value(each): each for each in reversed(self._known_outcomes())}
        goals = []
        for code in np.argsort(-sizes, kind="stable").tolist():
            if sizes[code] and values[code] != present and values[code] in known:
                has_class = (classes == code).astype(float)
                outcomes = partial(_fixed, known[values[code]])
                goals.append(SearchGoal(rows, has_class, costs * (has_class - is_right), outcomes))
                if len(goals) == _MOST_OUTCOMES:
                    break
        return goals

    def _other_outcomes(self, rows: Mask, default: Outcomes) -> list[SearchGoal]:
        """Ask for more events, or fewer, if some outcome is for such cases."""
        decision, y = self._decision, self._target.values
        fired = run(self._cases.book, self._cases.table, [decision.name]).fired(decision.name)
        sides: dict[int, dict[Outcomes, float]] = {}
        for outcomes in self._known_outcomes():
            if outcomes[self._output] != default[self._output]:
                gives = np.array([*(rule.outcomes == outcomes for rule in decision.rules), False])
                own = self._training & gives[fired]
                sign = self._lean(own, rows, self._expected(self._value(outcomes)))
                sides.setdefault(sign, {})[outcomes] = self._mean(y, own) if own.any() else np.inf

        def nearest(rates: dict[Outcomes, float], taken: Mask) -> Outcomes:
            rate = self._mean(y, taken)
            return min(rates, key=lambda outcomes: abs(rates[outcomes] - rate))

        return [SearchGoal(rows, y * s, None, partial(nearest, own)) for s, own in sides.items()]

    def _segments(self, rows: Mask, default: Outcomes) -> list[SearchGoal]:
        """Ask for cases with a higher or a lower amount, which get their mean."""
        if not isinstance(default[self._output], Constant):
            raise NoSuggestion(
                "`else` calculates its amount, which a plain mean would not improve."
            )
        y = self._target.values
        return self._both_ways(rows, y, lambda taken: self._rounded_mean(y, taken), default)

    def _terms(self) -> list[SearchGoal]:
        """Ask for cases whose total is too high or too low, and the amount that corrects it."""
        y, totals = self._target.values, self._outcomes(self._cases.book)
        rows = self._within(~np.isnan(totals), "The sum")
        zeros = tuple(number(0) for _ in self._decision.outputs)
        if self._is_estimate:
            errors = y - totals
            return self._both_ways(rows, errors, partial(self._rounded_mean, errors), zeros)
        if self._target.is_mean:
            raise NoSuggestion("A sum needs labels, or an event, to be compared with.")
        slope, log_odds = self._calibrated(totals, rows)
        amounts = [self._value(rule.outcomes) for rule in self._decision.rules]
        is_whole = all(isinstance(each, float) and each.is_integer() for each in amounts)

        def points(taken: Mask) -> float:
            weights = self._cases.weights[taken]
            objective = Objective(y[taken], weights / weights.mean(), True, log_odds[taken])
            shift = float(fit_points(np.full((1, len(weights)), 2.0), objective)[0]) * 2 / slope
            rounded = roundest(shift, shift - abs(shift) / 10, shift + abs(shift) / 10)
            return (is_whole and float(round(rounded))) or rounded

        return self._both_ways(rows, y - logistic(log_odds), points, zeros)

    def _calibrated(self, totals: Numbers, rows: Mask) -> tuple[float, Numbers]:
        """Give what a point adds to the event's log odds, and each row's log odds by its total."""
        some = np.flatnonzero(rows)
        some = some[:: 1 + len(some) // _CALIBRATION_ROWS]
        y, weights = self._target.values, self._cases.weights[some]
        if not self._lean(rows & (y == 1), rows & (y == 0), 0, totals):
            raise NoSuggestion("The totals do not yet rank the event, so points have no scale.")
        middle, spread = totals[some].mean(), totals[some].std() or 1.0
        terms = np.array([np.ones(len(some)), (totals[some] - middle) / spread])
        base, slope = fit_points(terms, Objective(y[some], weights / weights.mean(), True))
        return slope / spread, base + slope * (totals - middle) / spread

    def _both_ways(
        self, rows: Mask, values: Numbers, amount: Callable[[Mask], float], others: Outcomes
    ) -> list[SearchGoal]:
        def outcomes(taken: Mask) -> Outcomes:
            return (*others[: self._output], number(amount(taken)), *others[self._output + 1 :])

        return [SearchGoal(rows, values * sign, None, outcomes) for sign in (1, -1)]

    def _default(self, rows: Mask) -> Outcomes:
        """Choose an `else`: by the labels, or else an outcome that no rule gives yet."""
        if self._is_estimate:
            mean = number(self._rounded_mean(self._target.values, rows))
            outputs = enumerate(self._decision.outputs)
            return tuple(
                mean if at == self._output else Constant(None, o.type) for at, o in outputs
            )
        if not (known := self._known_outcomes()):
            raise NoSuggestion("Write an `else` first, for the cases that no rule takes.")
        if (classes := self._classes) is not None:
            sizes = np.bincount(classes[rows], (self._costs(classes) * self._cases.weights)[rows])
            commonest = self._cases.output.type.outcomes[sizes.argmax()]
            return max(known, key=lambda each: self._value(each) == commonest)
        given = [rule.outcomes for rule in self._decision.rules]
        return max(known, key=lambda each: (each not in given, self._value(each) == self._usual))

    def _known_outcomes(self) -> list[Outcomes]:
        """List what the rules give and, if there is one output, the other values that it lists."""
        decision = self._decision
        values = () if decision.more_outputs else decision.type.outcomes
        unused = ((Constant(value, decision.type),) for value in values)
        return list(dict.fromkeys([*(rule.outcomes for rule in decision.rules), *unused]))

    def _value(self, outcomes: Outcomes) -> Value:
        own = outcomes[self._output]
        return own.value if isinstance(own, Constant) else None

    def _outcomes(self, book: RuleBook) -> Numbers:
        """Give each row's number, or the position of its class as `Cases.classes` has it."""
        output = self._cases.output
        found: Column = run(book, self._cases.table, [output.name]).outcomes(output.name)
        if isinstance(found, Texts):
            words = listed(*output.type.values, *found.words).values
            return np.array([*map(words.index, found.words), -1.0]).take(found.codes)
        return 1 - found if output.type.outcomes else found

    def _costs(self, classes: Indices) -> Numbers:
        """Give the cost of getting each row wrong, as the file records that it was learned for."""
        names = [str(each).lower() for each in self._cases.output.type.outcomes]
        stated = {name.lower(): cost for name, cost in self._goal.costs}
        costs = np.array([stated.get(name, 1.0) for name in names])
        if self._goal.is_balanced:
            rows = self._training
            sizes = np.bincount(classes[rows], self._cases.weights[rows], len(names))
            costs *= sizes.mean() / np.where(sizes > 0, sizes, 1)
        return costs.take(classes)

    def _expected(self, outcome: Value) -> int:
        """Give -1 for the outcome that expects no event, and 1 for any other."""
        classes = self._cases.classes is not None and self._cases.sample.event is None
        if classes:
            return 1 if outcome == self._cases.output.type.outcomes[0] else -1
        return -1 if outcome == self._usual else 1

    def _lean(self, one: Mask, other: Mask, unless: int, values: Numbers | None = None) -> int:
        """Give 1 or -1 if the target is clearly higher or lower in `one`, or else `unless`."""
        values = self._target.values if values is None else values
        if not (one.any() and other.any()):
            return unless
        difference = self._mean(values, one) - self._mean(values, other)
        error = values[one | other].std() * sqrt(1 / self._size(one) + 1 / self._size(other))
        return int(np.sign(difference)) if abs(difference) > _CLEAR * error else unless

    def _within(self, rows: Mask, subject: str) -> Mask:
        if not (rows := rows & self._training).any():
            raise NoSuggestion(f"{subject} has no cases to learn from.")
        return rows

    def _mean(self, values: Numbers, rows: Mask) -> float:
        return float(np.average(values[rows], weights=self._cases.weights[rows]))

    def _size(self, rows: Mask) -> float:
        return effective_size(
            self._cases.weights[rows].sum(), (self._cases.weights[rows] ** 2).sum()
        )

    def _rounded_mean(self, values: Numbers, rows: Mask) -> float:
        """Round a mean as far as its standard error allows."""
        mean, leeway = self._mean(values, rows), values[rows].std() / sqrt(self._size(rows)) / 2
        return roundest(mean, mean - leeway, mean + leeway)


def _fixed(outcomes: Outcomes, taken: Mask) -> Outcomes:
    return outcomes
