"""The options of `edit`."""

from dataclasses import field
from pathlib import Path
from typing import Annotated

from rulegen.metrics.options import SampleOptions
from rulegen.support.errors import RulegenError
from rulegen.support.options import Flag, given, mention, options
from rulegen.tables.options import DATA, require_data

_RULES = Flag("A rule file, which need not exist yet.", "RULES", str, is_argument=True)
_DATA = DATA._replace(help="A table to judge rules on, or to learn them from.")


@options
class EditOptions(SampleOptions):
    """Names the files to open, either of which may come alone, and says where to listen."""

    file: Annotated[str | None, _RULES] = field(default=None, kw_only=False)
    data: Annotated[str | None, _DATA] = field(default=None, kw_only=False)
    port: Annotated[int | None, Flag("Listen on this port; by default, a free one.", "N")] = None
    no_browser: Annotated[bool, Flag("Only print the address.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        is_second_free = self.data is None or _is_rules(self.data)
        if self.file is not None and not _is_rules(self.file) and is_second_free:
            self.file, self.data = self.data, self.file
        if self.data == "-":
            raise RulegenError("the workbench cannot read standard input", "give a file")
        if self.port is not None and not 0 <= self.port < 2**16:
            raise RulegenError(f"{mention('port')} is from 0 to 65535, not `{self.port}`")
        require_data(self.data, given(self, SampleOptions))


def _is_rules(path: str) -> bool:
    return Path(path).suffix.lower() == ".rules"
