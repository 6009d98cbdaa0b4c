"""Writing OWL-S 1.1. The queries in `queries/` make every triple; this only runs them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice

import pyoxigraph as ox

from ppl_rdf.flow.structure import recover
from ppl_rdf.graph.sparql.dataset import Dataset
from ppl_rdf.graph.syntaxes import rdf_xml
from ppl_rdf.graph.vocabulary import PPL, RDF, resource_text
from ppl_rdf.graph.writer.export import export
from ppl_rdf.languages.owls.terms import PREFIXES, SUFFIX, checksum_line
from ppl_rdf.model.blocks import Unstructured
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import Diagnostic, warning
from ppl_rdf.model.io import Output
from ppl_rdf.model.iris import parts_prefix
from ppl_rdf.model.steps import ProcedureRef

_STAND_IN = re.compile(rf'> <{re.escape(PPL)}standIn> "(\S+)"'.encode())
_TYPE = f"> <{RDF}type> <".encode()
_FIRST = b"> \t <"  # N-Triples has no bare tab
_BATCH = 4096
_PART_NAME = re.compile(r"(?<=[#/])(block|var):.*")


@cache
def queries() -> Mapping[str, str]:
    """The text of each CONSTRUCT query, by its file's name. They can be run in any order."""
    names = sorted(os.listdir(os.path.join(os.path.dirname(__file__), "queries")))
    return {name: resource_text("languages.owls", f"queries/{name}") for name in names}


def write(catalog: Catalog) -> Output:
    """One RDF/XML file with a service for each procedure."""
    # Sorting gives the same bytes each time, and puts each subject's type first.
    text = b"\n".join(dict.fromkeys(sorted(_lines(catalog)))).replace(_FIRST, _TYPE)
    reports = (*_stand_ins(catalog, _marks(text)), *_left_out(catalog))
    document = rdf_xml(ox.parse(text, ox.RdfFormat.N_TRIPLES, lenient=True), PREFIXES)
    return Output({"services.owls": document + checksum_line(document.encode())}, reports)


def _lines(catalog: Catalog) -> Iterator[bytes]:
    """What all the queries make, as lines of N-Triples with `_FIRST` in place of `_TYPE`."""
    for triples in constructed(catalog, queries().values()):
        while some := ox.serialize(islice(triples, _BATCH), format=ox.RdfFormat.N_TRIPLES):
            yield from some.replace(_TYPE, _FIRST).split(b"\n")


def _marks(text: bytes) -> Iterator[tuple[str, str]]:
    """What each stand-in in some N-Triples was written from, and its kind."""
    for mark in _STAND_IN.finditer(text):
        subject = text[text.rfind(b"\n", 0, mark.start()) + 2 : mark.start()].decode()
        if SUFFIX in subject and " " not in subject:
            yield subject.rpartition(SUFFIX)[0], mark[1].decode()


def constructed(catalog: Catalog, texts: Iterable[str]) -> Iterator[ox.QueryTriples]:
    """The triples that each query makes from a catalog's graph."""
    results = map(Dataset(export(catalog)).store.query, texts)
    return (each for each in results if isinstance(each, ox.QueryTriples))


def _stand_ins(catalog: Catalog, marks: Iterable[tuple[str, str]]) -> Iterator[Diagnostic]:
    """A warning for each procedure that has stand-ins, given what each was written from."""
    owners: dict[str, ProcedureRef] = {}
    for ref, procedure in catalog.procedures.items():
        iri = catalog.iri(procedure)
        steps = (catalog.iri(procedure, step) for step in procedure.chart.steps)
        parameters = (parameter.iri for parameter in procedure.parameters)
        owners |= dict.fromkeys((iri, parts_prefix(iri), *steps, *parameters), ref)
    kinds: defaultdict[ProcedureRef, set[str]] = defaultdict(set)
    for origin, kind in marks:
        if owner := owners.get(origin) or owners.get(_PART_NAME.sub("", origin)):
            kinds[owner].add(kind)
    for ref, procedure in catalog.procedures.items():
        why = recover(procedure.chart) if "unstructured" in kinds[ref] else None
        if isinstance(why, Unstructured):
            message = f"{procedure.name} is written as a SimpleProcess, since {why}"
        elif kinds[ref]:
            listing = ", ".join(sorted(kinds[ref]))
            message = f"{procedure.name} has stand-ins for what OWL-S lacks: {listing}"
        else:
            continue
        yield warning(message, procedure.position, catalog.file(procedure))


def _left_out(catalog: Catalog) -> Iterator[Diagnostic]:
    for source in catalog.sources:
        file = source.place
        if source.messages:
            yield warning("OWL-S has no message flows, so they are only in PPL's terms", file=file)
        if source.triples:
            yield warning("triples in other vocabularies are not written to OWL-S", file=file)
