"""Works out a plan's terms over whole columns."""

from collections.abc import Sequence
from typing import Any, assert_never

import numpy as np
from numpy.typing import NDArray

from rulegen.model.columns import Column, Indices, Texts
from rulegen.model.expressions import Constant
from rulegen.model.types import Type
from rulegen.plan.terms import Apply, Atom, Chain, Slot, Term
from rulegen.targets.numpy.constants import number_of
from rulegen.targets.numpy.functions import IMPLEMENTATIONS
from rulegen.targets.numpy.view import SlotColumns

_OPERATORS: dict[str, np.ufunc] = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}


def calculate(term: Term, values: SlotColumns) -> Column:
    """Work out a term for every row.

    An overflow or a division by zero leaves an infinity or NaN, for the caller to clear.
    """
    with np.errstate(all="ignore"):
        result = _calculate(term, values)
    if isinstance(result, Texts):
        return Texts(_for_each_row(result.codes, values.rows), result.words)
    return _for_each_row(result, values.rows)


class OptionTable:
    """Holds options to be picked by position. A listed type's values are the first words."""

    def __init__(self, options: Sequence[Atom], type: Type) -> None:
        self._words = {value: code for code, value in enumerate(type.values)}
        self._is_textual = type.is_textual
        self._slots = list({option: None for option in options if isinstance(option, Slot)})
        self._sources = np.array(
            [o.index if isinstance(o, Slot) else -1 for o in options], np.int32
        )
        constants = [o if isinstance(o, Constant) else Constant(None, type) for o in options]
        self._constants: NDArray[Any] = (
            np.array([self._code(constant.value) for constant in constants], dtype=np.int32)
            if type.is_textual
            else np.array([number_of(constant) for constant in constants])
        )

    def pick(self, positions: Indices, values: SlotColumns) -> Column:
        """Give each row the option at its position."""
        picked, words = self._constants.take(positions, mode="wrap"), dict(self._words)
        sources = self._sources.take(positions, mode="wrap") if self._slots else None
        for slot in self._slots:
            column = values.columns[slot]
            own = column.recoded(words) if isinstance(column, Texts) else column
            picked = np.where(sources == slot.index, own, picked)
        return Texts(picked, tuple(words)) if self._is_textual else picked

    def _code(self, word: object) -> int:
        return -1 if word is None else self._words.setdefault(str(word), len(self._words))


def _calculate(term: Term, values: SlotColumns) -> Column:
    """Work out a term, in which a constant is a single value that NumPy broadcasts."""
    match term:
        case Slot():
            return values.columns[term]
        case Constant(_, type) if type.is_textual:
            return OptionTable([term], type).pick(np.zeros((), dtype=np.intp), values)
        case Constant():
            return np.asarray(number_of(term))
        case Chain(operands, operators):
            result = _calculate(operands[0], values)
            for operator, operand in zip(operators, operands[1:], strict=True):
                result = _OPERATORS[operator](result, _calculate(operand, values))
            return result
        case Apply(function, operands):
            return IMPLEMENTATIONS[function](*(_calculate(operand, values) for operand in operands))
    assert_never(term)


def _for_each_row(array: NDArray[Any], rows: int) -> NDArray[Any]:
    return array if array.ndim else np.full(rows, array)
