"""Keeps a spreadsheet from running a CSV cell as a formula, by putting an apostrophe before it.

The characters that start a formula are those of OWASP's page on CSV injection.
"""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rulegen.tables.values import numbers
from rulegen.tables.values.texts import has_few_values

_FORMULA = r"^[\s\x00]*[-=+@＝＋－＠]"
# A phone number, or signs alone. With no name in it, such a cell can call nothing.
_HARMLESS = r"^(?:\+[0-9 ()./\xa0-]+(?i:(?:x|ext\.?) ?[0-9]+)?|[-+－＋]+)$"


def starts_like_formula(text: str) -> bool:
    return bool(re.match(_FORMULA, text))


def suspect_columns(texts: Sequence[pl.Series]) -> list[pl.Series]:
    """Pick the columns that may hold a formula, by the first byte of each cell, which is quick."""
    first_byte = pl.all().cast(pl.Binary).bin.get(0, null_on_oob=True).fill_null(ord("a"))
    firsts = pl.DataFrame({str(at): text for at, text in enumerate(texts)}).select(first_byte)
    pairs = zip(texts, firsts, strict=True)
    return [text for text, first in pairs if _may_start_formula(first.to_numpy())]


def _may_start_formula(first: NDArray[np.uint8]) -> bool:
    is_sign = (first < ord("0")) | (first == ord("=")) | (first == ord("@"))
    return bool((is_sign | (first > 127)).any())


def formula_rows(text: pl.Series) -> pl.Series:
    """Find the cells that start like a formula, and are not just a number or a phone number."""
    if has_few_values(text) and _formula_rows(text.unique()).is_empty():
        return pl.Series(dtype=pl.UInt32)
    return _formula_rows(text)


def _formula_rows(text: pl.Series) -> pl.Series:
    rows = text.str.contains(_FORMULA).arg_true()
    if not rows.is_empty():
        rows = rows.filter(text.gather(rows).cast(pl.Float32, strict=False).is_null())
    if rows.is_empty():
        return rows
    cells = text.gather(rows).str.strip_chars()
    return rows.filter(~(cells.str.contains(_HARMLESS) | numbers.is_number(cells)))


def escaped(text: pl.Series, rows: pl.Series) -> pl.Series:
    return text.clone().scatter(rows, "'" + text.gather(rows))


def unescaped(words: Sequence[str]) -> list[str]:
    """Remove the apostrophe from each word that would have been given one."""
    plain = list(words)
    if marked := [at for at, word in enumerate(words) if word.startswith("'")]:
        for row in formula_rows(pl.Series([words[at][1:] for at in marked])):
            plain[marked[row]] = words[marked[row]][1:]
    return plain
