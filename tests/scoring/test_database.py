import logging
import random

import polars as pl
import pytest

from rulegen import RulegenError, load, parse
from rulegen.tables.database.connection import Database
from tests.helpers import engines
from tests.helpers.engines import each, url_of

database, engine = engines.database, engines.engine

RULES = parse("""
input age: number
input plan: basic, plus
let twice = age * 2
decide churn: yes, no
  young: if twice < 60 and plan = basic then yes [3 of 4]
  if age > 70 then missing
  else no [5 of 6]
decide offer: number
  if churn = yes then age / 2
  if age > 50 then 10
decide greeting: text
  if plan = plus then "Hello"
decide senior: boolean
  else age > 65
""")
COLUMNS = {"id": "INTEGER", "Age": "number", "PLAN": "text", "region": "text", "w": "number"}
COLUMNS |= {"churn": "text", "offer": "number", "greeting": "text", "senior": "boolean"}


def customers():
    rng = random.Random(0)
    choices = [
        [None, 20.0, 29.5, 30.0, 60.0, 80.0],
        [None, " ", "basic", " Basic", "PLUS", "gold"],
        ["north", "South", None],
        [0.5, 1.0, 2.0],
        ["yes", "No ", "YES", None],
        [10.0, 14.75, 3.0, None],
        ["hello", "bye", None],
        [True, False, None],
    ]
    rows = [[at, *map(rng.choice, choices)] for at in range(150)]
    return pl.DataFrame(rows, list(COLUMNS), orient="row")


@pytest.fixture
def loaded(database):
    database.load("customers", COLUMNS, customers().rows())
    database.execute("DROP TABLE IF EXISTS scored")
    return database


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"keep": "id,age", "prefix": "new_", "derived": True},
        {"where": "region = south and twice > 50 and w >= 1"},
        {"where": "new_churn_rule = young or new_offer_outcome < w * 8", "prefix": "new_"},
    ],
)
def test_scoring_into_a_table_gives_what_scoring_a_frame_does(loaded, options):
    RULES.score("customers", db=url_of(loaded), into="scored", **options)
    expected = RULES.score(customers(), **options)
    assert loaded.rows("SELECT * FROM scored ORDER BY id") == (expected.columns, expected.rows())


@pytest.mark.parametrize(
    "options",
    [
        {"top": 40, "decision": "churn", "keep": "id"},
        {"top": 149, "where": "w > 0.5"},
        {"top": "30%", "where": "churn_score > 0.1 and region = north"},
    ],
)
def test_the_engine_ranks_rows_as_a_frame_is_ranked(loaded, options):
    RULES.score("customers", db=url_of(loaded), into="scored", **options)
    expected = RULES.score(customers(), **options)
    assert loaded.rows("SELECT * FROM scored") == (expected.columns, expected.rows())


def test_scoring_a_query_into_a_table(loaded):
    RULES.score("SELECT * FROM customers WHERE id < 9 -- few", db=url_of(loaded), into="scored")
    assert loaded.rows("SELECT count(*) FROM scored")[1] == [(9,)]


def test_a_table_is_never_replaced(loaded):
    with pytest.raises(RulegenError, match="the table `customers` already exists"):
        RULES.score("customers", db=url_of(loaded), into="customers")
    assert loaded.rows("SELECT count(*) FROM customers")[1] == [(150,)]


def test_a_failure_leaves_no_table(loaded):
    loaded.load("bad", {"age": "text", "plan": "text"}, [["1", "basic"], ["old", "basic"]])
    with pytest.raises(RulegenError, match="column `age` is not a number"):
        RULES.score("bad", db=url_of(loaded), into="scored")
    with pytest.raises(Exception, match="scored"):
        loaded.rows("SELECT * FROM scored")


def test_absent_columns_and_clashes_are_refused(loaded):
    with pytest.raises(RulegenError, match="no column `age`"):
        RULES.score("SELECT 'a' AS plan", db=url_of(loaded), into="scored")
    with pytest.raises(RulegenError, match="already has `churn_rule`"):
        RULES.score(
            "SELECT c.*, 1 AS churn_rule FROM customers c", db=url_of(loaded), into="scored"
        )


