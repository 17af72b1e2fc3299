"""`verify` runs the user's own file, and writes nothing."""

import pytest

from rulegen import RulegenError, parse
from tests.helpers import engines
from tests.helpers.engines import url_of

database = engines.database

TEXT = """input days: number
input plan: basic, plus
let weeks = days / 7
decide d: a, b
  r1: if days <= 30 then a
  r2: if plan = plus and weeks > 20 then a
  else b
"""
RULES = parse(TEXT)


@pytest.fixture
def verify(database, tmp_path):
    rows = [[1, 10.0, "basic"], [2, 50.0, "plus"], [2, 50.0, "plus"]]
    database.load("orders", {"id": "INTEGER", "days": "number", "plan": "text"}, rows)

    def run(sql, data="orders", **options):
        (file := tmp_path / "shipped.sql").write_text(sql, "utf-8")
        return RULES.verify(data, db=url_of(database), sql=file, **options)

    return run


@pytest.mark.parametrize("options", [{}, {"view": "v"}, {"derived": True, "prefix": "new_"}])
def test_a_compiled_file_passes(database, verify, options, caplog):
    sql = RULES.to_sql(database.name, "orders", **options)
    result = verify(f"\ufeff/* don't; drop */\n{sql};\n".replace("\n", "\r\n"))
    assert (result.ok, result.rows) == (True, 3), result
    assert not caplog.records
    with pytest.raises(Exception, match=r"(?i)exist|no such"):
        database.rows("SELECT * FROM v")


def test_a_model_that_dbt_compiled_is_what_compile_writes(database, verify, caplog):
    model = RULES.to_sql(table="orders", db=url_of(database), dbt=True)
    assert verify(model.replace('{{ ref("orders") }}', "orders")).ok
    assert not caplog.records


def test_a_sum_is_verified_with_its_reasons(database, verify, tmp_path):
    rules = parse(
        "input days: number\ndecide sum s: number\n a: if days > 9 then 2\n b: if days > 30 then 5"
    )
    sql = rules.to_sql(database.name, "orders", reasons=2, output=(file := tmp_path / "sum.sql"))
    result = rules.verify("orders", db=url_of(database), reasons=2)
    assert result.ok, result
    assert "--reasons 2" in str(result)
    assert rules.verify(db=url_of(database), sql=file).ok
    file.write_text(sql.replace("'b'", "'a'"), "utf-8")
    assert "s_reason_1" in rules.verify(db=url_of(database), sql=file).disagreements[0].found


def test_a_table_in_a_schema_and_no_data(database, verify):
    schema = {"postgres": "public", "mysql": "test"}.get(database.name, "main")
    result = verify(RULES.to_sql(database.name, f"{schema}.orders"), data=None)
    assert (result.ok, result.rows) == (True, 3), result


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<= 30", "<= 31"),
        ("plan = plus", "plan = basic"),
        ("  else", "  gone: if days = 12345 and plan = basic then a\n  else"),
        ("  else", "  gone: if days between 700 and 710 then a\n  else"),
        ("else b", "else b [3 of 4]"),
        ("else b", "else b\ndecide gone: a, b\n  else a"),
        ("decide d", "decide e"),
    ],
)
def test_an_out_of_date_file_is_caught_where_no_row_shows_it(database, verify, old, new):
    assert not verify(parse(TEXT.replace(old, new)).to_sql(database.name, "orders")).ok


@pytest.mark.parametrize("clause", ["WHERE t.days < 40", "LIMIT 2", "CROSS JOIN orders AS again"])
def test_a_file_that_drops_or_repeats_rows_is_caught(database, verify, clause):
    result = verify(f"{RULES.to_sql(database.name, 'orders')} {clause}")
    assert "are not the 3 rows of the table" in str(result)


@pytest.mark.parametrize("where", [None, "days > 1"])
def test_a_file_for_another_table_is_caught(database, verify, where):
    database.load("archive", {"days": "number", "plan": "text"}, [[9.0, "plus"]] * 3)
    assert not verify(RULES.to_sql(database.name, "archive"), where=where).ok
    assert not verify(RULES.to_sql(database.name, "absent"), where=where).ok


