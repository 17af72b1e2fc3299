"""Restates the constraints as arrays over the attributes, labels and rows of a search."""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from rulegen.learning.data.constraints import Constraints
from rulegen.learning.data.dataset import CORE_ROWS, Dataset
from rulegen.learning.data.examples import Examples
from rulegen.model.columns import Indices, Numbers


@dataclass(frozen=True)
class SearchConstraints:
    """Holds the monotone directions and the least size that a search's rules must keep to."""

    directions: Indices  # by attribute
    heights: Indices  # by label
    min_share: float  # the least share of the weight that a rule may decide
    weights: Numbers  # by row; a synthetic row has none, since it is no case

    @staticmethod
    def of(constraints: Constraints, examples: Examples, dataset: Dataset) -> "SearchConstraints":
        directions = [constraints.direction(each.name) for each in examples.attributes]
        # The last bits of a sum depend on the order of the rows.
        share = constraints.min_cases / float(np.float32(examples.weights.sum()))
        if len(examples.labels) > CORE_ROWS:  # A rule has to be as large outside the sample.
            share += sqrt(share / CORE_ROWS)
        heights = constraints.heights(examples.classes)
        return SearchConstraints(np.array(directions), np.array(heights), share, dataset.weights)

    @property
    def min_weight(self) -> float:
        return self.min_share * float(self.weights.sum()) * (1 - 1e-6)

    def on(self, real: Dataset, rows: int) -> "SearchConstraints":
        """Apply the same constraints to a number of other rows, of which the `real` come first."""
        return replace(self, weights=np.pad(real.weights, (0, rows - len(real))))
