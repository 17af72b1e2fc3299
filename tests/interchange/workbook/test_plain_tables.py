"""A table that someone typed converts, with the last column as its outcome."""

from datetime import date

import openpyxl
import pytest

import rulegen
from rulegen import RulegenError
from tests.helpers.workbooks import rules_in, typed


@pytest.fixture
def read(tmp_path):
    return lambda *rows, **more: rulegen.convert(typed(tmp_path / "a.xlsx", *rows, **more))


def test_a_price_list(read, caplog):
    rules = read(
        ["Price list"],
        ["Valid from:", date(2024, 1, 1)],
        [],
        ["Zone", "Weight\n(kg)", "Price", "Notes"],
        ["UK", "0-2", "£4.95", "small"],
        [None, "2.01 - 10", "£7.95"],
        [],
        ["EU", "up to 2 kg", "£1,209.00"],
        [None, "over 2 kg", 20],
        [],
        ["Prices include VAT."],
        merged=["A1:D1", "A5:A6", "A8:A9"],
    )
    assert rules.text == (
        "input Zone: text\ninput `Weight (kg)`: number\n\n"
        "# Price list\n# Valid from: 2024-01-01\ndecide Price: number\n"
        '  if Zone = "UK" and `Weight (kg)` between 0 and 2 then 4.95  # small\n'
        '  if Zone = "UK" and `Weight (kg)` between 2.01 and 10 then 7.95\n\n'
        '  if Zone = "EU" and `Weight (kg)` <= 2 then 1209.00\n'
        '  if Zone = "EU" and `Weight (kg)` > 2 then 20\n\n'
        "# Prices include VAT.\n"
    )
    assert "the outcome `Price` (number), the input `Zone` (text)" in caplog.text


@pytest.mark.parametrize(
    ("cells", "type", "conditions"),
    [
        (["under 18", "18-64", "65+"], "number", ["x < 18", "x between 18 and 64", "x >= 65"]),
        (
            ["0-60%", "over 60% up to 80%"],
            "number",
            ["x between 0 and 0.6", "x > 0.6 and x <= 0.8"],
        ),
        (
            ["< 10,000", "12,500 to under 50,000"],
            "number",
            ["x < 10000", "x >= 12500 and x < 50000"],
        ),
        (
            ["Not over 2 kg", "Exceeding 2 kg but not exceeding 5 kg", "not less than 9 kg"],
            "number",
            ["x <= 2", "x > 2 and x <= 5", "x >= 9"],
        ),
        (["not over", "over"], "text", ['x != "over"', 'x = "over"']),
        (["≤ 1,5", "> 1.204,50 €"], "number", ["x <= 1.5", "x > 1204.50"]),
        (["1 year", "2-4 years", "5+ years"], "number", ["x = 1", "x between 2 and 4", "x >= 5"]),
        ([1, "2", "3, 4"], "number", ["x = 1", "x = 2", "x in (3, 4)"]),
        (["[0..5)", "(5, 9]"], "number", ["x >= 0 and x < 5", "x > 5 and x <= 9"]),
        (["X < 5", "5 ≤ x < 9", "x>=9"], "number", ["x < 5", "x >= 5 and x < 9", "x >= 9"]),
        (["007", 123], "text", ['x = "007"', 'x = "123"']),
        (["4G", "5G"], "text", ['x = "4G"', 'x = "5G"']),
        (["A-12", "B-13", "10-20"], "text", ['x = "A-12"', 'x = "B-13"', 'x = "10-20"']),
        (["2024-01", "2024-02"], "text", ['x = "2024-01"', 'x = "2024-02"']),
        (["1234567890123456789"], "text", ['x = "1234567890123456789"']),
        (['"1-2"', '12" pizza'], "text", ['x = "1-2"', r'x = "12\" pizza"']),
        (["UK", "not UK"], "text", ['x = "UK"', 'x != "UK"']),
        (["Yes", "no"], "yes, no", ["x = yes", "x = no"]),
        ([True, "FALSE"], "boolean", ["x", "not x"]),
        ([date(2024, 1, 1), "from 1 Sep 2024"], "date", ["x = 2024-01-01", "x >= 2024-09-01"]),
        (["03/02/2023", "15/01/2023"], "date", ["x = 2023-02-03", "x = 2023-01-15"]),
        (["< 2024-01-31 17:30"], "date time", ["x < 2024-01-31T17:30"]),
    ],
)
def test_a_type_comes_from_the_tests(read, cells, type, conditions):
    text = read(["x", "y"], *([cell, 1] for cell in cells), ["otherwise", 2]).text
    assert text.startswith(f"input x: {type}\n")
    assert rules_in(text) == [*(f"if {each} then 1" for each in conditions), "else 2"]


