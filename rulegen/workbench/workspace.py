"""Holds what every tab shares: the rule file, the table, and the drafts that are not saved."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_urlsafe

import numpy as np

from rulegen.language.printer import print_book
from rulegen.language.spelling import spell_listed, spell_name, spell_number
from rulegen.model.book import RuleBook
from rulegen.model.statements import Input
from rulegen.model.text import name_key
from rulegen.model.types import NUMBER, TEXT
from rulegen.support.errors import RulegenError
from rulegen.support.notes import Note
from rulegen.tables.load import hold
from rulegen.tables.options import is_query
from rulegen.tables.table import Table
from rulegen.workbench.figures import Choices
from rulegen.workbench.options import EditOptions
from rulegen.workbench.storage import StoredFile, TabDraft

_MOST_EVENT_VALUES, _MOST_GROUPS = 4, 100
_STARTER = """\
{}

# The first rule that fits a case decides it.
# A rule reads: if CONDITION then OUTCOME
decide action: review, approve
  else approve
"""


@dataclass
class Offers:
    """Lists what a table's columns offer as inputs, the event, the amount and the groups."""

    inputs: list[Input] = field(default_factory=list)
    events: list[str] = field(default_factory=list)
    amounts: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)

    def add(self, table: Table, column: str) -> None:
        if table.is_id(column):
            return
        name, type = spell_name(column), table.infer(column)
        self.inputs.append(Input(column, type if len(type.values) <= _MOST_GROUPS else TEXT))
        if type.kind == "number":
            self.amounts.append(name)
            if table.cells(column).drop_nulls().n_unique() == 2:
                higher = float(np.nanmax(np.asarray(table.column(column, type))))
                self.events.append(f"{name} = {spell_number(higher)}")
        elif type.kind == "boolean":
            self.events.append(name)
        elif len(type.values) <= _MOST_EVENT_VALUES:
            self.events += (f"{name} = {spell_listed(value)}" for value in type.values)
        if type.is_temporal or 0 < len(type.outcomes) <= _MOST_GROUPS:
            self.groups.append(name)


class Workspace:
    """Opens the files that the options name."""

    def __init__(self, options: EditOptions) -> None:
        self.options = options
        is_named = options.data is not None and not is_query(options.data)
        stem = Path(str(options.data)).name.partition(".")[0] if is_named else ""
        self.file = StoredFile(options.file, f"{stem or 'policy'}.rules")
        self.file.read()  # One that cannot be read is refused before the page is opened.
        self.table = None if options.data is None else hold(options.data, options)
        self.offers = Offers()
        for column in self.table.names if self.table else ():
            with suppress(RulegenError):  # A column with a bad cell may not be needed at all.
                self.offers.add(self.require_table(), column)
        self.choices = Choices(options.event, options.amount, options.profit, options.by)
        self.notes: list[Note] = []  # from reading the table
        self.ignored: list[str] = []  # the columns that no suggestion may test
        self.is_dark: bool | None = None
        self.drafts: dict[str, TabDraft] = {}
        self.open_tabs: set[str] = set()
        self.downloads: dict[str, bytes] = {}

    @property
    def starter(self) -> str:
        """Give a first text for writing rules by hand, which declares the table's columns."""
        inputs = [each for each in self.offers.inputs if name_key(each.name) != "action"]
        declared = print_book(RuleBook(tuple(inputs or [Input("amount", NUMBER)])))
        return _STARTER.format(declared.strip())

    def require_table(self) -> Table:
        assert self.table is not None
        return self.table

    def draft_for(self, tab: str) -> TabDraft:
        """Give a tab its unsaved text, or else that of a tab that was closed, or else the file."""
        closed = (other for other in reversed(self.drafts) if other not in self.open_tabs)
        for owner in (tab, *closed):
            if (draft := self.drafts.pop(owner, None)) and draft.is_unsaved:
                return draft
        return TabDraft.of(self.file.read())

    def offer_download(self, content: bytes) -> str:
        """Keep a download in memory, under a name by which it can be fetched once."""
        self.downloads[name := token_urlsafe()] = content
        return name
