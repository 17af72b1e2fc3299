"""The options of `verify`."""

from dataclasses import field
from pathlib import Path
from typing import Annotated

from rulegen.support.files import PathLike
from rulegen.support.options import Flag, given, options
from rulegen.tables.options import DATA, Data, ReadOptions, is_query, require_data
from rulegen.targets.options import Derived, Prefix, Reasons, SqlOptions


@options
class VerifyOptions(ReadOptions):
    data: Annotated[Data, DATA] = field(default=None, kw_only=False)
    sql: Annotated[
        PathLike | None, Flag("Run this file, not what compile would write.", "FILE", Path)
    ] = None
    derived: Derived = False
    reasons: Reasons = 0
    prefix: Prefix = ""
    plain: Annotated[bool, Flag("Run the plain query, on cases that are as declared.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_data(self.data, [name for name in given(self, ReadOptions) if name != "db"])

    @property
    def is_query(self) -> bool:
        """Tell whether DATA is the text of a query, and not the name of a table or a file."""
        return isinstance(self.data, str) and is_query(self.data)

    @property
    def compiling(self) -> SqlOptions:
        """Give the options that `verify` shares with `compile`."""
        return SqlOptions(
            derived=self.derived, reasons=self.reasons, prefix=self.prefix, plain=self.plain
        )
