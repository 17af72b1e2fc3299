"""A workbook reads rightly after real editing, and a mistake names its sheet and cell."""

from datetime import date, datetime, time

import openpyxl
import pytest

import rulegen
from rulegen import RulegenError
from rulegen.model.fingerprint import fingerprint, is_stale
from tests.helpers.workbooks import rules_in

TEXT = """input age: number
input housing: rent, own, "with parents", 07, "15%", "Farmer's", any
input country: text
input opened: date
input member: boolean
input income: number

decide risk: low, high and fee: number
  young: if age <= 25 and housing = rent then high, 10  [8 of 10]
  abroad: if country != "DE" and opened >= 2024-01-01 and member then high, 5  [3 of 4]
  else low, 0  [70 of 80]
  measured "a.csv" {}

test age = 20, housing = rent → risk = high
"""
# The columns are Rule, age, housing, country, opened, member, → risk, → fee, Evidence and Comment.
YOUNG, ABROAD, ELSE = rules_in(TEXT)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    book = rulegen.parse(TEXT.format("00000000")).book
    file = tmp_path_factory.mktemp("workbook") / "a.xlsx"
    rulegen.convert(rulegen.parse(TEXT.format(fingerprint(book, book.decisions[0]))), file)
    return file


@pytest.fixture
def book(original):
    return openpyxl.load_workbook(original)


@pytest.fixture
def sheet(book):
    return book["risk"]


@pytest.fixture
def read(book, tmp_path):
    def read():
        book.save(tmp_path / "edited.xlsx")
        return rulegen.convert(tmp_path / "edited.xlsx")

    return read


def is_fresh(rules):
    book = rulegen.parse(rules.text).book
    return book.decisions[0].measured and not is_stale(book, book.decisions[0])


def problems(read):
    with pytest.raises(RulegenError) as error:
        read()
    return [(each.place.partition(", sheet ")[2], each.message) for each in error.value.problems]


@pytest.mark.parametrize(
    ("cell", "typed", "condition"),
    [
        ("B2", "≥ 18", "age >= 18"),
        ("B2", " <18\u00a0", "age < 18"),
        ("B2", 18, "age = 18"),
        ("B2", 0.1 + 0.2, "age = 0.3"),
        ("B2", "18 – 25", "age between 18 and 25"),
        ("B2", "-5--1", "age between -5 and -1"),
        ("B2", "65+", "age >= 65"),
        ("B2", "65 or more", "age >= 65"),
        ("B2", "> 3 AND ≤ 5", "age > 3 and age <= 5"),
        ("B2", "< 3 or missing", "(age < 3 or age is missing)"),
        ("B2", "age ≥ 18 and age < 65", "age >= 18 and age < 65"),
        ("B2", "[1,000.50..2,000)", "age >= 1000.50 and age < 2000"),
        ("B2", "1, 2", "age in (1, 2)"),
        ("B2", "<> 4", "age != 4"),
        ("B2", "> income ÷ 1000", "age > income / 1000"),
        ("B2", "> $1,500", "age > 1500"),
        ("B2", "< 12.5%", "age < 0.125"),
        ("C2", "OWN, with parents", 'housing in (own, "with parents")'),
        ("C2", "“with parents”", 'housing = "with parents"'),
        ("C2", "not rent, own", "housing not in (rent, own)"),
        ("C2", "Farmer’s", 'housing = "Farmer\'s"'),
        ("C2", 7, "housing = 07"),
        ("C2", 0.15, 'housing = "15%"'),
        ("C2", "„any“", "housing = any"),
        ("D2", "Trinidad and Tobago", 'country = "Trinidad and Tobago"'),
        ("D2", "“Korea, South”, ‘NL’", 'country in ("Korea, South", "NL")'),
        ("D2", "starts with D", 'starts_with(country, "D")'),
        ("D2", 49, 'country = "49"'),
        ("D2", True, 'country = "true"'),
        ("E2", date(2024, 3, 4), "opened = 2024-03-04"),
        ("E2", datetime(2024, 3, 4), "opened = 2024-03-04"),
        ("E2", "before 31/01/2024", "opened < 2024-01-31"),
        ("E2", "1 Jan 2024 to Mar 31, 2024", "opened between 2024-01-01 and 2024-03-31"),
        ("F2", False, "not member"),
        ("F2", "Yes", "member"),
    ],
)
def test_a_cell_as_people_type_it(sheet, read, cell, typed, condition):
    sheet[cell] = typed
    assert f" {condition} " in rules_in(read().text)[0]


