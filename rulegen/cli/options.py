"""Turns the library's options into flags, and declares those that only the command line has."""

from collections.abc import Callable
from dataclasses import MISSING, Field, fields
from functools import wraps
from inspect import Parameter, Signature, get_annotations, signature
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from rulegen.support.options import declared, flag_of

Command = Callable[..., None]
RulesFile = Annotated[Path, typer.Argument(metavar="RULES", help="A rule file.")]
RulesFiles = Annotated[list[Path], typer.Argument(metavar="RULES...", help="Rule files.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
_SHORT_FLAGS = {"output": ["-o"]}


def taking(cls: Any, required: str | None = None) -> Callable[[Command], Command]:
    """Give a command a flag for each option of `cls`. It gets those that are set as keywords."""
    by_name = {field.name: field for field in fields(cls)}
    flags = {name: flag for name, field in by_name.items() if (flag := declared(field.type)[1])}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_flags(**values: Any) -> None:
            for name, flag in flags.items():
                if values[name] is None:
                    del values[name]
                elif flag.parse:
                    values[name] = flag.parse(values[name])
            command(**values)

        own = [p for p in signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        # The help lists a command's own options first, those that it shares next, and JSON last.
        names = dict.fromkeys(name for base in cls.__mro__ for name in get_annotations(base))
        made = [_parameter(by_name[name], name == required) for name in names if name in flags]
        ordered = sorted((*own, *made), key=lambda parameter: parameter.name == "json")
        parameters = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in ordered]
        with_flags.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {p.name: p.annotation for p in parameters}
        return with_flags

    return decorate


def _parameter(field: Field[Any], is_required: bool) -> Parameter:
    type, flag = declared(field.type)
    assert flag is not None
    default = field.default
    if default is MISSING or is_required:
        type, default = flag.type or type, Parameter.empty
    elif flag.type:
        type, default = flag.type | None, None
    shown: dict[str, Any] = {
        "metavar": flag.metavar or "|".join(_choices(type)) or None,
        "help": flag.help,
        "rich_help_panel": flag.panel,
        "autocompletion": _dialects if field.name == "dialect" else None,
    }
    names = [*_SHORT_FLAGS.get(field.name, ()), flag_of(field.name)]
    info = typer.Argument(**shown) if flag.is_argument else typer.Option(*names, **shown)
    return Parameter(
        field.name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[type, info]
    )


def _choices(type: Any) -> list[str]:
    """List the values of a `Literal`, which may be optional. Any other type has none."""
    if get_origin(type) is Literal:
        return list(get_args(type))
    return [choice for part in get_args(type) for choice in _choices(part)]


def _dialects() -> list[str]:
    """List the dialects for the shell to complete. They are loaded only then."""
    from rulegen.targets.sql.engines import DIALECTS

    return list(DIALECTS)
