import numpy as np
import pandas as pd
import pytest

import rulegen

POLICY = """\
# A policy by hand.
input debt: number  # in thousands

decide action: approve, decline
    high: if debt > 80 or debt < 0 then decline  # the old rule
    else approve
"""


def cases(seed=0, rows=4000):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": np.arange(rows),
            "debt": random.integers(0, 100, rows),
            "age": random.integers(18, 80, rows),
            "region": random.choice(["north", "south", "east", "west"], rows),
            "income": np.where(random.random(rows) < 0.1, np.nan, random.lognormal(3, 1, rows)),
            "w": random.integers(1, 9, rows),
        }
    )
    is_risky = np.where(frame.debt > 80, frame.region != "west", frame.age < 25)
    is_bad = random.random(rows) < np.where(is_risky, 0.8, 0.05)
    cost = 100 + 50 * (frame.debt > 80) + 30 * (frame.region == "east") + random.normal(0, 9, rows)
    return frame.assign(y=np.where(is_bad, "bad", "good"), cost=cost)


@pytest.fixture(scope="module")
def frame():
    return cases()


def labelled(rules="high: if debt > 80 then bad\nelse good", inputs=""):
    return rulegen.parse(f"input debt: number\n{inputs}decide y: bad, good\n{rules}\n")


def everything_added(found):
    return "\n".join(each.added for each in found.suggestions)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_condition_is_a_minimal_edit(frame, line_end):
    rules = rulegen.parse(POLICY.replace("\n", line_end))
    best = rules.suggest(frame, rule="high", event="y = bad").suggestions[0]
    listed = ", ".join(frame.region.unique())
    expected = POLICY.replace("thousands\n", f"thousands\ninput region: {listed}\n").replace(
        "debt > 80 or debt < 0", "(debt > 80 or debt < 0) and region != west"
    )
    assert (best.added, best.text) == ("and region != west", expected.replace("\n", line_end))
    is_bad, before = frame.y == "bad", frame.debt > 80
    after = before & (frame.region != "west")
    assert best.before[:3] == pytest.approx((before.sum(), *[is_bad[before].mean()] * 2))
    assert best.after[:3] == pytest.approx((after.sum(), *[is_bad[after].mean()] * 2))
    assert best.after.figures["recall"] == pytest.approx(after[is_bad].mean())


def test_a_next_rule_gives_the_outcome_that_expects_the_event(frame):
    best = rulegen.parse(POLICY).suggest(frame, event="y = bad").suggestions[0]
    assert (best.rule, best.headline) == ("r1", "recall")
    assert best.text == POLICY.replace("thousands\n", "thousands\ninput age: number\n").replace(
        "    else", "    r1: if age <= 24 then decline\n    else"
    )
    # The rules show that `decline` is for fewer of this event.
    turned = rulegen.parse(POLICY).suggest(frame, event="y = good").suggestions[0]
    assert turned.added == best.added


def test_effects_are_weighted_and_on_the_rows_set_aside(frame):
    found = labelled().suggest(frame, holdout="id >= 3000", weight="w", ignore="cost")
    best, aside = found.suggestions[0], frame[frame.id >= 3000]
    assert found.is_held_out and best.added == "r1: if age <= 24 then bad"
    is_bad, is_new = aside.y == "bad", (aside.debt <= 80) & (aside.age <= 24)
    assert best.after.cases == aside.w[is_new].sum()
    assert best.after.rate == pytest.approx(np.average(is_bad[is_new], weights=aside.w[is_new]))
    for effect, flagged in (
        (best.before, aside.debt > 80),
        (best.after, is_new | (aside.debt > 80)),
    ):
        assert effect.headline == pytest.approx(np.average(flagged == is_bad, weights=aside.w))


def test_the_recorded_holdout_is_not_learned_from(frame):
    data = frame.drop(columns="cost")
    rules = rulegen.learn(data, "y", holdout="id >= 2000", method="tree", max_rules=1)
    changed = data.assign(y=data.y.where(data.id < 2000, np.where(data.w > 6, "bad", "good")))
    found, again = (rules.suggest(each) for each in (data, changed))
    assert found.is_held_out and found.suggestions
    assert everything_added(found) == everything_added(again)
    measured = rulegen.parse(found.suggestions[0].text).measure(data, holdout="id >= 2000")
    assert found.suggestions[0].after.headline == measured.accuracy


