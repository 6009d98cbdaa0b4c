"""Writing the graph as KIF: first what the paper lists, then the facts that carry the rest."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

import pyoxigraph as ox

from ppl_rdf.graph.reader.descriptions import LABEL, TYPE, local_name
from ppl_rdf.graph.syntaxes import quads
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import PPL, PREFIXES, RDFS, XSD
from ppl_rdf.graph.writer.export import export
from ppl_rdf.languages.kif.vocabulary import (
    BASE,
    CONDITIONAL,
    IRI,
    RELATION_SUFFIX,
    RELATIONS,
    SCHEME,
    TERM,
    link_finder,
)
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.io import Output
from ppl_rdf.model.names import unused

_SPELLINGS = {iri: word for word, iri in RELATIONS.items()}
_PREFIXES = {iri: prefix for prefix, iri in PREFIXES.items()}
_BARE = {
    f"{XSD}integer": re.compile(r"-?[0-9]+"),
    f"{XSD}double": re.compile(r"-?[0-9]+\.[0-9]+"),
    f"{XSD}boolean": re.compile("true|false"),
}
# The paper's relations, in the order in which it lists them. Roles come after the variables.
_STEPS, _TASKS, _ORDER, _VARIABLES, _ROLES, _EVENT_TYPES, _OBJECT_TYPES = range(7)
_PLACES = {
    f"{PPL}possibleTask": _TASKS,
    f"{PPL}followedBy": _ORDER,
    CONDITIONAL: _ORDER,
    f"{PPL}eventTypeFor": _EVENT_TYPES,
    f"{PPL}objectTypeFor": _OBJECT_TYPES,
}


def write(catalog: Catalog) -> Output:
    """One file for the whole catalog."""
    triples = Triples(quads(export(catalog)))
    return Output({"library.kif": "".join(_Listing(triples, catalog.base).lines())})


def spellings(triples: Triples, base: str) -> tuple[dict[Node, str], dict[str, str]]:
    """What `write` calls each node of a graph, and each of its properties."""
    listing = _Listing(triples, base)
    for _ in listing.lines():  # names are numbered as they are first written
        pass
    return {node: listing.words[node] for node in listing.words.minted}, listing.relations


def spelt(node: Node) -> str:
    """A node as any file can write it, with no short name."""
    if isinstance(node, ox.Literal):
        return _literal(node)
    return (isinstance(node, ox.NamedNode) and _prefixed(node)) or _as_term(node)


def _prefixed(node: ox.NamedNode) -> str:
    namespace, mark, name = node.value.partition("#")
    prefix = _PREFIXES.get(namespace + mark) if name.isalnum() else None
    return f"{prefix}.{name}" if prefix else ""


def quoted(text: str) -> str:
    """Text as a KIF string."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _stem(text: str, fallback: str) -> str:
    """A name as the paper would spell it: `Goto_Work` is `goto-work`."""
    stem = "-".join(re.findall(r"[^\W_]+", text.casefold()))[:60]
    return stem if stem[:1].isalpha() else f"{fallback}-{stem}".rstrip("-")


class _Words(dict[Node, str]):
    """What each node is called. Individuals are numbered across the whole output."""

    def __init__(self, triples: Triples) -> None:
        self.minted: set[Node] = set()
        self._triples = triples
        self._taken = {"true", "false"}
        self._ordinals: Counter[str] = Counter()
        self._clashes: Counter[str] = Counter()

    def __missing__(self, node: Node) -> str:
        if isinstance(node, ox.NamedNode):
            word = _prefixed(node) or self.mint(node, self._wish(node))
        else:
            word = spelt(node)
        self[node] = word
        return word

    def mint(self, node: Node, wish: str, suffix: str = "") -> str:
        word = wish + suffix
        while word in self._taken:
            self._clashes[wish] += 1
            word = f"{wish}-{self._clashes[wish] + 1}{suffix}"
        self._taken.add(word)
        self.minted.add(node)
        self[node] = word
        return word

    def _wish(self, node: ox.NamedNode) -> str:
        triples = self._triples
        about = triples.about.get(node, {})
        for name, suffix in (("eventTypeFor", "step"), ("objectTypeFor", "var")):
            for kind in about.get(PPL + name, ()):
                if not triples.objects(kind, PPL + name) and local_name(kind):
                    return f"{self[kind]}-{suffix}"
        iris = (getattr(kind, "value", "") for kind in about.get(TYPE, ()))
        kinds = [iri[len(PPL) :] for iri in iris if iri.startswith(PPL)]
        if not kinds or kinds[0] in ("EventType", "ObjectType", "Agent", "DeclaredName"):
            return _stem(triples.text(node, LABEL) or local_name(node), "name")
        stem = kinds[0].lower()
        if stem in ("procedure", "task"):
            action = triples.text(triples.object(node, f"{PPL}eventType"), LABEL)
            is_cued = stem == "task" or f"{PPL}cue" in about
            stem = _stem(action if is_cued else triples.text(node, LABEL), stem)
        elif stem == "parameter":
            stem = _stem(triples.text(node, LABEL), stem)
        if stem[-1].isdigit():
            if stem not in self._taken:
                return stem
            stem += "-"
        self._ordinals[stem] += 1
        return f"{stem}{self._ordinals[stem]}"


