"""A folder that opens in an ontology editor, such as Protégé, with no network.

An editor takes a property that nothing declares for an annotation, and does not say when an
import fails. So the data imports the ontology, a catalogue says where that is, and every other
term is declared.
"""

from collections import defaultdict
from collections.abc import Iterator

import pyoxigraph as ox

from ppl_rdf.graph.ontology import ONTOLOGY, ontology, ontology_turtle
from ppl_rdf.graph.syntaxes import quads
from ppl_rdf.graph.triples import Triples
from ppl_rdf.graph.vocabulary import OWL, PREFIXES, RDF, RDFS
from ppl_rdf.graph.writer.export import TurtleGraph
from ppl_rdf.graph.writer.turtle import Section

DATA_FILE, ONTOLOGY_FILE = "procedures.ttl", "ppl.ttl"

_TYPE = f"{RDF}type"
_BUILT_IN = tuple(PREFIXES.values())
_KINDS_OF_PROPERTY = {
    ox.NamedNode(f"{OWL}{k}Property") for k in ("Object", "Datatype", "Annotation")
}
_BETWEEN_CLASSES = (f"{RDFS}subClassOf", f"{OWL}equivalentClass", f"{OWL}disjointWith")


def editor_files(facts: TurtleGraph) -> dict[str, str]:
    """The text of each file of the folder, by name. The one to open is `DATA_FILE`."""
    triples = Triples(quads(facts))
    header = ox.NamedNode(f"{OWL}Ontology")
    own = next(iter(triples.subjects(_TYPE, header)), None)
    name = own.value if isinstance(own, ox.NamedNode) else f"{facts.base}procedures"
    heading = f"<{name}> a owl:Ontology ;\n    owl:imports {ONTOLOGY} .\n"
    sections = [Section(name, "Header", "", heading), *facts.sections]
    if declarations := "".join(_declarations(triples)):
        sections.append(Section(name, "Terms of other vocabularies", "", declarations))
    return {
        DATA_FILE: TurtleGraph(facts.base, sections).turtle(),
        ONTOLOGY_FILE: ontology_turtle(),
        "catalog-v001.xml": _catalog(),
    }


def _declarations(triples: Triples) -> Iterator[str]:
    """Declares each term that neither the data nor the ontology does, as it is used."""
    has_literals: defaultdict[str, set[bool]] = defaultdict(set)
    classes: set[object] = set()
    datatypes: set[ox.NamedNode] = set()
    for subject, about in triples.about.items():
        for predicate, objects in about.items():
            if predicate == _TYPE:
                classes.update(objects)
            elif predicate in _BETWEEN_CLASSES:
                classes.update((subject, *objects))
            elif not predicate.startswith(_BUILT_IN):
                has_literals[predicate].update(isinstance(node, ox.Literal) for node in objects)
                datatypes.update(n.datatype for n in objects if isinstance(n, ox.Literal))

    def kinds(term: ox.NamedNode) -> set[object]:
        return {*triples.objects(term, _TYPE), *ontology().objects(term, _TYPE)}

    for predicate, found in sorted(has_literals.items()):
        if kinds(ox.NamedNode(predicate)).isdisjoint(_KINDS_OF_PROPERTY):
            # In OWL 2 DL only an annotation can have both literals and things as its values.
            kind = "Annotation" if len(found) > 1 else "Datatype" if True in found else "Object"
            yield f"<{predicate}> a owl:{kind}Property .\n"
    for terms, prefix, name in ((classes, "owl", "Class"), (datatypes, "rdfs", "Datatype")):
        for term in sorted((t for t in terms if isinstance(t, ox.NamedNode)), key=str):
            declared = ox.NamedNode(PREFIXES[prefix] + name) in kinds(term)
            if not declared and not term.value.startswith(_BUILT_IN):
                yield f"{term} a {prefix}:{name} .\n"


def _catalog() -> str:
    names = (ONTOLOGY.value, ontology().text(ONTOLOGY, f"{OWL}versionIRI"))
    entries = "".join(f'    <uri name="{name}" uri="{ONTOLOGY_FILE}"/>\n' for name in names)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<catalog prefer="public" xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">\n'
        f"{entries}</catalog>\n"
    )
