"""An amount as a base and adjustments: what is found, its rounding, and what always holds."""

import logging

import numpy as np
import pandas as pd
import pytest

import rulegen
from rulegen.learning.regression import Objective, fit_points
from rulegen.model.expressions import count_conditions
from tests.helpers.learning import lines


def homes(rows=800, seed=0):
    """Skewed prices, whose effects multiply, so that a plain sum of them would go under 0."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "area": np.where(random.random(rows) < 0.05, np.nan, random.uniform(30, 200, rows)),
            "age": random.integers(80, size=rows),
            "town": random.choice(["a", "b", "c", "d"], rows),
            "garden": random.random(rows) < 0.4,
        }
    )
    logs = frame.area.fillna(90) / 70 - frame.age / 50 + (frame.town == "a") + 0.7 * frame.garden
    return frame.assign(y=1000 * np.exp(logs + random.normal(0, 0.3, rows)))


def predictions(rules, frame):
    return np.asarray(rules.score(frame)["y_outcome"], float)


def proves(rules, claim):
    return not rulegen.parse(f"{rules.text}test {claim}\n").test().failures


def test_an_exact_tariff_comes_back_as_it_was():
    frame = homes().assign(y=lambda t: 100 + 20 * (t.town == "a") + 12.5 * (t.age > 50))
    frame["y"] += 40 * ((t := frame).garden & (t.town == "b"))
    assert sorted(lines(rulegen.learn(frame, "y", numeric="y"))) == [
        "age > 50 → 12.5",
        "town = a → 20",
        "town = b and garden → 40",
        "true → 100",
    ]


def test_a_steady_trend_is_one_rate():
    frame = homes().assign(
        y=lambda t: 500 + 7 * t.age + np.random.default_rng(1).normal(0, 30, 800)
    )
    _, rate = lines(rulegen.learn(frame, "y"))
    factor, ramp = rate.removeprefix("age is not missing → ").split(" * ")
    assert float(factor) == pytest.approx(7, abs=0.2) and ramp.startswith(
        "(min(max(age, 0), 80) - "
    )


@pytest.mark.parametrize("unit", [1e-60, 1, 1e60])
def test_totals_are_unbiased_and_no_case_is_negative(unit):
    frame = homes().assign(y=lambda t: t.y * unit, w=lambda t: 1 + t.age % 3 / 2)
    rules = rulegen.learn(frame, "y", weight="w")
    assert frame.w @ predictions(rules, frame) == pytest.approx(frame.w @ frame.y, rel=0.001, abs=0)
    assert rules.training.conditions <= 30 and rules.training.r2 > 0.7
    ends = [
        [-1e9, 50, 100, 1e9, None],
        [-1e9, 30, 1e9, None],
        [*"abcdz", None],
        [True, False, None],
    ]
    corners = pd.MultiIndex.from_product(ends, names=frame.columns[:4]).to_frame(index=False)
    assert predictions(rules, corners).min() >= 0


def test_amounts_that_may_be_negative_have_no_floor():
    frame = homes().assign(y=lambda t: 3.0 * t.age - 100)
    assert predictions(rulegen.learn(frame, "y"), frame).min() < -90


def test_constraints_and_limits_hold():
    rules = rulegen.learn(homes(), "y", rising=["area", "age"], min_cases=120, max_rules=8)
    adjustments = rules.book.decisions[0].rules[1:]
    assert 3 < len(adjustments) <= 8 and min(r.evidence.total for r in adjustments) >= 120
    assert len(rules.book.tests) == 2 and proves(rules, "if true → y >= 0")
    simple = rulegen.learn(homes(), "y", max_conditions=1).book.decisions[0].rules
    assert {count_conditions(rule.condition) for rule in simple} == {1}


def test_the_order_of_the_rows_does_not_matter():
    frame = homes()
    one, other = (rulegen.learn(t, "y", explain=True) for t in (frame, frame[::-1]))
    assert lines(one) == lines(other) and "adds" in one.working


def test_a_wild_amount_does_not_hide_the_rules():
    frame = homes()
    frame.loc[0, "y"] = 1e9
    new = homes(seed=1)
    assert np.corrcoef(predictions(rulegen.learn(frame, "y"), new), new.y)[0, 1] > 0.8


def test_adjustments_are_fitted_to_what_the_files_own_rules_leave():
    own = rulegen.parse("input age: number\ndecide sum y: number\n  mine: always 10 * age\n")
    frame = homes().assign(y=lambda t: 50 + 10 * t.age + 30 * t.garden)
    rules = rulegen.learn(frame, "y", with_rules=own)
    assert predictions(rules, frame).tolist() == frame.y.tolist() and len(lines(rules)) == 3


def test_shuffled_amounts_teach_nothing(caplog):
    frame = homes()
    with caplog.at_level(logging.INFO):
        rules = rulegen.learn(frame.assign(y=np.random.default_rng(0).permutation(frame.y)), "y")
    assert len(lines(rules)) == 1 and "chance" in caplog.text


def test_points_for_fixed_conditions_are_the_log_odds_or_stay_near_zero():
    fired = np.array([[1.0, 1], [0, 1]])
    free = Objective(np.array([0.2, 0.5]), np.array([100.0, 100]), is_logistic=True, ridge=1e-9)
    assert fit_points(fired, free) == pytest.approx([-np.log(4), np.log(4)], abs=1e-3)
    held = Objective(np.array([1.0, 5]), np.ones(2), is_logistic=False, ridge=1e5)
    assert fit_points(fired, held) == pytest.approx([3, 0], abs=1e-3)
