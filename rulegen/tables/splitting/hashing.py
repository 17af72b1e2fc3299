"""Hashes a table's cells by value, so that every file format and every release agree.

A rule file names its holdout by these hashes, so they are part of the file format.
"""

from contextlib import suppress
from hashlib import blake2b

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rulegen.model.columns import Numbers, Texts
from rulegen.model.text import BLANK_WORDS, FALSE_WORDS, TRUE_WORDS, fold, name_key
from rulegen.model.types import TEXT, Type
from rulegen.support.errors import RulegenError
from rulegen.tables.table import Table

Hashes = NDArray[np.uint64]

_LONGEST_CODE = 1e12
# Loaders turn these words into booleans and blanks.
_LOADED = (
    dict.fromkeys(TRUE_WORDS, "1")
    | dict.fromkeys(FALSE_WORDS, "0")
    | dict.fromkeys(BLANK_WORDS, "nan")
)


def hash_cells(table: Table, name: str, as_loaded: bool = True) -> Hashes:
    """Hash cells so that `1.50`, `1,5` and a stored float agree. A blank is 0.

    With `as_loaded`, so do `Yes` and a stored true, and `NA` and a blank.
    """
    kind = table.kind(name)
    for type in (TEXT,) if kind == "listed" else (Type(kind), TEXT):
        with suppress(RulegenError):
            column = table.column(name, type)
            if isinstance(column, Texts):
                return _hash_texts(column, _LOADED if as_loaded else {})
            return _hash_numbers(column)
    return np.zeros(len(table), dtype=np.uint64)


def named(cells: Hashes, name: str) -> Hashes:
    """Mix a column's name into its hashes, which can then be added to other columns'."""
    return np.where(cells, mix(cells ^ np.uint64(_hash_text(name_key(name)))), cells)


def mix(bits: Hashes) -> Hashes:
    """Mix bits by SplitMix64, since the hashes of NumPy and Polars may change between versions."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def _hash_numbers(numbers: Numbers) -> Hashes:
    # Spreadsheets and some readers lose the last digits, so the low bits are rounded away.
    bits = ((numbers + 0.0).view(np.uint64) + np.uint64(1 << 11)) >> np.uint64(12)
    return np.where(np.isnan(numbers), np.uint64(0), mix(bits))


def _hash_texts(column: Texts, respelled: dict[str, str]) -> Hashes:
    """Hash text. A code counts as its number, which another format may have made of it."""
    folded = list(map(fold, column.words))
    words = [*map(respelled.get, folded, column.words), None]
    numbers = pl.Series(words, dtype=pl.String).cast(pl.Float64, strict=False)
    texts = np.array([*(0 if w in respelled else _hash_text(w) for w in folded), 0], np.uint64)
    is_code = (numbers.abs() < _LONGEST_CODE).fill_null(False).to_numpy()
    return np.where(is_code, _hash_numbers(numbers.to_numpy()), texts)[column.codes]


def _hash_text(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())
