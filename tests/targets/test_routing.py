"""Large trees and lists, which are cut into stages or walked, give what trying each rule does."""

import random
from contextlib import suppress

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rulegen
from rulegen.language.parser import parse
from rulegen.model.columns import column_of
from rulegen.model.types import TEXT
from rulegen.plan.predicates import Match
from rulegen.plan.terms import Slot
from rulegen.targets.numpy import circuit, collect, node_table, routing, view
from tests.helpers.random_rules import random_cases, random_file
from tests.helpers.reference import TooClose, interpret, passed_an_unknown
from tests.helpers.runners import evaluation_of, run_arrays

NAMES = [f"x{at}" for at in range(5)]
INPUTS = "".join(f"input {name}: number\n" for name in NAMES)


@pytest.fixture
def tiny_limits(monkeypatch):
    """Make a few rules and rows take every way that thousands would."""
    for module, limits in {
        routing: {"_STAGE_COST": 9, "_SMALL_COST": 2, "_WALKING_COST": 2},
        node_table: {"_TOP_NODES": 2, "_MOST_CELLS": 40},
        circuit: {"_MOST_BYTES": 64},
        collect: {"_RULES_PER_CIRCUIT": 3},
        view: {"_BLOCK_ROWS": 24},
    }.items():
        for name, limit in limits.items():
            monkeypatch.setattr(module, name, limit)


def tree_paths(rng, depth, fills_blanks):
    if not depth or (depth < 7 and rng.random() < 0.1):
        return [[]]
    name, cut = rng.choice(NAMES), rng.randrange(-20, 20) / 10
    sides = [f"{name} {sign} {cut}" for sign in rng.choice([("<=", ">"), (">=", "<")])]
    if fills_blanks:
        side = rng.randrange(2)
        sides[side] = f"({sides[side]} or {name} is missing)"
    return [[side, *path] for side in sides for path in tree_paths(rng, depth - 1, fills_blanks)]


def conditions_of(shape, rng):
    if shape == "list":
        return [
            [f"{name} > {rng.randrange(5, 200) / 100}" for name in rng.sample(NAMES, 3)]
            for _ in range(700)
        ]
    if shape == "overlapping ranges":
        lows = [rng.randrange(-20, 20) / 10 for _ in range(900)]
        return [
            [f"x0 > {low}", f"x0 < {low + 1}", f"x1 = {at % 40 / 10 - 2:.1f}"]
            for at, low in enumerate(lows)
        ]
    paths = tree_paths(rng, 9, shape == "tree with blanks")
    return rng.sample(paths, len(paths)) if shape == "shuffled tree" else paths


def by_hand(conditions, frame):
    """Give each row's first true rule, and whether an earlier one was unknown."""
    known = frame.replace([np.inf, -np.inf], np.nan).astype("Float64")

    def truth(test):
        name, sign, cut, *rest = test.strip("()").split()
        compare = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq"}[sign]
        found = getattr(known[name], compare)(float(cut))
        return found.to_numpy(float, na_value=1 if rest else 0.5)

    truths = {test: truth(test) for test in set().union(*conditions)}
    rules = np.array([np.min([truths[test] for test in tests], axis=0) for tests in conditions])
    rules = np.vstack([rules, np.ones(len(frame))])
    fired = (rules == 1).argmax(axis=0)
    return fired, (rules > 0).argmax(axis=0) < fired


@pytest.mark.parametrize(
    "shape", ["tree", "tree with blanks", "shuffled tree", "list", "overlapping ranges"]
)
def test_hundreds_of_rules_decide_and_count_blanks_as_trying_each_does(shape):
    conditions = conditions_of(shape, random.Random(0))
    lines = (f"if {' and '.join(tests)} then {at}\n" for at, tests in enumerate(conditions))
    rules = rulegen.parse(f"{INPUTS}decide y: number\n{''.join(lines)}else {len(conditions)}")
    rng = np.random.default_rng(0)
    for blanks in (0, 0.01, 0.3):
        cells = rng.normal(size=(2001, len(NAMES))).round(1)
        is_blank = rng.random(cells.shape) < blanks
        cells[is_blank] = rng.choice([np.nan, np.inf, -np.inf], is_blank.sum())
        frame = pd.DataFrame(cells, columns=NAMES, copy=False)
        fired, passed = by_hand(conditions, frame)
        mixed = frame.astype({"x0": "float32", "x1": "Float32", "x2": "Float64"})
        for data in (frame, mixed, pl.from_pandas(mixed)):
            assert np.array_equal(rules.score(data)["y_outcome"], fired)
        if passed.any():
            with pytest.raises(rulegen.RulegenError, match=f"{passed.sum():,} rows? passed a"):
                rules.score(frame, strict=True)
        assert len(rules.score(frame[~passed], strict=True)) == (~passed).sum()


@pytest.mark.parametrize("dtype", ["int8", "uint64", "Int16", "int64[pyarrow]"])
def test_whole_numbers_are_compared_and_calculated_with_as_floats(dtype):
    rules = rulegen.parse(
        "input a: number\ninput b: number\n"
        "decide y: number\nif a > 99.5 then b * b\nif a in (1, 300) then b\nelse -1"
    )
    frame = pd.DataFrame({"a": [100, 99, 1, 44], "b": [100, 2, 3, 4]}, dtype=dtype)
    for data in (frame, pl.from_pandas(frame)):
        assert list(rules.score(data)["y_outcome"]) == [10_000, -1, 3, -1]


def test_random_rule_files_cut_small_give_what_the_reference_does(tiny_limits):
    for seed in range(1000, 1025):
        rng = random.Random(seed)
        book = parse(random_file(rng))
        cases = random_cases(rng, book, 40)
        passed = evaluation_of(book, cases).passed_for_a_blank.tolist()
        for case, found, is_passed in zip(cases, run_arrays(book, cases), passed, strict=True):
            assert found == interpret(book, case), f"seed {seed}"
            with suppress(TooClose):
                assert is_passed == passed_an_unknown(book, case), f"seed {seed}"


def test_a_text_test_never_gets_the_answer_of_one_that_is_gone():
    # When two threads compile the same stage, one's tests are freed while the rows are routed.
    words, slot, values = ["a", "b", "c"], Slot(0, "word", TEXT), view.SlotColumns(3)
    values.columns[slot] = column_of(words, TEXT)
    found = [values.passing(Match("contains", slot, word)).argmax() for word in words]
    assert found == [0, 1, 2]
