"""Makes the report's tables of `let`s, and of `pca` and `grade` blocks."""

from collections.abc import Sequence

from rulegen.derive.summary import CLEAR_MEMBERSHIP, GradeSummary, PcaSummary
from rulegen.model.statements import Let
from rulegen.render.html.drawing.matrix import Matrix, Shaded
from rulegen.render.html.drawing.tables import Cell, Column, DataTable, meters, names
from rulegen.render.html.wording import Conjunct, phrase, remarks
from rulegen.support.formatting import amount, decimal


def lets_table(lets: Sequence[Let]) -> DataTable:
    formulas = [
        Cell(clauses=[Conjunct(phrase(let.expression))], remark=remarks(let)) for let in lets
    ]
    heads = names("Name", (let.name for let in lets))
    return DataTable([heads, Column("Worked out as", formulas, "text")], style="lets")


def variance_table(pca: PcaSummary) -> DataTable:
    """Show the share of the variance that each component holds, and all together."""
    shares = [] if pca.shares is None else [*pca.shares.tolist(), pca.shares.sum()]
    bars = meters("Variance", shares, "variance", [*["accent"] * len(pca.components), ""], full=1)
    assert bars is not None
    cells = [*bars.cells[:-1], bars.cells[-1]._replace(figure="cumulative")]
    heads = names("Component", [*pca.components, "Together"])
    return DataTable([heads, bars._replace(cells=cells)], style="slim")


def clarity_table(grade: GradeSummary) -> DataTable:
    """Show the rows in each tenth of membership that their own grade can have."""
    tenths, rows = range(9, min(10 // len(grade.grades), 9) - 1, -1), grade.clarity or ()
    styles = ["accent" if tenth / 10 >= CLEAR_MEMBERSHIP else "c1" for tenth in tenths]
    heads = names("Membership", (f"{10 * tenth} to {10 * tenth + 10}%" for tenth in tenths))
    bars = meters("Rows", [rows[tenth] for tenth in tenths], "", styles, amount)
    return DataTable([heads, bars], style="slim")


def loadings_matrix(pca: PcaSummary) -> Matrix:
    """Shade each input's loadings or, without data, its weights."""
    numbers = (pca.weights if pca.loadings is None else pca.loadings).T.tolist()
    cells = ([Shaded(decimal(number), number) for number in row] for row in numbers)
    return Matrix(pca.components, list(zip(pca.inputs, cells, strict=True)), "loading")


def centres_matrix(grade: GradeSummary) -> Matrix:
    """Shade each grade's centre by how far it is from the grades' average."""
    strengths = (grade.profiles / (abs(grade.profiles).max() or 1)).T.tolist()
    texts = ([f"{n:g}" if abs(n) < 1000 else amount(n) for n in row] for row in grade.centres.T)
    cells = (list(map(Shaded, *pair)) for pair in zip(texts, strengths, strict=True))
    rows, sizes = list(zip(grade.inputs, cells, strict=True)), list(map(amount, grade.sizes or ()))
    return Matrix(grade.grades, rows, "centre", sizes=sizes)
