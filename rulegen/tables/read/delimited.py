"""Reads CSV and other delimited text, a block at a time, with every cell as text.

Polars reads a block that is strictly regular. Any other goes through the `csv` module, which
takes stray quotes and old line ends and knows the line of a ragged row.
"""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from rulegen.model.columns import Indices
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted
from rulegen.support.options import mention
from rulegen.support.parallel import one_ahead
from rulegen.tables.context import Batch, ReadContext, decoded, undecodable
from rulegen.tables.read.layout import SAMPLE_ROWS, Record, find_layout, usual_width
from rulegen.tables.read.summaries import without_summaries
from rulegen.targets.python.runtime.summaries import FOOTNOTE

# The rarer a character is inside cells, the earlier it comes, and the earlier wins a tie.
SEPARATORS = "\t;|,"
BLOCK_BYTES = 12_000_000
_LONGEST_CELL = 24_000_000
_MOST_LINES_IN_CELL = 1000

csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))


class DelimitedFile:
    """Reads a delimited UTF-8 file, finding its separator and header from its first lines."""

    def __init__(self, path: Path, context: ReadContext) -> None:
        self._path, self._context = path, context
        skipped = (context.options.header_row or 1) - 1
        with path.open(encoding="latin-1", newline="") as stream:  # as bytes, at any line end
            top = islice(stream, skipped + SAMPLE_ROWS + _MOST_LINES_IN_CELL)
            head = [line.encode("latin-1") for line in top]
        text = decoded(b"".join(head).removeprefix(BOM_UTF8), context)
        lines = _lines(text)[skipped:]
        if "\0" in text[:4]:
            raise undecodable(context, 1)
        declared = None
        if lines and (hint := re.match(r'(?i)"?sep=([\t-~])"?[,;\t]*\s*$', lines[0])):
            declared, lines, skipped = hint[1], lines[1:], skipped + 1  # Excel's own hint
        self.separator = _checked(context.options.separator or declared) or _detect_separator(lines)
        sample = _sample(lines, self.separator, skipped + 1)
        self._layout = layout = find_layout(sample, context)
        self._first_line = sample[layout.start].line if sample[layout.start :] else len(head) + 1
        self._offset = sum(map(len, head[: self._first_line - 1]))
        if not self._offset and head[0].startswith(BOM_UTF8):
            self._offset = len(BOM_UTF8)
        self._schema = {str(position): pl.String for position in range(layout.width)}
        self._short_rows: dict[int, int] = {}  # by line, the number of cells

    def batches(self) -> Iterator[Batch]:
        for batch in without_summaries(self._all_rows, self._context):
            for line, cells in list(self._short_rows.items()):  # the reader may be adding to it
                if line in batch.lines:
                    raise self._ragged(line, cells)
            yield batch

    def _all_rows(self) -> Iterator[Batch]:
        return map(self._layout.tidy, one_ahead(self._grids()))

    def _grids(self) -> Iterator[Batch]:
        size, line = self._path.stat().st_size, self._first_line
        with self._path.open("rb") as stream:
            stream.seek(self._offset)
            while block := _next_block(stream, size):
                if stream.tell() >= size and not re.search(rb"[^\r\n]\r?\n\Z", block[-3:]):
                    block = block.rstrip(b"\r\n") + b"\n"
                    if block == b"\n":
                        break
                grid, line = self._read_with_polars(block, line) or self._read_with_csv(
                    block, line, stream
                )
                yield grid._replace(done=stream.tell() / size)

    def _read_with_polars(self, block: bytes, line: int) -> tuple[Batch, int] | None:
        """Return the block's rows and the next line's number, or None if it is irregular."""
        # Polars would take these first bytes for a byte-order mark or for compression.
        if _has_lone_return(block) or block.startswith((BOM_UTF8, b"x^")):
            return None
        try:
            frame = pl.read_csv(
                block, has_header=False, separator=self.separator, schema=self._schema
            )
        except pl.exceptions.PolarsError:
            return None
        has_quotes = b'"' in block
        if has_quotes and not _is_well_quoted(block, self.separator):
            return None
        # Polars fills a short row with nulls, so the separators are counted.
        if frame[:, -1].has_nulls():
            inside = _count_in_rows(frame, self.separator).sum() if has_quotes else 0
            if _count(block, self.separator) - inside != frame.height * (frame.width - 1):
                return None
        lines = np.arange(line, line + frame.height + 1)
        if has_quotes and _count(block, "\n") != frame.height:
            lines[1:] += np.cumsum(_count_in_rows(frame, "\n"))
        return Batch(frame, lines[:-1]), int(lines[-1])

    def _read_with_csv(self, block: bytes, line: int, rest: BinaryIO) -> tuple[Batch, int]:
        text = decoded(block, self._context, line)
        lines = _lines(text)
        # Read only to finish a cell that runs on past the block.
        more = (decoded(raw, self._context, at) for at, raw in enumerate(rest, line + len(lines)))
        is_padded = _has_padded_quote(text, self.separator)
        reader = csv.reader(
            chain(lines, more), delimiter=self.separator, skipinitialspace=is_padded, strict=True
        )
        rows, starts, width = [], [], self._layout.width
        while reader.line_num < len(lines):
            starts.append(line + reader.line_num)
            try:
                cells = next(reader)
            except csv.Error as error:
                raise RulegenError(
                    "a quoted cell in this row does not end where it should",
                    help="end it with a quote just before the separator, and double any inside",
                    place=self._context.place(starts[-1]),
                ) from error
            if len(cells) != width and Record(starts[-1], cells).filled:
                # A footnote may be short. `batches` refuses this row if it is not one.
                self._short_rows[starts[-1]] = len(cells)
                is_note = re.match(FOOTNOTE if len(cells) > 1 else r"(?s).*[^\W\d]", cells[0])
                if not is_note or len(lines) - reader.line_num > SAMPLE_ROWS:
                    raise self._ragged(*min(self._short_rows.items()))
                cells = [self.separator.join(cells), *[""] * (width - 1)]
            rows.append(cells if len(cells) == width else [""] * width)
        frame = pl.DataFrame(rows, schema=self._schema, orient="row")
        frame = frame.select(pl.all().replace("", None))
        return Batch(frame, np.array(starts)), line + reader.line_num

    def _ragged(self, line: int, cells: int) -> RulegenError:
        return RulegenError(
            f"this row has {counted(cells, 'cell')} where the table has {self._layout.width}",
            help="give every row a cell for each column, and quote a cell that holds the separator;"
            f" {mention('separator')} and {mention('header_row')} correct a wrong guess",
            place=self._context.place(line),
        )


