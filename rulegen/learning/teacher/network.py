"""Trains a small neural network, the half of the teacher that adds up weak, smooth effects."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rulegen.learning.data.bins import MISSING, Bins, Codes
from rulegen.learning.data.dataset import Dataset
from rulegen.learning.teacher.arithmetic import exact_product, softmax
from rulegen.model.columns import Indices, Numbers
from rulegen.support.progress import advance

Matrix = NDArray[np.float32]

HIDDEN = 48  # The hidden layer has this many units.
BATCH_ROWS = 128
LEARNING_RATE = 0.01
L2_PENALTY, L1_PENALTY = 1.0, 0.3
MOST_STEPS = 1000
VALIDATE_EVERY = 20  # The validation loss is measured once in this many steps.
PATIENCE = 100  # Training stops after this many steps with no gain on the validation set.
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

    def layers(self) -> tuple[Matrix, Matrix, Matrix]:
        """Give the biases and both layers. The first yields hidden units, then linear scores."""
        units = HIDDEN + self.classes
        biases, outputs = self.weights[:units], self.weights[-HIDDEN * self.classes :]
        first = self.weights[units : -outputs.size]
        return biases[:, None], first.reshape(units, -1), outputs.reshape(self.classes, HIDDEN)

    def forward(self, points: Matrix) -> tuple[Numbers, Numbers]:
        biases, first, outputs = self.layers()
        sums = exact_product(first, points) + biases
        hidden = np.maximum(sums[:HIDDEN], 0)
        return hidden, softmax(exact_product(outputs, hidden) + sums[HIDDEN:])

    def probabilities(self, codes: Codes) -> Numbers:
        return self.forward(self.encoder(codes))[1]

    def gradient(self, points: Matrix, targets: Matrix) -> Matrix:
        hidden, probabilities = self.forward(points)
        errors = probabilities - targets
        deltas = np.concatenate((exact_product(self.layers()[2].T, errors) * (hidden > 0), errors))
        parts = deltas.sum(axis=1), exact_product(deltas, points.T), exact_product(errors, hidden.T)
        return np.concatenate(parts, axis=None, dtype=np.float32) / np.float32(len(points.T))


def train_network(
    encoder: FeatureEncoder, dataset: Dataset, validation: Dataset, random: np.random.Generator
) -> Network:
    """Run Adam on small batches, until a running average of the weights stops improving."""
    points, validation_points = encoder(dataset.bins.codes).T.copy(), encoder(validation.bins.codes)
    targets, classes = dataset.targets.astype(np.float32), len(dataset.targets)
    size = (HIDDEN + classes) * (points.shape[1] + 1) + HIDDEN * classes
    network, average = (Network(encoder, classes, np.zeros(size, np.float32)) for _ in range(2))
    biases, first, _ = network.layers()
    biases[HIDDEN:, 0] = dataset.log_priors
    first[:HIDDEN] = random.normal(0, 0.5 / np.sqrt(points.shape[1] + 1), first[:HIDDEN].shape)

    weights, sample_size = network.weights, float(dataset.weights.sum())
    momentum, variance = np.zeros_like(weights), np.zeros_like(weights)
    best, best_step, best_loss = weights.copy(), 0, np.inf
    batches = random.choice(len(dataset), (MOST_STEPS, BATCH_ROWS), p=dataset.weights / sample_size)
    for step, rows in enumerate(batches, 1):
        gradient = network.gradient(points[rows].T, targets[:, rows])
        gradient += L2_PENALTY / sample_size * weights + L1_PENALTY / sample_size * np.sign(weights)
        momentum += 0.1 * (gradient - momentum)
        variance += 0.01 * (gradient**2 - variance)
        rate = LEARNING_RATE * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        weights -= rate * momentum / (np.sqrt(variance) + 1e-6)
        average.weights[:] += max(0.03, 2 / (step + 1)) * (weights - average.weights)
        if step % VALIDATE_EVERY == 0:
            advance()
            loss = validation.log_loss(average.forward(validation_points)[1])
            if loss < best_loss - 5e-4:
                best, best_step, best_loss = average.weights.copy(), step, loss
            if step >= best_step + PATIENCE:
                break
    return Network(encoder, classes, best)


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
