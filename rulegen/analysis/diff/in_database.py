"""Compares two versions of an output inside a database, which sends back only sums."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from rulegen.analysis.diff.moves import Items, Results, Shares, differing
from rulegen.analysis.diff.versions import OutputVersion
from rulegen.metrics.counting.counts import Counts, ratio
from rulegen.metrics.counting.facts import Facts, facts_of
from rulegen.metrics.counting.grouping import Coded
from rulegen.metrics.counting.remote_cases import (
    Extension,
    RemoteCases,
    Sum,
    require_weights,
    weight_columns,
)
from rulegen.metrics.counting.sql import EngineCounter, firing_conditions
from rulegen.metrics.sample import Sample
from rulegen.model import expressions as e
from rulegen.model.book import RuleBook
from rulegen.model.columns import Indices, column_of
from rulegen.model.statements import Decision, Rule
from rulegen.model.types import BOOLEAN, NUMBER, Value
from rulegen.plan.lower import checking_plan, lower
from rulegen.tables.database.connection import Database
from rulegen.tables.database.invalid import count_invalid, only_valid
from rulegen.tables.database.remote import Remote, sample_for
from rulegen.tables.invalid import InvalidRows
from rulegen.tables.table import Table
from rulegen.tables.write.frames import Added, as_series

_SIDES = ("old", "new")
_MOST_EDITED_RULES = 100  # of a `sum` or `all`; each is up to two keys of the `GROUP BY`
# The engine's numbers are the same on paper if they are this close.
_RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE = 1e-13, 1e-9

_Item = dict[str, Value]


def obstacle_to(versions: Sequence[OutputVersion]) -> str | None:
    """Say what the engine would have to do to compare the versions that a `GROUP BY` cannot."""
    for (_, decision), edited in zip(versions, _edited_rules(versions), strict=True):
        if len(edited) > _MOST_EDITED_RULES:
            return f"follow so many edited rules of `{decision.name}` in one query"
        if not _is_key(decision) and not decision.has_fixed_outcomes:
            return f"compare the calculated values of `{decision.name}`"
    return None


@dataclass(frozen=True)
class EngineRows:
    """Holds rows that stay in their engine. They are `ComparedRows`, whose items are groups."""

    database: Database
    table: Remote
    whole: Remote  # with the rows that are left out, which still show what the columns hold

    @property
    def outline(self) -> Table:
        return self.table.outline

    def facts(self, book: RuleBook, sample: Sample) -> Facts:
        examples = partial(sample_for, self.database, self.whole, book)
        return facts_of(book, sample, self.table.outline, examples)

    def items(self, versions: Sequence[OutputVersion], sample: Sample, facts: Facts) -> Items:
        cases, edited = RemoteCases.of(self.database, self.table, facts), _edited_rules(versions)
        for side, version, rules in zip(_SIDES, versions, edited, strict=True):
            cases = _with_version(cases, side, version, rules, sample.weight)
        keys = [key for key in cases.types if key.startswith(_SIDES)]
        fields = cases.tally_sums()
        checks = {"bad": Sum((), "bad_weight")} if sample.weight else {}
        types = {each.decision.attribute.type for each in versions}
        is_number = types == {NUMBER}
        if is_number or all(each.decision.policy == "all" for each in versions):
            # These may differ in every row, so the rows that keep their outcome are only totalled.
            same, others = cases.parted("old", "new")
            total = cases.tally_sums(total="old") if is_number else fields
            found = _fetched(others, keys, fields | checks)
            for item in _fetched(same, ["new_blank"], total | checks):
                weight, amount = np.array([item["weight"], item.get("total", 0)], float).tolist()
                mean = (ratio(amount, weight) or 0.0) if is_number else "same"
                found.append(item | dict.fromkeys(_SIDES, None if item["new_blank"] else mean))
        else:
            found = _fetched(cases, keys, fields | checks)
        require_weights(sum(bool(item.get("bad")) for item in found), sample.weight, self.table)
        old, new = map(partial(_results, found), _SIDES, versions, edited)
        moved = differing(old.outcomes, new.outcomes)
        if is_number:
            was, now = old.outcomes.to_numpy(), new.outcomes.to_numpy()
            moved = moved & ~np.isclose(was, now, _RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE)
        addends = {name: np.array([item[name] for item in found], float) for name in fields}
        event, by = (_coded([item[key] for item in found]) for key in ("event", "by"))
        return Items(old, new, moved, event, by, addends)

    def valid_for(self, version: OutputVersion) -> tuple["EngineRows", InvalidRows]:
        invalid = count_invalid(self.database, self.table, version.inputs)
        table = only_valid(self.table, version.inputs) if invalid.rows else self.table
        return replace(self, table=table), invalid

    def count(self, version: OutputVersion, sample: Sample, facts: Facts) -> Counts:
        cases = RemoteCases.of(self.database, self.table, facts)
        return EngineCounter(*version, sample, cases).count()


def _is_key(decision: Decision) -> bool:
    """Tell whether the engine groups by the outcome itself, and not just by the rule."""
    return bool(decision.type.outcomes) or decision.type == NUMBER or decision.collects


def _edited_rules(versions: Sequence[OutputVersion]) -> list[list[int]]:
    """List the positions, in each `sum` or `all`, of the rules that may add something else."""

    def meaning(version: OutputVersion, id: str, rule: Rule) -> object:
        """Give all that decides what a rule adds. An `else` rests on every other rule."""
        own = [rule] if rule.condition else version.decision.rules
        parts = [rule.outcome, *(each.condition for each in own if each.condition)]
        behind = version.book.needed_for(name.name for name in e.names_in(*parts))
        checked = [input for input in version.inputs if input.is_constrained]
        return id, version.decision.policy, parts, behind, checked

    meanings = [
        [meaning(v, *pair) for pair in zip(v.decision.rule_ids, v.decision.rules, strict=True)]
        if v.decision.collects
        else []
        for v in versions
    ]
    return [
        [at for at, each in enumerate(own) if each not in other]
        for own, other in zip(meanings, meanings[::-1], strict=True)
    ]


def _with_version(
    cases: RemoteCases, side: str, version: OutputVersion, edited: Sequence[int], weight: str | None
) -> RemoteCases:
    """Add the columns that tell a version's outcomes apart, and with the new one the weights."""
    book, decision = version
    extension = Extension(book, cases.table)
    counted: dict[str, e.Expression] = {f"{side}_blank": e.IsMissing(decision.attribute)}
    if _is_key(decision):
        counted[side] = decision.attribute
    conditions = firing_conditions(decision) if edited else []
    for at in edited:
        counted[f"{side}_meets_{at}"] = conditions[at]
        if not isinstance(outcome := decision.rules[at].outcome, e.Constant):
            adds = (conditions[at], outcome, e.Constant(None, outcome.type))
            counted[f"{side}_adds_{at}"] = e.Call("if", adds, outcome.type)
    if side == "new":
        counted |= weight_columns(extension, weight)
    query, columns = extension.query(counted, decision.name, check=True)
    columns[f"{side}_rule"] = columns.pop("rule")
    cases = cases.extended(query, columns)
    if (
        decision.collects
        and (plan := checking_plan(version.inputs, cases.table.dialect.max_depth)).checks
    ):
        query = cases.table.query(plan)
        cases = cases.extended(query, {f"{side}_valid": (query.added()[0].fragment, BOOLEAN)})
    return cases


