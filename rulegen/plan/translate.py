"""Translates expressions to terms and predicates.

Three-valued logic ends here: a condition becomes the predicate that it is true. So does the
meaning of text: what is left for the targets is to fold a slot and to compare exactly.
"""

import re
from collections.abc import Sequence
from typing import assert_never

from rulegen.model.book import RuleBook
from rulegen.model.expressions import (
    FALSE,
    MIRRORED,
    TRUE,
    Arithmetic,
    Between,
    Call,
    Compare,
    Constant,
    Expression,
    In,
    Includes,
    IsMissing,
    Logic,
    Name,
    Not,
    names_in,
    number,
)
from rulegen.model.functions import FUNCTIONS
from rulegen.model.reading import BOOLEAN_WORDS
from rulegen.model.statements import Input
from rulegen.model.text import fold
from rulegen.model.types import BOOLEAN, DATE, NUMBER, TEXT, Type
from rulegen.plan.builder import MAX_BRACKETS, MAX_CHAIN, Builder
from rulegen.plan.calls import Calls, matching
from rulegen.plan.dates import Dates
from rulegen.plan.predicates import (
    ALWAYS,
    NEVER,
    Blank,
    Junction,
    Member,
    Predicate,
    SlotComparison,
    joined,
    opposite,
    parts_of,
)
from rulegen.plan.rounding_error import RoundingErrors
from rulegen.plan.steps import Collect, Stored
from rulegen.plan.terms import Apply, Atom, Slot, Term

# A stored number has no leading zero, no last zero after its point, and no plus sign.
_RESPELLED_NUMBER = r"(?:-?0|[+])[0-9]+(?:[.][0-9]+)?|-?[0-9]+[.][0-9]*0"