@pytest.mark.parametrize("seed", range(4))
def test_noise_gives_no_suggestion(seed):
    data, random = cases(seed, 1500), np.random.default_rng(seed + 9)
    data["y"] = np.where(random.random(len(data)) < [0.5, 0.2, 0.02, 0.1][seed], "bad", "good")
    data["cost"] = random.lognormal(0, 2, len(data))
    data = pd.concat([data.drop(columns="id")] * (5 if seed == 3 else 1))
    amounts = rulegen.parse("decide cost: number\nelse 7")
    for found in (
        labelled().suggest(data, rule="high"),
        labelled().suggest(data, weight="w"),
        rulegen.parse(POLICY).suggest(data, event="y = bad"),
        amounts.suggest(data),
    ):
        assert not found.suggestions and "chance" in found.reason


def test_what_happened_is_never_tested(frame):
    is_bad = frame.y == "bad"
    noisy = is_bad + (frame.id % 3 == 0)
    data = frame.assign(lost=noisy * 5, count=1 + noisy, closed=np.where(is_bad, "yes", None))
    rules = rulegen.parse(
        POLICY.replace("\ndecide", "input lost: number\nlet twice = 2 * lost\ndecide")
    )
    found = rules.suggest(data, event="y = bad", amount="lost + 1", weight="count", limit=9)
    assert found.suggestions[0].added == "r1: if age <= 24 then decline"
    for name in ("lost", "twice", "count", "closed", " y "):
        assert name not in everything_added(found)
    assert "age" not in everything_added(
        rules.suggest(frame.assign(lost=0), event="y = bad", by="age")
    )


def test_a_column_that_learning_left_out_stays_out(frame):
    options = {"method": "tree", "max_rules": 1}
    free = rulegen.learn(frame, "y", ignore="cost", **options)
    assert "region" in everything_added(free.suggest(frame))
    protected = rulegen.learn(frame, "y", ignore="cost", protected="region", **options)
    added = everything_added(protected.suggest(frame))
    assert "debt" in added and "region" not in added and "cost" not in added


def test_copies_of_a_case_count_once(frame):
    rules = labelled('if region = "east" then bad\nelse good', "input region: text\n")
    few = frame[:700]
    once = rules.suggest(few, ignore="cost").suggestions[0]
    again = rules.suggest(pd.concat([few.drop(columns="id")] * 3), ignore="cost").suggestions[0]
    assert (again.added, again.after.cases) == (once.added, 3 * once.after.cases)


def test_a_direction_is_kept_and_another_broken_test_is_flagged(frame):
    rules = "if debt > 80 then bad\nelse good\ntest "
    found = labelled(f"{rules}y rises with age", "input age: number\n").suggest(
        frame, ignore="cost"
    )
    assert not found.suggestions and "y rises with age" in found.reason
    best = labelled(f"{rules}5, 20 → good", "input age: number\n").suggest(frame).suggestions[0]
    assert best.warning == "It would break `test 5, 20 → good`."


def test_tests_and_the_version_stay_true_when_an_input_is_added(frame):
    data = frame.assign(age=pd.Timestamp("2020-01-01 10:30") + pd.to_timedelta(frame.age, "D"))
    text = f"version 1\n{labelled()}test 90 → bad  # high\n"
    best = rulegen.parse(text).suggest(data, ignore="cost").suggestions[0]
    assert best.text.startswith("version 2\n") and best.warning is None
    assert best.text.endswith("test debt = 90 → bad  # high\n")


def test_a_value_that_is_not_listed_is_added_to_the_list(frame):
    rules = labelled(inputs="input region: north, south, east\n")
    best = rules.suggest(frame, rule="high", ignore="cost").suggestions[0]
    assert "input region: north, south, east, west\n" in best.text


