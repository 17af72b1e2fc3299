"""Fits principal components to a table, or to its correlation matrix."""

from collections.abc import Sequence
from itertools import count, islice
from typing import NamedTuple, cast

import numpy as np

from rulegen.derive.inputs import (
    choose,
    fitted_to,
    require_distinct,
    require_free,
    require_workable,
    training_rows,
    with_block,
)
from rulegen.derive.moments import moments_of
from rulegen.derive.options import PcaOptions
from rulegen.derive.pca.components import (
    ComponentStatistics,
    Spectrum,
    correlations_of,
    decompose,
    first_components,
    statistics_of,
    write_pca,
)
from rulegen.derive.pca.correlations import checked_correlations
from rulegen.derive.pca.noise import above_noise
from rulegen.model.book import RuleBook
from rulegen.model.columns import Numbers, values_of
from rulegen.model.expressions import Name
from rulegen.model.text import name_key
from rulegen.model.types import NUMBER, TEXT
from rulegen.support.blas import one_blas_thread
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted, percent
from rulegen.support.notes import note
from rulegen.support.options import mention
from rulegen.tables.names import find, split
from rulegen.tables.options import new_names
from rulegen.tables.table import Table

_VARIANCE = 0.9
_MANY = 4  # components
_FEWEST_ROWS = 3  # any two rows lie on a line


class _Matrix(NamedTuple):
    """Holds the matrix to decompose, and what is known of the rows behind it."""

    inputs: Sequence[Name]
    cells: Numbers
    rows: int | None = None
    means: Numbers | None = None
    scale: Numbers | None = None


@one_blas_thread()
def fit_pca(book: RuleBook, options: PcaOptions) -> tuple[RuleBook, ComponentStatistics]:
    """Fit the components, and add them to the book as a block."""
    given = new_names(options.names)
    table, measured = training_rows(book, options)
    matrix = (_given if options.correlations else _measured)(table, book, options)
    spectrum = decompose(matrix.cells)
    kept = _how_many(spectrum, options.variance, options.components, given)
    labels = _labels(given, kept, book, table)
    require_free(labels, book, matrix.inputs, "names")
    if kept >= _MANY and not (given or options.variance or options.components):
        _note_noise(matrix, spectrum, kept)
    components = first_components(spectrum, kept, options.rotate)
    block = write_pca(matrix.inputs, labels, spectrum, components, matrix.means, matrix.scale)
    figures = statistics_of(block, spectrum, components, matrix.rows)
    held = percent(figures.cumulative[kept - 1])
    remarks = [f"{fitted_to(table, matrix.rows)}: {held} of the variance."]
    if options.rotate:
        remarks += ["Rotated by varimax.", *(f"{line}." for line in figures.meanings())]
    if options.correlations:
        remarks.append("Add `center` and `scale` lines unless the inputs are standard scores.")
    return with_block(book, block, remarks, measured, table), figures


def _measured(table: Table, book: RuleBook, options: PcaOptions) -> _Matrix:
    chosen = choose(table, book, options, _FEWEST_ROWS)
    moments = moments_of(chosen.columns)
    require_workable(chosen.names, moments.deviations, table)
    if moments.rows <= len(chosen.names):
        note(
            "few rows",
            f"{counted(moments.rows, 'row')} are few for {counted(len(chosen.names), 'input')}: "
            "other rows could give quite different components",
        )
    if not options.is_scaled:
        return _Matrix(chosen.names, moments.covariance, moments.rows, moments.means)
    cells = correlations_of(moments)
    return _Matrix(chosen.names, cells, moments.rows, moments.means, moments.deviations)


def _given(table: Table, book: RuleBook, options: PcaOptions) -> _Matrix:
    """Read a correlation matrix: a column for each input, perhaps after one of row names."""
    if len(table.names) - len(table) not in (0, 1):
        raise RulegenError(
            f"a correlation matrix is square, and this has {counted(len(table), 'row')} "
            f"and {counted(len(table.names), 'column')}",
            f"for a table of cases, leave out {mention('correlations')}",
            table.source,
        )
    columns = table.names[-len(table) :]
    order = _row_order(table, columns)
    cells = np.column_stack([cast(Numbers, table.column(name, NUMBER)) for name in columns])
    whole = checked_correlations(cells[order], columns, lambda row: table.place(order[row]))
    asked = columns if options.columns is None else split(options.columns, table)
    require_distinct(asked, "columns")
    ignored = table.require_all(split(options.ignore, table))
    kept = [name for name in table.require_all(asked) if name in columns and name not in ignored]
    if not kept:
        raise RulegenError("no input of the matrix is left", place=table.source)
    positions = list(map(columns.index, kept))
    return _Matrix(
        [_number(name, table, book) for name in kept], whole[np.ix_(positions, positions)]
    )


def _row_order(table: Table, columns: Sequence[str]) -> list[int]:
    """Find each column's row: by name if the rows are named alike, and otherwise in order."""
    if len(columns) < len(table.names):
        keys = [name_key(str(v)) for v in values_of(table.column(table.names[0], TEXT), TEXT)]
        if sorted(keys) == sorted(map(name_key, columns)):
            return [keys.index(name_key(name)) for name in columns]
    return list(range(len(columns)))


def _number(column: str, table: Table, book: RuleBook) -> Name:
    name = find(column, table, book)
    if name.type != NUMBER:
        raise RulegenError(f"cannot use `{name}`: in the rule file it is not a number")
    return name


def _how_many(
    spectrum: Spectrum, variance: float | None, components: int | None, names: Sequence[str]
) -> int:
    by_share = spectrum.enough_for(variance or _VARIANCE)
    kept = int(components or (len(names) if names and variance is None else by_share))
    if kept > spectrum.rank:
        is_full = spectrum.rank == len(spectrum.eigenvalues)
        raise RulegenError(
            f"cannot keep {kept} components: there {'is' if spectrum.rank == 1 else 'are'} only "
            f"{spectrum.rank}",
            "there is one for each input"
            if is_full
            else "there are few rows, or some inputs follow exactly from others",
        )
    if len(names) > kept:
        help = f"{mention('components', len(names))} keeps one for each name"
        raise RulegenError(
            f"{mention('names')} has {len(names)} for {counted(kept, 'component')}", help
        )
    return kept


def _note_noise(matrix: _Matrix, spectrum: Spectrum, kept: int) -> None:
    """Say how many components stand above noise, if that is fewer than were kept."""
    correlations = matrix.cells / np.outer(spectrum.deviations, spectrum.deviations)
    if (clear := above_noise(correlations, matrix.rows)) >= kept:
        return
    finding = "none stands above noise: the inputs are all but unrelated"
    if clear:
        verb = "stands" if clear == 1 else "stand"
        finding = f"only {clear} {verb} above noise; {mention('components', clear)} keeps no more"
    message = f"it takes {kept} components to hold {_VARIANCE:.0%} of the variance, but {finding}"
    note("components above noise", message, kept=kept, above_noise=clear)


def _labels(given: Sequence[str], kept: int, book: RuleBook, table: Table) -> list[str]:
    """Take the names that were given, then `pc3`, `pc4` and so on, past any that are taken."""
    taken = set(map(name_key, (*given, *table.names)))
    numbered = (f"pc{number}" for number in count(len(given) + 1))
    free = (name for name in numbered if name not in taken and not book.definition(name))
    return [*given, *islice(free, kept - len(given))]
