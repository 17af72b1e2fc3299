"""The library, the command line and the estimator offer the same options."""

import inspect
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import rulegen
from rulegen import RulegenError, Rules
from rulegen.sklearn import RuleClassifier
from rulegen.support.options import flag_of
from tests.helpers.manual import COMMAND_NAMES, ROOT, flags_in, flags_of

CALLS = {
    **{name: getattr(rulegen, name) for name in ("learn", "pca", "grade", "convert")},
    **{name: getattr(Rules, name) for name in ("score", "test", "diff", "measure", "report")},
    **{name: getattr(Rules, name) for name in ("refit", "verify")},
    "compile": Rules.to_sql,
}
# The library has `to_dict()` for the one, and `to_sql` and `to_python` for the other.
FORMS = {"--json", "--to", "-o"}
# The keywords that the command line takes as arguments, or has another flag for.
NOT_FLAGS = {"self", "data", "file", "new", "scale"}
REFERENCE = (ROOT / "docs/reference/commands.md").read_text("utf-8")


@pytest.mark.parametrize("command", CALLS)
def test_every_flag_is_a_keyword_and_every_keyword_a_flag(cli, command):
    keywords = inspect.signature(CALLS[command]).parameters.keys() - NOT_FLAGS
    assert keywords
    assert flags_of(cli, command) - FORMS == set(map(flag_of, keywords))


@pytest.mark.parametrize("command", COMMAND_NAMES)
def test_the_reference_lists_just_the_options_of_each_command(cli, command):
    rows = re.findall(rf"(?m)^\| \[?`{command}[ `].*", REFERENCE.partition("## Output files")[0])
    assert rows
    listed = flags_in(" ".join(rows))
    if "DATA" in rows[0]:
        listed |= flags_in(REFERENCE.partition("Every command that takes DATA")[2].split("\n\n")[0])
    assert listed == flags_of(cli, command) - {"--output"}


def test_the_estimator_has_the_defaults_of_learn():
    learn = inspect.signature(rulegen.learn).parameters
    assert all(
        learn[name].default == value for name, value in RuleClassifier().get_params().items()
    )


def test_every_public_method_is_documented():
    methods = inspect.getmembers(Rules, inspect.isfunction)
    assert [name for name, method in methods if name[0] != "_" and not method.__doc__] == []


def test_a_message_names_a_keyword_or_a_flag_as_the_caller_would(cli, examples):
    table = examples / "weather.csv"
    assert "`--holdout 0.2` sets a fifth" in cli("learn", table, "--holdout", 2).err
    with pytest.raises(RulegenError, match=r"`holdout=0\.2` sets a fifth"):
        rulegen.learn(table, holdout=2)


def test_no_message_outside_the_command_line_spells_a_flag():
    source = Path(rulegen.__file__).parent
    files = (file for file in source.rglob("*.py") if "cli" not in file.relative_to(source).parts)
    code = {file.name: re.sub(r'(?s)""".*?"""|# .*?\n', "", file.read_text()) for file in files}
    assert [name for name, text in code.items() if "`--" in text] == []


def test_no_scale_says_what_scale_false_does(examples):
    table = examples / "staff.csv"
    unscaled = rulegen.pca(table, no_scale=True)
    assert not unscaled.scaled
    assert unscaled.rules.text == rulegen.pca(table, scale=False).rules.text


@pytest.mark.parametrize(("least", "is_ok"), [(0.9, True), (0.95, False)])
def test_fail_under_decides_whether_a_measurement_is_ok(examples, least, is_ok):
    text = (examples / "weather.rules").read_text("utf-8")
    rules = rulegen.parse(text.replace("wind = windy then N", "temperature = cold then N"))
    assert rules.measure(examples / "weather.csv", fail_under=least).ok == is_ok


def test_into_makes_a_table(examples, tmp_path):
    with closing(sqlite3.connect(tmp_path / "days.db")) as database:
        database.execute("CREATE TABLE days AS SELECT 'overcast' outlook, '' humidity, '' wind")
        rules = rulegen.load(examples / "weather.rules")
        rules.score("days", db=f"sqlite:///{tmp_path}/days.db", into="scored")
        assert database.execute("SELECT class_rule FROM scored").fetchall() == [("r3",)]


def test_output_writes_the_file_and_keeps_one_that_is_there(examples, tmp_path):
    table, file = examples / "weather.csv", tmp_path / "a.rules"
    rules = rulegen.learn(table, method="id3", output=file)
    assert file.read_text("utf-8") == rules.text
    with pytest.raises(RulegenError, match="force=True"):
        rulegen.learn(table, output=file)
    assert rules.to_sql(output=tmp_path / "a.sql") == (tmp_path / "a.sql").read_text("utf-8")
