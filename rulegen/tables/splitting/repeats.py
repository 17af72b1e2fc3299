"""Tells copies of one case from separate cases that happen to have the same values."""

from collections.abc import Iterable, Sequence
from math import prod, sqrt
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rulegen.model.columns import Indices, Numbers

Cells = NDArray[Any]  # a column's numbers, or codes for its values

FEW_VALUES = 20
_FEW_COMBINATIONS = 100
_ROWS_A_VALUE = 10  # A column with many values is a category if each has this many rows.
_REPEATED_SHARE = 0.1  # Where chance repeats rows, it repeats at least this share of them.
_DISAGREEMENT = 0.25  # Natural repeats differ in class at least this often, relative to any rows.


def row_keys(columns: Iterable[Cells], rows: int) -> Indices:
    """Give each row a number that only rows with the same values share."""
    keys = np.zeros(rows, np.int64)
    for column in columns:
        # Adding 0 and taking `fmin` leave one bit pattern for zero and one for a blank.
        keys ^= np.fmin(column + 0.0, np.inf).view(np.int64)
        keys ^= keys >> 32 & 0xFFFFFFFF
        keys *= 0x2545F4914F6CDD1D
    return keys


def case_numbers(keys: Cells, repeats: int | None, weights: Numbers | None = None) -> Indices:
    """Number the cases among rows with one key: `repeats` rows each, or else all in case 0.

    The lightest rows come first, so that the order of the table does not matter.
    """
    if repeats is None:
        return np.zeros(len(keys), np.int64)
    frame = pl.DataFrame(
        {"key": keys, "weight": np.zeros(len(keys)) if weights is None else weights}
    )
    ranks = frame.select(pl.col("weight").fill_nan(0).rank("ordinal").over("key")).to_series()
    return (ranks.to_numpy().astype(np.int64) - 1) // repeats


def rows_per_case(columns: Sequence[Cells], labels: Indices) -> int | None:
    """Say how many rows with the same values may be copies of one case. None is any number.

    It is 1 where repeats are natural. Elsewhere it is set only if some row is far commoner than
    the others of its class, as that of an idle account may be: those rows are many cases.
    """
    keys = row_keys(columns, len(labels))
    if np.diff(np.sort(keys)).all():
        return None
    if are_natural(columns, labels, np.ones(len(labels))):
        return 1
    _, first, sizes = np.unique(keys, return_index=True, return_counts=True)
    usual = pl.DataFrame({"size": sizes, "label": labels[first]}).select(
        pl.col("size").median().over("label")
    )
    is_copied = sizes <= np.maximum(10 * usual.to_series().to_numpy(), 2 * sqrt(len(keys)))
    return None if is_copied.all() else int(sizes[is_copied].max())


def are_natural(columns: Sequence[Cells], labels: Indices, counts: Numbers) -> bool:
    """Tell whether chance explains why cases have the same values. A row is `counts` cases.

    It does if every column is a category, and either they have few combinations, or the cases
    that have the same values often differ in class, as copies never do.
    """
    groups = np.unique(row_keys(columns, len(labels)), return_inverse=True)[1]
    sizes, cases = np.bincount(groups, counts), counts.sum()
    if (sizes - 1).sum() < _REPEATED_SHARE * cases:
        return False
    values = [np.unique(column) for column in columns]
    many = [each for each in values if len(each) > FEW_VALUES]
    rows_needed = _ROWS_A_VALUE * max(map(len, many), default=0)
    is_measurement = len(labels) < rows_needed or any((each % 1 > 0).any() for each in many)
    if not is_measurement and prod(map(len, values)) <= max(4 * len(sizes), _FEW_COMBINATIONS):
        return True
    by_chance = _disagreement(np.zeros_like(groups), labels, counts)
    return (
        cases >= rows_needed and _disagreement(groups, labels, counts) > _DISAGREEMENT * by_chance
    )


def class_mixing(keys: Indices, labels: Indices) -> float:
    """Say how often two rows with one key differ in class, relative to any two rows."""
    groups, ones = np.unique(keys, return_inverse=True)[1], np.ones(len(keys))
    by_chance = _disagreement(np.zeros_like(groups), labels, ones)
    return by_chance and _disagreement(groups, labels, ones) / by_chance


def _disagreement(groups: Indices, labels: Indices, counts: Numbers) -> float:
    """Give the chance that two cases of a group differ in class, as a mean over the groups."""
    classes = int(labels.max()) + 1
    cells, cell_of = np.unique(groups * classes + labels, return_inverse=True)
    sizes, alike = np.bincount(groups, counts), np.bincount(cell_of, counts)
    agreeing, pairs = np.bincount(cells // classes, alike * (alike - 1)), sizes * (sizes - 1)
    return float(1 - np.mean(agreeing[pairs > 0] / pairs[pairs > 0]))
