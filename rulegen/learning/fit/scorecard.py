"""Fits a scorecard's two decisions: the points, and the bands of their total."""

from dataclasses import replace

import numpy as np

from rulegen.learning.data.classes import commonest_first, costs_of
from rulegen.learning.data.encoding import subset
from rulegen.learning.data.examples import Examples
from rulegen.learning.data.sampling import as_evidence
from rulegen.learning.fit.kept_rules import undecided_examples
from rulegen.learning.fit.result import Fit, insert_and_measure
from rulegen.learning.points.cutoffs import total_bands
from rulegen.learning.points.scale import scale_of
from rulegen.learning.points.scorecard import learn_scorecard
from rulegen.learning.task import Task
from rulegen.learning.writing.rules import (
    outcome,
)
from rulegen.learning.writing.scorecard import band_rules, positive_of, total_rules
from rulegen.model.columns import Indices
from rulegen.model.expressions import number
from rulegen.model.statements import Decision
from rulegen.model.types import listed
from rulegen.support.errors import RulegenError


def fit_scorecard(task: Task, points: Decision, rows: Indices, examples: Examples) -> Fit:
    """Learn the points, and then cut their total into the bands that give the decision."""
    decision, settings, points_task = task.decision, task.settings, replace(task, decision=points)
    positive, scale = positive_of(decision), scale_of(points)
    costs = costs_of(examples, task.options, listed(*task.examples.classes))
    examples = left = replace(examples, costs=costs)
    if points.rules:
        left = replace(examples, offsets=points_task.estimates(task.book, rows))
    # Which rows are left is not known yet if the file's own rules read the points.
    is_read = points in task.book.needed_for([decision.name])
    left = _with_offsets(left if is_read else undecided_examples(task, rows, left))
    distinct = commonest_first(as_evidence(left))
    learned = learn_scorecard(distinct, settings, positive, scale)
    bands = band_rules(learned, distinct, task.book)
    task = replace(
        task, book=insert_and_measure(points_task, rows, bands, number(learned.default)).book
    )

    totals = points_task.estimates(task.book, rows)
    totalled = replace(examples, offsets=totals, is_tally=distinct.is_tally)
    cuts = total_bands(
        _with_offsets(undecided_examples(task, rows, totalled)), settings, positive, scale
    )
    rules = total_rules(cuts, points.attribute, decision)
    metrics = insert_and_measure(task, rows, rules, outcome(decision, cuts[-1][1]))
    return Fit(metrics, distinct, learned, len(left.labels) - len(distinct.labels))


def _with_offsets(examples: Examples) -> Examples:
    """Drop the examples to which the file's own rules give no points at all."""
    if examples.offsets is None:
        return examples
    if not len(known := np.flatnonzero(np.isfinite(examples.offsets))):
        raise RulegenError("the file's own rules leave every row without a total of points")
    return subset(examples, known)
