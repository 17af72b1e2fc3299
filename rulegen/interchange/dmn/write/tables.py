"""Turns a decision into a DMN decision table that gives the same outcomes."""

from collections.abc import Sequence
from functools import cache

from rulegen.interchange.dmn.elements import (
    BoxedTable,
    DecisionRule,
    InputClause,
    LiteralExpression,
    OutputClause,
)
from rulegen.interchange.dmn.feel.logic import negated
from rulegen.interchange.dmn.feel.rewrite import in_feels_terms
from rulegen.interchange.dmn.feel.spell import Speller
from rulegen.interchange.table import TableRow, tabulate
from rulegen.model.expressions import (
    COMPARISONS,
    TRUE,
    Between,
    Call,
    Compare,
    Constant,
    Expression,
    In,
    IsMissing,
    Logic,
    Name,
    Not,
    all_of,
    children,
    terms,
)
from rulegen.model.statements import Comments, Decision
from rulegen.model.types import Type

_TYPE_NAMES = {"date time": "dateTime", "text": "string", "listed": "string"}
_ANY = LiteralExpression("-")
# A condition that fits no attribute's column is an entry of this one.
_OTHER_CONDITIONS = InputClause(LiteralExpression("true"), "boolean", label="Other conditions")


def type_name(type: Type) -> str:
    return _TYPE_NAMES.get(type.kind, type.kind)


def may_be_unique(decision: Decision) -> bool:
    """Tell whether a decision is `unique` and has no `else`, whose row would overlap the rest."""
    return decision.policy == "unique" and all(rule.condition for rule in decision.rules)


def description_of(comments: Comments) -> str:
    lines = [*comments.above, *(text for _, text in comments.inside), comments.beside or ""]
    return "\n".join(line.lstrip("#").strip() for line in lines).strip()


