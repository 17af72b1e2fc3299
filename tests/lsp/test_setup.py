"""The lines that the manual gives for each editor."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.helpers.manual import ROOT

PAGE = (ROOT / "docs/edit/editors.md").read_text("utf-8")
BLOCKS = dict(re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", PAGE))
SHOW_FIRST_MISTAKE = """lua
vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end)
io.write(vim.bo.commentstring, " ", vim.diagnostic.get(0)[1].message)
""".replace("\n", " ")


def has_new_neovim():
    version = shutil.which("nvim") and subprocess.check_output(["nvim", "--version"], text=True)
    return bool(version) and tuple(map(int, re.findall(r"\d+", version)[:2])) >= (0, 11)


def test_helix_and_vs_code_serve_the_same_files_with_a_command_that_exists(cli):
    helix = tomllib.loads(BLOCKS["toml"])
    (language,) = helix["language"]
    (server,) = (helix["language-server"][name] for name in language["language-servers"])
    code = json.loads((ROOT / "editors/vscode/package.json").read_text("utf-8"))["contributes"]
    assert [f".{ending}" for ending in language["file-types"]] == code["languages"][0]["extensions"]
    assert language["scope"] == code["grammars"][0]["scopeName"]
    assert server["command"] == code["configuration"]["properties"]["rulegen.path"]["default"]
    assert "language server" in cli(*server["args"], "--help")[1]


@pytest.mark.skipif(not has_new_neovim(), reason="Neovim 0.11 or later is not on PATH")
def test_neovim_shows_a_mistake(tmp_path):
    (tmp_path / "init.lua").write_text(BLOCKS["lua"], "utf-8")
    (tmp_path / "a.rules").write_text("input income: number\nlet x = incme\n", "utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = "nvim", "--headless", "-u", "init.lua", "a.rules", "-c", SHOW_FIRST_MISTAKE, "-c", "q"
    settings = {"PATH": path, "HOME": str(tmp_path)}
    shown = subprocess.check_output(command, cwd=tmp_path, env=settings, text=True, timeout=120)
    assert shown.startswith("# %s unknown name `incme`")
