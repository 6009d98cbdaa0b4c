"""The folder of a site, which may hold other people's files and an earlier site.

The site is made aside and moved in when it is complete. A manifest holds a digest of each file
that we wrote, and only a file that still has its digest is ever replaced or removed.
"""

import json
import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from hashlib import blake2b
from itertools import chain
from json.encoder import encode_basestring_ascii as _quoted

from ppl_rdf.languages.files import SITE_MANIFEST
from ppl_rdf.model.diagnostics import Diagnostic, InputError, error, warning
from ppl_rdf.saving import save_file, writing_to
from ppl_rdf.saving.drafts import draft_for, in_turn, unfinished
from ppl_rdf.web.site.contents import HTML
from ppl_rdf.web.site.renderer import render

_OPTIONAL = (".htaccess", ".nojekyll")  # the site works without, so the user's own can stay
_MOST_LISTED = 10
_OUTSIDE = re.compile(r"\A([A-Za-z]:)?[/\\]|(?<![^/\\])\.\.(?![^/\\])")


@contextmanager
def drafting(target: str, seen: Mapping[int, str]) -> Iterator["Draft"]:
    """A draft of the site in a folder. Any other that is made for that folder waits its turn."""
    with ExitStack() as stack:
        stack.enter_context(writing_to(target))
        if exists := os.path.exists(target):
            stack.enter_context(in_turn(target))
        yield Draft(stack.enter_context(draft_for(target)), target, exists, seen)


class Draft:
    """A site that is being made in the folder `aside`.

    `seen` has the digests of files by their `_state`, so that untouched ones need not be read.
    """

    def __init__(self, aside: str, target: str, exists: bool, seen: Mapping[int, str]) -> None:
        self._aside, self._target, self._exists = aside, target, exists
        self.digests: dict[str, str] = {}
        self.warnings: list[Diagnostic] = []
        self.seen: dict[int, str] = {}
        self._began = os.stat(aside).st_ctime_ns
        self._earlier = _read_manifest(target) if exists else {}
        self._is_folder = cache(self._find_is_folder)
        self._present = dict(self._untouched(seen))

    def _untouched(self, seen: Mapping[int, str]) -> Iterator[tuple[str, str]]:
        """Each file of the earlier site that is still as we wrote it, with its digest."""
        top = os.path.join(self._target, "")
        for path, ours in self._earlier.items():
            try:
                state = _state(os.lstat(top + path))
                digest = self.seen[state] = seen[state]
            except (OSError, KeyError, ValueError):
                digest = self._found(path) or ""
            if digest and digest in ours:
                yield path, digest

    def has(self, path: str) -> bool:
        """Whether the site has a file of this name already."""
        return path in self.digests or self._is_aside(path)

    def keep(self, digests: Mapping[str, str]) -> bool:
        """Keeps some files of the earlier site, if it has them all with these digests."""
        if are_present := digests.items() <= self._present.items():
            self.digests |= digests
        return are_present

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
        self._note(self._aside, self.digests)
        try:
            os.rename(self._aside, os.path.realpath(self._target))
        except OSError:
            if not os.path.isdir(self._target):
                raise
            with in_turn(self._target):  # another has published there meanwhile
                return self._update(_read_manifest(self._target))
        return len(self.digests), 0

    def _record(self) -> None:
        rows = (f'{_quoted(path)}: ["{self.digests[path]}"]' for path in sorted(self.digests))
        text = ",\n".join(rows)
        save_file(os.path.join(self._aside, SITE_MANIFEST), ['{"files": {\n', text, "\n}}\n"])

    def _note(self, top: str, written: Iterable[str]) -> None:
        """Adds files to those `seen`, but for any that may have changed after the manifest came."""
        with suppress(OSError):
            finished, top = os.stat(os.path.join(top, SITE_MANIFEST)).st_ctime_ns, f"{top}/"
            for path in written:
                if (state := os.lstat(top + path)).st_ctime_ns < finished:
                    self.seen[_state(state)] = self.digests[path]

    def _is_aside(self, path: str) -> bool:
        return os.path.exists(os.path.join(self._aside, path))

    def _update(self, earlier: Mapping[str, Sequence[str]]) -> tuple[int, int]:
        self._is_folder.cache_clear()
        differing = [p for p, digest in self.digests.items() if self._present.get(p) != digest]
        unwanted = earlier.keys() - self.digests.keys()
        # What is to be replaced or removed is looked at again, as it is now.
        found = {path: self._found(path) for path in (*differing, *unwanted)}
        ours = {
            path for path, digest in found.items() if digest and digest in earlier.get(path, ())
        }
        theirs = [path for path in differing if path not in ours and found[path] is not None]
        self._refuse([path for path in theirs if found[path] != self.digests[path]])
        for path in theirs:  # the user's own, though it may be the same as ours
            del self.digests[path]
        changed = [p for p in differing if p in self.digests and found[p] != self.digests[p]]
        stale = sorted(ours & unwanted)
        # If this is cut short, the next run must know every version of each file as ours.
        either = {**earlier, **{p: [*earlier.get(p, ()), self.digests[p]] for p in changed}}
        self._replace(changed, stale, either)
        self._note(self._target, changed)
        return len(changed), len(stale)

    def _replace(
        self, changed: Sequence[str], stale: Sequence[str], either: dict[str, Sequence[str]]
    ) -> None:
        """All that needs room on the disk is written first, and then only names change.

        Meanwhile the front page says that the site is not whole.
        """
        meanwhile = os.path.join(os.path.dirname(self._aside), "meanwhile")
        has_front = HTML in self.digests and bool(changed or stale)
        front = {HTML: render("unfinished.html")} if has_front else {}
        _write(meanwhile, "", front)
        for path, content in front.items():
            either[path] = [*either[path], _digest(content)]
        save_file(os.path.join(meanwhile, SITE_MANIFEST), [json.dumps({"files": either})])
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
        if not stat.S_ISREG((state := os.lstat(file)).st_mode):
            return ""
        if (digest := self.seen.get(_state(state))) is None:
            with open(file, "rb") as stream:
                digest = _digest(stream.read())
            if state.st_ctime_ns < self._began:  # else a further change might not show in its times
                self.seen[_state(state)] = digest
        return digest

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


def _state(file: os.stat_result) -> int:
    """A number that changes whenever a file is written, replaced or has its times set."""
    return hash((file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns))


def _down_to(path: str) -> Iterator[str]:
    """`a`, `a/b` and `a/b/c`, for the last of those."""
    return (path[: match.start()] for match in re.finditer(r"/|\Z", path))


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=12).hexdigest()


def _read_manifest(target: str) -> dict[str, list[str]]:
    """The digests that each of our files may have."""
    file = os.path.join(target, SITE_MANIFEST)
    if not os.path.exists(file):
        return {}
    try:
        with open(file, "rb") as stream:
            files: dict[str, list[str]] = json.load(stream)["files"]
        digests = [*chain.from_iterable(files.values())]
        if not ({*map(type, files.values())} <= {list} and {*map(type, digests)} <= {str}):
            raise TypeError
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise InputError.at("this list of the site's files is damaged", file=file) from None
    doubtful = [path for path in files if ".." in path or path[:1] in "/\\" or path[1:2] == ":"]
    for path in filter(_OUTSIDE.search, doubtful):
        del files[path]
    return files


def _write(top: str, folder: str, files: Mapping[str, bytes]) -> None:
    os.makedirs(os.path.join(top, folder), exist_ok=True)
    for name, content in files.items():
        with open(os.path.join(top, folder, name), "wb") as file:
            file.write(content)
