"""Recognises a table that `score` wrote, from its header alone."""

import csv
import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import ParseError, iterparse

import polars as pl

from rulegen.model.outputs import DECISION_FIELDS, is_scored, outcome_behind, output_name
from rulegen.tables.polars_guards import hiding_panics, require_working_threads
from rulegen.tables.values.formulas import unescaped

_LONGEST_HEADER = 4_000_000
_UNREADABLE = (
    *(ValueError, RecursionError, csv.Error, ParseError, zipfile.BadZipFile, zlib.error),
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException),
)


def is_earlier_output(file: Path, added: Sequence[str], derived: Sequence[str]) -> bool:
    """Tell whether a file is one table that ends with scoring's columns, so nobody has added any.

    Those are the ones to be `added` now, with or without reasons and the `derived` attributes, or
    some other decision's.
    """
    require_working_threads()
    try:
        names = _column_names(file)
    except _UNREADABLE:
        return False
    endings = (*(output_name("", field) for field in DECISION_FIELDS), *derived)
    plain = [name for name in added if name not in derived and not outcome_behind(name)]
    if names[-len(added) :] == added or (plain and names[-len(plain) :] == plain):
        return True
    return is_scored(names) and (names[-1].endswith(endings) or outcome_behind(names[-1]) in names)


def _column_names(file: Path) -> list[str]:
    with file.open("rb") as stream:
        start = stream.readline(_LONGEST_HEADER)
        if start.count(b'"') % 2:  # a name may run over several lines
            start += stream.read(_LONGEST_HEADER)
    if start.startswith(b"PK\x03\x04"):
        return _header_of_only_sheet(file)
    if start.startswith(b"PAR1"):
        with file.open("rb") as stream, hiding_panics():
            return list(pl.read_parquet_schema(stream))
    text = start.decode(errors="replace")
    if text.startswith('{"'):
        return list(json.loads(text.partition("\n")[0]))
    # Any character may be the separator, but one always follows the name of an outcome's column.
    after_outcome = text.partition(output_name("", "outcome"))[2].removeprefix('"')[:1]
    headers = (
        next(csv.reader(io.StringIO(text, newline=""), delimiter=separator), [])
        for separator in after_outcome.strip('"\r\n') or ",;\t|"
    )
    return unescaped(max(headers, key=len))


def _header_of_only_sheet(file: Path) -> list[str]:
    """Read the text that stands in the first row itself.

    A spreadsheet that saves the workbook moves that text to a shared table, and so marks it as
    edited.
    """
    with zipfile.ZipFile(file) as archive:
        parts = map(Path, archive.namelist())
        sheets = [part for part in parts if part.match("xl/*sheets/*.xml")]
        if len(sheets) == 1:
            with archive.open(sheets[0].as_posix()) as sheet:
                for _, element in iterparse(sheet):
                    if element.tag.endswith("}row"):
                        return ["".join(cell.itertext()) for cell in element]
    return []
