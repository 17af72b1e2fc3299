"""Setting aside the rows that meet a condition."""

import re
import sqlite3
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import rulegen
from rulegen import RulegenError
from tests.metrics.test_record import NOISE, at_learning, figures, learn, says_held_out

DAYS = [date(2024, 1, 1) + timedelta(day) for day in range(400)]
DATED = NOISE.with_columns(day=pl.Series(DAYS))
LATE = "day >= 2024-12-01"


@pytest.fixture(scope="module")
def rules():
    return learn(DATED, holdout=LATE)


def test_the_rules_are_those_of_the_earlier_rows_without_the_date(rules):
    earlier = learn(NOISE[:335], holdout=None)
    assert re.findall(".* then .*", rules.text) == re.findall(".* then .*", earlier.text) != []
    assert rules.holdout.rows == 65 and "input day" not in rules.text
    assert f'holdout "{LATE}"' in rules.text and rulegen.parse(rules.text).fmt().text == rules.text


def test_later_commands_know_the_rows_in_a_frame_a_file_and_a_database(rules, tmp_path):
    DATED.reverse().write_csv(tmp_path / "a.csv")
    with sqlite3.connect(tmp_path / "a.db") as connection:
        DATED.with_columns(pl.col("day").cast(str)).to_pandas().to_sql("a", connection)
    for data, db in [
        (DATED, None),
        (tmp_path / "a.csv", None),
        ("a", f"sqlite:///{tmp_path}/a.db"),
    ]:
        assert figures(rules, data, holdout=LATE, db=db) == at_learning(rules)
        assert says_held_out(rules, data, holdout=LATE, db=db)


@pytest.mark.parametrize(
    ("holdout", "is_unseen"),
    [
        ("day>2024-11-30", True),
        ("year(day) = 2025", True),
        ("day >= 2024-11-30", False),
        (0.2, False),
    ],
)
def test_rows_are_held_out_only_if_all_meet_the_recorded_condition(rules, holdout, is_unseen):
    assert figures(rules, DATED, holdout=holdout)[2] == is_unseen


def test_a_condition_does_not_pick_the_rows_of_a_share(caplog):
    assert not figures(learn(DATED, holdout="20%"), DATED, holdout=LATE)[2]
    assert "picked by `holdout=0.2`" in caplog.text


def test_a_table_of_later_rows_alone_is_held_out(rules):
    assert figures(rules, DATED[335:], holdout=LATE) == at_learning(rules)


def test_counting_the_evidence_again_marks_them_seen(rules):
    assert not figures(rules.measure(DATED, update=True).rules, DATED, holdout=LATE)[2]


def test_blocks_follow_the_condition_and_leave_its_column_out():
    numbered = NOISE.with_columns(month=np.arange(400) % 12 + 1)
    block = rulegen.pca(numbered, components=2, holdout="month > 9")
    assert block.inputs == ("a", "b", "c") and block.rows == 301
    same = learn(numbered, with_rules=block.rules, holdout="month>=10", ignore="a,b,c")
    other = learn(numbered, with_rules=block.rules, holdout="month > 8", ignore="a,b,c")
    assert figures(same, numbered, holdout="month >= 10")[2]
    assert not other.holdout.sample.is_held_out


def test_rows_with_a_blank_are_not_set_aside(caplog):
    gappy = DATED.with_columns(day=pl.Series([*DAYS[:390], *[None] * 10]))
    assert learn(gappy, holdout=LATE).holdout.rows == 55
    assert "is unknown for 10 rows" in caplog.text


@pytest.mark.parametrize(
    ("holdout", "message"),
    [
        ("day > 2030-01-01", "sets none of the 400 rows aside"),
        ("day > 2020-01-01", "sets all of the 400 rows aside"),
        ("dya > 2024-12-01", "did you mean `day`"),
        ("20", "a share between 0 and 1"),
        ("", "empty"),
    ],
)
def test_a_condition_that_parts_no_rows_is_refused(holdout, message):
    with pytest.raises(RulegenError, match=message):
        learn(DATED, holdout=holdout)
