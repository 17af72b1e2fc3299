from itertools import combinations

import pytest

import rulegen
from rulegen.solver import sat
from tests.helpers.reference import interpret


def findings(inputs, *lines):
    declared = "".join(f"input {input}\n" for input in inputs.split("; "))
    lets = [line for line in lines if line.startswith(("let", "decide"))]
    head = [] if any(line.startswith("decide") for line in lets) else [*lets, "decide d: a, b"]
    body = [line for line in lines if not head or line not in lets]
    return list(rulegen.parse(declared + "\n".join([*head, *body])).check())


def test_a_dead_rule_names_the_rules_that_hide_it_and_no_others():
    (dead,) = findings(
        "x: number; y: number",
        "low: if x < 5 then a",
        "idle: if y = 3 then a",
        "high: if x >= 5 then a",
        "late: if x between 1 and 9 then b",
        "else b",
    )
    assert (dead.kind, dead.rule, dead.names) == ("dead rule", "late", ("low", "high"))
    assert (dead.line, dead.example) == (7, {"x": 1})
    assert "rules low and high together take all its cases" in str(dead)


@pytest.mark.parametrize(
    ("input", "condition", "is_possible"),
    [
        ("x: number", "x > 1 and x < 1.0000000000000002", False),
        ("x: number", "x > 1 and x < 1.0000000000000004", True),
        ("x: number", "x > 1.7976931348623157e308", False),
        ("x: number", "x > 0 and x < 1e-320", True),
        ("x: date", "x > 2024-02-28 and x < 2024-03-01", True),
        ("x: date", "x > 2023-02-28 and x < 2023-03-01", False),
        ("x: date", "x > 9999-12-31", False),
        ("x: text", 'x = "Ulm" and x != "ULM"', False),
        ("x: exact text", 'x in ("Ulm", "ULM") and x != "ULM"', True),
        ("x: text", 'x not in ("other", "Other 2")', True),
        ("x: text; y: exact text", 'x = "ulm" and y = "ulm" and x != y', True),
        ("x: text; y: text", 'x = "ulm" and y = "ULM" and x != y', False),
        ("x: boolean", "x and not x", False),
        ("x: number", "not (x < 1) and x is missing", False),
        ("x: number; y: number", "x > y and y >= x", False),
        ("x: number; y: number", "x > y and x < 1 and y > 2", False),
        ("x: number; y: number", "x / y > 1 and y = 0", False),
        ("x: number; y: number", "x + y > 10 and x < 2 and y < 2", False),
        ("x: number; y: number", "x + y = 100 and x > 60 and y > 30", True),
        ("x: number", "abs(x) < 0", False),
        ("x: number", "min(x * 2, 10) > 10", False),
        ("x: date; y: date", "x - y > 3 and x - y < 4", False),
    ],
)
def test_what_can_be_true(input, condition, is_possible):
    kinds = [f.kind for f in findings(input, f"if {condition} then a", "else b")]
    assert kinds == ([] if is_possible else ["impossible condition"])


def test_flawed_parts_are_underlined():
    found = findings(
        "x: number; y: number",
        "if x > 5 and y = 1 and x > 3 then a",
        "if y = 2 or (x > 9 and x < 2) then a",
        "else b",
    )
    assert [(f.kind, f.severity, f.problem.excerpt.underlined) for f in found] == [
        ("redundant condition", "hint", "x > 3"),
        ("impossible condition", "error", "x > 9 and x < 2"),
    ]


def test_a_named_condition_that_is_never_true():
    (found,) = findings("x: number", "let odd = (x > 2 and x < 1)", "if not odd then a", "else b")
    assert (found.kind, found.line) == ("impossible condition", 2)


def test_an_uncovered_case_has_blanks_only_if_it_must():
    gap, _ = findings("x: number", "if x < 5 then a", "if x > 5 then b")
    (blank,) = findings("x: number", "if x < 5 then a", "if x >= 5 then b")
    assert (gap.kind, gap.example, blank.example) == ("uncovered cases", {"x": 5}, {"x": None})


def test_what_happens_only_for_unlisted_values_is_a_hint():
    covered = ["if c = red or c is missing then a", "if c = blue then b"]
    (uncovered,) = findings("c: red, blue", *covered)
    (last,) = findings("c: red, blue", *covered, "if c != red then a")
    for finding in (uncovered, last):
        assert (finding.kind, finding.severity) == ("unlisted values", "hint")
        assert finding.example == {"c": "other"}


