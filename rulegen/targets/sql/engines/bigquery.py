"""Says how the SQL of BigQuery differs from the defaults."""

from rulegen.targets.sql.dialect import Dialect, TypeNames

BIGQUERY = Dialect(
    name="bigquery",
    title="BigQuery",
    is_tested=False,
    quotes="``",
    escapes_names=True,
    ascii_names=True,
    barred_in_names='!"$()*,./;?@[\\]^`{}~',
    types=TypeNames("FLOAT64", "STRING", "BOOL", date_time="DATETIME"),
    date_time="DATETIME '{0}'",
    escaped_string="'{0}'",
    whole_seconds="datetime_trunc(CAST({0} AS DATETIME), SECOND)",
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
    all_but=("t.*", "t.* EXCEPT ({0})"),
    max_columns=10_000,
    max_length=1024 * 1024,
)
