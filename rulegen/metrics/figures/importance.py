"""Measures which attributes drive a decision, from the counts and the rules alone.

Each fork of the outline parts its cases from those that go on to later rules. The information gain
of that split is shared among the attributes that the fork tests. For segments of an amount, the
gain is the fall in squared error.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import log2
from typing import Any, NamedTuple

from rulegen.metrics.counting.counts import Counts, summed
from rulegen.metrics.figures.outline import Fork, outline
from rulegen.model.expressions import names_in
from rulegen.model.statements import Decision

Labels = Mapping[Any, float]  # the weight of each class, or the fields of an amount's `ErrorSums`


class Importance(NamedTuple):
    """An attribute's `share` of the information gain, and the part of the entropy `explained`."""

    attribute: str
    share: float
    explained: float


def importance_of(counts: Counts, decision: Decision) -> tuple[Importance, ...]:
    """Rank the tested attributes by information gain. The result is empty if there is no gain."""
    labels: Sequence[Labels]
    impurity: Callable[[Labels], float]
    if decision.attribute.type.outcomes:
        labels, impurity = counts.labels_by_rule(len(decision.rules)), weighted_entropy
    elif counts.errors and decision.is_estimate and not decision.collects:
        sums = (counts.errors.by_rule.get(at) for at in range(len(decision.rules) + 1))
        labels, impurity = [each._asdict() if each else {} for each in sums], _squared_error
    else:
        return ()
    gains = summed(_gains(outline(decision), labels, labels[-1], impurity))
    total, whole = sum(gains.values()), impurity(together(labels))
    if total <= 1e-9 * whole or whole <= 0:
        return ()
    found = (Importance(name, gain / total, gain / whole) for name, gain in gains.items())
    return tuple(sorted(found, key=lambda each: (-round(each.share, 9), each.attribute)))


def _gains(
    forks: Sequence[Fork],
    labels: Sequence[Labels],
    later: Labels,
    impurity: Callable[[Labels], float],
) -> Iterator[tuple[str, float]]:
    for fork in reversed(forks):
        own = together(labels[fork.rules.start : fork.rules.stop])
        both = together([own, later])
        gain = max(impurity(both) - impurity(own) - impurity(later), 0.0)
        names = dict.fromkeys(_bounding(fork))
        yield from ((name, gain / len(names)) for name in names)
        yield from _gains(fork.forks, labels, {}, impurity)
        later = both


def _bounding(fork: Fork) -> list[str]:
    """List the attributes that keep cases out of a fork: its own, and those of its last branch.

    An attribute that all its branches test is left out, since it only parts cases among them.
    """
    names = [name.name for name in names_in(*fork.conditions)]
    if not fork.forks:
        return names
    tested = ({name.name for name in names_in(*branch.conditions)} for branch in fork.forks)
    parting = set.intersection(*tested)
    return names + [name for name in _bounding(fork.forks[-1]) if name not in parting]


def together(parts: Sequence[Labels]) -> Labels:
    """Add up the weight of each label over several groups of cases."""
    return summed(item for part in parts for item in part.items())


def weighted_entropy(weights: Mapping[Any, float]) -> float:
    """Give the entropy in bits of classes with these weights, times their total weight."""
    total = sum(weights.values())
    return sum(weight * (log2(total) - log2(weight)) for weight in weights.values() if weight)


def _squared_error(sums: Labels) -> float:
    """Give the squared error of guessing the mean of some cases for each of them."""
    return sums["squared_deviation"] - sums["deviation"] ** 2 / sums["weight"] if sums else 0.0
