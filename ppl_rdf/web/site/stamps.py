"""What each page is made from, so that publishing again can keep the unchanged ones.

Whatever a template shows must be in its page's stamp, but for where IRIs lead and what they are
called: those that a page looks up are noted as it is made.
"""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import chain

from ppl_rdf._util.stamps import stamp
from ppl_rdf.languages.files import File
from ppl_rdf.model.decisions import Decision
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.web.site.contents import Listing, Page, SharedName, Special
from ppl_rdf.web.site.glossary import ONTOLOGIES
from ppl_rdf.web.site.pages import CALLS, Site


class PageStamps:
    """The stamps of a site's pages. `common` is that of what bears on all."""

    def __init__(self, site: Site) -> None:
        self._site, self._sources = site, site.records.stamps
        self._lists = {name: page.folder for name, page in site.contents.lists.items()}
        health, contents = site.health, site.contents
        settings = site.presentation, contents.base, site.navigation, health.fixed, health.folders
        self.common = stamp(ascii(settings).encode())

    def of(self, page: Page) -> bytes:
        """A stamp that differs if any of a page's files can. An empty one is of no use."""
        match topic := page.topic:
            case Procedure():
                shown = self._of_procedure(page.iri, topic)
            case Decision():
                shown = self._of_decision(topic)
            case Source():
                text = File(topic.file, topic.path).read() if self._site.offers(topic) else None
                shown = self._sources[topic.path], text is not None and stamp(text)
            case SharedName():
                shown = self._of_name(page, topic.stands_for or page.iri)
            case Listing() if page.folder:
                shown = self._of_list(topic)
            case Special(name) if name in ONTOLOGIES:
                shown = ()
            case Special(name) if name == CALLS:
                linked = self._site.linked.procedures.values()
                shown = self._site.calls, [(self._site.catalog.iri(p), p.name) for p in linked]
            case _:  # it tells of the whole library
                return b""
        texts = page.iri, page.title, repr(shown), *chain.from_iterable(page.sections)
        data = "\0".join(texts).encode(errors="surrogatepass")
        return blake2b(self.common + data, digest_size=16).digest()

    def _of_procedure(self, iri: str, procedure: Procedure) -> object:
        site, kinds = self._site, self._site.references.classification
        callers = [(site.catalog.iri(p), p.name, p.source) for p in site.references.callers(iri)]
        classified = kinds.of(procedure.ref)
        labels = [kinds.label(kind) for above in classified.values() for kind in above]
        offered = site.offers(site.catalog.by_path[procedure.source])
        own = self._sources[procedure.source]
        return own, callers, self._findings(iri), classified, labels, offered

    def _of_decision(self, decision: Decision) -> object:
        iri = self._site.catalog.decision_iri(decision.ref)
        callers = (use.procedure.source for use in self._site.references.uses(iri))
        return self._stamp_of([decision.source, *callers]), self._findings(iri)

    def _of_name(self, page: Page, used: str) -> object:
        references, iri = self._site.references, page.iri
        paths = [use.procedure.source for use in references.uses(used)]
        for uses in references.work_of_parts(iri).values():
            paths += (use.procedure.source for use in uses)
        paths += (p.source for p in (*references.cued.get(iri, ()), *references.pools.get(iri, ())))
        paths += (source.path for source, _ in references.declared.get(iri, ()))
        return (
            self._stamp_of(paths),
            references.parents.get(iri),
            references.kinds.get(iri),
            references.in_declarations.get(used),
            self._lists.get(self._site.contents.list_of(page)),
            self._lists.get("agent"),
        )

    def _of_list(self, listing: Listing) -> object:
        place = listing.folder, listing.total, [page.folder for page in listing.pages]
        totals = self._site.totals if listing.is_of_procedures else None
        return place, self._lists, totals, list(self._rows(listing))

    def _rows(self, listing: Listing) -> Iterator[object]:
        references = self._site.references
        for page in listing.entries:
            yield page.iri, page.folder, page.title
            match topic := page.topic:
                case Procedure() | Decision():
                    yield self._sources[topic.source]
                case Source():
                    yield self._sources[topic.path]
                case _:
                    yield references.procedures_with(page.iri)
                    yield from (d.comment for _, d in references.declared.get(page.iri, ())[:1])

    def _findings(self, iri: str) -> object:
        found = self._site.health.of(iri)
        return [(f.code, f.message, f.details, str(f.severity), f.known) for f in found]

    def _stamp_of(self, paths: Iterable[str]) -> str:
        return b"".join(map(self._sources.__getitem__, paths)).hex()
