import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from rulegen.sklearn import RuleClassifier, RuleRegressor
from tests.helpers.learning import mixed_table, outcomes


@parametrize_with_checks(
    [RuleClassifier(), RuleClassifier(method="tree"), RuleRegressor(), RuleRegressor(method="tree")]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "rulegen.sklearn")
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    with pytest.raises(ImportError, match=r"install `rulegen\[sklearn\]`"):
        __import__("rulegen.sklearn")


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_it_predicts_what_its_rules_decide(library):
    frame = mixed_table(0, rows=300, classes=3).drop("w")
    X, y = frame.drop("y"), frame["y"]
    if library == "pandas":
        X, y = X.to_pandas(), y.to_pandas()
    model = RuleClassifier(method="tree", balance=True).fit(X, y)
    assert "decide y: " in str(model.rules_)
    assert model.predict(X).tolist() == outcomes(model.rules_, frame)
    assert model.feature_names_in_.tolist() == frame.columns[:-1]


def test_probabilities_are_the_weighted_shares_of_each_rule():
    X = pd.DataFrame({"weight": ["u", "u", "v", "v"], "target": 1})
    model = RuleClassifier(method="id3").fit(X, [0, 1, 1, 2], sample_weight=[3, 1, 1, 4])
    cases = pd.DataFrame({"weight": ["u", "v", "new"], "target": 1})
    expected = [[0.75, 0.25, 0], [0, 0.2, 0.8], [3 / 9, 2 / 9, 4 / 9]]
    assert model.predict_proba(cases) == pytest.approx(np.array(expected))
    assert model.predict(cases).tolist() == [0, 2, 2]


@pytest.mark.parametrize("labels", [[False, True], [1.0, 2.0], ["NA", "1"], ["07", "7"]])
def test_classes_come_back_as_they_went_in(labels):
    X = np.array([[0.5], [1.5]])
    assert RuleClassifier(method="id3").fit(X, labels).predict(X).tolist() == labels


def test_classes_that_a_rule_file_could_not_tell_apart_are_refused():
    with pytest.raises(ValueError, match="letter case"):
        RuleClassifier().fit([[0], [1]], ["a", "A"])


def test_in_a_pipeline_a_search_and_cross_validation():
    X, y = load_iris(return_X_y=True)
    pipeline = make_pipeline(SimpleImputer(), RuleClassifier(method="tree"))
    search = GridSearchCV(pipeline, {"ruleclassifier__max_rules": [1, 3]}, cv=3).fit(X, y)
    assert search.best_params_ == {"ruleclassifier__max_rules": 3}
    assert cross_val_score(RuleClassifier(), X, y, cv=3).mean() > 0.9


@pytest.mark.parametrize(
    ("dtype", "categorical", "kind"),
    [("category", (), "listed"), (object, (), "number"), (int, "branch", "listed")],
)
def test_columns_are_typed_as_learn_types_them(dtype, categorical, kind):
    X = pd.DataFrame({"branch": [1, 2] * 5, "size": ["1", "2"] * 5}).astype({"branch": dtype})
    model = RuleClassifier(method="id3", categorical=categorical)
    model.fit(X.astype({"size": object}), [0, 1] * 5)
    assert [input.type.kind for input in model.rules_.book.inputs] == [kind, "number"]
    assert model.predict(X).tolist() == [0, 1] * 5


def test_an_array_may_hold_the_blanks_of_pandas():
    X = np.array([[1, "a"], [pd.NA, "b"]] * 5, dtype=object)
    assert RuleClassifier(method="id3").fit(X, [0, 1] * 5).score(X, [0, 1] * 5) == 1


def test_the_regressor_predicts_what_its_rules_decide():
    frame = mixed_table(0, rows=300).drop("w", "y")
    y = frame["visits"].fill_null(9).alias("calls") * 2
    model = RuleRegressor(method="tree", max_rules=3).fit(frame.to_pandas(), y.to_pandas())
    assert "decide calls: number" in str(model.rules_)
    assert model.predict(frame.to_pandas()).tolist() == outcomes(model.rules_, frame)
    assert model.score(frame.to_pandas(), y) == pytest.approx(model.rules_.training.r2)
    assert "balance" not in model.get_params()
