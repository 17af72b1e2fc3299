"""Reads and prints `test` lines that state a property of every case."""

import re
from collections.abc import Callable
from typing import TypeVar

from rulegen.language import cases, literals
from rulegen.language.semantics.checker import Checker
from rulegen.language.source import ErrorReported, Source, read_each, span_of
from rulegen.language.spelling import is_identifier
from rulegen.language.syntax.lexer import tokenize
from rulegen.language.syntax.trees import syntax_tree
from rulegen.model.book import RuleBook
from rulegen.model.expressions import Compare, Constant, Expression, IsMissing, Logic, Name
from rulegen.model.statements import Case, Implication, Input, Monotonicity, Test
from rulegen.model.text import name_key
from rulegen.model.types import BOOLEAN
from rulegen.support.spans import Span

_Result = TypeVar("_Result")

_IF = re.compile(r"\s*if(?!\w)", re.IGNORECASE)
_DIRECTION = re.compile(r"(?<=[\s`])(rises|falls)\s+with(?![^\s`])", re.IGNORECASE)
_IN_CONDITIONS = ("COMPARATOR", "FOREIGN", "LPAR", "BACKTICKED", "AND", "OR", "NOT", "IN", "IS")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"|`[^`]*`')


def read_any_test(checker: Checker, span: Span, book: RuleBook) -> Test:
    """Read a `test` line. One that can be read as a case is a case."""
    source, start = checker.source, span.start + len("test")
    arrows = cases.arrows_in(source, Span(start, span.end))
    unquoted = _QUOTED.sub(lambda match: "`" * len(match[0]), source.at(span))
    if not arrows and (words := _DIRECTION.search(unquoted)):
        before = Span(start, span.start + words.start())
        after = Span(span.start + words.end(), span.end)
        return _monotonicity(checker, before, after, words[1].lower() == "rises", book)
    opener = _IF.match(source.text, start, span.end)
    if not opener or _is_case(source.text, span, book):
        return cases.read_test(source, span, book)
    if len(arrows) != 1:
        help = "write `test if CONDITION -> CONDITION` on one line"
        raise source.error(span, "this test needs one arrow", help)
    sides = Span(opener.end(), arrows[0].start), Span(arrows[0].end, span.end)
    if outcome := _bare_outcome(source.at(sides[1]), book):
        cases.read_outcome(source, sides[1], book)  # again in its place, for its references
        return Implication(_expression(checker, sides[0]), _is_outcome(outcome), outcome)
    word = source.at(sides[1]).strip()
    last = book.decisions[-1].type if book.decisions else BOOLEAN
    if last.values and is_identifier(word) and not book.definition(word):
        literals.read_listed(source, _trimmed(source, sides[1]), word, last)  # a misspelt outcome
    premise, conclusion = read_each(sides, lambda side: _expression(checker, side))
    return Implication(premise, conclusion)


def print_property(
    test: Implication | Monotonicity, book: RuleBook, infix: Callable[[Expression], str]
) -> str:
    """Print all that follows the word `test`, with `infix` to print each expression."""
    if isinstance(test, Monotonicity):
        return (
            f"{infix(test.outcome)} {'rises' if test.rises else 'falls'} with {infix(test.input)}"
        )
    premise, conclusion = infix(test.premise), infix(test.conclusion)
    if test.outcome and (bare := _bare_outcome(cases.print_outcome(test.outcome, book), book)):
        conclusion = cases.print_outcome(bare, book)
    elif _bare_outcome(conclusion, book):
        conclusion = f"({conclusion})"
    line = f"test if {premise} {cases.ARROW} {conclusion}"
    if _is_case(line, Span(0, len(line)), book):
        premise = _with_backticks(premise, book)
    return f"if {premise} {cases.ARROW} {conclusion}"


def _attempt(text: str, read: Callable[[Source], _Result]) -> _Result | None:
    """Read some text in one way, and give None in place of any error."""
    try:
        return read(Source(text, "trial"))
    except ErrorReported:
        return None


def _bare_outcome(text: str, book: RuleBook) -> Case | None:
    """Read outcomes of the last decision that have no names, if that is what the text is."""
    case = _attempt(text, lambda trial: cases.read_outcome(trial, Span(0, len(text)), book))
    if case is None or not case.bare:
        return None
    if all(name.type.kind != "text" for name, _ in case.values):
        return case
    # Anything would pass for text, so what could be a condition is taken as one.
    flags = {name_key(name.name) for name in book.attributes if name.type == BOOLEAN}
    has_operator = any(token.type in _IN_CONDITIONS for token in tokenize(text))
    return None if has_operator or name_key(text.strip()) in flags else case


def _is_case(line: str, span: Span, book: RuleBook) -> bool:
    case = _attempt(line, lambda trial: cases.read_test(trial, span, book))
    return case is not None


def _trimmed(source: Source, span: Span) -> Span:
    text = source.at(span)
    return Span(span.end - len(text.lstrip()), span.start + len(text.rstrip()))


def _is_outcome(outcome: Case) -> Expression:
    parts = [
        IsMissing(name, False) if value is None else Compare("=", name, Constant(value, name.type))
        for name, value in outcome.values
    ]
    return parts[0] if len(parts) == 1 else Logic("and", tuple(parts))


def _with_backticks(condition: str, book: RuleBook) -> str:
    """Put the first name in backticks, so that the condition cannot pass for a text value."""
    for token in tokenize(condition):
        if token.type == "WORD" and book.definition(token):
            start, end = span_of(token)
            return f"{condition[:start]}`{token}`{condition[end:]}"
    return f'{condition} and "" = ""'


def _expression(checker: Checker, span: Span, is_condition: bool = True) -> Expression:
    source = checker.source
    tokens = tokenize(source.at(span))
    for token in tokens:
        token.start_pos, token.end_pos = (span.start + edge for edge in span_of(token))
    if not tokens:
        help = "write `test if CONDITION -> CONDITION`, or `test NAME rises with INPUT`"
        raise source.error(span, f"a {'condition' if is_condition else 'name'} is left out", help)
    depth = 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if token == "," and not depth:
            help = "join conditions with `and`" if is_condition else "write a test for each name"
            raise source.error(token, "a comma cannot stand here", help)
    tree = syntax_tree(source, tokens, "expression")
    return checker.condition(tree) if is_condition else checker.expression(tree)


def _monotonicity(
    checker: Checker, before: Span, after: Span, rises: bool, book: RuleBook
) -> Monotonicity:
    source = checker.source
    outcome, input = read_each((before, after), lambda side: _expression(checker, side, False))
    before, after = _trimmed(source, before), _trimmed(source, after)
    if not isinstance(outcome, Name) or isinstance(book.definition(outcome.name), Input):
        help = "write `test NAME rises with INPUT`; `let` gives a calculation a name"
        raise source.error(before, "expected a decision or a derived attribute", help)
    if not isinstance(input, Name) or not isinstance(book.definition(input.name), Input):
        help = "only an input can be raised alone; name one that this is worked out from"
        raise source.error(after, "expected an input", help)
    help = "list its values from low to high after `ordered`, or use `test if`"
    if not (outcome.type.has_order or len(outcome.type.outcomes) == 2):
        raise source.error(before, f"the values of `{outcome}` have no order", help)
    if not (input.type.has_order or input.type == BOOLEAN):
        raise source.error(after, f"the values of `{input}` have no order", help)
    return Monotonicity(outcome, input, rises)
