"""Defines the one kind of error that bad input raises, and how it is shown."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from rulegen.support.formatting import one_line, shown
from rulegen.support.spans import Edit, Span

_EXCERPT_MARGIN = 60


class Excerpt(NamedTuple):
    """Holds a line of source, and the part of it to underline."""

    line: int
    text: str
    start: int
    end: int

    @property
    def underlined(self) -> str:
        return self.text[self.start : self.end]

    def __str__(self) -> str:
        from rich.cells import cell_len

        line = one_line(self.text)
        before = line[: self.start][-_EXCERPT_MARGIN:]
        marked = line[self.start : self.end][: 2 * _EXCERPT_MARGIN]
        shown = before + marked + line[self.start + len(marked) :][:_EXCERPT_MARGIN]
        gutter = " " * len(str(self.line))
        carets = " " * cell_len(before) + "^" * max(cell_len(marked), 1)
        return f"  {self.line} | {shown}\n  {gutter} | {carets}"


class Problem(NamedTuple):
    """Says of one thing that is wrong what it is, where, and what to do about it.

    One in a rule file's text has a `span`, and each of its `fixes` is an edit that may mend it.
    """

    message: str
    help: str | None = None
    place: str | None = None
    excerpt: Excerpt | None = None
    span: Span | None = None
    fixes: tuple[Edit, ...] = ()

    def render(self, severity: str = "error") -> str:
        lines = [f"{severity}: {self.message}"]
        if self.place:
            lines.append(f"  --> {self.place}")
        if self.excerpt:
            lines.append(str(self.excerpt))
        if self.help:
            lines.append(f"  help: {self.help}")
        return "\n".join(lines)


class RulegenError(ValueError):
    """Reports bad input or usage. `problems` holds everything that was found wrong."""

    def __init__(self, message: str, help: str | None = None, place: str | None = None) -> None:
        super().__init__(message)
        self.problems: tuple[Problem, ...] = (Problem(message, help, place),)

    @classmethod
    def of(cls, problems: Iterable[Problem]) -> Self:
        found = tuple(problems)
        error = cls(found[0].message)
        error.problems = found
        return error

    def __str__(self) -> str:
        return "\n\n".join(problem.render() for problem in self.problems).removeprefix("error: ")


def require_unicode(text: str, what: str) -> None:
    """Refuse a lone surrogate, which is how Python holds a byte that it could not decode."""
    try:
        text.encode()
    except UnicodeEncodeError:
        help = "it has bytes of another encoding; give it as UTF-8"
        raise RulegenError(f"{what} is not valid Unicode: {shown(text)}", help) from None


def nearest(word: str, choices: Iterable[str], likeness: float = 0.6) -> str | None:
    """Find the choice that `word` is most likely a misspelling of."""
    from difflib import get_close_matches

    spelled = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower(), spelled, n=1, cutoff=likeness)
    return spelled[matches[0]] if matches else None
