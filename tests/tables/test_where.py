import polars as pl
import pytest

import rulegen

RULES = rulegen.parse("input x: number\ndecide d: number\n  else x\n")
FRAME = pl.DataFrame({"x": [1, 2, 3], "left": [True, False, None], "late": [1, 0, 0]})


@pytest.mark.parametrize(
    ("where", "kept"),
    [("left = Yes and left", [1]), ("No = late and late + 1 < 2", [2, 3]), ("left != y", [2])],
)
def test_a_flag_compares_with_words_and_keeps_its_own_type(where, kept):
    assert RULES.score(FRAME, where=where)["x"].to_list() == kept


def test_a_column_named_like_a_truth_is_still_the_column():
    frame = FRAME.with_columns(y=pl.Series([0, 0, 1]))
    assert RULES.score(frame, where="late = y")["x"].to_list() == [2]


def test_other_numbers_do_not_compare_with_words():
    with pytest.raises(rulegen.RulegenError, match="unknown name `Yes`"):
        RULES.score(FRAME.with_columns(count=pl.col("x")), where="count = Yes")
