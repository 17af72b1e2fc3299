"""The options of `report`."""

from dataclasses import field
from pathlib import Path
from typing import Annotated

from rulegen.analysis.options import ComparisonOptions
from rulegen.metrics.options import DecisionName, MonitorOptions
from rulegen.model.book import RuleFile
from rulegen.support.errors import RulegenError
from rulegen.support.files import PathLike
from rulegen.support.options import Flag, given, mention, options
from rulegen.tables.options import DATA, Data, require_data
from rulegen.targets.options import Force


@options
class ReportOptions(MonitorOptions, ComparisonOptions):
    """Holds the options of `report`: those of `measure` and `diff`, and where the page goes."""

    data: Annotated[Data, DATA] = field(default=None, kw_only=False)
    output: Annotated[
        PathLike | None, Flag("Write here; - is standard output.", "FILE.html", Path)
    ] = None
    force: Force = False
    against: Annotated[
        RuleFile | PathLike | None, Flag("Show what changes from this rule file.", "OLD", Path)
    ] = None
    decision: DecisionName = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_data(self.data, given(self, MonitorOptions))
        if self.match and self.against is None:
            raise RulegenError(f"{mention('match')} goes with {mention('against')}")
        if (output := Path(self.output or "-")).suffix.lower() not in (".html", ".htm", ""):
            help = "end the name in `.html`; for a PDF, print the page from a browser"
            raise RulegenError(f"a report is a web page, so it cannot go to `{output}`", help)
