"""The options of `measure`, some of which `diff` and `report` share."""

from dataclasses import field
from typing import Annotated, Any

from rulegen.metrics.gates import Bounds, Gate, gates_of
from rulegen.support.errors import RulegenError
from rulegen.support.options import Flag, mention, options
from rulegen.tables.options import DATA, WEIGHT, Data, HoldoutOptions, Names

DecisionName = Annotated[str | None, Flag("Only this decision, in a file with several.", "NAME")]


@options
class SampleOptions(HoldoutOptions):
    """Says which rows to judge rules on, and where their labels and weights are."""

    label: Annotated[
        str | None, Flag("The true outcomes, if not named like the decision.", "COL")
    ] = None
    weight: Annotated[str | None, WEIGHT] = None


def _watching(help: str, metavar: str, type: Any = None) -> Flag:
    return Flag(help, metavar, type, panel="Monitoring")


@options
class MonitorOptions(SampleOptions):
    """Names a table to compare the cases with, and the bounds that the figures must keep to."""

    baseline: Annotated[
        Data,
        _watching("Show how far each input and rule has shifted from this table.", "DATA", str),
    ] = None
    baseline_where: Annotated[
        str | None, _watching("Use only these rows of the baseline.", "CONDITION")
    ] = None
    fail_under: Annotated[
        Bounds | None,
        _watching(
            "Exit with status 1 if a figure is lower, as in recall=0.15. A bare value is accuracy."
            " Repeatable.",
            "NAME=VALUE",
            list[str],
        ),
    ] = None
    fail_over: Annotated[
        Bounds | None,
        _watching("The same if it is higher, as an error may be.", "NAME=VALUE", list[str]),
    ] = None
    fail_drift: Annotated[
        float | str | None,
        _watching(
            "The same if the drift or an input's PSI is over X, and beyond chance.", "X", str
        ),
    ] = None
    may_shift: Annotated[
        Names,
        _watching(
            "Leave this input, such as a date, out of that gate. Repeatable.", "COL", list[str]
        ),
    ] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self.gates  # a bad one is refused before any table is read
        if self.baseline is None and (self.baseline_where is not None or self.may_shift):
            keyword = "may_shift" if self.may_shift else "baseline_where"
            raise RulegenError(f"{mention(keyword)} goes with {mention('baseline')}")

    @property
    def gates(self) -> list[Gate]:
        return gates_of(self.fail_under, self.fail_over, self.fail_drift)

    @property
    def watches_drift(self) -> bool:
        return self.baseline is not None or self.fail_drift is not None


@options
class MeasureOptions(MonitorOptions):
    data: Annotated[Data, DATA] = field(kw_only=False)
    decision: DecisionName = None
    update: Annotated[bool, Flag("Rewrite the evidence in the file, and nothing else.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.update and self.fail_drift is not None and self.baseline is None:
            message = (
                f"after {mention('update')} there is no drift for {mention('fail_drift')} to find"
            )
            raise RulegenError(message, "check the drift first, and count the evidence again after")
