"""Says how the SQL of PostgreSQL differs from the defaults."""

from rulegen.targets.sql.dialect import Dialect, TypeNames, shortest

POSTGRES = Dialect(
    name="postgres",
    title="PostgreSQL",
    folds_names=str.lower,
    types=TypeNames("float8", "text", "boolean", "date"),
    double="{0}::float8",
    escaped_string="E'{0}'",
    present={
        "decimal": "nullif({0}, 'NaN')",
        "long decimal": "CASE WHEN {0} - {0} = 0 THEN {0} END",
        **dict.fromkeys(("date", "date time"), "CASE WHEN isfinite({0}) THEN {0} END"),
    },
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
            shortest("to_char({1}, '9.NINESEEEE')", "{}::real") + "::float8",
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
    other_shape="fenced",
    fence="OFFSET 0",
    most_joined_rules=24,  # a hash join works out its key twice
    max_columns=1664,
    max_view_columns=1600,
)
