"""What `--help` shows, and what a shell completes."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers.manual import COMMAND_NAMES

SERVERS = {"edit", "lsp"}  # they run until they are stopped, and have tests of their own


@pytest.mark.parametrize("command", ["", *COMMAND_NAMES])
def test_help_names_no_python_type(cli, command):
    status, shown, _ = cli(*command.split(), "--help")
    assert status == 0
    assert re.findall(r"<\w+[>|]|\{\w+|\[\[|\bNone\b", shown) == []


def test_only_an_option_that_takes_a_value_shows_one(cli):
    shown = cli("score", "--help").out
    assert shown.startswith("Usage: rulegen score [OPTIONS] RULES DATA\n")
    terms = set(re.findall(r"(?m)^  (-.*?)  ", shown))
    assert {"--strict", "-o, --output FILE", "--prefix TEXT", "--decimal point|comma"} <= terms


@pytest.mark.parametrize("command", [name for name in COMMAND_NAMES if name not in SERVERS])
def test_the_example_in_the_help_runs(cli, command, examples, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples")
    shutil.copy(examples / "loans.rules", tmp_path / "edited.rules")
    monkeypatch.chdir(tmp_path)
    program, *words = shlex.split(cli(command, "--help").out.partition("\nExample:\n")[2])
    assert (program, words[0]) == ("rulegen", command)
    assert cli(*words, stdin="overcast\n").status == 0


def completed(cli, monkeypatch, shell, line):
    """What rulegen answers when that shell's script asks it to complete a line."""
    words = line.split(" ")
    asked = {
        "_RULEGEN_COMPLETE": f"complete_{shell}",
        "COMP_WORDS": line,
        "COMP_CWORD": str(len(words) - 1),
        "_TYPER_COMPLETE_ARGS": line,
        "_TYPER_COMPLETE_FISH_ACTION": "get-args",
        "_TYPER_COMPLETE_WORD_TO_COMPLETE": words[-1],
    }
    for name, value in asked.items():
        monkeypatch.setenv(name, value)
    return cli().out


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "powershell"])
@pytest.mark.parametrize(
    ("line", "offered", "not_offered"),
    [
        ("rulegen mea", "measure", "learn"),
        ("rulegen learn data.csv --max-r", "--max-rules", "--max-conditions"),
        ("rulegen learn data.csv --method p", "prism", "tree"),
        ("rulegen compile a.rules --dialect sn", "snowflake", "sqlite"),
    ],
)
def test_each_shell_is_offered_what_fits(cli, monkeypatch, shell, line, offered, not_offered):
    answer = completed(cli, monkeypatch, shell, line)
    assert offered in answer
    assert not_offered not in answer


@pytest.mark.parametrize("line", ["check ex", "eval ./ex", "learn ex", "score a b -o ex"])
def test_the_names_of_files_are_left_to_the_shell(cli, monkeypatch, line):
    assert completed(cli, monkeypatch, "zsh", f"rulegen {line}") == "_files\n"


def test_bash_completes_once_the_script_is_installed(tmp_path):
    script = """
        rulegen --install-completion > /dev/null && source ~/.bashrc
        COMP_WORDS=(rulegen compile --to s) COMP_CWORD=3
        _rulegen_completion rulegen && echo "${COMPREPLY[@]}"
    """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {"HOME": str(tmp_path), "PATH": path}
    assert subprocess.check_output(["bash", "-c", script], env=env, text=True) == "sql\n"
