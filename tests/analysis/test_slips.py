"""`check` hints at the classic mistakes in tables of rules, and leaves sound tables alone."""

import pytest

import rulegen

INPUTS = (
    "input x: number input n: whole number input day: date input t: text\n"
    "input zone: north, south, east, west\n"
)


def findings(body):
    return [f for f in rulegen.parse(INPUTS + body).check() if f.kind != "unused"]


def table(*conditions, head="decide d: number", last="else 0"):
    return " ".join([head, *(f"if {c} then {at}" for at, c in enumerate(conditions, 1)), last])


@pytest.mark.parametrize(
    ("body", "kind", "said"),
    [
        (
            table("x between 1000 and 4999", "x between 4000 and 9999"),
            "overlapping bands",
            "`x between 4000 and 4999`",
        ),
        (table("x >= 10 and x <= 20", "10 >= x and x > 0"), "overlapping bands", "`x = 10`"),
        (table("x <= 18", "x >= 18"), "overlapping bands", "rules 1 and 2 both take `x = 18`"),
        (
            table("zone = east and x * 2 < 9", "x * 2 > 5 and zone = east"),
            "overlapping bands",
            "`x * 2 > 5 and x * 2 < 9`",
        ),
        (
            table("x <= 5", "x between 5 and 9", head="decide sum d: number", last=""),
            "overlapping bands",
            "`x = 5`",
        ),
        (
            table("x between 0 and 4999", "x between 5000 and 9999"),
            "gap between bands",
            "`x > 4999 and x < 5000`",
        ),
        (
            table("x < 5000", "x > 5000"),
            "gap between bands",
            "`x = 5000` lies between rules 1 and 2",
        ),
        (table("n <= 17", "n between 19 and 64"), "gap between bands", "falls to `else`"),
        (
            table("x <= 1.99", "x >= 2", head="decide sum d: number", last=""),
            "gap between bands",
            "gets nothing",
        ),
        (
            table("day between 2024-01-01 and 2024-01-30", "day >= 2024-02-01"),
            "gap between bands",
            "day > 2024-01-30",
        ),
        (
            table("zone in (north, east)", "zone in (east, west)"),
            "repeated key",
            "both list `east`",
        ),
        (table('t = "a" or t = "b"', 't in ("B", "c")'), "repeated key", 'both list `"B"`'),
        (table('starts_with(t, "EC", "N")', 'starts_with(t, "N", "W")'), "repeated key", '`"N"`'),
        (
            table("zone = north", "zone = south and x > 1", last="else missing"),
            "value without an outcome",
            "`east`, `west`",
        ),
        (table('t = "UBER*"'), "wildcard", '`starts_with(t, "UBER")`'),
        (table('t in ("a", "%lyft%")'), "wildcard", '`contains(t, "lyft")`'),
        ("input m: money " + table("m is missing"), "one-value list", "`money` is not a type"),
    ],
)
def test_a_slip_gets_one_hint(body, kind, said):
    (found,) = findings(body)
    assert (found.kind, found.severity) == (kind, "hint")
    assert said in f"{found.problem.message} {found.problem.help}"


def test_each_gap_is_shown_where_there_is_no_else():
    uncovered, *gaps = findings(table("n <= 17", "n between 19 and 64", "n >= 66", last=""))
    assert uncovered.kind == "uncovered cases"
    assert [gap.example["n"] for gap in gaps] == [18, 65]
    assert all("gets no outcome" in gap.problem.message for gap in gaps)


def test_the_example_is_in_the_gap():
    (found,) = findings(table("x between 0 and 4999", "x between 5000 and 9999"))
    assert 4999 < found.example["x"] < 5000


@pytest.mark.parametrize(
    "body",
    [
        table("x < 10", "x < 20", "x < 30"),
        table("x >= 0 and x < 10", "x >= 10 and x < 20"),
        table("x between 4 and 5", "x between 0 and 10"),
        table("n between 0 and 17", "n between 18 and 64"),
        table("day <= 2024-01-31", "day >= 2024-02-01"),
        table("x < 0", "x > 0"),
        table("x < -1", "x > 1"),
        table("x < 10", "x > 90"),
        table("x <= 10", "x >= 11", "x < 11"),
        table("x between 0 and 10 and zone = east", "x between 5 and 20"),
        "decide d: a, b if x between 0 and 10 then a if x between 5 and 20 then a else b",
        table(
            "x > 1",
            "x > 2",
            "zone = east",
            "zone in (east, west)",
            head="decide sum d: number",
            last="",
        ),
        table("zone = north", "x > 1", last="else missing"),
        "decide d: number if zone in (north, east) then 1 if zone in (south, west) then "
        "missing else missing",
        table('t = "100%"', 'starts_with(t, "SQ *")', 't = "*"'),
        "input flag: yes " + table("flag = yes"),
        "decide d: a, b r1: if x <= 7 then a [1 of 1] r2: if x > 5 then b [1 of 1] else a [1 of 1]",
    ],
)
def test_a_table_that_is_sound_gets_none(body):
    assert findings(body) == []
