"""Writing a site into a folder that may hold other people's files, and an earlier site.

The site is made aside and moved in when it is complete. A manifest holds a digest of each file
that we wrote, and only a file that still has its digest is ever replaced or removed.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from hashlib import blake2b
from typing import TYPE_CHECKING
from urllib.parse import unquote

from ppl_rdf._util.processes import forked_map
from ppl_rdf.languages.files import SITE_MANIFEST
from ppl_rdf.model.diagnostics import (
    Diagnostic,
    InputError,
    OptionError,
    WorkerError,
    error,
    warning,
)
from ppl_rdf.model.io import Progress, no_progress
from ppl_rdf.model.iris import DEFAULT_BASE
from ppl_rdf.saving import StrPath, save_file, writing_to
from ppl_rdf.saving.drafts import draft_for, swap_in, unfinished
from ppl_rdf.web import Presentation, Publication
from ppl_rdf.web.site.contents import HTML, Page
from ppl_rdf.web.site.documents import RDF_FILES
from ppl_rdf.web.site.pages import Site
from ppl_rdf.web.site.renderer import compile_templates, render

if TYPE_CHECKING:
    from ppl_rdf.library import Library

_OPTIONAL = (".htaccess", ".nojekyll")  # the site works without, so the user's own can stay
_MOST_LISTED = 10
_FEW_PAGES = 300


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
    earlier = _read_manifest(target)
    site = Site(library, presentation)
    with writing_to(target), draft_for(target) as aside:
        draft = _Draft(aside, target)
        _make(site, draft, progress)
        written, removed = draft.move_in(earlier)
    return Publication(len(site.contents.by_folder), written, removed, draft.warnings)


def _make(site: Site, draft: _Draft, progress: Progress) -> None:
    base, pages = site.contents.base, site.contents.by_folder
    variants = [("text/html", HTML), *RDF_FILES.items()]
    draft.add("", {".htaccess": render("htaccess", variants=variants), ".nojekyll": b""})
    for path, make in site.loose_files(base).items():
        folder, slash, name = path.rpartition("/")
        draft.add(folder + slash, {name: make()})
    for done, digests in enumerate(_write_pages(site, draft.aside)):
        progress("publishing", done, len(pages))
        draft.digests |= digests
    for page in site.contents.displaced:
        if not _forward(site, page, draft):
            message = f"no file can be named for <{page.iri}>; its page is {page.href}"
            draft.warnings.append(warning(message))


def _write_pages(site: Site, aside: str) -> Iterator[dict[str, str]]:
    """Writes each page's files and gives their digests. A large site gets all the cores."""
    base, pages = site.contents.base, site.contents.by_folder

    def write(folder: str) -> dict[str, str]:
        return _write(aside, folder, site.files(pages[folder], base))

    compile_templates()
    try:
        yield from forked_map(write, list(pages)) if len(pages) > _FEW_PAGES else map(write, pages)
    except BrokenExecutor:
        raise WorkerError from None


def _write(top: str, folder: str, files: Mapping[str, bytes]) -> dict[str, str]:
    os.makedirs(os.path.join(top, folder), exist_ok=True)
    for name, content in files.items():
        with open(os.path.join(top, folder, name), "wb") as file:
            file.write(content)
    return {folder + name: _digest(content) for name, content in files.items()}


def _forward(site: Site, page: Page, draft: _Draft) -> bool:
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


