"""The options of `score`."""

import sys
from dataclasses import field
from typing import Annotated

from rulegen.support.errors import RulegenError
from rulegen.support.options import Flag, as_share, mention, options
from rulegen.tables.options import DATA, Data, Names, ReadOptions
from rulegen.targets.options import Derived, Force, Output, Prefix, Reasons


@options
class ScoreOptions(ReadOptions):
    data: Annotated[Data, DATA] = field(kw_only=False)
    output: Output = field(default=None, kw_only=False)
    force: Force = False
    keep: Annotated[
        Names | None, Flag("Keep only these of the table's columns.", "A,B", list[str])
    ] = None
    prefix: Prefix = ""
    derived: Derived = False
    reasons: Reasons = 0
    top: Annotated[
        float | str | None,
        Flag("Give only the N best-scored rows, or a share, best first.", "N|SHARE", str),
    ] = None
    decision: Annotated[str | None, Flag("With --top, the decision to rank by.", "NAME")] = None
    strict: Annotated[
        bool, Flag("Fail on invalid rows, unlisted values and rules passed for a blank.")
    ] = False
    into: Annotated[
        str | None, Flag("With --db, score inside the database into this table.", "TABLE")
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.decision is not None and self.top is None:
            message = f"{mention('decision')} says what {mention('top')} ranks by"
            raise RulegenError(message, f"add {mention('top', 100)}, or leave it out")
        if self.top is not None and self.limit is None:
            raise RulegenError(
                f"{mention('top')} is a number of rows or a share, not `{self.top}`",
                help=f"write {mention('top', 100)} or {mention('top', '5%')}",
            )

    @property
    def limit(self) -> float | None:
        """Give `top` as an `int` if it counts rows, and as a `float` if it is a share."""
        number = as_share(self.top) or 0.0
        if number >= 1 and number.is_integer() and "%" not in str(self.top):
            return min(int(number), sys.maxsize)
        return number if 0 < number <= 1 else None
