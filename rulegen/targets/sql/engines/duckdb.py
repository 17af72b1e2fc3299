"""Says how the SQL of DuckDB differs from the defaults."""

from rulegen.targets.sql.dialect import Dialect, TypeNames, shortest

_TRIM = r"trim({0}, e' \t\r\n' || chr(160) || chr(12288))"

DUCKDB = Dialect(
    name="duckdb",
    title="DuckDB",
    types=TypeNames(single="FLOAT"),
    present=dict.fromkeys(("date", "date time"), "CASE WHEN isfinite({0}) THEN {0} END"),
    long_decimal="{0}::VARCHAR::DOUBLE",
    trim_text=_TRIM,
    trim_spaces=_TRIM,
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
            shortest("printf('%.DECIMALSe', {1})", "TRY_CAST({} AS FLOAT)") + "::DOUBLE",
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
    checks_subtotals=False,  # planning takes longer for every step
    add_seconds="{0} + to_microseconds(CAST({1} AS BIGINT) * 1000000)",
    position="list_position([{0}], {1})",  # a long IN becomes a join, which reorders the rows
    pick="[{0}][{1}]",
    all_but=("t.*", "t.* EXCLUDE ({0})"),
    max_steps=120,
)
