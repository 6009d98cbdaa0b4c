"""Writing files so that a target is replaced only by a complete result, and an input never."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ppl_rdf.model.diagnostics import SaveError
from ppl_rdf.saving.drafts import draft_folder, draft_for, swap_in, unfinished

if TYPE_CHECKING:
    from ppl_rdf.model.catalog import Catalog

StrPath = str | os.PathLike[str]

SHARD_BYTES = 1 << 28


def is_folder(target: StrPath) -> bool:
    """Whether a target is a folder, or is written as one."""
    return os.path.isdir(target) or os.fspath(target).endswith(("/", os.sep))


def refuse_overwrite(targets: Iterable[StrPath | None], inputs: Iterable[str | None]) -> None:
    """Raises `SaveError` if a target is one of the inputs, under any name."""
    taken = {_identity(each): os.fspath(each) for each in targets if each and os.path.isfile(each)}
    for file in inputs if taken else ():
        if file and os.path.isfile(file) and (target := taken.get(_identity(file))):
            raise SaveError("this is one of the inputs; write somewhere else", target)


def _identity(file: StrPath) -> tuple[int, int | str]:
    """Some file systems number no files."""
    status = os.stat(file)
    return status.st_dev, status.st_ino or os.path.realpath(file)


def model_files(catalog: Catalog) -> Iterator[str]:
    """The files that hold models. An earlier trace in their folder is read too, and may go."""
    return (each.file for each in catalog.sources if each.procedures or each.declarations)


def save_file(target: StrPath, chunks: Iterable[str | bytes]) -> None:
    """Writes text as UTF-8. A pipe or device is written to directly."""
    with writing_to(target):
        if os.path.exists(target) and not os.path.isfile(target):
            _write(target, chunks)
            return
        real = os.path.realpath(target)
        with draft_folder(os.path.dirname(real)) as draft:
            _write(made := os.path.join(draft, "file"), chunks, like=real)
            os.replace(made, real)


def save_folder(
    target: StrPath, files: Mapping[str, str | bytes], inputs: Iterable[str] = ()
) -> None:
    """Writes files by their relative paths. None is replaced until all are complete."""
    for path in files:
        if os.path.isabs(path) or ".." in path.replace("\\", "/").split("/"):
            raise SaveError(f"the path {path!r} would lie outside this folder", os.fspath(target))
    refuse_overwrite((os.path.join(target, path) for path in files), inputs)
    folder = os.path.realpath(target)
    places = {path: os.path.realpath(os.path.join(folder, path)) for path in files}
    with writing_to(target), draft_for(folder) as made:
        for path, place in places.items():
            with writing_to(os.path.join(target, path)):
                _write(os.path.join(made, path), [files[path]], like=place)
        if not os.path.exists(folder):
            swap_in(made, folder)
            return
        for place in places.values():
            os.makedirs(os.path.dirname(place), exist_ok=True)
        with unfinished(folder, made):
            for path, place in places.items():
                os.replace(os.path.join(made, path), place)


def save_shards(folder: StrPath, extension: str, pieces: Iterable[str | bytes]) -> None:
    """Writes whole lines as files for a store's bulk loader, in place of any earlier shards."""
    real = os.path.realpath(folder)
    if os.path.exists(real) and not all(map(_is_shard, os.listdir(real))):
        raise SaveError("this holds files other than shards; name a new folder", real)
    if os.path.ismount(real):
        raise SaveError("a mount point cannot be replaced; name a folder in it", real)
    pieces = iter(pieces)

    def shard(piece: str | bytes) -> Iterator[str | bytes]:
        size = len(piece)
        yield piece
        while size < SHARD_BYTES and (more := next(pieces, None)) is not None:
            size += len(more)
            yield more

    with writing_to(folder), draft_folder(os.path.dirname(real)) as draft:
        os.mkdir(made := os.path.join(draft, "folder"))
        for number, first in enumerate(pieces, 1):
            _write(os.path.join(made, f"part-{number:05}{extension}"), shard(first))
        swap_in(made, real)


def _is_shard(name: str) -> bool:
    return bool(re.fullmatch(r"part-\d+\.n[tq]", name))


@contextmanager
def writing_to(target: StrPath) -> Iterator[None]:
    """Turns what the system refuses into an error that names the target, and not its draft."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as fault:
        message = f"cannot write this: {fault.strerror or fault}"
        raise SaveError(message, os.fspath(target), fault.errno) from None


def _write(path: StrPath, chunks: Iterable[str | bytes], like: str = "") -> None:
    """With `like`, the file has the permissions of the one that it is to replace."""
    if os.path.isdir(like):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
    os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    with open(path, "wb") as file:
        if os.path.exists(like):
            os.chmod(path, os.stat(like).st_mode & 0o777)
        for chunk in chunks:
            file.write(chunk.encode() if isinstance(chunk, str) else chunk)
