"""Parses FEEL, and reads and spells its names and strings."""

import re
import sys
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from rulegen.language.source import Node
from rulegen.support.errors import RulegenError
from rulegen.support.files import cache_folder
from rulegen.support.formatting import printable, shown

KEYWORDS = frozenset(
    (
        *("and", "or", "in", "between", "instance", "if", "then", "else", "function"),
        *("for", "return", "some", "every", "satisfies", "true", "false", "null"),
    )
)

_STRING = r'"(?:[^"\\]|\\[\s\S])*"'
_LITERAL = re.compile(rf"(?P<STRING>{_STRING})|(?P<NUMBER>[0-9]+(?:\.[0-9]+)?)")
_WORD = re.compile(r"[^\W\d]\w*")
_ESCAPE = re.compile(r"""\\(u[0-9a-fA-F]{4}|U(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|["'\\nrt])""")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_BUILT_IN_NAMES = (
    "date and time",
    "years and months duration",
    "days and time duration",
    "get or else",
)
_FOREIGN = re.compile(r"[$#]\{|==|&&|\|\||(?<!\w)'")


class FeelParser:
    """Parses FEEL where `names` are known, since only they show that `net-pay` is one name."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        odd = {n for n in (*names, *_BUILT_IN_NAMES) if _WORD.match(n) and not _is_plain(n)}
        longest_first = sorted(odd - KEYWORDS, key=lambda name: (-len(name), name))
        spelled = "|".join(r"\s+".join(map(re.escape, name.split())) for name in longest_first)
        self._names = re.compile(rf"{_STRING}|`[^`]*`|//.*|(?<!\w)({spelled})(?!\w)")

    def parse(self, text: str, start: str = "expression") -> Node:
        """Parse an `expression`, or the `tests` of an input entry."""
        if literal := _LITERAL.fullmatch(text):  # most cells of a long table are just this
            token = Token(str(literal.lastgroup), text)
            return token if start == "expression" else Tree(start, [token])
        try:
            return _grammar().parse(self._names.sub(_backticked, text), start)
        except UnexpectedInput as error:
            raise _syntax_error(text, error) from None


def read_name(node: Node) -> str:
    """Give the name that a `name` of the grammar, or a string in its place, spells."""
    if isinstance(node, Token):
        return read_string(node)
    written = " ".join(map(str, node.children))
    return name_of(written[1:-1].replace("``", "`") if written[0] == "`" else written)


def name_of(text: str) -> str:
    """Give a name as FEEL compares it, with one space between its words."""
    return " ".join(text.split())


def read_string(written: str) -> str:
    def unescaped(found: re.Match[str]) -> str:
        return chr(int(found[1][1:], 16)) if found[1][1:] else _CONTROLS.get(found[1], found[1])

    if "\\" not in written:
        return written[1:-1]
    # Two escapes may be the halves of one character.
    halves = _ESCAPE.sub(unescaped, written[1:-1]).encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "surrogatepass")


def spell_string(text: str) -> str:
    def escaped(character: str) -> str:
        units = character.encode("utf-16-be").hex(" ", 2).split()
        return {"\n": r"\n", "\t": r"\t"}.get(character) or "".join(rf"\u{u}" for u in units)

    return '"' + printable(text.replace("\\", "\\\\").replace('"', '\\"'), escaped) + '"'


@lru_cache(maxsize=10_000)
def _is_plain(name: str) -> bool:
    return all(_WORD.fullmatch(word) and word not in KEYWORDS for word in name.split())


def _backticked(found: re.Match[str]) -> str:
    return f"`{found[1].replace('`', '``')}`" if found[1] else found[0]


def _syntax_error(text: str, error: UnexpectedInput) -> RulegenError:
    problem = "it ends too soon"
    if isinstance(error, UnexpectedCharacters):
        problem = f"unexpected {shown(error.char)}"
    elif isinstance(error, UnexpectedToken) and error.token:
        problem = f"unexpected {shown(error.token.strip('`'))}"
    is_foreign = _FOREIGN.search(re.sub(_STRING, "", text))
    help = "it looks like JUEL or a script, and only FEEL is read" if is_foreign else None
    return RulegenError(f"this is not FEEL: {problem}", help)


@cache
def _grammar() -> Lark:
    folder = cache_folder()
    return Lark(
        files("rulegen.grammar").joinpath("feel.lark").read_text(encoding="utf-8"),
        start=["expression", "tests"],
        parser="lalr",
        lexer="basic",
        cache=str(folder / f"feel.{sys.implementation.cache_tag}.lalr") if folder else False,
    )
