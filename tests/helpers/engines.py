"""Real SQL engines behind one interface, and the fixtures that run a test on each.

Servers start when first wanted, on loopback in a temporary folder, and stop with the process.
"""

import atexit
import getpass
import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
import time
from datetime import date, datetime, timedelta
from functools import cache, partial
from pathlib import Path

import pytest

NAMES = ("sqlite", "duckdb", "postgres", "mysql", "spark", "clickhouse")
PASSWORD = "s3cr3t-pass"


class Missing(Exception):
    """The engine is not installed."""


class Engine:
    """Loads rows through its driver's parameters, so it shares no spelling with rulegen."""

    name = url = None
    quote, placeholder, view = '"', "?", "VIEW"
    types = {"number": "DOUBLE", "text": "TEXT", "boolean": "BOOLEAN", "date": "DATE"}  # noqa: RUF012
    types |= {"date time": "TIMESTAMP"}
    has_infinities = overflows = keeps_order = True

    def execute(self, sql):
        cursor = self.connection.cursor()
        cursor.execute(sql)
        return cursor

    def rows(self, sql):
        """The names of the query's columns, and its rows."""
        cursor = self.execute(sql)
        return [column[0] for column in cursor.description], list(map(tuple, cursor.fetchall()))

    def load(self, table, columns, rows):
        """`columns` gives each one's type: a key of `types`, or as the engine names it."""
        listed = ", ".join(f"{self.named(n)} {self.types.get(t, t)}" for n, t in columns.items())
        self.execute(f"DROP TABLE IF EXISTS {table}")
        self.execute(f"CREATE TABLE {table} ({listed})")
        self.insert(table, len(columns), rows)

    def insert(self, table, width, rows):
        marks = ", ".join([self.placeholder] * width)
        self.connection.cursor().executemany(f"INSERT INTO {table} VALUES ({marks})", rows)

    def stored(self, name, form):
        """The name of a column, in a table that suits a form of query."""
        return name

    def named(self, name):
        return self.quote + name.replace(self.quote, self.quote * 2) + self.quote


class Sqlite(Engine):
    name = "sqlite"

    def __init__(self, folder):
        self.url = f"sqlite:///{folder}/test.db"
        self.connection = sqlite3.connect(folder / "test.db", isolation_level=None)
        self.execute("PRAGMA synchronous = OFF")

    def insert(self, table, width, rows):
        stored = [[str(v) if isinstance(v, date) else v for v in row] for row in rows]
        self.execute("BEGIN")
        super().insert(table, width, stored)
        self.execute("COMMIT")


class Duckdb(Engine):
    name = "duckdb"

    def __init__(self, folder):
        self.url = f"duckdb:///{folder}/test.duckdb"
        self._path, self._open = folder / "test.duckdb", None
        self._duckdb = _imported("duckdb")
        self.keeps_order = not self._duckdb.__version__.startswith("1.")

    @property
    def connection(self):
        self._open = self._open or self._duckdb.connect(self._path)
        return self._open

    def insert(self, table, width, rows):
        cursor = self.connection.cursor()
        cursor.register("given", _arrow(width, rows))
        cursor.execute(f"INSERT INTO {table} SELECT * FROM given")

    def release(self):
        """The file can be open only once."""
        self.connection.close()
        self._open = None


class Postgres(Engine):
    name, placeholder, overflows = "postgres", "%s", False
    types = Engine.types | {"number": "DOUBLE PRECISION"}

    def __init__(self, folder):
        psycopg = _imported("psycopg")
        places = map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
        programs = Path(_program("initdb", *places)).parent
        user, port, data = _owner(folder, "postgres"), _free_port(), folder / "data"
        (folder / "password").write_text(PASSWORD)
        setup = ["-D", data, "-U", "tester", "--pwfile", folder / "password", "-A", "scram-sha-256"]
        _run([programs / "initdb", *setup, "-E", "UTF8", "--locale", "C", "--no-sync"], user)
        options = ["-p", str(port), "-h", "127.0.0.1", "-k", "", "-F"]
        self.url = f"postgresql://tester:{PASSWORD}@127.0.0.1:{port}/postgres"
        self.connection = _serve(
            [programs / "postgres", "-D", data, *options],
            user,
            lambda: psycopg.connect(self.url, autocommit=True, prepare_threshold=None),
        )

    def stored(self, name, form):
        is_unquoted = form in ("plain", "ansi", "plain db") and re.fullmatch(
            "[A-Za-z][A-Za-z0-9_]*", name
        )
        return name.lower() if is_unquoted else name

    def insert(self, table, width, rows):
        with self.connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


