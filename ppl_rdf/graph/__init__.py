"""The model as RDF and back: facts, syntaxes, SHACL and SPARQL."""
