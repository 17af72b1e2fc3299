"""Tells which of a decision's amounts equal other numbers on paper, as `=` in a rule does."""

from dataclasses import replace

import numpy as np

from rulegen.model.book import RuleBook
from rulegen.model.columns import Mask, Numbers
from rulegen.model.expressions import Compare, Name
from rulegen.model.functions import LARGEST_TOLERANCE
from rulegen.model.statements import Input, Let
from rulegen.model.types import NUMBER
from rulegen.plan.lower import lower
from rulegen.targets.numpy.evaluate import Evaluation, evaluate

_OTHER, _IS_EQUAL = "`other`", "`equal`"  # names that no rule file can hold


def equal_on_paper(book: RuleBook, name: str, evaluation: Evaluation, others: Numbers) -> Mask:
    """Mark the rows where the output `name` and the other number differ by rounding error alone."""
    with np.errstate(over="ignore"):
        distances = np.abs(np.asarray(evaluation.outcomes(name)) - others)
    is_equal: Mask = distances == 0
    close = np.flatnonzero(~is_equal & (distances <= LARGEST_TOLERANCE))
    if len(close):
        test = Let(_IS_EQUAL, Compare("=", Name(name, NUMBER), Name(_OTHER, NUMBER)))
        book = replace(book, statements=(*book.statements, Input(_OTHER, NUMBER), test))
        inputs = {key: column[close] for key, column in evaluation.inputs.items()}
        again = evaluate(lower(book, [_IS_EQUAL]), inputs | {_OTHER: others[close]}, len(close))
        is_equal[close] = again.columns[_IS_EQUAL] == 1
    return is_equal
