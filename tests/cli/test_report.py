import numpy as np
import polars as pl
import pytest

import rulegen

LIMITS = """
input income: number
input city: text
decide limit: number
  rich: if income > 90000 and city != "Bonn" then income * 0.5
  else income
"""


def test_no_cell_of_a_customer_is_on_the_page():
    frame = pl.DataFrame({"name": ["Zebedee", "Yolanda"], "income": [98764, 13578]})
    frame = frame.with_columns(city=pl.lit("Xanten"))
    old = rulegen.parse(LIMITS.replace("0.5", "1").replace("else income", "else 0"))
    page = rulegen.parse(LIMITS).report(frame, against=old)
    assert 'data-figure="moved">2<' in page
    for cell in ("Zebedee", "Yolanda", "Xanten", "98764", "13578", "49382"):
        assert cell not in page.replace(",", "")


def test_a_sum_shows_its_totals_only_if_no_amount_is_that_of_a_few_customers():
    rules = rulegen.parse("input x: number decide sum s: number always 1 if x > 100 then x")
    few, many = (rules.report(pl.DataFrame({"x": [5] * 20 + [98764] * n})) for n in (1, 10))
    assert 'data-figure="total"' not in few and "98764" not in few.replace(",", "")
    assert "987640" in many.replace(",", "")


def test_the_page_does_not_grow_with_the_rows(examples):
    rules, frame = rulegen.load(examples / "weather.rules"), pl.read_csv(examples / "weather.csv")
    small, large = (len(rules.report(frame[np.arange(rows) % 14])) for rows in (140, 140_000))
    assert small < 40_000
    assert large - small < 200  # longer numbers


def test_standard_input_is_read_once(cli, examples):
    rules, table = examples / "weather.rules", (examples / "weather.csv").read_bytes()
    run = cli("report", rules, "-", "--against", rules, "-o", "-", stdin=table)
    assert "14 of 14 cases right" in run.out
    assert "stays the same for every possible case" in run.out
    assert str(examples) not in run.out


def test_findings_and_failed_tests_are_shown():
    text = "input x: number\ndecide y: a, b\nif x > 1 then a\nif x > 2 then b\nelse b\ntest 3 -> b"
    page = rulegen.parse(text).report()
    assert "2 problems" in page
    assert "can never fire" in page
    assert "The test on line 6" in page


def test_stale_evidence_is_not_shown(examples):
    text = (examples / "weather.rules").read_text("utf-8")
    page = rulegen.parse(text).report()
    assert 'data-figure="precision"' in page
    assert "<b>100.0%</b> of 14 cases" in page
    page = rulegen.parse(text.replace("overcast then P", "overcast then N")).report()
    assert 'data-figure="precision"' not in page
    assert "of 14 cases" not in page
    assert "edited since their evidence was counted" in page


@pytest.mark.parametrize("labels", [None, ["a", "a"], ["a", "b"]])
@pytest.mark.parametrize(
    "body",
    ["else a [0 of 0]", "if x > 9 then a [1 of 1]", "else missing", "if true then b [0 of 0]"],
)
def test_files_with_little_in_them(body, labels):
    rules = rulegen.parse(f"input x: number\ndecide y: a, b\n{body}")
    frame = pl.DataFrame({"x": [1, None]} | ({"y": labels} if labels else {}))
    for page in (rules.report(), rules.report(frame)):
        assert "Rules for y" in page
        assert "nan" not in page.lower()


def test_many_classes_list_the_worst_mistakes():
    classes = [f"c{number}" for number in range(30)]
    rules = rulegen.parse(f"decide y: {', '.join(classes)}\nelse c0")
    assert "The commonest mistakes" in rules.report(pl.DataFrame({"y": classes}))


def test_each_decision_is_shown_with_or_without_labels():
    text = "input x: number\ndecide p: boolean\nelse x > 1\ndecide q: a, b\nif p then a else b"
    rules, frame = rulegen.parse(text), pl.DataFrame({"x": [1, 2], "p": [False, False]})
    page = rules.report(frame)
    assert "1 of 2 cases right" in page
    assert "accuracy cannot be measured" in page
    assert "<title>Rules for p</title>" in rules.report(frame, decision="p")


def test_a_gate_that_fails_still_writes_the_page(cli, examples, tmp_path):
    files, page = (examples / "weather.rules", examples / "weather.csv"), tmp_path / "r.html"
    assert cli("report", *files, "--fail-under", "rows=15", "-o", page).status == 1
    assert "which is under 15" in page.read_text("utf-8")


@pytest.mark.parametrize("name", ["other.rules", "report.pdf", "notes"])
def test_only_a_page_is_ever_replaced(cli, examples, tmp_path, name):
    (tmp_path / name).write_text("precious")
    assert cli("report", examples / "weather.rules", "-o", tmp_path / name).status == 2
    assert (tmp_path / name).read_text() == "precious"


@pytest.mark.parametrize("arguments", [["absent.csv"], ["--holdout", 0.2], ["--against", "absent"]])
def test_bad_input_leaves_no_file(cli, examples, tmp_path, arguments):
    run = cli("report", examples / "weather.rules", *arguments, "-o", tmp_path / "r.html")
    assert (run.status, list(tmp_path.iterdir())) == (2, [])
