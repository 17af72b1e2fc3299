"""Connects to the user's database, read-only unless asked, and never shows a password."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from rulegen.support.errors import RulegenError, require_unicode
from rulegen.support.options import mention
from rulegen.tables.url import database_file
from rulegen.targets.sql.dialect import Dialect
from rulegen.targets.sql.engines import ANSI, dialect_named, find_dialect
from rulegen.targets.sql.syntax.hoisting import hoisted

BATCH_ROWS = 50_000

_EXAMPLE = "postgresql://user:password@host/database, mysql://..., sqlite:///file or duckdb:///file"
# For an address that names no driver: the one that rulegen's extra of that name installs.
_DRIVERS = {
    "postgres": ("postgresql+psycopg", "postgres"),
    "postgresql": ("postgresql+psycopg", "postgres"),
    "mysql": ("mysql+pymysql", "mysql"),
    "mariadb": ("mariadb+pymysql", "mysql"),
}
_READ_ONLY = {
    "postgresql": "SET TRANSACTION READ ONLY",
    "mysql": "SET SESSION TRANSACTION READ ONLY",
    "mariadb": "SET SESSION TRANSACTION READ ONLY",
}
_CONNECT_SECONDS = 20
_WITH_TIMEOUT = ("psycopg", "psycopg2", "pymysql", "mysqldb")  # the drivers that take one
_SECRET = re.compile("pass|pwd|secret|token|key|odbc", re.IGNORECASE)
# What a message may hold by chance: words, a file's name, a port or an address, or a short text.
_GUESSABLE = re.compile(r"[A-Za-z _.'/-]+|[0-9.:]+|.{1,5}")
_LABELLED_SECRET = re.compile(
    r"""((?:pass\w*|pwd|secret|token) ?= ?|://[^:/@\s]*:(?=\S*@))"""
    r"""(?:'[^']*'|"[^"]*"|\{[^}]*\}|[^\s;&@]+)""",
    re.IGNORECASE,
)


class EngineError(RulegenError):
    """The engine refused a statement."""


class QueryCursor(NamedTuple):
    """Gives a query's rows and its DB-API `description`: each column's name and type code."""

    description: Sequence[Sequence[Any]]
    fetch: Callable[[int], Sequence[Sequence[Any]]]


@dataclass(frozen=True)
class Database:
    """Wraps an open connection: SQLAlchemy's for a server, and the driver's own for a file."""

    engine: str
    place: str
    connection: Any
    errors: tuple[type[Exception], ...]
    secrets: tuple[str, ...] = ()

    @property
    def dialect(self) -> Dialect:
        return dialect_named(self.engine)

    @property
    def nearest_dialect(self) -> Dialect:
        """Give the engine's dialect, or standard SQL if it has none of its own."""
        return find_dialect(self.engine) or replace(ANSI, folds_names=str.upper)

    @property
    def title(self) -> str:
        return self.dialect.title

    @property
    def _is_server(self) -> bool:
        return self.engine not in ("sqlite", "duckdb")

    @contextmanager
    def query(self, sql: str) -> Iterator[QueryCursor]:
        """Run a query and give a cursor that streams its rows."""
        sql = hoisted(sql, self.nearest_dialect)
        with self.reporting(sql):
            if not self._is_server:
                cursor = self.connection.execute(sql)
                yield QueryCursor(cursor.description or (), cursor.fetchmany)
                return
            options = {"stream_results": True, "no_parameters": True}
            # A statement that fails must not spoil the transaction for the next.
            with (
                self._savepoint(),
                closing(self.connection.exec_driver_sql(sql, None, options)) as result,
            ):
                description = result.cursor.description if result.returns_rows else ()
                yield QueryCursor(description, result.fetchmany)

    def rows(self, sql: str) -> list[Sequence[Any]]:
        with self.query(sql) as result:
            return [row for batch in iter(lambda: result.fetch(BATCH_ROWS), []) for row in batch]

    def commit(self, statement: str) -> None:
        statement = hoisted(statement, self.nearest_dialect)
        with self.reporting(statement):
            if self._is_server:
                self.connection.exec_driver_sql(statement, None, {"no_parameters": True})
            else:
                self.connection.execute(statement)
            self.connection.commit()

    @contextmanager
    def reporting(self, sql: str = "") -> Iterator[None]:
        require_unicode(sql, "the query")
        try:
            yield
        except self.errors as error:
            message = f"the database says: {_cause(error, self.secrets, self.place + sql)}"
            raise EngineError(message, place=self.place) from None

    def _savepoint(self) -> Any:
        return self.connection.begin_nested() if self.engine == "postgresql" else ExitStack()


@contextmanager
def connect(url: str, *, write: bool = False) -> Iterator[Database]:
    with ExitStack() as stack:
        if file := database_file(url):
            database = _open_file(file.engine, file.path, write)
            # DuckDB will not close under a stream that an error cut short. It closes once dropped.
            stack.callback(_close, database)
        else:
            database = _open_server(url, write, stack)
        yield database


