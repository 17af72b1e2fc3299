"""Scores CSV from standard input, for an exported module that is run as a script.

It reads CSV as `rulegen.tables` does, or refuses, and a test holds it to that. Each function
imports what it needs, so that a program that only calls `decide` does not wait for it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from rulegen.model.text import TIME_OF_DAY, name_key, trim
from rulegen.targets.python.runtime.cells import describe_invalid, read_word
from rulegen.targets.python.runtime.numbers import (
    BOTH_MARKS,
    CURRENCY,
    customary_mark,
    number_readings,
    shortened,
)
from rulegen.targets.python.runtime.summaries import (
    FOOT_ROWS,
    LABEL,
    LABEL_COLUMNS,
    find_suspects,
    may_be_subtotal,
    may_be_sum,
)

# These serve only the annotations, so they are never exported.

CsvTable = tuple[str, list[int], Sequence[tuple[str, Sequence[str]]]]
Converter = Callable[[str, Sequence[str], CsvTable], Sequence[object]]
DecideCase = Callable[..., Mapping[str, object]]


def run_script(
    decide: DecideCase,
    inputs: Sequence[str],
    converters: Mapping[str, Converter],
    validates: bool = False,
) -> None:
    """Copy CSV from standard input to standard output, with the decisions' columns added."""
    import csv
    import gc
    import sys
    from contextlib import suppress
    from types import SimpleNamespace

    gc.disable()  # the rows hold no cycles, and searching them takes a third of the time
    try:
        with open(0, "rb", closefd=False) as source:
            text = source.read().decode("utf-8-sig")
        invalid = {}  # type: dict[int, str]
        separator, rows = scored_rows(
            text, decide, inputs, converters, invalid if validates else None
        )
        # Under `python -u`, `sys.stdout` would drop what a nearly full disk does not take.
        with open(1, "w", encoding="utf-8", newline="", closefd=False) as output:
            # csv quotes only the line ends that it writes itself, so it writes both.
            lines = SimpleNamespace(write=lambda line: output.write(line[:-2] + "\n"))
            csv.writer(lines, delimiter=separator, lineterminator="\r\n").writerows(rows)
        if invalid:
            count = f"{len(invalid):,} rows are" if len(invalid) > 1 else "1 row is"
            first = min(invalid)
            print(f"note: {count} invalid; at line {first}, {invalid[first]}", file=sys.stderr)
    except KeyboardInterrupt:
        sys.exit(130)
    except (ValueError, OSError) as error:
        reason = "the text is not UTF-8" if isinstance(error, UnicodeError) else error
        if not isinstance(error, BrokenPipeError):
            with suppress(OSError), open(2, "w", errors="replace", closefd=False) as log:
                print(f"error: {reason}", file=log)
        sys.exit(2)


def scored_rows(
    text: str,
    decide: DecideCase,
    inputs: Sequence[str],
    converters: Mapping[str, Converter],
    invalid: dict[int, str] | None = None,
) -> tuple[str, list[Sequence[object]]]:
    """Give a CSV text's separator, and its header and rows with the decisions' columns added.

    If the inputs declare what is valid, `invalid` gets the line and fault of each row that is not.
    """
    from functools import lru_cache

    table = separator, lines, columns = read_table(text, inputs)
    faults = []  # type: list[tuple[str, str, object]]
    handlers = [] if invalid is None else [lambda *fault: faults.append(fault)]
    names = [name for name, _ in columns] + list(decide(dict.fromkeys(inputs), *handlers))
    keys = list(map(name_key, names))
    for name, key in zip(names, keys):
        if keys.count(key) > 1:
            raise ValueError(f"two columns would be named {name!r}")
    written = {name: columns[keys.index(name_key(name))][1] for name in inputs}
    plain = {name: convert(name, written[name], table) for name, convert in converters.items()}
    values = {**written, **plain}
    refuse_escaped_formulas(keys[: len(columns)], written)
    has_commas = any(
        list(number_readings(cells[:1000])) == ["comma"]
        for name, cells in (columns if separator == ";" else written.items())
        if separator == ";" or converters.get(name) is convert_numbers
    )
    spell = lru_cache(maxsize=4096, typed=True)(lambda value: as_cell(value, has_commas))
    rows = [names]  # type: list[Sequence[object]]
    grid = zip(*(cells for _, cells in columns))
    for own, line, *case in zip(grid, lines, *values.values()):
        faults.clear()
        try:
            added = decide(dict(zip(values, case)), *handlers).values()
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from None
        if faults and invalid is not None:
            invalid[line] = describe_invalid(*faults[0])
        rows.append([*own, *map(spell, added)])
    return separator, rows


