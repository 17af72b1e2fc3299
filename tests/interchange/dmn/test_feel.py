from datetime import date, datetime

import pytest

from tests.helpers.dmn import data, decision, model, outcomes, read, refusal, table

TYPES = {"x": "number", "y": "number", "s": "string", "t": "string", "b": "boolean"}
TYPES |= {"d": "date", "e": "date", "at": "date and time"}
TYPES |= {"net-pay": "number", "years in job": "number"}
INPUTS = [data(name, type) for name, type in TYPES.items()]
LEAP_DAY = date(2020, 2, 29)


@pytest.mark.parametrize(
    ("feel", "case", "expected"),
    [
        ("x = 1", {}, False),
        ("x != 1", {}, True),
        ("x = y", {}, True),
        ("x = y", {"x": 1}, False),
        ("x < 1", {}, None),
        ("not(x in (1, 2))", {}, True),
        ("x in [1..2]", {}, None),
        ("x in ]1..2[", {"x": 2}, False),
        ("x in (< 0, [5..6), 9)", {"x": 5}, True),
        ("x between 1 and y", {"x": 0}, False),
        ("b or null", {"b": False}, None),
        ("b and null", {"b": False}, False),
        ("if b then 1 else 2", {}, 2),
        ("if x != null then x else y", {"y": 3}, 3),
        ("get or else(x, 7)", {}, 7),
        ('s = "a"', {"s": "A"}, False),
        ("s = t", {"s": "A", "t": "a"}, False),
        ('(if b then "A" else "a") = "a"', {"b": True}, False),
        ('contains(if b then "A" else "c", "a")', {"b": True}, False),
        ('lower case(s) = "ab"', {"s": "aB"}, True),
        ('lower case(s) = "aB"', {"s": "aB"}, False),
        ('starts with(s, "E1 ")', {"s": "E1"}, False),
        ('starts with(s, "E1 ")', {"s": "E1 6AN"}, True),
        ('contains(s, " bar")', {"s": "bar"}, False),
        ('"" + s + ", " + "\\u00e9\\""', {"s": "a"}, 'a, é"'),
        ("-2 ** 2", {}, 4),
        ("2 ** 3 ** 2 /* from the left */", {}, 64),
        ("x - (y - .5)", {"x": 3, "y": 1}, 2.5),
        ("net-pay - years  in job", {"net-pay": 5, "years in job": 2}, 3),
        ("`net-pay` * 2", {"net-pay": 5}, 10),
        ("decimal(x, 0)", {"x": 2.5}, 2),
        ("decimal(x, 0)", {"x": -3.5}, -4),
        ("decimal(x, 2)", {"x": 1.005}, 1),
        ("decimal(n: x, scale: 2)", {"x": 1.015}, 1.02),
        ("round half up(x, 2)", {"x": 1.005}, 1.01),
        ("round half down(x, 0)", {"x": -2.5}, -2),
        ("round up(x, 1)", {"x": -1.11}, -1.2),
        ("floor(x, 1)", {"x": -1.11}, -1.2),
        ("modulo(x, -3)", {"x": 5}, -1),
        ("sum([x, 1]) + mean(x, 4) + max(x, 0)", {"x": 2}, 8),
        ("min(x, y)", {"x": 2}, None),
        ("{half: x / 2, more: half + 1}.more", {"x": 4}, 3),
        ("{twice: function(n) 2 * n, r: twice(x)}.r", {"x": 4}, 8),
        ("(e - d).days", {"d": LEAP_DAY, "e": date(2020, 3, 2)}, 2),
        ('d - duration("PT36H")', {"d": LEAP_DAY}, date(2020, 2, 27)),
        ('at + @"PT90M"', {"at": datetime(2020, 1, 1, 23)}, datetime(2020, 1, 2, 0, 30)),
        ("date(at) < date(2020, 1, 2)", {"at": datetime(2020, 1, 1, 23)}, True),
        ("years and months duration(d, e).years", {"d": LEAP_DAY, "e": date(2038, 2, 28)}, 17),
        ("years and months duration(d, e).months", {"d": LEAP_DAY, "e": date(2038, 2, 28)}, 11),
        ("d.weekday", {"d": LEAP_DAY}, 6),
    ],
)
def test_an_expression_gives_what_feel_does(tmp_path, feel, case, expected):
    rules = read(tmp_path, model(*INPUTS, decision("r", feel)))
    assert outcomes(rules, **case)["r"] == expected


