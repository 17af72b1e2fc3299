"""Says how the SQL of MySQL or MariaDB differs from the defaults."""

from rulegen.targets.sql.dialect import WITHOUT_ZEROS, Dialect, TypeNames, shortest

MYSQL = Dialect(
    name="mysql",
    title="MySQL or MariaDB",
    quotes="``",
    types=TypeNames(text="CHAR", boolean="SIGNED", date_time="DATETIME", single="FLOAT"),
    booleans=("0", "1"),
    unicode_string="_utf8mb4'{0}'",
    characters="_utf8mb4 X'{utf8}'",
    concat="concat",
    trim_text="regexp_replace({0}, '^[[:space:]]+|[[:space:]]+$', '')",
    whole_seconds="CAST({0} - INTERVAL microsecond({0}) MICROSECOND AS DATETIME)",
    to_text="CONVERT({0} USING utf8mb4) COLLATE utf8mb4_bin",
    code_to_text=(  # a BIT column holds the bytes 0 and 1
        "replace(replace(CONVERT({0} USING utf8mb4), X'00', '0'), X'01', '1') COLLATE utf8mb4_bin"
    ),
    # A date or a time counts as text, or its digits would be cast to a number.
    holds_text="coercibility({0}) < 5 OR concat({0}) REGEXP '[0-9][-:][0-9]'",
    holds_numbers="coercibility({0}) = 5 AND concat({0}) NOT REGEXP '[0-9][-:][0-9]'",
    holds_decimals="coercibility({0}) = 5",
    inexact_numbers=(
        (
            # Of a FLOAT, only six digits are printed.
            "abs({1}) NOT IN (0, 1) AND abs({1}) <= 3.4028234663852886e38\n"
            "AND {1} = CAST({0} AS FLOAT) AND concat({0}) + 0e0 <> {1}",
            shortest("round({1}, DECIMALS - floor(log10(abs({1}))))", "CAST({} AS FLOAT)"),
        ),
    ),
    not_finite=None,
    without_zeros=f"regexp_replace({WITHOUT_ZEROS}, '^0+(?=[0-9])', '')",  # ZEROFILL pads the front
    trim="regexp_replace({0}, {2}, '')",
    matches="{0} REGEXP {1}",
    is_date="{0} REGEXP {1} AND to_days(substr({0}, 1, 10)) IS NOT NULL",
    # A query cannot raise an error of its own, but an overflow's message quotes its cause.
    fail="exp(1000 + length({0}))",
    ignores_case=True,
    unlowered=None,
    translate=None,
    is_ascii="length({0}) = char_length({0})",
    contains="instr({0}, {1}) > 0",
    starts_with="instr({0}, {1}) = 1",  # `=` would overlook a last space
    ends_with="instr(right({0}, {length}), {1}) = 1",
    overflows=False,
    skips_null=(),
    add_days="{0} + INTERVAL {1} DAY",
    add_seconds="{0} + INTERVAL CAST({1} AS SIGNED) SECOND",
    functions={
        "weekday": "CAST(weekday({0}) + 1 AS {number})",
        "days": "CAST(datediff({0}, {1}) AS {number})",
        "seconds": "CAST(timestampdiff(SECOND, {1}, {0}) AS {number})",
    },
    other_shape="json_table",
    fence=f"LIMIT {2**64 - 1}",
    most_joined_rules=100_000,
    has_values=False,  # MySQL and MariaDB spell it differently
    max_steps=56,
)
