"""Chooses the next condition of a PRISM rule, by the probability of the class under each.

Rule after rule opens with the same few conditions. So the subsets of rows that they cover are
cached, and when one is needed again, only the rows covered since are subtracted from its counts.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.conditions import passes
from rulegen.learning.data.entropy import TIE, totals
from rulegen.learning.data.examples import Examples, Selector
from rulegen.learning.data.ranks import ranked
from rulegen.model.columns import Indices, Mask, Numbers

CACHE_SIZE = 100_000_000  # The cached subsets hold at most about this many numbers in all.


class ValueIndex:
    """Gives every value of every attribute, blanks too, a number of its own, called its *cell*."""

    def __init__(self, examples: Examples) -> None:
        self.examples = examples
        self.is_weighted = bool((examples.cost_weights != 1).any())
        self.attributes = [ranked(*pair) for pair in enumerate(examples.attributes)]
        widths = [attribute.blank + 1 for attribute in self.attributes]
        self.starts = np.cumsum([0, *widths])
        self.size = int(self.starts[-1])
        self.of_rows = np.empty((len(examples.labels), len(widths)), dtype=np.intp)
        self.attribute_of = np.repeat(np.arange(len(widths)), widths)
        self.can_be_cut = np.zeros(self.size, dtype=bool)
        for index, attribute in enumerate(self.attributes):
            start = self.starts[index]
            self.of_rows[:, index] = attribute.ranks + start
            self.can_be_cut[start : start + attribute.blank] = attribute.values is not None


class CellCounts(NamedTuple):
    """The weight of the class (`hits`) and of the others (`misses`) in each cell that has rows."""

    cells: Indices
    hits: Numbers
    misses: Numbers


class PrismCandidates:
    """Each cell offers two: `<= value` and `> value`, or for a category `= value` and a dummy."""

    def __init__(self, cells: ValueIndex, counts: CellCounts) -> None:
        self._cells, self._found = cells, counts.cells
        self.attribute = cells.attribute_of[counts.cells]
        self._cut = cells.can_be_cut[counts.cells]
        self.hits, self.misses = self._both_sides(counts.hits), self._both_sides(counts.misses)

    def best(self, among: Mask) -> int:
        """Pick the highest probability, then the widest coverage, then the earliest column."""
        positions = np.flatnonzero(among)
        hits = self.hits[positions]
        probability = hits / (hits + self.misses[positions])
        hits[probability < probability.max() * (1 - TIE)] = 0
        return int(positions[(hits >= hits.max() * (1 - TIE)).argmax()])

    def condition(self, position: int) -> Selector:
        index, side = divmod(position, 2)
        attribute = self._cells.attributes[int(self.attribute[index])]
        ranks = (self._found[index : index + 2] - self._cells.starts[attribute.attribute]).tolist()
        if not self._cut[index]:
            return attribute.equal_to(ranks[0])
        return attribute.sides(ranks[0], min([*ranks[1:], attribute.blank]))[side]

    def shortlist(self, most: int) -> list[int]:
        """Pick the candidates to explain: the categories, and the best cut of each number."""
        cut, attribute = np.repeat(self._cut, 2), np.repeat(self.attribute, 2)
        listed = np.flatnonzero(~cut & (self.hits + self.misses > 0)).tolist()
        useful = cut & (self.hits > 0)
        cuts = [self.best(useful & (attribute == index)) for index in np.unique(attribute[useful])]
        shown = np.array(listed + cuts)
        probability = self.hits[shown] / (self.hits[shown] + self.misses[shown])
        return sorted(shown[np.lexsort((-self.hits[shown], -probability))[:most]].tolist())

    def _both_sides(self, weights: Numbers) -> Numbers:
        sides = np.zeros((len(weights), 2))
        sides[:, 0] = weights
        if self._cut.any():
            running = np.append(0, np.cumsum(weights * self._cut))
            edges = running[np.searchsorted(self._found, self._cells.starts)]
            below = running[1:] - edges[self.attribute]
            np.copyto(sides[:, 0], below, where=self._cut)
            sides[:, 1] = (edges[self.attribute + 1] - running[1:]) * self._cut
        return sides.ravel()


class PrismStep(NamedTuple):
    """One step of a rule: the condition chosen for rows that held these `hits` and `misses`."""

    condition: Selector
    hits: float
    misses: float
    candidates: PrismCandidates
    chosen: int


class CoveredRows:
    """The rows that pass some conditions: `positives` of the class, and `negatives` of others."""

    def __init__(self, cells: ValueIndex, positives: Indices, negatives: Indices) -> None:
        self.positives, self.negatives = positives, negatives
        self._cells = cells
        self._counts: CellCounts | None = None
        self._hit_rows = np.zeros(0, dtype=np.intp)

    def where(self, condition: Selector) -> "CoveredRows":
        positives, negatives = (
            rows.compress(passes(condition, self._cells.examples, rows))
            for rows in (self.positives, self.negatives)
        )
        return CoveredRows(self._cells, positives, negatives)

    def best_condition(self) -> PrismStep | None:
        """Choose among the conditions that keep some positives and shut out some negatives."""
        counts = self._counts = self._counts or self._count()
        first = np.searchsorted(counts.cells, self._cells.starts[1])  # holds each row once
        hits, misses = counts.hits[:first].sum(), counts.misses[:first].sum()
        candidates = PrismCandidates(self._cells, counts)
        useful = (candidates.hits > 0) & (candidates.misses < misses * (1 - TIE))
        if not useful.any():
            return None
        best = candidates.best(useful)
        return PrismStep(candidates.condition(best), hits, misses, candidates, best)

    def forget(self, is_covered: Mask) -> None:
        gone = is_covered.take(self.positives)
        if not gone.any():
            return
        rows, self.positives = self.positives.compress(gone), self.positives.compress(~gone)
        if self._counts is not None:
            cells, hits, _ = self._counts
            at = np.searchsorted(cells, self._cells_of(rows))
            np.subtract.at(hits, at, self._weights_of(rows))
            # Taking weights away can leave a rounding error, so rows say which cells are empty.
            np.subtract.at(self._hit_rows, at, 1)
            hits[at] = np.where(self._hit_rows[at], np.maximum(hits[at], 1e-300), 0)

    def _count(self) -> CellCounts:
        positives, negatives = map(self._cells_of, (self.positives, self.negatives))
        found, size = None, self._cells.size
        if size > 16 * (len(positives) + len(negatives)):  # few of the cells have a row
            found, at = np.unique(np.append(positives, negatives), return_inverse=True)
            positives, negatives, size = at[: len(positives)], at[len(positives) :], len(found)
        hit_rows, miss_rows = (np.bincount(at, minlength=size) for at in (positives, negatives))
        hits, misses = hit_rows.astype(float), miss_rows.astype(float)
        if self._cells.is_weighted:
            hits = totals(positives, self._weights_of(self.positives), size)
            misses = totals(negatives, self._weights_of(self.negatives), size)
        used = np.flatnonzero(hit_rows + miss_rows)
        self._hit_rows = hit_rows[used]
        return CellCounts(used if found is None else found, hits[used], misses[used])

    def _cells_of(self, rows: Indices) -> Indices:
        return self._cells.of_rows.take(rows, axis=0).ravel()

    def _weights_of(self, rows: Indices) -> Numbers:
        return np.repeat(self._cells.examples.cost_weights[rows], len(self._cells.attributes))


class RemainingRows:
    """The table without the rows of one class that its rules already cover."""

    def __init__(self, cells: ValueIndex, label: int) -> None:
        is_class = cells.examples.labels == label
        self._all = CoveredRows(cells, np.flatnonzero(is_class), np.flatnonzero(~is_class))
        self._is_covered = np.zeros(len(is_class), dtype=bool)
        most = max(32, CACHE_SIZE // (len(is_class) + 4 * cells.size))
        self._subset = lru_cache(most)(self._narrowed)

    def where(self, *conditions: Selector) -> CoveredRows:
        subset = self._subset(conditions) if conditions else self._all
        subset.forget(self._is_covered)
        return subset

    def remove(self, rows: Indices) -> None:
        self._is_covered[rows] = True

    def _narrowed(self, conditions: tuple[Selector, ...]) -> CoveredRows:
        *earlier, last = conditions
        return self.where(*earlier).where(last)
