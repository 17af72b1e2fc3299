import json
import random
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

import rulegen
from rulegen import RulegenError
from rulegen.language.printer import print_book
from rulegen.model.book import RuleBook
from tests.helpers import engines, loans
from tests.helpers.loans import ASKED, POLICY, check, decided
from tests.helpers.random_rules import random_cases, random_file

source, database = loans.source, engines.database
RULES = rulegen.parse(POLICY)
RANKED = rulegen.parse("""
input rate: number
decide status: bad, good
  cheap: if rate < 10 then good [95 of 100]
  dear: if rate > 20 then bad [60 of 100]
  else good [80 of 100]
""")


def said(caplog, kind):
    return [record.note.message for record in caplog.records if record.note.kind == kind]


def test_a_policy_has_the_figures_that_pandas_gives(source):
    found = RULES.measure(**source, **ASKED, by="region", overlap=True, decision="action").to_dict()
    t, seen = decided(), []
    check(found, t, t)
    assert [each["outcome"] for each in found["by_outcome"]] == ["decline", "refer", "accept"]
    for each in found["by_outcome"]:
        check(each, t[t.action == each["outcome"]], t)
    for each in found["by_rule"]:
        seen.append(each["rule"])
        check(each, t[t.rule == each["rule"]], t)
        check(each, t[t.rule.isin(seen)], t, "running_")
        assert each["lift"] == each["event_lift"]
    assert seen == ["low", "poor", "mid", "else"]

    only = t.low.astype(int) + t.poor + t.mid == 1
    lost = {"low": t.low & ~t.poor, "poor": t.poor & ~t.low, "mid": t.rule == "mid"}
    for each in found["by_rule"][:-1]:
        meets = t[each["rule"]]
        for key, rows in {"alone": meets, "only": meets & only, "lost": lost[each["rule"]]}.items():
            assert each[key] == pytest.approx(t.w[rows].sum())
            check(each, t[rows], t, f"{key}_")
    assert found["by_rule"][-1]["alone"] is None

    by_rule = t.groupby("rule")[["profit", "w"]].sum()
    running = by_rule.profit[(by_rule.profit / by_rule.w).sort_values().index[::-1]].cumsum()
    best = seen[::-1][: running.argmax() + 1]
    assert found["best_cut"]["rules"] == best
    assert found["best_cut"]["profit"] == pytest.approx(running.max())
    assert found["best_cut"]["cases"] == pytest.approx(t.w[t.rule.isin(best)].sum())

    accepted = (t.w * (t.action == "accept")).groupby(t.group).sum() / t.w.groupby(t.group).sum()
    assert [each["group"] for each in found["by_group"]] == ["east", "North", "sud", "süd", None]
    assert found["favourable"] == "accept"
    assert found["impact_ratio"] == pytest.approx(accepted.min() / accepted.max())
    for each in found["by_group"]:
        own = t[t.group.fillna("") == (each["group"] or "")]
        check(each, own, t)
        for outcome in each["by_outcome"]:
            check(outcome, own[own.action == outcome["outcome"]], own)
        bad, good, is_accepted = own[own.bad], own[own.good], own.action == "accept"
        expected = (
            np.average(is_accepted, weights=own.w) / accepted.max(),
            np.average(good.action != "accept", weights=good.w),
            np.average(bad.action == "accept", weights=bad.w),
        )
        keys = ("impact_ratio", "false_positive_rate", "false_negative_rate")
        assert tuple(map(each.get, keys)) == pytest.approx(expected)


