"""Finds the kind of each column of a table, from what its driver says of the types."""

from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from rulegen.targets.sql.schema import DOUBLE_DIGITS, Storage, storage_named

_POSTGRES: dict[Storage, tuple[object, ...]] = {
    "boolean": (16,),
    "integer": (20, 21, 23),
    "single": (700,),
    "double": (701,),
    "decimal": (1700,),
    "date": (1082,),
    "date time": (1114, 1184),
    "text": (25, 1043),
    "enum": (1042, 2950),  # padded text, and a UUID
}
_MYSQL: dict[Storage, tuple[object, ...]] = {
    "integer": (1, 2, 3, 8, 9),
    "single": (4,),
    "double": (5,),
    "decimal": (246,),
    "date": (10,),
    "date time": (7, 12),
    "text": (15, 252, 253, 254),
}
_SNOWFLAKE: dict[Storage, tuple[object, ...]] = {
    "decimal": (0,),
    "double": (1,),
    "text": (2,),
    "date": (3,),
    "date time": (8,),
    "boolean": (13,),
}
# ODBC drivers give the class of the values.
_CLASSES: dict[Storage, tuple[object, ...]] = {
    "boolean": (bool,),
    "integer": (int,),
    "double": (float,),
    "decimal": (Decimal,),
    "date": (date,),
    "date time": (datetime,),
    "text": (str,),
}
_CODES = {"postgresql": _POSTGRES, "mysql": _MYSQL, "mariadb": _MYSQL, "snowflake": _SNOWFLAKE}
_FIRST_USER_TYPE = 16_384  # in PostgreSQL, where such a type is mostly an enumeration
_SINGLE_BITS = 24


def storage_of(column: Sequence[Any], engine: str) -> Storage | None:
    """Give the kind of a column from its DB-API description, or None if that does not tell."""
    _, code, _, _, precision, scale, *_ = column
    if isinstance(code, str):
        # BigQuery's `FLOAT` has 64 bits.
        return "double" if (engine, code) == ("bigquery", "FLOAT") else storage_named(code)
    kinds = _CODES.get(engine, _CLASSES).items()
    storage = next((kind for kind, codes in kinds if code in codes), None)
    if storage == "decimal":
        if (engine, scale) == ("snowflake", 0):
            return "integer"
        return "decimal" if precision and precision <= DOUBLE_DIGITS else "long decimal"
    if code is float and precision == _SINGLE_BITS:
        return "single"
    return "enum" if engine == "postgresql" and code >= _FIRST_USER_TYPE else storage
