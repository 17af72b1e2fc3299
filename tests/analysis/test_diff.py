import math
import re

import polars as pl
import pytest

import rulegen
from tests.helpers.reference import interpret

BLOCKS = """
input output: number
input quality: number
pca of output, quality
  center 75, 76
  scale 14, 13
  overall: 0.7, 0.71
grade performance of output, quality
  excellent: 92, 93
  average: 77, 77
  poor: 56, 58
decide bonus: full, half, none
  if performance = excellent then full
  if performance.excellent > 0.05 and overall > 0 then half
  else none
"""


def edited(text, old, new):
    assert old in text
    return rulegen.parse(text).diff(rulegen.parse(text.replace(old, new)))


def kinds(difference):
    return [kind for changes in difference.changes.values() for kind in changes.kinds]


@pytest.fixture
def credit(examples):
    return (examples / "credit.rules").read_text("utf-8")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("burden > 0.45", "debt / income > 0.45"),
        ("income * 0.1", "0.1 * income"),
        ("days_known > 365", "days_known >= 366"),
        ("burden between 0 and 0.2", "not (burden < 0 or burden > 0.2)"),
        ('("DE", "NL")', '("nl", "de")'),
        ("income", "INCOME"),
    ],
)
def test_another_way_to_say_the_same(credit, old, new):
    assert edited(credit, old, new).equivalent is True


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("> 0.45", "> 0.46"),
        ("> 0.45", ">= 0.45"),
        ("> 365", ">= 365"),
        (">= 36", "> 36"),
        ("20000)", "20001)"),
        ("* 0.3", "* 0.31"),
        ("> 0.05", "> 0.051"),
        ("overall > 0", "overall > 0.1"),
        ("0.7, 0.71", "0.7, 0.75"),
        ("92, 93", "92, 95"),
    ],
)
def test_one_number_changed_beside_arithmetic_gets_an_example(credit, old, new):
    text = credit if old in credit else BLOCKS
    books = [rulegen.parse(version).book for version in (text, text.replace(old, new))]
    found = kinds(edited(text, old, new))
    assert found
    for kind in found:
        was, now = (
            [v for k, v in interpret(b, kind.example).items() if k.endswith("_outcome")]
            for b in books
        )
        assert was != now


def test_a_change_upstream_of_arithmetic_is_confined_to_its_cases():
    text = (
        "input age: number input pay: number decide rate: number if age > 60 then 0.1 else 0.2\n"
        "decide rich: yes, no if pay * rate > 500 then yes else no"
    )
    changes = edited(text, "> 60", "> 65").changes["rich"]
    assert changes.kinds
    assert all(60 < kind.example["age"] <= 65 for kind in changes.kinds)


def test_a_change_at_one_number_is_found():
    text = "input x: number decide d: a, b if x <= 0.1 then a else b"
    (kind,) = kinds(edited(text, "0.1", repr(math.nextafter(0.1, 1))))
    assert kind.example == {"x": math.nextafter(0.1, 1)}


def test_a_change_for_unlisted_values_alone_is_a_change():
    text = "input c: red, blue decide d: a, b if c != red then a else b"
    (kind,) = kinds(difference := edited(text, "!= red", "= blue"))
    assert (kind.example, kind.is_listed) == ({"c": "other"}, False)
    assert "not listed" in str(difference)


def test_changes_to_an_inputs_declaration():
    text = "input c: red, blue decide d: a, b if c = red then a else b"
    assert edited(text, "red, blue", "blue, green, red").equivalent
    assert {k.example["c"] for k in kinds(edited(text, "red", "redd"))} == {"red", "redd"}
    (kind,) = kinds(edited(text, "c: red", "c: exact red"))
    assert kind.example["c"] != "red" == kind.example["c"].lower()


def test_a_retyped_input_is_never_taken_for_the_same():
    text = "input n: number decide d: a, b if n = 1 then a else b"
    difference = edited(text, "number", "1, 2")
    assert (difference.retyped, difference.equivalent) == (("n",), None)


def test_a_renamed_decision():
    difference = edited("input n: number decide d: a, b else a", "decide d", "decide e")
    assert (difference.removed, difference.added, difference.equivalent) == (("d",), ("e",), False)


def test_what_cannot_be_proved_is_not_called_equivalent():
    difference = edited("input x: number decide d: number else x * 2", "x * 2", "x + x")
    assert difference.equivalent is None
    assert "not decided" in str(difference)