def test_a_tighter_bound_replaces_the_old_one(frame):
    best = labelled("if 50 > age then bad\nelse good", "input age: number\n").suggest(frame, rule=1)
    assert "\nif age <= 24 then bad\n" in best.suggestions[0].text


def test_an_empty_decision_gets_an_else_and_distinct_rules(frame):
    found = rulegen.parse("decide y: bad, good").suggest(frame, ignore="cost")
    assert len(found.suggestions) > 1
    taken = []
    for each in found.suggestions:
        assert each.text.endswith("then bad\n  else good")
        taken.append(rulegen.parse(each.text).score(frame).y_rule == "r1")
    assert (taken[0] & taken[1]).sum() <= (taken[0] | taken[1]).sum() / 2


def test_several_classes_and_outputs(frame):
    data = frame.assign(y=np.select([frame.debt > 80, frame.region == "east"], ["a", "b"], "c"))
    rules = "if debt > 80 then a, 1\nif debt < 0 then b, 2\nelse c, 3"
    text = f"input debt: number\ndecide y: a, b, c and fee: number\n{rules}"
    (only,) = rulegen.parse(text).suggest(data).suggestions
    assert (only.added, only.measure) == ("r1: if region = east then b, 2", "y = b")
    assert only.after.headline == only.after.rate == 1


@pytest.mark.parametrize(
    ("decision", "amount"),
    [
        ("cost: number\nif debt > 80 then 157\nelse 107", 130),
        ("sum cost: number\nalways 100\nif debt > 80 then 50", 30),
    ],
)
def test_an_amount_gets_a_segment_or_a_term(frame, decision, amount):
    best = rulegen.parse(f"input debt: number\ndecide {decision}").suggest(frame).suggestions[0]
    condition, _, given = best.added.partition(" then ")
    assert (condition, float(given)) == ("r1: if region = east", pytest.approx(amount, abs=1))
    assert best.headline == "R²" and best.after.headline > best.before.headline


def test_a_scorecard_gets_points(frame):
    card = "decide sum y_points: number\nalways 50\nif debt > 80 then -20\n"
    rules = labelled("if y_points < 40 then bad\nelse good", card)
    found = rules.suggest(frame, ignore="cost")
    best = found.suggestions[0]
    assert found.decision == "y_points" and best.headline == "AUC"
    assert "age <= 24" in best.added and -40 <= int(best.added.split()[-1]) <= -15
    measured = rulegen.parse(best.text).measure(frame, decision="y_points", label="y")
    assert best.after.headline == measured.auc > best.before.headline


def test_a_loss_of_accuracy_is_offered_only_with_a_warning(frame):
    is_bad = np.random.default_rng(5).random(len(frame)) < np.where(frame.age < 30, 0.3, 0.03)
    data = frame.assign(y=np.where(is_bad, "bad", "good"))
    best = labelled("else good").suggest(data).suggestions[0]
    assert best.after.headline < best.before.headline and "gives up some accuracy" in best.warning


@pytest.mark.parametrize(
    ("decision", "options", "words"),
    [
        ("all flags: old\nif debt > 80 then old", {"event": "y = bad"}, "only you can name"),
        ("max fee: number\nif debt > 80 then 1", {"event": "y = bad"}, "compete"),
        ("fee: number\nelse 1", {}, "no labels"),
        ("fee: number\nelse 1", {"event": "y = bad"}, "no other outcome"),
        ("y: bad, good\nif debt > 999 then bad", {"rule": 1}, "no cases"),
        ("y: bad, good\nif debt > 80 then bad\nelse bad", {"rule": 1}, "same outcome"),
    ],
)
def test_a_sentence_says_why_there_is_none(frame, decision, options, words):
    found = rulegen.parse(f"input debt: number\ndecide {decision}").suggest(frame, **options)
    assert not found.suggestions and words in found.reason


def test_a_flag_of_an_all_is_sharpened(frame):
    rules = rulegen.parse("input debt: number\ndecide all flags: high\nif debt > 80 then high")
    assert (
        rules.suggest(frame, rule=1, event="y = bad").suggestions[0].added == "and region != west"
    )
