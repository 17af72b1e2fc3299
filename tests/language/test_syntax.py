"""The scanner and the parser's loop give what lark's own give for the same grammar."""

import random

import pytest
from lark import Token
from lark.exceptions import UnexpectedToken

from rulegen.language.syntax.lalr import LalrParser
from rulegen.language.syntax.lexer import grammar, tokenize
from rulegen.language.syntax.scanner import Scanner

ODD = ["ınput", "test\x85", "1.5x", "1e5", "# c", "\n", "`a b`", '"', "==", ",", ")", "é", "not"]


@pytest.fixture
def texts(examples):
    files = [path.read_text(encoding="utf-8") for path in sorted(examples.glob("*.rules"))]
    rng, lines = random.Random(0), [line for text in files for line in text.splitlines() if line]
    damaged = []
    for _ in range(300):
        words = rng.choice(lines).split(" ")
        words.insert(rng.randrange(len(words) + 1), rng.choice(ODD))
        damaged.append(" ".join(words))
    return files + damaged


def test_the_scanner_gives_the_tokens_of_larks_lexer(texts):
    def described(tokens):
        return [(token.type, str(token), token.start_pos, token.end_pos) for token in tokens]

    scanner = Scanner(grammar(), "WORD")
    for text in texts:
        assert described(scanner.scan(text)) == described(grammar().lex(text))


def test_the_loop_gives_the_trees_and_errors_of_larks_parser(texts):
    def by_lark(tokens):
        parser = grammar().parse_interactive(start="start")
        for token in tokens:
            parser.feed_token(Token(token.type, str(token)))
        return parser.feed_eof()

    def outcome(parse, tokens):
        try:
            return parse(tokens)
        except UnexpectedToken as error:
            return error.token.type, error.expected

    ours = LalrParser(grammar(), "start").parse
    for tokens in map(tokenize, texts):
        assert outcome(ours, tokens) == outcome(by_lark, tokens)
