import subprocess
import sys
import zipfile
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rulegen
from rulegen.support.errors import RulegenError
from rulegen.tables.load import read
from rulegen.tables.options import ReadOptions
from rulegen.tables.write.files import write

RULES = rulegen.parse("""
input income: number
input housing: rent, own
let rich = income > 100
decide risk: high, low
  poor: if not rich then high  [3 of 4]
  owner: if housing = own then low  [9 of 10]
""")
CASES = {"id": ["a", "b", "c"], "Income": [50.0, 200.0, 200.0], "housing": ["own", " OWN", "rent"]}
ADDED = {
    "risk_outcome": ["high", "low", None],
    "risk_rule": ["poor", "owner", None],
    "risk_confidence": [0.75, 0.9, None],
    "risk_score": [0.75, 0.1, None],
}


def lists(frame):
    return pl.DataFrame(frame.collect() if isinstance(frame, pl.LazyFrame) else frame).to_dict(
        as_series=False
    )


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr("rulegen.tables.read.delimited.BLOCK_BYTES", 40)
    monkeypatch.setattr("rulegen.tables.read.files.BATCH_CELLS", 20)


@pytest.mark.parametrize(
    "make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch]
)
def test_a_frame_comes_back_in_its_own_library(make):
    frame = make(CASES)
    scored = RULES.score(frame)
    assert type(scored) is type(frame)
    assert lists(scored) == CASES | ADDED
    assert lists(frame) == CASES
    some = RULES.score(frame, keep="id", where="rich and id != c", prefix="x_", derived=True)
    assert lists(some) == {"id": ["b"], "x_rich": [True]} | {
        f"x_{k}": v[1:2] for k, v in ADDED.items()
    }
    assert lists(RULES.score(frame, keep=[])) == ADDED
    assert lists(RULES.score(frame[:0])) == {name: [] for name in CASES | ADDED}


def test_a_pandas_frame_keeps_its_index_and_shares_its_columns():
    frame = pd.DataFrame(CASES, index=pd.MultiIndex.from_tuples([(2, "x"), (2, "x"), (1, "y")]))
    scored = RULES.score(frame)
    assert scored.index.equals(frame.index)
    assert scored["risk_rule"].tolist()[:2] == ["poor", "owner"]
    assert np.shares_memory(scored["Income"].to_numpy(), frame["Income"].to_numpy())


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_outcomes_of_every_type(make):
    kinds = {"a": "number", "b": "boolean", "c": "date", "d": "text"}
    rules = rulegen.parse(
        "".join(f"input {n}: {k}\ndecide {n}2: {k}\n else {n}\n" for n, k in kinds.items())
    )
    cases = {
        "a": [1.5, None, 1.0],
        "b": [True, None, False],
        "c": [date(1969, 1, 2), None, None],
        "d": ["x", None, " x"],
    }
    scored = pl.DataFrame(rules.score(make(cases))).cast({"c2_outcome": pl.Date})
    assert {n: scored[f"{n}2_outcome"].to_list() for n in kinds} == cases | {"d": ["x", None, "x"]}


def test_a_lazy_frame_is_not_read_until_it_is_collected():
    seen = []
    frame = pl.LazyFrame(CASES).map_batches(lambda batch: seen.append(1) or batch)
    scored = RULES.score(frame)
    assert not seen
    assert scored.filter(risk_rule="owner").select("id").collect().item() == "b"


def test_every_absent_column_is_named_at_once():
    with pytest.raises(RulegenError, match="no columns `income`, `housing`"):
        RULES.score(pl.DataFrame({"id": [1]}))


def test_a_clash_of_names_is_refused_unless_the_old_column_goes():
    frame = pl.DataFrame(CASES | {"Risk_Rule": [1, 2, 3]})
    with pytest.raises(RulegenError, match=r"(?s)already has `Risk_Rule`.*`prefix="):
        RULES.score(frame)
    assert RULES.score(frame, keep=["housing,id"]).columns == ["housing", "id", *ADDED]


