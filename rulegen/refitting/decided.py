"""Holds what a decision gives some of the cases, which is all that a loss needs to know."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulegen.model.columns import Column, Indices
from rulegen.model.statements import Decision
from rulegen.targets.numpy.evaluate import Evaluation


class Decided(NamedTuple):
    """Holds the outcomes of the cases at `rows`, and the position of the rule that `fired` on each.

    One past the last rule stands for none. In a `sum` or `all`, `fired` has a mask for each rule.
    """

    rows: Indices
    outcomes: Column
    fired: NDArray[Any]

    @classmethod
    def of(cls, decision: Decision, found: Evaluation) -> "Decided":
        name, outcomes = decision.name, found.outcomes(decision.name)
        fired = np.array(list(found.matched(name))) if decision.collects else found.fired(name)
        return cls(np.arange(len(outcomes)), outcomes, fired)

    def firings(self) -> tuple[Indices, Indices]:
        """Pair each row with each rule that fires on it."""
        if self.fired.ndim == 1:
            return self.rows, self.fired
        rules, positions = np.nonzero(self.fired)
        return self.rows[positions], rules
