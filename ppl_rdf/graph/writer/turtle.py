"""Writing readable Turtle: a section for each procedure, and a paragraph for each subject.

Turtle is the one form that facts are made in. Every other syntax, the SHACL engines and the store
parse it, which is several times faster than building term objects in Python.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.graph.vocabulary import XSD
from ppl_rdf.model.iris import Namespace, escape, name_iri, role_iri
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import Step

_SPECIAL = lazy_pattern(r'[\x00-\x1f"\\\x7f\x85\u2028\u2029]')
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_BETWEEN_PREDICATES = " ;\n    "
_ROLE = Namespace.ROLE
_role_name = lru_cache(maxsize=1024)(Name)
_HIERARCHICAL = re.compile(r"https?://[^/?#]+/([^/?#.][^/?#]*/)*")


def literal(value: str | int | float | bool) -> str:
    """A value as a Turtle literal."""
    if isinstance(value, str):
        if '"' in value or "\\" in value or not value.isprintable():
            value = _SPECIAL.sub(_escaped, value)
        return f'"{value}"'
    if isinstance(value, float):
        return f'"{str(value).replace("inf", "INF").replace("nan", "NaN")}"^^xsd:double'
    return str(value).lower()


def _escaped(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[0]) or f"\\u{ord(match[0]):04X}"


def worded(text: str) -> str:
    """A label or comment as a literal, with its language if it is `Tagged` with one."""
    language = getattr(text, "language", "")
    return f"{literal(text)}@{language}" if language else literal(text)


def literal_value(text: str, datatype: str) -> str | int | float | bool:
    """A literal as a number or truth value, if that is its datatype. May raise `ValueError`."""
    match datatype.removeprefix(XSD) if datatype.startswith(XSD) else "":
        case "boolean":
            return bool(("false", "true", "0", "1").index(text.strip()) % 2)
        case "double" | "float" | "decimal":
            return float(text)
        case name if name.lower().endswith(("integer", "int", "long", "short", "byte")):
            return int(text)
        case _:
            return text


def step_stem(step: Step) -> str:
    """What the local names of a step's parts begin with."""
    return f":step:{escape(step.id)}"


def paragraph(subject: str, predicates: Iterable[str]) -> str:
    """The Turtle about one subject, given each predicate with its objects."""
    return f"{subject} {_BETWEEN_PREDICATES.join(predicates)} .\n\n"


def object_list(objects: Sequence[str]) -> str:
    """The objects of one predicate: a few on a line, or else a line for each."""
    return (", " if len(objects) < 4 else ",\n        ").join(objects)


def prefix_lines(prefixes: Mapping[str, str]) -> str:
    """The `@prefix` declarations of some namespaces."""
    return "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in prefixes.items())


def digest(facts: Iterable[str]) -> str:
    """A fingerprint of a set of facts, each given as `subject predicate object`."""
    ordered = sorted(dict.fromkeys(facts))  # a set would shuffle what is nearly in order
    return blake2b("\n".join(ordered).encode(), digest_size=8).hexdigest()


class Section(NamedTuple):
    """Turtle for one named graph, in which the empty prefix stands for `prefix`, if that is set."""

    graph: str
    title: str
    prefix: str
    text: str


Mention = tuple[str, Namespace, Name]
"""A shared name that a section uses, after the base and namespace that it is under."""


class TurtleWriter:
    """Collects the Turtle about one procedure or source, under the `@base` `document_base`."""

    def __init__(
        self, document_base: str, base: str, prefix: str, mentions: dict[Mention, str]
    ) -> None:
        self.base = base
        self.prefix = prefix
        self.about: defaultdict[str, list[str]] = defaultdict(list)
        self.derived: list[str] = []
        self._relative_to = relative_base(document_base)
        self._mentions = mentions

    def reference(self, iri: str) -> str:
        """An IRI in Turtle, relative to the base where it is safely so."""
        if self._relative_to and iri.startswith(self._relative_to):
            rest = iri[len(self._relative_to) :]
            if rest[:1].isalnum() and ":" not in rest and "/." not in rest:
                return f"<{rest}>"
        return f"<{iri}>"

    def shared(self, space: Namespace, name: Name) -> str:
        """The reference to a shared name, which the graph of shared types will then describe."""
        reference = self._mentions.get(mention := (self.base, space, name))
        if reference is None:
            is_role = space is _ROLE
            iri = role_iri(self.base, name.key) if is_role else name_iri(self.base, space, name)
            reference = self._mentions[mention] = self.reference(iri)
        return reference

    def role(self, name: str) -> str:
        """Like `shared`, for the property of a role."""
        return self.shared(_ROLE, _role_name(name))

    def state(self, subject: str, **values: str | int | float | bool | None) -> None:
        """States literal values of our properties, passing over "", False and None."""
        about = self.about[subject]
        for name, value in values.items():
            if value or (value is not None and value is not False and value != ""):
                about.append(f"ppl:{name} {literal(value)}")

    def describe(self, subject: str, label: str, comment: str = "") -> None:
        if label:
            self.about[subject].append(f"rdfs:label {worded(label)}")
        if comment:
            self.about[subject].append(f"rdfs:comment {worded(comment)}")

    def link(self, subject: str, predicate: str, *objects: str) -> None:
        """States the objects of a predicate, which are already Turtle."""
        if len(objects) == 1:
            self.about[subject].append(f"{predicate} {objects[0]}")
        elif objects:
            self.about[subject].append(f"{predicate} {object_list(objects)}")

    def derive(self, subject: str, *facts: str) -> None:
        """Writes facts of the derived layer, each a predicate and one object."""
        self.about[subject] += facts
        for fact in facts:
            self.derived.append(f"{subject} {fact}")

    def derive_each(self, subject: str, predicate: str, objects: Sequence[str]) -> None:
        """Like `link`, for facts of the derived layer."""
        if len(objects) == 1:
            self.about[subject].append(fact := f"{predicate} {objects[0]}")
            self.derived.append(f"{subject} {fact}")
        elif objects:
            self.about[subject].append(f"{predicate} {object_list(objects)}")
            self.derived += [f"{subject} {predicate} {value}" for value in objects]

    def paragraphs(self) -> list[tuple[str, str]]:
        """Each subject, and the Turtle about it."""
        return [(node, paragraph(node, about)) for node, about in self.about.items()]

    def text(self) -> str:
        return "".join(map(paragraph, self.about, self.about.values()))

    def section(self, graph: str, title: str) -> Section:
        return Section(graph, title, self.prefix, self.text())


@lru_cache
def relative_base(base: str) -> str:
    """The base, if every parser resolves references against it by appending them; else ""."""
    return base if _HIERARCHICAL.fullmatch(base) else ""
