"""Reads the XML of a DMN file, of any version from 1.1, into its elements."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from rulegen.interchange.dmn.elements import (
    EXTENSION_NAMESPACE,
    Binding,
    Boxed,
    BoxedConditional,
    BoxedContext,
    BoxedFunction,
    BoxedInvocation,
    BoxedList,
    BoxedTable,
    DecisionModel,
    DecisionRule,
    GraphNode,
    InputClause,
    ItemDefinition,
    LiteralExpression,
    OtherBoxed,
    OutputClause,
)
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import shown
from rulegen.support.limits import MAX_DMN_BYTES, MAX_DMN_DEPTH

_STANDARD = "omg.org/spec/DMN/"
_VERSION_1_0 = "20130901"
_INPUT_VARIABLE = "{http://camunda.org/schema/1.0/dmn}inputVariable"
_NODES = ("inputData", "decision", "businessKnowledgeModel", "decisionService")
_NOT_READ = ("relation", "filter", "for", "some", "every")


def read_model(path: Path) -> DecisionModel:
    root = _parsed(path)
    if root.tag != "definitions":
        help = "a DMN file starts with `definitions`, in a namespace of DMN 1.1 or later"
        raise RulegenError(f"this is not DMN: it starts with {shown(root.tag)}", help, str(path))
    reader = _ElementReader(root)
    return DecisionModel(
        tuple(reader.node(element) for element in root if element.tag in _NODES),
        {each.get("name", ""): _item(each) for each in root.findall("itemDefinition")},
        tuple(each.get("name", "") for each in root.findall("import")),
        _text(root, "description"),
        root.findtext(f"extensionElements/{{{EXTENSION_NAMESPACE}}}rules", ""),
    )


class _LimitedTreeBuilder(TreeBuilder):
    """Limits the depth of elements, and drops DMN's namespace, which differs in each version."""

    _depth = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        self._depth += 1
        if self._depth > MAX_DMN_DEPTH:
            raise RulegenError(f"the XML is nested over {MAX_DMN_DEPTH} deep")
        is_standard = _STANDARD in tag and _VERSION_1_0 not in tag
        return super().start(tag.rpartition("}")[2] if is_standard else tag, attributes)

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(tag)


def _parsed(path: Path) -> Element:
    with path.open("rb") as file:
        content = file.read(MAX_DMN_BYTES + 1)
    if len(content) > MAX_DMN_BYTES:
        raise RulegenError(f"the file has over {MAX_DMN_BYTES // 10**6} MB", place=str(path))
    parser = DefusedXMLParser(target=_LimitedTreeBuilder())
    try:
        parser.feed(content.lstrip())
        root: Element = parser.close()
    except DefusedXmlException:
        help = "DMN needs none; delete the `<!DOCTYPE …>`"
        raise RulegenError("the XML declares entities", help, str(path)) from None
    except RulegenError as error:
        raise RulegenError(error.problems[0].message, place=str(path)) from None
    except (ParseError, LookupError, ValueError) as error:  # the last two are about encodings
        raise RulegenError(f"this is not well-formed XML: {error}", place=str(path)) from None
    return root


