"""Builds a rule book from the cells of decision tables, by writing a rule file and parsing it.

So every format gets the language's own checks, and each error is traced back to its cell.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from rulegen.language.parser import parse
from rulegen.language.source import LINE_BREAK
from rulegen.model.book import RuleBook
from rulegen.model.statements import Comments, Policy
from rulegen.support.errors import Problem, RulegenError

_NO_COMMENTS = Comments()


class PlacedText(NamedTuple):
    """Holds some text of the rule language, and names the place that it was translated from."""

    text: str
    place: str


class DraftRow(NamedTuple):
    """Holds a row of a decision table in the rule language.

    Its `tests` are joined by `and`, so one that has an `or` needs brackets. A row with no tests is
    always true, unless it `is_else`.
    """

    tests: Sequence[PlacedText]
    outcomes: Sequence[PlacedText]
    label: PlacedText | None = None
    evidence: PlacedText | None = None  # without its square brackets
    comments: Comments = _NO_COMMENTS
    is_else: bool = False


class Draft:
    """Collects a rule file's statements in order, and remembers where each part came from."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._pieces: list[str | PlacedText] = []

    def add(self, *parts: str | PlacedText, comments: Comments = _NO_COMMENTS) -> None:
        """Add a statement, given as parts that are joined with nothing between them."""
        self._pieces += (f"{line}\n" for line in comments.above)
        self._pieces += (*parts, f" {comments.beside}\n" if comments.beside else "\n")

    def add_table(
        self,
        outputs: Sequence[PlacedText],
        rows: Iterable[DraftRow],
        policy: Policy = "first",
        comments: Comments = _NO_COMMENTS,
    ) -> None:
        """Add a decision. Each of its `outputs` is written `NAME: TYPE`."""
        word = "" if policy == "first" else f"{policy} "
        self.add(f"decide {word}", *_joined(outputs, " and "), comments=comments)
        rows = sorted(rows, key=lambda row: row.is_else)
        has_always = policy in ("sum", "min", "max") and not any(row.is_else for row in rows)
        for row in rows:
            parts: list[str | PlacedText] = [row.label, ": "] if row.label else []
            if row.is_else:
                parts = [row.outcomes[0]._replace(text="else ")]
            elif row.tests:
                parts += ["if ", *_joined(row.tests, " and "), " then "]
            else:
                parts.append("always " if has_always else "if true then ")
            parts += _joined(row.outcomes, ", ")
            parts += [row.evidence._replace(text=f" [{row.evidence.text}]")] if row.evidence else []
            self.add(*parts, comments=row.comments)

    def book(self) -> RuleBook:
        """Parse and check the statements. Each problem names the place that its text came from."""
        texts = [piece if isinstance(piece, str) else piece.text for piece in self._pieces]
        try:
            book = parse("".join(texts), self._source)
        except RulegenError as error:
            raise RulegenError.of(self._traced(error.problems, texts)) from None
        return replace(book, doubts=self._traced(book.doubts, texts)) if book.doubts else book

    def _traced(self, problems: Iterable[Problem], texts: list[str]) -> tuple[Problem, ...]:
        """Give each problem the place of the last placed text that starts at or before it."""
        lines = [0, *accumulate(len(line) + 1 for line in "".join(texts).split("\n"))]
        starts = zip(accumulate(map(len, texts), initial=0), self._pieces, strict=False)
        placed = [(start, piece) for start, piece in starts if isinstance(piece, PlacedText)]

        def traced(problem: Problem) -> Problem:
            if not problem.excerpt or not placed:
                return problem
            line = lines[problem.excerpt.line - 1]
            at = bisect_right(placed, line + problem.excerpt.start, key=lambda pair: pair[0]) - 1
            if at + 1 < len(placed) and (at < 0 or _end(*placed[at]) < line):
                at += 1  # it is in the keyword that opens the statement
            return Problem(problem.message, problem.help, placed[at][1].place)

        return tuple(dict.fromkeys(map(traced, problems)))


def as_comments(text: str) -> tuple[str, ...]:
    """Turn free text into comments, one for each line. An empty line stays empty."""
    lines = (line.strip() for line in LINE_BREAK.split(text)) if text else ()
    return tuple(f"# {line}" if line and line[0] != "#" else line for line in lines)


def _end(start: int, piece: PlacedText) -> int:
    return start + len(piece.text)


def _joined(pieces: Sequence[PlacedText], separator: str) -> list[str | PlacedText]:
    parts: list[str | PlacedText] = []
    for piece in pieces:
        parts += (separator, piece)
    return parts[1:]
