from datetime import date

import pytest

import rulegen
from rulegen.model.columns import values_of
from rulegen.model.types import BOOLEAN, DATE, NUMBER, TEXT, listed
from rulegen.support.errors import RulegenError

MANY = [str(number * 3) for number in range(500)]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1", " 2.5 ", "-3e2", "+4", ".5"], [1, 2.5, -300, 4, 0.5]),
        (
            ["1", "", " ", "?", "NA", "N/A", "null", "#N/A", "nan", "inf", "1e999"],
            [1] + [None] * 10,
        ),
        (["1,234.5", "1,234", "1,234,567"], [1234.5, 1234, 1234567]),
        (["12,5", "1,234", "1.234", "1.234.567,8"], [12.5, 1.234, 1234, 1234567.8]),
        (["1\u00a0234,5", "1 234", "1\u202f000"], [1234.5, 1234, 1000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["$1,234", "-$5", "$-6", "($7)", "$ (8)", "9"], [1234, -5, -6, -7, -8, 9]),
        (["12,50 €", "−3 €"], [12.5, -3]),
        (["US$ 5", "US$6.5"], [5, 6.5]),
        (["29.85%", "7%", "0", "0.7 %"], [0.2985, 0.07, 0, 0.007]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["0,125", "1,250"], [0.125, 1.25]),
        ([" 1,5", " NA", " -2e1 ", ",5"], [1.5, None, -20, 0.5]),
        ([" 1", " ?", " 2.5"], [1, None, 2.5]),
        (["0.1", "0.100000001", "16777217"], [0.1, 0.100000001, 16777217]),
    ],
)
def test_numbers(column, cells, numbers):
    assert column(cells) == column(cells, NUMBER) == numbers


def test_a_missing_code_may_have_a_decimal_comma(column):
    assert column(["1,5", "-9,9"], NUMBER, missing="-9,9") == [1.5, None]
    assert column(["1,5", "1,5", " 2.5 "], NUMBER, missing="1,5") == [None, None, 2.5]


@pytest.mark.parametrize(
    ("cells", "separator", "point", "comma"),
    [(["7", "1,234"], ",", 1234, 1.234), (["7", "1.234"], ";", 1.234, 1234)],
)
def test_an_ambiguous_number_is_refused_until_a_flag_settles_it(
    column, cells, separator, point, comma
):
    with pytest.raises(
        RulegenError, match=r"(?s)`1.234` in column `x` is ambiguous.*csv:3.*decimal="
    ):
        column(cells, separator=separator)
    assert column(cells, separator=separator, decimal="point") == [7, point]
    assert column(cells, separator=separator, decimal="comma") == [7, comma]


@pytest.mark.parametrize(
    ("text", "mark", "number", "other"),
    [
        ('x,y\n"1,234",2.5\n', "point", 1234, 2.5),
        ("x;y\n1,234;2,5\n", "comma", 1.234, 2.5),
        ("x;y\n1.234;2,5\n", "comma", 1234, 2.5),
        ("x;y\n1.234;2.5\n", "point", 1.234, 2.5),
        ("x;y\n1.250;1.2\n", "comma", 1250, 1.2),
        ("x;y\n52.521;1.200,5\n", "point", 52.521, 1200.5),
    ],
)
def test_another_column_does_not_settle_the_decimal_mark(table, text, mark, number, other):
    with pytest.raises(RulegenError, match=r"(?s)ambiguous.*csv:2.*decimal="):
        table(text).column("x", NUMBER)
    settled = table(text, decimal=mark)
    assert [settled.column(name, NUMBER)[0] for name in "xy"] == [number, other]


@pytest.mark.parametrize("separator", ",;|\t")
@pytest.mark.parametrize("form", ["{}", "${}", "-{}"])
def test_three_decimals_beside_a_whole_number_may_be_thousands(column, separator, form):
    cells = [form.format(cell) for cell in ("1.250", "950", "12.500")]
    with pytest.raises(RulegenError, match=r"(?s)1.250` in column `x` is ambiguous.*csv:2"):
        column(cells, separator=separator)
    assert list(map(abs, column(cells, separator=separator, decimal="comma"))) == [1250, 950, 12500]


