"""The constraints hold for every case, whatever the rows say."""

import numpy as np
import polars as pl
import pytest

import rulegen
from rulegen import RulegenError
from rulegen.sklearn import RuleClassifier
from tests.helpers.learning import lines, mixed_table

GRADES = ["A1", "A2", "B1", "B2", "C1", "C2"]


def humped(rows=600, seed=0):
    """Risk rises with `loans` and `band`, but the rows have a dip in each."""
    random = np.random.default_rng(seed)
    loans, band = random.integers(10, size=rows), random.integers(6, size=rows)
    age, owns = random.integers(20, 70, rows), random.random(rows) < 0.5
    odds = 3.0 * ((loans > 3) & (loans != 7)) + 3 * ((band > 1) & (band != 4)) - owns - 3.5
    is_bad = random.random(rows) < 1 / (1 + np.exp(-odds - 2 * (age < 35)))
    return pl.DataFrame(
        {
            "loans": loans,
            "band": np.array(GRADES)[band],
            "age": age,
            "owns": np.where(owns, "yes", "no"),
            "y": np.where(is_bad, "bad", "good"),
        }
    )


def sizes(rules):
    return [rule.evidence.total for rule in rules.book.decisions[-1].rules]


def test_directions_are_written_as_tests_that_free_rules_fail():
    data, ordered = humped(), {"band": GRADES}
    options = {"ordered": ordered, "rising": "loans,band", "falling": "owns", "positive": "bad"}
    rules = rulegen.learn(data, "y", **options)
    tests = "test y rises with loans\ntest y rises with band\ntest y falls with owns\n"
    assert rules.text.endswith(tests)
    assert "input owns: ordered no, yes" in rules.text
    assert rules.test().ok
    assert rules.training.fit.accuracy > rules.training.fit.baseline + 0.1
    free = rulegen.learn(data, "y", ordered=ordered, positive="bad")
    assert not rulegen.parse(free.text + "test y rises with loans\n").test().ok
    again = rulegen.learn(data, "y", with_rules=rules, relearn=True, **options)
    assert again.text.count("test y") == 3


@pytest.mark.parametrize("seed", range(6))
def test_directions_and_sizes_hold_for_every_type_with_blanks_and_weights(seed):
    classes = 3 if seed % 3 == 2 else 2
    data = mixed_table(seed, rows=200, classes=classes)
    rules = rulegen.learn(
        data,
        "y",
        weight="w",
        rising=["amount", "member"][:: 1 if seed % 2 else 2],
        falling=["visits", "day"],
        ordered="y=no,yes,maybe" if classes == 3 else (),
        min_cases=15,
        rank=seed % 3 == 1,
        with_rules=rulegen.parse("decide y: yes, no\n  else yes\n") if seed == 3 else None,
    )
    assert rules.test().ok
    assert min(sizes(rules)[: -1 if seed == 3 else None], default=15) >= 15


def test_the_score_of_rules_that_rank_keeps_to_the_directions():
    rules = rulegen.learn(humped(), "y", rank=True, rising="loans", falling="age", positive="bad")
    cases = humped(100, seed=1).drop("y")
    for column, values in {"loans": range(10), "age": range(70, 15, -5)}.items():
        moved = (cases.with_columns(pl.lit(value).alias(column)) for value in values)
        scores = np.array([rules.score(each)["y_score"] for each in moved])
        assert (np.diff(scores, axis=0) >= 0).all()
        assert (scores[-1] > scores[0]).any()


@pytest.mark.parametrize("method", ["rules", "tree"])
def test_ordered_categories_are_cut_only_in_order(method):
    data = humped()
    assert " in (" in rulegen.learn(data, "y", method=method).text
    rules = rulegen.learn(data, "y", method=method, ordered=f"band={','.join(GRADES)}")
    assert f"input band: ordered {', '.join(GRADES)}" in rules.text
    assert "band >=" in rules.text or "band <=" in rules.text
    assert " in (" not in rules.text
    frame = data.cast({"band": pl.Enum(GRADES)})
    assert " in (" not in rulegen.learn(frame, "y", method=method).text


def test_no_rule_is_smaller_than_asked():
    assert min(sizes(rulegen.learn(humped(), "y"))) < 80
    found = sizes(rulegen.learn(humped(), "y", min_cases=80))
    assert len(found) > 2
    assert min(found) >= 80


def test_only_the_given_columns_are_tested():
    start = rulegen.parse("input age: number\nlet young = age < 35\n")
    assert "young" in " ".join(lines(rulegen.learn(humped(), "y", with_rules=start)))
    text = " ".join(lines(rulegen.learn(humped(), "y", with_rules=start, columns="loans,band")))
    assert "loans" in text
    assert not any(name in text for name in ("age", "young", "owns"))


