import csv
import io
import random
from datetime import date, time

import polars as pl
import pytest
import xlsxwriter

from rulegen.model.columns import values_of
from rulegen.model.types import DATE, NUMBER, TEXT
from rulegen.support.errors import RulegenError
from rulegen.tables.load import read
from rulegen.tables.options import ReadOptions
from rulegen.tables.splitting.holdout import format_1_draw


def rows_of(table):
    columns = [table.cells(name).fill_null("").to_list() for name in table.names]
    return [list(table.names), *map(list, zip(*columns, strict=True))]


def workbook(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for position, row in enumerate(rows):
                sheet.write_row(position, 0, row)
                if "=1/0" in row:
                    sheet.write_formula(position, row.index("=1/0"), "=1/0", None, "#DIV/0!")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("", "the table has no rows"),
        ("a,b\n", "the table has no rows"),
        ("a,b\n,\n \n", "the table has no rows"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "has 2 cells where the table has 3.*csv:3"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "has 3 cells where the table has 2.*csv:3"),
        ("a,b\n1,2,3\n4,5,6\n", "has 3 cells where the table has 2.*csv:2"),
        ("a,b,c\n1,2\n3,4\n", "has 2 cells where the table has 3.*csv:2"),
        ("x\n1,5\n2,5\n", "has 2 cells where the table has 1.*`separator`"),
        ('a,b\n"two\nlines",2\n\n3\n4,5\n', "has 1 cell.*csv:5"),
        ('a,b\n1,"open\n2,3\n', "quoted cell.*csv:2"),
        ('a,b\n1,"1"1"\n', "quoted cell.*csv:2"),
        ("a,b\nx,y\na,b\nu,v\n", "the header is repeated.*csv:3"),
        ("age,Age \n1,2\n", "two columns are named.*csv:1.*rename_duplicates=True"),
        ("a,b\n1,é\n".encode("cp1252"), "not UTF-8.*csv:2.*encoding="),
        (b"a,b\n" + b"1,2\n" * 2000 + b"1,\xe9\n", "not UTF-8.*csv:2002"),
        ("a,b\n1,2\n".encode("utf-16-le"), "not UTF-8.*encoding=.utf-16"),
        ("a,b\n1,2\n".encode("utf-16")[:-1], "not UTF-16"),
        ('[{"a": 1}, 2]', "not a JSON object.*row 2"),
        ('[{"a": 1},\n{"a": }]', "a JSON array.*line 2"),
        (b"\x28\xb5\x2f\xfd", "this kind of archive.*unpack it first"),
        ('{"a": 1}\n{"a": 2,}\n', "not a JSON object.*csv:2"),
        (b"PK\x03\x04 cut short", "cannot read this as an xlsx workbook"),
        (b"PAR1\x15 cut short", "cannot read this as a Parquet file"),
        (b"\xd0\xcf\x11\xe0", "save it as xlsx"),
        (b"\x1f\x8b", "decompress"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_is_refused_with_its_place(table, content, fault):
    with pytest.raises(RulegenError, match=f"(?s){fault}"):
        table(content)


def test_a_file_that_is_not_there(tmp_path):
    for path, fault in ((tmp_path / "no.csv", "no such file"), (tmp_path, "is a directory")):
        with pytest.raises(RulegenError, match=f"cannot read.*{fault}"):
            read(path, ReadOptions())


@pytest.mark.parametrize(
    ("content", "options", "rows"),
    [
        ("天气,b\n晴,1\n".encode("gbk"), {"encoding": "gbk"}, [["天气", "b"], ["晴", "1"]]),
        ("a\tb\r\né\t1\r\n".encode("utf-16"), {"encoding": "utf-16"}, [["a", "b"], ["é", "1"]]),
        ("|title\n39, x, y\n4,u,v\n", {"no_header": True},
         [["column_1", "column_2", "column_3"], ["39", " x", " y"], ["4", "u", "v"]]),
        ("\ufeff1,2\n", {"no_header": True}, [["column_1", "column_2"], ["1", "2"]]),
        ("by,me\na,b\n1,2\n", {"header_row": 2}, [["a", "b"], ["1", "2"]]),
        ("a^b\n1^2\n", {"separator": "^"}, [["a", "b"], ["1", "2"]]),
        ("a,a,a_2\n1,2,3\n", {"rename_duplicates": True}, [["a", "a_3", "a_2"], ["1", "2", "3"]]),
        (",a\n0,x\n", {}, [["column_1", "a"], ["0", "x"]]),
        ("a,,c\nx,y,z\n", {}, [["a", "column_2", "c"], ["x", "y", "z"]]),
        ('a,b\n5" pipe,2\n', {}, [["a", "b"], ['5" pipe', "2"]]),
        ('a, b\n1, "x, y"\n', {}, [["a", "b"], ["1", "x, y"]]),
        ("a,b\n1,2,\n3,4,\n", {}, [["a", "b"], ["1", "2"], ["3", "4"]]),
        ("a\n1\n\n2\n\n", {}, [["a"], ["1"], [""], ["2"]]),
        ("a,b\nx,1\ny,1\ntotal,5\n", {}, [["a", "b"], ["x", "1"], ["y", "1"], ["total", "5"]]),
        ("a,b\nx,1\ny,4\nTotal:,5\n", {}, [["a", "b"], ["x", "1"], ["y", "4"]]),
        ("Report, May\nBy,me\n\na,b,c,d\n1,2,3,4\n", {}, [list("abcd"), list("1234")]),
        ("Report\n\na,b\n1,2\n", {}, [["a", "b"], ["1", "2"]]),
    ],
    ids=lambda value: repr(value)[:30],
)  # fmt: skip
def test_layouts(table, content, options, rows):
    assert rows_of(table(content, **options)) == rows


def test_a_header_that_looks_like_data_is_noted(table, caplog):
    table("39,Private\n50,Private\n")
    assert "no_header=True" in caplog.text


def test_any_cells_survive_being_cut_into_blocks(table, small_blocks):
    rng = random.Random(0)
    pieces = ["a", "é", '"', ",", "\n", "\r\n", ";", "\\"]
    for ending in ("\n", "\r\n") * 5:
        rows = [["p", "q", "r"]]
        rows += [
            [f"k{n}", *("".join(rng.choices(pieces, k=rng.randrange(4))) for _ in "qr")]
            for n in range(30)
        ]
        text = io.StringIO()
        csv.writer(text, lineterminator=ending).writerows(rows)
        found = table(text.getvalue())
        assert rows_of(found) == rows
        line = text.getvalue().partition("k29")[0].count("\n") + 1
        assert found.place(29) == f"data.csv:{line}"


def test_a_workbook_keeps_every_digit_zero_and_date(table):
    rows = [["Title"], [], ["x", "code", "day"]]
    rows += [[0.1234567890123456, "007", date(2024, 3, 4)], [1e-12, 7, "5 Mar 2024"]]
    found = table(workbook(Data=rows), "data.XLSX")
    assert found.column("x", NUMBER).tolist() == [0.1234567890123456, 1e-12]
    assert values_of(found.column("code", TEXT), TEXT) == ["007", "7"]
    assert values_of(found.column("day", DATE), DATE) == [date(2024, 3, 4), date(2024, 3, 5)]


def test_an_error_in_a_workbook_is_not_taken_for_a_blank(table):
    found = table(workbook(Data=[["x", "y"], [1, "a"], ["=1/0", "b"]]), "data.xlsx")
    with pytest.raises(RulegenError, match=r"(?s)`#DIV/0!`.*data.xlsx, row 3"):
        found.column("x", found.infer("x"))


def test_a_typed_number_among_decimal_commas_is_not_taken_for_thousands(table):
    with pytest.raises(RulegenError, match="ambiguous"):
        table(workbook(Data=[["x"], [1.234], ["2,5"]]), "data.xlsx").column("x", NUMBER)


def test_sheets(table, caplog):
    book = workbook(Cover=[["Hello"]], May=[["a", "b"], [1, 2]], June=[["c", "d"], [3, 4]])
    assert table(book, "data.xlsx").names == ("a", "b")
    assert "read the sheet `May`" in caplog.text
    assert table(book, "data.xlsx", sheet="june").names == ("c", "d")
    assert table(book, "data.xlsx", sheet="3").names == ("c", "d")
    with pytest.raises(RulegenError, match=r"(?s)no sheet `July`.*`June`"):
        table(book, "data.xlsx", sheet="July")


def test_json_lines(table):
    text = '{"x": 1, "k": "007"}\n\n{"x": NaN}\n{"k": "b", "x": 0.1234567890123456}\n{"x": "n/a"}\n'
    found = table(text, "data.jsonl")
    assert values_of(found.column("x", NUMBER), NUMBER) == [1, None, 0.1234567890123456, None]
    assert values_of(found.column("k", TEXT), TEXT) == ["007", None, "b", None]
    assert found.place(2) == "data.jsonl:4"


def test_columns_are_found_by_name(table):
    found = table(" Age ,visits\n1,2\n")
    assert (found.find("AGE"), found.find("x")) == ("Age", None)
    with pytest.raises(RulegenError, match=r"(?s)no column `visit`.*did you mean `visits`"):
        found.require("visit")


def test_the_same_rows_are_held_out_in_any_order_and_format(tmp_path):
    rng = random.Random(0)
    rows = [
        (n, rng.random(), rng.choice(["a", "B", None]), date(2024, 1, n % 28 + 1), n % 3 == 0)
        for n in range(1000)
    ]
    frame = pl.DataFrame(rows, ["n", "x", "k", "day", "flag"], orient="row")

    def held(data, **options):
        found = read(data, ReadOptions(**options))
        return set(found.column("n", NUMBER)[format_1_draw(found, 0.2)])

    expected = held(frame)
    assert 160 < len(expected) < 240
    shuffled = frame.sample(fraction=1, shuffle=True, seed=1).select(frame.columns[::-1])
    scored = shuffled.with_columns(c_outcome=pl.lit("p"), c_rule=pl.lit("r1"), c_confidence=0.5)
    scored.write_csv(tmp_path / "a.csv", separator=";", decimal_comma=True)
    scored.write_parquet(tmp_path / "a.parquet")
    scored.write_ndjson(tmp_path / "a.jsonl")
    scored.write_excel(tmp_path / "a.xlsx")
    for data in (frame.to_pandas(), *tmp_path.iterdir()):
        assert held(data) == expected, data
    assert held(frame, where="n < 500") == held(frame.head(500)) == {n for n in expected if n < 500}


def test_identical_rows_are_held_out_in_proportion():
    found = read(pl.DataFrame({"x": ["a"] * 1000}), ReadOptions())
    assert 0.15 < format_1_draw(found, 0.2).mean() < 0.25


def test_a_decimal_comma_does_not_change_a_typed_number(table):
    book = workbook(Data=[["x", "y"], [1.234, 2.5], ["1.234", 3], ["2,5", 1e-12]])
    found = table(book, "data.xlsx", decimal="comma")
    assert found.column("x", NUMBER).tolist() == [1.234, 1234, 2.5]
    assert found.column("y", NUMBER).tolist() == [2.5, 3, 1e-12]


def test_a_time_of_day_in_a_workbook_gains_no_date(table):
    found = table(workbook(Data=[["x", "y"], [time(12, 30), "a"]]), "data.xlsx")
    assert found.cells("x").to_list() == ["12:30:00"]
