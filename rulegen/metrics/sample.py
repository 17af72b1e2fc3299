"""Describes the rows that were measured."""

from typing import NamedTuple


class Sample(NamedTuple):
    """Says which rows were counted, where their labels and weights are, and what else to count.

    They are held out only if the file shows that neither its rules nor their evidence saw them.
    """

    source: str
    where: str | None = None
    holdout: float | str | None = None  # a share or a condition
    label: str | None = None
    weight: str | None = None
    is_held_out: bool = False
    unlabelled: tuple[str, ...] = ()  # the codes that mean missing among the labels
    event: str | None = None
    amount: str | None = None
    profit: str | None = None
    by: str | None = None
    favourable: str | None = None
    overlap: bool = False
    is_monthly: bool = False  # whether `by` is a date

    @property
    def is_broken_down(self) -> bool:
        """Tell whether more is asked of the rows than a comparison with their labels."""
        return self.overlap or {self.event, self.amount, self.profit, self.by} != {None}
