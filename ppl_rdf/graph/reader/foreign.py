"""The triples that the model has no place for, less what an export or an editor makes again."""

import re
from collections.abc import Iterable, Iterator

import pyoxigraph as ox

from ppl_rdf._util.digraph import reachable
from ppl_rdf.graph.ontology import ONTOLOGY, ontology
from ppl_rdf.graph.reader.descriptions import (
    LABEL,
    LOCAL,
    SAYING_NOTHING,
    TYPE,
    NodeDescription,
    ppl_term,
)
from ppl_rdf.graph.reader.sources import SourceReader
from ppl_rdf.graph.syntaxes import lines
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import OWL, PPL, RDF, RDFS
from ppl_rdf.graph.writer.declarations import DECLARED_SPACES
from ppl_rdf.graph.writer.turtle import digest
from ppl_rdf.model.iris import (
    PENDING_BASE,
    Namespace,
    escape,
    name_iri,
    parts_prefix,
    procedure_iri,
)

Statement = tuple[Node, str, Node]
About = dict[str, dict[Node, None]]

_SUBCLASS, _IMPORTS = f"{RDFS}subClassOf", f"{OWL}imports"
_HEADER = ox.NamedNode(f"{OWL}Ontology")
_NOISE = set(map(ox.NamedNode, SAYING_NOTHING))
# What an export says of each shared name, whoever chose its IRI.
_OF_SHARED_NAMES = {
    TYPE: {
        *(ox.NamedNode(OWL + name) for name in ("Class", "ObjectProperty")),
        *map(ppl_term, ("EventType", "StepType", "ObjectType", "ParameterType")),
        *map(ppl_term, ("Agent", "DeclaredName")),
    },
    _SUBCLASS: {ppl_term("Step"), ppl_term("Variable")},
    f"{RDFS}subPropertyOf": {ppl_term("involves")},
}
# A procedure's own types, and the parts of what has been deleted.
_PART = re.compile(r"[#/](?:own:|step:|free:|[^#/]*:condition)[^#/]*\Z")
_OF_MINTED_NAMES = (LABEL, f"{PPL}eventTypeFor", f"{PPL}objectTypeFor")


def unread_statements(reader: SourceReader) -> list[Statement]:
    """What is left of a graph once its sources have been read and derived facts crossed off."""
    graph = reader.graph
    bases = [base for base in reader.names if base]
    shared = tuple(f"{base}{space}/" for base in bases for space in Namespace)
    classes = (Namespace.STEP_TYPE, Namespace.PARAMETER_TYPE)
    typing = (LOCAL, *(f"{base}{space}/" for base in bases for space in classes))
    ancestors = _ancestors(reader)
    left: dict[Node, About] = {}
    for node, whole in graph.triples.about.items():
        read: NodeDescription | None = graph.get(node)
        if read and not read.unread:
            continue
        about, iri = dict(read.unread if read else whole), getattr(node, "value", "")
        kinds = about.get(TYPE, ())
        _remove(about, TYPE, [kind for kind in kinds if str(kind)[1:].startswith(typing)])
        is_minted = iri.startswith((LOCAL, *shared))
        if read or is_minted or node in reader.named or reader.mints(node):
            _remove(about, TYPE, _NOISE)
        if is_minted or node in reader.named:
            for predicate, objects in _OF_SHARED_NAMES.items():
                _remove(about, predicate, objects)
            for predicate in (_SUBCLASS, f"{PPL}partOf"):
                _remove(about, predicate, ancestors.get(iri, ()))
        if is_minted and not read:
            about = {p: objects for p, objects in about.items() if p not in _OF_MINTED_NAMES}
        if not read and reader.mints(node) and _PART.search(iri):
            about = _without_our_words(about)
        left[node] = about
    return in_text_order(_statements(_without_ontology(_without_headers(left))))


def with_minted_iris(reader: SourceReader, statements: list[Statement]) -> list[Statement]:
    """The statements, with each blank procedure or step under the IRI that it is written with."""
    iris: dict[Node, Node] = {}
    for each in reader.procedures if statements else ():
        iri = each.procedure.iri or procedure_iri(each.base or PENDING_BASE, each.procedure.ref)
        parts = {node: escape(step) for node, (step, _) in each.steps.items()}
        for node in (each.about.node, *parts):
            if isinstance(node, ox.BlankNode):
                iris[node] = ox.NamedNode(parts_prefix(iri) + parts[node] if node in parts else iri)
    if not iris:
        return statements
    return in_text_order((iris.get(s, s), p, iris.get(o, o)) for s, p, o in statements)


