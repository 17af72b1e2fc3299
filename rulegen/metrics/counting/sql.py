"""Counts cases inside a database, with one `GROUP BY` for each decision.

What is counted is first added to the rules as `let`s, so the engine reads and compares labels,
weights and blanks by the same SQL as everything else.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rulegen.metrics.counting.counts import (
    MONEY,
    NUMBER_TOLERANCE,
    Counts,
    Group,
    NumberCounts,
    Tally,
    merged,
    summed,
)
from rulegen.metrics.counting.errors import Errors, sum_errors_by
from rulegen.metrics.counting.labels import AS_SPELLED, label_type
from rulegen.metrics.counting.overlap import IS_NEEDED, IS_ONLY, overlap_statements
from rulegen.metrics.counting.remote_cases import (
    Extension,
    RemoteCases,
    Sum,
    require_weights,
    tally_from,
    weight_columns,
)
from rulegen.metrics.counting.values import counts_of_values
from rulegen.metrics.sample import Sample
from rulegen.model import expressions as e
from rulegen.model.book import RuleBook
from rulegen.model.functions import LARGEST_TOLERANCE
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision, Input
from rulegen.model.types import BOOLEAN, NUMBER, Value

MOST_RULES = 400  # that are counted one by one; each takes up to two columns

_Found = Mapping[Group, Mapping[Sum, float]]


class EngineCounter:
    """Counts a decision's cases among valid rows that stay in their engine."""

    def __init__(
        self, book: RuleBook, decision: Decision, sample: Sample, cases: RemoteCases
    ) -> None:
        self._decision, self._sample, self._cases = decision, sample, cases
        self._label = cases.table.outline.find(sample.label or decision.name)
        more = overlap_statements(decision) if sample.overlap else ()
        self._extension = Extension(book, cases.table, more)
        self._weights = weight_columns(self._extension, sample.weight)
        inputs = book.inputs_for([decision.name])
        self._flags = [flag for input in inputs for flag in _flags(input)]
        self._conditions = (
            firing_conditions(decision) if decision.collects or sample.overlap else []
        )

    def count(self) -> Counts:
        """Count the rows. Labels keep their spelling until `as_shown` matches them."""
        cases = self._with(self._counted())
        own = cases.tally_sums(error="error", total="value")
        weight = own["weight"].factors
        flags = [Sum(weight, f"flag_{at}") for at in range(len(self._flags))]
        rules = [
            cases.tally_sums(f"meets_{at}", total=f"adds_{at}")
            for at in range(len(self._conditions))
        ]
        blank = {name: Sum(weight, blank=name) for name in MONEY if name in cases.types}
        bad = [Sum((), "bad_weight")] * bool(self._weights)
        wanted = [*own.values(), *flags, *blank.values(), *bad]
        wanted += [each for rule in rules for each in rule.values()]
        found = {self._group(*key): sums for key, sums in cases.sums(Group._fields, wanted).items()}

        def total(each: Sum) -> float:
            return sum((sums[each] for sums in found.values()), 0.0)

        require_weights(sum(map(total, bad)), self._sample.weight, cases.table)
        named = [
            (kind, name, flag) for (kind, name, _), flag in zip(self._flags, flags, strict=True)
        ]
        missing = {name: flag for kind, name, flag in named if kind == "missing"}
        unlisted = {name: total(flag) for kind, name, flag in named if kind == "unlisted"}
        return Counts(
            {group: tally_from(sums, own) for group, sums in found.items()},
            {name: total(flag) for name, flag in missing.items()},
            {name: weight for name, weight in unlisted.items() if weight},
            has_label_column=self._label is not None,
            fired=merged(self._firings(found, rules)),
            missing_by_label=summed(
                ((name, group.label), sums[flag])
                for name, flag in missing.items()
                for group, sums in found.items()
                if sums[flag]
            ),
            blanks={name: total(each) for name, each in blank.items()},
            by_value=_by_value(cases),
            errors=self._errors(),
        )

    def _with(self, counted: Mapping[str, e.Expression]) -> RemoteCases:
        columns = self._extension.query({**self._weights, **counted}, self._decision.name)
        return self._cases.extended(*columns, is_last=True)

    def _counted(self) -> dict[str, e.Expression]:
        decision, counted = self._decision, self._comparison()
        counted |= {f"flag_{at}": test for at, (_, _, test) in enumerate(self._flags)}
        counted |= {f"meets_{at}": test for at, test in enumerate(self._conditions)}
        if decision.policy == "sum":
            counted |= {f"adds_{at}": rule.outcome for at, rule in enumerate(decision.rules)}
        if decision.attribute.type == NUMBER and self._sample.is_broken_down:
            counted["value"] = decision.attribute
        if self._sample.overlap:
            counted["is_only"] = e.Name(IS_ONLY, BOOLEAN)
            counted["is_needed"] = e.Name(IS_NEEDED, BOOLEAN)
        return counted

    def _group(self, position: Any, outcome: Value, *rest: Value) -> Group:
        outcome = outcome if self._decision.attribute.type.outcomes else outcome or None
        return Group(int(position) - 1, outcome, *rest)

    def _firings(
        self, found: _Found, rules: Sequence[Mapping[str, Sum]]
    ) -> Iterator[tuple[Group, Tally]]:
        for group, sums in found.items():
            label = group.label if self._decision.attribute.type.outcomes else None
            has_outcome = group.outcome is not None or None
            for at, fields in enumerate(rules):
                if (tally := tally_from(sums, fields)).rows:
                    key = Group(at, has_outcome, label, group.event, is_only=group.is_only)
                    yield key, tally if has_outcome else tally._replace(total=0.0)

    def _errors(self) -> Errors | None:
        """Sum the errors of a number that has labels, which takes two more queries."""
        if self._decision.attribute.type != NUMBER or self._label is None:
            return None
        outcome = self._decision.attribute
        label = self._extension.read(self._label, NUMBER, unlabelled_of(self._decision))
        is_known = e.IsMissing(e.Arithmetic((outcome, label), ("-",)), negated=True)

        def total(terms: Sequence[e.Expression]) -> dict[int, list[float]]:
            named = {f"term_{at}": term for at, term in enumerate(terms)}
            cases = self._with({"known": is_known, **named})
            sums = [cases.tally_sums("known", total=name)["total"] for name in named]
            found: Mapping[Any, Mapping[Sum, float]] = cases.sums(["rule"], sums)
            return {int(key[0]) - 1: [own[each] for each in sums] for key, own in found.items()}

        return sum_errors_by(total, outcome, label)

    def _comparison(self) -> dict[str, e.Expression]:
        """Express a case's outcome and label as `Group` has them, and the error of a number."""
        type, outcome = label_type(self._decision), self._decision.attribute
        is_spelled = self._decision.policy == "all" and (self._label or self._sample.is_broken_down)
        is_key = type.outcomes or is_spelled
        found = {"outcome": outcome if is_key else e.IsMissing(outcome, negated=True)}
        if self._label is None:
            return {**found}
        # Listed labels keep their spelling, and are matched once they have been counted.
        as_read = (type, unlabelled_of(self._decision))
        label = self._extension.read(self._label, *((AS_SPELLED, ()) if type.values else as_read))
        if is_key:
            return {**found, "label": label}
        agree: e.Expression = e.Compare("=", outcome, label)
        errors = {}
        if type == NUMBER:
            errors["error"] = _size(e.Arithmetic((outcome, label), ("-",)))
            larger = e.Call("max", (_size(outcome), _size(label)), NUMBER)
            allowed = e.Arithmetic((e.number(NUMBER_TOLERANCE), larger), ("*",))
            most = e.Call("min", (allowed, e.number(LARGEST_TOLERANCE)), NUMBER)
            agree = e.Compare("<=", errors["error"], most)
        # True or false wherever there is a label, and otherwise missing.
        is_right = e.Call("coalesce", (agree, e.Compare("!=", label, label)), BOOLEAN)
        return {**found, **errors, "label": is_right}