@pytest.mark.parametrize(
    ("cells", "type", "outcomes"),
    [
        (["12.5%", 0.07, "missing"], "number", [0.125, 0.07, None]),
        (["4,95 €", "(3,00 €)"], "number", [4.95, -3]),
        (["low", "High", "LOW"], "low, High", ["low", "High", "low"]),
        (["007", "1-2", "any", "-"], '007, "1-2", any, "-"', ["007", "1-2", "any", "-"]),
        (["3-5 days", "a, b"], '"3-5 days", "a, b"', ["3-5 days", "a, b"]),
        ([True, False], "boolean", [True, False]),
        ([date(2024, 1, 31), "2024-02-01"], "date", [date(2024, 1, 31), date(2024, 2, 1)]),
    ],
)
def test_a_type_comes_from_the_outcomes(read, cells, type, outcomes):
    rules = read(["x", "y"], *enumerate(cells))
    assert f"decide y: {type}\n" in rules.text
    assert [rules.decide({"x": x})["y"].outcome for x in range(len(cells))] == outcomes


@pytest.mark.parametrize(
    ("header", "merged"),
    [
        ([["Min age", "Max age", "band"]], []),
        ([["age from", "to", "band"]], []),
        ([["age", None, "band"], ["From", "To"]], ["A1:B1", "C1:C2"]),
    ],
)
def test_two_columns_hold_the_ends_of_a_range(read, header, merged):
    rules = read(*header, [0, 17, "child"], [18, None, "adult"], merged=merged)
    assert rules_in(rules.text) == [
        "if age >= 0 and age <= 17 then child",
        "if age >= 18 then adult",
    ]


def test_headings_labels_a_repeated_header_and_a_last_row_with_no_tests(read):
    header = ["Rule", "From", "To", "Label"]
    rules = read(
        ["Fares", "2024 edition"],
        [],
        header,
        ["Trains"],
        ["r1", "London", "Paris", "fast"],
        header,
        [None, "any", "-", "slow"],
        merged=["A4:D4"],
    )
    assert rules_in(rules.text) == [
        'r1: if From = "London" and To = "Paris" then fast',
        "else slow",
    ]
    assert "  # Trains\n" in rules.text


def test_arrows_mark_several_outcomes_and_a_policy(read):
    rules = read(["kg", "-> a (sum)", "→ b"], [None, 1, 2], ["> 5", 10, 20])
    assert {name: got.outcome for name, got in rules.decide("6").items()} == {"a": 11, "b": 22}


def test_one_sheet_may_test_the_outcome_of_another(tmp_path):
    book = openpyxl.load_workbook(typed(tmp_path / "a.xlsx", ["zone", "price"], ["near", 3]))
    zones = book.create_sheet()
    for row in (["km", "zone"], ["< 5", "near"], [None, "far"]):
        zones.append(row)
    book.save(tmp_path / "a.xlsx")
    assert rulegen.convert(tmp_path / "a.xlsx").decide("1")["price"].outcome == 3


def test_a_shared_end_and_a_word_like_other_get_a_note(read, caplog):
    read(["kg", "region", "y"], ["0-2", "Other", 1], ["2-5", "Other", 2])
    assert "cell A3: kg = 2 also fits row 2" in caplog.text
    assert "cell B2: `Other` fits only that value" in caplog.text


