"""The rows of a map that name nothing, as facts, so that an export knows of them too."""

from collections.abc import Iterable, Iterator

import pyoxigraph as ox

from ppl_rdf.graph.taxonomy import Taxonomy
from ppl_rdf.graph.vocabulary import PPL

_UNMATCHED = f"{PPL}unmatchedSubject"


def unmatched_triples(rows: Iterable[tuple[str, str]], taxonomy: Taxonomy) -> Iterator[str]:
    """N-Triples for each subject and its object, and for all that the object is a kind of."""
    for subject, target in rows:
        for iri in (target, *taxonomy.ancestors(target)):
            yield f"<{iri}> <{_UNMATCHED}> {ox.Literal(subject)} .\n"


def unmatched(mapped: Taxonomy, iri: str) -> list[str]:
    """The subjects that a map makes kinds of a class, and that are not in the models."""
    try:
        nodes = mapped.triples.objects(ox.NamedNode(iri), _UNMATCHED)
    except ValueError:  # it is no IRI, so no row has it
        return []
    return [node.value for node in nodes if isinstance(node, ox.Literal)]
