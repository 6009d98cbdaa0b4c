"""A whole library as an RDF graph."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ppl_rdf._util.frozen import value
from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.behaviour.summary import Summary
from ppl_rdf.graph.vocabulary import PREFIXES
from ppl_rdf.graph.writer.declarations import hierarchies, state_shared, state_source
from ppl_rdf.graph.writer.derived import derive_procedure
from ppl_rdf.graph.writer.stated import ProcedureWriter, state_procedure
from ppl_rdf.graph.writer.turtle import (
    Mention,
    Section,
    TurtleWriter,
    digest,
    prefix_lines,
    relative_base,
)
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.io import Progress, no_progress
from ppl_rdf.model.iris import PENDING_BASE, parts_prefix, source_iri
from ppl_rdf.model.sources import Source
from ppl_rdf.model.steps import ProcedureRef


@value()
class TurtleGraph:
    """An RDF graph, held as Turtle text.

    It is in sections: each source's, then its procedures', and last the shared types'.
    """

    base: str
    sections: Sequence[Section]

    def turtle(self) -> str:
        return "".join(self.chunks())

    def chunks(self, *, graphs: bool = False, header: bool = True) -> Iterator[str]:
        """The text in pieces, as Turtle or with `graphs` as TriG."""
        if header and relative_base(self.base):
            yield f"@base <{self.base}> .\n"
        if header:
            yield prefix_lines(PREFIXES)
        for graph, title, prefix, text in self.sections:
            yield f"\n# {title if title.isprintable() else ascii(title)}\n"
            yield f"@prefix : <{prefix}> .\n\n" if prefix else "\n"
            yield f"<{graph}> {{\n\n{text}}}\n" if graphs else text

    def batches(self, size: int) -> Iterator["TurtleGraph"]:
        """Parts of about `size` characters that keep each source whole."""
        batch: list[Section] = []
        length = 0
        for section in self.sections:
            if length > size and section.graph != batch[-1].graph:
                yield TurtleGraph(self.base, batch)
                batch, length = [], 0
            batch.append(section)
            length += len(section.text)
        yield TurtleGraph(self.base, batch)

    def plus(self, sections: Iterable[Section]) -> "TurtleGraph":
        return TurtleGraph(self.base, [*self.sections, *sections])


def export(
    catalog: Catalog,
    progress: Progress = no_progress,
    summaries: Mapping[ProcedureRef, Summary] | None = None,
) -> TurtleGraph:
    """The graph of a catalog: the stated and derived layers of every source."""
    mentions: dict[Mention, str] = {}
    sections: list[Section] = []
    summaries = summaries or Analysis(catalog).summaries()
    for done, source in enumerate(catalog.sources):
        progress("describing", done, len(catalog.sources))
        sections += source_sections(source, catalog, summaries, mentions)
    return TurtleGraph(catalog.base, [*sections, shared_names(catalog, mentions)])


def shared_names(catalog: Catalog, mentions: dict[Mention, str]) -> Section:
    """The section on the names that sources mention. Of those it needs only the declarations."""
    out = TurtleWriter(catalog.base, catalog.base, "", mentions)
    state_shared(out, mentions)
    for triple in hierarchies(mentions, catalog.sources, catalog):
        out.link(*triple)
    return shared_section(catalog.base, out.text())


def shared_section(base: str, text: str) -> Section:
    """The section of the shared types, with this Turtle."""
    return Section(shared_graph(base), "Shared types, roles and agents", "", text)


def shared_graph(base: str) -> str:
    """The name of the graph that describes shared types."""
    return f"{base}types"


def source_sections(
    source: Source,
    catalog: Catalog,
    summaries: Mapping[ProcedureRef, Summary],
    mentions: dict[Mention, str],
    places: range = range(sys.maxsize),
) -> Iterator[Section]:
    """The sections about one source. The shared names that they use are added to `mentions`.

    `places` picks procedures. What the source itself says goes with the first and the last.
    """
    base = catalog.base_of(source.path)
    graph = source_iri(base, source.path)
    if source.language and not places.start:
        out = TurtleWriter(catalog.base, base, parts_prefix(graph), mentions)
        state_source(out, source, catalog)
        yield out.section(graph, source.path)
    for index, procedure in enumerate(source.procedures[places.start : places.stop], places.start):
        out = TurtleWriter(catalog.base, base, parts_prefix(catalog.iri(procedure)), mentions)
        proc = ProcedureWriter(out, procedure, catalog)
        state_procedure(proc, index)
        derive_procedure(proc, summaries[procedure.ref])
        out.state(proc.node, digest=digest(out.derived))
        yield out.section(graph, f"Procedure {procedure.name}")
    if source.triples and places.stop >= len(source.procedures):
        text = source.triples
        if PENDING_BASE in text:  # as a subject or an object, and not inside a literal
            pending = f'(?m)(?<=^<){PENDING_BASE}|(?<= <){PENDING_BASE}(?=[^"\\s]*> [.]$)'
            text = re.sub(pending, lambda _: base, text)
        yield Section(graph, f"Further triples of {source.path}", "", text)
