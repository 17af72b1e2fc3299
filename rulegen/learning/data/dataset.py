"""Samples and bins the examples into the dataset that the teacher and the rule search use."""

from dataclasses import dataclass, replace

import numpy as np

from rulegen.learning.data.bins import Bins, bin_attributes
from rulegen.learning.data.examples import Categorical, Examples
from rulegen.learning.data.sampling import draw_sample, shuffled
from rulegen.learning.data.screening import merged_if_noise
from rulegen.model.columns import Indices, Mask, Numbers

CORE_ROWS = 20_000  # The teacher and the first search use only this many rows, the *core*.
ROWS_A_CATEGORY = 30  # The core grows to give each value of a category about this many rows.
RARE_SHARE = 0.03  # A class with a smaller share gets extra bin edges around its rows.


@dataclass(frozen=True)
class Dataset:
    bins: Bins
    targets: Numbers  # [class, row]: 1 for the row's class, or a teacher's probabilities
    weights: Numbers  # by row; a weight of 1 is one row's worth of evidence
    dispersion: float = 1.0  # the variance of the targets, as a share of that of classes

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, rows: Indices | Mask | slice) -> "Dataset":
        bins = replace(self.bins, codes=np.ascontiguousarray(self.bins.codes[:, rows]))
        targets = np.ascontiguousarray(self.targets[:, rows])
        return Dataset(bins, targets, self.weights[rows], self.dispersion)

    @property
    def class_totals(self) -> Numbers:
        return np.asarray((self.targets * self.weights).sum(axis=1))

    @property
    def log_priors(self) -> Numbers:
        """The log of each class's share of the weight, slightly smoothed."""
        return np.log((self.class_totals + 0.5) / float(self.class_totals.sum()))

    def rewards(self, costs: Numbers) -> Numbers:
        """Give the reward for predicting each [class, row], scaled so that the mean cost is 1."""
        rewards = self.targets * self.weights * costs[:, None]
        return np.asarray(rewards * (self.weights.sum() / rewards.sum()))

    def log_losses(self, probabilities: Numbers) -> Numbers:
        """Give each row's log loss, for probabilities by [class, row]."""
        logs = np.log(probabilities + 1e-4 * self.dispersion)
        return np.asarray(-(self.targets * logs).sum(axis=0) / self.dispersion)

    def log_loss(self, probabilities: Numbers) -> float:
        return float((self.log_losses(probabilities) * self.weights).sum() / self.weights.sum())


def core_size(examples: Examples) -> int:
    """Say how many of the dataset's first rows make up the core."""
    levels = (len(a.levels) for a in examples.attributes if isinstance(a, Categorical))
    return int(np.clip(ROWS_A_CATEGORY * max(levels, default=0), CORE_ROWS, 4 * CORE_ROWS))


def search_sample(examples: Examples, order: Indices | None = None) -> Examples:
    """Sample up to three times the core, since real rows distil better than synthetic ones."""
    order = shuffled(examples) if order is None else order
    return draw_sample(examples, order, 3 * core_size(examples))


def effective_size(examples: Examples, sample: Examples) -> float:
    """Estimate how many cases' worth of evidence all the examples give, from a sample of them."""
    return float(sample.weights.sum()) * max(1.0, len(examples.labels) / len(sample.labels))


def dataset_of(sample: Examples, tail: float = 1.0) -> Dataset:
    """Bin a sample's attributes, and give each of its rows the probability 1 for its class."""
    labels, classes = sample.labels, np.arange(len(sample.classes))
    shares = np.bincount(labels, sample.weights) / sample.weights.sum()
    attributes = [merged_if_noise(attribute, labels) for attribute in sample.attributes]
    bins = bin_attributes(attributes, focus=shares[labels] < RARE_SHARE, labels=labels, tail=tail)
    return Dataset(bins, (labels == classes[:, None]).astype(float), sample.weights)
