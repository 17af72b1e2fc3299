"""Scored CSV is safe in a spreadsheet, keeps its table's notation, and scores the same again."""

import csv
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from python_calamine import CalamineWorkbook

import rulegen
from rulegen.scoring.options import ScoreOptions
from rulegen.scoring.table import score_as_csv

FORMULAS = [
    *("=1+1", "+cmd|' /c calc'!A0", "-2+3+cmd|x!A0", "@SUM(A1)", "+1+1", "-ve", "-A1"),
    *("\t=1+1", "\r=1+1", " =1", "\n=1", "\x00=1", "＝1+1", '=1+2";=1+2', "+1\n=2"),
]
HARMLESS = [
    *("-5", "-1.5e-3", "-1.234,5", "-$12", "-5 %", "-inf", "+7", "-", "--", "a=1", "é", "'=1+1"),
    *("+1 (555) 010-0000", "+49 (0)30/1234-567", "+33.1.23.45.67.89", "+1 555 0100 ext. 12"),
]
TEXT_RULES = rulegen.parse("input t: text\ndecide d: text\n  else t\n")
AMOUNTS = rulegen.parse("""
input x: number
let half = x / 2
decide d: hi, lo
  r1: if x > 100 then hi  [3 of 4]
  else lo  [1 of 2]
""")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows_of(name):
    with Path(name).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="\t" if name.endswith("tsv") else ","))


def sheet_rows(name):
    return (
        CalamineWorkbook.from_path(name)
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()[1:]
    )


def run_script(rules, name, **options):
    rules.to_python(output="module.py", **options)
    command = [sys.executable, "-I", "-S", "module.py"]
    return subprocess.run(command, input=Path(name).read_bytes(), capture_output=True)


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_only_formulas_are_escaped(name, dtype, caplog):
    cells = pl.Series(FORMULAS + HARMLESS, dtype=dtype)
    pl.DataFrame({"=head": cells, "t": "=x"}).write_parquet("in.parquet")
    TEXT_RULES.score("in.parquet", output=name, keep="=head")
    header, *rows = rows_of(name)
    assert header[0] == "'=head"
    assert [row[0] for row in rows] == [f"'{cell}" for cell in FORMULAS] + HARMLESS
    assert {row[1] for row in rows} == {"'=x"}
    assert f"apostrophe before {1 + len(FORMULAS) + len(cells)} cells" in caplog.text


def test_standard_output_and_other_formats_are_not_escaped(capfd, caplog):
    Path("in.csv").write_text("t\n=1+1\n")
    TEXT_RULES.score_file("in.csv")
    assert capfd.readouterr().out.endswith("\n=1+1,=1+1,else,\n")
    TEXT_RULES.score("in.csv", output="out.jsonl")
    assert pl.read_ndjson("out.jsonl")["t"].item() == "=1+1"
    assert not caplog.text


def test_escaped_output_scores_the_same_and_is_not_escaped_twice():
    rules = rulegen.parse("""
        input `@sign`: "+ve", "-ve", "'-listed"
        input t: text
        decide d: text
          if `@sign` = "+ve" then t
          if `@sign` = "'-listed" then "as listed"
          else "other"
    """)
    Path("in.csv").write_text("@sign,t\n+ve, =1+1\n+ve,'+44 20\n-ve,a\n'-listed,a\n")
    rules.score("in.csv", output="once.csv")
    again = rules.score("once.csv", prefix="new_", strict=True)
    assert again["new_d_outcome"].to_list() == ["=1+1", "'+44 20", "other", "as listed"]
    rules.score("once.csv", output="twice.csv", keep="@sign,t")
    assert Path("twice.csv").read_text() == Path("once.csv").read_text()


def test_the_script_does_not_misread_an_escaped_cell():
    Path("in.csv").write_text("t\n=1+1\n")
    TEXT_RULES.score("in.csv", output="out.csv")
    done = run_script(TEXT_RULES, "out.csv", prefix="new_")
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"is escaped" in done.stderr


@pytest.mark.parametrize(
    ("text", "last_row"),
    [
        ("id;x\na;2,5\nb;1.250\n", "b;1.250;625,0;hi;r1;0,75;0,75"),
        ("id;x\n2,5;2\n3;1250\n", "3;1250;625,0;hi;r1;0,75;0,75"),
        ("id;x\na;2.5\nb;1250\n", "b;1250;625.0;hi;r1;0.75;0.75"),
        ("id\tx\na\t2,5\nb\t1.250\n", "b\t1.250\t625,0\thi\tr1\t0,75\t0,75"),
        ("id|x\n1,2|2\n3|1250\n", "3|1250|625.0|hi|r1|0.75|0.75"),
        ('id,x\na,"2,5"\nb,1.250\n', 'b,1.250,"625,0",hi,r1,"0,75","0,75"'),
    ],
)
def test_every_csv_output_has_the_separator_and_decimal_mark_of_the_input(text, last_row, capfd):
    Path("in.csv").write_text(text)
    AMOUNTS.score("in.csv", output="out.csv", derived=True)
    written = Path("out.csv").read_text()
    assert written.splitlines()[-1] == last_row
    AMOUNTS.score_file("in.csv", derived=True)
    assert capfd.readouterr().out == written
    assert run_script(AMOUNTS, "in.csv", derived=True).stdout.decode() == written
    assert AMOUNTS.score("out.csv", keep=[])["d_outcome"].to_list() == ["lo", "hi"]


