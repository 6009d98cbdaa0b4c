"""A baseline: a file of known findings, each by its identity, so that only new ones fail."""

import json
import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from ppl_rdf._util.frozen import replace
from ppl_rdf.gate.findings import GateFinding, path_from
from ppl_rdf.languages.files import read_text
from ppl_rdf.model.diagnostics import InputError, OptionError, Position
from ppl_rdf.saving import save_file

VERSION = 1
MAX_BYTES = 64 << 20


class Entry(NamedTuple):
    """A known finding. Its `file` is as the baseline's folder sees it; `message` is for readers."""

    file: str
    code: str
    owner: str
    elements: tuple[str, ...]
    message: str


class Baseline(NamedTuple):
    """The entries of a baseline file."""

    file: str
    entries: Sequence[Entry] = ()

    def entries_for(self, findings: Iterable[GateFinding]) -> list[Entry]:
        """The entry that each finding would have here."""
        path = cache(partial(path_from, os.path.dirname(self.file)))
        return [Entry(path(f.file), f.code, f.owner, f.elements, f.message) for f in findings]

    def is_gone(self, entry: Entry) -> bool:
        """Whether an entry's file no longer exists."""
        return not os.path.lexists(os.path.join(os.path.dirname(self.file), entry.file))

    def applied(self, findings: Sequence[GateFinding]) -> tuple[list[GateFinding], list[Entry]]:
        """The findings, with the known ones marked, and the entries that fit none.

        An entry excuses one finding. It follows its file if that was moved or renamed.
        """
        new, left = dict(enumerate(self.entries_for(findings))), list(self.entries)
        left = _pair(new, left, lambda entry: entry)
        left = _pair(new, left, lambda entry: entry[:4])
        gone = {entry for entry in left if any(entry[2:4]) and self.is_gone(entry)}
        unmoved = _pair(new, [each for each in left if each in gone], lambda entry: entry[1:4])
        marked = [
            each if n in new else replace(each, known=True) for n, each in enumerate(findings)
        ]
        return marked, [*(each for each in left if each not in gone), *unmoved]


def _pair(
    new: dict[int, Entry], old: Sequence[Entry], key: Callable[[Entry], Hashable]
) -> list[Entry]:
    """Takes from `new` each entry that an old one fits by the key. Returns the other old ones."""
    waiting = defaultdict(list)
    for entry in old:
        waiting[key(entry)].append(entry)
    for n, entry in list(new.items()):
        if fitting := waiting.get(key(entry)):
            fitting.pop()
            del new[n]
    return [entry for entries in waiting.values() for entry in entries]


def write_baseline(baseline: Baseline) -> None:
    """Writes JSON with one line for each entry, sorted, so that a change is easy to review."""
    lines = (json.dumps(each._asdict(), ensure_ascii=False) for each in sorted(baseline.entries))
    body = ",".join(f"\n    {line}" for line in lines)
    text = f'{{\n  "version": {VERSION},\n  "findings": [{body}\n  ]\n}}\n'
    save_file(baseline.file, [text.encode(errors="backslashreplace")])


def read_baseline(file: str) -> Baseline:
    """The baseline in a file. Raises `InputError` if it is missing, malformed or too large."""
    if not os.path.isfile(file):
        message = "there is no such baseline; make it with `update_baseline`"
        raise OptionError(message, "update_baseline", file=file)
    if os.path.getsize(file) > MAX_BYTES:
        raise InputError.at(f"this baseline is over the limit of {MAX_BYTES >> 20} MiB", file=file)
    try:
        held = json.loads(read_text(file))
    except json.JSONDecodeError as fault:
        conflict = fault.doc.startswith("<<<<<<<", fault.pos)
        message = "a merge conflict; resolve it" if conflict else f"not JSON: {fault.msg}"
        raise InputError.at(message, Position(fault.lineno, fault.colno), file) from None
    except (RecursionError, ValueError):
        held = None
    match held:
        case {"version": int(version)} if version > VERSION:
            raise InputError.at("a later version of ppl wrote this baseline; upgrade", file=file)
        case {"version": 1, "findings": list(entries)}:
            return Baseline(file, [_entry(each, n, file) for n, each in enumerate(entries, 1)])
    message = f'not a baseline: it needs "version": {VERSION}, and a list of "findings"'
    raise InputError.at(message, Position(1), file)


def _entry(held: object, number: int, file: str) -> Entry:
    match {"message": ""} | held if isinstance(held, dict) else held:
        case {
            "file": str(path),
            "code": str(code),
            "owner": str(owner),
            "elements": list(ids),
            "message": str(message),
        } if all(isinstance(each, str) for each in ids):
            path = unicodedata.normalize("NFC", path.replace("\\", "/"))
            return Entry(path, code, owner, tuple(ids), message)
    wanted = 'a "file", a "code" and an "owner" in quotes, and a list of "elements"'
    raise InputError.at(f"finding {number} needs {wanted}", file=file)
