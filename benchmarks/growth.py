"""How the time and memory of each library call grow with the rule file, for each shape of file.

python -m benchmarks.growth [SHAPE ...]

Each call runs in a forked process, so that it finds nothing prepared. Linux only.
"""

import gc
import logging
import re
import sys
import time
from collections.abc import Callable, Iterator
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

import rulegen
from benchmarks import shapes
from benchmarks.shapes import Lines
from benchmarks.timing import duration, print_table, run_process

SMALL, LARGE = 200, 2000
ROWS = 1000
PATIENCE = 15  # seconds for one call
_LAST_NUMBER = re.compile(r"(.*[^v\d])(\d+)")  # but not in the name of a `let`


class Inputs(NamedTuple):
    rules: rulegen.Rules
    edited: rulegen.Rules
    frame: pd.DataFrame


class Cost(NamedTuple):
    seconds: float
    added_mb: float


CALLS: dict[str, Callable[[Inputs], object]] = {
    "load": lambda given: rulegen.parse(given.rules.text),
    "decide": lambda given: given.rules.decide(given.frame.iloc[0].to_dict()),
    "score": lambda given: given.rules.score(given.frame),
    "check": lambda given: given.rules.check(),
    "diff": lambda given: given.rules.diff(given.edited),
    "fmt": lambda given: given.rules.fmt(),
    "Python": lambda given: exec(given.rules.to_python(), {"__name__": "exported"}),
    "SQL": lambda given: given.rules.to_sql(),
}


def commands(folder: Path) -> Iterator[tuple[str, ...]]:
    """Time whole processes on a file, and on one with ten times the rules."""
    case, data, random = ", ".join(["1"] * 20), folder / "labelled.csv", np.random.default_rng(0)
    columns = {f"x{at}": random.integers(1000, size=ROWS) for at in range(20)}
    pd.DataFrame(columns | {"class": random.choice(["a", "b"], ROWS)}).to_csv(data, index=False)
    for shape, size, command, *more in (
        (shapes.tree, 2000, "eval", case),
        (shapes.overlapping_ranges, 9000, "eval", case),
        (shapes.boolean_lets, 1500, "check"),
        (shapes.tree, 1000, "refit", data, "-o", "-"),
    ):
        seconds = []
        for count in (size // 10, size):
            (path := folder / "timed.rules").write_text("\n".join(shape(count)), "utf-8")
            words = [sys.executable, "-m", "rulegen", command, path, *more]
            seconds.append(run_process(words, repeat=1 if command == "refit" else 3).seconds)
        work = f"`{command}`, {_name(shape)}"
        yield work, f"{size:,}", *map(duration, seconds), f"{seconds[1] / seconds[0]:.1f}"


def growth(shape: Callable[..., Lines]) -> list[str]:
    small, large = (_inputs(shape(size)) for size in (SMALL, LARGE))
    cells, most_mb = [], 0.0
    for call in CALLS.values():
        if isinstance(after := _forked(call, large), str):
            cells.append(after)
            continue
        before = min(
            c.seconds for c in (_forked(call, small) for _ in range(2)) if isinstance(c, Cost)
        )
        cells.append(f"{after.seconds:.2f} ({after.seconds / before:.0f})")
        most_mb = max(most_mb, after.added_mb)
    return [_name(shape), *cells, f"{most_mb:.0f} MB"]


def _name(shape: Callable[..., Lines]) -> str:
    return shape.__name__.replace("_", " ")


def _inputs(lines: Lines) -> Inputs:
    """The edit changes the last number of a rule or a `let` halfway through the file."""
    places = [at for at, line in enumerate(lines) if re.match(r"let | +(\w+: )?if ", line)]
    at = places[len(places) // 2]
    line = _LAST_NUMBER.sub(lambda found: f"{found[1]}{int(found[2]) ^ 1}", lines[at], count=1)
    edited = [*lines[:at], line, *lines[at + 1 :]]
    old, new = (rulegen.parse("\n".join(each)) for each in (lines, edited))
    random = np.random.default_rng(0)
    columns = {}
    for input in old.book.inputs:
        values = random.integers(1000, size=ROWS).tolist()
        columns[input.name] = [f"k{value}" for value in values] if input.type.is_textual else values
    return Inputs(old, new, pd.DataFrame(columns))


def _forked(call: Callable[[Inputs], object], given: Inputs) -> Cost | str:
    """Give the cost of a call, or say why there is none."""
    context = get_context("fork")
    reader, writer = context.Pipe(duplex=False)

    def run() -> None:
        gc.freeze()  # or each collection would copy the parent's pages
        start, held = time.process_time(), _peak_mb()
        try:
            call(given)
            writer.send(Cost(time.process_time() - start, _peak_mb() - held))
        except rulegen.RulegenError:
            writer.send("refused")

    (process := context.Process(target=run)).start()
    writer.close()
    cost: Cost | str = reader.recv() if reader.poll(PATIENCE) else f"over {PATIENCE}"
    process.kill()
    process.join()
    return cost


def _peak_mb() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def main() -> None:
    logging.getLogger("rulegen").setLevel(logging.ERROR)
    chosen = [shape for shape in shapes.SHAPES if shape.__name__ in sys.argv[1:]]
    if not chosen:
        with TemporaryDirectory() as folder:
            header = ("Work", "Rules", "A tenth of them", "All", "Times as long")
            print_table(header, commands(Path(folder)))
    for call in CALLS.values():  # imports are not timed
        call(_inputs(shapes.tree(5)))
    print_table(("Shape", *CALLS, "Most memory"), map(growth, chosen or shapes.SHAPES))


if __name__ == "__main__":
    main()