def test_doubtful_rows_are_reported_or_refused(caplog):
    frame = pl.DataFrame({"income": [1, None, 500, 500], "housing": ["own", "own", "boat", "van"]})
    assert RULES.score(frame)["risk_rule"].to_list() == ["poor", "owner", None, None]
    assert "2 rows had an unlisted value of `housing`: `boat`, `van`" in caplog.text
    assert "1 row passed a rule only because a value was missing" in caplog.text
    with pytest.raises(RulegenError, match=r"(?s)unlisted.*row 3.*missing.*row 2"):
        RULES.score(frame, strict=True)


def test_where_names_decisions_and_prefers_their_recorded_column():
    frame = pl.DataFrame(CASES)
    assert RULES.score(frame, where="risk = low")["id"].to_list() == ["b"]
    recorded = frame.with_columns(risk=pl.Series(["low", "high", "high"]))
    assert RULES.score(recorded, where="risk = low")["id"].to_list() == ["a"]
    with pytest.raises(RulegenError, match="did you mean `Income`"):
        read(frame, ReadOptions(where="incom > 1"))
    with pytest.raises(RulegenError, match="no row meets"):
        read(frame, ReadOptions(where="income > 1000"))


@pytest.mark.parametrize("source", ["csv", "parquet"])
@pytest.mark.parametrize("output", ["csv", "tsv", "parquet", "xlsx", "jsonl"])
def test_a_file_is_scored_in_batches(tmp_path, small_blocks, source, output):
    frame = pl.concat([pl.DataFrame(CASES)] * 10)
    getattr(frame, f"write_{source}")(tmp_path / f"in.{source}")
    RULES.score_file(tmp_path / f"in.{source}", tmp_path / f"out.{output}")
    written = read(tmp_path / f"out.{output}", ReadOptions())
    assert written.names == (*CASES, *ADDED)
    assert written.cells("housing").to_list() == CASES["housing"] * 10
    assert written.cells("risk_rule").to_list() == ADDED["risk_rule"] * 10


def test_a_later_batch_settles_an_earlier_one(tmp_path, small_blocks):
    path = tmp_path / "in.csv"
    path.write_text("k;income;housing\n" + "a;1.000;own\n" * 20 + "z;2,5;own\n")
    assert RULES.score(path)["risk_rule"].to_list() == ["owner"] * 20 + ["poor"]
    assert len(RULES.score(path, where="not rich")) == 1
    assert RULES.score(path, where="k = z")["risk_rule"].to_list() == ["poor"]


def test_batches_never_differ_in_their_decimal_mark(tmp_path, small_blocks):
    path = tmp_path / "in.csv"
    path.write_text("income,housing\n" + "1.000,own\n" * 20 + '"2,5",own\n')
    copy = rulegen.parse("input income: number\ndecide d: number\n  else income\n")
    assert copy.score(path)["d_outcome"].to_list() == [1000] * 20 + [2.5]
    path.write_text("income,housing\n" + "1.5,own\n" * 20 + '"2,5",own\n')
    with pytest.raises(RulegenError, match=r"(?s)`2,5`.*decimal point.*in.csv:22"):
        RULES.score(path)


