"""Declares each option once, as a field of a dataclass that is annotated with a `Flag`.

The library's keywords, the command line's flags and the estimator's parameters all come from
those fields.
"""

import json
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, field, fields
from functools import wraps
from inspect import signature
from typing import (
    Annotated,
    Any,
    Concatenate,
    NamedTuple,
    ParamSpec,
    TypeVar,
    dataclass_transform,
    get_args,
    get_origin,
)

from rulegen.support.errors import RulegenError, require_unicode

_Keywords = ParamSpec("_Keywords")
_Options = TypeVar("_Options")
_Owner = TypeVar("_Owner")
_Result = TypeVar("_Result")

# A part of a whole: a number such as 0.05, or text such as "0.05" or "5%".
Share = float | str

# The flags that are not just their keyword with hyphens.
_FLAGS = {"with_rules": "--with"}
# The options that may name a file, and so hold any bytes.
_PATHS = {"data", "file", "db", "output", "with_rules", "against", "baseline", "new"}
_is_command_line = False


class Flag(NamedTuple):
    """Says how an option appears on the command line.

    `type` is what is typed there, if the library also takes other types. `parse` turns that into
    the library's value.
    """

    help: str
    metavar: str | None = None
    type: Any = None
    panel: str | None = None
    is_argument: bool = False
    parse: Callable[[Any], Any] | None = None


@dataclass_transform(kw_only_default=True, field_specifiers=(field,))
def options(cls: type[_Options]) -> type[_Options]:
    """Make a class of options. It gets no `repr`, since a database's URL may hold a password."""
    return dataclass(cls, kw_only=True, repr=False, eq=False)


def declared(annotation: Any) -> tuple[Any, Flag | None]:
    """Split a field's annotation into its type and its flag, if the command line has one."""
    type, flag = get_args(annotation) if get_origin(annotation) is Annotated else (annotation, None)
    return type, flag


def given(values: Any, cls: Any) -> list[str]:
    """Name the optional fields of `cls` that are not at their defaults in `values`."""
    optional = (each for each in fields(cls) if each.default is not MISSING)
    return [each.name for each in optional if _differs(getattr(values, each.name), each.default)]


def shared(values: Any, cls: Any) -> dict[str, Any]:
    """Give the fields of `cls` as they are in `values`, as keywords for other options."""
    return {each.name: getattr(values, each.name) for each in fields(cls)}


def _differs(value: object, default: object) -> bool:
    return type(value) is not type(default) or value != default  # an array has no plain `!=`


def as_share(value: Any) -> float | None:
    """Read a share such as `0.05` or `5%`, or give None if the value is no number."""
    text = str(value).strip()
    try:
        return float(f"{text[:-1].strip()}e-2" if text.endswith("%") else text)
    except ValueError:
        return None


def function_taking(
    cls: Callable[_Keywords, _Options],
) -> Callable[[Callable[[_Options], _Result]], Callable[_Keywords, _Result]]:
    """Give a function the fields of `cls` as its parameters. Its body gets them as one object."""
    return lambda function: _gathering(function, cls, own=0)


def method_taking(
    cls: Callable[_Keywords, _Options],
) -> Callable[
    [Callable[[_Owner, _Options], _Result]], Callable[Concatenate[_Owner, _Keywords], _Result]
]:
    """Do for a method what `function_taking` does for a function."""
    return lambda method: _gathering(method, cls, own=1)


def _gathering(function: Callable[..., Any], cls: Callable[..., Any], own: int) -> Any:
    written = signature(function)
    parameters = list(written.parameters.values())[:own] + [
        each.replace(annotation=declared(each.annotation)[0])
        for each in signature(cls).parameters.values()
    ]
    names = {each.name for each in parameters}

    @wraps(function)
    def gather(*arguments: Any, **keywords: Any) -> Any:
        if unknown := sorted(keywords.keys() - names):
            raise TypeError(
                f"{function.__name__}() got an unexpected keyword argument {unknown[0]!r}"
            )
        values = cls(*arguments[own:], **keywords)
        _refuse_undecoded_text(values)
        return function(*arguments[:own], values)

    gather.__signature__ = written.replace(parameters=parameters)  # type: ignore[attr-defined]
    gather.__annotations__ = {each.name: each.annotation for each in parameters[own:]}
    return gather


def _refuse_undecoded_text(values: Any) -> None:
    for name, value in vars(values).items():
        for text in value if isinstance(value, list | tuple | dict) else [value]:
            if isinstance(text, str) and name not in _PATHS:
                require_unicode(text, mention(name))


def share_of(value: Share, keyword: str) -> float:
    """Read an option that is a share, above 0 and at most 1."""
    share = as_share(value) or 0.0
    if not 0 < share <= 1:
        message = f"{mention(keyword)} is a share above 0 and up to 1, not `{value}`"
        raise RulegenError(message, "write one in twenty as 0.05 or as 5%")
    return share


def flag_of(keyword: str) -> str:
    return _FLAGS.get(keyword, "--" + keyword.replace("_", "-"))


def mention(keyword: str, value: object = None) -> str:
    """Spell an option for a message as the caller would write it: `--folds 5` or `folds=5`."""
    if value is None:
        return f"`{flag_of(keyword) if _is_command_line else keyword}`"
    if not _is_command_line:
        is_text = isinstance(value, str | Mapping)
        return f"`{keyword}={json.dumps(value, ensure_ascii=False) if is_text else value}`"
    if isinstance(value, Mapping):
        value = " ".join(f"{key}={item}" for key, item in value.items())
    elif isinstance(value, str) and " " in value:
        value = shlex.quote(value)
    shown = f"{value:g}" if isinstance(value, float) else value
    return f"`{flag_of(keyword)}`" if value is True else f"`{flag_of(keyword)} {shown}`"


def mention_call(command: str, switch: str, arguments: str = "") -> str:
    """Spell a command with a switch on: `rulegen measure --update` or `measure(update=True)`."""
    if _is_command_line:
        return f"`{' '.join(filter(None, ('rulegen', command, arguments, flag_of(switch))))}`"
    return f"`{command}(data, {switch}=True)`"


@contextmanager
def mentioning_flags() -> Iterator[None]:
    """Have messages name flags in place of keywords, on every thread, while a command runs."""
    global _is_command_line
    _is_command_line = True
    try:
        yield
    finally:
        _is_command_line = False
