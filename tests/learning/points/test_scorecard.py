"""Scorecards: their form, their scale, their constraints, and learning around a file's rules."""

import calendar
import logging
import pickle
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import rulegen
from rulegen.language.printer import print_expression
from rulegen.model.expressions import FALSE, all_of, count_conditions, names_in
from rulegen.sklearn import RuleClassifier
from tests.helpers.learning import mixed_table


def applicants(rows=1500, seed=0):
    """Log odds of `bad` that add up over four columns, of which `score` says most when blank."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "income": random.uniform(10, 110, rows).round(2),
            "loans": random.integers(8, size=rows),
            "home": random.choice(["own", "rent", "parents", "other"], rows),
            "score": np.where(random.random(rows) < 0.15, np.nan, random.normal(size=rows)),
            "noise": random.normal(size=rows),
        }
    )
    odds = -2.5 + 1.5 * (frame.income <= 40) + 0.3 * frame.loans + (frame.home == "rent")
    odds += 1.6 * frame.score.isna()
    return frame.assign(y=np.where(odds + random.logistic(size=rows) > 0, "bad", "good"))


def learn(frame=None, **options):
    return rulegen.learn(applicants() if frame is None else frame, "y", method="points", **options)


@cache
def card():
    return learn(explain=True)


def bands(rules):
    return [rule for rule in rules.book.decisions[0].rules if not rule.is_always]


def totals(rules, frame):
    return np.asarray(rules.score(frame)["y_points_outcome"], float)


def test_a_card_is_a_sum_of_whole_points_and_bands_of_its_total():
    points, decision = card().book.decisions
    assert (points.name, points.policy, decision.name) == ("y_points", "sum", "y")
    assert all(r.outcome.value > 0 and r.outcome.value % 1 == 0 for r in bands(card()))
    assert "if score is missing then" in card().text and "if home = rent then" in card().text
    assert roc_auc_score((new := applicants(seed=1)).y == "bad", totals(card(), new)) > 0.73
    rates = [
        right / total if rule.outcome.value == "bad" else 1 - right / total
        for rule in decision.rules
        for right, total in [rule.evidence]
    ]
    assert rates == sorted(rates, reverse=True) and len(rates) > 4
    assert rulegen.parse(card().text).text == card().text
    assert pickle.loads(pickle.dumps(card())).summary() == card().summary()
    assert "home != rent" in card().working and "income " in card().summary()


@pytest.mark.parametrize("seed", range(2))
def test_no_two_bands_of_an_attribute_hold_the_same_case(seed):
    frame = mixed_table(seed, 500)
    signs = frame.select(
        pl.col("amount", "visits").rank() / 200, pl.col("plan").str.len_chars() / 3
    )
    sums = signs.fill_null(1).sum_horizontal()
    rules = learn(frame.with_columns(y=sums > sums.median()), weight="w")
    pairs = combinations((rule.condition for rule in bands(rules)), 2)
    both = [all_of(pair) for pair in pairs if len(names_in(*pair)) == 1]
    lines = "".join(f"  if {print_expression(each)} then 1\n" for each in [*both, FALSE])
    text = f"{rules.text}decide sum overlaps: number\n{lines}test if true → overlaps = 0\n"
    assert bands(rules) and not rulegen.parse(text).test().failures


@pytest.mark.parametrize(("double", "even"), [(None, None), (50, 600)])
def test_the_stated_scale_holds_on_new_cases(double, even):
    rules, new = learn(double_odds=double, even_odds=even), applicants(20_000, seed=1)
    double, even = double or 20, even or 500
    assert f"# {double} points double the odds of bad, which are even at {even}." in rules.text
    chances = 1 / (1 + 2 ** ((even - totals(rules, new)) / double))
    for half in (chances < np.median(chances), chances >= np.median(chances)):
        assert chances[half].mean() == pytest.approx((new.y[half] == "bad").mean(), abs=0.04)


def test_what_was_never_seen_does_not_pass_for_the_safest():
    case = {"income": 80, "loans": 0, "home": "own", "score": 0, "noise": 0}
    cases = pd.DataFrame([case, case | {"loans": None}, case | {"loans": 7}])
    safest, blank, worst = totals(card(), cases)
    assert safest < blank < worst


def test_bands_leave_no_gap_between_whole_numbers_or_listed_values():
    frame = applicants().assign(y=lambda t: np.where(t.loans * 10 > t.income - 30, "bad", "good"))
    grades = frame.assign(loans=np.array(list("abcefghi"))[frame.loans])
    numbered = learn(frame, rising="loans", falling="income", positive="bad")
    listed = learn(grades, rising="loans", ordered="loans=a,b,c,d,e,f,g,h,i", positive="bad")
    for rules in (numbered, listed):
        assert not rulegen.parse(f"{rules.text}test y_points rises with loans\n").test().failures
        assert len(bands(rules)) > 4


def test_a_direction_holds_though_the_rows_say_otherwise():
    assert rulegen.parse(f"{card().text}test y rises with income\n").test().failures
    rules = learn(rising=["loans", "income"])
    assert "test y rises with income" in rules.text and not rules.test().failures
    assert "loans >" in rules.text and "if income" not in rules.text


@pytest.mark.parametrize("most", [1, 2])
def test_limits_on_size_hold(most):
    rules = learn(max_rules=4, max_conditions=most, min_cases=300)
    assert 0 < len(bands(rules)) <= 4
    assert max(count_conditions(rule.condition) for rule in bands(rules)) <= most
    assert min(r.evidence.total for d in rules.book.decisions for r in d.rules) >= 300


def test_order_names_and_the_positive_class_leave_the_bands_alone():
    assert learn(applicants().sample(frac=1, random_state=1)).book.decisions[
        0
    ].measured.learned == (card().book.decisions[0].measured.learned)
    new, turned = applicants(seed=1), learn(positive="good")
    assert "odds of good" in turned.text
    assert totals(turned, new) + totals(card(), new) == pytest.approx(1000, abs=4)


def test_costs_move_the_cut_off_and_not_the_points():
    rules = learn(cost={"bad": 4})
    assert [r.outcome for r in bands(rules)] == [r.outcome for r in bands(card())]
    declines = [r for r in rules.book.decisions[1].rules if r.outcome.value == "bad"]
    assert declines[-1].condition.right.value == pytest.approx(460, abs=10)


def test_weights_change_the_odds():
    frame = applicants().assign(w=lambda t: np.where(t.y == "bad", 2.5, 1.25))
    shift = totals(learn(frame, weight="w", positive="bad"), frame) - totals(card(), frame)
    assert shift.mean() == pytest.approx(20, abs=5)


@pytest.mark.parametrize("rows", [30, 1500])
def test_shuffled_classes_teach_nothing(rows, caplog):
    frame = applicants(rows)
    with caplog.at_level(logging.INFO):
        rules = learn(frame.assign(y=np.random.default_rng(0).permutation(frame.y)))
    assert not bands(rules) and "chance" in caplog.text


def test_a_leak_is_named(caplog):
    frame = applicants(600).assign(recovered=lambda t: np.where(t.y == "bad", t.income, np.nan))
    with caplog.at_level(logging.INFO):
        learn(frame)
    assert "`recovered`" in caplog.text and "leak" in caplog.text


def test_unseen_rows_are_unseen_and_name_the_attributes():
    rules = learn(applicants(800), folds=2, holdout=0.2)
    assert "unseen, held out" in rules.summary() and "unseen, 2 folds" in rules.summary()
    assert rules.folds.came_back["income"] == 2 and rules.holdout.auc > 0.6


OWN = """
input income: number
input loans: number
input home: own, rent, parents, other
decide sum y_points: number
  poor: if income <= 40 then 43
