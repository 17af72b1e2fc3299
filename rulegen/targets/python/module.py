"""Writes a plan as a Python module, or compiles it to a function in this process."""

import ast
from collections.abc import Callable

from rulegen.model.statements import Input
from rulegen.model.text import index_list
from rulegen.model.types import Value
from rulegen.plan.steps import Plan
from rulegen.support.formatting import one_line
from rulegen.support.garbage import gc_paused
from rulegen.targets.python.decide import write_decide
from rulegen.targets.python.generator import RUNTIME, literal

DecideFunction = Callable[..., dict[str, Value]]

# What the script does with a whole CSV column of these types, before it decides any row.
_CONVERTERS = {"number": "convert_numbers", "date": "convert_dates", "date time": "convert_dates"}


def to_python(plan: Plan, source: str, prefix: str = "") -> str:
    """Write the standalone module for a plan. `source` is the name of the rule file."""
    from rulegen.support.templating import render
    from rulegen.targets.python import bundle

    decisions, indexes = write_decide(plan, prefix, has_comments=True)
    converters = {
        input.name: _skipping_codes(converter, input)
        for kind, converter in _CONVERTERS.items()
        for input in plan.inputs
        if input.type.kind == kind
    }
    for_decide = bundle.with_dependencies(
        bundle.names_in_code(decisions + indexes) & RUNTIME.keys()
    )
    called = bundle.names_in_code(" ".join(["run_script", *converters.values()]))
    for_script = bundle.with_dependencies(called) - for_decide
    return render(
        "python/module.j2",
        source=one_line(source),
        inputs=plan.inputs,
        imports=bundle.imports(for_decide | for_script),
        constants=bundle.definitions(for_decide, ast.Assign),
        decisions=decisions,
        indexes=indexes,
        helpers=bundle.definitions(for_decide, ast.FunctionDef),
        script_constants=bundle.definitions(for_script, ast.Assign),
        script_helpers=bundle.definitions(for_script, ast.FunctionDef),
        converters=converters,
        validates=bool(plan.checks),
        literal=literal,
    )


@gc_paused()
def decider(plan: Plan, near_misses: bool = False) -> DecideFunction:
    """Compile the exported module's `decide`, so that what people try is what they ship.

    A large tree is compiled in parts, each when a case first reaches it.
    With `near_misses`, a value that is nearly a listed one goes on as a new value.
    """
    namespace = dict(RUNTIME)
    if near_misses:
        namespace["index_list"] = lambda *args, **named: (index_list(*args, **named)[0], {})

    def define(code: str) -> None:
        # Users' text is in this code only as escaped literals and as names that we made.
        exec(compile(code, "<rules>", "exec"), namespace)

    def defer(name: str, write: Callable[[], str]) -> None:
        def first_call(*arguments: object) -> object:
            define(write())
            return namespace[name](*arguments)

        namespace[name] = first_call

    define("".join(write_decide(plan, defer=defer)))
    decide: DecideFunction = namespace["decide"]
    return decide


def _skipping_codes(converter: str, input: Input) -> str:
    codes = tuple(dict.fromkeys((*map(input.type.key, input.missing), *input.reading.blank_keys)))
    return f"skipping({literal(codes)}, {converter})" if codes else converter
