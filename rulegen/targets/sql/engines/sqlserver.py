"""Says how the SQL of SQL Server differs from the defaults."""

from rulegen.targets.sql.dialect import Dialect, TypeNames, shortest

_CAST, _ALL_DIGITS = "CAST({0} AS NVARCHAR(4000))", "CONVERT(NVARCHAR(4000), {0}, 2)"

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
    to_text=f"{_CAST} COLLATE Latin1_General_100_BIN2",
    whole_seconds="CAST(datetrunc(second, CAST({0} AS DATETIME2)) AS DATETIME2(0))",
    # A cast prints six digits of a float. Style 2 prints sixteen, and leaves text as it is.
    code_to_text=(
        f"CASE WHEN {_ALL_DIGITS} LIKE '%e[-+]___' AND {_ALL_DIGITS} <> {_CAST}\n"
        f"  AND (datalength({{0}}) = 8 OR {_CAST} LIKE '%e+%')\n"
        f"  THEN format(CAST({_ALL_DIGITS} AS FLOAT), '0.###############', 'en-US')\n"
        f"  ELSE {_CAST} END COLLATE Latin1_General_100_BIN2"
    ),
    date_to_text="CONVERT(NVARCHAR(4000), {0}, 126)",
    holds_text="CAST(CASE WHEN 1 = 0 THEN {0} ELSE '01' END AS VARCHAR(40)) = '01'",
    holds_numbers="CAST(CASE WHEN 1 = 0 THEN {0} ELSE '01' END AS VARCHAR(40)) LIKE '1%'",
    inexact_numbers=(
        (
            "datalength({0}) = 4 AND {1} <> floor({1}) AND {1} = CAST({0} AS REAL)",
            shortest("round({1}, DECIMALS - floor(log10(abs({1}))))", "CAST({} AS REAL)"),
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
    other_shape="apply",
    nests_with=False,
    max_depth=8,
    max_columns=4096,
    max_view_columns=1024,
    create_table="SELECT * INTO {0} FROM (\n{1}\n) AS scored",
    row_number="ROW_NUMBER() OVER (ORDER BY (SELECT NULL))",
    first_rows="SELECT TOP {2} {0} FROM {1}",
)
