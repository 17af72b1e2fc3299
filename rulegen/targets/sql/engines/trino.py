"""Says how the SQL of Trino, and so of Athena, differs from the defaults."""

from rulegen.targets.sql.dialect import Dialect, TypeNames

TRINO = Dialect(
    name="trino",
    title="Trino or Athena",
    ascii_names=True,  # it lowers a name, and then may not find it
    types=TypeNames(date_time="TIMESTAMP(3)"),
    long_decimal="CAST(CAST({0} AS VARCHAR) AS DOUBLE)",
    whole_seconds="CAST(date_trunc('second', {0}) AS TIMESTAMP(3))",
    # A double is printed with an exponent, as `7.0E0`.
    without_zeros=(
        "regexp_replace(coalesce(CAST(TRY_CAST({0} AS DECIMAL(38, 18)) AS VARCHAR), {0}),\n"
        "  '([.][0-9]*[1-9])0+$|[.]0+$', '$1')"
    ),
    holds_text="NOT regexp_like(typeof({0}), 'int$|^integer|^decimal|double|real|boolean')",
    holds_numbers="regexp_like(typeof({0}), 'int$|^integer|^decimal|double|real')",
    holds_decimals="regexp_like(typeof({0}), '^decimal|double|real|^timestamp')",
    holds_booleans="typeof({0}) = 'boolean'",
    inexact_numbers=(
        (
            "regexp_like(typeof({0}), '^decimal|real') AND is_finite({1})",
            "CAST(CAST({0} AS VARCHAR) AS DOUBLE)",
        ),
    ),
    trim="trim(BOTH {1} FROM {0})",
    trim_spaces="trim({0}, U&' \\0009\\000d\\000a\\00a0\\3000')",
    matches="regexp_like({0}, {1})",
    fail="CAST(fail({0}) AS {1})",
    unlowered=None,  # its Java may not know the newest letters
    is_ascii="length(to_utf8({0})) = length({0})",
    contains="strpos({0}, {1}) > 0",
    ends_with="substr({0}, -{length}) = {1}",
    finite="CASE WHEN is_finite({0}) THEN {0} END",
    add_days="date_add('day', CAST({1} AS BIGINT), {0})",
    add_seconds="date_add('second', CAST({1} AS BIGINT), {0})",
    functions={
        "weekday": "CAST(day_of_week({0}) AS {number})",
        "days": "CAST(date_diff('day', {1}, {0}) AS {number})",
        "seconds": "CAST(date_diff('second', {1}, {0}) AS {number})",
    },
    skips_null=(),
    pick="ARRAY[{0}][{1}]",
    other_shape="lateral",
    max_steps=80,
    max_length=1_000_000,
)
