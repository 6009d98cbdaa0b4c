"""Procedures in PKO, P-Plan and schema.org, which a graph may hold beside those in our terms.

`plans` and `how_tos` fill an `Outline`; `order` and `procedures` make charts of it.
"""

from collections.abc import Sequence
from dataclasses import replace

import pyoxigraph as ox

from ppl_rdf.graph.reader.descriptions import shown
from ppl_rdf.graph.reader.foreign import all_statements
from ppl_rdf.graph.reader.sources import HANDWRITTEN
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import PPL, RDF
from ppl_rdf.languages.rdf_parser import read_triples
from ppl_rdf.languages.vocabularies.how_tos import add_how_tos
from ppl_rdf.languages.vocabularies.outlines import Outline
from ppl_rdf.languages.vocabularies.plans import add_plans
from ppl_rdf.languages.vocabularies.procedures import ProcedureReader
from ppl_rdf.languages.vocabularies.wording import Wordings
from ppl_rdf.model.diagnostics import warning
from ppl_rdf.model.io import Input
from ppl_rdf.model.sources import Source

MARKS = (b"w3id.org/pko", b"p-plan", b"schema.org", b"\\/", b"\0")  # JSON and UTF-16 hide them
_DERIVED_FROM = "http://www.w3.org/ns/prov#wasDerivedFrom"
_OURS = {ox.NamedNode(PPL + name) for name in ("Procedure", "Source")}


def read_procedures(triples: Triples, file: Input) -> Sequence[Source]:
    """The sources of a graph. What is stated in our terms too is read only in those."""
    outline = Outline()
    if any(mark in file.data for mark in MARKS):
        add_plans(triples, outline)
        add_how_tos(triples, outline)
    outline.kinds = {node: k for node, k in outline.kinds.items() if not _is_ours(triples, node)}
    if not outline.kinds:
        return read_triples(triples, file)
    is_mixed = any(_is_ours(triples, node) for node in triples.about)
    path = f"{file.path}-others" if is_mixed else file.path
    reader = ProcedureReader(outline, Wordings(triples, outline, file.lang), path)
    procedures = tuple(map(reader.procedure, outline.kinds))
    if reader.unordered and not file.data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[")):
        outline.warnings.append(
            f"the steps of {shown(reader.unordered[0])} have no position; they are taken in the "
            "order of this file, which RDF tools do not keep"
        )
    notes = tuple(map(warning, dict.fromkeys(outline.warnings)))
    first, *others = read_triples(_passed_on(triples, reader), file)
    if is_mixed or first.language:
        own = Source(path=path, language=HANDWRITTEN, procedures=procedures, diagnostics=notes)
        return [first, *others, own]
    notes += first.diagnostics
    return [replace(first, language=HANDWRITTEN, procedures=procedures, diagnostics=notes)]


def _is_ours(triples: Triples, node: Node) -> bool:
    about = triples.about.get(node, {})
    is_typed = not _OURS.isdisjoint(about.get(f"{RDF}type", ()))
    return is_typed or any(PPL + name in about for name in ("possibleTask", "inProcedure"))


def _passed_on(triples: Triples, reader: ProcedureReader) -> Triples:
    """All that the graph says, less the labels that the model holds, and with no blank step."""
    words = reader.words
    iris: dict[Node, Node] = {
        node: all_[0] for node, all_ in reader.written.items() if isinstance(node, ox.BlankNode)
    }
    copies = [
        (copy, _DERIVED_FROM, original)
        for node, written in reader.written.items()
        for copy in written
        if copy != (original := iris.get(node, node))
    ]
    held = {each for each in words.taken if iris.get(each[0], each[0]) in reader.written[each[0]]}
    kept = (each for each in all_statements(triples) if each not in held)
    renamed = ((iris.get(s, s), p, iris.get(o, o)) for s, p, o in kept)
    return Triples(()).plus([*renamed, *words.others, *copies])
