"""Measures how well a score, or any number, puts the cases with an event before the others."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rulegen.model.columns import Numbers
from rulegen.model.types import Value

_MOST_POINTS = 500  # A `sum` may have a total of its own for every row.


class Gain(NamedTuple):
    """Says what part of the events is `found` in the top `share` of the cases by score."""

    share: float
    found: float
    lift: float


@dataclass(frozen=True)
class Ranking:
    """Describes how well a score puts the cases with an event before the others.

    `curve` has a point where the score drops, and `gains` one at each tenth of the cases.
    `ks` is the widest gap between the shares of positives and of negatives that a cut-off takes.
    If it `is_reversed`, the lowest scores come first.
    """

    positive: Value
    auc: float
    ks: float
    curve: tuple[Gain, ...]
    gains: tuple[Gain, ...]
    is_reversed: bool = False

    @property
    def gini(self) -> float:
        return 2 * self.auc - 1


def ranking_of(hits: Numbers, misses: Numbers, scored: int, positive: Value) -> Ranking | None:
    """Judge a ranking from each score's positives and negatives, best first.

    The cases after the first `scored` have no score. It needs some that have, and both classes.
    """
    has_cases = hits + misses > 0
    if not hits.any() or not misses.any() or not has_cases[:scored].any():
        return None
    if not has_cases.all():
        hits, misses = hits[has_cases], misses[has_cases]
    found, passed = _running(hits), _running(misses)
    shares, recalls = (found + passed) / (found[-1] + passed[-1]), found / found[-1]

    def gains(at: Numbers) -> tuple[Gain, ...]:
        """Interpolate between the curve's points, since tied cases come in no order."""
        points = zip(at.tolist(), np.interp(at, shares, recalls).tolist(), strict=True)
        return tuple(Gain(share, recall, recall / share) for share, recall in points if share)

    return Ranking(
        positive=positive,
        auc=auc_of(hits, misses),
        ks=float(np.abs(recalls - passed / passed[-1]).max()),
        curve=gains(shares if len(shares) <= _MOST_POINTS else np.arange(101) / 100),
        gains=gains(np.arange(1, 11) / 10),
    )


def from_better_end(hits: Numbers, misses: Numbers, scored: int, positive: Value) -> Ranking | None:
    """Judge a ranking from whichever end of the scores the positives gather at."""
    if (ranking := ranking_of(hits, misses, scored, positive)) is None:
        return None
    hits, misses = (np.append(each[:scored][::-1], each[scored:]) for each in (hits, misses))
    if auc_of(hits, misses) <= ranking.auc:
        return ranking
    return replace(ranking_of(hits, misses, scored, positive) or ranking, is_reversed=True)


def auc_of(hits: ArrayLike, misses: ArrayLike) -> float:
    """Give the area under the ROC curve, from each score's positives and negatives, best first."""
    found, negatives = _running(hits), np.asarray(misses, dtype=float)
    # Each negative is outranked by the positives above it, and by half of those tied with it.
    area = _running(negatives * (found[:-1] + found[1:]) / 2)[-1]
    return min(float(area / (found[-1] * _running(negatives)[-1])), 1.0)


def _running(weights: ArrayLike) -> Numbers:
    """Add up weights from 0, strictly in order, so that every machine gets the same last digit."""
    return np.append(0.0, np.cumsum(weights, dtype=float))
