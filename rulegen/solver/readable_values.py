"""Picks values for a case that look as if a person had typed them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from rulegen.model.book import RuleBook
from rulegen.model.expressions import Name
from rulegen.model.statements import Grade, Input, Pca, Statement, TestCase
from rulegen.model.types import Value, as_number, from_number
from rulegen.solver.circuit import Bound, Circuit, Interval, Variable
from rulegen.solver.domains import InputKey, input_key, number_variable, other_words
from rulegen.solver.theories.dates import ordinary, plain_time
from rulegen.support.rounding import round_within

_TINY = 1e-300


def plain_number(variable: Variable, within: Interval) -> float:
    """Return a round number near one end of the interval, or NaN if it holds only a blank."""
    low, high, _ = within
    if low > high:
        return float("nan")
    if not variable.type.is_numeric:
        return low
    if low == variable.low and high == variable.high:
        return min(max(ordinary(variable.type) if variable.type.is_temporal else 1.0, low), high)
    if variable.type.kind == "date time":
        return plain_time(low, high, from_low=low > variable.low)
    edge = low if low > variable.low else high
    written = Decimal(repr(edge))
    fewest = 1 - written.adjusted() if _TINY < abs(edge) < 1 else min(0, 13 - written.adjusted())
    shortest = round_within(written, low, high, range(-fewest, -fewest - 18, -1))
    return edge if shortest is None else float(shortest) + 0.0


def value_of(variable: Variable, number: float) -> Value:
    if variable.words and number == number:
        return variable.words[int(number)]
    return from_number(number, variable.type)


def ordinary_value(input: Input) -> Value:
    """Return a valid value with nothing special about it."""
    if input.type.is_textual:
        return next(iter(input.type.values), "other")
    if input.type.kind == "boolean":
        return True
    variable = number_variable([input])
    return value_of(variable, plain_number(variable, variable.domain))


def near_limits(input: Input) -> Iterator[Value]:
    """Yield values on both sides of each limit that an input declares, the plainest first."""
    if input.is_required and input.type.values:
        yield next(other_words(input.type.values))
    if input.is_whole and isinstance(whole := ordinary_value(input), float):
        yield from (whole + 0.5, whole - 0.5)
    free = number_variable([Input(input.name, input.type)]) if input.bounds else None
    for limit in input.bounds or ():
        assert free and not isinstance(limit.value, str | None)
        at = as_number(limit.value)
        # Some databases refuse the floats next to 0.
        beside = (free.before(at), free.after(at)) if at or free.is_whole else (-1e-12, 1e-12)
        near = (at, at - 1, at + 1, *beside)
        yield from (value_of(free, number) for number in near if free.low <= number <= free.high)


def seed_values(
    books: Iterable[RuleBook], inputs: Mapping[InputKey, Variable], circuit: Circuit
) -> dict[Variable, list[float]]:
    """List values for local search to try: those in tests and blocks, then beside thresholds."""
    seeds: dict[Variable, list[float]] = defaultdict(list)
    statements = (statement for book in books for statement in book.statements)
    for name, numbers in (pair for statement in statements for pair in _typical(statement)):
        if variable := inputs.get(input_key(name.name, name.type)):
            seeds[variable] += numbers
    for node in circuit.nodes.values():
        if isinstance(node, Bound) and node.most < node.variable.high:
            variable, most = node
            sides = Interval(variable.after(most), variable.high), Interval(variable.low, most)
            seeds[variable] += [plain_number(variable, side) for side in sides]
    return seeds


def _typical(statement: Statement) -> Iterator[tuple[Name, list[float]]]:
    match statement:
        case TestCase(case):
            for name, value in case.values:
                if value is not None and not isinstance(value, str):
                    yield name, [as_number(value)]
        case Pca(inputs, _, tuple(center)):
            yield from zip(inputs, ([_short(number)] for number in center), strict=True)
        case Grade(_, inputs, centres):
            for name, *numbers in zip(inputs, *(row.numbers for row in centres), strict=True):
                yield name, [_short(sum(number / len(numbers) for number in numbers)), *numbers]


def _short(number: float) -> float:
    return float(f"{number:.2g}")