def test_points_have_the_figures_that_pandas_gives(source, caplog):
    found = RULES.measure(**source, **ASKED, by="issued", overlap=True, decision="points").to_dict()
    t = decided()
    known = t[t.bad | t.good]
    auc = roc_auc_score(known.bad, -known.points, sample_weight=known.w)
    passed, caught, _ = roc_curve(known.bad, -known.points, sample_weight=known.w)
    figures = found["auc"], found["gini"], found["ks"], found["lowest_first"]
    assert figures == pytest.approx((auc, 2 * auc - 1, np.abs(caught - passed).max(), True))
    assert 5 < len(found["by_band"]) <= 10
    for band in found["by_band"]:
        check(band, t[t.points.between(band["low"], band["high"])], t)
        check(band, t[t.points <= band["high"]], t, "running_")
    assert found["by_band"][-1]["running_share"] == pytest.approx(1)
    running = t.groupby("points").profit.sum()[::-1].cumsum()
    cut = found["best_cut"]
    assert (cut["threshold"], cut["profit"]) == pytest.approx((running.idxmax(), running.max()))
    for each in found["by_rule"]:
        check(each, t[t[each["rule"]]], t)
    assert found["by_rule"][3]["only"] == pytest.approx(t.w[t.rich & ~t.scaled].sum())

    months = pd.to_datetime(t.issued).dt.strftime("%Y-%m")
    assert [each["group"] for each in found["by_group"]] == ["2023-11", "2023-12", "2024-01", None]
    for each in found["by_group"][:-1]:
        own = t[months == each["group"]]
        check(each, own, t)
        assert each["mean"] == pytest.approx(np.average(own.points, weights=own.w))
    unknown, no_size = t.w[t.status.isna()].sum(), t.w[t["Loan Size"].isna()].sum()
    assert f"unknown for {unknown:g} cases" in said(caplog, "blank events")[0]
    assert f"blank for {no_size:g} cases" in said(caplog, "blank amounts")[0]


def test_a_number_that_differs_in_nearly_every_row_is_ranked_exactly():
    rng = np.random.default_rng(0)
    x = rng.normal(size=5000).round(3)
    frame = pd.DataFrame({"x": x, "y": rng.random(5000) < 0.2 + 0.1 * (x > 0)})
    frame.loc[:99, "x"] = np.nan
    rules = rulegen.parse("input x: number\ndecide d: number\n  else x\n")
    found, ranks = rules.measure(frame, event="y").to_dict(), frame.x.fillna(-9)
    passed, caught, _ = roc_curve(frame.y, ranks)
    expected = roc_auc_score(frame.y, ranks), np.abs(caught - passed).max()
    assert (found["auc"], found["ks"]) == pytest.approx(expected, abs=1e-12)
    assert [band["cases"] for band in found["by_band"]] == pytest.approx([490] * 10 + [100], abs=5)


def test_with_two_classes_the_first_is_the_event_and_every_row_counts(source):
    options = {key: value for key, value in ASKED.items() if key != "event"}
    found = RANKED.measure(**source, **options, by="region", favourable="GOOD").to_dict()
    t = decided()
    t["rule"] = np.select([t.rate < 10, t.rate > 20], ["cheap", "dear"], "else")
    check(found, t, t)
    for each in found["by_rule"]:
        own = t[t.rule == each["rule"]]
        check(each, own, t)
        rate = each["event_rate"]
        assert each["precision"] == pytest.approx(rate if each["rule"] == "dear" else 1 - rate)
    assert [each["rule"] for each in found["by_score"]] == ["cheap", "else", "dear"]
    east = t[(t.group == "east") & t.status.notna()]
    is_right = east.bad == (east.rule == "dear")
    expected = [np.average(is_right[r], weights=east.w[r]) for r in (east.w >= 0, east.good)]
    first = found["by_group"][0]
    assert [first["accuracy"], 1 - first["false_positive_rate"]] == pytest.approx(expected)


def test_each_outcome_of_an_all_has_its_cases(source):
    rules = rulegen.parse(
        "input rate: number\ninput income: number\ndecide all flags: dear, poor\n"
        "  if rate > 12 then dear\n  if rate > 20 then dear\n  if income < 25 then poor\n"
    )
    found, t = rules.measure(**source, **ASKED).to_dict(), decided()
    rows = {"dear": t.dear, "poor": t.poor, None: ~t.dear & ~t.poor}
    assert [each["outcome"] for each in found["by_outcome"]] == list(rows)
    for each in found["by_outcome"]:
        check(each, t[rows[each["outcome"]]], t)


def test_a_rule_with_many_bad_loans_reads_so_first():
    lines = str(RANKED.measure(loans.loans())).split("\n")
    t = decided()
    known = t[t.status.notna()]
    rate = known.bad[known.rate > 20].mean()
    assert lines[2].split()[:4] == ["rate", "of", "bad", f"{known.bad.mean():.1%}"]
    first = lines[next(at for at, line in enumerate(lines) if line.startswith("by score")) + 1]
    assert first.startswith("dear")
    assert {f"{rate:.1%}", f"{rate / known.bad.mean():.2f}"} < set(first.split())


