"""Answers each of the protocol's requests about one version of an open file."""

from difflib import SequenceMatcher
from functools import cached_property
from io import StringIO
from itertools import accumulate
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from lsprotocol import types as lsp

from rulegen.analysis.check.findings import Finding
from rulegen.language.cases import print_values
from rulegen.language.rewrite import edited
from rulegen.lsp.markdown import markdown
from rulegen.lsp.positions import Positions
from rulegen.service.document import Document
from rulegen.service.outline import OutlineItem
from rulegen.support.formatting import shown
from rulegen.support.spans import Edit, Span

# The standard token type that colours each kind of highlight.
_TOKEN_TYPES = {
    **{kind: kind for kind in ("keyword", "type", "number", "string", "function", "operator")},
    "name": "variable",
    "value": "enumMember",
    "label": "property",
    "comment": "comment",
    "evidence": "comment",
}
LEGEND = list(dict.fromkeys(_TOKEN_TYPES.values()))
_COMPLETION_KINDS = {
    "name": lsp.CompletionItemKind.Variable,
    "value": lsp.CompletionItemKind.EnumMember,
    "function": lsp.CompletionItemKind.Function,
    "keyword": lsp.CompletionItemKind.Keyword,
}
_SYMBOL_KINDS = {
    "input": lsp.SymbolKind.Field,
    "derived": lsp.SymbolKind.Variable,
    "decision": lsp.SymbolKind.Function,
    "rule": lsp.SymbolKind.Property,
}


