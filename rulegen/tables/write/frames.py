"""Adds columns to a frame, keeping it in the library that it came in."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from rulegen.model.columns import Column, Indices, Mask, Texts
from rulegen.model.types import Type
from rulegen.support.parallel import in_parallel
from rulegen.tables.read.frames import is_a
from rulegen.tables.values.texts import decoded

_MOST_WORDS_KEPT = 50_000


class Added(NamedTuple):
    name: str
    type: Type
    column: Column


def extended(frame: Any, kept: Sequence[int], rows: Mask | None, added: Sequence[Added]) -> Any:
    """Return the frame's `kept` columns, filtered by `rows`, followed by the `added` ones."""
    if isinstance(frame, pl.DataFrame):
        own = frame if _is_all(kept, frame) else frame[:, list(kept)]
        own = own.filter(pl.Series(rows)) if rows is not None and kept else own
        columns = in_parallel(as_series, added, len(frame))
        return own.hstack(columns) if kept else pl.DataFrame(columns)
    if is_a(frame, "pandas", "DataFrame"):
        import pandas as pd

        own = frame if _is_all(kept, frame) else frame.iloc[:, list(kept)]
        own = own if rows is None else own[rows]
        arrays = {new.name: _for_pandas(new) for new in added}
        return pd.concat([own, pd.DataFrame(arrays, own.index, copy=False)], axis=1)
    arrow = frame.select(kept) if rows is None else frame.select(kept).filter(rows)
    for new in added:
        arrow = arrow.append_column(new.name, as_series(new).to_arrow())
    return arrow


def taken(frame: Any, rows: Indices) -> Any:
    """Return the frame's rows at the given positions, in that order."""
    return frame[rows] if isinstance(frame, pl.DataFrame) else frame.take(rows)


def as_series(added: Added) -> pl.Series:
    name, type, column = added
    if isinstance(column, Texts):
        return decoded(_kept(_null_then_strings, column.words), column.codes).alias(name)
    numbers = pl.Series(name, column, nan_to_null=True)
    if type.kind == "date":
        return numbers.cast(pl.Int32).cast(pl.Date)
    if type.kind == "date time":
        return (numbers.cast(pl.Int64) * 10**6).cast(pl.Datetime("us"))
    return numbers.cast(pl.Boolean) if type.kind == "boolean" else numbers


def _for_pandas(added: Added) -> Any:
    import pandas as pd

    _, type, column = added
    if isinstance(column, Texts):
        dtype, positions = _kept(_categories, column.words)
        codes = column.codes if positions is None else positions[column.codes]
        return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)
    if type.kind == "date":
        return column.astype("datetime64[D]").astype("datetime64[s]")
    if type.kind == "date time":
        return column.astype("datetime64[s]")
    if type.kind == "boolean":
        return pd.arrays.BooleanArray(column == 1, np.isnan(column))
    return column


def _kept(make: Callable[[tuple[str, ...]], Any], words: tuple[str, ...]) -> Any:
    """Make something of words, keeping it if they are few: rules give the same ones each time."""
    return make(words) if len(words) > _MOST_WORDS_KEPT else _remembered(make, words)


@lru_cache(maxsize=32)
def _remembered(make: Callable[[tuple[str, ...]], Any], words: tuple[str, ...]) -> Any:
    return make(words)


def _null_then_strings(words: tuple[str, ...]) -> pl.Series:
    return pl.Series((None, *words), dtype=pl.String)


def _categories(words: tuple[str, ...]) -> tuple[Any, Indices | None]:
    """Make the pandas type for some words, and if any is repeated, give each one's code in it."""
    import pandas as pd

    positions, distinct = pd.factorize(pd.Index(words, dtype=str))
    is_distinct = len(distinct) == len(words)
    return pd.CategoricalDtype(distinct), None if is_distinct else np.append(positions, -1)


def _is_all(kept: Sequence[int], frame: Any) -> bool:
    return list(kept) == list(range(frame.shape[1]))
