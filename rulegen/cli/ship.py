"""The commands that export rules and verify the exports."""

from typing import Annotated, Any, Literal

import typer

import rulegen
from rulegen.cli.options import Json, RulesFile, taking
from rulegen.cli.output import exit_unless, show
from rulegen.support.errors import RulegenError
from rulegen.targets.options import ExportOptions, SqlOptions
from rulegen.verify.options import VerifyOptions


@taking(SqlOptions)
def compile(
    file: RulesFile,
    to: Annotated[
        Literal["python", "sql"], typer.Option(metavar="python|sql", help="The language to write.")
    ],
    **options: Any,
) -> None:
    """Write the rules as a standalone Python module or SQL query.

    Example: rulegen compile examples/weather.rules --to sql --dialect postgres --table days
    """
    options = {"output": "-"} | {
        name: value for name, value in options.items() if value is not False
    }
    if to == "sql":
        rulegen.load(file).to_sql(**options)
    elif for_sql := [name for name in options if not hasattr(ExportOptions, name)]:
        raise RulegenError(f"`--{for_sql[0]}` goes with `--to sql`")
    else:
        rulegen.load(file).to_python(**options)


@taking(VerifyOptions)
def verify(file: RulesFile, json: Json = False, **options: Any) -> None:
    """Check that the exported Python and SQL give the same answers.

    They run beside the evaluator, at every rule's boundaries and on the rows of DATA.
    With --db the SQL runs on that engine, and nothing is written to it.
    It is the SQL that compile writes, or with --sql the file that you ship.

    Example: rulegen verify examples/weather.rules examples/weather.csv
    """
    result = rulegen.load(file).verify(**options)
    show(result, json)
    exit_unless(result.ok)
