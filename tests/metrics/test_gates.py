import json

import polars as pl
import pytest

import rulegen
from rulegen import RulegenError

TEXT = """
input x: number
decide bad: yes, no
  if x > 2 then yes [1 of 2]
  else no [2 of 3]
decide fee: number
  else x
"""
RULES = rulegen.parse(TEXT)
CASES = pl.DataFrame({"x": [1, 2, 2, 3, 4, 5], "bad": ["no", "no", "yes", "yes", "no", "no"]})
CASES = CASES.with_columns(fee=pl.col("x") + 2)


@pytest.mark.parametrize(
    ("gates", "is_ok"),
    [
        ({"fail_under": "recall=0.5"}, True),
        ({"fail_under": "recall=51%"}, False),
        ({"fail_under": ["recall=0.5", "Precision = 0.34"]}, False),
        ({"fail_under": {"balanced-accuracy": 0.5, "AUC": 0.5, "rows": 6}}, True),
        ({"fail_under": "r2=-1"}, False),
        ({"fail_over": "mean_absolute_error=2"}, True),
        ({"fail_over": {"mean_absolute_error": 1.99}}, False),
        ({"fail_under": "total=0"}, False),
    ],
)
def test_a_gate_holds_each_decision_that_has_its_figure(gates, is_ok):
    assert RULES.measure(CASES, **gates).ok == is_ok


@pytest.mark.parametrize(
    ("text", "cases", "gates"),
    [
        (TEXT, CASES["x", "fee"], {"fail_under": "recall=0"}),
        (TEXT, CASES[:3], {"fail_under": "precision=0"}),
        (TEXT.replace(" [1 of 2]", "").replace(" [2 of 3]", ""), CASES, {"fail_under": "auc=0"}),
        (TEXT.replace(" [1 of 2]", "").replace(" [2 of 3]", ""), CASES, {"fail_drift": 1}),
        (RULES.measure(CASES).updated.text.replace("> 2", "> 3"), CASES, {"fail_drift": 1}),
    ],
    ids=["no labels", "never decided", "no score", "no evidence", "stale"],
)
def test_a_figure_that_could_not_be_measured_fails(text, cases, gates, caplog):
    assert not rulegen.parse(text).measure(cases, **gates).ok
    assert "could not be measured" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fail_under": "recal=0.1"}, "did you mean `recall`.*`balanced_accuracy`"),
        ({"fail_under": "recall"}, "a figure's name and a number"),
        ({"fail_under": "recall=15"}, "from 0 up to 1"),
        ({"fail_under": "r2=nan"}, "up to 1, not `nan`"),
        ({"fail_under": "mean_absolute_error=5"}, 'fail_over="mean_absolute_error=5"'),
        ({"fail_over": "recall=0.5"}, "a higher `recall` is better"),
        ({"fail_over": 0.5}, "a figure's name and a number"),
        ({"fail_drift": -1}, "from 0 up"),
        ({"fail_drift": 0.1, "update": True}, "no drift"),
        ({"baseline_where": "x > 1"}, "goes with `baseline`"),
        ({"baseline": CASES, "may_shift": "y"}, "`y` is no input"),
        ({"baseline": CASES.drop("x")}, "no column `x`"),
    ],
)
def test_a_gate_that_makes_no_sense_is_refused(options, message):
    with pytest.raises(RulegenError, match=f"(?s){message}"):
        RULES.measure(CASES, **options)


@pytest.mark.parametrize("outcomes", ["no, yes, maybe", "accept, decline, refer"])
def test_under_an_event_every_unfavourable_outcome_flags(outcomes):
    usual, first, second = outcomes.split(", ")
    rules = f"if x = 3 then {first}\nif x = 4 then {second}\nelse {usual}"
    result = rulegen.parse(f"input x: number\ndecide act: {outcomes}\n{rules}").measure(
        CASES, event="x >= 4 or x = 2", fail_under="recall=0.3"
    )
    assert (result.metrics.recall, result.metrics.precision, result.ok) == (0.25, 0.5, False)


def test_gates_set_the_exit_status(cli, tmp_path):
    RULES.save(rules := tmp_path / "a.rules")
    CASES.write_csv(data := tmp_path / "a.csv")
    gates = ["--fail-under", "recall=0.6", "--fail-under", "precision=30%"]
    run = cli("measure", rules, data, *gates, "--json")
    assert run.status == 1
    assert "the recall of `bad` is 0.5, which is under 0.6" in run.err
    found = [(g["figure"], g["fail_under"], g["ok"]) for g in json.loads(run.out)["gates"]]
    assert found == [("recall", 0.6, False), ("precision", 0.3, True)]
