"""Compares what two rule files declare to be valid."""

from collections.abc import Iterable, Iterator

from rulegen.analysis.diff.changes import Redeclared
from rulegen.language.printer import print_declaration
from rulegen.model.book import RuleBook
from rulegen.model.statements import Input
from rulegen.model.types import Value
from rulegen.solver.case_runner import violations
from rulegen.solver.domains import input_key
from rulegen.solver.readable_values import near_limits


def redeclared(
    old: RuleBook, new: RuleBook, pairs_of_names: Iterable[tuple[str, str]]
) -> tuple[Redeclared, ...]:
    """Find the inputs whose values are valid for one of the decisions in only one of the files."""
    pairs: dict[tuple[Input | None, Input | None], None] = {}
    is_constrained = any(input.is_constrained for input in (*old.inputs, *new.inputs))
    for names in pairs_of_names if is_constrained else ():
        was, now = (
            {input_key(input.name, input.type): input for input in book.inputs_for([name])}
            for book, name in zip((old, new), names, strict=True)
        )
        pairs |= dict.fromkeys((was.get(key), now.get(key)) for key in was | now)
    return tuple(change for pair in pairs for change in _changes(*pair))


def _changes(old: Input | None, new: Input | None) -> Iterator[Redeclared]:
    """Try both declarations on the values at their limits. An input that is not read is None."""
    inputs = [input for input in (old, new) if input]
    if old == new or not any(input.is_constrained for input in inputs):
        return
    values: list[Value] = [None]
    for input in inputs:
        values += [*input.type.values, *near_limits(input)]
        values += [*input.reading.blank_values, *input.reading.blank_keys]
    texts = [print_declaration(input) if input else "not read" for input in (old, new)]
    for is_tightened, accepts, refuses in ((True, old, new), (False, new, old)):
        found = [v for v in values if _is_valid(v, accepts) and not _is_valid(v, refuses)]
        if found:
            yield Redeclared(inputs[-1].name, is_tightened, found[0], *texts)


def _is_valid(value: Value, input: Input | None) -> bool:
    try:
        return input is None or not violations([input], {input.name: value})
    except ValueError:  # a code that only the other file can read
        return False
