"""Which pages a site has, where each lies, and which of the facts it holds.

A page is a folder, named as its IRI is below the base, with `index.html` and `index.ttl` in it.
Any web host then answers the IRI. Each fact is given to one page, so together they are the dump.
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote

import pyoxigraph as ox

from ppl_rdf.behaviour.verdicts import Verdict
from ppl_rdf.graph.curies import local_name
from ppl_rdf.graph.syntaxes import lines, quads
from ppl_rdf.graph.vocabulary import PPL, RDFS
from ppl_rdf.graph.writer.export import TurtleGraph, shared_graph
from ppl_rdf.graph.writer.turtle import Section
from ppl_rdf.model.bindings import BindingKind
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.decisions import Decision, DecisionKind
from ppl_rdf.model.iris import Namespace, escape, parts_prefix, source_iri
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import ProcedureRef
from ppl_rdf.web.site.references import References

if TYPE_CHECKING:
    from ppl_rdf.web.site.records import ProcedureRecord

ROWS_PER_PAGE = 200
HTML = "index.html"
ASSETS = "assets"
ONTOLOGY = "ontology"
CLASSIFICATION = "classification"
PEOPLE = "people"

_TOP_FILES = re.compile(r"(sparql|(dump|with-ontology)\.\w+|assets/[^/]+\.\w+)(/|\Z)")
_UNPORTABLE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|\A\.|[. ]\Z|\Aindex\.|\A\Z', re.IGNORECASE)
_LONGEST_NAME = 240  # bytes; file systems allow 255


class SharedName(NamedTuple):
    """An event type, an agent or the like. One from another vocabulary may have no space."""

    space: Namespace | None
    stands_for: str = ""  # the event type of a step type, or the object type of a parameter type


class Listing(NamedTuple):
    """One page of a list, and the first page's folder."""

    folder: str
    entries: Sequence[Page]
    number: int
    pages: Sequence[Page]  # all those of the list
    total: int

    @property
    def is_of_procedures(self) -> bool:
        return self.folder.partition("/")[0] in ("", "verdict")


class Special(NamedTuple):
    """A page of which a site has one, by the name of its template."""

    template: str


Topic = Procedure | Decision | Source | SharedName | Listing | Special


@dataclass(eq=False)
class Page:
    iri: str
    title: str
    topic: Topic
    folder: str = ""  # "" for the top, else ending in a slash
    sections: list[Section] = field(default_factory=list)

    @cached_property
    def href(self) -> str:
        """Its address from the top. With the file's name, a site also works from a disk."""
        return f"{quote(self.folder, safe='/+')}{HTML}"


_LISTED = {
    Namespace.EVENT_TYPE: "Event types",
    Namespace.OBJECT_TYPE: "Object types",
    Namespace.AGENT: "Agents and job roles",
    Namespace.ROLE: "Argument roles",
    Namespace.SYMBOL: "Constants and functions",
    Namespace.STEP_TYPE: "Step types",
    Namespace.PARAMETER_TYPE: "Parameter types",
}
_BOUND = {
    BindingKind.TOPIC: "Topics",
    BindingKind.CLASS: "Classes and beans",
    BindingKind.FORM: "Forms",
    BindingKind.DECISION: "Decision keys",
    BindingKind.MESSAGE: "Messages",
    BindingKind.SIGNAL: "Signals",
    BindingKind.ERROR: "Errors",
    BindingKind.VARIABLE: "Variables",
    BindingKind.INPUT: "Inputs",
}
_JUDGED = {Verdict.SOUND: "Sound", Verdict.UNSOUND: "Unsound", Verdict.UNKNOWN: "Undecided"}


