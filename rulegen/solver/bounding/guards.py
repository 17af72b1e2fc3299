"""Simplifies literals within a box, and splits a box to settle them."""

from collections import Counter
from collections.abc import Iterable, Iterator

from rulegen.solver.circuit import (
    FALSE,
    ONLY_BLANK,
    TRUE,
    Bound,
    Box,
    Circuit,
    Interval,
    Lit,
    Variable,
)


class OutOfWork(Exception):
    """Ends a search that has used up its share of the budget."""


class Guards:
    """Takes cofactors of a circuit's literals, and counts the work of the whole search."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.work_left = 0
        self._nodes: dict[int, list[int]] = {}
        self._cuts: dict[Lit, dict[Variable, set[float]]] = {}
        self._cofactors: dict[tuple[Lit, Variable, Interval], Lit] = {}

    def spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise OutOfWork

    def cuts(self, literal: Lit) -> dict[Variable, set[float]]:
        """Return each variable that the literal reads, with the bounds that it puts on it."""
        if literal not in self._cuts:
            cuts: dict[Variable, set[float]] = {}
            for number in self._below(abs(literal)):
                if isinstance(node := self.circuit.nodes[number], Bound):
                    cuts.setdefault(node.variable, set()).add(node.most)
            self._cuts[literal] = cuts
        return self._cuts[literal]

    def restricted(self, literal: Lit, box: Box) -> Lit:
        """Return what is left of a literal, given that the variables are in the box."""
        for variable in self.cuts(literal):
            if within := box.get(variable):
                key = literal, variable, within
                literal = self._cofactors.get(key) or self._cofactors.setdefault(
                    key, self._cofactor(*key)
                )
        return literal

    def split(self, literals: Iterable[Lit], box: Box) -> list[Box]:
        """Split a box on the variable that most of the literals read. With none, give no boxes."""
        all_cuts = list(map(self.cuts, literals))
        # A variable that is read beside others goes first, since settling it may part them.
        counts: Counter[Variable] = Counter()
        for cuts in all_cuts:
            for variable in cuts:
                counts[variable] += 1 if len(cuts) == 1 else len(all_cuts)
        if not counts:
            return []
        variable = max(counts, key=counts.__getitem__)
        bounds = sorted({most for cuts in all_cuts for most in cuts.get(variable, ())})
        within = box.get(variable, variable.domain)
        return [box | {variable: cell} for cell in _cells(variable, bounds, within)]

    def _cofactor(self, literal: Lit, variable: Variable, within: Interval) -> Lit:
        below, new = self._below(abs(literal)), dict[Lit, Lit]()
        self.spend(len(below) // 4)
        for number in below:
            node, result = self.circuit.nodes[number], number
            if not isinstance(node, Bound):
                result = self.circuit.all([new[part] for part in node])
            elif node.variable is variable and within.low > min(node.most, within.high):
                result = FALSE
            elif node.variable is variable and within.high <= node.most and not within.may_be_blank:
                result = TRUE
            new[number], new[-number] = result, -result
        return new[literal]

    def _below(self, top: int) -> list[int]:
        """List a node and all below it, each after its inputs."""
        if top not in self._nodes:
            seen, pending = {top}, [top]
            while pending:
                if not isinstance(node := self.circuit.nodes[pending.pop()], Bound):
                    fresh = {abs(part) for part in node} - seen
                    seen |= fresh
                    pending += fresh
            self.spend(len(seen) // 4)
            self._nodes[top] = sorted(seen)
        return self._nodes[top]


def _cells(variable: Variable, bounds: list[float], within: Interval) -> Iterator[Interval]:
    """Yield the intervals between the bounds, from low to high, and last of all a blank."""
    low = within.low
    for most in (*bounds, within.high):
        if low <= (high := min(most, within.high)):
            yield Interval(low, high, False)
            if high == within.high:
                break
            low = variable.after(high)
    if within.may_be_blank:
        yield ONLY_BLANK
