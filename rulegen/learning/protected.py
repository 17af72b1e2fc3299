"""Sorts the rows into the groups of a protected column, and finds its proxies."""

from collections.abc import Iterator
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

import numpy as np

from rulegen.language.printer import print_expression
from rulegen.learning.data.bins import bin_attributes, choose_edges
from rulegen.learning.data.encoding import attribute_of
from rulegen.learning.data.examples import Attribute, Categorical, Examples, Ordered, Range
from rulegen.learning.writing.phrasing import Phrasing
from rulegen.model.columns import Column, Indices, Texts
from rulegen.model.expressions import Name
from rulegen.model.types import TEXT, Type

MOST_CATEGORIES = 30  # Any more categories than these, the commonest, share one group.
MOST_VALUES = 12  # A number with more values is broken down by bands,
BANDS = 5  # and by this many of them.
LEAST_CORRELATION = 0.4  # An attribute that correlates this much with the column is a proxy.
SMALL_GROUP = 0.01  # In that correlation, the groups under this share of the rows count as one.


class ProtectedColumn(NamedTuple):
    """Holds a protected column as an attribute, and each row's group as a value of `group_type`."""

    attribute: Attribute
    groups: Column
    group_type: Type


class Proxy(NamedTuple):
    """Names an attribute that the rules test, and that stands in for a protected column."""

    attribute: str
    protected: str
    correlation: float


def protected_column(name: Name, cells: Column) -> ProtectedColumn:
    """Make each value a group, or for a number or a date with many values, each band."""
    attribute = attribute_of(name, cells)
    if isinstance(attribute, Categorical) and len(attribute.levels) > MOST_CATEGORIES:
        return ProtectedColumn(attribute, _commonest(attribute), TEXT)
    if not isinstance(attribute, Ordered) or len(np.unique(attribute.values)) <= MOST_VALUES:
        return ProtectedColumn(attribute, cells, name.type)
    values, edges = attribute.values, choose_edges(attribute.values, BANDS)
    phrasing = Phrasing(Examples((attribute,), np.zeros(0, int), (), np.zeros(0), np.zeros(0)))
    bands = (Range(0, low, high) for low, high in pairwise([-np.inf, *edges, np.inf]))
    words = (print_expression(phrasing.one(band)) for band in bands)
    numbered = tuple(f"{number}: {text}" for number, text in enumerate(words, 1))
    codes = np.where(np.isnan(values), -1, np.searchsorted(edges, values)).astype(np.int32)
    return ProtectedColumn(attribute, Texts(codes, numbered), TEXT)


def _commonest(attribute: Categorical) -> Texts:
    """Keep the commonest categories, and make one group of all the others."""
    sizes = np.bincount(attribute.codes[attribute.codes >= 0])
    kept = np.argsort(-sizes, kind="stable")[:MOST_CATEGORIES]
    groups = np.append(np.full(len(sizes), len(kept), np.int32), -1)
    groups[kept] = np.arange(len(kept))
    return Texts(groups[attribute.codes], (*(str(attribute.levels[c]) for c in kept), "(others)"))


def proxies(protected: Attribute, tested: list[Attribute]) -> Iterator[Proxy]:
    """Find the attributes that are strongly related to a protected one, the strongest first."""
    if not tested:
        return
    groups, *columns = bin_attributes([protected, *tested], 10).codes.astype(np.intp)
    sizes = np.bincount(groups)
    groups = np.where(sizes[groups] < max(SMALL_GROUP * len(groups), 5), len(sizes), groups)
    found = {str(a.name): _correlation(groups, c) for a, c in zip(tested, columns, strict=True)}
    for name, correlation in sorted(found.items(), key=lambda pair: -pair[1]):
        if correlation >= LEAST_CORRELATION:
            yield Proxy(name, str(protected.name), correlation)


def _correlation(one: Indices, other: Indices) -> float:
    """Give the highest correlation between any two scorings of the codes, less what chance gives.

    This is their first canonical correlation. For two groups, it is Cramér's V.
    """
    width = int(other.max()) + 1
    counts = np.bincount(one * width + other, minlength=(int(one.max()) + 1) * width)
    table = counts.reshape(-1, width)
    shares = table[table.any(axis=1)][:, table.any(axis=0)] / len(one)
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    largest = float(np.linalg.norm((shares - expected) / np.sqrt(expected), 2))
    by_chance = sum(sqrt(size - 1) for size in shares.shape) ** 2 / len(one)
    return sqrt(max(largest**2 - by_chance, 0) / max(1 - by_chance, 1e-9))
