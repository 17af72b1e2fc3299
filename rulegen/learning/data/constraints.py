"""Defines the constraints that a learner's rules must meet, whatever the rows say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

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
        """Give each class a number that is greater for a higher outcome."""
        order = self.rising_classes or classes
        return [order.index(label) for label in classes]