@pytest.mark.parametrize(
    "cells", [[0, "1-64", "65+"], ["1-2", 3, "over 3"], ["1-64", "is 65"], ["1-5", 99], [1, 2, 3]]
)
def test_a_number_that_cannot_have_lost_a_plus(read, cells):
    assert len(rules_in(read(["x", "y"], *([cell, 1] for cell in cells)).text)) == len(cells)


def test_totals_are_left_out_aloud(read, caplog):
    north, south = [["N", 1, 2], ["N", 2, "£3.50"]], [["S", 1, 4], ["S", 2, 5]]
    clean = read(["zone", "kg", "fee"], *north, *south).text
    ends = ["South total", None, 9], ["Grand Total:", 6, 14.5], ["Average", None, 3.625]
    assert read(["zone", "kg", "fee"], *north, ["Subtotal", 3, 5.5], *south, *ends).text == clean
    assert "cell A8: left out the row `Grand Total:`" in caplog.text


@pytest.mark.parametrize(
    "rows",
    [
        [["Minor", 1], ["Partial", 5], ['"Total"', 6]],
        [["Minor", 1], ["Partial", 5], ["Total loss", 20]],
        [["Shell", 1], ["Total", 5], ["Esso", 6]],
        [["Shell", "NL"], ["Esso", "US"], ["Total", "FR"]],
        [["a", 1], ["b", 2], [None, 3]],
    ],
)
def test_a_rule_that_only_looks_like_a_total_is_kept(read, rows):
    assert len(rules_in(read(["x", "y"], *rows).text)) == len(rows)


def test_a_column_of_row_numbers_gives_labels(read):
    assert rules_in(read(["No.", "x", "y"], [1, "a", 5]).text) == ['`1`: if x = "a" then 5']


@pytest.mark.parametrize(
    ("rows", "cell", "message"),
    [
        ([["x", "y"]], "A1", "no rule follows"),
        ([["x", "y"], [0, 1], ["1-64", 2], [65, 3]], "A4", "the `+` of `65+`"),
        ([["x", "y"], [21, 1], ["under 21", 2]], "A2", "the `+` of `21+`"),
        ([["x", "y"], ["over 5 up to 10", 1], [10, 2]], "A3", "the `+` of `10+`"),
        ([["x", "y"], ["$50 - $1,999.99", 1], [2000, 2]], "A3", "the `+` of `2000+`"),
        ([["x", "y"], ["a", 1], ["b", 2], ["Total", 7]], "A4", "a total or a rule"),
        ([["x", "y"], ["Low", 1], ["High", 3], ["Average", 2]], "A4", "a total or a rule"),
        ([["x", "y"], ["a", 2], ["b", 3], ["c", 4], [None, 9]], "B5", "the sum of the outcomes"),
        ([["x", "y"], ["[0, 5)", 1], ["[5, 9]", 2]], "A3", "a range or two values"),
        ([["age", "y"], ["1 < x < 5", 1]], "A2", "compares"),
        ([["x", "y"], ["10+", 1], ["50+", 2]], "A3", "its cases go to row 2"),
        ([["x", "y"], ["any", 1], ["a", 2]], "A3", "its cases go to row 2"),
        ([["x", "y"], *([f"k{n}", 1] for n in range(600)), ["K7", 2]], "A602", "go to row 9"),
        ([["x", "y"], [date(2024, 1, 2), 1], ["10-20", 2]], "A2", "holds the date"),
        ([["x", "y"], ["0-5", 1], ["n/a", 2]], "A3", "not a number"),
        ([["x", "y"], ["10k-20k", 1]], "A2", "may multiply"),
        ([["x", "y"], ["< 500 g", 1], ["1-2 kg", 2]], "A3", "same unit"),
        ([["x (kg)", "y"], ["< 500 g", 1], ["1-2", 2]], "A2", "same unit"),
        ([["x", "y"], ["a", "5%"], ["b", 7]], "B3", "same scale"),
        ([["x", "y"], ["01000-01999", 1]], "A2", "a range or a code"),
        ([["x", "y"], ["a", "$5"], ["b", "€3"]], "B3", "same currency"),
        ([["x", "y"], ["a", "1,5"], ["b", "1.500"]], "B3", "same decimal mark"),
        ([["x", "y"], ["a", "Free"], ["b", 4.95]], "B2", "`Free` is not a number"),
        ([["x", "y"], ["a", 1], ["b"], ["c", 3]], "B3", "no outcome"),
        ([["0-10", "low"], ["11-20", "high"]], "A1", "where a header should"),
        ([[None, "x", "y"], ["a", "b", "c"], ["d", "e", "f"]], "B1", "a title or the header"),
        ([["Max kg", "y"], [2, 5], [10, 8]], "A1", "an attribute or a limit"),
        ([["kg", "Zone 1", "Zone 2"], ["0-1", 3, 4]], "B1", "one more outcome"),
        ([["kg", "UK", "EU"], ["0-1", 3, 4], ["1+", 5, "n/a"]], "B1", "one more outcome"),
        ([["item", "price", "per"], ["a", 3.5, "box"], ["b", "£4", "kg"]], "B1", "one more"),
        ([["sku", "name", "y"], ["a", "b, c", 1], ["d", "e", 2], ["f", "g", 3]], "B1", "a remark"),
        ([["x", "kg", "y"], ["a", "0-2", 1], [None, "2-5", 2], ["b", "0-1", 3]], "A3", "one above"),
        ([["a", "b", None, "c", "d"], ["x", 1, None, "y", 2]], "D1", "a second table"),
    ],
)
def test_what_is_unclear_is_refused(read, rows, cell, message):
    with pytest.raises(RulegenError) as error:
        read(*rows)
    [problem] = error.value.problems
    assert problem.place.endswith(f"sheet `Sheet1`, cell {cell}")
    assert message in problem.message


