"""Writing files so that a target is replaced only by a complete result, and an input never."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import TYPE_CHECKING

from ppl_rdf.model.diagnostics import InputError

if TYPE_CHECKING:
    from ppl_rdf.model.catalog import Catalog

StrPath = str | os.PathLike[str]

SHARD_BYTES = 1 << 28


def is_folder(target: StrPath) -> bool:
    """Whether a target is a folder, or is written as one."""
    return os.path.isdir(target) or os.fspath(target).endswith(("/", os.sep))


def spare(targets: Iterable[StrPath | None], inputs: Iterable[str | None]) -> None:
    """Raises `InputError` if a target is one of the inputs, under any name."""
    taken = {_identity(each): os.fspath(each) for each in targets if each and os.path.isfile(each)}
    for file in inputs if taken else ():
        if file and os.path.isfile(file) and (target := taken.get(_identity(file))):
            raise InputError.at("this is one of the inputs; write somewhere else", file=target)


def _identity(file: StrPath) -> tuple[int, int | str]:
    """Some file systems number no files."""
    status = os.stat(file)
    return status.st_dev, status.st_ino or os.path.realpath(file)


def model_files(catalog: Catalog) -> Iterator[str]:
    """The files that hold models. An earlier trace in their folder is read too, and may go."""
    return (each.file for each in catalog.sources if each.procedures or each.declarations)


def save_file(target: StrPath, chunks: Iterable[str | bytes]) -> None:
    """Writes text as UTF-8. A pipe or device is written to directly."""
    _save({os.fspath(target): chunks})


def save_folder(
    target: StrPath, files: Mapping[str, str | bytes], inputs: Iterable[str] = ()
) -> None:
    """Writes files by their relative paths. None is replaced until all are complete."""
    for path in files:
        if os.path.isabs(path) or ".." in path.replace("\\", "/").split("/"):
            raise InputError.at(f"the path {path!r} would lie outside {target}")
    spare((os.path.join(target, path) for path in files), inputs)
    _save({os.path.join(target, path): [content] for path, content in files.items()})


def save_shards(folder: StrPath, extension: str, pieces: Iterable[str | bytes]) -> None:
    """Writes whole lines as files for a store's bulk loader, in place of any earlier shards."""
    import shutil

    folder = os.path.realpath(folder)
    if os.path.exists(folder) and not all(
        map(re.compile(r"part-\d+\.n[tq]").fullmatch, os.listdir(folder))
    ):
        raise InputError.at("this holds files other than shards; name a new folder", file=folder)
    parent, name = os.path.split(folder)
    draft, old = (os.path.join(parent, f".{name}.{os.getpid()}.{end}") for end in ("part", "old"))
    pieces = iter(pieces)

    def shard(piece: str | bytes) -> Iterator[str | bytes]:
        size = len(piece)
        yield piece
        while size < SHARD_BYTES and (more := next(pieces, None)) is not None:
            size += len(more)
            yield more

    try:
        for number, first in zip(count(1), pieces):
            save_file(os.path.join(draft, f"part-{number:05}{extension}"), shard(first))
        if os.path.exists(folder):
            os.rename(folder, old)
        os.rename(draft, folder)
    finally:
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)


def _save(files: Mapping[str, Iterable[str | bytes]]) -> None:
    drafts: dict[str, str] = {}
    target = ""
    try:
        for target, chunks in files.items():
            if os.path.exists(target) and not os.path.isfile(target):
                _write(target, chunks)
                continue
            real = os.path.realpath(target)
            folder, name = os.path.split(real)
            os.makedirs(folder, exist_ok=True)
            drafts[real] = draft = os.path.join(
                folder, f".{name[:100]}.{os.getpid()}-{len(drafts)}.part"
            )
            _write(draft, chunks, os.stat(real).st_mode & 0o777 if os.path.exists(real) else None)
        for target in list(drafts):
            os.replace(drafts[target], target)
            del drafts[target]
    except BrokenPipeError:
        raise
    except OSError as fault:
        raise InputError.at(f"cannot write this: {fault.strerror}", file=target) from None
    finally:
        for draft in filter(os.path.exists, drafts.values()):
            os.unlink(draft)


def _write(path: str, chunks: Iterable[str | bytes], mode: int | None = None) -> None:
    with open(path, "wb") as file:
        if mode is not None:
            os.chmod(path, mode)
        for chunk in chunks:
            file.write(chunk.encode() if isinstance(chunk, str) else chunk)
