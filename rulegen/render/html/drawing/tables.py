"""Describes a table of the report as data. One template draws them all, as cards where narrow."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

from rulegen.render.html.wording import Conjunct
from rulegen.support.formatting import percent

_Row = TypeVar("_Row")

# These widths are in pixels, and a little more than the usual fonts need.
_NARROW, _LETTER, _WIDE = 5.2, 8.5, 11.5
_GAP, _BAR, _CLAUSE = 18, 64, 142
# A line may break between any two of the wide characters of Chinese and Japanese.
_WORD = re.compile(r"[^\s\u2e80-\uffff]+|\S")


class Bar(NamedTuple):
    """Runs from `start` to `end`, as shares of its cell, with a whisker over any `interval`."""

    end: float
    style: str = ""
    start: float = 0
    interval: tuple[float, float] | None = None


class Cell(NamedTuple):
    """Holds a cell's text, and what is drawn with it. `figure` names it as in the JSON.

    With a `colour` the text is an outcome. `details` and a `remark` are small lines under it.
    """

    text: str = ""
    figure: str = ""
    bars: Sequence[Bar] = ()
    colour: int | None = None
    clauses: Sequence[Conjunct] = ()
    details: Sequence[str] = ()
    remark: str = ""
    is_notable: bool = False


class Column(NamedTuple):
    """Holds a column's title and cells. A `name` heads its row, and a `stack` lines bars up."""

    title: str
    cells: Sequence[Cell]
    kind: Literal["name", "text", "number", "stack"] = "number"
    key: str = ""  # the CSS class of the colour that it stands for

    @property
    def has_bars(self) -> bool:
        return any(cell.bars for cell in self.cells)

    @property
    def has_clauses(self) -> bool:
        return any(cell.clauses for cell in self.cells)

    @property
    def style(self) -> str:
        """Name the CSS classes of its cells."""
        return self.kind + " bars" * self.has_bars + " clauses" * self.has_clauses

    @property
    def text_width(self) -> float:
        """Give the width that the cells' text needs, if no word or number is to be broken."""
        if self.kind == "number":
            return max((width_of(cell.text) for cell in self.cells), default=0)
        texts = [cell.text for cell in self.cells]
        texts += (p.text for cell in self.cells for clause in cell.clauses for p in clause.pieces)
        has_chips = any(cell.colour is not None for cell in self.cells)
        return max(widest_word(texts) + _GAP * has_chips, _CLAUSE * self.has_clauses)

    @property
    def width(self) -> float:
        details = (detail for cell in self.cells for detail in cell.details)
        keyed_title = width_of(self.title) + _GAP if self.key else 0
        own = self.text_width + _BAR * self.has_bars
        return _GAP + max(own, 0.9 * widest_word([self.title, *details]), keyed_title)


@dataclass(frozen=True)
class DataTable:
    """Holds the columns that apply. `rules` has each row's rule, and `marked` rows stand out."""

    candidates: Sequence[Column | None]
    rules: Sequence[str] = ()
    marked: Sequence[bool] = ()
    style: str = ""

    @property
    def columns(self) -> list[Column]:
        return [column for column in self.candidates if column]

    def only(self, rows: Sequence[int]) -> "DataTable":
        """Keep just some of the rows, with their bars on the scale of all."""
        columns = [c._replace(cells=[c.cells[at] for at in rows]) for c in self.columns]
        return DataTable(columns, style=self.style)

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    @property
    def width(self) -> float:
        return sum(column.width for column in self.columns) - _GAP


def width_of(text: str) -> float:
    wide = sum(c.isupper() or c in "mw%" or c > "\u2e80" for c in text)
    narrow = sum(c in " ,.()-fijlt" for c in text)
    return wide * _WIDE + narrow * _NARROW + (len(text) - wide - narrow) * _LETTER


def widest_word(texts: Iterable[str]) -> float:
    return max((width_of(word) for text in set(texts) for word in _WORD.findall(text)), default=0)


def names(title: str, texts: Iterable[str]) -> Column:
    """Make the column that heads the rows."""
    return Column(title, [Cell(text) for text in texts], "name")


def numbers(
    title: str, values: Iterable[_Row | None], format: Callable[[_Row], str], figure: str = ""
) -> Column | None:
    """Make a column of figures, or none if no figure is known."""
    texts = [None if value is None else format(value) for value in values]
    cells = [Cell(text or "-", figure) for text in texts]
    return Column(title, cells) if any(texts) else None


def keyed(column: Column | None, key: str) -> Column | None:
    """Put a dot by a column's title, in the colour of the bars that draw it."""
    return column and column._replace(key=key)


def meters(
    title: str,
    values: Sequence[float | None],
    figure: str = "",
    styles: str | Sequence[str] = "",
    format: Callable[[float], str] = percent,
    full: float = 0,
) -> Column | None:
    """Make a column of figures with bars. It is None if no figure is known."""
    if not (column := numbers(title, values, format, figure)):
        return None
    drawn = zip(column.cells, bars_for([v or 0 for v in values], styles, full), strict=True)
    return Column(title, [cell._replace(bars=[bar]) for cell, bar in drawn])


def bars_for(values: Sequence[float], styles: str | Sequence[str], full: float = 0) -> list[Bar]:
    """Draw each value from 0, to the left if it is negative, on a scale that reaches `full`."""
    least = min([0, *values])
    span = max([full, *values]) - least or 1
    styles = [styles] * len(values) if isinstance(styles, str) else styles

    def bar(value: float, style: str) -> Bar:
        start, end = sorted(((value - least) / span, -least / span))
        return Bar(end, "negative" if value < 0 else style, start)

    return list(map(bar, values, styles))


def paired_bars(pairs: Sequence[tuple[float | None, float | None]]) -> Column:
    """Make a column that draws two figures of each row, the first in grey above the second."""
    full = max((abs(value or 0) for pair in pairs for value in pair), default=0) or 1
    bars = ([Bar((a or 0) / full), Bar((b or 0) / full, "accent")] for a, b in pairs)
    return Column("", [Cell(bars=pair) for pair in bars])
