import json
import random

import polars as pl
import pytest

import rulegen
from rulegen.refitting.numbers import RuleText
from tests.helpers.random_rules import random_cases, random_declared_file, random_file


def blanked(rules):
    """The text with no evidence and 1 for each amount and threshold."""
    text = RuleText(rules.book, rules.text)
    numbers = [*text.thresholds, *text.amounts, *(n for r in text.ramps for n in r.constants)]
    return text.with_values(dict.fromkeys(numbers, 1.0)).book


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_only_numbers_change_and_only_if_the_labels_disagree(seed):
    rng = random.Random(seed)
    rules = rulegen.parse((random_declared_file if seed % 2 else random_file)(rng))
    cases = random_cases(rng, rules.book, 150, extremes=seed % 3 == 0)
    frame = pl.DataFrame(cases, strict=False, infer_schema_length=None)
    scored = rules.score(frame)
    labels = {d.name: scored[f"{d.name}_outcome"] for d in rules.book.decisions}
    labels = {name: column for name, column in labels.items() if column.count()}
    labels = {n: c for n, c in labels.items() if not c.dtype.is_float() or c.abs().max() < 1e15}
    if not labels:
        return
    assert not rules.refit(frame.with_columns(**labels)).changes
    found = rules.refit(frame.with_columns(**{n: c.reverse() for n, c in labels.items()}))
    json.dumps(found.to_dict(), allow_nan=False, default=str)
    assert found.summary()
    for old, new in zip(*(blanked(each).decisions for each in (rules, found)), strict=True):
        assert [(r.condition, r.outcomes) for r in old.rules] == [
            (r.condition, r.outcomes) for r in new.rules
        ]
