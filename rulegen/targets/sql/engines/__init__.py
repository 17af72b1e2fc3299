"""Finds a dialect by its name. Each has a module here."""

from rulegen.support.errors import RulegenError, nearest
from rulegen.support.formatting import listing
from rulegen.targets.sql.dialect import Dialect
from rulegen.targets.sql.engines.ansi import ANSI as ANSI
from rulegen.targets.sql.engines.bigquery import BIGQUERY as BIGQUERY
from rulegen.targets.sql.engines.clickhouse import CLICKHOUSE as CLICKHOUSE
from rulegen.targets.sql.engines.duckdb import DUCKDB as DUCKDB
from rulegen.targets.sql.engines.mysql import MYSQL as MYSQL
from rulegen.targets.sql.engines.postgres import POSTGRES as POSTGRES
from rulegen.targets.sql.engines.snowflake import SNOWFLAKE as SNOWFLAKE
from rulegen.targets.sql.engines.spark import SPARK as SPARK
from rulegen.targets.sql.engines.sqlite import SQLITE as SQLITE
from rulegen.targets.sql.engines.sqlserver import SQLSERVER as SQLSERVER
from rulegen.targets.sql.engines.trino import TRINO as TRINO

_ENGINES = (DUCKDB, SQLITE, POSTGRES, MYSQL, SPARK, CLICKHOUSE, TRINO, BIGQUERY)
DIALECTS = {dialect.name: dialect for dialect in (*_ENGINES, SNOWFLAKE, SQLSERVER, ANSI)}
_OTHER_NAMES = {
    "athena": TRINO,
    "awsathena": TRINO,
    "clickhousedb": CLICKHOUSE,
    "databricks": SPARK,
    "mariadb": MYSQL,
    "mssql": SQLSERVER,
    "postgresql": POSTGRES,
}
_SERVED_BY_ANSI = ("oracle", "redshift", "sas", "teradata")


def find_dialect(name: str) -> Dialect | None:
    """Find a dialect by our name for it, or by SQLAlchemy's."""
    return (DIALECTS | _OTHER_NAMES).get(name.lower())


def dialect_named(name: str) -> Dialect:
    if found := find_dialect(name):
        return found
    meant = ANSI.name if name.lower() in _SERVED_BY_ANSI else nearest(name, DIALECTS)
    help = f"did you mean `{meant}`?" if meant else f"the dialects are {listing(DIALECTS)}"
    raise RulegenError(f"there is no SQL dialect for `{name}`", help)