decide y: bad, good
  barred: if home = other then bad
"""


def test_the_files_own_points_and_rules_stay_and_are_allowed_for():
    rules = learn(with_rules=rulegen.parse(OWN), double_odds=20)
    points, decision = rules.book.decisions
    assert (points.rules[0].label, decision.rules[0].label) == ("poor", "barred")
    assert not [
        r for r in bands(rules)[1:] if "income" in str(r.condition) and r.outcome.value > 12
    ]
    with pytest.raises(rulegen.RulegenError, match="relearn"):
        learn(with_rules=rules)
    again = rulegen.learn(applicants(), "y", with_rules=rules, relearn=True)
    assert again.text == rules.text


def test_relearning_keeps_the_scale_and_guards_edited_points(tmp_path):
    path, frame = tmp_path / "card.rules", applicants(600)
    learn(frame, double_odds=40, output=path)
    again = rulegen.learn(frame, "y", with_rules=path, relearn=True, output=path)
    assert again.text.count("points double") == again.text.count("40 points double") == 1
    path.write_text(again.text.replace("r0: always ", "r0: always 1"), "utf-8")
    with pytest.raises(rulegen.RulegenError, match="edited by hand"):
        rulegen.learn(frame, "y", with_rules=path, relearn=True, output=path)


def test_reasons_are_the_bands_with_most_points_in_sql_too():
    case = pd.DataFrame([{"income": 20, "loans": 0, "home": "own", "score": 0, "noise": 0}])
    label = next(r.label for r in bands(card()) if "income" in str(r.condition))
    assert label in card().score(case, reasons=1).iloc[0].tolist()
    assert card().verify(applicants(100), reasons=2).ok


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"y": lambda t: t.home}, {"method": "points"}, "a scorecard is for two classes"),
        ({"y_points": 1}, {"method": "points"}, "has a column `y_points`"),
        ({}, {"double_odds": 10}, "sets the scale of a scorecard"),
        ({}, {"method": "points", "double_odds": 0}, "at least 1"),
    ],
)
def test_what_cannot_be_a_scorecard_is_refused(change, options, message):
    with pytest.raises(rulegen.RulegenError, match=message):
        rulegen.learn(applicants(60).assign(**change), "y", **options)


def test_the_estimator_gives_the_files_score_and_ranks_by_points():
    frame, new = applicants(), applicants(seed=1)
    model = RuleClassifier(method="points").fit(frame.drop(columns="y"), frame.y)
    chances, scored = model.predict_proba(new.drop(columns="y")), model.rules_.score(new)
    assert chances[:, 0] == pytest.approx(scored["y_score"], abs=1e-6)
    assert model.classes_[chances.argmax(axis=1)].tolist() == scored["y_outcome"].tolist()
    by_points = roc_auc_score(new.y == "bad", scored["y_points_outcome"])
    assert roc_auc_score(new.y == "bad", chances[:, 0]) == pytest.approx(by_points)


def test_months_apart_can_share_a_band():
    rng = np.random.default_rng(0)
    months = rng.choice(list(calendar.month_abbr)[1:], 3000)
    is_bad = rng.random(3000) < np.where(np.isin(months, ["Mar", "Oct"]), 0.6, 0.1)
    table = pd.DataFrame({"month": months, "y": np.where(is_bad, "bad", "good")})
    card = rulegen.learn(table, target="y", method="points")
    assert "if month in (Mar, Oct) then" in str(card)