class Mariadb(Engine):
    name, quote, placeholder = "mysql", "`", "%s"
    types = Engine.types | {"date time": "DATETIME"}
    has_infinities = overflows = False

    def __init__(self, folder):
        pymysql = _imported("pymysql")
        server, install = _program("mariadbd", "/usr/sbin"), _program("mariadb-install-db")
        user, port = _owner(folder, "mysql"), _free_port()
        options = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M"]
        _run([install, *options, "--skip-test-db"], user)
        (folder / "start.sql").write_text(
            "CREATE DATABASE test CHARACTER SET utf8mb4;\n"
            f"CREATE USER tester@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n"
            "GRANT ALL ON *.* TO tester@'127.0.0.1';\n"
        )
        options += [f"--port={port}", "--bind-address=127.0.0.1", f"--socket={folder}/socket"]
        # InnoDB holds at most 1,017 columns.
        options += [f"--init-file={folder}/start.sql", "--default-storage-engine=MyISAM"]
        self.url = f"mysql://tester:{PASSWORD}@127.0.0.1:{port}/test"
        account = {"user": "tester", "password": PASSWORD, "database": "test"}
        self.connection = _serve(
            [server, *options, "--skip-name-resolve"],
            user,
            lambda: pymysql.connect(host="127.0.0.1", port=port, autocommit=True, **account),
        )


class Spark(Engine):
    name, quote, view = "spark", "`", "TEMPORARY VIEW"
    types = Engine.types | {"text": "STRING", "date time": "TIMESTAMP_NTZ"}
    # Spark works out a query on a few rows at once. From a file, it compiles and schedules it.
    _ROWS_FOR_A_FILE = 200

    def __init__(self, folder):
        sql = _imported("pyspark.sql")
        _program("java", f"{os.environ.get('JAVA_HOME')}/bin")
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        settings = {
            "spark.master": "local[1]",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.extraJavaOptions": "-XX:+UseSerialGC -XX:TieredStopAtLevel=1"
            " -XX:ReservedCodeCacheSize=256m",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "OFF",
            "spark.sql.shuffle.partitions": "1",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.warehouse.dir": str(folder / "warehouse"),
        }
        self._folder = folder
        self.session = sql.SparkSession.builder.config(map=settings).getOrCreate()
        atexit.register(self.session.stop)

    def execute(self, sql):
        return self.session.sql(sql)

    def rows(self, sql):
        frame = self.execute(sql)
        return frame.columns, list(map(tuple, frame.collect()))

    def described(self, table):
        return self.session.table(table).dtypes

    def load(self, table, columns, rows):
        given = _arrow(len(columns), rows)
        if len(rows) < self._ROWS_FOR_A_FILE:
            frame = self.session.createDataFrame(given)
        else:
            path = f"{tempfile.mkdtemp(dir=self._folder)}/rows.parquet"
            _imported("pyarrow.parquet").write_table(given, path)
            frame = self.session.read.parquet(path)
        types = (self.types.get(type, type) for type in columns.values())
        casts = [f"CAST(c{at} AS {type})" for at, type in enumerate(types)]
        frame.selectExpr(*casts).toDF(*columns).createOrReplaceTempView(table)


class Clickhouse(Engine):
    name, quote = "clickhouse", "`"
    types = {"number": "Float64", "text": "String", "boolean": "Bool", "date": "Date32"}  # noqa: RUF012
    types |= {"date time": "DateTime64(6, 'UTC')"}

    def __init__(self, folder):
        self._session = _imported("chdb.session").Session(str(folder / "data"))
        self._file = folder / "rows.parquet"
        self.execute("SET max_threads = 1, schema_inference_use_cache_for_file = 0")
        self.execute("SET max_query_size = 10000000, max_ast_elements = 1000000")
        atexit.register(self._session.close)

    def execute(self, sql):
        return self._session.query(sql, "Arrow")

    def rows(self, sql):
        table = _imported("pyarrow").ipc.open_file(self.execute(sql).bytes()).read_all()
        columns = (
            [v.replace(tzinfo=None) if isinstance(v, datetime) else v for v in column.to_pylist()]
            for column in table.columns
        )
        return table.column_names, list(zip(*columns, strict=True))

    def described(self, table):
        return [row[:2] for row in self.rows(f"DESCRIBE {table}")[1]]

    def load(self, table, columns, rows):
        types = [self.types.get(type, type) for type in columns.values()]
        types = [type if "Nullable" in type else f"Nullable({type})" for type in types]
        listed = ", ".join(f"{self.named(n)} {t}" for n, t in zip(columns, types, strict=True))
        self.execute(f"CREATE OR REPLACE TABLE {table} ({listed}) ENGINE = Memory")
        _imported("pyarrow.parquet").write_table(_arrow(len(columns), rows), self._file)
        given = ", ".join(f"c{at}" for at in range(len(columns)))
        self.execute(f"INSERT INTO {table} SELECT {given} FROM file('{self._file}')")

    def named(self, name):
        return super().named(name.replace("\\", "\\\\"))


