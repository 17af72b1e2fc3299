"""Puts what `check` finds into text and JSON."""

from typing import Any

from rulegen.analysis.check.findings import Finding, Findings
from rulegen.language.cases import print_values


class FindingsView(Findings):
    """Prints as `check` does."""

    def __repr__(self) -> str:
        return "\n\n".join(map(_text, self))

    def to_dict(self) -> dict[str, Any]:
        return {"file": self.source, "ok": self.ok, "findings": list(map(_json, self))}


def _text(finding: Finding) -> str:
    lines = [finding.problem._replace(help=None).render(finding.severity)]
    if finding.example is not None:
        lines.append(f"  example: {print_values(finding.example)}")
    if finding.problem.help:
        lines.append(f"  help: {finding.problem.help}")
    return "\n".join(lines)


def _json(finding: Finding) -> dict[str, Any]:
    message, help, place, *_ = finding.problem
    head = {"kind": finding.kind, "severity": finding.severity}
    where = {key: getattr(finding, key) for key in ("line", "decision", "rule", "condition")}
    details = {"names": list(finding.names), "example": finding.example}
    return {**head, "message": message, "help": help, "place": place, **where, **details}
