"""Rules come back whole from a workbook, which is laid out for its owner."""

import shutil
import subprocess
import zipfile
from pathlib import Path

import openpyxl
import pytest

import rulegen
from rulegen import RulegenError
from rulegen.language.spelling import in_backticks, quote
from tests.helpers.workbooks import AWKWARD, essentials, random_rules

EXAMPLES = sorted((Path(__file__).parents[3] / "examples").glob("*.rules"))


@pytest.fixture
def workbook(tmp_path):
    return tmp_path / "rules.xlsx"


def through(rules, workbook):
    rulegen.convert(rules, workbook)
    return rulegen.convert(workbook)


def awkward_rules():
    """Each awkward text as a listed value, free text, an outcome, a label and a test's value."""
    values = ", ".join(map(quote, AWKWARD))
    lines = [f"input kind: {values}", "input note: text", f"decide out: {values} and said: text"]
    for at, text in enumerate(AWKWARD):
        value, pair = quote(text), f"({quote(text)}, {quote(AWKWARD[at - 1])})"
        # LibreOffice drops a carriage return, which a name has no escape for.
        label = "" if text == "else" or "\r" in text else f"{in_backticks(text)}: "
        lines += [
            f"  {label}if kind = {value} and note = {value} then {value}, {value}",
            f"  if kind in {pair} and note in {pair} then {value}, missing",
            f"  if kind != {value} and (note != {value} or note = {value}) then missing, {value}",
        ]
    lines += [f"test kind = {v}, note = {v} → out = {v}, said = {v}" for v in map(quote, AWKWARD)]
    return rulegen.parse("\n".join(lines))


@pytest.mark.parametrize("seed", range(40))
def test_a_random_file_keeps_its_logic_labels_comments_tests_and_evidence(seed, workbook):
    rules = random_rules(seed)
    assert essentials(through(rules, workbook)) == essentials(rules)


@pytest.mark.parametrize("file", EXAMPLES, ids=lambda file: file.stem)
def test_an_example_is_equivalent_and_keeps_its_tests_as_written(file, workbook):
    rules = rulegen.load(file)
    back = through(rules, workbook)
    assert essentials(back) == essentials(rules)
    assert rules.diff(back).equivalent
    assert back.text.partition("\ntest")[2] == rules.text.partition("\ntest")[2]


def test_a_file_whose_conditions_are_in_column_order_keeps_every_byte(workbook):
    text = """# Opening

version 2  # beside

input a: number

# A group
input b: required whole number between 0 and 9 missing -1, "n/k"

decide sum first: number
  base: always 1.50  [3 cases]

  # Above
  if a > 0 and a <= 1e3 and b in (1, 2) then a * 2  # beside
  if b > 5 - 3 then 10 - 20

test 1, 2 → first = 3.50

let c = first + 1  # after a decision

pca of a, b
  center 1, 2  # inside
  overall: 0.6, 0.8

decide last: yes, no
  if c > overall then yes
  else no

test if a > 5 → yes

# Closing
"""
    assert through(rulegen.parse(text), workbook).text == text


def test_text_stays_text_and_nothing_is_a_formula(workbook):
    rules = awkward_rules()
    assert essentials(through(rules, workbook)) == essentials(rules)
    cells = [c for sheet in openpyxl.load_workbook(workbook) for row in sheet.rows for c in row]
    filled = [cell for cell in cells if cell.value is not None]
    assert {(cell.data_type, cell.hyperlink) for cell in filled} == {("s", None)}
    assert {"=1+1", "007", "1-2", "TRUE", '"any"'} <= {cell.value for cell in filled}


def test_names_that_sheets_and_headers_cannot_hold(workbook):
    names = ["Inputs", "x" * 40, "x" * 41, "a/b", "a?b", "'", "History", "Rule", "n (sum)", "→ n"]
    names += ["Comment", "Evidence", "Notes", "Label", "two  spaces", "Claim about every case"]
    lines = ["input `Other conditions`: number"]
    for read, name in zip(["Other conditions", *names], names, strict=False):
        lines.append(f"decide `{name}`: number if `{read}` > 1 then 2")
    rules = rulegen.parse("\n".join([*lines, "test 1 → Rule = 2, Notes = 2"]))
    assert essentials(through(rules, workbook)) == essentials(rules)
    sheets = openpyxl.load_workbook(workbook).sheetnames
    assert sheets[:7] == [
        "Inputs 2",
        "x" * 31,
        "x" * 29 + " 2",
        "a b",
        "a b 2",
        "Rules",
        "History 2",
    ]


def test_the_layout(examples, workbook):
    rulegen.convert(examples / "credit.rules", workbook)
    book = openpyxl.load_workbook(workbook)
    others = ["Inputs", "Calculations", "Outcomes", "Tests", "About", "How to edit"]
    assert book.sheetnames == ["risk", "limit", *others]
    sheet = book["risk"]
    assert [[cell or "" for cell in row[:6]] for row in sheet.values] == [
        ["Rule", "burden", "settled", "country", "Other conditions", "→ risk"],
        ["no_figures", "", "", "", "burden is missing or income < 0", "high"],
        ["stretched", "> 0.45", "", "", "not coalesce(guarantor, false)", "high"],
        ["steady", "between 0 and 0.2", "true", "DE, NL", "", "low"],
        ["else", "", "", "", "", "medium"],
    ]
    assert sheet.freeze_panes == "B2"
    lists = {str(each.sqref): each.formula1 for each in sheet.data_validations.dataValidation}
    assert lists["F2:F1048576"] == '"low,medium,high"'
    assert sheet.column_dimensions["B"].number_format == "@"


def test_a_list_too_long_for_a_cell_goes_on_in_further_rows(workbook):
    values = ", ".join(f"value_{number}" for number in range(4000))
    rules = rulegen.parse(f"input k: {values}\ndecide d: {values} else k")
    assert through(rules, workbook).book == rules.book


def test_a_condition_too_long_for_a_cell_is_refused_and_not_cut(workbook):
    values = ", ".join(map(str, range(9000)))
    with pytest.raises(RulegenError, match=r"cell B2 of the sheet `d` needs over 32,767"):
        rulegen.convert(
            rulegen.parse(f"input k: number decide d: number if k in ({values}) then 1"), workbook
        )
    assert not workbook.exists()


@pytest.mark.parametrize(
    ("method", "megabytes", "message"),
    [(zipfile.ZIP_STORED, 21, "is over 20 MB"), (zipfile.ZIP_DEFLATED, 101, "unpacks to over 100")],
)
def test_a_large_workbook_is_refused_unread(workbook, method, megabytes, message):
    with zipfile.ZipFile(workbook, "w", method, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(megabytes * 10**6))
    with pytest.raises(RulegenError, match=message):
        rulegen.convert(workbook)
    workbook.unlink()


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not on PATH")
def test_a_save_by_libreoffice_changes_nothing(tmp_path):
    every = [awkward_rules(), *map(rulegen.load, EXAMPLES[:3]), *map(random_rules, range(3))]
    files = [tmp_path / f"{number}.xlsx" for number in range(len(every))]
    for rules, file in zip(every, files, strict=True):
        rulegen.convert(rules, file)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    options = ["--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "saved"]
    subprocess.run(["soffice", profile, *options, *files], check=True, capture_output=True)
    for rules, file in zip(every, files, strict=True):
        assert essentials(rulegen.convert(tmp_path / "saved" / file.name)) == essentials(rules)
