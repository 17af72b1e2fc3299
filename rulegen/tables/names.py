"""Reads the names of columns and attributes that users give in options."""

from rulegen.model.book import RuleBook
from rulegen.model.expressions import Name
from rulegen.model.text import name_key
from rulegen.model.types import NUMBER
from rulegen.support.errors import RulegenError, nearest
from rulegen.tables.options import Names, new_names
from rulegen.tables.table import Table


def split(given: Names, table: Table) -> list[str]:
    """Split each item at its commas, unless the whole item is a column's name."""
    items = [given] if isinstance(given, str) else list(map(str, given))
    return [name for item in items for name in ([item] if table.find(item) else new_names(item))]


def find(text: str, table: Table, book: RuleBook) -> Name:
    """Find the book's attribute, or else the table's column, whose type is not yet known."""
    for name in book.attributes:
        if name_key(str(name)) == name_key(text):
            return name
    if not table.find(text) and (meant := nearest(text, map(str, book.derived), likeness=0.65)):
        raise RulegenError(f"no column or attribute `{text}`", f"did you mean `{meant}`?")
    return Name(table.require(text), NUMBER)
