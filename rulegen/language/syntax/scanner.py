"""Matches the grammar's terminals as lark's own lexer would, without counting lines and columns.

Doing so in one pass of one pattern is several times as quick.
"""

import re
from functools import cache

from lark import Lark, Token
from lark.lexer import PatternStr, TerminalDef


class _LightToken(Token):
    """Is a token that stores only its type and its offsets, and compares as its text does."""

    __slots__ = ()
    __new__, __eq__, __hash__ = str.__new__, str.__eq__, str.__hash__  # type: ignore[assignment]
    value = property(str)
    line = column = end_line = end_column = None


class Scanner:
    """Splits text into the terminals of a grammar, one of which must match any character."""

    def __init__(self, grammar: Lark, word: str) -> None:
        """Take a fixed text that the terminal `word` matches too as a keyword."""
        terminals = sorted(grammar.terminals, key=_precedence)
        ignored = [each for each in terminals if each.name in grammar.lexer_conf.ignore]
        is_word = re.compile(grammar.get_terminal(word).pattern.to_regexp()).fullmatch
        fixed = (each for each in terminals if isinstance(each.pattern, PatternStr))
        keywords = [each for each in fixed if is_word(each.pattern.value)]
        others = [each for each in terminals if each not in (*ignored, *keywords)]
        gap = "|".join(each.pattern.to_regexp() for each in ignored)
        self._pattern = re.compile(rf"(?:{gap})*+(?:{_alternatives(others)}|\Z)")
        self._types = {group: name for name, group in self._pattern.groupindex.items()}
        self._word = self._pattern.groupindex[word]
        self._keywords = re.compile(f"{_alternatives(keywords)}|(?P<{word}>.*)")

    def scan(self, text: str) -> list[Token]:
        tokens: list[Token] = []
        types, word = self._types, self._word
        type_of_word = cache(lambda written: self._keywords.fullmatch(written).lastgroup)  # type: ignore[union-attr]
        for found in self._pattern.finditer(text):
            if group := found.lastindex:
                written = found[group]
                token = _LightToken(written)
                token.type = type_of_word(written) if group == word else types[group]
                token.start_pos, token.end_pos = found.span(group)
                tokens.append(token)
        return tokens


def _precedence(terminal: TerminalDef) -> tuple[int, int, int, str]:
    """Rank a terminal in the order that lark documents for its lexer."""
    pattern = terminal.pattern
    return -terminal.priority, -pattern.max_width, -len(pattern.value), terminal.name


def _alternatives(terminals: list[TerminalDef]) -> str:
    return "|".join(f"(?P<{each.name}>{each.pattern.to_regexp()})" for each in terminals)
