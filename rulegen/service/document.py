"""Answers every question that an editor asks about one version of a rule file's text."""

from functools import cached_property

from rulegen.analysis.check.findings import Finding
from rulegen.language.formatter import format_text
from rulegen.model.book import UNSAVED, RuleBook
from rulegen.model.statements import TestCase
from rulegen.service.completion import Completion, completions
from rulegen.service.highlights import Highlight, highlights
from rulegen.service.hover import Hover, hover
from rulegen.service.index import Index
from rulegen.service.outline import OutlineItem, outline
from rulegen.service.rename import renamable, rename
from rulegen.support.spans import Edit, Span


class Document:
    """Holds one version of a text, which may be broken. Places are offsets into that text."""

    def __init__(self, text: str, name: str = UNSAVED) -> None:
        self.text = text
        self.name = name
        self._index = Index(text, name)

    @property
    def book(self) -> RuleBook:
        """Give all that could be understood. It lacks what has an error, and what uses that."""
        return self._index.book

    @property
    def is_whole(self) -> bool:
        """Tell whether the text loads, so that the book lacks nothing."""
        return not self._index.source.errors

    @cached_property
    def diagnostics(self) -> tuple[Finding, ...]:
        """List the errors and the doubtful numbers, which take no solver to find."""
        source = self._index.source
        errors = (Finding("error", problem) for problem in source.errors)
        return (*errors, *(Finding("doubtful number", problem) for problem in source.doubts))

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """List all that `check` reports. For a whole text, this runs the solver."""
        if not self.is_whole:
            return self.diagnostics
        from rulegen.analysis.check.check import check

        return check(self.book, self._index.source).findings

    @cached_property
    def failed_tests(self) -> tuple[Finding, ...]:
        """List the `test` lines of a whole text that fail, which may take the solver."""
        if not (self.is_whole and self.book.tests):
            return ()
        from rulegen.analysis.testing import run_tests

        findings = []
        for failure, problem, _ in run_tests(self.book, self._index.source).failures:
            is_found = failure.cases and not isinstance(failure.test, TestCase)
            example = failure.cases[-1] if is_found else None
            findings.append(Finding("failed test", problem, example=example))
        return tuple(findings)

    @cached_property
    def highlights(self) -> list[Highlight]:
        return highlights(self._index)

    @cached_property
    def outline(self) -> list[OutlineItem]:
        return outline(self._index)

    @cached_property
    def formatted(self) -> str | None:
        """Give the text as `fmt` would write it, or None if it has errors."""
        return format_text(self.book, self.text)[1] if self.is_whole else None

    def completions(self, offset: int) -> list[Completion]:
        """List what can be typed at an offset, likeliest first. The editor filters the list."""
        return completions(self._index, offset)

    def hover(self, offset: int) -> Hover | None:
        return hover(self._index, offset)

    def definition(self, offset: int) -> Span | None:
        """Find where the name, value or label at an offset is declared."""
        reference = self._index.reference_at(offset)
        declaration = reference and self._index.declarations.get(reference.symbol)
        return declaration.span if declaration else None

    def references(self, offset: int) -> list[Span]:
        """List each place that declares or uses the symbol at an offset."""
        reference = self._index.reference_at(offset)
        return [r.span for r in self._index.references_to(reference.symbol)] if reference else []

    def renamable(self, offset: int) -> Span:
        """Give the span that `rename` would start from, or raise an error that says why not."""
        return renamable(self._index, offset).span

    def rename(self, offset: int, typed: str) -> list[Edit]:
        """Give the edits that rename a name, value or label, or raise the reason to refuse."""
        return rename(self._index, offset, typed)