def in_text_order(statements: Iterable[Statement]) -> list[Statement]:
    """Statements sorted by their text. Blank nodes have none, so they stay in the file's order."""
    return sorted(statements, key=_place)


def _place(statement: Statement) -> tuple[str, ...]:
    subject, predicate, node = statement
    if isinstance(subject, ox.BlankNode):
        return ("_",)
    return (str(subject), predicate, "_" if isinstance(node, ox.BlankNode) else str(node))


def all_statements(triples: Triples) -> list[Statement]:
    """Every triple of a graph, as a statement."""
    return list(_statements(triples.about))


def _statements(about: dict[Node, About]) -> Iterator[Statement]:
    for subject, said in about.items():
        for predicate, objects in said.items():
            yield from ((subject, predicate, node) for node in objects)


def _remove(about: About, predicate: str, nodes: Iterable[Node]) -> None:
    if predicate in about:
        gone = set(nodes)
        about[predicate] = {node: None for node in about[predicate] if node not in gone}


def _without_our_words(about: About) -> About:
    kept = {p: o for p, o in about.items() if not p.startswith(PPL) and p not in (LABEL, _SUBCLASS)}
    _remove(kept, TYPE, [k for k in kept.get(TYPE, ()) if str(k)[1:].startswith((PPL, OWL))])
    return kept


def _ancestors(reader: SourceReader) -> dict[str, set[Node]]:
    """For the IRI of each declared name, all that its declarations put above it."""
    parents: dict[str, set[str]] = {}
    for source in reader.sources:
        for declaration in source.declarations:
            space, parent_space = DECLARED_SPACES[declaration.declares]
            if declaration.parents and source.base and space is parent_space:
                above = (name_iri(source.base, space, parent) for parent in declaration.parents)
                child = name_iri(source.base, space, declaration.name)
                parents.setdefault(child, set()).update(above)
    return {
        child: set(map(ox.NamedNode, reachable(direct, lambda iri: parents.get(iri, ()))))
        for child, direct in parents.items()
    }


def _without_headers(left: dict[Node, About]) -> dict[Node, About]:
    """A header goes unless it says more than that it imports our ontology."""
    for about in left.values():
        if _HEADER in about.get(TYPE, ()):
            imports = about.get(_IMPORTS, ())
            _remove(about, _IMPORTS, [i for i in imports if str(i)[1:].startswith(ONTOLOGY.value)])
            if sum(map(len, about.values())) == 1:
                about.clear()
    return left


def _without_ontology(left: dict[Node, About]) -> dict[Node, About]:
    """Takes out a merged copy of our ontology, and an editor's declarations of its terms."""
    if not any(left.values()):
        return left
    pending = [node for node, about in left.items() if _is_our_disjointness(left, about)]
    for node, said in ontology().about.items():
        for predicate, objects in said.items() if node in left else ():
            blank = [n for n in left[node].get(predicate, ()) if isinstance(n, ox.BlankNode)]
            blank = blank if any(isinstance(n, ox.BlankNode) for n in objects) else []
            _remove(left[node], predicate, [*objects, *blank])
            pending += blank
    while pending:
        inner = (node for objects in left.pop(pending.pop(), {}).values() for node in objects)
        pending += [node for node in inner if isinstance(node, ox.BlankNode)]
    return left


def _is_our_disjointness(left: dict[Node, About], about: About) -> bool:
    cells, members, seen = list(about.get(f"{OWL}members", ())), list[Node](), set[Node]()
    while cells and (cell := cells.pop()) not in seen:
        seen.add(cell)
        members += left.get(cell, {}).get(f"{RDF}first", ())
        cells += left.get(cell, {}).get(f"{RDF}rest", ())
    return bool(members) and all(str(member).startswith(f"<{PPL}") for member in members)


def n_triples(statements: Iterable[Statement], path: str) -> str:
    """The statements as text, their blank nodes numbered in order and marked with a path."""
    mark, labels = digest([path]), dict[Node, ox.BlankNode]()

    def relabelled(node: Node) -> Node:
        if isinstance(node, ox.Triple):
            return triple(node.subject, node.predicate.value, node.object)
        if isinstance(node, ox.BlankNode):
            return labels.setdefault(node, ox.BlankNode(f"b{mark}n{len(labels)}"))
        return node

    def triple(subject: Node, predicate: str, node: Node) -> ox.Triple:
        return ox.Triple(relabelled(subject), ox.NamedNode(predicate), relabelled(node))  # type: ignore[arg-type]

    return lines([triple(*statement) for statement in statements])