def test_learning_leads_with_the_rate_of_the_rarer_class():
    known = loans.loans().dropna(subset="status")[["rate", "status"]]
    lines = rulegen.learn(known, "status", rank=True).summary().split("\n")
    assert lines[2].split()[:3] == ["rate", "of", "bad"]
    assert lines[3].split()[1] == f"{(known.status == 'bad').mean():.1%}"


def test_a_few_cases_look_less_sure_than_many_and_a_weight_makes_none_surer():
    def interval(copies, weight):
        frame = pl.DataFrame({"rate": 1, "y": [1, 1, 1, 0] * copies, "w": weight})
        found = RANKED.measure(frame, event="y = 1", weight="w").to_dict()
        return found["event_rate_low"], found["event_rate_high"]

    assert interval(1, 1) == interval(1, 100) == pytest.approx((0.3006, 0.9544), abs=1e-4)
    assert interval(100, 1) == pytest.approx((0.7053, 0.7899), abs=1e-4)


@pytest.mark.parametrize("seed", range(12))
def test_what_is_lost_is_what_deleting_the_rule_changes(seed):
    rng = random.Random(seed)
    rules = rulegen.parse(random_file(rng))
    frame = pl.DataFrame(
        random_cases(rng, rules.book, 30, False), strict=False, infer_schema_length=None
    )
    result = rules.measure(frame.with_row_index("n"), overlap=True, amount="n", event="n < 9")
    json.dumps(result.to_dict(), allow_nan=False)
    assert str(result)
    for decision in (d for d in rules.book.decisions if not d.collects and len(d.rules) > 1):
        above = rules.book.statements[: rules.book.statements.index(decision)]
        column = f"{decision.name}_outcome"
        before = rules.score(frame)[column].to_list()
        for at, overlap in enumerate(result.decisions[decision.name].breakdown.overlap[:3]):
            if overlap:
                fewer = replace(decision, rules=decision.rules[:at] + decision.rules[at + 1 :])
                after = rulegen.parse(print_book(RuleBook((*above, fewer)))).score(frame)[column]
                assert overlap.lost.cases == sum(a != b for a, b in zip(before, after, strict=True))


@pytest.mark.parametrize(
    ("decision", "named", "favourable", "is_assumed"),
    [
        ("d: refer, approve", None, "approve", False),
        ("d: fraud, other", None, "other", False),
        ("is_fraud: yes, no", None, "no", False),
        ("hired: yes, no", None, "yes", False),
        ("d: yes, no", None, "yes", True),  # the rare outcome's shares differ most
        ("d: yes, no", "No", "no", False),
    ],
)
def test_which_outcome_is_favourable(caplog, decision, named, favourable, is_assumed):
    rare, common = decision.split(": ")[1].split(", ")
    text = f"input rate: number\ndecide {decision}\n  if rate < 8 then {rare}\n  else {common}"
    found = rulegen.parse(text).measure(loans.loans(), by="region", favourable=named).to_dict()
    assert found["favourable"] == favourable
    assert bool(said(caplog, "favourable outcome")) == is_assumed


def test_a_column_that_only_shares_the_decisions_name_can_be_the_event():
    rules = rulegen.parse(POLICY.replace("action", "status"))
    found = rules.measure(loans.loans(), event="status = bad").to_dict()
    assert (found["events"], found["accuracy"]) == (decided().bad.sum(), None)
    with pytest.raises(RulegenError, match="name that with `event`"):
        rules.measure(loans.loans())


