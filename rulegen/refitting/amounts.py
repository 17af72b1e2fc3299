"""Refits the amounts of a decision that gives a number: its points, rates or means."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from math import floor, log10

import numpy as np

from rulegen.learning.data.means import rounded_means
from rulegen.learning.regression import Objective
from rulegen.model.book import RuleBook
from rulegen.model.columns import Numbers, Texts
from rulegen.model.expressions import names_in
from rulegen.model.statements import Decision, Monotonicity
from rulegen.plan.lower import lower
from rulegen.refitting.cases import LabelledCases
from rulegen.refitting.numbers import Place, RuleText, WrittenNumber
from rulegen.refitting.regression import fit, link, log_odds_line, targets_of, totals_of
from rulegen.support.rounding import without_rounding_error
from rulegen.targets.numpy.evaluate import Evaluation, evaluate

# The first change must be this many standard errors, and each further one this many.
_FIRST_CHANGE, _FURTHER_CHANGE = 3.5, 2.5
_LEAST_GAIN = 0.001  # as a share of the loss
_MOST_DIGITS, _MOST_ATTEMPTS = 7, 30


def refit_amounts(
    rules: RuleText,
    name: str,
    cases: LabelledCases,
    frozen: Container[Place],
    have_moved: bool,
) -> RuleText:
    """Change the amounts that the cases clearly contradict, together by a factor or each alone.

    Segments all get their means again if one changes, or if their thresholds `have_moved`.
    """
    decision = rules.book.decision_named(name)
    numbers = [n for n in rules.amounts if n.place.name == name and n.place not in frozen]
    found = evaluate(lower(rules.book, [decision.name]), cases.inputs, len(cases))
    if not numbers or np.isnan(totals_of(found.outcomes(decision.name))).all():
        return rules
    model = _AmountModel.of(decision, numbers, found, cases)
    amounts = model.fitted(model.clear_changes())
    is_changed = have_moved or not np.array_equal(amounts, model.old)
    if decision.is_estimate and not decision.collects and is_changed:
        amounts = model.with_means(amounts)
    if np.array_equal(amounts, model.old):
        return rules
    amounts = model.above_zero(model.rebased(_in_old_order(rules.book, decision, numbers, amounts)))
    if not model.is_better(amounts) and not have_moved:
        return rules
    return rules.with_values(dict(zip(numbers, amounts.tolist(), strict=True)))


@dataclass(frozen=True)
class _AmountModel:
    """Describes the decision as a linear model: of the amount, or of the log odds of a class.

    `rows` says how much each of the `numbers` adds to each case's fitted value, for each unit.
    """

    decision: Decision
    numbers: list[WrittenNumber]
    cases: LabelledCases
    rows: Numbers
    current: Numbers
    targets: Numbers

    @classmethod
    def of(
        cls,
        decision: Decision,
        numbers: list[WrittenNumber],
        found: Evaluation,
        cases: LabelledCases,
    ) -> "_AmountModel":
        totals = totals_of(found.outcomes(decision.name))
        if decision.collects:
            shares = list(found.shares(decision.name))
        else:
            fired = (found.fired(decision.name) == at for at in range(len(decision.rules)))
            shares = [(rows, rows * totals) for rows in fired]
        own = ((shares[number.place.rule or 0], number.value) for number in numbers)
        rows = np.array(
            [np.asarray(share) / value if value else fired for (fired, share), value in own]
        )
        kept = ~np.isnan(totals)
        cases, rows, totals = cases.take(kept), rows[:, kept].astype(float), totals[kept]
        targets = targets_of(decision, cases, totals)
        intercept, slope = 0.0, 1.0
        if isinstance(cases.labels, Texts):
            intercept, slope = log_odds_line(decision, cases, totals)
        return cls(decision, numbers, cases, rows * slope, intercept + slope * totals, targets)

    @property
    def is_logistic(self) -> bool:
        return isinstance(self.cases.labels, Texts)

    @cached_property
    def old(self) -> Numbers:
        return np.array([number.value for number in self.numbers])

    def clear_changes(self) -> Numbers:
        """Choose directions in which to change the amounts, the clearest first, by Wald tests."""
        # Amounts may all change by one factor, but a scorecard's scale is fixed.
        together = [] if self.is_logistic else [self.old]
        directions = self._normalised(np.vstack([*together, np.eye(len(self.old))]))
        rows, change = self._units @ self.rows, self._free_change
        weighted = rows * (self.cases.weights * link(self.current + change, self.is_logistic)[1])
        variances, axes = np.linalg.eigh((rows * (self.cases.squares * self._variances)) @ rows.T)
        is_real = variances > 1e-10 * variances.max()
        whitening = (axes[:, is_real] / np.sqrt(variances[is_real])).T
        # In these coordinates, a length is a number of standard errors.
        wanted = whitening @ weighted @ change
        effects = directions @ self.rows @ weighted.T @ whitening.T
        lengths, chosen = np.linalg.norm(effects, axis=1), list[int]()
        while True:
            left = np.linalg.norm(effects, axis=1)
            scores = np.abs(effects @ wanted) / np.where(left > 1e-6 * lengths, left, np.inf)
            best = int(np.argmax(scores >= scores.max() * (1 - 1e-9)))
            if scores[best] < (_FURTHER_CHANGE if chosen else _FIRST_CHANGE):
                return directions[chosen]
            chosen.append(best)
            effects = effects - np.outer(effects @ effects[best], effects[best]) / left[best] ** 2

    def fitted(self, directions: Numbers) -> Numbers:
        """Give the amounts, changed in these directions and in the base, and rounded."""
        if not len(directions):
            return self.old
        directions = np.unique(np.vstack([directions, self._units[self._bases]]), axis=0)
        steps = fit(
            directions @ self.rows, self.targets, self.cases, self.current, self.is_logistic
        )
        return self._rounded(self.old + steps @ directions)

    def with_means(self, amounts: Numbers) -> Numbers:
        """Give each segment that has cases their mean."""
        is_used = self.rows.any(axis=1) & np.isin(self.rows, (0, 1)).all(axis=1)
        if not (kept := self.rows[is_used].any(axis=0)).any():
            return amounts
        groups, targets = self.rows[is_used][:, kept].argmax(axis=0), self.targets[kept]
        amounts = amounts.copy()
        amounts[is_used] = rounded_means(
            targets, self.cases.weights[kept], groups, int(is_used.sum())
        )
        return amounts

    def rebased(self, amounts: Numbers) -> Numbers:
        """Let the base make up for the rounding of the other amounts, so the total is unbiased."""
        base = self._units[self._bases[:1]]
        offset = self.current + (amounts - self.old) @ self.rows
        step = fit(base @ self.rows, self.targets, self.cases, offset, self.is_logistic) @ base
        return np.where(step != 0, self._rounded(amounts + step), amounts)

    def above_zero(self, amounts: Numbers) -> Numbers:
        """Keep every possible total from being negative, if none could be and no target is.

        The worst case is raised by the change that moves the totals least, and not their mean.
        """
        ends = np.array([self.rows.min(axis=1), self.rows.max(axis=1)])
        others = (self.current - self.old @ self.rows).min()

        def least(amounts: Numbers) -> float:
            return float((ends * amounts).min(axis=0).sum() + others)

        if self.is_logistic or not self._bases or self.targets.min() < 0 or least(self.old) < 0:
            return amounts
        units = self._units
        rows, means = units @ self.rows, self.rows @ self.cases.weights
        inverse = units @ np.linalg.pinv((rows * self.cases.weights) @ rows.T, 1e-10) @ units
        for attempt in range(_MOST_ATTEMPTS):
            if least(amounts) >= 0:
                break
            sums = np.array([np.where(amounts > 0, *ends), means])
            wanted = [-least(amounts) * 1.5**attempt, 0]  # Rounding may take back some of it.
            step = inverse @ sums.T @ np.linalg.pinv(sums @ inverse @ sums.T) @ wanted
            amounts = self.rebased(self._rounded(amounts + step))
        return amounts

    def is_better(self, amounts: Numbers) -> bool:
        """Tell whether these amounts, rounded and constrained, still beat the old ones."""
        old, new = (self.current + (each - self.old) @ self.rows for each in (self.old, amounts))
        objective = Objective(self.targets, self.cases.weights, self.is_logistic)
        return objective.loss(new) < objective.loss(old) * (1 - _LEAST_GAIN)

    def _rounded(self, amounts: Numbers) -> Numbers:
        """Round points as they were written, and other amounts to about their standard errors."""
        sizes = self.rows**2 @ self.cases.weights
        with np.errstate(all="ignore"):
            errors = np.sqrt(self.rows**2 @ (self.cases.squares * self._variances)) / sizes
        rounded = []
        for number, amount, error in zip(
            self.numbers, amounts.tolist(), errors.tolist(), strict=True
        ):
            size = abs(amount) or 1.0
            unit = min(error, size / 10) if error > 0 else size / 100
            unit = (
                min(n.unit for n in self.numbers)
                if self.is_logistic
                else max(unit, size / 10**_MOST_DIGITS)
            )
            is_same = abs(amount - number.value) <= 1e-12 * size
            rounded.append(number.value if is_same else round(amount, -floor(log10(unit) + 1e-9)))
        return np.array(rounded)

    def _normalised(self, directions: Numbers) -> Numbers:
        """Scale each direction so that a unit step changes the cases that it reaches by about 1."""
        effects = directions @ self.rows
        reached = (effects != 0) @ self.cases.weights
        sizes = np.sqrt(effects**2 @ self.cases.weights / reached.clip(min=1e-300))
        return np.asarray(directions / np.where(sizes > 0, sizes, np.inf)[:, None])

    @cached_property
    def _units(self) -> Numbers:
        """Give the direction of each amount alone."""
        return self._normalised(np.eye(len(self.old)))

    @cached_property
    def _free_change(self) -> Numbers:
        """Give how each case's fitted value would change if every amount were free."""
        rows = self._units @ self.rows
        return fit(rows, self.targets, self.cases, self.current, self.is_logistic) @ rows

    @cached_property
    def _variances(self) -> Numbers:
        """Estimate the variance of each case's target, by the model with every amount free."""
        means, variances = link(self.current + self._free_change, self.is_logistic)
        if self.is_logistic:
            return variances
        squares = (self.targets - means) ** 2
        # A few cases may fit by chance, so each has at least half of the mean square.
        mean = self.cases.weights @ squares + 1e-20 * (self.cases.weights @ self.targets**2)
        return np.asarray((squares + mean) / 2 + 1e-300)

    @cached_property
    def _bases(self) -> list[int]:
        rules = (self.decision.rules[number.place.rule or 0] for number in self.numbers)
        return [
            at for at, rule in enumerate(rules) if rule.is_always and np.ptp(self.rows[at]) == 0
        ]


