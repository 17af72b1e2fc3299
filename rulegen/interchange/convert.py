"""Converts rules from one format to another, choosing each by its file's ending."""

import os
from importlib import import_module
from pathlib import Path

from rulegen.interchange.options import ConvertOptions
from rulegen.language.parser import book_of, with_doubts_noted
from rulegen.language.printer import print_book
from rulegen.model.book import RuleBook, RuleFile
from rulegen.support.errors import RulegenError
from rulegen.support.files import PathLike, emit, guard_output, reason, replacing
from rulegen.support.formatting import listing

_RULES = ".rules"
# Each folder has `read.read_book(path)` and `write.write_book(book)`, which load only when used.
_FOLDERS = {".xlsx": "workbook", ".dmn": "dmn"}


def convert(options: ConvertOptions) -> RuleBook:
    """Read the rules, and write them if there is an output."""
    file, output = options.file, options.output
    if output is None or str(output) == "-":
        book = _read(file)
        emit(print_book(book), output)
        return book
    ending = _ending(output)
    book = _read(file)
    content = content_of(book, ending)
    guard_output(
        output, book.source, force=options.force, is_own=lambda old: old.read_bytes() == content
    )
    with replacing(output) as stream:
        stream.write(content)
    return book


def _read(file: RuleFile | PathLike) -> RuleBook:
    if not isinstance(file, str | os.PathLike) or (ending := _ending(file)) == _RULES:
        return book_of(file)
    reader = import_module(f"rulegen.interchange.{_FOLDERS[ending]}.read")
    try:
        return with_doubts_noted(reader.read_book(Path(file)))
    except OSError as error:
        raise RulegenError(f"cannot read `{file}`: {reason(error)}") from None


def content_of(book: RuleBook, ending: str) -> bytes:
    """Give the bytes of the rules as a file with this ending."""
    if ending == _RULES:
        return print_book(book).encode()
    content: bytes = import_module(f"rulegen.interchange.{_FOLDERS[ending]}.write").write_book(book)
    return content


def _ending(path: PathLike) -> str:
    ending = Path(path).suffix.lower()
    if ending != _RULES and ending not in _FOLDERS:
        help = f"the endings are {listing([_RULES, *_FOLDERS])}; save any other spreadsheet as xlsx"
        raise RulegenError(f"cannot tell the format of `{path}` from its ending", help)
    return ending
