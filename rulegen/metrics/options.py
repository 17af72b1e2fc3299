"""The options of `measure`, some of which `diff` and `report` share."""

from dataclasses import field
from typing import Annotated, Any

from rulegen.metrics.gates import Bounds, Gate, gates_of
from rulegen.support.errors import RulegenError
from rulegen.support.options import Flag, mention, options
from rulegen.tables.options import DATA, WEIGHT, Data, HoldoutOptions, Names

DecisionName = Annotated[str | None, Flag("Only this decision, in a file with several.", "NAME")]


def _flag(help: str, metavar: str | None = None) -> Flag:
    return Flag(help, metavar, panel="Events, money and groups")


@options
class SampleOptions(HoldoutOptions):
    """Says which rows to judge rules on, where their labels and weights are, and what to count."""

    label: Annotated[
        str | None, Flag("The true outcomes, if not named like the decision.", "COL")
    ] = None
    weight: Annotated[str | None, WEIGHT] = None
    event: Annotated[
        str | None, _flag("What happened to a case, such as 'Class = bad'.", "CONDITION")
    ] = None
    amount: Annotated[str | None, _flag("The money at stake in a case.", "EXPRESSION")] = None
    profit: Annotated[str | None, _flag("What acting on a case earns.", "EXPRESSION")] = None
    by: Annotated[
        str | None, _flag("Give the figures for each group or, for a date, each month.", "COL")
    ] = None
    favourable: Annotated[
        str | None, _flag("The outcome that people want, by which groups are compared.", "OUTCOME")
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for keyword in ("event", "amount", "profit", "by", "favourable"):
            # A frame's columns may be numbered, and an outcome may be a number or a boolean.
            if (value := getattr(self, keyword)) is not None:
                setattr(self, keyword, str(value))
        if self.favourable is not None and self.by is None and self.event is None:
            message = f"{mention('favourable')} is for comparing groups"
            raise RulegenError(message, f"name their column with {mention('by')}")


@options
class BreakdownOptions(SampleOptions):
    """Adds what can be counted for one rule file, but not for the change between two."""

    overlap: Annotated[
        bool, _flag("Show what each rule catches alone, and what is lost without it.")
    ] = False


def _watching(help: str, metavar: str, type: Any = None) -> Flag:
    return Flag(help, metavar, type, panel="Monitoring")


@options
class MonitorOptions(BreakdownOptions):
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
        _watching("Exit with status 1 if a figure is higher. Repeatable.", "NAME=VALUE", list[str]),
    ] = None
    fail_drift: Annotated[
        float | str | None,
        _watching("Exit with status 1 if a drift or PSI is over X, and beyond chance.", "X", str),
    ] = None
    may_shift: Annotated[
        Names,
        _watching(
            "Leave this input, such as a date, out of the gate on drift. Repeatable.",
            "COL",
            list[str],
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
    """Holds all the options of `measure`."""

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
