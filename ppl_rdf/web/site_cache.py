"""What one publishing of a site leaves for the next, in the user's own cache folder.

It holds paths of this machine, so it cannot lie in the site. It is never needed: if it is missing,
damaged, of another program or open to others, all is made again.
"""

import os
import sys
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import jinja2
import pyoxigraph as ox

from ppl_rdf._util.stamps import program_stamp, stamp
from ppl_rdf.languages.files import SITE_MANIFEST
from ppl_rdf.loading.packing import pack, unpack
from ppl_rdf.model.diagnostics import SaveError
from ppl_rdf.saving import save_file
from ppl_rdf.web.recorder import KeptRecords

KeptPage = tuple[bytes, Sequence[str], Mapping[str, str]]
"""The stamp of a page, the IRIs that it looked up, and its files' digests by their paths."""


class KeptSite(NamedTuple):
    records: KeptRecords = KeptRecords()
    pages: Mapping[str, KeptPage] = {}  # by folder, and loose files by path
    addresses: Mapping[str, tuple[str, str]] = {}  # as they were for all those pages
    seen: Mapping[int, str] = {}  # see `Draft.seen`
    templates: Mapping[str, bytes] = {}  # compiled


def read_cache(target: str) -> KeptSite:
    """What was kept for the site in a folder, if that can be trusted."""
    with suppress(OSError), open(_file(target), "rb") as stream:
        if _is_private(os.fstat(stream.fileno())) and _is_private(os.stat(_folder())):
            stream.readline()
            seal, body = stream.readline(), stream.read()
            if seal == _seal(body):
                kept: KeptSite = unpack(body)
                return kept
    return KeptSite()


def write_cache(target: str, kept: KeptSite) -> None:
    """Keeps this for the site in a folder, if there is a place, and drops that of sites gone."""
    with suppress(OSError, SaveError):
        os.makedirs(_folder(), 0o700, exist_ok=True)
        if not _is_private(os.stat(_folder())):
            return
        for entry in os.scandir(_folder()):
            with suppress(OSError, ValueError), open(entry.path, "rb") as stream:
                site = os.fsdecode(bytes.fromhex(stream.readline(1 << 16).decode()))
                if not os.path.exists(os.path.join(site, SITE_MANIFEST)):
                    os.unlink(entry.path)
        body = pack(kept)
        save_file(_file(target), [_site(target).hex(), "\n", _seal(body), body])
        os.chmod(_file(target), 0o600)


def _folder() -> str:
    given = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA", "")
    top = given if os.path.isabs(given) else os.path.expanduser("~/.cache")
    if not os.path.isabs(top):
        raise FileNotFoundError("this user has no home")
    return os.path.join(top, "ppl-rdf", "sites")


def _site(target: str) -> bytes:
    return os.fsencode(os.path.realpath(target))


def _file(target: str) -> str:
    return os.path.join(_folder(), stamp(_site(target)).hex())


def _is_private(state: os.stat_result) -> bool:
    """Whether nobody else can have written it. Windows keeps a user's folders private itself."""
    return sys.platform == "win32" or (state.st_uid == os.getuid() and not state.st_mode & 0o022)


def _seal(body: bytes) -> bytes:
    """A line that fits only this content, as this program wrote it."""
    return b"%s %d\n" % (_program().hex().encode(), zlib.crc32(body))


@cache
def _program() -> bytes:
    versions = sys.version, ox.__version__, jinja2.__version__
    return stamp(program_stamp(), repr(versions).encode())
