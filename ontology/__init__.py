"""The ontology, shipped as `ppl_rdf.ontology`."""
