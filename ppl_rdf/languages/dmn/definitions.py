"""One DMN file: its elements, its item definitions, and the language of its expressions."""

import re
from collections.abc import Iterator

from ppl_rdf.languages.xml import Element, local_name, parse_xml
from ppl_rdf.model.decisions import DataItem, Dialect, Expression
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.io import Input

MAX_TYPE_PARTS = 500  # of one variable's type; those beyond are not described

_CAMUNDA = "http://camunda.org/schema/1.0/dmn"
_PLATFORM = "{http://camunda.org/schema/modeler/1.0}executionPlatform"
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_PYTHON = re.compile(r"\b(?:True|False|None)\b|==|(?<!\w)'[^']*'(?!\w)|\[[-\d ]*:[-\d ]*\]")
_NOT_PYTHON = re.compile(r"\b(?:true|false|null)\b|&&|\|\||[$#]\{|\.\.")
_OLD_NAMES = {"dateTime": "date and time"}


class Definitions:
    """The root of a DMN file."""

    def __init__(self, file: Input) -> None:
        document = parse_xml(file.data)
        self.root, self.position = document.root, document.position
        self.prefix = self.root.tag.removesuffix(local_name(self.root))
        if local_name(self.root) != "definitions" or "/dmn" not in (self.prefix or "/dmn").lower():
            message = f"not DMN: the root element is {self.root.tag}, not DMN's definitions"
            raise InputError.at(message, self.position(self.root))
        self._text = f"{self.prefix}text"
        self._types = {e.get("name", ""): e for e in self.children(self.root, "itemDefinition")}
        self._room = 0
        self._dialect = self._default_dialect()

    @property
    def is_camunda_7(self) -> bool:
        """Whether it has Camunda's namespace, and does not name Camunda 8 as its platform."""
        has_namespace = _CAMUNDA in (self.root.get("namespace"), *self.root.nsmap.values())
        return has_namespace and "Cloud" not in self.root.get(_PLATFORM, "")

    def children(self, element: Element, *tags: str) -> Iterator[Element]:
        return element.iterchildren(*[self.prefix + tag for tag in tags])

    def child(self, element: Element, tag: str) -> Element | None:
        return next(self.children(element, tag), None)

    def own_text(self, element: Element, tag: str) -> str:
        """The text of a child, or ""."""
        child = self.child(element, tag)
        return "" if child is None else (child.text or "").strip()

    def text(self, element: Element | None) -> str:
        """The text of an expression or of unary tests."""
        for child in () if element is None else element:
            if child.tag == self._text:
                return (child.text or "").strip()
        return ""

    def expression(self, element: Element) -> Expression:
        """An expression in the language that it names, else that its syntax or its file tells."""
        text = self.text(element)
        if named := element.get("expressionLanguage"):
            return Expression(text, _dialect(named))
        is_wrapped = text.startswith(("${", "#{")) and self._dialect == Dialect.FEEL
        return Expression(text, Dialect.JUEL.value if is_wrapped else self._dialect)

    def _default_dialect(self) -> str:
        """SpiffWorkflow leaves no mark on its files, so only their syntax can tell Python."""
        named = _dialect(self.root.get("expressionLanguage") or Dialect.FEEL)
        if named != Dialect.FEEL:
            return named
        if re.search(r"(?:flowable|activiti)\.org/dmn", self.root.get("namespace", "")):
            return Dialect.FLOWABLE.value
        if self.root.get(_PLATFORM) or not self.is_camunda_7:
            return named
        texts = {
            each.text or ""
            for each in self.root.iter(self._text)
            if (parent := each.getparent()) is not None
            and local_name(parent) in ("inputExpression", "inputEntry", "outputEntry")
            and not parent.get("expressionLanguage")
        }
        code = "\n".join(_STRING.sub("", text) for text in texts)
        is_python = _PYTHON.search(code) and not _NOT_PYTHON.search(code)
        return Dialect.PYTHON.value if is_python else named

    def item(self, name: str, type_ref: str | None) -> DataItem:
        """A value of a type, with the file's item definitions spelt out."""
        self._room = MAX_TYPE_PARTS
        return self._typed(name, type_ref or "", ())

    def _typed(self, name: str, type_ref: str, within: tuple[str, ...]) -> DataItem:
        type_ref = type_ref.strip()
        if type_ref not in self._types:
            type_ref = re.split("[:}]", type_ref)[-1]  # DMN 1.1 has qualified names
        if type_ref not in self._types or type_ref in within or len(within) > 20:
            return DataItem(name, _OLD_NAMES.get(type_ref, type_ref))
        return self._defined(name, self._types[type_ref], (*within, type_ref))

    def _defined(self, name: str, definition: Element, within: tuple[str, ...]) -> DataItem:
        self._room -= 1
        if self._room < 0 or len(within) > 20:
            return DataItem(name)
        if components := list(self.children(definition, "itemComponent")):
            parts = (self._defined(c.get("name", ""), c, (*within, "")) for c in components)
            item = DataItem(name, "context", parts=tuple(parts))
        elif self.child(definition, "functionItem") is not None:
            item = DataItem(name, "function")
        else:
            item = self._typed(name, self.own_text(definition, "typeRef"), within)
        if allowed := self.text(self.child(definition, "allowedValues")):
            item = item._replace(allowed=allowed)
        if definition.get("isCollection", "").strip() in ("true", "1"):
            item = DataItem(name, "list", parts=(item._replace(name=""),))
        if constraint := self.text(self.child(definition, "typeConstraint")):
            item = item._replace(allowed=constraint)
        return item


def _dialect(language: str) -> str:
    language = language.strip().lower()
    return Dialect.FEEL.value if "feel" in language else language
