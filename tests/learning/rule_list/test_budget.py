"""Rules that all flag keep to a budget and a precision, on new rows too."""

import pickle
from functools import cache

import numpy as np
import polars as pl
import pytest

import rulegen
from rulegen import RulegenError
from rulegen.sklearn import RuleClassifier
from tests.helpers.learning import lines


def loans(rows, seed=0):
    """Default is likely with a high `ratio`, or for `temp` workers with many `loans`."""
    random = np.random.default_rng(seed)
    ratio, count = random.random(rows), random.integers(6, size=rows)
    job = random.choice(["fixed", "temp", "own", "retired"], rows)
    chance = 0.02 + 0.6 * ratio**8 + 0.35 * ((job == "temp") & (count > 3))
    return pl.DataFrame(
        {
            "ratio": ratio,
            "loans": count,
            "job": job,
            "debt": np.exp(random.normal(8, 1, rows)).round(),
            "y": np.where(random.random(rows) < chance, "bad", "good"),
        }
    )


TRAIN, NEW = loans(2500), loans(40_000, seed=1)
IS_BAD = (NEW["y"] == "bad").to_numpy()


@cache
def learned(**options):
    return rulegen.learn(TRAIN, "y", **options)


def flagged(rules, frame=NEW):
    return (rules.score(frame)["y_outcome"] == "bad").to_numpy()


def test_the_budget_holds_on_new_rows_and_is_well_spent():
    rules = learned(flag_at_most="10%")
    *flagging, last = rules.book.decisions[0].rules
    assert {rule.outcome.value for rule in flagging} == {"bad"}
    assert last.outcome.value == "good"
    precisions = [rule.evidence.confidence for rule in flagging]
    assert precisions == sorted(precisions, reverse=True)
    assert rules.training.conditions <= 20
    assert 0.09 < rules.training.flags.share == flagged(rules, TRAIN).mean() <= 0.1
    assert 0.085 < flagged(rules).mean() < 0.11
    assert flagged(rules)[IS_BAD].mean() > 0.36  # the true chances would catch 0.41


def test_one_column_is_cut_where_a_small_budget_ends():
    rules = rulegen.learn(NEW[:6000], "y", columns="ratio", flag_at_most=0.005)
    assert 0.004 < rules.training.flags.share <= 0.005
    assert lines(rules)[0].startswith("ratio > 0.99")


def test_each_rule_is_precise_enough_on_new_rows():
    rules = learned(min_precision=0.3)
    assert flagged(rules)[IS_BAD].mean() > 0.35
    for line in lines(rules)[:-1]:
        assert rules.measure(NEW, where=line.split(" → ")[0]).to_dict()["event_rate"] >= 0.3
    both = learned(min_precision=0.3, flag_at_most=0.03).training.flags
    assert 0 < both.share <= 0.03
    assert both.precision > 0.3


def test_an_amount_is_caught_in_place_of_cases():
    debt = NEW["debt"].to_numpy() * IS_BAD
    rules = learned(flag_at_most="10%", amount="debt", holdout=0.2)
    assert debt @ flagged(rules) > 1.15 * debt @ flagged(learned(flag_at_most="10%"))
    header, *rows = rules.summary().splitlines()[2:5]
    assert header.split()[:4] == ["rows", "flagged", "recall", "precision"]
    assert header.endswith("amount caught")
    assert rows[1].endswith(f"{rules.holdout.flags.amount_caught:.1%}")
    assert pickle.loads(pickle.dumps(rules)).summary() == rules.summary()


def test_an_amount_that_only_events_have_is_caught_and_never_tested(caplog):
    data = TRAIN.with_columns(loss=pl.when(y="bad").then("debt"))
    rules = rulegen.learn(data, "y", flag_at_most=0.1, amount="loss")
    assert "left out `loss`" in caplog.text
    assert "debt >" in " ".join(lines(rules))
    loss = data["loss"].fill_null(0).to_numpy()
    assert rules.training.flags.amount_caught == pytest.approx(
        loss @ flagged(rules, data) / loss.sum()
    )


