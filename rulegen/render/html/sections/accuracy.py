"""Makes the report's tables of how well the outcomes agree with their labels."""

from collections.abc import Sequence

from rulegen.model.types import Value
from rulegen.render.html.decision import DecisionView
from rulegen.render.html.drawing.matrix import Matrix, Shaded
from rulegen.render.html.drawing.tables import Column, DataTable, meters, names, numbers
from rulegen.render.wording import WIDEST_MATRIX, spell_outcome
from rulegen.support.formatting import amount, percent, quantity

MOST_ATTRIBUTES = 15


def confusion_matrix(view: DecisionView) -> Matrix | None:
    """Shade the cases by their label and their outcome, unless the classes are too many."""
    fit = view.figures.fit
    if len(fit.by_class) > WIDEST_MATRIX:
        return None
    outcomes = [*(each.outcome for each in fit.by_class), *[None] * bool(fit.undecided)]

    def row(label: Value, actual: float) -> Sequence[Shaded]:
        cases = [(fit.confusion or {}).get((label, outcome), 0.0) for outcome in outcomes]
        return [
            Shaded(amount(n), (0.15 + 0.85 * n / actual if n else 0) * (1 if o == label else -1))
            for n, o in zip(cases, outcomes, strict=True)
        ]

    rows = [(spell_outcome(each.outcome), row(each.outcome, each.actual)) for each in fit.by_class]
    return Matrix(list(map(spell_outcome, outcomes)), rows, "confusion", "Truly", "Decided")


def mistakes_table(view: DecisionView) -> DataTable:
    mistakes = view.figures.fit.mistakes[:WIDEST_MATRIX]
    columns = [
        Column("Truly", [view.outcome(label) for (label, _), _ in mistakes], "text"),
        Column("Decided", [view.outcome(outcome) for (_, outcome), _ in mistakes], "text"),
        numbers("Cases", (cases for _, cases in mistakes), amount),
    ]
    return DataTable(columns)


def classes_table(view: DecisionView) -> DataTable:
    classes = view.figures.fit.by_class
    precisions = [percent(each.precision) for each in classes]
    columns = [
        Column("Outcome", [view.outcome(each.outcome) for each in classes], "name"),
        numbers("Found (recall)", (each.recall for each in classes), percent, "class_recall"),
        numbers("Right when given (precision)", precisions, str, "class_precision"),
    ]
    return DataTable(columns)


def importance_table(view: DecisionView) -> DataTable:
    shown = view.figures.importance[:MOST_ATTRIBUTES]
    shares = meters("Share", [each.share for each in shown], "importance", "accent")
    return DataTable([names("Attribute", (each.attribute for each in shown)), shares], style="slim")


def errors_table(view: DecisionView) -> DataTable:
    """Set an estimate's average error beside that of always guessing the mean."""
    fit = view.figures.regression
    errors = [fit.mean_absolute_error, fit.baseline_error] if fit else []
    bars = meters("Average error", errors, "error", ["accent", ""], quantity)
    return DataTable([names("Estimate", ["The rules", "Always the mean"]), bars], style="slim")
