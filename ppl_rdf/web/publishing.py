"""Publishing a library as a site: making its files, on every core, and only those that changed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from typing import TYPE_CHECKING
from urllib.parse import unquote

from ppl_rdf._util.processes import forked_map
from ppl_rdf.model.diagnostics import (
    InputError,
    OptionError,
    WorkerError,
    warning,
)
from ppl_rdf.model.io import Progress, no_progress
from ppl_rdf.model.iris import DEFAULT_BASE
from ppl_rdf.saving import StrPath
from ppl_rdf.web import Presentation, Publication
from ppl_rdf.web.site.contents import HTML, Page
from ppl_rdf.web.site.documents import RDF_FILES
from ppl_rdf.web.site.pages import Site
from ppl_rdf.web.site.renderer import compile_templates, render
from ppl_rdf.web.site.stamps import page_stamps
from ppl_rdf.web.site_folder import Draft, drafting

if TYPE_CHECKING:
    from ppl_rdf.library import Library

_FEW_PAGES = 60


def require_address(library: Library) -> None:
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
    base, target = library.catalog.base, os.fspath(target)
    if not re.fullmatch(r"https?://[^?#]+/", base):
        raise InputError.at(f"a site's base is its web address, ending in /, which {base} is not")
    site = Site(library, presentation)
    with drafting(target) as draft:
        draft.stamps = page_stamps(site, library)
        _make(site, draft, progress)
        written, removed = draft.move_in()
    return Publication(len(site.contents.by_folder), written, removed, draft.warnings)


def _make(site: Site, draft: Draft, progress: Progress) -> None:
    base, pages = site.contents.base, site.contents.by_folder
    variants = [("text/html", HTML), *RDF_FILES.items()]
    draft.add("", {".htaccess": render("htaccess", variants=variants), ".nojekyll": b""})
    for path, make in site.loose_files(base).items():
        folder, slash, name = path.rpartition("/")
        draft.add(folder + slash, {name: make()})
    changed = [folder for folder in pages if not draft.keep(folder)]
    for done, digests in enumerate(_write_pages(site, draft, changed), len(pages) - len(changed)):
        progress("publishing", done, len(pages))
        draft.digests |= digests
    for page in site.contents.displaced:
        if not _forward(site, page, draft):
            message = f"no file can be named for <{page.iri}>; its page is {page.href}"
            draft.warnings.append(warning(message))


def _write_pages(site: Site, draft: Draft, folders: Sequence[str]) -> Iterator[dict[str, str]]:
    """Writes the files of some pages and gives their digests. Many pages get all the cores."""
    base, pages = site.contents.base, site.contents.by_folder

    def write(folder: str) -> dict[str, str]:
        return draft.write(folder, site.files(pages[folder], base))

    compile_templates()
    try:
        yield from (forked_map if len(folders) > _FEW_PAGES else map)(write, folders)
    except BrokenExecutor:
        raise WorkerError from None


def _forward(site: Site, page: Page, draft: Draft) -> bool:
    """Puts a page's RDF and a redirect where its IRI points, if this file system lets us."""
    path = page.iri.removeprefix(site.contents.base)
    folder = f"{unquote(path)}/"
    unsafe = r"(\A|/)(\.{0,2}|\.ht.*|\.git|\.ppl-.*)/|\0" + (r"|[\\:]" if os.sep != "/" else "")
    if re.search(unsafe, folder, re.IGNORECASE) or draft.has(folder + HTML):
        return False
    files = site.document(page, site.contents.base).files()
    address = "../" * (path.count("/") + 1) + page.href
    try:
        draft.add(folder, files | {HTML: render("moved.html", page=page, address=address)})
    except OSError:
        return False
    return True
