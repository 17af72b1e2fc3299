"""Leaves out the rows of a decision's sheet that only add up the outcomes above them."""

from collections.abc import Collection, Iterator
from math import isclose

from rulegen.interchange.workbook import layout
from rulegen.interchange.workbook.cells.values import plain_numbers
from rulegen.interchange.workbook.reading.grid import CellProblems, SheetCell
from rulegen.interchange.workbook.reading.records import SheetRecord
from rulegen.support.formatting import shown
from rulegen.support.notes import note


def without_totals(
    records: list[SheetRecord],
    tests: Collection[int],
    captions: Collection[int],
    outcome: int,
    problems: CellProblems,
) -> Iterator[SheetRecord]:
    """Yield the records that are rules, and refuse one that could be a rule or a total.

    A total has no text in the columns of `tests`, but for a word such as `Total` in one of
    `captions`. The sums are checked in the column of the `outcome`.
    """
    whole: list[float] = []
    group: list[float] = []  # the outcomes since the last total
    for record in records:
        cells = {record.cells[at] for at in (*tests, *captions) if at in record.cells}
        words = [cell for cell in cells if not isinstance(cell.content, float)]
        caption = words[0] if len(words) == 1 and words[0].column in captions else None
        amount, is_last = _amount(record.at(outcome)), record is records[-1]
        if caption and amount is not None and layout.TOTAL_CAPTION.search(caption.text):
            row, is_label = f"the row {shown(caption.text)}", caption.column not in tests
            is_mean = "average" in caption.text.lower()
            fits = any(_summarises(amount, amounts, is_mean) for amounts in (group, whole))
            # `Average` may be a value beside `Low` and `High`, unless a total came before it.
            if fits and (not is_mean or len(group) < len(whole)):
                message = f"{caption.place}: left out {row}, which sums up those above it"
                note("rows left out", message, place=caption.place)
                group = []
                continue
            if fits or (layout.ONLY_TOTAL.fullmatch(caption.text) and (is_last or is_label)):
                marks = "backticks" if is_label else "double quotes"
                help = f"delete a total; for a rule, put the word in {marks}"
                problems.add(caption, f"{row} could be a total or a rule", help)
        elif is_last and not cells and _is_unnamed_total(record.at(outcome), whole):
            help = "delete a total; for a rule, write `otherwise` in its row, or give it a label"
            problems.add(record.at(outcome), "this is the sum of the outcomes above it", help)
        if amount is not None:
            whole.append(amount)
            group.append(amount)
        yield record


def _amount(cell: SheetCell) -> float | None:
    return next(map(float, plain_numbers(cell.text).values()), None)


def _summarises(amount: float, amounts: list[float], is_mean: bool) -> bool:
    """Tell whether an amount is the sum, or else the mean, of several others."""
    divisor = len(amounts) if is_mean else 1
    return len(amounts) > 1 and isclose(amount, sum(amounts) / divisor, rel_tol=1e-3)


def _is_unnamed_total(cell: SheetCell, amounts: list[float]) -> bool:
    """Tell whether a cell may hold a formula's sum. That of two, such as 1 + 2, is often chance."""
    is_telling = isinstance(cell.content, float) and sum(map(bool, amounts)) > 2
    return is_telling and bool(cell.content) and isclose(float(cell.text), sum(amounts))