@pytest.mark.parametrize(
    "text",
    [
        'x,y\n"1,234","12,345.50"\n"2,000",7.25\n',
        'x,y\n"1,234","12,345,000"\n2000,7\n',
        "x;y\n1.234;12.345,50\n2000;7,25\n",
    ],
)
def test_thousands_are_read_as_the_rest_of_the_table_writes_them(table, text):
    assert table(text).column("x", NUMBER).tolist() == [1234, 2000]
    script = {"__name__": "module"}
    exec(rulegen.parse("input x: number\ndecide d: boolean\n  else x = 1234").to_python(), script)
    _, rows = script["scored_rows"](text, *(script[n] for n in ("decide", "INPUTS", "CONVERTERS")))
    assert [row[2] for row in rows[1:]] == ["true", "false"]


def test_many_numbered_sections_stay_apart(column):
    sections = [f"{chapter}.{part}" for chapter in range(1, 9) for part in range(1, 13)]
    assert column(sections) == sections
    for amounts in (range(100, 400), range(110, 9000, 100)):
        cells = [spelled for n in amounts for spelled in (f"{n / 100:.2f}", str(n / 100))]
        assert column(cells) == list(map(float, cells))


def test_three_decimals_are_otherwise_decimals(column):
    assert column(["1.250", "12.500"], separator="\t") == [1.25, 12.5]
    assert column(["1.125", "950"]) == [1.125, 950]


def test_the_whole_column_is_judged_and_not_one_batch(tmp_path, small_blocks):
    rules, path = rulegen.parse("input x: number\ndecide d: number\n  else x\n"), tmp_path / "a.tsv"
    path.write_text("k\tx\n" + "a\t1.250\n" * 20 + "b\t950\n")
    with pytest.raises(RulegenError, match="ambiguous"):
        rules.score(path)
    path.write_text("k\tx\n" + "a\t1.250\n" * 20 + "b\t9,5\n")
    assert rules.score(path)["d_outcome"][0] == 1250


def test_a_decimal_comma_elsewhere_casts_doubt_on_a_point(table):
    with pytest.raises(RulegenError, match="ambiguous"):
        table('x,y\n1.234,"2,5"\n').column("x", NUMBER)


def test_rows_left_out_still_show_the_decimal_mark(table):
    assert table("k;x\na;1.234\nb;2,5\n", where="k = a").column("x", NUMBER).tolist() == [1234]


@pytest.mark.parametrize(
    ("cells", "fault"),
    [
        (["1.5", "2,5"], "`2,5` in column `x` is not a number with a decimal point"),
        (["$5", "€6"], "`€6` in column `x` is not in the same unit as `\\$5`"),
        (["5%", "6"], "not in the same unit"),
        (["5", "1,23,4"], "is not a number"),
        (["5", "1_000"], "is not a number"),
        (["5", "12 kg"], "is not a number"),
        (["5", "\x1b[31m"], r"`\\x1b\[31m`"),
    ],
)
def test_what_is_not_a_number(column, cells, fault):
    with pytest.raises(RulegenError, match=f"(?s){fault}.*data.csv:3"):
        column(cells, NUMBER)


@pytest.mark.parametrize("stray", ["#DIV/0!", "about 5", "-", "１２"])
def test_a_stray_cell_far_down_does_not_turn_numbers_into_categories(column, stray):
    with pytest.raises(RulegenError, match=f"(?s)`{stray}` in column `x`.*data.csv:502"):
        column([*MANY, stray])


