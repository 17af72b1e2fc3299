"""Writes batches of rows as one CSV, Parquet, JSON Lines or xlsx file, whole or not at all."""

from collections.abc import Callable, Container, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from threading import Semaphore
from typing import BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from rulegen.support.errors import RulegenError
from rulegen.support.files import PathLike, is_stream, replacing
from rulegen.support.formatting import shown
from rulegen.tables.context import ReadContext
from rulegen.tables.options import ReadOptions
from rulegen.tables.polars_guards import system_errors
from rulegen.tables.write.cells import flat, for_json
from rulegen.tables.write.delimited import CsvWriter, print_csv
from rulegen.tables.write.notation import Notation, notation_of, shows_thousands, without_thousands
from rulegen.tables.write.xlsx import write_workbook

_FORMATS = {".pq": ".parquet", ".ndjson": ".jsonl"} | {
    suffix: suffix for suffix in (".parquet", ".jsonl", ".xlsx", ".tsv")
}


def format_of(output: PathLike) -> str:
    """Give the usual ending for the format that a name asks for. Any other name means CSV."""
    suffix = Path(output).suffix.lower()
    if suffix in (".xls", ".xlsm", ".ods", ".json", ".gz", ".bz2", ".xz", ".zip", ".rules"):
        help = "end the name with .csv, .tsv, .parquet, .xlsx or .jsonl"
        raise RulegenError(f"cannot write a `{suffix}` file", help=help)
    return _FORMATS.get(suffix, ".csv")


def write(
    frames: Iterable[pl.DataFrame],
    output: PathLike,
    source: ReadContext | None = None,
    hold_back: bool = False,
    numeric: Container[str] = (),
) -> None:
    """Write one or more frames in the notation of their `source`, to a file or to `-` as CSV.

    With `hold_back`, nothing is printed until the last frame has come. `numeric` names the columns
    of text that are known to hold no formula.
    """
    format = format_of(output)
    frames, notation = _in_notation(frames, source or ReadContext("", ReadOptions()), format)
    is_printed = str(output) == "-"
    csv = CsvWriter(notation, escapes=not (is_printed or is_stream(output)), numeric=numeric)
    if is_printed:
        print_csv(map(csv.as_bytes, frames), hold_back)
        return
    with replacing(output) as file:
        if format == ".xlsx":
            write_workbook(map(flat, frames), file, notation)
        elif format == ".parquet":
            _write_in_background(_of_one_schema(frames), partial(_write_parquet, file))
        elif format == ".jsonl":
            file.writelines(for_json(frame).write_ndjson().encode() for frame in frames)
        else:
            _write_in_background(frames, partial(csv.write_all, file=file))
    csv.report()


def as_csv_file(frames: Iterable[pl.DataFrame], source: ReadContext) -> bytes:
    """Give the bytes that `write` would put in a `.csv` file."""
    frames, notation = _in_notation(frames, source, ".csv")
    return b"".join(map(CsvWriter(notation, escapes=True).as_bytes, frames))


def _in_notation(
    frames: Iterable[pl.DataFrame], source: ReadContext, format: str
) -> tuple[Iterator[pl.DataFrame], Notation]:
    """Find the notation to write in, and give the frames with numbers that read right in it."""
    frames = iter(frames)
    notation = notation_of(source, first := next(frames))
    frames = chain(iter([first]), frames)  # a spent iterator lets go of its list
    if format == ".tsv":
        notation = notation._replace(separator="\t")
    if not shows_thousands(source, notation.separator if format in (".csv", ".tsv") else None):
        frames = (without_thousands(frame, source) for frame in frames)
    return frames, notation


def _write_parquet(file: BinaryIO, frames: Iterator[pl.DataFrame]) -> None:
    if (first := next(frames, None)) is None:
        return
    source = register_io_source(lambda *_: chain([first], frames), schema=first.schema)
    with system_errors():
        source.sink_parquet(file, compression_level=1)  # a fifth quicker, and under 10% larger


def _of_one_schema(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Cast each frame to the first one's schema, since a database's types may vary by batch."""
    schema = None
    for frame in frames:
        schema = schema or frame.cast({pl.Null: pl.String}).schema
        if frame.schema == schema:
            yield frame
            continue
        conformed = frame.cast(schema, strict=False)
        for before, after in zip(frame, conformed, strict=True):
            is_safe = after.dtype in (before.dtype, pl.String) or not before.count()
            if not is_safe and not after.cast(before.dtype, strict=False).equals(before):
                raise RulegenError(
                    f"column {shown(before.name)} turns from {after.dtype} to {before.dtype}",
                    help="cast it to one type in the query, or write CSV",
                )
        yield conformed


def _write_in_background(
    frames: Iterable[pl.DataFrame], sink: Callable[[Iterator[pl.DataFrame]], None]
) -> None:
    """Write each frame on another thread while the next is made on this one."""
    waiting: SimpleQueue[pl.DataFrame | None] = SimpleQueue()
    room = Semaphore()

    def made() -> Iterator[pl.DataFrame]:
        while (frame := waiting.get()) is not None:
            room.release()
            yield frame

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(sink, made())
        writing.add_done_callback(lambda _: room.release())
        try:
            for frame in frames:
                room.acquire()
                if writing.done():
                    break
                waiting.put(frame)
        finally:
            waiting.put(None)
    writing.result()
