"""The folder of a site, which may hold other people's files and an earlier site.

The site is made aside and moved in when it is complete. A manifest holds a digest of each file
that we wrote, and only a file that still has its digest is ever replaced or removed.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from hashlib import blake2b

from ppl_rdf.languages.files import SITE_MANIFEST
from ppl_rdf.model.diagnostics import Diagnostic, InputError, error, warning
from ppl_rdf.saving import save_file, writing_to
from ppl_rdf.saving.drafts import draft_for, in_turn, unfinished
from ppl_rdf.web.site.contents import HTML
from ppl_rdf.web.site.renderer import render

_OPTIONAL = (".htaccess", ".nojekyll")  # the site works without, so the user's own can stay
_MOST_LISTED = 10


@contextmanager
def drafting(target: str) -> Iterator["Draft"]:
    """A draft of the site in a folder. Any other that is made for that folder waits its turn."""
    with ExitStack() as stack:
        stack.enter_context(writing_to(target))
        if exists := os.path.exists(target):
            stack.enter_context(in_turn(target))
        yield Draft(stack.enter_context(draft_for(target)), target, exists)


class Draft:
    """A site that is being made in the folder `aside`."""

    def __init__(self, aside: str, target: str, exists: bool) -> None:
        self._aside, self._target, self._exists = aside, target, exists
        self.digests: dict[str, str] = {}
        self.stamps: dict[str, str] = {}  # of what the pages in some folders are made from
        self.warnings: list[Diagnostic] = []
        self._earlier, self._earlier_stamps = _read_manifest(target) if exists else ({}, {})
        self._is_folder = cache(self._find_is_folder)
        self._present = {path: self._found(path) for path in self._earlier}
        self._paths_in: defaultdict[str, list[str]] = defaultdict(list)
        for path in self._earlier:
            self._paths_in[path[: path.rfind("/") + 1]].append(path)

    def has(self, path: str) -> bool:
        """Whether the site has a file of this name already."""
        return path in self.digests or self._is_aside(path)

    def keep(self, folder: str) -> bool:
        """Keeps a page of the earlier site, if it has the same stamp and nobody has touched it."""
        paths = self._paths_in[folder]
        if folder not in self.stamps or self._earlier_stamps.get(folder) != self.stamps[folder]:
            return False
        if not paths or any([self._present[path]] != self._earlier[path] for path in paths):
            return False
        self.digests |= {path: self._earlier[path][0] for path in paths}
        return True

    def write(self, folder: str, files: Mapping[str, bytes]) -> dict[str, str]:
        """Writes aside those of some files that the target lacks, and gives the digests of all."""
        digests = {folder + name: _digest(content) for name, content in files.items()}
        new = {
            name: content
            for name, content in files.items()
            if self._present.get(folder + name) != digests[folder + name] or folder + name == HTML
        }
        if new:
            _write(self._aside, folder, new)
        return digests

    def add(self, folder: str, files: Mapping[str, bytes]) -> None:
        self.digests |= self.write(folder, files)

    def move_in(self) -> tuple[int, int]:
        """Brings the target up to date, and says how many files were written and removed."""
        if self._exists:
            return self._update(self._earlier)
        self._record()
        try:
            os.rename(self._aside, os.path.realpath(self._target))
        except OSError:
            if not os.path.isdir(self._target):
                raise
            with in_turn(self._target):  # another has published there meanwhile
                return self._update(_read_manifest(self._target)[0])
        return len(self.digests), 0

    def _record(self) -> None:
        files = {path: [digest] for path, digest in self.digests.items()}
        _write_manifest(self._aside, files, self.stamps)

    def _is_aside(self, path: str) -> bool:
        return os.path.exists(os.path.join(self._aside, path))

    def _update(self, earlier: Mapping[str, Sequence[str]]) -> tuple[int, int]:
        self._is_folder.cache_clear()
        found = {  # what is to be replaced or removed is looked at again, as it is now
            path: digest
            if (digest := self.digests.get(path)) and digest == self._present.get(path)
            else self._found(path)
            for path in {*earlier, *self.digests}
        }
        ours = {path for path, digests in earlier.items() if found[path] in digests}
        foreign = [p for p, digest in self.digests.items() if found[p] not in (None, digest)]
        self._refuse([path for path in foreign if path not in ours])
        for path in self.digests.keys() - ours:
            if found[path] is not None:  # the user's own, though it may be the same as ours
                del self.digests[path]
                self.stamps.pop(path[: path.rfind("/") + 1], None)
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
        meanwhile = os.path.join(os.path.dirname(self._aside), "meanwhile")
        front = {HTML: render("unfinished.html")} if HTML in either and (changed or stale) else {}
        for path, digest in _write(meanwhile, "", front).items():
            either[path].append(digest)
        _write_manifest(meanwhile, either, {})
        self._record()
        with unfinished(self._target, self._aside):
            for path in (SITE_MANIFEST, *front):
                os.replace(os.path.join(meanwhile, path), os.path.join(self._target, path))
            for path in stale:
                self._remove(path)
            for path in filter(
                self._is_aside, (*(p for p in changed if p != HTML), *front, SITE_MANIFEST)
            ):
                # A new folder moves as a whole, with all that is in it.
                parts = _down_to(path)
                new = (p for p in parts if not os.path.exists(os.path.join(self._target, p)))
                moved = next(new, path)
                os.replace(os.path.join(self._aside, moved), os.path.join(self._target, moved))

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
        if not (above := self._is_folder(path.rpartition("/")[0])):
            return None if above is None else ""
        if not os.path.lexists(file):
            return None
        if os.path.islink(file) or not os.path.isfile(file):
            return ""
        with open(file, "rb") as stream:
            return _digest(stream.read())

    def _find_is_folder(self, path: str) -> bool | None:
        """Whether the target has plain folders all the way down a path. None if it has nothing."""
        if not path:
            return True
        if not (above := self._is_folder(path.rpartition("/")[0])):
            return above
        place = os.path.join(self._target, path)
        if not os.path.lexists(place):
            return None
        return os.path.isdir(place) and not os.path.islink(place)

    def _remove(self, path: str) -> None:
        os.unlink(os.path.join(self._target, path))
        with suppress(OSError):  # a folder that still holds something
            for folder in list(_down_to(path))[-2::-1]:
                os.rmdir(os.path.join(self._target, folder))


def _write_manifest(folder: str, files: Mapping[str, object], stamps: Mapping[str, str]) -> None:
    text = json.dumps({"files": files, "stamps": stamps}, indent=0, sort_keys=True)
    save_file(os.path.join(folder, SITE_MANIFEST), [text, "\n"])


def _down_to(path: str) -> Iterator[str]:
    """`a`, `a/b` and `a/b/c`, for the last of those."""
    return (path[: match.start()] for match in re.finditer(r"/|\Z", path))


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=12).hexdigest()


def _read_manifest(target: str) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The digests that each of our files may have, and the stamps of the pages."""
    file = os.path.join(target, SITE_MANIFEST)
    if not os.path.exists(file):
        return {}, {}
    try:
        with open(file, "rb") as stream:
            manifest = json.load(stream)
        files = {path: [*map(str, each)] for path, each in manifest["files"].items()}
        stamps = dict(manifest.get("stamps", {}))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise InputError.at("this list of the site's files is damaged", file=file) from None
    outside = re.compile(r"(\A|[/\\])\.\.([/\\]|\Z)")
    inside = (path for path in files if not os.path.isabs(path) and not outside.search(path))
    return {path: files[path] for path in inside}, stamps


def _write(top: str, folder: str, files: Mapping[str, bytes]) -> dict[str, str]:
    os.makedirs(os.path.join(top, folder), exist_ok=True)
    for name, content in files.items():
        with open(os.path.join(top, folder, name), "wb") as file:
            file.write(content)
    return {folder + name: _digest(content) for name, content in files.items()}
