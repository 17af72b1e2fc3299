"""`top`, and a `where` that names the added columns."""

import numpy as np
import polars as pl
import pytest

from rulegen import RulegenError, parse
from rulegen.scoring.selection import best_of

RULES = parse("""
input age: number
decide sum points: number
  young: if age < 30 then 20
  always age / 10
decide churn: yes, no
  young: if age < 30 then yes [3 of 4]
  old: if age > 70 then no [5 of 10]
  if age > 40 then no [9 of 10]
""")
AGES = np.random.default_rng(0).choice([20, 25, 35, 50, 80, np.nan], 200)
FRAME = pl.DataFrame({"id": range(200), "age": AGES}).fill_nan(None)
SCORED = RULES.score(FRAME)


def best(frame, column="churn_score"):
    return frame.sort(column, descending=True, nulls_last=True, maintain_order=True)["id"].to_list()


@pytest.mark.parametrize(
    ("top", "rows"), [(1, 1), ("70", 70), (0.1, 20), ("100%", 200), (999, 200)]
)
def test_the_best_come_first_and_ties_keep_their_order(top, rows, tmp_path):
    FRAME.write_parquet(path := tmp_path / "cases.parquet")
    for data in (FRAME, FRAME.to_pandas(), FRAME.to_arrow(), path):
        assert np.asarray(RULES.score(data, top=top)["id"]).tolist() == best(SCORED)[:rows]


def test_a_lazy_frame_is_ranked_before_it_is_cut():
    found = RULES.score(FRAME.lazy(), top=50).filter(pl.col("id") > 100).head(3).collect()
    assert found["id"].to_list() == [id for id in best(SCORED)[:50] if id > 100][:3]


def test_batches_give_what_one_table_does():
    found, rows = best_of(SCORED.iter_slices(7), "churn_score", 9)
    assert (found["id"].to_list(), rows) == (best(SCORED)[:9], 200)


def test_a_number_ranks_when_it_is_named_or_there_is_no_score():
    expected = best(SCORED, "points_outcome")[:60]
    assert RULES.score(FRAME, top=60, decision="Points")["id"].to_list() == expected
    bare = parse(RULES.text.split("decide churn")[0] + "decide churn: yes, no\n else no")
    assert bare.score(FRAME, top=60)["id"].to_list() == expected
    scorecard = parse(RULES.text.replace("points", "churn_points"))
    assert scorecard.score(FRAME, top=60, prefix="p_")["id"].to_list() == expected


def test_a_share_is_of_the_rows_that_meet_the_condition(cli, tmp_path):
    FRAME.write_csv(tmp_path / "cases.csv")
    RULES.save(tmp_path / "a.rules")
    run = cli("score", tmp_path / "a.rules", tmp_path / "cases.csv", "--top=25%", "--where=id < 80")
    assert pl.read_csv(run.out.encode())["id"].to_list() == best(SCORED[:80])[:20]


@pytest.mark.parametrize(
    ("where", "same"),
    [
        ("churn_score >= 0.5 and id < 99", "(age < 30 or age > 70) and id < 99"),
        ("churn_outcome = no", "age > 40"),
        ("Churn_Rule in (old, young)", "age < 30 or age > 70"),
        ("points_reason_1 = young and points_outcome > 22", "age = 25"),
        ("churn_confidence is missing", "age = 35 or age is missing"),
    ],
)
def test_a_condition_may_name_the_added_columns(where, same):
    found = RULES.score(FRAME, where=where, reasons=1)
    assert len(found) and found.equals(RULES.score(FRAME, where=same, reasons=1))


@pytest.mark.parametrize("top", [0, -3, 2.5, "lots", "150%", float("nan"), True])
def test_a_top_that_is_no_count_or_share_is_refused(top):
    with pytest.raises(RulegenError, match="a number of rows or a share"):
        RULES.score(FRAME, top=top)


@pytest.mark.parametrize(("outcomes", "message"), [("a, b", "evidence"), ("a, b, c", "a score or")])
def test_top_says_why_there_is_nothing_to_rank_by(outcomes, message):
    with pytest.raises(RulegenError, match=message):
        parse(f"input age: number\ndecide d: {outcomes}\n if age > 3 then a").score(FRAME, top=3)
