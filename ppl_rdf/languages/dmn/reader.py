"""Reading a DMN file as a source with decisions."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from hashlib import blake2b
from typing import TypeVar

from ppl_rdf._util.digraph import components
from ppl_rdf.languages.dmn.definitions import Definitions
from ppl_rdf.languages.registry import DMN
from ppl_rdf.languages.xml import Element, local_name
from ppl_rdf.model.decisions import (
    Aggregation,
    Column,
    DataItem,
    Decision,
    DecisionKind,
    DecisionTable,
    Dialect,
    Expression,
    HitPolicy,
    Row,
)
from ppl_rdf.model.diagnostics import Diagnostic, InputError, warning
from ppl_rdf.model.io import Input
from ppl_rdf.model.names import collapse, unused
from ppl_rdf.model.sources import Source

MAX_COLUMNS = 200
MAX_CELLS = 1_000_000

_E = TypeVar("_E", bound=StrEnum)
_INPUT_VARIABLE = "{http://camunda.org/schema/1.0/dmn}inputVariable"
_BOXED = (
    *("context", "invocation", "relation", "list", "functionDefinition"),
    *("conditional", "filter", "for", "some", "every"),
)
_REQUIRED = ("requiredDecision", "requiredInput", "requiredKnowledge")
_MEANINGFUL = ("name", "typeRef", "hitPolicy", "aggregation", "kind", "href", "expressionLanguage")


def read(file: Input) -> list[Source]:
    """The one source of a DMN file."""
    reader = _Reader(file)
    decisions = tuple(map(reader.decision, reader.elements))
    for decision in _in_cycles(decisions):
        message = f"{decision.name!r} requires itself, so it cannot be evaluated"
        reader.diagnostics.append(warning(message, decision.position))
    source = Source(
        path=file.path,
        language=DMN.name,
        decisions=decisions,
        comment=reader.definitions.own_text(reader.definitions.root, "description"),
        diagnostics=tuple(reader.diagnostics),
    )
    return [source]


def _in_cycles(decisions: tuple[Decision, ...]) -> Iterator[Decision]:
    by_id = {each.id: each for each in decisions}
    for group in components(list(by_id), lambda name: by_id[name].requires):
        first = by_id[min(group)]
        if first.kind is DecisionKind.DECISION and (len(group) > 1 or first.id in first.requires):
            yield first


class _Reader:
    def __init__(self, file: Input) -> None:
        self.file = file
        self.definitions = definitions = Definitions(file)
        self.diagnostics: list[Diagnostic] = []
        elements: dict[str, Element] = {}
        for element in definitions.children(definitions.root, *DecisionKind):
            if (given := element.get("id", "").strip()) in elements:
                raise self.fault(f"the id {given!r} is used twice", element)
            name = collapse(element.get("name", "")) or local_name(element)
            elements[given or unused(name, elements)] = element
        self.elements: Mapping[str, Element] = elements

    def fault(self, message: str, element: Element) -> InputError:
        return InputError.at(message, self.definitions.position(element))

    def decision(self, decision_id: str) -> Decision:
        definitions, element = self.definitions, self.elements[decision_id]
        name = collapse(element.get("name", "")) or decision_id
        variable = definitions.child(element, "variable")
        function = definitions.child(element, "encapsulatedLogic")
        formals = () if function is None else definitions.children(function, "formalParameter")
        own, foreign = self.requirements(element, name)
        result = DataItem(name) if variable is None else self.item(variable, name)
        holder = element if function is None else function
        body = next(definitions.children(holder, "literalExpression", "decisionTable"), None)
        if body is not None and body.get("typeRef") and (function is not None or not result.type):
            result = definitions.item(result.name, body.get("typeRef"))
        return Decision(
            source=self.file.path,
            id=decision_id,
            name=name,
            kind=DecisionKind(local_name(element)),
            variable=result,
            parameters=tuple(map(self.item, formals)),
            requires=own,
            imports=foreign,
            logic=self.logic(holder),
            shares_outputs=definitions.is_camunda_7,
            comment=definitions.own_text(element, "description"),
            position=definitions.position(element),
        )

    def item(self, element: Element, name: str = "") -> DataItem:
        name = collapse(element.get("name", "")) or name
        return self.definitions.item(name, element.get("typeRef"))

    def requirements(self, element: Element, name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The ids in this file that an element requires, and its other references."""
        definitions = self.definitions
        own, foreign = set(), set()
        holders = definitions.children(element, "informationRequirement", "knowledgeRequirement")
        for each in (
            each for holder in holders for each in definitions.children(holder, *_REQUIRED)
        ):
            href = each.get("href", "").strip()
            namespace, _, required = href.rpartition("#")
            is_here = namespace in ("", definitions.root.get("namespace"))
            if is_here and required in self.elements:
                own.add(required)
                continue
            foreign.add(href)
            where = "is not in this file" if is_here else "is imported; imports are not followed"
            message = f"{name!r} requires {href!r}, which {where}"
            self.diagnostics.append(warning(message, definitions.position(each)))
        return tuple(sorted(own)), tuple(sorted(foreign))

    def logic(self, holder: Element) -> DecisionTable | Expression | None:
        definitions = self.definitions
        is_service = local_name(holder) == DecisionKind.SERVICE
        if is_service or holder.get("kind", "FEEL") != "FEEL":
            return Expression(self.outline(holder), Dialect.BOXED.value)
        for element in definitions.children(holder, "decisionTable", "literalExpression", *_BOXED):
            if local_name(element) == "decisionTable":
                return self.table(element)
            if local_name(element) in _BOXED:
                return Expression(self.outline(element), Dialect.BOXED.value)
            expression = definitions.expression(element)
            if expression.dialect in tuple(Dialect) or self.file.extensions:
                return expression
            # A script can hold credentials. Its digest still tells `diff` that it changed.
            digest = blake2b(expression.text.encode(), digest_size=4).hexdigest()
            return expression._replace(text=f"script {digest}")
        return None

    def outline(self, element: Element) -> str:
        """All that bears on the meaning of a boxed expression, without its ids and layout."""
        parts = [f"{name}={element.get(name)}" for name in _MEANINGFUL if element.get(name)]
        parts += filter(None, [(element.text or "").strip()])
        parts += [
            self.outline(child)
            for child in element.iterchildren(f"{self.definitions.prefix or '{}'}*")
            if local_name(child) not in ("description", "extensionElements")
        ]
        tag = local_name(element)
        return " ".join(parts) if tag == "text" else f"{tag}({', '.join(parts)})"

    def table(self, element: Element) -> DecisionTable:
        definitions = self.definitions
        inputs = tuple(map(self.input, definitions.children(element, "input")))
        outputs = tuple(map(self.output, definitions.children(element, "output")))
        rules = list(definitions.children(element, "rule"))
        width = len(inputs) + len(outputs)
        if width > MAX_COLUMNS or width * len(rules) > MAX_CELLS:
            limits = f"{MAX_COLUMNS} columns and {MAX_CELLS:,} cells"
            raise self.fault(f"this table is over the limits of {limits}; split it", element)
        if not outputs:
            raise self.fault("this table has no output", element)
        policy = self.choice(element, "hitPolicy", HitPolicy) or HitPolicy.UNIQUE
        aggregation = self.choice(element, "aggregation", Aggregation)
        rows = tuple(self.row(rule, len(inputs), len(outputs)) for rule in rules)
        collects = policy is HitPolicy.COLLECT
        return DecisionTable(inputs, outputs, rows, policy, aggregation if collects else None)

    def choice(self, element: Element, attribute: str, among: type[_E]) -> _E | None:
        text = element.get(attribute, "").strip()
        try:
            return among(text.upper().replace("_", " ")) if text else None
        except ValueError:
            message = f"the {attribute} {text!r} is none of {', '.join(among)}"
            raise self.fault(message, element) from None

    def input(self, element: Element) -> Column:
        definitions = self.definitions
        if (expression := definitions.child(element, "inputExpression")) is None:
            raise self.fault("this input has no inputExpression", element)
        item = definitions.item(element.get(_INPUT_VARIABLE, "").strip(), expression.get("typeRef"))
        allowed = definitions.text(definitions.child(element, "inputValues")) or item.allowed
        label = collapse(element.get("label", ""))
        return Column(item._replace(allowed=allowed), label, definitions.expression(expression))

    def output(self, element: Element) -> Column:
        definitions, item = self.definitions, self.item(element)
        allowed = definitions.text(definitions.child(element, "outputValues")) or item.allowed
        entry = definitions.child(element, "defaultOutputEntry")
        has_default = entry is not None and definitions.text(entry)
        default = definitions.expression(entry) if entry is not None and has_default else None
        return Column(item._replace(allowed=allowed), collapse(element.get("label", "")), default)

    def row(self, rule: Element, inputs: int, outputs: int) -> Row:
        definitions = self.definitions
        tests = tuple(map(definitions.expression, definitions.children(rule, "inputEntry")))
        values = tuple(map(definitions.expression, definitions.children(rule, "outputEntry")))
        if (len(tests), len(values)) != (inputs, outputs):
            raise self.fault(
                f"this row has {len(tests)} input and {len(values)} output entries, "
                f"where its table has {inputs} and {outputs}",
                rule,
            )
        notes = map(definitions.text, definitions.children(rule, "annotationEntry"))
        comment = "\n".join(filter(None, (definitions.own_text(rule, "description"), *notes)))
        return Row(tests, values, comment, rule.get("id", ""), definitions.position(rule))
