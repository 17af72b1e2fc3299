import random

import polars as pl
import pytest
from jinja2 import ChoiceLoader, DictLoader

from rulegen import RulegenError, load, parse
from rulegen.support import templating
from tests.helpers import engines
from tests.helpers.engines import each, url_of
from tests.helpers.random_rules import random_file

database = engines.database

RULES = parse("input days: number\ndecide d: a, b\n  if days <= 30 then a\n  else b")


@pytest.fixture
def break_template(monkeypatch):
    def change(name, old, new):
        real = templating._environment()
        text = real.loader.get_source(real, name)[0]
        assert old in text
        loader = ChoiceLoader([DictLoader({name: text.replace(old, new)}), real.loader])
        broken = real.overlay(loader=loader, bytecode_cache=None, cache_size=0)
        monkeypatch.setattr(templating, "_environment", lambda: broken)

    return change


@pytest.mark.parametrize(("rules", "data"), [("credit", "applicants"), ("staff", "staff")])
def test_the_exports_agree(examples, rules, data):
    result = load(examples / f"{rules}.rules").verify(examples / f"{data}.csv", derived=True)
    assert result.ok, result
    assert result.targets == ["Python", "SQLite", "DuckDB"]
    assert result.generated > 10
    assert result.rows == len(pl.read_csv(examples / f"{data}.csv"))


def test_a_file_that_reads_nothing():
    assert parse("decide d: a, b\n  else a").verify(pl.DataFrame({"x": [1, 2]})).ok


def test_a_template_that_moves_a_boundary_is_caught(break_template):
    break_template("sql/file.j2", "{{ query }}", '{{ query | replace("<=", "<") }}')
    result = RULES.verify(pl.DataFrame({"days": [29, 30]}))
    found = [(d.target, d.place, d.case) for d in result.disagreements]
    places = ["data frame, row 2", "a generated case"]
    assert found == [(t, p, {"days": 30}) for p in places for t in ("SQLite", "DuckDB")]
    assert result.disagreements[0].expected == {"d_outcome": "a", "d_rule": "1"}
    assert result.disagreements[0].found == {"d_outcome": "b", "d_rule": "else"}


def test_a_broken_python_template_is_caught(break_template):
    break_template("python/module.j2", "{{ decisions", '{{ decisions | replace("<=", "<")')
    assert {found.target for found in RULES.verify().disagreements} == {"Python"}


def test_a_query_that_does_not_run_is_a_failure(break_template, database):
    break_template("sql/parts.j2", "SELECT {{ kept }}", "SELECT , {{ kept }}")
    result = RULES.verify(db=url_of(database))
    assert not result.ok
    assert list(result.failures) == result.targets[1:]


def test_cases_go_inline_to_the_users_engine(examples, database):
    rules = load(examples / "credit.rules")
    result = rules.verify(examples / "applicants.csv", db=url_of(database), derived=True)
    assert result.ok, result
    assert result.rows == 5


def test_awkward_text_goes_inline(database):
    rules = parse(r"""input `net pay`: exact "it's", "a\\b", "é\n%s", ":x", "É"
        decide d: text
          if `net pay` in ("it's", "a\\b", "é\n%s", ":x") then "100%"
    """)
    assert rules.verify(db=url_of(database)).ok


def test_a_table_is_verified_where_it_is(database, tmp_path):
    database.load("orders", {"Days": "text", "n": "INTEGER"}, [["30", 1], [" ", 2], ["31", 3]])
    (file := tmp_path / "a.sql").write_text(RULES.to_sql(table="orders", db=url_of(database)))
    result = RULES.verify("orders", db=url_of(database), where="n > 1", sql=file)
    assert (result.ok, result.rows) == (True, 2)
    database.load("orders", {"Days": "text"}, [["1,200.50"]])
    assert "column `Days` is not a number" in str(RULES.verify("orders", db=url_of(database)))


@pytest.mark.parametrize("database", each("postgres"), indirect=True)
def test_a_case_that_the_engine_refuses_is_singled_out(database):
    rules = parse("input x: number\ndecide square: number\n  else x * x")
    result = rules.verify(pl.DataFrame({"x": [1.0, 2.0, 1e200, 3.0]}), db=url_of(database))
    ((place, error),) = [(found.place, found.error) for found in result.disagreements]
    assert place == "data frame, row 3"
    assert "overflow" in error


