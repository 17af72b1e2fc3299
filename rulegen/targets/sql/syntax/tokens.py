"""Splits SQL into words, names, literals and signs."""

import re
from functools import cache
from typing import NamedTuple

from rulegen.targets.sql.dialect import Dialect

_PLAIN_TEXT, _ESCAPED_TEXT = r"'(?:[^']|'')*+'", r"'(?:[^'\\]|\\.|'')*+'"


class SqlToken(NamedTuple):
    """Holds a word, quoted name, text, number, sign or comment. Its `value` is without quotes."""

    kind: str
    value: str
    start: int
    end: int

    @property
    def key(self) -> str:
        """Give a word in lower case or a sign, and for anything else only its kind."""
        return self.value.lower() if self.kind in ("word", "sign") else f"<{self.kind}>"

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "name")


def tokenize(sql: str, dialect: Dialect) -> list[SqlToken]:
    tokens = []
    pattern = _pattern(dialect.quotes, dialect.escapes_names, dialect.escaped_string == "'{0}'")
    for found in pattern.finditer(sql):
        kind, value = str(found.lastgroup), found[0]
        if kind in ("text", "name"):
            value = value.lstrip("eE")[1:-1].replace(value[-1] * 2, value[-1])
        tokens.append(SqlToken(kind, value, *found.span()))
    return tokens


@cache
def _pattern(quotes: str, escapes_names: bool, escapes_text: bool) -> re.Pattern[str]:
    opening, closing = map(re.escape, quotes)
    escape = r"\\.|" if escapes_names else ""
    kinds = {
        "comment": r"--[^\n]*|/\*.*?\*/",
        "text": _ESCAPED_TEXT if escapes_text else f"E{_ESCAPED_TEXT}|{_PLAIN_TEXT}",
        "name": rf"{opening}(?:{escape}[^{closing}]|{closing}{closing})*+{closing}",
        "number": r"[0-9]+\.?[0-9]*(?:e[-+]?[0-9]+)?",
        "word": r"\w[\w$]*",
        "sign": r"::|[^\s\ufeff]",
    }
    pattern = "|".join(f"(?P<{kind}>{form})" for kind, form in kinds.items())
    return re.compile(pattern, re.IGNORECASE | re.DOTALL)
