"""A library as files. `ppl publish` writes them all, and `ppl serve` makes each on request."""

from __future__ import annotations

import os.path
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from importlib.resources import files
from importlib.util import find_spec
from typing import NamedTuple

from ppl_rdf._util.frozen import replace
from ppl_rdf.behaviour.verdicts import Verdict
from ppl_rdf.drawing import Marks, call_graph_svg, procedure_svg, source_svg, stylesheet
from ppl_rdf.gate import GateFinding
from ppl_rdf.graph.ontology import ONTOLOGY as ONTOLOGY_IRI
from ppl_rdf.graph.owl.profile import rl_ontology
from ppl_rdf.graph.sparql.named import named_queries
from ppl_rdf.graph.syntaxes import lines
from ppl_rdf.graph.vocabulary import OWL, resource_text
from ppl_rdf.graph.writer.export import TurtleGraph
from ppl_rdf.languages.files import File
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.decisions import Decision
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.iris import source_iri
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import ProcedureRef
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
from ppl_rdf.web.site.procedure_page import ProcedurePage
from ppl_rdf.web.site.records import Records, count_triples
from ppl_rdf.web.site.references import References
from ppl_rdf.web.site.renderer import render, script_json
from ppl_rdf.web.site.search_index import entries

EDITOR = "query"
CALLS = "calls"
_HEALTH = "health"
_NAVIGATION = {
    "": "Procedures",
    "health/": "Health",
    "people/": "People",
    "calls/": "Call graph",
    "types/": "Vocabulary",
    "sources/": "Sources",
    "ontology/": "Ontology",
    "ask/": "Ask",
    "query/": "Query",
}
_WEB_ADDRESS = re.compile(r'https?://[^\s<>"{}|\\^`]+')
_LARGEST_CALL_GRAPH = 400  # calls; with more, a picture tells nothing

Files = dict[str, bytes]


class Totals(NamedTuple):
    """What the lists of procedures say of the whole library."""

    procedures: int
    tasks: int
    decisions: int
    sources: int
    verdicts: Mapping[Verdict, int]


