"""Writes the exported SQL file: a header, and a query, a view or a dbt model."""

import json
import re

from rulegen.support.errors import RulegenError
from rulegen.support.templating import render
from rulegen.targets.sql.query import Query
from rulegen.targets.sql.syntax.layout import wrapped
from rulegen.targets.sql.syntax.spelling import Spelling, table_parts

# `verify` tells from these words in a header which rows the query is meant for.
ASSUMES_DECLARATIONS = "Assumes that each column has its declared type and spelling"
FOR_TABLE = "Compile again if the columns change."
_UNTESTED = "This dialect has not been run on the engine. Check it with `rulegen verify --sql`."

# It stands for dbt's reference while the rest is escaped, since no text can hold it.
_REFERENCE = "\ud800"


def to_sql(query: Query, source: str, table: str, view: str | None, dbt: bool) -> str:
    """Write the file. `source` is the name of the rule file."""
    dialect, spell, added = query.dialect, query.spell, query.added()
    if view is not None or dbt:
        query.require_columns(query.width + len(added), dialect.max_view_columns, "the view")
    # A table that was found is written as it was found, whatever becomes of our own names.
    found = query.schema.table
    named = spell.table(table) if found is None else Spelling(dialect, "needed").table(found)
    # With `--empty`, dbt gives a reference an alias of its own.
    rows = f"(SELECT * FROM {_REFERENCE})" if dbt else named
    text = render(
        "sql/file.j2",
        header=_header(query, source),
        view=None if view is None else spell.table(view),
        query=query.select(rows, added, wrap=True),
    )
    if dbt:
        text = re.sub(r"\{(?=[{%#])", '{{ "{" }}', text).replace(_REFERENCE, _dbt_reference(table))
    return text


def _header(query: Query, source: str) -> str:
    dialect, schema = query.dialect, query.schema
    advice = "Edit the source, and compile again." if schema.names is None else FOR_TABLE
    lines = [
        f"Decisions compiled by rulegen, for {dialect.title}. {advice}",
        f"Source: {source}",
        schema.is_plain and f"{ASSUMES_DECLARATIONS}, with no padding, empty text or NaN.",
        not dialect.is_tested and _UNTESTED,
    ]
    return wrapped("\n".join(query.spell.comment(line) for line in lines if line), dialect)


def _dbt_reference(table: str) -> str:
    parts = [json.dumps(part, ensure_ascii=False) for part in table_parts(table)]
    if len(parts) > 2:
        help = "give a model as `name`, or a source as `source.table`"
        raise RulegenError(f"dbt cannot refer to `{table}`", help)
    return f"{{{{ {'ref' if len(parts) == 1 else 'source'}({', '.join(parts)}) }}}}"
