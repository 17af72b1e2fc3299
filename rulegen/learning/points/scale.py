"""Defines a scorecard's scale, and the comment that states it in a rule file."""

import re
from math import log
from typing import NamedTuple

from rulegen.model.columns import Numbers
from rulegen.model.statements import Decision

_STATEMENT = re.compile(r"# ([0-9]+) points? doubles? the odds of .*, which are even at ([0-9]+)\.")


class Scale(NamedTuple):
    """Says how many points double the odds, and at which total they are even."""

    double_odds: int = 20
    even_odds: int = 500

    @property
    def unit(self) -> float:
        """Give the points that stand for one unit of log odds."""
        return self.double_odds / log(2)

    def log_odds(self, totals: Numbers) -> Numbers:
        return (totals - self.even_odds) / self.unit

    def comment(self, positive: str) -> str:
        points = "1 point doubles" if self.double_odds == 1 else f"{self.double_odds} points double"
        return f"# {points} the odds of {positive}, which are even at {self.even_odds}."


def stated_scale(comment: str) -> Scale | None:
    """Read the scale from a comment, if it states one."""
    found = _STATEMENT.fullmatch(comment)
    return Scale(int(found[1]), int(found[2])) if found and int(found[1]) else None


def scale_of(points: Decision) -> Scale:
    """Give the scale that the comments above a sum of points state, or else the default."""
    return next(filter(None, map(stated_scale, points.comments.above)), Scale())
