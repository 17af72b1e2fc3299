"""A scorecard and an amount from 1 M rows by 20, timed beside optbinning and Cubist.

    python -m benchmarks.large_points [scorecard] [amount]

Each learner runs in a process of its own, from a pandas frame that is already in memory.
"""

import logging
import resource
import sys
import time
from collections.abc import Callable
from multiprocessing import TimeoutError, get_context
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score, roc_auc_score

from benchmarks.timing import duration, print_table

ROWS = 1_000_000
PATIENCE = 110  # A process is stopped after this many seconds, ten of which are for its table.
TEST_ROWS = 20_000
KINDS = ("scorecard", "amount")
Predictor = Callable[[], np.ndarray]


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    score: float

    def cells(self) -> list[str]:
        return [duration(self.seconds), f"{self.peak_mb:,.0f} MB", f"{self.score:.3f}"]


def table(kind: str, rows: int, seed: int) -> pd.DataFrame:
    """14 skewed numbers and 6 texts, of which half have smooth, stepped or joint effects."""
    random = np.random.default_rng(seed)
    x = random.exponential(1, (14, rows))
    codes = random.integers(8, size=(6, rows), dtype=np.int8)
    signal = np.log1p(x[0]) - 0.3 * x[1] + 0.4 * np.sqrt(x[2]) + 0.6 * (x[3] > 1.5)
    signal += 0.5 * np.minimum(x[4], 1) - 0.4 * (x[5] < 0.3) + 0.7 * (x[6] > 1) * (codes[0] < 3)
    signal += 0.1 * codes[1] - 0.5 * (codes[2] == 4)
    columns = {f"n{at}": (10 * (at + 1) * values).round(2) for at, values in enumerate(x)}
    columns |= {f"t{at}": np.array(list("abcdefgh"), object)[each] for at, each in enumerate(codes)}
    if kind == "scorecard":
        return pd.DataFrame(columns | {"y": signal + random.logistic(size=rows) > 3})
    return pd.DataFrame(columns | {"y": 1000 + 100 * signal + random.normal(0, 60, rows)})


def by_rulegen(kind: str, train: pd.DataFrame, test: pd.DataFrame) -> Callable[[], Predictor]:
    import rulegen

    def fit(frame: pd.DataFrame = train) -> Predictor:
        rules = rulegen.learn(frame, target="y", method="points")
        return lambda: rules.score(test)[f"{rules.book.decisions[0].name}_outcome"]

    logging.disable(logging.WARNING)
    fit(train.head(100))  # imports are not timed
    return fit


def by_peer(kind: str, train: pd.DataFrame, test: pd.DataFrame) -> Callable[[], Predictor]:
    from benchmarks.points_peers import fit_cubist, fit_optbinning, inputs

    X, y = inputs(pd.concat([train, test])), train["y"].to_numpy()

    def fit() -> Predictor:
        if kind == "amount":
            model = fit_cubist(X[: len(train)], y)
            return lambda: model.predict(X[len(train) :])
        card = fit_optbinning(X[: len(train)], y.astype(int))
        return lambda: card.predict_proba(X[len(train) :])[:, 1]

    return fit


def timed(kind: str, learner: Callable[..., Callable[[], Predictor]]) -> Run:
    test = table(kind, TEST_ROWS, seed=1)
    fit = learner(kind, table(kind, ROWS, seed=0), test)
    start = time.perf_counter()
    predict = fit()
    seconds = time.perf_counter() - start
    score = (roc_auc_score if kind == "scorecard" else r2_score)(test["y"], predict())
    return Run(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, score)


def in_own_process(kind: str, learner: Callable[..., Callable[[], Predictor]]) -> Run | None:
    with get_context("spawn").Pool(1) as process:
        try:
            return process.apply_async(timed, (kind, learner)).get(PATIENCE)
        except TimeoutError:
            return None


def rows_for(kind: str) -> list[list[str]]:
    ours, theirs = (in_own_process(kind, learner) for learner in (by_rulegen, by_peer))
    assert ours is not None
    least = PATIENCE - 10
    ratio = f"{theirs.seconds / ours.seconds:.1f}" if theirs else f"over {least / ours.seconds:.0f}"
    peer = theirs.cells() if theirs else [f"over {least} s", "", ""]
    return [
        [f"{kind}: rulegen", *ours.cells(), ratio],
        [f"{kind}: {'optbinning' if kind == 'scorecard' else 'Cubist'}", *peer, ""],
    ]


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(KINDS):
        sys.exit(f"no part is called {unknown.pop()}; choose from {', '.join(KINDS)}")
    header = ["Learner", "Time", "Peak", "AUC or R² on new rows", "Times as fast"]
    print_table(header, (row for kind in sys.argv[1:] or KINDS for row in rows_for(kind)))