def _close(database: Database) -> None:
    with suppress(*database.errors):
        database.connection.close()


def _open_file(engine: str, path: str, write: bool) -> Database:
    """Open a SQLite or DuckDB file with its own driver, or without a path a new one in memory."""
    in_memory = path in ("", ":memory:")
    if not in_memory and not Path(path).is_file():
        help = f"write {engine}:///relative/path or {engine}:////absolute/path"
        raise RulegenError(f"cannot open the database `{path}`: no such file", help)
    driver = _imported("sqlite3" if engine == "sqlite" else "duckdb", extra=engine)
    try:
        if in_memory:
            connection = driver.connect(":memory:")
        elif engine == "sqlite":
            address = f"{Path(path).resolve().as_uri()}?mode={'rw' if write else 'ro'}"
            connection = driver.connect(address, uri=True)
        else:
            require_unicode(path, "the name of a DuckDB file")
            connection = driver.connect(path, read_only=not write)
    except driver.Error as error:
        raise RulegenError(f"cannot open the database `{path}`: {_cause(error)}") from None
    return Database(engine, path or engine, connection, (driver.Error,))


def _open_server(address: str, write: bool, stack: ExitStack) -> Database:
    scheme = address.partition("://")[0]
    driver, extra = _DRIVERS.get(scheme, (scheme, None))
    sqlalchemy = _imported("sqlalchemy", extra or "db")
    url = _parsed(address, sqlalchemy).set(drivername=driver)
    # Some drivers take the password among the options, so those are never shown either.
    place = url.set(query={})._replace(password=None).render_as_string()
    options = (v for k, values in url.normalized_query.items() if _SECRET.search(k) for v in values)
    public = str([values for key, values in url.query.items() if not _SECRET.search(key)])
    secrets = tuple(each for each in (url.password, *options) if each and each not in public)
    try:
        can_wait = url.get_driver_name() in _WITH_TIMEOUT and "connect_timeout" not in url.query
        timeout = {"connect_timeout": _CONNECT_SECONDS} if can_wait else {}
        unpooled = sqlalchemy.pool.NullPool
        engine = sqlalchemy.create_engine(
            url, poolclass=unpooled, connect_args=timeout, future=True
        )
    except (ImportError, sqlalchemy.exc.NoSuchModuleError):
        help = f"install `rulegen[{extra}]`" if extra else "install its SQLAlchemy driver"
        raise RulegenError(f"there is no driver for `{driver}` here", help) from None
    try:
        connection = stack.enter_context(engine.connect())
    except Exception as error:  # a driver may refuse its options with any kind of error
        cause = _cause(error, secrets, place)
        raise RulegenError(f"cannot connect: {cause}", place=place) from None
    errors = (sqlalchemy.exc.SQLAlchemyError, engine.dialect.dbapi.Error)
    database = Database(url.get_backend_name(), place, connection, errors, secrets)
    if not write and database.engine in _READ_ONLY:
        with database.reporting():
            connection.exec_driver_sql(_READ_ONLY[database.engine])
    return database


def _parsed(address: str, sqlalchemy: Any) -> Any:
    """Parse a URL. An error never quotes it, since any part of a bad one may be the password."""
    try:
        url = sqlalchemy.engine.make_url(address.encode().decode())  # no lone surrogate
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise RulegenError(
            f"{mention('db')} is not a database's address", f"write {_EXAMPLE}"
        ) from None
    if "@" in f"{url.host}{url.database}" or ("@" in address and url.username is None):
        raise RulegenError(
            f"{mention('db')} has an `@` too many", "in a password, write `@` as `%40`"
        )
    return url


def _imported(module: str, extra: str) -> Any:
    try:
        return __import__(module)
    except ImportError:
        help = f"install `rulegen[{extra}]`"
        raise RulegenError(f"this database needs the package `{module}`", help) from None


def _cause(error: Exception, secrets: Sequence[str] = (), known: str = "") -> str:
    """Give the first line of a driver's message, with any password that it quotes masked.

    A mask where the reader can tell the word would give the password away. So one that is a plain
    word or number, or is part of the `known` address or statement, is masked only where the
    message calls it a password.
    """
    cause = getattr(error, "orig", None) or error
    parts = (*cause.args, getattr(cause, "message", None))  # Trino's last argument is a query's id
    text = next((part for part in reversed(parts) if isinstance(part, str) and part), str(cause))
    for secret in secrets:
        if not (_GUESSABLE.fullmatch(secret) or secret.lower() in known.lower()):
            text = text.replace(secret, "***")
    return _LABELLED_SECRET.sub(r"\1***", text).strip().partition("\n")[0][:400]
