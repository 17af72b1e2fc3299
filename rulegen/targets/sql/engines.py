"""Lists the dialects, each by how it differs from the defaults."""

from rulegen.support.errors import RulegenError, nearest
from rulegen.support.formatting import listing
from rulegen.targets.sql.dialect import WITHOUT_ZEROS, Dialect, TypeNames


def _shortest(rounded: str, as_single: str) -> str:
    """Write the first of a 32-bit float's roundings to 6, 7, 8 and 9 digits that gives it back.

    No engine always prints that decimal itself. `rounded` has DECIMALS, or as many NINES.
    """
    *tries, last = (
        rounded.replace("DECIMALS", str(decimals)).replace("NINES", "9" * decimals)
        for decimals in range(5, 9)
    )
    arms = (f"  WHEN {as_single.format(each)} THEN {each}" for each in tries)
    return "\n".join(["CASE {1}", *arms, f"  ELSE {last} END"])


DUCKDB = Dialect(
    name="duckdb",
    title="DuckDB",
    to_text="{0}::VARCHAR COLLATE C",
    is_trimmed="{0} BETWEEN '!' AND '~' AND ({0})[-1] BETWEEN '!' AND '~'",
    holds_text="typeof({0}) = 'VARCHAR' OR typeof({0}) ^@ 'ENUM'",
    holds_numbers="typeof({0}) SIMILAR TO '.*INT|U?INTEGER|DECIMAL.*|DOUBLE|FLOAT'",
    holds_decimals="typeof({0}) SIMILAR TO 'DECIMAL.*|DOUBLE|FLOAT'",
    # `LIKE` would be refused here for a column that has a collation of its own.
    without_zeros=r"regexp_replace({0}, '([.][0-9]*[1-9])0+$|[.]0+$', '\1')",
    holds_booleans="typeof({0}) = 'BOOLEAN'",
    inexact_numbers=(
        (
            # Now and then it prints all the digits of a float, and not the fewest.
            "typeof({0}) = 'FLOAT' AND isfinite({1}) AND {0}::VARCHAR::DOUBLE = {1}",
            _shortest("printf('%.DECIMALSe', {1})", "TRY_CAST({} AS FLOAT)") + "::DOUBLE",
        ),
        # Before version 2, the cast of a long decimal rounds twice.
        (
            "typeof({0}) SIMILAR TO 'FLOAT|DECIMAL.(1[6-9]|[23].),.*' AND isfinite({1})",
            "{0}::VARCHAR::DOUBLE",
        ),
    ),
    matches="regexp_matches({0}, {1})",
    fail="error({0})",
    unlowered="ς",
    finite="CASE WHEN isfinite({0}) THEN {0} END",
    add_seconds="{0} + to_microseconds(CAST({1} AS BIGINT) * 1000000)",
    position="list_position([{0}], {1})",  # a long IN becomes a join, which reorders the rows
    pick="[{0}][{1}]",
    max_steps=120,
)

SQLITE = Dialect(
    name="sqlite",
    title="SQLite",
    types=TypeNames("REAL", "TEXT", "INTEGER", "TEXT", "TEXT"),
    misreads_decimals=True,
    booleans=("0", "1"),
    date="'{0}'",
    date_time="'{0}'",
    characters="char({codes})",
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
    step="subquery",
    max_depth=8,
    max_columns=2000,
)

POSTGRES = Dialect(
    name="postgres",
    title="PostgreSQL",
    types=TypeNames("float8", "text", "boolean", "date"),
    double="{0}::float8",
    escaped_string="E'{0}'",
    to_text='{0}::text COLLATE "C"',
    date_to_text="(to_json({0}) #>> '{{}}') COLLATE \"C\"",
    # '01' takes the column's type, so the planner settles this once and drops the other branch.
    holds_text="(CASE WHEN FALSE THEN {0} ELSE '01' END)::text = '01'",
    holds_numbers="pg_typeof({0}) IN ('int2', 'int4', 'int8', 'numeric', 'float8', 'real')",
    holds_decimals="pg_typeof({0}) IN ('numeric', 'float8', 'real')",
    holds_booleans="pg_typeof({0}) = 'boolean'::regtype",
    inexact_numbers=(
        (
            "pg_typeof({0}) = 'real'::regtype AND abs({1}) < 'Infinity'",
            _shortest("to_char({1}, '9.NINESEEEE')", "{}::real") + "::float8",
        ),
    ),
    trim="btrim({0}, {1})",
    matches="{0} ~ {1}",
    unlowered=None,
    is_ascii="octet_length({0}) = length({0})",
    contains="strpos({0}, {1}) > 0",
    ends_with="right({0}, {length}) = {1}",
    finite="CASE WHEN abs({0}) < 'Infinity' THEN {0} END",
    overflows=False,
    pick="(ARRAY[{0}])[{1}]",
    pick_json="({0}::jsonb ->> ({1} - 1))",
    step="fenced",
    max_columns=1664,
    max_view_columns=1600,
)

