"""A case that breaks a declaration fails closed, through every interface."""

import json
import random
import subprocess
import sys

import polars as pl
import pytest

import rulegen
from rulegen import RulegenError
from rulegen.plan.lower import lower
from tests.helpers.engines import database, engine, url_of  # noqa: F401
from tests.helpers.random_rules import random_cases, random_declared_file
from tests.helpers.reference import interpret
from tests.helpers.runners import REASONS, run_arrays
from tests.helpers.sql import disagreements, load_cases, random_trial, run_sql

TEXT = """\
input age: required whole number between 0 and 120 missing -1
input rating: required ordered AAA, AA, A, BBB
input kg: number

let half = age / 2

decide band: child, adult
  if age <= 17 then child  [9 of 10]
  if age >= 18 then adult  [8 of 10]

decide sum loading: number
  always 100
  young: if band = child then 20

decide all flags: weak
  if rating > A then weak

decide fee: number
  else kg * 2
"""
RULES = rulegen.parse(TEXT)
CSV = """\
age,rating,kg,band
10,AA,1,child
130,BBB,2,child
17.5,A,3,adult
-1,A,4,adult
40,junk,5,adult
"""
GOOD = {"age": 10, "rating": "AA", "kg": 1}


@pytest.fixture
def files(tmp_path):
    (tmp_path / "a.rules").write_text(TEXT)
    (tmp_path / "a.csv").write_text(CSV)
    return tmp_path / "a.rules", tmp_path / "a.csv"


def exported(rules, **options):
    module = {"__name__": "exported"}
    exec(rules.to_python(**options), module)
    return module["decide"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"age": 121}, "`age` is not between 0 and 120: '121'"),
        ({"age": "17.5"}, "`age` is not a whole number: '17.5'"),
        ({"age": None}, "`age` is required, but is missing"),
        ({"age": -1}, "`age` is required, but is missing: '-1'"),
        ({"rating": "junk"}, "`rating` is required, but is not listed: 'junk'"),
    ],
)
def test_one_case_is_refused(change, said):
    for decide in (RULES.decide, RULES.explain, exported(RULES)):
        decide(GOOD)
        with pytest.raises(ValueError, match=said):
            decide(GOOD | change)


def test_a_test_line_fails_on_an_invalid_case():
    lines = ["age = 130 → band = adult", "kg = 1 → band = ?", "kg = 1 → fee = 2"]
    run = rulegen.parse(TEXT + "".join(f"test {line}\n" for line in lines)).test()
    assert [each.failure.message for each in run.failures] == [
        "the case is invalid: `age` is not between 0 and 120: '130'",
        "the case is invalid: `age` is required, but is missing",
    ]


def test_a_proof_is_about_valid_cases_and_follows_an_order():
    lines = "test if not (age <= 17) → band = adult\ntest if rating != BBB → weak not in flags\n"
    assert rulegen.parse(TEXT + lines).test().proved == 2
    assert not rulegen.parse(TEXT.replace("whole ", "") + lines).test().ok


def test_a_table_has_no_outcome_only_where_the_input_is_read(files, cli):
    scored = RULES.score(files[1], derived=True, reasons=1)
    assert scored["band_rule"].to_list() == ["1", *["(invalid)"] * 3, "2"]
    assert scored["band_confidence"].to_list() == [0.9, None, None, None, 0.8]
    assert scored["loading_outcome"].to_list() == [120, None, None, None, 100]
    assert scored["loading_reason_1"].to_list() == ["young", None, None, None, None]
    assert scored["flags_outcome"].to_list() == [None, "weak", None, None, None]
    assert scored["half"].to_list() == [5, None, None, None, 20]
    assert scored["fee_outcome"].to_list() == [2, 4, 6, 8, 10]
    (note,) = cli("score", *files).err.splitlines()
    assert "4 rows are invalid: `age` is not between 0 and 120 (1 row); " in note
    assert note.endswith("a.csv:3)")
    assert cli("score", *files, "--strict")[:2] == (2, "")


def test_where_sees_invalid_values_but_no_outcome_for_them(files):
    assert RULES.score(files[1], where="age > 120")["kg"].to_list() == ["2"]
    assert len(RULES.score(files[1], where="loading > 0")) == 2


def test_the_script_scores_every_row_and_names_the_first_invalid_one(files, cli, tmp_path):
    (script := tmp_path / "a.py").write_text(RULES.to_python())
    run = subprocess.run([sys.executable, script], input=CSV, capture_output=True, text=True)
    assert pl.read_csv(run.stdout.encode()).equals(pl.read_csv(cli("score", *files).out.encode()))
    assert "4 rows are invalid; at line 3, `age` is not between 0 and 120" in run.stderr


def test_measuring_leaves_invalid_rows_out_and_says_so(files, cli):
    run = cli("measure", *files, "--update")
    assert "Left out: 3 invalid rows." in run.out
    assert "3 rows are invalid, and left out in measuring `band`" in run.err
    assert files[0].read_text().count("[1 of 1]") == 2
    assert "3 invalid rows" in str(RULES.report(files[1], decision="band"))


def test_a_database_counts_invalid_rows_too(database, files, cli):  # noqa: F811
    load_cases(database, RULES.book, pl.read_csv(files[1]).to_dicts())
    url = url_of(database)
    run = cli("measure", files[0], "cases", "--db", url, "--decision", "band", "--json")
    assert [json.loads(run.out)[key] for key in ("rows", "invalid")] == [2, 3]
    run = cli("score", files[0], "cases", "--db", url, "--into", "with_invalid_rows")
    assert "4 rows are invalid" in run.err


