"""What a reasoner inferred, as a graph that is then read beside the models."""

from collections.abc import Iterable, Mapping

from ppl_rdf.graph.mapping.join import label_triples
from ppl_rdf.graph.ontology import parse_fresh_bnodes
from ppl_rdf.graph.taxonomy import Taxonomy
from ppl_rdf.graph.vocabulary import OWL, RDF, RDFS
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.iris import INFERRED
from ppl_rdf.model.sources import Source

Classes = Mapping[str, Iterable[str]]


def inferred_triples(base: str, types: Classes, superclasses: Classes, users: Taxonomy) -> str:
    """N-Triples for the classes of steps and those above event types, with their names."""
    found, classes = set[str](), set[str]()
    for predicate, members in ((f"{RDF}type", types), (f"{RDFS}subClassOf", superclasses)):
        for iri, above in members.items():
            found |= {f"<{iri}> <{predicate}> <{each}> .\n" for each in above}
            classes.update(above)
    for each in classes:
        found |= {f"<{each}> <{RDF}type> <{OWL}Class> .\n", *label_triples(each, users)}
    heading = f'<{base}{INFERRED}> <{RDFS}comment> "The classes that ppl reason inferred." .\n'
    return heading + "".join(sorted(found))


def is_inferred(source: Source) -> bool:
    """Whether a source holds only what `inferred_triples` wrote."""
    return not source.language and f"{INFERRED}> " in source.triples


def require_same_steps(catalog: Catalog) -> None:
    """Refuses inferences about other IRIs than the models have, which would just match nothing."""
    procedures = catalog.procedures.values()
    iris = {catalog.iri(each, step) for each in procedures for step in (None, *each.chart.steps)}
    for source in filter(is_inferred, catalog.sources) if iris else ():
        steps = {
            str(quad.subject)[1:-1]
            for quad in parse_fresh_bnodes(source.triples)
            if quad.predicate.value == f"{RDF}type" and not str(quad.object).startswith(f"<{OWL}")
        }
        if steps and steps.isdisjoint(iris):
            message = (
                f"these models have none of the steps classified here, such as <{min(steps)}>; "
                "read them with the root and base that they had for ppl reason"
            )
            raise InputError.at(message, file=source.file)
