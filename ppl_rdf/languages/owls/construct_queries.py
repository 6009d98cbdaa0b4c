"""The SPARQL queries in `queries/`, which map our graph to OWL-S."""

import os
from collections.abc import Mapping
from functools import cache

from ppl_rdf.graph.vocabulary import resource_text


@cache
def queries() -> Mapping[str, str]:
    """The text of each CONSTRUCT query, by its file's name. They can be run in any order."""
    names = sorted(os.listdir(os.path.join(os.path.dirname(__file__), "queries")))
    return {name: resource_text("languages.owls", f"queries/{name}") for name in names}
