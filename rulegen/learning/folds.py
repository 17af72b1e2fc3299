"""Cross-validates: learns again without each fold of the rows, and measures on that fold."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from rulegen.learning.data.classes import commonest_first
from rulegen.learning.data.encoding import subset
from rulegen.learning.data.examples import Examples
from rulegen.learning.data.sampling import (
    cases_of,
    repeats_in,
    shared_by_copies,
    shuffled,
    stratified_folds,
)
from rulegen.learning.fit.fit import fit
from rulegen.learning.task import Task
from rulegen.learning.writing.scorecard import points_of
from rulegen.metrics.counting.counts import Counts
from rulegen.metrics.counting.errors import sum_errors
from rulegen.metrics.decision import Metrics
from rulegen.metrics.figures.accuracy import Accuracy, accuracy_of
from rulegen.metrics.figures.flags import Flags, flags_of
from rulegen.metrics.figures.regression import Regression, regression_of
from rulegen.model.columns import Indices
from rulegen.model.statements import reads
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted
from rulegen.support.progress import stage


@dataclass(frozen=True)
class CrossValidation:
    """Holds the metrics of each fold's own rules, on the rows that they were not learned from.

    Those rows `are_unseen` unless what was already in the file may have been fitted to them.
    """

    folds: tuple[Metrics, ...]
    are_unseen: bool = True
    regression: Regression | None = None  # of an amount, over all the rows together

    @property
    def rows(self) -> int:
        return sum(fold.rows for fold in self.folds)

    @property
    def fit(self) -> Accuracy:
        """Give the accuracy over all the rows together."""
        counts = sum((fold.counts for fold in self.folds), Counts())
        return accuracy_of(counts, self.folds[0].decision.type)

    @property
    def auc(self) -> float | None:
        """Give the mean over the folds that hold both classes."""
        areas = [fold.ranking.auc for fold in self.folds if fold.ranking]
        return fmean(areas) if areas else None

    @property
    def flags(self) -> Flags | None:
        """Describe the cases that get the first of two classes, over all the rows together."""
        return flags_of([fold.breakdown for fold in self.folds])

    @property
    def r2(self) -> float | None:
        return self.regression.r2 if self.regression else None

    @property
    def came_back(self) -> Mapping[str, int]:
        """Count in how many folds the rules tested each attribute."""
        testing = (points_of(f.book, f.decision.name) or f.decision for f in self.folds)
        tested = (dict.fromkeys(name.name for name in reads(each)) for each in testing)
        return dict(Counter(name for names in tested for name in names).most_common())


def cross_validate(task: Task, rows: Indices, folds: int) -> CrossValidation:
    fold_of = _deal(commonest_first(subset(task.examples, rows)), folds)
    if (cases := int(fold_of.max()) + 1) < folds:
        found = counted(cases, "row" if cases == len(rows) else "distinct row")
        raise RulegenError(f"cannot make {folds} folds of {found}", place=task.source)
    results, amounts, estimates = [], task.examples.amounts, np.empty(len(rows))
    for fold in range(folds):
        with stage(fold, fold + 1, of=folds):
            book = fit(task, rows[fold_of != fold]).metrics.book
            results.append(task.metrics(book, rows[fold_of == fold]))
            if amounts is not None:
                estimates[fold_of == fold] = task.estimates(book, rows[fold_of == fold])
    if amounts is None:
        return CrossValidation(tuple(results))
    errors = sum_errors(estimates, amounts[rows], fold_of, task.examples.weights[rows])
    return CrossValidation(tuple(results), regression=errors and regression_of(errors))


def _deal(examples: Examples, folds: int) -> Indices:
    """Deal each class round the folds, whatever the order of the rows. Copies stay together."""
    order = shuffled(examples)
    shared, differing = shared_by_copies(examples)
    cases = cases_of(shared, None if differing else repeats_in(shared))[order]
    _, first, case_of = np.unique(cases, return_index=True, return_inverse=True)
    dealt = np.sort(first)
    fold_of = stratified_folds(examples.labels[order[dealt]], folds)
    return fold_of[np.searchsorted(dealt, first)][case_of][np.argsort(order)]
