"""Lists every clause that a rule could use, and scores them all from one histogram.

A *layout* puts each attribute's slots in order, with the slot for blanks at both ends, and its
categories sorted from the most to the least wanted. Each clause worth trying is then one span of
the layout, so its total is the difference of two running sums.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rulegen.learning.data.bins import MISSING, Bins, Codes, slot_sums
from rulegen.model.columns import Indices, Mask, Numbers

# A set is one condition, but every further value in it adds this much to its length.
VALUE_LENGTH = 0.12


@dataclass(frozen=True, eq=False)
class Clause:
    """A one-sided comparison or a set of categories, on binned rows."""

    attribute: int
    passes: Mask  # by bin
    holds: Mask  # by row
    condition_count: int  # `or is missing` is a second condition
    length: float  # that count, plus a little for each further value; the penalty is on this
    side: int = 0  # 1 if it passes the values above a threshold, and -1 if those below


class CandidateClauses:
    """The clauses that the search may choose from, on some binned rows."""

    def __init__(self, bins: Bins) -> None:
        self.bins = bins
        starts = bins.starts
        self._slot_count = int(starts[-1])
        slots = bins.codes.T + starts[:-1]
        self._slots = np.ascontiguousarray(slots, np.min_scalar_type(self._slot_count))

        attributes = range(len(bins.sizes))
        parts = [np.append(np.arange(starts[a], starts[a + 1]), starts[a]) for a in attributes]
        self._layout = np.concatenate(parts)
        self._layout_starts = starts[:-1] + np.arange(len(parts))
        owners = np.repeat(attributes, [len(part) for part in parts])
        self._is_category = np.array([not bins.is_ordered(a) for a in attributes])
        is_value = self._layout != starts[owners]
        self._sortable = np.flatnonzero(self._is_category[owners] & is_value)
        self._sortable_owners = owners[self._sortable]
        self._sortable_slots = self._layout[self._sortable]

        table = np.array([(a, *s) for a in attributes for s in _spans(bins, a)], np.intp)
        self.attributes, first, last, self.condition_counts, values = table.reshape(-1, 5).T.copy()
        self.lengths = self.condition_counts + VALUE_LENGTH * (values - 1)
        self._first = first + self._layout_starts[self.attributes]
        self._stop = last + 1 + self._layout_starts[self.attributes]
        self._takes_blanks = (first == MISSING) | (last == np.take(bins.sizes, self.attributes))
        is_cut = ~self._is_category[self.attributes] & (last != MISSING)
        has_top = last < np.take(bins.sizes, self.attributes) - 1
        self.sides = is_cut * ((first > 1).astype(np.intp) - has_top)
        self._cache: dict[tuple[int, bytes], Clause] = {}

    def __len__(self) -> int:
        return len(self.attributes)

    def histogram(
        self, rows: Indices, gains: Numbers, groups: Indices | Codes | Mask, count: int
    ) -> Numbers:
        """Add up `gains` by [group, slot]."""
        slots = self._slots.take(rows, axis=0)
        return np.asarray(slot_sums(slots, groups, (count, self._slot_count), gains)[0])

    def layout_for(self, wanted: Numbers, keep: int | None = None) -> Indices:
        """Lay out the slots with the categories of row `keep` first, then the most `wanted`.

        Several histograms, by [group, slot], get a layout each, unless there are no categories.
        """
        if not len(self._sortable):
            return self._layout
        keys = np.negative(wanted.take(self._sortable_slots, axis=-1))
        if keep is not None:
            kept = self._slots[keep].take(self._sortable_owners)
            keys[..., self._sortable_slots == kept] = -np.inf
        # Complex numbers sort by their real parts first, so one sort orders every attribute.
        pairs = np.empty(keys.shape, complex)
        pairs.real, pairs.imag = self._sortable_owners, keys
        layout = np.empty((*keys.shape[:-1], len(self._layout)), np.intp)
        layout[:] = self._layout
        layout[..., self._sortable] = self._sortable_slots.take(pairs.argsort(kind="stable"))
        return layout

    def totals(self, histograms: Numbers, layout: Indices) -> Numbers:
        """Add up one histogram, or each of several, over the slots of each candidate."""
        if layout.ndim == 1:
            laid_out = histograms.take(layout, axis=-1)
        else:
            starts = np.arange(0, histograms.size, self._slot_count)
            laid_out = histograms.take(layout + starts[:, None])
        running = np.zeros((*laid_out.shape[:-1], laid_out.shape[-1] + 1))
        laid_out.cumsum(axis=-1, out=running[..., 1:])
        totals = running.take(self._stop, axis=-1)
        totals -= running.take(self._first, axis=-1)
        return totals

    def passing(self, row: int) -> Mask:
        """Mark the candidates that pass a row, in a layout that was made to `keep` that row."""
        bins = self.bins.codes[:, row]
        place = (self._layout_starts + np.where(self._is_category, 1, bins))[self.attributes]
        inside = (self._first <= place) & (place < self._stop)
        is_blank: Mask = (bins == MISSING)[self.attributes]
        return np.asarray(np.where(is_blank, self._takes_blanks, inside))

    def clause(self, candidate: int, layout: Indices) -> Clause:
        attribute = int(self.attributes[candidate])
        slots = layout[self._first[candidate] : self._stop[candidate]]
        passes = np.zeros(self.bins.sizes[attribute], bool)
        passes[slots - self.bins.starts[attribute]] = True
        key = attribute, passes.tobytes()
        if key not in self._cache:
            if len(self._cache) * len(self._slots) > 1 << 26:
                self._cache.clear()
            holds = passes.take(self.bins.codes[attribute])
            count, length = int(self.condition_counts[candidate]), float(self.lengths[candidate])
            side = int(self.sides[candidate])
            self._cache[key] = Clause(attribute, passes, holds, count, length, side)
        return self._cache[key]

    def rebind(self, clause: Clause) -> Clause:
        """Evaluate on these rows a clause that was found on other rows with the same bins."""
        return replace(clause, holds=clause.passes.take(self.bins.codes[clause.attribute]))


def _spans(bins: Bins, attribute: int) -> Iterator[tuple[int, int, int, int]]:
    """Yield each candidate's first and last place in the layout, its conditions and its values."""
    count = bins.sizes[attribute] - 1
    has_blanks = bool((bins.codes[attribute] == MISSING).any())
    if has_blanks and count:
        yield MISSING, MISSING, 1, 1
        yield 1, count, 1, 1
    for blanks in range(1 + has_blanks):
        for cut in range(1, count):
            if bins.is_ordered(attribute):
                yield 1 - blanks, cut, 1 + blanks, 1
                yield cut + 1, count + blanks, 1 + blanks, 1
            else:
                yield 1 - blanks, cut, 1 + blanks, min(cut, count - cut)
