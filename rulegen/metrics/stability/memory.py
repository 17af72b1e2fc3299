"""Counts an input's bands in a table that is in memory."""

from collections.abc import Sequence

import numpy as np

from rulegen.metrics.stability.bands import (
    FEWEST_ROWS,
    MOST_CATEGORIES,
    NEARLY,
    PARTS,
    BandWeights,
    InputBand,
    Quantiles,
    banding,
)
from rulegen.model.book import RuleBook
from rulegen.model.columns import Texts, values_of
from rulegen.model.statements import Input
from rulegen.model.types import Value
from rulegen.tables.run import run
from rulegen.tables.table import Table
from rulegen.tables.weights import read_weights


class MemoryBands:
    """Counts bands with NumPy. It is a `BandCounter`."""

    def __init__(self, table: Table, weight: str | None) -> None:
        self._table, self._weights = table, read_weights(table, weight)

    def quantiles(self, input: Input) -> Quantiles:
        cells = np.asarray(self._table.input(input))
        is_known = ~np.isnan(cells) & (self._weights > 0)
        values, positions = np.unique(cells[is_known], return_inverse=True)
        weights = np.bincount(positions, self._weights[is_known])
        is_frequent = weights * PARTS * NEARLY > weights.sum()
        others, running = values[~is_frequent], np.cumsum(weights[~is_frequent])
        if len(others):
            others = others[
                running.searchsorted(running[-1] * NEARLY * np.arange(1, PARTS) / PARTS)
            ]
        return Quantiles(values_of(values[is_frequent], input.type), values_of(others, input.type))

    def common_values(self, input: Input) -> Sequence[Value]:
        cells = self._table.input(input)
        assert isinstance(cells, Texts)
        cells = cells.map_words(str)  # merges the words that are the same
        rows, weights = np.bincount(cells.codes + 1), np.bincount(cells.codes + 1, self._weights)
        is_common = (rows >= FEWEST_ROWS) & (weights * MOST_CATEGORIES >= weights.sum() * NEARLY)
        return [cells.words[code] for code in np.flatnonzero(is_common[1:])]

    def weigh(self, input: Input, bands: Sequence[InputBand]) -> BandWeights:
        decision = banding(bands, f"{input.name} band")
        fired = run(RuleBook((input, decision)), self._table).fired(decision.name)
        weights = np.bincount(fired, self._weights, len(bands))
        return BandWeights(weights.tolist(), float(np.square(self._weights).sum()))