class Bigquery(Engine):
    """Google's reference evaluator for BigQuery's language, in an unofficial build."""

    name, overflows, keeps_order = "bigquery", False, False
    types = {"number": "FLOAT64", "text": "STRING", "boolean": "BOOL", "date": "DATE"}  # noqa: RUF012
    types |= {"date time": "DATETIME", "INTEGER": "INT64"}

    def __init__(self, folder):
        self._api, self._types = _imported("zetasql.api"), _imported("zetasql.types")
        self._service = _imported("zetasql.core").ZetaSqlLocalService.get_instance()
        self._language = self._types.LanguageOptions.maximum_features()
        for feature in ("ANNOTATION_FRAMEWORK", "COLLATION_SUPPORT"):
            self._language.enabled_language_features.append(
                self._types.LanguageFeature[f"FEATURE_{feature}"]
            )
        self._language.product_mode = self._types.ProductMode.PRODUCT_EXTERNAL

    def described(self, table):
        return list(self._columns.items())

    def load(self, table, columns, rows):
        """It holds one table, of text, and casts that to the columns' types in each query."""
        self._table, self._columns = table, {n: self.types.get(t, t) for n, t in columns.items()}
        texts = [[None if cell is None else str(cell) for cell in row] for row in rows]
        self._content = {"given": self._api.create_table_content(texts)}
        given = self._api.TableBuilder("given")
        for at in range(len(columns)):
            given.add_column(f"c{at}", self._types.TypeKind.TYPE_STRING)
        functions = self._types.ZetaSQLBuiltinFunctionOptions(language_options=self._language)
        catalog = self._api.CatalogBuilder("test").add_table(given.build())
        self._catalog = catalog.with_builtin_functions(functions).build()

    def rows(self, sql):
        columns = enumerate(self._columns.items())
        casts = ", ".join(f"CAST(c{at} AS {type}) AS {self.named(n)}" for at, (n, type) in columns)
        result = self._service.evaluate_query(
            sql=f"WITH {self._table} AS (SELECT {casts} FROM given) (\n{sql}\n)",
            options=self._types.AnalyzerOptions(language_options=self._language),
            simple_catalog=self._catalog,
            table_content=self._content,
        ).to_proto()
        rows = (tuple(map(self._value, row.cell)) for row in result.content.table_data.row)
        return [column.name for column in result.prepared.columns], list(rows)

    def _value(self, cell):
        kind = cell.WhichOneof("value")
        if kind == "datetime_value":
            bits = cell.datetime_value.bit_field_datetime_seconds
            places = ((26, 14), (22, 4), (17, 5), (12, 5), (6, 6), (0, 6))
            return datetime(*(bits >> shift & (1 << width) - 1 for shift, width in places))
        if kind == "date_value":
            return date(1970, 1, 1) + timedelta(cell.date_value)
        return kind and getattr(cell, kind)

    def named(self, name):
        return f"`{json.dumps(name, ensure_ascii=False)[1:-1]}`"

    def stored(self, name, form):
        """The evaluator takes any name, but BigQuery bars these signs."""
        return re.sub(r'[!"$()*,./;?@[\\\]^`{}~]', "_", name)