def test_a_list_that_is_cut_short_has_every_pair_of_outcomes():
    rules = "".join(f"if x = {n} then {'a' if n < 9 else 'b'}\n" for n in range(10))
    old, new = (rulegen.parse(f"input x: number decide d: a, b, c {r} else c") for r in (rules, ""))
    changes = old.diff(new, limit=2).changes["d"]
    assert [kind.old.outcome for kind in changes.kinds] == ["a", "a", "b"]
    assert not changes.is_complete


TENURE = "input tenure: number decide churn: yes, no new: if tenure < 3 then yes else no"
ROWS = {"tenure": [1, 3, 4, 5, 9, None], "churn": ["yes", "yes", "yes", "no", "no", "no"]}


def on_rows(text, old, new, rows=ROWS, **options):
    files = rulegen.parse(text), rulegen.parse(text.replace(old, new))
    (effect,) = files[0].diff(files[1], pl.DataFrame(rows), **options).effects.values()
    return effect


def test_rows_that_move_and_the_accuracy():
    effect = on_rows(TENURE, "< 3", "< 6")
    assert [move[:5] for move in effect.moves] == [("no", "yes", "else", "new", 3)]
    assert (effect.rows, effect.old.accuracy, effect.new.accuracy) == (6, 4 / 6, 5 / 6)


def test_rows_are_picked_and_weighted():
    rows = ROWS | {"n": [1, 10, 1, 1, 1, 1]}
    effect = on_rows(TENURE, "< 3", "< 6", rows, where="tenure < 5", weight="n")
    assert (effect.rows, effect.moved, effect.moves[0].cases) == (3, 2, 11)
    assert (effect.old.accuracy, effect.new.accuracy) == (1 / 12, 1)


def test_a_label_that_only_one_file_lists():
    rows = ROWS | {"churn": ["yes", "maybe", "no", "no", "no", "no"]}
    effect = on_rows(TENURE, "no new:", "no, maybe if tenure = 3 then maybe new:", rows)
    assert (effect.old.accuracy, effect.new.accuracy) == (5 / 6, 1)


def test_rows_of_a_number_decision_without_labels():
    text = "input tenure: number decide fee: number if tenure > 3 then tenure * 2"
    effect = on_rows(text, "> 3", "> 5")
    assert [(m.old, m.new, m.new_rule, m.rows, m.varies) for m in effect.moves] == [
        (8, None, None, 2, True)
    ]
    assert effect.old is None


def test_an_edit_above_the_rules_is_named():
    text = (
        "input x: number let rate = 0.1 let idle = 1 let fee = x * rate decide d: number else fee"
    )
    old, new = rulegen.parse(text), rulegen.parse(text.replace("0.1", "0.2").replace("= 1", "= 2"))
    (kind,) = old.diff(new).changes["d"].kinds
    assert kind.edits == (("rate", "let rate = 0.1", "let rate = 0.2"),)
    assert "because `let rate = 0.1` became `let rate = 0.2`" in str(old.diff(new))
    edits = new.report(against=old).partition('id="changes"')[2].partition("</table")[0]
    assert re.search(r"rate\W+0\.1\W+0\.2", re.sub("<.*?>", " ", edits))


@pytest.mark.parametrize(
    ("declared", "old", "new", "example"),
    [
        ("number", "if x >= 2 then ceiling(x)", "if x >= 2 then floor(x)", "x = 2.1"),
        ("number", "if x >= 0 then ceiling(x)", "if x >= 0 then floor(x)", "x = 0.1"),
        ("number missing -999, -1", "if x is not missing then 1", "else 0", "x = 1"),
        ("date missing 9999-12-31", "if x is not missing then 1", "else 0", "x = 2025-01-01"),
    ],
)
def test_an_example_is_plain(declared, old, new, example):
    head = f"input x: {declared}\ndecide y: number\n"
    assert f"example: {example}\n" in str(rulegen.parse(head + old).diff(rulegen.parse(head + new)))


@pytest.mark.parametrize(("policy", "shown"), [("sum", "3.3"), ("all", "1.1; 2.2")])
def test_a_row_that_becomes_invalid_says_so(policy, shown):
    text = f"input x: number between 0 and 9\ndecide {policy} y: number\n"
    text += "if x > 1 then 1.1\nif x > 2 then 2.2"
    old, new = rulegen.parse(text), rulegen.parse(text.replace("and 9", "and 5"))
    said = " ".join(str(old.diff(new, data=pl.DataFrame({"x": [1, 7]}))).split())
    assert f"{shown} → missing 1, 2 (invalid) 1" in said
