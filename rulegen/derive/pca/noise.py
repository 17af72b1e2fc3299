"""Counts the components that stand above noise, by Horn's parallel analysis."""

import numpy as np

from rulegen.model.columns import Numbers

_PERCENTILE = 95
_TRIALS = 100
# The eigenvalues of wide random tables vary less, and take longer, so fewer trials do.
_FEWEST_TRIALS, _WORK = 3, 10**8


def above_noise(correlations: Numbers, rows: int | None) -> int:
    """Count the leading eigenvalues that are larger than those of unrelated columns.

    An unknown number of `rows` is taken to be large, and noise is then an eigenvalue of 1.
    """
    eigenvalues = np.linalg.eigvalsh(correlations)[::-1]
    noise = 1.0 if rows is None else _noise(len(correlations), rows)
    return int(np.logical_and.accumulate(eigenvalues > noise + 1e-9).sum())


def _noise(inputs: int, rows: int) -> Numbers:
    """Give a high percentile of each eigenvalue of the correlations of independent normals."""
    random, rank = np.random.RandomState(0), min(rows - 1, inputs)
    spectra = []
    for _ in range(max(_FEWEST_TRIALS, min(_TRIALS, _WORK // inputs**3))):
        # Bartlett's decomposition draws the table's triangular factor, and so needs no rows.
        factor = np.triu(random.standard_normal((rank, inputs)))
        np.fill_diagonal(factor, np.sqrt(random.chisquare(rows - 1 - np.arange(rank))))
        factor /= np.linalg.norm(factor, axis=0)
        spectra.append(np.linalg.eigvalsh(factor.T @ factor)[::-1])
    return np.asarray(np.percentile(spectra, _PERCENTILE, axis=0))
