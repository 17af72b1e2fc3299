import ast
import builtins
import csv
import io
import subprocess
import symtable
import sys
from datetime import date, timedelta
from inspect import getsource

import pytest

import rulegen
from rulegen.targets.python import bundle


def test_the_module_runs_with_nothing_installed_and_adds_what_score_does(cli, examples, tmp_path):
    rules, table = examples / "credit.rules", examples / "applicants.csv"
    assert cli("compile", rules, "--to", "python", "-o", tmp_path / "credit.py").status == 0
    command = [sys.executable, "-I", "-S", tmp_path / "credit.py"]
    printed = subprocess.run(command, input=table.read_bytes(), capture_output=True, check=True)
    assert printed.stdout.decode() == cli("score", rules, table).out
    outcomes = [row["risk_outcome"] for row in csv.DictReader(io.StringIO(printed.stdout.decode()))]
    assert outcomes == ["low", "high", "medium", "high", "medium"]


@pytest.mark.parametrize("name", ["weather", "credit", "staff", "ratings"])
def test_every_helper_and_import_is_used(examples, name):
    nodes = list(ast.walk(ast.parse(rulegen.load(examples / f"{name}.rules").to_python())))
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.alias)}
    assert defined - {node.id for node in nodes if isinstance(node, ast.Name)} == set()


EVERY_HELPER = """
    input n: number
    input b: boolean
    input d: date
    input t: text
    let least = min(n, 1) + max(n, 2)
    decide fold: number
      if b and d > 2024-01-31 and t = "read_date" and coalesce(t, "x") = "y" then least
"""


def global_names(table):
    own = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    return own.union(*map(global_names, table.get_children()))


@pytest.mark.parametrize("text", [EVERY_HELPER, "decide a: b, c\n  else b"], ids=["all", "none"])
def test_the_module_is_python_3_8_and_defines_all_that_it_uses(text):
    code = rulegen.parse(text).to_python()
    nodes = list(ast.walk(ast.parse(code, feature_version=(3, 8))))
    assert not [n for n in nodes if getattr(n, "annotation", None) or getattr(n, "returns", None)]
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert imported <= sys.stdlib_module_names
    module = {"__name__": "exported"}
    exec(code, module)
    assert global_names(symtable.symtable(code, "exported", "exec")) <= {*module, *dir(builtins)}


def test_a_name_cannot_hide_a_helper():
    case = {"n": 5, "b": True, "d": "2024-02-01", "t": "y"}
    rules = rulegen.parse(EVERY_HELPER.replace('t = "read_date" and ', ""))
    assert rules.decide(case)["fold"].outcome == 6


def test_text_that_looks_like_a_helper_brings_none():
    rules = rulegen.parse('input t: text\ndecide d: a, b\n  if t = "it\'s read_date" then a')
    assert "def read_date" not in rules.to_python()


def test_the_runtime_defines_no_name_twice():
    statements = [s for module in bundle.SOURCES for s in ast.parse(getsource(module)).body]
    names = [s.name for s in statements if isinstance(s, ast.FunctionDef)]
    names += [s.targets[0].id for s in statements if isinstance(s, ast.Assign)]
    assert len(names) == len(set(names))


def test_a_file_name_cannot_become_code():
    rules = rulegen.parse("decide a: b, c\n  else b", source='x"""\nraise SystemExit #.rules')
    module = {"__name__": "exported"}
    exec(rules.to_python(), module)
    assert module["decide"]({})["a_outcome"] == "b"


def test_a_large_tree_compiled_in_parts_decides_as_its_export_does():
    days = [date(2020, 1, 1) + timedelta(at) for at in range(700)]
    lines = (f"  if day = {day} then {day + timedelta(900)}" for day in days)
    rules = rulegen.parse("\n".join(["input day: date", "decide due: date", *lines]))
    exported = {"__name__": "exported"}
    exec(code := rules.to_python(), exported)
    assert "_subtree" not in code
    for day in days * 2:
        due = rules.decide({"day": day})["due"].outcome
        assert due == day + timedelta(900)
        assert due in exported["decide"]({"day": day}).values()
    assert rules.decide({"day": None})["due"].outcome is None
