"""One table of how a stored value or a text is read, to which every target is held."""

import csv
import io
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rulegen
from tests.helpers.engines import database, engine, url_of
from tests.helpers.sql import column, load_cases, run_sql

__all__ = ["database", "engine"]

REFUSED = "refused"
DAY, NAN, INF = date(2024, 3, 4), float("nan"), float("inf")
LATE, MIDNIGHT = datetime(2024, 3, 4, 22, 30), datetime(2024, 3, 4)
EVE = datetime(1969, 12, 31, 23, 59, 59)
NEW_YORK, DELHI = ZoneInfo("America/New_York"), ZoneInfo("Asia/Kolkata")
CONTRACTS = '"Month-to-month", "One year", BB, "A-", "18-25", 12'


class Row(NamedTuple):
    """`cells` are stored in a column of one type, and `values` is what each gives, or REFUSED.

    The targets in `may_refuse` give the same values or refuse; all others must give them.
    """

    declared: str
    stored: str
    cells: list
    values: list | str
    may_refuse: tuple[str, ...] = ()
    prints_alike: bool = True  # whether the cells' text gives the same values


SQL = ("sqlite", "duckdb", "postgres", "mysql", "spark", "clickhouse")
ONE_CASE = ("decide", "typed", *SQL)
CONTRACT = [
    # Numbers
    Row("number", "int", [-7, 2**53 + 1], [-7, 2.0**53]),
    Row("number", "double", [0.1, 0.10000000149011612], [0.1, 0.10000000149011612]),
    Row("number", "double", [NAN, INF, -INF], [None, None, None], ("typed",)),
    Row("number", "single", [0.1, -1234.567, 3e10, 0], [0.1, -1234.567, 3e10, 0]),
    Row("number", "single", [NAN, INF], [None, None], ("typed",)),
    Row("number", "half", [0.1, 3.14], [0.1, 3.14]),
    Row("number", "decimal", ["19.99", "-0.10"], [19.99, -0.1]),
    Row("number", "boolean", [True, False], [1, 0], ("postgres",), prints_alike=False),
    Row("number", "duration", [timedelta(hours=36)], [1.5], prints_alike=False),
    Row("number", "date", [DAY], REFUSED),
    Row("number", "time", [LATE], REFUSED),
    Row("number", "text", ["29.85", " -1E3 "], [29.85, -1000]),
    Row("number", "text", ["+.5", "007", "NA", "null", "-inf"], [0.5, 7, *[None] * 3], ("typed",)),
    Row("number", "text", ["$1,234.50"], [1234.5], ONE_CASE),
    Row("number", "text", ["abc", "true", "1_000"], REFUSED),
    # Booleans
    Row("boolean", "boolean", [True, False], [True, False]),
    Row("boolean", "int", [1, 0], [True, False]),
    Row("boolean", "double", [1.0, 0.0], [True, False]),
    Row("boolean", "double", [NAN, INF], [None, None], prints_alike=False),
    Row("boolean", "decimal", ["1.00", "0.00"], [True, False], prints_alike=False),
    Row("boolean", "text", [" Yes", "N", "t", "FALSE"], [True, False, True, False]),
    Row("boolean", "int", [2], REFUSED),
    Row("boolean", "text", ["maybe"], REFUSED),
    # Dates
    Row("date", "date", [DAY], [DAY]),
    Row("date", "time", [LATE, datetime(2024, 3, 4)], [DAY, DAY]),
    Row("date", "zoned", [LATE.replace(tzinfo=NEW_YORK)], [DAY]),
    Row("date", "zoned", [datetime(2024, 3, 4, 1, tzinfo=DELHI)], [DAY]),
    Row("date", "zoned", [LATE.replace(tzinfo=UTC)], [DAY]),
    Row("date", "text", ["2024-03-04 9:30", "2024-03-04 9:30 PM", "2024-03-04, 09:30"], [DAY] * 3),
    Row("date", "text", ["2024-03-04T22:30:00.5-05:00", "2024-03-04 22:30 UTC"], [DAY, DAY]),
    Row("date", "text", ["4 Mar 2024"], [DAY], ONE_CASE),
    Row("date", "int", [20240304], [DAY], (*ONE_CASE, "script")),
    Row("date", "text", ["2024-03-04 to 2024-03-09", "2024-03-04 noon", "2024-02-30"], REFUSED),
    # Date times
    Row("date time", "date", [DAY], [MIDNIGHT]),
    Row("date time", "time", [LATE, MIDNIGHT], [LATE, MIDNIGHT]),
    Row("date time", "time", [EVE.replace(microsecond=999_000)], [EVE]),
    Row("date time", "zoned", [LATE.replace(tzinfo=NEW_YORK)], [LATE]),
    Row("date time", "zoned", [LATE.replace(tzinfo=DELHI)], [LATE]),
    Row(
        "date time",
        "text",
        ["2024-03-04 22:30", "2024-03-04T22:30:00", "2024-03-04, 10:30pm"],
        [LATE] * 3,
    ),
    Row(
        "date time",
        "text",
        ["2024-03-04T22:30:00.9-05:00", "2024-03-04 22:30 GMT", "2024-03-04 22:30+05:30"],
        [LATE] * 3,
    ),
    Row(
        "date time",
        "text",
        ["2024-03-04", "2024-03-04 12:00 AM", "2024-03-04 0:00"],
        [MIDNIGHT] * 3,
    ),
    Row(
        "date time",
        "text",
        ["2024-03-04 12:05:09 PM", "2024-03-04 9:05:09 pm", "NA"],
        [datetime(2024, 3, 4, 12, 5, 9), datetime(2024, 3, 4, 21, 5, 9), None],
        ("typed",),
    ),
    Row("date time", "text", ["4 Mar 2024 10:30 PM", "4 Mar 2024"], [LATE, MIDNIGHT], ONE_CASE),
    Row(
        "date time",
        "text",
        ["2024-03-04 24:00", "2024-03-04 9:60", "2024-03-04 13:00 am", "22:30", "2024-02-30 9:00"],
        REFUSED,
    ),
    Row("date time", "text", ["2024-03"], [datetime(2024, 3, 1)]),
    Row("date time", "double", [45355.9375], REFUSED),
    Row("date time missing 2024-03-04", "time", [MIDNIGHT, LATE], [None, LATE]),
    # Stored booleans in a list, and their spellings
    Row("Yes, No", "boolean", [True, False], ["Yes", "No"]),
    Row("Y, N, U", "boolean", [True, False], ["Y", "N"]),
    Row("0, 1", "boolean", [True, False], ["1", "0"]),
    Row('"TRUE", "FALSE"', "boolean", [True, False], ["TRUE", "FALSE"]),
    Row('No, Yes, "No phone"', "boolean", [True, False], ["Yes", "No"]),
    Row("exact Yes, No", "boolean", [True, False], ["Yes", "No"], prints_alike=False),
    Row("Yes", "boolean", [True], ["Yes"]),
    Row("Yes, Y, No", "boolean", [True], REFUSED),
    Row("Yes, No", "int", [1, 0], ["Yes", "No"]),
    Row("Yes, No", "double", [1.0, 0.0], ["Yes", "No"]),
    Row("Yes, No", "text", ["TRUE", "f", "y"], ["Yes", "No", "Yes"]),
    Row('"true", "false"', "text", ["Yes", "No"], ["true", "false"]),
    Row("M, F", "int", [0], ["0"], ("typed",)),
    Row("NO, SE", "text", ["F", "N"], ["F", "N"], ("typed",)),
    Row("exact Yes, No", "text", ["yes"], ["yes"], ("typed",)),
    # Codes and text
    Row("1, 07, 12345678", "double", [7.0, 1.0, 12345678.0], ["07", "1", "12345678"]),
    Row(
        "0.10, 2.5, 100",
        "decimal",
        ["0.10", "2.50", "100.00"],
        ["0.10", "2.5", "100"],
        prints_alike=False,
    ),
    Row("0.10, 2.5", "single", [0.1, 2.5], ["0.10", "2.5"]),
    Row("rain, sun", "double", [NAN], [None], prints_alike=False),
    Row('"2024-03-04", soon', "time", [datetime(2024, 3, 4)], ["2024-03-04"]),
    Row("text", "double", [7.0, 0.5, 100.0], ["7", "0.5", "100"], prints_alike=False),
    Row("text", "decimal", ["0.00", "2.50", "100.00"], ["0", "2.5", "100"], prints_alike=False),
    Row("text", "date", [DAY], ["2024-03-04"]),
    Row("text", "text", [" NA ", "007", "3.00"], ["NA", "007", "3.00"]),
    # Near misses and new values
    Row(CONTRACTS, "text", ["Month to month", "month_to_month", "One-year"], REFUSED),
    Row(CONTRACTS, "text", ["One\u00a0year", "Oneyear", "A -", "18 - 25", "18\u201325"], REFUSED),
    Row(CONTRACTS, "text", ["BB+", "BB-", "A", "-12", "1-2"], None, ("typed",)),
    Row('"a b", "a-b"', "text", ["A B", "a-b"], ["a b", "a-b"]),
    Row('"Île-de-France", Köln', "text", ["ÎLE DE FRANCE"], REFUSED),
    # Missing codes
    Row("number missing -999, -1", "int", [-999, -1, 5], [None, None, 5]),
    Row("number missing -99.9", "single", [-99.9, -99.8], [None, -99.8]),
    Row("number missing -99.9", "half", [-99.9, -99.8], [None, -99.8]),
    Row("number missing -999", "decimal", ["-999.00"], [None]),
    Row('number missing -999, "Néant"', "text", ["-999.0", " NÉANT", "5"], [None, None, 5]),
    Row("boolean missing -9", "double", [-9.0, 1.0], [None, True]),
    Row("date missing 2024-03-04", "time", [LATE], [None]),
    Row("date missing 0000-00-00, tba", "text", ["0000-00-00", "TBA", str(DAY)], [None, None, DAY]),
    Row("a, b missing unknown", "text", ["Unknown", "A"], [None, "a"]),
    Row("1, 2 missing 99", "double", [99.0, 2.0], [None, "2"]),
    Row("Yes, No missing 0", "int", [0, 1], [None, "Yes"]),
    Row('text missing "n/a", -1', "text", ["N/A", "-1", "Nab"], [None, None, "Nab"]),
    Row('exact text missing "NA"', "text", ["NA", "na"], [None, "na"]),
]
CONTRACT = [row._replace(values=row.values or row.cells) for row in CONTRACT]

