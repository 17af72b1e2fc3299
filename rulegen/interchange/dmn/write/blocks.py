"""Turns `pca` and `grade` blocks into plain calculations, since DMN has neither."""

from collections.abc import Iterable, Sequence
from functools import reduce

from rulegen.interchange.dmn.feel.operators import calculated
from rulegen.model.expressions import Call, Compare, Constant, Expression, Name, number
from rulegen.model.statements import Grade, Pca, defines
from rulegen.model.types import NUMBER

Calculation = tuple[Name, Expression]


def components_of(pca: Pca) -> list[Calculation]:
    standard = _standardised(pca.inputs, pca.center, pca.scale)
    sums = (
        _sum(calculated(number(w), "*", z) for w, z in zip(row.numbers, standard, strict=True))
        for row in pca.components
    )
    return list(zip(defines(pca), sums, strict=True))


def grades_of(grade: Grade, with_memberships: bool) -> list[Calculation]:
    """List the distances to the centres, the grade of the nearest and, if asked, memberships."""
    attribute, *memberships = defines(grade)
    found: dict[Name, Expression] = {}

    def step(what: str, expression: Expression) -> Name:
        found[name := Name(grade.name, NUMBER, what)] = expression
        return name

    distances = []
    for name, position in grade.centres:
        offsets = _standardised(grade.inputs, position, grade.scale)
        distances.append(step(f"({name} distance)", _sum(_power(z, 2) for z in offsets)))
    nearest = step("(nearest)", Call("min", tuple(distances), NUMBER))
    is_nearest = [Compare("<=", distance, nearest) for distance in distances]
    chosen: Expression = Constant(None, attribute.type)
    for test, centre in reversed(list(zip(is_nearest, grade.centres, strict=True))):
        chosen = Call("if", (test, Constant(centre.name, attribute.type), chosen), attribute.type)
    found[attribute] = chosen
    if with_memberships:
        pulls = []
        for test, distance, centre in zip(is_nearest, distances, grade.centres, strict=True):
            ratio = _power(calculated(nearest, "/", distance), 1 / (grade.exponent - 1))
            pulls.append(
                step(f"({centre.name} pull)", Call("if", (test, number(1), ratio), NUMBER))
            )
        for membership, pull in zip(memberships, pulls, strict=True):
            found[membership] = calculated(pull, "/", _sum(pulls))
    return list(found.items())


def _standardised(
    inputs: Sequence[Name], center: Sequence[float] | None, scale: Sequence[float] | None
) -> list[Expression]:
    found: list[Expression] = list(inputs)
    for sign, numbers in (("-", center), ("/", scale)):
        if numbers:
            found = [calculated(x, sign, number(n)) for x, n in zip(found, numbers, strict=True)]
    return found


def _power(base: Expression, exponent: float) -> Expression:
    return base if exponent == 1 else Call("power", (base, number(exponent)), NUMBER)


def _sum(terms: Iterable[Expression]) -> Expression:
    return reduce(lambda total, term: calculated(total, "+", term), terms)
