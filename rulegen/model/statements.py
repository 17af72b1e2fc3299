"""Defines a rule file's statements. Comments and positions are carried but never compared."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, assert_never

from rulegen.model.expressions import Constant, Expression, Name, names_in
from rulegen.model.reading import Reading
from rulegen.model.types import NUMBER, Type, Value
from rulegen.support.spans import Span

LEARNED_LABEL = re.compile(r"[rR]([0-9]{1,9})")


class Comments(NamedTuple):
    """Holds a statement's comments, each with its `#`."""

    above: tuple[str, ...] = ()  # "" is a blank line
    inside: tuple[tuple[int, str], ...] = ()  # after so many tokens, brackets aside
    beside: str | None = None


@dataclass(frozen=True, kw_only=True)
class Written:
    """Records where a part of a rule file was written, and with what comments."""

    comments: Comments = field(default=Comments(), compare=False, repr=False)
    span: Span | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Version(Written):
    number: int


@dataclass(frozen=True)
class Input(Written):
    """Declares a column. `missing` holds the codes that stand for a blank in it, as written."""

    name: str
    type: Type
    missing: tuple[str, ...] = ()
    is_required: bool = False
    is_whole: bool = False
    bounds: tuple[Constant, Constant] | None = None

    @property
    def is_constrained(self) -> bool:
        """Tell whether a value of its type can still be invalid."""
        return self.is_required or self.is_whole or self.bounds is not None

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.type, self.missing)


@dataclass(frozen=True)
class Let(Written):
    name: str
    expression: Expression


class Holdout(NamedTuple):
    """Says which rows were set aside: about `share` of them, drawn by their values in `columns`.

    Rows with the same values share a draw, `repeats` at a time if that is set. `rows` and
    `checksum` identify the table. It `is_seen` if the rules or their evidence may have seen them.
    With a `condition` nothing is drawn: the rows are those that meet it, in any table.
    """

    share: float = 0
    columns: tuple[str, ...] = ()
    repeats: int | None = None
    rows: int = 0
    checksum: str = ""
    is_seen: bool = False
    condition: str | None = None


class Goal(NamedTuple):
    """Records what rules were learned for, beyond being right, so that a refit aims at the same.

    `budget` is the share of the cases that may be flagged, and `amount` says what to catch.
    """

    costs: tuple[tuple[str, float], ...] = ()
    is_balanced: bool = False
    is_ranked: bool = False
    budget: float | None = None
    precision: float | None = None
    amount: str | None = None


@dataclass(frozen=True)
class Measured(Written):
    """Records the table and the logic that were counted, and how to count the same way again.

    `learned` digests the rules that a learner wrote, to tell them from rules edited by hand.
    `cases` is how many a `sum` or `all` was counted on, which its rules' evidence cannot show.
    `unlabelled` holds the codes that mean missing in the column of labels.
    `smallest` is the fewest cases that a learned rule was to have.
    """

    source: str
    fingerprint: str
    learned: str | None = None
    weight: str | None = None
    where: str | None = None
    holdout: Holdout | None = None
    cases: float | None = None
    unlabelled: tuple[str, ...] = ()
    goal: Goal = field(default=Goal())
    smallest: float | None = None


class NamedVector(NamedTuple):
    """Holds a component's weights or a grade's centre, with a number for each input."""

    name: str
    numbers: tuple[float, ...]


@dataclass(frozen=True)
class Pca(Written):
    inputs: tuple[Name, ...]
    components: tuple[NamedVector, ...]
    center: tuple[float, ...] | None = None
    scale: tuple[float, ...] | None = None
    measured: Measured | None = None


@dataclass(frozen=True)
class Grade(Written):
    name: str
    inputs: tuple[Name, ...]
    centres: tuple[NamedVector, ...]
    scale: tuple[float, ...] | None = None
    fuzziness: float | None = None  # as written; see `exponent`
    measured: Measured | None = None

    @property
    def exponent(self) -> float:
        """Give the fuzziness, which is 2 unless the file sets it."""
        return self.fuzziness or 2


class Evidence(NamedTuple):
    """Counts the cases that a rule decided and those it got right, as in `[41 of 44]`."""

    right: float
    total: float

    @property
    def confidence(self) -> float | None:
        return self.right / self.total if self.total else None


class Firings(NamedTuple):
    """Counts the cases of a rule that is not right or wrong by itself, as in `[44 cases]`."""

    total: float

    @property
    def confidence(self) -> None:
        return None


@dataclass(frozen=True)
class Rule(Written):
    """Represents `if condition then outcome` or, without a condition, the `else`.

    A rule that `is_always` has the condition `true`. `more_outcomes` are for `more_outputs`.
    """

    condition: Expression | None
    outcome: Expression
    label: str | None = None
    evidence: Evidence | Firings | None = None
    evidence_span: Span | None = field(default=None, compare=False, repr=False)
    more_outcomes: tuple[Expression, ...] = ()
    is_always: bool = False

    @property
    def is_learned(self) -> bool:
        """Tell whether a learner may have written it: an `else`, or one of `r1`, `r2`, …."""
        return self.condition is None or bool(LEARNED_LABEL.fullmatch(self.label or ""))

    @property
    def outcomes(self) -> tuple[Expression, ...]:
        return (self.outcome, *self.more_outcomes)


