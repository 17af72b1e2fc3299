"""Answers every question that an editor asks about one version of a rule file's text."""

from functools import cached_property

from rulegen.analysis.check.findings import Finding
from rulegen.model.book import UNSAVED, RuleBook
from rulegen.service.highlights import Highlight, highlights
from rulegen.service.index import Index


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
    def highlights(self) -> list[Highlight]:
        return highlights(self._index)
