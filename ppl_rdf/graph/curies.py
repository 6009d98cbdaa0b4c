"""Short names for IRIs, as people are shown them."""

import re
from urllib.parse import unquote

from ppl_rdf.graph.vocabulary import PREFIXES

_PREFIX_OF = {namespace: prefix for prefix, namespace in PREFIXES.items()}


def local_name(iri: str) -> str:
    """The last part of an IRI, without its percent-encoding."""
    return unquote(re.split("[#/:]", iri.rstrip("#/"))[-1])


def compact(iri: str) -> str:
    """`ppl:Task` and the like for a term of a predefined namespace; any other IRI as it is."""
    namespace, mark, name = iri.partition("#")
    prefix = _PREFIX_OF.get(namespace + mark)
    return f"{prefix}:{name}" if prefix else iri
