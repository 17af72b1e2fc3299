"""Groups thresholds into edges, which move as one, and says which edges must keep their order."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import isclose

import numpy as np

from rulegen.model.book import RuleBook
from rulegen.model.columns import Numbers
from rulegen.model.expressions import Expression, terms, walk
from rulegen.model.statements import Decision, Monotonicity
from rulegen.refitting.numbers import Place, WrittenThreshold
from rulegen.support.rounding import without_rounding_error

LARGEST = 1e100  # A number beyond this stands for no limit, and is too large to calculate with.
_FEW_UNITS = 10  # Ends of bands below so many units meet only if no value lies between them.


@dataclass(frozen=True)
class Edge:
    """Holds the thresholds that cut one subject in one place. The first stands for them all.

    Where one band ends at 17 and the next starts at 18, the edge has the `unit` 1, and stays on
    multiples of it.
    """

    thresholds: tuple[WrittenThreshold, ...]
    unit: float = 0
    is_fixed: bool = False

    @property
    def lead(self) -> WrittenThreshold:
        return self.thresholds[0]

    def values_at(self, value: float) -> Iterator[tuple[WrittenThreshold, float]]:
        """Give each threshold's value when the first has this one."""
        for each in self.thresholds:
            gap = self.lead.value - each.value
            yield each, without_rounding_error(value - self.unit) if gap else value


def edges_of(
    thresholds: Sequence[WrittenThreshold], values: Numbers, frozen: Container[Place]
) -> list[Edge]:
    """Group the thresholds of one subject, whose known `values` are given, from low to high."""
    by_value = defaultdict(list)
    for each in thresholds:
        by_value[each.value].append(each)
    edges: list[Edge] = []
    for _, same in sorted(by_value.items()):
        if edges and not edges[-1].unit and (unit := _step(edges[-1].thresholds, same, values)):
            edges[-1] = Edge((*same, *edges[-1].thresholds), unit)
        else:
            edges.append(Edge(tuple(same)))
    return [part for edge in edges for part in _with_fixed(edge, values, frozen)]


def ordered_pairs(book: RuleBook, edges: Sequence[Edge]) -> set[tuple[int, int]]:
    """List the positions of edges that may not cross, the lower first.

    Those are the edges of bands: of rules that are alike but for their tests of the subject.
    If a proof or a `unique` may rest on the order, every edge of a subject keeps its place.
    """
    is_rigid = any(isinstance(test, Monotonicity) for test in book.tests) or any(
        decision.policy == "unique" for decision in book.decisions
    )
    families: dict[Hashable, list[int]] = defaultdict(list)
    for at, edge in enumerate(edges):
        for key in {None if is_rigid else family_of(book, each) for each in edge.thresholds}:
            families[edge.lead.subject, key].append(at)
    return {
        (low, high)
        for family in families.values()
        for low, high in combinations(family, 2)
        if edges[low].lead.value < edges[high].lead.value
    }


def _step(
    lower: Sequence[WrittenThreshold], upper: Sequence[WrittenThreshold], values: Numbers
) -> float:
    """Give the step from the end of one band to the start of the next, or 0 if they do not meet."""
    end, start = lower[0], upper[0]
    unit = min(end.unit, start.unit)
    is_facing = all(each.goes_below for each in lower) and not any(e.goes_below for e in upper)
    if not is_facing or not isclose(start.value - end.value, unit, rel_tol=1e-3):
        return 0
    is_between = (values > end.value) & (values < start.value)
    return unit if abs(end.value) >= _FEW_UNITS * unit or not is_between.any() else 0


def _with_fixed(edge: Edge, values: Numbers, frozen: Container[Place]) -> Iterator[Edge]:
    """Fix an edge that a frozen rule's band shares, or else split off the frozen rule's part."""
    held = tuple(each for each in edge.thresholds if each.place in frozen)
    free = tuple(each for each in edge.thresholds if each.place not in frozen)
    is_shared = any(
        a.is_upper_bound != b.is_upper_bound or a.span == b.span for a in held for b in free
    )
    # In `between 0 and 5`, the 0 only says that there are no negative values.
    is_floor = edge.lead.value == 0 and not edge.lead.goes_below and not np.any(values < 0)
    if is_shared or is_floor or abs(edge.lead.value) >= LARGEST or not free or (held and edge.unit):
        yield Edge(edge.thresholds, edge.unit, is_fixed=True)
        return
    if held:
        yield Edge(held, is_fixed=True)
    yield Edge(free, edge.unit)


def family_of(book: RuleBook, threshold: WrittenThreshold) -> Hashable:
    """Describe a threshold's rule without its tests of the threshold's subject."""
    name, at = threshold.place
    decision = book.definition(name)
    condition = (
        decision.rules[at].condition if isinstance(decision, Decision) and at is not None else None
    )
    others: list[Expression] = terms(condition) if condition else []
    return name, frozenset(term for term in others if threshold.subject not in walk(term))
