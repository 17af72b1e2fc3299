"""Which rows and columns are learned from, and which tables are refused."""

import numpy as np
import polars as pl
import pytest

import rulegen
from rulegen import RulegenError
from tests.helpers.learning import lines, mixed_table, table

FRAME = mixed_table(0).select("visits", "plan", "w", "y")
ROWS = np.arange(len(FRAME))


def learn(data, target="y", **options):
    return rulegen.learn(data, target, **{"method": "id3", **options})


def inputs(rules):
    return [input.name for input in rules.book.inputs]


def test_an_id_is_left_out(caplog):
    rules = learn(table("key,x,y", "k1,u,a / k2,u,a / k3,v,b / k4,v,b"))
    assert lines(rules)[:-1] == ["x = u → a", "x = v → b"]
    assert "left out `key`: it looks like an id" in caplog.text


def test_the_only_column_is_never_an_id():
    assert inputs(learn(table("key,y", "k1,a / k2,a / k3,b / k4,b"))) == ["key"]


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        (ROWS + 1000, "it looks like an id"),
        (["same"] * len(ROWS), "it is the same in every row"),
        ([None] * len(ROWS), "it is the same in every row"),
        ([f"said {max(row, 20)}" for row in ROWS], "it looks like free text"),
    ],
)
def test_columns_that_cannot_help_are_left_out(cells, why, caplog):
    assert inputs(learn(FRAME.with_columns(pl.Series("extra", cells)))) == ["visits", "plan", "w"]
    assert f"left out `extra`: {why}" in caplog.text


def test_a_column_that_is_filled_in_or_not_is_no_constant():
    assert learn(table("coupon,y", "x,a / x,a / _,b")).training.fit.accuracy == 1


def test_ignored_columns_and_the_weight_are_not_inputs():
    assert inputs(learn(FRAME, ignore="Plan", weight="w")) == ["visits"]
    assert inputs(learn(FRAME, ignore=["plan,visits"])) == ["w"]


def test_with_no_column_left_there_is_only_else(caplog):
    assert len(lines(learn(FRAME.select("y")))) == 1
    assert "no column is left" in caplog.text


def test_numbers_can_be_codes():
    rules = learn(table("branch,y", "3,a / 1,b / 2,a / 3,a"), categorical="branch")
    assert "input branch: 3, 1, 2\n" in str(rules)
    assert lines(rules)[0] == "branch = 3 → a"


def test_letter_case_does_not_make_another_value_or_class():
    rules = learn(table("x,y", "u,Yes / U,yes / u,Yes / v,no / v,no / v,NO / v,no"))
    assert lines(rules)[:-1] == ["x = u → Yes", "x = v → no"]


@pytest.mark.parametrize("rows", ["u,a / v,b / w,_", "u,0 / v,1 / w,NA"])
def test_rows_with_no_label_are_left_out(rows, caplog):
    rules = learn(table("x,y", rows))
    assert rules.training.rows == 2
    assert len(rules.book.decisions[0].type.values) == 2
    assert "left out 1 row with no value for `y`" in caplog.text


def test_a_row_of_no_weight_is_as_good_as_absent():
    rules = learn(table("x,w,y", "u,2,a / v,0.5,b / w,0,c"), weight="w")
    assert "decide y: b, a\n" in str(rules)
    assert "[0.5 of 0.5]" in str(rules)


def test_the_default_target_is_the_last_column_with_no_other_job(caplog):
    rules = learn(FRAME.select("plan", "y", "w"), None, weight="w")
    assert rules.book.decisions[0].name == "y"
    assert "the target is the last column, `y`" in caplog.text


@pytest.mark.parametrize("weight", ["-1", "_", "many", "1e200", "1e-200"])
def test_a_bad_weight_is_refused_with_its_row(weight):
    with pytest.raises(RulegenError, match=r"(?s)column `w`.*row 2"):
        learn(table("x,w,y", f"u,1,a / v,{weight},b"), weight="w")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (np.datetime64("2020-01-01") + ROWS**2 % 97, "looks like a measurement"),
        (ROWS, "looks like an id"),
        ([f"c{row}" for row in ROWS], "looks like an id"),
    ],
)
def test_a_target_that_is_no_class_is_refused_unless_insisted_on(cells, message):
    frame = FRAME.with_columns(pl.Series("y", cells))
    with pytest.raises(RulegenError, match=rf'(?s){message}.*categorical="y"'):
        learn(frame)
    assert learn(frame, categorical="y").training.rules


def test_too_many_classes():
    frame = pl.DataFrame({"x": np.arange(5005) % 7, "y": [f"c{n % 1001}" for n in range(5005)]})
    with pytest.raises(RulegenError, match="1,001 classes, and the most is 1,000"):
        learn(frame)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "yy"}, "no column `yy`"),
        ({"ignore": "plans"}, "did you mean `plan`"),
        ({"ignore": "y"}, "`y` is the target"),
        ({"positive": "yess"}, "did you mean `yes`"),
        ({"cost": {"maybe": 2}}, "not one of the classes"),
        ({"cost": {"yes": 0}}, "must be above 0"),
        ({"method": "c45"}, "no method `c45`"),
        ({"rank": True}, "does not go with"),
        ({"max_rules": 0}, "at least 1"),
        ({"folds": 1}, "at least 2"),
        ({"folds": 500}, "cannot make 500 folds of 120 rows"),
        ({"holdout": 1e-9}, "sets none of the 120 rows aside"),
        ({"relearn": True}, "needs a rule file"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(RulegenError, match=message):
        learn(FRAME, **options)


def test_no_label_at_all():
    with pytest.raises(RulegenError, match="no row has a value for `y`"):
        learn(table("x,y", "u,_ / v,_"))


@pytest.mark.parametrize(
    ("header", "message"),
    [("a,A,y", "`a` and `A` apart"), ("a,Y,y", "`Y` and `y` apart"), (",b,y", "has no name")],
)
def test_columns_of_a_frame_need_names_that_a_rule_file_can_hold(header, message):
    with pytest.raises(RulegenError, match=message):
        learn(table(header, "u,p,no / v,p,yes / u,q,yes"))
