"""Keeps the open files, sends their diagnostics, and routes each request to its answer."""

import asyncio
import logging
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from typing import Any, NoReturn

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from rulegen.lsp.revision import LEGEND, Revision
from rulegen.service.background import BackgroundCheck, LatestOnly
from rulegen.support.errors import RulegenError

_Answer = Callable[[Revision, Any], object]

# The answer to each request, and the options that the server announces for it.
_REQUESTS: dict[str, tuple[_Answer, object]] = {
    lsp.TEXT_DOCUMENT_COMPLETION: (Revision.completion, lsp.CompletionOptions(['"', "`", "."])),
    lsp.TEXT_DOCUMENT_HOVER: (Revision.hover, None),
    lsp.TEXT_DOCUMENT_DEFINITION: (Revision.definition, None),
    lsp.TEXT_DOCUMENT_REFERENCES: (Revision.references, None),
    lsp.TEXT_DOCUMENT_PREPARE_RENAME: (Revision.prepare_rename, None),
    lsp.TEXT_DOCUMENT_RENAME: (Revision.rename, None),
    lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL: (Revision.outline, None),
    lsp.TEXT_DOCUMENT_FORMATTING: (Revision.formatting, None),
    lsp.TEXT_DOCUMENT_CODE_ACTION: (
        Revision.quick_fixes,
        lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]),
    ),
    lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL: (
        Revision.semantic_tokens,
        lsp.SemanticTokensLegend(LEGEND, []),
    ),
}


@dataclass
class _OpenFile:
    revision: Revision
    parsing: LatestOnly = field(default_factory=LatestOnly)
    checking: BackgroundCheck = field(default_factory=BackgroundCheck)
    diagnosing: asyncio.Task[None] | None = None


class _WithoutDocuments(LanguageServerProtocol):
    """Turns off the copies of the text that pygls keeps, since it counts lines differently."""

    lsp_text_document__did_open: Any = None
    lsp_text_document__did_change: Any = None
    lsp_text_document__did_close: Any = None


class RulegenServer(LanguageServer):
    """Serves the texts that an editor sends. It never looks at a file itself."""

    def __init__(self) -> None:
        super().__init__("rulegen", version("rulegen"), protocol_cls=_WithoutDocuments)
        self._files: dict[str, _OpenFile] = {}
        # Requests wait here in turn, where the editor can still cancel those that are out of date.
        self._answering = ThreadPoolExecutor(1)
        self._is_asked_to_end = False
        for method, (answer, options) in _REQUESTS.items():
            self.feature(method, options)(self._handler(answer))
        # pygls marks each handler with attributes, which a bound method cannot take.
        self.feature(lsp.TEXT_DOCUMENT_DID_OPEN)(partial(self._open))
        self.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)(partial(self._change))
        self.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(partial(self._close))
        self.feature(lsp.SHUTDOWN)(partial(self._prepare_to_end))

    def shutdown(self) -> NoReturn:
        """End the process. Python would wait for the thread that reads input, even on a signal."""
        os._exit(0 if self._is_asked_to_end else 1)

    def _prepare_to_end(self, _: None) -> None:
        self._is_asked_to_end = True

    def _open(self, params: lsp.DidOpenTextDocumentParams) -> None:
        item, encoding = params.text_document, self.workspace.position_encoding or "utf-16"
        self._forget(item.uri)
        self._files[item.uri] = _OpenFile(Revision(item.uri, item.version, item.text, encoding))
        self._diagnose_soon(self._files[item.uri])

    def _change(self, params: lsp.DidChangeTextDocumentParams) -> None:
        if file := self._files.get(params.text_document.uri):
            for change in params.content_changes:
                file.revision = file.revision.changed(change, params.text_document.version)
            self._diagnose_soon(file)

    def _close(self, params: lsp.DidCloseTextDocumentParams) -> None:
        uri = params.text_document.uri
        self._forget(uri)
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))

    def _forget(self, uri: str) -> None:
        if (file := self._files.pop(uri, None)) and file.diagnosing:
            file.diagnosing.cancel()

    def _diagnose_soon(self, file: _OpenFile) -> None:
        if file.diagnosing:
            file.diagnosing.cancel()
        file.diagnosing = asyncio.create_task(self._diagnose(file))

    async def _diagnose(self, file: _OpenFile) -> None:
        """Send the quick diagnostics, and then the solver's."""
        revision = file.revision
        document = await file.parsing.run(lambda: revision.document)
        self.text_document_publish_diagnostics(revision.published(document.diagnostics))
        if document.is_whole:
            findings = await file.checking.findings(document)
            self.text_document_publish_diagnostics(revision.published(findings))

    def _handler(self, answer: _Answer) -> Callable[[Any], object]:
        async def handle(params: Any) -> object:
            if not (file := self._files.get(params.text_document.uri)):
                return None
            try:
                return await asyncio.wrap_future(
                    self._answering.submit(answer, file.revision, params)
                )
            except RulegenError as error:
                raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed) from None

        return handle


def serve() -> None:
    """Talk to an editor on standard input and output, until it ends the session."""
    logging.getLogger("pygls").setLevel(logging.CRITICAL)  # the editor is told of each error
    protocol = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing else can write into the protocol
    RulegenServer().start_io(sys.stdin.buffer, protocol)
