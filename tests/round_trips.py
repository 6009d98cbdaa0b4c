"""Sending a library through a format and back."""

import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import ppl_rdf

FORMATS = ("turtle", "nt", "rdfxml", "jsonld", "trig", "nquads", "kif")

PREFIXES = """
@prefix : <http://example.com/hand#> .
@prefix ppl: <https://w3id.org/ppl-rdf/ontology#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


def read(text, language="turtle", path="graph"):
    with TemporaryDirectory() as folder:
        (file := Path(folder, path)).write_bytes(text if isinstance(text, bytes) else text.encode())
        return ppl_rdf.load(file, language=language)


def through(library, language):
    return read(library.serialize(language), language)


def sources(library):
    """The model, less the base that reading a graph fixes."""
    return [replace(source, base="") for source in library.catalog.sources]


def assert_survives(library, language):
    back = through(library, language)
    # Decisions are linked again, so one that the sources lack is missed again.
    missed = [each.message for each in library.diagnostics if "for the decision" in each.message]
    assert [each.message for each in back.diagnostics] == missed
    assert sources(back) == sources(library)
    assert back.serialize() == library.serialize()


def stated_layer(library):
    """The sources as text with all their wording, apart from positions."""
    bare = [replace(source, file="", diagnostics=()) for source in sources(library)]
    return [re.sub(r",? ?position=Position\([^)]*\)", "", repr(source)) for source in bare]
