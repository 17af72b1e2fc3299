import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import rulegen
from rulegen.learning.data import dataset
from rulegen.learning.rule_list import learner
from rulegen.learning.teacher import synthetic
from rulegen.model.expressions import count_conditions


@pytest.fixture(autouse=True)
def fewer_invented_rows(monkeypatch):
    monkeypatch.setattr(synthetic, "SYNTHETIC_ROWS", 4000)


def customers(rows, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "spend": random.exponential(100, rows).round(2),
            "age": random.integers(18, 80, rows),
            "plan": random.choice(list("abcdef"), rows),
            "noise": random.normal(size=rows),
        }
    )


def labelled(frame, yes, flipped=0.0):
    flips = np.random.default_rng(len(frame)).random(len(frame)) < flipped
    return frame.assign(y=np.where(yes ^ flips, "yes", "no"))


def two_rules(frame):
    return ((frame.spend > 137) & frame.plan.isin(["a", "d"])) | (frame.age <= 25)


def smooth(rows, seed=0, shift=0.0):
    frame = customers(rows, seed)
    logit = shift + frame.spend / 80 - frame.age / 25 + frame.plan.isin(["a", "b"])
    return labelled(frame, logit + np.random.default_rng(seed + 1).logistic(size=rows) > 0)


def outcomes(rules, frame):
    return rules.score(frame)["y_outcome"].astype(str)


def accuracy(rules, frame):
    return (outcomes(rules, frame) == frame.y).mean()


def conditions_of(rules):
    return [rule.condition for rule in rules.training.decision.rules if rule.condition]


@pytest.mark.parametrize(("table", "most"), [("weather", 4), ("lenses", 6)])
def test_a_small_clean_table_gets_useful_rules(examples, table, most):
    training = rulegen.learn(examples / f"{table}.csv").training
    assert training.fit.accuracy == 1
    assert training.rules <= most


def test_weights_that_count_cases_are_evidence(examples):
    assert rulegen.learn(examples / "stores.csv", weight="stores").training.fit.accuracy == 1


def test_a_tally_finds_a_small_group_that_many_cases_vouch_for():
    grid = pd.MultiIndex.from_product([list("abcd"), list("pqrs")], names=["u", "v"]).to_frame()
    small = (grid.u == "a") & (grid.v == "p")
    yes = grid.assign(n=np.where(small, 60, 100), y="yes")
    no = grid.assign(n=np.where(small, 5, 300), y="no")
    rules = rulegen.learn(pd.concat([yes, no]), "y", weight="n")
    assert list(outcomes(rules, grid) == "yes") == list(small)


def test_it_finds_the_rules_under_noisy_labels():
    frame, fresh = customers(2000), customers(5000, seed=1)
    rules = rulegen.learn(labelled(frame, two_rules(frame), flipped=0.1), "y")
    assert accuracy(rules, labelled(fresh, two_rules(fresh))) > 0.99
    assert rules.training.conditions <= 4


def test_a_threshold_inside_a_bin_is_found_exactly():
    frame = customers(1500)
    rules = rulegen.learn(labelled(frame, frame.spend > 123.4), "y")
    assert (rules.training.fit.accuracy, rules.training.conditions) == (1, 1)


def test_a_class_rarer_than_one_bin_is_found():
    frame = customers(4000)
    rules = rulegen.learn(labelled(frame, frame.spend > 550), "y")
    assert (rules.training.fit.accuracy, rules.training.conditions) == (1, 1)


def test_a_smooth_table_gets_few_rules_near_the_best_possible():
    rules = rulegen.learn(smooth(1500), "y")
    fresh = smooth(20_000, seed=5)
    best = fresh.spend / 80 - fresh.age / 25 + fresh.plan.isin(["a", "b"]) > 0
    assert accuracy(rules, fresh) > (best == (fresh.y == "yes")).mean() - 0.02
    assert rules.training.rules <= 12


def either_of_many_pairs(rows, seed):
    cells = np.random.default_rng(seed).integers(6, size=(rows, 12))
    pairs = (cells == 0) & (np.roll(cells, 1, axis=1) == 1)
    frame = pd.DataFrame(np.array(list("abcdef"))[cells]).add_prefix("x")
    return labelled(frame, pairs.any(axis=1))


def test_a_long_list_with_no_errors_needs_no_teacher(monkeypatch):
    monkeypatch.delattr(learner, "train_teacher")
    assert (
        accuracy(rulegen.learn(either_of_many_pairs(1500, 0)), either_of_many_pairs(3000, 1)) == 1
    )


