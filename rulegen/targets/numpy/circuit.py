"""Evaluates many predicates at once, as a Boolean circuit over bit sets.

Each wire holds a bit for every row. A column is compared with all its constants in one operation,
and all the gates of one depth and kind take one more.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulegen.model.columns import Indices, Texts
from rulegen.plan.predicates import Predicate
from rulegen.plan.terms import Slot
from rulegen.support.parallel import slices
from rulegen.targets.numpy.constants import Thresholds
from rulegen.targets.numpy.netlist import FALSE, TRUE, Netlist
from rulegen.targets.numpy.view import RowView

Bits = NDArray[np.uint8]  # a bit set on each line, with eight rows of the table to a byte

_MOST_BYTES = 1 << 24  # on all of a circuit's wires at once, and in what a view remembers


class _Comparisons:
    """Compares one slot with several constants."""

    def __init__(self, slot: Slot, compare: np.ufunc, constants: list[Any]) -> None:
        self._slot, self._compare, self._constants = slot, compare, constants
        self._thresholds = Thresholds([] if slot.type.is_textual else constants)
        self._key = repr((slot.index, compare.__name__, constants))

    def run(self, view: RowView) -> Bits:
        """Give a bit set for each constant. Another circuit may have left them with the view."""
        if (bits := view.compared.get(self._key)) is not None:
            return bits
        column = view.column(self._slot)
        cells: NDArray[Any]
        constants: NDArray[Any]
        if isinstance(column, Texts):
            codes, cells = view.values.codes(self._slot), column.codes
            constants = np.array([codes.get(word, -2) for word in self._constants], cells.dtype)
        else:
            constants, cells = self._thresholds.suiting(column), np.asarray(column, np.float64)
        bits = np.packbits(self._compare(cells, constants[:, None]), axis=1)
        if len(view.compared) * bits.nbytes < _MOST_BYTES:
            view.compared[self._key] = bits
        return bits


class _Layer(NamedTuple):
    """Holds gates of one kind, which fill a run of neighbouring wires from earlier ones."""

    operation: np.ufunc
    left: Indices
    right: Indices
    wires: slice


class BitCircuit:
    """Works out some wires of a netlist, its `outputs`, for any rows."""

    def __init__(self, netlist: Netlist, outputs: Iterable[int]) -> None:
        order = [FALSE, TRUE]

        def place(wires: Iterable[int]) -> slice:
            start = len(order)
            order.extend(wires)
            return slice(start, len(order))

        self._comparisons = [
            (
                _Comparisons(slot, compare, sorted(wires)),
                place(map(wires.__getitem__, sorted(wires))),
            )
            for (slot, compare), wires in netlist.comparisons.items()
        ]
        self._others = list(enumerate(netlist.others, place(netlist.others.values()).start))
        self._blanks = list(enumerate(netlist.blanks, place(netlist.blanks.values()).start))
        layers: dict[tuple[int, np.ufunc], list[tuple[int, int, int]]] = defaultdict(list)
        for (operation, left, right), wire in netlist.gates.items():
            layers[netlist.depths[wire], operation].append((wire, left, right))
        placed = [
            (operation, np.array(gates).T, place(wire for wire, _, _ in gates))
            for (_, operation), gates in sorted(layers.items(), key=lambda layer: layer[0][0])
        ]
        position = np.argsort(order)
        self._layers = [
            _Layer(operation, position[left], position[right], wires)
            for operation, (_, left, right), wires in placed
        ]
        self._outputs = position[list(outputs)]
        self._size = len(order)

    def run(self, view: RowView) -> Bits:
        """Give a bit set for each output."""
        if view.size > (most := max(_MOST_BYTES // self._size, 1) * 8):
            return np.hstack([self.run(view.narrowed(rows)) for rows in slices(view.size, most)])
        wires = np.empty((self._size, (view.size + 7) // 8), np.uint8)
        wires[FALSE], wires[TRUE] = 0, 255
        for comparisons, own in self._comparisons:
            wires[own] = comparisons.run(view)
        for at, test in self._others:
            wires[at] = np.packbits(view.holds(test))
        for at, slot in self._blanks:
            wires[at] = 0 if (blanks := view.blanks(slot)) is None else np.packbits(blanks)
        for operation, left, right, own in self._layers:
            operation(wires.take(left, axis=0), wires.take(right, axis=0), out=wires[own])
        return wires.take(self._outputs, axis=0)


class PriorityEncoder:
    """Gives each row the number of the first of some wires that is set for it, or a `default`."""

    def __init__(self, netlist: Netlist, numbered: Sequence[tuple[int, int]], default: int) -> None:
        wires, numbers = zip(*(numbered or [(TRUE, default)]), strict=True)
        self._circuit = BitCircuit(netlist, wires)
        self._numbers = np.array([default, *reversed(numbers)], np.intp)
        self._steps = steps = [1 << power for power in range(len(wires).bit_length())]
        sweeps = [*((s, s) for s in steps), *((2 * s, s) for s in reversed(steps))]
        self._carries = [
            (slice(start - 1, -step, 2 * step), slice(start + step - 1, None, 2 * step))
            for start, step in sweeps
            if start + step <= len(wires)
        ]

    def run(self, view: RowView) -> Indices:
        bits = self._circuit.run(view)
        # A parallel prefix (Brent and Kung) sets a row's bit in all the sets after its first.
        for earlier, later in self._carries:
            np.bitwise_or(target := bits[later], bits[earlier], out=target)
        # Each binary digit of how many are then set is the parity of every `step`-th from the end.
        digits, parity = np.empty((len(self._steps), bits.shape[1]), np.uint8), None
        for digit, step in zip(digits, reversed(self._steps), strict=True):
            np.bitwise_xor.reduce(bits[-step :: -2 * step], out=digit)
            parity = digit if parity is None else np.bitwise_xor(digit, parity, out=digit)
        return self._numbers.take(numbers_from(digits, view.size), mode="wrap")


def circuit_of(predicates: Iterable[Predicate]) -> BitCircuit:
    netlist = Netlist()
    return BitCircuit(netlist, list(map(netlist.wire, predicates)))


def numbers_from(planes: Bits, rows: int) -> NDArray[np.unsignedinteger[Any]]:
    """Read a binary number for each row from bit sets, the first of which has the highest digit."""
    digits = np.unpackbits(planes, axis=1, count=rows)
    type = np.min_scalar_type(2 ** len(planes) - 1)
    numbers: NDArray[Any] = digits[0].astype(type, copy=False)
    for digit in digits[1:]:
        numbers += numbers
        numbers += digit
    return numbers
