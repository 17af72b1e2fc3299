"""Renames a name, a listed value or a label, if the file then still says the same."""

from rulegen.language.literals import read_string
from rulegen.language.references import Reference, Symbol
from rulegen.language.rewrite import edited
from rulegen.language.source import Source
from rulegen.language.spelling import RESERVED, in_backticks, quote, read_name
from rulegen.language.syntax.lexer import NAMES, tokenize
from rulegen.model.book import RuleBook
from rulegen.model.expressions import Expression, Includes, IsMissing, children, walk
from rulegen.model.statements import Decision, Implication, Let, expressions_of
from rulegen.model.text import name_key, trim
from rulegen.model.types import TEXT, Type
from rulegen.service.index import Index
from rulegen.support.errors import RulegenError
from rulegen.support.spans import Edit


def renamable(index: Index, offset: int) -> Reference:
    """Find the reference at an offset, or raise the reason why it cannot be renamed."""
    if index.source.errors:
        raise RulegenError("mend the errors first, since a broken line may hide a use")
    reference = index.reference_at(offset)
    if reference is None or reference.symbol not in index.declarations:
        raise RulegenError("only a name, value or label that this file declares can be renamed")
    symbol = reference.symbol
    if symbol.kind == "value" and _meets_other_text(index.book, symbol.owner):
        message = f"`{symbol.key}` is in a list that is compared or joined with other text"
        raise RulegenError(f"{message}, so a new spelling could change outcomes")
    return reference


def rename(index: Index, offset: int, typed: str) -> list[Edit]:
    """Give an edit for each reference. The new name may be typed with or without its quotes."""
    symbol = renamable(index, offset).symbol
    new = _read_typed(typed.strip(), symbol)
    renamed = symbol._replace(key=new if symbol.kind == "value" else name_key(new))
    if renamed != symbol and renamed in index.declarations:
        help = "" if symbol.kind == "value" else "; letter case does not tell names apart"
        raise RulegenError(f"`{new}` is already taken{help}")
    references = index.references_to(symbol)
    plain = [Edit(reference.span, reference.spell(new)) for reference in references]
    # A bare word can be misread, as a value called `number` or a name that is also a value is.
    guarded = quote(new) if symbol.kind == "value" else in_backticks(new)
    quoted = [edit._replace(text=guarded) if edit.text == new else edit for edit in plain]
    expected = [
        renamed if r.symbol == symbol else _owned(r.symbol, symbol, renamed)
        for r in index.references
    ]
    for edits in (plain, quoted):
        after = Index(edited(index.text, edits), index.source.name)
        if not after.source.errors and [r.symbol for r in after.references] == expected:
            return edits
    why = after.source.errors[0].message if after.source.errors else "a line would be misread"
    raise RulegenError(f"cannot rename it to `{new}`: {why}")


def _owned(other: Symbol, old: Symbol, new: Symbol) -> Symbol:
    """Give a value or a label as it is known after the attribute that owns it is renamed."""
    return other._replace(owner=new.key) if old == Symbol("name", other.owner) else other


def _read_typed(typed: str, symbol: Symbol) -> str:
    """Take any quotes or backticks off a new name, and refuse one that is blank or reserved."""
    if typed.lower() in RESERVED:
        spelled = quote(typed) if symbol.kind == "value" else in_backticks(typed)
        raise RulegenError(f"`{typed}` is a reserved word; to use it anyway, type {spelled}")
    tokens = tokenize(typed)
    if tokens == [typed] and tokens[0].type == "STRING":
        source = Source(typed, "new name")
        with source.reporting():
            typed = read_string(source, tokens[0], typed)
    elif tokens == [typed] and tokens[0].type in NAMES:
        typed = read_name(typed)
    if not trim(typed):
        raise RulegenError(f"a {symbol.kind} cannot be blank")
    return trim(typed)


def _meets_other_text(book: RuleBook, owner: str) -> bool:
    """Tell whether the values that `owner` lists are anywhere mixed with other text."""

    def mixes(*types: Type) -> bool:
        owners = {name_key((type.items or type).listed_by) for type in types if type.is_textual}
        return owner in owners and len(owners) > 1

    expressions: list[Expression] = []
    for statement in book.statements:
        if isinstance(statement, Let | Decision):
            expressions += expressions_of(statement)
        elif isinstance(statement, Implication):
            expressions += [statement.premise, statement.conclusion]
    for part in walk(*expressions):
        types = [each.type for each in (part, *children(part))]
        # All that `decide all` gives is text, in which only `in` looks for a value as such.
        is_joined = not isinstance(part, Includes | IsMissing) and any(
            type.items for type in types[1:]
        )
        if mixes(*types) or (is_joined and mixes(*types, TEXT)):
            return True
    return any(mixes(o.type, *(rule.outcome.type for rule in o.rules)) for o in book.outputs)
