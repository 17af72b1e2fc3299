"""Defines what one engine's SQL may do differently. The defaults are the commonest way."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rulegen.model.types import Type
from rulegen.plan.lower import MAX_DEPTH
from rulegen.targets.sql.schema import Storage

# The ways in which a query can name the values that it works out. `shapes.py` describes them.
Shape = Literal[
    "chain", "nested", "rule tables", "lateral", "fenced", "apply", "json_table", "subquery"
]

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
    single: str = "REAL"  # a 32-bit float

    def of(self, type: Type) -> str:
        return self.text if type.is_textual else str(getattr(self, type.kind.replace(" ", "_")))


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """Describes one engine. Its SQL is in format strings, with `{0}` and `{1}` for operands."""

    name: str
    title: str
    is_tested: bool = True  # whether the tests run it on the real engine
    is_always_plain: bool = False  # it has no way to ask for a column's type

    # Names
    quotes: str = '""'
    escapes_names: bool = False  # with a backslash, as in text
    ascii_names: bool = False
    folds_names: Callable[[str], str] | None = None  # what becomes of a name that has no quotes
    barred_in_names: str = ""  # the signs for which a column's name has `_`
    alias: str = "AS "  # before that of a table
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
    escapes_bytes: bool = False  # of UTF-8, as `\x`, for want of `\u`
    characters: str = "chr({code})"  # one at a time, or a run of them by `{codes}` or `{utf8}`
    concat: str = "||"  # an operator, or the name of a function

    # Reading a column whose type is known
    # For each type that holds values which are missing to us, as NaN is: the column without them.
    # For doubles it is by default `finite`.
    present: Mapping[Storage, str] = field(default_factory=dict, hash=False)
    long_decimal: str | None = None  # as a double, if a cast would round it twice
    trim_text: str | None = None  # a shorter trim, which may keep the column's collation
    whole_seconds: str = "date_trunc('second', CAST({0} AS TIMESTAMP))"

    # Reading a column whose type is not known
    to_text: str = "CAST({0} AS VARCHAR)"
    date_to_text: str | None = None
    code_to_text: str | None = None  # for a column that may hold numbers or booleans as codes
    holds_text: str = ""
    holds_numbers: str | None = None
    holds_decimals: str | None = None  # whose text may end in `.00`
    holds_booleans: str | None = None
    # Columns that a cast `{1}` to double would misread: how to tell each kind, and how to read it
    inexact_numbers: tuple[tuple[str, str], ...] = ()
    not_finite: str | None = "lower({0}) IN ('nan', 'inf', '-inf', 'infinity', '-infinity')"
    without_zeros: str = WITHOUT_ZEROS
    trim: str = "trim({0}, {1})"  # of some characters, or of what the pattern `{2}` matches
    trim_spaces: str | None = None  # a shorter way to write that for the spaces around text
    is_trimmed: str | None = None  # a quick check that spares most text a slow `trim`
    matches: str = ""
    is_number: str | None = None  # without these two, `matches` decides
    is_date: str | None = None
    stored_number: str | None = None  # a cast that cannot fail, if one may be tried on any text
    parse_number: str | None = None
    parse_date: str = "CAST(substr({0}, 1, 10) AS DATE)"
    fail: str = "CAST({0} AS {1})"  # stops the query with a message, in place of a value of a type
    is_eager: bool = False  # it may work that out for other rows too, so their message is NULL

    # Text
    ignores_case: bool = False  # unless it has been through `to_text`
    unlowered: str | None = "İΣς"  # where `lower` is not `fold`; None if anywhere beyond ASCII
    translate: str | None = "translate({0}, {1}, {2})"  # without it, a `replace` for each letter
    is_ascii: str | None = None
    # Whether the text `{0}` has the part `{1}`, of `{length}` letters. `{like}` is its pattern.
    contains: str = "contains({0}, {1})"
    starts_with: str = "starts_with({0}, {1})"
    ends_with: str = "ends_with({0}, {1})"
    substring: str = "substr"
    text_from: str = "substr({0}, {1})"

    # Calculations
    finite: str | None = None  # without it, the engine has no infinities
    overflows: bool = True  # to an infinity, and not with an error
    # Whether each part of a long sum is checked for that, which also stops a planner from merging
    # the parts into one expression that is too deep
    checks_subtotals: bool = True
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

    # The query's shape, and how far it can go
    # Where the table's columns are not known: what the first step keeps of a row, and how the last
    # gives that back without the values named `{0}`. An engine that cannot has another shape.
    all_but: tuple[str, str] | None = None
    other_shape: Shape | None = None
    fence: str | None = None  # ends a step that the engine would work out again at every use
    long_chain: tuple[int, str] | None = None  # ends a query that has more than so many steps
    largest_chain: tuple[int, int] | None = None  # its steps and columns, if it must stay small
    most_joined_rules: int = 0  # in a table of rules, beyond which a join to it is slow
    has_values: bool = True  # rows may be written as `VALUES (…), (…)`
    nests_with: bool = True  # a subquery may start with `WITH`
    max_depth: int = MAX_DEPTH
    max_steps: int = 500
    max_columns: int | None = None  # of a result, and of each step
    max_view_columns: int | None = None  # if that is fewer
    max_length: int | None = None  # of a query, in characters

    # Statements around a query
    create_table: str = "CREATE TABLE {0} AS\n{1}"
    row_number: str = "ROW_NUMBER() OVER ()"
    first_rows: str = "SELECT {0} FROM {1} LIMIT {2}"


def shortest(rounded: str, as_single: str) -> str:
    """Write the first of a 32-bit float's roundings to 6, 7, 8 and 9 digits that gives it back.

    No engine always prints that decimal itself. `rounded` has DECIMALS, or as many NINES.
    """
    *tries, last = (
        rounded.replace("DECIMALS", str(decimals)).replace("NINES", "9" * decimals)
        for decimals in range(5, 9)
    )
    arms = (f"  WHEN {as_single.format(each)} THEN {each}" for each in tries)
    return "\n".join(["CASE {1}", *arms, f"  ELSE {last} END"])
