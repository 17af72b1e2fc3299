"""Reads each input from its column, as simply as what is known of that column allows.

A column that is only tested against constants is often left as it is, and the constants are
spelled to suit it: `TRUE` for `Yes` where it holds booleans.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple, cast

from rulegen.model.expressions import Constant
from rulegen.model.types import DATE_TIME, NUMBER, TEXT, Value
from rulegen.plan.predicates import Blank, Match, Member, SimplePredicate, SlotComparison
from rulegen.plan.steps import Plan, Read, simple_predicates_in
from rulegen.plan.terms import Slot
from rulegen.targets.sql.cells import CellReader
from rulegen.targets.sql.functions import spelling_of
from rulegen.targets.sql.schema import (
    DOUBLE_DIGITS,
    NATIVE,
    ODD_CAPITALS,
    Schema,
    Storage,
    StoredColumn,
    may_keep_collation,
)
from rulegen.targets.sql.syntax.spelling import Spelling
from rulegen.targets.sql.values import CELLS, INPUTS, Fragment, NamedValues

# The literals that stand for each constant with which a slot is compared.
Literals = Mapping[Value, list[str]]

_INTEGER = re.compile("0|-?[1-9][0-9]{0,17}")
_EXACT_INTEGERS = 2**53
_SINGLE_DIGITS = 6  # a decimal of so many comes back from a 32-bit float as it went in


class InputValue(NamedTuple):
    """Holds an input's SQL, with its `literals` if they are not the constants' own."""

    fragment: Fragment
    literals: Literals | None = None


class InputReader:
    """Writes the SQL for a plan's `Read` steps. `column` gives the SQL for a column."""

    def __init__(
        self,
        plan: Plan,
        schema: Schema,
        spell: Spelling,
        values: NamedValues,
        column: Callable[[StoredColumn], str],
    ) -> None:
        self._plan, self._schema, self._values, self._column = plan, schema, values, column
        self._spell, self._dialect = spell, spell.dialect
        self._cells = CellReader(spell)
        self._tests: dict[Slot, list[SimplePredicate]] = defaultdict(list)
        for test in simple_predicates_in(*plan.steps):
            self._tests[test.slot].append(test)
        self._letters = _letters_matched(plan)

    def read(self, read: Read) -> InputValue:
        column = self._schema.column(read.input)
        sql, storage, type = self._column(column), column.storage, read.input.type
        found = None
        if storage in NATIVE["text"] and type.is_textual and column.is_tidy:
            is_trusted = self._schema.is_plain and not (type.exact and self._schema.names)
            found = (
                self._trusted(read, sql, storage) if is_trusted else self._tidy(read, sql, storage)
            )
        elif storage == "text" and type == NUMBER and column.is_tidy:
            found = self._parsed(read, sql, column.name)
        elif storage in ("boolean", "integer") and type.values:
            found = self._coded(read, sql, storage)
        elif storage and storage in NATIVE[type.kind] and not type.is_textual:
            found = self._native(read, sql, column)
        return found or InputValue(self._awkward(read, sql, column))

    def folded(self, slot: Slot, text: str, level: int | None = None) -> tuple[str, int | None]:
        """Fold text in as many steps as that takes, and give the last one's SQL and level."""
        *earlier, last = self._capitals(slot, self._schema.is_plain)
        for capitals in earlier:
            text, level = self._named(slot, "lower", self._cells.folded(text, capitals)), None
        return self._cells.folded(text, last), level

    def _native(self, read: Read, sql: str, column: StoredColumn) -> InputValue | None:
        """Read a number, a boolean or a date from a column of its own kind."""
        spell, type, storage = self._spell, read.input.type, cast(Storage, column.storage)
        value = self._present(sql, storage)
        literals = None
        if type.kind == "boolean" and storage == "integer":
            if not column.is_tidy:
                return None
            truths = spell.dialect.booleans
            value = sql if truths == ("0", "1") else f"({sql} = 1)"
        elif storage == "single":
            if (literals := self._singles(read)) is None:
                return None
        elif type.kind == "number":
            value = self._number(read, value, storage)
        elif type == DATE_TIME:
            is_day = storage == "date"
            value = (
                self._cells.midnight(value) if is_day else self._dialect.whole_seconds.format(value)
            )
        elif storage == "date time":
            value = spelling_of("day_of", (), spell).format(value)
        fragment = self._kept_if_changed(read, sql, value)
        return InputValue(self._without_codes(read, fragment), literals)

    def _number(self, read: Read, value: str, storage: Storage) -> str:
        """Leave a number as it is if that compares as its double does, and otherwise cast it."""
        dialect, constants = self._dialect, self._constants(read.slot)
        is_small = all(abs(cast(float, constant)) < _EXACT_INTEGERS for constant in constants)
        is_as_is = read.slot in self._plan.only_compared and is_small and storage != "long decimal"
        is_double = storage == "double" and self._schema.names and not dialect.present.get(storage)
        if is_as_is or is_double:
            return value
        to_double = f"CAST({{0}} AS {dialect.types.number})"
        is_long = storage == "long decimal" and dialect.long_decimal
        return (is_long or to_double).format(value)

    def _singles(self, read: Read) -> Literals | None:
        """Round a column's thresholds to 32 bits, if each is the decimal of such a float."""
        constants = [cast(float, constant) for constant in self._constants(read.slot)]
        is_short = all(float(f"{n:.{_SINGLE_DIGITS}g}") == n for n in constants)
        is_in_range = all(not n or 1e-30 < abs(n) < 1e30 for n in constants)
        is_tested = read.slot in self._plan.only_compared and not read.input.missing
        if not (is_tested and is_short and is_in_range):
            return None
        spell, single = self._spell, self._dialect.types.single
        return {n: [f"CAST({spell.number(n)} AS {single})"] for n in constants}

    def _coded(self, read: Read, sql: str, storage: Storage) -> InputValue | None:
        """Test a listed input on a column of booleans or whole numbers."""
        reading = read.input.reading
        words = [*map(str, self._constants(read.slot)), *reading.replaced, *reading.alike]
        cells = {word: word for word in words if _INTEGER.fullmatch(word)}
        if storage == "boolean":
            cells = dict(zip(("false", "true"), self._dialect.booleans, strict=True))
        if (
            read.input.missing
            or not self._is_only_matched(read)
            or any(map(reading.near_miss, cells))
        ):
            return None
        literals: dict[Value, list[str]] = defaultdict(list)
        for word, literal in cells.items():
            literals[reading.replaced.get(word, word)].append(literal)
        return InputValue(self._kept_if_changed(read, sql, self._present(sql, storage)), literals)

    def _trusted(self, read: Read, sql: str, storage: Storage | None) -> InputValue:
        """Read text that is spelled as it is declared, with no padding and no empty cells."""
        spell, input, type = self._spell, read.input, read.input.type
        is_spelled = bool(type.values) and self._is_only_matched(read)
        if storage == "enum" or (
            self._dialect.ignores_case and not self._suits_any_collation(read)
        ):
            sql = self._dialect.to_text.format(sql)
        fragment, codes, literals = Fragment(sql), input.reading.blank_keys, None
        if is_spelled:
            declared = {key: type.find(str(key)) or key for key in self._constants(read.slot)}
            literals = {key: [spell.value(value, TEXT)] for key, value in declared.items()}
            codes = input.missing
        elif read.folded:
            fragment = self._keep(read, *self.folded(read.slot, sql, INPUTS))
        if is_spelled or read.reading:
            fragment = self._without(read, fragment, list(map(spell.text, codes)))
        return InputValue(fragment, literals)

    def _tidy(self, read: Read, sql: str, storage: Storage | None) -> InputValue | None:
        """Read text that needs only a trim and a fold."""
        dialect, reading = self._dialect, read.reading
        capitals = self._capitals(read.slot, is_tidy=True)[0]
        if read.folded and self._cells.repeats_operand(capitals):
            return None
        if dialect.trim_text and storage == "text" and self._suits_any_collation(read):
            text = dialect.trim_text.format(sql)
        else:
            text = self._cells.trimmed(dialect.to_text.format(sql))
        text = self._cells.folded(text, capitals) if read.folded else text
        tests = self._tests[read.slot]
        is_sought = all(isinstance(test, Member) and not test.negated for test in tests)
        if is_sought and self._is_only_matched(read):  # and so no test is true of a blank
            return InputValue(self._keep(read, text, INPUTS))
        value = self._keep(read, f"nullif({text}, '')", INPUTS)
        codes = list(map(self._spell.text, reading.blank_keys)) if reading else []
        return InputValue(self._without(read, value, codes))

    def _parsed(self, read: Read, sql: str, name: str) -> InputValue:
        """Read a number from text that has only digits, a sign and a point."""
        spell, cells = self._spell, self._cells
        constants = (cast(float, constant) for constant in self._constants(read.slot))
        # A cast that may be a bit off will do, if it is right at every threshold.
        is_safe = read.slot in self._plan.only_compared and not read.input.missing
        is_safe &= all(len(spell.number(constant)) < DOUBLE_DIGITS for constant in constants)
        value = self._keep(read, cells.decimal(sql, name, may_cast=is_safe), INPUTS)
        return InputValue(self._without_codes(read, value))

    def _awkward(self, read: Read, sql: str, column: StoredColumn) -> Fragment:
        """Read a column that may have any type, or any spelling."""
        cells = CellReader(self._spell, is_text=column.storage in NATIVE["text"])
        slot, reading = read.slot, read.input.reading
        if reading.type.is_textual:
            return self._awkward_text(read, sql, column.name, cells)
        word = self._named(slot, "text", cells.word(sql, reading, self._capitals(slot)[0]), CELLS)
        clock, level = "", INPUTS
        if reading.type == DATE_TIME:
            kept = self._values.finish(word)
            sought = cells.clock(self._values.use(kept))
            time = self._values.name(slot, "clock", sought, TEXT, INPUTS)
            # In SQLite's subqueries, only the step after the cells can see them.
            word = self._named(slot, "word", self._values.use(kept), INPUTS)
            clock, level = self._values.use(time), INPUTS + 1
        value = cells.value(sql, word, column.name, reading, clock)
        return self._without_codes(read, self._keep(read, value, level))

    def _awkward_text(self, read: Read, column: str, name: str, cells: CellReader) -> Fragment:
        slot = read.slot
        capitals = self._capitals(slot)[0] if read.folded else None
        folds_later = capitals is not None and cells.repeats_operand(capitals)
        sql = cells.text(column, read.input.reading, None if folds_later else capitals)
        sql = cells.refusing(read.refuses, column, sql, name, slot.type)
        level: int | None = INPUTS
        if folds_later:
            sql, level = self.folded(slot, self._named(slot, "text", sql, CELLS), INPUTS)
        # An engine that needs fences would work out a cell again wherever it is used.
        if read.reading and (folds_later or self._dialect.fence):
            sql, level = cells.key(self._named(slot, "lower", sql, level), name, read.reading), None
        elif read.reading:
            sql = cells.key(self._named(slot, "text", sql, CELLS), name, read.reading)
        return self._keep(read, sql, level)

    def _present(self, sql: str, storage: Storage) -> str:
        return sql if self._schema.is_plain else self._cells.present(sql, storage)

    def _kept_if_changed(self, read: Read, column: str, value: str) -> Fragment:
        return Fragment(column) if value == column else self._keep(read, value, INPUTS)

    def _without_codes(self, read: Read, value: Fragment) -> Fragment:
        codes = [
            self._spell.value(code, read.slot.type) for code in read.input.reading.blank_values
        ]
        return self._without(read, value, codes)

    def _without(self, read: Read, value: Fragment, codes: list[str]) -> Fragment:
        """Make a value missing where it is one of some codes."""
        if not codes:
            return value
        sql = self._values.use(value)
        kept = f"CASE WHEN {self._spell.among(sql, codes, True)} THEN {sql} END"
        return self._keep(read, kept, None if value.needs else INPUTS)

    def _suits_any_collation(self, read: Read) -> bool:
        """Tell whether it does no harm that a column's collation may ignore case and accents."""
        return may_keep_collation(read.input.type) and self._is_only_matched(read)

    def _is_only_matched(self, read: Read) -> bool:
        """Tell whether an input is only tested for being blank, or one of some values."""
        is_matched = all(isinstance(test, Member | Blank) for test in self._tests[read.slot])
        return is_matched and read.slot in self._plan.only_compared

    def _constants(self, slot: Slot) -> list[Value]:
        """List the constants with which a slot is compared."""
        found: list[Constant] = []
        for test in self._tests[slot]:
            if isinstance(test, Member):
                found += test.values
            elif isinstance(test, SlotComparison) and test.threshold:
                found.append(test.threshold)
        return list(dict.fromkeys(constant.value for constant in found))

    def _capitals(self, slot: Slot, is_tidy: bool = False) -> list[str]:
        absent = "".join(c for c in ODD_CAPITALS if is_tidy and c not in self._schema.capitals)
        return self._cells.capitals(self._letters.get(slot, set()), absent)

    def _named(self, slot: Slot, role: str, text: str, level: int | None = None) -> str:
        return self._values.use(self._values.name(slot, role, text, TEXT, level))

    def _keep(self, read: Read, sql: str, level: int | None) -> Fragment:
        return self._values.name(read.slot, "", sql, read.slot.type, level)


def _letters_matched(plan: Plan) -> dict[Slot, set[str] | None]:
    """Find the letters of the constants that each slot is matched with; None stands for any."""
    letters: dict[Slot, set[str]] = defaultdict(set)
    compared: list[Slot] = []
    for step in plan.steps:
        if isinstance(step, Read) and (reading := step.reading):
            letters[step.slot].update(*reading.alike, *reading.replaced)
    for predicate in simple_predicates_in(*plan.steps):
        if isinstance(predicate, Member) and predicate.slot.type.is_textual:
            letters[predicate.slot].update(*(str(constant.value) for constant in predicate.values))
        elif isinstance(predicate, Match):
            letters[predicate.slot].update(predicate.part)
        elif isinstance(predicate, SlotComparison) and isinstance(predicate.other, Slot):
            compared += [predicate.slot, predicate.other]
    return {**letters, **dict.fromkeys(compared)}
