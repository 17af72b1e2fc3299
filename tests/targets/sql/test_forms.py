"""Views, dbt models, and the dialects that no engine here can run."""

import random

import jinja2
import pytest
import sqlglot

from rulegen import RulegenError, load, parse
from rulegen.targets.sql.engines import DIALECTS, SQLSERVER
from rulegen.targets.sql.query import Query
from rulegen.targets.sql.schema import Schema, StoredColumn
from rulegen.targets.sql.syntax.hoisting import hoisted
from tests.helpers.engines import each
from tests.helpers.random_rules import random_file
from tests.helpers.sql import compiled

RULES = parse("input x: number\nlet y = x * 2\ndecide d: a, b\n  big: if y > 10 then a\n  else b")
BY_INDEX = {
    "sqlite": ("EXPLAIN QUERY PLAN", "SEARCH t USING INDEX"),
    "duckdb": ("EXPLAIN ANALYZE", "Index Scan"),
    "postgres": ("EXPLAIN", "Index Scan"),
    "mysql": ("EXPLAIN FORMAT=TRADITIONAL", "'const'"),
}


@pytest.fixture
def view(database):
    rows = [[at, float(at)] for at in range(20_000)]
    database.load("people", {"id": "INTEGER UNIQUE", "x": "number"}, rows)
    database.execute(RULES.to_sql(database.name, "people", view="scored_view"))
    yield database
    database.execute("DROP VIEW scored_view")


def test_a_view_filtered_by_a_key_uses_its_index(view):
    lookup = "SELECT * FROM scored_view WHERE id = 6"
    assert view.rows(lookup)[1] == [(6, 6.0, "a", "big", None, None)]
    explain, sign = BY_INDEX[view.name]
    assert sign in str(view.rows(f"{explain} {lookup}")[1])


def test_a_view_can_be_filtered_and_grouped_by_what_it_adds(view):
    counts = "SELECT d_outcome, count(*) FROM scored_view WHERE d_rule = 'else' GROUP BY d_outcome"
    assert view.rows(counts)[1] == [("b", 6)]
    assert view.rows("SELECT count(*) FROM scored_view")[1] == [(20_000,)]


@pytest.mark.parametrize("database", each("postgres"), indirect=True)
def test_postgres_does_not_cache_the_steps(view):
    view.execute("UPDATE people SET x = id % 5000; ANALYZE people")
    assert "Memoize" not in str(view.rows("EXPLAIN SELECT * FROM scored_view")[1])


@pytest.mark.parametrize("database", each("duckdb"), indirect=True)
def test_duckdb_plans_no_join_so_a_large_table_keeps_its_order(database):
    rules = parse(
        "input x: number\ndecide d: a, b\n  if x in (1, 3, 5, 7, 9) or x not in (0, 2, 4, 6) then a"
    )
    database.load("cases", {"x": "text"}, [["1"], ["2"], [" "]])
    assert "join" not in str(database.rows(f"EXPLAIN {rules.to_sql()}")[1]).lower()


def test_a_table_in_a_schema(database):
    schema = {"postgres": "public", "mysql": "test"}.get(database.name, "main")
    database.load(database.named("odd.name"), {"x": "number"}, [[1.0]])
    query = RULES.to_sql(database.name, f'{schema}."odd.name"')
    assert database.rows(query)[1] == [(1.0, "b", "else", None, None)]


@pytest.mark.parametrize("name", ["", "a..b", '"a', "a."])
def test_a_malformed_table_name_is_refused(name):
    with pytest.raises(RulegenError, match="is not the name of a table"):
        RULES.to_sql(table=name)


