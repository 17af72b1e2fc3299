"""Reads and saves the one rule file, and keeps each tab's unsaved text."""

from collections import Counter
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from rulegen.language.source import BYTE_ORDER_MARK, LINE_BREAK
from rulegen.support.errors import RulegenError
from rulegen.support.files import read_text, write_text
from rulegen.support.formatting import shown
from rulegen.support.limits import MAX_EDITED_CHARACTERS

TOO_LONG = f"the workbench takes at most {MAX_EDITED_CHARACTERS:,} characters"


class TabDraft(NamedTuple):
    """Holds a tab's text, and the file's `saved` text as that tab last saw it, if there was one.

    Until there is one, edits are compared with the text that was `learned`.
    """

    text: str
    saved: str | None
    learned: str | None = None

    @classmethod
    def of(cls, saved: str | None) -> "TabDraft":
        return cls(as_edited(saved or ""), saved)

    @property
    def is_unsaved(self) -> bool:
        return self.text != as_edited(self.saved or "")

    def changes(self, name: str) -> str:
        """Give what is unsaved as a unified diff."""
        old, new = (text.split("\n") for text in (as_edited(self.saved or ""), self.text))
        return "\n".join(unified_diff(old, new, name, name, lineterm=""))


class ChangedOnDisk(Exception):
    """Says that saving would replace a version of the file that the tab has not seen."""


class StoredFile:
    """Stands for the rule file. One that was not named at the start is named when it is saved."""

    def __init__(self, path: str | None, usual_name: str) -> None:
        self.path = None if path is None else Path(path)
        self._usual_name = usual_name

    @property
    def name(self) -> str:
        return self.path.name if self.path else self._usual_name

    def read(self) -> str | None:
        """Give the file's text, or None if it is not there."""
        if self.path is None or not self.path.exists():
            return None
        text = read_text(self.path)
        require_editable(text, str(self.path))
        return text

    @property
    def exists(self) -> bool:
        return self.path is not None and self.path.exists()

    def has_changed(self, draft: TabDraft) -> bool:
        try:
            return self.read() != draft.saved
        except RulegenError:
            return True

    def save(self, draft: TabDraft, force: bool = False) -> TabDraft:
        assert self.path is not None
        if not force and self.has_changed(draft):
            raise ChangedOnDisk
        text = as_stored(draft.text, like=draft.saved or "")
        write_text(self.path, text)
        return draft._replace(saved=text)

    def create(self, name: str, draft: TabDraft) -> TabDraft:
        """Save to a new rule file in the working folder, which is the file from then on."""
        name = name.strip()
        name += ".rules" * (not name.lower().endswith(".rules"))
        if name.startswith(".") or not name.isprintable() or set(name) & set("/\\:"):
            raise RulegenError("give a plain name, with no folder")
        if Path(name).is_symlink() or Path(name).exists():
            raise RulegenError(f"{shown(name)} already exists", "give another name")
        write_text(name, draft.text)
        self.path = Path(name)
        return draft._replace(saved=draft.text)


def require_editable(text: str, place: str | None = None) -> None:
    if len(text) > MAX_EDITED_CHARACTERS:
        raise RulegenError(TOO_LONG, "use a text editor with `rulegen lsp`", place)


def as_edited(stored: str) -> str:
    """Give a file's text as an editor holds it: with plain line ends and no byte-order mark."""
    return LINE_BREAK.sub("\n", stored.removeprefix(BYTE_ORDER_MARK))


def as_stored(text: str, like: str) -> str:
    """Give back the byte-order mark and each line's end. A new line gets the commonest end."""
    ends = LINE_BREAK.findall(like)
    own = dict(zip(as_edited(like).split("\n"), ends, strict=False))
    usual = max(counts := Counter(ends), key=counts.__getitem__, default="\n")
    *lines, last = text.split("\n")
    mark = BYTE_ORDER_MARK * like.startswith(BYTE_ORDER_MARK)
    return mark + "".join(line + own.get(line, usual) for line in lines) + last
