"""R² and the errors of a number, held to scikit-learn's, in memory and in each engine."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import mean_absolute_error, r2_score

import rulegen
from tests.helpers.engines import database, url_of

__all__ = ["database"]

SEGMENTS = """\
input x: number
decide y: number
  big: if x > 6 then {0!r}  [3 cases]
  if x >= 0 then {1!r}  [7 cases]
"""
SUM = """\
input x: number
decide sum y: number
  always {1!r}
  if x > 6 then {0!r} - {1!r}
  if x is missing then missing
"""
X = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, None, 4]
Y = np.array([0, -3, 14, 9, 0, 22, 11, 95, 40, 61, 5, np.nan])
W = np.array([1, 0.5, 2, 1, 0, 3, 1, 1, 2.5, 1, 1, 1])
GIVEN = np.array([10] * 7 + [60] * 3)
each_policy = pytest.mark.parametrize("text", [SEGMENTS, SUM], ids=["first", "sum"])
each_scale = pytest.mark.parametrize(
    ("scale", "shift"), [(1, 0), (1e-200, 0), (1e200, 0), (1, 1e9)]
)


def case(text, scale=1, shift=0):
    rules = rulegen.parse(text.format(60 * scale + shift, 10 * scale + shift))
    return rules, pl.DataFrame({"x": X, "y": Y * scale + shift, "w": W}, nan_to_null=True)


def assert_right(figures, scale=1):
    labels, weights = Y[:10], W[:10]
    guess = np.full(10, np.average(labels, weights=weights))
    errors = [mean_absolute_error(labels, each, sample_weight=weights) for each in (GIVEN, guess)]
    assert figures.r2 == pytest.approx(r2_score(labels, GIVEN, sample_weight=weights))
    found = [figures.mean_absolute_error / scale, figures.baseline_error / scale]
    assert found == pytest.approx(errors)


@each_policy
@each_scale
def test_the_figures_cover_the_cases_with_an_outcome_and_a_label(text, scale, shift):
    rules, frame = case(text, scale, shift)
    assert_right(rules.measure(frame, weight="w").metrics.regression, scale)


@each_policy
@each_scale
def test_an_engine_gives_the_same(database, text, scale, shift, caplog):
    rules, frame = case(text, scale, shift)
    database.load("t", dict.fromkeys(frame.columns, "number"), frame.rows())
    assert_right(rules.measure("t", db=url_of(database), weight="w").metrics.regression, scale)
    assert "rows are read" not in caplog.text


def test_labels_that_never_vary_have_no_r2():
    rules, frame = case(SEGMENTS)
    result = rules.measure(frame.with_columns(y=0.1))
    assert (result.r2, result.mean_absolute_error) == (None, pytest.approx(258.9 / 11))


def test_the_command_shows_gates_and_recounts_them(cli, tmp_path):
    rules, frame = case(SEGMENTS)
    file, data = tmp_path / "y.rules", tmp_path / "y.csv"
    rules.save(file)
    frame.write_csv(data)
    text = cli("measure", file, data, "--update").out
    assert "R²" in text
    assert "accuracy" not in text
    assert "[7 cases]" in file.read_text()
    found = json.loads(cli("measure", file, data, "--json").out)
    assert found["r2"] == pytest.approx(r2_score(Y[:10], GIVEN))
    assert found["by_rule"][0]["mean_label"] == pytest.approx(196 / 3)
    gated = [cli("measure", file, data, "--fail-under", f"r2={r2}").status for r2 in (0.7, 0.9)]
    assert gated == [0, 1]


def test_estimates_are_compared_and_grouped_by_their_errors_and_means():
    (old, frame), (new, _) = case(SEGMENTS), case(SEGMENTS, shift=5)
    difference = old.diff(new, frame)
    assert difference.effects["y"].r2s == pytest.approx(
        [r2_score(Y[:10], GIVEN + d) for d in (0, 5)]
    )
    assert "R²" in str(difference)
    assert "accuracy" not in str(difference)
    assert "impact ratio" not in str(old.measure(frame.with_columns(odd=pl.col("x") % 2), by="odd"))
