"""Holds one column's raw cells, with what is needed to read them and to point at a bad one."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from rulegen.model.columns import Indices, Texts
from rulegen.model.text import BLANK_WORDS, trim
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import shown
from rulegen.tables.context import ReadContext
from rulegen.tables.values.texts import as_text, dictionary, encoded, is_text, trimmed

_SAMPLE_ROWS = 1000


@dataclass(frozen=True)
class RawColumn:
    name: str
    cells: pl.Series
    context: ReadContext
    lines: Indices | range
    # Every column, with the rows that `--where` dropped: they still show how things are written.
    all_columns: Mapping[str, pl.Series]
    missing: tuple[str, ...]  # the codes that mean missing

    @cached_property
    def text(self) -> pl.Series:
        """Return the cells as trimmed text, with null for every spelling of a missing value."""
        return self.cleaned(self.cells)

    @cached_property
    def words(self) -> Texts:
        """Return the same cells as `text`, encoded as codes into a dictionary."""
        return encoded(self.cells, (*BLANK_WORDS, *self.missing))

    def part_of_words(self, cut: Callable[[pl.Series], pl.Series]) -> Texts:
        """Encode the part that `cut` takes from each cell of `text`, such as its time of day."""
        words, codes = self._dictionary
        parts = encoded(cut(words))
        return Texts(np.append(parts.codes, np.int32(-1))[codes], parts.words)

    def unfiltered(self) -> pl.Series:
        cells = self.all_columns[self.name]
        return self.text if len(cells) == len(self.cells) else self.cleaned(cells)

    def other_columns(self) -> Iterator[pl.Series]:
        """Return the first non-blank cells of each of the other text columns."""
        others = (self.all_columns[name] for name in self.all_columns if name != self.name)
        return (self.cleaned(c.head(_SAMPLE_ROWS)).drop_nulls() for c in others if is_text(c))

    def in_all_batches(self) -> Iterator[pl.Series]:
        """Read the source again, and return this column from each of its batches."""
        columns = (cells for batch in self.context.batches() for cells in batch.frame)
        return (self.cleaned(cells) for cells in columns if trim(cells.name) == trim(self.name))

    def describe(self, row: int) -> str:
        return f"{shown(self.text[row])} in column {shown(self.name)}"

    def refusal(self, row: int, fault: str, help: str | None = None) -> RulegenError:
        place = self.context.place(int(self.lines[row]))
        return RulegenError(f"{self.describe(row)} {fault}", help=help, place=place)

    def cleaned(self, cells: pl.Series) -> pl.Series:
        return trimmed(as_text(cells), (*BLANK_WORDS, *self.missing))

    @cached_property
    def _dictionary(self) -> tuple[pl.Series, Indices]:
        words, codes = dictionary(self.cells)
        return self.cleaned(words), codes


def first(mask: pl.Series) -> int | None:
    """Return the first row for which `mask` is true, if there is one."""
    return int(mask.arg_true()[0]) if mask.any() else None
