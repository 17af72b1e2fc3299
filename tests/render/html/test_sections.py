"""What each part of the report says, read from its HTML."""

import html
import logging
import re

import numpy as np
import polars as pl
import pytest

import rulegen
from tests.helpers import engines
from tests.helpers.loans import ASKED, COLUMNS, POLICY, loans

RANKING = """
input debt: number
input plan: basic, plus
decide Class: bad, good
  calm: if debt < 20 then good [198 of 200]
  deep: if debt > 80 then good [170 of 200]
  else good [570 of 600]
"""
RULES, LENDING = rulegen.parse(RANKING), rulegen.parse(POLICY)
DEBT = np.arange(1000) % 100
IS_BAD = np.arange(1000) // 100 < np.select([DEBT > 80, DEBT % 5 == 4], [2, 1])
CASES = pl.DataFrame({"debt": DEBT, "plan": "basic", "Class": np.where(IS_BAD, "bad", "good")})


def text_of(page, id=None):
    """Give the words of a page's body, or of one section."""
    part = re.search(f'(?s)<section id="{id}">.*?</section>' if id else "(?s)<body>.*", page)[0]
    part = re.sub(r"</?(b|i|em|var|mark|code|dfn|span)\b[^>]*>", "", part)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", part)).split())


def figures(page, name):
    texts = re.findall(f'data-figure="{name}"[^>]*>([^<]*)<', page)
    numbers = (text.replace(",", "").rstrip("×") for text in texts)
    return [None if n == "-" else float(n[:-1]) / 100 if "%" in n else float(n) for n in numbers]


def assert_shows(page, prefix, rows, *keys):
    for key in keys:
        expected = [row[key] for row in rows]
        within = 0.00051 if key.endswith(("rate", "share")) else 0.0051
        assert figures(page, prefix + key) == pytest.approx(expected, abs=within), prefix + key


def test_two_classes_lead_with_the_one_that_matters():
    page = RULES.report(CASES)
    top = text_of(page[: page.index("<nav>")])
    assert "5.4% of cases are “bad”. Acting on 19.0% of cases finds 70.4% of them." in top
    assert "deep debt > 80 190 20.0% 14.9 to 26.3 3.70× 19.0% 70.4%" in top
    assert "Accuracy" not in top and "94.6%" not in top
    assert figures(page, "rule_event_lift") == [0.37, 3.7, 0.36]
    assert figures(page, "precision") == figures(page, "lift") == []


@pytest.mark.parametrize("data", [None, CASES.drop("Class")], ids=["no data", "no labels"])
def test_without_labels_the_evidence_says_whom_to_act_on(data):
    page = RULES.report(data)
    assert "In the past, 6.2% of cases were “bad”." in text_of(page)
    assert figures(page, "first_event_rate") == [0.15]


@pytest.mark.parametrize("labels", [0, 3, 1000])
def test_drift_names_the_rules_that_moved_however_many_rows_have_labels(labels):
    known = pl.when(pl.int_range(1000) < labels).then("Class")
    page = RULES.report(CASES.with_columns(known, debt=pl.col("debt") * 0.8))
    said = text_of(page, "drift-1")
    assert "The rule deep went from 20.0% to 0.0% of cases." in said
    assert "deep moved debt > 80 good 20.0% 0.0% -20.0" in said
    assert "Now is 1,000 rows" in said
    assert figures(page, "significant_drift") == [0.2]


def test_drift_says_how_the_outcomes_changed_and_draws_the_inputs_that_shifted():
    feed = loans().assign(income=loans().income / 100)
    options = {"baseline": loans(), "decision": "action", "fail_drift": 0.1}
    page, found = LENDING.report(feed, **options), LENDING.measure(feed, **options).to_dict()
    assert figures(page, "psi") == pytest.approx([found["by_input"][1]["psi"], 0], abs=0.0006)
    before = sorted(each["before"] for each in found["drift_by_outcome"])
    assert sorted(figures(page, "outcome_before")) == pytest.approx(before, abs=0.0006)
    assert "How income has shifted" in page and "How rate has" not in page
    assert "Failed The PSI of income is" in text_of(page, "checks")
    assert not page.ok


