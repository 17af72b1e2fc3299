"""Splits text into tokens."""

import sys
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from lark import Lark, Token
from lark.lark import PostLex

from rulegen.language.spelling import TYPE_MODIFIERS, is_identifier, read_name
from rulegen.language.syntax.scanner import Scanner
from rulegen.support.files import cache_folder

NAMES = ("WORD", "BACKTICKED")
_PLACED_WORDS = ("always", "required", "version")
_BEFORE_RULES = {"DECIDE", "LABEL", "IF", "ALWAYS", "ELSE", "TEST"}
OPENERS = {"INPUT", "LET", "PCA", "GRADE", "MEASURED", *_BEFORE_RULES}
# A statement can end with one of these tokens.
CLOSERS = {*NAMES, "NUMBER", "DATE", "STRING", "TRUE", "FALSE", "MISSING", "RPAR", "RSQB", "TEST"}

_BEFORE_A_VALUE = {
    *("IF", "THEN", "ELSE", "AND", "OR", "NOT", "BETWEEN", "EQUAL", "COMPARATOR"),
    *("PLUS", "MINUS", "STAR", "SLASH", "LPAR", "COMMA"),
}


class _KeepUnusedTerminals(PostLex):
    """Stops lark from dropping the terminals that no rule accepts."""

    always_accept = ("FOREIGN", "STRAY")

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return stream


def _retype_by_place(tokens: list[Token]) -> None:
    """Give their own types to the words that are special only where they stand."""
    kinds = [token.type for token in tokens]
    if "LPAR" in kinds:
        _name_calls_of_if(tokens)
        kinds = [token.type for token in tokens]
    kinds.append("")
    opener = None
    for at, token in enumerate(tokens):
        if (kind := kinds[at]) in OPENERS:
            opener = kind
        elif opener == "MEASURED" and token.isalnum() and _digest_follows(tokens[at - 2 : at]):
            token.type = "FINGERPRINT" if kind in ("WORD", "NUMBER") else kind
        elif kind not in NAMES:
            continue
        elif kind == "WORD" and not is_identifier(token):
            token.type = "STRAY"
        elif kinds[at + 1] != "COLON" and token.lower() not in _PLACED_WORDS:
            continue
        elif kinds[at + 1 : at + 3] == ["COLON", "IF"] and tokens[at - 1].type != "DECIDE":
            token.type = "LABEL"
        elif opener in _BEFORE_RULES and (length := _always_rule_head(tokens, at)):
            token.type, tokens[at + length - 1].type = "LABEL", "ALWAYS"
        elif opener == "INPUT" and token.lower() == "required" and _follows_type(tokens, at):
            token.type = "REQUIRED"
        elif at == 0 and token.lower() == "version":
            token.type = "VERSION"


def _always_rule_head(tokens: list[Token], at: int) -> int:
    """Count the tokens of `always` or `LABEL: always`, if a rule opens here with either."""
    words = [token.lower() for token in tokens[at : at + 3]]
    if "always" not in words or tokens[at - 1].type not in CLOSERS:
        return 0
    if tokens[at - 2].type == "DECIDE" or not _follows_type(tokens, at):
        return 0
    if words[1:2] == [":"]:
        return 3 if words[2:] == ["always"] else 0
    return 1 if words[0] == "always" else 0


def _follows_type(tokens: list[Token], at: int) -> bool:
    """Tell whether the word at `at` comes after a value, and so does not start a type's values."""
    start = at - 1
    while start > 0 and tokens[start].lower() in TYPE_MODIFIERS:
        start -= 1
    return tokens[at - 1].type in CLOSERS and tokens[start].type != "COLON"


def _name_calls_of_if(tokens: list[Token]) -> None:
    """Make `if` a function's name where a value is due and its bracket holds a comma."""
    brackets = []
    for at, token in enumerate(tokens):
        if token.type == "LPAR":
            brackets.append(at)
        elif token.type == "RPAR":
            del brackets[-1:]
        elif token.type == "COMMA" and brackets and tokens[name := brackets[-1] - 1].type == "IF":
            before = tokens[name - 1]
            is_value_due = not name or before.type in _BEFORE_A_VALUE or before.lower() == "always"
            tokens[name].type = "WORD" if is_value_due else "IF"


def _digest_follows(pair: list[Token]) -> bool:
    """Tell whether a digest comes after these two tokens of a `measured` line."""
    match [token.lower() for token in pair]:
        case ["measured", _] | [",", "learned"] | [_, ")"]:
            return True
    return False


@cache
def grammar() -> Lark:
    folder = cache_folder()
    return Lark(
        files("rulegen.grammar").joinpath("rules.lark").read_text(encoding="utf-8"),
        start=["start", "expression"],
        parser="lalr",
        lexer="basic",
        postlex=_KeepUnusedTerminals(),
        keep_all_tokens=True,
        cache=str(folder / f"rules.{sys.implementation.cache_tag}.lalr") if folder else False,
    )


def tokenize(text: str) -> list[Token]:
    """Split text into tokens. It never fails: stray text is a token that the parser refuses."""
    tokens = _scanner().scan(text)
    _retype_by_place(tokens)
    return tokens


@cache
def _scanner() -> Scanner:
    return Scanner(grammar(), "WORD")


def names_mentioned(text: str) -> list[str]:
    """List every word of `text` that could name an attribute."""
    return list(dict.fromkeys(read_name(token) for token in tokenize(text) if token.type in NAMES))


def words_in(text: str) -> list[str]:
    """List every name and quoted text in `text`, any of which could be a listed value."""
    quoted = (token[1:-1] for token in tokenize(text) if token.type == "STRING")
    return [*names_mentioned(text), *quoted]
