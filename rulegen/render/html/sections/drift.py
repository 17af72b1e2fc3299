"""Makes the report's tables of drift, and of each input's gaps and stability."""

from collections.abc import Sequence

from rulegen.metrics.stability.drift import Drift, ShareChange
from rulegen.metrics.stability.index import BandShares, Stability
from rulegen.model.expressions import Compare, Constant
from rulegen.render.html.decision import SHORT, DecisionView
from rulegen.render.html.drawing.tables import (
    Cell,
    Column,
    DataTable,
    keyed,
    meters,
    names,
    numbers,
    paired_bars,
)
from rulegen.render.measure.monitoring import describe_stability, outcome_changed
from rulegen.render.wording import NO_RULE, spell_outcome
from rulegen.support.formatting import decimal, percent, points

_MOST_PICTURES = 6
_LARGE_PSI = 0.25
_NOTABLE = 0.01  # as a share of blank or unlisted values


def moved_rules(drift: Drift) -> list[ShareChange]:
    """List the rules that moved, the largest change first."""
    return sorted((each for each in drift.by_rule if each.has_moved), key=lambda c: -abs(c.change))


def drift_table(view: DecisionView, drift: Drift) -> DataTable:
    """Show every rule's share, or if there are too many, those that have changed most."""
    changes = drift.by_rule
    if len(changes) > SHORT:
        changes = tuple(sorted(changes, key=lambda c: (not c.has_moved, -abs(c.change)))[:SHORT])
    lines = [view.line(each.id) for each in changes]
    ids = [Cell(c.id or NO_RULE, details=["moved"] * c.has_moved) for c in changes]
    columns = [Column("Rule", ids, "name"), view.conditions(lines), view.outcomes(lines)]
    return _with_shares(columns, changes, "expected")


def outcome_drift_table(view: DecisionView, drift: Drift) -> DataTable:
    changes = sorted(drift.by_outcome, key=lambda each: -abs(each.change))[:SHORT]
    cells = [
        Cell(outcome_changed(c), colour=view.line(c.id).colour, details=["moved"] * c.has_moved)
        for c in changes
    ]
    return _with_shares([Column("Outcome", cells, "name")], changes, "outcome_before")


def inputs_table(view: DecisionView) -> DataTable:
    """Show each input's blanks and unlisted values and, with a baseline, its stability."""
    inputs, reference = view.figures.by_input, view.figures.reference

    def gaps(title: str, shares: Sequence[float | None]) -> Column:
        cells = (Cell(percent(s), title.lower(), is_notable=(s or 0) >= _NOTABLE) for s in shares)
        return Column(title, list(cells))

    if reference:
        inputs = tuple(sorted(inputs, key=lambda each: -reference.inputs[each.input].psi))
    shifts = [reference.inputs[each.input] for each in inputs] if reference else []
    marked = list(map(_has_shifted, shifts))
    styles = ["c1" if is_marked else "" for is_marked in marked]
    columns = [
        names("Input", (each.input for each in inputs)),
        meters("PSI", [each.psi for each in shifts], "psi", styles, _index, _LARGE_PSI),
        numbers("By chance", (each.by_chance for each in shifts), _index, "psi_by_chance"),
        numbers("Reading", shifts, describe_stability),
        gaps("Missing", [each.missing for each in inputs]),
        gaps("Unlisted", [each.unlisted for each in inputs]),
    ]
    return DataTable(columns, marked=marked)


def shifted_inputs(view: DecisionView) -> list[str]:
    """Name the inputs that have shifted from the baseline, the furthest first."""
    inputs = view.figures.reference.inputs if view.figures.reference else {}
    shifted = (name for name in inputs if _has_shifted(inputs[name]))
    return sorted(shifted, key=lambda name: -inputs[name].psi)


def histograms(view: DecisionView) -> dict[str, DataTable]:
    """Draw the inputs that have shifted most. No cut is named, since each is a customer's value."""
    inputs = view.figures.reference.inputs if view.figures.reference else {}
    return {name: _bands(inputs[name]) for name in shifted_inputs(view)[:_MOST_PICTURES]}


def _bands(stability: Stability) -> DataTable:
    ranges = [each for each in stability.bands if each.band.kind == "range"]
    values = [each for each in stability.bands if each.band.kind == "value"]
    left_out = sorted(values, key=lambda each: -abs(each.now - each.before))[SHORT // 2 :]
    bands = [each for each in stability.bands if each not in left_out]

    def name(each: BandShares) -> str:
        match each.band.kind, each.band.condition:
            case "range", _:
                at = ranges.index(each)
                return "lowest" if at == 0 else "highest" if at == len(ranges) - 1 else "⋮"
            case "value", Compare(right=Constant(value, type)) if type.outcomes:
                return spell_outcome(value)
            case "value", _:
                return f"value {values.index(each) + 1}"
        return each.band.kind

    columns = [
        names("Band", map(name, bands)),
        *_before_and_now(bands),
    ]
    return DataTable(columns, style="slim")


def _with_shares(heads: list[Column], changes: Sequence[ShareChange], figure: str) -> DataTable:
    columns = [
        *heads,
        *_before_and_now(changes, figure),
        Column(
            "Change in points",
            [Cell(points(c.change), is_notable=c.has_moved) for c in changes],
        ),
    ]
    return DataTable(columns, marked=[each.has_moved for each in changes])


def _before_and_now(
    rows: Sequence[ShareChange | BandShares], figure: str = ""
) -> list[Column | None]:
    return [
        keyed(numbers("Before", (each.before for each in rows), percent, figure), "grey"),
        keyed(numbers("Now", (each.now for each in rows), percent), "accent"),
        paired_bars([(each.before, each.now) for each in rows]),
    ]


def _has_shifted(stability: Stability) -> bool:
    return describe_stability(stability).endswith("shift")


def _index(value: float) -> str:
    return decimal(value, 3)
