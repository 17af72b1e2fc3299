"""The manual's examples are run in order, a page at a time, and its links are followed."""

import doctest
import os
import re
import shutil
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path

import pytest

import rulegen
from tests.helpers.manual import COMMAND_NAMES, PAGES, ROOT, flags_in, flags_of

BLOCK = re.compile(r"^```(console|sh|rules|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# A command ends at its first line break, but for an escaped one or a document that ends in END.
ENTRY = re.compile(r"(.*<<'END'\n(?s:.*?)\nEND|(?:.*\\\n)*.*)\n((?s:.*))")
UV_RUN = re.compile(r"uv run (?:--(?:extra|group|with) \S+ )*")
# These install, serve until they are stopped, or run for minutes. Their options are still checked.
NOT_RUN = re.compile(r"\binstall\b|npm |uv export|rulegen edit|pytest|-m benchmarks")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@cache
def read(path):
    return (ROOT / path).read_text("utf-8")


def links(page):
    """Each link within the project, as the path that it leads to and its anchor."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page))
    return [((page.parent / (target or page.name)).resolve(), anchor) for target, anchor in found]


@pytest.fixture
def folder(tmp_path, examples, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def shell(command, folder):
    """What a terminal would show: notes and results, in the order they were written."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-c", f"{UV_RUN.sub('', command)}\nexit"],  # so that bash stays as the parent
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=os.environ | {"PYTHONUNBUFFERED": "1", "PATH": path, "HOME": str(folder)},
    )


def check_session(block, folder):
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, shown = ENTRY.fullmatch(entry).groups()
        printed = shell(command, folder).stdout
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, printed, flags), f"{command}\n{printed}"
        assert "Traceback" not in printed
        assert "error:" in shown or not re.search("(?im)^error:", printed), f"{command}\n{printed}"


def check_script(block, folder):
    for command in block.replace("\\\n", "").splitlines():
        if not NOT_RUN.search(command):
            run = shell(command, folder)
            assert run.returncode == 0, f"{command}\n{run.stdout}"


def check_rules(block, folder):
    assert not rulegen.parse(block).test().failures
    if named := re.match(r"# (\S+\.rules)\n", block):
        (folder / named[1]).write_text(block, "utf-8")


@each_page
def test_what_a_page_shows_is_what_happens(page, folder):
    namespace = {}
    checks = {"console": check_session, "sh": check_script, "rules": check_rules}
    for kind, block in BLOCK.findall(read(page)):
        if kind == "python":
            exec(block, namespace)
        else:
            checks[kind](block, folder)


@each_page
def test_no_command_hides_in_a_block_that_is_not_run(page):
    blocks = re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", read(page))
    assert [kind for kind, _ in blocks if kind in ("", "bash", "shell", "py", "text")] == []


def test_each_option_that_is_named_with_a_command_is_one_of_its_own(cli):
    for command in COMMAND_NAMES:
        flags = flags_of(cli, command) | {"--help"}
        for page in PAGES:
            uses = re.findall(rf"(?:rulegen |`){command} ((?:\\\n|[^`|&\n])*)", read(page))
            assert flags_in(" ".join(uses)) <= flags, f"`{command}` in {page}"


@each_page
def test_each_extra_group_and_wheel_that_is_named_exists(page):
    settings, text = tomllib.loads(read("pyproject.toml")), read(page)
    project = settings["project"]
    extras = re.findall(r"(?:--extra |rulegen\[|\.whl\[)([\w,]+)", text)
    assert {e for each in extras for e in each.split(",")} <= project[
        "optional-dependencies"
    ].keys()
    assert set(re.findall(r"--group (\w+)", text)) <= settings["dependency-groups"].keys()
    assert set(re.findall(r"rulegen-([\d.]+)-py3", text)) <= {project["version"]}


def test_the_commands_for_the_tests_and_the_pins_are_those_in_use():
    (tests,) = re.findall(r"(?m)^uv run .*pytest$", read("README.md"))
    assert f" {tests}\n" in read(".ci/run")
    (export,) = re.findall(r"(?m)^uv export .*", read("docs/architecture.md"))
    assert export.replace(" --upgrade", "") in read("requirements.lock")


def test_the_hooks_that_are_shown_are_those_that_are_offered():
    pages = ("docs/edit/changes.md", ".pre-commit-hooks.yaml")
    shown, offered = (re.findall(r"- id: (\S+)", read(page)) for page in pages)
    assert shown == offered != []


@each_page
def test_links_lead_somewhere(page):
    assert [target for target, _ in links(page) if not target.exists()] == []


@each_page
def test_links_to_sections_name_a_heading(page):
    for target, anchor in links(page):
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


@pytest.mark.parametrize(
    ("index", "pattern"),
    [
        ("docs/README.md", "docs/**/*.md"),
        *(("README.md", f"docs/{task}/*.md") for task in ("learn", "edit", "judge", "run")),
        ("examples/README.md", "examples/*"),
    ],
)
def test_an_index_lists_every_file(index, pattern):
    listed = {target for target, _ in links(ROOT / index)} | {ROOT / index}
    assert set(ROOT.glob(pattern)) - listed == set()
