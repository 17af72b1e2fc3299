"""Describes a shaded matrix of the report as data. No column is lost, however long its name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rulegen.render.html.drawing.tables import widest_word, width_of

# In pixels. Columns whose names would together be wider than `_ROOM` are numbered instead.
_PADDING, _ROOM = 16, 480


class Shaded(NamedTuple):
    """Holds a cell's text, and how strongly it is shaded: blue up to 1, and orange down to -1."""

    text: str
    strength: float = 0


@dataclass(frozen=True)
class Matrix:
    """Holds the columns' names and the named rows, with what each of them stands for."""

    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Shaded]]]
    figure: str
    rows_title: str = ""
    columns_title: str = ""
    sizes: Sequence[str] = ()  # a last row, of how many cases each column has

    @property
    def is_numbered(self) -> bool:
        return len(self.columns) * (widest_word(self.columns) + _PADDING) > _ROOM

    @property
    def headings(self) -> Sequence[str]:
        return (
            [str(at + 1) for at in range(len(self.columns))] if self.is_numbered else self.columns
        )

    @property
    def cell_width(self) -> float:
        texts = [*self.sizes, *(cell.text for _, cells in self.rows for cell in cells)]
        return max(widest_word(self.headings), *map(width_of, texts)) + _PADDING

    @property
    def name_width(self) -> float:
        return widest_word(name for name, _ in self.rows) + _PADDING * (1 + self.is_numbered)

    @property
    def width(self) -> float:
        return self.name_width + len(self.columns) * (self.cell_width + 3)
