"""Refitting thresholds. Most tables are labelled by the rules as they ought to come out."""

import re
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from rulegen import RulegenError, learn, parse

RANDOM = np.random.default_rng(0)
ROWS = 3000
CASES = pl.DataFrame(
    {
        "income": RANDOM.integers(1000, 40000, ROWS) / 100,
        "debt": RANDOM.integers(0, 200, ROWS),
        "age": RANDOM.integers(1, 90, ROWS),
        "day": [date(2022, 1, 1) + timedelta(int(n)) for n in RANDOM.integers(0, 900, ROWS)],
        "time": [
            datetime(2024, 1, 1) + timedelta(hours=int(n)) for n in RANDOM.integers(0, 900, ROWS)
        ],
        "plan": RANDOM.choice(["a", "b"], ROWS),
    }
).with_columns(debt=pl.when(pl.col("age") % 17 > 0).then("debt"))
INPUTS = """input income: number
input debt: number
input age: whole number
input day: date
input time: date time
input plan: a, b
"""


def rules_of(body):
    return parse(INPUTS + body)


def labelled(body, noise=0.0, cases=CASES, seed=1):
    """Label the cases by some rules, and then swap the labels of a share of them."""
    labels, random = rules_of(body).score(cases)["y_outcome"], np.random.default_rng(seed)
    is_noise = random.random(len(cases)) < noise
    rows = np.where(is_noise, random.permutation(len(cases)), np.arange(len(cases)))
    return cases.with_columns(y=labels.gather(rows))


def bare(rules):
    """The text without the evidence that a refit adds."""
    return re.sub(r"  \[.*?\]|\r?\n *measured .*?(?=\r?\n|$)", "", rules.text)


def moves(rules):
    return [(change.subject, change.old, change.new) for change in rules.changes]


@pytest.mark.parametrize(
    ("body", "old", "new"),
    [
        ("decide y: p, q\n if income>{}   then p # why\n else q", [140], [182]),
        (
            "decide y: boolean\n if {} <= income and not debt > {} then true\n else false",
            [140, 50],
            [182, 90],
        ),
        ("decide y: p, q\n if income > {} and debt < {} then p\n else q", [14000, 0.5], [140, 50]),
        ("decide y: p, q\n if income - debt > {} then p\n else q", [20], [-30]),
        ("let high = (income > {})\ndecide y: p, q\n if high then p\n else q", [100], [250]),
        (
            "let limit = {}\ndecide y: p, q\n if income > limit then p\n if income <= limit then q",
            [100],
            [250],
        ),
        (
            "decide b: u, v\n if age < {} then u\n else v\n"
            "decide y: p, q\n if b = u then p\n else q",
            [18],
            [21],
        ),
        ("decide y: p, q\n if day >= {} then p\n else q", ["2022-06-01"], ["2023-06-01"]),
        ("decide y: p, q\n if day <= {} then p\n else q", ["2022-05-31"], ["2023-05-31"]),
        (
            "decide y: p, q\n if time < {} then p\n else q",
            ["2024-01-05T00:00"],
            ["2024-01-20T12:00"],
        ),
        (
            "decide unique y: p, q, r\n if age between 0 and {} then p\n"
            " if age between {} and {} then q\n if age >= {} then r",
            [17, 18, 64, 65],
            [20, 21, 66, 67],
        ),
        (
            "decide y: p, q, r\n if income < {0} then p\n"
            " if income >= {0} and income < {1} then q\n"
            " if income >= {1} then r",
            [50, 60],
            [200, 240],
        ),
        (
            "decide y: p, q\n if income <= {} then p\n if income >= {} then q",
            [99.99, 100],
            [129.99, 130],
        ),
        (
            "decide all y: p, q\n if age < {} then p\n if debt > {} then q\n always p",
            [18, 50],
            [30, 70],
        ),
        ("decide y: p, q and fee: number\n if age < {} then p, 1\n else q, 2", [18], [30]),
        (
            "decide y: number\n if age < {} then income\n else if(debt > {}, 5, -debt)",
            [18, 20],
            [30, 90],
        ),
    ],
)
def test_thresholds_go_where_exact_labels_put_them_and_all_else_stays(body, old, new):
    body = body.replace("always p", "if plan = a then p")
    found = rules_of(body.format(*old)).refit(labelled(body.format(*new)))
    assert bare(found) == INPUTS + body.format(*new)
    assert not found.training[0].after.is_stale


POLICY = """decide y: bad, good
  poor: if income < {} and plan = a then bad
  owing: if debt > {} and income < {} then bad
  young: if age < 25 and income < {} then bad
  else good
"""
OLD, RISEN = POLICY.format(100, 120, 200, 140), POLICY.format(130, 120, 260, 182)


def test_a_rise_in_prices_is_followed_through_noisy_labels():
    assert bare(rules_of(OLD).refit(labelled(RISEN, 0.3))) == INPUTS + RISEN


def test_one_threshold_moves_alone():
    found = rules_of(OLD).refit(labelled(POLICY.format(100, 120, 300, 140), 0.3))
    assert moves(found) == [("income", 200, 300)]


@pytest.mark.parametrize("seed", range(4))
def test_nothing_moves_on_a_fresh_sample(seed):
    counted = rules_of(OLD).measure(labelled(OLD, 0.5, CASES[:1500]), update=True).rules
    assert not counted.refit(labelled(OLD, 0.5, CASES[1500:], seed)).changes


def test_nothing_moves_if_only_the_mix_of_cases_does():
    counted = rules_of(OLD).measure(table := labelled(OLD, 0.3), update=True).rules
    assert not counted.refit(
        table.filter(RANDOM.random(ROWS) * 400 < table["income"].to_numpy())
    ).changes


