"""Shuffles, samples and folds the rows, in ways that do not depend on the table's order."""

from dataclasses import replace

import numpy as np

from rulegen.learning.data.encoding import subset
from rulegen.learning.data.examples import Examples, cells_of, subject_of
from rulegen.model.columns import Indices, Numbers
from rulegen.model.expressions import Call
from rulegen.tables.splitting.near_copies import differing_columns
from rulegen.tables.splitting.repeats import (
    Cells,
    are_natural,
    case_numbers,
    class_mixing,
    row_keys,
    rows_per_case,
)

MOST_TALLY_ROWS = 2000  # A longer table is never taken for a tally.
_STEADY_CLASS = 0.02  # Near-copies are merged only up to this `class_mixing`.


def shuffled(examples: Examples) -> Indices:
    """Put the rows in a random order that is the same however the table was sorted."""
    columns = [*_columns(examples), examples.targets, _relative(examples.weights)]
    if examples.stakes is not None:
        columns.append(_relative(np.abs(examples.stakes) + np.finfo(float).tiny))
    return np.random.default_rng(0).permutation(row_keys(columns, len(examples.labels)).argsort())


def shared_by_copies(examples: Examples) -> tuple[Examples, tuple[str, ...]]:
    """Leave out the columns in which near-copies differ, so that they are copies, and name them."""
    plain = [each for each in examples.attributes if not isinstance(subject_of(each), Call)]
    differing = differing_columns({str(a.name): cells_of(a) for a in plain}, examples.labels)
    shared = tuple(each for each in plain if str(each.name) not in differing)
    return replace(examples, attributes=shared) if differing else examples, differing


def repeats_in(examples: Examples) -> int | None:
    """Say how many rows with the same attributes may be copies of one case. None is any number."""
    return rows_per_case(_columns(examples), examples.labels)


def cases_of(examples: Examples, repeats: int | None, by_class: bool = False) -> Indices:
    """Give each row a key that only its copies share. With `by_class`, they share its class too."""
    rows = len(examples.labels)
    keys = row_keys(_columns(examples), rows)
    with_class = row_keys([keys >> 32, keys & 0xFFFFFFFF, examples.targets], rows)
    if repeats is None:
        return with_class if by_class else keys
    return with_class + case_numbers(with_class, repeats, examples.weights)


def as_evidence(examples: Examples) -> Examples:
    """Merge the copies of each case into one heavier row, or else see if the table is a tally."""
    shared, differing = shared_by_copies(examples)
    if differing and class_mixing(cases_of(shared, None), shared.labels) <= _STEADY_CLASS:
        # Which near-copy stands for its case must not depend on the table's order.
        order = shuffled(examples)
        cases = cases_of(shared, None, by_class=True)[order]
    else:  # Where the class changes between near-copies, what differs may be the reason.
        order = np.arange(len(examples.labels))
        cases = cases_of(examples, repeats_in(examples), by_class=True)
    if np.diff(np.sort(cases)).all():
        return replace(examples, is_tally=_is_tally(examples))
    _, first, case_of = np.unique(cases, return_index=True, return_inverse=True)
    weights = np.bincount(case_of, examples.weights[order]).astype(float)
    stakes = examples.stakes
    if stakes is not None:
        stakes = np.bincount(case_of, (examples.weights * stakes)[order]) / weights
    return replace(subset(examples, order[first]), weights=weights, stakes=stakes)


def stratified_folds(labels: Indices, folds: int) -> Indices:
    """Give each of some shuffled rows a fold, with every class spread evenly over the folds."""
    return labels.argsort(kind="stable").argsort() % folds


def draw_sample(examples: Examples, order: Indices, most: int) -> Examples:
    """Draw up to about `most` rows, with weights that add up to the effective sample size."""
    weights = (examples.weights if examples.is_tally else _relative(examples.weights))[order]
    if examples.is_tally:
        copies = np.ceil(weights * min(1.0, most / weights.sum())).astype(np.intp)
        mixed = np.random.default_rng(0).permutation(copies.sum())
        order, weights = order.repeat(copies)[mixed], (weights / copies).repeat(copies)[mixed]
    elif len(order) > most:
        probabilities = inclusion_probabilities(weights, examples.labels[order], most)
        kept = np.random.default_rng(1).random(len(order)) < probabilities
        order, weights = order[kept], weights[kept] / probabilities[kept]
    weights = weights / weights.max()
    weights *= weights.sum() / (weights**2).sum()  # Kish's effective number of rows
    return replace(examples.take(order), weights=weights)


def inclusion_probabilities(weights: Numbers, labels: Indices, most: int) -> Numbers:
    """Give each row's chance to be among about `most`. Heavy rows and rare classes get more."""
    shares = weights / np.sqrt(np.bincount(labels, weights).clip(min=1e-300))[labels]
    return np.asarray(np.minimum(1, shares * (most / shares.sum())))


def may_be_counts(weights: Numbers) -> bool:
    """Tell whether the weights are few, whole and not all 1, as those of a tally are."""
    return len(weights) <= MOST_TALLY_ROWS and weights.max() != 1 and not (weights % 1).any()


def _is_tally(examples: Examples) -> bool:
    """Tell whether weights count cases, in a table that has each combination of a few values once.

    Any other weight, such as a revenue or a survey's, makes a row matter more but not more certain.
    """
    weights, labels = examples.weights, examples.labels
    if not may_be_counts(weights):
        return False
    is_each_once = len(np.unique(cases_of(examples, None, by_class=True))) == len(labels)
    return is_each_once and are_natural(_columns(examples), labels, weights)


def _columns(examples: Examples) -> list[Cells]:
    offsets = [] if examples.offsets is None else [examples.offsets]
    return [*map(cells_of, examples.attributes), *offsets]


def _relative(weights: Numbers) -> Numbers:
    """Divide by the heaviest weight, and drop the last bits, which depend on the unit."""
    fractions, exponents = np.frexp(weights / weights.max())
    return np.asarray(np.ldexp(fractions.astype(np.float32).astype(float), exponents))
