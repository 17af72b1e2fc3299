"""Encodes a table's typed columns as the attributes that learners work on."""

import re
from dataclasses import replace

import numpy as np

from rulegen.learning.data.examples import Attribute, Categorical, Examples, Ordered, cells_of
from rulegen.model.columns import Column, Indices, Texts
from rulegen.model.expressions import Call, Name
from rulegen.model.types import DATE_TIME, DAY_SECONDS, NUMBER, TEXT, Type, listed
from rulegen.tables.values.texts import spellings

_STORED_AS_FLOAT = re.compile(r"^(-?[0-9]+)\.0$")


def attribute_of(name: Name, column: Column) -> Attribute:
    if name.type.is_numeric:
        assert not isinstance(column, Texts)
        return Ordered(name, column)
    if not isinstance(column, Texts):
        flags = np.where(np.isnan(column), -1, column).astype(np.int32)
        return _drop_unused_levels(Categorical(name, flags, (False, True)))
    type = name.type if name.type.values else categories(column, name.type)
    levels = tuple(sorted(type.values))
    code_of = {level: code for code, level in enumerate(levels)}
    recoded = [code_of.get(type.find(word) or "", -1) for word in column.words]
    codes = np.array([*recoded, -1], dtype=np.int32).take(column.codes)
    return _drop_unused_levels(Categorical(name, codes, levels))


def ranks_of(name: Name, column: Column) -> Ordered:
    """Encode a column by its positions in an `ordered` list. An unlisted value has none."""
    assert isinstance(column, Texts)
    rank_of: dict[str | None, int] = {value: at for at, value in enumerate(name.type.values)}
    ranks = [rank_of.get(name.type.find(word), np.nan) for word in column.words]
    return Ordered(name, np.array([*ranks, np.nan]).take(column.codes))


def with_hour(attribute: Attribute) -> list[Attribute]:
    """Put a date time's hour before it, to win their tie: it holds on other days too."""
    name = attribute.name
    if not isinstance(attribute, Ordered) or name.type != DATE_TIME:
        return [attribute]
    values = attribute.values % DAY_SECONDS // 3600
    hour = Ordered(Name(f"hour({name})", NUMBER), values, Call("hour", (name,), NUMBER))
    return [attribute] if is_constant(hour) else [hour, attribute]


def categories(column: Texts, declared: Type = TEXT) -> Type:
    """List the declared values, then the column's other values in order of first appearance."""
    words = tuple(_STORED_AS_FLOAT.sub(r"\1", word) for word in column.words)
    if declared.exact:
        found = [words[code] for code in dict.fromkeys(column.codes.tolist()) if code >= 0]
    else:
        found = spellings(Texts(column.codes, words))
    new = dict.fromkeys(word for word in found if declared.find(word) is None)
    return listed(*declared.values, *new, exact=declared.exact)


def subset(examples: Examples, rows: Indices) -> Examples:
    """Select some rows, in order, and keep only the classes and categories that they hold."""
    if len(rows) == len(examples.labels):
        return examples
    taken = examples.take(rows)
    present, labels = np.unique(taken.labels, return_inverse=True)
    return replace(
        taken,
        attributes=tuple(map(_drop_unused_levels, taken.attributes)),
        labels=labels,
        classes=tuple(examples.classes[label] for label in present),
        costs=examples.costs[present],
    )


def is_constant(attribute: Attribute) -> bool:
    """Tell whether every row has the same value. A blank counts as a value of its own."""
    cells = cells_of(attribute)
    return bool((np.isnan(cells) if np.isnan(cells[0]) else cells == cells[0]).all())


def has_nothing_to_learn(examples: Examples) -> bool:
    """Tell whether the target, or else every attribute, is the same in all the rows."""
    amounts = examples.amounts
    varies = len(examples.classes) > 1 if amounts is None else np.ptp(amounts) > 0
    return not varies or all(map(is_constant, examples.attributes))


def _drop_unused_levels(attribute: Attribute) -> Attribute:
    if isinstance(attribute, Ordered):
        return attribute
    used = np.zeros(len(attribute.levels) + 1, dtype=bool)
    used[attribute.codes] = True
    if used[:-1].all():
        return attribute
    codes = np.append(np.cumsum(used[:-1]) - 1, -1).astype(np.int32).take(attribute.codes)
    levels = tuple(attribute.levels[code] for code in np.flatnonzero(used[:-1]))
    return Categorical(attribute.name, codes, levels)  # type: ignore[arg-type]
