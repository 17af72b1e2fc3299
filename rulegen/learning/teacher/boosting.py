"""Trains gradient-boosted trees, the half of the teacher that finds edges and interactions."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from rulegen.learning.data.bins import MISSING, Bins, Codes
from rulegen.learning.data.dataset import Dataset
from rulegen.learning.teacher.arithmetic import exact_product, softmax
from rulegen.model.columns import Indices, Numbers
from rulegen.support.progress import advance

DEPTH = 6
SHRINKAGE = 0.25
L2_PENALTY = 3.0
BUCKETS = 16  # Each tree merges an attribute's bins into this many ordered buckets.
MOST_TREES = 200
PATIENCE = 8  # Training stops after this many trees with no gain on the validation set.


@dataclass(frozen=True)
class RegressionTree:
    attributes: Indices
    buckets: list[Codes]  # for each of the attributes: bin -> bucket
    levels: list[tuple[Indices, Indices]]  # by depth: each node's attribute and last left bucket
    leaves: Numbers  # [class, leaf] -> score
    gains: Numbers  # for each of the attributes

    def scores(self, codes: Codes) -> Numbers:
        bucketed = _bucketed(codes, self.attributes, self.buckets)
        nodes: Indices = np.zeros(codes.shape[1], np.intp)
        for level in self.levels:
            nodes = _descend(bucketed, nodes, *level)
        return self.leaves.take(nodes, axis=1)


@dataclass(frozen=True)
class Booster:
    start: Numbers
    trees: list[RegressionTree]

    def probabilities(self, codes: Codes) -> Numbers:
        scores = self.start[:, None].repeat(codes.shape[1], axis=1)
        for tree in self.trees:
            scores += tree.scores(codes)
        return softmax(scores)


def train_booster(dataset: Dataset, validation: Dataset, random: Generator) -> Booster:
    """Add trees for as long as they lower the log loss on the validation set."""
    start = dataset.log_priors
    scores = start[:, None].repeat(len(dataset), axis=1)
    validation_scores = start[:, None].repeat(len(validation), axis=1)
    trees: list[RegressionTree] = []
    best_count, best_loss = 0, validation.log_loss(softmax(validation_scores))
    while len(trees) < min(best_count + PATIENCE, MOST_TREES):
        advance()
        tree, leaves = _grow_tree(dataset, softmax(scores), random)
        trees.append(tree)
        scores += tree.leaves.take(leaves, axis=1)
        validation_scores += tree.scores(validation.bins.codes)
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
    bucketed = _bucketed(dataset.bins.codes, attributes, buckets)
    cells = bucketed + np.arange(len(attributes))[:, None] * BUCKETS
    summands = [np.tile(values, len(attributes)) for values in (hessian, *sketches)]
    width = len(attributes) * BUCKETS

    nodes: Indices = np.zeros(len(dataset), np.intp)
    levels, gains = [], np.zeros(len(attributes))
    for depth in range(DEPTH):
        where = (cells + nodes * width).ravel()
        sums = np.array([np.bincount(where, values, width << depth) for values in summands], float)
        split_gains = _split_gains(sums.reshape(len(sums), 1 << depth, -1, BUCKETS))
        # Noise in the choice of split makes the trees differ, which smooths their sum.
        chosen = (split_gains * (1 + random.random(split_gains.shape))).argmax(axis=1)
        levels.append(np.divmod(chosen, BUCKETS))
        np.add.at(gains, levels[-1][0], split_gains[np.arange(len(chosen)), chosen].clip(min=0))
        nodes = _descend(bucketed, nodes, *levels[-1])

    leaves = np.zeros((classes, 1 << DEPTH))
    for leaf_scores, gradient, hessian in zip(leaves[scored], gradients, hessians, strict=True):
        leaf_scores += SHRINKAGE * np.bincount(nodes, gradient, 1 << DEPTH)
        leaf_scores /= np.bincount(nodes, hessian, 1 << DEPTH) + L2_PENALTY
    return RegressionTree(attributes, buckets, levels, leaves, gains), nodes


def _split_gains(sums: Numbers) -> Numbers:
    """Score each node's splits, from its sums of hessians and gradients in each bucket."""
    left = sums.cumsum(axis=3)
    right = left[..., -1:] - left
    fit = sum((side[1:] ** 2).sum(axis=0) / (side[0] + L2_PENALTY) for side in (left, right))
    return np.reshape(fit - np.asarray(fit)[..., -1:], (sums.shape[1], -1))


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


def _bucketed(codes: Codes, attributes: Indices, buckets: list[Codes]) -> Codes:
    return np.array([table.take(codes[a]) for a, table in zip(attributes, buckets, strict=True)])


def _descend(bucketed: Codes, nodes: Indices, attributes: Indices, cuts: Indices) -> Indices:
    cells = (attributes * len(nodes)).take(nodes)
    cells += np.arange(len(nodes))
    return nodes + nodes + (bucketed.take(cells) > cuts.astype(np.uint8).take(nodes))
