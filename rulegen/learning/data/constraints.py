"""Defines the constraints that a learner's rules must meet, whatever the rows say."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rulegen.model.expressions import Name


@dataclass(frozen=True)
class Constraints:
    """Says which way the outcome may move with some attributes, and how small a rule may be.

    An attribute with a direction always reaches a learner as `Ordered`. Its blanks may get any
    outcome, since a blank is neither above nor below a value.
    """

    directions: Mapping[Name, int] = field(default_factory=dict)
    rising_classes: tuple[str, ...] = ()  # from the lowest to the highest, if there are directions
    min_cases: float = 0  # the least weight of the examples that a rule may decide

    def direction(self, name: Name) -> int:
        """Give 1 if the outcome may only rise with an attribute, -1 if only fall, and else 0."""
        return self.directions.get(name, 0)

    def heights(self, classes: Sequence[str]) -> list[int]:
        """Give each class its rank, from 0 for the lowest outcome."""
        order = self.rising_classes or classes
        return [order.index(label) for label in classes]


class Budget(NamedTuple):
    """Limits rules that all flag the class `positive`, and leave the rest to `negative`."""

    positive: str
    negative: str
    share: float = 1.0  # the most of the weight that they may flag together
    precision: float = 0.0  # the least that each may have


def non_monotone_rules(slopes: Sequence[Collection[int]], heights: Sequence[float]) -> list[int]:
    """Find the rules of a list by which its outcome could move against a direction.

    `heights` are those of the rules' outcomes, with `else` last. A rule has a slope of 1 for each
    condition that turns true as a case moves in a direction, and of -1 for each that turns false.
    The list is monotone if no later outcome is above a rule of slope 1, or below one of slope -1.
    """
    found, lowest, highest = [], heights[-1], heights[-1]
    for position in reversed(range(len(slopes))):
        height, own = heights[position], slopes[position]
        if (1 in own and height < highest) or (-1 in own and height > lowest):
            found.append(position)
        lowest, highest = min(lowest, height), max(highest, height)
    return found
