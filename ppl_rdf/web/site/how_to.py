"""A procedure as the schema.org HowTo that its page embeds, for search engines and assistants."""

from collections.abc import Sequence

from ppl_rdf.graph.vocabulary import SCHEMA
from ppl_rdf.model.steps import Task
from ppl_rdf.text.html_text import prose
from ppl_rdf.web.site.procedure_page import Item, ProcedurePage
from ppl_rdf.web.site.renderer import script_json


def how_to(page: ProcedurePage) -> str:
    """The page's outline as JSON-LD. schema.org has no choice or fork, so those are in words."""
    procedure = page.procedure
    described = {
        "@context": {"@vocab": SCHEMA},
        "@type": "HowTo",
        "name": procedure.name,
        "description": prose(procedure.comment),
        "about": {"@id": page.catalog.iri(procedure)},
        "step": _elements(page.outline()),
    }
    filled = {key: value for key, value in described.items() if value}
    return script_json(filled)


def _elements(items: Sequence[Item]) -> list[dict[str, object]]:
    return [{**_element(item), "position": place} for place, item in enumerate(items, 1)]


def _element(item: Item) -> dict[str, object]:
    name = item.line.text.removesuffix(":")
    if item.items:
        return {"@type": "HowToSection", "name": name, "itemListElement": _elements(item.items)}
    comment = prose(item.step.comment) if isinstance(item.step, Task) else ""
    return {"@type": "HowToStep", "name": name, "text": comment or name}
