"""Counts what each rule of a `sum` or `all` does in memory, where several fire on one case."""

from dataclasses import replace

import numpy as np

from rulegen.metrics.counting.counts import Counts, Group
from rulegen.model.columns import Numbers, Texts, blanks
from rulegen.model.statements import Decision
from rulegen.model.types import TEXT, Value
from rulegen.tables.table import Table
from rulegen.tables.values.texts import spellings
from rulegen.targets.numpy.evaluate import Evaluation

_PLACES = 9  # totals that agree to so many decimals are tied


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


def with_firings(
    counts: Counts,
    evaluation: Evaluation,
    decision: Decision,
    classes: Texts | None,
    weights: Numbers | None,
) -> Counts:
    """Add each rule's cases and amounts to the counts, and the totals of any two classes."""
    outcomes, fired, amounts = evaluation.outcomes(decision.name), {}, {}
    has_outcome = ~blanks(outcomes)
    labels: tuple[Value, ...] = (None, *(classes.words if classes else ()))
    keys = has_outcome + 2 * (classes.codes + np.intp(1) if classes else 0)
    for at, (rows, shares) in enumerate(evaluation.shares(decision.name)):
        found = np.bincount(keys[rows], None if weights is None else weights[rows])
        for key in found.nonzero()[0].tolist():
            fired[Group(at, bool(key % 2) or None, labels[key // 2])] = float(found[key])
        if not isinstance(shares, Texts):
            with np.errstate(all="ignore"):
                weighted = shares if weights is None else shares * weights
                amounts[at] = float(weighted[has_outcome].sum())
    totals = {}
    for code, label in enumerate(labels[1:]):
        assert classes and not isinstance(outcomes, Texts)
        rows = classes.codes == code
        with np.errstate(all="ignore"):
            values, at_value = np.unique(outcomes[rows].round(_PLACES), return_inverse=True)
        found = np.bincount(at_value, None if weights is None else weights[rows])
        for value, weight in zip(values.tolist(), found.tolist(), strict=True):
            totals[value if value == value else None, label] = float(weight)
    return replace(counts, fired=fired, amounts=amounts, totals=totals)
