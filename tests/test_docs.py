"""Every `console`, `rules` and `python` block of the manual is run, in order, a page at a time."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rulegen
from rulegen.cli import COMMANDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NAMES = [name for names in COMMANDS.values() for name in names]
BLOCK = re.compile(r"^```(console|rules|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@pytest.fixture
def folder(tmp_path, examples, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path


def shell(command):
    """What a terminal would show: notes and results, in the order they were written."""
    return subprocess.run(
        ["bash", "-c", command.replace("uv run ", "")],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=os.environ | {"PYTHONUNBUFFERED": "1"},
    )


def check_session(block):
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, shown = re.split(r"(?<!\\)\n", entry, maxsplit=1)
        printed = shell(command).stdout
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, printed, flags), f"{command}\n{printed}"
        assert "Traceback" not in printed
        assert "error:" in shown or not printed.startswith("error:"), f"{command}\n{printed}"


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda page: page.name
)
def test_what_a_page_shows_is_what_happens(page, folder):
    namespace = {}
    for kind, block in BLOCK.findall(page.read_text("utf-8")):
        if kind == "console":
            check_session(block)
        elif kind == "python":
            exec(block, namespace)
        else:
            assert not rulegen.parse(block).test().failures


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_to_sections_name_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text("utf-8")):
        text = (page.parent / (target or page.name)).read_text("utf-8")
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
