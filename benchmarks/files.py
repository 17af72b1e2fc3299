"""Scoring a file to a file, whole process, beside scikit-learn and beside only copying it.

python -m benchmarks.files [ROWS]
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Usage, duration, print_table, run_process

SHAPES = ("numbers", "text")
FORMATS = ("csv", "parquet")
RULEGEN = Path(sys.executable).with_name("rulegen")

SCIKIT_LEARN = """
import sys, joblib, pandas as pd
model, source, output, kind = sys.argv[1:]
frame = getattr(pd, "read_" + kind)(source)
frame["outcome"] = joblib.load(model).predict(frame)
getattr(frame, "to_" + kind)(output, index=False)
"""
POLARS = """
import sys, polars as pl
source, output, kind = sys.argv[1:]
getattr(getattr(pl, "read_" + kind)(source), "write_" + kind)(output)
"""


def prepare(folder: Path, rows: int) -> None:
    import joblib
    import polars as pl

    from benchmarks.trees import table, twins

    for shape in SHAPES:
        pair = twins(200, shape)
        pair.rules.save(folder / f"{shape}.rules")
        joblib.dump(pair.model, folder / f"{shape}.model")
        frame = pl.from_pandas(table(rows, shape))
        for kind in FORMATS:
            getattr(frame, f"write_{kind}")(folder / f"{shape}.{kind}")
            if shape == "numbers":
                tenfold = pl.concat([frame.lazy()] * 10)
                getattr(tenfold, f"sink_{kind}")(folder / f"tenfold.{kind}")


def score(folder: Path, shape: str, source: Path, repeat: int) -> Usage:
    output = folder / f"scored{source.suffix}"
    return run_process([RULEGEN, "score", folder / f"{shape}.rules", source, "-o", output], repeat)


def beside_peers(folder: Path) -> Iterator[list[str]]:
    for shape in SHAPES:
        for kind in FORMATS:
            source, output = folder / f"{shape}.{kind}", folder / f"peer.{kind}"
            model = folder / f"{shape}.model"
            ours = score(folder, shape, source, 3).seconds
            copy = run_process([sys.executable, "-c", POLARS, source, output, kind], 3).seconds
            peer = run_process([sys.executable, "-c", SCIKIT_LEARN, model, source, output, kind])
            yield [
                f"{shape}, {kind}",
                duration(ours),
                duration(peer.seconds),
                f"{peer.seconds / ours:.1f}",
                duration(copy),
                f"{ours / copy:.2f}",
            ]


def tenfold(folder: Path) -> Iterator[list[str]]:
    for kind in FORMATS:
        small = score(folder, "numbers", folder / f"numbers.{kind}", 3)
        large = score(folder, "numbers", folder / f"tenfold.{kind}", 1)
        ratio = f"{large.seconds / small.seconds:.1f}"
        yield [
            kind,
            duration(small.seconds),
            duration(large.seconds),
            ratio,
            f"{large.peak_mb:.0f}",
        ]


def main(rows: int) -> None:
    with TemporaryDirectory() as name:
        prepare(Path(name), rows)
        peers = ["pandas + scikit-learn", "times as fast"]
        copy = ["Polars, read and write", "times as long"]
        print_table([f"{rows:,} rows", "rulegen", *peers, *copy], beside_peers(Path(name)))
        sizes = [f"{rows:,} rows", f"{10 * rows:,} rows"]
        growth = ["times as long", "peak MB"]
        print_table(["Format", *sizes, *growth], tenfold(Path(name)))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
