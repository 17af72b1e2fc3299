"""Gives groups of rows their mean amounts, rounded to read well without biasing the total."""

from collections.abc import Sequence

import numpy as np

from rulegen.learning.data.conditions import Coverage, contradict
from rulegen.learning.data.examples import AmountRule, Examples, LearnedAmounts, Selector
from rulegen.learning.notes import no_better_than, no_rule_kept
from rulegen.model.columns import Indices, Numbers
from rulegen.support.rounding import roundest

SEGMENTS = 12  # Unless `max_rules` is given, there are at most this many, with `else`.
_LEEWAY_OF_MEAN = 0.005  # Rounding moves a mean by at most this share of it,
_LEEWAY_OF_SPREAD = 0.05  # and by at most this share of the standard deviation within its group.
BIAS = 0.001  # It moves the total by at most this share of the amounts' absolute sum.
_NO_SEGMENTS = no_rule_kept(no_better_than("guessing the mean"))


def segments_of(conditions: Sequence[tuple[Selector, ...]], examples: Examples) -> LearnedAmounts:
    """Make a rule of each set of conditions, giving the mean of the rows that it decides."""
    coverage, fired = Coverage(examples), np.full(len(examples.labels), len(conditions))
    for position in reversed(range(len(conditions))):
        fired[coverage.rows(conditions[position])] = position
    assert examples.amounts is not None
    *means, default = rounded_means(
        examples.amounts, examples.weights, fired, len(conditions) + 1, examples.floor
    )
    rules = tuple(map(AmountRule, conditions, means))
    return LearnedAmounts(rules, default, notes=() if rules else (_NO_SEGMENTS,))


def highest_first(segments: Sequence[AmountRule]) -> tuple[AmountRule, ...]:
    """Sort segments by amount as far as no case changes: those that overlap keep their order."""
    left, ordered = list(segments), []
    while left:
        free = (
            rule
            for at, rule in enumerate(left)
            if all(contradict(rule.conditions + earlier.conditions) for earlier in left[:at])
        )
        ordered.append(max(free, key=lambda rule: rule.amount))
        left.remove(ordered[-1])
    return tuple(ordered)


def rounded_means(
    amounts: Numbers, weights: Numbers, groups: Indices, count: int, floor: float = -np.inf
) -> list[float]:
    """Give the mean of each of `count` groups in the fewest digits that stay close to it.

    The heaviest groups are rounded last, and offset the error that the others have left.
    No mean is given as less than `floor`.
    """
    weights = weights / weights.max()
    sizes = np.maximum(np.bincount(groups, weights, count), 1e-300)
    means = np.bincount(groups, weights * amounts, count) / sizes
    unit = float(np.abs(amounts).max()) or 1.0  # keeps the squares of tiny amounts from vanishing
    squares = np.bincount(groups, weights * ((amounts - means[groups]) / unit) ** 2, count)
    leeways = np.minimum(
        _LEEWAY_OF_MEAN * np.abs(means), _LEEWAY_OF_SPREAD * unit * np.sqrt(squares / sizes)
    )
    # No mean passes half way to another, so rounding keeps their order, and so any direction.
    gaps = np.abs(means[:, None] - means)
    leeways = np.minimum(leeways, np.where(gaps > 0, gaps / 2, np.inf).min(axis=0))
    rounded, bias, most = [0.0] * count, 0.0, BIAS * float(weights @ np.abs(amounts))
    for group in np.argsort(sizes.astype(np.float32), kind="stable").tolist():
        mean, size, leeway = float(means[group]), float(sizes[group]), float(leeways[group])
        low, high = max(-leeway, (-most - bias) / size), min(leeway, (most - bias) / size)
        rounded[group] = max(roundest(mean, mean + low, mean + high), floor)
        bias += (rounded[group] - mean) * size
    return rounded
