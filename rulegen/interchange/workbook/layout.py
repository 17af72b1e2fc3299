"""Names the sheets and headers of a workbook of rules, and spells names and comments in cells."""

import re
from typing import NamedTuple, get_args

from rulegen.interchange.draft import as_comments
from rulegen.language.spelling import in_backticks, read_name
from rulegen.model.statements import Comments, Policy
from rulegen.model.text import name_key
from rulegen.targets.python.runtime.summaries import TOTAL

ARROW = "→"
ELSE = "else"
ELSE_LABELS = (ELSE, "otherwise")
FITTED = "(fitted)"  # in place of the name of a `pca` or `grade` block

# The headers of a decision's sheet that name no attribute.
RULE, OTHER_CONDITIONS, EVIDENCE = "Rule", "Other conditions", "Evidence"
STALE_EVIDENCE = "Evidence (out of date)"
# Every sheet may have these. The last two are hidden, and only keep a file as it was written.
COMMENT, COMMENT_ABOVE, ORDER, AS_WRITTEN = "Comment", "Comment above", "File order", "As written"
CLAIM = "Claim about every case"
OPENING, CLOSING, VERSION = "Opening comment", "Closing comment", "Format version"


class SheetKind(NamedTuple):
    """Describes one of the sheets that are not decisions, by its name and its own headers."""

    name: str
    headers: tuple[str, ...]


INPUTS = SheetKind("Inputs", ("Input", "Type", "Values", "Required", "Counts as missing"))
CALCULATIONS = SheetKind("Calculations", ("Name", "Calculation"))
OUTCOMES = SheetKind("Outcomes", ("Outcome", "Type", "Values", "Record of measuring"))
TESTS = SheetKind("Tests", (CLAIM,))
ABOUT = SheetKind("About", ("About this file", "Text"))
GUIDE = SheetKind("How to edit", ("How to edit",))
CHOICES = SheetKind("Drop-down lists", ("Drop-down lists",))
SHEET_KINDS = (INPUTS, CALCULATIONS, OUTCOMES, TESTS, ABOUT, GUIDE, CHOICES)

OUTCOME_TYPES = (
    *("number", "text", "list", "boolean", "date", "date time"),
    *("ordered list", "exact text", "exact list", "exact ordered list"),
)
INPUT_TYPES = ("number", "whole number", *OUTCOME_TYPES[1:])

# What people may write in place of each fixed header, in lower case.
_OTHER_HEADERS = {
    **dict.fromkeys(("comments", "note", "notes", "remark", "remarks"), COMMENT),
    **dict.fromkeys(("#", "no.", "nr.", "label", "rule #", "rule id", "rule name"), RULE),
    **dict.fromkeys(("rule no", "rule no.", "rule number"), RULE),
    "other condition": OTHER_CONDITIONS,
}
FIXED_HEADERS = {
    name_key(header): header
    for header in (
        RULE,
        OTHER_CONDITIONS,
        EVIDENCE,
        COMMENT,
        COMMENT_ABOVE,
        ORDER,
        AS_WRITTEN,
        CLAIM,
    )
} | {name_key(STALE_EVIDENCE): EVIDENCE}

_OUTCOME_HEADER = re.compile(
    rf"(?is)(?:{ARROW}|->)\s*(.+?)(?:\s*\(({'|'.join(get_args(Policy))})\))?"
)
_IN_BACKTICKS = re.compile("`(?:[^`]|``)+`")
# A row of totals has a caption such as `Total`, `North total` or `Average`.
ONLY_TOTAL = re.compile(f"(?i)(?:{TOTAL}):?")
TOTAL_CAPTION = re.compile(f"(?i)^(?!`)(?:.* )?(?:{TOTAL}|average)(?:$|[ :])")


def role_of(header: str, is_attribute: bool = False) -> str | None:
    """Give the fixed header that a header stands for. An attribute may be called `Notes`."""
    key = name_key(" ".join(header.split()))
    return FIXED_HEADERS.get(key) or (None if is_attribute else _OTHER_HEADERS.get(key))


def spell_name_cell(name: str) -> str:
    """Spell a name as it is, or in backticks if a cell could take it for something else."""
    is_plain = name.isprintable() and read_name_cell(name) == name and re.match(r"\w", name)
    has_policy = (header := read_outcome_header(ARROW + name)) and header[1]
    is_taken = name_key(name) in FIXED_HEADERS
    return name if is_plain and not has_policy and not is_taken else in_backticks(name)


def spell_label(label: str) -> str:
    is_taken = name_key(label) in ELSE_LABELS or TOTAL_CAPTION.search(label)
    return in_backticks(label) if is_taken else spell_name_cell(label)


def read_name_cell(text: str) -> str:
    return read_name(text) if _IN_BACKTICKS.fullmatch(text) else " ".join(text.split())


def spell_outcome_header(name: str, policy: Policy = "first") -> str:
    return f"{ARROW} {name}" + f" ({policy})" * (policy != "first")


def read_outcome_header(text: str) -> tuple[str, str | None] | None:
    """Give the name and any policy in a header, if it is that of an outcome."""
    found = _OUTCOME_HEADER.fullmatch(text)
    return (found[1], found[2] and found[2].lower()) if found else None


def spell_comments(lines: tuple[str, ...]) -> str:
    """Put comments in a cell, without each `#` that will come back by itself."""
    return "\n".join(line[2:] if as_comments(line[2:]) == (line,) else line for line in lines)


def comment_cells(comments: Comments) -> tuple[str, str]:
    """Give the cells for the comments above a statement, and for those inside and beside it."""
    above = comments.above[1:] if comments.above[:1] == ("",) else comments.above
    others = (*(text for _, text in comments.inside), *filter(None, [comments.beside]))
    return spell_comments(above), spell_comments(others)
