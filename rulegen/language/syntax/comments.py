"""Takes comments from the gaps between tokens, and puts them back when printing."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, pairwise

from lark import Token

from rulegen.language.source import LINE_BREAK, span_of
from rulegen.language.syntax.lexer import tokenize
from rulegen.model.statements import Comments
from rulegen.support.spans import Span

_BRACKETS = ("LPAR", "RPAR")


class CommentMap:
    """Holds a file's header and footer, and the comments of each statement by its span."""

    def __init__(self, text: str, tokens: list[Token], spans: list[Span]) -> None:
        self._text = text
        self._tokens = tokens
        # A gap's first line ends the statement before it, and its last line indents the next.
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        gaps[0] = "\n" + gaps[0]
        gaps[-1] += "\n"
        lines = [[line.strip() for line in LINE_BREAK.split(gap)] for gap in gaps]
        above = [_one_blank_at_most(gap[1:-1]) for gap in lines]
        self.footer = tuple(_rstripped(above.pop()))
        self.header: tuple[str, ...] = ()
        if above:
            cut = max((at + 1 for at, line in enumerate(above[0]) if not line), default=0)
            self.header = tuple(_rstripped(_rstripped(above[0][:cut])[::-1])[::-1])
            above[0] = above[0][cut:]
        self._comments = {
            span: Comments(tuple(over), tuple(self._inside(span)), after[0] or None)
            for span, over, after in zip(spans, above, lines[1:], strict=True)
        }

    def __getitem__(self, span: Span) -> Comments:
        return self._comments[span]

    def _inside(self, span: Span) -> Iterator[tuple[int, str]]:
        if "#" not in self._text[span.start : span.end]:
            return
        first, last = (bisect_left(self._tokens, at, key=lambda t: span_of(t).start) for at in span)
        passed = 0
        for token, following in pairwise(self._tokens[first:last]):
            passed += token.type not in _BRACKETS
            for line in LINE_BREAK.split(self._text[token.end_pos : following.start_pos]):
                if line.strip():
                    yield passed, line.strip()


def with_comments(printed: str, comments: Comments, indent: str) -> str:
    """Put a statement's inner and trailing comments back into its printed text."""
    ends = _comment_offsets(printed) if comments.inside else []
    margin = f"\n{indent}    " if "\n  " in printed else f"\n{indent}  "
    places = groupby(reversed(comments.inside), key=lambda c: ends[min(c[0], len(ends)) - 1])
    for end, group in places:
        rest = printed[end:]
        if rest and not rest.startswith("\n"):
            rest = margin + rest.lstrip(" ")
        # Below a statement's last line, a comment would be read as belonging to the next.
        between = margin if rest else "  "
        printed = f"{printed[:end]}  {between.join([text for _, text in group][::-1])}{rest}"
    return f"{printed}  {comments.beside}" if comments.beside else printed


def _comment_offsets(printed: str) -> list[int]:
    """Return where a comment goes after each token, which is past any brackets that close there."""
    ends: list[int] = []
    for token in tokenize(printed):
        if token.type not in _BRACKETS:
            ends.append(span_of(token).end)
        elif token.type == "RPAR":
            ends[-1] = span_of(token).end
    return ends


def _one_blank_at_most(lines: list[str]) -> list[str]:
    return [line for at, line in enumerate(lines) if line or at == 0 or lines[at - 1]]


def _rstripped(lines: list[str]) -> list[str]:
    return lines[:-1] if lines and not lines[-1] else lines
