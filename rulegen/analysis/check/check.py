"""Looks for mistakes in a rule file that loads."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from rulegen.analysis.check.findings import Finding, Findings, Kind
from rulegen.analysis.check.redundancy import ConditionAnalysis
from rulegen.analysis.check.slips import Slips
from rulegen.analysis.proofs import OVERFLOW_HELP, has_extremes
from rulegen.language.printer import print_expression
from rulegen.language.source import Source
from rulegen.model.book import RuleBook
from rulegen.model.expressions import TRUE, Constant, Expression
from rulegen.model.fingerprint import is_stale
from rulegen.model.statements import Decision, Input, Let, TestCase, Written, reads
from rulegen.model.types import BOOLEAN
from rulegen.solver.domains import is_all_listed
from rulegen.solver.reachability import Reachability, RuleRef
from rulegen.solver.solver import UNDECIDED, Assignment
from rulegen.support.formatting import listing, names_of
from rulegen.support.options import mention, mention_call
from rulegen.support.spans import Span

# Each takes several questions, and a list with more has one cause for them all.
_MOST_BLANK_HINTS = 20


def check(book: RuleBook, source: Source) -> Findings:
    """Check the book that `source` parses to."""
    findings = sorted(_Checks(book, source).findings(), key=lambda finding: finding.line or 0)
    return Findings(source.name, tuple(findings))


class _Checks:
    def __init__(self, book: RuleBook, source: Source) -> None:
        self._book = book
        self._source = source
        lets = (statement for statement in book.statements if isinstance(statement, Let))
        self._flags = [
            let
            for let in lets
            if let.expression.type == BOOLEAN and not isinstance(let.expression, Constant)
        ]
        conditions = [r.condition for d in book.decisions for r in d.rules if r.condition]
        conditions += [let.expression for let in self._flags]
        self._slips = Slips(book, source)
        self._reach = Reachability(book, [*conditions, *self._slips.conditions])
        self._solver = self._reach.solver
        # As one literal each, or every rule's question would name every input.
        self._is_listed = self._solver.circuit.all(self._solver.all_listed)
        self._is_ordinary = self._solver.circuit.all([self._is_listed, *self._solver.all_present])
        self._blank_hints_left = _MOST_BLANK_HINTS

    def findings(self) -> Iterator[Finding]:
        yield from (Finding("doubtful number", problem) for problem in self._book.doubts)
        yield from self._unused(Input, "an unused input does no harm, and tables may leave it out")
        if self._book.decisions:
            yield from self._unused(Let, f"only {mention('derived', True)} shows such a value")
        truths = [self._reach.truth(let.expression) for let in self._flags]
        doubted = self._solver.fresh_sat().not_shown_possible(truths)
        for let in (
            let for let, truth in zip(self._flags, truths, strict=True) if truth in doubted
        ):
            if clash := ConditionAnalysis(self._reach, let.expression).contradiction():
                message = f"`{let.name}` can never be true: {self._clash(clash)}"
                yield self._finding("impossible condition", let, message)
        for decision in self._book.decisions:
            yield from self._decision(decision)
        yield from self._slips.found(self._reach)

    def _unused(self, kind: type[Input | Let], help: str) -> Iterator[Finding]:
        definitions = [s for s in self._book.statements if not isinstance(s, TestCase)]
        used = {name.name for definition in definitions for name in reads(definition)}
        unused = [
            d
            for d in definitions
            if isinstance(d, Input | Let) and type(d) is kind and d.name not in used
        ]
        if unused:
            names = tuple(definition.name for definition in unused)
            shown = names_of(names, most=100)
            noun = "input" if kind is Input else "value"
            message = f"unused {noun}{'s' * (len(names) > 1)}: {shown}"
            yield self._finding("unused", unused[0], message, help, names=names)

    def _decision(self, decision: Decision) -> Iterator[Finding]:
        name, undecided = decision.name, []
        for ref in self._reach.rule_refs(decision):
            if ref.id == "else":
                continue
            for finding in self._rule(ref) if ref.id else self._uncovered(ref):
                if finding.kind == "not decided" and finding.rule:
                    undecided.append(finding)
                else:
                    yield replace(finding, decision=name, rule=ref.id)
        if undecided:
            ids = tuple(str(finding.rule) for finding in undecided)
            problem = undecided[0].problem._replace(
                message=f"not decided whether {_rules(ids)} can fire"
            )
            yield Finding("not decided", problem, name, ids[0], names=ids)
        if decision.measured and is_stale(self._book, decision):
            message = f"stale evidence: `{name}` has changed since it was measured"
            help = (
                f"count again with {mention_call('measure', 'update', self._source.name + ' DATA')}"
            )
            yield self._finding("stale evidence", decision.measured, message, help, decision=name)

    def _rule(self, ref: RuleRef) -> Iterator[Finding]:
        rule, reach = ref.decision.rules[ref.position], self._reach
        assert rule.condition
        parts = ConditionAnalysis(reach, rule.condition)
        if clash := parts.contradiction():
            yield self._impossible(ref, clash)
            return
        may_overlap = ref.decision.policy == "unique" and not reach.is_surely_alone(ref)
        overlap = list(self._overlap(ref)) if may_overlap else []
        yield from overlap or self._liveness(ref)
        for part, is_impossible, why in parts.redundant_parts():
            text = self._text(part)
            kind: Kind = "impossible condition" if is_impossible else "redundant condition"
            message = f"`{text}` is {kind.split()[0]} in rule {ref.id}: {why}"
            yield self._finding(kind, self._span(rule, text), message, condition=text)

    def _overlap(self, ref: RuleRef) -> Iterator[Finding]:
        """Find a case for which a rule of a `unique` decision and an earlier one are both true."""
        reach, (decision, position) = self._reach, ref
        rule = decision.rules[position]

        def true_for(case: Assignment) -> tuple[str, ...]:
            rules = zip(decision.rule_ids, decision.rules[: position + 1], strict=False)
            return tuple(id for id, r in rules if reach.lowered.is_true(r.condition or TRUE, case))

        def is_shared(case: Assignment) -> bool:
            first = reach.lowered.runner.fired(case, decision.name)
            return first != [ref.id] and reach.lowered.is_true(rule.condition or TRUE, case)

        case, is_decided = self._solver.find([reach.matches(ref), -reach.reaches(ref)], is_shared)
        if case is not None:
            ids = true_for(case)
            message = f"{_rules(ids)} overlap, which `unique` forbids"
            help = "narrow one of them, or leave `unique` out to let the first win"
            yield self._finding("overlap", rule, message, help, names=ids[:-1], example=case)
        elif not is_decided:
            message = f"not decided whether rule {ref.id} overlaps an earlier one"
            yield self._finding("not decided", rule, message, self._why_undecided(ref))

    def _impossible(self, ref: RuleRef, clash: list[Expression]) -> Finding:
        message = f"rule {ref.id} can never fire: {self._clash(clash)}"
        help = "this condition is impossible; look for a flipped comparison, or `and` for `or`"
        rule = ref.decision.rules[ref.position]
        return self._finding("impossible condition", rule, message, help)

    def _liveness(self, ref: RuleRef) -> Iterator[Finding]:
        rule, reach, solver = ref.decision.rules[ref.position], self._reach, self._solver
        fires = reach.fires(ref)
        ordinary = [self._is_ordinary if self._blank_hints_left else self._is_listed]
        if reach.is_surely_live(ref, ordinary):
            return
        fires_ordinarily = solver.sat.solve([fires, *ordinary])
        if fires_ordinarily and (solver.circuit.is_exact(fires) or reach.fires_on_own_case(ref)):
            return
        case, is_decided = UNDECIDED if fires_ordinarily is None else reach.witness(ref)
        if not is_decided:
            yield self._finding("not decided", rule, "", self._why_undecided(ref), rule=ref.id)
        elif case is None:
            yield self._dead(ref)
        elif fires_ordinarily:
            return
        elif solver.sat.solve([fires, *solver.all_listed]) is False:
            message = f"rule {ref.id} can only fire on a value that is not listed"
            yield self._finding("unlisted values", rule, message, example=case)
        elif ref.decision.stops_at_first and (shadowing := reach.shadowing_rules(ref, ordinary)):
            message = (
                f"rule {ref.id} can only fire on a case with a blank: {_take(shadowing)} the rest"
            )
            help = f"if that is not meant, move it above rule {shadowing[0]}"
            self._blank_hints_left -= 1
            yield self._finding("only blanks", rule, message, help, names=shadowing, example=case)

    def _dead(self, ref: RuleRef) -> Finding:
        rule, reach = ref.decision.rules[ref.position], self._reach
        condition, policy = rule.condition or TRUE, ref.decision.policy
        example, is_decided = self._solver.find(
            [reach.matches(ref)], partial(reach.lowered.is_true, condition)
        )
        if policy in ("min", "max") and (example is not None or not is_decided):
            better = "less" if policy == "min" else "more"
            message = f"rule {ref.id} never gives the outcome"
            help = f"wherever it is true, another rule gives {better}, or an earlier one the same"
            return self._finding("dead rule", rule, message, help, example=example)
        if not ref.decision.stops_at_first or not (shadowing := reach.shadowing_rules(ref)):
            return self._impossible(ref, [condition])
        message = f"rule {ref.id} can never fire: {_take(shadowing)} all its cases"
        help = f"move it above rule {shadowing[0]}, or delete it"
        return self._finding("dead rule", rule, message, help, names=shadowing, example=example)

    def _uncovered(self, ref: RuleRef) -> Iterator[Finding]:
        decision = ref.decision
        case, is_decided = self._reach.witness(ref)
        help = "add a rule or an `else`; `else missing` says that no outcome is meant"
        if not is_decided:
            message = f"not decided whether the rules of `{decision.name}` cover every case"
            yield self._finding("not decided", decision, message, "an `else` would settle it")
        elif case is not None and is_all_listed(case, self._book):
            blanks = " with blanks" if None in case.values() else ""
            message = f"no rule of `{decision.name}` covers some cases{blanks}"
            help = f"{OVERFLOW_HELP}; or add an `else`" if has_extremes(case) else help
            yield self._finding("uncovered cases", decision, message, help, example=case)
        elif case is not None:
            message = f"no rule of `{decision.name}` covers a value that is not listed"
            yield self._finding("unlisted values", decision, message, help, example=case)

    def _why_undecided(self, ref: RuleRef) -> str:
        is_exact = self._solver.circuit.is_exact(self._reach.fires(ref))
        cause = "too many combinations" if is_exact else "arithmetic"
        return f"no case was found, and {cause} put a proof beyond the solver"

    def _clash(self, parts: list[Expression]) -> str:
        texts = [f"`{self._text(part)}`" for part in parts]
        if len(texts) == 1:
            return f"{texts[0]} is never true"
        return f"{_and(texts)} cannot be true together"

    def _text(self, expression: Expression) -> str:
        return print_expression(expression, self._book)

    def _span(self, written: Written, text: str) -> Span:
        """Find where a statement last says `text`, or give all of it if it never does."""
        whole = written.span or Span(0, 0)
        pattern = re.compile(rf"(?<![\w.]){re.escape(text)}(?![\w.])")
        found = [Span(*match.span()) for match in pattern.finditer(self._source.text, *whole)]
        return found[-1] if found else whole

    def _finding(
        self,
        kind: Kind,
        where: Written | Span,
        message: str,
        help: str | None = None,
        /,
        **more: Any,
    ) -> Finding:
        return Finding(kind, self._source.problem(where, message, help), **more)


def _rules(ids: tuple[str, ...]) -> str:
    return f"rule {ids[0]}" if len(ids) == 1 else f"rules {_and(list(ids))}"


def _take(ids: tuple[str, ...]) -> str:
    return f"{_rules(ids)} {'takes' if len(ids) == 1 else 'together take'}"


def _and(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if 1 < len(items) <= 12 else listing(items)
