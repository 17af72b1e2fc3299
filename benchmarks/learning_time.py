"""The default learner's time on the suite's tables, and on a diagonal border.

python -m benchmarks.learning_time
"""

import logging
import time
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

import rulegen
from benchmarks import suite, trees
from benchmarks.timing import duration, print_table


def first_fold(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows that the first fold of `benchmarks.accuracy` learns from."""
    train, _ = next(
        StratifiedKFold(5, shuffle=True, random_state=0).split(frame, frame.iloc[:, -1])
    )
    return frame.iloc[train]


def mean_times(frames: Sequence[pd.DataFrame]) -> list[str]:
    start = np.array([time.perf_counter(), time.process_time()])
    for frame in frames:
        rulegen.learn(frame)
    spent = np.array([time.perf_counter(), time.process_time()]) - start
    return [duration(seconds) for seconds in spent / len(frames)]


def main() -> None:
    logging.getLogger("rulegen").setLevel(logging.ERROR)
    border = trees.table(10_000)
    border["label"] = trees.labels(border)
    rulegen.learn(border.head(200))  # imports are not timed
    work = {
        "A suite table, the mean of sixteen": [first_fold(suite.load(n)) for n in suite.SUITE],
        "A diagonal border, 10,000 rows by 20": [border],
    }
    rows = ([name, *mean_times(frames)] for name, frames in work.items())
    print_table(["`learn(frame)`", "Time", "CPU time"], rows)


if __name__ == "__main__":
    main()
