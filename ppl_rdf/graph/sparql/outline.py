"""The outline of a SPARQL query: its triple patterns, and the part that each IRI plays in them.

pyoxigraph does not show its syntax tree. This reader leaves syntax errors to it.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf.graph.entailment.graphs import check_terms
from ppl_rdf.graph.sparql.tokens import END, Token, position_at, tokens
from ppl_rdf.graph.vocabulary import PREFIXES, RDF
from ppl_rdf.model.diagnostics import Diagnostic, InputError
from ppl_rdf.model.iris import DEFAULT_BASE

TYPE = ox.NamedNode(f"{RDF}type")

Term = ox.NamedNode | ox.Literal | str
"""A constant, or the name of a variable. What is not read, such as a number, is a new variable."""

_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})|\\U(000[0-9A-Fa-f]{5})")
_NODES = ("iri", "name", "variable", "string", "number")


class Pattern(NamedTuple):
    """A triple pattern whose predicate is one IRI."""

    subject: Term
    predicate: ox.NamedNode
    object: Term


@dataclass
class Group:
    """What every solution of one pair of braces satisfies: patterns, and lists of values."""

    patterns: list[Pattern] = field(default_factory=list)
    values: list[tuple[str, set[Term]]] = field(default_factory=list)


@dataclass(eq=False)
class Outline:
    """What a query, or a file of shapes, asks about."""

    iris: set[ox.NamedNode] = field(default_factory=set)
    properties: set[ox.NamedNode] = field(default_factory=set)
    classes: set[ox.NamedNode] = field(default_factory=set)
    described: set[ox.NamedNode] = field(default_factory=set)  # the subjects
    indirect: set[ox.NamedNode] = field(default_factory=set)  # properties in a path or a variable
    any_property: bool = False  # whether it matches properties that it does not name
    any_class: bool = False
    groups: list[Group] = field(default_factory=list)
    keywords: set[str] = field(default_factory=set)
    repeats: list[tuple[int, int]] = field(default_factory=list)  # FROM clauses given before


def outline(query: str, base: str = DEFAULT_BASE) -> Outline:
    """The outline of a query. It may be shared, so it is not to be changed.

    Raises an error for a `ppl:` term that the ontology lacks.
    """
    return (_remembered if len(query) < 10_000 else _read)(query, base)


def _read(query: str, base: str) -> Outline:
    reader = _Reader(query, base)
    try:
        reader.clauses()
    except RecursionError:
        raise InputError.at("the query is nested too deeply", file="query") from None
    found = reader.finish()
    try:
        check_terms(found.iris)
    except InputError:
        raise InputError(*_unknown_terms(query, reader.offsets)) from None
    return found


def _unknown_terms(query: str, offsets: Mapping[ox.NamedNode, int]) -> Iterator[Diagnostic]:
    for iri, offset in offsets.items():
        try:
            check_terms([iri], "query")
        except InputError as fault:
            yield replace(fault.diagnostics[0], position=position_at(query, offset))


_remembered = lru_cache(maxsize=256)(_read)


class _Reader:
    def __init__(self, query: str, base: str) -> None:
        self._tokens = tokens(query)
        self._next = next(self._tokens, END)
        self._base, self._prefixes = base, dict(PREFIXES)
        self._found = Outline()
        self.offsets: dict[ox.NamedNode, int] = {}  # where each IRI is first written
        self._fresh = 0
        self._subjects: set[Term] = set()
        self._predicates: set[Term] = set()
        self._classes: set[Term] = set()
        self._ties: list[set[Term]] = []  # what a VALUES clause or an expression has together
        self._graphs: set[tuple[bool, Term]] = set()

    def finish(self) -> Outline:
        """The outline. An IRI that is tied to a variable plays each part that the variable does."""
        found = self._found
        for tie in self._ties:
            variables = {each for each in tie if isinstance(each, str)}
            for part in (self._subjects, self._predicates, self._classes):
                part.update(tie if variables & part else ())
        found.described, found.classes = _iris(self._subjects), _iris(self._classes)
        found.indirect = _iris(self._predicates)
        direct = (each.predicate for group in found.groups for each in group.patterns)
        found.properties = {*direct, *found.indirect} - {TYPE}
        return found

    def clauses(self) -> None:
        """Reads a query, or a subquery up to its closing brace."""
        while self._next is not END and self._next.text != "}":
            if self._declaration():
                continue
            token = self._take()
            match token.text:
                case "construct" if self._skip("{"):
                    while self._next is not END and not self._skip("}"):
                        self._term(self._take())
                case "describe":
                    self._found.any_property = True
                    while self._next.kind in _NODES:
                        self._subjects.add(self._term(self._take()))
                case "from":
                    self._dataset_clause(token)
                case "values":
                    self._values(Group())
                case "{":
                    self._group()
                case "(":
                    self._expression()

    def _declaration(self) -> bool:
        if self._skip("prefix"):
            prefix = self._take().text.removesuffix(":")
            self._prefixes[prefix] = self._resolved(self._take().text)
        elif self._skip("base"):
            self._base = self._resolved(self._take().text)
        else:
            return False
        return True

    def _dataset_clause(self, keyword: Token) -> None:
        is_named, name = self._skip("named"), self._take()
        if (graph := (is_named, self._term(name))) in self._graphs and keyword.match and name.match:
            self._found.repeats.append((keyword.match.start(), name.match.end()))
        self._graphs.add(graph)

    def _group(self) -> None:
        self._found.groups.append(group := Group())
        while self._next is not END and not self._skip("}"):
            if self._next.kind in _NODES or self._next.text in ("[", "("):
                self._predicate_list(self._node(group), group)
                continue
            match self._take().text:
                case "{":
                    self._group()
                case "select":
                    self.clauses()
                case "values":
                    self._values(group)
                case "graph" | "service":
                    self._skip("silent")
                    self._take()
                case "filter" | "bind":
                    while self._next.kind in ("word", "iri", "name"):
                        self._take()
                    if self._skip("("):
                        self._expression()

    def _expression(self) -> None:
        self._ties.append(tie := set[Term]())
        depth = 1
        while depth and (token := self._take()) is not END:
            depth += (token.text == "(") - (token.text == ")")
            if token.text == "{":
                self._group()
            elif token.kind in _NODES:
                tie.add(self._term(token))

    def _values(self, group: Group) -> None:
        variables, cells = list[str](), list[Term]()
        while (token := self._take()) is not END and token.text != "{":
            if token.kind == "variable":
                variables.append(token.text[1:])
        while (token := self._take()) is not END and token.text != "}":
            if token.kind != "mark":
                cells.append(self._term(token))
        for index, variable in enumerate(variables):
            column = set(cells[index :: len(variables)])
            self._ties.append({variable, *column})
            if not any(isinstance(each, str) for each in column):
                group.values.append((variable, column))

    def _predicate_list(self, subject: Term, group: Group) -> None:
        while self._next.kind in ("iri", "name", "variable") or self._next.text in set("a^!("):
            self._subjects.add(subject)
            path, is_simple = self._path()
            self._state(subject, path, is_simple, group)
            while self._skip(","):
                self._state(subject, path, is_simple, group)
            if self._next.text != ";":
                return
            while self._skip(";"):
                pass

    def _state(self, subject: Term, path: list[Term], is_simple: bool, group: Group) -> None:
        value, is_free = self._node(group), any(isinstance(each, str) for each in path)
        if is_simple and isinstance(predicate := path[0], ox.NamedNode):
            group.patterns.append(Pattern(subject, predicate, value))
        else:
            self._predicates.update(path)
        if is_free or TYPE in path:
            self._classes.update([value] if is_simple else [subject, value])
            self._found.any_class |= isinstance(value, str) or not is_simple
        if is_free:
            self._found.any_property = True
            self._subjects.update(_iris({value}))

    def _path(self) -> tuple[list[Term], bool]:
        """The terms of a property path, and whether it is no more than one term."""
        terms, marks = list[Term](), 0
        while True:
            while self._next.text in ("^", "!", "("):
                self._found.any_property |= self._take().text == "!"
                marks += 1
            token = self._take()
            terms.append(TYPE if token.text == "a" else self._term(token))
            while self._next.text in (")", "*", "+", "?"):
                self._take()
                marks += 1
            if not (self._skip("/") or self._skip("|")):
                return terms, not marks and len(terms) == 1

    def _node(self, group: Group) -> Term:
        node = self._term(token := self._take())
        if token.text == "[":
            self._predicate_list(node, group)
            self._skip("]")
        elif token.text == "(":
            while self._next is not END and not self._skip(")"):
                self._node(group)
        return node

    def _term(self, token: Token) -> Term:
        with suppress(ValueError, KeyError):
            match token.kind:
                case "variable":
                    return token.text.lstrip("?$")
                case "iri":
                    return self._named(self._resolved(token.text), token)
                case "name":
                    prefix, _, local = token.text.partition(":")
                    return self._named(self._prefixes[prefix] + local.replace("\\", ""), token)
                case "string" if self._skip("^^"):
                    self._take()
                case "string" if token.match and "\\" not in token.text:
                    return ox.Literal(token.match["text"], language=token.match["language"])
        self._fresh += 1
        return f"#{self._fresh}"

    def _named(self, iri: str, token: Token) -> ox.NamedNode:
        self._found.iris.add(node := ox.NamedNode(iri))
        self.offsets.setdefault(node, token.start)
        return node

    def _resolved(self, written: str) -> str:
        iri = _ESCAPE.sub(lambda code: chr(int(code[1] or code[2], 16)), written[1:-1])
        if not re.match(r"[A-Za-z][\w+.-]*:", iri):
            with suppress(SyntaxError, ValueError):
                line = f"<{iri}> a <{iri}> ."
                return str(next(ox.parse(line, ox.RdfFormat.TURTLE, base_iri=self._base))[0])[1:-1]
        return iri

    def _take(self) -> Token:
        token, self._next = self._next, next(self._tokens, END)
        if token.kind == "word":
            self._found.keywords.add(token.text)
        return token

    def _skip(self, text: str) -> bool:
        return self._next.text == text and bool(self._take())


def _iris(terms: set[Term]) -> set[ox.NamedNode]:
    return {term for term in terms if isinstance(term, ox.NamedNode)}