ARROW = {
    "int": pa.int64(),
    "double": pa.float64(),
    "single": pa.float32(),
    "half": pa.float16(),
    "decimal": pa.decimal128(12, 2),
    "boolean": pa.bool_(),
    "text": pa.string(),
    "date": pa.date32(),
    "time": pa.timestamp("us"),
    "duration": pa.duration("us"),
}
SCALARS = {"single": np.float32, "half": np.float16, "decimal": Decimal}
COLUMNS = {"int": "BIGINT", "double": "number", "decimal": "DECIMAL(12, 2)", "time": "TIMESTAMP"}
COLUMNS |= {"single": "REAL", "boolean": "boolean", "date": "date", "text": "text"}
OWN_COLUMNS = {
    "sqlite": {"single": None, "decimal": None, "time": "text"},
    "mysql": {"single": "FLOAT", "time": "DATETIME(6)"},
    "spark": {"single": "FLOAT", "time": "TIMESTAMP_NTZ"},
    "clickhouse": {"time": "date time"},
}


def hold(target, read, rows=CONTRACT):
    """Hold `read(rules, row, cells)` to the contract. It gives None for a type that it lacks."""
    wrong, tried = [], 0
    for row in rows:
        rules = rulegen.parse(f"input x: {row.declared}\nlet found = x")
        cells = [SCALARS.get(row.stored, lambda cell: cell)(cell) for cell in row.cells]
        for some in [[cell] for cell in cells] if row.values == REFUSED else [cells]:
            try:
                found = read(rules, row, some)
            except Refusal:
                found = REFUSED
            tried += found is not None
            if found not in (None, row.values, REFUSED if target in row.may_refuse else None):
                wrong.append((row.declared, row.stored, some, found))
    assert not wrong, "\n".join(map(str, wrong))
    assert tried > len(rows) / 4