@pytest.mark.parametrize(
    ("cell", "typed", "message"),
    [
        ("B2", "abc", "`abc` is not a number"),
        ("B2", "> incom", "unknown name `incom`"),
        ("B2", date(2024, 1, 2), "holds the date 2024-01-02"),
        ("B2", "1,500", "one number or several"),
        ("B2", "> 1,500", "either of two numbers"),
        ("B2", "> 10-20", "not a number"),
        ("B2", "20-10", "runs backwards"),
        ("B2", ">= 18, < 65", "comma"),
        ("B2", "5 and 6", "no one value"),
        ("B2", "> 1) or (true", "not one condition"),
        ("B2", "> income # why", "has a `#`"),
        ("B2", "=A1", "never calculated"),
        ("B2", "#NAME?", "this formula gives #NAME?"),
        ("B2", time(1, 30), "holds the time"),
        ("C2", "rant", 'did you mean "rent"?'),
        ("C2", "any", "could also mean any value"),
        ("C2", "not rent or own", "`or`"),
        ("C2", "> rent", "no order"),
        ("D2", "Not stated", "a value or a test"),
        ("D2", "D*", "no wildcard"),
        ("D2", '"DE', "do not enclose"),
        ("D2", 1234567890123456789, "only 15 digits"),
        ("E2", "03/04/2024", "could be 2024-03-04 or 2024-04-03"),
        ("E2", 45000, "not a date"),
        ("F2", "maybe", "not true or false"),
        ("G2", "medium", 'unknown value "medium"'),
        ("G2", None, "no outcome"),
        ("H2", "1-2", "not a number"),
        ("H2", "10 – 20", "not a number"),
        ("H2", "country", "text"),
        ("I2", "most", "evidence is written"),
        ("I2", "11 of 10", "more cases are right"),
        ("A3", "young", "the id `young` is taken"),
        ("A2", "else", "has conditions"),
        ("B2", "income > 5", "not a number"),
        ("J2", "=A1", "never calculated"),
        ("L2", "stray", "no header"),
        ("B1", "agee", "did you mean `age`?"),
        ("K1", "Owner", "unknown column"),
    ],
)
def test_a_mistake_names_its_cell(sheet, read, cell, typed, message):
    sheet[cell] = typed
    [(place, found)] = problems(read)
    assert place == f"`risk`, cell {cell}"
    assert message in found


@pytest.mark.parametrize(
    ("name", "cell", "typed", "message"),
    [
        ("Inputs", "B2", "numbr", "unknown type"),
        ("Inputs", "C2", "> 0", "does not fit the type"),
        ("Inputs", "C3", "rent, own, Rent", "already listed"),
        ("Inputs", "D2", "perhaps", "not true or false"),
        ("Inputs", "D1", "Requird", "unknown column"),
        ("Outcomes", "C2", None, "needs its values"),
        ("Tests", "A2", "old", "not a number"),
        ("Tests", "G2", "hihg", 'did you mean "high"?'),
    ],
)
def test_a_mistake_on_another_sheet_names_its_cell(book, read, name, cell, typed, message):
    book[name][cell] = typed
    [(place, found)] = problems(read)
    assert place == f"`{name}`, cell {cell}"
    assert message in found


def test_one_run_reports_every_bad_cell(sheet, read):
    sheet["B2"], sheet["G3"] = "x", "y"
    assert [place for place, _ in problems(read)] == ["`risk`, cell B2", "`risk`, cell G3"]


def test_edits_that_leave_the_logic_leave_the_evidence_fresh(book, sheet, read):
    sheet["A2"], sheet["J2"], sheet["B2"], sheet["C2"] = "renamed", "why", "≤25.0", " Rent"
    sheet["H2"], sheet["F3"], sheet["D2"], sheet["K1"], sheet["K3"] = 10, True, "-", "Notes", "note"
    sheet.move_range("B1:B4", cols=10)  # a condition, right of the outcomes
    sheet.move_range("G1:G4", cols=6)  # the outcomes, swapped
    sheet.insert_rows(3)
    sheet.insert_rows(1, 2)
    sheet["A1"] = "Risk policy"
    sheet.title = "Renamed"
    book.move_sheet(sheet, 3)
    del book["How to edit"]
    rules = read()
    assert is_fresh(rules)
    assert all(text in rules.text for text in ("# Risk policy", "renamed:", "# why", "# note"))


