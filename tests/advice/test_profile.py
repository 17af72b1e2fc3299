import numpy as np
import pandas as pd
import pytest

import rulegen
from rulegen import RulegenError

INPUTS = """\
input x: number
input k: number
input price: number
input day: date
input at: date time
"""


@pytest.fixture(scope="module")
def frame():
    random, rows = np.random.default_rng(0), 2000
    start = pd.Timestamp("2020-01-01")
    frame = pd.DataFrame(
        {
            "x": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows).round(2)),
            "k": random.integers(0, 8, rows),
            "price": random.lognormal(5, 2, rows).round(1) * (random.random(rows) < 0.6),
            "day": start + pd.to_timedelta(random.integers(0, 1500, rows), "D"),
            "at": start + pd.to_timedelta(random.integers(0, 9_000_000, rows), "s"),
            "w": random.integers(1, 5, rows),
        }
    )
    return frame.assign(y=np.where(random.random(rows) < 0.1 + frame.k / 20, "bad", "good"))


@pytest.fixture(scope="module")
def loans(examples):
    return rulegen.load(examples / "loans.rules"), pd.read_csv(examples / "loans.csv")


def policy(condition, lets=""):
    rules = f"first: if k = 7 then good\nown: if {condition} then bad\nelse good\n"
    return rulegen.parse(f"{INPUTS}{lets}\ndecide y: bad, good\n{rules}")


@pytest.mark.parametrize("options", [{}, {"holdout": 0.2}, {"where": "Age > 30", "weight": "Time"}])
def test_each_rule_has_the_figures_that_measure_gives(loans, options):
    rules, data = loans
    measured = rules.measure(data, **options).metrics
    for rule, totals in zip(measured.decision.rule_ids, measured.breakdown.by_rule, strict=True):
        found = rules.profile(data, rule=rule, **options)
        assert found.measure == "Status = bad"
        assert (found.rows, found.cases, found.events, found.rate) == (
            totals.rows,
            totals.cases,
            totals.events,
            totals.event_rate,
        )


def test_the_first_rows_come_with_their_numbers_and_the_tested_columns_first(loans):
    rules, data = loans
    found = rules.profile(data, rule="R2", where="Age > 30", limit=5)
    expected = data[(rules.score(data).Status_rule == "r2") & (data.Age > 30)].head(5)
    assert found.row_numbers == tuple(expected.index + 1)
    assert found.first_rows.columns[:3] == ["Records", "Seniority", "Status"]
    assert found.first_rows["Price"].to_list() == expected.Price.tolist()


def test_bands_count_the_rows_that_reach_the_rule_and_meet_the_rest_of_it(frame):
    threshold, _ = policy("x > 0.5 and k >= 2").profile(frame, rule="own", weight="w").thresholds
    rows = frame[(frame.k >= 2) & (frame.k != 7)]
    bands = pd.cut(rows.x, [-np.inf, *map(float, threshold.edges), np.inf])
    cases = rows.w.groupby(bands, observed=False).sum()
    events = (rows.w * (rows.y == "bad")).groupby(bands, observed=False).sum()
    assert (threshold.attribute, threshold.operator, threshold.value) == ("x", ">", 0.5)
    assert 20 <= len(threshold.bands) <= 40
    assert [(b.cases, b.events) for b in threshold.bands] == list(zip(cases, events, strict=True))
    assert [b.rate for b in threshold.bands] == pytest.approx((events / cases).tolist())
    assert (threshold.blank.cases, threshold.blank.is_taken) == (rows.w[rows.x.isna()].sum(), False)


