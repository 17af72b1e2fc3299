"""Writes new evidence into a rule file's text, and changes no other character."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from rulegen.language.measured import print_details, print_measured
from rulegen.language.parser import parse
from rulegen.language.printer import evidence_words, print_evidence
from rulegen.language.source import LINE_BREAK, span_of
from rulegen.language.spelling import quote
from rulegen.language.syntax.lexer import tokenize
from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision, Written
from rulegen.support.spans import Edit, Span

_REST_OF_LINE = re.compile(r"[^\S\r\n]*(#[^\r\n]*)?(?=[\r\n]|\Z)")
_INDENT = re.compile(r"[ \t]*")


def with_evidence_of(counted: RuleBook, text: str) -> str:
    """Return `text` with the evidence and `measured` lines of `counted`, which has its rules."""
    book = parse(text)
    pairs = zip(book.decisions, counted.decisions, strict=True)
    edits = [edit for old, new in pairs for edit in _edits(old, new, text)]
    if book.version and counted.version:
        edits[:0] = _replace_tokens(text, _span(book.version), [None, str(counted.version.number)])
    return edited(text, edits)


def edited(text: str, edits: Iterable[tuple[Span, str]]) -> str:
    """Put new words in the place of each span. The spans do not overlap."""
    pieces, done = [], 0
    for span, words in sorted(edits, key=lambda edit: edit[0]):
        pieces += [text[done : span.start], words]
        done = span.end
    return "".join([*pieces, text[done:]])


def _edits(old: Decision, new: Decision, text: str) -> Iterator[Edit]:
    for was, now in zip(old.rules, new.rules, strict=True):
        if now.evidence is None or now.evidence == was.evidence:
            continue
        if was.evidence_span:
            counts = (None if word == "of" else word for word in evidence_words(now.evidence))
            yield from _replace_tokens(text, was.evidence_span, [None, *counts])
        else:
            yield Edit(Span(_span(was).end, _span(was).end), f"  {print_evidence(now.evidence)}")
    if new.measured is None or new.measured == old.measured:
        return
    if old.measured:
        words = [None, quote(new.measured.source), new.measured.fingerprint]
        yield from _replace_tokens(text, _span(old.measured), words)
        if (details := print_details(new.measured)) != print_details(old.measured):
            yield _replace_details(text, _span(old.measured), details)
    else:
        last = _span(old.rules[-1] if old.rules else old)
        yield line_after(text, last, print_measured(new.measured))


def _replace_tokens(text: str, span: Span, words: Sequence[str | None]) -> Iterator[Edit]:
    """Replace tokens one by one, since comments and line breaks may stand between them."""
    for token, word in zip(tokenize(text[span.start : span.end]), words, strict=False):
        if word is not None:
            yield Edit(span_of(token).shifted(span.start), word)


def _replace_details(text: str, line: Span, details: str) -> Edit:
    """Replace all that follows the fingerprint, but keep the comments that stand among it."""
    written = text[line.start : line.end]
    spans = [span_of(token) for token in tokenize(written)[2:]]
    gaps = (written[left.end : right.start] for left, right in pairwise(spans))
    comments = "".join(gap for gap in gaps if "#" in gap)
    return Edit(Span(line.start + spans[0].end, line.end), comments + details)


def line_after(text: str, last: Span, line: str) -> Edit:
    """Insert a line below the `last` statement and its comment, with the same indentation."""
    line_start = max(text.rfind(mark, 0, last.start) for mark in "\r\n") + 1
    indent = _INDENT.match(text, line_start)
    line_break = LINE_BREAK.search(text, last.end) or LINE_BREAK.search(text)
    rest = _REST_OF_LINE.match(text, last.end)
    at = rest.end() if rest else last.end
    lead = (line_break[0] if line_break else "\n") + (indent[0] if indent else "")
    return Edit(Span(at, at), lead + line + ("" if rest else " "))


def _span(written: Written) -> Span:
    assert written.span is not None  # Every parsed statement has a span.
    return written.span
