"""Converts between offsets into a text and the protocol's lines and columns."""

from bisect import bisect_right

from lsprotocol import types as lsp

from rulegen.language.source import LINE_BREAK
from rulegen.support.spans import Edit, Span

# The codec of each position encoding, and the bytes in one of its units.
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    """Maps one text's places. Only CR and LF end a line, though pygls takes U+2028 for one too."""

    def __init__(self, text: str, encoding: str) -> None:
        self._text = text
        self._codec, self._unit = _CODECS[encoding]
        breaks = [found.span() for found in LINE_BREAK.finditer(text)]
        self._starts = [0, *(end for _, end in breaks)]
        self._ends = [*(start for start, _ in breaks), len(text)]

    def offset(self, position: lsp.Position) -> int:
        """Give the offset of a position. One past the end of a line or the text means that end."""
        if position.line >= len(self._starts):
            return len(self._text)
        start, end = self._starts[position.line], self._ends[position.line]
        fitting = bisect_right(
            range(start, end + 1), position.character, key=lambda at: self._units(start, at)
        )
        return start + fitting - 1

    def span(self, range: lsp.Range) -> Span:
        return Span(self.offset(range.start), self.offset(range.end))

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(*(lsp.Position(*self._line_and_column(offset)) for offset in span))

    def edit(self, edit: Edit) -> lsp.TextEdit:
        return lsp.TextEdit(self.range(edit.span), edit.text)

    def pieces(self, span: Span) -> list[tuple[int, int, int]]:
        """Give the line, column and length of the part of a span on each of its lines."""
        line, column = self._line_and_column(span.start)
        pieces = [(line, column, self._units(span.start, min(span.end, self._ends[line])))]
        while (line := line + 1) < len(self._starts) and self._starts[line] < span.end:
            pieces.append(
                (line, 0, self._units(self._starts[line], min(span.end, self._ends[line])))
            )
        return pieces

    def _line_and_column(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        return line, self._units(self._starts[line], offset)

    def _units(self, start: int, end: int) -> int:
        return len(self._text[start:end].encode(self._codec, "surrogatepass")) // self._unit
