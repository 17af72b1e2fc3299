"""Reads what is known of each case beside the rules: its event, amount, profit and group."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from rulegen.language.spelling import spell_listed, spell_name
from rulegen.language.syntax.lexer import words_in
from rulegen.metrics.counting.labels import AS_SPELLED
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.columns import Column
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision, Input
from rulegen.model.text import fold
from rulegen.model.types import BOOLEAN, NUMBER, Type, listed
from rulegen.support.errors import nearest
from rulegen.support.parallel import in_parallel
from rulegen.tables.table import Table
from rulegen.tables.where import RowExpression, undeclared_columns

_TYPES = {"event": BOOLEAN, "amount": NUMBER, "profit": NUMBER, "by": None}


class Facts(NamedTuple):
    """Holds the expression of each option that was given, under the option's keyword.

    A date in `by` has become its month, as a number such as 202401.
    """

    expressions: Mapping[str, RowExpression] = {}
    is_monthly: bool = False

    @property
    def group_type(self) -> Type:
        return self.expressions["by"].type if "by" in self.expressions else BOOLEAN

    def columns(self, table: Table) -> dict[str, Column]:
        found = in_parallel(
            lambda each: each.values(table), [*self.expressions.values()], len(table)
        )
        return dict(zip(self.expressions, found, strict=True))


def facts_of(
    book: RuleBook, sample: Sample, outline: Table, examples: Callable[[str], Table]
) -> Facts:
    """Parse the options' expressions for a table with the columns of `outline`.

    `examples` gives rows that show the types of the columns that an expression mentions.
    """
    expressions, is_monthly = {}, False
    for keyword, type in _TYPES.items():
        if (text := getattr(sample, keyword)) is None:
            continue
        known: dict[str, Type] = {}
        if column := outline.find(text):  # a name alone needs no backticks
            text = spell_name(column)
        if column and type == NUMBER:
            table, known = outline, {column: NUMBER}
        else:
            table = examples(text)
        if not column and keyword != "by":
            known = _with_named_values(text, table, book)
        if column and keyword == "by" and not book.definition(column):
            known = {column: AS_SPELLED} if table.kind(column) == "listed" else {}
        expression = RowExpression(text, table, book, keyword, type, known)
        if is_monthly := expression.type.is_temporal:
            month = f"year({text}) * 100 + month({text})"
            expression = RowExpression(month, table, book, keyword, NUMBER)
        expressions[keyword] = expression
    return Facts(expressions, is_monthly)


def _with_named_values(text: str, table: Table, book: RuleBook) -> dict[str, Type]:
    """Let a column that shows no two values take those that an expression names.

    A batch of new loans may have no bad one yet. A value that is like the column's own is a slip.
    """
    found = {}
    for column in undeclared_columns(book, table, text):
        if table.kind(column) != "listed" or len(values := table.infer(column).values) > 1:
            continue
        words = (w for w in words_in(text) if not table.find(w) and not book.definition(w))
        named = {fold(w): w for w in words if not any(_is_like(w, value) for value in values)}
        found[column] = listed(*values, *named.values())
        if named:
            message = f"column `{column}` has {'just one value' if values else 'no value'}"
            table.context.note_once(column, "one value", f"{message}, so others are taken on trust")
    return found


def _is_like(word: str, value: str) -> bool:
    """Tell whether a word is a value or a misspelling of it, which `unpaid` is not of `paid`."""
    return abs(len(word) - len(value)) < 2 and nearest(word, [value]) is not None


def first_class_event(outline: Table, labels: str, decision: Decision) -> tuple[str, RowExpression]:
    """Write and parse the condition that a case is labelled with the first of two classes."""
    type = decision.attribute.type
    text = f"{spell_name(labels)} = {spell_listed(type.values[0]) if type.values else 'true'}"
    book = RuleBook((Input(labels, type, unlabelled_of(decision)),))
    return text, RowExpression(text, outline, book, "label", BOOLEAN)
