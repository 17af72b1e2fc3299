"""Drift and stability beside plain pandas, and the gates on them."""

import json
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

import rulegen
from rulegen.metrics.stability.shift import Shift, largest_by_chance
from rulegen.tables.database.connection import Database
from tests.helpers import engines

database, engine = engines.database, engines.engine

TEXT = """
input amount: number
input refunds: number missing -1
input opened: date
input plan: basic, plus
input city: text
input online: boolean
decide fraud: yes, no
  large: if amount > 900 then yes
  odd: if refunds > 50 and opened > 2020-03-01 and city != "Bonn" and online then yes
  plain: if plan = basic then no
"""
RULES = rulegen.parse(TEXT)
COLUMNS = {"amount": "number", "refunds": "number", "opened": "date", "plan": "text"}
COLUMNS |= {"city": "text", "online": "boolean", "w": "number", "fraud": "text"}


def claims(rows, seed, shift=0.0):
    random = np.random.default_rng(seed)
    amount = random.lognormal(6 + shift, 0.7, rows).round(2)
    days = random.integers(0, 400, rows) + int(200 * shift)
    frame = pd.DataFrame(
        {
            "amount": amount,
            "refunds": random.integers(-1, 200, rows) * (random.random(rows) < 0.2 + shift) * 1.0,
            "opened": [date(2020, 1, 1) + timedelta(int(day)) for day in days],
            "plan": random.choice(
                ["basic", "Plus", "gold"], rows, p=[0.6 - shift, 0.35, 0.05 + shift]
            ),
            "city": [f"c{n}" for n in random.zipf(1.5 + shift, rows)],
            "online": random.random(rows) < 0.5 + shift,
            "w": random.choice([0, 0.1, 1, 2.5], rows),
            "fraud": np.where((amount > 900) & (random.random(rows) < 0.4), "yes", "no"),
        }
    ).astype(object)
    blank = (random.random(frame.shape) < 0.05 + shift / 4) & (frame.columns != "w")
    return frame.mask(blank, None)


BEFORE, NOW = claims(600, 0), claims(400, 1, shift=0.3)


def rule_of(frame):
    amount, refunds = frame.amount.astype(float), frame.refunds.astype(float)
    is_odd = (refunds > 50) & (pd.to_datetime(frame.opened) > "2020-03-01")
    is_odd &= frame.city.notna() & frame.online.eq(True)
    tests = [amount > 900, is_odd, frame.plan == "basic"]
    return pd.Series(np.select(tests, ["large", "odd", "plain"], "none"))


def bands_of(name, frame, weights):
    """Name each row's band, as the docs define them. `weights` are the baseline's."""
    cells, base = frame[name], BEFORE[name]
    if name == "plan":
        cells = cells.mask(cells == "gold", "unlisted")
    elif name == "city":
        is_common = (weights.groupby(base).sum() >= weights.sum() / 100) & (
            base.value_counts() >= 10
        )
        cells = cells.where(cells.isin(is_common.index[is_common]) | cells.isna(), "other")
    elif name != "online":
        cells, base = (
            c.map(date.toordinal, na_action="ignore") if name == "opened" else c.mask(c == -1)
            for c in (cells, base)
        )
        held = weights.groupby(base.astype(float)).sum()
        is_frequent = held > held.sum() / 10
        running = held[~is_frequent].cumsum() / held[~is_frequent].sum()
        cuts = {running.index[running.round(9) >= tenth / 10][0] for tenth in range(1, 10)}
        cuts |= {edge for value in held.index[is_frequent] for edge in (value - 1e-6, value)}
        cells = pd.cut(cells.astype(float), [-np.inf, *sorted(cuts), np.inf])
    return cells.astype(str).where(cells.notna(), "blank")


def compared(before, now, weights):
    """Give each group's share of both tables, their pooled shares, and 1/n + 1/m."""
    sums = [
        w.groupby(groups).sum() / w.sum() for groups, w in zip((before, now), weights, strict=True)
    ]
    shares = pd.concat(sums, axis=1, keys=["before", "now"]).fillna(0)
    shares = shares[shares.sum(axis=1) > 0]
    sizes = np.array([w.sum() ** 2 / (w**2).sum() for w in weights])
    return shares, shares @ sizes / sizes.sum(), (1 / sizes).sum()


