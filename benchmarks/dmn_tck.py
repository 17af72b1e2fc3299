"""Converts the DMN conformance kit's models, and runs their cases in the evaluator and in DuckDB.

python -m benchmarks.dmn_tck FOLDER

FOLDER holds, at any depth, test files such as `0001-…-test-01.xml` beside their models.
"""

import logging
import math
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import parse

import rulegen
from benchmarks.timing import print_table
from tests.helpers import engines, sql
from tests.helpers.runners import run_arrays

TYPE, NIL = (f"{{http://www.w3.org/2001/XMLSchema-instance}}{name}" for name in ("type", "nil"))
READERS = {
    **dict.fromkeys(("decimal", "double", "integer"), float),
    "boolean": lambda text: text.strip() == "true",
    "date": date.fromisoformat,
    "dateTime": datetime.fromisoformat,
}


def values_in(element: Element, name: str) -> Iterator[tuple[str, Any]]:
    """Each value under its flattened name. A list is text, as `decide all` gives it."""
    if (listed := element.find("{*}list")) is not None:
        items = [dict(values_in(item, name)) for item in listed]
        for key in items[0] if items else [name]:
            yield key, "; ".join(as_text(item[key]) for item in items) or None
    elif components := element.findall("{*}component"):
        for component in components:
            yield from values_in(component, f"{name}.{component.get('name')}")
    elif (value := element.find("{*}value")) is None or value.get(NIL) == "true":
        yield name, None
    else:
        yield name, READERS.get(value.get(TYPE, "").rpartition(":")[2], str)(value.text or "")


def as_text(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def passes(case: Element, row: dict[str, Any]) -> bool:
    for result in case.findall("{*}resultNode"):
        for name, expected in values_in(result.find("{*}expected"), result.get("name")):
            # A table's several outputs are named by their columns.
            columns = (f"{each}_outcome" for each in (name, name.rpartition(".")[2]))
            found = next((row[column] for column in columns if column in row), math.nan)
            are_numbers = isinstance(found, float) and isinstance(expected, float)
            if not (
                math.isclose(found, expected, rel_tol=1e-9) if are_numbers else found == expected
            ):
                print(
                    f"case {case.get('id')}: {name} is {found!r}, not {expected!r}", file=sys.stderr
                )
                return False
    return True


def run(tests: Path, engine: engines.Engine, scratch: Path) -> Counter[str]:
    root = parse(tests).getroot()
    cases = root.findall("{*}testCase")
    counts = Counter({"Models": 1, "Cases": len(cases)})
    try:
        rulegen.convert(tests.with_name(root.findtext("{*}modelName")), scratch, force=True)
    except rulegen.RulegenError as error:
        print(f"refused: {error}", file=sys.stderr)
        return counts + Counter({"Refused": len(cases)})
    rules = rulegen.load(scratch)
    blank = {input.name: None for input in rules.book.inputs}
    given = [
        blank | {k: v for n in case.findall("{*}inputNode") for k, v in values_in(n, n.get("name"))}
        for case in cases
    ]
    counts["Pass in the evaluator"] = sum(map(passes, cases, run_arrays(rules.book, given)))
    counts["Pass in DuckDB"] = sum(map(passes, cases, sql.run_sql(engine, rules, given)))
    return counts


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    files = sorted(parser.parse_args().folder.rglob("*-test-*.xml"))
    logging.disable()
    with TemporaryDirectory() as folder:
        engine, scratch = engines.Duckdb(Path(folder)), Path(folder, "model.rules")
        counts = sum((run(tests, engine, scratch) for tests in files), Counter())
    header = ["Models", "Cases", "Refused", "Pass in the evaluator", "Pass in DuckDB"]
    print_table(header, [[counts[name] for name in header]])
    sys.exit(not files or any(counts[name] < counts["Cases"] for name in header[-2:]))


if __name__ == "__main__":
    main()