def test_what_changes_shows_the_edit_and_weighs_the_cases():
    old = RANKING.replace("debt > 80 then good", "debt > 90 then bad")
    old = old.replace("  else", "  gone: if plan = plus then bad\n  else")
    page = RULES.report(CASES.with_columns(w=2.5), against=rulegen.parse(old), weight="w")
    said = text_of(page, "changes")
    assert "Class: deep if debt > 90 then bad if debt > 80 then good" in said
    assert "Class: gone if plan is plus then bad removed" in said
    assert "calm" not in said
    assert re.findall("<mark><b>(.*?)</b>", page)[:4] == ["90", "bad", "80", "good"]
    assert "changes for 225 of 2,500 cases (9.0%)" in said
    assert figures(page, "move") == figures(page, "move_cases") == [225]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "if x > 1 then a\nif x > 2 then b",
            "if x > 2 then b\nif x > 1 then a",
            "in place 2: if x > 2",
        ),
        ("if x > 1 then a", "if x > 5 then b\nif x > 1 then a", "y: 1 not there if x > 5 then b"),
        ("else a\nlet z = x / 2", "else a\nlet z = x / 3", "z x / 2 x / 3"),
        ("else a", "else a # why\ntest 98764 -> a", "No rule, input or formula was edited"),
    ],
)
def test_each_kind_of_edit_is_shown(old, new, words):
    old, new = (rulegen.parse(f"input x: number\ndecide y: a, b\n{body}") for body in (old, new))
    assert words in text_of(new.report(against=old), "changes")


def test_every_note_of_the_terminal_is_on_the_page(cli, tmp_path):
    rules, data = tmp_path / "a.rules", tmp_path / "a.csv"
    rules.write_text(RANKING + "decide offer: yes, no\nif plan = plus then yes else no")
    rows = "".join(f"{n},{'gold' if n < 44 else 'basic'},{'good' * (n > 0)}\n" for n in range(100))
    data.write_text(f"debt,plan,Class\n,,\n{rows}")
    run = cli("report", rules, data, "--holdout", "debt >= 0", "-o", "-")
    notes, said = re.findall("^note: (.*)", run.err, re.MULTILINE), text_of(run.out)
    assert len(notes) >= 5 and "plan (44, or 44.0%)" in said
    assert [note for note in notes if note.replace("`", "")[1:] not in said] == []
    assert "no problems" not in said.lower()


def test_a_note_is_on_the_page_without_its_cells_even_if_the_logger_is_silent(tmp_path, caplog):
    caplog.set_level(logging.ERROR, "rulegen")
    (tmp_path / "a.csv").write_text(
        "Loan of Zebedee\n\ndebt,Class\n98.7%,bad\n12.3%,good\n4%,good\n"
    )
    said = text_of(RULES.report(tmp_path / "a.csv"))
    assert "skipped what is above the table" in said and "percentages in column debt" in said
    assert not re.search(r"Zebedee|98\.7|0\.987", said)


@pytest.mark.parametrize("has_data", [True, False])
def test_each_term_is_explained_once_where_it_first_appears(has_data):
    cases = CASES.with_columns(Class=np.where(DEBT > 80, "bad", "good"))
    rules = rulegen.learn(cases, holdout=0.3, method="tree")
    page = rules.report(cases, holdout=0.3) if has_data else rules.report()
    for term in ("held-out", "evidence", "score")[not has_data :]:
        first = re.search(f"(?i){term}", page[page.index("<body>") :])
        rest = first.string[first.start() :].lower()
        assert f"<dfn>{term}</dfn>" in rest[: rest.index("</p>")]
        assert rest.count(f"<dfn>{term}") == 1


def test_blocks_show_their_comments_and_their_rows(examples):
    table = examples / "staff.csv"
    graded = rulegen.grade(table, name="g", grades="a,b,c").rules.text
    text = rulegen.pca(table, with_rules=rulegen.parse(graded), components=2).rules.text
    text = text.replace("\ngrade", "\n# Agreed in May.\ngrade").replace(
        "\npca", "\n# Two will do.\npca"
    )
    said = text_of(rulegen.parse(text).report(table))
    assert "Agreed in May." in said and "Two will do." in said
    assert said.count("8 rows of staff.csv") == 3
    assert "Not measured on any data" in rulegen.parse(text).report()


def test_events_money_groups_and_overlap_are_those_of_measure():
    options = ASKED | {"decision": "action", "by": "region", "overlap": True}
    page, found = LENDING.report(loans(), **options), LENDING.measure(loans(), **options).to_dict()
    keys = ("cases", "events", "event_rate", "amount", "event_amount")
    assert_shows(page, "", [found], "event_rate", "amount", "event_amount", "impact_ratio")
    assert_shows(page, "outcome_", found["by_outcome"], *keys, "profit")
    assert_shows(page, "rule_", found["by_rule"], *keys, "event_lift")
    assert_shows(page, "group_", found["by_group"], *keys, "impact_ratio")
    assert_shows(page, "step_", found["by_score"], "profit")
    assert_shows(page, "", found["by_score"], "running_profit")
    assert figures(page, "best_profit") == pytest.approx([found["best_cut"]["profit"]], abs=0.0051)
    for part in ("alone", "only", "lost"):
        assert figures(page, f"{part}_cases") == [each[part] for each in found["by_rule"][:3]]


