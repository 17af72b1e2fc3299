"""The options of `refit`."""

from collections.abc import Mapping
from dataclasses import field
from pathlib import Path
from typing import Annotated

from rulegen.learning.options import COST, Label, require_costs
from rulegen.support.files import PathLike
from rulegen.support.options import Flag, options
from rulegen.tables.options import DATA, WEIGHT, Data, HoldoutOptions, Names

_FREEZE = Flag("Leave this rule, decision or let alone. Repeatable.", "LABEL", list[str])


@options
class RefitOptions(HoldoutOptions):
    data: Annotated[Data, DATA] = field(kw_only=False)
    output: Annotated[PathLike | None, Flag("The rule file to write.", "NEW", Path)] = None
    force: Annotated[bool, Flag("Replace a rule file that is there.")] = False
    freeze: Annotated[Names, _FREEZE] = ()
    decision: Annotated[str | None, Flag("Refit only this, and what it reads.", "NAME")] = None
    label: Annotated[
        str | None, Flag("The true outcomes, if not named like the decision.", "COL")
    ] = None
    weight: Annotated[str | None, WEIGHT] = None
    cost: Annotated[Mapping[Label, float] | None, COST._replace(panel=None)] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_costs(self.cost)
