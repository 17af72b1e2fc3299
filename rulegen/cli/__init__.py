"""The command line. Each group of `COMMANDS` is a module, with a thin function for each command."""

import atexit
import gc
import logging
import re
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import pairwise
from typing import Annotated

import typer

from rulegen.cli.help import PlainHelpCommand, PlainHelpGroup
from rulegen.cli.output import fail, prepare_streams
from rulegen.support.errors import RulegenError
from rulegen.support.files import reason
from rulegen.support.notes import logger
from rulegen.support.options import mentioning_flags

COMMANDS = {
    "Learn": ("learn", "refit", "pca", "grade"),
    "Decide": ("eval", "ask", "score"),
    "Edit": ("edit", "check", "test", "fmt", "diff", "convert", "lsp"),
    "Judge": ("measure", "report"),
    "Ship": ("compile", "verify"),
}
# With no default for `--help`, typer would load its validator just to read that (see decide.py).
_NO_HELP_ASKED = {"help": False, "eval": {"help": False}}


def main(arguments: Sequence[str] | None = None) -> None:
    gc.set_threshold(50_000)  # imports and parsing make many objects and next to no cycles
    atexit.register(gc.freeze)  # or Python would search them all for cycles as it ends
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    prepare_streams()
    notes = logging.StreamHandler(sys.stderr)
    notes.setFormatter(logging.Formatter("note: %(message)s"))
    logger.addHandler(notes)
    # Ending by an exception lets a half-written file be cleared away. `nohup` is respected.
    for stop in signal.Signals:
        if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    try:
        _run(arguments)
    except RulegenError as error:
        fail(str(error))
    except BrokenPipeError:
        fail(None)  # the reader has seen enough, as `head` does
    except OSError as error:
        fail(f"{error.filename or 'cannot write the output'}: {reason(error)}")
    finally:
        logger.removeHandler(notes)


def _run(arguments: list[str]) -> None:
    _refuse_stray_password(arguments)
    streams = sys.stdout, sys.stderr
    try:
        with mentioning_flags():
            _app(arguments)(arguments, prog_name="rulegen", default_map=_NO_HELP_ASKED)
    except SystemExit as stop:
        # For a closed pipe typer gives status 1, which here means that something was found.
        if isinstance(stop.__context__, BrokenPipeError):
            sys.stdout, sys.stderr = streams  # its wrappers hide errors
            raise stop.__context__ from None
        sys.stdout.flush()
        sys.stderr.flush()
        raise


def _refuse_stray_password(arguments: list[str]) -> None:
    """Refuse a URL with a password anywhere but after `--db`, since an error would repeat it."""
    for before, word in pairwise(["", *arguments]):
        if before != "--db" and re.match(r"(?!--db=)(-[\w-]+=)?[\w+]+://[^/@\s]*:\S*@", word):
            help = "for a database, give a table's name as DATA, and `--db URL`"
            raise RulegenError("a file or DATA cannot be a URL", help)


def _app(arguments: list[str]) -> typer.Typer:
    """Build the app with only the command that was asked for, so that it starts quickly."""
    panels = {name: panel for panel, names in COMMANDS.items() for name in names}
    asked = [name for name in arguments[:1] if name in panels]
    app = typer.Typer(
        cls=PlainHelpGroup,
        add_completion=not asked,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_rulegen)
    for name in asked or panels:
        module = import_module(f"rulegen.cli.{panels[name].lower()}")
        settings = getattr(module, f"{name.upper()}_SETTINGS", {})
        register = app.command(name, cls=PlainHelpCommand, rich_help_panel=panels[name], **settings)
        register(getattr(module, name))
    return app


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"rulegen {version('rulegen')}")
        raise typer.Exit


def _rulegen(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Learn short business rules from a table, edit them by hand, and run them anywhere.

    `rulegen COMMAND --help` gives a command's options and an example.
    """
