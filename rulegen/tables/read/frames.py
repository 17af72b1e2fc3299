"""Reads pandas, Polars and Arrow frames as tables, converting each column on demand."""

import sys
from collections.abc import Callable, Iterator, Mapping
from datetime import timedelta
from decimal import Decimal
from functools import cache
from itertools import filterfalse
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rulegen.model.text import SPACES
from rulegen.support.errors import RulegenError, require_unicode
from rulegen.support.formatting import shown
from rulegen.tables.context import ReadContext
from rulegen.tables.options import ReadOptions
from rulegen.tables.polars_guards import importing
from rulegen.tables.read.layout import distinct_names
from rulegen.tables.table import Table
from rulegen.tables.values.convert import floats_of
from rulegen.tables.values.texts import as_text, categorical, looked_up
from rulegen.targets.python.runtime.cells import read_number, read_text

SOURCE = "data frame"

_BLANKS = ("None", "nan", "NaN", "NaT", "<NA>")
_FLOATS = (np.float64, np.float32)
_TO_CONVERT = (pl.Int128, pl.UInt128, pl.Float16, pl.Decimal)


def is_a(frame: object, library: str, *classes: str) -> bool:
    """Test as `isinstance` does, without importing a library that is not yet loaded."""
    module = sys.modules.get(library)
    return module is not None and isinstance(frame, tuple(getattr(module, c) for c in classes))


def table_of(frame: Any, options: ReadOptions, names: list[str] | None = None) -> Table:
    """Read a frame, with other `names` for its columns if those are given. An array needs them."""
    context = ReadContext(SOURCE, options)
    if is_a(frame, "pandas", "DataFrame"):
        names = names or _names(list(map(str, frame.columns.tolist())), context)
        return _pandas_table(frame, names, context)
    if names and isinstance(frame, np.ndarray):
        cells = _LazyColumns(names, lambda at: _from_numpy(frame[:, at]))
        return Table(cells, _lines(frame), context, lambda at: _plain_numbers(frame[:, at]))
    if is_a(frame, "pyarrow", "Table", "RecordBatch"):
        names = names or _names(frame.column_names, context)
        kinds = zip(names, frame.schema.types, strict=True)
        context.categorical = frozenset(name for name, kind in kinds if hasattr(kind, "index_type"))
        cells = _LazyColumns(names, lambda at: _from_arrow(frame.column(at)))
        return Table(cells, _lines(frame), context)
    frame = as_polars(frame)
    if names and names != frame.columns:
        frame = pl.DataFrame(dict(zip(names, frame, strict=True)))
    context.categorical, context.ordered = categorical_columns(frame), orders_in(frame)
    cells = _LazyColumns(frame.columns, frame.to_series)
    return Table(
        cells, _lines(frame), context, cache(lambda at: _polars_numbers(frame.to_series(at)))
    )


def _lines(frame: Any) -> range:
    return range(1, len(frame) + 1)


def _from_numpy(cells: NDArray[Any]) -> pl.Series:
    """Convert an array's column. Objects may mix numbers and text, so they are read as text."""
    if cells.dtype != object:
        return pl.Series(cells)
    words = [None if not isinstance(c, str) and str(c) in _BLANKS else str(c) for c in cells]
    return pl.Series(words, dtype=pl.String)


def _pandas_table(frame: Any, names: list[str], context: ReadContext) -> Table:
    kinds = zip(names, frame.dtypes.tolist(), strict=True)
    categories = {name: kind for name, kind in kinds if is_a(kind, "pandas", "CategoricalDtype")}
    context.categorical = frozenset(categories)
    context.ordered = {
        name: _spelled(_typed(kind.categories.to_list()))
        for name, kind in categories.items()
        if kind.ordered
    }
    # The public way makes a Series, which takes longer than deciding a few thousand rows.
    stored = getattr(frame, "_get_column_array", lambda at: frame.iloc[:, at].array)
    cells = _LazyColumns(names, lambda at: _from_pandas(frame.iloc[:, at]))
    return Table(cells, _lines(frame), context, cache(lambda at: _plain_numbers(stored(at))))


def _plain_numbers(array: Any) -> NDArray[Any] | None:
    """Give the numbers of a NumPy or pandas array, with NaN for blanks, if they are plain ones."""
    dtype = getattr(array.dtype, "numpy_dtype", array.dtype)
    if not isinstance(dtype, np.dtype) or not (dtype.kind in "iu" or dtype in _FLOATS):
        return None
    if isinstance(array, np.ndarray):
        return array
    return np.asarray(array.to_numpy(dtype if dtype in _FLOATS else float, na_value=np.nan))