# Says which of the true rules give the outcome. A file leaves out `first`.
Policy = Literal["first", "unique", "sum", "min", "max", "all"]


@dataclass(frozen=True)
class Decision(Written):
    """Holds a decision's rules in the order in which they are tried. An `else` comes last.

    `name` and `type` are those of its first output, which is the one that evidence is about.
    """

    name: str
    type: Type
    rules: tuple[Rule, ...]
    measured: Measured | None = None
    policy: Policy = "first"
    more_outputs: tuple[Name, ...] = ()

    @property
    def collects(self) -> bool:
        """Tell whether every true rule adds to the outcome, so that no one rule gives it."""
        return self.policy in ("sum", "all")

    @property
    def is_estimate(self) -> bool:
        """Tell whether it gives a number that was learned, or whose evidence only counts cases."""
        if self.type == NUMBER and self.measured and self.measured.learned:
            return True
        return not self.collects and any(isinstance(r.evidence, Firings) for r in self.rules)

    @property
    def has_fixed_outcomes(self) -> bool:
        """Tell whether no rule calculates its outcome."""
        return all(isinstance(rule.outcome, Constant) for rule in self.rules)

    @property
    def stops_at_first(self) -> bool:
        return self.policy in ("first", "unique")

    @property
    def attribute(self) -> Name:
        """Give the first output as later statements see it."""
        joined = Type("text", exact=self.type.exact, items=self.type)
        return Name(self.name, joined if self.policy == "all" else self.type)

    @cached_property
    def outputs(self) -> tuple["Decision", ...]:
        """Give a decision for each output alone. Only the first keeps the evidence."""
        if not self.more_outputs:
            return (self,)
        outputs = []
        for at, output in enumerate((Name(self.name, self.type), *self.more_outputs)):
            rules = (replace(r, outcome=r.outcomes[at], more_outcomes=()) for r in self.rules)
            kept = tuple(replace(rule, evidence=None) if at else rule for rule in rules)
            measured = None if at else self.measured
            outputs.append(Decision(output.name, output.type, kept, measured, self.policy))
        return tuple(outputs)

    @cached_property
    def rule_ids(self) -> tuple[str, ...]:
        return tuple(
            "else" if rule.condition is None else rule.label or str(position)
            for position, rule in enumerate(self.rules, 1)
        )


@dataclass(frozen=True)
class Case:
    """Holds values by attribute. It is `bare` if they were written without their names."""

    values: tuple[tuple[Name, Value], ...]
    bare: bool = field(default=False, compare=False)

    def as_dict(self) -> dict[str, Value]:
        return {str(name): value for name, value in self.values}


@dataclass(frozen=True)
class TestCase(Written):
    """Represents a `test` line, in which the inputs that are not given are missing."""

    case: Case
    expected: Case


@dataclass(frozen=True)
class Implication(Written):
    """Represents `test if premise → conclusion`. If the conclusion was bare, it is `outcome`."""

    premise: Expression
    conclusion: Expression
    outcome: Case | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Monotonicity(Written):
    """Represents `test outcome rises with input`, or `falls with`."""

    outcome: Name
    input: Name
    rises: bool


Property = Implication | Monotonicity  # These tests are about every case, and are proved.
Test = TestCase | Property
Fitted = Pca | Grade | Decision  # These may come from a table, and have a `measured` line.
Definition = Input | Let | Fitted
Statement = Definition | Test


def defines(statement: Statement) -> tuple[Name, ...]:
    """List the attributes that a statement declares."""
    match statement:
        case Input(name, type):
            return (Name(name, type),)
        case Decision():
            return tuple(output.attribute for output in statement.outputs)
        case Let(name, expression):
            type = expression.type  # only a decision's own name can follow `in`
            return (Name(name, replace(type, items=None) if type.items else type),)
        case Pca():
            return tuple(Name(row.name, NUMBER) for row in statement.components)
        case Grade(name, _, centres):
            grades = tuple(row.name for row in centres)
            type = Type("listed", grades, listed_by=name)
            return (Name(name, type), *(Name(name, NUMBER, grade) for grade in grades))
        case TestCase() | Implication() | Monotonicity():
            return ()
    assert_never(statement)


def expressions_of(definition: Let | Decision) -> list[Expression]:
    """List a calculation's expression, or the conditions and outcomes of a decision's rules."""
    if isinstance(definition, Let):
        return [definition.expression]
    parts = (part for rule in definition.rules for part in (rule.condition, *rule.outcomes))
    return [part for part in parts if part is not None]


def reads(definition: Definition | Property) -> list[Name]:
    """List the attributes that a definition or a property uses directly."""
    match definition:
        case Implication(premise, conclusion):
            return names_in(premise, conclusion)
        case Monotonicity(outcome, input):
            return [outcome, input]
        case Let() | Decision():
            return names_in(*expressions_of(definition))
        case Pca() | Grade():
            return list(definition.inputs)
        case Input():
            return []
    assert_never(definition)
