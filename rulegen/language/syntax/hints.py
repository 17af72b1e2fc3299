"""Words a syntax error, by matching it against the mistakes that people make."""

import re
from collections.abc import Collection
from typing import NamedTuple
from unicodedata import normalize

from rulegen.language.source import ErrorReported, Source
from rulegen.language.spelling import RESERVED, is_identifier, is_word, spell_name
from rulegen.language.syntax.foreign import CLOCK_WORDS, NO_CLOCK
from rulegen.support.errors import nearest
from rulegen.support.spans import Edit, Span


class Hint(NamedTuple):
    """A hint applies if the text up to an error ends with `before` and goes on with `after`.

    Each of its `fixes` can take the place of what `after` matches, and may use its groups.
    """

    before: str
    after: str
    message: str
    help: str
    fixes: tuple[str, ...] = ()


_FOREIGN = "`{found}` is not part of the language"
_UNEXPECTED = "unexpected `{found}`"
_KEYWORD = rf"(?:{'|'.join(RESERVED)})\b"
_NO_KEYWORD = rf"(?!{_KEYWORD})"
_VALUE_DUE = r"([=(,+*/-]|\b(then|else|if))\s*"
_NO_COMPARISON = r"(^let\s+\S+\s*=|\b(if|then|else|and|or)\b|[(,])[^=<>]*"
_CONCAT = "write `concat(a, b)` to join text"
_MOD = "write `mod(x, 7)` for a remainder"
_CHOOSE = "write `if(CONDITION, a, b)`, or a `decide` with a rule for each case"
_CURLY = "these quotes are curly", 'write straight double quotes: "text"'
_SINGLE_QUOTES = "text goes in double quotes", "write \"text\", not 'text'"
_BAD_LABEL = re.compile(rf"\s*(?!{_KEYWORD})([^:#]*[^:#\s])\s*:\s*(?:if|always)\b", re.IGNORECASE)
_STARTERS = ("input", "let", "decide", "pca", "grade", "measured", "test", "else", "if")

