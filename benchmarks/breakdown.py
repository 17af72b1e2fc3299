"""`measure` with an event, an amount and groups, beside plain `measure`, as whole processes.

python -m benchmarks.breakdown [ROWS]
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.timing import duration, print_table, run_process

RULEGEN = Path(sys.executable).with_name("rulegen")
INPUTS = """
input rate: number
input income: number
input enquiries: number
input usage: number
input term: short, long
"""
FILES = {
    "policy": """
decide action: decline, refer, accept
  if rate > 24 then decline
  if rate > 18 and enquiries >= 2 then decline
  if income < 25000 and term = long then decline
  if usage > 90 and rate > 14 then refer
  if enquiries >= 4 then refer
  else accept
""",
    "scorecard": """
decide sum points: number
  always 600
  if rate > 12 then -40
  if rate > 18 then -33
  if enquiries >= 1 then -12
  if enquiries >= 3 then -19
  if income > 90000 then 15
  if usage > 80 then -8
  if term = long then -11
""",
}
ASKED = ["--event", "status = bad", "--amount", "loan"]
PART_ROWS = 1_000_000


def loans(rows: int) -> pl.LazyFrame:
    """A million different loans at most, repeated to make up the number."""
    rng, size = np.random.default_rng(0), min(rows, PART_ROWS)
    rate = rng.uniform(5, 28, size).round(2)

    def words(values: list[str], codes: np.ndarray) -> pl.Series:
        return pl.Series(values).gather(codes.astype(int))

    part = {
        "rate": rate,
        "income": rng.lognormal(11, 0.6, size).round(),
        "enquiries": rng.poisson(0.8, size),
        "usage": rng.uniform(0, 100, size).round(1),
        "term": words(["short", "long"], rng.random(size) < 0.3),
        "loan": rng.integers(40, 1600, size) * 25,
        "region": words([f"region {n}" for n in range(50)], rng.integers(0, 50, size)),
        "issued": np.datetime64("2022-01-01") + rng.integers(0, 1095, size),
        "status": words(["good", "bad"], rng.random(size) < rate / 200),
    }
    return pl.concat([pl.LazyFrame(part)] * -(-rows // size)).head(rows)


def timings(folder: Path, rows: int) -> Iterator[list[str]]:
    for kind in ("csv", "parquet"):
        data = folder / f"loans.{kind}"
        getattr(loans(rows), f"sink_{kind}")(data)
        for name, text in FILES.items():
            (rules := folder / f"{name}.rules").write_text(INPUTS + text)
            plain = run_process([RULEGEN, "measure", rules, data], 2)
            for by in ("region", "issued"):
                full = run_process([RULEGEN, "measure", rules, data, *ASKED, "--by", by], 2)
                yield [
                    f"{name}, {kind}, by {by}",
                    *(duration(each.seconds) for each in (plain, full)),
                    f"{full.seconds / plain.seconds:.2f}",
                    f"{full.cpu_seconds / plain.cpu_seconds:.2f}",
                    f"{full.peak_mb:.0f}",
                ]
        data.unlink()


def main(rows: int) -> None:
    costs = ["times as long", "times the CPU", "peak MB"]
    with TemporaryDirectory() as name:
        print_table([f"{rows:,} rows", "plain", "broken down", *costs], timings(Path(name), rows))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000_000)