def _polars_numbers(cells: pl.Series) -> NDArray[Any] | None:
    """Give a Polars column's numbers for NumPy, with NaN for blanks, if they are plain ones."""
    if not (dtype := cells.dtype).is_numeric() or isinstance(dtype, _TO_CONVERT):
        return None
    return floats_of(cells) if cells.has_nulls() else cells.to_numpy()


def as_polars(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.LazyFrame):
        return frame.collect()
    if isinstance(frame, pl.DataFrame):
        return frame
    if hasattr(frame, "__arrow_c_stream__") and not hasattr(frame, "dtype"):
        with importing("a column", SOURCE):
            return pl.DataFrame(frame)
    raise RulegenError(
        f"cannot read a table from a `{type(frame).__name__}`",
        help="give a path, or a pandas, Polars or Arrow frame",
    )


def categorical_columns(frame: pl.DataFrame) -> frozenset[str]:
    kinds = zip(frame.columns, frame.dtypes, strict=True)
    return frozenset(name for name, kind in kinds if isinstance(kind, pl.Categorical | pl.Enum))


def orders_in(frame: pl.DataFrame) -> dict[str, tuple[str, ...]]:
    """List the values of each Enum column, which Polars compares in that order."""
    kinds = zip(frame.columns, frame.dtypes, strict=True)
    return {name: _spelled(kind.categories) for name, kind in kinds if isinstance(kind, pl.Enum)}


def _spelled(categories: pl.Series) -> tuple[str, ...]:
    return tuple(as_text(categories).str.strip_chars(SPACES))


class _LazyColumns(Mapping[str, pl.Series]):
    def __init__(self, names: list[str], convert: Callable[[int], pl.Series]) -> None:
        self._positions = {name: position for position, name in enumerate(names)}
        self._convert = cache(convert)

    def __getitem__(self, name: str) -> pl.Series:
        with importing(f"column {shown(name)}", SOURCE):
            return self._convert(self._positions[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)


def _names(names: list[str], context: ReadContext) -> list[str]:
    for name in filterfalse(str.isascii, names):
        require_unicode(name, "a column's name")
    return names if len(set(names)) == len(names) else distinct_names(names, context, SOURCE)


def _from_arrow(column: Any) -> pl.Series:
    is_too_wide = str(column.type).startswith("decimal256")  # for Polars, which would panic
    return pl.Series(column.cast("string") if is_too_wide else column)


def _from_pandas(column: Any) -> pl.Series:
    """Convert a pandas column, needing pyarrow only if pandas holds the column in it."""
    if hasattr(column, "sparse"):
        column = column.sparse.to_dense()
    dtype = column.dtype
    if getattr(dtype, "tz", None):
        column = column.dt.tz_localize(None)  # the date where it happened
    if dtype.kind == "M" and not hasattr(dtype, "pyarrow_dtype"):
        return pl.Series(column.to_numpy("datetime64[us]"))
    if dtype.kind == "m" and not hasattr(dtype, "pyarrow_dtype"):
        return pl.Series(column.to_numpy("timedelta64[us]"))
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        return pl.Series(column.to_numpy())
    if hasattr(dtype, "pyarrow_dtype"):
        return _from_arrow(column.array.__arrow_array__())
    if dtype.kind in "biuf":  # nullable
        values = column.to_numpy(dtype.numpy_dtype, na_value=0)
        return pl.Series(values).set(pl.Series(column.isna().to_numpy()), None)
    if dtype.name == "category":
        codes, distinct = column.cat.codes.to_numpy(), column.cat.categories
        if distinct.dtype.kind == "f":
            return looked_up(pl.Series(distinct.to_numpy()), codes)
    else:
        try:
            codes, distinct = column.factorize()
        except TypeError:  # lists or dicts in the cells
            return pl.Series(column.to_list(), dtype=pl.Object)
    try:
        words = _typed(distinct.to_list())
    except ValueError:  # tuples or bytes
        return pl.Series(column.to_list(), dtype=pl.Object)
    return looked_up(words, codes)


def _typed(values: list[Any]) -> pl.Series:
    """Convert Python objects to booleans or numbers if they all are, and otherwise to text."""
    if values and all(isinstance(value, bool | np.bool_) for value in values):
        return pl.Series(list(map(bool, values)))
    if values and all(map(_fits_a_float, values)):
        return pl.Series([read_number(value, "") for value in values])
    words = [value if isinstance(value, str) else read_text(value) for value in values]
    return categorical(pl.Series(words, dtype=pl.String))


def _fits_a_float(value: Any) -> bool:
    """Tell whether a value is a number that loses no digits as a float, as a long id would."""
    if isinstance(value, int | np.integer | Decimal) and not isinstance(value, bool):
        return bool(-(10**15) < value < 10**15)
    return isinstance(value, float | np.floating | timedelta)
