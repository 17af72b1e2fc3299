"""`convert` chooses formats by their endings, and loses no file."""

import pytest

import rulegen
from rulegen import RulegenError


def test_the_library_takes_rules_or_a_path_and_gives_the_rules(examples, tmp_path):
    rules = rulegen.load(examples / "shipping.rules")
    assert rulegen.convert(rules, tmp_path / "a.XLSX").book == rules.book
    assert rulegen.convert(tmp_path / "a.XLSX").text == rules.text
    rulegen.convert(str(tmp_path / "a.XLSX"), output=str(tmp_path / "a.rules"))
    assert (tmp_path / "a.rules").read_text("utf-8") == rules.text


def test_a_dash_prints_the_rules(cli, examples):
    file = examples / "weather.rules"
    assert cli("convert", file, "-o", "-").out == file.read_text("utf-8")


@pytest.mark.parametrize("name", ["out.xlsx", "out.rules"])
def test_a_file_that_is_there_takes_force_unless_it_would_not_change(cli, examples, tmp_path, name):
    output = tmp_path / name
    for _ in range(2):
        assert cli("convert", examples / "weather.rules", "-o", output).status == 0
    before = output.read_bytes()
    refused = cli("convert", examples / "credit.rules", "-o", output)
    assert (refused.status, output.read_bytes()) == (2, before)
    assert "`--force`" in refused.err
    assert cli("convert", examples / "credit.rules", "-o", output, "--force").status == 0
    assert output.read_bytes() != before


def test_the_input_is_never_replaced(examples, tmp_path):
    workbook = tmp_path / "a.xlsx"
    rulegen.convert(examples / "weather.rules", workbook)
    with pytest.raises(RulegenError, match="also an input"):
        rulegen.convert(workbook, workbook, force=True)


def test_a_failure_leaves_the_output_as_it_was(cli, tmp_path):
    (tmp_path / "a.xlsx").write_text("not a workbook")
    (tmp_path / "a.rules").write_text("# mine")
    run = cli("convert", tmp_path / "a.xlsx", "-o", tmp_path / "a.rules", "--force")
    assert run.status == 2
    assert "cannot read this workbook" in run.err
    assert (tmp_path / "a.rules").read_text() == "# mine"


@pytest.mark.parametrize(
    ("file", "output", "message"),
    [
        ("weather.csv", "a.rules", "cannot tell the format of"),
        ("weather.rules", "a.xls", "cannot tell the format of"),
        ("nowhere.xlsx", "a.rules", "cannot read `.*nowhere.xlsx`: no such file"),
        ("weather.rules", "no/folder.xlsx", "cannot write"),
    ],
)
def test_bad_paths(examples, tmp_path, file, output, message):
    with pytest.raises(RulegenError, match=message):
        rulegen.convert(examples / file, tmp_path / output)
    assert not list(tmp_path.iterdir())
