"""Adds up or joins the outcomes of all true rules, over whole columns."""

from collections.abc import Iterable, Iterator, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from rulegen.model.columns import Indices, Mask, Numbers, Texts
from rulegen.model.expressions import Constant
from rulegen.model.text import SEPARATOR
from rulegen.plan.steps import Collect
from rulegen.plan.terms import Atom, Slot
from rulegen.support.parallel import slices
from rulegen.targets.numpy.circuit import circuit_of, numbers_from
from rulegen.targets.numpy.constants import number_of
from rulegen.targets.numpy.view import RowView, SlotColumns

_RULES_PER_CIRCUIT = 512
_RUN_LENGTH = 8
_MOST_COMBINATIONS = 1 << 20


class _Run(NamedTuple):
    """Holds neighbouring rules that are added to a total at once.

    That is one rule with a calculated amount, or several with a subtotal for each binary number
    that their truths can spell.
    """

    rules: slice
    amounts: Slot | Numbers


class Collector:
    """Finds all the true rules of a `sum` or `all` for each row, and combines their outcomes."""

    def __init__(self, step: Collect) -> None:
        predicates = [rule.predicate for rule in step.rules]
        groups = slices(len(predicates), _RULES_PER_CIRCUIT)
        self._options, is_sum = step.options, not step.slot.type.is_textual
        self._circuits = [circuit_of(predicates[group]) for group in groups]
        bands = _band_numbers(step) if is_sum else []
        self._runs = [list(_runs(step.options[g], bands[g])) for g in groups if is_sum]

    def add(self, view: RowView, total: Numbers) -> None:
        """Add to each row's total the amounts of its true rules."""
        for circuit, runs in zip(self._circuits, self._runs, strict=True):
            truths = circuit.run(view)
            with np.errstate(all="ignore"):
                for rules, amounts in runs:
                    codes = numbers_from(truths[rules], view.size)
                    if isinstance(amounts, Slot):
                        total += np.where(codes.view(bool), np.asarray(view.column(amounts)), 0.0)
                    else:
                        total += amounts.take(codes, mode="wrap")

    def joined(self, values: SlotColumns) -> Texts:
        """Join for each row the texts of its true rules."""
        return _joined(zip(self.matched(values), self._options, strict=True), values)

    def matched(self, values: SlotColumns) -> Iterator[Mask]:
        """Mark, for each rule in turn, the rows on which it is true."""
        for circuit in self._circuits:
            for bits in np.hstack(values.each_block(circuit.run)):
                yield np.unpackbits(bits, count=values.rows).view(bool)


def _band_numbers(step: Collect) -> list[int]:
    """Number the rules, alike where adding their fixed amounts at once changes no bit.

    That is so if every amount is whole, or if the rules are bands of which only one can be true.
    """
    amounts = [number_of(o) if isinstance(o, Constant) else np.nan for o in step.options]
    if all(map(float.is_integer, amounts)) and sum(map(abs, amounts)) < 2**53:
        return [0] * len(amounts)
    return [number for number, band in enumerate(step.bands) for _ in band]


def _runs(options: Sequence[Atom], bands: Sequence[int]) -> Iterator[_Run]:
    start = 0
    while start < len(options):
        end, subtotals = start, np.zeros(1)
        for option, band in zip(options[start : start + _RUN_LENGTH], bands[start:], strict=False):
            if isinstance(option, Slot) or band != bands[start]:
                break
            with np.errstate(all="ignore"):
                subtotals = np.add.outer(subtotals, [0.0, number_of(option)]).ravel()
            end += 1
        first, end = options[start], max(end, start + 1)
        yield _Run(slice(start, end), first if isinstance(first, Slot) else subtotals)
        start = end


def _joined(parts: Iterable[tuple[Mask, Atom]], values: SlotColumns) -> Texts:
    """Number each row's combination of outcomes, and write only those that occur as text."""
    codes = np.zeros(values.rows, dtype=np.int64)
    places: list[tuple[str, ...]] = [("",)]  # the texts that each digit of a code stands for
    digits: Indices | Mask
    for is_true, option in parts:
        column = values.columns[option] if isinstance(option, Slot) else None
        if isinstance(column, Texts):
            words, digits = column.words, is_true * (column.codes + 1)
        elif isinstance(option, Constant) and option.value is not None:
            words, digits = (str(option.value),), is_true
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
