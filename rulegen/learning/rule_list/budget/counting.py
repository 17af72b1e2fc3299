"""Counts rules that flag on all the examples, and puts them in order of precision."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.conditions import overlaps
from rulegen.learning.data.constraints import Budget, Constraints
from rulegen.learning.data.entropy import TIE, totals
from rulegen.learning.data.examples import Examples, Learned
from rulegen.model.columns import Mask, Numbers


class CountedRules(NamedTuple):
    """Holds some rules, with the shares of the cases, events and amount that they flag."""

    learned: Learned
    flagged: float
    recall: float
    precision: float | None
    amount_caught: float | None


def most_precise_first(covers: Sequence[Mask], cases: Numbers, hits: Numbers) -> list[int]:
    """Order rules so that each is the most precise on the rows that the earlier ones leave."""
    order, left = [], dict(enumerate(covers))
    while left:
        sizes = {at: float(cases[rows].sum()) for at, rows in left.items()}
        rates = {at: hits[rows].sum() / (sizes[at] or 1) for at, rows in left.items()}
        # The last bits of a sum depend on the order of the rows.
        order.append(max(left, key=lambda at: (np.float32(rates[at]), np.float32(sizes[at]))))
        taken = left.pop(order[-1])
        left = {at: rows & ~taken for at, rows in left.items()}
    return order


def counted_rules(
    learned: Learned, examples: Examples, budget: Budget, constraints: Constraints
) -> CountedRules:
    """Order the rules, and drop any that adds no event, or is too small or too imprecise."""
    covers, cells = overlaps(learned.rules, examples)
    events = examples.weights * (examples.labels == 1 - learned.default)
    cases, hits = totals(cells, examples.weights), totals(cells, events)

    def is_precise(rows: Mask) -> bool:
        return bool(hits[rows].sum() > budget.precision * cases[rows].sum() * (1 - TIE))

    kept = list(range(len(learned.rules)))
    while True:
        order = [kept[at] for at in most_precise_first(list(covers[kept]), cases, hits)]
        fired = covers[[*order, -1]].argmax(axis=0)
        sizes = np.bincount(fired, cases, len(order) + 1) * (1 + TIE)
        failing = [
            rule
            for at, rule in enumerate(order)
            if min(sizes[at], sizes[-1]) < constraints.min_cases
            or not (is_precise(fired == at) and is_precise(covers[rule]))
        ]
        if not failing:
            break
        kept.remove(failing[-1])
    is_flagged, stakes = fired < len(order), examples.stakes

    def share(of: Numbers) -> float:
        return float(of[is_flagged].sum() / (of.sum() or 1))

    return CountedRules(
        learned._replace(rules=tuple(learned.rules[at] for at in order)),
        share(cases),
        share(hits),
        hits[is_flagged].sum() / cases[is_flagged].sum() if order else None,
        None if stakes is None else share(totals(cells, events * stakes)),
    )
