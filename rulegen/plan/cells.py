"""Works with sets of cells, each held as the places where its runs start and stop.

`(1, 4, 6, 7)` is the cells 1, 2, 3 and 6. A range thus takes two numbers however many it spans.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

Cells = tuple[int, ...]


def runs_of(cells: Cells) -> Iterator[tuple[int, int]]:
    return zip(cells[::2], cells[1::2], strict=True)


def intersection(one: Sequence[int], other: Sequence[int]) -> Cells:
    if len(one) == 2 == len(other):
        start = one[0] if one[0] > other[0] else other[0]
        stop = one[1] if one[1] < other[1] else other[1]
        return (start, stop) if start < stop else ()
    if len(one) > len(other):
        one, other = other, one
    shared: list[int] = []
    for at in range(0, len(one), 2):
        first, last = bisect_right(other, one[at]), bisect_left(other, one[at + 1])
        # An odd position lies within a run.
        if first % 2:
            shared.append(one[at])
        shared += other[first:last]
        if last % 2:
            shared.append(one[at + 1])
    return tuple(shared)


def union(sets: Iterable[Cells]) -> Cells:
    edges: list[int] = []
    for start, stop in sorted(run for cells in sets for run in runs_of(cells)):
        if edges and start <= edges[-1]:
            edges[-1] = max(edges[-1], stop)
        else:
            edges += start, stop
    return tuple(edges)


def difference(cells: Cells, removed: Cells) -> Cells:
    if not cells:
        return cells
    return intersection(cells, (-1, *removed, max(cells[-1:] + removed[-1:]) + 1))