def test_a_rule_that_only_a_blank_can_reach_is_a_hint():
    lines = ["if x < 5 then a", "if x >= 5 then a", "if y = 1 then b", "if x is missing then b"]
    (hint,) = findings("x: number; y: number", *lines, "else a")
    assert (hint.kind, hint.severity, hint.names) == ("only blanks", "hint", ("1", "2"))
    assert hint.example == {"x": None, "y": 1}


def test_a_rule_hidden_through_arithmetic():
    lines = [
        "let monthly = pay / 12",
        "if monthly > 1000 then a",
        "if pay > 20000 then b",
        "else a",
    ]
    (dead,) = findings("pay: number", *lines)
    assert (dead.kind, dead.names) == ("dead rule", ("1",))


def test_a_long_chain_of_lets():
    lets = [f"let x{n + 1} = x{n} + 1" for n in range(400)]
    (never,) = findings("x0: number", *lets, "if x400 < 400 and x0 > 0 then a", "else b")
    assert never.kind == "impossible condition"


def test_the_points_of_a_scorecard_are_added_up():
    points = "decide {0}_points: number if {0} > 1 then 10 else 0"
    (never,) = findings(
        "x: number; y: number",
        *map(points.format, "xy"),
        "decide d: a, b",
        "if x_points + y_points = 15 then a",
        "if x_points + y_points = 20 then a",
        "else b",
    )
    assert (never.kind, never.rule) == ("impossible condition", "1")


def test_what_is_beyond_the_solver_is_not_decided():
    (found,) = findings("x: number", "if x * x - x * x > 1 then a", "else b")
    assert (found.kind, found.severity, found.names) == ("not decided", "hint", ("1",))


@pytest.mark.parametrize(("conflicts", "kind"), [(60, "not decided"), (8_000, "dead rule")])
def test_a_proof_that_outruns_the_budget_is_not_decided(monkeypatch, conflicts, kind):
    monkeypatch.setattr(sat, "_CONFLICTS", conflicts)
    pigeons = "pqrstuv"
    pairs = combinations(pigeons, 2)
    shared = [f"if {p} = {h} and {q} = {h} then a" for p, q in pairs for h in range(6)]
    housed = " and ".join(f"{p} in (0, 1, 2, 3, 4, 5)" for p in pigeons)
    inputs = "; ".join(f"{p}: number" for p in pigeons)
    assert [f.kind for f in findings(inputs, *shared, f"if {housed} then b", "else a")] == [kind]


def test_unused_inputs_and_values():
    found = findings("x: number; y: date; z: text", "let twice = x * 2", "else a")
    assert [(f.kind, f.names) for f in found] == [("unused", ("y", "z")), ("unused", ("twice",))]


def test_stale_evidence(examples):
    text = (examples / "weather.rules").read_text("utf-8").replace("else P", "else N")
    found = rulegen.parse(text).check()
    assert not found.ok
    assert [f.kind for f in found] == ["unused", "stale evidence"]


@pytest.mark.parametrize("method", ["rules", "tree", "id3", "prism"])
@pytest.mark.parametrize("table", ["weather", "lenses"])
def test_learned_rules_pass_without_being_saved(examples, table, method):
    found = rulegen.learn(examples / f"{table}.csv", method=method).check()
    assert found.ok
    assert all(finding.problem.excerpt.text.startswith("input") for finding in found)


def test_an_example_through_a_grade_is_real():
    rules = rulegen.parse(
        "input x: number input y: number grade g of x, y high: 90, 90 low: 10, 10\n"
        "decide d: a, b if g is missing or g = high then a if g.high < 0.3 then b"
    )
    (gap,) = rules.check()
    row = interpret(rules.book, gap.example)
    assert (row["g"], row["d_rule"]) == ("low", None)


def test_a_gap_that_only_an_overflow_reaches_says_so():
    text = "input n: required number\ndecide y: a, b\n if n * 2 = 0 then a\n if n * 2 != 0 then b"
    assert "a result overflow; `between` rules that out" in str(rulegen.parse(text).check())


def test_a_long_list_of_text_tests_has_only_its_hidden_rule_reported():
    rules = [f'if contains(y, "k{at}z") then a' for at in range(310)]
    (dead,) = findings("y: text", *rules, 'late: if contains(y, "xk7z") then b', "else b")
    assert (dead.kind, dead.rule, dead.names) == ("dead rule", "late", ("8",))


def test_a_long_least_has_only_its_beaten_rule_reported():
    rules = [f"if x = {at} then {at}" for at in range(310)]
    found = findings("x: number", "decide min d: number", *rules, "late: if x = 7 then 8", "else 0")
    assert [(each.kind, each.rule) for each in found] == [("dead rule", "late")]
