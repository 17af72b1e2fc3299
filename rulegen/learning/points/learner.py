"""The additive learner finds a few terms whose points add up to log odds or to an amount.

1. Sample the rows, and sort each attribute's values into bins (`data/dataset.py`). A term is a
   threshold, a set of categories, or for an amount a ramp or a product of conditions (`terms.py`).
2. Train the teacher (`teacher/`), and blend its predictions into the targets, which takes noise
   out of them. If that finds nothing, keep the real targets, and charge more for a condition.
3. Search for the terms with the least loss (`search.py`), at a price for each condition and for
   all that would make them harder to defend (`penalty.py`).
4. If some fit the real targets better than the teacher did, search again on those alone.

`scorecard.py` then turns the terms into bands, and `amounts.py` into rounded adjustments.
"""

from dataclasses import replace
from math import log
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.dataset import Dataset, core_size, dataset_of, search_sample
from rulegen.learning.data.examples import Categorical, Examples, LearnerSettings
from rulegen.learning.points.candidates import SearchSpace
from rulegen.learning.points.penalty import Banding, Penalty, Support
from rulegen.learning.points.search import AdditiveModel, AdditiveSearch
from rulegen.learning.points.terms import BinnedAttribute
from rulegen.learning.regression import Objective
from rulegen.learning.teacher.amounts import train_amount_teacher
from rulegen.learning.teacher.ensemble import can_teach, train_teacher
from rulegen.model.columns import Numbers
from rulegen.support.blas import one_blas_thread
from rulegen.support.progress import stage

BANDS = 20  # Unless `max_rules` is given, a scorecard has at most this many bands with points,
CONDITIONS = 30  # and an amount at most this many conditions.
RULE_CONDITIONS = 2  # This is the default for `max_conditions`, for an amount.
LEAST_ROWS = 10  # Unless `min_cases` is given, a rule has this many rows, or an eighth of them,
LEAST_SHARE = 0.02  # and this share of the cases, with both classes counting alike.
DISTILLED_PRICE = 0.5  # A condition has to gain this many nats on the blended targets,
DIRECT_PRICE = 3.0  # or this many on the real ones.
OPTIMISM = 4.0  # A condition is expected to gain this many nats by fitting noise.
TRUST = 0.6  # For classes, the teacher has this share in the blend.
TRUST_POWER = 0.25  # For an amount, it has the share of the variance that it leaves, to this power.


class SearchPath(NamedTuple):
    """Holds the models that the search passed through, of which the last is the best."""

    path: list[AdditiveModel]
    attributes: list[BinnedAttribute]
    objective: Objective  # on the real targets of the sample
    has_signal: bool


@one_blas_thread()
def find_model(
    examples: Examples, settings: LearnerSettings, banding: Banding | None = None
) -> SearchPath:
    """Fit amounts from about 0 to 1 or, with `banding`, the log odds of the second class."""
    sample = search_sample(examples)
    dataset = dataset_of(sample)
    search = _search_for(examples, sample, dataset, settings, banding)
    offsets = 0.0 if sample.offsets is None else sample.offsets
    real = Objective(sample.targets.astype(float), sample.weights, banding is not None, offsets)
    path, has_signal = _best_path(search, real, dataset, core_size(examples))
    return SearchPath(path, search.space.attributes, real, has_signal)


def _best_path(
    search: AdditiveSearch, real: Objective, dataset: Dataset, core: int
) -> tuple[list[AdditiveModel], bool]:
    """Take steps 2 to 4, and also say whether the teacher found any signal."""
    price = DIRECT_PRICE
    with stage(0, 0.5):
        teacher_output = _teacher_predictions(real, dataset, core)
    if teacher_output:
        predictions, out_of_fold = teacher_output
        checked = replace(real, targets=real.targets[:core], weights=real.weights[:core], offsets=0)
        teacher_loss = checked.loss(out_of_fold) / checked.weights.sum()
        # The noisier an amount is, the less its real values have to add.
        noise = min(2 * teacher_loss / _variance(real), 1)
        trust = TRUST if real.is_logistic else noise**TRUST_POWER
        blended = replace(real, targets=trust * predictions + (1 - trust) * real.targets)
        # The more of an amount's real values is in the blend, the more noise there is to fit.
        least_price = DISTILLED_PRICE + (0 if real.is_logistic else (1 - trust) * DIRECT_PRICE / 4)
        with stage(0.5, 0.9):
            path = search.run(_in_nats(blended, 2 * teacher_loss), least_price)
        optimism = OPTIMISM * (1 if real.is_logistic else 2 * teacher_loss)
        expected = [real.loss(model.totals) + optimism * model.conditions for model in path]
        is_better = min(expected) < teacher_loss * real.weights.sum()
    if not teacher_output or min(expected) == expected[0]:
        # The best of many candidates gains about the log of their number by chance.
        price += log(sum(dataset.bins.sizes))
        with stage(0.5, 0.9):
            path = search.run(_in_nats(real, _variance(real)), price)
        is_better = bool(path[-1].terms) and not real.is_logistic
    if is_better:
        noise = 2 * real.loss(path[-1].totals) / real.weights.sum()
        with stage(0.9, 1):
            path = search.run(_in_nats(real, noise), price)
    return path, teacher_output is not None


def _teacher_predictions(
    real: Objective, dataset: Dataset, core: int
) -> tuple[Numbers, Numbers] | None:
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
    banding: Banding | None,
) -> AdditiveSearch:
    """Set out which terms may be chosen, and how many."""
    constraints, most_rules = settings.constraints, settings.max_rules
    least_rows = min(LEAST_ROWS, sample.weights.sum() / 8)
    attributes = [
        BinnedAttribute(index, attribute, dataset.bins, sample.weights, least_rows)
        for index, attribute in enumerate(sample.attributes)
    ]
    names = [attribute.name for attribute in sample.attributes]
    directions = np.array([constraints.direction(name) for name in names])
    if constraints.min_cases:
        support = Support(examples, examples.weights[None] / constraints.min_cases)
    else:
        support = _default_support(sample, least_rows)
    if banding:
        first, second = constraints.heights(sample.classes)
        # Bands in two forms of one attribute would overlap. Sets can do all that ranges can.
        forms = {name: index for index, name in reversed(list(enumerate(names)))}
        forms |= {a.name: i for i, a in enumerate(sample.attributes) if isinstance(a, Categorical)}
        untested = [index for index, name in enumerate(names) if forms[name] != index]
        directions *= 1 if second > first else -1
        space = SearchSpace(attributes, directions, support, 1, has_ramps=False, untested=untested)
    else:
        most_factors = settings.max_conditions or RULE_CONDITIONS
        space = SearchSpace(attributes, directions, support, most_factors, has_ramps=True)
    excess = sample.weights * (sample.targets - np.average(sample.targets, weights=sample.weights))
    penalty = Penalty(attributes, space.histograms(excess), support, banding)
    room = most_rules or (BANDS if banding else CONDITIONS)
    return AdditiveSearch(
        space, penalty, room, counts_conditions=not most_rules, floor=sample.floor
    )


def _default_support(sample: Examples, least_rows: float) -> Support:
    """Let a rule be smaller where the rarer class is, or where the amounts are large."""
    shares = sample.targets.clip(0, 1)
    sides = np.array([1 - shares, shares]) * sample.weights
    balanced = (sides / sides.sum(axis=1, keepdims=True).clip(min=1e-300)).mean(axis=0)
    return Support(sample, np.array([sample.weights / least_rows, balanced / LEAST_SHARE]))