@pytest.mark.parametrize("output", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_late_error_leaves_the_earlier_output_whole(tmp_path, small_blocks, output):
    (tmp_path / "in.csv").write_text("income,housing\n" + "1,own\n" * 50 + "x,own\n")
    (tmp_path / output).write_text("earlier")
    with pytest.raises(RulegenError, match=r"in\.csv:52"):
        RULES.score_file(tmp_path / "in.csv", tmp_path / output, force=True)
    assert (tmp_path / output).read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_column_that_changes_type_is_never_cut_to_fit(tmp_path):
    frames = [pl.DataFrame({"x": [1], "y": [None]}), pl.DataFrame({"x": [2.0], "y": ["a"]})]
    write(frames, tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").rows() == [(1, None), (2, "a")]
    with pytest.raises(RulegenError, match="`x` turns from Int64 to Float64"):
        write([*frames, pl.DataFrame({"x": [2.5], "y": ["a"]})], tmp_path / "out.parquet")


def test_text_stays_text_in_a_workbook(tmp_path):
    texts = [
        "=1+1",
        "{=SUM(1)}",
        "http://example.com",
        "007",
        "<r><t>x</t></r>",
        "_x0041_\x01",
        "TRUE",
    ]
    frame = pl.DataFrame({"=name": texts}).with_columns(
        long=pl.lit("1234567890123456789"), code=pl.lit("007"), amount=pl.lit("12.50")
    )
    write([frame], tmp_path / "out.xlsx")
    written = read(tmp_path / "out.xlsx", ReadOptions())
    for name in ("=name", "long", "code"):
        assert written.cells(name).to_list() == frame[name].to_list()
    sheet = zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert "</f>" not in sheet
    assert "hyperlink" not in sheet
    assert "<v>12.5</v>" in sheet


def test_what_a_sheet_cannot_hold_is_refused(tmp_path):
    for frame in (pl.DataFrame({"x": ["a" * 40_000]}), pl.DataFrame({"x": range(2**20)})):
        with pytest.raises(RulegenError, match="write CSV or Parquet"):
            write([frame], tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_lists_and_records_go_into_csv_as_json(tmp_path):
    write([pl.DataFrame({"x": [[1, 2], None], "y": [{"a": 1}, None]})], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == 'x,y\n"[1,2]","{""a"":1}"\n,\n'


def test_a_decimal_code_is_the_same_in_a_case_and_in_a_frame():
    rules = rulegen.parse("input x: 1, 3\ndecide d: a, b\n  if x = 3 then a\n  else b")
    code = Decimal("3.00")
    assert rules.decide({"x": code})["d"].outcome == "a"
    assert rules.score(pd.DataFrame({"x": [code]}))["d_outcome"].tolist() == ["a"]


def test_labels_and_missing_values_may_be_given_as_numbers():
    frame = pd.DataFrame([[1, "a"], [2, "b"], [-9, "b"]] * 3)
    rules = rulegen.learn(frame, target=1, method="id3", categorical=[0], missing=-9)
    assert rules.book.inputs[0].type.values == ("1", "2")
    assert list(rules.score(frame, keep=[0], missing=[-9]).columns[:2]) == [0, "1_outcome"]


def test_some_rows_and_no_columns_may_be_kept():
    assert RULES.score(pl.DataFrame(CASES), keep=[], where="income > 100").shape == (2, 4)


def test_scores_never_replace_a_rule_file(tmp_path):
    pl.DataFrame(CASES).write_csv(tmp_path / "in.csv")
    with pytest.raises(RulegenError, match=r"cannot write a `\.rules` file"):
        RULES.score_file(tmp_path / "in.csv", tmp_path / "other.rules")


@pytest.mark.skipif(sys.platform == "win32", reason="standard output has no path")
def test_scores_are_never_appended_to_their_input(tmp_path):
    data, before = tmp_path / "in.csv", pl.DataFrame(CASES).write_csv()
    data.write_text(before)
    RULES.save(tmp_path / "r.rules")
    with data.open("a") as output:
        command = [sys.executable, "-m", "rulegen", "score", tmp_path / "r.rules", data]
        assert subprocess.run(command, stdout=output, stderr=subprocess.PIPE).returncode == 2
    assert data.read_text() == before


@pytest.mark.parametrize("options", [{}, {"where": "housing != rent"}, {"top": 30}])
def test_text_in_parquet_comes_back_as_it_was(tmp_path, small_blocks, options):
    words = [None] * 12 + ["own", " OWN", None, "rent", *(f"other {at}" for at in range(30))]
    frame = pl.DataFrame({"income": 200.0, "Housing": words})
    frame.write_parquet(tmp_path / "in.parquet")
    RULES.score(tmp_path / "in.parquet", output=tmp_path / "out.parquet", **options)
    written, expected = pl.read_parquet(tmp_path / "out.parquet"), RULES.score(frame, **options)
    assert written.schema == expected.schema
    assert written.equals(expected)