class Translator:
    """Translates the expressions of one rule book, adding the steps that they need."""

    def __init__(self, book: RuleBook, build: Builder) -> None:
        self.slots: dict[Name, Slot] = {}  # of the attributes lowered so far, inputs aside
        self._inputs = {input.name: input for input in book.inputs}
        self.refused: dict[Input, set[Stored]] = {}
        self._book, self._build = book, build
        self.errors = RoundingErrors(build)
        self._calls = Calls(build, self.errors)
        self._dates = Dates(build, self.errors)
        # Learned rules repeat their conditions many times over, and hashing one is slow.
        self._predicates: dict[int, tuple[Predicate, Expression]] = {}

    def term(self, expression: Expression) -> Term:
        match expression:
            case Constant():
                return expression
            case Name():
                input = self._inputs.get(expression.name)
                return self._input(input) if input else self.slots[expression]
            case Arithmetic(operands, operators) if any(o.type.is_temporal for o in operands):
                types = [operand.type for operand in operands]
                return self._dates.sum(list(map(self.term, operands)), types, operators)
            case Arithmetic(operands, operators):
                return self._chain(list(map(self.term, operands)), operators)
            case Call():
                return self._call(expression)
            case Compare() | Between() | In() | Includes() | IsMissing() | Not() | Logic():
                return self.truth(self.predicate(expression))
        assert_never(expression)

    def atom(self, expression: Expression) -> Atom:
        return self._build.atom(self.term(expression), expression.type)

    def truth(self, predicate: Predicate, label: str | None = None) -> Slot:
        """Add a step that gives a condition as a value: true, false or missing."""
        return self._build.choose([predicate, opposite(predicate)], [TRUE, FALSE], BOOLEAN, label)

    def outcome(self, expression: Expression, type: Type) -> Atom:
        """Translate an outcome. A listed one takes its decision's spelling, or is missing."""
        if type.kind != "listed" or isinstance(expression, Constant):
            return self.atom(expression)
        values = expression.type.values
        predicates = [
            self._member(expression, [Constant(value, expression.type)]) for value in values
        ]
        return self._build.choose(predicates, [Constant(type.find(v), type) for v in values], type)

    def rank_of(self, outcome: Atom) -> Atom:
        """Give the position in its `ordered` list of a value that has its declared spelling."""
        values = outcome.type.values
        if isinstance(outcome, Slot):
            return self._position([Member(outcome, (Constant(v, TEXT),)) for v in values])
        value = outcome.value
        return number(values.index(value)) if isinstance(value, str) else Constant(None, NUMBER)

    def predicate(self, condition: Expression) -> Predicate:
        if known := self._predicates.get(id(condition)):
            return known[0]
        predicate = self._predicate(condition)
        # Holding the condition keeps its `id` from being given to another.
        self._predicates[id(condition)] = predicate, condition
        return predicate

    def _chain(self, terms: list[Term], operators: Sequence[str]) -> Term:
        for at, operator in enumerate(operators, 1):
            if operator == "/":
                terms[at] = self.errors.without_residue(self._build.atom(terms[at]))
        return self._build.chain(terms, operators)

    def _call(self, call: Call) -> Term:
        function = FUNCTIONS[call.function]
        if call.type.ordered and call.function in ("min", "max"):
            return self._extreme(call)
        if function.takes_literals:
            return self.truth(self.predicate(call))
        if function.takes_calculations:
            operands = (self._build.inner(self.term(operand)) for operand in call.operands)
            return Apply(call.function, tuple(operands))
        if call.function == "if":
            condition, *branches = call.operands
            predicate = self.predicate(condition)
            options = [
                self.atom(each) if each.type == call.type else self.outcome(each, call.type)
                for each in branches
            ]
            return self._build.choose([predicate], options, call.type)
        if DATE in function.parameters:
            return self._dates.call(call.function, list(map(self.atom, call.operands)))
        return self._calls.lower(call.function, list(map(self.atom, call.operands)), call.type)

    def _extreme(self, call: Call) -> Slot:
        """Give the least or greatest of some values of an `ordered` list."""
        build, values = self._build, call.type.values
        ranks = list(map(self._rank, call.operands))
        best = build.compute(build.apply(call.function, ranks, NUMBER), NUMBER)
        tests = [SlotComparison("=", best, number(at)) for at in range(len(values))]
        return build.choose(tests, [Constant(value, call.type) for value in values], call.type)

    def _rank(self, expression: Expression) -> Atom:
        """Give a value's position in its `ordered` list, which is missing if it is unlisted."""
        type = expression.type
        if isinstance(expression, Constant):
            return self.rank_of(expression)
        return self._position([self._member(expression, [Constant(v, type)]) for v in type.values])

    def _position(self, tests: Sequence[Predicate]) -> Slot:
        return self._build.choose(tests, list(map(number, range(len(tests)))), NUMBER)

    def _predicate(self, condition: Expression) -> Predicate:
        match condition:
            case Compare():
                return self._compare(condition.operator, condition.left, condition.right)
            case Constant(value):
                return ALWAYS if value else NEVER
            case Logic(operator, operands):
                return self._junction(operator, list(map(self.predicate, operands)))
            case Not(operand):
                return opposite(self.predicate(operand))
            case IsMissing(subject, negated):
                is_text = subject.type.is_textual
                return Blank(self._key(subject)[0] if is_text else self._slot(subject), negated)
            case Between(subject, low, high):
                bounds = [self._compare(">=", subject, low), self._compare("<=", subject, high)]
                return joined("and", bounds)
            case In(subject, options, negated):
                predicate = self._among(subject, options)
                return opposite(predicate) if negated else predicate
            case Includes(value, decision, negated):
                is_given = self._includes(value, decision)
                return opposite(is_given) if negated else is_given
            case Call(function, (subject, *literals)) if FUNCTIONS[function].takes_literals:
                return self._match(function, subject, literals)
            case Name() | Call() | Arithmetic():
                return SlotComparison("=", self._slot(condition), TRUE)
        assert_never(condition)

    def _includes(self, value: Constant, name: Name) -> Predicate:
        """Test whether a true rule of a `decide all` gave the value, which is never unknown."""
        decision, step = self._book.output(name.name), self._build.steps[self.slots[name].index]
        assert decision and isinstance(step, Collect)
        gives = []
        for rule, (predicate, option) in zip(decision.rules, step.parts, strict=True):
            if isinstance(option, Slot):
                gives.append(joined("and", [predicate, self._member_of(option, value)]))
            elif isinstance(rule.outcome, Constant) and _is_same(rule.outcome, value):
                gives.append(predicate)
        options = [*(TRUE for _ in gives), FALSE]
        return SlotComparison("=", self._build.choose(gives, options, BOOLEAN), TRUE)

    def _member_of(self, slot: Slot, value: Constant) -> Member:
        """Match a value with an outcome, which has its declared spelling if it is listed."""
        text, type = str(value.value), value.type
        if type.kind == "listed" or type.exact:
            return Member(slot, (Constant(text, TEXT),))
        return Member(self._folded(slot), (Constant(type.key(text), TEXT),))

    def _junction(self, operator: str, predicates: list[Predicate]) -> Predicate:
        shallow = [
            self._named(p) if isinstance(p, Junction) and _depth(p) >= MAX_BRACKETS else p
            for p in predicates
        ]
        whole = joined(operator, shallow)
        while len(parts := parts_of(whole, operator)) > MAX_CHAIN:
            runs = (parts[start : start + MAX_CHAIN] for start in range(0, len(parts), MAX_CHAIN))
            whole = joined(operator, [self._named(joined(operator, run)) for run in runs])
        return whole

    def _named(self, predicate: Predicate) -> Predicate:
        return SlotComparison("=", self.truth(predicate), TRUE)

    def _compare(self, operator: str, left: Expression, right: Expression) -> Predicate:
        if isinstance(left, Constant) and not isinstance(right, Constant):
            return self._compare(MIRRORED[operator], right, left)
        if left.type.ordered and operator not in ("=", "!="):
            rank = self._build.slot(self._rank(left), NUMBER)
            return SlotComparison(operator, rank, self._rank(right))
        if isinstance(left, Call) and left.function == "date" and right.type == DATE:
            return self._compare(operator, left.operands[0], right)
        if left.type.is_temporal and left.type != right.type:
            return self._dates.compare_by_day(operator, self.atom(left), self.atom(right))
        if not left.type.is_textual:
            return self.errors.compare(operator, self._slot(left), self.atom(right))
        if isinstance(right, Constant):
            predicate = self._member(left, [right])
            return predicate if operator == "=" else opposite(predicate)
        sides = self._slot(left), self._slot(right)
        if left.type.exact or right.type.exact:
            return SlotComparison(operator, *sides)
        return SlotComparison(operator, self._folded(sides[0]), self._folded(sides[1]))

    def _among(self, subject: Expression, options: Sequence[Expression]) -> Predicate:
        constants = [option for option in options if isinstance(option, Constant)]
        is_plain = len(constants) == len(options) and subject.type != BOOLEAN
        if is_plain and subject.type.is_textual:
            return self._member(subject, constants)
        equalities = [self._compare("=", subject, option) for option in options]
        is_plain &= all(constant.type == subject.type for constant in constants)
        if is_plain and all(isinstance(each, SlotComparison) for each in equalities):
            return Member(self._slot(subject), tuple(dict.fromkeys(constants)))
        return self._junction("or", equalities)

    def _member(self, subject: Expression, constants: Sequence[Constant]) -> Member:
        slot, is_declared = self._key(subject)
        type, keys = subject.type, list[str]()
        for value in (str(constant.value) for constant in constants):
            keys.extend([value] if is_declared else type.keys_of(value))
        self._refuse(subject, {stored for key in keys for stored in _types_that_lose(key)})
        return Member(slot, tuple(Constant(key, TEXT) for key in dict.fromkeys(keys)))

    def _match(self, function: str, subject: Expression, parts: Sequence[Expression]) -> Predicate:
        type = subject.type
        slot, is_declared = self._key(subject)
        # A listed code is matched as it is declared, `07`, though its cell may hold `7`.
        if is_declared or any(len(type.keys_of(value)) > 1 for value in type.values):
            slot = self._slot(subject) if type.exact else self._folded(self._slot(subject))
        texts = [str(part.value) for part in parts if isinstance(part, Constant)]
        if function == "starts_with" and any(re.fullmatch("[0+][0-9]* ?", text) for text in texts):
            self._refuse(subject, {"number"})
        found = matching(function, slot, [text if type.exact else fold(text) for text in texts])
        return self._junction("or", list(parts_of(found, "or")))

    def _refuse(self, subject: Expression, stored: set[Stored]) -> None:
        """Have the text inputs behind a text refuse some stored types."""
        if stored and subject.type.kind == "text":
            for input in self._book.inputs_for(name.name for name in names_in(subject)):
                if input.type.kind == "text":
                    self.refused.setdefault(input, set()).update(stored)

    def _key(self, subject: Expression) -> tuple[Slot, bool]:
        """Give the slot to match text on, and whether it holds declared spellings or keys."""
        type = subject.type
        if isinstance(subject, Name) and subject.name in self._inputs:
            return self._build.read(self._inputs[subject.name], folded=not type.exact), False
        slot = self._slot(subject)
        if type.kind == "listed":
            return slot, True
        return slot if type.exact else self._folded(slot), False

    def _folded(self, slot: Slot) -> Slot:
        return self._build.compute(Apply("fold", (slot,)), TEXT)

    def _slot(self, expression: Expression) -> Slot:
        return self._build.slot(self.term(expression), expression.type)

    def _input(self, input: Input) -> Slot:
        """Read an input as a value, in which a listed word takes its declared spelling."""
        cell, type = self._build.read(input), input.type
        if not type.values and (type.kind != "text" or type.exact or not input.missing):
            return cell
        values = [Constant(value, type) for value in type.values]
        predicates: list[Predicate] = [self._member(Name(input.name, type), [v]) for v in values]
        if input.missing:  # the codes are matched on the key
            predicates.append(Blank(self._key(Name(input.name, type))[0]))
            values.append(Constant(None, type))
        return self._build.choose(predicates, [*values, cell], type)


def _is_same(outcome: Constant, value: Constant) -> bool:
    if isinstance(outcome.value, str) and isinstance(value.value, str):
        return value.type.key(outcome.value) == value.type.key(value.value)
    return outcome.value == value.value


def _types_that_lose(key: str) -> list[Stored]:
    """List the types that a loader may give a text, from which it does not read back."""
    lost: list[Stored] = []
    if fold(key) in BOOLEAN_WORDS and key not in ("true", "false"):
        lost.append("boolean")
    # Some engines store a boolean as 1 or 0.
    if fold(key) in ("yes", "no", "true", "false") or re.fullmatch(_RESPELLED_NUMBER, key):
        lost.append("number")
    return lost


def _depth(predicate: Predicate) -> int:
    if not isinstance(predicate, Junction):
        return 0
    return 1 + max(map(_depth, predicate.parts), default=0)