@pytest.mark.parametrize(
    ("condition", "lets", "count"),
    [
        ("x between -1 and-0.5", "", 2),
        ("not (-0.25 >= x) and 3 > k", "", 2),
        ("(x < 0 or x is missing) and price > 0", "", 2),
        ("price / k >= 100 or not k <= 4.5", "", 2),
        ("x * 3 <= 0.3", "", 1),
        ("is_old and k < most", "let most = 3\nlet is_old = day <= 2022-03-05", 2),
        ("at > 2020-02-01 10:00 and at <= 2020-03-20 and day >= 2021-01-17", "", 3),
        ("coalesce(x > 99, false)", "", 1),
    ],
)
def test_moving_a_threshold_moves_just_the_bands_that_it_passes(frame, condition, lets, count):
    rules = policy(condition, lets)
    found = rules.profile(frame, rule="own")
    assert len(found.thresholds) == count
    for threshold in found.thresholds:
        start, end = threshold.span
        own, bands = threshold.position, threshold.bands
        assert threshold.moved_to(threshold.edges[own]) == rules.text
        for at in {0, len(bands) // 2, len(bands) - 2} - {own, len(bands) - 1}:
            text = threshold.moved_to(threshold.edges[at])
            assert text.startswith(rules.text[:start]) and text.endswith(rules.text[end:])
            passed = bands[min(at, own) + 1 : max(at, own) + 1]
            change = sum(-band.cases if band.is_taken else band.cases for band in passed)
            fired = rulegen.parse(text).score(frame).y_rule
            assert change and (fired == "own").sum() == found.cases + change


def test_few_whole_numbers_have_a_band_each(frame):
    (threshold,) = policy("k < 3").profile(frame, rule="own").thresholds
    assert [band.text for band in threshold.bands] == ["under 1", *"12345", "from 6"]
    assert threshold.edges == tuple("123456")


def test_blanks_that_a_rule_takes_are_shown_as_taken(frame):
    (threshold,) = policy("x < 0 or x is missing").profile(frame, rule="own").thresholds
    assert threshold.blank.is_taken
    assert threshold.blank.cases == (frame.x.isna() & (frame.k != 7)).sum()


def test_a_typed_value_is_checked(frame):
    (threshold,) = policy("k < 3").profile(frame, rule="own").thresholds
    assert "if k < -2.5 then" in threshold.moved_to(-2.5)
    for typed in ("k", "1 then good", "2020-01-01", "1 + 1", ""):
        with pytest.raises(RulegenError):
            threshold.moved_to(typed)


@pytest.mark.parametrize(
    ("bands", "moved"),
    [
        (("k <= 2", "k > 2 and k <= 5", "k > 5"), ("k <= 4", "k > 4 and k <= 5", "k > 5")),
        (("k <= 2", "k between 3 and 6", "k >= 7"), ("k <= 4", "k between 5 and 6", "k >= 7")),
    ],
)
def test_a_scorecard_moves_both_sides_of_an_edge_and_is_judged_by_its_classes(frame, bands, moved):
    def card(bands):
        rules = "".join(f"if {band} then {at}\n" for at, band in enumerate(bands))
        return f"{INPUTS}decide sum points: number\n{rules}decide y: bad, good\n" + (
            "if points > 1 then bad\nelse good"
        )

    found = rulegen.parse(card(bands)).profile(frame, rule=1, decision="points")
    assert (found.measure, found.rate) == ("y = bad", (frame.y[frame.k <= 2] == "bad").mean())
    assert found.thresholds[0].moved_to("4") == card(moved)
    assert float(found.thresholds[0].edges[-1]) <= 5


def test_a_rule_of_a_max_is_reached_where_it_would_win(frame):
    rules = rulegen.parse(f"{INPUTS}decide max fee: number\nif x > 0 then 1\nif k > 5 then 2")
    found = rules.profile(frame, rule=1, amount="price")
    rows = frame[frame.k <= 5]
    assert (found.is_mean, found.events) == (True, None)
    assert found.rate == pytest.approx(rows.price[rows.x > 0].mean())
    assert sum(band.cases for band in found.thresholds[0].bands) == rows.x.count()
    rest = rules.profile(frame, rule="else")
    assert (rest.cases, rest.measure, rest.rate) == ((~(rows.x > 0)).sum(), None, None)


def test_rows_without_a_label_count_only_where_measure_counts_them(frame):
    data = frame.assign(y=frame.y.where(frame.w > 1))
    rules = policy("k < 3")
    assert rules.profile(data, rule="own").cases == ((data.k < 3) & data.y.notna()).sum()
    assert rules.profile(data, rule="own", event="price > 9").cases == (data.k < 3).sum()


def test_among_several_classes_the_rate_is_of_the_rules_own(examples):
    rules, data = rulegen.load(examples / "lenses.rules"), examples / "lenses.csv"
    for each in rules.measure(data).metrics.by_rule:
        assert rules.profile(data, rule=each.rule).rate == each.precision


def test_an_unknown_rule_is_refused(frame):
    with pytest.raises(RulegenError, match="no rule `owm`"):
        policy("k < 3").profile(frame, rule="owm")
