"""Says how the SQL of Spark differs from the defaults."""

from rulegen.targets.sql.dialect import Dialect, TypeNames

SPARK = Dialect(
    name="spark",
    title="Spark",
    quotes="``",
    substitutes_variables=True,
    types=TypeNames(text="STRING", date_time="TIMESTAMP_NTZ", single="FLOAT"),
    date_time="TIMESTAMP_NTZ '{0}'",
    escaped_string="'{0}'",
    # `date_trunc` would pass through the session's zone, which lacks some hours.
    whole_seconds="CAST(substr(CAST({0} AS STRING), 1, 19) AS TIMESTAMP_NTZ)",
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
    stored_number="try_cast({0} AS DOUBLE)",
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
    all_but=("t.*, struct(t.*) AS table_row_", "table_row_.*"),  # `* EXCEPT` needs version 4
    largest_chain=(16, 400),  # the analyzer copies every column at every step
    other_shape="lateral",
    max_steps=80,
)
