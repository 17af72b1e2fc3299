"""Trains the teacher, a blend of boosted trees and neural networks, by cross-validation."""

from dataclasses import dataclass

import numpy as np

from rulegen.learning.data.bins import Codes
from rulegen.learning.data.dataset import Dataset
from rulegen.learning.data.sampling import stratified_folds
from rulegen.learning.teacher.arithmetic import softmax
from rulegen.learning.teacher.boosting import Booster, train_booster
from rulegen.learning.teacher.network import FeatureEncoder, Network, train_network
from rulegen.model.columns import Numbers
from rulegen.support.blas import one_blas_thread
from rulegen.support.progress import advance

FOLDS = 3
POWERS = (1.0, 1.2, 1.5, 2.0, 3.0, 5.0)  # Calibration tries these inverse temperatures.
MOST_CLASSES = 40
FEWEST_ROWS = 50  # With fewer rows, none can be spared for a validation set.


@dataclass(frozen=True)
class Teacher:
    models: list[tuple[float, Booster | Network]]  # each with its share of the vote
    power: float  # sharpens the probabilities, since early stopping leaves them underconfident
    out_of_fold: Numbers  # [class, row]: probabilities from the models that left the row out
    importances: Numbers  # by attribute
    has_signal: bool  # whether it predicts significantly better than the class priors

    def probabilities(self, codes: Codes) -> Numbers:
        """Predict the probabilities of binned rows, by [class, row]."""
        votes = [share * model.probabilities(codes) for share, model in self.models if share]
        return _sharpened(np.sum(votes, axis=0), self.power)


def can_teach(dataset: Dataset) -> bool:
    return len(dataset) >= FEWEST_ROWS and len(dataset.targets) <= MOST_CLASSES


@one_blas_thread()
def train_teacher(dataset: Dataset, random: np.random.Generator) -> Teacher:
    """Train a booster and a network without each fold, and blend them for the least log loss."""
    encoder = FeatureEncoder(dataset.bins)
    folds = stratified_folds(dataset.targets.argmax(axis=0), FOLDS)
    boosters, networks = [], []
    by_booster, by_network = np.empty((2, *dataset.targets.shape))
    for fold in range(FOLDS):
        advance(fold / FOLDS)
        training, validation = dataset[folds != fold], dataset[folds == fold]
        boosters.append(train_booster(training, validation, random))
        networks.append(train_network(encoder, training, validation, random))
        by_booster[:, folds == fold] = boosters[-1].probabilities(validation.bins.codes)
        by_network[:, folds == fold] = networks[-1].probabilities(validation.bins.codes)

    def blend(share: float) -> Numbers:
        return np.asarray(share * by_booster + (1 - share) * by_network)

    share = min((tenths / 10 for tenths in range(11)), key=lambda s: dataset.log_loss(blend(s)))
    models: list[tuple[float, Booster | Network]] = [(share / FOLDS, model) for model in boosters]
    models += [((1 - share) / FOLDS, model) for model in networks]
    importances = np.full(len(dataset.bins.sizes), 1e-9)
    for tree in (tree for booster in boosters for tree in booster.trees):
        importances[tree.attributes] += tree.gains
    importances /= importances.sum()
    out_of_fold = blend(share)
    power = min(POWERS, key=lambda power: dataset.log_loss(_sharpened(out_of_fold, power)))
    has_signal = _has_signal(dataset, out_of_fold)
    return Teacher(models, power, _sharpened(out_of_fold, power), importances, has_signal)


def _sharpened(probabilities: Numbers, power: float) -> Numbers:
    return np.asarray(probabilities**power / (probabilities**power).sum(axis=0))


def _has_signal(dataset: Dataset, out_of_fold: Numbers) -> bool:
    priors = softmax(dataset.log_priors[:, None])
    gains = (dataset.log_losses(priors) - dataset.log_losses(out_of_fold)) * dataset.weights
    return bool(gains.sum() > 2 * np.sqrt((gains**2).sum()))
