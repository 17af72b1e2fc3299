"""Learning from large tables, timed beside C5.0 and scikit-learn in the same run.

python -m benchmarks.large_learning [flights] [planted] [growth]

C5.0 needs `Rscript` on the PATH with the package C50, such as conda-forge's r-c50.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

import rulegen
from benchmarks import suite
from benchmarks.timing import duration, print_table, run_process

ROWS = 1_000_000
HEADER = ["Learner", "Time", "Times as fast", "Accuracy on new rows", "Rules", "Conditions"]
Method = Literal["rules", "tree"]
METHODS: tuple[Method, ...] = ("rules", "tree")


class Result(NamedTuple):
    seconds: float
    accuracy: float
    rules: int
    conditions: int | str = ""

    def cells(self, peer: "Result | None" = None) -> list[object]:
        speed = f"{peer.seconds / self.seconds:.1f}" if peer else ""
        return [duration(self.seconds), speed, f"{self.accuracy:.1%}", self.rules, self.conditions]


def by_rulegen(train: pd.DataFrame, test: pd.DataFrame, method: Method) -> Result:
    target = train.columns[-1]
    rulegen.learn(train.head(50), target=target, method=method)  # imports are not timed
    start = time.perf_counter()
    rules = rulegen.learn(train, target=target, method=method)
    seconds = time.perf_counter() - start
    right = rules.score(test)[f"{target}_outcome"].astype(str) == test[target]
    return Result(seconds, right.mean(), rules.training.rules, rules.training.conditions)


def by_c50(train: pd.DataFrame, test: pd.DataFrame) -> Result | None:
    rscript = shutil.which("Rscript")
    if not rscript or subprocess.run([rscript, "-e", "library(C50)"]).returncode:
        print("C5.0 is skipped: no Rscript on the PATH has the package C50.", file=sys.stderr)
        return None
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "train.csv"), Path(folder, "test.csv")
        train.to_csv(paths[0], index=False)
        test.to_csv(paths[1], index=False)
        output = subprocess.check_output([rscript, Path(__file__).with_name("c50.R"), *paths])
    seconds, accuracy, rules = output.split()
    return Result(float(seconds), float(accuracy), int(rules))


def by_sklearn(train: pd.DataFrame, test: pd.DataFrame) -> Result:
    """Its columns are encoded before the clock starts, with one code for each text."""
    inputs = pd.concat([train, test]).iloc[:, :-1]
    codes = {name: pd.factorize(inputs[name], sort=True)[0] for name in inputs.select_dtypes("str")}
    encoded = inputs.assign(**codes).to_numpy("float32")
    labels = (train.iloc[:, -1] == "yes").to_numpy()
    start = time.perf_counter()
    tree = DecisionTreeClassifier(max_leaf_nodes=64, random_state=0)
    tree.fit(encoded[: len(train)], labels)
    seconds = time.perf_counter() - start
    return Result(seconds, tree.score(encoded[len(train) :], test.iloc[:, -1] == "yes"), 64)


def flights() -> Iterator[list[object]]:
    train, test = train_test_split(suite.flights(), test_size=0.2, random_state=0)
    peer = by_c50(train, test)
    yield ["flights: `rules`", *by_rulegen(train, test, "rules").cells(peer)]
    if peer:
        yield ["flights: C5.0 rules", *peer.cells()]


def planted() -> Iterator[list[object]]:
    train, test = suite.planted(ROWS, seed=0), suite.planted(ROWS // 5, seed=1)
    peer = by_sklearn(train, test)
    for method in METHODS:
        yield [f"planted: `{method}`", *by_rulegen(train, test, method).cells(peer)]
    yield ["planted: 64-leaf scikit-learn tree", *peer.cells()]


def growth() -> None:
    """Whole runs of the command line, on Parquet files of the planted table."""

    def rows(folder: Path) -> Iterator[list[str]]:
        for count in (ROWS // 10, ROWS):
            script = f"planted({count}).to_parquet({str(folder / f'{count}.parquet')!r})"
            # In a process of its own, since a child's peak memory starts from its parent's.
            command = [sys.executable, "-c", f"from benchmarks.suite import planted; {script}"]
            subprocess.run(command, check=True)
        for method in METHODS:
            learn = [Path(sys.executable).with_name("rulegen"), "learn", "--method", method]
            small, large = (
                run_process([*learn, folder / f"{count}.parquet"]) for count in (ROWS // 10, ROWS)
            )
            times = duration(small.seconds), duration(large.seconds)
            ratio = f"{large.seconds / small.seconds:.1f}"
            yield [f"`{method}`", *times, ratio, f"{large.peak_mb:,.0f} MB"]

    with tempfile.TemporaryDirectory() as folder:
        print_table(["Learner", "100,000 rows", "1 M rows", "Ratio", "Peak"], rows(Path(folder)))


if __name__ == "__main__":
    tables, parts = {"flights": flights, "planted": planted}, ("flights", "planted", "growth")
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"no part is called {unknown.pop()}; choose from {', '.join(parts)}")
    chosen = sys.argv[1:] or parts
    if named := [tables[name] for name in chosen if name in tables]:
        print_table(HEADER, (row for table in named for row in table()))
    if "growth" in chosen:
        growth()
