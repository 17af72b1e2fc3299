"""Leaves out totals and footnotes, and stops at a row that may be either one or a case."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from rulegen.model.columns import Mask, Numbers
from rulegen.model.text import trim
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted, listing, shown
from rulegen.support.options import mention
from rulegen.tables.context import Batch, ReadContext
from rulegen.tables.values import numbers
from rulegen.tables.values.texts import has_few_values, trimmed
from rulegen.targets.python.runtime.summaries import FOOT_ROWS, LABEL, LABEL_COLUMNS, find_suspects

Batches = Callable[[], Iterator[Batch]]
Verdict = Literal["summary", "adds up", "unsure", "case"]


class SuspectRow(NamedTuple):
    """Holds a row that looks like a summary, and the tally of the ordinary rows above it."""

    line: int
    kind: str
    label: str
    has_blank: bool
    values: Numbers
    position: int  # among the ordinary rows
    tally: Numbers  # for each column: the sum, the count, and the count without zeros


def without_summaries(batches: Batches, context: ReadContext) -> Iterator[Batch]:
    """Yield the batches without their summary rows. The first suspect costs a second reading."""
    left_out = None
    for batch in batches():
        if context.options.summary_rows != "keep" and _suspect_rows(batch):
            left_out = _summary_lines(batches, context) if left_out is None else left_out
            is_kept = ~np.isin(batch.lines, left_out)
            batch = Batch(batch.frame.filter(is_kept), batch.lines[is_kept], batch.done)
        yield batch


def _suspect_rows(batch: Batch) -> dict[int, str]:
    frame = batch.frame
    rows = sorted({at for cells in frame[:, :LABEL_COLUMNS] for at in _rows_with_label(cells)})
    labelled = dict(zip(rows, frame[rows].fill_null("").rows(), strict=True))
    if not labelled and batch.done != 1:
        return {}
    last_rows = frame.tail(FOOT_ROWS).fill_null("").rows()
    return find_suspects(labelled, last_rows, frame.height if batch.done == 1 else None)


def _rows_with_label(cells: pl.Series) -> Iterable[int]:
    if has_few_values(cells) and not cells.unique().str.contains(LABEL).any():
        return ()
    return cells.str.contains(LABEL).arg_true()


def _summary_lines(batches: Batches, context: ReadContext) -> list[int]:
    """Hold each suspect against the whole table, and against the groups above and below it."""
    suspects, height, whole = _tally(batches, context)
    tallies = {0: whole * 0, height: whole} | {row.position: row.tally for row in suspects}
    edges = {position: index for index, position in enumerate(sorted(tallies))}
    groups = np.diff([tallies[position] for position in edges], axis=0)
    verdicts: list[Verdict] = []
    for before, row in zip([None, *suspects], suspects, strict=False):
        edge = edges[row.position]
        spans = np.array([whole, *groups[max(edge - 1, 0) : edge + 1]])
        verdict = _judge(row, spans, is_outermost=row.position in (0, height))
        follows = before and before.position == row.position and verdicts[-1] == "summary"
        is_block = follows and row.kind in ("total", "statistic")
        verdicts.append("summary" if is_block else verdict)
    # One summary vouches for the rows that merely add up, and casts doubt on its namesakes.
    labels = {row.label for row, v in zip(suspects, verdicts, strict=True) if v == "summary"}
    left_out = []
    for row, verdict in zip(suspects, verdicts, strict=True):
        is_sure = verdict == "summary" or (verdict == "adds up" and labels)
        if verdict == "case" and row.label not in labels:
            continue
        if not is_sure and context.options.summary_rows is None:
            raise RulegenError(
                f"the row {shown(row.label)} may be a summary or a footnote, and not a case",
                help=f"say what to do with such rows: {mention('summary_rows', 'drop')} or "
                f"{mention('summary_rows', 'keep')}",
                place=context.place(row.line),
            )
        left_out.append(row)
    if left_out:
        names = listing(map(shown, dict.fromkeys(row.label for row in left_out)))
        rows = counted(len(left_out), "row")
        message = f"{context.place(left_out[0].line)}: left out {rows} of totals or notes"
        context.note_once("summaries", "rows left out", f"{message}: {names}", message)
    return [row.line for row in left_out]


def _tally(batches: Batches, context: ReadContext) -> tuple[list[SuspectRow], int, Numbers]:
    """Give the suspects, and the number and the tally of the ordinary rows."""
    suspects, height, whole = [], 0, np.zeros(())
    for batch in batches():
        kinds = _suspect_rows(batch)
        values = np.column_stack([_amounts(cells, context) for cells in batch.frame])
        own, rows = values[list(kinds)], batch.frame[list(kinds)].fill_null("").rows()
        values[list(kinds)] = np.nan
        amounts = np.nan_to_num(values)
        running = np.stack([amounts, ~np.isnan(values), amounts != 0], axis=1).cumsum(axis=0)
        for index, ((at, kind), cells) in enumerate(zip(kinds.items(), rows, strict=True)):
            label = next((cell for cell in cells if re.search(LABEL, cell)), "")
            if label and kind != "sum":
                own[index, : cells.index(label)] = np.nan  # these name its group
            label = trim(label or ", ".join(filter(None, cells)))
            suspects.append(
                SuspectRow(
                    batch.lines[at],
                    kind,
                    label,
                    not all(cells),
                    own[index],
                    height + at - index,
                    whole + running[at],
                )
            )
        height, whole = height + len(values) - len(kinds), whole + running[-1:].sum(axis=0)
    return suspects, height, whole


def _amounts(cells: pl.Series, context: ReadContext) -> Numbers:
    text = trimmed(cells)
    sample = text.drop_nulls().head(FOOT_ROWS)
    if not numbers.is_number(sample).any():
        return np.full(len(cells), np.nan)
    mark = numbers.detect_mark(sample) or context.options.decimal
    mark = mark or ("comma" if context.separator == ";" else "point")
    values = text.cast(pl.Float64, strict=False)
    if mark == "comma" or values.null_count() > text.null_count():
        values = numbers.read_numbers(text, mark)
    return values.set(values.is_infinite().fill_null(False), None).to_numpy()


def _judge(row: SuspectRow, spans: Numbers, is_outermost: bool) -> Verdict:
    """Say what a row is, from the tallies of the spans of rows that it could summarise."""
    if row.kind in ("footnote", "lone"):
        return "summary" if row.kind == "footnote" else "unsure"
    values, (sums, counts, addends) = row.values, spans.transpose(1, 0, 2)
    is_sum, is_mean = _agree(values, sums), _agree(values, sums / np.maximum(counts, 1))
    all_fit = (is_sum | is_mean | (values == counts) | np.isnan(values)).all(axis=1)
    # A sum of flags, or of a cell or two, is too easily matched by chance.
    is_flag = np.isin(abs(values), (0, 1))
    is_precise = (abs(values) >= 100) | (values != values.round(1))
    is_telling = is_sum & ~is_flag & (addends > 1)
    if row.kind == "sum":
        is_telling &= (addends > 2) | (is_precise & row.has_blank)
    telling, precise = is_telling.sum(axis=1), (is_telling & is_precise).any(axis=1)
    is_proven = (telling > 1) | (precise & row.has_blank)
    if row.kind == "sum":
        if 2 * telling[0] < (abs(values) > 0).sum() + (not row.has_blank):
            return "case"
        if any(map(str.isalpha, row.label)):  # which may be a name, or a total in another language
            return "unsure" if is_proven[0] or precise[0] or row.has_blank else "case"
        return "summary" if (is_proven & all_fit)[0] else "unsure"
    if row.kind == "name":
        return "unsure" if telling[0] or precise.any() or is_proven.any() else "case"
    is_average = row.kind == "statistic" and (is_mean & is_precise & (values % 1 > 0)).any(axis=1)
    if (is_proven | (all_fit & ((telling > 0) | is_average))).any():
        return "summary"
    if row.kind == "statistic":
        return "unsure" if is_outermost else "case"
    if all_fit.any() and not np.isnan(values).all():
        return "adds up"
    # A total may be out of date, or be of rows that were filtered out since.
    is_near = (
        ~is_flag & (abs(values - sums[0]) <= np.maximum(abs(values), abs(sums[0])) / 2)
    ).any()
    return "unsure" if row.has_blank or telling.any() or (is_outermost and is_near) else "case"


def _agree(written: Numbers, exact: Numbers) -> Mask:
    """Tell which numbers are the exact ones, but for rounding."""
    is_rounded = np.any([exact.round(places) == written for places in range(4)], axis=0)
    is_close: Mask = is_rounded | np.isclose(written, exact, rtol=1e-3, atol=0)
    return is_close
