"""Asks an engine what the cells of one column hold."""

from collections.abc import Iterator

from rulegen.tables.database.connection import BATCH_ROWS, Database
from rulegen.tables.database.remote import Remote
from rulegen.targets.sql.schema import Storage
from rulegen.targets.sql.syntax.spelling import Spelling

_SQLITE_TYPES: dict[frozenset[str], Storage] = {
    frozenset({"integer"}): "integer",
    frozenset({"real"}): "double",
    frozenset({"integer", "real"}): "double",
    frozenset({"text"}): "text",
}


class ColumnProbe:
    """Runs small queries on the cells that are not NULL. A test names the column by its `sql`."""

    def __init__(self, database: Database, table: Remote, name: str) -> None:
        self._database, self._dialect = database, table.dialect
        self.spell = Spelling(table.dialect)
        self.sql = f"t.{self.spell.exact_name(name)}"
        self._text = table.dialect.to_text.format(self.sql)
        self._rows = f"{table.sql} t WHERE {self.sql} IS NOT NULL"

    def texts(self, test: str = "1 = 1", most: int | None = None) -> Iterator[str]:
        """Yield the different texts of the cells that pass a test."""
        sql = f"SELECT DISTINCT {self._text} AS cell FROM {self._rows} AND {test}"
        if most:
            sql = self._dialect.first_rows.format("cell", f"({sql}) t", most)
        with self._database.query(sql) as result:
            while batch := result.fetch(BATCH_ROWS):
                yield from (text for (text,) in batch)

    def first(self, test: str) -> str | None:
        """Give the text of the first cell that passes a test."""
        sql = self._dialect.first_rows.format(self._text, f"{self._rows} AND {test}", 1)
        found = self._database.rows(sql)
        return str(found[0][0]) if found else None

    def sqlite_storage(self, if_blank: Storage | None) -> Storage | None:
        """Give the kind of a SQLite column from its values, since it may hold any."""
        sql = f"SELECT DISTINCT typeof({self.sql}) FROM {self._rows} AND trim({self.sql}) <> ''"
        types = frozenset(type for (type,) in self._database.rows(sql))
        return _SQLITE_TYPES.get(types) if types else if_blank