def test_weights_count_and_the_order_of_the_rows_does_not():
    data = TRAIN[:900].with_columns(w=1 + 4 * (pl.col("job") == "temp"))
    options = {"weight": "w", "flag_at_most": 0.1, "amount": "debt", "ignore": "debt"}
    rules = rulegen.learn(data, "y", **options)
    assert 0.08 < np.average(flagged(rules, data), weights=data["w"]) <= 0.1
    assert lines(rulegen.learn(data.reverse(), "y", **options)) == lines(rules)


def test_what_the_files_own_rules_flag_comes_out_of_the_budget(caplog):
    start = rulegen.parse(
        "input loans: number\ndecide y: bad, good\n"
        "  safe: if loans = 0 then good\n  many: if loans = 5 then bad\n  else good\n"
    )
    rules = rulegen.learn(TRAIN, "y", with_rules=start, flag_at_most=0.25)
    assert 0.23 < rules.training.flags.share <= 0.25
    assert rulegen.learn(TRAIN, "y", with_rules=start, flag_at_most=0.1).training.rules == 2
    assert "the file's own rules use up" in caplog.text


def test_constraints_and_limits_hold_within_a_budget():
    options = {"falling": "loans", "rising": "ratio", "min_cases": 60, "max_conditions": 2}
    rules = rulegen.learn(TRAIN, "y", flag_at_most=0.2, max_rules=2, **options)
    flagging = rules.book.decisions[0].rules[:-1]
    assert rules.test().ok
    assert 0 < len(flagging) <= 2
    assert all(rule.evidence.total >= 60 for rule in flagging)
    assert all(line.count(" and ") < 2 for line in lines(rules))


def test_the_commoner_class_can_be_flagged_by_the_estimator():
    model = RuleClassifier(flag_at_most=0.3, positive="good").fit(TRAIN.drop("y"), TRAIN["y"])
    chosen = model.predict(NEW.drop("y")) == "good"
    assert 0.27 < chosen.mean() < 0.32
    assert IS_BAD[chosen].mean() < 0.03


def test_explain_shows_other_budgets_and_changes_no_rule():
    plain = rulegen.learn(TRAIN[:600], "y", flag_at_most=0.3)
    rules = rulegen.learn(TRAIN[:600], "y", flag_at_most=0.3, explain=True)
    assert rules.text == plain.text
    rows = [line.split() for line in rules.working.splitlines()[3:]]
    assert [row[0] for row in rows] == ["6.0%", "15.0%", "30.0%", "45.0%", "60.0%"]
    assert rows[2][4:6] == [f"{share:.1%}" for share in rules.training.flags[1:3]]


@pytest.mark.parametrize("limit", [{"flag_at_most": 0.05}, {"min_precision": 0.2}])
def test_shuffled_classes_give_no_rule(limit, caplog):
    rules = rulegen.learn(TRAIN.with_columns(pl.col("y").shuffle(0)), "y", folds=2, **limit)
    assert lines(rules) == ["else → good"]
    assert "none does clearly better than chance" in caplog.text
    assert rules.folds.flags.recall == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"flag_at_most": 5}, "is a share above 0"),
        ({"flag_at_most": 1}, "would allow every case"),
        ({"min_precision": "high"}, "is a share above 0"),
        ({"amount": "debt"}, "needs `flag_at_most` or `min_precision`"),
        ({"flag_at_most": 0.1, "amount": "job"}, "job"),
        ({"flag_at_most": 0.1, "amount": "0 - debt"}, "above 0 in no row"),
        ({"flag_at_most": 0.1, "method": "points"}, "does not go with"),
        ({"flag_at_most": 0.1, "balance": True}, "does not go with"),
        ({"flag_at_most": 0.1, "target": "job"}, "needs two classes"),
        ({"flag_at_most": 0.1, "target": "debt"}, "is for classes"),
        (
            {"flag_at_most": 0.1, "with_rules": rulegen.parse("decide y: bad, good\n  else bad")},
            "`else` has to give `good`",
        ),
    ],
)
def test_what_makes_no_sense_is_refused(options, message):
    with pytest.raises(RulegenError, match=message):
        rulegen.learn(TRAIN[:300], **{"target": "y", **options})
