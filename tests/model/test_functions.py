"""Everything that has to know a function knows all of those in the table."""

import random
from contextlib import suppress
from datetime import date, datetime
from itertools import product
from pathlib import Path

import pytest

from rulegen import RulegenError
from rulegen.language.parser import parse
from rulegen.language.printer import print_book
from rulegen.model.expressions import Call, Constant
from rulegen.model.functions import FUNCTIONS, PUBLIC_FUNCTIONS, Missing
from rulegen.model.types import NUMBER, Type
from rulegen.plan.lower import lower, with_derived
from rulegen.plan.steps import Compute
from rulegen.plan.terms import functions_in
from rulegen.solver.theories.arithmetic import EXACT_RULES
from rulegen.targets.numpy import functions as numpy_functions
from rulegen.targets.python import functions as python_functions
from rulegen.targets.sql import functions as sql_functions
from rulegen.targets.sql.engines import DIALECTS
from tests.helpers import reference
from tests.helpers.random_rules import random_file

TARGETS = {
    "numpy": numpy_functions.IMPLEMENTATIONS,
    "python": python_functions.SPELLINGS,
    "sql": sql_functions.SPELLINGS,
}
ARGUMENTS = {
    "number": [0.0, -1.5, 2.0, 1e308, -1e308, 5e-324],
    "date": [date.min, date(2024, 2, 29), date.max],
    "date time": [datetime.min, datetime(2024, 2, 29, 17, 30)],
    "text": ["a", "B"],
    "boolean": [True, False],
}


@pytest.mark.parametrize("target", TARGETS)
def test_each_target_has_every_function(target):
    assert TARGETS[target].keys() == {name for name, f in FUNCTIONS.items() if not f.is_lowered}


@pytest.mark.parametrize("name", DIALECTS)
def test_a_dialect_states_only_differences(name):
    dialect = DIALECTS[name]
    assert {*dialect.functions, *dialect.skips_null} <= FUNCTIONS.keys()
    assert not dialect.functions.items() & sql_functions.SPELLINGS.items()


def test_the_docs_list_every_function():
    page = (Path(__file__).parents[2] / "docs/reference/language.md").read_text(encoding="utf-8")
    listed = "".join(line.split("|")[1] for line in page.splitlines() if line.startswith("| `"))
    assert [name for name in PUBLIC_FUNCTIONS if f"`{name}(" not in listed] == []


def test_the_random_files_use_every_function():
    books = [parse(random_file(random.Random(seed))) for seed in range(60)]
    steps = (step for book in books for step in lower(book, with_derived(book)).steps)
    used = {f.name for step in steps if isinstance(step, Compute) for f in functions_in(step.term)}
    used |= {name for name in PUBLIC_FUNCTIONS for book in books if f"{name}(" in print_book(book)}
    # The random files are compared to the last bit, which a fuzziness other than 2 is not.
    assert FUNCTIONS.keys() - used == {"ratio_power"}


@pytest.mark.parametrize("name", PUBLIC_FUNCTIONS)
def test_the_reference_has_the_function_and_is_missing_when_its_record_says(name):
    """The solver's proofs rest on what the record says."""
    function = FUNCTIONS[name]
    assert name in {*reference.FUNCTIONS, *reference.ON_PAPER, *reference.MATCHES}
    types = [each if isinstance(each, Type) else NUMBER for each in function.parameters]
    seen = set()
    for values in product(*([None, *ARGUMENTS[type.kind]] for type in types)):
        call = Call(name, tuple(map(Constant, values, types)), function.result_type([NUMBER]))
        with suppress(reference.TooClose):
            reference.Calculated.largest = 0
            seen.add((None in values, reference.value(call, {}) is None))
    assert ((True, False) in seen) == (function.missing is Missing.OWN_RULE)
    assert (False, True) not in seen or function.missing is not Missing.IF_ANY_IS


def test_the_solver_has_a_rule_for_each_function_that_can_give_text():
    results = {name: f.result for name, f in FUNCTIONS.items() if not f.is_lowered}
    textual = {name for name, r in results.items() if not isinstance(r, Type) or r.is_textual}
    assert textual <= {*EXACT_RULES, "concat"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("abs(x, x)", "`abs` takes one argument"),
        ("MIN(x)", "`min` takes two or more arguments"),
        ("coalesce(x)", "`coalesce` takes two or more arguments"),
        ("negate(x)", "unknown function `negate`"),
        ('max("a", "b")', '`"a"` has no order'),
        ("abs(true)", "`true` is true or false, where a number belongs"),
        ("round(x, 1, 2)", "`round` takes one or two arguments"),
        ("round(x, 0.01)", "`round` takes a number of places"),
        ("floor(x, 5)", r"5 \* floor\(x / 5\)"),
        ("if(x > 1, 2)", "`if` takes three arguments"),
        ("if(x, 1, 2)", "`x` is a number, where true or false belongs"),
        ('if(x > 1, 1, "a")', "is text, where a number belongs"),
        ("if(x > 1, missing, missing)", "both branches are `missing`"),
        ('starts_with(x, "1")', "`x` is a number, where text belongs"),
        ('contains("a", x)', "looks only for text in double quotes"),
        ('ends_with("a", " ")', "no text starts or ends with a space"),
        ('contains("a", "")', "blank text"),
        ('concat("a", x)', "`x` is a number, not text"),
        ('concat(" ", " ")', "blank text"),
    ],
)
def test_a_call_must_fit_the_signature(call, message):
    with pytest.raises(RulegenError, match=message):
        parse(f"input x: number\nlet y = {call}")
