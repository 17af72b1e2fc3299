"""Trains the teacher on an amount.

Each amount is scaled to a share from 0 to 1, which the teacher learns as it would a probability.
This is quasi-binomial regression: effects multiply near the least amount, as those on skewed
amounts tend to, and no prediction leaves the range that was seen.
"""

from dataclasses import dataclass

import numpy as np

from rulegen.learning.data.bins import Codes
from rulegen.learning.data.dataset import Dataset
from rulegen.learning.teacher.ensemble import Teacher, train_teacher
from rulegen.model.columns import Numbers


@dataclass(frozen=True)
class AmountTeacher:
    """Turns the probabilities of a teacher back into amounts, from `least` to `least + span`."""

    teacher: Teacher
    least: float
    span: float

    @property
    def has_signal(self) -> bool:
        return self.teacher.has_signal

    @property
    def out_of_fold(self) -> Numbers:
        """Each row's amount, as predicted by the models that left the row out."""
        return np.asarray(self.least + self.span * self.teacher.out_of_fold[1])

    def amounts(self, codes: Codes) -> Numbers:
        """Predict the amounts of binned rows."""
        return np.asarray(self.least + self.span * self.teacher.probabilities(codes)[1])


def train_amount_teacher(
    dataset: Dataset, amounts: Numbers, random: np.random.Generator
) -> AmountTeacher:
    """Train a teacher on a dataset's rows, whose targets are these amounts. They must vary."""
    least, span = float(amounts.min()), float(np.ptp(amounts))
    shares = (amounts - least) / span
    mean = np.average(shares, weights=dataset.weights)
    variance = np.average((shares - mean) ** 2, weights=dataset.weights)
    dispersion = float(variance / (mean * (1 - mean)))
    targets = np.array([1 - shares, shares])
    scaled = Dataset(dataset.bins, targets, dataset.weights / dispersion, dispersion)
    return AmountTeacher(train_teacher(scaled, random), least, span)
