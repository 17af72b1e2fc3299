"""Moves each `WITH` to the start of its statement, the only place that SQL Server allows."""

from rulegen.targets.sql.dialect import Dialect
from rulegen.targets.sql.syntax.tokens import tokenize


def hoisted(sql: str, dialect: Dialect) -> str:
    """Join the common table expressions of all subqueries into one `WITH`, the innermost first."""
    if dialect.nests_with:
        return sql
    definitions = []
    while found := _last_with(sql, dialect):
        start, first, end = found
        definitions.append(sql[first:end].strip(" "))
        sql = sql[:start] + sql[end:]
    return f"WITH {', '.join(definitions)}\n{sql}" if definitions else sql


def _last_with(sql: str, dialect: Dialect) -> tuple[int, int, int] | None:
    """Find where the last `WITH` starts, where its definitions do, and where its `SELECT` does."""
    tokens = [token for token in tokenize(sql, dialect) if token.kind != "comment"]
    # A hint such as `WITH (NOLOCK)` follows a name.
    starts = [
        at
        for at, t in enumerate(tokens)
        if t.key == "with" and (not at or tokens[at - 1].key == "(")
    ]
    depth = 0
    for token in tokens[starts[-1] :] if starts else ():
        depth += (token.key == "(") - (token.key == ")")
        if not depth and token.key == "select":
            return tokens[starts[-1]].start, tokens[starts[-1]].end, token.start
    return None