def _by_value(cases: RemoteCases) -> tuple[NumberCounts, ...]:
    """Count each value of a number, in one more query, if it has events or money."""
    if "value" not in cases.types or cases.types.keys().isdisjoint(["event", *MONEY]):
        return ()
    fields = cases.tally_sums()
    found = cases.sums(["value", "event"], fields.values())
    return (counts_of_values({key: tally_from(sums, fields) for key, sums in found.items()}),)


def _flags(input: Input) -> Iterator[tuple[str, str, e.Expression]]:
    value = e.Name(input.name, input.type)
    yield "missing", input.name, e.IsMissing(value, negated=False)
    if input.type.values:
        listed = tuple(e.Constant(word, input.type) for word in input.type.values)
        yield "unlisted", input.name, e.In(value, listed, negated=True)


def firing_conditions(decision: Decision) -> list[e.Expression]:
    """Give each rule's condition, and in a `sum` or `all` the one on which the `else` fires."""
    conditions = [rule.condition for rule in decision.rules if rule.condition]
    if len(conditions) == len(decision.rules) or not decision.collects:
        return conditions
    any_true = e.Logic("or", (e.FALSE, *conditions))
    return [*conditions, e.Not(e.Call("coalesce", (any_true, e.FALSE), BOOLEAN))]


def _size(number: e.Expression) -> e.Expression:
    return e.Call("abs", (number,), NUMBER)