@pytest.mark.parametrize("name", ["out.tsv", "out.xlsx", "out.parquet", "out.jsonl"])
@pytest.mark.parametrize("cells", [["1.250", "2.000"], ["1.250", "2.000,5"]])
def test_thousands_never_become_a_fraction_in_another_format(name, cells):
    Path("in.csv").write_text(f"id;x\na;{cells[0]}\nb;{cells[1]}\n")
    AMOUNTS.score("in.csv", output=name, decimal="comma", where="id = a")
    for options in ({}, {"decimal": "comma"}):
        assert AMOUNTS.score(name, keep=[], derived=True, **options)["half"].item() == 625


def test_thousands_stay_thousands_when_the_cell_that_showed_it_is_left_out():
    Path("in.csv").write_text('id,x\na,1.250\nb,"2,5"\n')
    AMOUNTS.score("in.csv", output="out.csv", where="id = a")
    assert AMOUNTS.score("out.csv", keep=[])["d_outcome"].item() == "hi"


def test_a_workbook_gets_numbers_for_decimal_commas_and_text_for_what_may_be_thousands():
    Path("in.csv").write_text("x;rate;other\n2,5;0,25;1.250\n1.250;0,5;2.500\n")
    AMOUNTS.score("in.csv", output="out.xlsx")
    assert [row[:3] for row in sheet_rows("out.xlsx")] == [
        [2.5, 0.25, "1.250"],
        [1250, 0.5, "2.500"],
    ]


def test_a_workbook_read_with_a_decimal_comma():
    pl.DataFrame({"id": ["a", "b"], "x": [1.234, 250.5]}).write_excel("in.xlsx")
    AMOUNTS.score("in.xlsx", output="out.csv", decimal="comma")
    assert Path("out.csv").read_text().splitlines()[1] == "a;1,234;lo;else;0,5;0,5"
    assert AMOUNTS.score("out.csv", keep=[])["d_outcome"].to_list() == ["lo", "hi"]
    AMOUNTS.score("in.xlsx", output="out.xlsx", decimal="comma")
    assert [row[1] for row in sheet_rows("out.xlsx")] == [1.234, 250.5]


@pytest.mark.parametrize(("declared", "given"), [(' missing "=none"', ()), ("", "=none")])
def test_a_number_column_is_searched_if_a_missing_code_is_a_formula(declared, given):
    Path("in.csv").write_text("x,y\n-5,-6\n=NONE,=1\n")
    rules = rulegen.parse(f"input x: number{declared}\ndecide d: number\n  else x\n")
    rules.score("in.csv", output="out.csv", missing=given)
    assert [row[:2] for row in rows_of("out.csv")[1:]] == [["-5", "-6"], ["'=NONE", "'=1"]]


def test_the_bytes_of_a_scored_file_can_be_had_without_one():
    Path("in.csv").write_text("x;t\n1,5;=1\n")
    AMOUNTS.score("in.csv", output="out.csv")
    found = score_as_csv(AMOUNTS.book, AMOUNTS.plan(), ScoreOptions(data="in.csv"))
    assert found == Path("out.csv").read_bytes()
    assert b"1,5;'=1;lo" in found


def test_csv_spells_an_amount_without_binary_noise_and_parquet_keeps_the_float():
    rules = rulegen.parse("input a: number\ninput b: number\ndecide d: number\n  else a + b\n")
    sums = {"1.1,2.2": "3.3", "-0.1,-0.2": "-0.3", "1e-10,0": "1e-10", "1e305,0": "1e+305"}
    sums |= {"0.1234567,0": "0.1234567", "1,1e-13": "1.0000000000001", "1,": ""}
    Path("in.csv").write_text("\n".join(["a,b", *sums]))
    rules.score("in.csv", output="out.csv")
    assert [row[2] for row in rows_of("out.csv")[1:]] == list(sums.values())
    assert run_script(rules, "in.csv").stdout == Path("out.csv").read_bytes()
    rules.score("in.csv", output="out.parquet")
    assert pl.read_parquet("out.parquet")["d_outcome"][0] == 1.1 + 2.2
