"""Decides one case."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from rulegen.language.cases import parse_case
from rulegen.model.book import RuleBook
from rulegen.model.expressions import Constant
from rulegen.model.outputs import output_name
from rulegen.model.statements import Input
from rulegen.model.text import name_key
from rulegen.model.types import Value
from rulegen.plan.steps import Collect, Decide, Plan
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import listing
from rulegen.targets.python.module import decider
from rulegen.targets.python.runtime.cells import read_text

CaseLike = Mapping[str, Any] | str

_MOST_SPELLINGS = 10_000


class Result(NamedTuple):
    """Holds what one decision gave. `score` is for decisions with two outcomes.

    A `sum` or `all` gives only an outcome, and a decision's further outputs have no evidence.
    """

    outcome: Value
    rule: str | None
    confidence: float | None
    score: float | None

    @property
    def unlisted(self) -> dict[str, str]:
        """Give the values that this decision read and that their inputs do not list, by input."""
        return dict(getattr(self, "_unlisted", ()))


class _ResultWithUnlisted(Result):
    """Keeps the unlisted values beside the tuple, so that it unpacks and compares as any other."""

    _unlisted: dict[str, str]

    def __repr__(self) -> str:
        return f"{Result(*self)!r}"[:-1] + f", unlisted={self.unlisted!r})"


class Decider:
    """Runs the Python that `compile` exports."""

    def __init__(self, book: RuleBook, plan: Plan) -> None:
        self._book = book
        self._needed = [input.name for input in plan.inputs]
        self._decide = decider(plan)
        # With each list, the spellings that have been seen not to be new values.
        self._lists = [(i.name, {*i.type.values, None}, i) for i in plan.inputs if i.type.values]
        self._read_by = cache(lambda name: set(book.inputs_for([name])))
        self._decisions = [
            (name, output_name(name, "outcome"), _rule_column(step), _results(step))
            for name, step in plan.outcomes.items()
        ]

    def decide(self, case: Any) -> dict[str, Result]:
        try:
            try:
                row = self._decide(case)
            except (KeyError, TypeError):
                case = self.complete(case)
                row = self._decide(case)
        except RulegenError:
            raise
        except ValueError as error:
            raise RulegenError(str(error)) from None
        results = {}
        for name, outcome, rule, by_rule in self._decisions:
            result = by_rule[row.get(rule)]
            is_calculated = result.outcome is None
            results[name] = Result(row[outcome], *result[1:]) if is_calculated else result
        for name, usual, input in self._lists:
            value = case[name]
            if (value.__class__ is not str and value is not None) or value not in usual:
                text = read_text(value)
                if text and not (input.reading.listed(text) or input.reading.is_blank(text)):
                    self._name_unlisted(input, text, results)
                elif value.__class__ is str and len(usual) < _MOST_SPELLINGS:
                    usual.add(value)
        return results

    def _name_unlisted(self, input: Input, text: str, results: dict[str, Result]) -> None:
        for name, result in results.items():
            if input in self._read_by(name):
                results[name] = named = _ResultWithUnlisted(*result)
                named._unlisted = result.unlisted | {input.name: text}

    def complete(self, case: CaseLike) -> dict[str, Any]:
        """Give a value for every input, under its declared name: missing if the case has none."""
        given = parse_case(case, self._book).as_dict() if isinstance(case, str) else _mapping(case)
        values = {name_key(str(name)): value for name, value in given.items()}
        absent = [name for name in self._needed if name_key(name) not in values]
        unknown = [str(name) for name in given if not self._book.definition(str(name))]
        if absent and unknown:
            # One of the unknown names may be a slip for an absent one.
            message = f"the case has no {listing(f'`{name}`' for name in absent)}"
            help = f"it has {listing(f'`{name}`' for name in unknown)}; give None for a blank"
            raise RulegenError(message, help)
        if absent and not any(name_key(input.name) in values for input in self._book.inputs):
            help = f"give {listing(f'`{name}`' for name in absent)}, with None for a blank"
            raise RulegenError("the case has none of the inputs", help)
        return {input.name: values.get(name_key(input.name)) for input in self._book.inputs}


def _mapping(case: Any) -> dict[Any, Any]:
    try:
        return dict(case)
    except (TypeError, ValueError):
        help = "give a mapping from inputs to values; for a table, use `score`"
        raise RulegenError(f"a case cannot be a `{type(case).__name__}`", help) from None


def _rule_column(step: Decide | Collect) -> str:
    """Name the column with the id of the rule that fired, which a `sum` or `all` lacks."""
    leader = step.leader if isinstance(step, Decide) else None
    return output_name((leader or step.slot).label, "rule") if isinstance(step, Decide) else ""


def _results(step: Decide | Collect) -> dict[Value, Result]:
    """Prepare each rule's result, with its outcome if that is always the same."""
    if isinstance(step, Collect):
        return {None: Result(None, None, None, None)}
    results: dict[Value, Result] = {}
    for option, rule in zip(step.options, step.rules, strict=True):
        outcome = option.value if isinstance(option, Constant) else None
        evidence = (None, None) if step.leader else (rule.confidence, rule.score)
        results[rule.id] = Result(outcome, rule.id, *evidence)
    return results
