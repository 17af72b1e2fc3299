"""Counts the disagreements between the rules and each target, with SQL on real engines.

python -m benchmarks.agreement [--files 2000] [--no-suite] [--forms any db plain] [ENGINE ...]
python -m benchmarks.agreement --loaders [--no-suite] [--csv FILE ...] [--rules FOLDER]

Random rule files are held to the tests' reference interpreter, in every derived value too.
The rules that each learner finds in each suite table are held to the evaluator, on all its rows.
The engines `bigquery` and `trino` run only if named. Trino needs `trino-server` on the PATH.

With --loaders, each suite table is written as CSV, and it and each other CSV file (whose last
column is the target) are loaded by users' own tools. Every route from there is held to `score` on
the file.
"""

import logging
import sys
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from itertools import starmap
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

import rulegen
from benchmarks import suite
from benchmarks.timing import print_table
from tests.helpers import engines, loaders, sql
from tests.helpers.random_rules import random_cases, random_file
from tests.helpers.reference import interpret
from tests.helpers.runners import run_arrays, run_python

METHODS = ("rules", "tree")
IN_PYTHON = {"evaluator": run_arrays, "python": run_python}


def on_random_files(engine: engines.Engine, files: int, form: str) -> tuple[int, int]:
    """The cases that were tried, and those that came out differently."""
    tried = wrong = 0
    for seed in range(files):
        rules, cases = sql.random_trial(engine, seed)
        try:
            found = sql.disagreements(engine, rules, cases, form=form)
        except Exception as error:
            found = [error] * len(cases)
        if found:
            print(f"{engine.name}, {form}, seed {seed}: {str(found[0])[:500]}", file=sys.stderr)
        tried, wrong = tried + len(cases), wrong + len(found)
    return tried, wrong


def in_python(run: Callable[..., list[Any]], files: int) -> tuple[int, int]:
    tried = wrong = 0
    for seed in range(files):
        rng = Random(seed)
        book = rulegen.parse(random_file(rng)).book
        cases = random_cases(rng, book, 40)
        rows = zip(cases, run(book, cases), strict=True)
        if found := [case for case, row in rows if row != interpret(book, case)]:
            print(f"{run.__name__}, seed {seed}: {found[0]}", file=sys.stderr)
        tried, wrong = tried + len(cases), wrong + len(found)
    return tried, wrong


@cache
def learned(name: str) -> tuple[pl.DataFrame, list[rulegen.Rules]]:
    frame = pl.from_pandas(suite.load(name))
    rules = [rulegen.learn(frame, target=frame.columns[-1], method=method) for method in METHODS]
    return frame.with_row_index("row"), rules


def on_suite(engine: engines.Engine, form: str) -> tuple[int, int]:
    kinds = {pl.String: "text", pl.Boolean: "boolean", pl.Float64: "number"}
    tried = wrong = 0
    for name in suite.SUITE:
        frame, files = learned(name)
        types = {
            engine.stored(column, form): kinds.get(type(dtype), "BIGINT")
            for column, dtype in frame.schema.items()
        }
        engine.load("cases", types, frame.rows())
        for rules in files:
            expected = rules.score(frame).rows()
            found = sorted(engine.rows(sql.compiled(engine, rules, form))[1], key=lambda r: r[0])
            tried += len(expected)
            wrong += sum(ours != theirs for ours, theirs in zip(expected, found, strict=True))
    return tried, wrong


def learned_from(csv: Path, method: str, folder: Path) -> rulegen.Rules:
    """Learn rules from a CSV file, unless an earlier run has left them in `folder`."""
    path = folder / f"{csv.stem}.{method}.rules"
    if not path.exists():
        target = pl.read_csv(csv, n_rows=0, infer_schema=False).columns[-1]
        rulegen.learn(csv, target=target, method=method, output=path)
    return rulegen.load(path)


def through_loaders(files: list[Path], rules_folder: Path, scratch: Path) -> int:
    """Print the counts for each loader and route, and give the rows that came out differently."""
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for csv in files:
        learned = {method: learned_from(csv, method, rules_folder) for method in METHODS}
        for loader, (name, load) in loaders.LOADERS.items():
            engine = engines.start(name)
            made = load(csv, engine, scratch)
            for method, rules in learned.items():
                for route, result in loaders.compare_routes(rules, csv, engine, made).items():
                    is_error = isinstance(result, str)
                    if is_error or result["different"]:
                        print(csv.name, method, loader, route, result, sep=": ", file=sys.stderr)
                    counts[loader, route].update(["runs", "errors"] if is_error else ["runs"])
                    counts[loader, route].update({} if is_error else result)
    columns = ("runs", "errors", "same", "different")
    rows = ([*key, *(f"{count[c]:,}" for c in columns)] for key, count in counts.items())
    print_table(("Loader", "Route", "Runs", "Errors", "Rows the same", "Different"), rows)
    return sum(count["different"] for count in counts.values())


def as_csv(name: str, folder: Path) -> Path:
    path = folder / f"{name}.csv"
    suite.load(name).to_csv(path, index=False)
    return path


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="*", default=[*IN_PYTHON, *engines.NAMES])
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--forms", nargs="+", default=sql.FORMS)
    parser.add_argument("--no-suite", action="store_true")
    parser.add_argument("--loaders", action="store_true")
    parser.add_argument("--csv", nargs="+", type=Path, default=[])
    parser.add_argument("--rules", type=Path, help="keeps the learned rules between runs")
    given = parser.parse_args()
    logging.getLogger("rulegen").setLevel(logging.ERROR)
    if given.loaders:
        with TemporaryDirectory() as folder:
            scratch = Path(folder)
            files = [as_csv(name, scratch) for name in (() if given.no_suite else suite.SUITE)]
            sys.exit(through_loaders(files + given.csv, given.rules or scratch, scratch) > 0)
    wrong: list[int] = []

    def row(name: str, form: str) -> list[str]:
        if name in IN_PYTHON:
            counts = (0, 0, *in_python(IN_PYTHON[name], given.files))
        else:
            engine = engines.start(name)
            on_tables = (0, 0) if given.no_suite else on_suite(engine, form)
            counts = (*on_tables, *on_random_files(engine, given.files, form))
        wrong.extend(counts[1::2])
        return [name, form, *(f"{count:,}" for count in counts)]

    cases = f"Cases of {given.files:,} files"
    header = ("Engine", "Form", "Suite rows", "Different", cases, "Different")
    runs = ((n, form) for n in given.engines for form in ([""] if n in IN_PYTHON else given.forms))
    print_table(header, starmap(row, runs))
    sys.exit(any(wrong))


if __name__ == "__main__":
    main()
