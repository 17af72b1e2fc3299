"""Says how the SQL of SQLite differs from the defaults."""

from rulegen.targets.sql.dialect import Dialect, TypeNames

_TRIM = "trim({0}, char(32, 9, 13, 10, 160, 12288))"

SQLITE = Dialect(
    name="sqlite",
    title="SQLite",
    types=TypeNames("REAL", "TEXT", "INTEGER", "TEXT", "TEXT"),
    misreads_decimals=True,
    booleans=("0", "1"),
    date="'{0}'",
    date_time="'{0}'",
    characters="char({codes})",
    # Any column may come to hold text, which is greater than every number.
    present=dict.fromkeys(
        ("integer", "double"), "CASE WHEN {0} > -9e999 AND {0} < 9e999 THEN {0} END"
    ),
    whole_seconds="{0}",
    trim_text=_TRIM,
    trim_spaces=_TRIM,
    to_text="CAST({0} AS TEXT)",
    holds_text="typeof({0}) IN ('text', 'blob')",
    holds_numbers="typeof({0}) IN ('integer', 'real')",
    holds_decimals="typeof({0}) = 'real'",
    not_finite="{0} LIKE '%inf'",
    without_zeros="iif({0} GLOB '*.0', rtrim(rtrim({0}, '0'), '.'), {0})",
    is_number="{0} = CAST({0} AS NUMERIC)",
    is_date=(
        "date(substr({0}, 1, 10), '+0 days') = substr({0}, 1, 10)\n"
        "AND (length({0}) = 10 OR substr({0}, 11) GLOB '[t, ]*[0-9]:[0-9][0-9]*'\n"
        "  AND rtrim(substr({0}, 11), '0123456789:.,+- zutcgmap') = '')"
    ),
    # CAST can miss a short decimal by a bit. Dividing its digits by a power of ten cannot.
    parse_number=(
        "iif({0} GLOB '*.*' AND {0} NOT GLOB '*e*' AND length({0}) <= 16,\n"
        "  replace({0}, '.', '') / CAST('1e' || (length({0}) - instr({0}, '.')) AS REAL),\n"
        "  CAST({0} AS REAL))"
    ),
    parse_date="substr({0}, 1, 10)",
    fail="json_extract('0', {0})",
    unlowered=None,
    translate=(
        "(WITH RECURSIVE letters(done, rest) AS (\n"
        "  SELECT '', {0} UNION ALL\n"
        "  SELECT done || substr(substr(rest, 1, 1) || {2},\n"
        "    instr({1}, substr(rest, 1, 1)) + 1, 1), substr(rest, 2)\n"
        "  FROM letters WHERE rest <> ''\n"
        ") SELECT done FROM letters WHERE rest = '')"
    ),
    is_ascii="{0} NOT GLOB '*[^ -~]*'",
    contains="instr({0}, {1}) > 0",
    starts_with="substr({0}, 1, {length}) = {1}",
    ends_with="substr({0}, -{length}) = {1}",
    finite="nullif(nullif({0}, 9e999), -9e999)",
    # Some versions give the year 300 a leap day.
    add_days="replace(date(julianday({0}) + {1}), '0300-02-29', '0300-03-01')",
    add_seconds=(
        "replace(datetime(strftime('%s', {0}) + {1}, 'unixepoch'), '0300-02-29', '0300-03-01')"
    ),
    midnight="({0} || ' 00:00:00')",
    skips_null=(),
    functions={
        "min": "min({all})",
        "max": "max({all})",
        "year": "CAST(substr({0}, 1, 4) AS {number})",
        "month": "CAST(substr({0}, 6, 2) AS {number})",
        "day": "CAST(substr({0}, 9, 2) AS {number})",
        "weekday": "((strftime('%w', {0}) + 6) % 7 + 1.0)",
        "hour": "CAST(substr({0}, 12, 2) AS {number})",
        "day_of": "substr({0}, 1, 10)",
        "days": "CAST(julianday({0}) - julianday({1}) AS {number})",
        "seconds": "CAST(strftime('%s', {0}) - strftime('%s', {1}) AS {number})",
    },
    other_shape="subquery",
    fence="LIMIT -1 OFFSET 0",
    most_joined_rules=100_000,
    max_depth=8,
    max_columns=2000,
)
