"""The queries for a table that was seen (`db`) and for one that is trusted (`plain`)."""

from datetime import date, datetime
from decimal import Decimal

import pytest

from rulegen import RulegenError, parse
from rulegen.targets.sql.engines import DIALECTS
from tests.helpers.engines import each, url_of
from tests.helpers.sql import column, compiled, load_cases, run_sql

NAN, INF = float("nan"), float("inf")
LATE = datetime(2024, 2, 29, 23, 59, 59, 600_000)
OWN_TYPES = {
    "mysql": {"REAL": "FLOAT", "date time": "DATETIME(6)"},
    "spark": {"REAL": "FLOAT"},
    "clickhouse": {"REAL": "Float32", "CHAR(8)": "LowCardinality(Nullable(String))"},
}
# The input, its column, a condition, the cells whether each meets it, and if plain refuses them.
COLUMNS = [
    ("number", "INTEGER", "x / 2 > 1.2", [2, 3, None], [False, True, None], False),
    ("number", "BIGINT", "x = 9007199254740992", [2**53 + 1, 1], [True, False], False),
    ("number", "number", "x > 15", [15.0, NAN, INF, 15.5], [False, None, None, True], True),
    ("number", "REAL", "x <= 0.1", [0.1, 0.11], [True, False], False),
    ("number", "REAL", "x * 3 <= 0.3", [0.1, 0.11], [True, False], False),
    ("number", "DECIMAL(12, 2)", "x >= 19.99", ["19.99", "19.98"], [True, False], False),
    ("number", "DECIMAL(30, 20)", "x = 0.3", ["0.30000000000000000001"], [True], False),
    ("number missing -999", "INTEGER", "x < 5", [-999, 1], [None, True], False),
    ("number", "text", "x <= 130.1", ["130.1", " ", " 131 "], [True, None, False], True),
    ("number", "text", "x <= 130", ["NA", "1e2", "+131"], [None, True, False], True),
    ("boolean", "INTEGER", "x", [1, 0, None], [True, False, None], False),
    ("boolean", "text", "x", ["Yes", "f", ""], [True, False, None], True),
    ("Yes, No", "boolean", "x != No", [True, False, None], [True, False, None], False),
    ("Yes, No", "INTEGER", "x = Yes", [1, 0, 2], [True, False, False], False),
    ("Yes, Maybe", "boolean", "x != Maybe", [True, False, None], [True, True, None], False),
    ("1, 2, 07", "INTEGER", "x in (07, 1)", [7, 1, 3], [True, True, False], False),
    ("1, 2, 07", "number", "x = 07", [7.0, 1.0], [True, False], True),
    ("Yes, No", "text", "x = Yes", ["Y", "true", "no"], [True, True, False], True),
    ("rain, Sun", "text", "x != Sun", [" SUN\t", "rain", ""], [False, True, None], True),
    ("rain, Sun", "text", "x != Sun", ["Sun", "fog", None], [False, True, None], False),
    ("rain, Sun", "CHAR(8)", "x = Sun", ["Sun", "rain"], [True, False], False),
    ("rain, Sun missing n_a", "text", "x != Sun", ["n_a", "rain"], [None, True], False),
    ("rain, sun", "text", "x = rain", ["RAİN"], [True], True),
    ("text", "text", 'x = "İzmir"', ["İzmir", "izmir", "Izmit"], [True, True, False], False),
    ("text", "text", 'x = "cafe"', ["Café", "CAFE"], [False, True], False),
    ("text", "text", 'contains(x, "5%_")', ["A5%_", "a55x"], [True, False], False),
    ("text", "INTEGER", 'x = "7"', [7, 8], [True, False], True),
    ("exact a, A", "text", "x = a", ["a", "A"], [True, False], False),
    ("date", "date time", "x = 2024-02-29", [LATE, None], [True, None], None),
    ("date time", "date time", "x = 2024-02-29 23:59:59", [LATE], [True], None),
    ("date time", "date", "hour(x) = 0", [date(2024, 2, 29)], [True], None),
    ("date", "text", "x = 2024-02-01", ["2024-02", " 2024-02-01 9:30"], [True, True], True),
]  # fmt: skip

TELCO = parse(
    """
    input tenure: number
    input TotalCharges: number
    input InternetService: DSL, "Fiber optic", No
    input OnlineSecurity: No, Yes, "No internet service"
    input TechSupport: No, Yes, "No internet service"
    input Contract: "Month-to-month", "One year", "Two year"
    input PaperlessBilling: Yes, No
    input PaymentMethod: "Electronic check", "Mailed check"

    decide Churn: Yes, No
      r1: if PaymentMethod != "Electronic check" and tenure > 15 then No [2978 of 3311]
      r2: if OnlineSecurity = No and TotalCharges <= 130.5 then Yes [355 of 510]
      r3: if InternetService = "Fiber optic" and Contract = "Month-to-month" and tenure <= 17
        then Yes [546 of 847]
      r4: if Contract = "Month-to-month" and PaperlessBilling = Yes and TechSupport = No
        then Yes [142 of 249]
      r5: if Contract = "Two year" then No [611 of 633]
      else No [1022 of 1493]
    """
)
CUSTOMER = {input.name: (*input.type.values, 3.0)[0] for input in TELCO.book.inputs}


