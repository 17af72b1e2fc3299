"""Fits fuzzy grades to a table."""

from collections.abc import Sequence

import numpy as np

from rulegen.derive.grades.centres import (
    against_the_order,
    best_first,
    collapsed,
    scatter_of,
    write_centres,
)
from rulegen.derive.grades.multistart import find_centres
from rulegen.derive.grades.points import points_of
from rulegen.derive.grades.result import Grades
from rulegen.derive.inputs import (
    Chosen,
    choose,
    fitted_to,
    require_distinct,
    require_free,
    require_workable,
    training_rows,
    with_block,
)
from rulegen.derive.options import GradeOptions
from rulegen.derive.rounding import round_to_scale, to_ten_digits
from rulegen.derive.summary import grade_totals
from rulegen.derive.values import apply_grade
from rulegen.model.book import RuleBook
from rulegen.model.columns import Numbers
from rulegen.model.expressions import Name
from rulegen.model.statements import Grade, Pca
from rulegen.model.text import name_key, trim
from rulegen.support.blas import one_blas_thread
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted, names_of
from rulegen.support.options import mention
from rulegen.tables.names import split
from rulegen.tables.options import new_names

MAX_GRADES = 100


@one_blas_thread()
def fit_grades(book: RuleBook, options: GradeOptions) -> Grades:
    """Fit the grades, and add them to the book as a block."""
    name, labels = trim(options.name), new_names(options.grades)
    if not 2 <= len(labels) <= MAX_GRADES:
        raise RulegenError(
            f"{mention('grades')} takes from 2 to {MAX_GRADES} names, not {len(labels)}",
            f"name them from best to worst: {mention('grades', 'excellent,average,poor')}",
        )
    require_distinct(labels, "grades")
    table, measured = training_rows(book, options)
    chosen = choose(table, book, options, len(labels))
    require_free([name], book, chosen.names, "name")
    signs = _signs(chosen, book, split(options.lower_is_better, table))

    points, space = points_of(chosen.columns, chosen.complete, options.is_scaled)
    require_workable(chosen.names, space.deviations, table)
    if len(points) < len(labels):
        message = f"cannot make {len(labels)} grades from {counted(len(points), 'distinct row')}"
        raise RulegenError(message, "ask for fewer grades, or give more rows", table.source)
    run = find_centres(points, len(labels), options.fuzziness, options.max_iterations)
    del points  # as large as the table
    centres = write_centres(labels, best_first(run.centres, space, signs), space)
    divisors = round_to_scale(space.scale, space.scale) if options.is_scaled else None
    block = Grade(name, chosen.names, centres, divisors, float(options.fuzziness))

    graded = apply_grade(block, chosen.columns)
    summary, scatter = grade_totals(block, graded), scatter_of(block, chosen.columns, graded)
    merged = tuple(collapsed(block, scatter))
    remarks = [f"{fitted_to(table, chosen.rows)}."]
    if merged:
        remarks.append("Some of these centres collapsed into one, so their grades mean little.")
    if not run.converged:
        remarks.append("The fit did not converge.")
    book, objective = (
        with_block(book, block, remarks, measured, table),
        to_ten_digits(scatter.objective),
    )
    backwards = against_the_order(block, space.deviations, signs)
    return Grades(book, block, objective, merged, backwards, summary, run, graded, table)


def _signs(chosen: Chosen, book: RuleBook, lower_is_better: Sequence[str]) -> Numbers:
    """Say how much each input counts towards being a better grade, from -1 to 1.

    A component adds what it adds to its own inputs, so one that only contrasts them adds little.
    """
    lower = set(map(name_key, lower_is_better))
    graded: dict[str, Name] = {}

    def sign(name: Name) -> float:
        graded[name_key(str(name))] = name
        return -1 if name_key(str(name)) in lower else 1

    signs = np.array([sign(name) for name in chosen.names], dtype=float)
    merits = {}
    for at, name in enumerate(chosen.names):
        if isinstance(block := book.definition(name.name), Pca):
            weights = next(row.numbers for row in block.components if row.name == name.name)
            merit = np.dot(weights, list(map(sign, block.inputs))) * np.nanstd(chosen.columns[at])
            merits[at] = merit if signs[at] > 0 else -abs(merit)
    if largest := max(map(abs, merits.values()), default=0):
        signs[list(merits)] = np.array(list(merits.values())) / largest
    for asked in lower_is_better:
        if name_key(asked) not in graded:
            raise RulegenError(
                f"{mention('lower_is_better')} names `{asked}`, which is not being graded",
                f"the inputs are {names_of(graded.values())}",
            )
    return signs
