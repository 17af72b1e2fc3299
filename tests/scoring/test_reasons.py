"""Scoring with a file whose only added columns are a total and its reasons."""

import pytest

import rulegen
from rulegen.tables.load import read
from rulegen.tables.options import ReadOptions
from tests.helpers.engines import database, each, started, url_of

__all__ = ["database"]

RULES = rulegen.parse(
    "input x: number input note: text\ndecide sum s: number and t: number\n"
    '  a: if x > 1 then 2, 1\n  b: if note = "=1+a" then 5, 1'
)
ROWS = [(2.0, "=1+a"), (0.0, "plain")]
ADDED = ["s_outcome", "s_reason_1", "s_reason_2", "t_outcome", "t_reason_1", "t_reason_2"]
SCORED = [(7, "b", "a", 2, "a", "b"), (0, None, None, 0, None, None)]


@pytest.fixture
def data(tmp_path):
    (file := tmp_path / "in.csv").write_text("x,note\n2,=1+a\n0,plain\n")
    return file


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_an_earlier_output_is_replaced_and_can_be_scored_again(data, tmp_path, suffix):
    output = tmp_path / f"out.{suffix}"
    for reasons in (0, 3, 0, 1, 2):
        RULES.score(data, output, reasons=reasons)
    assert list(read(output, ReadOptions(), RULES.book).names) == ["x", "note", *ADDED]
    with pytest.raises(rulegen.RulegenError, match="already has `s_outcome`, `s_reason_1`"):
        RULES.score(output, reasons=1)
    RULES.score(data, output)
    assert RULES.score(output, reasons=2, keep="x")[ADDED].rows() == SCORED


def test_a_table_that_only_ends_with_some_outcome_is_not_replaced(data, tmp_path):
    (theirs := tmp_path / "calls.csv").write_text("id,call_outcome\n1,sold\n")
    with pytest.raises(rulegen.RulegenError, match="calls"):
        RULES.score(data, theirs, reasons=1)


def test_reasons_are_written_into_a_table(database):
    database.load("notes", {"x": "number", "note": "text"}, ROWS)
    database.execute("DROP TABLE IF EXISTS noted")
    RULES.score("notes", db=url_of(database), into="noted", reasons=2, keep="x")
    names, rows = database.rows("SELECT * FROM noted ORDER BY x DESC")
    assert (names[1:], [row[1:] for row in rows]) == (ADDED, SCORED)


@pytest.mark.parametrize("name", each("spark"))
def test_a_spark_frame_gets_reasons(name):
    frame = started(name).session.createDataFrame(ROWS, "x double, note string")
    assert [tuple(row) for row in RULES.score(frame, reasons=2)[ADDED].collect()] == SCORED


def test_verify_tries_reasons_unasked(monkeypatch):
    from rulegen.verify import queries

    assert RULES.verify().ok
    export = queries.export_sql
    monkeypatch.setattr(queries, "export_sql", lambda *given: export(*given).replace("'b'", "'a'"))
    assert any("s_reason_1" in each.found for each in RULES.verify().disagreements)