def test_values_that_come_only_in_a_later_batch(tmp_path, monkeypatch):
    monkeypatch.setattr("rulegen.tables.read.delimited.BLOCK_BYTES", 500)
    path = tmp_path / "sorted.csv"
    path.write_text("rate,income,y,day\n" + "9,9,good,\n" * 2000 + "9,9,bad,2024-03-05\n" * 7)
    found = RULES.measure(path, event="y = bad", by="day", where="y != bad or rate = 9").to_dict()
    assert [(g["group"], g["events"]) for g in found["by_group"]] == [("2024-03", 7), (None, 0)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"event": "status = bda"}, 'did you mean "bad"'),
        ({"event": "rate"}, "--> event"),
        ({"amount": "region"}, "in column `region` is not a number"),
        ({"by": "regoin"}, "did you mean `region`"),
        ({"by": "region", "favourable": "yes"}, "is not an outcome"),
        ({"favourable": "accept"}, "is for comparing groups"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(RulegenError, match=message):
        RULES.measure(loans.loans(), **options)


def test_the_event_may_name_a_value_that_only_rows_left_out_have(source):
    options = source | {"event": "status = bad", "where": "status = good"}
    assert RULES.measure(**options).to_dict()["event_rate"] == 0
    assert RULES.diff(RULES, **options).to_dict()["event_rate"] == 0


def test_too_many_groups_are_refused(source, monkeypatch):
    monkeypatch.setattr("rulegen.metrics.counting.counts.MOST_GROUPS", 50)
    with pytest.raises(RulegenError, match="makes over 50 groups"):
        RULES.measure(**source, by="Loan Size")


def test_invalid_rows_are_noted_once_for_all_outputs(source, caplog):
    text = (
        "input rate: number required\ndecide sum a: number and b: number\n  if rate > 9 then 1, 2\n"
    )
    rules, blank = rulegen.parse(text), loans.loans().rate.isna().sum()
    found = rules.measure(**source, event="status = bad").to_dict()
    assert found["events"] == (decided().bad & decided().rate.notna()).sum()
    rules.diff(rulegen.parse(text.replace("9", "8")), **source)
    measured, compared = said(caplog, "invalid rows")
    assert measured.startswith(f"{blank} rows are invalid, and left out in measuring `a`, `b`")
    assert compared.startswith(f"{blank} rows are invalid for `a`, `b` in the old file")


def test_rules_without_scores_are_cut_by_what_they_earn_and_not_by_their_order():
    rules = (
        "if x = 1 then no\nb: if x = 2 then yes\nif x = 3 then no\nd: if x = 4 then yes\nelse no"
    )
    cases = {"x": [1, 2, 3, 4, 5], "earns": [-9, 5, -8, 7, -1]}
    result = rulegen.parse(f"input x: number\ndecide y: yes, no\n{rules}").measure(
        pd.DataFrame(cases), profit="earns"
    )
    cut = result.to_dict()["best_cut"]
    assert (cut["rules"], cut["cases"], cut["profit"]) == (["d", "b"], 2, 12)


@pytest.mark.parametrize("event", ["fate = unpaid", 'fate in ("written off", late)'])
@pytest.mark.parametrize(("fate", "rate"), [("paid", 0), ("no", 0), ("", None)])
def test_a_batch_without_events_is_measured(tmp_path, event, fate, rate):
    (data := tmp_path / "new.csv").write_text(f"x,fate\n1,{fate}\n2,{fate}\n")
    rules = rulegen.parse("input x: number\ndecide y: a, b, c\nif x > 1 then a else b")
    found = rules.measure(data, event=event, profit=f"if({event}, -9, x)").to_dict()
    assert (found["events"], found["event_rate"], found["profit"]) == (0, rate, 3)
    if fate == "paid":
        with pytest.raises(RulegenError, match='did you mean "paid"'):
            rules.measure(data, event="fate != payd")


@pytest.mark.parametrize(
    "event",
    [
        *("left = Yes", "late != no", "left = yes and late in (Yes)"),
        *("Yes = left", "late = Y", '"N" != late', "late not in (n, F)"),
    ],
)
def test_yes_still_names_a_column_that_a_loader_made_boolean(database, event):
    rules = rulegen.parse("input x: number\ndecide left: Yes, No\n  if x > 1 then Yes\n  else No")
    rows = [[2.0, True, True], [0.0, False, False], [3.0, True, True]]
    database.load("people", {"x": "number", "left": "boolean", "late": "boolean"}, rows)
    frame = pd.DataFrame(rows, columns=["x", "left", "late"])
    for source in ({"data": "people", "db": engines.url_of(database)}, {"data": frame}):
        assert rules.measure(**source, event=event).to_dict()["events"] == 2
