"""Turns cells of any type into text, and text into dictionary codes."""

from collections import Counter
from collections.abc import Iterable
from typing import cast

import numpy as np
import polars as pl

from rulegen.model.columns import Indices, Texts
from rulegen.model.floats import widened
from rulegen.model.text import DASHES, SPACES, fold, trim

_WHOLE_FLOATS_END = 2.0**63
_TICKS = {"ms": 10**3, "us": 10**6, "ns": 10**9}  # in a second
_SAMPLE_ROWS = 200
_LAST_DAY = 90_000_000  # from 1970; Polars panics a little further on


def is_text(cells: pl.Series) -> bool:
    return cells.dtype == pl.String or is_categorical(cells)


def is_categorical(cells: pl.Series) -> bool:
    # `==` would miss a categorical that has a dictionary of its own.
    return isinstance(cells.dtype, pl.Categorical | pl.Enum)


def holds_single_values(cells: pl.Series) -> bool:
    """Tell whether cells are numbers, booleans, times or text, which is all that rules read."""
    is_opaque = isinstance(cells.dtype, pl.Binary | pl.Object | pl.BaseExtension)
    return not (is_opaque or cells.dtype.is_nested())


def is_infinite_date(cells: pl.Series) -> pl.Series:
    """Flag the dates or times that no calendar can spell, such as a database's `infinity`."""
    per_day = 86_400 * _TICKS[cells.dtype.time_unit] if isinstance(cells.dtype, pl.Datetime) else 1
    return ((cells.to_physical() // per_day).abs() > _LAST_DAY).fill_null(False)


def as_text(cells: pl.Series) -> pl.Series:
    """Spell cells as a CSV file would, so that a whole number never ends in `.0`."""
    if cells.dtype.is_float():
        if cells.dtype != pl.Float64:
            cells = pl.Series(cells.name, widened(cells.to_numpy()))
        finite = cells.set(~cells.is_finite().fill_null(False), None)
        is_whole = ((finite == finite.floor()) & (finite.abs() < _WHOLE_FLOATS_END)).fill_null(
            False
        )
        whole = finite.cast(pl.Int64, strict=False).cast(pl.String)
        return whole.zip_with(is_whole, finite.cast(pl.String))
    if cells.dtype.is_decimal():
        return cells.cast(pl.String).str.replace(r"\.0+$|(\.[0-9]*[1-9])0+$", "$1")
    if cells.dtype in (pl.Date, pl.Datetime):
        cells = cells.set(is_infinite_date(cells), None)
    if cells.dtype == pl.Datetime:
        return cells.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
    if cells.dtype == pl.Duration:
        return cells.dt.to_string()
    return cells.cast(pl.String)


def categorical(text: pl.Series) -> pl.Series:
    """Cast text to a categorical with its own dictionary, not the one that Polars shares."""
    return text.cast(new_categorical())


def new_categorical() -> pl.Categorical:
    """Make a categorical type with an empty dictionary of its own."""
    return pl.Categorical(pl.Categories.random())


def has_few_values(cells: pl.Series) -> bool:
    """Tell from the first cells whether work is better done once for each distinct value."""
    return cells.head(_SAMPLE_ROWS).n_unique() < _SAMPLE_ROWS / 2


def looked_up(values: pl.Series, codes: Indices) -> pl.Series:
    """Give the value at each position in `codes`, or null for -1."""
    return decoded(pl.Series(values.name, [None], values.dtype).append(values).rechunk(), codes)


def decoded(null_then_values: pl.Series, codes: Indices) -> pl.Series:
    """Give the value for each code from a series that starts with the null for -1."""
    # Indexing by unsigned positions is three times as quick as `gather`.
    return null_then_values[np.add(codes, 1, dtype=np.uint32, casting="unsafe")]


def encoded(cells: pl.Series, missing: Iterable[str] = ()) -> Texts:
    words, codes = dictionary(cells)
    words = trimmed(words, missing)
    if words.has_nulls():
        is_kept = words.is_not_null().to_numpy()
        renumbered = np.where(is_kept, np.cumsum(is_kept) - 1, -1)
        return Texts(
            np.append(renumbered, -1).astype(np.int32)[codes], tuple(words.drop_nulls().to_list())
        )
    return Texts(codes, tuple(words.to_list()))


def trimmed(text: pl.Series, missing: Iterable[str] = ()) -> pl.Series:
    """Trim each cell, giving null for one that is then empty or among the `missing` words."""
    text = text.str.strip_chars(SPACES)
    is_blank = text == ""
    if missing:
        is_blank |= text.str.to_lowercase().is_in([trim(word).lower() for word in missing])
    return text.set(is_blank.fill_null(False), None) if is_blank.any() else text


def spellings(column: Texts) -> list[str]:
    """List the values in order of first appearance, each in its most frequent letter case."""
    codes = pl.Series(column.codes[column.codes >= 0])
    counts: Counter[str] = Counter()
    for code, count in zip(codes.unique(maintain_order=True), codes.unique_counts(), strict=True):
        counts[column.words[code]] += count
    cases: dict[str, list[str]] = {}
    for word in counts:
        cases.setdefault(fold(word), []).append(word)
    return [min(words, key=lambda word: (-counts[word], word)) for words in cases.values()]


def lookalikes(values: list[str]) -> list[str] | None:
    """Find two values that differ only in a last full stop, spaces, hyphens or Unicode form."""
    words = pl.Series(values, dtype=pl.String)
    looks = words.str.normalize("NFKC").str.replace_all(r"\s+", "").str.strip_suffix(".")
    looks = looks.str.replace_all(rf"(\pL)[{DASHES}]+(\w)", "${1}${2}")
    duplicates = looks.filter(looks.is_duplicated())
    return words.filter(looks == duplicates[0]).head(2).to_list() if len(duplicates) else None


def dictionary(cells: pl.Series) -> tuple[pl.Series, Indices]:
    """Return the distinct cells as text, and each row's position among them or -1 if it is null."""
    if not is_categorical(cells):
        cells = categorical(as_text(cells))
    positions = cells.to_physical().cast(pl.Int32)
    codes = (positions.fill_null(-1) if positions.has_nulls() else positions).to_numpy()
    if isinstance(cells.dtype, pl.Enum):
        return cells.dtype.categories, codes
    if codes.max(initial=-1) >= len(cells):  # mostly the words of other columns
        return dictionary(cells.cast(pl.String))
    return _categories(cells), codes


def plain_text(cells: pl.Series) -> pl.Series:
    """Turn a categorical that has its own dictionary back into text, quicker than a cast does."""
    return _categories(cells).gather(cells.to_physical()).alias(cells.name)


def _categories(cells: pl.Series) -> pl.Series:
    """List a categorical's words up to the last one used, without a Python call for each."""
    codes = cells.to_physical()
    every_code = np.arange(cast(int, codes.max()) + 1 if codes.count() else 0)
    return pl.Series(every_code).cast(codes.dtype).cat.to(cells.dtype).cast(pl.String)
