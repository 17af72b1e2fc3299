"""Keeps the plans of a rule file, and says once if its evidence is stale."""

from rulegen.model.book import RuleBook
from rulegen.model.fingerprint import is_stale
from rulegen.plan.lower import scoring_plan
from rulegen.plan.steps import Plan
from rulegen.support.notes import note
from rulegen.support.options import mention_call


class Plans:
    """Lowers one book for scoring, once for each set of options."""

    def __init__(self, book: RuleBook) -> None:
        self._book = book
        self._lowered: dict[tuple[bool, int, int], Plan] = {}
        self._has_noted_evidence = False

    def get(self, derived: bool, max_depth: int, reasons: int) -> Plan:
        if (key := (derived, max_depth, reasons)) not in self._lowered:
            self.prepare_to_run(derived)
            self._lowered[key] = scoring_plan(self._book, *key)
        return self._lowered[key]

    def prepare_to_run(self, derived: bool) -> None:
        """Refuse a file that gives nothing and, the first time, note any stale evidence."""
        book = self._book
        book.require_decision(derived)
        if self._has_noted_evidence:
            return
        self._has_noted_evidence = True
        for name in (each.name for each in book.decisions if is_stale(book, each)):
            remedy = mention_call("measure", "update", f"{book.source} DATA")
            note(
                "stale evidence",
                f"`{name}` has changed since its evidence was counted, so it gives no "
                f"confidence or score; count it again with {remedy}",
                decision=name,
            )