@pytest.mark.parametrize(
    ("entry", "matched"),
    [
        ("-", [None, 1, 5, 9]),
        ("", [None, 1, 5, 9]),
        ("null", [None]),
        ("not(null)", [1, 5, 9]),
        ("not(5)", [None, 1, 9]),
        ("not(5, null)", [1, 9]),
        ("not(< 5)", [None, 5, 9]),
        ("not([1..5), 9)", [None, 5]),
        ("!= 5", [None, 1, 9]),
        ("< 5, null", [None, 1]),
        ("(1..9]", [5, 9]),
        ("[1, 9]", [1, 9]),
        ("[]", []),
        ("y", [5]),
        ("> y - 1", [5, 9]),
        ("? > 1 and odd(?)", [5, 9]),
        ("x > y", [9]),
    ],
)
def test_an_input_entry_matches_as_in_feel(tmp_path, entry, matched):
    rules = read(tmp_path, model(*INPUTS, decision("r", table("FIRST", ["x"], [f"{entry}|1"]))))
    assert [x for x in (None, 1, 5, 9) if outcomes(rules, x=x, y=5)["r"]] == matched


def test_tests_of_null_are_written_only_where_they_matter(tmp_path):
    rows = ['"a", "b"|[1..5]|true|1', 'not("a", null)|not(3)|false|2']
    rules = read(tmp_path, model(*INPUTS, decision("r", table("FIRST", "sxb", rows))))
    assert 'if s in ("a", "b") and x between 1 and 5 and b then 1\n' in rules.text
    assert 'if s != "a" and (x is missing or x != 3) and not b then 2\n' in rules.text


@pytest.mark.parametrize(
    ("feel", "named"),
    [
        ("for i in [1, 2] return i", "`for`, `some` and `every`"),
        ("[1, 2][item > x]", "a filter"),
        ("x instance of number", "`instance of`"),
        ("substring(s, 1, 2)", "the function `substring`"),
        ("today()", "the function `today`"),
        ("[1, 2]", "a decision that gives a list"),
        ("e - d", "a decision that gives a duration"),
        ('d + duration("P1M")', "moving by months"),
        ('date and time("2020-01-01T10:00:00Z")', "no zone"),
        ("d < at", "expected a date, found a date time"),
        ('s < "b"', "`<` on text"),
        ('s = ""', "text that is empty"),
        ('s + " "', "ends with a space"),
        ("s + x", "expected text, found a number"),
        ("string(x)", "`string` of a number"),
        ("lower case(s)", "another letter case"),
        ("contains(s, t)", "anything but a constant"),
        ("x in codes", "an input cannot be a list"),
        ("u > v", "cannot tell the type of `u`"),
        ("x = 12345678901234567891", "so many digits"),
        ("{a: 1, a: 2}.a", "two entries called `a`"),
        ("{}", "a decision that gives a structure"),
        ("x == 1", "looks like JUEL"),
        ("1 +", "ends too soon"),
        pytest.param("-" * 5000 + "x", "nested too deep", id="deep"),
    ],
)
def test_what_the_language_cannot_mean_is_refused_by_name_and_place(tmp_path, feel, named):
    message = refusal(tmp_path, model(*INPUTS, decision("r", feel)))
    assert named in message
    assert f"m.dmn, decision `r`: `{feel[:20]}" in message
