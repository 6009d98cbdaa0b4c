"""A library as files. `ppl publish` writes them all, and `ppl serve` makes each on request."""

from __future__ import annotations

import os.path
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from importlib.resources import files
from importlib.util import find_spec
from typing import TYPE_CHECKING

import pyoxigraph as ox

from ppl_rdf.behaviour.soundness.report import CheckResult
from ppl_rdf.drawing import Marks, call_graph_svg, procedure_svg, source_svg, stylesheet
from ppl_rdf.gate import GateFinding
from ppl_rdf.graph.ontology import ONTOLOGY as ONTOLOGY_IRI
from ppl_rdf.graph.owl.profile import rl_ontology
from ppl_rdf.graph.sparql.named import named_queries
from ppl_rdf.graph.syntaxes import lines, quads
from ppl_rdf.graph.vocabulary import OWL, PPL, RDF, resource_text
from ppl_rdf.graph.writer.export import TurtleGraph
from ppl_rdf.graph.writer.turtle import Section
from ppl_rdf.languages.files import File
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.decisions import Decision
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.iris import source_iri
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import ProcedureRef, written
from ppl_rdf.text.html_text import prose
from ppl_rdf.web import Presentation
from ppl_rdf.web.site.contents import (
    ASSETS,
    CLASSIFICATION,
    HTML,
    ONTOLOGY,
    PEOPLE,
    Contents,
    Listing,
    Page,
    SharedName,
    Special,
)
from ppl_rdf.web.site.documents import RDF_FILES, Document, ontology_document
from ppl_rdf.web.site.downloads import Downloads
from ppl_rdf.web.site.glossary import ONTOLOGIES, glossary
from ppl_rdf.web.site.health import Health
from ppl_rdf.web.site.how_to import how_to
from ppl_rdf.web.site.people import matrix, unassigned
from ppl_rdf.web.site.procedure_page import ProcedurePage
from ppl_rdf.web.site.references import References
from ppl_rdf.web.site.renderer import render, script_json
from ppl_rdf.web.site.search_index import entries

if TYPE_CHECKING:
    from ppl_rdf.library import Library

EDITOR = "query"
_CALLS = "calls"
_HEALTH = "health"
_HEADING = {
    f"{RDF}type",
    *(PPL + p for p in ("path", "language", "package", "formatVersion", "marksControlFlow")),
}
_STAND_FOR = (f"{PPL}eventTypeFor", f"{PPL}objectTypeFor")
_WEB_ADDRESS = re.compile(r'https?://[^\s<>"{}|\\^`]+')
_LARGEST_CALL_GRAPH = 400  # calls; with more, a picture tells nothing

Files = dict[str, bytes]


