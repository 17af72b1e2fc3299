"""Says how standard SQL differs from the defaults.

It keeps to what Oracle, Redshift, Teradata and SAS share where it can: no `WITH`, no `AS` before a
table's alias, and no cast in a list of rules that only compare.
"""

from rulegen.targets.sql.dialect import Dialect, TypeNames

_DAYS = "(CAST({0} AS DATE) - CAST({1} AS DATE))"
_CLOCK = "3600 * extract(HOUR FROM {0}) + 60 * extract(MINUTE FROM {0}) + extract(SECOND FROM {0})"

ANSI = Dialect(
    name="ansi",
    title="standard SQL",
    is_always_plain=True,
    alias="",
    types=TypeNames("DOUBLE PRECISION", "VARCHAR(4000)"),
    whole_seconds="{0}",
    to_text="CAST({0} AS VARCHAR(4000))",
    unlowered=None,
    translate=None,
    contains="{0} LIKE {like}",
    starts_with="{0} LIKE {like}",
    ends_with="{0} LIKE {like}",
    overflows=False,
    functions={
        # The first of January 1900 was a Monday.
        "weekday": "CAST(mod(mod(CAST({0} AS DATE) - DATE '1900-01-01', 7) + 7, 7) + 1 AS "
        "{number})",
        "seconds": (
            f"(CAST({_DAYS} AS {{number}}) * 86400 + ({_CLOCK}) - ({_CLOCK.replace('{0}', '{1}')}))"
        ),
    },
    other_shape="nested",
    max_steps=60,
    first_rows="SELECT {0} FROM {1} FETCH FIRST {2} ROWS ONLY",
)