def _in_old_order(
    book: RuleBook, decision: Decision, numbers: list[WrittenNumber], amounts: Numbers
) -> Numbers:
    """Keep the signs and the order of the amounts on which a `rises with` or `falls with` rests."""
    old, amounts = np.array([number.value for number in numbers]), amounts.copy()
    rules = [decision.rules[number.place.rule or 0] for number in numbers]
    for test in (each for each in book.tests if isinstance(each, Monotonicity)):
        if not any(each is decision for each in book.needed_for([test.outcome.name])):
            continue
        read = ((n.name for n in names_in(*filter(None, (r.condition, r.outcome)))) for r in rules)
        reads = np.array([book.definition(test.input.name) in book.needed_for(n) for n in read])
        is_bound = reads if decision.collects else np.full(len(old), reads.any())
        levels, level_of = np.unique(old[is_bound], return_inverse=True)
        # Amounts that were equal stay so, and any that are out of order meet half way.
        values = np.array(
            [np.median(amounts[is_bound][level_of == at]) for at in range(len(levels))]
        )
        values = (np.maximum.accumulate(values) + np.minimum.accumulate(values[::-1])[::-1]) / 2
        if decision.collects:
            values = np.where(values * levels > 0, values, 0)
        if all(number.unit == 1 for number in numbers) and not (amounts % 1).any():
            values = values.round()
        amounts[is_bound] = np.array([without_rounding_error(v) for v in values])[level_of]
    return amounts