MYSQL = Dialect(
    name="mysql",
    title="MySQL or MariaDB",
    quotes="``",
    types=TypeNames(text="CHAR", boolean="SIGNED", date_time="DATETIME"),
    booleans=("0", "1"),
    unicode_string="_utf8mb4'{0}'",
    characters="_utf8mb4 X'{utf8}'",
    concat="concat",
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
            _shortest("round({1}, DECIMALS - floor(log10(abs({1}))))", "CAST({} AS FLOAT)"),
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
    step="json_table",
    max_steps=56,
)

SPARK = Dialect(
    name="spark",
    title="Spark",
    quotes="``",
    substitutes_variables=True,
    types=TypeNames(text="STRING", date_time="TIMESTAMP_NTZ"),
    date_time="TIMESTAMP_NTZ '{0}'",
    escaped_string="'{0}'",
    to_text="CAST({0} AS STRING)",
    holds_text="typeof({0}) RLIKE 'string|char|date|time|interval'",  # a time casts to seconds
    holds_numbers="typeof({0}) RLIKE 'int$|decimal|double|float'",
    holds_decimals="typeof({0}) RLIKE 'decimal|double|float'",
    holds_booleans="typeof({0}) = 'boolean'",
    inexact_numbers=(
        (
            "typeof({0}) = 'float' AND abs({1}) BETWEEN 1e-99 AND 1e99",
            "element_at(filter(transform(\n"
            "  transform(sequence(5, 8), _n -> _n - floor(log10(abs({1})))),\n"
            "  _k -> double(bigint(rint({1} * pow(10, _k))) || 'e' || -_k)),\n"
            "  _v -> float(_v) = {1}), 1)",
        ),
    ),
    # From ten million up, a double is printed with an exponent.
    without_zeros=(
        "regexp_replace(coalesce(CAST(try_cast({0} AS DECIMAL(38, 18)) AS STRING), {0}),\n"
        "  '[.]0+$|(?<=^0)E-18$|(?<=[.][0-9]{{0,17}}[1-9])0+$', '')"
    ),
    trim="btrim({0}, {1})",
    matches="{0} RLIKE {1}",
    fail="raise_error({0})",
    starts_with="startswith({0}, {1})",
    ends_with="endswith({0}, {1})",
    finite="CASE WHEN abs({0}) < double('inf') THEN {0} END",
    functions={
        "weekday": "CAST(weekday({0}) + 1 AS {number})",
        "days": "CAST(datediff({0}, {1}) AS {number})",
        "seconds": "CAST(CAST({0} - {1} AS BIGINT) AS {number})",
    },
    pick="element_at(array({0}), {1})",
    max_steps=80,
)

SNOWFLAKE = Dialect(
    name="snowflake",
    title="Snowflake",
    is_tested=False,
    upper_names=True,
    types=TypeNames(date_time="TIMESTAMP_NTZ"),
    double="{0}::DOUBLE",
    date_time="'{0}'::TIMESTAMP_NTZ",
    escaped_string="'{0}'",
    to_text="COLLATE(CAST({0} AS VARCHAR), '')",
    holds_text="startswith(system$typeof({0}), 'VARCHAR')",
    holds_numbers="regexp_instr(system$typeof({0}), '^(NUMBER|FLOAT)') > 0",
    holds_decimals="startswith(system$typeof({0}), 'NUMBER')",
    holds_booleans="startswith(system$typeof({0}), 'BOOLEAN')",
    matches="regexp_instr({0}, {1}) > 0",
    starts_with="startswith({0}, {1})",
    ends_with="endswith({0}, {1})",
    finite="CASE WHEN abs({0}) < 'inf'::DOUBLE THEN {0} END",
    add_days="dateadd(day, CAST({1} AS BIGINT), {0})",
    add_seconds="dateadd(second, CAST({1} AS BIGINT), {0})",
    functions={
        "weekday": "CAST(dayofweekiso({0}) AS {number})",  # whatever WEEK_START is
        "seconds": "CAST(datediff(second, {1}, {0}) AS {number})",
    },
    skips_null=(),
    step="comma_lateral",
)

BIGQUERY = Dialect(
    name="bigquery",
    title="BigQuery",
    is_tested=False,
    quotes="``",
    escapes_names=True,
    ascii_names=True,
    types=TypeNames("FLOAT64", "STRING", "BOOL", date_time="DATETIME"),
    date_time="DATETIME '{0}'",
    escaped_string="'{0}'",
    to_text="COLLATE(CAST({0} AS STRING), '')",
    holds_text="typeof({0}) = 'STRING'",
    holds_numbers="typeof({0}) IN ('INT64', 'FLOAT64', 'NUMERIC', 'BIGNUMERIC')",
    holds_booleans="typeof({0}) = 'BOOL'",
    matches="regexp_contains({0}, {1})",
    contains="strpos({0}, {1}) > 0",
    fail="error({0})",
    finite="CASE WHEN NOT is_inf({0}) AND NOT is_nan({0}) THEN {0} END",
    overflows=False,
    skips_null=(),
    add_days="date_add({0}, INTERVAL CAST({1} AS INT64) DAY)",
    add_seconds="datetime_add({0}, INTERVAL CAST({1} AS INT64) SECOND)",
    functions={
        "weekday": "CAST(mod(extract(DAYOFWEEK FROM {0}) + 5, 7) + 1 AS {number})",
        "days": "CAST(date_diff({0}, {1}, DAY) AS {number})",
        "seconds": "CAST(datetime_diff({0}, {1}, SECOND) AS {number})",
    },
    pick="[{0}][ORDINAL({1})]",
    step="unnest",
    max_columns=10_000,
    max_length=1024 * 1024,
)

