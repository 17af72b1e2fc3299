"""Rotates components by varimax, so that each input loads mostly on one of them."""

import numpy as np

from rulegen.model.columns import Indices, Numbers

_MOST_SWEEPS = 300
_TOLERANCE = 1e-10  # an angle in radians, and a share of the criterion


def varimax(loadings: Numbers) -> Numbers:
    """Find the orthogonal matrix that rotates `loadings`, which has a row for each component.

    As Kaiser does, it gives each input the same length first, and rotates them in pairs.
    The rotated components come largest first, each with its largest loading positive.
    """
    lengths = np.linalg.norm(loadings, axis=0)
    is_held = lengths > _TOLERANCE * lengths.max()
    rotated, rotation = loadings[:, is_held] / lengths[is_held], np.eye(len(loadings))
    rounds = _rounds(len(loadings))
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for first, second in rounds:
            angles = _best_angles(rotated[first], rotated[second])
            for matrix in (rotated, rotation):
                pairs = (matrix[first] + 1j * matrix[second]) * np.exp(-1j * angles)[:, None]
                matrix[first], matrix[second] = pairs.real, pairs.imag
            largest = np.abs(angles).max(initial=largest)
        if largest < _TOLERANCE:
            break
    # Rounding keeps the last bits, which vary with the order of the rows, from breaking ties.
    result = np.round(rotation @ loadings / lengths.max(), 8)
    leading = np.abs(result).argmax(axis=1)
    signs = np.sign(result[np.arange(len(result)), leading])
    order = np.lexsort((leading, -np.round((result**2).sum(axis=1), 6)))
    return np.asarray((rotation * signs[:, None])[order])


def _rounds(count: int) -> list[tuple[Indices, Indices]]:
    """Group all pairs of components into rounds, in each of which no component comes twice."""
    first, second = np.triu_indices(count, 1)
    rounds = (first + second) % count
    return [(first[rounds == at], second[rounds == at]) for at in range(count)]


def _best_angles(first: Numbers, second: Numbers) -> Numbers:
    """Give the angle in each pair's plane that makes the pair's squared loadings vary most."""
    squares = (first + 1j * second) ** 2
    spreads = (squares**2).mean(axis=1) - squares.mean(axis=1) ** 2
    return np.where(np.abs(spreads) > _TOLERANCE, np.angle(spreads) / 4, 0.0)
