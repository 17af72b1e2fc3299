"""Trains a small neural network, the half of the teacher that adds up weak, smooth effects."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rulegen.learning.data.bins import MISSING, Bins, Codes
from rulegen.learning.data.dataset import Dataset
from rulegen.learning.teacher.arithmetic import fixed_point, softmax
from rulegen.model.columns import Indices, Numbers
from rulegen.support.parallel import slices
from rulegen.support.progress import advance

Matrix = NDArray[np.float32]

HIDDEN = 48  # The hidden layer has this many units.
BATCH_ROWS = 128
LEARNING_RATE = 0.01
L2_PENALTY, L1_PENALTY = 1.0, 0.3
MOST_STEPS = 1000
VALIDATE_EVERY = 20  # The validation loss is measured once in this many steps.
PATIENCE = 100  # Training stops after this many steps with no gain on the validation set.
CACHED_ROWS = 512  # Rows are multiplied this many at a time, to stay in the processor's cache.
MOST_ONE_HOT = 30  # Only this many of an attribute's commonest categories get a feature.


class FeatureEncoder:
    """Encodes rows as numbers: ordered attributes by their bin, categories and blanks one-hot."""

    def __init__(self, bins: Bins) -> None:
        self._tables = [_feature_table(bins, a) for a in range(len(bins.sizes))]
        widths = [len(table) for table in self._tables]
        self.attributes: Indices = np.repeat(np.arange(len(widths)), widths)

    def __call__(self, codes: Codes) -> Matrix:
        """Encode binned rows as a matrix by [feature, row]."""
        columns = zip(self._tables, codes, strict=True)
        return np.concatenate([table.take(column, axis=1) for table, column in columns])


@dataclass(frozen=True)
class Network:
    """A linear model, plus one hidden layer. All its weights are views of one vector."""

    encoder: FeatureEncoder
    classes: int
    weights: Matrix

    @cached_property
    def layers(self) -> tuple[Matrix, Matrix, Matrix]:
        """The biases and both layers. The first yields hidden units, then linear scores."""
        units = HIDDEN + self.classes
        biases, outputs = self.weights[:units], self.weights[-HIDDEN * self.classes :]
        first = self.weights[units : -outputs.size]
        return biases[:, None], first.reshape(units, -1), outputs.reshape(self.classes, HIDDEN)

    def probabilities(self, codes: Codes) -> Numbers:
        """Predict the probabilities of binned rows, by [class, row]."""
        parts = slices(codes.shape[1], 8 * CACHED_ROWS)
        return np.hstack([self.predict(self.points(codes[:, part])) for part in parts])

    def points(self, codes: Codes) -> Numbers:
        """Encode binned rows as the network's input, by [feature, row]."""
        return fixed_point(self.encoder(codes))

    def predict(self, points: Numbers) -> Numbers:
        """Predict the probabilities of encoded rows."""
        layers, parts = self._fixed_layers(), slices(points.shape[1], CACHED_ROWS)
        return softmax(np.hstack([_forward(points[:, part], *layers)[-1] for part in parts]))

    def gradient(self, points: Numbers, targets: Matrix) -> Matrix:
        """Give the gradient of the mean log loss of encoded rows, by weight."""
        biases, first, outputs = self._fixed_layers()
        sums, hidden, scores = _forward(points, biases, first, outputs)
        errors = softmax(scores) - targets
        fixed_errors = fixed_point(errors)
        deltas = np.concatenate(((outputs.T @ fixed_errors) * (sums > 0), errors))
        parts = deltas.sum(axis=1), fixed_point(deltas) @ points.T, fixed_errors @ hidden.T
        return np.concatenate(parts, axis=None, dtype=np.float32) / np.float32(len(points.T))

    def _fixed_layers(self) -> tuple[Numbers, Numbers, Numbers]:
        biases, first, outputs = self.layers
        return biases.astype(float), fixed_point(first), fixed_point(outputs)


def _forward(
    points: Numbers, biases: Numbers, first: Numbers, outputs: Numbers
) -> tuple[Numbers, Numbers, Numbers]:
    """Give the hidden units' inputs, their outputs and the scores of the classes, each by row."""
    sums = first @ points
    sums += biases
    hidden = fixed_point(np.maximum(sums[:HIDDEN], 0))
    return sums[:HIDDEN], hidden, outputs @ hidden + sums[HIDDEN:]


def train_network(
    encoder: FeatureEncoder, dataset: Dataset, validation: Dataset, random: np.random.Generator
) -> Network:
    """Run Adam on small batches, until a running average of the weights stops improving."""
    targets, classes = dataset.targets.astype(np.float32), len(dataset.targets)
    size = (HIDDEN + classes) * (len(encoder.attributes) + 1) + HIDDEN * classes
    network, average = (Network(encoder, classes, np.zeros(size, np.float32)) for _ in range(2))
    points = network.points(dataset.bins.codes).T.copy()
    validation_points = network.points(validation.bins.codes)
    biases, first, _ = network.layers
    biases[HIDDEN:, 0] = dataset.log_priors
    first[:HIDDEN] = random.normal(0, 0.5 / np.sqrt(points.shape[1] + 1), first[:HIDDEN].shape)

    weights, sample_size = network.weights, float(dataset.weights.sum())
    momentum, variance = np.zeros_like(weights), np.zeros_like(weights)
    best, best_step, best_loss = weights.copy(), 0, np.inf
    for step, rows in enumerate(_batches(dataset.weights, random), 1):
        gradient = network.gradient(points.take(rows, axis=0).T, targets.take(rows, axis=1))
        gradient += L2_PENALTY / sample_size * weights + L1_PENALTY / sample_size * np.sign(weights)
        momentum += 0.1 * (gradient - momentum)
        variance += 0.01 * (gradient**2 - variance)
        rate = LEARNING_RATE * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        weights -= rate * momentum / (np.sqrt(variance) + 1e-6)
        average.weights[:] += max(0.03, 2 / (step + 1)) * (weights - average.weights)
        if step % VALIDATE_EVERY == 0:
            advance()
            loss = validation.log_loss(average.predict(validation_points))
            if loss < best_loss - 5e-4:
                best, best_step, best_loss = average.weights.copy(), step, loss
            if step >= best_step + PATIENCE:
                break
    return Network(encoder, classes, best)


def _batches(weights: Numbers, random: np.random.Generator) -> Iterator[Indices]:
    """Draw each batch of rows by weight. Few trainings need all, so each is looked up when due."""
    ends = weights.cumsum() / weights.sum()
    is_even = not np.ptp(weights)
    for draws in random.random((MOST_STEPS, BATCH_ROWS)):
        yield (draws * len(ends)).astype(np.intp) if is_even else ends[:-1].searchsorted(draws)


def _feature_table(bins: Bins, attribute: int) -> Matrix:
    """Give one attribute's centred features, by [feature, bin]."""
    every = np.arange(bins.sizes[attribute])
    counts = np.bincount(bins.codes[attribute], minlength=len(every))
    rows = []
    if bins.is_ordered(attribute):
        flagged = every[:1]
        if counts[1:].any():
            offsets = every - np.average(every[1:], weights=counts[1:])
            offsets[MISSING] = 0
            rows.append(offsets / (np.sqrt(np.average(offsets**2, weights=counts)) + 0.3))
    else:
        flagged = np.argsort(-counts, kind="stable")[:MOST_ONE_HOT]
    rows += [(every == bin) - counts[bin] / counts.sum() for bin in flagged if counts[bin]]
    return np.array(rows, np.float32)
