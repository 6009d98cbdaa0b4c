"""The relations between pairs of tasks. They grow with the square, so are written on request."""

import re
from collections.abc import Iterator

from ppl_rdf.graph.pages import Page, Section
from ppl_rdf.graph.stated import ProcedurePage
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.identity import parts_prefix, source_iri

PAIR_PROPERTIES = (
    "mayPrecede",
    "alwaysPrecedes",
    "requires",
    "excludes",
    "concurrent",
    "pairsExact",
)

_MENTION = re.compile(rf"[:#]({'|'.join(PAIR_PROPERTIES)})\b")


def mentions_pairs(text: str) -> bool:
    """Whether a query or some shapes may need the pair relations."""
    return bool(_MENTION.search(text))


def pair_sections(catalog: Catalog) -> Iterator[Section]:
    from ppl_rdf.behaviour.relations import Relation
    from ppl_rdf.behaviour.tables import relations

    for found in relations(catalog):
        procedure, base = found.procedure, catalog.base_of(found.procedure.source)
        page = Page(catalog.base, base, parts_prefix(catalog.iri(procedure)), {})
        on = ProcedurePage(page, procedure, catalog)
        for task in found.tasks:
            for relation in Relation:
                others = (on.nodes[other.id] for other in found.related(task, relation))
                page.link(on.nodes[task.id], f"ppl:{relation}", *others)
        page.link(on.node, "ppl:pairsExact", str(found.exact).lower())
        yield page.section(source_iri(base, procedure.source), f"Pairs in {procedure.name}")