class Refusal(Exception):
    """A target stopped with an error of the kind that it documents."""


def refusing(error, call):
    try:
        return call()
    except error as cause:
        raise Refusal from cause


def as_arrow(row, cells):
    return pa.table({"id": range(len(cells)), "x": pa.array(cells, ARROW.get(row.stored))})


def as_objects(table, cells):
    return pd.DataFrame({"x": pd.Series(cells, dtype=object)})


def as_file(table, cells):
    pq.write_table(table, "cases.parquet")
    return "cases.parquet"


FRAMES = {
    "arrow": lambda table, _: table,
    "polars": lambda table, _: pl.from_arrow(table),
    "parquet": as_file,
    "pandas": lambda table, _: table.to_pandas(),
    "pandas over arrow": lambda table, _: table.to_pandas(types_mapper=pd.ArrowDtype),
    "pandas objects": as_objects,
}


def scored(rules, data, **options):
    if not isinstance(data, str):
        frame = refusing(rulegen.RulegenError, lambda: rules.score(data, derived=True, keep=[]))
        found = pa.table(frame)["found"].to_pylist()
        is_date = rules.book.inputs[0].type.kind == "date"  # pandas has no type for those
        return [v.date() if is_date and isinstance(v, datetime) else v for v in found]

    def score():
        rules.score(data, derived=True, keep=[], output="scored.parquet", **options)

    refusing(rulegen.RulegenError, score)
    return pl.read_parquet("scored.parquet")["found"].to_list()


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("frame", FRAMES)
def test_frames(frame):
    hold(frame, lambda rules, row, cells: scored(rules, FRAMES[frame](as_arrow(row, cells), cells)))