SQLSERVER = Dialect(
    name="sqlserver",
    title="SQL Server",
    is_tested=False,
    quotes="[]",
    types=TypeNames("FLOAT", "NVARCHAR(4000)", "BIT", date_time="DATETIME2(0)"),
    booleans=("0", "1"),
    date="CAST('{0}' AS DATE)",
    date_time="CAST('{0}' AS DATETIME2(0))",
    unicode_string="N'{0}'",
    characters="nchar({code})",
    concat="+",
    to_text="CAST({0} AS NVARCHAR(4000)) COLLATE Latin1_General_100_BIN2",
    date_to_text="CONVERT(NVARCHAR(4000), {0}, 126)",
    holds_text="CAST(CASE WHEN 1 = 0 THEN {0} ELSE '01' END AS VARCHAR(40)) = '01'",
    holds_numbers="CAST(CASE WHEN 1 = 0 THEN {0} ELSE '01' END AS VARCHAR(40)) LIKE '1%'",
    inexact_numbers=(
        (
            "datalength({0}) = 4 AND {1} <> floor({1}) AND {1} = CAST({0} AS REAL)",
            _shortest("round({1}, DECIMALS - floor(log10(abs({1}))))", "CAST({} AS REAL)"),
        ),
    ),
    trim="trim({1} FROM {0})",
    is_number="{0} LIKE '%[0-9]%' AND {0} NOT LIKE '%d%' AND TRY_CAST({0} AS FLOAT) IS NOT NULL",
    is_date="{0} + ' ' LIKE '[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9][ t,]%'",
    parse_date="CAST(left({0}, 10) AS DATE)",
    substring="substring",
    text_from="substring({0}, {1}, 4000)",
    ignores_case=True,
    overflows=False,
    contains="charindex({1}, {0}) > 0",
    starts_with="charindex({1}, {0}) = 1",
    ends_with="charindex(reverse({1}), reverse({0})) = 1",
    add_days="dateadd(day, CAST({1} AS INT), {0})",
    add_seconds=(  # `dateadd` takes only 32 bits
        "dateadd(second, CAST({1} AS BIGINT) % 86400,\n"
        "  dateadd(day, CAST({1} AS BIGINT) / 86400, {0}))"
    ),
    functions={
        "year": "CAST(year({0}) AS {number})",
        "month": "CAST(month({0}) AS {number})",
        "day": "CAST(day({0}) AS {number})",
        # The calendar starts on a Monday, whatever DATEFIRST is.
        "weekday": "CAST(datediff(day, CAST('0001-01-01' AS DATE), {0}) % 7 + 1 AS {number})",
        "hour": "CAST(datepart(hour, {0}) AS {number})",
        "days": "CAST(datediff(day, {1}, {0}) AS {number})",
        "seconds": "CAST(datediff_big(second, {1}, {0}) AS {number})",
        "ln": "log(CASE WHEN {0} > 0 THEN {0} END)",
    },
    step="apply",
    max_depth=8,
    max_columns=4096,
    max_view_columns=1024,
    create_table="SELECT * INTO {0} FROM (\n{1}\n) AS scored",
    row_number="ROW_NUMBER() OVER (ORDER BY (SELECT NULL))",
    first_rows="SELECT TOP {2} {0} FROM {1}",
)

DIALECTS = {
    dialect.name: dialect
    for dialect in (DUCKDB, SQLITE, POSTGRES, MYSQL, SPARK, SNOWFLAKE, BIGQUERY, SQLSERVER)
}
_OTHER_NAMES = {"postgresql": POSTGRES, "mariadb": MYSQL, "mssql": SQLSERVER, "databricks": SPARK}


def find_dialect(name: str) -> Dialect | None:
    """Find a dialect by our name for it, or by SQLAlchemy's."""
    return (DIALECTS | _OTHER_NAMES).get(name.lower())


def dialect_named(name: str) -> Dialect:
    if found := find_dialect(name):
        return found
    meant = nearest(name, DIALECTS)
    help = f"did you mean `{meant}`?" if meant else f"the dialects are {listing(DIALECTS)}"
    raise RulegenError(f"there is no SQL dialect for `{name}`", help)
