"""Works out what a version of the rules does on the rows that suggestions are judged on."""

from collections.abc import Mapping
from typing import NamedTuple

from rulegen.advice.cases import DecidedCases
from rulegen.metrics.decision import Metrics
from rulegen.metrics.measure import measure_rows
from rulegen.metrics.rows import Rows
from rulegen.model.types import Value


class RuleFigures(NamedTuple):
    """Gives one rule's cases and their rate, and the whole decision's `figures` by name.

    `headline` is the one of those figures that the suggestion names.
    """

    cases: float
    rate: float | None
    headline: float | None
    figures: Mapping[str, float]


class JudgedRules:
    """Holds one version of a decision, with its cases and metrics on some rows."""

    def __init__(self, cases: DecidedCases, rows: Rows) -> None:
        self.cases = cases
        self.metrics: Metrics = measure_rows(cases.book, cases.output, rows, _label(cases))

    @property
    def figures(self) -> dict[str, float]:
        """Give the figures of `measure` that say how good the decision is, the chief one first."""
        metrics, is_balanced = self.metrics, self.cases.goal.is_balanced
        has_classes = self.cases.classes is not None
        found = {
            "balanced accuracy": metrics.fit.balanced_accuracy if is_balanced else None,
            "accuracy": metrics.fit.accuracy if has_classes else None,
            "R²": metrics.r2,
            # A list's scores are its evidence, which an edit makes stale.
            "AUC": metrics.auc if metrics.counts.by_value else None,
            "precision": metrics.precision,
            "recall": metrics.recall,
            "flagged": metrics.flags.share if metrics.flags else None,
        }
        return {name: value for name, value in found.items() if value is not None}

    def effect(self, at: int | None, outcome: Value, headline: str | None) -> RuleFigures:
        """Describe the rule at a position, by the rate of `outcome` among several classes."""
        cases = self.cases
        rows = cases.counted if at is None and cases.decision.collects else cases.taken_by(at)
        count = cases.count(cases.target(outcome), rows)
        return RuleFigures(count.cases, count.rate, self.figures.get(headline or ""), self.figures)


def headline_of(before: JudgedRules, after: JudgedRules) -> str | None:
    """Name the chief figure. For an event, that is recall if more is flagged, or else precision."""
    old, new = before.figures, after.figures
    if "recall" in new and before.cases.is_by_event:
        return "recall" if new.get("flagged", 0) > old.get("flagged", 0) else "precision"
    return next(iter(new), None)


def _label(cases: DecidedCases) -> str | None:
    """Name the labels to `measure` unless it finds them itself, by the output's name."""
    column = cases.label_column
    return None if column == cases.table.find(cases.output.name) else column
