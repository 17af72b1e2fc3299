"""Trains gradient-boosted trees, the half of the teacher that finds edges and interactions."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rulegen.learning.data.bins import MISSING, Bins, Codes, slot_sums
from rulegen.learning.data.dataset import Dataset
from rulegen.learning.teacher.arithmetic import exact_product, fixed_point, softmax
from rulegen.model.columns import Indices, Numbers
from rulegen.support.progress import advance

DEPTH = 6  # A tree then has 64 leaves, as many as a word has bits.
SHRINKAGE = 0.25
L2_PENALTY = 3.0
BUCKETS = 16  # Each tree merges an attribute's bins into this many ordered buckets.
MOST_TREES = 200
PATIENCE = 8  # Training stops after this many trees with no gain on the validation set.


# A set of leaves is a word with a bit for each. These are the leaves under each node's two sides.
_SIDES = np.array(
    [
        ((1 << size) - 1) << first
        for size in (1 << level for level in reversed(range(DEPTH)))
        for first in range(0, 1 << DEPTH, size)
    ],
    np.uint64,
).reshape(-1, 2)
_RUNNING_SUMS = np.triu(np.ones((BUCKETS, BUCKETS)))  # A product with this is a quick `cumsum`.


@dataclass(frozen=True)
class RegressionTree:
    """Holds a tree as the leaves that each value of each attribute rules out (as QuickScorer does).

    Together, a row's values rule out every leaf but one, so no row has to walk down the tree.
    """

    attributes: Indices
    ruled_out: list[NDArray[np.uint64]]  # for each of the attributes: bin -> set of leaves
    leaves: Numbers  # [leaf, class] -> score
    gains: Numbers  # for each of the attributes

    def scores(self, codes: Indices) -> Numbers:
        """Give the scores of binned rows, by [row, class]."""
        ruled_out = np.zeros(codes.shape[1], np.uint64)
        for attribute, leaves in zip(self.attributes.tolist(), self.ruled_out, strict=True):
            ruled_out |= leaves.take(codes[attribute])
        return self.leaves.take(np.frexp(~ruled_out)[1] - 1, axis=0)


@dataclass(frozen=True)
class Booster:
    start: Numbers
    trees: list[RegressionTree]

    def probabilities(self, codes: Codes) -> Numbers:
        scores, bins = np.tile(self.start, (codes.shape[1], 1)), codes.astype(np.intp)
        for tree in self.trees:
            advance()
            scores += tree.scores(bins)
        return softmax(scores.T.copy())


def train_booster(dataset: Dataset, validation: Dataset, random: Generator) -> Booster:
    """Add trees for as long as they lower the log loss on the validation set."""
    start, validation_bins = dataset.log_priors, validation.bins.codes.astype(np.intp)
    scores = start[:, None].repeat(len(dataset), axis=1)
    validation_scores = start[:, None].repeat(len(validation), axis=1)
    trees: list[RegressionTree] = []
    best_count, best_loss = 0, validation.log_loss(softmax(validation_scores))
    while len(trees) < min(best_count + PATIENCE, MOST_TREES):
        advance()
        tree, leaves = _grow_tree(dataset, softmax(scores), random)
        trees.append(tree)
        scores += tree.leaves.T.take(leaves, axis=1)
        validation_scores += tree.scores(validation_bins).T
        if (loss := validation.log_loss(softmax(validation_scores))) < best_loss - 5e-4:
            best_count, best_loss = len(trees), loss
    return Booster(start, trees[:best_count])


def _grow_tree(
    dataset: Dataset, probabilities: Numbers, random: Generator
) -> tuple[RegressionTree, Indices]:
    """Grow a tree on a random few of the attributes. Return it with the leaf of each row."""
    classes = len(probabilities)
    scored = slice(classes == 2, None)  # of two classes, one needs no score
    gradients = (dataset.targets - probabilities)[scored] * dataset.weights
    hessians = (probabilities * (1 - probabilities))[scored] * dataset.weights
    sketches = gradients
    if classes > 3:  # A few random projections of the gradients choose splits nearly as well.
        sketches = exact_product(random.standard_normal((3, classes)), gradients)
    hessian = hessians.mean(axis=0)

    count = len(dataset.bins.sizes)
    attributes = random.permutation(count)[: max(6, min(round(0.4 * count), 12), count // 5)]
    buckets = [_buckets(dataset.bins, a, sketches[-1], hessian, random) for a in attributes]
    bucketed = [
        table.take(dataset.bins.codes[a]) for a, table in zip(attributes, buckets, strict=True)
    ]
    # In fixed point, one side's sums are exactly its parent's less those of the other side.
    summands = fixed_point(np.vstack((hessian, sketches)), 30)
    splits, split_gains, nodes = _choose_splits(np.stack(bucketed, axis=1), summands, random)

    leaves = np.zeros((classes, 1 << DEPTH))
    for leaf_scores, gradient, hessian in zip(leaves[scored], gradients, hessians, strict=True):
        leaf_scores += SHRINKAGE * np.bincount(nodes, gradient, 1 << DEPTH)
        leaf_scores /= np.bincount(nodes, hessian, 1 << DEPTH) + L2_PENALTY
    tested, cuts = np.divmod(splits, BUCKETS)
    by_node = np.where(np.arange(BUCKETS) > cuts[:, None], _SIDES[:, :1], _SIDES[:, 1:])
    is_tested = tested[:, None] == np.arange(len(attributes))
    by_bucket = np.bitwise_or.reduce(by_node[:, None] * is_tested[..., None])
    ruled_out = [sets.take(table) for sets, table in zip(by_bucket, buckets, strict=True)]
    gains = np.bincount(tested, split_gains.clip(min=0), len(attributes)).astype(float)
    return RegressionTree(attributes, ruled_out, leaves.T.copy(), gains), nodes


def _choose_splits(
    bucketed: Codes, summands: Numbers, random: Generator
) -> tuple[Indices, Numbers, Indices]:
    """Split rows level by level, given their buckets by [row, attribute], hessians and gradients.

    Give each node's split, as the slot of its last left bucket, its gain, and each row's leaf.
    """
    width = bucketed.shape[1] * BUCKETS
    slots = bucketed + np.arange(0, width, BUCKETS, dtype=np.min_scalar_type(width))
    row_starts = np.arange(0, slots.size, slots.shape[1])
    nodes: Indices = np.zeros(len(slots), np.intp)
    left = _running(slot_sums(slots, nodes, (1, width), *summands))
    splits, gains = [], []
    for depth in range(DEPTH):
        every, split_gains = np.arange(1 << depth), _split_gains(left)
        # Noise in the choice of split makes the trees differ, which smooths their sum.
        chosen = (split_gains * (1 + random.random(split_gains.shape))).argmax(axis=1)
        splits.append(chosen)
        gains.append(split_gains[every, chosen])
        tested = slots.take(row_starts + (chosen // BUCKETS).take(nodes))
        parents, nodes = nodes, nodes + nodes + (tested > chosen.astype(slots.dtype).take(nodes))
        if depth < DEPTH - 1:
            sizes = np.bincount(nodes, None, 2 << depth)
            smaller = 2 * every + (sizes[1::2] < sizes[::2])
            rows = (smaller.take(parents) == nodes).nonzero()[0]
            picked = slots.take(rows, axis=0), parents.take(rows)
            counted = _running(
                slot_sums(*picked, (1 << depth, width), *summands.take(rows, axis=1))
            )
            others, left = left - counted, np.empty((len(left), 2 << depth, width))
            left[:, smaller], left[:, smaller ^ 1] = counted, others
    return np.concatenate(splits), np.concatenate(gains), nodes


def _running(sums: Numbers) -> Numbers:
    """Add to the sums of each slot those of its attribute's earlier buckets."""
    return (sums.reshape(-1, BUCKETS) @ _RUNNING_SUMS).reshape(sums.shape)


