"""Finds a class by its name, orders the classes, and gives each its cost."""

from dataclasses import replace

import numpy as np

from rulegen.learning.data.examples import Examples, cells_of
from rulegen.learning.options import Label, LearnOptions
from rulegen.model.columns import Indices, Numbers
from rulegen.model.types import Type
from rulegen.support.errors import RulegenError, nearest
from rulegen.support.formatting import listing
from rulegen.support.options import mention
from rulegen.tables.splitting.repeats import row_keys


def costs_of(examples: Examples, options: LearnOptions, classes: Type) -> Numbers:
    """Give the cost of an error in each class. `cost` multiplies what `balance` gives."""
    costs = np.ones(len(examples.classes))
    if options.balance:
        weights = np.bincount(examples.labels, examples.weights, len(costs))
        costs = weights.mean() / weights
    stated = {
        find_class(label, classes, "cost"): cost for label, cost in (options.cost or {}).items()
    }
    return costs * [stated.get(label, 1) for label in examples.classes]


def commonest_first(examples: Examples) -> Examples:
    """Number the classes by their weight, and equal ones by a hash of their rows.

    Their order reaches every learner's shuffles and ties, so it must not come from their names.
    """
    labels, weights = examples.labels, examples.weights / examples.weights.max()
    totals = np.bincount(labels, weights)
    # Both keys are rounded, because the last bits of a sum depend on the order of the rows.
    keys = [-totals.astype(np.float32).astype(float)]
    if len(np.unique(keys[0])) < len(totals):
        hashes = (row_keys(map(cells_of, examples.attributes), len(labels)) / 2**63) ** 2
        keys.insert(0, (np.bincount(labels, weights * hashes) / totals).round(9))
    order = np.lexsort(keys)
    return replace(
        examples,
        labels=order.argsort()[labels],
        classes=tuple(examples.classes[label] for label in order),
        costs=examples.costs[order],
    )


def rarest_first(classes: tuple[str, ...], labels: Indices, weights: Numbers) -> list[str]:
    """List the classes from the lightest to the heaviest."""
    totals = np.bincount(labels, weights, len(classes))
    return [classes[label] for label in np.argsort(totals.astype(np.float32), kind="stable")]


def find_class(label: Label, classes: Type, keyword: str) -> str:
    """Find the class that an option names, or refuse the name."""
    found = classes.find(str(label))
    if found is None:
        close = nearest(str(label), classes.values)
        help = f"did you mean `{close}`?" if close else f"they are {listing(classes.values)}"
        message = f"`{label}`, given to {mention(keyword)}, is not one of the classes"
        raise RulegenError(message, help=help)
    return found
