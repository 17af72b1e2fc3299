"""Reads the text of a SQL file just far enough to run its query on rows other than its table's."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise, zip_longest

from rulegen.model.text import name_key
from rulegen.support.errors import RulegenError
from rulegen.tables.database.connection import EngineError
from rulegen.targets.sql.dialect import Dialect
from rulegen.targets.sql.file import ASSUMES_DECLARATIONS, FOR_TABLE
from rulegen.targets.sql.syntax.tokens import SqlToken, tokenize

_VIEW = re.compile(r"create( \w+)* view( (?!as\b)[^ (]+)+ as ")
_WRITES = {"alter", "commit", "create", "delete", "drop", "insert", "into", "merge", "update"}
_DBT_OPENING = ["(", "select", "*", "from"]  # before the table, in a model that `compile` wrote
# What may follow a table that has no alias.
_CLAUSES = {"", ")", ",", "cross", "group", "inner", "join", "left", "limit", "order", "where"}


class SqlText:
    """Holds one query, or the query of one view. Any other text is refused, since it may write."""

    def __init__(self, text: str, dialect: Dialect, place: str = "") -> None:
        self._text, self._place = text, place
        self._tokens = [token for token in tokenize(text, dialect) if token.kind != "comment"]
        while self._tokens and self._tokens[-1].key == ";":
            self._tokens.pop()
        if view := _VIEW.match(" ".join(token.key for token in self._tokens[:30])):
            del self._tokens[: view[0].count(" ")]
        self._is_created = view is not None
        self._keys = [token.key for token in self._tokens] + ["", ""]
        self._refuse_all_but_a_query()

    @property
    def query(self) -> str:
        return self._text[self._tokens[0].start : self._tokens[-1].end]

    @property
    def is_view(self) -> bool:
        """Tell whether the query is a view's, or was a dbt model's, which is written alike."""
        return self._is_created or any(map(self._is_dbt_reference, self._table_mentions))

    @property
    def is_plain(self) -> bool:
        """Tell whether the header says that the query trusts the declarations."""
        return f"-- {ASSUMES_DECLARATIONS}" in self._text

    @property
    def is_for_table(self) -> bool:
        """Tell whether the header says that the query was written for one table's columns."""
        return FOR_TABLE in self._text

    @property
    def table(self) -> str:
        """Give the name of the table that the query reads, as it is written there."""
        return self._written(self._table_mentions[0])

    def reading(self, source: str) -> str:
        """Give the query with `source`, a table or a bracketed query, in place of its table."""
        parts, done = [], self._tokens[0].start
        for mention in self._table_mentions:
            alias = f" AS {self._written(mention[-1:])}"
            parts += [self._text[done : self._tokens[mention.start].start], source]
            parts += [alias] if self._keys[mention.stop] in _CLAUSES else []
            done = self._tokens[mention[-1]].end
        return "".join([*parts, self._text[done : self._tokens[-1].end]])

    def spelling_of(self, column: str) -> str | None:
        """Find how the query writes the name of a column of its table, if it has that name."""
        at = self._first_mentions.get(name_key(column))
        return None if at is None else self._written(range(at, at + 1))

    def aliases(self) -> list[str]:
        """List the names that the query gives with `AS`, apart from those of its own values."""
        names = (t for before, t in pairwise(self._tokens) if before.key == "as" and t.is_name)
        return [name.value for name in names if not name.value.endswith("_")]

    def first_difference(self, other: "SqlText") -> str | None:
        """Find where the query first departs from another, in more than layout and letter case."""
        for ours, theirs in zip_longest(self._compared(), other._compared()):
            if ours is None or theirs is None or ours[0] != theirs[0]:
                return self._line_of(ours[1] if ours else self._tokens[-1])
        return None

    def literals_not_in(self, other: "SqlText") -> list[str | float]:
        """List the texts and numbers that the query has more often than another."""
        return list(self._literals() - other._literals())

    def _refuse_all_but_a_query(self) -> None:
        help = "give a file of one `SELECT` or `CREATE VIEW`; nothing is written to the database"
        if not self._tokens:
            raise RulegenError("this file holds no query", help, self._place)
        for at, token in enumerate(self._tokens):
            fault = None
            if token.key == self._keys[at + 1] == "{":
                fault, help = "this is a dbt model", "give the file that `dbt compile` makes of it"
            elif token.key == ";":
                fault = "this file holds more than one statement"
            elif (token.key in _WRITES and self._keys[at - 1] != ".") or (
                not at and token.key not in ("select", "with")
            ):
                fault = f"this `{token.value}` cannot be run read-only"
            if fault:
                raise RulegenError(fault, help, self._line_of(token))

    @cached_property
    def _table_mentions(self) -> list[range]:
        """Find the tokens that name the table: the first one read that the query does not make."""
        keys, mentions, is_query = self._keys, [], [True]
        for at, key in enumerate(keys[:-3]):
            # Within brackets that hold no query, as those of `extract` do, `FROM` names no table.
            if key == "(":
                is_query.append(keys[at + 1] in ("select", "with"))
            elif key == ")":
                is_query = is_query[:-1] or [True]
            if key != "from" or not is_query[-1] or keys[at - 1] == "distinct":
                continue
            end = at + 2
            while keys[end] == "." and keys[end + 1]:
                end += 2
            if self._tokens[at + 1].is_name and keys[end] not in ("(", "::"):
                mentions.append(range(at + 1, end))
        steps = {
            t.value for at, t in enumerate(self._tokens) if keys[at + 1 : at + 3] == ["as", "("]
        }
        tables = [m for m in mentions if len(m) > 1 or self._tokens[m.start].value not in steps]
        tables = [m for m in tables if "t" in keys[m.stop : m.stop + 2]] or tables
        if not tables:
            raise EngineError("it reads no table")
        return [m for m in tables if self._written(m) == self._written(tables[0])]

    @cached_property
    def _first_mentions(self) -> dict[str, int]:
        """Map each name to its first token, preferring one that follows `t.`."""
        names = [at for at, token in enumerate(self._tokens) if token.is_name]
        of_t = [at for at in names if self._keys[at - 2 : at] == ["t", "."]]
        return {name_key(self._tokens[at].value): at for at in reversed(of_t + names)}

    def _compared(self) -> list[tuple[str, SqlToken]]:
        table: set[int] = set()
        for mention in self._table_mentions:
            table.update(mention)
            if self._is_dbt_reference(mention):
                table.update(range(mention.start - len(_DBT_OPENING), mention.stop + 1))
        tokens = (token for at, token in enumerate(self._tokens) if at not in table)
        return [(name_key(t.value) if t.is_name else t.value, t) for t in tokens]

    def _is_dbt_reference(self, mention: range) -> bool:
        before = self._keys[mention.start - len(_DBT_OPENING) : mention.start]
        return before == _DBT_OPENING and self._keys[mention.stop] == ")"

    def _literals(self) -> Counter[str | float]:
        literals = (token for token in self._tokens if token.kind in ("text", "number"))
        return Counter(t.value if t.kind == "text" else float(t.value) for t in literals)

    def _written(self, tokens: range) -> str:
        return self._text[self._tokens[tokens[0]].start : self._tokens[tokens[-1]].end]

    def _line_of(self, token: SqlToken) -> str:
        line = self._text.count("\n", 0, token.start) + 1
        return f"{self._place}:{line}"
