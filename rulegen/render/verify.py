"""Puts what `verify` found into text and JSON."""

from collections.abc import Iterator
from typing import Any

from rulegen.language.cases import print_values
from rulegen.support.formatting import counted, shown, visible
from rulegen.verify.verification import Disagreement, Refusal, Verification

_ABOUT_REFUSALS = (
    "A refusal is an error, not a wrong answer: `decide` and SQL take only plain spellings.",
    "These cells were compared as if written plainly. Rewrite them, or give their column a type.",
)


class VerificationView(Verification):
    """Prints as `verify` does."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            **vars(self),
            "disagreements": [disagreement._asdict() for disagreement in self.disagreements],
            "refusals": [refusal._asdict() for refusal in self.refusals],
        }

    def __repr__(self) -> str:
        return "\n".join(map(visible, self._lines()))

    def _lines(self) -> Iterator[str]:
        for disagreement in self.disagreements:
            yield from _disagreement(disagreement)
        yield from map(_refusal, self.refusals)
        if any(refusal.input for refusal in self.refusals):
            yield from _ABOUT_REFUSALS
        for name, fault in self.misread.items():
            yield f"{shown(name)} {fault}"
        if self.misread:
            yield "To agree on such a column proves nothing: correct it, or the rules' input."
        for target in self.targets:
            yield f"{target} {self._verdict(target)}"
            if target in self.shipped:
                verdict = "verified" if self.vouches_for(target) else "NOT verified"
                yield f"  {verdict}: {self.shipped[target]}"
        if self.advice:
            yield f"help: {self.advice}"

    def _verdict(self, target: str) -> str:
        if target in self.failures:
            return f"does not run: {self.failures[target]}"
        tried = counted(self.generated, "generated case")
        tried += f" and {counted(self.rows, 'row')}" if self.rows else ""
        if differ := sum(found.target == target for found in self.disagreements):
            return f"differs on {differ:,} of {tried}"
        return f"is not proven by {tried}" if self.misread else f"agrees on {tried}"


def _disagreement(disagreement: Disagreement) -> Iterator[str]:
    target, place, case, expected, found, error = disagreement
    yield f"{target} differs on {place}: {print_values(case)}"
    yield f"  expected {print_values(expected)}"
    yield f"  {error}" if error else f"  found    {print_values(found)}"


def _refusal(refusal: Refusal) -> str:
    target, place, error, input, cell, cells = refusal
    if input is None:
        return f"{target}, as a script, refuses {place} and gives no rows: {error}"
    example = f"{shown(str(cell))} at {place}"
    return f"{target} refuses {counted(cells, 'cell')} of {shown(input)}, such as {example}"
