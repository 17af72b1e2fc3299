"""Reads the column to be decided as classes or as an amount."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.encoding import attribute_of, categories
from rulegen.learning.data.examples import Categorical
from rulegen.model.columns import Indices, Numbers, Texts
from rulegen.model.expressions import Name
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision
from rulegen.model.types import BOOLEAN, NUMBER, TEXT, Type, listed
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted
from rulegen.support.limits import MAX_AMOUNT, MAX_CLASSES
from rulegen.support.options import mention
from rulegen.tables.table import Table

_QUANTILES = 4  # An amount is cut into this many classes, to sample and fold its rows by.


class Target(NamedTuple):
    """Holds each row's class, with -1 for a blank. The classes of an amount are its quantiles."""

    labels: Indices
    classes: tuple[str, ...]
    type: Type
    amounts: Numbers | None = None


def is_amount(
    table: Table, column: str, existing: Decision | None, is_categorical: bool, is_numeric: bool
) -> bool:
    """Tell an amount from classes, and refuse a column that looks like neither.

    A rule file's decision settles it, and otherwise the user may call it categorical or numeric.
    """
    if existing is None:
        if is_categorical or is_numeric:
            return is_numeric
        return _looks_like_an_amount(table, column, table.infer(column))
    is_number = existing.type == NUMBER
    has_classes = is_categorical or not (is_numeric or table.kind(column) == "number")
    if is_number and has_classes:
        raise RulegenError(f"the rule file decides `{column}` as a number, and not as a class")
    if is_numeric and not is_number:
        raise RulegenError(f"the rule file decides `{column}` as a class, and not as a number")
    return is_number


def read_amounts(table: Table, column: str, existing: Decision | None) -> Target:
    """Read the amounts, and put each row in the class of its quantile."""
    amounts = np.asarray(table.column(column, NUMBER, unlabelled_of(existing)))
    known = np.sort(amounts[~np.isnan(amounts)])
    if np.abs(known).max(initial=0) > MAX_AMOUNT:
        raise RulegenError(
            f"`{column}` has an amount beyond ±{MAX_AMOUNT:g}, which is too large to learn",
            help=f"if it stands for a blank, name it with {mention('missing')}",
            place=table.place(int(np.nanargmax(np.abs(amounts)))),
        )
    starts = np.unique(known[:: len(known) // _QUANTILES + 1])
    if len(starts) == 1:  # The least amount is most of them, as 0 often is.
        starts = np.unique(known)[:2]
    labels = np.where(np.isnan(amounts), -1, np.searchsorted(starts, amounts, side="right") - 1)
    return Target(labels, tuple(f"from {start!r}" for start in starts.tolist()), NUMBER, amounts)


def read_classes(table: Table, column: str, existing: Decision | None) -> Target:
    """Read the classes as text."""
    found, declared = table.infer(column), existing.type if existing else None
    missing = unlabelled_of(existing)
    if BOOLEAN in (declared, found) and (declared is None or declared == BOOLEAN):
        flags = table.column(column, BOOLEAN, missing)
        assert not isinstance(flags, Texts)
        texts = Texts(np.nan_to_num(flags, nan=-1).astype(np.int32), ("false", "true"))
        return _classes(column, texts, listed("true", "false"))
    cells = table.column(column, declared or TEXT, missing)
    assert isinstance(cells, Texts)
    if found.is_numeric:  # among numbers, `NA` is a blank
        is_blank = np.isnan(np.asarray(table.column(column, found, missing)))
        cells = replace(cells, codes=np.where(is_blank, -1, cells.codes))
    type = categories(cells, declared or TEXT)
    if len(type.values) > MAX_CLASSES:
        raise RulegenError(
            f"`{column}` has {len(type.values):,} classes, and the most is {MAX_CLASSES:,}",
            help=f"group the rare ones, or pick some rows with {mention('where')}",
            place=table.source,
        )
    return _classes(column, cells, type)


def _classes(column: str, cells: Texts, type: Type) -> Target:
    attribute = attribute_of(Name(column, type), cells)
    assert isinstance(attribute, Categorical)
    return Target(attribute.codes.astype(np.intp), tuple(map(str, attribute.levels)), type)


def _looks_like_an_amount(table: Table, column: str, type: Type) -> bool:
    """Tell whether a column has too many numbers to be classes. Ids and many dates are refused."""
    if type.is_numeric:
        values = np.asarray(table.column(column, type))
        values = values[~np.isnan(values)]
        rows, distinct = len(values), len(np.unique(values))
        most = 10 if (values % 1).any() else 50 if rows >= 200 else 15
        suspect = distinct > most or (distinct == rows > 5)
    else:
        rows, distinct = len(table), len(type.values)
        suspect = distinct == rows >= 10 or distinct > max(20, rows / 2)
    if not suspect:
        return False
    is_id = not type.is_numeric or table.is_id(column)
    if type == NUMBER and not is_id:
        return True
    other = f"name the column to decide with {mention('target')}"
    advice = other if is_id else f"group it into bands first, or {other}"
    if type == NUMBER:
        advice += f"; if it is an amount, add {mention('numeric', column)}"
    raise RulegenError(
        f"`{column}` looks like {'an id' if is_id else 'a measurement'}, not a class: it has "
        f"{counted(distinct, 'value')} in {counted(rows, 'row')}",
        help=f"{advice}; if each value is a class, add {mention('categorical', column)}",
        place=table.source,
    )
