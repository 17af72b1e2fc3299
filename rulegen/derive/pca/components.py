"""Finds principal components: eigenvectors of a correlation or covariance matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulegen.derive.moments import Moments
from rulegen.derive.pca.rotation import varimax
from rulegen.derive.rounding import round_to_scale, to_ten_digits
from rulegen.derive.summary import matrix_of, pulls
from rulegen.model.columns import Numbers
from rulegen.model.expressions import Name
from rulegen.model.statements import NamedVector, Pca
from rulegen.support.formatting import listing, visible

# Figures this close, as a share of their size, differ only by rounding.
_TIE = 1e-9
# An eigenvalue this small, relative to its inputs' variance, counts as zero.
_NEGLIGIBLE = 1e-12


class Spectrum(NamedTuple):
    """A spectrum has eigenvalues from the largest down, and a row of `vectors` for each."""

    eigenvalues: Numbers
    vectors: Numbers
    deviations: Numbers  # These are the inputs' standard deviations, in the matrix's units.

    @property
    def rank(self) -> int:
        """The rank is the number of components whose variance is not zero."""
        return int(np.count_nonzero(self.eigenvalues))

    def enough_for(self, share: float) -> int:
        """Return the least number of components that hold this share of the variance."""
        if share == 1:
            return self.rank
        held = self.eigenvalues.cumsum() / self.eigenvalues.sum()
        return int(np.argmax(held >= share - _TIE)) + 1


class Components(NamedTuple):
    """Holds the components that are kept, each with a row of `weights` and a variance."""

    weights: Numbers
    variances: Numbers
    rotation: Numbers | None = None  # the matrix that takes unrotated loadings to rotated ones


@dataclass(frozen=True, eq=False)
class ComponentStatistics:
    """These describe a fit. Matrices have a row per kept component and a column per input."""

    inputs: tuple[str, ...]
    components: tuple[str, ...]
    rows: int | None  # This is None if a matrix was given in place of a table.
    scaled: bool
    eigenvalues: Numbers  # These include the components that were not kept.
    shares: Numbers
    cumulative: Numbers
    rotated: bool
    variances: Numbers  # These are the kept components' eigenvalues, unless they were rotated.
    vectors: Numbers  # These are the weights as the rule file has them.
    loadings: Numbers
    communalities: Numbers  # Each is the share of an input's variance that the components hold.

    def meanings(self) -> list[str]:
        """Say of each component which inputs it rises and falls with, strongest first."""
        lines, sizes = [], np.abs(self.loadings)
        # After a rotation, an input is named only where it loads most, or is the strongest.
        is_named = (sizes == sizes.max(axis=0)) | (sizes == sizes.max(axis=1, keepdims=True))
        named = self.loadings * is_named if self.rotated else self.loadings
        for name, loadings in zip(self.components, named, strict=True):
            up, down = pulls(self.inputs, loadings)
            falls = f"; falls with {listing(down)}" if down else ""
            lines.append(visible(f"{name} rises with {listing(up)}{falls}"))
        return lines


def correlations_of(moments: Moments) -> Numbers:
    correlations = moments.covariance / np.outer(moments.deviations, moments.deviations)
    np.fill_diagonal(correlations, 1)
    return correlations


def decompose(matrix: Numbers) -> Spectrum:
    """Eigendecompose a matrix, choosing signs and the bases of tied eigenvalues repeatably."""
    deviations = np.sqrt(matrix.diagonal())
    # With the widest inputs first, the solver keeps the digits of much narrower ones.
    order = np.argsort(-deviations, kind="stable")
    ascending, columns = np.linalg.eigh(matrix[np.ix_(order, order)])
    eigenvalues, vectors = ascending[::-1].copy(), columns.T[::-1][:, np.argsort(order)]
    is_zero = eigenvalues <= _NEGLIGIBLE * (np.abs(vectors) @ deviations) ** 2
    eigenvalues[np.logical_or.accumulate(is_zero)] = 0
    varying = eigenvalues[eigenvalues > 0]
    steps = np.flatnonzero(varying[1:] < varying[:-1] * (1 - _TIE)) + 1
    for tied in np.split(np.arange(len(varying)), steps):
        vectors[tied] = _canonical_basis(vectors[tied])
    return Spectrum(eigenvalues, vectors, deviations)


def first_components(spectrum: Spectrum, count: int, rotate: bool) -> Components:
    """Keep the first components. Rotated ones stay uncorrelated, and hold as much between them."""
    vectors, eigenvalues = spectrum.vectors[:count], spectrum.eigenvalues[:count]
    if not rotate:
        return Components(vectors, eigenvalues)
    spreads = np.sqrt(eigenvalues)[:, None]
    rotation = varimax(vectors * spreads)
    variances = rotation**2 @ eigenvalues
    return Components(
        np.sqrt(variances)[:, None] * rotation @ (vectors / spreads), variances, rotation
    )


def write_pca(
    inputs: Sequence[Name],
    names: Sequence[str],
    spectrum: Spectrum,
    components: Components,
    means: Numbers | None,
    scale: Numbers | None,
) -> Pca:
    """Make a `pca` block of the components, with more digits for those that vary less."""
    spreads = np.sqrt(components.variances)
    # A weight matters both to its component's value and to its input's loading.
    ratios = spreads[:, None] / spectrum.deviations
    weight_units = np.minimum(ratios, 1 / ratios).clip(max=0.1)
    weights = map(round_to_scale, components.weights, weight_units)
    rows = tuple(map(NamedVector, names, weights))
    units = np.minimum(spectrum.deviations, spreads[-1]) * (1 if scale is None else scale)
    return Pca(
        tuple(inputs),
        rows,
        center=None if means is None else round_to_scale(means, units),
        scale=None if scale is None else round_to_scale(scale, units),
    )


def statistics_of(
    block: Pca, spectrum: Spectrum, components: Components, rows: int | None
) -> ComponentStatistics:
    eigenvalues, vectors = spectrum.eigenvalues, matrix_of(block.components)
    spreads = np.sqrt(eigenvalues[: len(vectors), None])
    loadings = vectors * spreads
    if components.rotation is not None:
        loadings = components.rotation @ (spectrum.vectors[: len(vectors)] * spreads)
    communalities = ((loadings / spectrum.deviations) ** 2).sum(axis=0)
    rounded = np.vectorize(to_ten_digits)
    return ComponentStatistics(
        inputs=tuple(map(str, block.inputs)),
        components=tuple(row.name for row in block.components),
        rows=rows,
        scaled=rows is None or block.scale is not None,
        eigenvalues=rounded(eigenvalues),
        shares=rounded(eigenvalues / eigenvalues.sum()),
        cumulative=rounded(eigenvalues.cumsum() / eigenvalues.sum()),
        rotated=components.rotation is not None,
        variances=rounded(components.variances),
        vectors=vectors,
        loadings=rounded(loadings),
        communalities=rounded(communalities.clip(max=1)),
    )


def _canonical_basis(vectors: Numbers) -> Numbers:
    """Rotate one eigenvalue's vectors so that each loads most, and positively, on one input.

    For a lone vector this only fixes the sign. On a tie the earlier input wins.
    """
    rest, basis = vectors.copy(), []
    for _ in vectors:
        norms = np.linalg.norm(rest, axis=0)
        leading = np.argmax(norms >= norms.max() * (1 - _TIE))
        direction = rest[:, leading] / norms[leading]
        basis.append(direction @ rest)
        rest -= np.outer(direction, basis[-1])
    return np.array(basis)