class Site:
    """`served` adds what only a server can offer: the query editor and the endpoint."""

    def __init__(self, library: Library, presentation: Presentation, served: bool = False) -> None:
        if presentation.license and not _WEB_ADDRESS.fullmatch(presentation.license):
            raise InputError.at("give the licence as an IRI that begins with https://")
        self._downloads = Downloads(library.catalog, presentation.downloads)
        self.catalog, self.facts = library.catalog, library.facts
        self.presentation, self.served = presentation, served
        self.references = References(self.catalog)
        self.health = Health(library)
        self.results: Mapping[ProcedureRef, CheckResult] = self.health.results
        self._analysis = library.analysis
        self._linked = self._call_graph()
        specials = [(ONTOLOGY, "Ontology"), (f"{ONTOLOGY}/runs", "Ontology of runs")]
        specials.append((_HEALTH, "Health"))
        if self.references.classification.kinds:
            specials.append((CLASSIFICATION, "Classification"))
        if self._linked:
            specials.append((_CALLS, "Call graph"))
        if served:
            specials += [("ask", "Ask"), (EDITOR, "Query")]
        verdicts = {ref: result.verdict for ref, result in self.results.items()}
        self.contents = Contents(self.catalog, self.facts, specials, self.references, verdicts)
        self._source_headings = dict(self._headings())
        self._triples = sum(1 for _ in quads(self.facts))

    def loose_files(self, home: str) -> Mapping[str, Callable[[], bytes]]:
        """What makes each file that belongs to no page. `home` is the address of the site."""
        static = {each.name: each for each in files(__package__).joinpath("static").iterdir()}
        if not self.served:
            static = {name: file for name, file in static.items() if not name.startswith(EDITOR)}
        return {
            **{f"{ASSETS}/{name}": static[name].read_bytes for name in sorted(static)},
            f"{ASSETS}/chart.css": lambda: stylesheet().encode(),
            f"{ASSETS}/entries.js": self._search_entries,
            ".well-known/void": partial(self._dataset, home),
            "dump.ttl": lambda: self.facts.turtle().encode(),
            "dump.trig": lambda: "".join(self.facts.chunks(graphs=True)).encode(),
            f"{ASSETS}/ontology.svg": lambda: resource_text("ontology", "diagram.svg").encode(),
            f"{ASSETS}/ppl-rl.ttl": lambda: rl_ontology().encode(),
            "with-ontology.ttl": self._with_ontology,
        }

    def document(self, page: Page, home: str) -> Document:
        """The RDF of a page. Lists have none, but for the first, which describes the dataset."""
        if not page.folder:
            return Document(self._dataset(home).decode())
        if isinstance(page.topic, Special) and page.topic.template in ONTOLOGIES:
            return ontology_document(ONTOLOGIES[page.topic.template].file)
        sections = page.sections
        if isinstance(page.topic, Procedure):
            sections = [*sections, self._source_headings[page.topic.source]]
        return Document(TurtleGraph(self.facts.base, sections).turtle() if sections else "")

    def _headings(self) -> Iterator[tuple[str, Section]]:
        """For each source's path, the facts about it without which no procedure can be read."""
        for page in self.contents.sources:
            subject = ox.NamedNode(page.iri)
            facts = quads(TurtleGraph(self.facts.base, page.sections))
            own = (q for q in facts if q.subject == subject and q.predicate.value in _HEADING)
            yield page.title, Section(page.iri, page.title, "", lines(own))

    def files(self, page: Page, home: str) -> Files:
        """The files in a page's folder, by name."""
        document = self.document(page, home)
        made = document.files()
        top = "../" * page.folder.count("/")
        template, values = self._particulars(page, document, partial(self.link, top), made)
        made[HTML] = self.html(template, page, top, made, **values)
        return made

    def link(self, top: str, iri: str) -> str:
        """Where an IRI is described, from a page whose way to the top is `top`, or ""."""
        found = self.contents.href(iri)
        return found and top + found

    def html(self, template: str, page: Page, top: str, beside: Files, **values: object) -> bytes:
        """A template filled in as a page of this site, which offers the files `beside` it."""
        return render(
            f"{template}.html",
            site=self,
            page=page,
            top=top,
            href=partial(self.link, top),
            offered=beside,
            syntaxes=RDF_FILES,
            linked_data=beside.get("index.jsonld", b"").decode(),
            **values,
        )

    def _particulars(
        self, page: Page, document: Document, href: Callable[[str], str], made: Files
    ) -> tuple[str, dict[str, object]]:
        """The template of a page and its values. Adds the downloads that it offers to `made`."""
        match topic := page.topic:
            case Procedure():
                result, source = self.results[topic.ref], self.catalog.by_path[topic.source]
                portrait = ProcedurePage(self._analysis, self.references, result, href)
                downloads = list(self._downloads.of(topic))
                made |= {f"index{d.extension}": d.text.encode() for d in downloads if d.text}
                made["index.svg"] = procedure_svg(topic, source=source).encode()
                return "procedure", {
                    "portrait": portrait,
                    "downloads": downloads,
                    "how_to": how_to(portrait),
                }
            case Source():
                if self.offers(topic):  # as text, so that no browser runs what is in it
                    made["index.txt"] = File(topic.file, topic.path).read()
                return "source", {"svg": self._diagram(topic, href)}
            case Decision():
                return "decision", {}
            case SharedName():
                return "name", {"statements": document.statements, "stand_for": _STAND_FOR}
            case Listing() if topic.folder == f"{PEOPLE}/":
                return PEOPLE, {"matrix": partial(matrix, self.catalog)}
            case Listing():
                of_procedures = topic.folder.partition("/")[0] in ("", "verdict")
                return "index" if of_procedures else "list", {}
            case Special("health"):
                return _HEALTH, {"unassigned": unassigned(self.catalog)}
            case Special("classification"):
                return CLASSIFICATION, {"tree": self.references.classification.tree()}
            case Special(name) if name in ONTOLOGIES:
                shown = ONTOLOGIES[name]
                return ONTOLOGY, {"glossary": glossary(shown), "ontology": shown}
            case Special("calls") if self._linked:
                links = {r: href(self.catalog.iri(p)) for r, p in self._linked.procedures.items()}
                return _CALLS, {"svg": call_graph_svg(self._linked, links, styled=False)}
            case Special(name):
                return name, {"queries": named_queries()}

    def _diagram(self, source: Source, href: Callable[[str], str]) -> str | None:
        """All the pools of a source as its author drew them, each step leading to its own page."""
        steps = ((each, step) for each in source.procedures for step in each.chart.steps)
        links = {step.id: href(self.catalog.iri(each, step)) for each, step in steps}
        return source_svg(source, Marks(links=links), styled=False) if source.diagram else None

    def offers(self, source: Source) -> bool:
        """Whether the file itself is part of the site. An export that holds it is not that file."""
        is_at_hand = source.place == source.file and os.path.isfile(source.file)
        return self.presentation.sources and is_at_hand

    @cached_property
    def task_count(self) -> int:
        return sum(len(procedure.chart.tasks) for procedure in self.catalog.procedures.values())

    def _call_graph(self) -> Catalog | None:
        """The procedures that call or are called, if they can be drawn to any purpose."""
        catalog = self.catalog
        calls = [
            (use.procedure.ref, ref)
            for ref, procedure in catalog.procedures.items()
            for use in self.references.uses(catalog.iri(procedure))
        ]
        if not 0 < len(calls) <= _LARGEST_CALL_GRAPH or not find_spec("pygraphviz"):
            return None
        linked = {ref for call in calls for ref in call}
        sources = (
            replace(source, procedures=tuple(p for p in source.procedures if p.ref in linked))
            for source in catalog.sources
        )
        return Catalog(tuple(sources), catalog.base)

    def _dataset(self, home: str) -> bytes:
        return render(
            "dataset.ttl",
            base=self.facts.base,
            home=home,
            presentation=self.presentation,
            served=self.served,
            procedures=self.contents.procedures,
            triples=self._triples,
        )

    def _with_ontology(self) -> bytes:
        """One ontology that declares all its terms, which is what an OWL editor needs."""
        statements = ontology_document().statements
        axioms = lines(quad for quad in statements if quad.subject != ONTOLOGY_IRI)
        own = f"<{self.facts.base}with-ontology.ttl> a <{OWL}Ontology> ."
        return f"{self.facts.turtle()}\n{own}\n\n{axioms}".encode()

    def _search_entries(self) -> bytes:
        """A script, not JSON, so that search also works on a site opened from a disk."""
        return f"window.searchEntries = {script_json(list(entries(self)))};\n".encode()

    def comment(self, procedure: Procedure) -> str:
        """What the source says of a procedure, or else of the action that it is a way to do."""
        action = procedure.cue and self.catalog.signatures.get(procedure.cue.event_type)
        return prose(procedure.comment or (action.comment if action else ""))

    def place_of(self, finding: GateFinding) -> str:
        """The IRI of the step that a finding is at, else of its procedure, decision or source."""
        page, source = self.contents.by_iri.get(finding.iri), self.catalog.by_path.get(finding.file)
        if page and isinstance(procedure := page.topic, Procedure):
            steps = filter(None, map(procedure.chart.by_id.get, finding.elements))
            return self.catalog.iri(procedure, next(filter(written, steps), None))
        return finding.iri or (self.source_iri(source) if source else "")

    def source_iri(self, source: Source) -> str:
        return source_iri(self.catalog.base_of(source.path), source.path)
