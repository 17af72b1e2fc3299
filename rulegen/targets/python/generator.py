"""Writes a plan's steps, terms and predicates as Python.

A missing number or date is NaN, which fails comparisons and spreads through arithmetic by itself.
Missing text and booleans are None.
"""

import builtins
import json
from collections import defaultdict
from datetime import date, datetime
from keyword import iskeyword
from typing import Any, assert_never

from rulegen.model.expressions import Constant
from rulegen.plan.predicates import Blank, Junction, Match, Member, Predicate, SlotComparison
from rulegen.plan.steps import (
    Check,
    Choose,
    Collect,
    Compute,
    Decide,
    Output,
    Plan,
    PlanStep,
    Read,
    slots_used,
)
from rulegen.plan.terms import Apply, Chain, Slot, Term, can_overflow, needs_brackets
from rulegen.targets.naming import identifiers
from rulegen.targets.python.functions import MATCHES, SPELLINGS
from rulegen.targets.python.runtime import cells, functions

# All that generated code may call, by name, besides the built-in functions.
RUNTIME: dict[str, Any] = {
    name: value
    for module in (functions, cells)
    for name, value in vars(module).items()
    if not name.startswith("__")
}

_in_double_quotes = json.JSONEncoder(ensure_ascii=False).encode
_READERS = {"boolean": "read_boolean", "date": "read_date", "date time": "read_date_time"}
_WRITERS = {"date": "date.fromordinal({0})", "date time": "as_date_time({0})"}


def literal(value: object) -> str:
    """Write a value as Python does, but text in double quotes where that is plainly the same."""
    if isinstance(value, str) and value.isprintable():
        return _in_double_quotes(value)
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    return repr(value)


