"""A sample of what `python -m benchmarks.agreement` runs in full."""

import pytest

from tests.helpers.engines import each
from tests.helpers.sql import FORMS, disagreements, random_trial


@pytest.mark.parametrize("form", FORMS)
def test_random_rule_files_give_what_the_reference_does(engine, form):
    count = 5 if engine.name == "spark" else 12 if engine.name == "clickhouse" else 30
    first = count * FORMS.index(form)
    for seed in range(first, first + count):
        rules, cases = random_trial(engine, seed)
        assert disagreements(engine, rules, cases, form=form) == [], f"seed {seed}\n{rules}"


@pytest.mark.parametrize("engine", each("duckdb"), indirect=True)
def test_standard_sql_gives_what_the_reference_does(engine, monkeypatch):
    monkeypatch.setattr(
        engine, "overflows", False
    )  # the standard has no infinities to guard against
    for seed in range(20):
        rules, cases = random_trial(engine, seed)
        assert disagreements(engine, rules, cases, form="ansi") == [], f"seed {seed}\n{rules}"
