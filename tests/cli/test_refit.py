import json

import pytest

import rulegen
from tests.refitting.test_thresholds import INPUTS, OLD, RISEN, bare, labelled


@pytest.fixture
def files(tmp_path):
    (tmp_path / "old.rules").write_text(INPUTS + OLD)
    labelled(RISEN).write_csv(tmp_path / "new.csv")
    return tmp_path / "old.rules", tmp_path / "new.csv"


def test_it_writes_the_file_and_lists_the_changes(cli, files, tmp_path):
    run = cli("refit", *files, "-o", tmp_path / "new.rules")
    assert run.status == 0 and "young  income < 140 → 182" in run.out and "100.0%" in run.out
    assert bare(rulegen.load(tmp_path / "new.rules")) == INPUTS + RISEN
    piped = cli("refit", *files)
    assert piped.out == (tmp_path / "new.rules").read_text() and "140 → 182" in piped.err


@pytest.mark.parametrize("holdout", ["20%", "day >= 2024-01-01"])
def test_measure_finds_the_rows_that_were_held_out(cli, files, tmp_path, holdout):
    new = tmp_path / "new.rules"
    found = json.loads(cli("refit", *files, "--holdout", holdout, "-o", new, "--json").out)
    measured = json.loads(cli("measure", new, files[1], "--holdout", holdout, "--json").out)
    unseen = found["holdout"]["y"]
    assert measured["held_out"] and unseen["held_out"]
    assert (measured["rows"], measured["accuracy"]) == (unseen["rows"], unseen["after"]["accuracy"])
    assert unseen["rows"] + found["training"]["y"]["rows"] == 3000
    assert unseen["before"]["accuracy"] < unseen["after"]["accuracy"]


def test_rows_that_the_rules_were_learned_from_are_not_held_out(files):
    options = {"target": "y", "columns": "income,plan"}
    seen, unseen = (rulegen.learn(files[1], **options, holdout=share) for share in (None, 0.2))
    assert not seen.refit(files[1], holdout=0.2).holdout[0].after.sample.is_held_out
    again = unseen.refit(files[1], holdout=0.2).holdout[0].after
    assert again.sample.is_held_out and again.rows == unseen.holdout.rows


def test_refitted_rules_are_not_taken_for_hand_edits(cli, files, tmp_path):
    rules = rulegen.learn(labelled(OLD), "y", columns="income,plan,age,debt")
    assert rules.refit(files[1], output=tmp_path / "new.rules").changes
    options = "--with", tmp_path / "new.rules", "-o", tmp_path / "new.rules", "--relearn"
    assert cli("learn", files[1], "--columns", "income", *options).status == 0


def test_no_file_is_replaced_unasked(cli, files):
    assert "already exists" in cli("refit", *files, "-o", files[0]).err
    assert "also an input" in cli("refit", *files, "-o", files[1], "--force").err
    assert files[0].read_text() == INPUTS + OLD
    assert cli("refit", *files, "-o", files[0], "--force").status == 0


def test_a_table_without_labels_is_refused(cli, files):
    labelled(RISEN).rename({"y": "status"}).write_csv(files[1])
    assert "cannot refit without labels for `y`" in cli("refit", *files).err
    assert "140 → 182" in cli("refit", *files, "--label", "status").err
