"""Puts the reasons for one case's outcomes into text, for `explain` and `ask`."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from rulegen.analysis.consultation import Conclusion, Consultation
from rulegen.analysis.explain import Explanation, Reason
from rulegen.language.spelling import spell_constant, spell_listed
from rulegen.model.types import Value
from rulegen.scoring.case import Result
from rulegen.support.formatting import counted

_MOST_RULES_SHOWN = 5
_MOST_DECIMALS = 6


def results_json(results: Mapping[str, Result], explanation: Explanation | None) -> dict[str, Any]:
    """Give what `eval` prints as JSON: each output's result, and perhaps how it came about."""
    fields = {name: result._asdict() for name, result in results.items()}
    for name, result in fields.items():
        del result["score"]
        if explanation:
            reason = explanation.decisions[name]
            result["passed"] = [rule._asdict() for rule in reason.passed]
            result["derived"] = explanation.derived
            if reason.policy not in ("first", "unique"):
                result["fired"] = [{"rule": s.rule, "outcome": s.outcome} for s in reason.shares]
    return fields


class ExplanationView(Explanation):
    """Prints the reasons for the outcomes of one case."""

    def __repr__(self) -> str:
        return "\n".join(explanation_lines(self))


def explanation_lines(explanation: Explanation, most_passed: int | None = None) -> Iterator[str]:
    for name, value in explanation.derived.items():
        yield stated(name, value)
    for name, reason in explanation.decisions.items():
        reason = _with_total_on_paper(reason) if reason.policy == "sum" else reason
        yield stated(name, reason.outcome)
        shown = reason.passed[:most_passed]
        for rule, condition, is_unknown, values in shown:
            because = ", ".join(stated(*pair) for pair in values.items())
            verdict = f"{condition} is {'unknown' if is_unknown else 'false'}"
            yield f"  passed {rule}: {verdict}" + (f" ({because})" if because else "")
        if rest := len(reason.passed) - len(shown):
            yield f"  passed {counted(rest, 'more rule')}"
        yield from (f"  {line}" for line in _fired_lines(reason))


def _with_total_on_paper(reason: Reason) -> Reason:
    """Round a total to twelve digits of its largest amount, so that amounts which cancel give 0."""
    amounts = (share.outcome for share in reason.shares)
    sizes = [Decimal(each).adjusted() for each in amounts if each and isinstance(each, float)]
    if not sizes or not isinstance(reason.outcome, float):
        return reason
    return reason._replace(outcome=round(reason.outcome, max(11 - max(sizes), 2)) + 0.0)


def _fired_lines(reason: Reason) -> Iterator[str]:
    if reason.policy == "sum" and reason.shares:
        yield from _sum_lines(reason)
    elif reason.is_further_output:
        return
    elif reason.policy == "all" and reason.shares:
        yield from (f"fired  {share.text}" for share in reason.shares)
    else:
        beaten = (share for share in reason.shares if share.text != reason.fired)
        yield from (f"beaten {text}, which gives {_spelled(value)}" for _, text, value in beaten)
        yield f"fired  {reason.fired}" if reason.fired else "no rule fired"


def _sum_lines(reason: Reason) -> Iterator[str]:
    """Set a sum out as on a bill, with the amounts in line and as many decimals in each."""
    amounts = [*(share.outcome for share in reason.shares), reason.outcome]
    numbers = [Decimal(f"{each:.12g}") for each in amounts if isinstance(each, float)]
    places = max([0, *(-int(number.as_tuple().exponent) for number in numbers)])
    places = min(places + (places == 1), _MOST_DECIMALS)
    cells = [f"{each:.{places}f}" if isinstance(each, float) else "missing" for each in amounts]
    width = max(map(len, cells))
    for at, (cell, share) in enumerate(zip(cells, reason.shares, strict=False)):
        sign = "-" if cell.startswith("-") else "+" if at else " "
        yield f"{sign} {cell.lstrip('-'):>{width}}  {share.text}"
    yield f"= {cells[-1]:>{width}}"


def stated(name: str, value: Value) -> str:
    return f"{name} is missing" if value is None else f"{name} = {_spelled(value)}"


def _spelled(value: Value) -> str:
    if isinstance(value, float):
        value = float(f"{value:.12g}")
    return spell_listed(value) if isinstance(value, str) else spell_constant(value)


class ConclusionView(Conclusion):
    """Prints the outcomes that `ask` has reached, with their rules."""

    def __repr__(self) -> str:
        lines = [stated(name, value) for name, value in self.derived.items()]
        for name, (outcome, rules, is_certain) in self.decisions.items():
            lines.append(stated(name, outcome))
            if is_certain:
                lines += (f"  because {rule}" for rule in rules)
                continue
            lines.append("  because the other answers could only lead to one of these:")
            lines += (f"    {rule}" for rule in rules[:_MOST_RULES_SHOWN])
            if rest := rules[_MOST_RULES_SHOWN:]:
                lines.append(f"    and {counted(len(rest), 'more rule')}")
        return "\n".join(lines)


class ConsultationView(Consultation):
    """Asks the questions of `ask`, and gives a conclusion that prints."""

    def conclusion(self) -> ConclusionView:
        return ConclusionView(**vars(super().conclusion()))