def test_arrows_settle_a_grid(read):
    rules = read(["Rates"], ["kg", "→ UK", "→ EU"], ["up to 2 kg", 3, 4], ["over 2 kg", 5, 9])
    assert {name: got.outcome for name, got in rules.decide("3").items()} == {"UK": 5, "EU": 9}


@pytest.mark.parametrize(
    "rows",
    [
        [["a", 12, 1.5], ["a", 24, 2], ["b", 12, 3]],
        [["a", "> 5", 1], ["b", "> 7", 2], ["c", "> 9", 3]],
        [["> 9", "a", 1], ["> 7", "b", 2], ["> 5", "c", 3]],
        [["a", "p", 1], ["b", "any", 2], ["c", "q", 3]],
        [["a", "p", 1], ["any", "q", 2], ["b", "r", 3]],
        [["a", "p", 1], ["b", "p", 2], [None, "q", 3]],
        [["a", "p", 1], [None, "q", 2], ["otherwise", None, 3]],
        [["a", None, 1], [None, "q", 2], ["b", None, 3]],
    ],
)
def test_a_second_column_of_tests_is_kept(read, rows):
    assert read(["x", "z", "y"], *rows).text.count("input ") == 2


def test_categories_between_a_key_and_a_range_are_tests(read):
    rows = [[f"S{at}", "ab"[at % 2], f"{at}-{at + 5}", at] for at in range(4)]
    assert read(["sku", "region", "kg", "y"], *rows).text.count("input ") == 3


@pytest.mark.parametrize("price", ["POA", "£1.20 per kg"])
def test_words_among_prices_get_the_ways_to_write_them(read, price):
    with pytest.raises(RulegenError, match=r"write `0` for nothing to pay, `missing`"):
        read(["x", "y"], ["a", 4.95], ["b", price])


def test_empty_cells_under_two_levels_of_headings_are_refused(read):
    rows = ["UK", "fast", "0-2", 1], [None, None, "2-5", 2], ["EU", "slow", "0-1", 3]
    with pytest.raises(RulegenError, match=r"(?s)or the one above.*cell A3"):
        read(["zone", "service", "kg", "y"], *rows)


def test_a_workbook_with_no_table(read):
    with pytest.raises(RulegenError, match="no table of rules"):
        read(["just"], ["notes"])
