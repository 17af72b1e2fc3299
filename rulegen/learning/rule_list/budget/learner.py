"""Learns rules that all flag one class, and catch the most within a budget or at a precision.

1. The teacher gives each real and synthetic row a probability. Times the amount at stake
   (`stakes.py`), that is the value of flagging the row.
2. Each flagged case is charged a price, the Lagrange multiplier of the budget, and the usual search
   finds the rules with the most value after charges. The price falls until they flag too much, and
   then moves round that point.
3. The rules found at each price are trimmed to the limits (`trimming.py`), and the best are kept.
4. They are counted on all the examples, and put in order of precision (`counting.py`).
"""

from collections.abc import Iterator
from dataclasses import replace
from math import sqrt

import numpy as np

from rulegen.learning.data.constraints import Budget
from rulegen.learning.data.dataset import core_size, dataset_of, effective_size, search_sample
from rulegen.learning.data.examples import Examples, Learned, LearnerSettings
from rulegen.learning.data.screening import with_screened_attributes
from rulegen.learning.rule_list.budget.counting import CountedRules, counted_rules
from rulegen.learning.rule_list.budget.explain import alternatives, comparison, why_no_flags
from rulegen.learning.rule_list.budget.stakes import expected_stakes
from rulegen.learning.rule_list.budget.trimming import FlaggingRules, Trimmer
from rulegen.learning.rule_list.checks import description_gain
from rulegen.learning.rule_list.rules import RuleList, SearchProblem
from rulegen.learning.rule_list.search import improve, sweep
from rulegen.learning.rule_list.tuning import unbinned
from rulegen.learning.teacher.ensemble import can_teach, train_teacher
from rulegen.learning.teacher.synthetic import distillation_set
from rulegen.support.progress import advance, stage

MOST_CONDITIONS = 20  # The rules have at most this many in all, unless `max_rules` asks for more.
CONDITIONS_A_RULE = 4  # That option makes room for this many in each rule.
PENALTY = 0.0015  # A condition has to add this share of what the teacher would catch,
LEAST_PENALTY = 0.02  # and this many events,
DIRECT_PENALTY = 1.0  # or this many if there is no teacher.
MARGIN = 0.15  # This many standard errors of the share flagged are kept back from the budget.
LEAST_LIFT = 0.1  # Cases worth less than this share of the average are never worth flagging.
PRICES = 8  # This many more prices are tried, after the first at which the rules are too wide.
ROUNDS = 4  # The search takes this many rounds at each price.


def learn_flagging_rules(examples: Examples, settings: LearnerSettings) -> Learned:
    """Learn the rules that catch the most within `settings.budget`, the most precise first."""
    return with_screened_attributes(lambda screened: _learn(screened, settings), examples)


def _learn(examples: Examples, settings: LearnerSettings) -> Learned:
    budget = settings.budget
    assert budget is not None
    budgets = alternatives(budget) if settings.explain else [budget]
    found = {}
    with stage(0, 1, of=len(budgets) + 1):
        learner = _BudgetLearner(examples, settings, budget)
    for done, each in enumerate(budgets, 1):
        with stage(done, done + 1, of=len(budgets) + 1):
            found[each] = learner.within(each)
    learned = found[budget].learned
    return learned._replace(
        explanation=comparison(found, budget, examples) if settings.explain else (),
        notes=() if learned.rules else (why_no_flags(budget, learner.has_signal),),
    )


