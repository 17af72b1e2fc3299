"""Infers the type of a column that no rule file declares, and whether it is only an id."""

import re

import numpy as np
import polars as pl

from rulegen.model.columns import Indices, Numbers, Texts
from rulegen.model.text import BLANK_WORDS, fold
from rulegen.model.types import Kind
from rulegen.support.formatting import shown
from rulegen.tables.values import dates, numbers
from rulegen.tables.values.raw_column import RawColumn
from rulegen.tables.values.texts import holds_single_values

_PADDED = "^-?0[0-9]+$"
_TOO_LONG = "^-?[0-9]{16,}$"  # for a float to hold
_LETTERED_CODE = "[A-Z].*[0-9]|[0-9][A-Za-z]$|^[a-z][0-9]"
_MONTH = "^(?:19|20)[0-9]{2}-(?:0[1-9]|1[0-2])$"
_FULL_WIDTH = "^[０-９．，－]+$"
_SPREADSHEET_ERROR = r"^#(?:[A-Z/0]+[!?]|#+)$"
_UNIT = r"^-?[0-9][0-9.,]* ?([^0-9]{1,8})$|^-?([A-Z]{0,3}\p{Sc}) ?[0-9][0-9.,]*$"
_ID_NAME = re.compile(r"(?i:(?:^|[^a-z])u?id\.?$|^id[^a-z])|[a-z](?:Id|ID)$|[编編][号號]$")
# These name amounts too, so they mark an id only if no value repeats.
_KEY_NAME = re.compile(r"(?i)(?:^|[^a-z])(?:key|no|nr)\.?$|^index$")

_FEWEST_IDS = 20
_MANY_VALUES = 10
_MOST_CODES = 50
_FEW_SPELLINGS = 3
_RARE_SHARE = 0.01
_SLIP_SHARE = 0.05
_SAMPLE_ROWS = 200


def kind_of(raw: RawColumn) -> Kind:
    dtype = raw.cells.dtype
    if raw.name in raw.context.categorical:
        return "listed"
    if dtype == pl.Boolean:
        return "boolean"
    if dtype in (pl.Date, pl.Datetime):
        has_times = dtype == pl.Datetime and (dates.stored_seconds(raw.cells) > 0).any()
        return "date time" if has_times else "date"
    if dtype.is_integer():
        return "listed" if (raw.cells.cast(pl.Float64).abs() >= 1e15).any() else "number"
    if dtype.is_numeric() or dtype == pl.Duration:
        return "number"
    if not holds_single_values(raw.cells):
        return "listed"
    return "number" if _is_plain_measurement(raw.cells) else _kind_of_text(raw)


def differs_in_every_row(column: Texts) -> bool:
    """Tell whether most rows have a value and no two have the same, ignoring letter case."""
    codes = column.codes[column.codes >= 0]
    if 2 * len(codes) <= max(len(column), 2) or len(codes) > len(column.words):
        return False
    words = pl.Series(column.words, dtype=pl.String).gather(codes)
    return words.str.to_lowercase().n_unique() == len(codes)


def looks_like_numbered_id(name: str, values: Numbers) -> bool:
    if any((part > np.floor(part)).any() for part in (values[:_SAMPLE_ROWS], values)):
        return False
    present = values[np.isfinite(values)]
    distinct = np.unique(present)
    if len(distinct) < _FEWEST_IDS:
        return False
    if len(distinct) == len(present) and (
        _KEY_NAME.search(name) or len(distinct) == distinct[-1] - distinct[0] + 1
    ):
        return True
    return bool(_ID_NAME.search(name)) and 2 * len(distinct) > len(present)


def _is_plain_measurement(cells: pl.Series) -> bool:
    """Tell quickly whether text is all plain numbers, of many values and none like a code."""
    if cells.dtype != pl.String:
        return False
    for text in (cells.head(_SAMPLE_ROWS), cells):
        values = text.cast(pl.Float64, strict=False)
        if values.null_count() > text.null_count() or values.head(1000).n_unique() <= _MOST_CODES:
            return False
    return not (cells.str.contains(f"{_PADDED}|{_TOO_LONG}").any() or _are_sections(cells))


def _are_sections(words: pl.Series) -> bool:
    """Tell whether the digits after the point count 1, 2, … 10, as no fraction's do."""
    if words.head(_SAMPLE_ROWS).str.contains("[.]0[0-9]").any():
        return False
    if not words.str.ends_with(".10").any():
        return False
    parts = set(words.str.extract("[.]([0-9]+)$").drop_nulls().unique()) - {"0"}
    return parts == {str(number + 1) for number in range(len(parts))}


