import random

import polars as pl
import pytest

import rulegen
from tests.helpers.random_rules import random_cases, random_declared_file, random_file


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(8))
def test_any_rule_is_profiled_as_it_is_measured_and_gets_suggestions_that_load(seed):
    rng = random.Random(seed)
    rules = rulegen.parse((random_declared_file if seed % 2 else random_file)(rng))
    cases = random_cases(rng, rules.book, 300, extremes=seed % 3 == 0)
    frame = pl.DataFrame(cases, strict=False, infer_schema_length=None)
    signal = [rng.random() for _ in cases]
    frame = frame.with_columns(
        signal=pl.Series(signal), hit=pl.Series([each + rng.random() / 2 > 1 for each in signal])
    )
    for decision in rules.book.decisions:
        options = {"decision": decision.name, "event": "hit"}
        measured = rules.measure(frame, **options).metrics.breakdown.by_rule
        for id, totals in list(zip(decision.rule_ids, measured, strict=False))[-3:]:
            found = rules.profile(frame, rule=id, **options)
            assert (found.cases, found.events) == (totals.cases, totals.events)
            for threshold in found.thresholds:
                assert len(threshold.bands) == len(threshold.edges) + 1
                assert rulegen.parse(threshold.moved_to(threshold.edges[0])).book.decisions
            advice = rules.suggest(frame, rule=id, limit=1, **options)
            assert bool(advice.suggestions) != bool(advice.reason)
            for each in advice.suggestions:
                after = rulegen.parse(each.text).profile(frame, rule=each.rule, **options)
                assert (after.cases, after.rate) == each.after[:2]
