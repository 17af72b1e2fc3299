"""Chooses which of a table's columns the rules may test, and the type of each."""

from collections.abc import Collection
from typing import cast

import numpy as np

from rulegen.learning.data.encoding import attribute_of, categories, is_constant
from rulegen.learning.data.examples import Attribute, Categorical
from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, Texts
from rulegen.model.expressions import Name
from rulegen.model.reading import Reading
from rulegen.model.statements import Input
from rulegen.model.types import NUMBER, TEXT, Type, listed
from rulegen.support.errors import RulegenError
from rulegen.support.notes import note
from rulegen.support.options import mention
from rulegen.tables.table import Table
from rulegen.tables.values.texts import spellings

_MANY_VALUES = 50  # A column with fewer values is never taken for free text.
_SENTENCE_CHARACTERS = 50
_LEFT_OUT = "column left out"


def usable_columns(
    table: Table,
    names: list[str],
    book: RuleBook,
    categorical: Collection[str],
    numeric: Collection[str],
) -> list[tuple[Attribute, Column]]:
    """Read the columns that are worth testing, and give a note for each of the others.

    A column that the book declares keeps its name and type, and its list, unless it is
    `ordered`, gains any new values.
    """
    usable = []
    for column in names:
        declared = book.definition(column)
        insisted = column in categorical
        if declared is None and column in numeric:
            declared = Input(column, NUMBER)
        may_leave_out = not insisted and column not in numeric and len(names) > 1
        if declared is not None and not isinstance(declared, Input):
            note(
                _LEFT_OUT,
                f"left out the column `{column}`: the rule file works that out itself",
                column=column,
            )
        elif may_leave_out and table.is_id(column):
            note(_LEFT_OUT, f"left out `{column}`: it looks like an id", column=column)
        else:
            name, cells = _read(table, column, declared, insisted)
            attribute = attribute_of(name, cells)
            if is_constant(attribute):
                note(_LEFT_OUT, f"left out `{column}`: it is the same in every row", column=column)
            elif may_leave_out and _is_free_text(attribute):
                remedy = f"{mention('categorical')} would keep it"
                note(
                    _LEFT_OUT,
                    f"left out `{column}`: it looks like free text; {remedy}",
                    column=column,
                )
            else:
                usable.append((attribute, cells))
    return usable


def _read(table: Table, column: str, declared: Input | None, insisted: bool) -> tuple[Name, Column]:
    if declared is None:
        type = table.categories(column) if insisted else table.infer(column)
        type = _with_near_misses(type, table, column)
        type = type if insisted else table.in_order(column, type)
        return Name(column, type), table.column(column, TEXT if type.is_textual else type)
    if insisted and declared.type.is_numeric:
        raise RulegenError(
            f"the rule file declares `{declared.name}` as a {declared.type.kind}",
            help=f"list its values there, or leave it out of {mention('categorical')}",
        )
    cells = table.input(declared)
    if declared.type.values and not declared.type.ordered and isinstance(cells, Texts):
        return Name(declared.name, categories(cells, declared.type)), cells
    return Name(declared.name, declared.type), cells


def _with_near_misses(type: Type, table: Table, column: str) -> Type:
    """Also list the values of rows that were left out, if scoring would otherwise refuse them."""
    if not type.values or table.parent is None:
        return type
    others = spellings(cast(Texts, table.parent.column(column, TEXT)))
    return listed(*type.values, *filter(Reading(type).near_miss, others))


def _is_free_text(attribute: Attribute) -> bool:
    """Tell whether there are many values, which seldom recur or are as long as sentences."""
    if not isinstance(attribute, Categorical) or len(attribute.levels) < _MANY_VALUES:
        return False
    rows = np.bincount(attribute.codes[attribute.codes >= 0])
    length = np.mean([len(str(level)) for level in attribute.levels])
    once = np.count_nonzero(rows == 1)
    return bool(once > rows.sum() / 2 or (once > len(rows) / 2 and length > _SENTENCE_CHARACTERS))
