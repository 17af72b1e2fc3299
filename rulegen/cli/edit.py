"""The commands that help to edit rules: they check, test, format, compare and convert."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import rulegen
from rulegen.analysis.options import DiffOptions, TestOptions
from rulegen.cli.options import Json, RulesFiles, taking
from rulegen.cli.output import exit_unless, print_json, show
from rulegen.interchange.options import ConvertOptions
from rulegen.support.errors import RulegenError
from rulegen.support.files import read_text, write_text
from rulegen.support.notes import note
from rulegen.workbench.options import EditOptions

if TYPE_CHECKING:
    from rulegen.render.check import FindingsView


@taking(EditOptions)
def edit(**options: Any) -> None:
    """Open the workbench, a page for editing rules with their figures in sight.

    With DATA alone, it learns rules from that table. It prints its address, and runs until Ctrl+C.

    Example: rulegen edit examples/loans.rules examples/loans.csv
    """
    _require("nicegui", extra="workbench")
    from rulegen.workbench.server import serve

    serve(EditOptions(**options))


def check(files: RulesFiles, json: Json = False) -> None:
    """Find errors, dead rules, uncovered cases and stale evidence.

    It is silent if it finds nothing. Hints alone leave the exit status at 0.

    Example: rulegen check examples/weather.rules
    """
    results = list(map(_findings, files))
    if json:
        print_json([findings.to_dict() for findings in results])
    elif any(results):
        print(*filter(None, results), sep="\n\n")
    exit_unless(all(findings.ok for findings in results))


def _findings(file: Path) -> "FindingsView":
    """Check a file. If it does not load, its errors are the findings."""
    from rulegen.render.check import FindingsView
    from rulegen.service.document import Document

    findings = Document(read_text(file), str(file)).findings
    if findings and not any(finding.line for finding in findings):  # it is no rule file at all
        raise RulegenError.of(finding.problem for finding in findings)
    return FindingsView(str(file), findings)


@taking(TestOptions)
def test(files: RulesFiles, json: Json = False, **options: Any) -> None:
    """Run or prove the test lines, and list the untested rules.

    Example: rulegen test examples/weather.rules --generate
    """
    runs = [(rules, rules.test(**options)) for rules in list(map(rulegen.load, files))]
    if json:
        print_json([run.to_dict() for _, run in runs])
    for rules, run in [] if json else runs:
        print(run, file=sys.stdout if run.generated is None else sys.stderr)
        if run.generated:
            # The line break keeps `>> RULES` safe for a file whose last line has none.
            lead = "" if rules.text.endswith(("\n", "\r")) else "\n"
            heading = [f"# {rules.source!r}"] if len(files) > 1 else []
            print(lead + "\n".join([*heading, *map(str, run.generated)]))
    exit_unless(all(run.ok for _, run in runs))


def fmt(
    files: RulesFiles,
    check: Annotated[
        bool, typer.Option("--check", help="Only name the files that would change.")
    ] = False,
) -> None:
    """Rewrite rule files in the standard layout, keeping their comments.

    Example: rulegen fmt examples/weather.rules --check
    """
    # Every file is read first, so that one with an error leaves them all as they were.
    loaded = {file: rulegen.load(file) for file in files}
    texts = {file: rules.fmt().text for file, rules in loaded.items()}
    untidy = [file for file, text in texts.items() if text != loaded[file].text]
    for file in untidy:
        if check:
            print(f"{file} is not in the standard layout")
        else:
            write_text(file, texts[file])
            note("file written", f"rewrote {file}")
    exit_unless(not (check and untidy))


@taking(DiffOptions)
def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The rule file before the edit.")],
    json: Json = False,
    **options: Any,
) -> None:
    """Show which cases two rule files decide differently.

    With DATA it also counts the rows that move.
    The exit status is 0 only if the files are shown to be equivalent.

    Example: rulegen diff examples/loans.rules edited.rules examples/loans.csv --holdout 0.2
    """
    result = rulegen.load(old).diff(**options)
    show(result, json)
    exit_unless(result.equivalent)


@taking(ConvertOptions, required="output")
def convert(**options: Any) -> None:
    """Convert between a rule file, an Excel workbook and DMN.

    The endings .rules, .xlsx and .dmn say which is which.

    Example: rulegen convert examples/credit.rules -o credit.xlsx
    """
    rulegen.convert(**options)


def lsp(
    stdio: Annotated[
        bool, typer.Option("--stdio", help="Changes nothing; some editors pass it.")
    ] = False,
) -> None:
    """Serve an editor, as a language server.

    The editor starts it, and talks to it on standard input and output.

    Example: rulegen lsp --stdio
    """
    _require("pygls", extra="lsp")
    from rulegen.lsp.server import serve

    serve()


def _require(package: str, extra: str) -> None:
    if not find_spec(package):
        help = f"install `rulegen[{extra}]`"
        raise RulegenError(f"this command needs the package `{package}`", help)