def test_giving_up_a_list_that_trails_the_teacher_costs_no_accuracy(monkeypatch):
    cells = np.random.default_rng(0).normal(size=(12_000, 8))
    frame = labelled(pd.DataFrame(cells).add_prefix("x"), cells.sum(axis=1) > 0)
    given_up = rulegen.learn(frame[:2000])
    monkeypatch.setattr(learner, "SMALL_PENALTY", 0)
    followed = rulegen.learn(frame[:2000])
    assert accuracy(given_up, frame[2000:]) > accuracy(followed, frame[2000:]) - 0.01


def test_a_sampled_table_is_finished_on_more_rows(monkeypatch):
    monkeypatch.setattr(dataset, "CORE_ROWS", 1000)
    frame = customers(20_000)
    rules = rulegen.learn(labelled(frame, two_rules(frame)), "y")
    assert rules.training.fit.accuracy > 0.9999


@pytest.mark.parametrize("options", [{}, {"rank": True}])
def test_row_order_does_not_change_the_rules(monkeypatch, options):
    monkeypatch.setattr(dataset, "CORE_ROWS", 150)
    frame = smooth(500).assign(w=np.random.default_rng(3).uniform(0.5, 2, 500))
    frame.loc[::7, "spend"] = np.nan
    one, other = (
        rulegen.learn(rows, "y", weight="w", **options)
        for rows in (frame, frame.sample(frac=1, random_state=0))
    )
    assert conditions_of(one)
    assert outcomes(one, frame).equals(outcomes(other, frame))
    assert one.score(frame)["y_rule"].equals(other.score(frame)["y_rule"])


@pytest.mark.parametrize("options", [{}, {"rank": True}, {"balance": True}])
@pytest.mark.parametrize("seed", [0, 1])
def test_shuffled_labels_give_no_rules_and_a_note(cli, tmp_path, options, seed):
    frame = smooth(600, seed)
    frame["y"] = np.random.default_rng(seed).permutation(frame.y)
    frame.to_csv(tmp_path / "shuffled.csv", index=False)
    result = cli("learn", tmp_path / "shuffled.csv", *(f"--{flag}" for flag in options))
    assert " if " not in result.out
    assert "no rule was kept" in result.err


@pytest.mark.parametrize("rank", [False, True])
@pytest.mark.parametrize("most", [1, 2])
def test_limits_hold_with_blanks_and_ranges(rank, most):
    frame = customers(600)
    frame.loc[::5, "spend"] = np.nan
    yes = frame.age.between(30, 60) & ~(frame.spend < 50) & frame.plan.isin(list("abcd"))
    rules = rulegen.learn(labelled(frame, yes), "y", rank=rank, max_rules=3, max_conditions=most)
    assert 1 <= len(conditions_of(rules)) <= 3
    assert max(map(count_conditions, conditions_of(rules))) <= most


@pytest.mark.parametrize("column", ["spend", "plan"])
@pytest.mark.parametrize("blank_is_yes", [False, True])
def test_blanks_take_the_side_that_they_belong_to(column, blank_is_yes):
    frame = customers(400)
    yes = (frame.spend > 100 if column == "spend" else frame.plan < "c") & (frame.age > 30)
    frame.loc[::4, column] = None
    yes[::4] = blank_is_yes
    assert rulegen.learn(labelled(frame, yes), "y").training.fit.accuracy == 1


def test_dates_are_cut_like_numbers():
    days = pd.Series(pd.date_range("2022-06-01", periods=400).date).sample(
        900, replace=True, random_state=0
    )
    frame = pd.DataFrame({"opened": days.to_numpy()})
    rules = rulegen.learn(labelled(frame, pd.to_datetime(frame.opened).dt.year > 2022), "y")
    assert (rules.training.fit.accuracy, rules.training.conditions) == (1, 1)


def test_thousands_of_categories_are_used_only_if_they_tell_something():
    frame = customers(12_000)
    shop, postcode = np.random.default_rng(1).integers(1500, size=(2, len(frame)))
    frame = frame.assign(shop=[f"s{n}" for n in shop], postcode=[f"p{n}" for n in postcode])
    rules = rulegen.learn(labelled(frame, shop % 3 == 0), "y")
    assert rules.training.fit.accuracy > 0.99
    assert [each.attribute for each in rules.training.importance] == ["shop"]
    rules = rulegen.learn(labelled(frame, frame.age < 40, flipped=0.2), "y")
    assert [each.attribute for each in rules.training.importance] == ["age"]


