"""Measures which attributes drive a decision, from the counts and the rules alone.

Each fork of the outline parts its cases from those that go on to later rules. The information gain
of that split is shared among the attributes that the fork tests.
"""

from collections.abc import Iterator, Mapping, Sequence
from math import log2
from typing import Any, NamedTuple

from rulegen.metrics.counting.counts import Counts, summed
from rulegen.metrics.figures.outline import Fork, outline
from rulegen.model.expressions import names_in
from rulegen.model.statements import Decision
from rulegen.model.types import Value

Labels = Mapping[Value, float]


class Importance(NamedTuple):
    """An attribute's `share` of the information gain, and the part of the entropy `explained`."""

    attribute: str
    share: float
    explained: float


def importance_of(counts: Counts, decision: Decision) -> tuple[Importance, ...]:
    """Rank the tested attributes by information gain. The result is empty if there is no gain."""
    if not decision.attribute.type.outcomes:
        return ()
    labels = counts.labels_by_rule(len(decision.rules))
    gains = summed(_gains(outline(decision), labels, labels[-1]))
    total, entropy = sum(gains.values()), weighted_entropy(together(labels))
    if total <= 1e-9 * entropy or not entropy:
        return ()
    found = (Importance(name, gain / total, gain / entropy) for name, gain in gains.items())
    return tuple(sorted(found, key=lambda each: (-round(each.share, 9), each.attribute)))


def _gains(
    forks: Sequence[Fork], labels: Sequence[Labels], later: Labels
) -> Iterator[tuple[str, float]]:
    for fork in reversed(forks):
        own = together(labels[fork.rules.start : fork.rules.stop])
        both = together([own, later])
        gain = max(weighted_entropy(both) - weighted_entropy(own) - weighted_entropy(later), 0.0)
        names = dict.fromkeys(_bounding(fork))
        yield from ((name, gain / len(names)) for name in names)
        yield from _gains(fork.forks, labels, {})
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
