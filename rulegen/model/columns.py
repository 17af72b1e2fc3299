"""Defines the typed columns that tables, the evaluator and the learners pass to each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import NDArray

from rulegen.model.floats import is_among
from rulegen.model.types import Type, Value, as_number, from_number

Numbers = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.signedinteger[Any]]


@dataclass(frozen=True)
class Texts:
    """Holds a column of text as positions in `words`, with -1 for missing.

    Words are trimmed and never blank. They need not be distinct, and some may go unused.
    """

    codes: Indices
    words: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Indices | Mask | slice) -> "Texts":
        return Texts(self.codes[rows], self.words)

    def take(self, rows: Indices, mode: Literal["raise", "wrap"] = "raise") -> "Texts":
        return Texts(self.codes.take(rows, mode=mode), self.words)

    def recoded(self, codes: dict[str, int]) -> Indices:
        """Give each row's code in `codes`, to which the words that it lacks are added."""
        own = [codes.setdefault(word, len(codes)) for word in self.words]
        return np.array([*own, -1], dtype=np.int32).take(self.codes)

    def map_words(self, change: Callable[[str], str | None]) -> "Texts":
        """Change every word, merging those that are then the same. None makes one missing."""
        changed = tuple(map(change, self.words))
        if len({*changed, None}) > len(changed):
            return Texts(self.codes, cast(tuple[str, ...], changed))
        codes: dict[str, int] = {}
        own = [-1 if word is None else codes.setdefault(word, len(codes)) for word in changed]
        return Texts(np.array([*own, -1], dtype=np.int32).take(self.codes), tuple(codes))


# Numbers, dates and booleans are floats (see `as_number`): finite, or NaN for missing.
Column = Numbers | Texts


def blanks(column: Column) -> Mask:
    """Mark the rows whose value is missing."""
    return column.codes < 0 if isinstance(column, Texts) else np.isnan(column)


def without(column: Numbers, codes: Sequence[float | bool | date]) -> Numbers:
    """Make the rows that hold one of the `codes` missing."""
    if not codes:
        return column
    is_code = is_among(column, map(as_number, codes))
    return np.where(is_code, np.array([np.nan], column.dtype), column)


def without_infinities(column: Numbers) -> Numbers:
    """Make infinities missing, copying the column only if it has any."""
    if not np.count_nonzero(is_infinite := np.isinf(column)):
        return column
    return np.where(is_infinite, np.array([np.nan], column.dtype), column)


def column_of(values: Sequence[Value], type: Type) -> Column:
    """Make a column from values that already have the type."""
    if type.is_textual:
        words: dict[str, int] = {}
        codes = [-1 if v is None else words.setdefault(str(v), len(words)) for v in values]
        return Texts(np.array(codes, dtype=np.int32), tuple(words))
    return np.array([np.nan if v is None or isinstance(v, str) else as_number(v) for v in values])


def values_of(column: Column, type: Type) -> list[Value]:
    if isinstance(column, Texts):
        words = (*column.words, None)
        return [words[code] for code in column.codes.tolist()]
    return [from_number(number, type) for number in column.tolist()]
