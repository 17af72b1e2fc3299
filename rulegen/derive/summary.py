"""Summarises a `pca` or `grade` block as it is written, hand edits included.

`inputs` holds the book's inputs under their declared names, as `Evaluation.inputs` does. Metrics
that need data are None without it, and when it has too few rows without a blank.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulegen.derive.moments import moments_of
from rulegen.derive.rounding import to_ten_digits
from rulegen.derive.values import Graded, apply_grade, numbers_of
from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, Numbers
from rulegen.model.statements import Grade, NamedVector, Pca
from rulegen.support.blas import one_blas_thread
from rulegen.support.parallel import slices

# A row is borderline when its grade's membership is below this.
CLEAR_MEMBERSHIP = 0.6
_CLARITY_BINS = 10
_BLOCK_ROWS = 32768
# An input pulls a component when it counts this much beside the one that counts most.
_PULL = 0.4


@dataclass(frozen=True)
class PcaSummary:
    """Describes a `pca` block. Each matrix is by component, and then by input."""

    inputs: tuple[str, ...]
    components: tuple[str, ...]
    weights: Numbers
    rows: int = 0
    variances: Numbers | None = None
    shares: Numbers | None = None  # of the inputs' total variance, after scaling
    loadings: Numbers | None = None  # correlations of component and input


@dataclass(frozen=True)
class GradeSummary:
    """Describes a `grade` block. Matrices have a row for each grade and a column for each input."""

    inputs: tuple[str, ...]
    grades: tuple[str, ...]
    centres: Numbers
    profiles: Numbers  # each centre less the centres' mean, over `scale`
    rows: int = 0
    sizes: tuple[int, ...] | None = None
    partition_coefficient: float | None = None  # 1 is crisp, and 1 / grades says nothing
    clarity: tuple[int, ...] | None = None  # rows by their grade's membership, in tenths from 0
    borderline: int | None = None


@one_blas_thread()
def summarise_pca(
    book: RuleBook, pca: Pca, inputs: Mapping[str, Column] | None = None
) -> PcaSummary:
    weights = matrix_of(pca.components)
    names = tuple(row.name for row in pca.components)
    summary = PcaSummary(tuple(map(str, pca.inputs)), names, weights)
    if inputs is None:
        return summary
    moments, scale = moments_of(numbers_of(book, pca.inputs, inputs)), scale_of(pca)
    covariance = moments.covariance / np.outer(scale, scale)
    if not 0 < covariance.trace() < np.inf:
        return summary
    shared = weights @ covariance
    variances = (shared * weights).sum(axis=1).clip(min=0)
    spreads = np.sqrt(np.outer(variances, covariance.diagonal()))
    loadings = np.divide(shared, spreads, out=np.zeros_like(shared), where=spreads > 0)
    shares = variances / covariance.trace()
    return replace(
        summary, rows=moments.rows, variances=variances, shares=shares, loadings=loadings
    )


def summarise_grade(
    book: RuleBook, grade: Grade, inputs: Mapping[str, Column] | None = None
) -> GradeSummary:
    if inputs is None:
        return grade_totals(grade)
    return grade_totals(grade, apply_grade(grade, numbers_of(book, grade.inputs, inputs)))


def grade_totals(grade: Grade, graded: Graded | None = None) -> GradeSummary:
    centres = matrix_of(grade.centres)
    profiles = (centres - centres.mean(axis=0)) / scale_of(grade)
    names = tuple(row.name for row in grade.centres)
    summary = GradeSummary(tuple(map(str, grade.inputs)), names, centres, profiles)
    if graded is None or graded.positions.max(initial=-1) < 0:
        return summary
    sizes = tuple(int(np.count_nonzero(graded.positions == at)) for at in range(len(names)))
    squares, borderline, clarity = 0.0, 0, np.zeros(_CLARITY_BINS, dtype=int)
    for rows in slices(len(graded.positions), _BLOCK_ROWS):
        block, is_graded = graded.memberships[:, rows], graded.positions[rows] >= 0
        block = block if is_graded.all() else block[:, is_graded]
        strongest = block.max(axis=0)
        squares += np.einsum("ij,ij", block, block)
        borderline += int(np.count_nonzero(strongest < CLEAR_MEMBERSHIP))
        tenths = np.minimum(strongest * _CLARITY_BINS, _CLARITY_BINS - 1).astype(np.intp)
        clarity += np.bincount(tenths, minlength=_CLARITY_BINS)
    return replace(
        summary,
        rows=sum(sizes),
        sizes=sizes,
        partition_coefficient=to_ten_digits(squares / sum(sizes)),
        clarity=tuple(clarity.tolist()),
        borderline=borderline,
    )


def pulls(inputs: Sequence[str], weights: Numbers) -> tuple[list[str], list[str]]:
    """Name the inputs that raise a component most, and those that lower it, strongest first."""
    sizes = np.abs(weights)
    strong = [at for at in np.argsort(-sizes, kind="stable") if sizes[at] >= _PULL * sizes.max()]
    up = [inputs[at] for at in strong if weights[at] > 0]
    return up, [inputs[at] for at in strong if weights[at] < 0]


def matrix_of(rows: Sequence[NamedVector]) -> Numbers:
    return np.array([row.numbers for row in rows], dtype=float)


def scale_of(block: Pca | Grade) -> Numbers:
    return np.array(block.scale or [1.0] * len(block.inputs), dtype=float)
