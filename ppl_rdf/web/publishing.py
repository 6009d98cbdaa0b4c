"""Publishing a library as a site: making its files, on every core, and only those that changed."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING
from urllib.parse import unquote

from ppl_rdf._util.stamps import stamp
from ppl_rdf.languages.files import File, find_files
from ppl_rdf.languages.project import Project
from ppl_rdf.loading.parse import Loaded, Parsed, ReadOptions
from ppl_rdf.model.diagnostics import InputError, OptionError, warning
from ppl_rdf.model.io import Progress, no_progress
from ppl_rdf.model.iris import DEFAULT_BASE
from ppl_rdf.saving import StrPath
from ppl_rdf.web import Presentation, Publication
from ppl_rdf.web.model_files import parsed_content, read_content
from ppl_rdf.web.recorder import (
    Files,
    on_all_cores,
    record_files,
    record_library,
)
from ppl_rdf.web.site.contents import HTML, Page
from ppl_rdf.web.site.documents import RDF_FILES
from ppl_rdf.web.site.pages import Site
from ppl_rdf.web.site.records import Records
from ppl_rdf.web.site.renderer import COMPILED, compile_templates, render
from ppl_rdf.web.site.stamps import PageStamps
from ppl_rdf.web.site_cache import KeptPage, KeptSite, read_cache, write_cache
from ppl_rdf.web.site_folder import Draft, drafting

if TYPE_CHECKING:
    from ppl_rdf.library import Library

_LARGE = 8000  # pages; the dumps and lists of such a site are worth forks by themselves
_UNSAFE = re.compile(
    r"(\A|/)(\.{0,2}|\.ht.*|\.git|\.ppl-.*)/|\0" + (r"|[\\:]" if os.sep != "/" else ""),
    re.IGNORECASE,
)


def require_address(library: Library | Records) -> None:
    """Refuses a library that has the default base only because nobody chose one."""
    if not library.project.base and library.base == DEFAULT_BASE:
        raise OptionError("give `base`, the address at which the site will be", "base")


def publish(
    library: Library,
    target: StrPath,
    presentation: Presentation = Presentation(),
    progress: Progress = no_progress,
) -> Publication:
    """Writes the site, for the library's base as its address.

    If a file that we did not write is in the way, raises an `InputError` and changes nothing.
    """
    records, folder = record_library(library, progress), os.fspath(target)
    return _publish(records, folder, read_cache(folder), presentation, progress)


def publish_files(
    project: Project,
    reading: ReadOptions,
    build: Callable[[list[Parsed], Project, ReadOptions], Library],
    kind: type[Library],
    target: str,
    presentation: Presentation,
    progress: Progress = no_progress,
    report: Callable[[Records], None] = lambda _: None,
) -> Publication:
    """Like `publish`, but parses only the files that have changed since, and those they bear on.

    `build` and `kind` are `library_of` and `Library`, which lie above this package. `report` gets
    the records before any page is made.
    """
    reading, kept = reading.within(project), read_cache(target)
    contents = {file: read_content(file)[0] for file in find_files(project.sources, project.root)}
    knowledge, unmapped = None, project._replace(ontology=(), map=())
    if project.knowledge:
        from ppl_rdf.loading.ontologies import read_knowledge

        knowledge = read_knowledge(project.ontology, project.map)
    files = Files(
        project,
        reading,
        knowledge,
        contents,
        lambda file: _parsed(file, contents[file], reading),
        lambda parsed: build(parsed, project, reading),
        lambda catalog: kind(Loaded(catalog, ()), unmapped, knowledge=knowledge),
    )
    records, for_later = record_files(files, kept.records, progress)
    report(records)
    require_address(records)
    return _publish(records, target, kept._replace(records=for_later), presentation, progress)


def _parsed(file: File, expected: bytes, reading: ReadOptions) -> Parsed:
    content, data = read_content(file)
    if content != expected:
        raise InputError.at("this changed while it was being read; publish again", file=file.name)
    return parsed_content(file, data, reading)


def _publish(
    records: Records, target: str, kept: KeptSite, presentation: Presentation, progress: Progress
) -> Publication:
    if not re.fullmatch(r"https?://[^?#]+/", base := records.base):
        raise InputError.at(f"a site's base is its web address, ending in /, which {base} is not")
    COMPILED.update(kept.templates)
    site = Site(records, presentation)
    with drafting(target, kept.seen) as draft:
        maker = _Maker(site, draft, kept)
        maker.make(progress)
        written, removed = draft.move_in()
    write_cache(target, KeptSite(kept.records, maker.made, maker.addresses, draft.seen, COMPILED))
    return Publication(len(site.contents.by_folder), written, removed, draft.warnings)


class _Maker:
    """Fills a draft. What was `made` has the pages that a later one may keep."""

    def __init__(self, site: Site, draft: Draft, kept: KeptSite) -> None:
        self._site, self._draft, self._kept = site, draft, kept.pages
        self._stamps, self._loose = PageStamps(site), site.loose_files(site.contents.base)
        self.addresses = site.contents.addresses()
        self._moved = {iri for iri, _ in self.addresses.items() ^ kept.addresses.items()}
        self.made: dict[str, KeptPage] = {}

    def make(self, progress: Progress) -> None:
        site, draft = self._site, self._draft
        pages = site.contents.by_folder
        variants = [("text/html", HTML), *RDF_FILES.items()]
        draft.add("", {".htaccess": render("htaccess", variants=variants), ".nojekyll": b""})
        fixed, common = site.fixed_files(), self._stamps.common
        stamps = {path: common if path in fixed else b"" for path in self._loose}
        stamps |= {folder: self._stamps.of(page) for folder, page in pages.items()}
        changed = [key for key, made_from in stamps.items() if not self._keep(key, made_from)]
        site.prepare(pages[key] for key in changed if key in pages)
        if not self._kept:
            compile_templates()
        written = on_all_cores(self._write, changed, are_large=len(pages) > _LARGE)
        for done, (digests, asked) in enumerate(written):
            progress("publishing", done, len(changed))
            self._add(changed[done], stamps[changed[done]], digests, asked)
        for page in site.contents.displaced:
            if not self._forward(page, stamps[page.folder]):
                message = f"no file can be named for <{page.iri}>; its page is {page.href}"
                draft.warnings.append(warning(message))

    def _write(self, key: str) -> tuple[dict[str, str], Sequence[str]]:
        """Writes a loose file or a page. Gives the digests, and the IRIs that were looked up."""
        contents, asked = self._site.contents, set[str]()
        if key in self._loose:
            folder, slash, name = key.rpartition("/")
            return self._draft.write(folder + slash, {name: self._loose[key]()}), ()
        files = self._site.files(contents.by_folder[key], contents.base, asked)
        return self._draft.write(key, files), tuple(asked)

    def _keep(self, key: str, made_from: bytes) -> bool:
        """Keeps what an earlier site has, if it is made from the same and nobody has touched it."""
        if not made_from or key not in self._kept:
            return False
        was_from, asked, digests = kept = self._kept[key]
        if was_from == made_from and self._moved.isdisjoint(asked) and self._draft.keep(digests):
            self.made[key] = kept
        return key in self.made

    def _add(
        self, key: str, made_from: bytes, digests: Mapping[str, str], asked: Sequence[str] = ()
    ) -> None:
        self._draft.digests |= digests
        self.made[key] = made_from, asked, digests

    def _forward(self, page: Page, made_from: bytes) -> bool:
        """Puts a page's RDF and a redirect where its IRI points, if this file system lets us."""
        site, draft = self._site, self._draft
        path = page.iri.removeprefix(site.contents.base)
        folder = f"{unquote(path)}/"
        if _UNSAFE.search(folder) or draft.has(folder + HTML):
            return False
        if self._keep(folder, made_from := made_from and stamp(made_from, b"forwarded")):
            return True
        files = site.document(page, site.contents.base).files()
        address = "../" * (path.count("/") + 1) + page.href
        try:
            files[HTML] = render("moved.html", page=page, address=address)
            self._add(folder, made_from, draft.write(folder, files))
        except OSError:
            return False
        return True
