"""Opens a data file of any format, or standard input, as batches of rows."""

import bz2
import gzip
import json
import lzma
import re
import shutil
import sys
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE, BOM_UTF32_BE, BOM_UTF32_LE
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import polars as pl

from rulegen.model.text import name_key
from rulegen.support.errors import RulegenError
from rulegen.support.files import PathLike, files_in, reason
from rulegen.support.formatting import counted, listing, shown
from rulegen.support.options import mention
from rulegen.support.parallel import one_ahead
from rulegen.tables.context import Batch, ReadContext, decoded, numbered, undecodable, unreadable
from rulegen.tables.options import ReadOptions
from rulegen.tables.polars_guards import hiding_panics, importing
from rulegen.tables.read.delimited import DelimitedFile
from rulegen.tables.read.frames import categorical_columns, orders_in
from rulegen.tables.read.layout import no_rows
from rulegen.tables.values.texts import new_categorical

BATCH_CELLS = 2_500_000
# A file may unpack to this many bytes, or to this many times its size if that is more.
UNPACKED_BYTES, UNPACKED_RATIO = 250_000_000, 100

_ZIP, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh[1-9]1AY": bz2, b"\xfd7zXZ": lzma}
_OTHER_ARCHIVE = rb"(?s)\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar[ \0]"
_BYTE_ORDER_MARKS = {
    "utf-8": (BOM_UTF8,),
    "utf-32": (BOM_UTF32_LE, BOM_UTF32_BE),  # the first of these begins as UTF-16's does
    "utf-16": (BOM_UTF16_LE, BOM_UTF16_BE),
}
_UNPACK = "unpack it first, or pipe the table in and give `-` as DATA"


@contextmanager
def open_file(
    data: PathLike, options: ReadOptions, texts: Collection[str] = ()
) -> Iterator[ReadContext]:
    """Open a file. `texts` names the columns that will be read as text, if that is known."""
    path = Path(data)
    context = ReadContext("standard input" if data == "-" else path.name or str(path), options)
    with TemporaryDirectory() as scratch:
        try:
            if data != "-" and (parts := files_in(data)) != [path]:
                _attach_parquet(_scan_parts(path, parts, context), context, texts)
            else:
                # The readers take only a path that is valid Unicode.
                if data == "-" or not path.is_file() or re.search("[\ud800-\udfff]", str(path)):
                    path = _spool(data, Path(scratch, "piped" + path.suffix))
                _attach(_unpack(path, Path(scratch), context), Path(scratch), context, texts)
        except OSError as error:
            raise RulegenError(f"cannot read `{data}`: {reason(error)}") from error
        yield context


def _spool(data: PathLike, copy: Path) -> Path:
    """Copy a pipe to a file, since a pipe can be read only once and only forwards."""
    with (
        nullcontext(sys.stdin.buffer) if data == "-" else Path(data).open("rb") as source,
        copy.open("wb") as target,
    ):
        shutil.copyfileobj(source, target)
    return copy


def _unpack(path: Path, scratch: Path, context: ReadContext) -> Path:
    """Write out what a compressed file holds. A workbook, or any other file, stays as it is."""
    start, limit = _start(path), max(UNPACKED_BYTES, UNPACKED_RATIO * path.stat().st_size)
    too_large = RulegenError(f"this unpacks to over {limit // 10**6:,} MB", _UNPACK, context.name)
    try:
        if start.startswith(_ZIP):
            with ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > limit:
                    raise too_large
                names = [name for name in archive.namelist() if not re.search(r"(^|/)\.|/$", name)]
                if {"[Content_Types].xml", "mimetype"} & set(names):
                    return path
                if len(names) != 1:
                    message = (
                        f"this holds {counted(len(names), 'file')}: {listing(map(shown, names))}"
                    )
                    raise RulegenError(message, _UNPACK, context.name)
                source, name = archive.open(names[0]), names[0]
        elif packer := next((p for mark, p in _PACKERS.items() if re.match(mark, start)), None):
            source, name = packer.open(path), path.stem
        else:
            return path
        copy = scratch / f"unpacked{Path(name).suffix}"
        with source, copy.open("wb") as target:
            while piece := source.read(2**20):
                if target.write(piece) and target.tell() > limit:
                    raise too_large
    except (BadZipFile, EOFError, RuntimeError, lzma.LZMAError, zlib.error) as error:
        kind = "an xlsx workbook or a zip" if start.startswith(_ZIP) else "a file to decompress"
        raise unreadable(context, kind, error) from error
    return copy


def _recode(path: Path, copy: Path, context: ReadContext) -> Path:
    """Give the text in UTF-8. A byte-order mark says what it is in, or else the options do."""
    marked = (name for name, marks in _BYTE_ORDER_MARKS.items() if _start(path).startswith(marks))
    encoding = next(marked, context.options.encoding)
    if encoding.lower() in ("utf-8", "utf8"):
        return path
    try:
        with (
            path.open(encoding=encoding, newline="") as source,
            copy.open("w", encoding="utf-8", newline="") as target,
        ):
            shutil.copyfileobj(source, target)
    except LookupError:
        help = "some that exist: utf-8, cp1252, gbk, utf-16"
        raise RulegenError(f"unknown encoding `{encoding}`", help) from None
    except UnicodeError:
        raise undecodable(context, encoding=encoding) from None
    return copy


