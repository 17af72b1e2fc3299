"""Resolves the names in an expression's syntax tree, and checks its types."""

from collections.abc import Sequence

from rulegen.language import literals
from rulegen.language.references import Reference, name_symbol
from rulegen.language.semantics.calls import CallChecker
from rulegen.language.semantics.doubtful import doubt_commas, doubt_digits
from rulegen.language.semantics.scope import Scope
from rulegen.language.semantics.type_errors import HELP, how_to_order, mismatch
from rulegen.language.source import Node, Source, kind_of, parts_of, read_each, span_of
from rulegen.language.spelling import in_backticks, quote, read_name, spell_listed, spell_name
from rulegen.language.syntax.foreign import CLOCK_WORDS, NO_CLOCK
from rulegen.model.expressions import (
    Arithmetic,
    Between,
    Compare,
    Constant,
    Expression,
    In,
    Includes,
    IsMissing,
    Logic,
    Name,
    Not,
    negative,
)
from rulegen.model.reading import BOOLEAN_WORDS
from rulegen.model.text import fold, name_key
from rulegen.model.types import BOOLEAN, DATE, DATE_TIME, NUMBER, TEXT, Type
from rulegen.support.limits import MAX_NESTING

_NULLS = ("null", "none", "nan", "na", "blank")


