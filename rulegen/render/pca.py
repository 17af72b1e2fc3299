"""Puts principal components into text and JSON."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from rulegen.derive.pca.components import ComponentStatistics
from rulegen.model.columns import Numbers
from rulegen.support.formatting import (
    counted,
    decimal,
    figure,
    paragraphs,
    percent,
    table,
)

WELL_HELD = 0.75
_DROPPED_SHOWN = 20
_Rules = TypeVar("_Rules")


@dataclass(frozen=True, repr=False, eq=False)
class ComponentsView(ComponentStatistics, Generic[_Rules]):
    """Prints as the tables of `pca`. `rules` is the file with the block."""

    rules: _Rules

    def to_dict(self) -> dict[str, Any]:
        fields = {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in vars(self).items()}
        return fields | {"rules": str(self.rules)}

    def __repr__(self) -> str:
        matrix = "correlation" if self.scaled else "covariance"
        rows = "" if self.rows is None else f" over {counted(self.rows, 'row')}"
        kept = len(self.components)
        return paragraphs(
            f"The {matrix} matrix of {counted(len(self.inputs), 'input')}{rows}: "
            f"{counted(kept, 'component')} kept, "
            f"with {percent(self.cumulative[kept - 1])} of the variance.",
            _eigenvalues(self),
            _rotated(self) if self.rotated else "",
            table(["vectors", *self.components], _by_input(self, self.vectors)),
            _loadings(self),
            "\n".join(self.meanings()),
        )


def _eigenvalues(figures: ComponentStatistics) -> str:
    kept, size = len(figures.components), len(figures.eigenvalues)
    own = [str(number + 1) for number in range(kept)] if figures.rotated else figures.components
    names = [*own, *(f"({number + 1})" for number in range(kept, size))]
    columns = zip(names, figures.eigenvalues, figures.shares, figures.cumulative, strict=True)
    lines = [[name, figure(value), *map(percent, shares)] for name, value, *shares in columns]
    if size > kept + _DROPPED_SHOWN + 1:
        lines[kept + _DROPPED_SHOWN :] = [[f"{size - kept - _DROPPED_SHOWN:,} more", "", "", ""]]
    return table(["component", "eigenvalue", "share", "cumulative"], lines)


def _rotated(figures: ComponentStatistics) -> str:
    shares = figures.variances / figures.eigenvalues.sum()
    columns = zip(figures.components, figures.variances, shares, shares.cumsum(), strict=True)
    lines = [[name, figure(value), *map(percent, held)] for name, value, *held in columns]
    return table(["rotated", "variance", "share", "cumulative"], lines)


def _loadings(figures: ComponentStatistics) -> str:
    lines = [
        [*line, decimal(held, 3), "*" if held > WELL_HELD else ""]
        for line, held in zip(
            _by_input(figures, figures.loadings), figures.communalities, strict=True
        )
    ]
    key = f"* above {WELL_HELD}: the components kept hold most of this input's variance"
    return f"{table(['loadings', *figures.components, 'communality', ''], lines)}\n{key}"


def _by_input(figures: ComponentStatistics, matrix: Numbers) -> list[list[str]]:
    """Give a line for each input. Three decimals suit correlations, but not covariances."""
    return [
        [input, *(decimal(n, 3) if figures.scaled else figure(n) for n in numbers)]
        for input, numbers in zip(figures.inputs, matrix.T, strict=True)
    ]
