"""The options of `compile`."""

from dataclasses import field
from pathlib import Path
from typing import Annotated

from rulegen.support.errors import RulegenError
from rulegen.support.files import PathLike
from rulegen.support.options import Flag, mention, options

Output = Annotated[PathLike | None, Flag("Write here, not to standard output.", "FILE", Path)]
Force = Annotated[bool, Flag("Replace a file that is not an earlier output of this command.")]
Derived = Annotated[bool, Flag("Add the derived attributes.")]
Reasons = Annotated[int, Flag("Add the ids of each sum's N largest rules.", "N")]
Prefix = Annotated[str, Flag("Put this before the name of each added column.", "TEXT")]
_SQL = "With --to sql"
_DIALECTS = (
    "duckdb (default), sqlite, postgres, mysql, spark or databricks, clickhouse, trino, bigquery,"
    " snowflake, sqlserver or ansi."
)
_TABLE = "The table to read, or schema.table; by default, cases."
_DB = "Write for the table as it is in this database: its dialect, names and types."
_PLAIN = "Trust each column to have its declared type and spelling."


@options
class ExportOptions:
    output: Output = None
    force: Force = False
    derived: Derived = False
    reasons: Reasons = 0
    prefix: Prefix = ""


@options
class SqlOptions(ExportOptions):
    dialect: Annotated[str | None, Flag(_DIALECTS, "NAME", str, _SQL)] = field(
        default=None, kw_only=False
    )
    table: Annotated[str, Flag(_TABLE, "NAME", str, _SQL)] = field(default="cases", kw_only=False)
    db: Annotated[str | None, Flag(_DB, "URL", panel=_SQL)] = None
    plain: Annotated[bool, Flag(_PLAIN, panel=_SQL)] = False
    view: Annotated[str | None, Flag("Create a view of this name.", "NAME", panel=_SQL)] = None
    dbt: Annotated[bool, Flag("Write a dbt model over ref(TABLE).", panel=_SQL)] = False

    def __post_init__(self) -> None:
        if self.view is not None and self.dbt:
            message = f"{mention('view')} does not go with {mention('dbt')}"
            raise RulegenError(message, "dbt makes the view from the model")

    @property
    def is_view(self) -> bool:
        """Tell whether others will filter the query, as dbt too makes a view by default."""
        return self.view is not None or self.dbt
