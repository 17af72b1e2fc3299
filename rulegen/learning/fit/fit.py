"""Learns a task's rules from some of its rows, in the way that suits its target."""

from rulegen.learning.data.encoding import subset
from rulegen.learning.fit.amounts import fit_amount
from rulegen.learning.fit.classes import fit_classes
from rulegen.learning.fit.result import Fit
from rulegen.learning.fit.scorecard import fit_scorecard
from rulegen.learning.task import Task
from rulegen.model.columns import Indices


def fit(task: Task, rows: Indices) -> Fit:
    """Learn from these rows, and count the evidence for the rules as they are written."""
    examples = subset(task.examples, rows)
    if task.points:
        return fit_scorecard(task, task.points, rows, examples)
    if examples.amounts is None:
        return fit_classes(task, rows, examples)
    return fit_amount(task, rows, examples, examples.amounts)