class Checker:
    def __init__(self, source: Source, scope: Scope) -> None:
        self.source = source
        self.scope = scope
        self._depth = 0
        self._comparisons: dict[tuple[str, int, int], tuple[Expression, list[Reference], Node]] = {}

    def expression(self, node: Node, beside: Type | None = None) -> Expression:
        """Check an expression. The expected type, `beside`, tells listed values from names."""
        if self._depth >= MAX_NESTING:
            help = "name the inner part with `let`"
            raise self.source.error(node, f"this is nested over {MAX_NESTING} deep", help)
        self._depth += 1
        try:
            is_value = beside and beside.kind == "listed" and self._value(node, beside)
            return is_value or self._read(node, beside)
        finally:
            self._depth -= 1

    def expect(self, node: Node, type: Type) -> Expression:
        return self._checked(node, self.expression(node, type), type)

    def condition(self, node: Node) -> Expression:
        if (kind := kind_of(node)) not in ("compare", "among", "group"):
            return self.expect(node, BOOLEAN)
        # Learned rules repeat comparisons, so each is cached until another name is declared.
        source = self.source
        key = (source.at(node), len(self.scope), self._depth)
        if known := self._comparisons.get(key):
            comparison, own, first = known
            if own:
                shift = span_of(node).start - span_of(first).start
                source.references += [each._replace(span=each.span.shifted(shift)) for each in own]
            return comparison
        count, doubts = len(source.references), len(source.doubts)
        comparison = self.expect(node, BOOLEAN)
        if kind == "compare" or len(source.doubts) == doubts:
            self._comparisons[key] = comparison, source.references[count:], node
        return comparison

    def outcome(self, node: Node, type: Type) -> Expression:
        if kind_of(node) == "MISSING":
            return Constant(None, type)
        if kind_of(node) == "compare" and type != BOOLEAN:
            help = "write the outcome alone, without `NAME =`"
            raise self.source.error(node, "a comparison is not one of the outcomes", help)
        outcome = self.expect(node, type)
        if type.kind == "listed" and outcome.type != type:
            values = outcome.type.values
            if not values or any(type.find(value) is None for value in values):
                message = f"`{self.source.at(node)}` can have values that are not outcomes"
                raise self.source.error(node, message, HELP["listed"])
        return outcome

    def spelled(self, node: Node) -> str:
        """Return the text of a value, which may be written as a word, a code or in quotes."""
        if kind_of(node) == "STRING":
            return literals.read_string(self.source, node, str(node))
        return read_name("".join(map(str, parts_of(node))))

    def number(self, node: Node) -> float:
        written = str(node) if kind_of(node) == "NUMBER" else "".join(map(str, parts_of(node)))
        return literals.read_number(self.source, node, written)

    def _read(self, node: Node, beside: Type | None) -> Expression:
        parts = parts_of(node)
        match kind_of(node):
            case "WORD" | "BACKTICKED":
                return self._name(node, beside)
            case "NUMBER":
                return Constant(self.number(node), NUMBER)
            case "DATE" if ":" in str(node):
                return Constant(literals.read_date_time(self.source, node, str(node)), DATE_TIME)
            case "DATE":
                return Constant(literals.read_date(self.source, node, str(node)), DATE)
            case "STRING":
                return Constant(self.spelled(node), beside if beside and beside.exact else TEXT)
            case "TRUE" | "FALSE":
                return Constant(kind_of(node) == "TRUE", BOOLEAN)
            case "MISSING":
                help = "write `is missing` or `is not missing`"
                raise self.source.error(node, "nothing can be compared with `missing`", help)
            case "membership":
                return self._membership(parts[0], parts[2])
            case "group":
                return self.expression(parts[1], beside)
            case "signed":
                return self._signed(node)
            case "product" if beside and beside.is_temporal:
                return Constant(literals.read_date(self.source, node, self.source.at(node)), DATE)
            case "sum" | "product":
                return self._arithmetic(parts)
            case "call":
                return CallChecker(self.source, self).call(
                    parts[0], parts_of(parts[2])[::2], beside
                )
            case "compare":
                left, right = self._compared(parts[::2], ordered=parts[1] not in ("=", "!="))
                doubt_digits(self.source, node, (left, right), parts[1] in ("=", "!="))
                return Compare(str(parts[1]), left, right)
            case "between":
                sides = self._compared(parts[::2], ordered=True)
                doubt_digits(self.source, node, sides, is_equality=False)
                return Between(*sides)
            case "among":
                subject, *options = self._compared([parts[0], *parts_of(parts[-2])[::2]])
                doubt_digits(self.source, node, options, is_equality=True)
                doubt_commas(self.source, parts_of(parts[-2])[::2], options, is_call=False)
                return In(subject, tuple(options), negated=kind_of(parts[1]) == "NOT")
            case "includes":
                return self._includes(parts)
            case "is_missing":
                return IsMissing(self.expression(parts[0]), negated=kind_of(parts[2]) == "NOT")
            case "negation":
                return Not(self.condition(parts[1]))
        return Logic(kind_of(parts[1]).lower(), read_each(parts[::2], self.condition))

    def _value(self, node: Node, type: Type) -> Constant | None:
        """Return the listed value that `node` spells, or None for an attribute or calculation."""
        kind, written = kind_of(node), self.source.at(node)
        if kind == "WORD" and read_name(written) in self.scope:
            if type.find(read_name(written)) is None:
                return None
            help = f"write {quote(written)} for the value, or `{written}` in backticks for the name"
            message = f"`{written}` is both a value and a name"
            raise self.source.error(node, message, help, quote(written), in_backticks(written))
        if kind in ("WORD", "STRING", "NUMBER", "DATE") or _is_signed_number(node):
            text = self.spelled(node)
            if kind == "WORD" and type.find(text) is None:
                self.scope.abort_if_poisoned(text)
            listed = literals.read_listed(self.source, node, text, type, self.scope.spell_value)
            return Constant(listed, type)
        if kind not in ("BACKTICKED", "membership") and (value := type.find(written)):
            message, meant = f"the value `{written}` needs double quotes", spell_listed(value)
            raise self.source.error(node, message, f"write {meant}", meant)
        return None

    def _name(self, node: Node, beside: Type | None = None) -> Name:
        name, scope = read_name(str(node)), self.scope
        self.source.refer(node, name_symbol(name), spell_name)
        return scope.get(name) or scope.report_unknown(
            name, node, self._guess(name, beside), _as_literal(name, beside)
        )

    def _guess(self, name: str, beside: Type | None) -> str | None:
        """Suggest what an unknown word may have been meant as, other than an attribute."""
        if name.lower() in CLOCK_WORDS:
            return NO_CLOCK
        if name.lower() in _NULLS:
            return "write `is missing` to test for a blank"
        if beside and beside.items and beside.items.find(name):
            return f"write `{name} in NAME` to test for one outcome of a `decide all`"
        if beside and beside.kind == "text":
            return f"write {quote(name)} in double quotes if it is text"
        if beside == BOOLEAN and name.lower() in ("yes", "no"):
            return "write `true` or `false`"
        return HELP["boolean"] if beside == BOOLEAN and self.scope.lists_value(name) else None

    def _includes(self, parts: list[Node]) -> Includes:
        written = read_name(str(parts[-1]))
        self.scope.abort_if_poisoned(written)
        is_declared = name_key(written) in self.scope.declared_anywhere or written in self.scope
        decision = self._name(parts[-1]) if is_declared else None
        if decision is None or decision.type.items is None:
            help = "write `x in (a, b)`; a bare name after `in` is that of a `decide all`"
            raise self.source.error(parts[-1], "a list goes in round brackets", help)
        value = self.expect(parts[0], decision.type.items)
        if not isinstance(value, Constant):
            message = f"`{self.source.at(parts[0])}` is not one outcome of `{decision.name}`"
            raise self.source.error(parts[0], message, "write the value itself before `in`")
        return Includes(value, decision, negated=kind_of(parts[1]) == "NOT")

    def _membership(self, owner: Node, member: Node) -> Name:
        grade = self._name(owner)
        if not self.scope.is_grade(grade):
            help = "a name with a dot in it goes in backticks"
            raise self.source.error(owner, f"`{grade.name}` is not a grade", help)
        value = literals.read_listed(self.source, member, self.spelled(member), grade.type)
        return Name(grade.name, NUMBER, value)

    def _signed(self, node: Node) -> Expression:
        sign, operand = parts_of(node)
        if _is_signed_number(node):
            return Constant(self.number(node), NUMBER)
        value = self.expect(operand, NUMBER)
        if sign == "+":
            return value
        if isinstance(value, Constant) and isinstance(value.value, float):
            return Constant(-value.value, NUMBER)
        return negative(value)

    def _arithmetic(self, parts: list[Node]) -> Arithmetic:
        nodes, operators = parts[::2], tuple(map(str, parts[1::2]))
        operands = read_each(nodes, self.expression)
        if operators[0] in "+-" and any(operand.type.is_temporal for operand in operands):
            return Arithmetic(operands, operators, self._calendar_sum(nodes, operands, operators))
        read_each(range(len(nodes)), lambda i: self._checked(nodes[i], operands[i], NUMBER))
        return Arithmetic(operands, operators)

    def _calendar_sum(
        self, nodes: list[Node], operands: Sequence[Expression], operators: Sequence[str]
    ) -> Type:
        """Give the type of a run of `+ -` that has dates in it, working from the left."""
        type = NUMBER
        for node, operand, sign in zip(nodes, operands, ("+", *operators), strict=True):
            if operand.type.is_temporal and sign == ("-" if type.is_temporal else "+"):
                type = NUMBER if type.is_temporal else operand.type
                continue
            self._checked(node, operand, NUMBER)
            if type == DATE and _is_fraction(operand):
                help = "round the days, or declare the input `date time`"
                raise self.source.error(node, "a date moves only by whole days", help)
        return type

    def temporal(self, node: Node, beside: Type) -> Expression:
        """Check a date or a date time, where either will do."""
        found = self.expression(node, beside)
        return found if found.type.is_temporal else self._checked(node, found, beside)

    def _compared(self, nodes: Sequence[Node], ordered: bool = False) -> tuple[Expression, ...]:
        return self.alike(nodes, ordered=ordered, mixes_dates=True)

    def alike(
        self,
        nodes: Sequence[Node],
        beside: Type | None = None,
        ordered: bool = False,
        mixes_dates: bool = False,
    ) -> tuple[Expression, ...]:
        """Check that the nodes share a type, which is that of the first that is no literal."""
        lead = next((node for node in nodes if not self.is_plain(node)), nodes[0])
        first = self.expression(lead, beside)
        if ordered and not first.type.has_order:
            message = f"`{self.source.at(lead)}` has no order"
            raise self.source.error(lead, message, how_to_order(first.type))
        read = self.temporal if mixes_dates and first.type.is_temporal else self.expect
        if self.scope.flags and isinstance(first, Name) and first.name in self.scope.flags:
            read = self._beside_flag
        alike = read_each(nodes, lambda n: first if n is lead else read(n, first.type))
        for node, other in zip(nodes, alike, strict=True):
            if ordered and first.type.ordered and other.type != first.type:
                message = (
                    f"`{self.source.at(node)}` is not in the order of `{self.source.at(lead)}`"
                )
                raise self.source.error(node, message, "declare both with the same `ordered` list")
        return alike

    def _beside_flag(self, node: Node, type: Type) -> Expression:
        """Check what a flag is compared with, which may be any word for true or false."""
        is_word = kind_of(node) in ("WORD", "STRING") and self.is_plain(node)
        if not is_word or (truth := BOOLEAN_WORDS.get(fold(self.spelled(node)))) is None:
            return self.expect(node, type)
        return Constant(truth if type == BOOLEAN else float(truth), type)

    def is_plain(self, node: Node, depth: int = 0) -> bool:
        """Tell whether an expression is a literal, which takes its type from beside it."""
        if kind_of(node) == "WORD":
            return read_name(str(node)) not in self.scope
        if kind_of(node) == "call" and str(parts_of(node)[0]).lower() == "if":
            branches = parts_of(parts_of(node)[2])[2::2]
            return depth < MAX_NESTING and all(self.is_plain(b, depth + 1) for b in branches)
        return kind_of(node) in ("STRING", "NUMBER", "DATE", "MISSING") or _is_signed_number(node)

    def _checked(self, node: Node, expression: Expression, type: Type) -> Expression:
        found = expression.type
        if found.kind == type.kind or (found.is_textual and type.is_textual):
            return expression
        raise mismatch(self.source, node, found, type)


def _as_literal(word: str, beside: Type | None) -> str | None:
    """Spell the text or the boolean that an unknown word may have been meant as."""
    if beside and beside.kind == "text" and not beside.items and word.lower() not in _NULLS:
        return quote(word)
    return {"yes": "true", "no": "false"}.get(word.lower()) if beside == BOOLEAN else None


def _is_fraction(days: Expression) -> bool:
    """Tell whether a number of days is plainly not whole, as `1.5` and `4 / 24` are."""
    match days:
        case Arithmetic((Constant(float(part)), Constant(float(whole))), ("/",)) if whole:
            return not round(part / whole, 9).is_integer()
    return isinstance(days, Constant) and isinstance(days.value, float) and days.value % 1 > 0


def _is_signed_number(node: Node) -> bool:
    return kind_of(node) == "signed" and kind_of(parts_of(node)[1]) == "NUMBER"