@pytest.mark.parametrize("width", [10, 1])
def test_any_number_of_classes(width):
    frame = customers(1200)
    frame["y"] = [f"band{age // width}" for age in frame.age]
    assert rulegen.learn(frame, "y").training.fit.accuracy == 1


def test_no_single_condition_needs_to_help():
    frame = pd.DataFrame({"a": list("ppqq") * 20, "b": list("rsrs") * 20})
    rules = rulegen.learn(labelled(frame, (frame.a == "p") ^ (frame.b == "r")), "y")
    assert rules.training.fit.accuracy == 1


COMPLAINTS = pd.DataFrame(
    [("yes", "leave")] * 4 + [("yes", "stay")] * 6 + [("no", "leave")] * 2 + [("no", "stay")] * 188,
    columns=["complained", "y"],
)


@pytest.mark.parametrize("options", [{"balance": True}, {"cost": {"leave": 10}}])
def test_costs_bring_out_a_rare_class(options):
    rules = rulegen.learn(COMPLAINTS, "y", **options)
    assert list(outcomes(rules, COMPLAINTS) == "leave") == list(COMPLAINTS.complained == "yes")


def test_without_costs_the_note_says_what_to_try(cli, tmp_path):
    COMPLAINTS.to_csv(tmp_path / "complaints.csv", index=False)
    result = cli("learn", tmp_path / "complaints.csv")
    assert "then leave" not in result.out
    assert "[6 of 10]" in result.out
    assert "these ones rank" in result.err
    assert "--balance" in result.err


def rare_event(rows, seed):
    frame = customers(rows, seed)
    chance = 0.015 + 0.1 * (frame.age < 35) + 0.07 * frame.plan.isin(["a", "b"])
    return labelled(frame, np.random.default_rng(seed + 1).random(rows) < chance), chance


def test_a_rare_class_with_signal_gets_rules_that_rank(caplog):
    rules = rulegen.learn(rare_event(4000, 0)[0], "y", explain=True)
    fresh, chance = rare_event(3000, 2)
    assert rules.score(fresh).y_score.corr(chance) > 0.85
    assert set(outcomes(rules, fresh)) == {"no"}
    assert [record.note.kind for record in caplog.records] == ["rules that rank"]
    assert "training AUC" in rules.working


@pytest.mark.parametrize("most", [None, 2])
def test_rules_that_rank_follow_a_small_sure_rule(most):
    frame = rare_event(6000, 0)[0]
    frame.loc[::200, ["plan", "y"]] = "banned", "yes"
    rules = rulegen.learn(frame, "y", max_rules=most)
    assert (outcomes(rules, frame) == "yes").equals(frame.plan == "banned")
    assert rules.training.auc > 0.65
    assert 2 <= rules.training.rules <= (most or 13)


@pytest.mark.parametrize("seed", range(3))
def test_a_shuffled_rare_class_gets_no_rules(caplog, seed):
    frame = rare_event(3000, seed)[0]
    frame["y"] = np.random.default_rng(seed).permutation(frame.y)
    assert rulegen.learn(frame, "y").training.rules == 0
    assert "the columns may say nothing" in caplog.text


def test_rare_classes_among_several_do_not_blame_the_columns(caplog):
    frame = rare_event(4000, 0)[0]
    frame.loc[(frame.y == "yes") & (frame.noise > 0), "y"] = "maybe"
    assert rulegen.learn(frame, "y").training.rules == 0
    assert "no group was found to beat `no`" in caplog.text


@pytest.mark.parametrize("names", [("yes", "no"), ("no", "yes")])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("truth", [two_rules, lambda f: (f.plan < "c") | (f.age > 48)])
def test_ranking_is_exact_where_the_classes_are(truth, seed, names):
    frame = customers(400, seed)
    rules = rulegen.learn(frame.assign(y=np.where(truth(frame), *names)), "y", rank=True)
    assert rules.training.auc == 1
    assert rules.training.conditions <= 3


@pytest.mark.parametrize("seed", range(3))
def test_ranking_separates_classes_that_the_teacher_is_sure_of(seed):
    frame = customers(1000, seed)
    frame = frame.assign(plan=frame.plan < "c", age=frame.age > 48)
    rules = rulegen.learn(labelled(frame, frame.plan | frame.age, 0.01), "y", rank=True)
    assert rules.training.auc > 0.97


