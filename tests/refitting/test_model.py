"""The model of a decision's thresholds must give what the file would, with those written in."""

import random

import numpy as np
import pytest

import rulegen
from rulegen.model.columns import Texts
from rulegen.plan.lower import lower
from rulegen.refitting.cases import LabelledCases
from rulegen.refitting.decided import Decided
from rulegen.refitting.numbers import RuleText
from rulegen.refitting.thresholds.model import ThresholdModel
from rulegen.targets.numpy.evaluate import evaluate

ROWS = 203
HEAD = """input a: number
input b: number
input c: number
let is_low = a < 30 or b >= 70
decide band: low, high
  if c > 40 then high
  else low
"""
TESTS = (
    "a > {}",
    "b <= {}",
    "c between {} and 100",
    "(a < {} or b is missing)",
    "not (b + c > {})",
    "is_low",
    "band = high",
)
DECISIONS = {
    "classes": ("decide d: x, y, z", ("x", "y", "z"), ["else x"]),
    "no else": ("decide d: boolean", ("true", "false"), []),
    "numbers": ("decide d: number", ("1", "2.5", "-3"), ["else 0"]),
    "calculated": ("decide d: number", ("a", "2 * b"), ["else 0"]),
    "sum": ("decide sum d: number", ("1", "2", "-3"), ["always 7"]),
    "sum with else": ("decide sum d: number", ("1", "2"), ["else 7"]),
    "fractions": ("decide sum d: number", ("0.1", "0.7"), []),
    "max": ("decide max d: number", ("1", "2", "-3"), []),
}


def plain(found):
    outcomes, fired = found.outcomes, np.array(found.firings()).tolist()
    if isinstance(outcomes, Texts):
        return [[*outcomes.words, None][code] for code in outcomes.codes], fired
    return np.nan_to_num(outcomes, nan=-99).tolist(), fired


@pytest.mark.parametrize("count", [1, 8, 21])
@pytest.mark.parametrize("kind", DECISIONS)
def test_each_setting_in_turn_gives_what_its_text_gives(kind, count):
    rng, numbers = random.Random(count), np.random.default_rng(count)
    first, outcomes, last = DECISIONS[kind]
    conditions = (
        " and ".join(test.format(rng.randrange(10, 100, 10)) for test in rng.sample(TESTS, 3))
        for _ in range(count)
    )
    lines = [first, *(f"if {each} then {rng.choice(outcomes)}" for each in conditions), *last]
    rules = rulegen.parse(HEAD + "\n  ".join(lines) + "\n")
    inputs = {name: numbers.choice([*range(100), *[np.nan] * 9], ROWS) for name in "abc"}
    ones, decision = np.ones(ROWS), rules.book.decision_named("d")
    cases = LabelledCases(inputs, ones, ones / ROWS, ones, ones)
    text = RuleText(rules.book, rules.text)
    model = ThresholdModel(text, decision, cases, {"is_low", "band", "d"}, ())
    setting = model.written.copy()
    for _ in range(8):
        setting[numbers.integers(len(setting), size=2)] = numbers.integers(100, size=2)
        if model.is_in_order(setting):
            found = evaluate(lower(model.text_at(setting).book, ["d"]), inputs, ROWS)
            assert plain(model.run(setting)) == plain(Decided.of(decision, found))
        else:
            setting = model.written.copy()
