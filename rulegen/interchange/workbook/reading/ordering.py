"""Puts the statements of a workbook's sheets in the order of one rule file."""

from collections.abc import Iterator, Sequence
from heapq import merge

from rulegen.interchange.workbook.reading.declarations import Declaration
from rulegen.model.text import name_key


def in_file_order(*sheets: Sequence[Declaration]) -> list[Declaration]:
    """Interleave the sheets as the file had them, and bring each name above its first use."""
    merged = [each for _, each in merge(*map(_placed, sheets), key=lambda pair: pair[0])]
    givers = {name_key(name): each for each in reversed(merged) for name in each.gives}
    ordered, seen = [], set()
    pending = [(each, False) for each in reversed(merged)]
    while pending:
        each, is_ready = pending.pop()
        if is_ready:
            ordered.append(each)
        elif id(each) not in seen:  # a cycle is left for the parser to report
            seen.add(id(each))
            needed = (givers.get(name_key(name)) for name in reversed(each.reads))
            pending += [(each, True), *((other, False) for other in needed if other)]
    return ordered


def _placed(sheet: Sequence[Declaration]) -> Iterator[tuple[float, Declaration]]:
    """Give each statement its order in the file. A new one takes that of a neighbour."""
    order = next((each.order for each in sheet if each.order is not None), 0)
    for each in sheet:
        order = order if each.order is None else each.order
        yield order, each
