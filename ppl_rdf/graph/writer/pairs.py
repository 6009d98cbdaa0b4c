"""The relations between pairs of tasks. They grow with the square, so are written on request."""

from collections.abc import Collection, Iterable, Iterator

from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.graph.writer.stated import ProcedureWriter
from ppl_rdf.graph.writer.turtle import Section, TurtleWriter
from ppl_rdf.model.iris import parts_prefix, source_iri
from ppl_rdf.model.sources import Procedure

PAIR_PROPERTIES = (
    "mayPrecede",
    "alwaysPrecedes",
    "requires",
    "excludes",
    "concurrent",
    "pairsExact",
)


def pairs_of(
    analysis: Analysis, iris: Collection[str], names: Collection[str]
) -> Iterator[Section]:
    """The sections of the procedures with some IRIs, with only the properties of some names."""
    catalog = analysis.catalog
    chosen = (each for each in catalog.procedures.values() if catalog.iri(each) in iris)
    return pair_sections(analysis, chosen, names)


def pair_sections(
    analysis: Analysis, procedures: Iterable[Procedure], names: Collection[str] = PAIR_PROPERTIES
) -> Iterator[Section]:
    """A section for each procedure, with the relations between its tasks."""
    from ppl_rdf.behaviour.relations import Relation

    catalog = analysis.catalog
    for procedure in procedures:
        found, base = analysis.of(procedure).relations, catalog.base_of(procedure.source)
        out = TurtleWriter(catalog.base, base, parts_prefix(catalog.iri(procedure)), {})
        proc = ProcedureWriter(out, procedure, catalog)
        for task in found.tasks:
            for relation in (each for each in Relation if str(each) in names):
                others = (proc.nodes[other.id] for other in found.related(task, relation))
                out.link(proc.nodes[task.id], f"ppl:{relation}", *others)
        if "pairsExact" in names:
            out.link(proc.node, "ppl:pairsExact", str(found.exact).lower())
        yield out.section(source_iri(base, procedure.source), f"Pairs in {procedure.name}")