def test_a_dbt_model_is_the_query_once_jinja_has_been_over_it():
    rules = parse(
        'input `{{ a }}`: text\ndecide d: text\n  if `{{ a }}` = "{% endraw %}" then "{{{# x #}"',
        "{{ 1 + 1 }}.rules",
    )
    model = rules.to_sql(table="customers", dbt=True)
    assert 'FROM (SELECT * FROM {{ ref("customers") }}) AS t' in model
    built = jinja2.Template(model, keep_trailing_newline=True).render(ref=lambda name: f'"{name}"')
    assert built.replace('(SELECT * FROM "customers")', '"customers"') == rules.to_sql(
        table="customers"
    )
    assert '{{ source("crm", "customers") }}' in rules.to_sql(table="crm.customers", dbt=True)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_query_names_its_source_and_each_rule(examples, dialect):
    query = load(examples / "weather.rules").to_sql(dialect)
    assert "-- Source: weather.rules\n" in query
    said = "THEN 'r3'  -- P\n" if dialect == "ansi" else "-- r3: if outlook = overcast then P\n"
    assert said in query
    is_untried = dialect in ("snowflake", "bigquery", "sqlserver")
    assert ("has not been run on the engine" in query) == is_untried


@pytest.mark.parametrize(
    ("dialect", "grammar"),
    [("snowflake", "snowflake"), ("bigquery", "bigquery"), ("sqlserver", "tsql")],
)
@pytest.mark.parametrize("plain", [False, True])
def test_the_untried_dialects_parse_and_return_the_right_columns(dialect, grammar, plain):
    for seed in range(12):
        rules = parse(random_file(random.Random(seed)))
        query = sqlglot.parse_one(
            rules.to_sql(dialect, "shop.cases", derived=True, plain=plain), grammar
        )
        names = ["*", *(output.name for output in rules.plan(derived=True).outputs)]
        if dialect != "bigquery":  # sqlglot leaves the escapes in its names
            assert [name.lower() for name in query.named_selects] == [n.lower() for n in names]
        assert len(query.selects) == len(names)
        assert (
            max(map(case_depth, query.find_all(sqlglot.exp.Case)), default=0) <= 10
            or grammar != "tsql"
        )


@pytest.mark.parametrize("plain", [False, True])
def test_snowflake_and_sql_server_have_no_chain_of_joins(examples, plain):
    rules = load(examples / "insurance.rules")
    snowflake = rules.to_sql("snowflake", plain=plain)
    assert "LATERAL" not in snowflake
    assert "DATE '" not in snowflake  # that would be read as the session's settings say
    assert rules.to_sql("sqlserver", plain=plain).count("APPLY") == 1


def test_bigquery_has_no_dot_in_a_column_name():
    grade = "input x: number\ngrade size of x\n  scale 1\n  fuzziness 2\n  small: 1\n  large: 9\n"
    assert "AS `size_small`" in parse(grade).to_sql("bigquery", derived=True)
    with pytest.raises(RulegenError, match="are both `size_small` in BigQuery"):
        parse(f"{grade}let size_small = x").to_sql("bigquery", derived=True)


def test_sql_server_gets_every_with_at_the_start_of_the_statement():
    own = "WITH recent AS (SELECT x FROM sales WITH (NOLOCK)) SELECT x FROM recent"
    query = Query(RULES.plan(), SQLSERVER, Schema({"x": StoredColumn("x", "integer")}, ["x"]))
    statement = SQLSERVER.create_table.format("scored", query.select(f"({own})", query.added()))
    tree = sqlglot.parse_one(hoisted(statement, SQLSERVER), "tsql")
    (steps,) = tree.find_all(sqlglot.exp.With)
    assert steps.parent is tree
    assert [step.alias for step in steps.expressions][:2] == ["recent", "inputs"]
    assert tree.args["into"].this.name == "scored"


@pytest.mark.parametrize("form", ["plain", "db", "plain db"])
def test_a_view_in_any_form_uses_the_index(database, form):
    rows = [[at, float(at)] for at in range(20_000)]
    database.load("people", {"id": "INTEGER UNIQUE", "x": "number"}, rows)
    database.execute(compiled(database, RULES, form, table="people", view="other_view"))
    explain, sign = BY_INDEX[database.name]
    lookup = "SELECT * FROM other_view WHERE id = 6"
    found, plan = (database.rows(sql)[1] for sql in (lookup, f"{explain} {lookup}"))
    database.execute("DROP VIEW other_view")
    assert found == [(6, 6.0, "a", "big", None, None)]
    assert sign in str(plan)


def case_depth(case):
    outer = case.find_ancestor(sqlglot.exp.Case)
    return 1 + case_depth(outer) if outer else 1
