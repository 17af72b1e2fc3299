"""Holds the symbol table: the names that are known at a point in a rule file."""

from collections.abc import Collection, Iterable
from typing import NoReturn

from rulegen.language.literals import Location
from rulegen.language.references import name_symbol
from rulegen.language.source import ErrorReported, Source
from rulegen.language.spelling import quote, spell_listed, spell_name
from rulegen.model.expressions import Name
from rulegen.model.text import name_key
from rulegen.support.errors import nearest
from rulegen.support.formatting import listing


class Scope:
    def __init__(
        self, source: Source, names: Iterable[Name] = (), flags: Collection[str] = ()
    ) -> None:
        self.flags = flags  # columns of booleans, or of 1 and 0, which also compare with `Yes`
        self._source = source
        self._names: dict[str, Name] = {}
        self._grades: set[str] = set()
        for name in names:
            self.add(name)
        # A name whose declaration had an error is poisoned: using it is not a second error.
        self._poisoned: set[str] = set()
        self._reserved: set[str] = set()
        self.declared_anywhere: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return self.get(name) is not None

    def __len__(self) -> int:
        return len(self._names)

    def add(self, name: Name) -> None:
        if name.member is None:
            self._names.setdefault(name_key(name.name), name)
        else:
            self._grades.add(name.name)

    def reserve(self, name: str, where: Location) -> str:
        """Reserve `name` for a new attribute, or report that it is blank or taken."""
        if not name_key(name):
            raise self._source.error(where, "a name cannot be blank")
        if name_key(name) in self._reserved:
            help = "choose another name; letter case does not tell names apart"
            raise self._source.error(where, f"`{name}` is already declared", help)
        self._reserved.add(name_key(name))
        self._source.refer(where, name_symbol(name), spell_name, is_declaration=True)
        return name

    def lists_value(self, value: str) -> bool:
        return any(name.type.find(value) for name in self._names.values())

    def spell_value(self, value: str) -> str:
        """Spell a listed value for an expression, in quotes if a name is spelled alike."""
        return quote(value) if value in self else spell_listed(value)

    def is_grade(self, name: Name) -> bool:
        return name.name in self._grades

    def poison(self, name: str) -> None:
        self._poisoned.add(name_key(name))

    def abort_if_poisoned(self, name: str) -> None:
        if name_key(name) in self._poisoned:
            raise ErrorReported

    def get(self, name: str) -> Name | None:
        # A name is most often spelled as its key, which saves working that out.
        return self._names.get(name) or self._names.get(name_key(name))

    def report_unknown(
        self, name: str, where: Location, help: str | None = None, fix: str | None = None
    ) -> NoReturn:
        """Report a name that is not known here."""
        self.abort_if_poisoned(name)
        if self._source.is_full:
            raise ErrorReported
        if name_key(name) in self.declared_anywhere:
            message = f"`{name}` is used before it is declared"
            raise self._source.error(where, message, "a statement can only use names above it")
        known = [known.name for known in self._names.values()]
        if meant := nearest(name, known):
            help = f"did you mean {_shown(meant)}?" + (f" Or {help}" if help else "")
        elif not help:
            help = f"the names here are {listing(map(spell_name, known))}" if known else None
        help, fixes = help or "declare it with `input`", (meant and spell_name(meant), fix)
        raise self._source.error(where, f"unknown name `{name}`", help, *fixes)


def _shown(name: str) -> str:
    return f"`{name}`" if spell_name(name) == name else f"{spell_name(name)}, in backticks"
