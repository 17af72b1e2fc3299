"""The commands that make a rule file from a table."""

import sys
from typing import Any

import rulegen
from rulegen.cli.options import Json, RulesFile, taking
from rulegen.cli.output import print_json, show
from rulegen.derive.options import GradeOptions, PcaOptions
from rulegen.learning.options import LearnOptions
from rulegen.refitting.options import RefitOptions
from rulegen.support.errors import RulegenError
from rulegen.support.notes import note


@taking(LearnOptions)
def learn(**options: Any) -> None:
    """Learn a rule file from a table.

    Example: rulegen learn examples/loans.csv --target Status --holdout 0.2 -o loans.rules
    """
    # Standard output holds nothing but the rule file, when that is where it goes.
    is_piped = str(options.get("output", "-")) == "-"
    if is_piped:
        options["output"] = None
    rules = rulegen.learn(**options)
    if rules.working:
        lines = rules.working.split("\n")
        print(*(f"# {line}".rstrip() if is_piped else line for line in lines), "", sep="\n")
    if is_piped:
        print(rules, end="", flush=True)
    print("\n" * is_piped + rules.summary(), file=sys.stderr if is_piped else sys.stdout)


@taking(RefitOptions)
def refit(file: RulesFile, json: Json = False, **options: Any) -> None:
    """Move the thresholds and points of a rule file to fit new data.

    The rules and their comments stay. It lists each change, and the figures before and after.

    Example: rulegen refit examples/loans.rules examples/loans.csv --freeze r1 -o refitted.rules
    """
    is_piped = str(options.get("output", "-")) == "-"
    if is_piped:
        options["output"] = None
    rules = rulegen.load(file).refit(**options)
    if json:
        print_json(rules.to_dict())
    elif is_piped:
        print(rules, end="", flush=True)
        print(f"\n{rules.summary()}", file=sys.stderr)
    else:
        print(rules.summary())


@taking(PcaOptions)
def pca(json: Json = False, **options: Any) -> None:
    """Sum up many numbers in a few principal components.

    Example: rulegen pca examples/ratings.csv --names liking,age,gender -o ratings.rules
    """
    _show_fit(rulegen.pca, options, json)


@taking(GradeOptions)
def grade(json: Json = False, **options: Any) -> None:
    """Sort cases into fuzzy grades by a few scores.

    Example: rulegen grade examples/staff.csv --name performance --grades excellent,average,poor
    """
    _show_fit(rulegen.grade, options, json)


def _show_fit(fit: Any, options: dict[str, Any], as_json: bool) -> None:
    """Run `pca` or `grade`, and print its tables. With no output, the rule file follows them."""
    output = options.get("output")
    if str(output) == "-" and as_json:
        raise RulegenError("`--json` cannot go with `-o -`", "the JSON has the file as `rules`")
    found = fit(**options)
    if options.get("correlations") and output is not None:
        note(
            "standard scores",
            "the block reads standard scores; for raw values, add `center` and `scale` lines",
        )
    if output is None and not as_json:
        print(found, found.rules, sep="\n\n", end="")
    elif str(output) != "-":
        show(found, as_json)
