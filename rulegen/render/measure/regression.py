"""Puts the figures of a decision that estimates an amount into text and JSON."""

from collections.abc import Iterator
from typing import Any

from rulegen.metrics.figures.regression import Regression
from rulegen.support.formatting import decimal, quantity


def regression_lines(figures: Regression) -> Iterator[tuple[str, str, str]]:
    """Give each headline figure's name, its value, and what it is to be compared with."""
    yield "R²", decimal(figures.r2, 3), "always guessing the mean gives 0"
    baseline = f"always guessing the mean gives {quantity(figures.baseline_error)}"
    yield "mean absolute error", quantity(figures.mean_absolute_error), baseline
    labels = f"the labels' mean is {quantity(figures.mean_label)}"
    yield "mean outcome", quantity(figures.mean_outcome), labels


def regression_json(figures: Regression | None) -> dict[str, Any]:
    """Give every figure by its name, as null if the decision has none."""
    return figures._asdict() if figures else dict.fromkeys(Regression._fields)
