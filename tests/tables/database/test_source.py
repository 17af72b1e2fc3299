from datetime import date, datetime
from decimal import Decimal

import numpy as np
import polars as pl
import pytest

from rulegen import RulegenError
from rulegen.tables.database import source
from tests.helpers.engines import each, url_of


def read(database, table_or_query):
    return pl.concat(source.read_batches(url_of(database), table_or_query), how="vertical_relaxed")


def test_a_table_or_a_query(database):
    database.load("people", {"id": "INTEGER", "name": "text"}, [[1, "100%"], [2, ":b"], [3, None]])
    assert read(database, "people").rows() == [(1, "100%"), (2, ":b"), (3, None)]
    query = "-- some\nselect id FROM people WHERE name LIKE '%0%' OR name = ':b' ORDER BY id DESC;"
    assert read(database, query).rows() == [(2,), (1,)]


def test_an_empty_table_still_has_its_columns(database):
    database.load("people", {"id": "INTEGER", "name": "text"}, [])
    assert read(database, "people").columns == ["id", "name"]


def test_two_columns_of_one_name_are_refused(database):
    with pytest.raises(RulegenError, match=r"two columns named `a`|Duplicate column name 'a'"):
        read(database, "SELECT 1 AS a, 2 AS a")


@pytest.mark.parametrize("database", each("sqlite", "postgres", "mysql"), indirect=True)
def test_rows_come_in_batches(database, monkeypatch):
    monkeypatch.setattr(source, "BATCH_ROWS", 4)
    database.load("people", {"id": "INTEGER"}, [[at] for at in range(10)])
    assert list(map(len, source.read_batches(url_of(database), "people"))) == [4, 4, 2]


@pytest.mark.parametrize("database", each("duckdb", "postgres", "mysql"), indirect=True)
def test_cells_keep_their_stored_values(database):
    single, stamp = ("FLOAT", "DATETIME") if database.name == "mysql" else ("REAL", "TIMESTAMP")
    columns = {"a": "DECIMAL(9, 2)", "b": single, "c": "date", "d": stamp}
    row = [Decimal("19.90"), 0.123456789, date(2024, 2, 29), datetime(2024, 2, 29, 23, 59)]
    database.load("typed", columns, [row, [None] * 4])
    row[1] = float(np.float32(row[1]))
    assert read(database, "typed").rows() == [tuple(row), (None,) * 4]


@pytest.mark.parametrize("database", each("mysql"), indirect=True)
def test_reading_floats_whole_keeps_the_querys_order(database):
    database.load("floats", {"x": "FLOAT"}, [[2.0], [1.0], [3.0]])
    ordered = "SELECT x FROM floats ORDER BY x DESC"
    assert read(database, ordered).rows() == [(3,), (2,), (1,)]
    assert read(database, f"{ordered} LIMIT 2").rows() == [(3,), (2,)]
    named = "WITH few AS (SELECT x FROM floats LIMIT 9) SELECT x FROM few ORDER BY x DESC -- why"
    assert read(database, named).rows() == [(3,), (2,), (1,)]
    assert read(database, f"({ordered} LIMIT 2);").rows() == [(3,), (2,)]


@pytest.mark.parametrize("database", each("duckdb", "postgres"), indirect=True)
def test_columns_of_other_types_do_not_stop_the_reading(database):
    uuid = "00000000-0000-0000-0000-000000000001"
    others = f"INTERVAL '1 month' AS a, ARRAY[1, 2] AS b, '{uuid}'::uuid AS c, '{{}}'::json AS d"
    frame = read(database, f"SELECT {others}, TIME '12:00:00' AS e, 'x'::bytea AS f, 7 AS n")
    assert frame["c", "n"].rows() == [(uuid, 7)]


@pytest.mark.parametrize("database", each("sqlite"), indirect=True)
def test_a_column_of_mixed_types_loses_nothing(database):
    database.load("mixed", {"a": "", "b": ""}, [[1, 2**53 + 1], [0.5, 0.1], [None, " "]])
    assert read(database, "mixed").rows() == [(1, str(2**53 + 1)), (0.5, "0.1"), (None, " ")]
