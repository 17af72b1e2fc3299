"""The options of every command that reads a table."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import field
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from rulegen.model.book import RuleFile
from rulegen.model.text import trim
from rulegen.support.errors import RulegenError
from rulegen.support.files import PathLike, guard_output, is_same_file
from rulegen.support.options import Flag, as_share, mention, options
from rulegen.tables.url import database_file

_QUERY = re.compile(r"(?:\s|--.*\n|/\*[\s\S]*?\*/)*+(?:\(|(?:select|with|values|from)\b\W)", re.I)
# A path, `-`, or a pandas, Polars or Arrow frame. With `db`, a table's name or a query.
Data = Any
# Several names, or one text with commas between them.
Names = str | Sequence[str]
DecimalMark = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]
SummaryRows = Literal["keep", "drop"]

DATA = Flag(
    "A CSV, TSV, Parquet, Excel or JSON file, a folder of Parquet, or - for standard input."
    " With --db, a table's name or a query.",
    "DATA",
    str,
    is_argument=True,
)
WEIGHT = Flag("How many cases each row stands for.", "COL")


def _flag(help: str, metavar: str | None = None, type: Any = None) -> Flag:
    return Flag(help, metavar, type, panel="Reading DATA")


@options
class ReadOptions:
    """Says what a file cannot say about itself, and which of its rows to read."""

    where: Annotated[
        str | None, _flag("Read only the rows for which this is true.", "CONDITION")
    ] = None
    db: Annotated[str | None, _flag("Read DATA from this database.", "URL")] = None
    encoding: Annotated[
        str, _flag("The text's encoding if not UTF-8: gbk, cp1252, utf-16.", "NAME", str)
    ] = "utf-8"
    missing: Annotated[
        Names, _flag("A cell that means missing, in any column. Repeatable.", "TEXT", list[str])
    ] = ()
    sheet: Annotated[
        str | None, _flag("The sheet of a workbook, by name or by number from 1.", "NAME")
    ] = None
    no_header: Annotated[
        bool, _flag("There is no header: the columns are column_1, column_2, ...")
    ] = False
    header_row: Annotated[int | None, _flag("The line on which the table starts.", "N")] = None
    separator: Annotated[
        str | None, _flag("What separates the cells: a character, or tab.", "CHAR")
    ] = None
    decimal: Annotated[
        DecimalMark | None, _flag("The decimal mark, where 1,234 could be read both ways.")
    ] = None
    dates: Annotated[DateOrder | None, _flag("The order in dates such as 03/04/2024.")] = None
    rename_duplicates: Annotated[bool, _flag("Read a second column named age as age_2.")] = False
    summary_rows: Annotated[
        SummaryRows | None, _flag("What to do with rows that may be totals or footnotes.")
    ] = None

    def __post_init__(self) -> None:
        for name, choices in {
            "decimal": get_args(DecimalMark),
            "dates": get_args(DateOrder),
            "summary_rows": get_args(SummaryRows),
        }.items():
            if (value := getattr(self, name)) not in (None, *choices):
                help = f"use {' or '.join(choices)}"
                raise RulegenError(f"{mention(name)} cannot be `{value}`", help)
        if self.header_row is not None and self.header_row < 1:
            raise RulegenError(
                f"{mention('header_row')} counts from 1, not from `{self.header_row}`"
            )

    @property
    def missing_words(self) -> tuple[str, ...]:
        is_one = isinstance(self.missing, str | int | float)
        return (str(self.missing),) if is_one else tuple(map(str, self.missing))

    def file_of(self, data: Data) -> str:
        """Name the file that `data` is read from, which no output may replace, if there is one."""
        if self.db is not None:
            return found.path if (found := database_file(self.db)) else ""
        return "" if not is_named(data) else "/dev/stdin" if data == "-" else str(data)


_HOLDOUT = _flag(
    "The rows that are set aside for testing: a share, or those that meet a condition.",
    "SHARE|CONDITION",
    str,
)


@options
class HoldoutOptions(ReadOptions):
    holdout: Annotated[float | str | None, _HOLDOUT] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        share = as_share(self.holdout)
        if share is None and isinstance(self.holdout, str):
            self.holdout = self.holdout.strip()
        elif share is not None and 0 < share < 1:
            self.holdout = share
        elif self.holdout is not None:
            given = self.holdout if share is None else f"{share:g}"
            raise RulegenError(
                f"{mention('holdout')} is a share between 0 and 1, not `{given}`",
                help=f"{mention('holdout', 0.2)} sets a fifth of the rows aside",
            )


@options
class FitOptions(HoldoutOptions):
    """Holds what `learn`, `pca` and `grade` share: each makes a rule file from a table."""

    data: Annotated[Data, DATA] = field(kw_only=False)
    output: Annotated[
        PathLike | None, Flag("The rule file to write; - prints only that.", "RULES", Path)
    ] = None
    force: Annotated[bool, Flag("Replace a rule file that is there.")] = False
    with_rules: Annotated[
        RuleFile | PathLike | None, Flag("Add to this rule file.", "RULES", Path)
    ] = None

    def guard_output(self, base: PathLike) -> None:
        """Refuse to replace a rule file, which may hold hand edits, unless it is the `base`."""
        is_base = partial(is_same_file, other=base)
        guard_output(self.output, self.file_of(self.data), force=self.force, is_own=is_base)


def new_names(given: Names) -> list[str]:
    return [trim(str(name)) for name in (given.split(",") if isinstance(given, str) else given)]


def is_query(table_or_query: str) -> bool:
    return _QUERY.match(table_or_query) is not None


def is_named(data: Data) -> bool:
    """Tell whether `data` says where the table is, and is not itself a frame."""
    return isinstance(data, str | os.PathLike)


def is_file(data: Data) -> bool:
    """Tell whether `data` names a file that is there, and so is no table of a database."""
    with suppress(OSError):  # a query may be too long for a file's name
        return is_named(data) and Path(data).is_file()
    return False


def require_data(data: Data, keywords: Sequence[str]) -> None:
    """Refuse the options that are about a table when there is no table."""
    if data is None and keywords:
        raise RulegenError(
            f"{mention(keywords[0])} needs a table", "give one too, or leave that option out"
        )