class _BudgetLearner:
    """Holds a sample of the rows with their values, from which it finds rules for any budget."""

    def __init__(self, examples: Examples, settings: LearnerSettings, budget: Budget) -> None:
        self.examples, self.settings = examples, settings
        self.label = examples.classes.index(budget.positive)
        sample = search_sample(examples)
        self.total = float(sample.weights.sum())
        # The share flagged is counted on every example, and not only on the sample.
        self.sample_size = effective_size(examples, sample)
        self.real = self.soft = real = dataset_of(sample, tail=self._target_share(budget))
        random, core = np.random.default_rng(0), real[: core_size(examples)]
        teacher = train_teacher(core, random) if can_teach(core) else None
        self.has_signal = bool(teacher and teacher.has_signal)
        if teacher and self.has_signal:
            # The real classes get weight only for rows that the teacher was not trained on. Rules
            # that fit tightly round the training events would flag too few new cases.
            self.soft = distillation_set(real, teacher, random, (1 - len(core) / len(real)) / 2)
        stakes = expected_stakes(sample, self.label, self.soft.bins)
        self.rates = self.soft.targets[self.label] * stakes  # the value of flagging one case
        self.real_problem = SearchProblem.of(real, real.targets, settings, examples)
        problem = self.real_problem.on(self.soft, self.soft.targets, real)
        self.problem = replace(problem, only_label=self.label)
        asked = (settings.max_rules or 0) * (settings.max_conditions or CONDITIONS_A_RULE)
        self.most_conditions = max(MOST_CONDITIONS, asked)

    def within(self, budget: Budget) -> CountedRules:
        """Find the best rules for a budget, and make sure of it on all the examples."""
        trimmer, price = self._trimmer(budget)
        rules = max(([], *self._path(trimmer, price)), key=trimmer.objective)
        on_real_rows = self._list(rules).on(self.real_problem)
        if rules and not self.has_signal and description_gain(on_real_rows, self.real) <= 0:
            rules = []
        # A sample misjudges the share by a little, so the rules may be trimmed again.
        allowance, may_widen = trimmer.allowance, True
        while True:
            learned = unbinned(self._list(rules), self.examples)
            found = counted_rules(learned, self.examples, budget, self.settings.constraints)
            seen, flagged = trimmer.flagged(rules), found.flagged * self.total
            is_over = found.flagged > budget.share
            if not is_over and not (may_widen and 0 < flagged < 0.99 * seen):
                return found
            corrected = min(allowance * seen / flagged, 0.995 * seen if is_over else np.inf)
            rules = replace(trimmer, allowance=corrected).trimmed(rules) if seen else []
            may_widen = False

    def _target_share(self, budget: Budget) -> float:
        """Give the share to flag: a little under the budget, so that it holds on new rows."""
        share = budget.share
        return max(share / 2, share - MARGIN * sqrt(share * (1 - share) / self.sample_size))

    def _trimmer(self, budget: Budget) -> tuple[Trimmer, float]:
        """Set the penalty and a first price by the rows that the teacher would flag."""
        real, weights, allowance = (
            self.real,
            self.soft.weights,
            self._target_share(budget) * self.total,
        )
        values, expected_hits = self.rates * weights, self.soft.targets[self.label] * weights
        order = np.argsort(-self.rates, kind="stable")
        cases, hits = weights[order].cumsum(), expected_hits[order].cumsum()
        count = max(1, int(((cases <= allowance) & (hits >= budget.precision * cases)).sum()))
        caught = float(values[order[:count]].sum())
        trimmer = Trimmer(
            self._list([]),
            weights,
            expected_hits,
            values,
            cases=real.weights,
            hits=real.weights * real.targets[self.label],
            allowance=allowance,
            precision=budget.precision,
            most_conditions=self.most_conditions,
            penalty=max(PENALTY * caught, LEAST_PENALTY if self.has_signal else DIRECT_PENALTY),
            least_rate=LEAST_LIFT * float(values.sum()) / self.total,
        )
        return trimmer, 0.75 * caught / cases[count - 1]

    def _path(self, trimmer: Trimmer, price: float) -> Iterator[FlaggingRules]:
        """Yield the rules that the search finds at each price, trimmed to the limits."""
        random, rules, penalty, tried = np.random.default_rng(0), self._list([]), trimmer.penalty, 0
        while tried <= PRICES and price > trimmer.least_rate and len(self.problem.candidates):
            rewards = np.array([price * trimmer.weights, trimmer.values])[
                :: 1 if self.label else -1
            ]
            rules = RuleList.of(replace(self.problem, rewards=rewards), rules.rules, rules.default)
            rules = improve(sweep(rules, penalty), penalty, ROUNDS, random)
            while rules.condition_count > self.most_conditions:
                penalty *= 1.2
                rules = sweep(rules, penalty)
            advance(tried / (PRICES + 1))
            yield trimmer.trimmed(rules.rules)
            is_too_wide = trimmer.is_too_wide(rules.rules)
            tried += bool(tried or is_too_wide)
            price *= 1.1 if is_too_wide else 0.88 if tried else 0.8
            penalty = max(trimmer.penalty, penalty / 1.15)

    def _list(self, rules: FlaggingRules) -> RuleList:
        return RuleList.of(self.problem, tuple(rules), 1 - self.label)
