"""Each form of the exported query beside the best hand-written CASE, and beside orbital's query.

python -m benchmarks.sql [ROWS] [ENGINE ...]

Every query makes a table of the rows with their results, on DuckDB and on PostgreSQL as the tests
start it. The hand-written queries give the same four columns, in each way that a person might
write them, and the fastest counts. orbital runs only trees, and gives a label and probabilities.
"""

import logging
import re
import sys
import warnings
from collections.abc import Iterator
from itertools import groupby
from random import Random
from time import perf_counter

import orbital
import orbital.types
import pandas as pd
from sklearn.pipeline import Pipeline

import rulegen
from benchmarks import suite
from benchmarks.timing import duration, print_table
from benchmarks.trees import Twins, table, twins
from rulegen.model.expressions import Compare, Constant, Expression, In, Logic, Name
from tests.helpers import engines
from tests.helpers.sql import compiled

Path = tuple[list[str], int]  # a rule's conditions in SQL, and its position

_FORMS = ("plain", "db", "any")
_ROUNDS, _HOPELESS = 5, 3
_TELCO = """
input tenure: number
input total_charges: number
input contract: "Month-to-month", "One year", "Two year"
input internet_service: DSL, "Fiber optic", No
input online_security: No, Yes, "No internet service"
input payment_method: "Electronic check", "Mailed check", "Bank transfer (automatic)", "Credit card (automatic)"

decide leaves: Yes, No
  r1: if contract != "Month-to-month" then No  [2948 of 3168]
  r2: if online_security = No and total_charges <= 130 then Yes  [355 of 510]
  r3: if internet_service = "Fiber optic" and tenure <= 17 then Yes  [546 of 847]
  r4: if payment_method != "Electronic check" and tenure > 15 then No  [790 of 1010]
  r5: if internet_service != DSL and tenure <= 42 then Yes  [242 of 449]
  else No  [833 of 1059]
"""  # noqa: E501


def hand_written(rules: rulegen.Rules, engine: str, is_tree: bool) -> Iterator[str]:
    """Write a CASE for each column, or one for the rule's position and the columns from that."""
    (step,) = rules.plan().decisions.values()
    decision, cast = rules.book.decisions[0], "::float8"
    paths = [(_in_sql(rule.condition), at) for at, rule in enumerate(decision.rules[:-1])]
    columns = {
        "outcome": [f"'{option.value}'" for option in step.options],
        "rule": [f"'{rule.id}'" for rule in step.rules],
        "confidence": [f"{rule.confidence or 'NULL'}{cast}" for rule in step.rules],
        "score": [f"{'NULL' if r.score is None else r.score}{cast}" for r in step.rules],
    }
    positions = [str(at) for at in range(1, len(step.rules) + 1)]
    own, fence = "t.* EXCLUDE (fired)", ""
    if engine == "postgres":
        own, fence = ", ".join(engines.start(engine).rows("TABLE cases LIMIT 0")[0]), "OFFSET 0"
    for case in (_nested, _flat) if is_tree else (_flat,):
        each = (f"{case(paths, values)} AS {name}" for name, values in columns.items())
        # PostgreSQL takes minutes to compile four long flat lists.
        if case is _nested or len(paths) < 20:
            yield f"SELECT *, {', '.join(each)} FROM cases"
        picked = (f"(ARRAY[{', '.join(values)}])[fired] AS {n}" for n, values in columns.items())
        fired = f"SELECT *, {case(paths, positions)} AS fired FROM cases {fence}"
        yield f"SELECT {own}, {', '.join(picked)} FROM ({fired}) AS t"


def _in_sql(test: Expression) -> list[str]:
    match test:
        case Logic("and", parts):
            return [sql for part in parts for sql in _in_sql(part)]
        case Compare(operator, Name(name), Constant(value)):
            return [f"{name} {operator} {value!r}"]
        case In(Name(name), options, negated):
            values = ", ".join(repr(option.value) for option in options)
            return [f"{name} {'NOT IN' if negated else 'IN'} ({values})"]
    raise NotImplementedError(test)


def _flat(paths: list[Path], values: list[str]) -> str:
    arms = " ".join(f"WHEN {' AND '.join(tests)} THEN {values[at]}" for tests, at in paths)
    return f"CASE {arms} ELSE {values[-1]} END"


def _nested(paths: list[Path], values: list[str]) -> str:
    """Write a tree's leaves as that tree, with one test a node: there are no blanks to mind."""
    if not paths[0][0]:
        return values[paths[0][1]]
    (test, left), (_, right) = (
        (test, [(tests[1:], at) for tests, at in side])
        for test, side in groupby(paths, lambda path: path[0][0])
    )
    return f"CASE WHEN {test} THEN {_nested(left, values)} ELSE {_nested(right, values)} END"


def orbital_query(pair: Twins, frame: pd.DataFrame, engine: str) -> str:
    model = pair.model if isinstance(pair.model, Pipeline) else Pipeline([("tree", pair.model)])
    pipeline = orbital.parse_pipeline(model, features=orbital.types.guess_datatypes(frame))
    keep = orbital.ResultsProjection(list(frame.columns))
    return orbital.export_sql("cases", pipeline, dialect=engine, projection=keep)


