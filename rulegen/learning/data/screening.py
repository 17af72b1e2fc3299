"""Sets aside attributes that would only slow a search down or mislead it."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from rulegen.learning.data.bins import bin_attributes
from rulegen.learning.data.examples import Attribute, Categorical, Examples, Learned, LearnedAmounts
from rulegen.model.columns import Indices, Numbers
from rulegen.support.notes import Note

MOST_ATTRIBUTES = 100
MANY_CATEGORIES = 40  # An attribute with more values has to pass a significance test.


_Learned = TypeVar("_Learned", Learned, LearnedAmounts)


def with_screened_attributes(learn: Callable[[Examples], _Learned], examples: Examples) -> _Learned:
    """Learn from only the attributes that depend most on the class, if the table is very wide."""
    if len(examples.attributes) <= MOST_ATTRIBUTES:
        return learn(examples)
    columns = (bin_attributes([attribute], 8).codes[0] for attribute in examples.attributes)
    scores = [_dependence(*_counts(c.astype(np.intp), examples.labels)) for c in columns]
    kept = sorted(np.argsort(np.negative(scores), kind="stable")[:MOST_ATTRIBUTES].tolist())
    attributes = tuple(examples.attributes[a] for a in kept)
    learned: _Learned = learn(replace(examples, attributes=attributes))
    rules = tuple(
        r._replace(conditions=tuple(c._replace(attribute=kept[c.attribute]) for c in r.conditions))
        for r in learned.rules
    )
    said = f"of {len(scores):,} columns, only the {len(kept)} most telling on their own were tried"
    return learned._replace(rules=rules, notes=(*learned.notes, Note("columns screened", said)))


def merged_if_noise(attribute: Attribute, labels: Indices) -> Attribute:
    """Merge all the values of a many-valued category, unless the classes differ between them.

    Some set of many values always seems to pick out a class, so the column as a whole, or one
    value by itself, has to stand out first.
    """
    if not isinstance(attribute, Categorical) or len(attribute.levels) <= MANY_CATEGORIES:
        return attribute
    seen, expected = _counts(attribute.codes + 1, labels)
    deviances = (seen * np.log(np.maximum(seen, 1) / expected)).sum(axis=1)
    if _dependence(seen, expected) > 3 or deviances.max() > np.log(seen.size) + 3 + seen.shape[1]:
        return attribute
    return replace(attribute, codes=np.minimum(attribute.codes, 0), levels=attribute.levels[:1])


def _counts(values: Indices, labels: Indices) -> tuple[Numbers, Numbers]:
    """Count the rows by [value, class], and give the counts expected if those are independent."""
    shape = int(values.max()) + 1, int(labels.max()) + 1
    cells = np.bincount(np.ravel_multi_index((values, labels), shape), None, shape[0] * shape[1])
    seen = cells.reshape(shape).astype(float)
    seen = seen[seen.any(axis=1)][:, seen.any(axis=0)]
    return seen, np.outer(seen.sum(axis=1), seen.sum(axis=0)) / len(labels)


def _dependence(seen: Numbers, expected: Numbers) -> float:
    """Measure by how many standard deviations chi-squared exceeds its expected value."""
    freedom = (seen.shape[0] - 1) * (seen.shape[1] - 1)
    return float((((seen - expected) ** 2 / expected).sum() - freedom) / np.sqrt(2 * freedom + 1))