@pytest.mark.parametrize("option", ["protected", "rising"])
def test_no_derived_attribute_gets_round_a_constraint(option, caplog):
    start = rulegen.parse("input age: number\nlet decade = age / 10\nlet young = decade < 3.5\n")
    rules = rulegen.learn(humped(), "y", with_rules=start, positive="bad", **{option: "age"})
    assert not any(name in " ".join(lines(rules)) for name in ("decade", "young", "age <"))
    assert "left out `young`: it is worked out from `age`" in caplog.text


def test_the_estimator_takes_constraints():
    data = humped()
    model = RuleClassifier(rising="loans", min_cases=50, positive="bad")
    rules = model.fit(data.drop("y"), data["y"]).rules_
    assert "test y rises with loans" in rules.text
    assert rules.test().ok


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rising": "loans", "method": "tree"}, "cannot keep to `rising`"),
        ({"min_cases": 5, "method": "id3"}, "cannot keep to `min_cases`"),
        ({"min_cases": 0}, "whole number of at least 1"),
        ({"rising": "band"}, "the values of `band` have no order"),
        ({"rising": "loans", "target": "band"}, "can neither rise nor fall"),
        ({"rising": "loan"}, "no column `loan`"),
        ({"rising": "y"}, "is the target"),
        ({"rising": "age", "falling": "age"}, "both name `age`"),
        ({"protected": "age", "columns": "age,loans"}, "both name `age`"),
        ({"rising": "age", "columns": "loans"}, "but `columns` does not"),
        ({"ordered": "band"}, "takes COL=A,B,C"),
        ({"ordered": "band=A1,A2,B1,B2,C1"}, "no place for `C2`"),
        ({"ordered": "band=A1,a1,B1"}, "each of them once"),
    ],
)
def test_what_cannot_be_kept_to_is_refused(options, message):
    with pytest.raises(RulegenError, match=message):
        rulegen.learn(humped(60), **{"target": "y", **options})


def test_a_scorecard_proves_its_directions():
    options = {"ordered": {"band": GRADES}, "rising": "loans,band", "falling": "owns"}
    rules = rulegen.learn(humped(), "y", method="points", positive="bad", **options)
    assert rules.text.count("\ntest y ") == 3
    assert rules.test().ok


def test_a_protected_column_breaks_the_figures_down_and_its_proxy_is_named(caplog):
    data = humped().with_columns(
        born=2020 - pl.col("age"), sex=pl.Series(["f", "m", "F", None] * 150)
    )
    rules = rulegen.learn(data, "y", protected=["born", "sex"], positive="bad")
    assert "`age`, which the rules test, stands in for the protected `born`" in caplog.text
    assert caplog.text.count("stands in") == 1
    assert "born" not in rules.text
    born, sex = (metrics.groups.by_group for metrics in rules.by_group)
    measured = rules.measure(data, by="sex").to_dict()["by_group"]
    assert [(g.group, g.totals.cases, g.accuracy) for g in sex] == [
        (g["group"], g["cases"], g["accuracy"]) for g in measured
    ]
    assert len(born) == 5
    assert born[-1].by_outcome["bad"].share > born[0].by_outcome["bad"].share
    assert "The training rows by `sex`" in rules.summary()


@pytest.mark.parametrize("options", [{"method": "points"}, {"flag_at_most": 0.2}, {}])
def test_learning_again_keeps_to_the_directions_that_the_file_tests(options):
    data = humped()
    first = rulegen.learn(data, "y", falling="loans", **options)
    again = rulegen.learn(data, "y", with_rules=first, relearn=True, **options)
    assert again.test().ok and again.text.count("\ntest y ") == 1
    assert lines(again) == lines(first) != lines(rulegen.learn(data, "y", **options))


def test_the_held_out_rows_are_broken_down_by_a_protected_column_too():
    data = humped().with_columns(sex=pl.Series(["f", "m", "m"] * 200))
    rules = rulegen.learn(data, "y", protected="sex", holdout=0.3)
    measured = rules.measure(data, by="sex", holdout=0.3).to_dict()["by_group"]
    assert [(g.group, g.totals.cases, g.accuracy) for g in rules.by_group[1].groups.by_group] == [
        (g["group"], g["cases"], g["accuracy"]) for g in measured
    ]
    assert "The held-out rows by `sex`" in rules.summary()


def test_a_rule_of_the_file_that_reads_a_protected_column_is_named(caplog):
    start = rulegen.parse("input age: number\ndecide y: bad, good\n  young: if age < 22 then bad\n")
    rulegen.learn(humped(200), "y", with_rules=start, protected="age")
    assert "`age` is protected, but rules that were already in the file read it" in caplog.text


def test_the_higher_of_two_ordered_classes_is_the_positive_one():
    rules = rulegen.learn(humped(200), "y", ordered="y=bad,good", falling="loans")
    assert "decide y: good, bad" in rules.text
    assert rules.test().ok
