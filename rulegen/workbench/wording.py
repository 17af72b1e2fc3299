"""Words the library's messages for the page, where a user has controls and no command line."""

import re
from collections.abc import Mapping
from dataclasses import fields

from rulegen.analysis.check.findings import Finding
from rulegen.language.cases import print_values
from rulegen.support.errors import Problem, RulegenError
from rulegen.support.formatting import visible
from rulegen.support.options import flag_of
from rulegen.workbench.options import EditOptions

# What stands for a flag, or for a flag with one value, in the bar and in the form that learns.
_CONTROLS = {
    "--event": "`Event`",
    "--amount": "`Amount`",
    "--profit": "`Profit`",
    "--by": "`Groups`",
    "--ignore": "`Columns to leave out`",
    "--update": "`Count evidence`",
    "--missing": "`missing`, at the end of its `input` line,",
}
LEARNING_CONTROLS = {
    "--target": "`Column to decide`",
    "--ignore": "`Columns to leave out`",
    "--holdout": "`Rows kept unseen`",
    "--max-rules": "`Most rules`",
    "--flag-at-most": "`Flag at most`",
    "--rank": "`Ranking`",
    "--method points": "`Scorecard`",
    "--method rules": "`Rule list`",
    "--method tree": "`Tree`",
}
_AT_START = {flag_of(each.name) for each in fields(EditOptions)}
_FLAG = re.compile(r"`(?:rulegen [^`]*)?((--[a-z][a-z-]*)[^`]*)`")
_QUOTED = re.compile(r"`(`[^`]+`|[^`]+)`")


def sentence(message: str, controls: Mapping[str, str] = _CONTROLS) -> str:
    """Name the page's controls in place of flags, and leave out remedies that it does not have.

    One that `rulegen edit` takes as an option stays, if there is no other.
    """

    def control(flag: re.Match[str]) -> str:
        return controls.get(flag[1]) or controls.get(flag[2]) or flag[0]

    cause, *remedies = _FLAG.sub(control, message).split("; ")
    flags = [{found[2] for found in _FLAG.finditer(each)} for each in remedies]
    kept = [each for each, own in zip(remedies, flags, strict=True) if not own]
    later = [each for each, own in zip(remedies, flags, strict=True) if own and own <= _AT_START]
    kept = kept or [f"{each} (an option of `rulegen edit`)" for each in later[:1]]
    text = _QUOTED.sub(r"“\1”", "; ".join([cause, *kept]))
    is_word = text.partition(" ")[0].rstrip(":;,").isalpha()  # and not a file's name
    return visible(text[:1].upper() + text[1:] if is_word else text)


def describe_problem(problem: Problem, controls: Mapping[str, str] = _CONTROLS) -> str:
    return sentence("; ".join(filter(None, [problem.message, problem.help])), controls)


def describe_error(error: RulegenError, controls: Mapping[str, str] = _CONTROLS) -> str:
    """Word an error's first problem, after its place."""
    first = error.problems[0]
    if first.place and first.excerpt:  # It is a column of one short line, such as an option.
        place = first.place.rsplit(":", 2)[0]
        place = controls.get(place, place).strip("`")
    else:
        place = re.sub(r":(\d+)$", r", line \1", first.place or "")
    return f"{visible(place)}: " * bool(place) + describe_problem(first, controls)


def describe_finding(finding: Finding) -> str:
    if is_stale_evidence(finding):
        return sentence(finding.problem.message)
    example = f". For example: {print_values(finding.example)}" if finding.example else ""
    return describe_problem(finding.problem) + visible(example)


def is_stale_evidence(finding: Finding) -> bool:
    return finding.kind == "stale evidence"
