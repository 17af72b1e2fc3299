"""Makes synthetic rows that resemble the real ones, and has the teacher label them."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from rulegen.learning.data.bins import MISSING, Bins, Codes
from rulegen.learning.data.dataset import Dataset
from rulegen.learning.teacher.ensemble import Teacher
from rulegen.learning.teacher.network import CACHED_ROWS, FeatureEncoder
from rulegen.model.columns import Indices, Numbers
from rulegen.support.blas import one_blas_thread
from rulegen.support.parallel import slices

SYNTHETIC_ROWS = 20_000
MOST_COPIES = 30  # Each real row is the parent of at most this many synthetic ones.
NEIGHBOURS = 10  # A row is mixed with a partner, which is one of this many near neighbours.
NEIGHBOUR_POOL = 4000  # Neighbours are sought among this many rows.
FROM_PARTNER, FROM_ANY_ROW = 0.5, 0.02  # These shares of the cells are not the parent's own.
INTERPOLATION = 0.7  # Numbers move this far towards a point between parent and partner.
JITTER = 0.02  # The noise added to a number has this standard deviation, as a share of its bins.


@one_blas_thread()
def distillation_set(
    dataset: Dataset, teacher: Teacher, random: Generator, own_share: float
) -> Dataset:
    """Give the real rows and then synthetic ones, with the teacher's probabilities as targets.

    The real rows' own classes keep up to `own_share` of the weight, for detail the teacher lacks.
    """
    wanted = SYNTHETIC_ROWS * np.clip(len(dataset.targets) / 4, 1, 3)  # more for many classes
    copies = min(round(wanted / len(dataset)), MOST_COPIES)
    parents = np.tile(np.arange(len(dataset)), copies)
    neighbours = _neighbours(dataset.bins, teacher.importances) if copies else parents[None]
    partners = neighbours[random.integers(len(neighbours), size=len(parents)), parents]
    blend = random.random(len(parents))

    columns = []
    for attribute, codes in enumerate(dataset.bins.codes):
        own, partner, draws = codes[parents], codes[partners], random.random(len(parents))
        cells = np.where(draws < FROM_PARTNER, partner, own)
        if dataset.bins.is_ordered(attribute):
            # Drawing all of a row's numbers to one point between the two keeps their correlations.
            between = blend * own + (1 - blend) * partner
            pull = INTERPOLATION * ((own != MISSING) & (partner != MISSING))
            cells = _jittered(cells, cells + pull * (between - cells), codes, random)
        from_any_row = (draws < FROM_ANY_ROW).nonzero()[0]
        cells[from_any_row] = random.choice(codes, len(from_any_row))
        columns.append(np.concatenate((codes, cells)))
    bins = replace(dataset.bins, codes=np.array(columns))
    weights = np.tile(dataset.weights, copies + 1) / (copies + 1)
    probabilities = teacher.probabilities(bins.codes)
    real = probabilities[:, : len(dataset)]
    real += min(1.0, own_share * (copies + 1)) * (dataset.targets - real)
    return Dataset(bins, probabilities, weights)


def _jittered(cells: Codes, places: Numbers, real: Codes, random: Generator) -> Codes:
    """Pick bins near the places. A blank stays, as does a value that many rows share, such as 0."""
    counts = np.bincount(real)
    exact = counts > len(real) / 8
    exact[MISSING] = True
    last = max(len(counts) - 1, 1)
    moved = np.rint(random.normal(places, JITTER * last)).clip(1, last)
    return np.where(exact[cells], cells, moved.astype(cells.dtype))


def _neighbours(bins: Bins, importances: Numbers) -> Indices:
    """Find each row's nearest row in each of a few slices of the table, by [neighbour, row]."""
    encoder = FeatureEncoder(bins)
    points = encoder(bins.codes) * importances[encoder.attributes, None].astype(np.float32) ** 0.5
    points = np.rint(points * 32)  # whole numbers, for the reason given at `fixed_point`
    count = min(points.shape[1], NEIGHBOUR_POOL)
    # With one more feature, a product is greatest for the nearest row: a·b - b·b / 2.
    rows = np.vstack((points, np.ones_like(points[0]))).T.copy()
    others = np.vstack((points, (points**2).sum(axis=0) / -2))
    nearest = np.empty((min(NEIGHBOURS, count), len(rows)), np.intp)
    for found, pool in zip(nearest, np.array_split(np.arange(count), len(nearest)), strict=True):
        pooled = others.take(pool, axis=1)
        for part in slices(len(rows), CACHED_ROWS):
            found[part] = pool.take((rows[part] @ pooled).argmax(axis=1))
    return nearest
