"""Finds the one or two columns, such as a load date, in which copies of a case differ."""

from collections.abc import Iterator, Mapping
from itertools import combinations, islice
from math import prod

import numpy as np

from rulegen.model.columns import Indices
from rulegen.tables.splitting.repeats import (
    FEW_VALUES,
    Cells,
    class_mixing,
    row_keys,
    rows_per_case,
)

_MOST_COLUMNS = 2
_BLOCKS = 5
_SAMPLE_ROWS = 10_000
_SPLIT = 1.2  # A column differs between copies if it makes this many times as many groups.
_FEWEST_CASES = 50
_OVER_CHANCE = 10  # Copies agree this many times as often as independent columns would.
_MOST_MIXING = 2 / 3  # This bounds `class_mixing`, relative to the share of rows that repeat.


def differing_columns(columns: Mapping[str, Cells], labels: Indices) -> tuple[str, ...]:
    """Name the columns without which many rows are copies, if the table has such columns."""
    found: dict[tuple[str, ...], float] = {}
    for differing, rows in _candidates(columns, len(labels)):
        if differing not in found:
            rest = [cells[rows] for name, cells in columns.items() if name not in differing]
            found[differing] = _copies_per_case(rest, labels[rows])
    for differing in sorted(filter(found.get, found), key=lambda names: -found[names]):
        rest = [cells for name, cells in columns.items() if name not in differing]
        # The classes are withheld, since a case may change class from one copy to the next.
        if rows_per_case(rest, np.zeros_like(labels)) is None:
            return differing
    return ()


def _candidates(
    columns: Mapping[str, Cells], length: int
) -> Iterator[tuple[tuple[str, ...], Indices]]:
    """Give each few columns that alone split groups of equal rows, with a sample of the groups.

    Trying every pair of columns would be slow, so pairs of blocks of columns are left out.
    """
    names = sorted(columns)
    blocks = [names[at::_BLOCKS] for at in range(min(_BLOCKS, len(names)))]
    # The block's number keeps equal values in different blocks from having the same key.
    hashes = [
        row_keys([np.array(at + 1), *(columns[name] for name in block)], length)
        for at, block in enumerate(blocks)
    ]
    whole = sum(hashes, np.zeros(length, np.int64))
    sampled = np.uint64(min(2**64 * _SAMPLE_ROWS // length, 2**64 - 1))
    for one, other in combinations(range(len(blocks)), 2):
        keys = whole - hashes[one] - hashes[other]
        rows = np.flatnonzero(keys.view(np.uint64) <= sampled)
        rows = rows[np.unique(whole[rows], return_index=True)[1]]
        keys = keys[rows]
        groups = _distinct(keys)
        if groups < _FEWEST_CASES or len(rows) < _SPLIT * groups:
            continue
        splitting = (
            name
            for name in blocks[one] + blocks[other]
            if _distinct(keys + row_keys([columns[name][rows]], len(rows))) >= _SPLIT * groups
        )
        if 0 < len(differing := tuple(islice(splitting, _MOST_COLUMNS + 1))) <= _MOST_COLUMNS:
            yield tuple(sorted(differing)), rows


def _copies_per_case(columns: list[Cells], labels: Indices) -> float:
    """Give the mean size of the groups of equal rows, or 0 if they need not be copies."""
    keys = row_keys(columns, len(labels))
    cases = _distinct(keys)
    copies = len(keys) / cases
    if not _SPLIT <= copies <= cases:
        return 0
    if class_mixing(keys, labels) > _MOST_MIXING * (1 - 1 / copies):
        return 0
    each = [row_keys([column], len(labels)) for column in columns]
    if max(map(_distinct, each)) <= FEW_VALUES:  # Categories are often crossed by design.
        return 0
    return copies if _agreement(keys) > _OVER_CHANCE * prod(map(_agreement, each)) else 0


def _agreement(keys: Indices) -> float:
    """Give the chance that two rows have the same key."""
    sizes = np.unique(keys, return_counts=True)[1]
    return float((sizes * (sizes - 1)).sum() / (len(keys) * (len(keys) - 1)))


def _distinct(keys: Indices) -> int:
    return int(np.count_nonzero(np.diff(np.sort(keys)))) + 1
