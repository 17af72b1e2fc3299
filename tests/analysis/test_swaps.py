import pytest
from sklearn.metrics import roc_auc_score

import rulegen
from rulegen import RulegenError
from tests.helpers import loans
from tests.helpers.loans import ASKED, POLICY, check, decided

source = loans.source
OLD = rulegen.parse(POLICY)
NEW = rulegen.parse(POLICY.replace("540", "560").replace("-40", "-10"))


def test_swap_sets_have_the_figures_that_pandas_gives(source):
    result = OLD.diff(NEW, **source, **ASKED, by="region")
    was, t, found = decided(), decided(cut=560, dear=-10), result.to_dict()["decisions"]["action"]
    moved = was.action != t.action
    check(result.to_dict(), t, t)
    assert (found["moved"], found["moved_cases"]) == (moved.sum(), t.w[moved].sum())
    assert sum(each["rows"] for each in found["moves"]) == moved.sum() > 0
    for each in found["moves"]:
        check(each, t[(was.rule == each["old_rule"]) & (t.rule == each["new_rule"])], t)
    assert len(found["swaps"]) == 2
    for each in found["swaps"]:
        check(each, t[(was.action == each["old"]) & (t.action == each["new"])], t)
    for each in found["by_outcome"]:
        check(each, t[t.action == each["outcome"]], t)
        check(each["old"], t[was.action == each["outcome"]], t)
    assert [each["group"] for each in found["by_group"]] == ["east", "North", "sud", "süd", None]
    for each in found["by_group"][:-1]:
        own = t[t.group == each["group"]]
        check(each, own, t)
        check(each["moving"], own[moved[own.index]], own)
    for side, table in {"old": was, "new": t}.items():
        rates = (t.w * (table.action == "accept")).groupby(t.group).sum() / t.w.groupby(
            t.group
        ).sum()
        assert found["impact_ratio"][side] == pytest.approx(rates.min() / rates.max())

    points, known = result.to_dict()["decisions"]["points"], t.status.notna()
    (move,) = points["moves"]
    assert (move["old_rule"], move["new_rule"], move["varies"]) == ("dear", "dear", True)
    check(move, t[t.dear], t)
    assert points["amounts"]["change"] == pytest.approx(30 * t.w[t.dear].sum())
    for side, table in {"old": was, "new": t}.items():
        assert points["amounts"][f"{side}_total"] == pytest.approx((t.w * table.points).sum())
        auc = roc_auc_score(t.bad[known], -table.points[known], sample_weight=t.w[known])
        assert points["auc"][side] == pytest.approx(auc)
    assert "decline → refer" in str(result)


@pytest.mark.parametrize(
    ("decision", "edit"),
    [
        ("decide all d: a, b\n  if rate > 9 then a\n  if income < 50 then b", ("50", "40")),
        ('decide d: text\n  if rate > 9 then "x"\n  if income < 50 then "y"', ("9", "11")),
        ("decide d: boolean\n  else rate > 9", ("9", "11")),
        ("decide sum d: number\n  if rate > 9 then income\n  else 0.3", ("0.3", "0.1 + 0.2")),
        ("decide sum d: number\n  if rate > 9 then income\n  else 2", ("9", "11")),
        (
            "decide max d: number\n  if rate > 9 then 1\n  if income > 9 then 2",
            (": number\nd", ": number required\nd"),
        ),
        (
            "decide sum d: number\n  if rate > 9 then 1\n  if income > 9 then 2",
            (": number\nd", ": number required\nd"),
        ),
        ("decide status: bad, good\n  if rate > 19 then bad\n  else good", ("19", "15")),
    ],
)
@pytest.mark.parametrize("source", ["sqlite"], indirect=True)
def test_a_database_finds_the_moves_that_reading_the_rows_does(source, monkeypatch, decision, edit):
    def figures(**data):
        text = f"input rate: number\ninput income: number\n{decision}\n"
        result = rulegen.parse(text).diff(rulegen.parse(text.replace(*edit)), weight="w", **data)
        (found,) = result.to_dict()["decisions"].values()
        for move in found["moves"]:
            move |= {"old": None, "new": None} if move["varies"] else {}
        amounts = {k: v for k, v in (found.pop("amounts") or {}).items() if isinstance(v, float)}
        return found | {k: sorted(map(str, found[k])) for k in ("moves", "swaps")}, amounts

    found, amounts = figures(**source)
    monkeypatch.undo()
    expected, expected_amounts = figures(data=loans.loans())
    assert (found, amounts) == (expected, pytest.approx(expected_amounts))


def test_a_lone_decision_with_another_name_is_compared(source):
    text = "input rate: number\ndecide status: bad, good\n  if rate > 19 then bad\n  else good\n"
    result, t = OLD.diff(rulegen.parse(text), **source, amount="Loan Size", weight="w"), decided()
    assert (result.renamed, result.equivalent) == ({"status": "action"}, False)
    swap = result.effects["status"].swaps["refer", "bad"]
    assert swap.events == t.w[(t.action == "refer") & (t.rate > 19) & t.bad].sum() > 0
    assert result.effects["status"].old is None


def test_other_names_are_matched_by_hand(caplog):
    text = "input x: number\ndecide {}: u, v\n  if x > 1 then u\ndecide {}: u, v\n  else v\n"
    old, new = rulegen.parse(text.format("a", "b")), rulegen.parse(text.format("c", "d"))
    assert old.diff(new).changes == {}
    assert 'add `match="b=d"`' in caplog.text
    assert old.diff(new, match=["a=c", "B = d"]).equivalent is True
    assert old.diff(new, match={"a": "d", "b": "c"}).equivalent is False
    with pytest.raises(RulegenError, match="the new file has no `b`"):
        old.diff(new, match="a=b")


@pytest.mark.parametrize("options", [{}, {"label": "status"}, {"where": "status = good"}])
def test_with_two_classes_the_swap_sets_have_their_events_unasked(source, options):
    name = "risk" if "label" in options else "status"
    text = f"input rate: number\ndecide {name}: bad, good\n  if rate > 19 then bad\n  else good"
    old, new = rulegen.parse(text), rulegen.parse(text.replace("19", "15"))
    result = old.diff(new, **source, weight="w", **options)
    t = decided()
    t = t[t.status.notna() & ~t.bad] if "where" in options else t
    moved = t[t.rate.between(15, 19, inclusive="right")]
    (swap,) = result.to_dict()["decisions"][name]["swaps"]
    rate = moved.w[moved.bad].sum() / moved.w[moved.status.notna()].sum()
    assert (swap["cases"], swap["event_rate"]) == pytest.approx((moved.w.sum(), rate))
    assert f"({moved.w.sum() / t.w.sum():.1%} of the weight)" in str(result)
    assert "The event is status = bad." in str(result)
    bad = result.to_dict()["decisions"][name]["by_outcome"][0]
    assert bad["cases"] - bad["old"]["cases"] == pytest.approx(swap["cases"])