def _coded(values: Sequence[Value]) -> Coded:
    codes: dict[Value, int] = {}
    return Coded(np.array([codes.setdefault(v, len(codes)) for v in values], np.intp), list(codes))


def _fetched(cases: RemoteCases, keys: Sequence[str], fields: Mapping[str, Sum]) -> list[_Item]:
    """Fetch each group's keys and sums by their names, the largest group first."""
    keys = [*keys, "event", "by"]
    found = sorted(
        cases.sums(keys, fields.values()).items(), key=lambda g: (-g[1][Sum()], str(g[0]))
    )
    return [
        dict(zip(keys, key, strict=True)) | {name: sums[each] for name, each in fields.items()}
        for key, sums in found
    ]


def _results(
    found: Sequence[_Item], side: str, version: OutputVersion, edited: Sequence[int]
) -> Results:
    book, decision = version
    name, type = decision.name, decision.attribute.type
    fired = np.array([item.get(f"{side}_rule", 1) for item in found], np.intp) - 1
    is_invalid = np.array([item.get(f"{side}_valid") is False for item in found], bool)
    values = [item.get(side) for item in found]
    if not _is_key(decision):
        written = [getattr(rule.outcome, "value", None) for rule in decision.rules]
        values = [written[at] if at < len(written) else None for at in fired.tolist()]

    def rules(items: Indices) -> pl.Series:
        ids = lower(book, [name], validated=[name]).decisions[name].field_values("rule")
        return pl.Series(ids, dtype=pl.String).gather(fired[items])

    def share(at: int, item: int) -> str | None:
        if not found[item][f"{side}_meets_{at}"] or is_invalid[item]:
            return None
        value = getattr(decision.rules[at].outcome, "value", found[item].get(f"{side}_adds_{at}"))
        return str(float(value) if isinstance(value, float) else value)

    def shares(items: Indices) -> Shares:
        texts = {decision.rule_ids[at]: [share(at, i) for i in items.tolist()] for at in edited}
        return {id: pl.Series(own, dtype=pl.String) for id, own in texts.items()}

    outcomes = as_series(Added(name, type, column_of(values, type)))
    return Results(decision, outcomes, is_invalid, rules, shares)
