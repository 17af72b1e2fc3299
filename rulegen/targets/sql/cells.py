"""Writes the SQL that reads a column, whatever its type, as the evaluator reads it.

A column is read in two moves. Its *word* is its text, trimmed and in lower case; then the word,
or the column itself if it holds numbers, gives the value. Text that is no such value is an error.
"""

from collections.abc import Iterable
from functools import cache

from rulegen.model.reading import PLAIN_NUMBER, Reading
from rulegen.model.text import (
    BLANK_WORDS,
    DASHES,
    FALSE_WORDS,
    INNER_SPACES,
    SPACES,
    TIME_OF_DAY,
    TRUE_WORDS,
    fold,
    loosened,
)
from rulegen.model.types import NUMBER, Type
from rulegen.targets.sql.functions import spelling_of
from rulegen.targets.sql.schema import Storage
from rulegen.targets.sql.syntax.layout import case
from rulegen.targets.sql.syntax.spelling import Spelling

Arms = list[tuple[str, str]]  # of a `CASE`: each one's test and value

_NUMBER = f"^{PLAIN_NUMBER}$"
_DECIMAL = "^-?[0-9]+([.][0-9]+)?$"
_DATE = f"^[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}({TIME_OF_DAY})?$"
_INFINITIES = ("inf", "-inf", "infinity", "-infinity")
_EXPECTED = {
    "number": "a number",
    "boolean": "true or false",
    "date": "a date like 2024-01-31",
    "date time": "a date time like 2024-01-31 17:30",
}
_FEW_LETTERS, _MOST_REPLACES = 6, 120


