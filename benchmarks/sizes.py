"""Every command and library call on a small, a usual and a large input.

The last two columns are the time at ten times the rows or rules, over the time before. Linux only.
"""

import logging
import re
import shlex
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

import rulegen
from benchmarks.timing import Usage, duration, print_table, run_process
from benchmarks.trees import labels, table, twins


class Size(NamedTuple):
    rows: int
    rules: int


SMALL, USUAL, LARGE = Size(14, 5), Size(10_000, 200), Size(1_000_000, 2000)
FEWER_ROWS, FEWER_RULES = Size(100_000, 2000), Size(1_000_000, 200)
_CASE = ", ".join(["1"] * 20)
_TREE = "--method tree --target label"

_COMMANDS = (
    "learn {data} --target label",
    f"learn {{data}} {_TREE}",
    "pca {data}",
    "grade {data} --name g --grades a,b,c --columns x0,x1,x2,x3",
    f"eval {{rules}} '{_CASE}'",
    "ask {rules}",
    "score {rules} {data} -o scored.csv",
    "measure {rules} {data}",
    "measure {rules} {data} --event label=yes --amount x0",
    f"refit {USUAL.rules}.rules {{data}} -o -",
    "report {rules} {data} -o report.html",
    "diff {rules} {edited}",
    "diff {rules} {edited} {data}",
    "check {rules}",
    "test {rules} --generate",
    "fmt {rules} --check",
    "compile {rules} --to python",
    "compile {rules} --to sql",
    "verify {rules}",
    "convert {rules} -o table.xlsx --force",
    "convert {rules} -o table.dmn --force",
)
# Each call's parameters say which inputs it takes.
_CALLS: dict[str, Callable[..., object]] = {
    "learn(frame)": lambda frame: rulegen.learn(frame, "label"),
    'learn(frame, method="tree")': lambda frame: rulegen.learn(frame, "label", method="tree"),
    "pca(frame)": lambda frame: rulegen.pca(frame),
    "grade(frame)": lambda frame: rulegen.grade(frame, "x0,x1,x2,x3", name="g", grades="a,b,c"),
    "parse(text)": lambda rules: rulegen.parse(rules.text),
    "rules.decide(case), first call": lambda rules: rules.decide(_CASE),
    "rules.explain(case)": lambda rules: rules.explain(_CASE),
    "rules.score(frame)": lambda rules, frame: rules.score(frame),
    "rules.measure(frame)": lambda rules, frame: rules.measure(frame),
    'rules.profile(frame, rule="r1")': lambda rules, frame: rules.profile(frame, rule="r1"),
    'rules.suggest(frame, rule="r1")': lambda rules, frame: rules.suggest(frame, rule="r1"),
    "rules.report(frame)": lambda rules, frame: rules.report(frame),
    "rules.diff(edited)": lambda rules, edited: rules.diff(edited),
    "rules.check()": lambda rules: rules.check(),
    "rules.generate_tests()": lambda rules: rules.generate_tests(),
    "rules.fmt()": lambda rules: rules.fmt(),
    "rules.to_python()": lambda rules: rules.to_python(),
    "rules.to_sql()": lambda rules: rules.to_sql(),
    "rules.verify()": lambda rules: rules.verify(),
}


def main() -> None:
    logging.getLogger("rulegen").setLevel(logging.ERROR)
    header = ("14 rows, 5 rules", "10,000, 200", "1 M, 2,000", "10 × rows", "10 × rules")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        _write_inputs()
        print_table(("Command", *header), _commands())
        print_table(("Library call", *header), _calls())


def _write_inputs() -> None:
    for rows in (SMALL.rows, USUAL.rows, FEWER_ROWS.rows, LARGE.rows):
        frame = table(rows)
        pl.from_pandas(frame.assign(label=labels(frame))).write_csv(f"{rows}.csv")
    for leaves in (SMALL.rules, USUAL.rules, LARGE.rules):
        text = twins(leaves).rules.text
        Path(f"{leaves}.rules").write_text(text)
        Path(f"{leaves}-edited.rules").write_text(text.replace("then yes", "then no", 1))
    Path("answers").write_text("1\n" * 20)


def _row(name: str, run: Callable[[Size], Usage], rows: bool, rules: bool) -> tuple[str, ...]:
    usages = [run(size) for size in (SMALL, USUAL, LARGE)]
    growth = [
        f"{usages[-1].seconds / run(size).seconds:.1f}" if applies else ""
        for size, applies in ((FEWER_ROWS, rows), (FEWER_RULES, rules))
    ]
    cells = (duration(u.seconds) + (f", {u.peak_mb:.0f} MB" if u.peak_mb else "") for u in usages)
    return f"`{name}`", *cells, *growth


def _commands() -> Iterator[tuple[str, ...]]:
    def run(command: str, size: Size) -> Usage:
        files = {"rules": f"{size.rules}.rules", "edited": f"{size.rules}-edited.rules"}
        words = shlex.split(command.format(data=f"{size.rows}.csv", **files))
        program = Path(sys.executable).with_name("rulegen")
        return run_process([program, *words], 3 if size == SMALL else 1, stdin="answers")

    for command in _COMMANDS:
        name = re.sub(
            r" -o (?!table)\S+| --(target|name|grades|columns) \S+| '.*'| --force", "", command
        )
        name = name.format(data="DATA", rules="RULES", edited="EDITED")
        yield _row(name, partial(run, command), "{data}" in command, "{rules}" in command)


def _calls() -> Iterator[tuple[str, ...]]:
    def run(call: Callable[..., object], size: Size) -> Usage:
        makers: dict[str, Callable[[], Any]] = {
            "frame": lambda: pl.read_csv(f"{size.rows}.csv").rechunk(),
            "rules": lambda: rulegen.load(f"{size.rules}.rules"),
            "edited": lambda: rulegen.load(f"{size.rules}-edited.rules"),
        }
        timings = range(2 if size == SMALL else 1)  # the first call also pays for imports
        return min(_usage(call, *(makers[p]() for p in _parameters(call))) for _ in timings)

    for name, call in _CALLS.items():
        takes = _parameters(call)
        yield _row(name, partial(run, call), "frame" in takes, "rules" in takes)


def _parameters(call: Callable[..., object]) -> tuple[str, ...]:
    return call.__code__.co_varnames[: call.__code__.co_argcount]


def _usage(call: Callable[..., object], *arguments: object) -> Usage:
    """With no peak: in a shared process, what allocators keep and give back hides a call's own."""
    start = time.perf_counter()
    call(*arguments)
    return Usage(time.perf_counter() - start, 0, 0)


if __name__ == "__main__":
    main()
