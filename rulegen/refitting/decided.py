"""Holds what a decision gives some of the cases, which is all that a loss needs to know."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from rulegen.model.columns import Column, Indices, Mask
from rulegen.model.statements import Decision
from rulegen.targets.numpy.evaluate import Evaluation


class FiredRules(NamedTuple):
    """Pairs each row with each rule that fires on it. One past the last rule stands for none."""

    rows: Indices
    rules: Indices

    @classmethod
    def of(cls, matched: Iterable[tuple[int, Mask]]) -> "FiredRules":
        found = {rule: np.flatnonzero(mask) for rule, mask in matched}
        rules = np.repeat(np.array([*found], np.intp), [len(rows) for rows in found.values()])
        return cls(np.concatenate([np.zeros(0, np.intp), *found.values()]), rules)


class Decided(NamedTuple):
    """Holds the outcomes of the cases at `rows`, and finds their `firings` on demand."""

    rows: Indices
    outcomes: Column
    firings: Callable[[], FiredRules]

    @classmethod
    def of(cls, decision: Decision, found: Evaluation) -> "Decided":
        name, outcomes = decision.name, found.outcomes(decision.name)
        rows = np.arange(len(outcomes))
        if decision.collects:
            return cls(rows, outcomes, lambda: FiredRules.of(enumerate(found.matched(name))))
        return cls(rows, outcomes, lambda: FiredRules(rows, found.fired(name)))
