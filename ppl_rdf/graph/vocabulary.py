"""The namespaces that we write, and the files that define ours."""

import os.path
from importlib import import_module

FORMAT_VERSION = 1
MARKED_LANGUAGE = "bpmn"
"""Its exports from before `ppl:marksControlFlow` lack some of what bears on verdicts."""

PPL = "https://w3id.org/ppl-rdf/ontology#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SH = "http://www.w3.org/ns/shacl#"
DCTERMS = "http://purl.org/dc/terms/"
PKO = "https://w3id.org/pko#"
PPLAN = "http://purl.org/net/p-plan#"
SCHEMA = "https://schema.org/"

PREFIXES = {"ppl": PPL, "rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}


def resource_text(folder: str, name: str) -> str:
    """The text of a file in a folder of the package, such as `shapes` or `graph.owl`."""
    # Not importlib.resources: importing it would be a tenth of a small conversion.
    package = import_module(f"ppl_rdf.{folder}")
    with open(os.path.join(package.__path__[0], name), encoding="utf-8") as file:
        return file.read()