class Revision:
    """Holds one version of an open file's text, which is parsed when it is first asked about."""

    def __init__(self, uri: str, version: int, text: str, encoding: str) -> None:
        self.uri, self.version, self._text, self._encoding = uri, version, text, encoding

    @cached_property
    def document(self) -> Document:
        return Document(self._text, PurePosixPath(unquote(self.uri)).name)

    @cached_property
    def _positions(self) -> Positions:
        return Positions(self._text, self._encoding)

    def changed(self, change: lsp.TextDocumentContentChangeEvent, version: int) -> "Revision":
        text = change.text
        if isinstance(change, lsp.TextDocumentContentChangePartial):
            text = edited(self._text, [Edit(self._positions.span(change.range), text)])
        return Revision(self.uri, version, text, self._encoding)

    def published(self, findings: tuple[Finding, ...]) -> lsp.PublishDiagnosticsParams:
        diagnostics = list(map(self._diagnostic, findings))
        return lsp.PublishDiagnosticsParams(self.uri, diagnostics, self.version)

    def completion(self, params: lsp.CompletionParams) -> lsp.CompletionList:
        items = []
        for at, (label, kind, detail, edit) in enumerate(
            self.document.completions(self._at(params))
        ):
            # An editor matches what has been typed, with any opening quote, against this.
            opening = self._text[edit.span.start : edit.span.end].startswith(('"', "`"))
            item = lsp.CompletionItem(
                label,
                kind=_COMPLETION_KINDS[kind],
                detail=detail or None,
                sort_text=f"{at:05}",
                filter_text=edit.text if opening else label,
                text_edit=self._positions.edit(edit),
            )
            items.append(item)
        return lsp.CompletionList(is_incomplete=False, items=items)

    def hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        if not (hover := self.document.hover(self._at(params))):
            return None
        contents = lsp.MarkupContent(lsp.MarkupKind.Markdown, markdown(hover))
        return lsp.Hover(contents, self._positions.range(hover.span))

    def definition(self, params: lsp.DefinitionParams) -> lsp.Location | None:
        span = self.document.definition(self._at(params))
        return lsp.Location(self.uri, self._positions.range(span)) if span else None

    def references(self, params: lsp.ReferenceParams) -> list[lsp.Location]:
        offset = self._at(params)
        left_out = None if params.context.include_declaration else self.document.definition(offset)
        spans = (span for span in self.document.references(offset) if span != left_out)
        return [lsp.Location(self.uri, self._positions.range(span)) for span in spans]

    def prepare_rename(self, params: lsp.PrepareRenameParams) -> lsp.Range:
        return self._positions.range(self.document.renamable(self._at(params)))

    def rename(self, params: lsp.RenameParams) -> lsp.WorkspaceEdit:
        return self._workspace_edit(self.document.rename(self._at(params), params.new_name))

    def outline(self, _: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
        return list(map(self._symbol, self.document.outline))

    def formatting(self, _: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
        """Replace only the lines that change, so that the editor keeps its cursor and marks."""
        texts = self._text, self.document.formatted or self._text
        old, new = (StringIO(text, newline="").readlines() for text in texts)
        starts = list(accumulate(map(len, old), initial=0))
        return [
            self._positions.edit(Edit(Span(starts[first], starts[last]), "".join(new[start:end])))
            for change, first, last, start, end in SequenceMatcher(None, old, new).get_opcodes()
            if change != "equal"
        ]

    def quick_fixes(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        """Offer the fixes of the diagnostics in a range, or else of those on its lines."""
        start, end = params.range.start, params.range.end
        found = [(self._diagnostic(f), f.problem.fixes) for f in self.document.diagnostics]
        near = [
            (d, f)
            for d, f in found
            if d.range.start.line <= end.line and start.line <= d.range.end.line
        ]
        within = [(d, f) for d, f in near if d.range.start <= end and start <= d.range.end]
        return [self._quick_fix(d, fix) for d, fixes in within or near for fix in fixes]

    def semantic_tokens(self, _: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
        """Give five numbers for each token, with its place relative to the token before."""
        numbers = {kind: LEGEND.index(type) for kind, type in _TOKEN_TYPES.items()}
        data: list[int] = []
        last_line = last_column = 0
        for span, kind in self.document.highlights:
            for line, column, length in self._positions.pieces(span):
                step = column - last_column if line == last_line else column
                data += (line - last_line, step, length, numbers[kind], 0)
                last_line, last_column = line, column
        return lsp.SemanticTokens(data)

    def _at(self, params: Any) -> int:
        return self._positions.offset(params.position)

    def _diagnostic(self, finding: Finding) -> lsp.Diagnostic:
        lines = [finding.problem.message]
        if finding.example is not None:
            lines.append(f"example: {print_values(finding.example)}")
        if finding.problem.help:
            lines.append(f"help: {finding.problem.help}")
        severity = lsp.DiagnosticSeverity.Error
        if finding.kind != "error":  # the file loads
            is_hint = finding.severity == "hint"
            severity = (
                lsp.DiagnosticSeverity.Information if is_hint else lsp.DiagnosticSeverity.Warning
            )
        range, message = self._positions.range(finding.span), "\n".join(lines)
        return lsp.Diagnostic(range, message, severity, code=finding.kind, source="rulegen")

    def _quick_fix(self, diagnostic: lsp.Diagnostic, fix: Edit) -> lsp.CodeAction:
        old, new = self._text[fix.span.start : fix.span.end].strip(), fix.text.strip()
        title = f"Change {shown(old)} to {shown(new)}"
        if not (old and new):
            title = f"Remove {shown(old)}" if old else f"Add {shown(new)}"
        edit = self._workspace_edit([fix])
        return lsp.CodeAction(title, lsp.CodeActionKind.QuickFix, [diagnostic], edit=edit)

    def _workspace_edit(self, edits: list[Edit]) -> lsp.WorkspaceEdit:
        return lsp.WorkspaceEdit(changes={self.uri: list(map(self._positions.edit, edits))})

    def _symbol(self, item: OutlineItem) -> lsp.DocumentSymbol:
        return lsp.DocumentSymbol(
            item.name,
            _SYMBOL_KINDS[item.kind],
            self._positions.range(item.span),
            self._positions.range(item.name_span),
            detail=item.detail,
            children=list(map(self._symbol, item.children)),
        )
