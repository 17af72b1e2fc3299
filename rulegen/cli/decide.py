"""The commands that decide one case or a table."""

import gc
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

import rulegen
from rulegen.cli.options import Json, RulesFile, taking
from rulegen.cli.output import print_json
from rulegen.scoring.options import ScoreOptions
from rulegen.support.errors import RulegenError
from rulegen.support.files import reason
from rulegen.support.formatting import visible
from rulegen.support.garbage import gc_paused

if TYPE_CHECKING:
    from rulegen.analysis.consultation import Consultation, Question

# RULES and CASE come as raw words: a case may start with a minus, like an option, and for a
# typed argument typer loads a validator that takes longer than all the rest of this command.
EVAL_SETTINGS = {
    "options_metavar": "[OPTIONS] RULES CASE",
    "context_settings": {"allow_extra_args": True, "ignore_unknown_options": True},
}


@gc_paused()
def eval(
    context: typer.Context,
    explain: Annotated[bool, typer.Option("--explain", help="Show the working.")] = False,
    json: Json = False,
) -> None:
    """Decide one case, and print it as a test line would.

    CASE is values in the order of the inputs, with ? for a missing one; name = value pairs;
    or a JSON object.

    Example: rulegen eval examples/weather.rules "rain, cold, normal, no wind"
    """
    from rulegen.language.cases import parse_case, print_test
    from rulegen.model.statements import Case, TestCase
    from rulegen.solver.case_runner import as_on_paper

    if unknown := [word for word in context.args if word.startswith("--")]:
        context.fail(f"No such option: {unknown[0]}")
    if len(context.args) < 2:
        context.fail("Give a rule file and a case.")
    file, *case = context.args
    rules = rulegen.load(file)
    given = parse_case(" ".join(case), rules.book)
    results = rules.decide(given.as_dict())
    explanation = rules.explain(given.as_dict()) if explain else None
    gc.freeze()  # or the first collection after the pause would walk all that is about to end
    if json:
        from rulegen.render.case import results_json

        print_json(results_json(results, explanation))
        return
    outcomes = tuple(
        (
            d.attribute,
            as_on_paper(rules.book, given.as_dict(), d.attribute, results[d.name].outcome),
        )
        for d in rules.book.outputs
    )
    print(print_test(TestCase(given, Case(outcomes, bare=True)), rules.book))
    if explanation:
        print(f"\n{explanation}")


@taking(ScoreOptions)
def score(file: RulesFile, **options: Any) -> None:
    """Decide every row of a table.

    It adds each decision's outcome, rule and confidence to the table's columns.
    CSV goes to standard output; -o also writes .tsv, .parquet, .xlsx and .jsonl.

    Example: rulegen score examples/weather.rules examples/weather.csv -o scored.xlsx
    """
    rulegen.load(file).score_file(**options)


def ask(file: RulesFile) -> None:
    """Decide one case by answering only the questions that matter.

    Answer ? if you do not know, or why to hear what the question is for.

    Example: rulegen ask examples/weather.rules
    """
    consultation = rulegen.load(file).ask()
    if consultation.question:
        _say("Answer `?` if you do not know, or `why` to hear what a question is for.\n")
    while question := consultation.question:
        _put(question, consultation)
    if consultation.answers:
        _say("")
    print(consultation.conclusion())


def _put(question: "Question", consultation: "Consultation") -> None:
    name, type = question.input.name, question.input.type
    _say(visible(f"{name} ({question.allowed})? "), end="")
    try:
        line = sys.stdin.readline()
    except UnicodeDecodeError as error:
        raise RulegenError(f"the answers are not {error.encoding.upper()} text") from None
    except OSError as error:
        raise RulegenError(f"cannot read the answers: {reason(error)}") from None
    if not (line.endswith("\n") and sys.stdin.isatty()):
        _say(visible(line.strip()))  # what a terminal would have echoed
    if not line:
        raise RulegenError(f"the answers ended, but the outcome still depends on `{name}`")
    if line.strip().lower() == "why" and not type.find("why"):
        _say(question.why)
        return
    try:
        consultation.answer(line)
    except RulegenError as error:
        message, help, *_ = error.problems[0]
        _say(visible(f"  {message}" + (f" ({help})" if help else "")))


def _say(text: str, end: str = "\n") -> None:
    print(text, end=end, file=sys.stderr, flush=True)