class Contents:
    """The pages of a catalog. `specials` gives the folder and title of each special page.

    `lists` has the first page of each list, by its folder.
    """

    def __init__(
        self,
        catalog: Catalog,
        facts: TurtleGraph,
        specials: Sequence[tuple[str, str]],
        references: References,
        records: Mapping[ProcedureRef, ProcedureRecord],
    ) -> None:
        self.base = catalog.base
        self.by_iri: dict[str, Page] = {}
        self.by_folder: dict[str, Page] = {}
        self.displaced: list[Page] = []  # those below the base whose IRI is no fit folder name
        self._taken: set[str] = set()
        self._references, self._records = references, records
        self.specials = {
            name: Page(self.base + name, title, Special(name))
            for name, title in (("types", "Vocabulary"), *specials)
        }
        for page in self.specials.values():
            self._add(page)
        self.sources = [
            Page(source_iri(catalog.base_of(source.path), source.path), source.path, source)
            for source in catalog.sources
        ]
        self.procedures = [Page(records[r].iri, p.name, p) for r, p in catalog.procedures.items()]
        # A decision's IRI is a fragment of its source's, whose page therefore keeps its facts.
        self._decisions = {
            catalog.decision_iri(ref): Page(_decision_address(catalog, each), each.name, each)
            for ref, each in catalog.decisions.items()
            if each.kind is not DecisionKind.INPUT
        }
        self.decisions = sorted(self._decisions.values(), key=_alphabetical)
        self.names = self._share_out(facts)
        self._minted = {page.iri for page in self.names}
        self.names += (  # variables that are only tested, which the graph keeps by procedure
            Page(iri, name, SharedName(Namespace.BINDING))
            for iri, (_, name) in references.bound.items()
            if iri not in self._minted
        )
        self._minted.update(references.bound)
        self.procedures.sort(key=_alphabetical)
        self.lists = {
            name: self._list(name, title, entries)
            for name, title, entries in self._listed()
            if entries or name in ("", "sources")
        }
        for page in (*self.sources, *self.procedures, *self.names, *self.decisions):
            self._add(page)
        for page in self.sources:
            if isinstance(page.topic, Source) and not page.topic.language:
                self._pass_on(page)

    def _listed(self) -> Iterator[tuple[str, str, Sequence[Page]]]:
        """The folder, title and entries of each list."""
        procedures = [
            (page, self._records[page.topic.ref])
            for page in self.procedures
            if isinstance(page.topic, Procedure)
        ]
        yield "", "Procedures", self.procedures
        for verdict, word in _JUDGED.items():
            judged = [page for page, each in procedures if each.verdict is verdict]
            yield f"verdict/{verdict}", f"{word} procedures", judged
        yield PEOPLE, "Who does what", [page for page, each in procedures if each.matrix]
        yield "sources", "Sources", self.sources
        yield "decisions", "Decisions", self.decisions
        named: defaultdict[str, list[Page]] = defaultdict(list)
        for page in sorted(self.names, key=_alphabetical):
            named[self.list_of(page)].append(page)
        for space, title in _LISTED.items():
            yield space, title, named[space]
        for kind, title in _BOUND.items():
            yield (name := f"{Namespace.BINDING}/{kind}"), title, named[name]

    def list_of(self, page: Page) -> str:
        """The folder of the list that has a shared name, or "" if none has."""
        if binding := self._references.bound.get(page.iri):
            return f"{Namespace.BINDING}/{binding[0]}"
        return page.topic.space or "" if isinstance(page.topic, SharedName) else ""

    def href(self, iri: str, asked: set[str] | None = None) -> str:
        """Where an IRI is described, from the top of the site, or "" if it is not.

        `asked` gets each key of `addresses` on which the answer depends.
        """
        document, mark, fragment = iri.partition("#")
        if document + mark == PPL:
            return f"{ONTOLOGY}/{HTML}#{fragment}"
        if document == f"{PPL.rstrip('#')}/runs":
            return f"{ONTOLOGY}/runs/{HTML}#{fragment}"
        asked = set() if asked is None else asked
        asked.update((iri, document))
        if page := self.by_iri.get(iri) or self._decisions.get(iri):
            return page.href
        if kind := self._references.classification.kinds.get(iri):
            return f"{self.specials[CLASSIFICATION].href}#{kind.anchor}"
        if page := self.by_iri.get(document):
            return f"{page.href}#{fragment}"
        asked.add(whole := iri.rpartition("/")[0])
        page = self.by_iri.get(whole) if mark else None
        return page.href if page else ""

    def addresses(self) -> dict[str, tuple[str, str]]:
        """The folder and title of all that an IRI can lead to."""
        pages = self._decisions | self.by_iri
        kinds = dict.fromkeys(self._references.classification.kinds, (CLASSIFICATION, ""))
        return kinds | {iri: (page.folder, page.title) for iri, page in pages.items()}

    def place(self, page: Page) -> str:
        """The package or domain that tells a shared name from others of the same spelling."""
        path = page.iri[len(self.base) :] if page.iri.startswith(self.base) else ""
        return unquote("/".join(path.split("/")[1:-1]))

    def _share_out(self, facts: TurtleGraph) -> list[Page]:
        """Gives each section to its page, and makes a page for each shared name."""
        by_prefix = {parts_prefix(page.iri): page for page in (*self.sources, *self.procedures)}
        by_graph = {page.iri: page for page in self.sources}
        shared: list[Section] = []
        for section in facts.sections:
            page = by_prefix.get(section.prefix) or by_graph.get(section.graph)
            (page.sections if page else shared).append(section)
        about: defaultdict[str, list[ox.Quad]] = defaultdict(list)
        for quad in quads(TurtleGraph(facts.base, shared)):
            about[quad.subject.value if isinstance(quad.subject, ox.NamedNode) else ""].append(quad)
        graph, names = shared_graph(self.base), []
        for iri, statements in about.items():
            page = by_prefix.get(parts_prefix(iri)) or self.by_iri.get(iri or graph)
            page = page or by_prefix.get(iri[: max(iri.rfind("#"), iri.rfind("/")) + 1])
            page = page or self._by_step.get(iri)
            if page is None:
                names.append(page := _name_page(iri, statements))
            page.sections.append(Section(graph, page.title, "", lines(statements)))
        return names

    @cached_property
    def _by_step(self) -> dict[str, Page]:
        """The page of each step and parameter whose IRI someone chose."""
        return {
            iri: page
            for page in self.procedures
            if isinstance(procedure := page.topic, Procedure)
            for iri in self._records[procedure.ref].chosen_iris
        }

    def _pass_on(self, loose: Page) -> None:
        """Moves a mapping, or any such fact about something with a page, onto that page."""
        by_page: defaultdict[Page, list[ox.Quad]] = defaultdict(list)
        for quad in quads(TurtleGraph(self.base, loose.sections)):
            subject = quad.subject.value if isinstance(quad.subject, ox.NamedNode) else ""
            page = self.by_iri.get(subject, loose)
            movable = page.sections and not isinstance(quad.object, ox.BlankNode)
            by_page[page if movable else loose].append(quad)
        loose.sections = []
        for page, statements in by_page.items():
            page.sections.append(Section(loose.iri, loose.title, "", lines(statements)))

    def _list(self, name: str, title: str, entries: Sequence[Page]) -> Page:
        starts = range(0, len(entries) or 1, ROWS_PER_PAGE)
        folder, pages = f"{name}/".lstrip("/"), list[Page]()
        for number, start in enumerate(starts, 1):
            part = entries[start : start + ROWS_PER_PAGE]
            iri = self.base + (name if number == 1 else f"{folder}page-{number}")
            if not self._minted.isdisjoint((iri, f"{iri}/{HTML}")):
                iri = f"{self.base}lists/{name}-{number}"  # a list is in no graph, so it can move
            pages.append(Page(iri, title, Listing(folder, part, number, pages, len(entries))))
            self._add(pages[-1])
        return pages[0]

    def _add(self, page: Page) -> None:
        below = page.iri.startswith(self.base) and "#" not in page.iri and "?" not in page.iri
        path = page.iri.removeprefix(self.base)
        folder = f"{unquote(path)}/" if path else ""
        # Some file systems tell neither letter case nor the forms of an accent apart.
        key = unicodedata.normalize("NFD", folder.casefold())
        if not below or key in self._taken or not _is_portable(path):
            key = folder = f"named/{blake2b(page.iri.encode(), digest_size=10).hexdigest()}/"
            if below:
                self.displaced.append(page)
        page.folder = folder
        self._taken.add(key)
        self.by_iri[page.iri] = self.by_folder[folder] = page


