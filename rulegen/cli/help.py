"""Lays out `--help` as plain text, with options in sections and no names of Python types."""

from collections.abc import Iterable
from typing import Any

from typer.core import TyperCommand, TyperGroup

_EXAMPLE = "Example: "
_WIDEST_TERM = 30


class PlainHelpCommand(TyperCommand):
    """A command whose help gives its description, its options by section, and its example."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [each for each in self.params if _is_argument(each)]
        return [str(self.options_metavar), *map(_term, arguments)]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        description, _, example = (self.help or "").partition(_EXAMPLE)
        self.format_usage(ctx, formatter)
        _write_description(formatter, description)
        _write_sections(formatter, map(_parameter_row, self.get_params(ctx)))
        with formatter.section("Example"):
            formatter.write(f"  {example.strip()}\n")  # unwrapped, so that it can be copied


class PlainHelpGroup(TyperGroup):
    """The program itself, whose help lists the commands by section."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self.format_usage(ctx, formatter)
        _write_description(formatter, self.help or "")
        _write_sections(formatter, map(_command_row, self.commands.values()))
        _write_sections(formatter, map(_parameter_row, self.get_params(ctx)))


def _write_description(formatter: Any, description: str) -> None:
    formatter.write_paragraph()
    with formatter.indentation():
        formatter.write_text(description.strip())


def _write_sections(formatter: Any, rows: Iterable[tuple[str, str, str]]) -> None:
    """Write each term and its meaning under its title. Arguments and general options come first."""
    sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
    for title, term, meaning in rows:
        sections.setdefault(title, []).append((term, meaning))
    for title, terms in sections.items():
        if terms:
            with formatter.section(title):
                formatter.write_dl(terms, col_max=_WIDEST_TERM)


def _command_row(command: Any) -> tuple[str, str, str]:
    return command.rich_help_panel, command.name, command.help.partition("\n\n")[0]


def _parameter_row(parameter: Any) -> tuple[str, str, str]:
    if _is_argument(parameter):
        return "Arguments", _term(parameter), parameter.help or ""
    meaning = parameter.help
    if parameter.required:
        meaning += " Required."
    elif parameter.default:
        meaning += f" By default {parameter.default}."
    term = f"{', '.join(parameter.opts)} {parameter.metavar or ''}".strip()
    # In older versions of typer, `--help` is an option of click's, which has no section.
    return getattr(parameter, "rich_help_panel", None) or "Options", term, meaning


def _term(argument: Any) -> str:
    return str(argument.metavar if argument.required else f"[{argument.metavar}]")


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")
