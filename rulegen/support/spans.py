"""Defines a stretch of text, and a change to one."""

from typing import NamedTuple


class Span(NamedTuple):
    """Marks a stretch of the parsed text by its character offsets."""

    start: int
    end: int

    def touches(self, offset: int) -> bool:
        """Tell whether a cursor at `offset` is inside the span or at either end."""
        return self.start <= offset <= self.end

    def shifted(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by)


class Edit(NamedTuple):
    """Puts `text` in the place of a span."""

    span: Span
    text: str