@pytest.mark.parametrize("scale", [1e-6, 1e9])
def test_heavy_rows_win_whatever_the_unit_of_weight(scale):
    frame = customers(600)
    heavy = np.arange(600) % 3 == 0
    frame = labelled(frame, (frame.age > 50) == heavy).assign(w=np.where(heavy, 10.5, 1) * scale)
    assert accuracy(rulegen.learn(frame, "y", weight="w"), frame[heavy]) > 0.97


def test_every_rule_is_borne_out_by_its_evidence():
    frame = smooth(800, shift=-1)
    scored = rulegen.learn(frame, "y").score(frame)
    assert scored.y_rule.nunique() > 1
    assert scored.y_confidence.min() >= 0.5


def test_the_working_runs_from_one_rule_upwards():
    rules = rulegen.learn(smooth(800), "y", explain=True)
    rows = [line.split() for line in rules.working.splitlines() if "%" in line]
    assert "training accuracy" in rules.working
    assert "1" in [row[0] for row in rows]
    (chosen,) = (row for row in rows if row[-1] == "chosen")
    assert chosen[:2] == [str(rules.training.rules), str(rules.training.conditions)]


def test_ranking_sorts_rows_where_no_group_passes_a_half():
    def table(rows, seed):
        frame = customers(rows, seed)
        chance = 0.02 + 0.2 * (frame.age < 35) + 0.15 * frame.plan.isin(["a", "b"])
        return labelled(frame, np.random.default_rng(seed + 1).random(rows) < chance), chance

    rules = rulegen.learn(table(3000, 0)[0], "y", rank=True, explain=True)
    fresh, chance = table(3000, 2)
    assert rules.score(fresh).y_score.corr(chance) > 0.9
    assert rules.training.rules <= 12
    assert "training AUC" in rules.working


def test_ranking_many_rows_separates_the_middle_rates():
    frame, chance = rare_event(100_000, 0)
    assert rulegen.learn(frame, "y", rank=True).score(frame).y_score.corr(chance) > 0.99


def test_ranking_a_tiny_table_still_gives_rules(examples):
    assert rulegen.learn(examples / "weather.csv", rank=True).training.rules > 0


def test_a_very_wide_table_keeps_its_telling_columns():
    frame = pd.DataFrame(np.random.default_rng(0).integers(10, size=(400, 250))).add_prefix("x")
    rules = rulegen.learn(labelled(frame, (frame.x249 > 4) & (frame.x130 < 7)), "y")
    assert {each.attribute for each in rules.training.importance} == {"x130", "x249"}
    assert rules.training.fit.accuracy == 1


def test_a_condition_that_only_hurts_goes_with_the_rule_that_patched_it():
    iris = load_iris(as_frame=True)
    frame = iris.data.assign(y=iris.target_names[iris.target])
    rules = rulegen.learn(frame, "y")
    deciders = rules.score(frame).y_rule
    assert deciders[frame.y == "setosa"].nunique() == 1
    assert deciders.value_counts().min() > 2
    assert rules.training.fit.accuracy > 0.95


@pytest.mark.parametrize("seed", range(12))
def test_no_rule_patches_a_coarse_threshold(seed):
    frame = customers(600, seed)
    frame["y"] = pd.qcut(frame.spend, 3, labels=["low", "middle", "high"]).astype(str)
    training = rulegen.learn(frame, "y").training
    assert (training.fit.accuracy, training.rules) == (1, 2)
    assert [each.attribute for each in training.importance] == ["spend"]


@pytest.mark.parametrize("counts", [(4, 6, 2, 188), (9, 11, 1, 19)])
@pytest.mark.parametrize("noise", [[], ["plan"]])
def test_ranking_separates_plain_rates_in_few_rows(counts, noise):
    cells = [("yes", "leave"), ("yes", "stay"), ("no", "leave"), ("no", "stay")]
    frame = pd.DataFrame(np.repeat(cells, counts, axis=0), columns=["complained", "y"])
    frame = frame.join(customers(len(frame))[noise])
    rules = rulegen.learn(frame, "y", rank=True, positive="leave")
    scores, complained = rules.score(frame).y_score, frame.complained == "yes"
    assert rules.training.conditions == 1
    assert scores[complained].min() > 0.3 > 0.1 > scores[~complained].max()


@pytest.mark.parametrize("seed", range(3))
def test_balance_does_not_chase_random_rows_of_a_rare_class(seed):
    frame = customers(2000, seed)
    frame["y"] = np.select([frame.age > 60, frame.plan < "c"], ["gold", "silver"], "basic")
    frame.loc[::100, "y"] = "fraud"
    training = rulegen.learn(frame, "y", balance=True).training
    assert training.rules <= 4