def test_verify_tries_invalid_cases(files, cli, tmp_path):
    assert RULES.verify(files[1]).ok
    sql = RULES.to_sql("duckdb")
    assert "> 120" in sql
    (loose := tmp_path / "a.sql").write_text(sql.replace("> 120", "> 121"))
    assert cli("verify", files[0], "--sql", loose).status == 1


def test_ask_refuses_an_invalid_answer_and_asks_for_all_that_is_required():
    asking = rulegen.parse(
        "input a: required whole number between 1 and 9\ninput b: required boolean\n"
        "decide d: x, y\n if a > 3 then x\n if b then y"
    ).ask()
    assert asking.question.allowed == "a whole number, between 1 and 9"
    for answer in ("?", "10", "1.5"):
        with pytest.raises(RulegenError, match="`a` is"):
            asking.answer(answer)
    asking.answer("4")
    assert asking.question.input.name == "b"


def test_the_solver_assumes_the_declarations():
    assert "uncovered cases" not in {f.kind for f in RULES.check() if f.decision == "band"}
    loose = rulegen.parse(TEXT.replace("whole ", ""))
    (gap,) = (f for f in loose.check() if f.kind == "uncovered cases")
    assert 17 < gap.example["age"] < 18
    loose.decide(gap.example)


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("number", "whole number", [(True, 1.5)]),
        ("required number", "number", [(False, None)]),
        ("number between 0 and 5", "number between 1 and 6", [(True, 0), (False, 6)]),
        ("number between 0 and 5 missing -9", "number between 0 and 5", [(True, -9)]),
        ("whole number between 0 and 5.5", "whole number between -0.5 and 5", []),
        ("number between 0 and 1", "number between 7 and 8", [(True, 0), (False, 7)]),
        ("required a, b", "required b, a, c", [(False, "c")]),
    ],
)
def test_diff_reports_a_declaration_that_is_tightened_or_loosened(old, new, changes):
    was, now = (
        rulegen.parse(f"input x: {type}\ndecide d: boolean\n else x is missing")
        for type in (old, new)
    )
    difference = was.diff(now)
    assert [(each.is_tightened, each.example) for each in difference.redeclared] == changes
    assert difference.equivalent is (not changes)
    assert ("equivalent" in str(difference)) is (not changes)


def test_diff_counts_rows_that_become_invalid_and_compares_accuracy_on_the_rest(files):
    tight = rulegen.parse(TEXT.partition("decide sum")[0])
    loose = rulegen.parse(tight.text.replace(" between 0 and 120", ""))
    effect = loose.diff(tight, files[1]).effects["band"]
    assert [(move.old, move.new_rule) for move in effect.moves] == [("adult", "(invalid)")]
    assert effect.old.accuracy == effect.new.accuracy == 1
    assert "Tightened from" in str(tight.report(files[1], against=loose))


def test_learning_leaves_invalid_rows_out(tmp_path, cli):
    (start := tmp_path / "a.rules").write_text("input age: number between 0 and 120\n")
    rows = "".join(f"{age},{'old' if 60 < age < 900 else 'not'}\n" for age in [20, 70, 999] * 9)
    run = cli("learn", "-", "--with", start, stdin=f"age,y\n{rows}")
    assert "9 rows are invalid, and left out" in run.err
    assert "between 0 and 120" in run.out
    assert run.out.count("[9 of 9]") == 2


def test_components_are_fitted_to_valid_rows():
    start = rulegen.parse("input a: number between 0 and 9\ninput b: number")
    data = pl.DataFrame({"a": [1, 2, 3, 999], "b": [2, 1, 6, 4]})
    assert "center 2, 3\n" in rulegen.pca(data, with_rules=start).rules.text


def test_a_file_without_declarations_has_no_checks():
    rules = rulegen.parse("input a: x, y\ndecide d: boolean\n `(invalid)`: if a = x then true")
    assert rules.plan() == lower(rules.book)


def test_random_files_give_what_the_reference_does():
    rules_seen = set()
    for seed in range(150):
        rng = random.Random(seed)
        rules = rulegen.parse(random_declared_file(rng))
        assert rulegen.parse(rules.fmt().text).book == rules.book
        cases = random_cases(rng, rules.book, 30)
        reasons = REASONS * any(decision.policy == "sum" for decision in rules.book.decisions)
        decide = exported(rules, derived=True, reasons=reasons)
        expected = [interpret(rules.book, case) for case in cases]
        handlers = [lambda *fault: None] * bool(rules.plan(derived=True).checks)
        assert [decide(case, *handlers) for case in cases] == expected, rules
        assert run_arrays(rules.book, cases, validated=True) == expected, rules
        rules_seen.update(cell for row in expected for cell in row.values())
    assert {"(invalid)", "else"} <= rules_seen


def test_random_files_give_the_same_in_sql(engine):  # noqa: F811
    for seed in range({"spark": 8, "clickhouse": 14}.get(engine.name, 40)):
        rules, cases = random_trial(engine, seed, file=random_declared_file)
        assert disagreements(engine, rules, cases) == [], f"seed {seed}\n{rules}"


def test_a_month_is_its_first_day_in_sql(engine):  # noqa: F811
    rules = rulegen.parse("input x: date\ndecide d: date\n else x")
    rows = run_sql(engine, rules, [{"x": "2024-02"}, {"x": "2024-02-03"}], {"x": "text"})
    assert [str(row["d_outcome"]) for row in rows] == ["2024-02-01", "2024-02-03"]
