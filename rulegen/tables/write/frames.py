"""Adds columns to a frame, keeping it in the library that it came in."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from rulegen.model.columns import Column, Indices, Mask, Texts
from rulegen.model.types import Type
from rulegen.support.parallel import in_parallel
from rulegen.tables.read.frames import is_a


class Added(NamedTuple):
    name: str
    type: Type
    column: Column


def extended(frame: Any, kept: Sequence[int], rows: Mask | None, added: Sequence[Added]) -> Any:
    """Return the frame's `kept` columns, filtered by `rows`, followed by the `added` ones."""
    if isinstance(frame, pl.DataFrame):
        own = frame[:, list(kept)]
        own = own.filter(pl.Series(rows)) if rows is not None and kept else own
        return pl.DataFrame([*own.iter_columns(), *in_parallel(as_series, added, len(frame))])
    if is_a(frame, "pandas", "DataFrame"):
        import pandas as pd

        own = frame if list(kept) == list(range(frame.shape[1])) else frame.iloc[:, list(kept)]
        own = own if rows is None else own[rows]
        columns = {new.name: _for_pandas(new) for new in added}
        return pd.concat([own, pd.DataFrame(columns, own.index, copy=False)], axis=1)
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
        # Position -1 is the null at the end. Unsigned positions are twice as quick.
        codes = column.codes if column.codes.min(initial=0) < 0 else column.codes.astype(np.uint32)
        return pl.Series(name, [*column.words, None], dtype=pl.String).gather(codes)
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
        positions, words = pd.factorize(pd.Index(column.words, dtype=str))
        is_distinct = len(words) == len(positions)
        codes = column.codes if is_distinct else np.append(positions, -1)[column.codes]
        return pd.Categorical.from_codes(codes, words, validate=False)
    if type.kind == "date":
        return column.astype("datetime64[D]").astype("datetime64[s]")
    if type.kind == "date time":
        return column.astype("datetime64[s]")
    if type.kind == "boolean":
        return pd.arrays.BooleanArray(column == 1, np.isnan(column))
    return column
