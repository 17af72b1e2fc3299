"""Grading beside scikit-fuzzy and PCA beside scikit-learn, from a pandas frame in memory."""

import logging
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
import skfuzzy
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rulegen
from benchmarks.timing import best_seconds, duration, print_table

MILLION = 1_000_000
REACHED = 1e-4  # of scikit-fuzzy's objective
MOST_ITERATIONS = 60  # for scikit-fuzzy, which can creep on for minutes; the cap favours it


def frame_of(numbers: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(numbers, columns=[f"x{at}" for at in range(numbers.shape[1])])


def groups(rows: int, columns: int, count: int, spread: float) -> pd.DataFrame:
    """Normal clouds of unit width, whose centres are drawn with this spread."""
    random = np.random.default_rng(rows + count)
    centres = random.normal(0, spread, (count, columns))
    return frame_of(
        centres[random.integers(count, size=rows)] + random.normal(size=(rows, columns))
    )


def correlated(rows: int, columns: int) -> pd.DataFrame:
    random = np.random.default_rng(rows)
    factors = random.normal(size=(rows, 5)) @ random.normal(size=(5, columns))
    return frame_of(factors + random.normal(size=(rows, columns)))


def peer_grades(frame: pd.DataFrame, count: int, iterations: int = MOST_ITERATIONS) -> np.ndarray:
    """The objective at each iteration, with the tolerance that scikit-fuzzy's examples use."""
    scaled = (frame / frame.std()).to_numpy().T
    return skfuzzy.cmeans(scaled, count, 2, error=0.005, maxiter=iterations, seed=0)[4]


def timed(call: Callable[..., np.ndarray], *arguments: object) -> tuple[float, np.ndarray]:
    start = perf_counter()
    result = call(*arguments)
    return perf_counter() - start, result


def grading(label: str, frame: pd.DataFrame, count: int) -> list[str]:
    names = [f"g{at}" for at in range(count)]
    found = rulegen.grade(frame, name="level", grades=names)
    ours = best_seconds(lambda: rulegen.grade(frame, name="level", grades=names), repeat=3)
    whole, objectives = timed(peer_grades, frame, count)
    # With hindsight: stopped at the first iteration that is close enough to its final objective.
    needed = int(np.argmax(objectives <= objectives[-1] * (1 + REACHED))) + 1
    stopped, _ = timed(peer_grades, frame, count, needed)
    return [
        f"{len(frame):,} x {frame.shape[1]}, {label}",
        duration(ours),
        f"{duration(whole)} ({whole / ours:.1f}x)",
        f"{duration(stopped)} ({stopped / ours:.1f}x)",
        f"{found.unrounded_objective / objectives[-1] - 1:+.4%}",
    ]


def gradings() -> Iterator[list[str]]:
    yield grading("3 clear groups", groups(MILLION, 10, 3, 3), 3)
    yield grading("3 overlapping groups", groups(MILLION, 10, 3, 1.5), 3)
    yield grading("no groups", groups(MILLION, 10, 3, 0), 3)
    yield grading("5 groups", groups(MILLION, 10, 5, 2), 5)
    yield grading("4 groups", groups(50_000, 6, 4, 2), 4)
    yield grading("3 groups", groups(1_000, 4, 3, 2), 3)


def components(rows: int, columns: int) -> list[str]:
    frame = correlated(rows, columns)
    peer = make_pipeline(StandardScaler(), PCA(0.9))
    ours, theirs = best_seconds(lambda: rulegen.pca(frame)), best_seconds(lambda: peer.fit(frame))
    shares = peer[-1].explained_variance_ratio_
    gap = np.abs(rulegen.pca(frame).shares[: len(shares)] - shares).max()
    size = f"{rows:,} x {columns}"
    return [
        size,
        duration(ours),
        f"{duration(theirs)} ({theirs / ours:.1f}x)",
        f"{gap:.0e}",
    ]


def memory(label: str, frame: pd.DataFrame, call: str) -> list[str]:
    """A process's peak, the frame included, above that of the same call on 1,000 rows."""
    program = (
        "import sys, numpy, pandas, rulegen\n"
        "frame = pandas.DataFrame(numpy.load(sys.argv[1]).T, copy=False)\n"
        f"rulegen.{call}"
    )
    peaks = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "numbers.npy"
        for part in (frame.head(1000), frame):
            np.save(file, np.ascontiguousarray(part.to_numpy().T))
            peaks.append(peak_mb(program, file))
    numbers, peak = frame.size * 8 / 2**20, peaks[1] - peaks[0]
    return [label, f"{numbers:.0f} MB", f"{peak:.0f} MB ({peak / numbers:.1f}x)"]


def peak_mb(program: str, file: Path) -> float:
    """As Linux reports it to the process itself: `wait4` would count this parent's memory too."""
    report = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    return (
        int(
            subprocess.check_output(
                [sys.executable, "-c", program + report, file], stderr=subprocess.DEVNULL
            )
        )
        / 1024
    )


def main() -> None:
    logging.getLogger("rulegen").setLevel(logging.ERROR)
    peers = ["scikit-fuzzy", "stopped within 0.01%"]
    print_table(["grade", "rulegen", *peers, "objective against theirs"], gradings())
    sizes = ((MILLION, 30), (50_000, 200), (1_000, 10))
    print_table(
        ["pca", "rulegen", "scaler + PCA", "largest gap in shares"],
        (components(*size) for size in sizes),
    )
    grade = "grade(frame, name='level', grades='a,b,c')"
    print_table(
        ["memory", "the numbers", "peak, with the numbers"],
        [
            memory("grade, 1,000,000 x 10", groups(MILLION, 10, 3, 3), grade),
            memory("pca, 1,000,000 x 30", correlated(MILLION, 30), "pca(frame)"),
        ],
    )


if __name__ == "__main__":
    main()