class Trino(Engine):
    """It takes a minute to start, so only the benchmarks use it."""

    name, keeps_order = "trino", False
    types = Engine.types | {"text": "VARCHAR"}

    def __init__(self, folder):
        home = Path(_program("trino-server")).parents[1]
        port, client = _free_port(), _imported("trino.dbapi")
        settings = {
            "node.environment": "test",
            "node.internal-address": "127.0.0.1",
            "node.bind-ip": "127.0.0.1",
            "http-server.http.port": port,
            "http-server.log.enabled": "false",
            "discovery.uri": f"http://127.0.0.1:{port}",
            "plugin.dir": folder / "plugin",
            "catalog.config-dir": folder / "catalog",
        }
        for part in ("plugin", "catalog"):
            (folder / part).mkdir()
        (folder / "plugin/memory").symlink_to(home / "opt/trino-server/plugin/memory")
        (folder / "catalog/memory.properties").write_text("connector.name=memory")
        (folder / "config").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        java = [home / "bin/java", "-Xmx4G", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1"]
        java += ["-Djdk.attach.allowAttachSelf=true", f"-Dconfig={folder}/config"]
        self.url = f"trino://tester@127.0.0.1:{port}/memory/default"

        def connect():
            connection = client.connect(
                "127.0.0.1", port, "tester", catalog="memory", schema="default", timezone="UTC"
            )
            connection.cursor().execute("CREATE TABLE ready AS SELECT 1 AS one").fetchall()
            return connection

        server = [*java, "-cp", home / "opt/trino-server/lib/*", "io.trino.server.TrinoServer"]
        self.connection = _serve(server, None, connect, signal.SIGKILL)

    def execute(self, sql):
        cursor = super().execute(sql)
        cursor.fetchall = partial(list, cursor.fetchall())  # a statement runs only as it is read
        return cursor

    def load(self, table, columns, rows):
        self._types = [self.types.get(type, type) for type in columns.values()]
        super().load(table, columns, rows)

    def insert(self, table, width, rows):
        casts = ", ".join(
            f"CAST(json_extract_scalar(r, '$[{at}]') AS {t})" for at, t in enumerate(self._types)
        )
        words = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
        cells = [
            [words.get(str(v), str(v)) if isinstance(v, float) else v for v in row] for row in rows
        ]
        size = 1 + 20_000 // width
        for start in range(0, len(cells), size):
            text = json.dumps(cells[start : start + size], default=str).replace("'", "''")
            self.execute(
                f"INSERT INTO {table} SELECT {casts} FROM UNNEST(CAST(JSON '{text}' AS "
                "ARRAY(JSON))) AS given(r)"
            )

    def stored(self, name, form):
        return name.lower()


@cache
def start(name):
    folder = Path(tempfile.mkdtemp(prefix=f"rulegen-{name}-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    kinds = {kind.name: kind for kind in Engine.__subclasses__()}
    return kinds[name](folder)


def started(name):
    """In CI a missing engine fails the test; elsewhere it skips it."""
    try:
        return start(name)
    except Missing as missing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name}: {missing}")


def each(*names):
    """Parameters that keep each engine's tests in one worker, so that it starts once."""
    return [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in names]


@pytest.fixture(params=each(*NAMES))
def engine(request):
    return started(request.param)


@pytest.fixture(params=each(*NAMES[:4]))
def database(request):
    """An engine that `--db` can reach. Get its address last, with `url_of`."""
    return started(request.param)


def url_of(engine):
    if isinstance(engine, Duckdb):
        engine.release()
    return engine.url


def _arrow(width, rows):
    pyarrow = _imported("pyarrow")
    columns = [pyarrow.array([row[at] for row in rows]) for at in range(width)]
    typed = [c.cast(pyarrow.string()) if c.type == pyarrow.null() else c for c in columns]
    return pyarrow.table(typed, names=[f"c{at}" for at in range(width)])


def _imported(module):
    try:
        return __import__(module, fromlist=["_"])
    except ImportError:
        raise Missing(f"{module} is not installed") from None


def _program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([*folders, os.environ["PATH"]]))
    if found is None:
        raise Missing(f"{name} is not installed")
    return found


def _owner(folder, account):
    """Servers refuse to run as root, so root runs them under their package's account."""
    if getpass.getuser() != "root":
        return None
    shutil.chown(folder, account)
    return account


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _run(command, user):
    subprocess.run(command, user=user, cwd="/", check=True, capture_output=True)


def _serve(command, user, connect, stop=signal.SIGQUIT):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = subprocess.Popen(command, user=user, cwd="/", **quiet)
    atexit.register(server.wait)
    atexit.register(server.send_signal, stop)  # without waiting for clients
    deadline = time.monotonic() + 300
    while True:
        try:
            connection = connect()
        except Exception:
            if server.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.1)
        else:
            atexit.register(connection.close)
            return connection
