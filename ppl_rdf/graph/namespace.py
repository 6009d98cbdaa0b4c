"""The terms of our ontology for rdflib."""

from rdflib.namespace import DefinedNamespace, Namespace

from ppl_rdf.graph import vocabulary
from ppl_rdf.graph.ontology import term_names


class PPL(DefinedNamespace):
    """Our terms as `URIRef`s: `PPL.Task`, `PPL["from"]`. Any other is an `AttributeError`."""

    _NS = Namespace(vocabulary.PPL)
    _fail = True
    __annotations__ = dict.fromkeys(term_names(), "URIRef")