def stored(engine, type, cells):
    if type.startswith("DECIMAL") and engine.name != "sqlite":
        cells = map(Decimal, cells)
    return [{"x": cell} for cell in cells], {"x": OWN_TYPES.get(engine.name, {}).get(type, type)}


@pytest.mark.parametrize("form", ["db", "plain db"])
def test_each_column_is_read_rightly_or_plain_refuses_it(engine, form):
    if engine.name == "spark" and form == "plain db":
        pytest.skip("it only repeats the other engines, and Spark is slow")
    for declared, type, condition, cells, meets, is_refused in COLUMNS:
        if NAN in cells and not engine.has_infinities:
            continue
        rules = parse(f"input x: {declared}\nlet found = {condition}")
        try:
            found = column(run_sql(engine, rules, *stored(engine, type, cells), form), "found")
        except RulegenError:
            found = "refused"
        # SQLite holds a time as text, which a plain query takes in one form only.
        is_refused = engine.name == "sqlite" if is_refused is None else is_refused
        wanted = "refused" if is_refused and "plain" in form else meets
        assert found == wanted, (declared, type, condition)


def test_rows_that_come_after_compiling_are_still_trimmed_and_folded(database):
    rules = parse(
        "input x: number\ninput w: rain, Sun\ndecide d: a, b\n if x > 1 or w != Sun then a"
    )
    load_cases(database, rules.book, [{"x": 0.0, "w": "Sun"}])
    query = compiled(database, rules, "db")
    odd = [INF, NAN] if database.has_infinities else [None, None]
    later = [*zip(odd, ["\u00a0SUN\r\n", " "], strict=True), (None, "fog")]
    load_cases(database, rules.book, [{"x": x, "w": w} for x, w in later])
    assert [row[3] for row in sorted(database.rows(query)[1])] == [None, None, "a"]


@pytest.mark.parametrize("database", each("sqlite"), indirect=True)
def test_empty_text_among_codes_is_missing(database):
    rules = parse("input x: yes, no\ndecide d: a, b\n  if x != yes then a\n  else b")
    cases = [{"x": cell} for cell in (1, 0, "", " ")]
    rows = run_sql(database, rules, cases, {"x": "INTEGER"}, "db")
    assert column(rows, "d_outcome") == ["b", "a", "b", "b"]


@pytest.mark.parametrize("database", each("mysql"), indirect=True)
def test_a_collation_does_not_make_an_unlisted_value_a_listed_one(database):
    rules = parse("input x: rose, red\ndecide d: a, b\n  if x = rose then a\n  else b")
    rows = run_sql(database, rules, [{"x": "rose"}, {"x": "rosé"}], form="db")
    assert column(rows, "d_outcome") == ["a", "b"]
    with pytest.raises(RulegenError, match='"rosé", which its collation takes for a listed'):
        compiled(database, rules, "plain db")


def test_a_column_with_a_near_miss_stops_the_query(database):
    with pytest.raises(Exception, match="column `Contract` is not spelled as it is listed"):
        run_sql(database, TELCO, [CUSTOMER | {"Contract": "Month to month"}], form="db")


def test_plain_names_every_column_that_is_not_as_declared(database):
    case = CUSTOMER | {"TotalCharges": "1", "Contract": "one year", "TechSupport": "No "}
    load_cases(database, TELCO.book, [case], {"TotalCharges": "text"})
    with pytest.raises(RulegenError) as refusal:
        compiled(database, TELCO, "plain db")
    assert [problem.message for problem in refusal.value.problems] == [
        "column `TotalCharges` holds text, but is declared a number",
        'column `TechSupport` holds "No ", which the rules spell `No`',
        'column `Contract` holds "one year", which the rules spell `One year`',
    ]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_five_plain_rules_fit_thirty_lines_and_read_as_the_file_does(dialect):
    query = TELCO.to_sql(dialect, "customers", plain=True)
    lines = query.splitlines()
    assert len(lines) <= 30
    assert max(map(len, lines)) <= 100
    assert "WHEN t.PaymentMethod <> 'Electronic check' AND t.tenure > 15 THEN 'r1'" in query
    assert query.count("t.OnlineSecurity") == 1
    assert "-- Assumes that each column has its declared type and spelling" in query
    assert '"' not in query


