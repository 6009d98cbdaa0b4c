"""The SHACL shapes, shipped as `ppl_rdf.shapes`."""
