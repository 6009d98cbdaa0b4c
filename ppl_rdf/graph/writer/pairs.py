"""What grows with the square of the tasks, and so is written on request.

That is the relations between pairs of tasks, and the links of a long row of optional ones.
"""

from collections.abc import Collection, Iterable, Iterator

from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.flow.links import links
from ppl_rdf.graph.writer.derived import DEFERRED_NODES, are_too_many, derive_link
from ppl_rdf.graph.writer.stated import ProcedureWriter, state_procedure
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
LINKS = "linksDeferred"  # as a name beside those, the links that the derived layer leaves out


def pairs_of(
    analysis: Analysis, iris: Collection[str], names: Collection[str]
) -> Iterator[Section]:
    """The sections of the procedures with some IRIs, with only the properties of some names."""
    catalog = analysis.catalog
    chosen = (each for each in catalog.procedures.values() if catalog.iri(each) in iris)
    return pair_sections(analysis, chosen, names)


def pair_sections(
    analysis: Analysis,
    procedures: Iterable[Procedure],
    names: Collection[str] = (*PAIR_PROPERTIES, LINKS),
) -> Iterator[Section]:
    """A section for each procedure, with the relations between its tasks."""
    from ppl_rdf.behaviour.relations import Relation

    catalog = analysis.catalog
    for procedure in procedures:
        found, base = analysis.of(procedure).relations, catalog.base_of(procedure.source)
        out = TurtleWriter(catalog.base, base, parts_prefix(catalog.iri(procedure)), {})
        proc = ProcedureWriter(out, procedure, catalog)
        if LINKS in names:
            _write_deferred_links(proc)
        for task in procedure.chart.tasks:
            for relation in (each for each in Relation if str(each) in names):
                others = (proc.nodes[other.id] for other in found.related(task, relation))
                out.link(proc.nodes[task.id], f"ppl:{relation}", *others)
        if "pairsExact" in names:
            out.link(proc.node, "ppl:pairsExact", str(found.exact).lower())
        yield out.section(source_iri(base, procedure.source), f"Pairs in {procedure.name}")


def _write_deferred_links(proc: ProcedureWriter) -> None:
    if are_too_many(found := list(links(proc.procedure.chart))):
        state_procedure(proc, 0)  # only so that the links can refer to the stated conditions
        proc.out.about.clear()
        for link in found:
            derive_link(proc, link, f":{DEFERRED_NODES}")
