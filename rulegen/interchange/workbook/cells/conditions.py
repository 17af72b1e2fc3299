"""Reads a cell of tests, such as `<= 15`, `18+` or `rent, own`, as a condition on its column."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

from rulegen.interchange.workbook.cells.text import (
    QUOTED,
    AmbiguousCell,
    CellError,
    is_quoted,
    masked,
    split,
)
from rulegen.interchange.workbook.cells.values import (
    Content,
    ValueReader,
    ambiguous_word,
    plain_numbers,
)
from rulegen.language.spelling import quote, read_name
from rulegen.model.text import fold, name_key, trim
from rulegen.model.types import NUMBER, TEXT
from rulegen.support.formatting import shown

ANY_WORDS = ("any", "all", "anything", "*", "-", "–", "—")
ELSE_WORDS = (
    *("else", "otherwise", "all other", "all others", "any other"),
    *("anything else", "everything else"),
)

# How people write each comparison before a value, and after one. Longer phrases come first.
_SIGNS = {"<=": "<=|=<|≤|⩽|≦", ">=": ">=|=>|≥|⩾|≧", "<": "<(?!>)|＜", ">": ">|＞"}
_LESS = "less than|fewer than|under|below|before"
_MORE = "greater than|more than|over|above|exceeding|after"
_BEFORE = {
    "<=": "less than or equal to|up to and including|up to|at most|on or before|until"
    f"|not? (?:{_MORE})",
    ">=": f"(?:greater|more) than or equal to|at least|on or after|from|since|not? (?:{_LESS})",
    "<": _LESS,
    ">": _MORE,
}
_AFTER = {
    "<=": "(?:and|or|&) (?:less|fewer|under|below|lower|younger|earlier|before)",
    ">=": "(?:and|or|&) (?:more|over|above|up|higher|greater|older|later|after)|onwards?",
}


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text.replace(" ", r"\s+"), re.IGNORECASE | re.DOTALL)


_OR, _AND, _COMMA = _pattern(" or "), _pattern(" (?:and|but) "), _pattern(",")
_SIGN_FIRST = {sign: _pattern(rf"(?:{written})\s*(.+)") for sign, written in _SIGNS.items()}
_WORDS_FIRST = {sign: _pattern(f"(?:{words}) (.+)") for sign, words in _BEFORE.items()}
_WORDS_LAST = {sign: _pattern(f"(.+?) (?:{words})") for sign, words in _AFTER.items()}
_PLUS = _pattern(r"(.*[0-9%])\s*\+(\s*[^\W\d]+|)|(.*[0-9]\s*[^\W\d]+)\s*\+")
_BETWEEN = _pattern("between (.+?) and (.+)")
_TO = _pattern(r"(?:from )?(.+?)(?: to | through |\s*(?:\.\.|…)\s*)(.+)")
_HALF_OPEN = _pattern(r"(>=?\s*\S*[0-9]|[^<>].*?),? (?:to|-|–) ((?:under|below|less than) .+|<.+)")
_UP_TO = _pattern("((?:over|above|more than) .+?|>.+?),? (?:up )?to (.+)")
_INTERVAL = _pattern(r"([\[(\]])([^,]+,[^,]+|.+?(?:\.\.|, ).+)([\])\[])")
_NAME_FIRST = _pattern("([^<>≤≥]+)([<>≤≥].+)")
_NAME_INSIDE = _pattern("([^<>≤≥]+)(<=?|≤)([^<>≤≥]+)([<≤].+)")
_LIKE_A_COMPARISON = re.compile(r"[<>≤≥]\W*[0-9]|^[\[(]-?[0-9.]+(?:\.\.|, ?)-?[0-9.]+[\])]$")
_PADDED_RANGE = re.compile("0[0-9]+ [0-9]+")
_DASH = re.compile("(?<=.)[-–—~]")
_MISSING = _pattern(r"(?:is )?(not )?missing")
_BLANK = _pattern(r"(?:is )?(not )?(?:blank|empty)")
_AMONG = _pattern(r"(?:(not)|(not )?in)\s*\((_*)\)")
_UNEQUAL = _pattern(r"(?:!=|<>|≠)\s*(.+)")
_NOT = _pattern("(?:is not|not|except) (.+)")
_EQUAL = _pattern(r"(?:==?\s*|is )(.+)")
_TEXT_TEST = _pattern("(contains|starts with|ends with) (.+)")
_INCLUDES = _pattern("(includes|excludes) (.+)")
TAKES_A_LIST = _pattern(
    r"(?:not|except|contains|starts with|ends with|includes|excludes) (?!missing$)"
)
_GROUP = _pattern(r"\((_*)\)")
# These hold a word or a comma that does not join two tests.
_PHRASES = _pattern(
    rf"\bbetween .+? and |{_BEFORE['<=']}|{_BEFORE['>=']}|\b(?:{'|'.join(_AFTER.values())})\b"
)
_COMMA_IN_VALUE = re.compile(
    r"[0-9][0-9.]*(?:,[0-9][0-9.]*)+|(?i:[a-z]{3}\.? [0-9]{1,2}, [0-9]{4})"
)

_Match = Callable[[re.Pattern[str]], list[str] | None]  # gives the groups, if all of a test fits


class ConditionReader:
    """Reads the cells of one column as conditions of the rule language on its `subject`."""

    def __init__(self, subject: str, values: ValueReader, calculates: bool = True) -> None:
        self._subject = subject
        self._values = values
        self._type = values.type
        self._operand = values.operand if calculates else values.value

    def read(self, content: Content) -> str | None:
        """Give the condition, which `and` can join to others, or None if any value will do."""
        if not isinstance(content, str):
            return self._equal(content)
        if self._type.find(content) is None or is_quoted(content):
            return self._cell(content)
        as_value = self._equal(content)
        try:
            as_test = self._cell(content)
        except CellError:
            if fold(content) == "missing":
                raise
            return as_value
        if as_test != as_value:
            raise ambiguous_word(content, "any value" if as_test is None else shown(as_test))
        return as_value

    def _cell(self, text: str) -> str | None:
        if (word := fold(text)) in ANY_WORDS or word in ELSE_WORDS:
            return None
        # The keys of a long look-up table are single words, which need no search for operators.
        is_key = text.isalnum() and word not in ("missing", "blank", "empty")
        return self._equal(text) if is_key else self._either(text)

    def _either(self, text: str) -> str:
        texts = split(text, self._mask(text), _OR)
        for earlier, later in pairwise(texts):
            if TAKES_A_LIST.match(earlier) and self._is_bare(later):
                help = (
                    "put commas between the values of one test; a test of its own starts with `is`"
                )
                raise AmbiguousCell(f"the `or` in {shown(text)} is unclear", help)
        parts = list(map(self._both, texts))
        return f"({' or '.join(parts)})" if parts[1:] else parts[0]

    def _both(self, text: str) -> str:
        parts = split(text, self._mask(text), _AND)
        if parts[1:] and self._type.is_textual and all(map(self._is_bare, parts)):
            parts = [text]  # as in `fire and theft`
        elif parts[1:] and sum(map(self._is_bare, parts)) > 1:
            help = "write `between` before them for a range, or a comma for either"
            raise AmbiguousCell(f"no one value is {shown(text)}", help)
        return " and ".join(self._test(part) or self._alternatives(part) for part in parts)

    def _is_bare(self, text: str) -> bool:
        """Tell whether a part of a cell is only values, with no word or sign that tests them."""
        return (
            self._type.kind != "boolean"
            and not _AND.search(self._mask(text))
            and not self._test(text)
        )

    def _mask(self, text: str) -> str:
        """Hide all the commas, `and`s and `or`s but those that join tests or values."""
        mask = masked(text)
        if self._type.has_order:
            mask = _PHRASES.sub(lambda found: "_" * len(found[0]), mask)
        return _COMMA_IN_VALUE.sub(self._mask_value, mask) if "," in mask else mask

    def _mask_value(self, found: re.Match[str]) -> str:
        is_value = plain_numbers(found[0]) or (self._type.is_temporal and found[0][0].isalpha())
        return found[0].replace(",", "_") if is_value else found[0]

    def _test(self, text: str) -> str | None:
        """Read a test that has an operator, or give None for bare values."""
        subject, type, mask = self._subject, self._type, masked(text)

        def match(pattern: re.Pattern[str]) -> list[str] | None:
            found = pattern.fullmatch(mask)
            spans = map(found.span, range(1, pattern.groups + 1)) if found else ()
            return [trim(text[start:end]) for start, end in spans] or None

        if (parts := match(_GROUP)) and any(j.search(masked(parts[0])) for j in (_OR, _AND)):
            return self._either(parts[0])
        if parts := match(_MISSING) or (None if type.is_textual else match(_BLANK)):
            if type.find("missing") and not fold(text).startswith("is"):
                raise ambiguous_word("missing", "no value, which is then written `is missing`")
            return f"{subject} is {'not ' * bool(parts[0])}missing"
        if parts := match(_AMONG):
            negation = "not " * bool(parts[0] or parts[1])
            return f"{subject} {negation}in ({self._list(parts[2], self._values.value)})"
        if type.items and (parts := match(_INCLUDES)):
            item = ValueReader(type.items).value(parts[1])
            return f"{item} {'not ' * (fold(parts[0]) == 'excludes')}in {subject}"
        if type.is_textual and (parts := match(_TEXT_TEST)):
            function = "_".join(fold(parts[0]).split())
            return f"{function}({subject}, {self._list(parts[1], ValueReader(TEXT).value)})"
        is_limit = type.has_order and any(map(match, _WORDS_FIRST.values()))  # as `not over 5` is
        if not is_limit and (parts := match(_UNEQUAL) or match(_NOT)):
            return self._unequal(text, parts[0])
        if parts := match(_EQUAL):
            return self._explicitly_equal(text, parts[0])
        if type.has_order:
            return self._comparison(text, match)
        is_free_text = type.kind == "text" and not is_quoted(text)
        if any(map(match, _SIGN_FIRST.values())) or (
            is_free_text and _LIKE_A_COMPARISON.search(QUOTED.sub("", text))
        ):
            help = f"if it is text, write {quote(text)}, with the quotes"
            raise CellError(f"{shown(text)} compares, but the column's values have no order", help)
        return None

    def _comparison(self, text: str, match: _Match) -> str | None:
        if self._type.is_numeric and (test := self._in_symbols(text, match)):
            return test
        if parts := match(_BETWEEN):
            return self._between(*map(self._operand, parts))
        if parts := match(_HALF_OPEN):
            low = self._test(parts[0]) or self._test(f">= {parts[0]}")
            return f"{low} and {self._test(parts[1])}"
        if parts := match(_UP_TO):
            with suppress(CellError):
                high = self._values.value(parts[1])
                return f"{self._test(parts[0])} and {self._subject} <= {high}"
        if fold(text).startswith("from") and match(_TO):
            return None
        for patterns in (_SIGN_FIRST, _WORDS_FIRST, _WORDS_LAST):
            for sign, pattern in patterns.items():
                if parts := match(pattern):
                    if "," in self._mask(parts[0]):
                        help = "join the tests with `and` or with `or`"
                        raise AmbiguousCell(f"the comma in {shown(text)} is unclear", help)
                    return f"{self._subject} {sign} {self._operand(parts[0])}"
        return None

    def _in_symbols(self, text: str, match: _Match) -> str | None:
        """Read `[18..65)`, or a test that repeats the column's name, such as `18 <= age < 65`."""
        subject, name = self._subject, name_key(read_name(self._subject))
        if (parts := match(_NAME_INSIDE)) and name_key(parts[2]) == name:
            sign = ">" if parts[1] == "<" else ">="
            return f"{subject} {sign} {self._operand(parts[0])} and {self._test(parts[3])}"
        if (parts := match(_NAME_FIRST)) and name_key(parts[0]) == name:
            return self._test(parts[1])
        if not (found := _INTERVAL.fullmatch(text)):
            return None
        opener, inside, closer = found.groups()
        ends = next(inside.split(mark, 1) for mark in ("..", ", ", ",") if mark in inside)
        low, high = (self._values.value(trim(end)) for end in ends)
        if ".." not in inside and opener + closer in ("[]", "()"):
            help = f"write `{opener}{low}..{high}{closer}` for the range, or leave out the brackets"
            raise AmbiguousCell(f"{shown(text)} could be a range or two values", help)
        above, below = ">=" if opener == "[" else ">", "<=" if closer == "]" else "<"
        return f"{subject} {above} {low} and {subject} {below} {high}"

    def _unequal(self, text: str, rest: str) -> str:
        is_wordy = self._type.kind == "text" and text[0].isalpha() and not is_quoted(rest)
        if is_wordy and fold(rest) not in self._other_cells:
            help = f"write {quote(text)} for that text, or not {quote(rest)} for any other"
            raise AmbiguousCell(f"{shown(text)} could be a value or a test", help)
        values = self._list(rest, self._values.value)
        is_list = "," in masked(values)
        return f"{self._subject} not in ({values})" if is_list else f"{self._subject} != {values}"

    def _explicitly_equal(self, text: str, rest: str) -> str | None:
        if self._type.kind == "text" and not is_quoted(rest) and not text.startswith("= "):
            if text[0] != "=":
                return None
            help = f"write {quote(text)} for that text, or leave out the `=`"
            raise AmbiguousCell(f"{shown(text)} could be a value or a test", help)
        return f"{self._subject} = {self._operand(rest)}"

    def _alternatives(self, text: str) -> str:
        """Read values and ranges, with commas between them."""
        values, tests = [], []
        for item in self._items(text):
            if item != text and _MISSING.fullmatch(item):
                tests.append(self._both(item))
            elif range := self._range(item):
                tests.append(range)
            else:
                values.append(item)
        if values[1:]:
            tests.insert(0, f"{self._subject} in ({', '.join(map(self._item, values))})")
        elif values:
            tests.insert(0, self._equal(values[0]))
        return f"({' or '.join(tests)})" if tests[1:] else tests[0]

    def _equal(self, content: Content) -> str:
        value = self._item(content)
        if self._type.kind == "boolean":
            return self._subject if value == "true" else f"not {self._subject}"
        return f"{self._subject} = {value}"

    def _item(self, content: Content) -> str:
        """Read a bare value, unless it may be several."""
        if isinstance(content, str) and not self._type.find(content):
            is_known = self._type.is_numeric and self._values.has_decimal_points
            is_one = is_known and len(content.rpartition(",")[2]) == 3
            if re.fullmatch("[0-9]+(,[1-9][0-9]*)+", content) and not is_one:
                help = "put a space after each comma of a list, and write one number without commas"
                raise AmbiguousCell(f"{shown(content)} could be one number or several", help)
            if "\n" in content:
                help = "put commas between values, and no line break"
                raise AmbiguousCell(f"{shown(content)} could be one value or several", help)
            if self._type.kind == "text" and "*" in (content[0], content[-1]):
                help = f"write `starts with` or `ends with`, or {quote(content)} for that very text"
                raise AmbiguousCell(f"the `*` in {shown(content)} is no wildcard", help)
            if content[0] == content[-1] == "`":
                help = "compare two attributes in the column `Other conditions`"
                raise CellError(f"{content} is a name, and not a value", help)
        return self._values.value(content)

    def _items(self, text: str) -> list[str]:
        items = [item for item in split(text, self._mask(text), _COMMA) if item]
        if not items:
            raise CellError(f"a value is left out of {shown(text)}")
        return items

    def _list(self, text: str, read: Callable[[Content], str]) -> str:
        return ", ".join(map(read, self._items(text)))

    def _range(self, text: str) -> str | None:
        """Read `10-20`, `10 to 20` or `18+`, if that is what the text is."""
        if not self._type.has_order or is_quoted(text):
            return None
        if found := _TO.fullmatch(text):
            pairs = [(found[1], found[2])]
        elif not self._type.is_numeric:
            return None
        elif found := _PLUS.fullmatch(text):
            return f"{self._subject} >= {self._values.value(''.join(found.groups('')))}"
        else:
            pairs = [(text[: dash.start()], text[dash.end() :]) for dash in _DASH.finditer(text)]
        for low, high in ((trim(low), trim(high)) for low, high in pairs[:8]):
            if high.endswith("%") and not low.endswith("%") and self._type.is_numeric:
                low += "%"
            if _PADDED_RANGE.fullmatch(f"{low} {high}") and len(low) == len(high):
                help = "write numbers without leading zeros, or put text in double quotes"
                raise AmbiguousCell(f"{shown(text)} could be a range or a code", help)
            try:
                ends = self._values.value(low), self._values.value(high)
            except AmbiguousCell:
                raise
            except CellError:
                continue
            is_reversed = self._type.is_temporal and ends[0] > ends[1]
            if is_reversed or (self._type == NUMBER and float(ends[0]) > float(ends[1])):
                help = "write the lower end first, or put text in double quotes"
                raise AmbiguousCell(f"{shown(text)} is a range that runs backwards", help)
            return self._between(*ends)
        return None

    def _between(self, low: str, high: str) -> str:
        return f"{self._subject} between {low} and {high}"

    @cached_property
    def _other_cells(self) -> set[str]:
        return {fold(trim(item)) for text in self._values.texts for item in text.split(",")}
