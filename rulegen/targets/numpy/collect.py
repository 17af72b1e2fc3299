"""Adds up or joins the outcomes of all true rules, over whole columns."""

from itertools import groupby
from math import prod
from typing import cast

import numpy as np

from rulegen.model.columns import Column, Indices, Mask, Numbers, Texts
from rulegen.model.expressions import Constant
from rulegen.model.text import SEPARATOR
from rulegen.plan.steps import Collect, RulePart
from rulegen.plan.terms import Slot
from rulegen.support.parallel import each_slice
from rulegen.targets.numpy.view import RowView, SlotColumns, number_of

_BLOCK_ROWS = 131_072  # so that a block's total stays in the processor's cache
_RUN_LENGTH = 8
_MOST_COMBINATIONS = 1 << 20


def collect(step: Collect, values: SlotColumns) -> Column:
    return _joined(step, values) if step.slot.type.is_textual else _total(step, values)


def _total(step: Collect, values: SlotColumns) -> Numbers:
    total = np.zeros(values.rows)
    runs = _runs(step) if values.rows > _BLOCK_ROWS else [[part] for part in step.parts]

    def add(rows: slice) -> None:
        view, own = RowView(values.part(rows)), total[rows]
        for run in runs:
            predicate, amount = run[0]
            if run[1:]:
                own += _subtotal(run, view)
            elif isinstance(amount, Slot):
                own += np.where(view.holds(predicate), np.asarray(view.values.columns[amount]), 0.0)
            else:
                own += np.array([0.0, number_of(amount)]).take(view.holds(predicate))

    each_slice(np.errstate(all="ignore")(add), values.rows, _BLOCK_ROWS)
    return total


def _runs(step: Collect) -> list[list[RulePart]]:
    """Group neighbouring rules with fixed amounts, where adding them at once changes no bit.

    That is so if every amount is whole, or if the rules are bands of which only one can be true.
    """
    amounts = [number_of(o) if isinstance(o, Constant) else np.nan for o in step.options]
    is_whole = all(map(float.is_integer, amounts)) and sum(map(abs, amounts)) < 2**53
    parts, runs = list(step.parts), list[list[RulePart]]()
    for band in [range(len(parts))] if is_whole else step.bands:
        for is_fixed, same in groupby(band, lambda at: isinstance(step.options[at], Constant)):
            own, size = [parts[at] for at in same], _RUN_LENGTH if is_fixed else 1
            runs += (own[at : at + size] for at in range(0, len(own), size))
    return runs


def _subtotal(run: list[RulePart], view: RowView) -> Numbers:
    """Give each rule a bit of one byte, and look that byte up among the possible subtotals."""
    codes, subtotals = np.zeros(view.size, dtype=np.uint8), np.zeros(1)
    for predicate, amount in run:
        codes += codes
        codes += view.holds(predicate).view(np.uint8)
        subtotals = np.add.outer(subtotals, [0.0, number_of(cast(Constant, amount))]).ravel()
    return subtotals.take(codes, mode="wrap")


def _joined(step: Collect, values: SlotColumns) -> Texts:
    """Number each row's combination of outcomes, and write only those that occur as text."""
    view, codes = RowView(values), np.zeros(values.rows, dtype=np.int64)
    places: list[tuple[str, ...]] = [("",)]  # the texts that each digit of a code stands for
    digits: Indices | Mask
    for predicate, option in step.parts:
        column = values.columns[option] if isinstance(option, Slot) else None
        if isinstance(column, Texts):
            words, digits = column.words, view.holds(predicate) * (column.codes + 1)
        elif isinstance(option, Constant) and option.value is not None:
            words, digits = (str(option.value),), view.holds(predicate)
        else:
            continue
        if prod(map(len, places)) * (len(words) + 1) > _MOST_COMBINATIONS:
            codes, places = _merged(codes, places)
        codes *= len(words) + 1
        codes += digits
        places.append(("", *words))
    codes, (texts,) = _merged(codes, places)
    distinct: dict[str, int] = {}
    table = [distinct.setdefault(text, len(distinct)) if text else -1 for text in texts]
    return Texts(np.array(table, dtype=np.int32).take(codes), tuple(distinct))


def _merged(codes: Indices, places: list[tuple[str, ...]]) -> tuple[Indices, list[tuple[str, ...]]]:
    """Turn codes of several digits into codes of one, for the combinations that occur."""
    shape = tuple(map(len, places))
    if prod(shape) <= _MOST_COMBINATIONS:
        occurs = np.bincount(codes, minlength=1) > 0
        used, codes = occurs.nonzero()[0], (np.cumsum(occurs) - 1).take(codes)
    else:
        used, codes = np.unique(codes, return_inverse=True)
    digits = np.unravel_index(used, shape)
    columns = [np.array(w, dtype=object).take(d) for w, d in zip(places, digits, strict=True)]
    texts = (SEPARATOR.join(filter(None, row)) for row in zip(*columns, strict=True))
    return codes, [tuple(texts) or ("",)]