def test_streaming_from_a_database_gives_what_scoring_a_frame_does(loaded):
    found = RULES.score("customers", db=url_of(loaded), keep="id")
    assert found.rows() == RULES.score(customers(), keep="id").rows()


@pytest.mark.parametrize(
    "options", [{}, {"weight": "w"}, {"where": "region = north"}, {"holdout": 0.5}]
)
def test_counting_in_the_engine_gives_what_counting_a_frame_does(loaded, options):
    found = RULES.measure("customers", db=url_of(loaded), **options).decisions
    expected = RULES.measure(customers(), **options).decisions
    assert list(found) == ["churn", "offer", "greeting", "senior"]
    assert [f.counts for f in found.values()] == [f.counts for f in expected.values()]


def test_drift_is_counted_in_the_engine(loaded):
    query = f"SELECT {loaded.named('Age')}, {loaded.named('PLAN')} FROM customers"
    found = RULES.measure(query, db=url_of(loaded)).decisions
    expected = RULES.measure(customers()["Age", "PLAN"]).decisions
    assert [f.counts for f in found.values()] == [f.counts for f in expected.values()]


def test_only_totals_leave_the_engine(loaded, monkeypatch):
    fetched, rows = [], Database.rows
    monkeypatch.setattr(Database, "rows", lambda *a: fetched.append(rows(*a)) or fetched[-1])
    monkeypatch.setattr("rulegen.tables.database.source.batches", None)
    assert (
        RULES.measure("customers", db=url_of(loaded), decision="churn").metrics.counts.rows == 150
    )
    assert [len(groups) <= 12 for groups in fetched] == [True]


def test_bad_weights_and_labels_are_refused(loaded):
    with pytest.raises(RulegenError, match="`offer` has a blank or negative weight"):
        RULES.measure("customers", db=url_of(loaded), weight="offer")
    with pytest.raises(RulegenError, match="does not list the labels"):
        RULES.measure("customers", db=url_of(loaded), decision="churn", label="region")


@pytest.mark.parametrize("database", each("sqlite"), indirect=True)
def test_stale_evidence_is_noted_once_and_gives_no_confidence(loaded, caplog):
    rules = parse('input age: number\ndecide d: a, b\n  else a [1 of 2]\n  measured "x" 0a1b2c3d')
    with caplog.at_level(logging.WARNING):
        rules.score("customers", db=url_of(loaded), into="scored")
    assert caplog.text.count("has changed") == 1
    assert loaded.rows("SELECT DISTINCT d_confidence, d_score FROM scored")[1] == [(None, None)]


@pytest.mark.parametrize("engine", each("spark"), indirect=True)
def test_a_spark_frame_is_scored_lazily(engine):
    engine.load("customers", COLUMNS, customers().rows())
    scored = RULES.score(engine.session.table("customers"), keep=["id"], prefix="{new}")
    expected = RULES.score(customers(), keep=["id"], prefix="{new}")
    assert (scored.columns, list(map(tuple, scored.collect()))) == (
        expected.columns,
        expected.rows(),
    )
    unreadable = RULES.score(engine.execute("SELECT 'old' AS age, 'basic' AS plan FROM range(1)"))
    with pytest.raises(Exception, match="column `age` is not a number"):
        unreadable.collect()


@pytest.mark.parametrize("engine", each("spark"), indirect=True)
def test_the_recipe_for_a_parquet_dataset(engine, examples, tmp_path):
    rules, days = load(examples / "weather.rules"), pl.read_csv(examples / "weather.csv")
    days.write_parquet(tmp_path / "days", partition_by="outlook")
    spark = engine.session
    spark.read.parquet(str(tmp_path / "days")).createOrReplaceTempView("days")
    spark.sql(rules.to_sql("spark", "days")).write.parquet(str(tmp_path / "scored"))
    expected = rules.score(days)
    found = pl.read_parquet(tmp_path / "scored" / "*.parquet")[expected.columns]
    assert sorted(found.rows()) == sorted(expected.rows())