def test_a_table_is_verified_with_the_command_that_is_named(cli, database, tmp_path):
    RULES.save(path := tmp_path / "a.rules")
    database.load("orders", {"days": "number"}, [[30.0], [31.0]])
    run = cli("verify", path, "orders", "--db", url_of(database), "--prefix=x_")
    command = f"compile {path} --to sql --dialect {database.name} --prefix x_ --table orders"
    assert run.status == 0
    assert f" and 2 rows\n  verified: rulegen {command}\n" in run.out
    assert run.out.endswith(" --to sql --db URL --prefix x_ --table orders\n")
    assert database.rows(cli(*command.split()).out)[0][1] == "x_d_outcome"


@pytest.mark.parametrize("database", each("postgres"), indirect=True)
def test_a_query_that_fails_on_unquoted_names_is_never_verified(cli, database, tmp_path):
    path, file, db = tmp_path / "a.rules", tmp_path / "a.sql", f"--db={database.url}"
    path.write_text("input TotalCharges: number\ndecide d: a, b\n  if TotalCharges > 9 then a")
    database.execute("DROP TABLE IF EXISTS bills; CREATE TABLE bills AS SELECT 10 AS TotalCharges")
    run, compile = cli("verify", path, "bills", db), f"rulegen compile {path} --to sql"
    assert run.status == 1
    assert "PostgreSQL does not run: the database says: column t.TotalCharges does not" in run.out
    assert f"  NOT verified: {compile} --dialect postgres --table bills\n" in run.out
    assert f"  verified: {compile} --db URL --table bills\n" in run.out
    assert engines.PASSWORD not in run.out
    for data in (["bills", "--where=TotalCharges > 1"], ["SELECT * FROM bills"]):
        assert cli("verify", path, *data, db).status == 1
    unread = cli("verify", path, db).out
    assert "verified" not in unread
    assert "was not run on a table of yours" in unread

    cli("compile", path, "--to=sql", "--dialect=postgres", "--table=bills", "-o", file)
    assert cli("verify", path, "bills", db, "--sql", file).status == 1
    assert cli("verify", path, db, "--sql", file).status == 1
    cli("compile", path, "--to=sql", db, "--table=bills", "-o", file)
    assert cli("verify", path, "bills", db, "--sql", file).status == 0


def test_rows_are_matched_in_whatever_order_they_come(break_template, database):
    break_template("sql/file.j2", "{{ query }}", "{{ query }} ORDER BY t.days DESC")
    database.load("orders", {"days": "number"}, [[float(days)] for days in range(60)])
    assert RULES.verify("orders", db=url_of(database)).ok
    assert RULES.verify(pl.DataFrame({"days": range(60)})).ok


def test_a_table_that_has_an_added_column_needs_a_prefix(database):
    database.load("orders", {"days": "number", "d_rule": "text"}, [[1.0, "old"]])
    with pytest.raises(RulegenError, match="already has `d_rule`"):
        RULES.verify("orders", db=url_of(database))
    assert RULES.verify("orders", db=url_of(database), prefix="new_").ok


def test_an_empty_table_proves_nothing(database):
    database.load("orders", {"days": "number"}, [])
    with pytest.raises(RulegenError, match="no rows"):
        RULES.verify("orders", db=url_of(database))


def test_the_script_is_run_on_the_file_and_on_generated_cases(break_template, tmp_path):
    break_template(
        "python/module.j2", "run_script(decide,", 'run_script(lambda _: decide({"days": 1}),'
    )
    (csv := tmp_path / "a.csv").write_text("id;days\nx;31\ny;30\nz;32\n")
    result = RULES.verify(csv, where="id != x")
    assert {found.target for found in result.disagreements} == {"Python"}
    places = list(dict.fromkeys(found.place for found in result.disagreements))
    assert places == ["a.csv:4, as a script", "a generated case, as a script"]


def test_a_script_that_crashes_is_a_failure(break_template):
    break_template("python/module.j2", "run_script(decide,", "run_script(undefined,")
    assert RULES.verify().failures["Python"].startswith("as a script: NameError")


@pytest.mark.parametrize("seed", range(6))
def test_random_files_agree(seed):
    result = parse(random_file(random.Random(seed))).verify(derived=True)
    assert result.ok, result
