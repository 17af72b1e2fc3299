"""A forked worker does its job or says why it cannot. It never hangs."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only there is fork the default")
PROGRAM = """
import multiprocessing, sys
import numpy as np, pandas as pd, polars as pl
import rulegen
from rulegen.tables import polars_guards

polars_guards._PROBE_SECONDS = float(sys.argv[1])
weather, days = rulegen.load("weather.rules"), pd.read_csv("weather.csv")
rules = rulegen.parse("input x: number\\ndecide d: a, b\\n  if x > 1 then a\\n  else b")
numbers = pd.DataFrame({"x": np.arange(300_000.0), "id": "a"})
exec(sys.argv[2])

def work(call):
    try:
        eval(call)
    except rulegen.RulegenError as error:
        return "refused" if 'get_context("spawn")' in str(error) else error
    return "done"

with multiprocessing.get_context("fork").Pool(1) as pool:
    print(*pool.map_async(work, sys.argv[3:]).get(100))
"""
ON_TABLES = [
    "weather.score('weather.csv')",
    "weather.score(days)",
    "weather.measure(days)",
    "weather.verify()",
    "rules.score(numbers, where='x > 1')",
    "rulegen.learn(days, method='id3')",
]


def in_a_fork(folder, patience, before, calls):
    command = [sys.executable, "-c", PROGRAM, str(patience), before, *calls]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout.split()


def test_all_works_if_polars_has_not_been_used(examples):
    assert in_a_fork(examples, 60, "", ON_TABLES) == ["done"] * len(ON_TABLES)


def test_after_polars_was_used_only_what_needs_its_threads_is_refused(examples):
    before = (
        "from rulegen.sklearn import RuleClassifier; pl.read_csv('weather.csv'); "
        "X = numbers[['x']][:20]; model = RuleClassifier(method='id3').fit(X, X['x'] > 9); "
        "nulls = pl.DataFrame({'x': [1.0, None] * 150_000})"
    )
    plain = [
        "weather.decide('rain, cold, normal, windy')",
        "rules.score(numbers)",
        "rules.score(nulls)",
        "model.predict(X)",
        "model.predict(X.to_numpy())",
    ]
    results = in_a_fork(examples, 0.2, before, plain + ON_TABLES)
    assert results == ["done"] * len(plain) + ["refused"] * len(ON_TABLES)