class _ElementReader:
    """Turns XML elements into the parts of a model, given the file's namespace and language."""

    def __init__(self, root: Element) -> None:
        self._namespace = root.get("namespace", "")
        self._language = root.get("expressionLanguage", "")

    def node(self, element: Element) -> GraphNode:
        variable = self._binding(element, "variable")
        name = element.get("name") or variable.name or element.get("id", "")
        links = ("informationRequirement/*[@href]", "knowledgeRequirement/*[@href]")
        hrefs = (each.get("href", "") for link in links for each in element.findall(link))
        return GraphNode(
            element.tag,
            element.get("id", ""),
            name,
            variable.name,
            variable.type,
            variable.logic,
            tuple(sorted(href.removeprefix(self._namespace + "#").lstrip("#") for href in hrefs)),
            _text(element, "description"),
        )

    def _binding(self, element: Element, tag: str) -> Binding:
        variable = element.find(tag)
        named = {} if variable is None else variable.attrib
        return Binding(named.get("name", ""), named.get("typeRef", ""), self._logic_in(element))

    def _logic_in(self, parent: Element | None) -> Boxed | None:
        found = map(self._boxed, () if parent is None else parent)
        return next((logic for logic in found if logic is not None), None)

    def _boxed(self, element: Element) -> Boxed | None:
        match element.tag:
            case "literalExpression":
                return self._literal(element)
            case "decisionTable":
                return self._table(element)
            case "context":
                entries = element.findall("contextEntry")
                return BoxedContext(tuple(self._binding(entry, "variable") for entry in entries))
            case "invocation":
                arguments = (
                    self._binding(each, "parameter") for each in element.findall("binding")
                )
                return BoxedInvocation(self._logic_in(element), tuple(arguments))
            case "functionDefinition" | "encapsulatedLogic":
                return self._function(element)
            case "conditional":
                parts = (element.find(tag) for tag in ("if", "then", "else"))
                return BoxedConditional(*map(self._logic_in, parts))
            case "list":
                return BoxedList(tuple(filter(None, map(self._boxed, element))))
        return OtherBoxed(f"a boxed `{element.tag}`") if element.tag in _NOT_READ else None

    def _function(self, element: Element) -> Boxed:
        # Drools gave DMN 1.1 files the attribute in a namespace of its own.
        kinds = (value for key, value in element.items() if key.rpartition("}")[2] == "kind")
        if (kind := next(kinds, "FEEL")) not in ("FEEL", "F"):
            return OtherBoxed(f"a function of the kind {shown(kind)}")
        named = (parameter.attrib for parameter in element.findall("formalParameter"))
        parameters = (Binding(each.get("name", ""), each.get("typeRef", "")) for each in named)
        return BoxedFunction(tuple(parameters), self._logic_in(element))

    def _literal(self, element: Element | None) -> LiteralExpression:
        if element is None:
            return LiteralExpression("")
        language = element.get("expressionLanguage") or self._language
        is_feel = "feel" in language.lower() and "b-feel" not in language.lower()
        return LiteralExpression(_text(element, "text"), "" if is_feel else language)

    def _table(self, table: Element) -> BoxedTable:
        policy = table.get("hitPolicy", "UNIQUE")
        return BoxedTable(
            policy,
            table.get("aggregation", "") if policy == "COLLECT" else "",
            tuple(map(self._input, table.findall("input"))),
            tuple(map(self._output, table.findall("output"))),
            tuple(map(self._rule, table.findall("rule"))),
        )

    def _input(self, clause: Element) -> InputClause:
        expression = clause.find("inputExpression")
        return InputClause(
            self._literal(expression),
            "" if expression is None else expression.get("typeRef", ""),
            _text(clause, "inputValues/text"),
            clause.get(_INPUT_VARIABLE, ""),
            clause.get("label", ""),
        )

    def _output(self, clause: Element) -> OutputClause:
        default = self._literal(clause.find("defaultOutputEntry"))
        return OutputClause(
            clause.get("name") or clause.get("label", ""),
            clause.get("typeRef", ""),
            _text(clause, "outputValues/text"),
            default if default.text else None,
        )

    def _rule(self, rule: Element) -> DecisionRule:
        notes = [_text(each, "text") for each in rule.findall("annotationEntry")]
        return DecisionRule(
            rule.get("id", ""),
            tuple(map(self._literal, rule.findall("inputEntry"))),
            tuple(map(self._literal, rule.findall("outputEntry"))),
            rule.get("label", ""),
            "\n".join(filter(None, [_text(rule, "description"), *notes])),
        )


def _item(element: Element) -> ItemDefinition:
    components = element.findall("itemComponent")
    return ItemDefinition(
        _text(element, "typeRef"),
        _text(element, "typeConstraint/text") or _text(element, "allowedValues/text"),
        tuple((component.get("name", ""), _item(component)) for component in components),
        element.get("isCollection") in ("true", "1"),
    )


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()
