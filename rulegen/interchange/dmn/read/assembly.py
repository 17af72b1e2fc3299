"""Puts translated statements in order, and has the language check them as a rule file."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from rulegen.interchange.dmn.read.lists import with_lists
from rulegen.interchange.dmn.read.statements import TranslatedStatements
from rulegen.interchange.draft import Draft, PlacedText, as_comments
from rulegen.language.measured import print_measured
from rulegen.language.printer import print_rule, print_statement
from rulegen.language.syntax.comments import with_comments
from rulegen.model.book import RuleBook
from rulegen.model.edit import insert
from rulegen.model.statements import Decision, Definition, Fitted, Input, Written, defines
from rulegen.support.errors import RulegenError


def assemble(
    statements: TranslatedStatements, original: RuleBook, source: str
) -> tuple[RuleBook, int]:
    """Make the book, with the comments and tests of the `original` that it was exported from.

    Also give the number of those tests that no longer fit, and so have become comments.
    """
    positions = {str(name): at for at, name in enumerate(original.attributes)}

    def position(definition: Definition) -> tuple[bool, int]:
        at = positions.get(str(defines(definition)[0]), len(positions))
        return not isinstance(definition, Input), at

    definitions = sorted(
        with_lists(statements.definitions.values(), statements.lists), key=position
    )
    book = insert(replace(original, statements=(*definitions, *original.tests)))
    try:
        return _drafted(book, statements, source, ()).book(), 0
    except RulegenError as error:
        broken = {problem.place or "" for problem in error.problems}
        if not broken <= {_test_place(source, at) for at in range(len(book.tests))}:
            raise
    return _drafted(book, statements, source, broken).book(), len(broken)


def _drafted(
    book: RuleBook, statements: TranslatedStatements, source: str, broken: Collection[str]
) -> Draft:
    draft = Draft(source)

    def add(written: Written, text: str, place: str) -> None:
        comments = written.comments
        text = with_comments(text, comments._replace(beside=None), "")
        draft.add(PlacedText(text, place), comments=comments)

    draft.add("\n".join([*book.header, ""]))
    if book.version:
        add(book.version, print_statement(book.version, book), source)
    for statement in book.statements[: len(book.statements) - len(book.tests)]:
        places: Sequence[str] = statements.places[str(defines(statement)[0])]
        add(statement, print_statement(statement, book), places[0])
        for at, rule in enumerate(statement.rules if isinstance(statement, Decision) else (), 1):
            add(rule, print_rule(rule, book), places[at if at < len(places) else 0])
        if isinstance(statement, Fitted) and statement.measured:
            add(statement.measured, print_measured(statement.measured), places[0])
    for at, test in enumerate(book.tests):
        text, place = print_statement(test, book), _test_place(source, at)
        add(test, "\n".join(as_comments(text)) if place in broken else text, place)
    draft.add("\n".join(book.footer))
    return draft


def _test_place(source: str, at: int) -> str:
    return f"{source}, test {at + 1}"
