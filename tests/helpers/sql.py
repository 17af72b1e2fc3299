"""Running exported SQL on an engine, and holding it to the reference interpreter."""

import math
import random
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from itertools import islice

import rulegen
from rulegen.tables.database.connection import Database, QueryCursor
from rulegen.tables.database.export import query_for
from rulegen.tables.database.remote import Remote, outline
from rulegen.targets.export import export_sql
from rulegen.targets.options import SqlOptions
from rulegen.targets.sql.schema import storage_named
from tests.helpers.engines import url_of
from tests.helpers.random_rules import random_cases, random_file
from tests.helpers.reference import interpret
from tests.helpers.runners import REASONS

# Which columns a query is ready for: any, those that the table has, or those that are declared.
FORMS = ("any", "db", "plain")


def load_cases(engine, book, cases, types=None, form="any"):
    """Into the table `cases`, with a column `id` first. `types` overrides the inputs' own."""
    columns = {i.name: "text" if i.type.is_textual else i.type.kind for i in book.inputs}
    rows = [[at, *(case.get(name) for name in columns)] for at, case in enumerate(cases)]
    columns = {"id": "INTEGER"} | columns | (types or {})
    engine.load("cases", {engine.stored(name, form): type for name, type in columns.items()}, rows)


def compiled(engine, rules, form="any", **options):
    """The query for the table `cases`, in one of the `FORMS`, or with `plain db` both."""
    options |= {"plain": "plain" in form, "dialect": "ansi" if "ansi" in form else engine.name}
    if "db" not in form:
        return rules.to_sql(**options)
    if engine.url:
        return rules.to_sql(db=url_of(engine), **options)
    # No URL reaches this engine, so it is asked what `--db` would ask through its own connection.
    database, options = _Connected(engine), SqlOptions(**options)
    storages = {name: storage_named(type) for name, type in engine.described("cases")}
    table = Remote("cases", outline(list(storages), "cases"), database.nearest_dialect, storages)
    return export_sql(rules.book, options, query_for(database, table, rules.book, options))


class _Connected(Database):
    def __init__(self, engine):
        super().__init__(engine.name, engine.name, engine, ())

    @contextmanager
    def query(self, sql):
        rows = iter(self.connection.rows(sql)[1])
        yield QueryCursor((), lambda count: list(islice(rows, count)))


def run_sql(engine, rules, cases, types=None, form="any"):
    """The added columns for each case. Fails unless the table's own come first, for each row."""
    load_cases(engine, rules.book, cases, types, form)
    reasons = REASONS * any(decision.policy == "sum" for decision in rules.book.decisions)
    names, rows = engine.rows(compiled(engine, rules, form, derived=True, reasons=reasons))
    own = ["id", *(input.name for input in rules.book.inputs)]
    outputs = rules.plan(derived=True, max_depth=1, reasons=reasons).outputs
    wanted = [engine.stored(name, form) for name in (*own, *(output.name for output in outputs))]
    if form == "ansi":  # it cannot choose the order of its columns, nor hide a long calculation
        rows = [[row[names.index(name)] for name in wanted] for row in rows]
        names = sorted((name for name in names if name in wanted), key=wanted.index)
    assert [engine.stored(name, form) for name in names] == wanted, names
    if not engine.keeps_order or form != "any":
        rows.sort(key=lambda row: row[0])
    assert [row[0] for row in rows] == list(range(len(cases)))
    return [
        {
            o.name: _value(cell, o.type, form)
            for o, cell in zip(outputs, row[len(own) :], strict=True)
        }
        for row in rows
    ]


def as_declared(rules, cases):
    """The cases as a table that keeps the plain query's assumptions would hold them."""
    odd = {ord(letter): "i" for letter in "\u0130\u212a" if letter not in str(rules)}

    def held(value, input):
        if isinstance(value, float):
            return value if math.isfinite(value) else None
        if not isinstance(value, str):
            return value
        text = value.strip(" \t\r\n\u00a0\u3000").translate(odd)
        is_blank = not text or input.reading.is_blank(text)
        return None if is_blank else input.reading.listed(text) or text

    return [{i.name: held(case.get(i.name), i) for i in rules.book.inputs} for case in cases]


def column(rows, name):
    return [row[name] for row in rows]


def disagreements(engine, rules, cases, types=None, form="any"):
    """Each case on which the engine differs from the reference, and in which columns."""
    found, cases = [], cases if form in ("any", "db") else as_declared(rules, cases)
    for case, row in zip(cases, run_sql(engine, rules, cases, types, form), strict=True):
        expected = interpret(rules.book, case)
        if row != expected:
            found.append((case, {k: (row[k], v) for k, v in expected.items() if row[k] != v}))
    return found


def random_trial(engine, seed, count=40, file=random_file):
    """A random rule file, and cases that are within what the engine can hold and calculate."""
    rng = random.Random(seed)
    rules = rulegen.parse(file(rng))
    names = [attribute.name for attribute in rules.book.attributes]
    if len({engine.stored(name, "any") for name in names}) < len(names):
        return random_trial(engine, rng.random(), count, file)  # no table could have those columns
    cases = random_cases(rng, rules.book, count)
    return rules, [{name: _within(engine, v) for name, v in case.items()} for case in cases]


def _within(engine, value):
    if not isinstance(value, float):
        return value
    if not math.isfinite(value):
        return value if engine.has_infinities else None
    return value if engine.overflows or not value or 1e-100 < abs(value) < 1e100 else 7.0


def _value(cell, type, form):
    """SQLite and MariaDB have no booleans, and SQLite no dates. Nothing else is converted."""
    if type.is_temporal and isinstance(cell, str):
        return (date if type.kind == "date" else datetime).fromisoformat(cell)
    if "ansi" in form and isinstance(cell, Decimal):  # PostgreSQL's `1e0` is not a double
        return float(cell)
    if type.kind == "number":
        assert cell is None or isinstance(cell, float), repr(cell)
    return cell
