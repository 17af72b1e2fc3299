"""Defines what a search is asked for."""

from collections.abc import Callable
from typing import NamedTuple

from rulegen.model.columns import Mask, Numbers
from rulegen.model.expressions import Expression

Outcomes = tuple[Expression, ...]  # what a rule gives for each of its decision's outputs


class NoSuggestion(Exception):
    """Ends the search for suggestions, with a sentence that says why there are none."""


class SearchGoal(NamedTuple):
    """Asks for the part of some `rows` in which the `values` are high.

    `gains` say how much better the decision is, by its labels, for each row that the rule takes.
    A new rule gives the `outcomes` that suit its training rows, and may need an `else`, `default`.
    """

    rows: Mask
    values: Numbers
    gains: Numbers | None = None
    outcomes: Callable[[Mask], Outcomes] | None = None
    default: Outcomes | None = None
