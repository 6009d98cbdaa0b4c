"""Writing files so that a target is replaced only by a complete result."""

import os
from collections.abc import Iterable, Mapping

from ppl_rdf.model.diagnostics import InputError

StrPath = str | os.PathLike[str]


def save_file(target: StrPath, chunks: Iterable[str | bytes]) -> None:
    """Writes text as UTF-8. A pipe or device is written to directly."""
    _save({os.fspath(target): chunks})


def save_folder(target: StrPath, files: Mapping[str, str | bytes]) -> None:
    """Writes files by their relative paths. None is replaced until all are complete."""
    for path in files:
        if os.path.isabs(path) or ".." in path.replace("\\", "/").split("/"):
            raise InputError.at(f"the path {path!r} would lie outside {target}")
    _save({os.path.join(target, path): [content] for path, content in files.items()})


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
