"""Writing small DMN models, and holding a conversion to the outcomes of its rules."""

import math
import random
import re
from xml.sax.saxutils import escape, quoteattr

import pytest

import rulegen
from tests.helpers.random_rules import WORDS, random_cases, random_declared_file, random_file
from tests.helpers.reference import TooClose, is_valid, on_paper

NAMESPACE = "https://www.omg.org/spec/DMN/20191111/MODEL/"


def element(tag, *children, **attributes):
    given = "".join(f" {name}={quoteattr(value)}" for name, value in attributes.items() if value)
    return f"<{tag}{given}>{''.join(children)}</{tag}>"


def text(tag, feel, **attributes):
    return element(tag, element("text", escape(feel)), **attributes)


def literal(feel, **attributes):
    return text("literalExpression", feel, **attributes)


def model(*elements, namespace=NAMESPACE, **attributes):
    return element("definitions", *elements, xmlns=namespace, name="m", **attributes)


def item(name, base="", allowed="", *components, tag="itemDefinition", **attributes):
    parts = [element("typeRef", base) * bool(base), text("allowedValues", allowed) * bool(allowed)]
    return element(tag, *parts, *components, name=name, **attributes)


def part(name, base="", allowed="", *components, **attributes):
    return item(name, base, allowed, *components, tag="itemComponent", **attributes)


def data(name, type=""):
    return element("inputData", element("variable", name=name, typeRef=type), id=name, name=name)


def decision(name, logic, *required, type="", id=None):
    """`logic` is XML, or else FEEL."""
    links = (element("requiredDecision", href=f"#{each}") for each in required)
    return element(
        "decision",
        element("variable", name=name, typeRef=type),
        *(element("informationRequirement", link) for link in links),
        logic if logic.startswith("<") else literal(logic),
        id=id or name,
        name=name,
    )


def knowledge(name, parameters, logic, **attributes):
    formal = (element("formalParameter", name=each) for each in parameters)
    body = logic if logic.startswith("<") else literal(logic)
    function = element("encapsulatedLogic", *formal, body, **attributes)
    return element("businessKnowledgeModel", function, id=name, name=name)


def output(name="", type="", values="", default=""):
    parts = [
        text("outputValues", values) * bool(values),
        text("defaultOutputEntry", default) * bool(default),
    ]
    return element("output", *parts, name=name, typeRef=type)


def table(policy, inputs, rows, outputs=("<output/>",)):
    """An input is FEEL with any type after a colon, and a row is its entries with `|` between."""
    hit_policy, _, aggregation = policy.partition("/")
    columns = [each.partition(": ") for each in inputs]
    clauses = (element("input", text("inputExpression", e, typeRef=t)) for e, _, t in columns)
    tags = ["inputEntry"] * len(inputs) + ["outputEntry"] * 9
    rules = (element("rule", *map(text, tags, row.split("|"))) for row in rows)
    parts = (*clauses, *outputs, *rules)
    return element("decisionTable", *parts, hitPolicy=hit_policy, aggregation=aggregation)


def read(folder, xml):
    (folder / "m.dmn").write_text(xml, encoding="utf-8")
    return rulegen.convert(folder / "m.dmn")


def written(folder, rules):
    rules = rulegen.parse(rules) if isinstance(rules, str) else rules
    rulegen.convert(rules, folder / "m.dmn", force=True)
    return (folder / "m.dmn").read_text(encoding="utf-8")


def without_extension(xml):
    return re.sub("<extensionElements>.*?</extensionElements>", "", xml, flags=re.DOTALL)


def random_rules(seed):
    rng = random.Random(seed)
    return rulegen.parse((random_declared_file if seed % 2 else random_file)(rng))


def declared_cases(book, seed, count):
    """Valid cases, blanks included, with text spelled as declared, each with the rules' values.

    A case is left out if its outcome hangs on the last digits of a float.
    """
    for case in random_cases(random.Random(seed), book, count, extremes=False):
        case = {i.name: _as_declared(case[i.name], i) for i in book.inputs}
        values = {}
        try:
            on_paper(book, case, values)
        except TooClose:
            continue
        if all(is_valid(case[input.name], input) for input in book.inputs):
            yield case, values


def agree(found, expected):
    if isinstance(found, float | int) and isinstance(expected, float):
        return math.isclose(found, expected, rel_tol=1e-9, abs_tol=1e-12)
    return found == expected


def _as_declared(cell, input):
    if isinstance(cell, float):
        return float(f"{cell:.12g}") if cell != 1 / 3 else cell
    if not isinstance(cell, str):
        return cell
    words = (*(input.type.values or WORDS), *input.missing)
    return next((w for w in words if w.casefold() == cell.strip().casefold()), None)


def outcomes(rules, **case):
    """Each decision's outcome, with the inputs that are not given missing."""
    results = rules.decide({input.name: None for input in rules.book.inputs} | case)
    return {name: result.outcome for name, result in results.items()}


def refusal(folder, xml):
    with pytest.raises(rulegen.RulegenError) as caught:
        read(folder, xml)
    return str(caught.value)