def as_cell(value: object, has_decimal_commas: bool) -> object:
    """Spell an added value as the table spells its own."""
    if isinstance(value, float):
        short, is_same = shortened(value)
        return str(short if is_same else value).replace(".", "," if has_decimal_commas else ".")
    return str(value).lower() if isinstance(value, bool) else value


def refuse_escaped_formulas(names: Sequence[str], inputs: Mapping[str, Sequence[str]]) -> None:
    """Refuse a scored file whose inputs have an apostrophe that `rulegen score` may have added."""
    import re

    if any(name.endswith("_outcome") for name in names):
        for name, cells in inputs.items():
            if cell := next(filter(re.compile(r"'\s*[-=+@＝＋－＠]").match, cells), None):
                raise ValueError(f"{cell!r} in `{name}` is escaped; score the original table")


def read_table(text: str, inputs: Sequence[str]) -> CsvTable:
    """Give the separator, each row's line number, and the columns as pairs of name and cells."""
    import re

    separator, top, header = find_header(text, inputs)
    rows = {line: cells for line, cells in read_rows(text, separator, strict=True) if line > top}
    if len(header) == 1:  # here an empty line is a missing value, unless it ends the file
        end = max((line for line, cells in rows.items() if cells), default=0)
        rows = {line: cells or [""] for line, cells in rows.items() if line <= end}
    else:
        rows = {line: cells for line, cells in rows.items() if any(map(trim, cells))}
    if not rows:
        raise ValueError("the table has no rows")
    first = rows[min(rows)]
    if not any(trim(c) for cells in [header[len(first) :], first[len(header) :]] for c in cells):
        header = (header + [""] * len(first))[: len(first)]
    for line, cells in rows.items():
        if len(cells) != len(header):
            raise ValueError(f"line {line}: {len(cells)} cells where the table has {len(header)}")
        if cells == header and len(header) > 1:
            raise ValueError(f"line {line}: the header is repeated")
    columns = [
        (name if trim(name) else f"column_{number}", cells)
        for number, (name, cells) in enumerate(zip(header, zip(*rows.values())), 1)
        if trim(name) or any(map(trim, cells))
    ]
    lines, grid = list(rows), list(zip(*(cells for _, cells in columns)))
    leading = {cell for _, cells in columns[:LABEL_COLUMNS] for cell in cells}
    labels = set(filter(re.compile(LABEL).search, leading))
    labelled = {
        at: row for at, row in enumerate(grid) if not labels.isdisjoint(row[:LABEL_COLUMNS])
    }
    suspects = find_suspects(labelled, grid[-FOOT_ROWS:], len(grid))
    for at, kind in suspects.items():
        if kind == "name" and len(suspects) == 1 and not may_be_subtotal(grid, at):
            continue
        if kind != "sum" or may_be_sum(grid[at], grid[:at], is_whole=True):
            raise ValueError(f"line {lines[at]}: this looks like a row of totals or a footnote")
    return separator, lines, columns


