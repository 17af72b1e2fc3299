"""Lowers a rule book to the plan that every target runs."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import assert_never, cast

from rulegen.model.book import RuleBook
from rulegen.model.expressions import FALSE, TRUE, Arithmetic, Call, Constant, Name
from rulegen.model.outputs import output_name
from rulegen.model.statements import Decision, Definition, Grade, Input, Let, Pca, defines
from rulegen.model.text import name_key
from rulegen.model.types import BOOLEAN, NUMBER, TEXT
from rulegen.plan.blocks import lower_grade, lower_pca
from rulegen.plan.builder import Builder
from rulegen.plan.policies import lower_decision, lower_reasons
from rulegen.plan.predicates import NEVER, Predicate
from rulegen.plan.steps import Collect, Decide, Output, Plan, PlanStep, Read
from rulegen.plan.terms import Slot
from rulegen.plan.translate import Translator
from rulegen.plan.validation import Validation
from rulegen.support.errors import RulegenError
from rulegen.support.garbage import gc_paused
from rulegen.support.limits import MAX_REASONS
from rulegen.support.options import mention

# How deep a decision's tree may nest, unless a target asks for less.
MAX_DEPTH = 12


@gc_paused()
def lower(
    book: RuleBook,
    wanted: Iterable[str] | None = None,
    max_depth: int = MAX_DEPTH,
    reasons: int = 0,
    validated: Iterable[str] = (),
    unnested: Collection[str] = (),
) -> Plan:
    """Make the plan for just the `wanted` attributes, which by default are the decisions.

    A decision gives the columns that `score` adds; any other attribute, one under its own name.
    A grade brings its memberships along, and a sum so many `reasons`. The `validated`
    attributes have no value for a case that breaks a declaration; the others assume that none does.
    Each call of an `unnested` function is a step of its own.
    """
    names = [decision.name for decision in book.outputs] if wanted is None else list(wanted)
    keys = set(map(name_key, names))
    build = Builder(max_depth, unnested)
    translate = Translator(book, build)
    validation, to_validate = Validation(book, build, translate), set(map(name_key, validated))
    outputs: list[Output] = []
    for definition in book.needed_for(names):
        attributes = defines(definition)
        build.topic = attributes[0].name
        if isinstance(definition, Input) and name_key(definition.name) not in keys:
            continue
        is_validated = any(name_key(name.name) in to_validate for name in attributes)
        is_invalid = validation.is_invalid(attributes[0].name) if is_validated else None
        slots = _lower(definition, book, build, translate, is_invalid)
        if isinstance(definition, Pca | Grade):
            translate.errors.take_as_exact(slots)
        translate.slots.update(zip(attributes, slots, strict=True))
        for name, slot in zip(attributes, slots, strict=True):
            if name_key(name.name) in keys:
                shown = slot
                if is_invalid and not isinstance(definition, Decision):
                    shown = build.choose([is_invalid], [Constant(None, name.type), slot], name.type)
                step = build.steps[shown.index]
                outputs.extend(_outputs(name, step))
                if reasons and isinstance(step, Collect) and name.type == NUMBER:
                    decision = cast(Decision, book.output(name.name))
                    ranked = lower_reasons(decision, step, reasons, build, translate)
                    outputs.extend(Output(reason.label, TEXT, reason) for reason in ranked)
    build.refuse(translate.refused)
    return _plan(book, build, outputs)


def _plan(book: RuleBook, build: Builder, outputs: Iterable[Output]) -> Plan:
    order = {input.name: position for position, input in enumerate(book.inputs)}
    steps = sorted(
        build.steps, key=lambda s: order[s.input.name] if isinstance(s, Read) else len(order)
    )
    return Plan(tuple(steps), tuple(outputs))


def scoring_plan(
    book: RuleBook, derived: bool = False, max_depth: int = MAX_DEPTH, reasons: int = 0
) -> Plan:
    """Lower the decisions, with the derived attributes and each sum's reasons if asked."""
    if not 0 <= reasons <= MAX_REASONS:
        raise RulegenError(f"{mention('reasons')} takes a number from 1 to {MAX_REASONS}")
    if reasons and not any(decision.policy == "sum" for decision in book.decisions):
        help = "for other decisions, the added columns already say which rules fired"
        raise RulegenError(f"{mention('reasons')} needs a `decide sum`", help, book.source)
    wanted = with_derived(book) if derived else [decision.name for decision in book.outputs]
    return lower(book, wanted, max_depth, reasons, validated=wanted)


def checking_plan(inputs: Iterable[Input], max_depth: int = MAX_DEPTH) -> Plan:
    """Make a plan that only checks inputs.

    Its first column is true for a valid case, and each later one says how an input is invalid.
    """
    constrained = tuple(input for input in inputs if input.is_constrained)
    build = Builder(max_depth)
    build.topic = "valid"
    validation = Validation(book := RuleBook(constrained), build, Translator(book, build))
    is_invalid = validation.any_invalid(constrained) or NEVER
    is_valid = Output("", BOOLEAN, build.choose([is_invalid], [FALSE, TRUE], BOOLEAN))
    plan = _plan(book, build, [])
    faults = (Output(check.input.name, TEXT, check.slot) for check in plan.checks)
    return replace(plan, outputs=(is_valid, *faults))


def with_derived(book: RuleBook) -> list[str]:
    """Name the derived attributes and the decisions, for a plan that gives them all."""
    return [name.name for name in book.derived] + [decision.name for decision in book.outputs]


def _lower(
    definition: Definition,
    book: RuleBook,
    build: Builder,
    translate: Translator,
    is_invalid: Predicate | None,
) -> list[Slot]:
    match definition:
        case Input(name, type):
            return [build.slot(translate.term(Name(name, type)), type)]
        case Let(name, Constant() | Name() | Arithmetic() | Call() as expression):
            return [build.compute(translate.term(expression), expression.type, name)]
        case Let(name, condition):
            return [translate.truth(translate.predicate(condition), name)]
        case Pca(inputs):
            return lower_pca(build, definition, list(map(translate.term, inputs)))
        case Grade(_, inputs):
            return lower_grade(build, definition, list(map(translate.term, inputs)))
        case Decision():
            return lower_decision(definition, book, build, translate, is_invalid)
    assert_never(definition)


def _outputs(name: Name, step: PlanStep) -> Iterator[Output]:
    """Yield the columns of the attribute that a step fills."""
    if not isinstance(step, Decide | Collect):
        yield Output(str(name), name.type, step.slot)
        return
    yield Output(output_name(name.name, "outcome"), name.type, step.slot)
    for field in step.fields:
        type = TEXT if field == "rule" else NUMBER
        yield Output(output_name(name.name, field), type, step.slot, field)
