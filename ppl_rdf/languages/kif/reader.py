"""Reading KIF, from the paper's bare listing to a whole export, as triples."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf.graph.ontology import ontology
from ppl_rdf.graph.reader.descriptions import LOCAL, TYPE, ppl_term
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import PPL, PREFIXES, XSD
from ppl_rdf.languages.kif.vocabulary import (
    BASE,
    IRI,
    RELATION_SUFFIX,
    RELATIONS,
    SCHEME,
    TERM,
    link_finder,
)
from ppl_rdf.languages.rdf_parser import read_triples
from ppl_rdf.languages.sexpr import Form, Group, Lexeme, locator, read_forms
from ppl_rdf.model.diagnostics import NOWHERE, InputError, Position
from ppl_rdf.model.io import Input
from ppl_rdf.model.iris import DEFAULT_BASE, escape
from ppl_rdf.model.sources import Source

_WORD = r'[^\s()";]+'
_STRING = r'"[^"\\]*(?:\\[\s\S][^"\\]*)*"'
_PLAIN_FACT = rf"^\(({_WORD}) ({_WORD}) ({_WORD}|{_STRING})\)\n+"
# Nearly all of an export is lines of two-place facts, so a run of them is taken as one token.
_TOKENS = re.compile(
    rf"(?P<facts>(?:{_PLAIN_FACT.replace('(' + _WORD, '(?:' + _WORD)})++)"
    rf"|(?P<skip>\s+|;.*)|(?P<open>\()|(?P<close>\))|(?P<string>{_STRING})|(?P<word>{_WORD})",
    re.MULTILINE,
)
_PLAIN_FACTS = re.compile(_PLAIN_FACT, re.MULTILINE)
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+(?:[eE][-+]?[0-9]+)?)?")
_PREFIXED = re.compile(rf"({'|'.join(PREFIXES)})[.:](\w+)", re.IGNORECASE | re.ASCII)
# Our properties that can have a variable as their value. With one, any other word is a role.
_OF_VARIABLES = ("parameter", "binds", "produces", "uses", "value", "formal", "pattern", "involves")

# A relation and two terms as written. A term of N-Triples has `_RAW` before its quotes.
_Fact = tuple[str, str, str]
_RAW = " "


class _Conditional(NamedTuple):
    before: str
    tests: list[str]
    after: str
    form: Form


class _BadFactError(Exception):
    """Facts are read in bulk and keep no position, so one at fault is looked for afterwards."""

    def __init__(self, message: str, fact: _Fact) -> None:
        self.message, self.fact = message, fact

    def located(self, text: str) -> InputError:
        found = re.search(r"\(\s*" + r"\s+".join(map(re.escape, self.fact)) + r"\s*\)", text)
        return InputError.at(self.message, locator(text)(found.start()) if found else NOWHERE)


def read(file: Input) -> Sequence[Source]:
    """The sources that a KIF file states."""
    facts: list[_Fact] = []
    conditionals: list[_Conditional] = []
    base = DEFAULT_BASE
    for form in read_forms(file.text(), _TOKENS):
        match form:
            case Lexeme("facts", text):
                facts += _PLAIN_FACTS.findall(text)
            case Group(_, [Lexeme("word", word), Lexeme("string", text)]) if word.lower() == BASE:
                base = unquoted(text)
            case Group(_, [Lexeme("word", word), first, second]):
                facts.append((word, written_term(first), written_term(second)))
            case Group(_, [Lexeme("word", word), first, tests, second]) if _is_conditional(word):
                before, after = written_term(first), written_term(second)
                conditionals.append(_Conditional(before, _tests(tests), after, form))
                facts.append((word, before, after))
            case _:
                message = "expected a fact with two arguments, such as (followedBy enter1 drive1)"
                raise InputError.at(message, form.position)
    try:
        nodes = _Nodes(facts, base)
        triples = _triples(facts, nodes)
    except _BadFactError as fault:
        raise fault.located(file.text()) from None
    _add_links(triples, conditionals, nodes)
    return read_triples(triples, file)


def relation_key(word: str) -> str:
    """A relation's name without its spelling.

    `followedBy`, `FOLLOWEDBY` and `followed-by` are one relation.
    """
    return word.lower().replace("-", "").replace("_", "")


def _is_conditional(word: str) -> bool:
    return relation_key(word) == "conditionalfollowedby"


def unquoted(text: str) -> str:
    """The text that a KIF string stands for."""
    return re.sub(r"\\([\s\S])", r"\1", text[1:-1]) if "\\" in text else text[1:-1]


def written_term(form: Form) -> str:
    """A term as KIF text."""
    match form:
        case Lexeme("word" | "string", text):
            return text
        case Group(_, [Lexeme("word", word), Lexeme("string", text)]) if word == TERM:
            _parse_term(unquoted(text), form.position)  # while its place is known
            return _RAW + text
    raise InputError.at("expected a name, a number or a string", form.position)


def _tests(form: Form) -> list[str]:
    match form:
        case Group(_, [Lexeme("word", word), *parts]) if word.lower() == "and":
            pass
        case _:
            parts = [form]
    if not all(map(_is_text, parts)):
        message = 'expected conditions in quotes, such as (and "(> $price 2000)")'
        raise InputError.at(message, form.position)
    return list(map(written_term, parts))


def _is_text(form: Form) -> bool:
    match form:
        case Group(_, [Lexeme(text=word), Lexeme("string")]):
            return word == TERM
    return isinstance(form, Lexeme) and form.kind == "string"


class _Nodes(dict[str, Node]):
    """The node for each term as written. A name with no `iri` fact is local to the file."""

    def __init__(self, facts: list[_Fact], base: str) -> None:
        self.named: dict[str, Node] = {}
        for fact in facts:
            relation, name, value = fact
            if relation.lower() == IRI:
                iri = unquoted(value) if value.startswith('"') else " "
                try:
                    node = ox.NamedNode(iri if SCHEME.match(iri) else base + iri)
                except ValueError as fault:
                    raise _BadFactError(f"the iri of {name} is not valid: {fault}", fact) from None
                if self.named.setdefault(name.casefold(), node) != node:
                    raise _BadFactError(f"{name} is given more than one iri", fact)

    def __missing__(self, term: str) -> Node:
        node = self[term] = self.named.get(term.casefold()) or self._node(term)
        return node

    def _node(self, term: str) -> Node:
        if (node := constant(term)) is not None:
            return node
        return self.named.setdefault(term.casefold(), ox.NamedNode(LOCAL + escape(term)))


def constant(term: str) -> Node | None:
    """The node of a term that means the same in every file. A plain name does not."""
    if term.startswith('"'):
        return ox.Literal(unquoted(term))
    if term.startswith(_RAW):
        return _parse_term(unquoted(term[1:]))
    if number := _NUMBER.fullmatch(term):
        datatype = "double" if number[1] else "integer"
        return ox.Literal(term, datatype=ox.NamedNode(XSD + datatype))
    if term.lower() in ("true", "false"):
        return ox.Literal(term.lower() == "true")
    if prefixed := _PREFIXED.fullmatch(term):
        return ox.NamedNode(PREFIXES[prefixed[1].lower()] + prefixed[2])
    return None


def _parse_term(text: str, position: Position = NOWHERE) -> Node:
    try:
        (quad,) = list[ox.Quad](ox.parse(f"<a:> <a:> {text} .", ox.RdfFormat.N_TRIPLES))
    except (SyntaxError, ValueError):
        raise InputError.at(f"{text!r} is not a term of N-Triples", position) from None
    return quad.object


def _our_terms() -> Iterator[str]:
    iris = (str(getattr(term, "value", "")) for term in ontology().about)
    return (iri[len(PPL) :] for iri in iris if iri.startswith(PPL))


def our_relations() -> dict[str, str]:
    """The IRI of each of our properties, by the `relation_key` form of its name."""
    properties = {relation_key(name): PPL + name for name in _our_terms() if name[:1].islower()}
    return properties | {relation_key(word): iri for word, iri in RELATIONS.items()}


def _triples(facts: list[_Fact], nodes: _Nodes) -> Triples:
    properties = our_relations()
    predicates: dict[str, str] = {}
    for word in dict.fromkeys(relation for relation, _, _ in facts):
        declared = nodes.named.get(f"{word}{RELATION_SUFFIX}".casefold())
        known = None if declared else properties.get(relation_key(word))
        predicates[word] = "" if word.lower() == IRI else known or _relation(word, declared, nodes)
    triples = Triples(())
    about = triples.about
    for word, first, second in facts:
        if predicate := predicates[word]:
            if (said := about.get(subject := nodes[first])) is None:
                if isinstance(subject, ox.Literal | ox.Triple):
                    message = f"({word} {first} ...) must be about a name"
                    raise _BadFactError(message, (word, first, second))
                said = about[subject] = {}
            said.setdefault(predicate, {})[nodes[second]] = None
    if any(str(node).startswith(f"<{LOCAL}") for node in about):
        _settle_plain_words(triples)
    return triples


def _relation(word: str, declared: Node | None, nodes: _Nodes) -> str:
    node = declared or (nodes[word] if _PREFIXED.fullmatch(word) else None)
    return str(getattr(node, "value", "")) or f"{LOCAL}role:{escape(word.lower())}"


def _settle_plain_words(triples: Triples) -> None:
    """In a listing `Task` is our class, and `(from drive1 place1)` is a role and not an arc."""
    classes = {name.lower(): ppl_term(name) for name in _our_terms() if name[:1].isupper()}
    for about in triples.about.values():
        if TYPE in about:
            about[TYPE] = dict.fromkeys(
                kind if kind in triples.about else classes.get(_local(kind).lower(), kind)
                for kind in about[TYPE]
            )
    variables = {
        node
        for node, about in triples.about.items()
        for kind in about.get(TYPE, ())
        if kind in (ppl_term("Parameter"), ppl_term("Variable"))
        or triples.objects(kind, f"{PPL}objectTypeFor")
    }
    for about in triples.about.values():
        for predicate, objects in list(about.items()):
            name = predicate.removeprefix(PPL)
            if name != predicate and name not in _OF_VARIABLES and variables.issuperset(objects):
                about[f"{LOCAL}role:{name}"] = about.pop(predicate)


def _local(node: Node) -> str:
    iri = str(getattr(node, "value", ""))
    return iri.removeprefix(LOCAL) if iri.startswith(LOCAL) else ""


def _add_links(triples: Triples, conditionals: list[_Conditional], nodes: _Nodes) -> None:
    """Gives each conditional fact its link, unless further facts describe one already."""
    stated = link_finder(triples)
    for before, tests, after, form in conditionals:
        texts = [nodes[test] for test in tests]
        known = stated(nodes[before], nodes[after])
        if known is None and texts:
            condition: dict[str, dict[Node, None]] = {f"{PPL}text": {texts[0]: None}}
            if len(texts) > 1:
                parts = [
                    _new(
                        triples, {f"{PPL}text": {text: None}, f"{PPL}index": {ox.Literal(n): None}}
                    )
                    for n, text in enumerate(texts)
                ]
                condition = {
                    TYPE: {ppl_term("Conjunction"): None},
                    f"{PPL}operand": dict.fromkeys(parts),
                }
            ends = {f"{PPL}before": nodes[before], f"{PPL}after": nodes[after]}
            ends[f"{PPL}condition"] = _new(triples, condition)
            _new(triples, {predicate: {node: None} for predicate, node in ends.items()})
        elif known is not None and known != [getattr(text, "value", "") for text in texts]:
            raise InputError.at(
                "this condition is not that of its link, and the edit would be lost. It is "
                "derived: restore it, and change the condition of the arc among the further facts",
                form.position,
            )


def _new(triples: Triples, about: dict[str, dict[Node, None]]) -> Node:
    triples.about[node := ox.BlankNode()] = about
    return node
