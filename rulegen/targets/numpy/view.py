"""Holds the columns of a plan's slots, and gives views of some of their rows."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from rulegen.model.columns import Column, Indices, Mask, Texts, blanks, without_infinities
from rulegen.model.expressions import Constant
from rulegen.model.floats import is_among
from rulegen.model.functions import TEXT_TESTS
from rulegen.plan.predicates import Match, Member, SlotComparison
from rulegen.plan.terms import Chain, Slot, Term
from rulegen.support.parallel import in_parallel, slices
from rulegen.targets.numpy.constants import number_of

_COMPARISONS: dict[str, Callable[[Any, Any], Mask]] = {
    "=": operator.eq,
    "!=": lambda left, right: (left < right) | (left > right),  # not true of NaN, as `!=` is
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_Result = TypeVar("_Result")
# A column of so many rows stays in the processor's cache, and its bit set fills whole bytes.
_BLOCK_ROWS = 65_536
_MANY_WORDS = 10_000  # from which Polars repays the cost of handing them over


class SlotColumns:
    """Holds each slot's column. Text has distinct words, so that equal text has equal codes."""

    def __init__(self, rows: int) -> None:
        self.rows = rows
        self.columns: dict[Slot, Column] = {}
        self._codes: dict[Slot, dict[str, int]] = {}
        self._series: dict[Slot, Any] = {}
        # Keeping each test keeps its `id` from being used again.
        self._passing: dict[int, tuple[Mask, Member | Match]] = {}

    def each_block(self, work: Callable[["RowView"], _Result]) -> list[_Result]:
        """Do `work` on each block of rows. A table with no rows has one empty block."""
        blocks = slices(self.rows, _BLOCK_ROWS) or [slice(0, 0)]
        return in_parallel(lambda rows: work(RowView(self, rows)), blocks, self.rows)

    def codes(self, slot: Slot) -> Mapping[str, int]:
        """Give the code of each word of a slot's text."""
        if slot not in self._codes:
            self._codes[slot] = {word: code for code, word in enumerate(self._words(slot))}
        return self._codes[slot]

    def passing(self, test: Member | Match) -> Mask:
        """Mark the codes whose words pass a test, trying each once however many rows hold it."""
        if id(test) not in self._passing:
            passing = np.zeros(len(self._words(test.slot)) + 1, dtype=bool)  # -1 is a blank
            if isinstance(test, Member):
                codes = self.codes(test.slot)
                words = (str(constant.value) for constant in test.values)
                passing[[codes[word] for word in words if word in codes]] = True
            else:
                passing[:-1] = self._matching(test)
            self._passing[id(test)] = passing, test
        return self._passing[id(test)][0]

    def _matching(self, match: Match) -> Any:
        function, slot, part = match.function, match.slot, match.part
        if len(words := self._words(slot)) < _MANY_WORDS:
            return [TEXT_TESTS[function](word, part) for word in words]
        import polars as pl

        if slot not in self._series:
            self._series[slot] = pl.Series(words, dtype=pl.String)
        options = {"literal": True} if function == "contains" else {}
        return getattr(self._series[slot].str, function)(part, **options).to_numpy()

    def _words(self, slot: Slot) -> tuple[str, ...]:
        return cast(Texts, self.columns[slot]).words


class RowView:
    """Gives some rows of the columns, reading each when it is first needed.

    A column that is only compared may be held as its table stored it: as integers, between other
    columns, or with infinities. Those are put right here, while its rows are in the cache anyway.
    """

    def __init__(
        self, values: SlotColumns, rows: slice | Indices, within: "RowView | None" = None
    ) -> None:
        self.values = values
        self.size = rows.stop - rows.start if isinstance(rows, slice) else len(rows)
        self.compared: dict[str, NDArray[np.uint8]] = {}  # which circuits fill, and share
        self.rows = rows
        self._within = within
        self._columns: dict[int, Column] = {}
        self._blanks: dict[int, Mask | None] = {}

    def narrowed(self, rows: slice | Indices) -> "RowView":
        is_all = isinstance(rows, slice) and rows == slice(0, self.size)
        return self if is_all else RowView(self.values, rows, self)

    def column(self, slot: Slot) -> Column:
        if (column := self._columns.get(slot.index)) is None:
            if self._within is None:
                column = self._read(slot)
            elif isinstance(self.rows, slice):
                column = self._within.column(slot)[self.rows]
            else:
                column = self._within.column(slot).take(self.rows, mode="wrap")
            self._columns[slot.index] = column
        return column

    def blanks(self, slot: Slot) -> Mask | None:
        """Mark the rows whose value is missing, or give None if it is known that none is."""
        if slot.index in self._blanks:
            return self._blanks[slot.index]
        if self._within is None:
            self.column(slot)
            return self._blanks[slot.index]
        return None if self._within.blanks(slot) is None else blanks(self.column(slot))

    def _read(self, slot: Slot) -> Column:
        column, missing = self.values.columns[slot][self.rows], None
        if isinstance(column, Texts):
            missing = blanks(column) if column.codes.min(initial=0) < 0 else None
        elif column.dtype.kind != "f":
            column = column.astype(np.float64)
        else:
            finite = np.isfinite(column := np.ascontiguousarray(column))
            if np.count_nonzero(finite) < self.size:
                column, missing = without_infinities(column), ~finite
        self._blanks[slot.index] = missing
        return column

    def holds(self, test: SlotComparison | Member | Match) -> Mask:
        """Mark the rows that pass a test which is not negated, or a comparison of two slots."""
        column = self.column(test.slot)
        if isinstance(test, SlotComparison):
            return self._compare(column, test)
        if isinstance(column, Texts):
            return self.values.passing(test).take(column.codes)
        return is_among(column, map(number_of, cast(Member, test).values))

    def _compare(self, column: Column, comparison: SlotComparison) -> Mask:
        compare = _COMPARISONS[comparison.operator]
        if isinstance(bound := comparison.bound, Chain):
            other, tolerance = map(self._atom, bound.operands)
            move = operator.add if bound.operators == ("+",) else operator.sub
            return compare(column, move(other, tolerance))
        other = self._atom(bound)
        if isinstance(column, Texts) and isinstance(other, Texts):
            codes = self.values.codes(comparison.slot)
            recoded = np.array([*(codes.get(word, -2) for word in other.words), -1])[other.codes]
            return compare(column.codes, recoded) & ~blanks(column) & ~blanks(other)
        return compare(column, other)

    def _atom(self, atom: Term) -> Any:
        return self.column(atom) if isinstance(atom, Slot) else number_of(cast(Constant, atom))
