"""Measures how well a decision's score, or the total of a `sum`, sorts cases of two classes."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from math import inf
from typing import NamedTuple

from rulegen.metrics.counting.counts import Counts, summed
from rulegen.model.types import Value

_MOST_POINTS = 500  # A `sum` may have a total of its own for every row.


class Gain(NamedTuple):
    """The top `share` of cases by score holds `found` of the positives. `lift` is their ratio."""

    share: float
    found: float
    lift: float


@dataclass(frozen=True)
class Ranking:
    """`curve` has a point where the score drops, and `gains` one at each tenth of the cases.

    If it `is_reversed`, the lowest totals come first.
    """

    positive: Value
    auc: float
    curve: tuple[Gain, ...]
    gains: tuple[Gain, ...]
    is_reversed: bool = False


def ranking_of(counts: Counts, scores: Sequence[float | None], positive: Value) -> Ranking | None:
    """Rank cases by their rule's score, unscored last. It needs some scores and both classes."""
    ranked = [
        (-inf if (score := scores[group.rule]) is None else score, group.label, tally.weight)
        for group, tally in counts.labelled().groups.items()
        if tally.weight
    ]
    return _ranking(ranked, positive)


def ranking_by_total(counts: Counts) -> Ranking | None:
    """Rank cases by a `sum`, from the end at which the rarer class is. Those with none are last."""
    totals = [(total, label, weight) for (total, label), weight in counts.totals.items() if weight]
    classes = summed((label, weight) for _, label, weight in totals)
    # On a tie, `yes`, `true` and 1 come later in the alphabet than their opposites.
    rarer = max(classes, key=lambda label: (-classes[label], str(label)), default=None)
    highest, lowest = (
        _ranking([(-inf if t is None else sign * t, label, n) for t, label, n in totals], rarer)
        for sign in (1, -1)
    )
    is_reversed = highest and lowest and lowest.auc > highest.auc
    return replace(lowest, is_reversed=True) if lowest and is_reversed else highest


def _ranking(ranked: Sequence[tuple[float, Value, float]], positive: Value) -> Ranking | None:
    hits = summed((score, weight * (label == positive)) for score, label, weight in ranked)
    misses = summed((score, weight * (label != positive)) for score, label, weight in ranked)
    order = sorted(hits, reverse=True)
    found = list(accumulate((hits[score] for score in order), initial=0.0))
    passed = list(accumulate((misses[score] for score in order), initial=0.0))
    if not found[-1] or not passed[-1] or order == [-inf]:
        return None
    total = found[-1] + passed[-1]
    shares = [(hit + miss) / total for hit, miss in zip(found, passed, strict=True)]
    recalls = [hit / found[-1] for hit in found]

    def gain(share: float) -> Gain:
        """Interpolate between the curve's points, since tied cases come in no order."""
        at = bisect_left(shares, share)
        along = (share - shares[at - 1]) / (shares[at] - shares[at - 1])
        recall = recalls[at - 1] + along * (recalls[at] - recalls[at - 1])
        return Gain(share, recall, recall / share)

    drawn = shares if len(shares) <= _MOST_POINTS else [n / 100 for n in range(101)]
    return Ranking(
        positive=positive,
        auc=auc_of([hits[score] for score in order], [misses[score] for score in order]),
        curve=tuple(gain(share) for share in drawn if share),
        gains=tuple(gain(tenth / 10) for tenth in range(1, 11)),
    )


def auc_of(hits: Sequence[float], misses: Sequence[float]) -> float:
    """Give the area under the ROC curve, from each score's positives and negatives, best first."""
    found, passed = (list(accumulate(weights, initial=0.0)) for weights in (hits, misses))
    # Each negative is outranked by the positives above it, and by half of those tied with it.
    area = sum(miss * (a + b) / 2 for miss, (a, b) in zip(misses, pairwise(found), strict=True))
    return min(area / (found[-1] * passed[-1]), 1.0)
