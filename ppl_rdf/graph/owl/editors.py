"""A folder that opens in an ontology editor, such as Protégé, with no network.

An editor takes a property that nothing declares for an annotation, and does not say when an
import fails. So the data imports the ontologies, a catalogue says where they are, and every other
term is declared. Together the files hold what `ppl reason` tells HermiT.
"""

from collections.abc import Iterable, Sequence

import pyoxigraph as ox

from ppl_rdf.graph.ontology import ONTOLOGY, ontology, ontology_turtle, parse_fresh_bnodes
from ppl_rdf.graph.owl.declarations import declarations
from ppl_rdf.graph.owl.imports import HEADER, VERSION
from ppl_rdf.graph.owl.worlds import bridges, merged
from ppl_rdf.graph.reader.foreign import all_statements, n_triples
from ppl_rdf.graph.sparql.dataset import Dataset
from ppl_rdf.graph.syntaxes import lines, quads
from ppl_rdf.graph.triples import Triples
from ppl_rdf.graph.vocabulary import OWL, RDF
from ppl_rdf.graph.writer.export import TurtleGraph
from ppl_rdf.graph.writer.turtle import Section

DATA_FILE, ONTOLOGY_FILE, AXIOMS_FILE = "procedures.ttl", "ppl.ttl", "axioms.ttl"

# Below our own IRI, so that reading the data back drops this import as it drops that of ours.
_AXIOMS = ox.NamedNode(f"{ONTOLOGY.value}/local-axioms")


def editor_files(dataset: Dataset, ontologies: Sequence[str] = ()) -> dict[str, str]:
    """The text of each file of the folder, by name. The one to open is `DATA_FILE`."""
    facts = dataset.facts
    data, theirs = list(quads(facts)), merged(*map(parse_fresh_bnodes, ontologies))
    triples = Triples(data)
    own = next(iter(triples.subjects(f"{RDF}type", HEADER)), None)
    name = own.value if isinstance(own, ox.NamedNode) else f"{facts.base}procedures"
    heading = f"<{name}> a owl:Ontology ;\n    owl:imports {ONTOLOGY}, {_AXIOMS} .\n"
    sections = [Section(name, "Header", "", heading), *facts.sections]
    if declared := list(declarations(triples, Triples(theirs))):
        sections.append(Section(name, "Terms of other vocabularies", "", lines(declared)))
    # An editor parses an import by itself, so that needs the data's declarations too.
    terms = filter(_is_declaration, merged(data, declared))
    return {
        DATA_FILE: TurtleGraph(facts.base, sections).turtle(),
        ONTOLOGY_FILE: ontology_turtle(),
        AXIOMS_FILE: _axioms([*terms, *theirs, *bridges(dataset)]),
        "catalog-v001.xml": _catalog(),
    }


def _is_declaration(triple: ox.Triple) -> bool:
    is_typed = triple.predicate.value == f"{RDF}type" and str(triple.object).startswith(f"<{OWL}")
    return is_typed and isinstance(triple.subject, ox.NamedNode)


def _axioms(triples: Iterable[ox.Triple]) -> str:
    heading = f"{_AXIOMS} a {HEADER} ; <{OWL}imports> {ONTOLOGY} .\n"
    return heading + n_triples(all_statements(Triples(triples)), AXIOMS_FILE)


def _catalog() -> str:
    files = dict.fromkeys((ONTOLOGY.value, ontology().text(ONTOLOGY, VERSION)), ONTOLOGY_FILE)
    files[_AXIOMS.value] = AXIOMS_FILE
    entries = "".join(f'    <uri name="{name}" uri="{file}"/>\n' for name, file in files.items())
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<catalog prefer="public" xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">\n'
        f"{entries}</catalog>\n"
    )
