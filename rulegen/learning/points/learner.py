"""The additive learner finds a few terms whose points add up to log odds or to an amount.

1. Sample the rows, and sort each attribute's values into bins (`data/dataset.py`). A term is a
   threshold, a set of categories, or for an amount a ramp or a product of conditions (`terms.py`).
2. Train the teacher (`teacher/`), and blend its predictions into the targets, which takes noise
   out of them. If it finds nothing, skip to step 4, and charge more for a condition.
3. Search for the terms with the least loss, at a price for each condition (`search.py`), each
   threshold that is not round and each change of direction (`penalty.py`).
4. If they fit the real targets better than the teacher did, search again on those alone.

`scorecard.py` then turns the terms into bands, and `amounts.py` into rounded adjustments.
"""

from collections.abc import Collection
from dataclasses import replace
from math import inf, log
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.dataset import Dataset, core_size, dataset_of
from rulegen.learning.data.examples import Examples, LearnerSettings
from rulegen.learning.data.sampling import draw_sample, shuffled
from rulegen.learning.points.candidates import SearchSpace
from rulegen.learning.points.penalty import BAND_CONDITIONS, Penalty, Support
from rulegen.learning.points.regression import Objective
from rulegen.learning.points.search import AdditiveModel, AdditiveSearch
from rulegen.learning.points.terms import BinnedAttribute
from rulegen.learning.teacher.amounts import train_amount_teacher
from rulegen.learning.teacher.ensemble import can_teach, train_teacher
from rulegen.model.columns import Numbers
from rulegen.support.blas import one_blas_thread
from rulegen.support.progress import Advance, progress

BANDS = 20  # Unless `max_rules` is given, a scorecard has at most this many bands with points,
CONDITIONS = 30  # and an amount at most this many conditions.
RULE_CONDITIONS = 2  # This is the default for `max_conditions`, for an amount.
LEAST_ROWS = 10  # Unless `min_cases` is given, a rule has this many rows, or an eighth of them,
LEAST_SHARE = 0.02  # and this share of the cases, with both classes counting alike.
DISTILLED_PRICE = 0.5  # A condition has to gain this many nats on the blended targets,
DIRECT_PRICE = 3.0  # or this many on the real ones.
OPTIMISM = 2.5  # A condition is expected to gain this many nats by fitting noise.
RIDGE = 1.0
TRUST = 0.6  # For classes, the teacher has this share in the blend.
POWER = 0.25


class Found(NamedTuple):
    """Holds the models that the search passed through, of which the last is the best."""

    path: list[AdditiveModel]
    attributes: list[BinnedAttribute]
    objective: Objective  # on the real targets of the sample
    has_signal: bool


@one_blas_thread()
def find_model(
    examples: Examples,
    settings: LearnerSettings,
    direction: int = 1,
    untested: Collection[int] = (),
) -> Found:
    """Fit the log odds of the examples' second class, or their amounts, which must be about 0 to 1.

    `direction` is -1 if a higher total is a lower outcome. No term is on the `untested` attributes.
    """
    sample = draw_sample(examples, shuffled(examples), 3 * core_size(examples))
    dataset = dataset_of(sample)
    search = _search_for(examples, sample, dataset, settings, direction, untested)
    targets = sample.targets.astype(float)
    offsets = 0.0 if sample.offsets is None else sample.offsets
    real = Objective(targets, sample.weights, sample.amounts is None, offsets, RIDGE)
    with progress("Learning the points") as advance:
        advance(None)
        path, has_signal = _best_path(search, real, dataset, core_size(examples), advance)
    return Found(path, search.space.attributes, real, has_signal)


