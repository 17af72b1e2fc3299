"""Scoring frames and single cases, beside the fastest peers on the same tree."""

import json
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, get_args

import m2cgen
import numpy as np
import polars as pl
import zen

from benchmarks.timing import best_seconds, duration, print_table, run_process
from benchmarks.trees import Shape, Twins, table, twins
from rulegen.model.expressions import terms

_HEADER = ("Work", "rulegen", "Peer", "Peer's time", "Times as fast")
_CASES = 200


def main() -> None:
    # One row is quickest for scikit-learn as an array, which has no column names.
    warnings.filterwarnings("ignore", "X does not have valid feature names")
    print_table(_HEADER, _frames())
    print_table(_HEADER, _single_cases())


def _row(work: str, ours: float, peer: str, theirs: float) -> tuple[Any, ...]:
    return work, duration(ours), peer, duration(theirs), f"{theirs / ours:.2f}"


def _frames() -> Iterator[tuple[Any, ...]]:
    for shape in get_args(Shape):
        yield from _frame(shape, 200, 1_000_000)
    for leaves, rows in ((5, 14), (200, 10_000), (5, 1_000_000), (2000, 1_000_000)):
        yield from _frame("numbers", leaves, rows)


def _frame(shape: Shape, leaves: int, rows: int) -> Iterator[tuple[Any, ...]]:
    pair, frame = twins(leaves, shape), table(rows, shape)
    for library, data in (("pandas", frame), ("Polars", pl.from_pandas(frame))):
        expected = pair.model.predict(frame)
        assert (np.asarray(pair.rules.score(data)["label_outcome"]) == expected).all()
        # The peer's encoder picks its columns by pandas types.
        given = data if pair.model is pair.tree else frame
        theirs = best_seconds(lambda given=given: pair.model.predict(given), repeat=3)
        ours = best_seconds(lambda data=data: pair.rules.score(data), repeat=9)
        work = f"{library}, {shape}, {rows:,} rows, {leaves:,} rules"
        yield _row(work, ours, "scikit-learn", theirs)


def _single_cases() -> Iterator[tuple[Any, ...]]:
    for leaves in (5, 200, 2000):
        pair, frame = twins(leaves), table(_CASES)
        cases, rows = frame.to_dict("records"), frame.to_numpy()
        exported, theirs, engine = _module(pair.rules.to_python()), _m2cgen(pair), _zen(pair)
        for case, row, label in zip(cases, rows, pair.model.predict(frame), strict=True):
            assert pair.rules.decide(case)["label"].outcome == label
            assert exported["decide"](case)["label_outcome"] == label
            assert pair.tree.classes_[np.argmax(theirs(row))] == label
            assert engine(case)["result"]["label"] == label
        library = _each(pair.rules.decide, cases)
        work = f"`rules.decide`, {leaves:,} rules"
        predict = _each(pair.tree.predict, [row[None] for row in rows])
        yield _row(work, library, "scikit-learn", predict)
        yield _row(work, library, "zen-engine", _each(engine, cases))
        ours, peer = _each(exported["decide"], cases), _each(theirs, rows.tolist())
        yield _row(f"exported `decide`, {leaves:,} rules", ours, "m2cgen", peer)
    rulegen = Path(sys.executable).with_name("rulegen")
    command = [rulegen, "eval", "examples/weather.rules", "rain, cold, normal, no wind"]
    imports = "import typer, lark, jinja2"
    ours, peer = (run_process(c, repeat=20) for c in (command, [sys.executable, "-c", imports]))
    yield _row("`rulegen eval`, whole process", ours.seconds, f"`{imports}`", peer.seconds)


def _each(decide: Callable[[Any], object], cases: list[Any]) -> float:
    return best_seconds(lambda: list(map(decide, cases))) / len(cases)


def _module(source: str) -> dict[str, Any]:
    namespace: dict[str, Any] = {"__name__": "exported"}
    exec(source, namespace)
    return namespace


def _m2cgen(pair: Twins) -> Callable[[Any], Any]:
    return _module(m2cgen.export_to_python(pair.tree))["score"]


def _zen(pair: Twins) -> Callable[[Any], Any]:
    """The same rules as a first-hit decision table."""
    names = [input.name for input in pair.rules.book.inputs]
    rows = []
    for position, rule in enumerate(pair.rules.book.decisions[0].rules):
        cells: dict[str, list[str]] = {name: [] for name in names}
        for term in terms(rule.condition) if rule.condition else ():
            cells[term.left.name].append(f"{term.operator} {term.right.value}")
        row = {name: " and ".join(parts) for name, parts in cells.items()}
        rows.append(row | {"_id": str(position), "label": json.dumps(rule.outcome.value)})
    content = {
        "hitPolicy": "first",
        "inputs": [{"id": name, "name": name, "field": name} for name in names],
        "outputs": [{"id": "label", "name": "label", "field": "label"}],
        "rules": rows,
    }
    graph = {
        "nodes": [
            {"id": "in", "name": "in", "type": "inputNode"},
            {"id": "table", "name": "table", "type": "decisionTableNode", "content": content},
            {"id": "out", "name": "out", "type": "outputNode"},
        ],
        "edges": [
            {"id": "a", "sourceId": "in", "targetId": "table"},
            {"id": "b", "sourceId": "table", "targetId": "out"},
        ],
    }
    return zen.ZenEngine().create_decision(json.dumps(graph)).evaluate


if __name__ == "__main__":
    main()
