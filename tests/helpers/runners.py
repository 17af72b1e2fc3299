"""Each target as a function from a rule book and cases to the added columns of each case."""

from rulegen.model.columns import column_of, values_of
from rulegen.model.text import trim
from rulegen.plan.lower import lower, with_derived
from rulegen.targets.numpy.evaluate import Evaluation
from rulegen.targets.python.module import to_python

REASONS = 3  # for each sum


def evaluation_of(book, cases, validated=False):
    names = with_derived(book)
    plan = lower(book, names, reasons=REASONS, validated=names * validated)
    columns = {
        input.name: column_of([_cell(case[input.name]) for case in cases], input.type)
        for input in plan.inputs
    }
    return Evaluation(plan, columns, len(cases), finds_unknowns=True)


def run_arrays(book, cases, validated=False):
    evaluation = evaluation_of(book, cases, validated)
    plan, added = evaluation.plan, evaluation.columns
    values = {output.name: values_of(added[output.name], output.type) for output in plan.outputs}
    return [dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True)]


def run_python(book, cases):
    module = {"__name__": "exported"}
    exec(to_python(lower(book, with_derived(book), reasons=REASONS), "test.rules"), module)
    return [module["decide"](case) for case in cases]


def _cell(value):
    return trim(value) or None if isinstance(value, str) else value
