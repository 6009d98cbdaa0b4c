"""A user's classes, concepts and properties: what each is called, and what it is a kind of."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

import pyoxigraph as ox

from ppl_rdf._util.digraph import reachable
from ppl_rdf.graph.curies import local_name
from ppl_rdf.graph.ontology import SKOS, parse_fresh_bnodes
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import OWL, PPL, RDF, RDFS
from ppl_rdf.model.diagnostics import AmbiguousNameError, UnknownNameError
from ppl_rdf.model.names import fold

LABELS = (f"{RDFS}label", f"{SKOS}prefLabel", f"{SKOS}altLabel")
CONCEPT = ox.NamedNode(f"{SKOS}Concept")

_XL = "http://www.w3.org/2008/05/skos-xl#"
_BROADER = ("broader", "broaderTransitive")
_NARROWER = ("narrower", "narrowerTransitive")
_PLAIN = str.maketrans("‘’“”„–—", '\'\'"""--')


def spaced(name: str) -> str:
    """A name as lower-case words.

    `BankTransfer`, `bank_transfer` and `Bank transfer` all as `bank transfer`.
    """
    return fold(re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[_-]", " ", name))


def normalized(name: str) -> str:
    """A name in lower case, and without the curly quotes and dashes that editors put in."""
    return fold(name if name.isascii() else unicodedata.normalize("NFKC", name).translate(_PLAIN))


def letters_only(name: str) -> str:
    """What is left of a name however its words are joined, so that `BANKTRANSFER` fits too."""
    return re.sub("[ _-]", "", normalized(name))


class Taxonomy:
    """The hierarchy of a user's classes and SKOS concepts, which are both "kinds".

    What follows with no reasoner: from subclasses, equivalences, intersections and unions, and
    from broader, narrower and exactly matching concepts.

    Things are IRIs. An individual is "a kind of" each class that it is in.
    """

    def __init__(self, triples: Triples) -> None:
        self.triples = triples
        self._ancestors: dict[str, list[str]] = {}

    @cached_property
    def _parents(self) -> Mapping[Node, list[Node]]:
        parents: defaultdict[Node, list[Node]] = defaultdict(list)
        for node, about in self.triples.about.items():
            parents[node] += about.get(f"{RDFS}subClassOf", ())
            for same in (*about.get(f"{OWL}equivalentClass", ()), *about.get(f"{OWL}sameAs", ())):
                parents[node].append(same)
                parents[same].append(node)
            parents[node] += self._members(node, f"{OWL}intersectionOf")
            for member in self._members(node, f"{OWL}unionOf"):
                parents[member].append(node)
            if node not in self._classes and node not in self._concepts:
                parents[node] += about.get(f"{RDF}type", ())
        for narrow, broad in self._broader:
            parents[narrow].append(broad)
        return dict(parents)

    def _pairs(self, *predicates: str) -> Iterator[tuple[Node, Node]]:
        for node, about in self.triples.about.items():
            for predicate in predicates:
                yield from ((node, other) for other in about.get(predicate, ()))

    def _skos(self, *names: str) -> list[tuple[Node, Node]]:
        return list(self._pairs(*(SKOS + name for name in names)))

    @cached_property
    def _concepts(self) -> set[Node]:
        """Those that are typed so, or that SKOS's domains and ranges make so, but for classes."""
        below = defaultdict(list)
        for narrow, broad in self._pairs(f"{RDFS}subClassOf"):
            below[broad].append(narrow)
        roots: list[Node] = [CONCEPT]
        types = reachable(roots, lambda kind: below.get(kind, ()))
        found = {node for node, kind in self._pairs(f"{RDF}type") if kind in types}
        found.update(*self._skos("broader", "narrower"))
        found.update(node for node, _ in self._skos("topConceptOf"))
        found.update(node for _, node in self._skos("hasTopConcept"))
        return found - self._classes

    @cached_property
    def _broader(self) -> list[tuple[Node, Node]]:
        """Ontologies also note loose likenesses of classes by matches; those make no kinds."""
        matches = self._skos("broadMatch", "exactMatch")
        matches += [(b, a) for a, b in self._skos("narrowMatch", "exactMatch")]
        links = [*self._skos(*_BROADER), *((b, a) for a, b in self._skos(*_NARROWER))]
        schemed = self._concepts | {n for n, kind in self._pairs(f"{RDF}type") if kind == CONCEPT}
        return [(narrow, broad) for narrow, broad in (*links, *matches) if broad in schemed]

    def broader(self, iri: str) -> list[str]:
        """The concepts that `skos:broader` or `skos:narrower` puts directly above one."""
        node = ox.NamedNode(iri)
        above = self.triples.objects(node, f"{SKOS}broader")
        return _users((*above, *self.triples.subjects(f"{SKOS}narrower", node)))

    def _members(self, node: Node, predicate: str) -> Iterator[Node]:
        cell, seen = self.triples.object(node, predicate), set()
        while cell is not None and cell not in seen:
            seen.add(cell)
            yield from self.triples.objects(cell, f"{RDF}first")
            cell = self.triples.object(cell, f"{RDF}rest")

    @cached_property
    def _classes(self) -> set[Node]:
        found: set[Node] = set()
        for node, about in self.triples.about.items():
            types = about.get(f"{RDF}type", {})
            above = [*about.get(f"{RDFS}subClassOf", ()), *about.get(f"{OWL}equivalentClass", ())]
            declared = any(ox.NamedNode(name) in types for name in (f"{OWL}Class", f"{RDFS}Class"))
            found.update([node, *above] if declared or above else types)
        return found

    def is_class(self, iri: str) -> bool:
        return ox.NamedNode(iri) in self._classes

    def is_concept(self, iri: str) -> bool:
        """Whether it is a SKOS concept. One that is a class too counts as a class."""
        return ox.NamedNode(iri) in self._concepts

    def is_kind(self, iri: str) -> bool:
        return self.is_class(iri) or self.is_concept(iri)

    def ancestors(self, iri: str) -> list[str]:
        """Everything that a thing is a kind of or the same as, nearest first, but not itself."""
        if iri not in self._ancestors:
            self._ancestors[iri] = self.above([iri])
        return self._ancestors[iri]

    def above(self, iris: Iterable[str]) -> list[str]:
        """What else a thing is that is a kind of all these, and so of their intersections."""
        reached: list[Node] = [ox.NamedNode(iri) for iri in iris]
        given, seen = len(reached), set(reached)
        for node in reached:
            met = (whole for whole, parts in self._intersections.get(node, ()) if parts <= seen)
            wider = dict.fromkeys((*self._parents.get(node, ()), *met))
            fresh = [each for each in wider if each not in seen]
            seen.update(fresh)
            reached += fresh
        return _users(reached[given:])

    @cached_property
    def _intersections(self) -> Mapping[Node, list[tuple[Node, set[Node]]]]:
        """For each class, the intersections that it is part of, with all their parts."""
        found = defaultdict(list)
        for node in self.triples.about:
            parts = set(self._members(node, f"{OWL}intersectionOf"))
            for part in parts:
                found[part].append((node, parts))
        return dict(found)

    @cached_property
    def things(self) -> Collection[str]:
        """The kinds, and the individuals that are in one or have another name."""
        individuals = (
            node
            for node, about in self.triples.about.items()
            if _users(about.get(f"{RDF}type", ()))
            or ox.NamedNode(f"{OWL}NamedIndividual") in about.get(f"{RDF}type", ())
        )
        aliases = (
            each
            for node, about in self.triples.about.items()
            for same in about.get(f"{OWL}sameAs", ())
            for each in (node, same)
        )
        kinds = (*self._classes, *self._concepts)
        return dict.fromkeys(sorted(_users((*kinds, *individuals, *aliases))))

    @cached_property
    def properties(self) -> "Taxonomy":
        """The properties that can relate two things, as a taxonomy of their own."""
        kinds = {ox.NamedNode(f"{OWL}ObjectProperty"), ox.NamedNode(f"{RDF}Property")}
        below = list(self._pairs(f"{RDFS}subPropertyOf", f"{OWL}equivalentProperty"))
        below += [(b, a) for a, b in self._pairs(f"{OWL}equivalentProperty")]
        types = list(self._pairs(f"{RDF}type"))
        nodes = {node for node, kind in types if kind in kinds}.union(*below)
        others = {ox.NamedNode(f"{OWL}{kind}Property") for kind in ("Datatype", "Annotation")}
        nodes -= {node for node, kind in types if kind in others}
        index = Triples(())
        for node in nodes:
            about = self.triples.about.get(node, {})
            index.about[node] = {name: about[name] for name in LABELS if name in about}
            index.about[node][f"{RDF}type"] = {ox.NamedNode(f"{OWL}Class"): None}
        for narrow, broad in below:
            if narrow in nodes and broad in nodes:
                index.about[narrow].setdefault(f"{RDFS}subClassOf", {})[broad] = None
        return Taxonomy(index)

    def mentions(self, iri: str) -> bool:
        """Whether an IRI is among those `mentioned`, and is the user's own."""
        node = ox.NamedNode(iri)
        return bool(_users([node])) and (
            node in self.triples.about or node in self.triples.pointing_to
        )

    def mentioned(self) -> Iterator[str]:
        """Each IRI that is a subject or an object."""
        nodes = (*self.triples.about, *self.triples.pointing_to)
        return (node.value for node in nodes if isinstance(node, ox.NamedNode))

    def labels(self, iri: str) -> list[str]:
        """What a thing is called, best first, ending with its IRI's last part."""
        return [*(label.value for _, label in self.labelled(iri)), local_name(iri)]

    def labelled(self, iri: str) -> Iterator[tuple[str, ox.Literal]]:
        """Each of `LABELS` with each of a thing's values, English first. SKOS-XL's count too."""
        node = ox.NamedNode(iri)
        for predicate in LABELS:
            found = self.triples.objects(node, predicate)
            for label in self.triples.objects(node, _XL + predicate.removeprefix(SKOS)):
                found += self.triples.objects(label, f"{_XL}literalForm")
            texts = (each for each in found if isinstance(each, ox.Literal))
            for text in sorted(texts, key=lambda each: (each.language or "en")[:2] != "en"):
                yield predicate, text

    def name(self, iri: str) -> str:
        """What messages call a thing. A concept's IRI mostly ends in a mere number."""
        return self.labels(iri)[0] if self.is_concept(iri) else local_name(iri)

    @cached_property
    def by_name(self) -> Mapping[str, list[str]]:
        """The things that have each label or local name, as `spaced` spells it."""
        found: defaultdict[str, list[str]] = defaultdict(list)
        for iri in self.things:
            for name in dict.fromkeys(map(spaced, self.labels(iri))):
                found[name].append(iri)
        return dict(found)

    @cached_property
    def _by_letters(self) -> Mapping[str, list[str]]:
        found: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for name, iris in self.by_name.items():
            found[letters_only(name)] |= dict.fromkeys(iris)
        for node, code in self._skos("notation"):
            if node in self._concepts and isinstance(code, ox.Literal):
                found[letters_only(code.value)] |= dict.fromkeys(_users([node]))
        return {name: list(iris) for name, iris in found.items()}

    @cached_property
    def _by_lower_case(self) -> Mapping[str, str]:
        return {iri.lower(): iri for iri in self.things}

    def find(self, name: str, what: str = "class") -> str:
        """The one thing with this IRI, local name, label or notation.

        The prefix of `ex:Name` is not used. `what` is for the error.
        """
        name = name.strip().removeprefix("<").removesuffix(">")
        if name in self.things:
            return name
        if same := self._by_lower_case.get(name.lower()):
            return same
        bare = re.sub(r"^[\w.-]*:(?!//)", "", name)
        fitting = self._by_letters.get(letters_only(name)) or self._by_letters.get(
            letters_only(bare), []
        )
        fitting = [iri for iri in fitting if local_name(iri) == bare] or fitting
        what = "class or concept" if self._concepts else what
        if len(fitting) > 1:
            raise AmbiguousNameError(what, name, fitting)
        if not fitting:
            raise UnknownNameError(what, local_name(name), map(self.name, self.things))
        return fitting[0]


def _users(nodes: Iterable[Node]) -> list[str]:
    """The IRIs among these that are the user's, and not those of RDF, OWL, SKOS or PPL."""
    iris = (node.value for node in nodes if isinstance(node, ox.NamedNode))
    return [iri for iri in iris if not iri.startswith((OWL, RDF, RDFS, SKOS, _XL, PPL))]


def parse_taxonomy(*texts: str) -> Taxonomy:
    """The taxonomy of some Turtle, such as the `triples` of a catalog's sources."""
    return Taxonomy(Triples(quad for text in texts for quad in parse_fresh_bnodes(text)))
