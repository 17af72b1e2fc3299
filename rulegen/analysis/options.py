"""The options of `diff` and `test`."""

from collections.abc import Mapping
from dataclasses import field
from pathlib import Path
from typing import Annotated

from rulegen.metrics.options import SampleOptions
from rulegen.model.book import RuleFile
from rulegen.support.errors import RulegenError
from rulegen.support.files import PathLike
from rulegen.support.options import Flag, given, mention, options
from rulegen.tables.options import DATA, Data, Names, require_data

MOST_KINDS = 20
_NEW = Flag("The rule file after it.", "NEW", Path, is_argument=True)


@options
class ComparisonOptions(SampleOptions):
    """Holds the options that `diff` and `report` share."""

    limit: Annotated[int, Flag("How many kinds of case to list.", "N")] = MOST_KINDS
    match: Annotated[
        Mapping[str, str] | Names,
        Flag("Compare two decisions that have different names. Repeatable.", "OLD=NEW", list[str]),
    ] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.limit < 1:
            raise RulegenError(f"{mention('limit')} is at least 1, not `{self.limit}`")
        _ = self.matched  # a bad one is refused before any table is read

    @property
    def matched(self) -> dict[str, str]:
        """Give the new name of each old decision in `match`."""
        if isinstance(self.match, Mapping):
            return dict(self.match)
        texts = [self.match] if isinstance(self.match, str) else self.match
        if bad := next((text for text in texts if "=" not in text), None):
            help = f"write {mention('match', 'OLD=NEW')}"
            raise RulegenError(f"{mention('match')} takes two names, not `{bad}`", help)
        pairs = (text.partition("=") for text in texts)
        return {old.strip(): new.strip() for old, _, new in pairs}


@options
class DiffOptions(ComparisonOptions):
    new: Annotated[RuleFile | PathLike, _NEW] = field(kw_only=False)
    data: Annotated[Data, DATA] = field(default=None, kw_only=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_data(self.data, given(self, SampleOptions))


@options
class TestOptions:
    generate: Annotated[bool, Flag("Print a test for each rule that no test reaches.")] = False