class Site:
    """`served` adds what only a server can offer: the query editor and the endpoint.

    Its `catalog`, and so the topic of each page, holds only the outlines of the sources.
    """

    def __init__(self, records: Records, presentation: Presentation, served: bool = False) -> None:
        if presentation.license and not _WEB_ADDRESS.fullmatch(presentation.license):
            raise InputError.at("give the licence as an IRI that begins with https://")
        self._downloads = Downloads(presentation.downloads)
        self.records, self.presentation, self.served = records, presentation, served
        sources = records.sources
        self.catalog = Catalog(tuple(each.outline for each in sources), records.base)
        self.procedures = {ref: p for each in sources for ref, p in each.procedures.items()}
        self.decisions = {ref: d for each in sources for ref, d in each.decisions.items()}
        self._headings = {each.outline.path: each.heading for each in sources}
        self.facts = records.facts
        self.references = References(self.catalog, sources)
        self.health = Health(self.catalog, records)
        self.calls = self._calls()
        specials = [(ONTOLOGY, "Ontology"), (f"{ONTOLOGY}/runs", "Ontology of runs")]
        specials.append((_HEALTH, "Health"))
        if self.references.classification.kinds:
            specials.append((CLASSIFICATION, "Classification"))
        if self.calls:
            specials.append((CALLS, "Call graph"))
        if served:
            specials += [("ask", "Ask"), (EDITOR, "Query")]
        contents = Contents(self.catalog, self.facts, specials, self.references, self.procedures)
        self.contents = contents
        self.navigation = [each for each in _NAVIGATION.items() if each[0] in contents.by_folder]
        self.totals = Totals(
            len(self.procedures),
            sum(len(each.tasks) for each in self.procedures.values()),
            len(contents.decisions),
            sum(bool(source.language) for source in self.catalog.sources),
            self.health.verdicts,
        )

    def fixed_files(self) -> dict[str, Callable[[], bytes]]:
        """What makes each file that is the same for any library."""
        static = {each.name: each for each in files(__package__).joinpath("static").iterdir()}
        if not self.served:
            static = {name: file for name, file in static.items() if not name.startswith(EDITOR)}
        return {
            **{f"{ASSETS}/{name}": static[name].read_bytes for name in sorted(static)},
            f"{ASSETS}/chart.css": lambda: stylesheet().encode(),
            f"{ASSETS}/ontology.svg": lambda: resource_text("ontology", "diagram.svg").encode(),
            f"{ASSETS}/ppl-rl.ttl": lambda: rl_ontology().encode(),
        }

    def loose_files(self, home: str) -> Mapping[str, Callable[[], bytes]]:
        """What makes each file that belongs to no page. `home` is the address of the site."""
        return self.fixed_files() | {
            f"{ASSETS}/entries.js": self._search_entries,
            ".well-known/void": partial(self._dataset, home),
            "dump.ttl": lambda: self.facts.turtle().encode(),
            "dump.trig": lambda: "".join(self.facts.chunks(graphs=True)).encode(),
            "with-ontology.ttl": self._with_ontology,
        }

    def prepare(self, pages: Iterable[Page]) -> None:
        """Loads at once the models that some pages show."""
        topics = [page.topic for page in pages]
        paths = [each.source for each in topics if isinstance(each, Procedure | Decision)]
        if paths := paths + [each.path for each in topics if isinstance(each, Source)]:
            self.records.load(paths)

    def document(self, page: Page, home: str) -> Document:
        """The RDF of a page. Lists have none, but for the first, which describes the dataset."""
        if not page.folder:
            return Document(self._dataset(home).decode())
        if isinstance(page.topic, Special) and page.topic.template in ONTOLOGIES:
            return ontology_document(ONTOLOGIES[page.topic.template].file)
        sections = page.sections
        if isinstance(page.topic, Procedure):
            sections = [*sections, self._headings[page.topic.source]]
        return Document(TurtleGraph(self.facts.base, sections).turtle() if sections else "")

    def files(self, page: Page, home: str, asked: set[str] | None = None) -> Files:
        """The files in a page's folder, by name. `asked` gets the IRIs that they look up."""
        document = self.document(page, home)
        made = document.files()
        top = "../" * page.folder.count("/")
        href = partial(self.link, top, asked=asked)
        template, values = self._particulars(page, document, href, made)
        made[HTML] = self.html(template, page, top, made, href=href, **values)
        return made

    def link(self, top: str, iri: str, asked: set[str] | None = None) -> str:
        """Where an IRI is described, from a page whose way to the top is `top`, or ""."""
        found = self.contents.href(iri, asked)
        return found and top + found

    def html(self, template: str, page: Page, top: str, beside: Files, **values: object) -> bytes:
        """A template filled in as a page of this site, which offers the files `beside` it."""
        values.setdefault("href", partial(self.link, top))
        return render(
            f"{template}.html",
            site=self,
            page=page,
            top=top,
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
                return "procedure", self._of_procedure(topic.ref, href, made)
            case Source():
                if self.offers(topic):  # as text, so that no browser runs what is in it
                    made["index.txt"] = File(topic.file, topic.path).read()
                source = self.records.load([topic.path]).catalog.by_path[topic.path]
                return "source", {"source": source, "svg": self._diagram(source, href)}
            case Decision():
                models = self.records.load([topic.source]).catalog
                faulty = self.decisions[topic.ref].faulty_rows
                return "decision", {"catalog": models, "faulty": faulty}
            case SharedName():
                return "name", {"statements": document.statements}
            case Listing() if topic.folder == f"{PEOPLE}/":
                return PEOPLE, {}
            case Listing():
                return "index" if topic.is_of_procedures else "list", {}
            case Special("health"):
                return _HEALTH, {}
            case Special("classification"):
                return CLASSIFICATION, {"tree": self.references.classification.tree()}
            case Special(name) if name in ONTOLOGIES:
                shown = ONTOLOGIES[name]
                return ONTOLOGY, {"glossary": glossary(shown), "ontology": shown}
            case Special("calls"):
                links = {ref: href(self.procedures[ref].iri) for ref in self.linked.procedures}
                svg = call_graph_svg(self.linked, links, calls=self.calls, styled=False)
                return CALLS, {"svg": svg}
            case Special(name):
                return name, {"queries": named_queries()}

    def _of_procedure(
        self, ref: ProcedureRef, href: Callable[[str], str], made: Files
    ) -> dict[str, object]:
        library = self.records.load([ref.source])
        catalog, procedure = library.catalog, library.catalog.procedures[ref]
        (result,) = library.analysis.check([procedure]).results
        portrait = ProcedurePage(library.analysis, self.references, result, href)
        downloads = list(self._downloads.of(catalog, procedure))
        made |= {f"index{d.extension}": d.text.encode() for d in downloads if d.text}
        made["index.svg"] = procedure_svg(procedure, source=portrait.source).encode()
        return {"portrait": portrait, "downloads": downloads, "how_to": how_to(portrait)}

    def _diagram(self, source: Source, href: Callable[[str], str]) -> str | None:
        """All the pools of a source as its author drew them, each step leading to its own page."""
        steps = ((each, step) for each in source.procedures for step in each.chart.steps)
        links = {step.id: href(self.catalog.iri(each, step)) for each, step in steps}
        return source_svg(source, Marks(links=links), styled=False) if source.diagram else None

    def offers(self, source: Source) -> bool:
        """Whether the file itself is part of the site. An export that holds it is not that file."""
        is_at_hand = source.place == source.file and os.path.isfile(source.file)
        return self.presentation.sources and is_at_hand

    def _calls(self) -> list[tuple[ProcedureRef, ProcedureRef]]:
        """Each caller and callee, if they can be drawn to any purpose."""
        calls = [(ref, callee) for ref, each in self.procedures.items() for callee in each.callees]
        return calls if 0 < len(calls) <= _LARGEST_CALL_GRAPH and find_spec("pygraphviz") else []

    @cached_property
    def linked(self) -> Catalog:
        """The procedures of the call graph."""
        linked = {ref for call in self.calls for ref in call}
        paths = {ref.source for ref in linked}
        sources = (
            replace(source, procedures=tuple(p for p in source.procedures if p.ref in linked))
            for source in self.catalog.sources
            if source.path in paths
        )
        return Catalog(tuple(sources), self.catalog.base)

    @cached_property
    def _triples(self) -> int:
        base, sections = self.facts.base, self.facts.sections
        if not self.records.is_plain:
            return count_triples(base, sections)
        counted = sum(each.triples for each in self.records.sources)
        return counted + count_triples(base, [each for each in sections if not each.prefix])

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

    def place_of(self, finding: GateFinding) -> str:
        """The IRI of the step that a finding is at, else of its procedure, decision or source."""
        page, source = self.contents.by_iri.get(finding.iri), self.catalog.by_path.get(finding.file)
        if page and isinstance(procedure := page.topic, Procedure):
            steps = filter(None, map(self.procedures[procedure.ref].steps.get, finding.elements))
            return next((step.link for step in steps if step.link != page.iri), page.iri)
        return finding.iri or (self.source_iri(source) if source else "")

    def source_iri(self, source: Source) -> str:
        return source_iri(self.catalog.base_of(source.path), source.path)