def rule_list(frame: pd.DataFrame, count: int) -> rulegen.Rules:
    """Make rules with little in common, each of three tests that few rows pass together."""
    rng = Random(0)
    lines = [*(f"input {name}: number" for name in frame), "decide label: yes, no"]
    for at in range(1, count + 1):
        names = rng.sample(list(frame), 3)
        cuts = frame.head(1000)[names].quantile(rng.uniform(0.75, 0.85)).round(3)
        tests = " and ".join(f"{name} > {cuts[name]}" for name in names)
        lines.append(f"  r{at}: if {tests} then {rng.choice(['yes', 'no'])} [{at} of {at + 7}]")
    return rulegen.parse("\n".join([*lines, "  else no [5 of 7]"]))


def compare(
    name: str, title: str, rules: rulegen.Rules, pair: Twins | None, frame: pd.DataFrame
) -> list[str]:
    engine = engines.start(name)
    queries = {form: compiled(engine, rules, form) for form in _FORMS}
    queries |= dict(enumerate(hand_written(rules, name, is_tree=pair is not None)))
    by_hand = [key for key in queries if key not in _FORMS]
    for key in (*_FORMS[1:], *by_hand):
        _require_same(engine, queries["plain"], queries[key])
    queries |= {"orbital": orbital_query(pair, frame.head(), name)} if pair else {}
    best = _best_seconds(engine, queries)
    hand, peer = min(best[key] for key in by_hand), best.get("orbital")
    ours = (f"{duration(best[form])} ({best[form] / hand:.2f}×)" for form in _FORMS)
    return [name, title, duration(hand), *ours, duration(peer) if peer else ""]


def _require_same(engine: engines.Engine, *queries: str) -> None:
    """Check that queries give the same rows, on a few of the table's."""
    some = (re.sub(r'FROM "?cases"?( AS t)?', "FROM few AS t", query) for query in queries)
    first, second = (sorted(engine.rows(query)[1], key=str) for query in some)
    assert first == second


def _best_seconds(engine: engines.Engine, queries: dict[object, str]) -> dict[object, float]:
    """Time the queries in turn, and drop from later rounds those that are far behind."""
    kind = "UNLOGGED" if engine.name == "postgres" else "TEMPORARY"
    best: dict[object, float] = {}
    for round in range(_ROUNDS):
        for key, query in queries.items():
            if round < 2 or best[key] < _HOPELESS * min(best.values()):
                start = perf_counter()
                engine.connection.execute(f"CREATE {kind} TABLE scored AS {query}")
                best[key] = min(best.get(key, float("inf")), perf_counter() - start)
                engine.connection.execute("DROP TABLE scored")
    return best


def load(name: str, frame: pd.DataFrame, rows: int) -> None:
    """Fill the table with copies of a frame, since loading every row would take longer."""
    engine, kinds = engines.start(name), {"i": "INTEGER", "f": "number"}
    types = {column: kinds.get(dtype.kind, "text") for column, dtype in frame.dtypes.items()}
    engine.load("sample", types, frame.astype(object).where(frame.notna(), None).values.tolist())
    copies = f"generate_series(1, {-(-rows // len(frame))}) AS copies"
    engine.execute("DROP TABLE IF EXISTS cases; DROP TABLE IF EXISTS few")
    engine.execute("CREATE TABLE few AS SELECT * FROM sample LIMIT 2000")
    engine.execute(f"CREATE TABLE cases AS SELECT sample.* FROM {copies}, sample LIMIT {rows}")
    engine.execute("VACUUM ANALYZE cases" if name == "postgres" else "CHECKPOINT")


def results(rows: int, names: list[str]) -> Iterator[list[str]]:
    telco = suite.load("telco")
    for name in names:
        load(name, telco, rows)
        yield compare(name, "5 telco rules", rulegen.parse(_TELCO), None, telco)
        for shape in ("numbers", "text"):
            load(name, frame := table(min(rows, 100_000), shape), rows)
            for leaves in (5, 200):
                pair = twins(leaves, shape)
                yield compare(name, f"{leaves} leaves, {shape}", pair.rules, pair, frame)
            if shape == "numbers":
                yield compare(name, "200 unrelated rules", rule_list(frame, 200), None, frame)


def planning(inputs: int = 1200) -> Iterator[list[str]]:
    """Time DuckDB on three rows of a very wide table, which is nearly all planning."""
    engine, names = engines.start("duckdb"), [f"x{at}" for at in range(inputs)]
    declared = "".join(f"input {name}: number\n" for name in names)
    ones = ", ".join(["1.5"] * inputs)
    block = f"pca of {', '.join(names)}\n center {ones}\n scale {ones}\n size: {ones}\n"
    listed = "".join(f"  if {name} > 2 then a\n" for name in names)
    engine.load("cases", dict.fromkeys(names, "number"), [[1.0] * inputs] * 3)
    bodies = {"A component": f"{block}decide d: a, b\n  if size > 0 then a"}
    for title, body in (bodies | {"A rule each": f"decide d: a, b\n{listed}"}).items():
        times = []
        for form in _FORMS:
            query = compiled(engine, rulegen.parse(declared + body), form)
            start = perf_counter()
            engine.rows(query)
            times.append(duration(perf_counter() - start))
        yield [title, *times]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.getLogger("rulegen").setLevel(logging.ERROR)
    header = ("Engine", "Rules", "By hand", "`--plain`", "`--db`", "Neither", "orbital")
    rows = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    print_table(header, results(rows, sys.argv[2:] or ["duckdb", "postgres"]))
    print_table(("1,200 inputs", *header[3:6]), planning())
