"""The options of `profile` and `suggest`."""

from dataclasses import field

from rulegen.metrics.options import SampleOptions
from rulegen.support.errors import RulegenError
from rulegen.support.options import mention, options
from rulegen.tables.options import Data, Names


@options
class AdviceOptions(SampleOptions):
    """Names a rule by its label, its position or `else`, and the rows to judge it on."""

    data: Data = field(kw_only=False)
    rule: str | int | None = None
    decision: str | None = None
    limit: int = 20

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.limit, int) or self.limit < 0:
            raise RulegenError(f"{mention('limit')} is a whole number from 0, not `{self.limit}`")


@options
class SuggestOptions(AdviceOptions):
    """Adds the columns that no suggestion may test."""

    limit: int = 3
    ignore: Names = ()
