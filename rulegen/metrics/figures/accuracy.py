"""Compares outcomes with labels. No rule is named, so counts from several folds may be added."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from rulegen.metrics.counting.counts import Counts, ratio, summed
from rulegen.model.types import Type, Value


class ClassMetrics(NamedTuple):
    """Holds one class's precision and recall, and the cases labelled and decided as it."""

    outcome: Value
    actual: float
    decided: float
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class Accuracy:
    """Holds the accuracy on the cases that have a label. One with no outcome counts as wrong.

    `baseline` is the accuracy of always guessing `commonest`. `confusion` is by label, then by
    outcome. Only listed and boolean decisions have those, and only number decisions an error.
    """

    accuracy: float | None
    right: float
    undecided: float
    baseline: float | None = None
    commonest: Value = None
    balanced_accuracy: float | None = None
    by_class: tuple[ClassMetrics, ...] = ()
    confusion: Mapping[tuple[Value, Value], float] | None = None
    mean_absolute_error: float | None = None

    @property
    def mistakes(self) -> list[tuple[tuple[Value, Value], float]]:
        """List the cells of `confusion` that are wrong, the largest first."""
        wrong = [(pair, n) for pair, n in (self.confusion or {}).items() if pair[0] != pair[1]]
        return sorted(wrong, key=lambda cell: -cell[1])


def accuracy_of(counts: Counts, type: Type) -> Accuracy:
    groups = counts.labelled().groups
    confusion = summed(((g.label, g.outcome), tally.weight) for g, tally in groups.items())
    actual = summed((label, weight) for (label, _), weight in confusion.items())
    decided = summed((outcome, weight) for (_, outcome), weight in confusion.items())
    total, undecided = sum(confusion.values()), decided.get(None, 0.0)
    right = sum(weight for (label, outcome), weight in confusion.items() if label == outcome)
    if not type.outcomes or not total:
        error = ratio(sum(tally.error for tally in groups.values()), total - undecided)
        error = error if type.kind == "number" and error != inf else None
        return Accuracy(ratio(right, total), right, undecided, mean_absolute_error=error)

    def figures(outcome: Value) -> ClassMetrics:
        hits = confusion.get((outcome, outcome), 0.0)
        labelled, given = actual.get(outcome, 0.0), decided.get(outcome, 0.0)
        return ClassMetrics(outcome, labelled, given, ratio(hits, given), ratio(hits, labelled))

    by_class = tuple(map(figures, type.outcomes))
    order = {outcome: at for at, outcome in enumerate((*type.outcomes, None))}
    pairs = sorted(confusion, key=lambda pair: (order[pair[0]], order[pair[1]]))
    recalls = [each.recall for each in by_class if each.recall is not None]
    commonest = max(by_class, key=lambda each: each.actual)
    return Accuracy(
        accuracy=right / total,
        right=right,
        undecided=undecided,
        baseline=commonest.actual / total,
        commonest=commonest.outcome,
        balanced_accuracy=ratio(sum(recalls), len(recalls)),
        by_class=by_class,
        confusion={pair: confusion[pair] for pair in pairs},
    )