@pytest.mark.parametrize("charges", ["number", "text"])
def test_five_rules_for_a_table_fit_45_lines(engine, charges):
    others = {f"OtherColumn{at}": "text" for at in range(12)}
    columns = {i.name: "text" if i.type.values else "INTEGER" for i in TELCO.book.inputs}
    row = CUSTOMER | {"tenure": 3, "TotalCharges": "29.85" if charges == "text" else 29.85}
    engine.load("cases", columns | {"TotalCharges": charges} | others, [[*row.values(), *others]])
    lines = compiled(engine, TELCO, "db").splitlines()
    assert len(lines) <= 45, "\n".join(lines)
    assert max(map(len, lines)) <= 100


@pytest.mark.parametrize("form", ["plain", "db", "plain db", "ansi", "ansi db"])
def test_a_table_made_with_unquoted_names(database, form):
    rules = parse(
        "input TotalCharges: number\ninput order: a, b\n"
        "decide Risk: high, low\n  if TotalCharges > 1.5 and order = a then high [2 of 4]"
    )
    database.execute("DROP TABLE IF EXISTS cases")
    database.execute(f"CREATE TABLE cases (TotalCharges INTEGER, {database.named('order')} TEXT)")
    database.execute("INSERT INTO cases VALUES (2, 'a')")
    if form == "ansi" and database.name == "mysql":
        pytest.skip("its quotes are not the standard's")
    query = compiled(database, rules, form)
    names, rows = database.rows(query)
    assert "t.totalcharges > 1.5" in query.lower() or database.name == "sqlite"
    assert dict(zip(map(str.lower, names), rows[0], strict=True)) == {
        "totalcharges": 2,
        "order": "a",
        "risk_outcome": "high",
        "risk_rule": "1",
        "risk_confidence": 0.5,
        "risk_score": 0.5,
    }


@pytest.mark.parametrize("plain", [False, True])
def test_a_table_is_found_by_the_name_that_it_was_made_with(database, plain):
    rules = parse("input portion: number\ndecide d: a, b\n  if portion > 1 then a\n  else b")
    database.load("Servings", {"portion": "INTEGER"}, [[2]])
    assert rules.verify("Servings", db=url_of(database), plain=True).ok
    query = rules.to_sql(table="Servings", db=url_of(database), plain=plain)
    assert database.rows(query)[1] == [(2, "a", "1", None, None)]
    with pytest.raises(RulegenError, match="and not a query"):
        rules.to_sql(table="SELECT * FROM Servings", db=url_of(database))


def test_a_scorecard_is_a_sum_of_cases_by_attribute():
    rules = parse(
        "input age: number\ninput home: rent, own\ndecide sum points: number\n"
        "  base: always 500\n  a1: if age <= 25 then 12\n  a2: if age > 25 and age <= 40 then 5\n"
        "  a3: if age is missing then 9\n  h1: if home = rent then 7"
    )
    assert """
    + 500  -- base
    + CASE
      WHEN t.age <= 25 THEN 12  -- a1
      WHEN t.age > 25 AND t.age <= 40 THEN 5  -- a2
      WHEN t.age IS NULL THEN 9  -- a3
      ELSE 0
    END
    + CASE WHEN t.home = 'rent' THEN 7 ELSE 0 END  -- h1
""" in rules.to_sql(plain=True)


def test_a_plain_scorecard_needs_no_join_to_each_row(database):
    rules = parse(
        "input age: number\ndecide sum points: number\n  young: if age <= 25 then 12\n"
        "  old: if age > 70 then 5\ndecide risk: high, low\n  if points > 9 then high\n  else low"
    )
    load_cases(database, rules.book, [{"age": 20.0}])
    query = compiled(database, rules, "plain", reasons=1)
    assert "json" not in query.lower()
    assert database.rows(query)[1] == [(0, 20.0, 12.0, "young", "high", "1", None, None)]


def test_only_a_long_list_is_nested():
    def query(count):
        lines = (f"  if w = {'ab'[at % 2]} and x = {at} then y" for at in range(count))
        rules = "input w: a, b\ninput x: number\ndecide d: y, n\n" + "\n".join(lines)
        return parse(rules).to_sql(plain=True)

    assert "THEN CASE" not in query(12)
    assert "THEN CASE" in query(40)


@pytest.mark.parametrize("form", ["plain", "db", "plain db"])
@pytest.mark.parametrize("name", ["inputs", "step_1", "d_rule_"])
def test_no_name_of_the_query_hides_the_table_or_a_column(database, form, name):
    rules = parse("input x: number\ndecide d: a, b\n  if x > 1 then a\n  else b")
    database.load(name, {"x": "number", "x_": "text", "t": "text"}, [[2.0, "own", "own"]])
    rows = database.rows(compiled(database, rules, form, table=name))[1]
    assert rows == [(2.0, "own", "own", "a", "1", None, None)]


@pytest.mark.parametrize("database", each("duckdb"), indirect=True)
def test_the_dialect_must_be_that_of_the_database(database):
    load_cases(database, TELCO.book, [CUSTOMER])
    with pytest.raises(RulegenError, match="does not go with DuckDB"):
        TELCO.to_sql("postgres", db=url_of(database))