def _attach(path: Path, scratch: Path, context: ReadContext, texts: Collection[str]) -> None:
    """Set the context up to read a file, whose format its first bytes or its name show."""
    start, suffix = _start(path), path.suffix.lower()
    if re.match(_OTHER_ARCHIVE, start):
        raise RulegenError("cannot read this kind of archive", _UNPACK, context.name)
    if start.startswith((_ZIP, _OLD_WORKBOOK)):
        from rulegen.tables.read.xlsx import read_sheet

        context.batches = [read_sheet(path, context)].__iter__
    elif context.options.sheet is not None:
        raise RulegenError(f"{mention('sheet')} is for xlsx workbooks", place=context.name)
    elif suffix == ".parquet" or re.match(rb"PAR1[\x15\x19]", start):
        _attach_parquet(pl.scan_parquet(path, glob=False, hive_partitioning=False), context, texts)
    else:
        path, context.numbered_by_line = _recode(path, scratch / "recoded", context), True
        is_json = re.match(rb'\s*\[?\s*\{\s*"', _start(path).removeprefix(BOM_UTF8))
        if is_json or suffix in (".jsonl", ".ndjson", ".json"):
            context.batches = [_read_json(path, context)].__iter__
        else:
            text = DelimitedFile(path, context)
            context.batches, context.separator = text.batches, text.separator


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(512)


def _scan_parts(root: Path, parts: list[Path], context: ReadContext) -> pl.LazyFrame:
    """Read Parquet files as one table, with a text column for each folder like `year=2024`."""
    for part in parts:
        if not _start(part).startswith(b"PAR1"):
            help = "a folder or a glob is read only if its files are Parquet"
            raise RulegenError(f"`{part}` is not a Parquet file", help)
    if (root / "_delta_log").exists():
        help = "its files hold deleted rows too, so export the table first"
        raise RulegenError("cannot read a Delta table", help, context.name)
    keys = {name.split("=")[0]: pl.String for name in parts[0].parent.parts if "=" in name}
    return pl.scan_parquet(
        parts, glob=False, hive_partitioning=bool(keys), hive_schema=keys or None
    )


def _attach_parquet(scan: pl.LazyFrame, context: ReadContext, texts: Collection[str]) -> None:
    def collect(query: pl.LazyFrame) -> pl.DataFrame:
        try:
            return query.collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise unreadable(context, "a Parquet file", error) from error

    with importing("this as a Parquet file", context.name), hiding_panics():
        scan.collect_schema()
    total, empty = collect(scan.select(pl.len())).item(), collect(scan.head(0))
    rows = max(BATCH_CELLS // max(empty.width, 1), 1)
    context.categorical, context.ordered = categorical_columns(empty), orders_in(empty)
    # Parquet stores text as codes into a dictionary, so keeping them spares hashing every cell.
    keys = set(map(name_key, texts))
    context.encoded = frozenset(
        cells.name for cells in empty if cells.dtype == pl.String and name_key(cells.name) in keys
    )

    def rows_from(start: int) -> pl.DataFrame:
        batch = scan.slice(start, rows)
        return collect(batch.cast({name: new_categorical() for name in context.encoded}))

    context.batches = lambda: numbered(one_ahead(map(rows_from, range(0, total, rows))), total)


def _read_json(path: Path, context: ReadContext) -> Batch:
    """Read one array of objects, or an object on each line."""
    text = decoded(path.read_bytes().removeprefix(BOM_UTF8), context)
    records: Iterable[str] = StringIO(text, newline=None)
    if re.match(r"\s*\[", text):
        context.numbered_by_line = False
        try:
            records = list(map(json.dumps, json.loads(text)))
        except (ValueError, RecursionError) as error:
            raise unreadable(context, "a JSON array", error) from error
    lines = {number: line.strip() for number, line in enumerate(records, 1) if line.strip()}
    if not lines:
        raise no_rows(context)
    with suppress(pl.exceptions.PolarsError):
        return Batch(_parsed(lines.values()), np.array(list(lines)), 1.0)
    repaired = [_strict_json(line, context.place(number)) for number, line in lines.items()]
    try:
        return Batch(_parsed(repaired), np.array(list(lines)), 1.0)
    except pl.exceptions.PolarsError as error:
        raise unreadable(context, "JSON", error) from error


def _parsed(lines: Iterable[str]) -> pl.DataFrame:
    return pl.read_ndjson("\n".join(lines).encode(), infer_schema_length=None)


def _strict_json(line: str, place: str) -> str:
    """Replace the `NaN` and `Infinity` that Python writes, and Polars refuses, with null."""
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(line, parse_constant=lambda _: None), dict):
            return json.dumps(record)
    raise RulegenError(
        "not a JSON object", "give one array of objects, or one object a line", place
    )
