"""Holds the rows that suggestions are learned from, and the statistics that goals need."""

from math import sqrt

import numpy as np

from rulegen.advice.cases import DecidedCases
from rulegen.advice.goals.goal import NoSuggestion, Outcomes
from rulegen.metrics.counting.counts import effective_size
from rulegen.model.book import RuleBook
from rulegen.model.columns import Indices, Mask, Numbers, Texts
from rulegen.model.expressions import Constant
from rulegen.model.types import Value
from rulegen.support.limits import MAX_AMOUNT
from rulegen.support.rounding import roundest
from rulegen.tables.run import run

_CLEAR = 3.0  # A difference of so many standard errors is taken to be real.


class TrainingCases:
    """Holds the `rows` that are not set aside and have a known target, which is in `values`.

    The decision is to match its `classes`, or to estimate an amount, or else to follow an event.
    """

    def __init__(self, cases: DecidedCases, rows: Mask, usual: Value) -> None:
        """Take some of the cases. `usual` is the outcome that says that no event is expected."""
        self.cases, self.decision, self.usual = cases, cases.decision, usual
        target = cases.target()
        self.values, self.weights = _bounded(target.values), cases.weights
        self.rows = rows & ~np.isnan(self.values) & (self.weights > 0)
        self.classes = None if cases.is_by_event else cases.classes
        self.is_estimate = target is cases.label_target and target.is_mean
        self.output = [each.name for each in self.decision.outputs].index(cases.output.name)

    def among(self, rows: Mask, owner: str) -> Mask:
        """Keep the training rows among those of some rule, the `owner`. There is at least one."""
        if not (rows := rows & self.rows).any():
            raise NoSuggestion(f"{owner} has no cases to learn from.")
        return rows

    def decided(self, book: RuleBook) -> Numbers:
        """Give each row's number by a book, or the position of its class as `classes` has it."""
        output = self.cases.output
        found = run(book, self.cases.table, [output.name]).outcomes(output.name)
        if not isinstance(found, Texts):
            return 1 - found if output.type.outcomes else _bounded(found)
        # Free text is numbered by its hash, so that two books number it alike.
        places = {word: at for at, word in enumerate(output.type.values)}
        numbers = [places.get(word, hash(word)) for word in found.words]
        return np.array([*numbers, np.nan], float).take(found.codes)

    def value_of(self, outcomes: Outcomes) -> Value:
        """Give the outcome for the output that is judged, if it is a constant."""
        own = outcomes[self.output]
        return own.value if isinstance(own, Constant) else None

    def costs(self, classes: Indices) -> Numbers:
        """Give the cost of getting each row wrong, by the goal that the file records."""
        goal, outcomes = self.cases.goal, self.cases.output.type.outcomes
        stated = {name.lower(): cost for name, cost in goal.costs}
        costs = np.array([stated.get(str(each).lower(), 1.0) for each in outcomes])
        if goal.is_balanced:
            sizes = np.bincount(classes[self.rows], self.weights[self.rows], len(costs))
            costs *= sizes.mean() / np.where(sizes > 0, sizes, 1)
        return costs.take(classes)

    def direction(self, outcome: Value, own: Mask, others: Mask) -> int:
        """Give 1 if an outcome is for cases with more events, and -1 if for those with fewer.

        Unless its `own` rows clearly show which, all but the usual outcome are for more.
        """
        cases = self.cases
        if cases.classes is not None and cases.sample.event is None:
            return 1 if outcome == cases.output.type.outcomes[0] else -1
        is_usual = outcome == self.usual and not self.decision.collects
        return self.clear_sign(self.values, own, others) or (-1 if is_usual else 1)

    def clear_sign(self, values: Numbers, one: Mask, other: Mask) -> int:
        """Give 1 if the values are clearly higher in `one`, -1 if clearly lower, and else 0."""
        if not (one.any() and other.any() and np.ptp(values[one | other])):
            return 0
        difference = self.mean(values, one) - self.mean(values, other)
        error = values[one | other].std() * sqrt(1 / self._size(one) + 1 / self._size(other))
        return int(np.sign(difference)) if abs(difference) > _CLEAR * error else 0

    def mean(self, values: Numbers, rows: Mask) -> float:
        return float(np.average(values[rows], weights=self.weights[rows]))

    def rounded_mean(self, values: Numbers, rows: Mask) -> float:
        """Round a mean as far as its standard error allows."""
        mean, leeway = self.mean(values, rows), values[rows].std() / sqrt(self._size(rows)) / 2
        return roundest(mean, mean - leeway, mean + leeway)

    def _size(self, rows: Mask) -> float:
        weights = self.weights[rows]
        return effective_size(weights.sum(), float(weights @ weights))


def _bounded(values: Numbers) -> Numbers:
    """Take a number that is too large to learn from as missing."""
    return np.where(np.abs(values) <= MAX_AMOUNT, values, np.nan)
