"""The model as an RDF graph and back, and what can be done with that graph.

| To | Start at |
|---|---|
| Change what is exported | `writer`; `vocabulary` and `ontology` have the terms |
| Read an export or a hand-written graph | `reader` |
| Write another RDF syntax | `syntaxes` |
| Query, validate or reason | `sparql`, `shacl`, `owl` |
| Tie names to a user's classes | `mapping`, on the hierarchy in `taxonomy` |
| Add the terms of another ontology | `alignments` |
| Use another store | `remote` |
"""

from typing import TYPE_CHECKING

from ppl_rdf._util.exports import lazy_exports

if TYPE_CHECKING:
    from ppl_rdf.graph.owl.profile import rl_ontology
    from ppl_rdf.graph.remote import Endpoint, push
else:
    __getattr__, __dir__ = lazy_exports(__name__)

__all__ = ["Endpoint", "push", "rl_ontology"]
