"""Defines what one engine's SQL may do differently. The defaults are the commonest way."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from rulegen.model.types import Type
from rulegen.plan.lower import MAX_DEPTH

# This drops the zeros that end a number's fraction.
WITHOUT_ZEROS = (
    "CASE WHEN {0} LIKE '%.%0' AND {0} NOT LIKE '%e%'\n"
    "  THEN regexp_replace({0}, '[.]?0+$', '') ELSE {0} END"
)


class TypeNames(NamedTuple):
    """Holds the names that `CAST` takes for each type."""

    number: str = "DOUBLE"
    text: str = "VARCHAR"
    boolean: str = "BOOLEAN"
    date: str = "DATE"
    date_time: str = "TIMESTAMP"  # with no zone

    def of(self, type: Type) -> str:
        return self.text if type.is_textual else str(getattr(self, type.kind.replace(" ", "_")))


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """Describes one engine. Its SQL is in format strings, with `{0}` and `{1}` for operands."""

    name: str
    title: str
    is_tested: bool = True  # whether the tests run it on the real engine

    # Names
    quotes: str = '""'
    escapes_names: bool = False  # with a backslash, as in text
    ascii_names: bool = False
    upper_names: bool = False  # a name in lower case stands for one in upper case
    substitutes_variables: bool = False  # `${x}` is replaced before the query is parsed

    # Literals
    types: TypeNames = field(default_factory=TypeNames)
    double: str | None = None  # without it, an exponent makes a double
    misreads_decimals: bool = False
    booleans: tuple[str, str] = ("FALSE", "TRUE")
    date: str = "DATE '{0}'"
    date_time: str = "TIMESTAMP '{0}'"
    string: str = "'{0}'"
    unicode_string: str = "'{0}'"
    escaped_string: str | None = None  # in which a backslash escapes; without it, `characters`
    characters: str = "chr({code})"  # one at a time, or a run of them by `{codes}` or `{utf8}`
    concat: str = "||"  # an operator, or the name of a function

    # Reading a column whose type is not known
    to_text: str = "CAST({0} AS VARCHAR)"
    date_to_text: str | None = None
    code_to_text: str | None = None  # for a column that may hold numbers or booleans as codes
    holds_text: str
    holds_numbers: str | None = None
    holds_decimals: str | None = None  # whose text may end in `.00`
    holds_booleans: str | None = None
    # Columns that a cast `{1}` to double would misread: how to tell each kind, and how to read it
    inexact_numbers: tuple[tuple[str, str], ...] = ()
    not_finite: str | None = "lower({0}) IN ('nan', 'inf', '-inf', 'infinity', '-infinity')"
    without_zeros: str = WITHOUT_ZEROS
    trim: str = "trim({0}, {1})"  # of some characters, or of what the pattern `{2}` matches
    is_trimmed: str | None = None  # a quick check that spares most text a slow `trim`
    matches: str = ""
    is_number: str | None = None  # without these two, `matches` decides
    is_date: str | None = None
    parse_number: str | None = None
    parse_date: str = "CAST(substr({0}, 1, 10) AS DATE)"
    fail: str = "CAST({0} AS {1})"  # stops the query with a message, in place of a value of a type

    # Text
    ignores_case: bool = False  # unless it has been through `to_text`
    unlowered: str | None = "İΣς"  # where `lower` is not `fold`; None if anywhere beyond ASCII
    translate: str | None = "translate({0}, {1}, {2})"  # without it, a `replace` for each letter
    is_ascii: str | None = None
    # Whether the text `{0}` has the part `{1}`, of `{length}` letters. `LIKE` would have wildcards.
    contains: str = "contains({0}, {1})"
    starts_with: str = "starts_with({0}, {1})"
    ends_with: str = "ends_with({0}, {1})"
    substring: str = "substr"
    text_from: str = "substr({0}, {1})"

    # Calculations
    finite: str | None = None  # without it, the engine has no infinities
    overflows: bool = True  # to an infinity, and not with an error
    # A date or date time `{0}` moved by the whole number `{1}`, and the midnight that starts a date
    add_days: str = "{0} + CAST({1} AS INTEGER)"
    add_seconds: str = "{0} + INTERVAL '1' SECOND * CAST({1} AS BIGINT)"
    midnight: str | None = None  # without it, a cast
    # The spellings that differ from those in `functions.py`
    functions: Mapping[str, str] = field(default_factory=dict, hash=False)
    skips_null: tuple[str, ...] = ("min", "max")  # functions that would pass over a NULL operand
    position: str | None = None  # of `{1}` in the list `{0}`, to use in place of a long `IN`
    pick: str | None = None  # the item of the list `{0}` at position `{1}`
    pick_json: str | None = None  # the same of a JSON list, where `pick` has to walk a long one

    # The query's shape: a macro of `templates/sql/steps.j2`, and how far it can go
    step: str = "lateral"
    max_depth: int = MAX_DEPTH
    max_steps: int = 500
    max_columns: int | None = None  # of a result, and of each step
    max_view_columns: int | None = None  # if that is fewer
    max_length: int | None = None  # of a query, in characters

    # Statements around a query
    create_table: str = "CREATE TABLE {0} AS\n{1}"
    row_number: str = "ROW_NUMBER() OVER ()"
    first_rows: str = "SELECT {0} FROM {1} LIMIT {2}"
