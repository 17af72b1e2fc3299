"""Declares the options of `convert`."""

from dataclasses import field
from pathlib import Path
from typing import Annotated

from rulegen.model.book import RuleFile
from rulegen.support.files import PathLike
from rulegen.support.options import Flag, options


@options
class ConvertOptions:
    file: Annotated[
        RuleFile | PathLike, Flag("A .rules, .xlsx or .dmn file.", "FILE", Path, is_argument=True)
    ] = field(kw_only=False)
    output: Annotated[
        PathLike | None, Flag("The file to write, or - to print the rules.", "FILE", Path)
    ] = field(default=None, kw_only=False)
    force: Annotated[bool, Flag("Replace the output file if it exists.")] = False
