"""Defines the rule book: a checked rule file's statements, and how they depend on each other."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, cast, runtime_checkable

from rulegen.model.expressions import Arithmetic, Call, Expression, Name, walk
from rulegen.model.functions import IN_FORMAT_1
from rulegen.model.statements import (
    Decision,
    Definition,
    Fitted,
    Grade,
    Input,
    Let,
    Measured,
    Pca,
    Property,
    Statement,
    Test,
    Version,
    defines,
    expressions_of,
    reads,
)
from rulegen.model.text import name_key
from rulegen.model.types import DATE_TIME, Type
from rulegen.support.errors import Problem, RulegenError
from rulegen.support.options import mention

FORMAT_VERSION = 2
UNSAVED = "<rules>"


def _is_in_format_1(part: Expression) -> bool:
    if isinstance(part, Arithmetic):  # its only arithmetic on dates is an opening `a - b`
        dates = [at for at, operand in enumerate(part.operands) if operand.type.is_temporal]
        return dates in ([], [0, 1])
    return part.function in IN_FORMAT_1 if isinstance(part, Call) else part.type != DATE_TIME


def format_of(statement: Statement) -> int:
    """Give the first version of the format in which a statement can be written."""
    if any(name.type.ordered or name.type == DATE_TIME for name in defines(statement)):
        return 2
    if isinstance(statement, Input) and statement.is_constrained:
        return 2
    if isinstance(statement, Property):
        return 2
    if isinstance(statement, Decision) and (statement.policy != "first" or statement.more_outputs):
        return 2
    expressions = expressions_of(statement) if isinstance(statement, Let | Decision) else ()
    if not all(map(_is_in_format_1, walk(*expressions))):
        return 2
    if isinstance(statement, Fitted) and (measured := statement.measured):
        is_bare = measured == Measured(measured.source, measured.fingerprint)
        return 1 if is_bare and isinstance(statement, Decision) else 2
    return 2 if isinstance(statement, Input) and statement.missing else 1


@dataclass(frozen=True)
class RuleBook:
    """Holds the statements of a checked rule file, in order."""

    statements: tuple[Statement, ...] = ()
    version: Version | None = None
    header: tuple[str, ...] = field(default=(), compare=False)
    footer: tuple[str, ...] = field(default=(), compare=False)
    source: str = field(default=UNSAVED, compare=False)  # the file that it was read from
    doubts: tuple[Problem, ...] = field(default=(), compare=False)  # about the numbers in that text

    def __post_init__(self) -> None:
        # A `version` line stays true, whatever is added to the book.
        if self.version:
            number = max([self.version.number, *map(format_of, self.statements)])
            object.__setattr__(self, "version", replace(self.version, number=number))

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        return tuple(s for s in self.statements if isinstance(s, Input))

    @cached_property
    def decisions(self) -> tuple[Decision, ...]:
        return tuple(s for s in self.statements if isinstance(s, Decision))

    @cached_property
    def outputs(self) -> tuple[Decision, ...]:
        """List a decision for each output of each `decide`."""
        return tuple(output for decision in self.decisions for output in decision.outputs)

    def output(self, name: str) -> Decision | None:
        """Find the output called `name`, in any letter case."""
        decision = self.definition(name)
        outputs = decision.outputs if isinstance(decision, Decision) else ()
        return next((each for each in outputs if name_key(each.name) == name_key(name)), None)

    def decision_named(self, name: str) -> Decision:
        """Find the `decide` statement with exactly this name, which the book is known to have."""
        return next(each for each in self.decisions if each.name == name)

    def decision_of(self, output: Decision) -> Decision:
        """Find the `decide` statement that an output belongs to."""
        statement = self.definition(output.name)
        return statement if isinstance(statement, Decision) else output

    @cached_property
    def tests(self) -> tuple[Test, ...]:
        return tuple(s for s in self.statements if isinstance(s, Test))

    @cached_property
    def attributes(self) -> tuple[Name, ...]:
        return tuple(name for statement in self.statements for name in defines(statement))

    @cached_property
    def derived(self) -> tuple[Name, ...]:
        """List every `let`, component, grade and membership."""
        blocks = (s for s in self.statements if isinstance(s, Let | Pca | Grade))
        return tuple(name for block in blocks for name in defines(block))

    def definition(self, name: str) -> Definition | None:
        """Find the statement that defines `name`, in any letter case."""
        at = self._positions.get(name_key(name))
        return None if at is None else cast(Definition, self.statements[at])

    def type_of(self, name: str) -> Type | None:
        """Give the type of the attribute called `name`, in any letter case."""
        defined = defines(definition) if (definition := self.definition(name)) else ()
        return next((a.type for a in defined if name_key(a.name) == name_key(name)), None)

    def require_decision(self, or_derived: bool = False) -> None:
        if not self.decisions and not (or_derived and self.derived):
            help = (
                f"{mention('derived', True)} gives its derived attributes" if self.derived else None
            )
            raise RulegenError("this file decides nothing", help, self.source)

    def lists_value(self, text: str) -> bool:
        """Tell whether some attribute has `text` among its listed values."""
        return any(type.find(text) for type in self._listed_types)

    def needed_for(self, names: Iterable[str]) -> list[Definition]:
        """List the definitions of `names` and of all that they use, in file order."""
        positions = self._positions
        needed = {positions[key] for key in map(name_key, names) if key in positions}
        pending = list(needed)
        while pending:
            found = self._read_by(pending.pop()) - needed
            needed |= found
            pending += found
        return [cast(Definition, self.statements[at]) for at in sorted(needed)]

    def inputs_for(self, names: Iterable[str]) -> list[Input]:
        return [needed for needed in self.needed_for(names) if isinstance(needed, Input)]

    @cached_property
    def digests(self) -> dict[Name, str]:
        """Keep the digests that `fingerprint` has worked out for this book's attributes."""
        return {}

    @cached_property
    def _listed_types(self) -> set[Type]:
        return {name.type for name in self.attributes if name.type.kind == "listed"}

    @cached_property
    def _positions(self) -> dict[str, int]:
        """Map each attribute's key to the position of the statement that defines it."""
        numbered = enumerate(self.statements)
        return {name_key(name.name): at for at, each in numbered for name in defines(each)}

    def _read_by(self, position: int) -> set[int]:
        """Give the positions of the definitions that the one at `position` uses directly."""
        if position not in self._reads:
            keys = {name_key(n.name) for n in reads(cast(Definition, self.statements[position]))}
            self._reads[position] = {self._positions[key] for key in keys if key in self._positions}
        return self._reads[position]

    @cached_property
    def _reads(self) -> dict[int, set[int]]:
        return {}


@runtime_checkable
class RuleFile(Protocol):
    """Anything that holds a rule book, as `rulegen.Rules` does."""

    book: RuleBook