@pytest.fixture(scope="module")
def risky():
    """A rare event, whose chance changes smoothly."""
    odds = np.exp(-1 - CASES["income"] / 100 - CASES["age"] / 50).to_numpy() * 4
    is_bad = np.random.default_rng(2).random(ROWS) < odds / (1 + odds)
    return CASES.select("income", "age", y=np.where(is_bad, "bad", "good"))


@pytest.mark.parametrize("options", [{"rank": True}, {"cost": {"bad": 6}}, {"balance": True}])
def test_learned_rules_keep_their_aim_and_follow_a_change_of_unit(risky, options):
    rules = parse(learn(risky, "y", **options).text)
    assert rules.refit(risky).text == rules.text
    found = rules.refit(cents := risky.with_columns(pl.col("income") * 100))
    assert {(s, round(new / old)) for s, old, new in moves(found)} == {("income", 100)}
    assert found.score(cents)["y_rule"].equals(rules.score(risky)["y_rule"])
    assert found.text == rules.refit(cents.reverse()).text


def test_costs_that_are_given_move_a_threshold_and_are_recorded(risky):
    rules = rules_of("decide y: bad, good\n if income < 30 then bad\n else good")
    found = rules.refit(risky, cost={"bad": 8})
    assert found.changes[0].new > 120 and 'costs ("bad", 8)' in found.text
    assert not found.refit(risky).changes


def test_a_budget_is_kept(risky):
    rules = rules_of(
        "decide y: bad, good\n if income < 90 and age < 60 then bad\n else good\n"
        ' measured "old.csv" 00000000, budget 0.05'
    )
    found = rules.refit(risky).to_dict()["training"]["y"]
    assert found["before"]["flagged"] > 0.1 and 0.045 < found["after"]["flagged"] <= 0.05


def test_rules_that_fall_short_of_their_precision_or_size_are_named(caplog):
    body = "decide y: bad, good\n if plan = a then bad\n else good"
    rules = learn(labelled(body, 0.1), min_precision=0.8, min_cases=200, positive="bad")
    assert "smallest 200" in rules.refit(labelled(body, 0.1, seed=2)).text
    assert "was learned" not in caplog.text
    rules.refit(labelled(body, 0.4).head(300))
    assert "precision of 80.0%, which is now missed by `r1`" in caplog.text
    assert "at least 200 cases a rule, but these rows give fewer to `r1`" in caplog.text


def test_weights_count_whether_given_or_recorded():
    body = "decide y: p, q\n if income > {} then p\n else q"
    parts = (labelled(body.format(at)).with_columns(w=w) for at, w in [(100, 0.1), (250, 2.5)])
    table = pl.concat(parts)
    found = rules_of(body.format(100)).refit(table, weight="w")
    assert moves(found) == [("income", 100, 250)] and "weight w" in found.text
    assert moves(parse(found.text.replace("250", "100")).refit(table)) == moves(found)


def test_a_tally_counts_as_its_cases():
    body = "decide y: p, q\n if age < {} then p\n else q"
    table = labelled(body.format(4), 0.6, CASES.with_columns(pl.col("age") // 10))
    tally = table.group_by("age", "y").len()
    assert moves(rules_of(body.format(6)).refit(tally, weight="len")) == [("age", 6, 4)]


def test_a_long_table_is_sampled(monkeypatch):
    monkeypatch.setattr("rulegen.refitting.cases._MOST_ROWS", 1500)
    found = rules_of(OLD).refit(table := labelled(RISEN))
    assert found.training[0].after.rows == ROWS and found.training[0].after.fit.accuracy > 0.995
    assert found.text == rules_of(OLD).refit(table.reverse()).text


def test_a_threshold_on_a_component_moves():
    body = "pca of income, age\n size: 0.01, 0.1\ndecide y: p, q\n if size > {} then p\n else q"
    assert moves(rules_of(body.format(3)).refit(labelled(body.format(6.5)))) == [("size", 3, 6.5)]


@pytest.mark.parametrize("freeze", ["poor", "Y.Poor", ["poor,else"]])
def test_a_frozen_rule_is_left_alone(freeze):
    found = rules_of(OLD).refit(labelled(RISEN), freeze=freeze)
    assert bare(found) == INPUTS + POLICY.format(100, 120, 260, 182)


def test_a_frozen_rule_holds_the_edge_of_its_band_and_its_lets():
    body = (
        "let owing = (debt > {})\ndecide y: p, q, r\n low: if age < {} and owing then p\n"
        " if age between {} and {} then q\n else r"
    )
    table = labelled(body.format(90, 30, 30, 70))
    found = rules_of(body.format(50, 20, 20, 50)).refit(table, freeze="low")
    assert moves(found) == [("age", 50, 70)]


def test_an_unknown_rule_cannot_be_frozen():
    with pytest.raises(RulegenError, match="did you mean `young`"):
        rules_of(OLD).refit(labelled(OLD), freeze="yuong")


def test_line_ends_a_version_and_tests_are_kept_and_a_failure_is_named(caplog):
    tests = "test income = 110, plan = a, debt = 0, age = 50 → good\ntest y falls with income\n"
    old, new = (
        f"\ufeffversion 2\n{INPUTS}{body}{tests}".replace("\n", "\r\n") for body in (OLD, RISEN)
    )
    assert bare(parse(old).refit(labelled(RISEN))) == new
    assert caplog.text.count("this test now fails") == 1 and "income = 110" in caplog.text


def test_a_rule_that_no_longer_helps_keeps_some_cases():
    found = rules_of(OLD).refit(labelled(POLICY.format(100, 120, 200, 0)))
    assert all(rule.evidence.total for rule in found.book.decisions[0].rules)
