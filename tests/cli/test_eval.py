import json

import pytest


@pytest.mark.parametrize(
    ("file", "case", "outcome"),
    [
        ("weather", "rain, cold, normal, no wind", "P"),
        ("weather", "overcast, cold, normal, no wind", "P"),
        ("weather", "outlook = sunny, humidity = high", "N"),
        ("weather", "?, ?, ?, ?", "P"),
        ("weather-zh", "有雨, 寒冷, 正常, 没风", "P"),
        ("credit", "debt = 5000", "risk = high, limit = 0"),
    ],
)
def test_it_prints_the_case_as_a_test_line(cli, examples, file, case, outcome):
    assert cli("eval", examples / f"{file}.rules", case) == (0, f"{case} → {outcome}\n", "")


def test_json(cli, examples):
    run = cli("eval", examples / "weather.rules", "rain, cold, normal, no wind", "--json")
    assert json.loads(run.out) == {"class": {"outcome": "P", "rule": "r4", "confidence": 1.0}}


def test_a_case_may_start_with_a_minus(cli, tmp_path):
    (tmp_path / "a.rules").write_text("input x: number\ndecide y: number\n  else x * 2")
    assert cli("eval", tmp_path / "a.rules", "-1.5").out == "-1.5 → -3\n"


@pytest.mark.parametrize(
    ("x", "y"), [("1.1", "3.3"), ("1234567890123457", "3703703670370371"), ("0.1", "0.3")]
)
def test_rounding_error_is_left_out_of_the_line(cli, tmp_path, x, y):
    (tmp_path / "a.rules").write_text("input x: number\ndecide y: number\n  else x * 3")
    assert cli("eval", tmp_path / "a.rules", x).out == f"{x} → {y}\n"


def test_explain_shows_derived_values_and_what_stopped_each_rule(cli, examples):
    case = "income = 50000, debt = 5000, housing = own, country = DE"
    out = cli("eval", examples / "credit.rules", case, "--explain").out
    assert "burden = 0.1\n" in out
    assert "stretched: burden > 0.45 is false (burden = 0.1)" in out
    assert "loyal: days_known > 365 is unknown (days_known is missing)" in out
    assert "fired  else income * 0.1" in out


def test_an_edit_makes_the_evidence_stale_and_says_how_to_measure_again(cli, examples, tmp_path):
    text = (examples / "weather.rules").read_text(encoding="utf-8")
    (tmp_path / "a.rules").write_text(text.replace("overcast then P", "overcast then N"), "utf-8")
    run = cli("eval", tmp_path / "a.rules", "rain, cold, normal, no wind", "--json")
    assert json.loads(run.out)["class"]["confidence"] is None
    assert "--update" in run.err


@pytest.mark.parametrize(
    ("case", "said"),
    [
        ("suny, cold, normal, windy", 'did you mean "sunny"?'),
        ("rain, cold", "expected 4 values, found 2"),
        ("rain，cold，normal，windy", "plain commas"),
        ("rain, , normal, windy", "write `?`"),
        ("outlok = rain", "did you mean `outlook`?"),
        ("outlook = rain, cold", "has no name"),
        ("outlook = rain, outlook = sunny", "given twice"),
        ('"rain, cold', "never closed"),
    ],
)
def test_a_mistyped_case_is_refused(cli, examples, case, said):
    run = cli("eval", examples / "weather.rules", case)
    assert (run.status, run.out) == (2, "")
    assert said in run.err


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "no such file"),
        (b"input a: number\n# caf\xe9", "a.rules:2"),
        ("input a: number".encode("utf-16-le"), "save the file as UTF-8"),
        (b"input a: number\ndecide b: x\n  if a == 1 then x", "a.rules:3:8"),
        (b"input a: number", "decides nothing"),
    ],
)
def test_a_bad_rule_file_is_named_with_status_2(cli, tmp_path, content, said):
    if content:
        (tmp_path / "a.rules").write_bytes(content)
    run = cli("eval", tmp_path / "a.rules", "1")
    assert (run.status, run.out) == (2, "")
    assert "a.rules" in run.err
    assert said in run.err


def test_amounts_that_cancel_are_shown_as_zero(cli, tmp_path):
    file = tmp_path / "a.rules"
    file.write_text("input x: number\ndecide sum s: number\n always 1.1\n always 2.2\n always x")
    assert cli("eval", file, "-3.3", "--explain").out.startswith("-3.3 → 0\n\ns = 0\n     1.10  1:")
    file.write_text(file.read_text().replace("always x", "if x > 1 then -3.3"))
    assert "test x = 2 → 0  # 3" in cli("test", file, "--generate").out


@pytest.mark.parametrize(
    "case",
    [
        '{"outlook": "rain", "temperature": "cold", "humidity": null, "wind": "no wind", "n":[1]}',
        '{"Outlook": " RAIN", "temperature": "cold", "humidity": "", "wind": "no wind"}',
    ],
)
def test_a_case_may_be_a_json_object(cli, examples, case):
    typed = "outlook = rain, temperature = cold, humidity = ?, wind = no wind"
    file = examples / "weather.rules"
    assert cli("eval", file, case) == cli("eval", file, typed)


def test_json_gives_numbers_dates_booleans_and_nested_parts(cli, tmp_path):
    (file := tmp_path / "a.rules").write_text(
        "input `loan.rate`: number\ninput on: date\ninput owns: yes, no\ninput code: text\n"
        "decide ok: boolean\n"
        'else `loan.rate` < 0 and on > 2020-01-01 and owns = yes and code = "1.10"'
    )
    case = '{"loan": {"rate": -1.5e-2}, "on": "2024-02-03", "owns": true, "code": 1.10}'
    assert cli("eval", file, case).out.endswith("→ true\n")


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ('{"outlok": "rain"}', "did you mean `outlook`"),
        ('{"outlook": "rain",}', "not valid JSON"),
        ('{"outlook": ["rain"]}', "holds a list"),
        ('{"outlook": "rain", "outlook": "sunny"}', "given twice"),
    ],
)
def test_bad_json_is_refused(cli, examples, case, message):
    run = cli("eval", examples / "weather.rules", case)
    assert run.status == 2 and message in run.err
