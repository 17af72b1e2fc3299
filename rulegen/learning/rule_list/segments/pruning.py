"""Prunes segments on the real rows, where each gives its exact mean and not a level."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from rulegen.learning.data.conditions import passes
from rulegen.learning.data.entropy import totals
from rulegen.learning.data.examples import ClassRule, Examples, Learned
from rulegen.model.columns import Mask, Numbers
from rulegen.support.formatting import decimal, table

Rules = tuple[ClassRule, ...]


class SegmentPruner:
    """Scores lists by the variance that they explain in the `amounts` of some examples."""

    def __init__(self, examples: Examples, amounts: Numbers) -> None:
        self._weights = examples.weights / examples.weights.sum()
        deviations = amounts - (self._weights * amounts).sum()
        self._sums = self._weights * deviations
        self._squares = self._sums * deviations
        self._passes = cache(lambda condition: passes(condition, examples))
        self._covers = cache(self._find_covered)

    def pruned(self, learned: Learned, penalty: float, chance: float) -> Learned:
        """Drop rules and conditions that explain less than they cost.

        A condition costs the `penalty`, or `chance` times its segment's variance if that is more.
        """

        def objective(rules: Rules) -> float:
            sizes, means, squares = self._moments(rules)
            costs = np.maximum(penalty, chance * (squares - means**2))
            return float(sizes @ means**2 - costs @ [*(len(r.conditions) for r in rules), 0])

        rules = tuple(rule._replace(label=0) for rule in learned.rules)
        while (best := max((*_simpler(rules), rules), key=objective)) is not rules:
            rules = best
        return Learned(rules, 0, ranks=True)

    def explanation(self, learned: Learned) -> tuple[str, ...]:
        """Show the training R² that is left as the weakest rules are taken away."""
        lists = [learned.rules]
        while lists[-1]:
            lists.append(max(_shorter(lists[-1]), key=self._explained))
        rows = (
            (len(rules) + 1, decimal(self._explained(rules) / self._squares.sum(), 3))
            for rules in reversed(lists)
        )
        lines = table(["segments", "training R²"], rows, align=">").splitlines()
        return ("What is left as the weakest rules are taken away:", *lines)

    def _explained(self, rules: Rules) -> float:
        sizes, means, _ = self._moments(rules)
        return float(sizes @ means**2)

    def _moments(self, rules: Rules) -> tuple[Numbers, Numbers, Numbers]:
        """Give each segment's share of the weight, and its mean deviation and squared deviation."""
        fired = np.full(len(self._weights), len(rules))
        for position in reversed(range(len(rules))):
            np.putmask(fired, self._covers(rules[position]), position)
        parts = self._weights, self._sums, self._squares
        sizes, sums, squares = (totals(fired, part, len(rules) + 1) for part in parts)
        sizes = sizes.clip(min=1e-300)
        return sizes, sums / sizes, squares / sizes

    def _find_covered(self, rule: ClassRule) -> Mask:
        return np.asarray(np.all(list(map(self._passes, rule.conditions)), axis=0))


def _shorter(rules: Rules) -> Iterator[Rules]:
    return (rules[:at] + rules[at + 1 :] for at in range(len(rules)))


def _simpler(rules: Rules) -> Iterator[Rules]:
    """Yield the list without each rule, and without each condition of a rule that has several."""
    yield from _shorter(rules)
    for at, rule in enumerate(rules):
        for dropped in rule.conditions if len(rule.conditions) > 1 else ():
            wider = rule._replace(conditions=tuple(c for c in rule.conditions if c != dropped))
            yield (*rules[:at], wider, *rules[at + 1 :])
