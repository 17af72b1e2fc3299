"""Says how the SQL of Snowflake differs from the defaults."""

from rulegen.targets.sql.dialect import Dialect, TypeNames

SNOWFLAKE = Dialect(
    name="snowflake",
    title="Snowflake",
    is_tested=False,
    folds_names=str.upper,
    types=TypeNames(date_time="TIMESTAMP_NTZ"),
    double="{0}::DOUBLE",
    # Without a format, dates are read and printed as the session's settings say.
    date="to_date('{0}', 'YYYY-MM-DD')",
    date_time="to_timestamp_ntz('{0}', 'YYYY-MM-DD HH24:MI:SS')",
    parse_date="to_date(substr({0}, 1, 10), 'YYYY-MM-DD')",
    date_to_text=(
        "COLLATE(CASE WHEN regexp_instr(system$typeof({0}), '^(DATE|TIMESTAMP)') > 0"
        " THEN to_varchar(CAST({0} AS TIMESTAMP_NTZ), 'YYYY-MM-DD HH24:MI:SS')"
        " ELSE CAST({0} AS VARCHAR) END, '')"
    ),
    whole_seconds="date_trunc('second', CAST({0} AS TIMESTAMP_NTZ))",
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
    all_but=("t.*", "t.* EXCLUDE ({0})"),
)