def test_bands_and_months_are_those_of_measure():
    options = ASKED | {"decision": "points", "by": "issued"}
    page, found = LENDING.report(loans(), **options), LENDING.measure(loans(), **options).to_dict()
    assert_shows(page, "", [found], "auc", "gini", "ks")
    assert_shows(page, "band_", found["by_band"], "cases", "events", "event_rate", "running_share")
    assert_shows(page, "group_", found["by_group"], "cases", "event_rate", "mean")
    assert "2023-11" in text_of(page, "groups-1") and page.count('class="chart"') == 3


@pytest.mark.parametrize("name", engines.each("sqlite"))
def test_swap_sets_are_those_of_diff_and_a_database_keeps_its_rows(name, monkeypatch):
    old = rulegen.parse(
        POLICY.replace("< 540", "< 548").replace("< 25", "< 15").replace("action", "act")
    )
    options = ASKED | {"match": "act=action"}
    swaps = old.diff(LENDING, loans(), **options).to_dict()["decisions"]["action"]["swaps"]
    database, cells = engines.started(name), loans().astype(object)
    database.load("loans", COLUMNS, cells.where(cells.notna(), None).to_numpy().tolist())
    monkeypatch.setattr("rulegen.metrics.rows.Rows.read", None)
    page = LENDING.report("loans", db=database.url, against=old, baseline="loans", **options)
    swaps.sort(key=lambda swap: -swap["cases"])
    assert figures(page, "move") == [swap["cases"] for swap in swaps]
    assert_shows(page, "swap_", swaps, "events", "event_rate")
    assert "action is compared with the old file’s act" in text_of(page)


def test_a_scorecard_is_judged_by_the_labels_of_its_decision():
    rules = rulegen.parse(
        "input debt: number\ndecide sum points: number\nalways 400\nif debt > 80 then 60\n"
        "if debt < 20 then -15\ndecide Class: bad, good\nif points > 450 then bad else good"
    )
    page, found = rules.report(CASES), rules.measure(CASES, decision="points", label="Class")
    assert figures(page, "points") == [400, 60, -15]
    assert_shows(page, "", [found.to_dict()], "auc", "gini", "ks")
    assert figures(page, "band_cases") == [190, 610, 200]


def test_an_estimate_shows_its_errors_in_place_of_accuracy():
    text = "input debt: number\ndecide loss: number\n"
    text += "if debt > 49 then 75 [500 cases]\nelse 25 [500 cases]"
    page = rulegen.parse(text).report(CASES.with_columns(loss=pl.col("debt")))
    assert figures(page, "mean_absolute_error") == [12.5] and figures(page, "r2") == [0.75]
    assert figures(page, "error") == [12.5, 25] and figures(page, "mean_label") == [74.5, 24.5]
    assert figures(page, "accuracy") == figures(page, "precision") == []


def test_the_profit_that_an_edit_makes_on_one_customer_is_left_out():
    text = "input x: number\ndecide y: a, b\nif x > 5000 then a else b"
    old, frame = (
        rulegen.parse(text.replace("5000", "99000")),
        pl.DataFrame({"x": [*range(60), 98764]}),
    )
    page = rulegen.parse(text).report(frame, against=old, profit="if(y = b, x, 0)")
    assert "98,764" not in text_of(page, "changes")


def test_no_option_puts_one_customer_on_the_page():
    text = "input x: number\ndecide y: a, b\nbig: if x > 5000 then a\nif x > 30 then b\nelse b\n"
    text += "decide sum s: number\nalways x"
    frame = pl.DataFrame({"x": [*range(60), 98764], "who": ["many"] * 60 + ["Zebedee"]})
    options = {"event": "x > 50", "amount": "x", "profit": "x", "by": "who", "overlap": True}
    old = rulegen.parse(text.replace("5000", "99000"))
    page = rulegen.parse(text).report(frame, against=old, baseline=frame[:60], **options)
    numbers = {float(n.replace(",", "")) for n in re.findall(r"\d[\d,]*\.?\d*", text_of(page))}
    assert "Zebedee" not in page and "withheld" in page
    assert not [n for n in numbers if 98000 < n < 99000]
    assert not [(a, b) for a in numbers for b in numbers if a - b == 98764]
