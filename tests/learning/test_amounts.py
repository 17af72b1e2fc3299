"""An amount as the target: how it is recognised and read, and the segments that it gets."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import r2_score

import rulegen
from rulegen import RulegenError
from rulegen.learning.data.examples import AmountRule, OneOf, Range
from rulegen.learning.data.means import highest_first
from tests.helpers.learning import lines, mixed_table, outcomes

segment_methods = pytest.mark.parametrize("method", ["rules", "tree"])


def customers(rows=400, noise=0.0, seed=0):
    """Gold customers spend 900, the others over 37.5 years old 250, and the rest nothing."""
    random = np.random.default_rng(seed)
    age = random.uniform(18, 70, rows).round(1)
    plan = random.choice(["basic", "plus", "gold"], rows)
    spend = np.where(plan == "gold", 900.0, np.where(age > 37.5, 250.0, 0.0))
    spend *= np.exp(random.normal(0, noise, rows))
    return pl.DataFrame({"age": age, "plan": plan, "luck": random.random(rows), "spend": spend})


CRISP, NOISY = customers(), customers(noise=0.4)


def learn(frame, method="tree", **options):
    return rulegen.learn(frame, "spend", method=method, **{"numeric": "spend"} | options)


def estimates(rules, frame):
    return np.array(outcomes(rules, frame), float)


@pytest.mark.parametrize(
    ("values", "options", "kind"),
    [
        (np.arange(200) % 50, {}, "listed"),
        (np.arange(200) % 51, {}, "number"),
        (np.arange(200) % 10 / 2, {}, "listed"),
        (np.arange(200) % 11 / 2, {}, "number"),
        (np.arange(200) % 3, {"numeric": "y"}, "number"),
        (np.arange(200), {"numeric": "y"}, "number"),
        (np.arange(200) % 51, {"categorical": "y"}, "listed"),
    ],
)
def test_a_target_with_many_numbers_is_an_amount(values, options, kind):
    frame = pl.DataFrame({"x": np.arange(200) % 7, "y": values})
    assert rulegen.learn(frame, method="tree", **options).book.decisions[0].type.kind == kind


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "id3"}, '`method="id3"` is for classes'),
        ({"method": None, "rank": True}, "`rank` is for classes"),
        ({"balance": True}, "`balance` is for classes"),
        ({"categorical": "spend"}, "both `categorical` and `numeric`"),
        ({"numeric": "plan"}, "column `plan`"),
        ({"with_rules": rulegen.parse("decide spend: low, high\n else low")}, "as a class"),
        ({"with_rules": rulegen.parse("decide sum spend: number\n always 1")}, "add up"),
    ],
)
def test_what_does_not_go_with_an_amount_is_refused(options, message):
    with pytest.raises(RulegenError, match=message):
        learn(NOISY, **options)


def test_crisp_segments_are_found_exactly():
    rules = learn(CRISP, "rules")
    assert len(lines(rules)) == 3
    assert outcomes(rules, CRISP) == CRISP["spend"].to_list()


@segment_methods
def test_each_segment_gives_its_rounded_mean_with_its_cases(method):
    frame = NOISY.with_columns(w=pl.Series(np.arange(400) % 3 + 0.5))
    rules = learn(frame, method, weight="w")
    given, weights, spend = (
        estimates(rules, frame),
        frame["w"].to_numpy(),
        frame["spend"].to_numpy(),
    )
    assert given @ weights == pytest.approx(spend @ weights, rel=1e-3)
    assert given.min() >= 0
    for rule in rules.book.decisions[0].rules:
        mean, rows = rule.outcome.value, given == rule.outcome.value
        assert mean == pytest.approx(np.average(spend[rows], weights=weights[rows]), rel=5e-3)
        assert mean == float(f"{mean:.4g}")
    assert sum(rule.evidence.total for rule in rules.book.decisions[0].rules) == weights.sum()
    assert " cases]" in str(rules)
    assert rules.training.r2 == pytest.approx(r2_score(spend, given, sample_weight=weights))
    assert str(rulegen.parse(str(rules)).measure(frame).updated) == str(rules)


@segment_methods
def test_the_order_of_the_rows_does_not_matter(method):
    frame = mixed_table(3, rows=200, classes=3)
    spend = (pl.col("y") == "no") * 40 + pl.col("visits").fill_null(9) ** 2 / 7
    frame = frame.with_columns(spend=spend).drop("y")
    one, other = (learn(each, method, weight="w") for each in (frame, frame.reverse()))
    assert len(lines(one)) > 2
    assert lines(one) == lines(other)


@segment_methods
def test_a_shuffled_target_gives_no_rule_and_a_note(method, caplog):
    rules = learn(NOISY.with_columns(pl.col("spend").shuffle(0)), method)
    assert len(lines(rules)) == 1
    assert "better than guessing the mean" in caplog.text


@segment_methods
def test_limits_on_rules_and_conditions_hold(method):
    frame = NOISY.with_columns(spend=pl.col("spend") + pl.col("luck") * pl.col("age") * 40)
    rules = learn(frame, method, max_rules=3, max_conditions=1)
    assert (rules.training.rules, rules.training.conditions) in [(2, 2), (3, 3)]
    assert learn(frame, method).training.rules <= 11


def test_directions_and_the_smallest_rule_hold():
    wave = 400 * (pl.col("age") / 6).sin() + 10 * pl.col("age") - 500 * pl.col("luck")
    frame = NOISY.with_columns(spend=pl.col("spend") + wave)
    rules = learn(frame, "rules", rising="age", falling="luck", min_cases=30)
    assert "test spend rises with age" in str(rules)
    assert rules.test().ok
    assert min(rule.evidence.total for rule in rules.book.decisions[0].rules) >= 30
    assert rules.training.r2 > 0.4


@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e80, 0), (-1, 0), (1, 1e9)])
def test_the_unit_of_the_amount_changes_no_condition(scale, shift):
    plain, other = learn(NOISY), learn(NOISY.with_columns(pl.col("spend") * scale + shift))
    assert other.training.r2 == pytest.approx(plain.training.r2, abs=2e-3)
    assert other.training.rules == plain.training.rules


def test_an_amount_too_large_to_square_is_refused_with_its_row():
    with pytest.raises(RulegenError, match=r"(?s)too large.*row 8"):
        learn(NOISY.with_columns(NOISY["spend"].clone().scatter(7, 1e300)))


def test_one_wild_amount_does_not_hide_the_segments():
    rules = learn(NOISY.with_columns(NOISY["spend"].clone().scatter(7, 1e9)))
    assert "plan" in lines(rules)[0]


def test_amounts_are_read_as_people_write_them(tmp_path, caplog):
    frame = NOISY.with_columns((pl.col("spend") * 3 - 500).round(2))
    cells = [f"${v:,.2f}" if v >= 0 else f"(${-v:,.2f})" for v in frame["spend"]]
    frame.with_columns(spend=pl.Series(["", "n/a", *cells[2:]])).write_csv(tmp_path / "t.csv")
    assert lines(rulegen.learn(tmp_path / "t.csv", method="tree")) == lines(learn(frame[2:]))
    assert "left out 2 rows" in caplog.text


@pytest.mark.parametrize("spend", [[0.0] * 60, [-2.5] * 60, [7.0]])
def test_a_constant_amount_needs_no_rule(spend, caplog):
    rules = learn(NOISY[: len(spend)].with_columns(spend=pl.Series(spend)), "rules")
    assert lines(rules) == [f"else → {spend[0]:g}"]
    assert rules.training.r2 is None
    assert "nothing to learn" in caplog.text


def test_folds_and_a_holdout_are_judged_beside_the_mean():
    rules = learn(NOISY, folds=3, holdout=0.25)
    assert 0.4 < rules.folds.r2 < rules.training.r2
    assert rules.folds.regression.baseline_error == pytest.approx(
        rules.training.regression.baseline_error
    )
    assert rules.holdout.r2 == pytest.approx(rules.measure(NOISY, holdout=0.25).r2)
    assert "R²" in rules.summary()
    assert "accuracy" not in rules.summary()


@segment_methods
def test_written_rules_stay_and_their_else_is_left_no_row(method):
    own = rulegen.parse(
        "input plan: gold\ndecide spend: number\n vip: if plan = gold then 1000\n else 5"
    )
    rules = rulegen.learn(CRISP, method=method, with_rules=own)
    assert (lines(rules)[0], lines(rules)[-1]) == ("plan = gold → 1000", "else → 5")
    others = CRISP.filter(pl.col("plan") != "gold")
    assert estimates(rules, others).sum() == pytest.approx(others["spend"].sum(), rel=2e-3)
    again = rulegen.learn(CRISP, method=method, with_rules=rules, relearn=True)
    assert lines(again)[0] == "plan = gold → 1000"
    assert len(lines(again)) < len(lines(rules))


@segment_methods
def test_explain_shows_the_working(method):
    assert {"rules": "training R²", "tree": "cases)"}[method] in learn(
        NOISY, method, explain=True
    ).working


def test_importance_is_the_share_of_the_squared_error_that_is_saved():
    training = learn(CRISP, "rules").training
    gold = (CRISP["plan"] == "gold").to_numpy()
    by_plan = r2_score(CRISP["spend"], np.where(gold, 900, CRISP["spend"].filter(~gold).mean()))
    found = {each.attribute: each.explained for each in training.importance}
    assert found == pytest.approx({"plan": by_plan, "age": 1 - by_plan})


def test_an_amount_adds_up_unless_the_file_has_segments():
    added = rulegen.learn(NOISY)
    assert added.book.decisions[0].policy == "sum"
    for rules in (added, learn(NOISY)):
        again = rulegen.learn(NOISY, with_rules=rules, relearn=True)
        assert again.book.decisions[0].policy == rules.book.decisions[0].policy


def test_adjustments_are_fitted_to_what_a_written_sum_leaves():
    own = rulegen.parse(
        "input plan: gold\ndecide sum spend: number\n vip: if plan = gold then 2000"
    )
    rules = rulegen.learn(NOISY, with_rules=own)
    assert lines(rules)[0] == "plan = gold → 2000"
    assert estimates(rules, NOISY).sum() == pytest.approx(NOISY["spend"].sum(), rel=0.005)
    assert estimates(rules, NOISY).min() >= 0
    assert rules.training.r2 > 0.6


def test_a_heavy_tail_is_not_fitted_row_by_row():
    random = np.random.default_rng(1)
    X = random.random((6000, 6))
    means = np.exp(3 * X[:, 0] + 2 * X[:, 1])
    frame = pl.DataFrame(X).with_columns(spend=means * random.exponential(size=6000) ** 2 / 2)
    rules = learn(frame[:1500], "rules")
    assert r2_score(means[1500:], estimates(rules, frame[1500:])) > 0.3


def test_segments_that_cannot_overlap_are_sorted_by_amount():
    plans = np.arange(600) % 6
    frame = pl.DataFrame(
        {"age": plans * 10, "spend": np.array([10, 30, 70, 150, 300, 900.0])[plans]}
    )
    for method in ("rules", "tree"):
        assert estimates(learn(frame, method), frame).tolist() == frame["spend"].to_list()
    young, old, gold = (Range(0, high=30),), (Range(0, low=60),), (OneOf(1, frozenset([0])),)
    segments = [AmountRule(young, 1), AmountRule(old, 5), AmountRule(gold, 9)]
    assert [rule.amount for rule in highest_first(segments)] == [5, 1, 9]
    blanks = [AmountRule((r.conditions[0]._replace(missing=True),), r.amount) for r in segments[:2]]
    assert [rule.amount for rule in highest_first(blanks)] == [1, 5]


def test_a_tree_of_a_shuffled_amount_always_says_so(caplog):
    kept = 0
    for seed in range(60):
        caplog.clear()
        spend = np.random.default_rng(seed).normal(100, 10, len(NOISY))
        kept += learn(NOISY.with_columns(spend=spend)).training.rules
        assert "may say nothing about the target" in caplog.text
    caplog.clear()
    assert kept and learn(NOISY).training.rules and not caplog.text


@pytest.mark.parametrize("method", ["points", "rules", "tree"])
def test_an_input_that_gives_the_amount_away_is_named(method, caplog):
    frame = NOISY.with_columns(spend=pl.col("spend") + 300 * pl.col("luck") ** 2)
    learn(frame, method)
    assert "leak" not in caplog.text
    learn(frame.with_columns(tax=(pl.col("spend") * 0.2).round()), method)
    assert "`tax` alone all but decides `spend`, which is often a leak" in caplog.text