def assert_as_in_pandas(found, weight):
    weights = [f.w.astype(float) if weight else pd.Series(1.0, f.index) for f in (BEFORE, NOW)]
    shares, pooled, noise = compared(rule_of(BEFORE), rule_of(NOW), weights)
    by_chance = np.minimum(pooled, np.sqrt(pooled * (1 - pooled) * noise / 2 / np.pi)).sum()
    assert found["drift"] == pytest.approx((shares.now - shares.before).abs().sum() / 2)
    assert found["drift_by_chance"] == pytest.approx(by_chance)
    assert found["no_rule"] == pytest.approx(shares.now["none"])
    by_outcome = shares.groupby({"large": "yes", "odd": "yes", "plain": "no", "none": "none"}).sum()
    for key, expected in (("rule", shares), ("outcome", by_outcome)):
        assert len(found[f"drift_by_{key}"]) == len(expected)
        for each in found[f"drift_by_{key}"]:
            pair = expected.loc[each[key] or "none"].tolist()
            assert [each["before"], each["now"]] == pytest.approx(pair)
    assert [each["input"] for each in found["by_input"]] == list(COLUMNS)[:6]
    for each in found["by_input"]:
        bands = (bands_of(each["input"], frame, weights[0]) for frame in (BEFORE, NOW))
        shares = compared(*bands, weights)[0]
        before, now = shares.before.clip(lower=1e-4), shares.now.clip(lower=1e-4)
        assert each["psi"] == pytest.approx(((now - before) * np.log(now / before)).sum()), each
        assert each["psi_by_chance"] == pytest.approx((len(shares) - 1) * noise)
        assert each["missing"] == pytest.approx(shares.now["blank"])


@pytest.mark.parametrize("weight", [None, "w"])
def test_the_figures_from_files_and_frames_are_those_of_pandas(cli, tmp_path, weight):
    rules, before, now = (tmp_path / name for name in ("a.rules", "before.csv", "now.csv"))
    RULES.save(rules)
    BEFORE.to_csv(before, index=False)
    NOW.to_csv(now, index=False)
    flags = ["--baseline", before, "--json", *(["--weight", weight] if weight else [])]
    assert_as_in_pandas(json.loads(cli("measure", rules, now, *flags).out), weight)
    assert_as_in_pandas(RULES.measure(NOW, baseline=BEFORE, weight=weight).to_dict(), weight)


def test_the_figures_from_a_database_are_those_of_pandas(database, monkeypatch):
    database.load("earlier", COLUMNS, BEFORE.to_numpy().tolist())
    database.load("later", COLUMNS, NOW.to_numpy().tolist())
    url = engines.url_of(database)
    assert_as_in_pandas(RULES.measure("later", db=url, baseline=BEFORE).to_dict(), None)
    monkeypatch.setattr("rulegen.metrics.rows.Rows.read", None)
    sizes, rows = [], Database.rows
    monkeypatch.setattr(Database, "rows", lambda *a: sizes.append(len(found := rows(*a))) or found)
    found = RULES.measure("later", db=url, baseline="earlier", weight="w")
    assert_as_in_pandas(found.to_dict(), "w")
    assert 0 < max(sizes) < 40


def test_the_evidence_drifts_as_its_table_would_as_a_baseline():
    labelled = BEFORE.fillna({"fraud": "no"})
    rules = RULES.measure(labelled, weight="w").updated
    assert rules.measure(labelled).metrics.drift == pytest.approx(0, abs=1e-9)
    few_labels = NOW.assign(fraud=["no"] * 3 + [None] * 397)
    drift = RULES.measure(NOW, baseline=BEFORE, weight="w").metrics.drift
    assert rules.measure(few_labels).metrics.drift == pytest.approx(drift)
    assert "this counts all 400 rows" in str(rules.measure(few_labels))


def test_cases_that_now_fit_no_rule_are_drift():
    rules = rulegen.parse(
        "input k: a, b\ndecide y: p, q\nif k = a then p [50 of 50]\nif k = b then q [50 of 50]"
    )
    result = rules.measure(pd.DataFrame({"k": ["a", "b", "c", "c", None] * 20}), fail_drift=0.5)
    assert (result.metrics.drift, result.metrics.no_rule, result.ok) == (
        pytest.approx(0.6),
        0.6,
        False,
    )


LARGE = claims(4000, 2).fillna({"fraud": "no"})
COUNTED = RULES.measure(LARGE).updated


@pytest.mark.parametrize("baseline", [None, LARGE], ids=["evidence", "baseline"])
@pytest.mark.parametrize("rows", [200, 4000])
def test_a_feed_divided_by_100_fails_though_its_accuracy_rises(baseline, rows):
    feed = LARGE[:rows].assign(amount=LARGE.amount.astype(float) / 100)
    result = COUNTED.measure(feed, baseline=baseline, fail_drift="5%")
    assert result.accuracy > COUNTED.measure(LARGE[:rows]).accuracy
    assert not result.ok
    assert result.to_dict()["drift_by_rule"][0]["moved"]