def _next_block(stream: BinaryIO, size: int) -> bytes:
    """Read a block that ends at the end of a line, and if possible of a record."""
    start = stream.tell()
    # The last block is never small, so that the foot of the table is in one piece.
    length = BLOCK_BYTES if size - start > 1.1 * BLOCK_BYTES else size - start
    stream.seek(start + length)
    length += len(stream.readline())
    stream.seek(start)
    parts = [stream.read(length)]  # in one piece, which spares a copy
    quotes = _count(parts[0], '"') if b'"' in parts[0] else 0
    while quotes % 2 and parts[-1] and len(parts) < _MOST_LINES_IN_CELL:
        parts.append(stream.readline())
        quotes += parts[-1].count(b'"')
    return b"".join(parts)


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def _sample(lines: list[str], separator: str, line: int) -> list[Record]:
    is_padded = _has_padded_quote("".join(lines[:SAMPLE_ROWS]), separator)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=is_padded)
    records, start = [], line
    with suppress(csv.Error):  # a cell past the size limit is named when its block is read
        for cells in islice(reader, SAMPLE_ROWS):
            records.append(Record(start, cells))
            start = line + reader.line_num
    return records


def _detect_separator(lines: list[str]) -> str:
    """Choose the separator that cuts the most rows into the same number of cells."""

    def evenness(separator: str) -> float:
        records = [record for record in _sample(lines, separator, 1) if any(record.cells)]
        width = usual_width(records) if records else 1
        return (
            sum(len(record.cells) == width for record in records) / len(records) if width > 1 else 0
        )

    text = "".join(lines)
    scores = {separator: evenness(separator) for separator in SEPARATORS if separator in text}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


def _checked(separator: str | None) -> str | None:
    character = "\t" if separator in ("tab", "\\t") else separator
    if character is not None and (len(character.encode()) != 1 or character in '" \r\n'):
        help = "give one character, other than a space or a quote, or `tab`"
        raise RulegenError(f"`{separator}` cannot be a separator", help)
    return character


def _is_well_quoted(block: bytes, separator: str) -> bool:
    """Check that quotes enclose whole cells. Polars misreads `"1"1"` and unclosed quotes."""
    codes = np.frombuffer(block, dtype=np.uint8)
    quotes = np.flatnonzero(codes == ord('"'))
    # Quotes pair up, and outside each pair stands a separator, a line end or the next pair.
    outside = codes.take(np.concatenate([quotes[::2] - 1, quotes[1::2] + 1]), mode="wrap")
    return len(quotes) % 2 == 0 and not outside.tobytes().translate(
        None, f'{separator}\r\n"'.encode()
    )


def _has_padded_quote(text: str, separator: str) -> bool:
    """Tell whether spaces precede an opening quote, as in `a, "b, c"`, and must be skipped."""
    return ' "' in text and bool(re.search(f'(?:^|[\r\n{re.escape(separator)}]) +"', text))


def _has_lone_return(block: bytes) -> bool:
    if b"\r" not in block:
        return False
    codes = np.frombuffer(block, dtype=np.uint8)
    following = codes.take(np.flatnonzero(codes == ord("\r")) + 1, mode="clip")
    return bool((following != ord("\n")).any())


def _count(block: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(block, dtype=np.uint8) == ord(character)))


def _count_in_rows(frame: pl.DataFrame, character: str) -> Indices:
    counts = pl.sum_horizontal(pl.all().str.count_matches(character, literal=True))
    return frame.select(counts).to_series().to_numpy().astype(np.int64)