_HINTS = (
    Hint(
        r"^input\b.*:.*",
        r"not\s+(null|missing|blank|empty)\b",
        _UNEXPECTED,
        "write `required`",
        ("required",),
    ),
    Hint(
        r"^input\b.*:.*\b(number|date)\b(?!.*\bmissing\b).*",
        r"[<>≤≥(\[,]|(to|in)\b|\.\.|-?\d|$",
        _UNEXPECTED,
        "write the limits like `between 0 and 1200`",
    ),
    Hint(
        r"^decide\b.*:(?!.*\b(if|else|always)\b).*",
        r"between\b",
        "only an input has limits",
        "a `test` line can prove what a decision gives",
    ),
    Hint(
        r"[<>=]\s*\d{1,2}|\b(between|and)\s+\d{1,2}",
        r":\d\d",
        "a time of day needs a date",
        "write `hour(t) >= 17`, or a date time like `2024-01-31T17:30`",
    ),
    Hint("", "==+", _FOREIGN, "write `=`", ("=",)),
    Hint("", "<>|≠", _FOREIGN, "write `!=`", ("!=",)),
    Hint("", "=<|≤", _FOREIGN, "write `<=`", ("<=",)),
    Hint("", "≥", _FOREIGN, "write `>=`", (">=",)),
    Hint("", "=>", _FOREIGN, "write `>=` to compare, or `then` before the outcome", (">=", "then")),
    Hint(
        "",
        "->|→",
        "an arrow belongs in a `test` line",
        "write `then` before the outcome",
        ("then",),
    ),
    Hint(_NO_COMPARISON, r"&(?!&)", _FOREIGN, f"{_CONCAT}, or `and` to join conditions", ("and",)),
    Hint(_NO_COMPARISON, r"\|\|", _FOREIGN, f"{_CONCAT}, or `or` to join conditions", ("or",)),
    Hint("", "&&?", _FOREIGN, "write `and`; text is joined by `concat(a, b)`", ("and",)),
    Hint("", r"\|\|?", _FOREIGN, "write `or`; text is joined by `concat(a, b)`", ("or",)),
    Hint("", r"\^", _FOREIGN, "write `power(x, 2)`"),
    Hint(r"\*", r"\*", "`**` is not part of the language", "write `power(x, 2)`"),
    Hint(r"[^\d\s]\s*|\d\s+", rf"%\s*{_NO_KEYWORD}[\w(]", _FOREIGN, _MOD),
    Hint(r"[\w)`]\s+", r"mod\b", "`mod` is a function", _MOD),
    Hint(rf"\b({'|'.join(CLOCK_WORDS)})\s*\(\s*", r"\)", "rules cannot read the clock", NO_CLOCK),
    Hint(r"\w\(\s*", r"\)", "this function has no arguments", "put them between the brackets"),
    Hint(r"\bcase\s+(\w+\s+)?", r"when\b", "there is no `case when`", _CHOOSE),
    Hint(_VALUE_DUE, r"if\s*\([^)]*;", "arguments are separated by commas", "write `if(c, a, b)`"),
    Hint(r"([=(,+*/-]|\bthen)\s*", r"if\b", "a value cannot be a rule", _CHOOSE),
    Hint("", r"\?[^\n]*:", _FOREIGN, _CHOOSE),
    Hint(
        _VALUE_DUE,
        r"(and|or)\s*\([^)]*,",
        "`{found}` is not a function",
        "write `a and b`, or `a or b`",
    ),
    Hint(
        r"(=|\bthen|\belse)\s*", r"=(?!=)", _UNEXPECTED, "a formula needs no `=` of its own", ("",)
    ),
    Hint("", "!(?!=)|~", _FOREIGN, "write `not`", ("not",)),
    Hint("", r'[“”„‘’]([^“”‘’"\\\n]*)[“”‘’"]', *_CURLY, (r'"\1"',)),
    Hint("", r"\S*[“”„‘’]", *_CURLY),
    Hint("", r"'([^'\"\\\n]*)'(?!')", *_SINGLE_QUOTES, (r'"\1"',)),
    Hint("", "'", *_SINGLE_QUOTES),
    Hint("", r'"(?!(?:[^"\\\n]|\\.)*")', "this quote is never closed", 'end the text with `"`'),
    Hint("", "`[^`]*$", "this backtick is never closed", "end the name with a backtick"),
    Hint(
        r"\d\s*",
        "%",
        "a number cannot have a percent sign",
        "write 30% as `0.3` or `30`, as your data does",
    ),
    Hint("", r"[$€£¥]|\d+[€£¥]", "a number cannot have a currency sign", "write the digits alone"),
    Hint(
        r"\d",
        r",(\d{3})\b",
        "a number cannot have a thousands separator",
        "write 1,000 as `1000`",
        (r"\1",),
    ),
    Hint(r"\d ", r"\d{3}\b", "a number cannot have a thousands separator", "write 1 000 as `1000`"),
    Hint(r"\d", r",(?=\d)", "a number cannot have a decimal comma", "write 0,5 as `0.5`", (".",)),
    Hint(r"\W", r"\.(?=\d)", "a number starts with a digit", "write .5 as `0.5`", ("0.",)),
    Hint(
        "",
        r"\d+[^\W\d]",
        "`{found}` is neither a number nor a name",
        'write a number in full, or a value in double quotes: "{found}"',
    ),
    Hint(r"^|/|\n\s*", "//?|--", "a comment starts with `#`", "write `#`"),
    Hint(
        "",
        ";",
        _FOREIGN,
        "a statement needs no ending, and lists are separated by commas",
        ("", ","),
    ),
    Hint(
        r"\belse\s+", r"if\b", "there is no `else if`", "write `if`: the first rule that holds wins"
    ),
    Hint(
        "",
        r"(elif|elseif|elsif)\b",
        _FOREIGN,
        "write `if`: the first rule that holds wins",
        ("if",),
    ),
    Hint("", r"(otherwise|default)\b", _FOREIGN, "write `else`", ("else",)),
    Hint("", r"(end|endif)\s*$", _FOREIGN, "a rule needs no ending", ("",)),
    Hint(
        r"\bis(\s+not)?\s+",
        r"(null|blank|empty|na|none)\b",
        _UNEXPECTED,
        "write `is missing` or `is not missing`",
        ("missing",),
    ),
    Hint(r"\bis(\s+not)?\s+", "", "`is` only tests for `missing`", "write `=` or `!=` to compare"),
    Hint(r"\bnot\s+", r"between\b", "there is no `not between`", "write `not (x between 1 and 5)`"),
    Hint(r"\bbetween\s+\S+\s*", r"(to|or)\b|,", _UNEXPECTED, "write `x between 1 and 5`"),
    Hint(r"\bin\s+\w+\s*", ",", "a list goes in round brackets", "write `x in (a, b)`"),
    Hint(r"\bin\s*", r"[^(\s]", "a list goes in round brackets", "write `x in (a, b)`"),
    Hint(
        "",
        r"(i?like|rlike|regexp|contains|matches|(starts|ends|begins)[_ ]?with)\b",
        "`{found}` is not an operator",
        'write `starts_with(x, "AB")`, `ends_with(x, "AB")` or `contains(x, "AB")`, with no `%`',
    ),
    Hint(
        r"\b(and|or)\s*",
        "[<>=]|!=",
        "this comparison has no left side",
        "repeat the name: `x > 1 and x < 5`",
    ),
    Hint(
        r"[<>]=?\s*[\w.`-]+\s*",
        "[<>]",
        "comparisons cannot be chained",
        "write `x > 1 and x < 5`, or `x between 1 and 5`",
    ),
    Hint(
        r"\bif\b.*[=<>]\s*[\w.\"]+\s*",
        ",",
        _UNEXPECTED,
        "join conditions with `and`, or list values: `x in (a, b)`",
    ),
    Hint(r"\b(then|else)\s*", ":", _UNEXPECTED, "leave the colon out", ("",)),
    Hint(
        r"^(input|let|decide|grade)\s+",
        _KEYWORD,
        "`{found}` is a reserved word",
        "to use it as a name, put it in backticks",
        (r"`\g<0>`",),
    ),
    Hint(
        r"^input\b.*\smissing\s*",
        rf"$|{_KEYWORD}|[:=(]",
        "`missing` is followed by the cells that stand for a blank",
        'write `missing -999, "n/a"`',
    ),
    Hint(
        r"^decide\b.*:.*[\w\"]\s+",
        r"missing\b",
        "only an input has missing codes",
        "a rule can give `missing` as its outcome",
    ),
    Hint(
        r"^(input|decide)\b.*[:,]\s*",
        _KEYWORD,
        "`{found}` is a reserved word",
        'write it in double quotes, "{found}", or use the type `boolean`',
        (r'"\g<0>"',),
    ),
    Hint(
        r"^decide\b[^:]*:[^\n]*,\s*\w+\s*",
        r":\s*\S",
        _UNEXPECTED,
        "join outputs with `and`: `decide carrier: post, courier and fee: number`",
    ),
    Hint(
        r"[-+]\s*[\d.]+ +",
        r"(second|minute|hour|day|week)s?\b",
        "a number has no unit",
        "dates move by days: write `d + 30`, or `t + 4 / 24` for four hours",
    ),
    Hint(
        r"^(input|let|decide)\s+\w+ *",
        r"[\w.-]",
        _UNEXPECTED,
        "a name is followed by `:` (or by `=` after `let`); one with spaces goes in backticks",
    ),
    Hint(
        r"^(input|decide)\b.*:.*",
        r"\S",
        _UNEXPECTED,
        "separate values with commas, and put any with spaces or punctuation in double quotes",
    ),
    Hint(
        r"\bif\b(?!.*\bthen\b).*[\w\")]\s+",
        rf"{_NO_KEYWORD}[\w\"]+\s*(\[|$)",
        "this rule has no `then`",
        "write `then` before the outcome",
        (r"then \g<0>",),
    ),
    Hint(
        r"\bif\b(?!.*\bthen\b).*[\w\")]\s*",
        r":|else\b|$",
        "this rule has no `then`",
        "write `if CONDITION then OUTCOME`",
    ),
    Hint(
        r"\w +",
        rf"{_NO_KEYWORD}\w",
        _UNEXPECTED,
        "join conditions with `and`; spaces need double quotes in a value, and backticks in a name",
    ),
)

