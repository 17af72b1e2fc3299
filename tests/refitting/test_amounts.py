"""Refitting points, rates and means."""

import numpy as np
import polars as pl
import pytest

from rulegen import RulegenError, learn, parse
from tests.refitting.test_thresholds import CASES, INPUTS, ROWS, bare, labelled, moves, rules_of

TARIFF = """decide sum y: number
  base: always {}
  young: if age < {} then {}
  rich: if income > {} then {}
  rate: if plan = a then {} * income
"""
OLD = TARIFF.format(100, 25, "35.50", 200, -20, 0.5)


def noisy(body, spread, seed=3):
    noise = np.random.default_rng(seed).normal(0, spread, ROWS)
    return labelled(body).with_columns(pl.col("y") + noise)


@pytest.mark.parametrize(
    "new",
    [
        (130, 25, 46.15, 200, -26, 0.65),
        (100, 25, "35.50", 200, -45, 0.5),
        (100, 30, 60, 260, -20, 0.5),
    ],
)
def test_exact_amounts_are_found(new):
    assert bare(rules_of(OLD).refit(labelled(TARIFF.format(*new)))) == INPUTS + TARIFF.format(*new)


@pytest.mark.parametrize("seed", range(3))
def test_noise_moves_no_amount(seed):
    assert not rules_of(OLD).refit(noisy(OLD, 30, seed)).changes


def test_noisy_amounts_read_well_and_add_up():
    found = rules_of(OLD).refit(table := noisy(TARIFF.format(130, 25, 46, 200, -26, 0.65), 30))
    assert [new for *_, new in moves(found)] == pytest.approx([130, 46, -26, 0.65], rel=0.03)
    assert max(len(f"{abs(new):g}") for *_, new in moves(found)) <= 5
    assert found.score(table)["y_outcome"].mean() == pytest.approx(table["y"].mean(), rel=1e-3)


def test_a_frozen_amount_stays():
    found = rules_of(OLD).refit(
        labelled(TARIFF.format(130, 25, 46, 200, -26, 0.65)), freeze="young"
    )
    assert "then 35.50" in found.text and len(found.changes) == 3


def test_segments_get_their_new_means():
    table = noisy(OLD, 30).select("income", "age", "plan", "y")
    rules = learn(table, "y", method="rules", max_rules=5)
    assert not rules.refit(table).changes
    found = rules.refit(risen := table.with_columns(pl.col("income", "y") * 1.3))
    means = found.score(risen).group_by("y_rule").agg(pl.col("y", "y_outcome").mean())
    assert means["y_outcome"].to_numpy() == pytest.approx(means["y"].to_numpy(), rel=0.006)
    assert found.training[0].after.r2 == pytest.approx(rules.training.r2, abs=0.002)


CARD = """# 20 points double the odds of bad, which are even at 100.
decide sum y_points: number
  base: always {}
  if income < {} then {}
  if income >= {} and income < {} then {}
  if plan = a then {}
decide y: bad, good
  if y_points >= 100 then bad
  else good
"""


def card(base=50, low=100, high=200, poor=60, middling=30, plan=20):
    return CARD.format(base, low, poor, low, high, middling, plan)


def defaults(body):
    """Draw each label with the odds that a scorecard gives, on many cases."""
    cases = pl.concat([CASES] * 3)
    odds = 2 ** ((rules_of(body).score(cases)["y_points_outcome"].to_numpy() - 100) / 20)
    is_bad = np.random.default_rng(4).random(len(cases)) < odds / (1 + odds)
    return cases.with_columns(y=np.where(is_bad, "bad", "good"))


@pytest.mark.parametrize("new", [{}, {"base": 30}, {"plan": 45}, {"low": 130, "high": 260}])
def test_a_scorecard_keeps_its_scale_its_bands_and_whole_points(new):
    found, wanted = rules_of(card()).refit(defaults(card(**new))), rules_of(card(**new))
    assert len(found.changes) == {0: 0, 1: 1, 2: 3}[len(new)]
    assert all(change.new % 1 == 0 for change in found.changes)
    totals = (each.score(CASES)["y_points_outcome"] for each in (found, wanted))
    assert np.abs(np.subtract(*totals)).mean() < 2
    assert not any(after.is_stale for _, after in found.training) and len(found.training) == 2