class _Draft:
    """A site that is being made in the folder `aside`."""

    def __init__(self, aside: str, target: str) -> None:
        self.aside, self._target = aside, target
        self.digests: dict[str, str] = {}
        self.warnings: list[Diagnostic] = []

    def has(self, path: str) -> bool:
        return os.path.exists(os.path.join(self.aside, path))

    def add(self, folder: str, files: Mapping[str, bytes]) -> None:
        self.digests |= _write(self.aside, folder, files)

    def move_in(self, earlier: Mapping[str, Sequence[str]]) -> tuple[int, int]:
        """Brings the target up to date, and says how many files were written and removed."""
        if not os.path.exists(self._target):
            _record(self.aside, {path: [digest] for path, digest in self.digests.items()})
            swap_in(self.aside, os.path.realpath(self._target))
            return len(self.digests), 0
        found = {path: self._found(path) for path in {*earlier, *self.digests}}
        ours = {path for path, digests in earlier.items() if found[path] in digests}
        foreign = [p for p, digest in self.digests.items() if found[p] not in (None, digest)]
        self._refuse([path for path in foreign if path not in ours])
        for path in self.digests.keys() - ours:
            if found[path] is not None:  # the user's own, though it may be the same as ours
                del self.digests[path]
        changed = [path for path, digest in self.digests.items() if found[path] != digest]
        stale = sorted(ours - self.digests.keys())
        # If this is cut short, the next run must know every version of each file as ours.
        either = {path: [found[path]] for path in ours}
        for path in changed:
            either.setdefault(path, []).append(self.digests[path])
        self._replace(changed, stale, either)
        return len(changed), len(stale)

    def _replace(
        self, changed: Sequence[str], stale: Sequence[str], either: dict[str, list[str | None]]
    ) -> None:
        """All that needs room on the disk is written first, and then only names change.

        Meanwhile the front page says that the site is not whole.
        """
        meanwhile = os.path.join(os.path.dirname(self.aside), "meanwhile")
        front = {HTML: render("unfinished.html")} if HTML in either and (changed or stale) else {}
        for path, digest in _write(meanwhile, "", front).items():
            either[path].append(digest)
        _record(meanwhile, either)
        _record(self.aside, {path: [digest] for path, digest in self.digests.items()})
        with unfinished(self._target, self.aside):
            for path in (SITE_MANIFEST, *front):
                os.replace(os.path.join(meanwhile, path), os.path.join(self._target, path))
            for path in stale:
                self._remove(path)
            for path in filter(
                self.has, (*(p for p in changed if p != HTML), *front, SITE_MANIFEST)
            ):
                # A new folder moves as a whole, with all that is in it.
                parts = _down_to(path)
                new = (p for p in parts if not os.path.exists(os.path.join(self._target, p)))
                moved = next(new, path)
                os.replace(os.path.join(self.aside, moved), os.path.join(self._target, moved))

    def _refuse(self, paths: Sequence[str]) -> None:
        errors = []
        for path in paths:
            file = os.path.join(self._target, path)
            if path in _OPTIONAL:
                self.warnings.append(warning("this is not ours, so it is left as it is", file=file))
            else:
                why = "this is in the way, and is not as ppl publish wrote it; move it away"
                errors.append(error(why, file=file))
        if more := errors[_MOST_LISTED:]:
            errors[_MOST_LISTED:] = [error(f"and so are {len(more)} more", file=self._target)]
        if errors:
            raise InputError(*errors)

    def _found(self, path: str) -> str | None:
        """The digest of what the target has at a path: None for nothing, "" for no plain file."""
        file = os.path.join(self._target, path)
        for part in _down_to(path):
            if not os.path.lexists(place := os.path.join(self._target, part)):
                return None
            if os.path.islink(place) or not (os.path.isfile if part == path else os.path.isdir)(
                place
            ):
                return ""
        with open(file, "rb") as stream:
            return _digest(stream.read())

    def _remove(self, path: str) -> None:
        os.unlink(os.path.join(self._target, path))
        with suppress(OSError):  # a folder that still holds something
            for folder in list(_down_to(path))[-2::-1]:
                os.rmdir(os.path.join(self._target, folder))


def _record(folder: str, files: Mapping[str, object]) -> None:
    text = json.dumps({"files": files}, indent=0, sort_keys=True)
    save_file(os.path.join(folder, SITE_MANIFEST), [text, "\n"])


def _down_to(path: str) -> Iterator[str]:
    """`a`, `a/b` and `a/b/c`, for the last of those."""
    return (path[: match.start()] for match in re.finditer(r"/|\Z", path))


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=12).hexdigest()


def _read_manifest(target: str) -> dict[str, Sequence[str]]:
    file = os.path.join(target, SITE_MANIFEST)
    if not os.path.exists(file):
        return {}
    try:
        with open(file, "rb") as stream:
            files = {path: [*map(str, each)] for path, each in json.load(stream)["files"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise InputError.at("this list of the site's files is damaged", file=file) from None
    outside = re.compile(r"(\A|[/\\])\.\.([/\\]|\Z)")
    return {p: each for p, each in files.items() if not os.path.isabs(p) and not outside.search(p)}
