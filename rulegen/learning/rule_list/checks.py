"""Checks on the real rows whether a list is significant, and whether it needs a teacher."""

from collections.abc import Callable

import numpy as np

from rulegen.learning.data.dataset import Dataset
from rulegen.learning.data.sampling import stratified_folds
from rulegen.learning.rule_list.rules import RuleList
from rulegen.learning.teacher.ensemble import FOLDS
from rulegen.model.columns import Indices

NOISE_SHARE = 0.02  # Errors are noise if splits would explain under this share of what rules do.
DISTILLATION_LOSS = 0.005  # A distilled list trails its teacher's accuracy by at least this.
ENOUGH_ROWS = 3000  # Cross-validation stops once this many rows have been tested.
Learn = Callable[[Dataset], RuleList]


def leaves_only_noise(rules: RuleList, dataset: Dataset) -> bool:
    """Tell whether the errors look like noise, since no split of a rule's rows separates them."""
    candidates, weights = rules.problem.candidates, dataset.weights
    rows, count = np.arange(len(dataset)), len(rules.rules) + 1
    is_wrong = 1 - dataset.targets[rules.labels[rules.fired], rows]
    sizes = np.bincount(rules.fired, weights, count) + 1e-9
    rates = np.bincount(rules.fired, weights * is_wrong, count) / sizes
    residuals = weights * (is_wrong - rates[rules.fired])
    surplus = candidates.histogram(rows, residuals, rules.fired, count)
    cases = candidates.histogram(rows, weights, rules.fired, count)

    unexplained = 0.0
    for size, errors, seen in zip(sizes, surplus, cases, strict=True):
        layout = candidates.layout_for(errors)
        inside, excess = candidates.totals(seen, layout), candidates.totals(errors, layout)
        gini_gains = excess**2 * size / (inside * (size - inside) + size)
        unexplained += gini_gains.max()
    shares = np.exp(dataset.log_priors)
    explained = weights.sum() * (1 - shares @ shares) / 2 - sizes @ (rates * (1 - rates))
    # A long list leaves few errors merely by having fitted them.
    is_short = rules.length < 0.05 * (sizes @ rates) + 0.01 * explained
    return bool(is_short and unexplained < NOISE_SHARE * explained)


def description_gain(rules: RuleList, dataset: Dataset) -> float:
    """Give the nats that the rules save in describing the classes, less their own description."""
    counts = np.array([np.bincount(rules.fired, row) for row in dataset.targets * dataset.weights])
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    saved = counts[counts > 0] @ np.log(counts[counts > 0] / expected[counts > 0])
    return float(saved - 2 - rules.length * (np.log(len(rules.problem.candidates)) + 1))


def matches_teacher(rules: RuleList, predictions: Indices, dataset: Dataset, learn: Learn) -> bool:
    """Tell whether lists learned directly are as accurate as the teacher, on the same folds."""
    rewards = rules.problem.rewards
    to_match = rewards[predictions, np.arange(len(dataset))] - DISTILLATION_LOSS * dataset.weights
    # Training accuracy is optimistic by about three rows a condition, and less if errors are rare.
    optimism = 3 * rules.length * min(1.0, 10 * (1 - rules.accuracy))
    if rules.reward - optimism < to_match.sum():
        return False  # the trial below would be a waste of time

    folds, leads = stratified_folds(dataset.targets.argmax(axis=0), FOLDS), np.empty(0)
    for fold in range(FOLDS):
        held_out = folds == fold
        problem = rules.problem.on(dataset[held_out], rewards[:, held_out])
        tested = learn(dataset[~held_out]).on(problem)
        leads = np.append(leads, tested.row_rewards - to_match[held_out])
        if len(leads) >= ENOUGH_ROWS or leads.sum() < -2 * np.linalg.norm(leads):
            break
    return bool(leads.sum() >= 0)
