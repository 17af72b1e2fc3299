"""Turns a plan's steps into named values, and gives the SQL for each added column."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from textwrap import shorten
from typing import assert_never

from rulegen.model.expressions import Constant, number
from rulegen.model.types import NUMBER, TEXT
from rulegen.plan.builder import MAX_CHAIN
from rulegen.plan.predicates import ALWAYS, parts_of
from rulegen.plan.steps import (
    Arm,
    Branch,
    Choose,
    Collect,
    Compute,
    Decide,
    LoweredRule,
    Output,
    Plan,
    PlanStep,
    Read,
    arms_in,
)
from rulegen.plan.terms import Apply, Atom, Slot, can_overflow
from rulegen.targets.sql.dialect import Shape
from rulegen.targets.sql.generator import Leaf, SqlGenerator
from rulegen.targets.sql.inputs import InputReader, Literals
from rulegen.targets.sql.lookups import NULL, FiredRule, lookup, ratio
from rulegen.targets.sql.schema import Schema, StoredColumn
from rulegen.targets.sql.syntax.spelling import Spelling
from rulegen.targets.sql.values import Fragment, NamedValues

# Up to so many rules are known by their ids, and in a longer list by their positions. They are
# tested as they are written, unless they have so many conditions too that sharing some pays.
_SHORT_LIST, _FEW_CONDITIONS = 12, 40

_BEFORE_OUTCOME = re.compile(r"^(.* then |(\S+: )?(else|always) )")
_SHORT_ENOUGH_TO_REPEAT = 60
_COMMENT_WIDTH, _OUTCOME_WIDTH = 90, 32


class QuerySteps:
    """Writes each step of a plan, for a query of some shape. `column` gives a column's SQL."""

    def __init__(
        self,
        plan: Plan,
        schema: Schema,
        spell: Spelling,
        shape: Shape,
        values: NamedValues,
        column: Callable[[StoredColumn], str],
    ) -> None:
        self.values = values
        self.fired: dict[Slot, FiredRule] = {}
        self._spell, self._shape = spell, shape
        self._is_brief = schema.is_plain or schema.names is not None
        plan = replace(plan, steps=tuple(map(_as_written, plan.steps)))
        self._decisions = {step.slot: step for step in plan.decisions.values()}
        self._subtotals = set() if spell.dialect.checks_subtotals else plan.subtotals
        self._inputs = InputReader(plan, schema, spell, values, column)
        self._slots: dict[Slot, Fragment] = {}
        self._literals: dict[Slot, Literals] = {}
        self._code = SqlGenerator(spell, self._use, self._literals)
        for step in plan.steps:
            self._add(step)

    def output(self, output: Output) -> Fragment:
        if output.slot not in self._decisions:
            return self._slots[output.slot]
        decision = self._decisions[output.slot]
        if output.field == "value":
            return self._looked_up(decision, "outcome", decision.options)
        options = [Constant(each, output.type) for each in decision.field_values(output.field)]
        return self._looked_up(decision, output.field, options)

    def position(self, decision: Slot) -> Fragment:
        """Give the position of the rule that fired, counting from 1."""
        fired = self.fired[decision]
        if not fired.by_id:
            return fired.fragment
        positions = range(1, len(fired.keys) + 1)
        sql = lookup(fired, list(map(number, positions)), list(map(str, positions)), self._spell)
        return replace(fired.fragment, sql=sql)

    def _add(self, step: PlanStep) -> None:
        slot, code, level = step.slot, self._code, None
        match step:
            case Read():
                self._slots[slot], literals = self._inputs.read(step)
                self._literals.update({} if literals is None else {slot: literals})
                return
            case Decide(leader=leader):
                self.fired[slot] = self.fired[leader] if leader else self._decided(step)
                return
            case Collect():
                sql = self._collected(step)
            case Choose(_, tree, options):
                sql = code.tree(tree, lambda at: Leaf(code.term(options[at])))
            case Compute(_, Apply("fold", (text,))):
                sql, level = self._inputs.folded(slot, code.term(text))
            case Compute(_, term, is_error):
                sql = code.term(term)
                is_checked = can_overflow(term) and not (is_error or slot in self._subtotals)
                sql = self._finite(slot, sql) if is_checked else sql
            case _:
                assert_never(step)
        self._slots[slot] = self.values.name(slot, "", sql, slot.type, level)

    def _decided(self, step: Decide) -> FiredRule:
        ids = [rule.id for rule in step.rules]
        is_flat = all(isinstance(arm.then, int) for arm in arms_in(step.tree))
        by_id = self._shape == "nested" or (_is_short(step) and self._can_name(ids))
        keys = [str(at) for at in range(1, len(ids) + 1)]
        if by_id:
            keys = [NULL if id is None else self._spell.text(id) for id in ids]
        sql = self._code.tree(
            step.tree,
            lambda at: self._leaf(keys[at], step.rules[at], is_flat, "id" if by_id else "position"),
        )
        fired = FiredRule(self.values.name(step.slot, "rule", sql, None), keys, by_id)
        fired.column("id", keys)
        return fired

    def _can_name(self, ids: Sequence[str | None]) -> bool:
        """Tell whether ids can stand for rules. JSON takes numbers, and a collation blurs text."""
        keys = {id and id.lower() for id in ids if id is None or id.isascii()}
        is_json = self._shape in ("json_table", "subquery")
        return len(keys) == len(ids) and any(ids) and not is_json

    def _looked_up(self, decision: Decide, field: str, options: Sequence[Atom]) -> Fragment:
        fired, code = self.fired[decision.slot], self._code
        if len(set(options)) == 1:
            return self.values.finish(code.term(options[0]))
        values = []
        for rule, option in zip(decision.rules, options, strict=True):
            if isinstance(option, Constant) and option.value is None:
                values.append(NULL)
            elif field in ("confidence", "score") and (counts := rule.counts(field)):
                values.append(ratio(counts, self._spell))
            else:
                values.append(code.term(option))
        key = self.values.use(fired.fragment)
        if self._shape == "rule tables" and all(isinstance(each, Constant) for each in options):
            return self.values.finish(f"{key.removesuffix('.id')}.{fired.column(field, values)}")
        return self.values.finish(lookup(fired, options, values, self._spell))

    def _collected(self, step: Collect) -> str:
        """Add up or join the rules' outcomes, naming the result so far where it gets too long."""
        code, slot, sql = self._code, step.slot, ""
        nothing = "''" if slot.type.is_textual else "0"
        for start in range(0, len(step.bands), MAX_CHAIN):
            parts = [self._named(slot, "part", sql)] if sql else []
            for band in step.bands[start : start + MAX_CHAIN]:
                rules = [(step.rules[at], code.share(step.options[at])) for at in band]
                leaves = [(rule.predicate, self._leaf(share, rule)) for rule, share in rules]
                parts.append(code.band(leaves, nothing))
            sql = code.combined(parts, slot.type)
        if slot.type.is_textual:
            return code.without_separator(sql) if sql else code.term(Constant(None, TEXT))
        return self._finite(slot, sql) if step.can_overflow else sql or code.term(number(0))

    def _leaf(
        self, value: str, rule: LoweredRule, is_flat: bool = True, gives: str = "outcome"
    ) -> Leaf:
        """Say which rule a value is from, which `gives` its id, its position or its outcome.

        If the test reads as the rule does, or the rule is long, say only what the value does not.
        """
        text = str(rule.text)
        comment, outcome = self._spell.comment, _BEFORE_OUTCOME.sub("", text)
        is_repeated = not is_flat and rule.predicate == ALWAYS
        if (is_flat and self._is_brief) or is_repeated or len(text) > _COMMENT_WIDTH:
            rest = [None if gives == "id" else rule.id, None if gives == "outcome" else outcome]
            said = ": ".join(filter(None, rest))
            return Leaf(value, beside=comment(shorten(said, _OUTCOME_WIDTH, placeholder="...")))
        is_unlabelled = rule.id and rule.id.isdigit()
        return Leaf(value, above=comment(f"{rule.id}: {text}" if is_unlabelled else text))

    def _finite(self, slot: Slot, sql: str) -> str:
        dialect = self._spell.dialect
        if not (dialect.overflows and dialect.finite):
            return sql
        if dialect.finite.count("{0}") > 1 and len(sql) > _SHORT_ENOUGH_TO_REPEAT:
            sql = self.values.use(self.values.name(slot, "unchecked", sql, NUMBER))
        return dialect.finite.format(sql)

    def _named(self, slot: Slot, role: str, sql: str) -> str:
        return self.values.use(self.values.name(slot, role, sql, slot.type))

    def _use(self, slot: Slot) -> str:
        # An outcome gets a name only if a later step wants it. Those that it passes on get
        # theirs first, in a loop, since a chain of decisions may be very long.
        pending = [slot]
        while slot not in self._slots:
            options = self._decisions[pending[-1]].options
            unnamed = (o for o in options if isinstance(o, Slot) and o not in self._slots)
            if first := next(unnamed, None):
                pending.append(first)
            else:
                last = pending.pop()
                self._slots[last] = self.values.apart(partial(self._outcome, last))
        return self.values.use(self._slots[slot])

    def _outcome(self, slot: Slot) -> Fragment:
        sql = self.values.use(self.output(Output("", slot.type, slot)))
        return self.values.name(slot, "", sql, slot.type)


def _is_short(step: Decide) -> bool:
    return len(step.rules) - step.can_be_invalid <= _SHORT_LIST + 1


def _as_written(step: PlanStep) -> PlanStep:
    """Give a short decision a tree that tests its rules one by one, as the file has them."""
    if not isinstance(step, Decide):
        return step
    conditions = sum(len(parts_of(rule.predicate)) for rule in step.rules)
    if conditions > _FEW_CONDITIONS and not _is_short(step):
        return step
    last = len(step.rules) - 1 - step.can_be_invalid
    tests = step.wins or [rule.predicate for rule in step.rules[:last]]
    arms = [Arm(test, at) for at, test in enumerate(tests)]
    if step.can_be_invalid:
        arms.insert(0, Arm(step.rules[-1].predicate, last + 1))
    return replace(step, tree=Branch(tuple(arms), last) if arms else last)
