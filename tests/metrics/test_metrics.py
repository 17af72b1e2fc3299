"""The figures against scikit-learn's, worked out there from the scored rows."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from sklearn.tree import DecisionTreeClassifier

import rulegen
from rulegen.metrics.figures.accuracy import accuracy_of
from rulegen.metrics.figures.outline import outline

RULES = """
input x: number
input kind: a, b, c
decide y: yes, no
  if x > 0.8 then yes [8 of 10]
  if kind = a and x > 0.3 then yes [6 of 10]
  if kind = b then no [4 of 10]
  if x < 0.1 then no [19 of 20]
  else no [35 of 50]
"""


def customers(seed, rows=400):
    random = np.random.default_rng(seed)
    x = random.random(rows)
    return pl.DataFrame(
        {
            "x": np.where(random.random(rows) < 0.1, np.nan, x),
            "kind": random.choice(["a", "b", "c", "other"], rows),
            "y": np.where(random.random(rows) < x**2, "yes", "no"),
            "w": random.random(rows) * 3,
        }
    )


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("seed", range(3))
def test_figures_equal_those_of_scikit_learn(seed, weight):
    rules, frame = rulegen.parse(RULES), customers(seed)
    scored = rules.score(frame)
    pair = scored["y"].to_list(), scored["y_outcome"].to_list()
    weights = {"sample_weight": frame[weight].to_numpy() if weight else None}
    result = rules.measure(frame, weight=weight)
    fit = result.metrics.fit

    assert result.accuracy == pytest.approx(metrics.accuracy_score(*pair, **weights))
    assert result.baseline == pytest.approx(
        metrics.accuracy_score(pair[0], ["no"] * 400, **weights)
    )
    balanced = metrics.balanced_accuracy_score(*pair, **weights)
    assert result.balanced_accuracy == pytest.approx(balanced)
    auc = metrics.roc_auc_score(scored["y"] == "yes", scored["y_score"], **weights)
    assert result.auc == pytest.approx(auc)
    matrix = metrics.confusion_matrix(*pair, labels=["yes", "no"], **weights)
    assert list(fit.confusion.values()) == pytest.approx(matrix.ravel())
    precision, recall, *_ = metrics.precision_recall_fscore_support(
        *pair, labels=["yes", "no"], **weights
    )
    assert [each.precision for each in fit.by_class] == pytest.approx(precision)
    assert [each.recall for each in fit.by_class] == pytest.approx(recall)


def test_each_rule_has_the_coverage_precision_and_lift_of_its_rows():
    rules, frame = rulegen.parse(RULES), customers(0)
    scored = rules.score(frame)
    for figures in rules.measure(frame).metrics.by_rule:
        rows = scored.filter(pl.col("y_rule") == figures.rule)
        outcome = rows["y_outcome"][0]
        precision = (rows["y"] == outcome).mean()
        expected = (len(rows) / 400, precision, precision / (frame["y"] == outcome).mean())
        assert (figures.coverage, figures.precision, figures.lift) == pytest.approx(expected)


def test_counts_of_batches_add_up_to_those_of_the_table():
    rules, frame = rulegen.parse(RULES), customers(1)
    parts = (frame[:7], frame[7:], frame)
    first, second, whole = (rules.measure(part).metrics.counts for part in parts)
    assert first + second == whole
    assert accuracy_of(first + second, rules.book.decisions[0].type).accuracy > 0.5


def test_another_frame_is_not_taken_for_the_one_that_gave_the_evidence():
    rules = rulegen.parse(RULES).measure(customers(0)).updated
    assert "gave the evidence" in str(rules.measure(customers(0)))
    assert "gave the evidence" not in str(rules.measure(customers(1)))


def test_gains_run_straight_through_tied_cases():
    rules = rulegen.parse(
        "input x: number\ndecide y: 1, 0\nif x < 2 then 1 [1 of 1]\nelse 0 [7 of 8]"
    )
    frame = pl.DataFrame({"x": range(10), "y": [1, 1, 1, 1, 0, 0, 0, 0, 0, 0]})
    gains = rules.measure(frame).metrics.ranking.gains
    assert [gain.found for gain in gains[:4]] == pytest.approx([0.25, 0.5, 0.5625, 0.625])
    assert (gains[0].lift, gains[-1]) == (pytest.approx(2.5), (1, 1, 1))


def test_cases_with_no_outcome_are_wrong_and_rank_last():
    rules = rulegen.parse("input x: number\ndecide y: a, b\nif x < 2 then b [9 of 10]")
    result = rules.measure(pl.DataFrame({"x": [0, 1, 2, 3], "y": list("bbaa")}))
    assert (result.accuracy, result.auc, result.metrics.fit.undecided) == (0.5, 0, 2)
    assert result.metrics.by_rule[-1][:3] == (None, 2, 0.5)


def test_importance_on_a_tree_is_its_information_gain():
    random = np.random.default_rng(0)
    x = random.integers(0, 9, (900, 3))
    y = (x @ [3, 2, 1] + random.normal(0, 5, 900) > 24).astype(int)
    model = DecisionTreeClassifier(criterion="entropy", max_depth=4, random_state=0).fit(x, y)
    tree = model.tree_

    def leaves(node, path):
        if tree.children_left[node] < 0:
            return [f"if {' and '.join(path)} then {tree.value[node].argmax()}"]
        name, limit = "abc"[tree.feature[node]], tree.threshold[node]
        return leaves(tree.children_left[node], [*path, f"{name} <= {limit}"]) + leaves(
            tree.children_right[node], [*path, f"{name} > {limit}"]
        )

    lines = [*(f"input {name}: number" for name in "abc"), "decide y: 0, 1", *leaves(0, [])]
    frame = pl.DataFrame(x, schema=list("abc")).with_columns(y=y)
    found = rulegen.parse("\n".join(lines)).measure(frame).metrics.importance
    shares = dict(zip("abc", model.feature_importances_, strict=True))
    assert {each.attribute: each.share for each in found} == pytest.approx(shares)


def test_a_condition_that_closes_a_group_of_rules_has_importance():
    rules = rulegen.parse("""
        input a: number
        input b: number
        input c: number
        decide y: 1, 0
          if a > 0 and b > 0.9 then 1
          if a > 0 and b > 0.01 and c > 0.5 then 1
          else 0
    """)
    frame = pl.DataFrame(np.random.default_rng(0).random((400, 3)), schema=list("abc"))
    frame = frame.with_columns(y=((pl.col("b") > 0.9) | (pl.col("c") > 0.5)).cast(int))
    shares = {each.attribute: each.share for each in rules.measure(frame).metrics.importance}
    assert shares["c"] > 0.3


def test_the_outline_keeps_firing_order(examples):
    forks = outline(rulegen.load(examples / "weather.rules").book.decisions[0])
    assert [list(fork.rules) for fork in forks] == [[0, 1], [2], [3, 4], [5]]
    assert [len(fork.forks) for fork in forks] == [2, 0, 2, 0]


def test_a_column_that_gives_the_label_away_is_named(caplog):
    frame = customers(0).with_columns(closed=pl.col("y") == "yes")
    rulegen.parse(RULES).measure(frame)
    assert "leak" not in caplog.text
    rulegen.parse("input closed: boolean\ndecide y: yes, no\nif closed then yes else no").measure(
        frame
    )
    assert "`closed` alone all but decides `y`" in caplog.text


@pytest.mark.parametrize("labels", [["no"] * 3, ["yes"] * 3, [None] * 3, ["yes", None, "no"]])
@pytest.mark.parametrize(
    "body", ["else no [0 of 0]", "if x > 9 then yes [1 of 1]", "else missing [0 of 3]"]
)
def test_no_figure_is_nan(body, labels):
    rules = rulegen.parse(f"input x: number\ndecide y: yes, no\n{body}")
    result = rules.measure(pl.DataFrame({"x": [1, 2, None], "y": labels}))
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["auc"] in (None, 0.5)
    assert "nan" not in str(result).lower()


@pytest.mark.parametrize(
    ("decision", "labels", "accuracy"),
    [
        ("number\nelse x * 0.1", [0.1, 0.7, 0.3, None], 2 / 3),
        ('text\nif x < 3 then "Low"', [" low", "high", "low", "LOW"], 1 / 4),
        ("date\nelse 2024-01-02", ["2024-01-02", "2024-01-03", None, None], 1 / 2),
        ("boolean\nelse x > 2", ["no", "FALSE", "0", "yes"], 3 / 4),
        ("01, 2\nelse 01", ["1", "1.0", "NA", "2"], 2 / 3),
    ],
)
def test_decisions_of_every_type(decision, labels, accuracy):
    rules = rulegen.parse(f"input x: number\ndecide y: {decision}")
    frame = pl.DataFrame({"x": [1, 2, 3, 4], "y": labels})
    result = rules.measure(frame)
    assert result.accuracy == pytest.approx(accuracy)
    error = pytest.approx(0.5 / 3) if decision.startswith("number") else None
    assert result.metrics.fit.mean_absolute_error == error
    assert sum(f.cases for f in rules.measure(frame.drop("y")).metrics.by_rule) == 4


def test_many_classes_list_the_worst_mistakes():
    classes = [f"c{number}" for number in range(30)]
    rules = rulegen.parse(f"decide y: {', '.join(classes)}\nelse c0")
    text = str(rules.measure(pl.DataFrame({"y": [*classes, "c7"]})))
    assert text.split("most often mistaken for")[1].splitlines()[1].split() == ["c7", "c0", "2"]
