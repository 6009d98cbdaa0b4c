"""Conditions and values: SWRL as triples or as XML, KIF, and the notations that we write."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from urllib.parse import unquote

import pyoxigraph as ox

from ppl_rdf.graph.constants import constant_of
from ppl_rdf.graph.curies import local_name
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import RDF
from ppl_rdf.graph.writer.blocks import CHOSEN, OTHERWISE
from ppl_rdf.languages import notations
from ppl_rdf.languages.owls.terms import OWN, PREFIXES, SWRL, ServiceGraph, iri_of, short_name
from ppl_rdf.languages.spark import parse_condition
from ppl_rdf.model.conditions import (
    TRUE,
    And,
    Atom,
    Condition,
    Not,
    OpaqueCondition,
    condition_text,
)
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.names import collapse
from ppl_rdf.model.steps import Annotation
from ppl_rdf.model.terms import Constant, Symbol, Term, Verbatim

_COMPARISONS = {
    "equal": "=",
    "notEqual": "!=",
    "lessThan": "<",
    "lessThanOrEqual": "<=",
    "greaterThan": ">",
    "greaterThanOrEqual": ">=",
    "swrl:SameIndividualAtom": "=",
    "swrl:DifferentIndividualsAtom": "!=",
}
_PREDICATES = ("swrl:builtin", "swrl:propertyPredicate", "swrl:classPredicate", "swrl:dataRange")
_BEYOND_SPARK = re.compile(r"\(\s*(forall|<?=>|<=\s*\(|implies)", re.IGNORECASE)
_KIF_WORDS = {"?": "$", "/=": "!=", "=<": "<=", "and": "and", "or": "or", "not": "not"}
_KIF_WORD = re.compile(
    r'"(?:[^"\\]|\\.)*"|(?<![^\s(])\?|(?<=\()(?:/=|=<|and|or|not)(?=[\s(])',
    re.IGNORECASE | re.ASCII,
)


class ExpressionReader:
    """Reads the expressions of one process, given the variable that each node is, if any.

    It adds to `spellings` what `conditions.rq` needs to write them again in their own language:
    the IRI of each predicate of SWRL, and the language and body of each other expression.
    """

    def __init__(
        self,
        graph: ServiceGraph,
        base: str,
        variable: Callable[[Node], Term | None],
        spellings: set[Annotation],
    ) -> None:
        self.graph, self.base, self.variable, self.spellings = graph, base, variable, spellings
        self.known: dict[str, Condition] = {each.key: each for each in (CHOSEN, OTHERWISE)}
        self.opaque: list[str] = []

    def condition(self, node: Node, *, negated: bool = False) -> Condition:
        graph = self.graph
        body = graph.text(node, "expressionBody")
        language = iri_of(graph.one(node, "expressionLanguage"))
        if language == f"{OWN}Notation":
            if negated and body.startswith("(not ") and body[5:-1] in self.known:
                return self.known[body[5:-1]]
            found = self.known.get(body) or notations.parse(body)
        elif short_name(iri_of(node)) == "AlwaysTrue":
            found = TRUE
        else:
            found = self._foreign(node, body, language)
            stated = self.known.get(graph.text(node, "rdfs:label"))
            if stated is not None and _atoms(stated) == _atoms(found):
                self.opaque[:] = (text for text in self.opaque if found != OpaqueCondition(text))
                found = stated
        if negated:
            return found.operand if isinstance(found, Not) else Not(found)
        return found

    def _foreign(self, node: Node, body: str, language: str) -> Condition:
        graph = self.graph
        classes = [name.partition("-")[0] for name in sorted(graph.classes(node)) if "-" in name]
        languages = {short_name(language), *classes}
        language = language or next((PREFIXES["expr"] + name for name in classes), "")
        with suppress(InputError, SyntaxError):
            if atoms := graph.one(node, "expressionObject"):
                return self._swrl(graph, atoms)
            if "AtomList" in body and "<!DOCTYPE" not in body:
                return self._swrl(*self._parse_xml(body))
            if "KIF" in languages and not _BEYOND_SPARK.search(body):
                return self._spelt(_from_kif(body), language, body)
        text = collapse(body) or graph.text(node, "rdfs:label") or local_name(iri_of(node))
        self.opaque.append(text or "(unstated)")
        return self._spelt(OpaqueCondition(self.opaque[-1]), language, body)

    def _spelt(self, condition: Condition, language: str, body: str) -> Condition:
        if language and body:
            key = f"expression {condition_text(condition)}"
            self.spellings.add(Annotation(key, f"{language} {body.strip()}"))
        return condition

    def _parse_xml(self, body: str) -> tuple[ServiceGraph, Node | None]:
        """The triples of an XML literal, and the head of the list of atoms among them."""
        document = f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:swrl="{SWRL}">{body}</rdf:RDF>'
        graph = ServiceGraph(Triples(ox.parse(document, ox.RdfFormat.RDF_XML, base_iri=self.base)))
        heads = (node for node in graph.triples.about if node not in graph.triples.pointing_to)
        return graph, next(heads, None)

    def _swrl(self, graph: ServiceGraph, cell: Node | None) -> Condition:
        return conjoined([self._atom(graph, atom) for atom in graph.members(cell)]) or TRUE

    def _atom(self, graph: ServiceGraph, atom: Node) -> Atom:
        iris = [graph.text(atom, name) for name in _PREDICATES]
        named = [unquote(local_name(iri)) for iri in iris]
        predicate = max(named) or min(graph.classes(atom) & _COMPARISONS.keys(), default="")
        if not predicate:
            raise InputError.at("this is no SWRL atom")
        nodes = [*graph.all(atom, "swrl:argument1"), *graph.all(atom, "swrl:argument2")]
        nodes += graph.members(graph.one(atom, "swrl:arguments"))
        compares = not any(named[1:])
        if not compares and not max(iris).startswith(OWN):
            self.spellings.add(Annotation(f"predicate {predicate}", max(iris)))
        terms = tuple(map(self.term, nodes))
        return Atom(_COMPARISONS.get(predicate, predicate) if compares else predicate, terms)

    def term(self, node: Node) -> Term:
        if isinstance(node, ox.Literal):
            return _constant(node)
        return self.variable(node) or Symbol(unquote(local_name(iri_of(node))) or "something")


def conjoined(parts: Sequence[Condition]) -> Condition | None:
    """All of these conditions as one, or None if there are none."""
    return And(tuple(parts)) if len(parts) > 1 else next(iter(parts), None)


def _atoms(condition: Condition) -> Counter[object]:
    """What SWRL keeps of a conjunction: not its order, nor its own language's coercions."""
    parts = condition.operands if isinstance(condition, And) else (condition,)
    return Counter((p.predicate, p.arguments) if isinstance(p, Atom) else p for p in parts)


def _from_kif(text: str) -> Condition:
    """KIF, whose operators have no letter case, read as the SPARK-L that says the same."""

    def respelt(match: re.Match[str]) -> str:
        return match[0] if match[0][0] == '"' else _KIF_WORDS[match[0].lower()]

    return parse_condition(_KIF_WORD.sub(respelt, text.strip()))


def _constant(literal: ox.Literal) -> Term:
    if literal.datatype.value == f"{RDF}XMLLiteral":
        return Verbatim(collapse(literal.value))
    with suppress(ValueError):
        constant = constant_of(literal)
        if not isinstance(constant.value, float) or math.isfinite(constant.value):
            return constant
    return Constant(literal.value)
