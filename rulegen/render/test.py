"""Puts the run of a file's tests into text and JSON."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rulegen.analysis.testing import Failure, TestRun, value_pairs
from rulegen.language.cases import print_values
from rulegen.model.statements import TestCase
from rulegen.render.case import explanation_lines
from rulegen.support.formatting import counted, listing
from rulegen.support.notes import Note

if TYPE_CHECKING:
    from rulegen.analysis.generate import Generated

_MOST_PASSED_RULES_SHOWN = 8


@dataclass(frozen=True, repr=False)
class TestRunView(TestRun):
    """Prints as `test` does."""

    generated: "list[Generated] | None" = None

    def __repr__(self) -> str:
        lines = []
        for failure, problem, explanations in self.failures:
            lines.append(problem.render("failed"))
            is_found = not isinstance(failure.test, TestCase)
            most_passed = 0 if is_found else _MOST_PASSED_RULES_SHOWN
            for case, explanation in zip(failure.cases, explanations, strict=True):
                lines += [f"  case: {print_values(case)}"] * is_found
                reasons = explanation_lines(explanation, most_passed)
                lines += (f"{'  ' * is_found}  {line}" for line in reasons)
            lines.append("")
        tally = f"{counted(self.passed, 'test')} passed" if self.total else "no tests"
        tally += f" ({self.proved:,} proved)" if self.proved else ""
        lines.append(f"{self.source}: {tally}" + f", {len(self.failures):,} failed" * (not self.ok))
        has_only_proofs = 0 < self.proved == self.total  # which are about every case
        for name, ids in () if has_only_proofs else self.unreached.items():
            lines.append(f"  no test reaches these rules of `{name}`: {listing(ids, most=50)}")
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        failures = [
            {"test": failure.text, "place": problem.place, "got": failure.got}
            | {"verdict": failure.verdict, "message": failure.message, "cases": failure.cases}
            for failure, problem, _ in self.failures
        ]
        found = {"file": self.source, "ok": self.ok, "tests": self.total, "passed": self.passed}
        found |= {"proved": self.proved, "failures": failures, "unreached": self.unreached}
        if self.generated is not None:
            found["generated"] = [each._asdict() for each in self.generated]
        return found


def failure_note(failure: Failure) -> Note:
    is_case = isinstance(failure.test, TestCase)
    why = f"got {value_pairs(failure.got)}" if is_case and failure.got else failure.message
    return Note("test fails", f"this test now fails: {failure.text} ({why})")