def find_header(text: str, inputs: Sequence[str]) -> tuple[str, int, list[str]]:
    """Find the separator, line and cells of the fullest row near the top that names every input."""
    from itertools import islice

    wanted = set(map(name_key, inputs))
    rows = [
        (separator, line, cells)
        for separator in ",\t;|"
        for line, cells in islice(read_rows(text[:2_000_000], separator, strict=False), 30)
        if any(map(trim, cells))
    ]
    if not rows:
        raise ValueError("the table has no rows")
    rows = rows if wanted else [row for row in rows if row[1] == rows[0][1]]
    header = max(rows, key=lambda row: (len(wanted & set(map(name_key, row[2]))), len(set(row[2]))))
    if absent := [name for name in inputs if name_key(name) not in map(name_key, header[2])]:
        raise ValueError("no column " + ", ".join(f"`{name}`" for name in absent))
    return header


def read_rows(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's line number and cells."""
    import csv
    import io
    import re

    csv.field_size_limit(2**31 - 1)
    is_padded = ' "' in text and bool(re.search(f'(?:^|[\r\n{separator}]) +"', text))
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=is_padded, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(f"line {line}: a quoted cell does not end where it should") from None


def convert_numbers(name: str, cells: Sequence[str], table: CsvTable) -> Sequence[object]:
    """Read `1.234,5`, `$12` and `25%` as numbers, if the table leaves no doubt."""
    import re

    separator, lines, columns = table
    readings = number_readings(cells)
    if not readings:
        for line, cell in zip(lines, cells):
            if not number_readings([cell]):
                raise ValueError(f"line {line}: `{name}` is not a number: {cell!r}")
        raise ValueError(f"`{name}` has both decimal points and decimal commas")
    words = next(iter(readings.values()))
    distinct, units_in = set(cells), re.compile(f"{CURRENCY}|%").findall
    units = {"".join(units_in(cell)) for cell in distinct if read_word(cell)}
    if len(units if "%" in units else units - {""}) > 1:
        raise ValueError(f"`{name}` is not all in one unit")
    if len(readings) == 2 and readings["point"] != readings["comma"]:
        others = [number_readings(other[:1000]) for _, other in columns]
        # `rulegen.tables` looks no further than this for the other columns' marks.
        first = (other[:100] for (_, other), each in zip(columns, others) if len(each) == 1)
        are_grouped = any(re.search(BOTH_MARKS, cell) for other in first for cell in other)
        mark = customary_mark(
            lambda form: any(re.search(form, word) for word in words),
            separator,
            {mark for each in others if len(each) == 1 for mark in each},
            are_grouped,
        )
        if mark is None:
            line, cell = next(pair for pair in zip(lines, cells) if re.search("[.,]", pair[1]))
            raise ValueError(f"line {line}: `{name}` is ambiguous: {cell!r} may be thousands")
        words = readings[mark]
    numbers = {cell: float(words[trim(cell)]) for cell in distinct if trim(cell) in words}
    return list(map(numbers.get, cells))


def convert_dates(name: str, cells: Sequence[str], table: CsvTable) -> Sequence[object]:
    """Read dates such as `31/01/2024`, if only one reading fits the whole column."""
    import re
    from contextlib import suppress
    from datetime import datetime

    days = "%d/%m/%Y|%m/%d/%Y|%d-%m-%Y|%m-%d-%Y|%d.%m.%Y|%Y/%m/%d|%Y.%m.%d|%Y年%m月%d日"
    days += "|%d %b %Y|%d %B %Y|%d-%b-%Y|%d-%b-%y|%b %d, %Y|%B %d, %Y|%d/%m/%y|%m/%d/%y"
    written = set(filter(None, map(read_word, cells)))
    parts = {word: [*re.split("(" + TIME_OF_DAY + ")$", word), ""] for word in written}
    readings, distinct = [], {part[0] for part in parts.values()}
    for form in days.split("|"):
        with suppress(ValueError):
            dates = {day: str(datetime.strptime(day, form).date()) for day in distinct}
            readings.append({word: dates[part[0]] + part[1] for word, part in parts.items()})
    if any(reading != readings[0] for reading in readings):
        raise ValueError(f"`{name}` is ambiguous: the day or the month may come first")
    return [readings[0].get(read_word(cell) or "") for cell in cells] if readings else cells