def _split_gains(left: Numbers) -> Numbers:
    """Score each [node, split], from the sums of the hessians and gradients on its left."""
    fit = _fit(left)
    fit += _fit(left[..., -1:] - left)
    return np.asarray(fit - fit[:, -1:])


def _fit(sums: Numbers) -> Numbers:
    squares = np.square(sums[1])
    for sketch in sums[2:]:
        squares += np.square(sketch)
    return np.asarray(squares / (sums[0] + L2_PENALTY))


def _buckets(
    bins: Bins, attribute: int, gradient: Numbers, hessian: Numbers, random: Generator
) -> Codes:
    """Merge bins into buckets: numbers at random cuts, and categories in order of gradient."""
    size, codes = bins.sizes[attribute], bins.codes[attribute]
    if bins.is_ordered(attribute):
        stride = max(1, (size - 1) / (BUCKETS - 3))
        buckets = 1 + (np.arange(-1, size - 1) + random.random() * (stride - 1)) // stride
        buckets[MISSING] = 0 if random.random() < 0.5 else BUCKETS - 1
        return buckets.astype(np.uint8)
    means = np.bincount(codes, gradient, size) / (np.bincount(codes, hessian, size) + 10)
    return (means.argsort(kind="stable").argsort() * BUCKETS // size).astype(np.uint8)