def _kind_of_text(raw: RawColumn) -> Kind:
    column = raw.words
    counts = np.bincount(column.codes + 1, minlength=len(column.words) + 1)[1:]
    words = pl.Series(column.words, dtype=pl.String).filter(pl.Series(counts > 0))
    counts = counts[counts > 0]
    if words.is_empty():
        return "listed"
    if {fold(word) for word in words.head(_SAMPLE_ROWS)} <= {"true", "false"}:
        return "boolean"
    is_number = numbers.is_number(words) | words.str.contains(_FULL_WIDTH)
    cause = None
    if words.filter(is_number).str.contains(r"\d").any() and _nearly_all_fit(
        words, counts, is_number
    ):
        if (code := _find_code(words, counts)) is None:
            return "number"
        if words.str.len_chars().n_unique() > 1:
            cause = f"the code {shown(code)}; respell such cells to have numbers"
    elif _are_months(words) or _nearly_all_fit(words, counts, _are_dates(raw, words)):
        clocks = dates.clocks(words).drop_nulls().unique()
        return "date time" if any(map(dates.read_clock, clocks)) else "date"
    elif is_number.sum() > _MANY_VALUES and _share(counts, is_number) > 0.5:
        cause = f"cells such as {shown(words.filter(~is_number)[0])}"
    elif len(words) > _FEW_SPELLINGS and words.str.contains(_UNIT).all():
        units = words.str.replace(_UNIT, "$1$2")
        if units.n_unique() == 1:
            cause = f"its {shown(units[0])}; remove that from the cells to have numbers"
    if cause:
        reading = f"column {shown(raw.name)} is read as categories"
        raw.context.note_once(raw.name, "unit", f"{reading} because of {cause}", reading)
    return "listed"


def _find_code(words: pl.Series, counts: Indices) -> str | None:
    """Find a word that shows a column of numbers to hold codes, as `007` or `1.10` may."""
    is_code = words.str.contains(_TOO_LONG)
    is_padded, lengths = words.str.contains(_PADDED), words.str.len_chars()
    is_fixed_width = lengths.n_unique() == 1 and lengths[0] > 2
    is_lone = counts[is_padded.to_numpy()].sum() == 1 and len(words) > _FEW_SPELLINGS
    if is_fixed_width or not (is_lone or _share(counts, is_padded) <= _SLIP_SHARE):
        is_code |= is_padded
    # Among few values, `1.10` is not `1.1`. But `7.0` is only how programs write `7`.
    values = words.cast(pl.Float64, strict=False)
    if values.n_unique() <= _MOST_CODES or _are_sections(words):
        spellings = words.str.replace(r"\.0+$", "").replace("-0", "0")
        is_plain = values.is_not_null() & ~is_padded & words.str.contains("[0-9]")
        plain = sorted(zip(spellings.filter(is_plain), values.filter(is_plain), strict=True))
        shortest = {value: word for word, value in reversed(plain)}
        is_twin = spellings.is_in([word for word, value in plain if word != shortest[value]])
        is_code |= is_twin & (len(words) <= _MANY_VALUES or _share(counts, is_twin) > _RARE_SHARE)
    return next(iter(words.filter(is_code)), None)


def _are_months(words: pl.Series) -> bool:
    """Tell whether every word is a month such as `2024-01`. Many codes come close, so all must."""
    filled = words.filter(~words.str.to_lowercase().is_in(BLANK_WORDS))
    return not filled.is_empty() and filled.str.contains(_MONTH).all()


def _are_dates(raw: RawColumn, words: pl.Series) -> pl.Series:
    order = raw.context.options.dates
    days = dates.without_time(words)
    candidates = days.filter(days.str.contains(dates.ROUGH_SHAPE)).unique()
    return days.is_in(
        [day for day in candidates if dates.read_date(day, order) or dates.readings(day)]
    )


def _nearly_all_fit(words: pl.Series, counts: Indices, fits: pl.Series) -> bool:
    """Tell whether the words that do not fit a type are few enough to be mistakes."""
    if fits.all() or not fits.any():
        return fits.all()
    misfits = words.filter(~fits)
    fitting, misfit_rows = len(words) - len(misfits), counts[~fits.to_numpy()].sum()
    share = _share(counts, ~fits)
    are_measurements = fitting > _MANY_VALUES or (
        fitting > misfit_rows and words.filter(fits).str.contains("[.,]").any()
    )
    are_codes = 2 * misfits.str.contains(_LETTERED_CODE).sum() > len(misfits)
    are_words = 2 * misfits.str.contains("[0-9]").sum() < len(misfits)
    most_words = 0.5 if are_measurements else _SLIP_SHARE
    return bool(
        misfits.str.contains(_SPREADSHEET_ERROR).all()
        or (misfit_rows == 1 and fitting >= _FEW_SPELLINGS)
        or (are_measurements and (share <= _RARE_SHARE or len(misfits) <= _FEW_SPELLINGS))
        or (are_measurements and share <= _SLIP_SHARE and not are_codes)
        or (are_words and fitting > _FEW_SPELLINGS and share < most_words)
    )


def _share(counts: Indices, is_chosen: pl.Series) -> float:
    return float(counts[is_chosen.to_numpy()].sum() / counts.sum())