_EXPECTED = {"COLON": "`:`", "RPAR": "`)`", "RSQB": "`]`", "THEN": "`then`", "EQUAL": "`=`"}


def report_unexpected(
    source: Source, span: Span, before: str, after: str, expected: Collection[str]
) -> ErrorReported:
    """Report the token at `span`, which is empty at a statement's end. `after` starts with it."""
    if source.is_full:
        return ErrorReported()
    found = after[: span.end - span.start]

    def fix(start: int, end: int, text: str) -> Edit:
        return _spaced(source.text, Edit(Span(start, end).shifted(span.start), text))

    if wide := next((c for c in found if _ascii_form(c) != c and not is_identifier(f"a{c}")), None):
        plain, at = _ascii_form(wide), found.index(wide)
        message = f"`{wide}` is not the plain `{plain}`"
        return source.error(span, message, f"write `{plain}`", fix(at, at + 1, plain))
    start = before.rpartition("\n")[2]
    line = start + after

    def in_line(match: re.Match[str], text: str) -> Edit:
        return fix(match.start(1) - len(start), match.end(1) - len(start), text)

    label = _BAD_LABEL.match(line.partition("\n")[0])
    if label and len(start) < label.end() and not is_word(label[1]) and "`" not in label[1]:
        name = spell_name(label[1].strip("\"'"))
        help = f"write it in backticks, {name}:" if "`" in name else f"write it bare, `{name}:`"
        message = f"the label {label[1]} is not spelled as a name"
        return source.error(span, message, help, in_line(label, name))
    opener = re.match(rf"\s*(?!{_KEYWORD}|els?e?if)(\w+)\s", line, re.IGNORECASE)
    if opener and (meant := nearest(opener[1], _STARTERS)):
        message = f"a statement cannot start with `{opener[1].lower()}`"
        return source.error(span, message, f"did you mean `{meant}`?", in_line(opener, meant))
    if not found and "RPAR" in expected:
        return source.error(span, "a bracket is never closed", "add `)`", ")")
    # A misspelt keyword inside a statement gets a fix, whichever hint words the error.
    keywords = (word for word in RESERVED if word.upper() in expected)
    keyword = nearest(found, keywords, likeness=0.65) if is_word(found) else None
    for hint in _HINTS:
        if match := _matched(hint, before, after):
            fixes = (fix(0, match.end(), match.expand(template)) for template in hint.fixes)
            message, help = hint.message.format(found=found), hint.help.format(found=found)
            return source.error(span, message, help, keyword, *fixes)
    message = f"unexpected `{found}`" if found else "the statement stops too soon"
    return source.error(span, message, _expecting(expected), keyword)


