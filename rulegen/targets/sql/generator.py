"""Writes a plan's terms, predicates and trees as SQL expressions, in which NULL is missing."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, assert_never

from rulegen.model.expressions import Constant
from rulegen.model.text import SEPARATOR
from rulegen.model.types import Type
from rulegen.plan.predicates import (
    ALWAYS,
    NEVER,
    Blank,
    Junction,
    Match,
    Member,
    Predicate,
    SlotComparison,
)
from rulegen.plan.steps import Branch, DecisionTree
from rulegen.plan.terms import Apply, Atom, Chain, Slot, Term, needs_brackets
from rulegen.targets.sql.functions import spelling_of
from rulegen.targets.sql.inputs import Literals
from rulegen.targets.sql.syntax.layout import case, indented
from rulegen.targets.sql.syntax.spelling import Spelling


class Leaf(NamedTuple):
    """Holds the value at a leaf of a tree, with a comment to put `above` it or `beside` it."""

    value: str
    above: str = ""
    beside: str = ""


Leaves = Callable[[int], Leaf]


class SqlGenerator:
    """Writes expressions in one dialect. `use` gives the SQL for an earlier step's value.

    A slot that has `literals` is compared with those, in place of its constants.
    """

    def __init__(
        self, spell: Spelling, use: Callable[[Slot], str], literals: Mapping[Slot, Literals]
    ) -> None:
        self._literals = literals
        self._spell = spell
        self._dialect = spell.dialect
        self._use = use

    def term(self, term: Term) -> str:
        match term:
            case Slot():
                return self._use(term)
            case Constant(value, type):
                return self._spell.value(value, type)
            case Chain():
                return self._chain(term)
            case Apply():
                return self._call(term)
        assert_never(term)

    def predicate(self, predicate: Predicate) -> str:
        match predicate:
            case Junction(operator, ()):
                return "1 = 1" if operator == "and" else "1 = 0"
            case Junction(operator, parts):
                return f" {operator.upper()} ".join(
                    f"({self.predicate(p)})" if isinstance(p, Junction) else self.predicate(p)
                    for p in parts
                )
            case Blank(slot, negated):
                return f"{self._use(slot)} IS {'NOT NULL' if negated else 'NULL'}"
            case Member():
                return self._member(predicate)
            case Match(function, slot, part, negated):
                form: str = getattr(self._dialect, function)
                text, like = self._spell.text(part), self._spell.like(part, function)
                test = form.format(self._use(slot), text, length=len(part), like=like)
                return f"NOT ({test})" if negated else test
            case SlotComparison(operator, slot):
                sign = "<>" if operator == "!=" else operator
                bound = self._beside_double(predicate.bound)
                if slot in self._literals and predicate.threshold:
                    (bound,) = self._literals[slot][predicate.threshold.value]
                return f"{self._use(slot)} {sign} {bound}"
        assert_never(predicate)

    def tree(self, tree: DecisionTree, leaves: Leaves) -> str:
        if isinstance(tree, Branch):
            return "\n".join(["CASE", *self._arms(tree, leaves, "  "), "END"])
        value, above, _ = leaves(tree)
        return f"{above}\n{value}" if above else value

    def band(self, rules: Sequence[tuple[Predicate, Leaf]], nothing: str) -> str:
        """Write what some rules, of which at most one is true, add to a sum or to a text."""
        if rules[1:]:
            arms = (_arm(f"WHEN {self.predicate(test)} THEN", leaf) for test, leaf in rules)
            return case("CASE", [*(line for arm in arms for line in arm), f"ELSE {nothing}"])
        ((test, leaf),) = rules
        if test != ALWAYS:
            value = f"CASE WHEN {self.predicate(test)} THEN {leaf.value} ELSE {nothing} END"
            leaf = leaf._replace(value=value)
        return "\n".join(_arm("", leaf))

    def share(self, option: Atom) -> str:
        """Write what a true rule adds to a sum, or to a text, in which a separator comes first."""
        spell = self._spell
        if not option.type.is_textual:
            return self._whole_or_double(option)
        if isinstance(option, Slot):
            return f"coalesce({spell.concat([spell.text(SEPARATOR), self.term(option)])}, '')"
        return spell.text(f"{SEPARATOR}{option.value}" if option.value else "")

    def combined(self, bands: Sequence[str], type: Type) -> str:
        """Add up or join what the bands give. A sum starts from a double, which it then stays."""
        joiner = self._dialect.concat if type.is_textual else "+"
        sign = "," if joiner.isalpha() else joiner
        first, *rest = bands if type.is_textual else [self._spell.number(0), *bands]
        # The sign goes after any comment that is above its band.
        signed = (re.sub(r"\A(-- .*\n)?", rf"\1{sign} ", band) for band in rest)
        return indented("\n".join([f"{joiner * joiner.isalpha()}(", first, *signed])) + "\n)"

    def without_separator(self, joined: str) -> str:
        """Take the first separator off joined text, and make it missing if nothing is left."""
        return f"nullif({self._dialect.text_from.format(joined, len(SEPARATOR) + 1)}, '')"

    def _arms(self, branch: Branch, leaves: Leaves, margin: str) -> Iterator[str]:
        for predicate, then in _flattened(branch):
            head = "ELSE" if predicate is None else f"WHEN {self.predicate(predicate)} THEN"
            if isinstance(then, Branch):
                yield margin + indented(f"{head} CASE", len(margin))
                yield from self._arms(then, leaves, f"{margin}  ")
                yield f"{margin}END"
            else:
                yield from (
                    margin + indented(each, len(margin)) for each in _arm(head, leaves(then))
                )

    def _member(self, member: Member) -> str:
        slot, negated = member.slot, member.negated
        if slot in self._literals:
            spelled = (
                each for value in member.values for each in self._literals[slot][value.value]
            )
            options = list(dict.fromkeys(spelled))
        else:
            # An engine gives a list one type, to which decimals may lose digits.
            write = self._whole_or_double if member.values[1:] else self._beside_double
            options = list(map(write, member.values))
        if not options:
            return self.predicate(Blank(slot, negated=True) if negated else NEVER)
        if len(options) == 1:
            return f"{self._use(slot)} {'<>' if negated else '='} {options[0]}"
        return self._spell.among(self._use(slot), options, negated)

    def _chain(self, chain: Chain) -> str:
        """Write arithmetic in doubles. Once it has one, a constant needs no cast."""
        parts, operands = [], chain.operands
        for at, operand in enumerate(operands):
            operator = chain.operators[max(at - 1, 0)]
            is_beside = at or not isinstance(operands[1], Constant)
            part = self._beside_double(operand) if is_beside else self.term(operand)
            part = f"({part})" if needs_brackets(operand, operator) else part
            if at and operator == "/" and isinstance(operand, Slot):
                part = f"nullif({part}, 0)"
            parts += [operator, part] if at else [part]
        return " ".join(parts)

    def _call(self, call: Apply) -> str:
        dialect, parts = self._dialect, [self.term(operand) for operand in call.operands]
        sql = spelling_of(call.function, call.operands, self._spell).format(
            *parts,
            all=", ".join(parts),
            bracketed=parts[0] if isinstance(call.operands[0], Slot) else f"({parts[0]})",
            number=dialect.types.number,
        )
        slots = dict.fromkeys(operand for operand in call.operands if isinstance(operand, Slot))
        if not (call.function in dialect.skips_null and slots):
            return sql
        present = Junction("and", tuple(Blank(slot, negated=True) for slot in slots))
        return f"CASE WHEN {self.predicate(present)} THEN {sql} END"

    def _beside_double(self, term: Term) -> str:
        if isinstance(term, Constant) and isinstance(term.value, float):
            return self._spell.number(term.value, beside_double=True)
        return self.term(term)

    def _whole_or_double(self, atom: Atom) -> str:
        value = atom.value if isinstance(atom, Constant) else None
        is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**31
        return self._beside_double(atom) if is_whole else self.term(atom)


def _arm(head: str, leaf: Leaf) -> list[str]:
    """Give the lines that lead from a test to its leaf."""
    line = "  ".join(filter(None, [f"{head} {leaf.value}".lstrip(), leaf.beside]))
    return [leaf.above, line] if leaf.above else [line]


def _flattened(tree: DecisionTree) -> Iterator[tuple[Predicate | None, DecisionTree]]:
    """Yield the arms of a `CASE`, ending with the `ELSE`.

    A last arm that only a blank can fail is replaced by a check for that blank, to save nesting.
    """
    while isinstance(tree, Branch):
        *others, last = tree.arms
        yield from ((arm.predicate, arm.then) for arm in others)
        if last.unless_blank and others:
            yield Blank(last.unless_blank), tree.otherwise
            tree = last.then
        else:
            yield last.predicate, last.then
            tree = tree.otherwise
    yield None, tree