@pytest.mark.parametrize(
    "cells",
    [
        [*MANY, "07"],
        [*map(str, range(10, 99)), "07"],
        ["3", "12", "07", "7", "5"],
        ["1.5", "03", "4.25", "7"],
        ["0", "1", "1.0", "0.0", "-0.0"],
        [*(f"{number / 10}" for number in range(200)), "2.50", "3.50", "4.50"],
        [*[f"37.{tenth}" for tenth in range(10)] * 20, "38.5", "38.50"],
    ],
    ids=lambda cells: cells[-1],
)
def test_an_odd_spelling_among_measurements_is_a_number(column, cells):
    assert column(cells) == list(map(float, cells))


@pytest.mark.parametrize("numbers", [MANY, list("12345") * 100], ids=["many", "few"])
@pytest.mark.parametrize("repeats", [1, 4])
def test_many_stray_words_do_not_turn_numbers_into_categories(column, numbers, repeats):
    strays = ["ask", "tbd", "pending", "lost", "see note", "-"] * repeats
    with pytest.raises(RulegenError, match=r"(?s)`ask` in column `x`.*csv:502.*categorical"):
        column([*numbers, *strays])


def test_missing_words(column):
    assert column([*MANY, "-"], missing="-")[-1] is None
    assert column(["1", "-999", "-999.0"], missing=["-999"]) == [1, None, None]
    assert column(["a", " Unknown"], missing=["unknown"]) == ["a", None]


def test_percent_signs_and_short_years_are_noted(column, caplog):
    column(["25%"])
    column(["25/12/70"])
    assert "`25%` in column `x` is read as 0.25" in caplog.text
    assert "`25/12/70` in column `x` is read as 1970-12-25" in caplog.text


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31", "2024/1/31", "2024.01.31", "2024年1月31日", "31/01/2024", "1/31/2024",
        "31.01.2024", "31-01-24", "31 Jan 2024", "31-JAN-24", "31JAN2024", "January 31, 2024",
        "Jan. 31st 2024", "2024-01-31 23:59:59.5", "2024-01-31T23:00:00-05:00", "1/31/2024 1:05 PM",
    ],
)  # fmt: skip
def test_dates(column, cell):
    assert column([cell, "NA"], DATE) == [date(2024, 1, 31), None]
    assert str(column([cell, "NA"])[0])[:10] == "2024-01-31"


def test_the_order_of_day_and_month(column, table):
    assert column(["03/04/2024", "13/04/2024"])[0] == date(2024, 4, 3)
    assert column(["03/04/2024", "04/13/2024"])[0] == date(2024, 3, 4)
    assert column(["03.04.2024"]) == [date(2024, 4, 3)]
    assert column(["03/04/2024"], dates="mdy") == [date(2024, 3, 4)]
    assert column(["24/03/04"], dates="ymd") == [date(2024, 3, 4)]
    with pytest.raises(RulegenError, match="ambiguous"):  # another column settles nothing
        table("x,y\n03/04/2024,04/30/2024\n").column("x", DATE)
    both = table("x,y\n03/04/2024,04/30/2024\n", dates="mdy")
    assert values_of(both.column("x", DATE), DATE) == [date(2024, 3, 4)]
    with pytest.raises(RulegenError, match=r"(?s)`03/04/2024`.*ambiguous.*csv:3.*dates="):
        column(["01/01/2024", "03/04/2024"])
    with pytest.raises(RulegenError, match=r"(?s)`04/13/2024`.*order dmy.*csv:3"):
        column(["13/04/2024", "04/13/2024"])


@pytest.mark.parametrize("cell", ["2024-02-30", "45355", "2024-01-31 to 2024-02-01", "1.2.10"])
def test_what_is_not_a_date(column, cell):
    with pytest.raises(RulegenError, match="is not a date"):
        column([cell], DATE)


def test_booleans(column):
    assert column(["TRUE", "false", "", "NA"]) == [True, False, None, None]
    assert column(["Yes", "n", "1", "0.0", "?"], BOOLEAN) == [True, False, True, False, None]
    with pytest.raises(RulegenError, match=r"(?s)`maybe`.*not true or false.*csv:3"):
        column(["yes", "maybe"], BOOLEAN)