def test_points_keep_to_a_direction_that_is_tested():
    table = defaults(card(poor=25, middling=50))
    free, held = (rules_of(card() + test).refit(table) for test in ("", "test y falls with income"))
    amounts = [
        [r.outcome.value for r in each.book.decisions[0].rules[1:3]] for each in (free, held)
    ]
    assert amounts[0][0] < amounts[0][1] and amounts[1][0] >= amounts[1][1] > 30
    assert held.test().ok


def test_the_points_of_a_policy_are_refitted_and_its_cut_offs_stay():
    policy = card().split("\n", 1)[1].replace("bad", "decline").replace("good", "accept")
    table = defaults(card(plan=60)).rename({"y": "status"})
    found = parse(INPUTS + policy).refit(table, label="status")
    assert {change.name for change in found.changes} == {"y_points"}
    assert found.training[0].after.auc > found.training[0].before.auc + 0.01


def test_a_policy_that_tests_an_input_with_new_thresholds_is_named(caplog):
    policies = "decide by_age: boolean\n if age > 30 then false\n else true\n"
    policies += "decide by_income: boolean\n if age / income > 0.2 then false\n else true\n"
    table = labelled(TARIFF.format(100, 25, "35.50", 260, -20, 0.5))
    rules_of(OLD + policies).refit(table)
    assert "`by_income` was not refitted, but also tests `income`:" in caplog.text
    assert "by_age" not in caplog.text


@pytest.mark.parametrize("factor", [0.01, 1.5])
def test_a_ramp_follows_the_scale_of_its_input(factor):
    body = "decide sum y: number\n always 500\n"
    body += " if age > 0 then {:g} * (min(max(income, {:g}), {:g}) - {:g})"
    new = body.format(6 / factor, 100 * factor, 300 * factor, 200 * factor)
    table = labelled(new, cases=CASES.with_columns(pl.col("income") * factor))
    assert bare(rules_of(body.format(6, 100, 300, 200)).refit(table)) == INPUTS + new


def test_a_learned_sum_follows_a_rise_in_prices():
    # The learner has no rate for one plan alone, and refitting would improve on its stand-ins.
    tariff = OLD.replace("if plan = a then", "if plan = a then 40\n  always")
    table = noisy(tariff, 30).select("income", "age", "plan", "y")
    rules = learn(table, "y", method="points")
    assert not rules.refit(table).changes
    found = rules.refit(risen := table.with_columns(pl.col("y") * 1.3))
    assert found.training[0].after.r2 == pytest.approx(rules.training.r2, abs=0.002)
    assert found.score(risen)["y_outcome"].mean() == pytest.approx(risen["y"].mean(), rel=2e-3)


def test_no_total_becomes_negative_where_none_could_be():
    body = "decide sum y: number\n always 100\n if age < 45 then {}\n if plan = a then {}"
    table = labelled(body.format(-90, -80)).with_columns(pl.col("y").clip(0))
    found = rules_of(body.format(-20, -20) + "\ntest if age > 0 → y >= 0").refit(table)
    assert found.test().ok and found.training[0].after.r2 > 0.6
    assert found.score(table)["y_outcome"].mean() == pytest.approx(table["y"].mean(), rel=0.01)


def test_a_sum_that_is_money_is_not_refitted_to_a_class():
    body = card() + "decide premium: number\n else y_points * 1.2"
    found = rules_of(body).refit(defaults(card(plan=60)))
    assert [after.decision.name for _, after in found.training] == ["y"]
    assert all(change.subject for change in found.changes)


def test_costs_go_to_the_decision_that_has_the_class():
    table = defaults(card())
    found = rules_of(card()).refit(table, cost={"bad": 4})
    assert found.text.count("costs") == 1 and found.changes[0].new == pytest.approx(60, abs=10)
    with pytest.raises(RulegenError, match="names no class of"):
        rules_of(card()).refit(table, cost={"bda": 4})