class TableWriter:
    """Makes the table of each decision, with its conditions spelled as unary tests."""

    def __init__(self, speller: Speller) -> None:
        self._speller = speller
        self._unary_tests = cache(self._as_unary_tests)

    def table(
        self, decision: Decision, id: str, names: Sequence[str], is_unique: bool
    ) -> BoxedTable:
        """Make the table, with these `names` for its outputs. Its rows' ids start with `id`."""
        view = tabulate(decision, lambda test: self._unary_tests(test) is not None)
        inputs = [
            InputClause(LiteralExpression(self._speller.value(c)), type_name(c.type), label=str(c))
            for c in view.columns
        ]
        rows = [self._row(row, f"{id}-{at}", decision) for at, row in enumerate(view.rows, 1)]
        if inputs and all(row.tests[-1] == _ANY for row in rows):
            rows = [row._replace(tests=row.tests[:-1]) for row in rows]
        else:
            inputs.append(_OTHER_CONDITIONS)
        defaults: Sequence[LiteralExpression | None] = [None] * len(names)
        has_else = any(rule.condition is None for rule in decision.rules[-1:])
        if has_else and not decision.stops_at_first and rows[1:]:
            defaults = rows.pop().outcomes
        elif decision.policy == "sum" and not (
            has_else or any(r.is_always for r in decision.rules)
        ):
            zero = (LiteralExpression("0"),)  # FEEL's sum of nothing is null
            rows.append(DecisionRule(f"{id}-0", (_ANY,) * len(inputs), zero))
        outputs = (
            OutputClause(name, type_name(output.type), self._output_values(output), default)
            for name, output, default in zip(names, decision.outputs, defaults, strict=True)
        )
        hit_policy, aggregation = "UNIQUE" if is_unique else "FIRST", ""
        if decision.policy == "all":
            hit_policy = "RULE ORDER"
        elif decision.type.ordered and not decision.stops_at_first:
            hit_policy = "PRIORITY"
        elif not decision.stops_at_first:
            hit_policy, aggregation = "COLLECT", decision.policy.upper()
        return BoxedTable(hit_policy, aggregation, tuple(inputs), tuple(outputs), tuple(rows))

    def outcome(self, outcome: Expression, type: Type) -> str:
        """Spell an outcome. One that is passed on from another list takes this list's spelling."""
        if type.values and outcome.type.values and outcome.type != type:
            spelled = outcome
            for value in (v for v in outcome.type.values if type.find(v) != v):
                is_value = Compare("=", outcome, Constant(value, outcome.type))
                spelled = Call("if", (is_value, Constant(type.find(value), type), spelled), type)
            outcome = spelled
        return self._speller.value(outcome)

    def _row(self, row: TableRow, id: str, decision: Decision) -> DecisionRule:
        entries, others = [], list(row.remainder)
        for tests in row.cells:
            entry = self._as_range(tests) if len(tests) > 1 else None
            entries.append(entry or (self._unary_tests(tests[0]) if tests else None) or "-")
            others += [] if entry else tests[1:]
        other = all_of(others)
        condition = "-" if other == TRUE else self._speller.condition(other)
        # An entry that starts with `not(` is the negation of unary tests, whatever follows.
        entries.append(f"({condition})" if condition.startswith("not(") else condition)
        pairs = zip(row.rule.outcomes, decision.outputs, strict=True)
        outcomes = (self.outcome(outcome, output.type) for outcome, output in pairs)
        return DecisionRule(
            id,
            tuple(map(LiteralExpression, entries)),
            tuple(map(LiteralExpression, outcomes)),
            row.rule.label or "",
            description_of(row.rule.comments),
        )

    def _output_values(self, output: Decision) -> str:
        """List an output's values. In a `PRIORITY` table the first wins, so null goes there."""
        values = list(map(self._speller.constant, output.type.values))
        values = values[::-1] if output.policy == "max" else values
        outcomes = (rule.outcome for rule in output.rules)
        is_total = all(isinstance(each, Constant) and each.value is not None for each in outcomes)
        return ", ".join(values if is_total or not values else ["null", *values])

    def _as_range(self, tests: Sequence[Expression]) -> str | None:
        """Spell a lower and an upper limit as a range, unless they cross, which engines misread."""
        limits = (t for t in tests if isinstance(t, Compare) and t.left.type.is_numeric)
        match sorted(limits, key=lambda test: test.operator):
            case [
                Compare("<" | "<=" as below, Name(type=type), Constant() as high),
                Compare(">" | ">=" as above, _, Constant() as low),
            ] if len(tests) == 2 and low.type == high.type == type:
                if COMPARISONS["<=" if "=" in below and "=" in above else "<"](
                    low.value, high.value
                ):
                    ends = "..".join(map(self._speller.value, (low, high)))
                    return f"{'[' if above == '>=' else '('}{ends}{']' if below == '<=' else ')'}"
        return None

    def _as_unary_tests(self, test: Expression) -> str | None:
        """Spell a test of one attribute against constants as an input entry, if it can be."""
        test = in_feels_terms(negated(test.operand) if isinstance(test, Not) else test)
        match test:
            case Name() | Not(Name()):
                return "true" if isinstance(test, Name) else "false"
            case IsMissing(Name(type=Type(items=None)), is_negated):
                return "not(null)" if is_negated else "null"
            case Not(Between(subject, low, high)):
                outside = (Compare("<", subject, low), Compare(">", subject, high))
                return self._unary_tests(Logic("or", outside))
            case Between(subject, low, high):
                return self._as_range([Compare(">=", subject, low), Compare("<=", subject, high)])
            case Logic("and", operands):
                return self._as_range(operands)
            case Logic():
                entries = [self._unary_tests(each) or "not(" for each in terms(test, "or")]
                match sorted(entries):
                    case [excluded, "null"] if excluded.startswith("not(") and excluded.endswith(
                        ", null)"
                    ):
                        return excluded.removesuffix(", null)") + ")"
                is_negated = any(entry.startswith("not(") for entry in entries)
                return None if is_negated else ", ".join(dict.fromkeys(entries))
            case Compare() | In():
                return self._against_constants(test)
        return None

    def _against_constants(self, test: Compare | In) -> str | None:
        subject, *others = sides = children(test)
        is_plain = isinstance(subject, Name) and not subject.type.items
        if not is_plain or not all(isinstance(each, Constant) for each in others):
            return None
        if self._speller.needs_lower_case(*sides):
            return None
        values = list(map(self._speller.value, others))
        match test:
            case Compare("=") | In(negated=False):
                return ", ".join(values)
            case Compare(sign) if sign != "!=":
                return f"{sign} {values[0]}"
        return f"not({', '.join(values)}, null)"
