"""Describes the rows that were measured."""

from typing import NamedTuple


class Sample(NamedTuple):
    """Says which rows were counted, and where their labels and weights are.

    They are held out only if the file shows that neither its rules nor their evidence saw them.
    """

    source: str
    where: str | None = None
    holdout: float | str | None = None  # a share or a condition
    label: str | None = None
    weight: str | None = None
    is_held_out: bool = False
    unlabelled: tuple[str, ...] = ()  # the codes that mean missing among the labels