def _decision_address(catalog: Catalog, decision: Decision) -> str:
    return f"{source_iri(catalog.base_of(decision.source), decision.source)}/{escape(decision.id)}"


def _is_portable(path: str) -> bool:
    return not path or (all(map(_is_portable_name, path.split("/"))) and not _TOP_FILES.match(path))


@lru_cache(maxsize=256)
def _is_portable_name(segment: str) -> bool:
    name = unquote(segment)
    return len(name.encode()) <= _LONGEST_NAME and not _UNPORTABLE.search(name)


def _alphabetical(page: Page) -> tuple[str, str]:
    return page.title.casefold(), page.iri


_SPACES = {
    f"{PPL}EventType": Namespace.EVENT_TYPE,
    f"{PPL}ObjectType": Namespace.OBJECT_TYPE,
    f"{PPL}StepType": Namespace.STEP_TYPE,
    f"{PPL}ParameterType": Namespace.PARAMETER_TYPE,
    f"{PPL}Agent": Namespace.AGENT,
    f"{PPL}BoundName": Namespace.BINDING,
    f"{PPL}DeclaredName": Namespace.SYMBOL,
    f"{PPL}involves": Namespace.ROLE,
}
_LABEL = f"{RDFS}label"
_STAND_FOR = (f"{PPL}eventTypeFor", f"{PPL}objectTypeFor")


def _name_page(iri: str, statements: Sequence[ox.Quad]) -> Page:
    label, space, stands_for = "", None, ""
    for quad in reversed(statements):  # so that the first of each stays
        predicate, value = quad.predicate.value, quad.object
        if predicate == _LABEL and isinstance(value, ox.Literal | ox.NamedNode):
            label = value.value
        elif isinstance(value, ox.NamedNode):
            space = _SPACES.get(value.value, space)
            stands_for = value.value if predicate in _STAND_FOR else stands_for
    return Page(iri, label or local_name(iri), SharedName(space, stands_for))
