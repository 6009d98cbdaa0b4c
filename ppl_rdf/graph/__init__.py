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
