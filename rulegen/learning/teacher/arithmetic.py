"""Holds the arithmetic that the teacher's models share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulegen.model.columns import Numbers

Floats = NDArray[np.floating[Any]]


def fixed_point(values: Floats, bits: int = 16) -> Numbers:
    """Round values to this many binary places.

    Their sums and products are then exact in any order, so the rules do not depend on how many
    threads the machine multiplies with.
    """
    shift = 1.5 * 2.0 ** (52 - bits)  # Beside a number this large, finer places are lost.
    rounded: Numbers = values.astype(float)
    rounded += shift
    rounded -= shift
    return rounded


def exact_product(left: Floats, right: Floats) -> Numbers:
    """Multiply two matrices in fixed point."""
    return fixed_point(left) @ fixed_point(right)


def softmax(scores: Floats) -> Numbers:
    """Turn scores into probabilities, both by [class, row]."""
    powers: Numbers = np.exp(scores - scores.max(axis=0))
    powers /= powers.sum(axis=0)
    return powers
