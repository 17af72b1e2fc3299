"""The hand-written examples, run by the command, the library, the exported script and DuckDB."""

import logging
import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import polars as pl

import rulegen
from benchmarks.timing import best_seconds, duration, print_table, run_process

EXAMPLES = Path(__file__).parents[1] / "examples"
POLICIES = ("insurance", "loan", "shipping", "transactions")
SIZES = (100, 100_000, 1_000_000)


def cases(rows: int) -> pl.DataFrame:
    """Valid cases for all four files, with many distinct amounts, times and texts."""
    random = np.random.default_rng(0)

    def whole(low: int, high: int) -> np.ndarray:
        return random.integers(low, high, rows)

    def money(low: int, high: int) -> np.ndarray:
        return whole(low * 100, high * 100) / 100

    def numbered(*words: str) -> pl.Series:
        return pl.Series(words)[whole(0, len(words))] + pl.Series(whole(1, 9999)).cast(pl.String)

    return pl.DataFrame(
        {
            "born": np.datetime64("1945-01-01") + whole(0, 22_000),
            "starts": np.datetime64("2026-01-01") + whole(0, 365),
            "claims": whole(0, 4),
            "postcode": numbered("EC", "WC", "BT", "M", "LS", "IV"),
            "cover": random.choice(["third_party", "fire_and_theft", "comprehensive"], rows),
            "age": whole(16, 90),
            "income": money(500, 9000),
            "bureau": np.where(whole(0, 10), whole(300, 850), -999),
            "amount": money(500, 50_000),
            "months": whole(6, 85),
            "kg": money(0, 30),
            "basket": money(1, 200),
            "merchant": numbered("UBER EATS ", "TFL ", "Tesco Store ", "Pret ", "Garage "),
            "at": np.datetime64("2026-01-01", "ms") + whole(0, 365 * 86_400) * 1000,
        }
    )


def seconds(path: Path, rows: int) -> dict[str, float]:
    rules, repeat = rulegen.load(path), 1 if rows == SIZES[-1] else 3
    frame = cases(rows).select(input.name for input in rules.book.inputs)
    frame.write_csv("cases.csv", datetime_format="%Y-%m-%d %H:%M:%S")
    Path("exported.py").write_text(rules.to_python(), "utf-8")
    database = duckdb.connect()
    database.execute("CREATE TABLE cases AS FROM 'cases.csv'")
    query = f"CREATE OR REPLACE TABLE scored AS {rules.to_sql('duckdb', table='cases')}"
    command = [Path(sys.executable).with_name("rulegen"), "score", path, "cases.csv"]
    return {
        "`score`, CSV to CSV": run_process([*command, "-o", "out.csv", "--force"], 3).seconds,
        "`rules.score(frame)`": best_seconds(lambda: rules.score(frame), 3),
        "exported script": run_process(
            [sys.executable, "exported.py"], repeat, "cases.csv"
        ).seconds,
        "SQL": best_seconds(lambda: database.execute(query), 3),
    }


def lines() -> Iterator[list[str]]:
    for name in POLICIES:
        timings = [seconds(EXAMPLES / f"{name}.rules", rows) for rows in SIZES]
        for way in timings[0]:
            growth = timings[-1][way] / timings[-2][way]
            yield [name, way, *(duration(each[way]) for each in timings), f"{growth:.1f}"]


def main() -> None:
    logging.getLogger("rulegen").setLevel(logging.ERROR)
    with TemporaryDirectory() as folder, chdir(folder):
        print_table(["Rules", "By", *(f"{rows:,} rows" for rows in SIZES), "10 × rows"], lines())


if __name__ == "__main__":
    main()