class PythonGenerator:
    """Writes the parts of one plan, and collects the `days` and `indexes` that they name."""

    def __init__(self, plan: Plan) -> None:
        self.names = identifiers((step.slot for step in plan.steps), _is_reserved)
        self.days: dict[str, str] = {}
        self.indexes: dict[str, str] = {}
        self._arguments: dict[Slot, str] = {}
        # A decision's one function gives all its outputs.
        self._followers: dict[Slot, list[Decide]] = defaultdict(list)
        for step in plan.decisions.values():
            if step.leader:
                self._followers[step.leader].append(step)

    def statements(self, step: PlanStep) -> list[str]:
        """Write the lines of `decide` that fill a step's slot."""
        name = self.names[step.slot]
        match step:
            case Read():
                return self._read(step)
            case Compute(_, term):
                return [f"{name} = {self.value(term)}"]
            case Decide(leader=Slot()):
                return []
            case Decide():
                fields = (f"_{field}_of_{name}" for field in step.fields)
                outputs = (self.names[output.slot] for output in self._outputs(step))
                return [f"{', '.join([*outputs, *fields])} = {self.signature(step)}"]
            case Check(input=input):
                key = literal(input.name)
                report = f"    (on_invalid or refuse_invalid)({key}, {name}, case[{key}])"
                return [f"{name} = {self.signature(step)}", f"if {name}:", report]
            case Choose() | Collect():
                return [f"{name} = {self.signature(step)}"]
        assert_never(step)

    def signature(self, step: Choose | Collect) -> str:
        """Write the name and arguments of the function that works out a step."""
        return f"_decide_{self.names[step.slot]}({self.arguments(step)})"

    def arguments(self, step: Choose | Collect) -> str:
        if step.slot not in self._arguments:
            used = {slot for each in self._outputs(step) for slot in slots_used(each)} - {step.slot}
            in_order = sorted(used, key=lambda slot: slot.index)
            self._arguments[step.slot] = ", ".join(self.names[slot] for slot in in_order)
        return self._arguments[step.slot]

    def leaf(self, step: Choose, position: int) -> str:
        """Write what that function returns at a leaf: the options, and a rule's other fields."""
        values = [self.value(output.options[position]) for output in self._outputs(step)]
        if isinstance(step, Decide):
            values += (literal(step.rules[position].field(field)) for field in step.fields)
        return ", ".join(values)

    def _outputs(self, step: Choose | Collect) -> list[Choose | Collect]:
        return [step, *self._followers[step.slot]]

    def output(self, output: Output) -> str:
        """Write an added column's value for the caller: None if missing, and a date as a date."""
        name, type = self.names[output.slot], output.slot.type
        if output.field != "value":
            return f"_{output.field}_of_{name}"
        if not type.is_numeric:
            return name
        shown = _WRITERS.get(type.kind, "{0}").format(name)
        return f"None if isnan({name}) else {shown}"

    def value(self, term: Term) -> str:
        """Write a term, with a check that makes it missing if it overflows."""
        return f"finite({self._term(term)})" if can_overflow(term) else self._term(term)

    def predicate(self, predicate: Predicate) -> str:
        """Write an expression that is true exactly where the predicate holds."""
        match predicate:
            case SlotComparison():
                return self._comparison(predicate)
            case Junction(operator, parts):
                return f" {operator} ".join(map(self._part, parts)) or str(operator == "and")
            case Blank(slot, negated) if slot.type.is_numeric:
                return f"{'not ' if negated else ''}isnan({self.names[slot]})"
            case Blank(slot, negated):
                return f"{self.names[slot]} is {'not ' if negated else ''}None"
            case Member():
                return self._member(predicate)
            case Match(function, slot, part, negated):
                test = MATCHES[function].format(self.names[slot], literal(part))
                return f"({self.names[slot]} is not None and {'not ' * negated}{test})"
        assert_never(predicate)

    def _read(self, step: Read) -> list[str]:
        name, type, key = self.names[step.slot], step.input.type, literal(step.input.name)
        if type.is_textual:
            return [f"{name} = {self._read_text(step, key)}"]
        reading = step.input.reading
        arguments = f"{key}, {literal(reading.blank_keys)}" if reading.blank_keys else key
        lines = [f"{name} = {_READERS.get(type.kind)}(case[{key}], {arguments})"]
        if type.kind == "number":
            # Most numbers arrive as finite floats, and are spared the call.
            lines = [
                f"{name} = case[{key}]",
                f"if {name}.__class__ is not float or isinf({name}):",
                f"    {name} = read_number({name}, {arguments})",
            ]
        if codes := tuple(Constant(code, type) for code in reading.blank_values):
            blank = self._term(Constant(None, type))
            lines += [f"if {self._member(Member(step.slot, codes))}:", f"    {name} = {blank}"]
        return lines

    def _read_text(self, step: Read, key: str) -> str:
        read = "read_folded_text" if step.folded else "read_text"
        cell = f"case[{key}]"
        if step.refuses:
            cell = f"refusing({literal(step.refuses)}, {cell}, {key})"
        if not (reading := step.reading):
            return f"{read}({cell}, {key})"
        arguments = [literal(reading.type.values)]
        arguments += ["exact=True"] * reading.type.exact
        arguments += [f"missing={literal(reading.blank_keys)}"] * bool(reading.blank_keys)
        index = f"_values_of_{self.names[step.slot]}"
        self.indexes[index] = f"index_list({', '.join(arguments)})"
        return f"read_listed({cell}, {key}, {index}, {read})"

    def _part(self, predicate: Predicate) -> str:
        text = self.predicate(predicate)
        return f"({text})" if isinstance(predicate, Junction) else text

    def _member(self, member: Member) -> str:
        name, listed = self.names[member.slot], ", ".join(map(self._term, member.values))
        if not member.negated:
            return f"{name} == {listed}" if len(member.values) == 1 else f"{name} in {{{listed}}}"
        if member.slot.type.is_textual:
            return f"{name} not in {{{listed}, None}}"
        return f"{name} not in {{{listed}}} and not isnan({name})"

    def _comparison(self, comparison: SlotComparison) -> str:
        name, other = self.names[comparison.slot], self._term(comparison.bound)
        operator = "==" if comparison.operator == "=" else comparison.operator
        if comparison.slot.type.is_numeric:
            if operator == "!=":
                return f"({name} < {other} or {name} > {other})"
            return f"{name} {operator} {other}"
        if isinstance(comparison.other, Constant):
            is_equal = {"==": True, "!=": False}[operator]
            return f"{name} is {comparison.other.value == is_equal}"
        return f"None is not {name} {operator} {other} is not None"

    def _term(self, term: Term) -> str:
        match term:
            case Slot():
                return self.names[term]
            case Constant() if isinstance(term.value, float):
                return repr(term.value)
            case Constant(datetime() as time):
                name = f"_TIME_{time.year}_{time:%m_%d_%H%M%S}"
                clock = f"{time.hour} * 3600 + {time.minute} * 60"
                self.days[name] = f"{_ordinal(time)} * DAY_SECONDS + {clock} + {time.second}"
                return name
            case Constant(date() as day):
                name = f"_DAY_{day.year}_{day:%m_%d}"
                self.days[name] = _ordinal(day)
                return name
            case Constant(value, type):
                return "NAN" if value is None and type.is_numeric else literal(value)
            case Chain(operands, operators):
                text = self._operand(operands[0], operators[0])
                for operator, operand in zip(operators, operands[1:], strict=True):
                    part = self._operand(operand, operator)
                    is_divisor = operator == "/" and isinstance(operand, Slot)
                    text += f" {operator} ({part} or NAN)" if is_divisor else f" {operator} {part}"
                return text
            case Apply(function, operands):
                parts = list(map(self._term, operands))
                bracketed = f"({parts[0]})" if isinstance(operands[0], Chain) else parts[0]
                return SPELLINGS[function].format(*parts, all=", ".join(parts), bracketed=bracketed)
        assert_never(term)

    def _operand(self, term: Term, operator: str) -> str:
        return f"({self._term(term)})" if needs_brackets(term, operator) else self._term(term)


def _ordinal(day: date) -> str:
    return f"date({day.year}, {day.month}, {day.day}).toordinal()"


def _is_reserved(name: str) -> bool:
    return (
        iskeyword(name)
        or name in ("case", "on_invalid")
        or name in RUNTIME
        or hasattr(builtins, name)
    )