def _literal(node: ox.Literal) -> str:
    text, datatype = node.value, node.datatype.value
    if datatype == f"{XSD}string" and text.replace("\n", "").isprintable():
        return quoted(text)
    return text if datatype in _BARE and _BARE[datatype].fullmatch(text) else _as_term(node)


def _as_term(node: Node) -> str:
    text = f"<<( {node} )>>" if isinstance(node, ox.Triple) else str(node)
    return f"({TERM} {quoted(text)})"


class _Listing:
    def __init__(self, triples: Triples, base: str) -> None:
        self.triples, self.base = triples, base
        self.words = _Words(triples)
        self.conditions = link_finder(triples)
        self.relations = self._name_relations()
        involves = ox.NamedNode(f"{PPL}involves")
        self.places = dict(_PLACES)
        self.typings: dict[Node, int] = {}
        for node, about in triples.about.items():
            if involves in about.get(f"{RDFS}subPropertyOf", ()):
                self.places[str(getattr(node, "value", ""))] = _ROLES
            elif f"{PPL}eventTypeFor" in about:
                self.typings[node] = _STEPS
            elif f"{PPL}objectTypeFor" in about:
                self.typings[node] = _VARIABLES

    def _name_relations(self) -> dict[str, str]:
        """A role keeps its plain name, and a property of ours that has it too gets a prefix."""
        used = dict.fromkeys(p for about in self.triples.about.values() for p in about)
        relations, reserved = {}, {*RELATIONS, BASE, IRI, CONDITIONAL[len(PPL) :].lower()}
        for predicate in used:
            if predicate not in _SPELLINGS and not predicate.startswith(PPL):
                node = ox.NamedNode(predicate)
                wish = _stem(self.triples.text(node, LABEL) or local_name(node), "role")
                word = self.words.mint(node, unused(wish, reserved), RELATION_SUFFIX)
                relations[predicate] = word.removesuffix(RELATION_SUFFIX)
        roles = set(relations.values())
        for predicate in used:
            name = _SPELLINGS.get(predicate) or predicate.removeprefix(PPL)
            relations.setdefault(predicate, f"ppl.{name}" if name.lower() in roles else name)
        return relations

    def lines(self) -> Iterator[str]:
        paper: defaultdict[Node | None, list[tuple[int, str]]] = defaultdict(list)
        further: list[str] = []
        procedure_class, owner = ox.NamedNode(f"{PPL}Procedure"), None
        for node, about in self.triples.about.items():
            if procedure_class in about.get(TYPE, ()):
                owner = node
            elif f"{PPL}path" in about:
                owner = None
            further.append("\n")
            for place, line in self._facts(node, about):
                if place is None or (place < _EVENT_TYPES and not owner) or "own:" in str(node):
                    further.append(line)
                else:
                    paper[owner if place < _EVENT_TYPES else None].append((place, line))
        for owner in sorted(paper, key=lambda owner: owner is None):
            title = self.triples.text(owner, LABEL) or "Event types and object types"
            yield f";;; {title if title.isprintable() else ascii(title)}\n"
            yield from (line for _, line in sorted(paper[owner], key=lambda fact: fact[0]))
            yield "\n"
        yield ";;; Further facts, from which the sources can be rebuilt\n"
        yield from further
        yield f"\n;;; The IRI of each name\n\n({BASE} {quoted(self.base)})\n"
        for node, word in self.words.items():
            if node in self.words.minted:
                iri = str(node)[1:-1]
                rest = iri.removeprefix(self.base)
                yield f'({IRI} {word} "{iri if SCHEME.match(rest) else rest}")\n'

    def _facts(
        self, node: Node, about: Mapping[str, Iterable[Node]]
    ) -> Iterator[tuple[int | None, str]]:
        """Each fact about a node, with its place in the paper's listing if it has one."""
        words = self.words
        subject = words[node]
        for predicate, objects in about.items():
            relation, place = self.relations[predicate], self.places.get(predicate)
            for each in objects:
                line = f"({relation} {subject} {words[each]})\n"
                if predicate == TYPE:
                    place = self.typings.get(each)
                    is_own = place is not None and "own:" in str(each)
                    place = None if is_own and self.triples.objects(node, f"{PPL}cue") else place
                elif predicate == CONDITIONAL and (texts := self.conditions(node, each)):
                    tests = " ".join(_literal(ox.Literal(text)) for text in texts)
                    line = f"({relation} {subject} (and {tests}) {words[each]})\n"
                yield place, line
