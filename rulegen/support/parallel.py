"""Spreads array work over the processor's cores. NumPy lets other threads run while it works."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import islice
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# With less to do than this, threads spend their time waiting for the interpreter.
_ROWS_PER_THREAD = 100_000
_MOST_THREADS = 4


def in_parallel(
    work: Callable[[_Item], _Result], items: Sequence[_Item], rows: int
) -> list[_Result]:
    """Do `work` on each item, on as many threads as a table of `rows` rows is worth."""
    if _threads(rows) == 1:
        return list(map(work, items))
    with ThreadPoolExecutor(_threads(rows)) as pool:
        caller = copy_context()  # so that a note reaches whoever is collecting them
        return list(pool.map(lambda item: caller.copy().run(work, item), items))


def one_ahead(items: Iterator[_Item]) -> Iterator[_Item]:
    """Give the items in order, making each on another thread while the one before is in use."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(list, islice(items, 1))
        while made := coming.result():
            coming = pool.submit(list, islice(items, 1))
            yield made.pop()


def slices(rows: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]


def each_slice(work: Callable[[slice], _Result], rows: int, size: int) -> list[_Result]:
    """Do `work` on slices of the rows, which are the same for any number of cores."""
    return in_parallel(work, slices(rows, size), rows)


def _threads(rows: int) -> int:
    wanted = min(rows // _ROWS_PER_THREAD, _MOST_THREADS)
    return min(wanted, os.cpu_count() or 1) if wanted > 1 else 1