@pytest.mark.parametrize("policy", ["y: number", "sum y: number"])
@pytest.mark.parametrize(("test", "share"), [("> 960", 0.04), ("> 995", 0.005), ("< 0.6", 0)])
def test_a_small_rule_that_stops_or_starts_firing_fails(policy, test, share, caplog):
    before = pd.DataFrame({"x": np.arange(20_000) % 1000 + 1, "y": 0})
    text = f"input x: number\ndecide {policy}\nmain: if x {test} then 1\nelse 0"
    rules = rulegen.parse(text).measure(before).updated
    result = rules.measure(before.assign(x=before.x / 100), fail_drift=0.1)
    (gate,) = result.to_dict()["gates"]
    assert result.metrics.drift < 0.1
    assert (gate["figure"], gate["rule"], gate["value"], result.ok) == (
        "rule_share",
        "main",
        1,
        False,
    )
    assert f"the rule `main` of `y` went from {share:.1%} to" in caplog.text
    page = rules.report(before.assign(x=before.x / 100))
    assert ("<b>main</b> has stopped firing" in page) == (share > 0)
    for seed, rows in enumerate([30, 100, 500, 5000] * 2):
        assert rules.measure(before.sample(rows, random_state=seed), fail_drift=0.1).ok


def test_an_else_that_its_own_rows_never_reached_may_grow():
    rules = rulegen.parse(
        "input x: number\ndecide y: a, b\nif x < 97 then a [5000 of 5000]\nelse b"
    )
    assert rules.measure(pd.DataFrame({"x": np.arange(5000) % 100}), fail_drift=0.1).ok


def test_the_unit_of_a_column_that_is_mostly_0_is_watched_too():
    feed = LARGE.assign(refunds=LARGE.refunds.astype(float).clip(lower=0) / 100)
    (gate,) = COUNTED.measure(feed, baseline=LARGE, fail_drift=0.25).gates
    assert (gate.ok, gate.input) == (False, "refunds")
    assert COUNTED.measure(feed, baseline=LARGE, fail_drift=0.25, may_shift="Refunds").ok


@pytest.mark.parametrize(
    ("baseline", "weight"), [(None, None), (LARGE, None), (LARGE, "w")], ids="abc"
)
def test_20_random_samples_pass(baseline, weight):
    for seed, rows in enumerate([10, 30, 100, 300, 2000] * 4):
        sample = LARGE.sample(rows, random_state=seed)
        assert COUNTED.measure(sample, baseline=baseline, weight=weight, fail_drift=0.05).ok


def test_a_pass_for_want_of_rows_is_noted(caplog):
    assert COUNTED.measure(LARGE[:8], baseline=LARGE, fail_drift=0.1).ok
    assert "chance could explain it" in caplog.text


@pytest.mark.parametrize(("groups", "rows"), [(2, 20), (10, 50), (10, 5000), (400, 400)])
def test_the_test_and_the_drift_by_chance_agree_with_simulation(groups, rows):
    random = np.random.default_rng(0)
    shares = random.dirichlet(np.full(groups, 2))
    draws = random.multinomial(rows, shares, (300, 2)) / rows
    shifts = [Shift(*pair, rows, rows) for pair in draws.tolist()]
    assert np.mean([shift.p_value < 0.05 for shift in shifts]) < 0.08
    by_chance = np.mean([shift.distance_by_chance for shift in shifts])
    assert by_chance == pytest.approx(np.mean([shift.distance for shift in shifts]), rel=0.15)


def test_the_largest_change_by_chance_agrees_with_simulation():
    shares = np.linspace(0.05, 0.5, 20)
    before, now = np.random.default_rng(0).binomial(500, shares, (2, 2000, 20)) / 500
    shifts = [Shift((), (), 500, 500).of_share(share, share) for share in shares]
    assert largest_by_chance(shifts) == pytest.approx(abs(now - before).max(1).mean(), rel=0.03)


def test_rows_that_have_become_invalid_fail_the_gate():
    rules = rulegen.parse("input x: whole number\ndecide y: a, b\nif x < 5 then a [90 of 100]")
    (gate,) = rules.measure(pd.DataFrame({"x": [1, 0.02] * 50}), fail_drift=0.1).gates
    assert (gate.gate.figure, gate.value, gate.ok) == ("invalid", 0.5, False)


def test_a_decision_without_labels_is_watched_beside_one_with_them():
    rules = rulegen.parse(TEXT + "input z: number\ndecide band: a, b\nif z > 1 then a else b")
    result = rules.measure(BEFORE.assign(z=0), baseline=BEFORE.assign(z=2), fail_drift=0.1)
    assert list(result.failures) == ["band"]


def test_a_table_is_compared_with_its_own_past():
    both = pd.concat([BEFORE.assign(year=1), NOW.assign(year=2)])
    found = RULES.measure(both, where="year = 2", baseline=both, baseline_where="year = 1")
    assert_as_in_pandas(found.to_dict(), None)


def test_each_rule_of_a_sum_drifts_alone():
    rules = rulegen.parse("input x: number\ndecide sum s: number\nalways 1\nif x > 0 then 2")
    before, now = (pd.DataFrame({"x": [1] * n + [0] * (200 - n)}) for n in (100, 20))
    found = rules.measure(now, baseline=before).to_dict()
    assert found["drift"] == pytest.approx(0.4)
    assert [each["moved"] for each in found["drift_by_rule"]] == [False, True]
