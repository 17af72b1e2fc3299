"""Runs the timing benchmarks, each in a process of its own, and can write their tables to the docs.

The benchmarks are those that the headings of docs/benchmarks.md name, under "Speed".
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
_SECTION = re.compile(r"^### [^\n]*\(`(\w+)`\)\n.*?(?=^#+ |\Z)", re.MULTILINE | re.DOTALL)
_TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)


def sections(page: str) -> dict[str, str]:
    """Find the text of each timing section, by the name of its script."""
    return {found[1]: found[0] for found in _SECTION.finditer(page, page.index("\n## Speed\n"))}


def with_tables(page: str, name: str, printed: str) -> str:
    """Replace the tables of a script's section with those that it printed, in order."""
    section, tables = sections(page)[name], _TABLE.findall(printed)
    if len(tables) != (held := len(_TABLE.findall(section))):
        sys.exit(f"{name} printed {len(tables)} tables, but its section holds {held}")
    return page.replace(section, _TABLE.sub(lambda _: tables.pop(0), section))


def main() -> None:
    known = sections(PAGE.read_text("utf-8"))
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(known)}")
    parser.add_argument("--write", action="store_true", help="replace the tables in the docs")
    given = parser.parse_args()
    if unknown := [name for name in given.names if name not in known]:
        parser.error(f"no timing section names {unknown[0]}")
    for name in given.names or known:
        print(f"\n## {name}", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{name}"]
        printed = subprocess.check_output(command, encoding="utf-8")
        print(printed, flush=True)
        if given.write:
            PAGE.write_text(with_tables(PAGE.read_text("utf-8"), name, printed), "utf-8")


if __name__ == "__main__":
    main()
