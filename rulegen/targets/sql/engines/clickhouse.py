"""Says how the SQL of ClickHouse differs from the defaults."""

from rulegen.targets.sql.dialect import Dialect, TypeNames

_HAS_TYPE = "match(toTypeName({{0}}), '^(LowCardinality.)?(Nullable.)?({0})')"
_NUMBERS = "U?Int[0-9]|Float|Decimal"

CLICKHOUSE = Dialect(
    name="clickhouse",
    title="ClickHouse",
    quotes="``",
    escapes_names=True,
    types=TypeNames(
        *(
            f"Nullable({name})"
            for name in ("Float64", "String", "Bool", "Date32", "DateTime64(0, 'UTC')", "Float32")
        )
    ),
    # A bare `DATE` starts in 1970, and a time in any other zone may not exist.
    date="toDate32('{0}')",
    date_time="toDateTime64('{0}', 0, 'UTC')",
    escaped_string="'{0}'",
    escapes_bytes=True,
    long_decimal="toFloat64(toString({0}))",
    trim_text=r"replaceRegexpAll({0}, '^[\\s\\pZ]+|[\\s\\pZ]+$', '')",
    whole_seconds="toDateTime64(left(toString({0}), 19), 0, 'UTC')",
    to_text="toString({0})",
    holds_text="NOT " + _HAS_TYPE.format(f"{_NUMBERS}|Bool"),
    holds_numbers=_HAS_TYPE.format(_NUMBERS),
    holds_decimals=_HAS_TYPE.format("Float|DateTime64"),
    holds_booleans=_HAS_TYPE.format("Bool"),
    inexact_numbers=(
        (
            _HAS_TYPE.format("Float32|Decimal") + " AND isFinite({1})",
            "toFloat64OrNull(toString({0}))",
        ),
    ),
    without_zeros="replaceRegexpOne({0}, '[.]0+$', '')",
    trim="replaceRegexpAll({0}, {2}, '')",
    matches="match({0}, {1})",
    # A day that does not exist would be read as one in the next month.
    is_date="match({0}, {1}) AND toString(toDate32OrNull(left({0}, 10))) = left({0}, 10)",
    parse_date="toDate32OrNull(left({0}, 10))",
    fail="CAST(toFloat64(ifNull({0}, '0')) AS {1})",  # the message of `throwIf` must be constant
    is_eager=True,
    translate="translateUTF8({0}, {1}, {2})",
    contains="position({0}, {1}) > 0",
    starts_with="startsWith({0}, {1})",
    ends_with="endsWith({0}, {1})",
    finite="CASE WHEN isFinite({0}) THEN {0} END",
    add_days="addDays(toDate32({0}), toInt64({1}))",
    add_seconds="addSeconds({0}, toInt64({1}))",
    midnight="toDateTime64(toString({0}), 0, 'UTC')",
    functions={
        "fold": "lowerUTF8({0})",
        "weekday": "CAST(toDayOfWeek({0}) AS {number})",
        "day_of": "toDate32({0})",
        "days": "CAST(dateDiff('day', {1}, {0}) AS {number})",
        "seconds": "CAST(dateDiff('second', {1}, {0}) AS {number})",
    },
    pick="[{0}][{1}]",
    all_but=("t.*", "t.* EXCEPT ({0})"),
    # Merging the steps takes exponential time.
    long_chain=(6, "SETTINGS query_plan_merge_expressions = 0"),
    max_steps=40,
)