def test_pandas_categories():
    def read(rules, row, cells):
        frame = as_arrow(row, cells).to_pandas()
        return None if row.stored == "half" else scored(rules, frame.astype("category"))

    hold("pandas", read)


def as_text(row, cells):
    return [str(cell) for cell in cells] if row.prints_alike else None


def as_csv(texts):
    text = io.StringIO()
    csv.writer(text).writerows([("id", "x"), *enumerate(texts)])
    return text.getvalue().encode()


def test_csv(tmp_path):
    def read(rules, row, cells):
        texts = as_text(row, cells)
        return texts and (tmp_path / "x.csv").write_bytes(as_csv(texts)) and scored(rules, "x.csv")

    hold("csv", read)


def test_the_exported_script(tmp_path):
    def read(rules, row, cells):
        if not (texts := as_text(row, cells)):
            return None
        (tmp_path / "exported.py").write_text(rules.to_python(derived=True), encoding="utf-8")
        command = [sys.executable, "-I", "-S", "exported.py"]
        run = subprocess.run(command, input=as_csv(texts), capture_output=True)
        if run.returncode == 2:
            raise Refusal
        parse = {"number": float, "boolean": "true".__eq__, "date": date.fromisoformat}
        parse["date time"] = datetime.fromisoformat
        value = parse.get(rules.book.inputs[0].type.kind, str)
        printed = column(csv.DictReader(io.StringIO(run.stdout.decode())), "found")
        return [value(text) if text else None for text in printed]

    hold("script", read)


def explained(rules, case):
    return refusing(rulegen.RulegenError, lambda: explain(rules, case))


def explain(rules, case):
    deciding = rulegen.parse(f"{rules}\ndecide d: boolean\n  else found is missing")
    found = deciding.explain(case).derived["found"]
    assert deciding.decide(case)["d"].outcome == (found is None)
    return found


SCALARS_OF = {
    "python": lambda row, cells: cells,
    "numpy": lambda row, cells: as_arrow(row, cells)["x"].to_numpy(),
    "pandas": lambda row, cells: as_arrow(row, cells).to_pandas()["x"].array,
}


@pytest.mark.parametrize("scalars", SCALARS_OF)
def test_decide(scalars):
    def read(rules, row, cells):
        if (scalars, row.stored) == ("numpy", "zoned"):
            return None  # NumPy's times have no zone
        return [explained(rules, {"x": cell}) for cell in SCALARS_OF[scalars](row, cells)]

    hold("decide", read)


def test_the_exported_module():
    def read(rules, row, cells):
        module = {"__name__": "exported"}
        exec(rules.to_python(derived=True), module)
        return refusing(ValueError, lambda: [module["decide"]({"x": c})["found"] for c in cells])

    hold("decide", read)


def test_typed_cases():
    def read(rules, row, cells):
        texts = as_text(row, cells)
        return texts and [explained(rules, f'x = "{text}"') for text in texts]

    hold("typed", read)


def column_type(engine, row):
    """Name the engine's column for a row, or give None if it cannot store those cells."""
    is_finite = all(cell == cell and cell not in (INF, -INF) for cell in row.cells)
    types = COLUMNS | OWN_COLUMNS.get(engine.name, {})
    return types.get(row.stored) if is_finite or engine.has_infinities else None


def as_cases(cells):
    return [{"x": cell.item() if isinstance(cell, np.generic) else cell} for cell in cells]


@pytest.mark.parametrize("form", ["any", "db"])
def test_sql(engine, form):
    def read(rules, row, cells):
        if not (stored := column_type(engine, row)):
            return None
        load_cases(engine, rules.book, as_cases(cells), {"x": stored})
        try:
            return column(run_sql(engine, rules, as_cases(cells), {"x": stored}, form), "found")
        except Exception as error:
            causes = ("column `x` is", "cannot cast", "unimplemented type for cast", "2024-02-30")
            causes += (
                'type boolean: "01"',
                'type date: "01"',
                'type timestamp: "01"',
            )  # PostgreSQL
            if any(cause in str(error).lower() for cause in causes):
                raise Refusal from error
            raise

    hold(engine.name, read)


def test_rows_read_from_a_database(database):
    def read(rules, row, cells):
        if not (stored := column_type(database, row)):
            return None
        load_cases(database, rules.book, as_cases(cells), {"x": stored})
        return scored(rules, "cases", db=url_of(database))

    hold("rows", read)