@pytest.mark.parametrize(
    "cells",
    [
        ["yes", "no"],
        ["007", "12"],
        ["1234567890123456789", "1234567890123456788"],
        ["NA", "ZA"],
        ["0", "1", "2", "3+", "3+"],
        ["1.2.10", "1.2.11"],
        ["02134", *map(str, range(10001, 10200))],
        ["7", "07", "007"],
        [f"3.{minor}" for minor in range(1, 14)] * 5,
        ["1E3", "1000", "2E1"],
        ["+1", "1", "44"],
        [*MANY, *(f"C{number}" for number in range(10))],
    ],
)
def test_categories_keep_their_spelling(column, cells):
    assert column(cells) == cells


def test_in_text_only_an_empty_cell_is_missing(column):
    assert column(["NA", " ?", "", " "], TEXT) == ["NA", "?", None, None]


def test_letter_cases_merge_under_the_commonest_in_any_order(table):
    assert table("x\nsun\nRAIN\n rain\nrain\n").infer("x") == listed("sun", "rain")
    assert table("x\nrain\nRain\n").infer("x") == table("x\nRain\nrain\n").infer("x")


@pytest.mark.parametrize("twin", ["é b.", "é\u00a0b", "e\u0301 b", "é ｂ"])
def test_values_that_only_look_alike_are_noted(column, caplog, twin):
    assert column(["é b", twin]) == ["é b", twin]
    assert "look alike" in caplog.text


def test_numbers_with_a_unit_are_noted(column, caplog):
    assert column(["1 kg", "2 kg", "3 kg", "4 kg"])[0] == "1 kg"
    assert "because of its `kg`" in caplog.text


@pytest.mark.parametrize(
    ("name", "cells", "is_id"),
    [
        ("x", ["k1", "k2", "k3", "k4"], True),
        ("x", ["k1", "k2", "k3", "k1"], False),
        ("x", range(100, 120), True),
        ("x", range(19), False),
        ("x", range(0, 200, 7), False),
        ("paid", range(0, 200, 7), False),
        ("customerID", range(0, 200, 7), True),
        ("order_no", range(0, 200, 7), True),
        ("price_index", [*range(0, 200, 7), 7, 14], False),
        ("price_index", range(0, 200, 7), False),
        ("calls_no", [*range(0, 200, 7), 7], False),
        ("customer_id", [*range(0, 200, 7), 7], True),
        ("age", [*range(18, 60)] * 2, False),
    ],
)
def test_ids(table, name, cells, is_id):
    assert table(f"{name},y\n" + "".join(f"{cell},a\n" for cell in cells)).is_id(name) == is_id


def test_an_only_column_is_no_id(table):
    assert not table("x\nk1\nk2\nk3\n").is_id("x")


def test_an_id_is_still_one_among_some_of_the_rows(table):
    rows = "".join(f"{number},{number % 2}\n" for number in range(60))
    assert table(f"x,y\n{rows}", where="y = 1").is_id("x")


@pytest.mark.parametrize("money", ["{} €", "€{}", "R$ {}", "{} kr", "EUR {}"])
def test_a_point_in_continental_money_may_separate_thousands(column, money):
    cells = [money.format(amount) for amount in ("950", "12.500")]
    with pytest.raises(RulegenError, match="is ambiguous"):
        column(cells)
    assert column(cells, decimal="comma") == [950, 12500]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1.5", "03", "04", "7"], "the code `03`"),
        (["1.1", "1.2", "1.10"], "the code `1.10`"),
        (["A$1.5", "A$2", "A$4", "A$8"], "its `A$`"),
        (["01", "02", "03", "14"], None),
    ],
)
def test_measurements_become_categories_only_with_a_note(column, caplog, cells, cause):
    assert column(cells) == cells
    assert cause in caplog.text if cause else not caplog.text