def test_a_moved_row_takes_its_evidence_which_goes_stale(sheet, read, caplog):
    sheet.move_range("A2:J2", rows=3)
    rules = read()
    assert rules_in(rules.text) == [ABROAD, YOUNG, ELSE]
    assert not is_fresh(rules)
    assert "the evidence of `risk` is stale" in caplog.text


def test_rows_inserted_deleted_and_added_below_the_else(sheet, read):
    sheet.delete_rows(3)
    sheet.insert_rows(2)
    sheet["B2"], sheet["G2"], sheet["H2"] = "< 18", "high", "= age * 2"
    sheet["H2"].data_type = "s"
    sheet.append([None, "> 90", None, None, None, None, "high", 1])
    rules = read()
    added = ["if age < 18 then high, age * 2", "if age > 90 then high, 1"]
    assert rules_in(rules.text) == [added[0], YOUNG, added[1], ELSE]
    assert not is_fresh(rules)


def test_a_column_added_for_an_input_or_for_a_new_one(sheet, read, caplog):
    sheet["K1"], sheet["K2"] = "Income", "< 100"
    sheet.insert_cols(2, 2)
    sheet["B1"], sheet["B2"], sheet["C1"] = "years here", "0-2", "unused"
    rules = read()
    assert "`years here` between 0 and 2 and age <= 25 and housing = rent and income < 100" in (
        rules.text
    )
    assert "unused" not in rules.text
    assert "the input `years here` (number)" in caplog.text


def test_merged_cells_count_in_each_row(sheet, read):
    sheet.merge_cells("G2:G3")
    assert is_fresh(read())
    sheet.merge_cells("B2:B3")
    assert rules_in(read().text)[1].startswith("abroad: if age <= 25 and country")


def test_a_calculation_a_value_a_test_and_a_decision_added(book, sheet, read):
    book["Calculations"].append(["doubled", "fee × 2"])
    book["Calculations"].append(["monthly", "income / 12"])
    book["Outcomes"]["C2"] = "low, high, refer"
    sheet["K1"], sheet["K2"], sheet["G2"] = "monthly", "< 5", "refer"
    book["Tests"]["F2"], book["Tests"]["G2"] = 12, "refer"
    book["Tests"].append([70, None, None, None, None, None, "low", 0])
    for row in (["doubled", "→ total (sum)"], [None, 1], ["> 10", "doubled"]):
        (book["More"] if "More" in book else book.create_sheet("More")).append(row)
    book["Outcomes"].append(["total", "number"])
    rules = read()
    assert rules.decide("age = 20, housing = rent, income = 12")["total"].outcome == 21
    assert len(rules.book.tests) == 2
    assert rules.test().ok


def test_an_unused_input_is_deleted_from_one_sheet(book, read):
    book["Inputs"].delete_rows(7)
    assert "income" not in read().text


def test_a_total_under_a_sum_is_not_added_to_it(tmp_path):
    text = (
        "input x: number\ndecide sum y: number\n  always 1\n  if x > 1 then 2\n  total: always 3\n"
    )
    rules = rulegen.convert(rulegen.parse(text), tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    book["y"].append(["Total", None, 6])
    book.save(tmp_path / "a.xlsx")
    assert rulegen.convert(tmp_path / "a.xlsx").text == rules.text
    book["y"]["C5"] = 0  # which is a spreadsheet's sum of cells of text
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(RulegenError, match="a total or a rule"):
        rulegen.convert(tmp_path / "a.xlsx")


def test_a_deleted_decision_or_arrow_is_refused(sheet, read):
    sheet["G1"], sheet["H1"] = "risk", "fee"
    assert problems(read)[0] == ("`Outcomes`, cell A2", "no sheet decides `risk`")


def test_a_sheet_of_notes_is_left_out_aloud(book, read, caplog):
    book.create_sheet("Ideas").append(["age", "risk"])
    assert is_fresh(read())
    assert "sheet `Ideas`: left out" in caplog.text


def test_a_decision_copied_out_alone_cannot_vouch_for_its_evidence(book, read, caplog):
    for name in book.sheetnames[1:]:
        del book[name]
    rules = read()
    assert rules.decide("age = 20, housing = rent")["fee"].outcome == 10
    assert "[" not in rules.text
    assert "left out the evidence" in caplog.text
