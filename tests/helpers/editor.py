"""An editor that talks to a real `rulegen lsp` through the client of pygls."""

import asyncio
import re
import sys
from collections import Counter

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Editor:
    """Holds one open text. It counts positions by itself, with nothing from the server's code."""

    def __init__(self, encoding=None, python_options=(), **process_options):
        self._loop = asyncio.new_event_loop()
        self.client = LanguageClient("editor", "1")
        self._published, self.heard = asyncio.Queue(), Counter()
        self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self._hear(params)
        )
        command = sys.executable, *python_options, "-m", "rulegen", "lsp", "--stdio"
        self.wait(self.client.start_io(*command, **process_options))
        capabilities = lsp.ClientCapabilities(
            general=lsp.GeneralClientCapabilities(position_encodings=encoding and [encoding]),
            text_document=lsp.TextDocumentClientCapabilities(
                rename=lsp.RenameClientCapabilities(prepare_support=True)
            ),
        )
        answer = self.wait(self.client.initialize_async(lsp.InitializeParams(capabilities)))
        self.capabilities = answer.capabilities
        self._codec, self._unit = CODECS[encoding or "utf-16"]
        self.uri, self.text, self.version = None, "", 0

    @property
    def process(self):
        return self.client._server

    def wait(self, awaitable):
        return self._loop.run_until_complete(asyncio.wait_for(awaitable, 100))

    def open(self, text, uri="untitled:Untitled-1"):
        self.uri, self.text, self.version = uri, text, self.version + 1
        item = lsp.TextDocumentItem(uri, "rulegen", self.version, text)
        self._notify(lsp.TEXT_DOCUMENT_DID_OPEN, lsp.DidOpenTextDocumentParams(item))

    def type(self, old, new):
        """Replace the last `old` in the text, and send only that change."""
        start = self.text.rindex(old)
        where = lsp.Range(self.position(start), self.position(start + len(old)))
        self.text, self.version = self.edited([lsp.TextEdit(where, new)]), self.version + 1
        document = lsp.VersionedTextDocumentIdentifier(version=self.version, uri=self.uri)
        change = lsp.TextDocumentContentChangePartial(where, new)
        params = lsp.DidChangeTextDocumentParams(document, [change])
        self._notify(lsp.TEXT_DOCUMENT_DID_CHANGE, params)

    def close(self):
        document = lsp.TextDocumentIdentifier(self.uri)
        self._notify(lsp.TEXT_DOCUMENT_DID_CLOSE, lsp.DidCloseTextDocumentParams(document))

    def published(self):
        return self.wait(self._published.get())

    def diagnostics(self):
        """Wait for the next diagnostics of the present version."""
        while (published := self.published()).version != self.version or published.uri != self.uri:
            pass
        return published.diagnostics

    def ask(self, method, after=None, **more):
        """Send a request, with the cursor at the end of the last `after` in the text."""
        if after is not None:
            more["position"] = self.position(self.text.rindex(after) + len(after))
        method = f"textDocument/{method}"
        document = lsp.TextDocumentIdentifier(self.uri)
        params = lsp.METHOD_TO_TYPES[method][2](text_document=document, **more)

        async def request():
            return await self.client.protocol.send_request_async(method, params)

        return self.wait(request())

    def quit(self):
        """End the session as an editor does, and give the server's exit status."""
        self.wait(self.client.shutdown_async(None))
        self._notify(lsp.EXIT, None)
        return self.ended()

    def ended(self):
        self.wait(self.client.stop())
        self.stderr = self.wait(self.process.stderr.read()).decode()
        self._loop.close()
        return self.process.returncode

    def position(self, offset):
        lines = re.split(r"\r\n|\r|\n", self.text[:offset])
        return lsp.Position(len(lines) - 1, len(lines[-1].encode(self._codec)) // self._unit)

    def offset(self, position):
        starts = [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", self.text))]
        start = starts[position.line]
        before = self.text[start:].encode(self._codec)[: position.character * self._unit]
        return start + len(before.decode(self._codec))

    def at(self, range):
        return self.text[self.offset(range.start) : self.offset(range.end)]

    def edited(self, edits):
        text = self.text
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            start, end = self.offset(edit.range.start), self.offset(edit.range.end)
            text = text[:start] + edit.new_text + text[end:]
        return text

    def _hear(self, published):
        self.heard[published.uri] += 1
        self._published.put_nowait(published)

    def _notify(self, method, params):
        async def send():
            self.client.protocol.notify(method, params)

        self.wait(send())