class CellReader:
    """Writes the expressions that read and fold cells in one dialect.

    If the columns are known to hold text, `is_text` leaves out the tests for other types.
    """

    def __init__(self, spell: Spelling, is_text: bool = False) -> None:
        self._spell, self._is_text = spell, is_text
        self._dialect = spell.dialect

    def present(self, column: str, storage: Storage | None) -> str:
        """Read a column of numbers or dates without those that are missing to us, as NaN is."""
        dialect = self._dialect
        finite = dialect.finite if storage in ("single", "double") else None
        form = dialect.present.get(storage, finite) if storage else None
        return (form or "{0}").format(column)

    def is_decimal(self, column: str) -> str:
        """Test whether a column of text has a number, with at most a sign, a point and spaces."""
        dialect = self._dialect
        pattern = self._spell.text(_DECIMAL)
        return (dialect.is_number or dialect.matches).format(f"trim({column})", pattern)

    def decimal(self, column: str, name: str, may_cast: bool) -> str:
        """Read a column of text as such a number, or as missing if it is blank, or else stop."""
        dialect, text = self._dialect, f"trim({column})"
        parse = dialect.parse_number if not may_cast else None
        number = (parse or f"CAST({{0}} AS {dialect.types.number})").format(text)
        message = self._message(name, f"is not {_EXPECTED['number']}", column)
        arms = self._stopping([(self.is_decimal(column), number)], f"{text} <> ''", message, NUMBER)
        return " ".join(["CASE", *(f"WHEN {test} THEN {value}" for test, value in arms), "END"])

    def text(self, column: str, reading: Reading, capitals: str | None = None) -> str:
        """Read a column as trimmed text that is missing if blank. With `capitals`, fold it too."""
        dialect, may_be_a_code = self._dialect, _may_be_a_code(reading)
        to_text = dialect.code_to_text if may_be_a_code else None
        if reading.type.is_temporal:
            to_text = dialect.date_to_text
        text = (dialect.to_text if self._is_text or not to_text else to_text).format(column)
        as_it_is, trimmed = (
            sql if capitals is None else self.folded(sql, capitals)
            for sql in (text, self.trimmed(text))
        )
        arms = []
        if dialect.holds_decimals and not (reading.type.is_temporal or self._is_text):
            holds_decimals = dialect.holds_decimals.format(column)
            if dialect.not_finite:
                arms.append((f"{holds_decimals} AND {dialect.not_finite.format(text)}", "NULL"))
            if may_be_a_code:
                arms.append((holds_decimals, dialect.without_zeros.format(text)))
        if dialect.is_trimmed:
            arms.append((dialect.is_trimmed.format(text), as_it_is))
        return _case(arms, f"nullif({trimmed}, '')")

    def word(self, column: str, reading: Reading, capitals: str) -> str:
        """Read a column's word. For a number, it is missing just where the column is not text."""
        dialect = self._dialect
        if reading.type.kind != "number":
            return self.text(column, reading, capitals)
        word = self.folded(self.trimmed(dialect.to_text.format(column)), capitals)
        return word if self._is_text else _case([(dialect.holds_text.format(column), word)])

    def clock(self, word: str) -> str:
        """Give the time of day in a word, from `HH:MM` on. That of a bare date is `00:00`."""
        rest = self.trimmed(self._dialect.text_from.format(word, 11), "t, ")
        padded = self._spell.concat(["'0'", rest])
        return _case([(f"{rest} LIKE '_:%'", padded), (f"{word} LIKE '%:%'", rest)], "'00:00'")

    def value(self, column: str, word: str, name: str, reading: Reading, clock: str = "") -> str:
        """Read a column and its word as a type that is not text, or stop the query.

        A date time needs its `clock` too.
        """
        dialect, spell, type = self._dialect, self._spell, reading.type
        arms = [(self._among(word, reading.blank_keys), "NULL")] if reading.blank_keys else []
        if type.kind == "number":
            arms += self._numbers(column, word)
        elif type.is_temporal:
            # A month, such as 2024-01, stands for its first day.
            for day in (word, f"({spell.concat([word, spell.text('-01')])})"):
                is_date = (dialect.is_date or dialect.matches).format(day, spell.text(_DATE))
                is_month = "" if day == word else f"{word} LIKE '____-__' AND "
                arm = (is_month + is_date, dialect.parse_date.format(day))
                if clock:
                    arm = (
                        self._date_time(*arm, clock)
                        if day == word
                        else (arm[0], self.midnight(arm[1]))
                    )
                arms.append(arm)
        else:
            arms += [
                (self._among(word, words), spell.value(truth, type))
                for truth, words in ((True, TRUE_WORDS), (False, FALSE_WORDS))
            ]
        blanks = BLANK_WORDS + _INFINITIES * type.is_numeric
        message = self._message(name, f"is not {_EXPECTED[type.kind]}", word)
        return _case(self._stopping(arms, self._among(word, blanks, negated=True), message, type))

    def key(self, key: str, name: str, reading: Reading) -> str:
        """Respell or blank a text's key as its input says, or stop the query at a near miss."""
        spell, type = self._spell, reading.type
        arms = [(self._among(key, map(type.key, type.values)), key)] if type.values else []
        for meant in dict.fromkeys(reading.replaced.values()):
            others = (other for other, its in reading.replaced.items() if its == meant)
            arms.append((self._among(key, others), "NULL" if meant is None else spell.text(meant)))
        message = self._message(name, "is not spelled as it is listed", key)
        # These are the two ways of `loosened`: it drops the dashes between words, and keeps others.
        if words := [loose for loose in reading.alike if loosened(f"{loose}-{loose}") == loose * 2]:
            is_alike = self._among(self._replaced(key, INNER_SPACES + DASHES, ""), words)
            is_alike += f"\nAND {self.trimmed(key, DASHES)} = {key}"
            arms = self._stopping(arms, is_alike, message, type)
        if others_alike := sorted(reading.alike.keys() - words):
            dashed = self._replaced(self._replaced(key, INNER_SPACES, ""), DASHES[1:], "-")
            arms = self._stopping(arms, self._among(dashed, others_alike), message, type)
        return _case(arms, key)

    def refusing(self, stored: Iterable[str], column: str, text: str, name: str, type: Type) -> str:
        """Give a column's `text`, or stop the query if its type is among those `stored`."""
        dialect, arms = self._dialect, Arms()
        tests = {"boolean": dialect.holds_booleans, "number": dialect.holds_numbers}
        for kind in () if self._is_text else stored:
            if test := tests[kind]:
                cell = dialect.to_text.format(column)
                is_given = f"{column} IS NOT NULL"
                if dialect.not_finite and kind == "number":
                    is_given = f"NOT ({dialect.not_finite.format(cell)})"
                message = self._message(name, f"is text, not a {kind}", cell)
                arms = self._stopping(arms, f"{test.format(column)} AND {is_given}", message, type)
        return _case(arms, text)

    def capitals(self, letters: set[str] | None, absent: str = "") -> list[str]:
        """List the letters that `lower` may miss and that fold to one of `letters`, or any if None.

        They come in lots, each of which one expression can fold. The text has none that are
        `absent`.
        """
        candidates = self._dialect.unlowered or _capitals_beyond_ascii()
        possible = (c for c in candidates if c not in absent)
        found = "".join(c for c in possible if letters is None or fold(c) in letters)
        if self._dialect.translate or not found:
            return [found]
        return [found[at : at + _MOST_REPLACES] for at in range(0, len(found), _MOST_REPLACES)]

    def repeats_operand(self, capitals: str) -> bool:
        return len(capitals) > _FEW_LETTERS

    def folded(self, text: str, capitals: str) -> str:
        """Fold text as `model.text.fold` does, which is exact for ASCII and for `capitals`."""
        dialect, spell = self._dialect, self._spell
        if dialect.translate and self.repeats_operand(capitals):
            changed = dialect.translate.format(text, *map(spell.text, (capitals, fold(capitals))))
        else:
            pairs = "".join(f", {spell.text(c)}, {spell.text(fold(c))})" for c in capitals)
            changed = "replace(" * len(capitals) + text + pairs
        if dialect.is_ascii and self.repeats_operand(capitals):
            arms = [f"WHEN {dialect.is_ascii.format(text)} THEN {text}", f"ELSE {changed}"]
            changed = case("CASE", arms)
        return spelling_of("fold", (), spell).format(changed)

    def trimmed(self, text: str, ends: str = SPACES) -> str:
        dialect, spell = self._dialect, self._spell
        if dialect.trim_spaces and ends == SPACES:
            return dialect.trim_spaces.format(text)
        return dialect.trim.format(text, spell.text(ends), spell.text(f"^[{ends}]+|[{ends}]+$"))

    def midnight(self, day: str) -> str:
        dialect = self._dialect
        return (dialect.midnight or f"CAST({{0}} AS {dialect.types.date_time})").format(day)

    def _numbers(self, column: str, word: str) -> Arms:
        dialect = self._dialect
        cast = f"CAST({{0}} AS {dialect.types.number})"
        stored = (dialect.stored_number or cast).format(column)
        parsed = (dialect.parse_number or cast).format(word)
        is_number = (dialect.is_number or dialect.matches).format(word, self._spell.text(_NUMBER))
        if self._is_text:
            return [(is_number, self._finite(parsed))]
        inexact = [
            (when.format(column, stored), value.format(column, stored))
            for when, value in dialect.inexact_numbers
        ]
        arms = [(f"{word} IS NULL AND {when}", value) for when, value in inexact]
        return [*arms, (f"{word} IS NULL", self._finite(stored)), (is_number, self._finite(parsed))]

    def _date_time(self, is_date: str, day: str, clock: str) -> tuple[str, str]:
        """Give the test that a word is a date time, and its value."""
        dialect = self._dialect
        hour, minute, second = (f"{dialect.substring}({clock}, {at}, 2)" for at in (1, 4, 7))
        second = f"CASE WHEN {clock} LIKE '__:__:%' THEN {second} ELSE '00' END"
        is_am, is_pm = f"{clock} LIKE '%am%'", f"{clock} LIKE '%pm%'"
        tests = [
            is_date,
            f"AND {hour} <= CASE WHEN {is_am} OR {is_pm} THEN '12' ELSE '23' END",
            f"AND {minute} <= '59'",
            f"AND {second} <= '59'",
        ]
        h, m, s = (f"CAST({part} AS {dialect.types.number})" for part in (hour, minute, second))
        noon = [(f"{is_pm} AND {hour} < '12'", "12"), (f"{is_am} AND {hour} = '12'", "-12")]
        seconds = f"3600 * ({h} + {_case(noon, '0')}) + 60 * {m} + {s}"
        return "\n".join(tests), dialect.add_seconds.format(self.midnight(day), seconds)

    def _stopping(self, arms: Arms, test: str, message: str, type: Type) -> Arms:
        """Add to the arms of a `CASE` for a type one that stops the query with a message."""
        dialect = self._dialect
        if dialect.is_eager:
            message = _case([*((earlier, "NULL") for earlier, _ in arms), (test, message)])
        stop = dialect.fail.format(message, dialect.types.of(NUMBER if type.is_textual else type))
        return [*arms, (test, f"CAST({stop} AS {dialect.types.text})" if type.is_textual else stop)]

    def _message(self, name: str, fault: str, text: str) -> str:
        return self._spell.concat([self._spell.text(f"column `{name}` {fault}: "), text])

    def _replaced(self, text: str, characters: str, by: str) -> str:
        pairs = "".join(f", {self._spell.text(c)}, '{by}')" for c in characters)
        return "replace(" * len(characters) + text + pairs

    def _finite(self, number: str) -> str:
        return (self._dialect.finite or "{0}").format(number)

    def _among(self, word: str, words: Iterable[str], negated: bool = False) -> str:
        return self._spell.among(word, list(map(self._spell.text, words)), negated)


def _case(arms: Arms, otherwise: str | None = None) -> str:
    whens = [f"WHEN {when} THEN {value}" for when, value in arms]
    if otherwise is None:
        return case("CASE", whens) if whens[1:] else f"CASE {whens[0]} END"
    return case("CASE", [*whens, f"ELSE {otherwise}"]) if arms else otherwise


def _may_be_a_code(reading: Reading) -> bool:
    """Tell whether a column of numbers makes sense for a type. There, `3.00` is the code `3`."""
    words = (*reading.type.values, *reading.replaced)
    is_numbered = any(word.lstrip("-")[:1].isdigit() for word in words)
    return is_numbered or reading.type.kind in ("text", "boolean")


@cache
def _capitals_beyond_ascii() -> str:
    letters = "".join(map(chr, range(0x80, 0x20000)))  # later planes have no letter case
    return "".join(c for c, folded in zip(letters, fold(letters), strict=True) if c != folded)
