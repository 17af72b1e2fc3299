"""The pages of the manual, and what each command's `--help` offers."""

import re
from pathlib import Path

from rulegen.cli import COMMANDS

ROOT = Path(__file__).resolve().parents[2]
PAGES = [
    *(ROOT / name for name in ("README.md", "CHANGELOG.md", "examples/README.md")),
    *sorted((ROOT / "docs").rglob("*.md")),
]
COMMAND_NAMES = [name for names in COMMANDS.values() for name in names]


def flags_in(text):
    return set(re.findall(r"(?<![\w-])(?:--[a-z][a-z-]*|-o\b)", text))


def flags_of(cli, command):
    """The flags that a command's help lists, less `--help` itself."""
    terms = re.findall(r"(?m)^  (-[\w, -]+?)(?: [^-]|$)", cli(command, "--help").out)
    return flags_in(" ".join(terms)) - {"--help"}
