"""Writes users' names and values as SQL that means exactly them, and nothing more."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime
from fractions import Fraction
from itertools import groupby
from math import ulp
from typing import Literal

from rulegen.model.types import Type, Value
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import one_line
from rulegen.targets.sql.dialect import Dialect
from rulegen.targets.sql.schema import DOUBLE_DIGITS
from rulegen.targets.sql.syntax.keywords import is_identifier, is_reserved

Quoting = Literal["always", "needed", "bare"]

_ESCAPES = {"\\": "\\\\", "'": "\\'", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_NAME_PART = r'"(?:[^"]|"")+"|`(?:[^`]|``)+`|\[[^\]]+\]|[^."`\[][^.]*'
SHORT_LIST = 4
_TINY, _RESCALE = 1e-280, 2.0**256


class Spelling:
    """Quotes names and writes literals in one dialect.

    With the `quoting` of `needed`, a name has no quotes where it means the same without. With that
    of `bare`, our names and the rule file's are also taken as the engine reads them unquoted.
    """

    def __init__(self, dialect: Dialect, quoting: Quoting = "always") -> None:
        self.dialect, self._quoting = dialect, quoting

    def name(self, name: str) -> str:
        """Write a name from the rule file, or that of an added column."""
        if self._quoting == "bare" and _can_be_bare(name):
            return name
        return self.exact_name(self.stored_name(name))

    def stored_name(self, name: str) -> str:
        """Give the name of the column for which `name` is written."""
        fold = self.dialect.folds_names
        # Where names are stored in upper case, one in lower case was made without quotes.
        is_lower = fold is str.upper and re.fullmatch("[a-z_][a-z0-9_$]*", name)
        if fold and (is_lower or (self._quoting == "bare" and is_identifier(name))):
            return fold(name)
        return self.allowed_name(name)

    def allowed_name(self, name: str) -> str:
        return "".join("_" if c in self.dialect.barred_in_names else c for c in name)

    def require_distinct(self, names: Iterable[str]) -> None:
        """Refuse names that differ only in signs which the engine bars."""
        first: dict[str, str] = {}
        for name in names:
            allowed = self.allowed_name(name)
            if (other := first.setdefault(allowed, name)) != name:
                message = f"`{other}` and `{name}` are both `{allowed}` in {self.dialect.title}"
                raise RulegenError(message, "rename one of them")

    def own_name(self, name: str) -> str:
        """Write a name that the query gives to a value, in whatever case the engine likes."""
        return name if _can_be_bare(name) else self.exact_name(name)

    def exact_name(self, name: str) -> str:
        """Write a name that is spelled just as the engine stores it."""
        fold = self.dialect.folds_names or str
        is_bare = self._quoting != "always" and _can_be_bare(name)
        if is_bare and fold(name) == name:
            return name
        opening, closing = self.dialect.quotes[0], self.dialect.quotes[1]
        if self.dialect.substitutes_variables:
            # A variable that is not set becomes nothing, and what is left is not looked at again.
            name = name.replace("${", "$${rulegen.unset}{")
        if self.dialect.escapes_names:
            return "`" + "".join(map(self._escaped, name)).replace("`", "\\`") + "`"
        return opening + name.replace(closing, closing * 2) + closing

    def table(self, name: str) -> str:
        """Quote a name such as `table` or `schema.table`, in which a part may be in quotes."""
        exact = Spelling(replace(self.dialect, barred_in_names=""))
        parts = zip(table_parts(name), re.findall(_NAME_PART, name), strict=True)
        return ".".join(
            (self if part == typed and is_identifier(part) else exact).name(part)
            for part, typed in parts
        )

    def value(self, value: Value, type: Type) -> str:
        """Write a literal that has its type wherever it stands."""
        match value:
            case None:
                return f"CAST(NULL AS {self.dialect.types.of(type)})"
            case bool():
                return self.dialect.booleans[value]
            case str():
                return self.text(value)
            case datetime():
                return self.dialect.date_time.format(str(value))
            case date():
                return self.dialect.date.format(value.isoformat())
        return self.number(value)

    def number(self, number: float, beside_double: bool = False) -> str:
        """Write a double. One `beside_double` needs no cast, since the engine converts it."""
        dialect, digits = self.dialect, repr(float(number))
        if beside_double and number == int(number) and abs(number) < 2**31:
            return str(int(number))
        if dialect.misreads_decimals:
            return _unmistakable(number)
        digits = digits.removesuffix(".0")
        # A decimal with few digits becomes the nearest double. PostgreSQL rounds any rightly.
        if beside_double and (dialect.double or len(digits) <= DOUBLE_DIGITS):
            return digits
        if dialect.double:
            return dialect.double.format(digits)
        return digits if "e" in digits else f"{digits}e0"

    def text(self, text: str) -> str:
        dialect = self.dialect
        if dialect.escaped_string and (escaped := "".join(map(self._escaped, text))) != text:
            if dialect.substitutes_variables:
                escaped = escaped.replace("${", "\\u0024{")
            return dialect.escaped_string.format(escaped)
        if dialect.substitutes_variables:
            return dialect.string.format(text.replace("${", "\\u0024{"))
        pieces: list[str] = []
        # Whether a backslash escapes can depend on the session's settings, so none is written.
        for is_plain, run in groupby(text, lambda c: c.isprintable() and c != "\\"):
            if is_plain:
                plain = "".join(run).replace("'", "''")
                form = dialect.string if plain.isascii() else dialect.unicode_string
                pieces.append(form.format(plain))
            else:
                pieces.extend(self._characters("".join(run)))
        return self.concat(pieces or ["''"])

    def concat(self, pieces: list[str]) -> str:
        joiner = self.dialect.concat
        if len(pieces) == 1:
            return pieces[0]
        if joiner.isalpha():
            return f"{joiner}({', '.join(pieces)})"
        return f" {joiner} ".join(pieces)

    def among(self, subject: str, options: list[str], negated: bool) -> str:
        """Write an `IN` or a `NOT IN`, neither of which is true of a missing subject."""
        if not self.dialect.position or len(options) <= SHORT_LIST:
            return f"{subject} {'NOT IN' if negated else 'IN'} ({', '.join(options)})"
        position = self.dialect.position.format(", ".join(options), subject)
        return f"({subject} IS NOT NULL AND {position} IS NULL)" if negated else f"{position} > 0"

    def like(self, part: str, function: str) -> str:
        """Write the pattern of text that `contains`, `starts_with` or `ends_with` a part."""
        escaped = re.sub(r"[%_!]", r"!\g<0>", part)
        pattern = "%" * (function != "starts_with") + escaped + "%" * (function != "ends_with")
        return self.text(pattern) + " ESCAPE '!'" * (escaped != part or "\\" in part)

    def comment(self, text: str) -> str:
        # On Spark, a backslash at the end would carry the comment on to the next line.
        return "-- " + one_line(text).replace("${", "$ {").rstrip("\\ ")

    def _characters(self, text: str) -> list[str]:
        form = self.dialect.characters
        if "{code}" in form:
            return [form.format(code=ord(character)) for character in text]
        return [form.format(codes=", ".join(str(ord(c)) for c in text), utf8=text.encode().hex())]

    def _escaped(self, character: str) -> str:
        if character in _ESCAPES:
            return _ESCAPES[character]
        is_plain = character.isprintable() or ord(character) > 0xFFFF
        if self.dialect.escapes_bytes and not is_plain:
            return "".join(f"\\x{byte:02x}" for byte in character.encode())
        return character if is_plain else f"\\u{ord(character):04x}"


def table_parts(name: str) -> list[str]:
    if not re.fullmatch(rf"(?:{_NAME_PART})(?:\.(?:{_NAME_PART}))*", name):
        help = 'write `table` or `schema.table`, with "quotes" around a part that holds a dot'
        raise RulegenError(f"`{name}` is not the name of a table", help)
    return [
        part[1:-1].replace(part[-1] * 2, part[-1]) if part[0] in '"`[' else part
        for part in re.findall(_NAME_PART, name)
    ]


def _can_be_bare(name: str) -> bool:
    return is_identifier(name) and not is_reserved(name)


def _unmistakable(number: float) -> str:
    """Write a number so that SQLite, which rounds twice, cannot read it as its neighbour."""
    if 0 < abs(number) < _TINY:
        return f"({_unmistakable(number * _RESCALE)} / {_unmistakable(_RESCALE)})"
    digits = repr(float(number))
    error = abs(Fraction(digits) - Fraction(number)) / Fraction(ulp(number))
    is_power_of_two = number and abs(number) / ulp(number) == 2**52  # the gap below it is half
    return digits if error < (0.2 if is_power_of_two else 0.45) else f"{number:.17e}"