def test_a_query_written_by_hand_is_judged_by_its_answers(verify, caplog):
    sql = """with fired as (
      select orders.*, case when days <= 30 then 'r1'
        when lower(trim(replace(plan, '\t', ''))) = 'plus' and days / 7 > 20 then 'r2'
        else 'else' end as d_rule
      from orders
    )
    select *, null as d_score, null as d_confidence,
      case d_rule when 'else' then 'b' else 'a' end as d_outcome
    from fired order by days desc"""
    assert (result := verify(sql)).ok, result
    assert "shipped.sql:1 on, the query is not what `compile` writes" in caplog.text
    assert verify(sql.replace("<=", "<")).disagreements
    assert "does not return `days`" in str(verify(sql.replace("select *,", "select d_rule,")))


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("DELETE FROM orders", "this `DELETE` cannot be run read-only"),
        ("SELECT * FROM orders; DROP TABLE orders", "more than one statement"),
        ("CREATE TABLE copied AS SELECT * FROM orders", "`CREATE` cannot"),
        ("SELECT * INTO copied FROM orders", "`INTO` cannot"),
        ("WITH x AS (\nDELETE FROM orders RETURNING *) SELECT * FROM x", "shipped.sql:2"),
        ("-- nothing", "holds no query"),
        (RULES.to_sql(dbt=True), "this is a dbt model"),
    ],
    ids=range(7),
)
def test_what_is_not_one_query_is_refused(database, verify, sql, said):
    with pytest.raises(RulegenError, match=said):
        verify(sql)
    assert database.rows("SELECT count(*) FROM orders")[1] == [(3,)]


def test_a_file_for_an_engine_in_memory_needs_no_database(tmp_path):
    file = tmp_path / "a.sql"
    for dialect, title in (("sqlite", "SQLite"), ("duckdb", "DuckDB")):
        sql = RULES.to_sql(dialect, "shop.inputs", output=file)
        result = RULES.verify(sql=file)
        assert (result.ok, result.targets) == (True, ["Python", title])
        file.write_text(sql.replace("<= 30", "< 30"), "utf-8")
        assert not RULES.verify(sql=file).ok
    RULES.to_sql("postgres", output=file)
    with pytest.raises(RulegenError, match="name the engine"):
        RULES.verify(sql=file)


PLANS = parse(
    "input paperless: Yes, No\ninput plan: Basic, Gold\ninput months: number\n"
    "decide keeps: yes, no\n  if paperless = Yes and plan != Gold and months > 2.5 then no\n  "
    "else yes"
)


@pytest.fixture
def plans(database):
    columns = {"id": "INTEGER", "paperless": "boolean", "plan": "text", "months": "INTEGER"}
    database.load("plans", columns, [[1, True, "Basic", 3], [2, False, "Gold", None]])
    return url_of(database)


@pytest.mark.parametrize("plain", [False, True])
def test_a_file_compiled_for_a_table_is_tried_on_cases_of_its_types(plans, tmp_path, plain):
    file = tmp_path / "plans.sql"
    query = PLANS.to_sql(db=plans, table="plans", plain=plain, output=file)
    result = PLANS.verify(db=plans, sql=file)
    assert result.ok, result
    assert PLANS.verify("plans", db=plans, plain=plain).ok
    file.write_text(query.replace("> 2.5", "> 1.5"))  # no row of the table shows this
    assert PLANS.verify(db=plans, sql=file).disagreements


def test_a_plain_query_is_tried_on_cases_that_are_as_declared(tmp_path):
    assert PLANS.verify(plain=True).ok
    file = tmp_path / "plans.sql"
    query = PLANS.to_sql("sqlite", plain=True, output=file)
    assert PLANS.verify(sql=file).ok
    file.write_text(query.replace("'Gold'", "'gold'"))
    assert PLANS.verify(sql=file).disagreements