def _matched(hint: Hint, before: str, after: str) -> re.Match[str] | None:
    flags = re.IGNORECASE | re.DOTALL
    match = re.match(hint.after, after, flags)
    return match if match and re.search(f"(?:{hint.before})\\Z", before, flags) else None


def _spaced(text: str, edit: Edit) -> Edit:
    """Keep a keyword apart from its neighbours, when it takes the place of a sign in `a&&b`."""
    (start, end), word = edit
    if word not in RESERVED:
        return edit
    lead, tail = (
        " " * bool(c.strip(" \t\r\n")) for c in (text[start - 1 : start], text[end : end + 1])
    )
    return Edit(edit.span, lead * (text[start - 1] != "(") + word + tail)


def _ascii_form(character: str) -> str:
    """Return the ASCII sign that a full-width or typographic one stands for."""
    signs = {"、": ",", "。": ".", "–": "-", "—": "-", "−": "-", "×": "*", "÷": "/"}
    plain = signs.get(character, normalize("NFKC", character))
    return plain if plain.isascii() and len(plain) == 1 else character


def _expecting(expected: Collection[str]) -> str:
    if "FINGERPRINT" in expected:
        return "write the line again with `rulegen measure --update`, or delete it"
    if "INPUT" in expected:
        return "a statement starts with `input`, `let`, `decide`, `if`, `else` or `test`"
    if "STRING" in expected:
        return "a name or a value belongs here"
    sign = next((sign for kind, sign in _EXPECTED.items() if kind in expected), None)
    return f"{sign or ('a number' if 'NUMBER' in expected else 'a name')} belongs here"
