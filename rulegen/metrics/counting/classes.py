"""Reads a column as two classes, which the totals of a `sum` may be asked to rank."""

import numpy as np

from rulegen.model.columns import Numbers, Texts
from rulegen.model.types import TEXT
from rulegen.tables.table import Table
from rulegen.tables.values.texts import spellings


def two_classes(table: Table, column: str, missing: tuple[str, ...]) -> Texts | None:
    """Read a column as classes, if it has just two values that are words, or 0 and 1."""
    if table.kind(column) == "number":
        values = np.asarray(table.column(column, table.infer(column), missing))
        if set(np.unique(values[~np.isnan(values)])) != {0, 1}:
            return None
        return Texts(np.nan_to_num(values, nan=-1).astype(np.intp), ("0", "1"))
    cells = table.column(column, TEXT, missing)
    assert isinstance(cells, Texts)
    if len(spellings(cells)) != 2:
        return None
    type = table.categories(column)
    return cells.map_words(lambda word: type.find(word) or word)


def rarer_class(classes: Texts, weights: Numbers | None) -> tuple[str, Numbers]:
    """Name the rarer class, and give 1 for the rows that have it, 0 for the other, or NaN."""
    sizes = np.bincount(classes.codes + np.intp(1), weights, len(classes.words) + 1)[1:]
    # On a tie, `yes`, `true` and 1 come later in the alphabet than their opposites.
    code = max(range(len(sizes)), key=lambda at: (sizes[at] > 0, -sizes[at], classes.words[at]))
    return classes.words[code], np.where(classes.codes < 0, np.nan, classes.codes == code)