def _best_path(
    search: AdditiveSearch, real: Objective, dataset: Dataset, core: int, advance: Advance
) -> tuple[list[AdditiveModel], bool]:
    taught = _taught(real, dataset, core)
    if taught is None:
        # The best of many candidates gains about the log of their number by chance.
        price = DIRECT_PRICE + log(sum(dataset.bins.sizes))
        path = search.run(_in_nats(real, _variance(real)), price, advance)
        is_better = bool(path[-1].terms) and not real.is_logistic
    else:
        predictions, out_of_fold = taught
        checked = replace(real, targets=real.targets[:core], weights=real.weights[:core], offsets=0)
        teacher_loss = checked.loss(out_of_fold) / checked.weights.sum()
        # The noisier an amount is, the less its real values have to add.
        trust = TRUST if real.is_logistic else min(2 * teacher_loss / _variance(real), 1) ** POWER
        blended = replace(real, targets=trust * predictions + (1 - trust) * real.targets)
        path = search.run(_in_nats(blended, 2 * teacher_loss), DISTILLED_PRICE, advance)
        optimism = OPTIMISM * path[-1].conditions * (1 if real.is_logistic else 2 * teacher_loss)
        is_better = real.loss(path[-1].totals) + optimism < teacher_loss * real.weights.sum()
        price = DIRECT_PRICE
    if is_better:
        noise = 2 * real.loss(path[-1].totals) / real.weights.sum()
        path = search.run(_in_nats(real, noise), price, advance)
    return path, taught is not None


def _taught(real: Objective, dataset: Dataset, core: int) -> tuple[Numbers, Numbers] | None:
    """Give the teacher's predictions, and its out-of-fold totals for the core, if it has signal."""
    random, codes = np.random.default_rng(0), dataset.bins.codes
    if not can_teach(dataset) or not np.ptp(real.targets[:core]):
        return None
    if not real.is_logistic:
        amounts = train_amount_teacher(dataset[:core], real.targets[:core], random)
        return (amounts.amounts(codes), amounts.out_of_fold) if amounts.has_signal else None
    teacher = train_teacher(dataset[:core], random)
    no, yes = np.log(teacher.out_of_fold + 1e-4)
    return (teacher.probabilities(codes)[1], yes - no) if teacher.has_signal else None


def _in_nats(objective: Objective, noise: float) -> Objective:
    """Scale a squared error by the variance of the noise, so that it is a log loss too."""
    if objective.is_logistic:
        return objective
    variance = _variance(objective)
    weights = objective.weights / max(noise, 1e-4 * variance)
    return replace(objective, weights=weights, ridge=objective.ridge / variance)


def _variance(objective: Objective) -> float:
    mean = np.average(objective.targets, weights=objective.weights)
    return float(np.average((objective.targets - mean) ** 2, weights=objective.weights)) or 1.0


def _search_for(
    examples: Examples,
    sample: Examples,
    dataset: Dataset,
    settings: LearnerSettings,
    direction: int,
    untested: Collection[int],
) -> AdditiveSearch:
    least_rows = min(LEAST_ROWS, sample.weights.sum() / 8)
    attributes = [
        BinnedAttribute(index, attribute, dataset.bins, sample.weights, least_rows)
        for index, attribute in enumerate(sample.attributes)
    ]
    directions = [direction * settings.constraints.direction(a.name) for a in sample.attributes]
    if min_cases := settings.constraints.min_cases:
        support = Support(examples, examples.weights[None] / min_cases)
    else:
        shares = sample.targets.clip(0, 1)
        sides = np.array([1 - shares, shares]) * sample.weights
        balanced = (sides / sides.sum(axis=1, keepdims=True).clip(min=1e-300)).mean(axis=0)
        support = Support(sample, np.array([sample.weights / least_rows, balanced / LEAST_SHARE]))
    excess = sample.weights * (sample.targets - np.average(sample.targets, weights=sample.weights))
    most_rules, most_conditions = settings.max_rules, settings.max_conditions
    if sample.amounts is None:
        space = SearchSpace(attributes, directions, support, 1, False, untested)
        penalty = Penalty(
            attributes, space.histograms(excess), support, most_conditions or BAND_CONDITIONS
        )
        return AdditiveSearch(space, penalty, most_rules or BANDS, False, -inf)
    space = SearchSpace(attributes, directions, support, most_conditions or RULE_CONDITIONS, True)
    penalty = Penalty(attributes, space.histograms(excess), support, None)
    return AdditiveSearch(space, penalty, most_rules or CONDITIONS, not most_rules, sample.floor)
