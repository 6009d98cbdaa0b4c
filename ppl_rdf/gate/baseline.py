"""A baseline: a file of known findings, each by its identity, so that only new ones fail."""

import json
import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from collections.abc import Set as AbstractSet
from functools import cache, partial
from itertools import starmap
from operator import attrgetter
from typing import NamedTuple

from ppl_rdf._util.frozen import replace
from ppl_rdf.gate.codes import CODES, RULE_CODES
from ppl_rdf.gate.findings import GateFinding, path_from
from ppl_rdf.languages.files import read_text
from ppl_rdf.model.diagnostics import InputError, OptionError, Position, UnknownNameError
from ppl_rdf.saving import save_file

VERSION = 1
MAX_BYTES = 64 << 20

_STEP_BY_STEP = ("deadlock", "livelock", "unanswered-wait", "mutual-wait", "untaken-message")
_TWINS = "no-duplicate-sequence-flows"  # which of two like flows it names turns on their order
_CHANGED = (
    "the baseline has this, but it may hide other faults, and the logic is not the same as then; "
    "mend it, or review the change and update the baseline"
)


class Entry(NamedTuple):
    """A known finding. Its `file` is as the baseline's folder sees it; `message` is for readers."""

    file: str
    code: str
    owner: str
    elements: tuple[str, ...]
    message: str
    digest: str = ""
    partial: bool = False


class Baseline(NamedTuple):
    """The entries of a baseline file."""

    file: str
    entries: Sequence[Entry] = ()

    def entries_for(self, findings: Iterable[GateFinding]) -> list[Entry]:
        """The entry that each finding would have here."""
        path = cache(partial(path_from, os.path.dirname(self.file)))
        return [
            Entry(path(f.file), f.code, f.owner, f.elements, f.message, f.digest, f.partial)
            for f in findings
        ]

    def is_gone(self, entry: Entry) -> bool:
        """Whether an entry's file no longer exists."""
        return self._is_gone(entry.file)

    def _is_gone(self, file: str) -> bool:
        return not os.path.lexists(os.path.join(os.path.dirname(self.file), file))

    def applied(self, findings: Sequence[GateFinding]) -> tuple[list[GateFinding], list[Entry]]:
        """The findings, with the known ones marked, and the entries that fit none.

        An entry excuses one finding. It follows its file if that was moved or renamed.
        """
        new = dict(enumerate(self.entries_for(findings)))
        is_gone = cache(self._is_gone)
        gone = {entry for entry in self.entries if any(entry[2:4]) and is_gone(entry.file)}
        left = _pair_unchanged(new, self.entries, gone)
        changed = {n: new.pop(n) for n, entry in list(new.items()) if entry.partial}
        left = _pair_identical(new, left, gone)
        _drop_covered(new, self.entries)
        alike = set(changed)
        new |= changed
        left = _pair_identical(changed, left, gone)
        alike.difference_update(changed)

        def marked(number: int, finding: GateFinding) -> GateFinding:
            if number in alike:
                return replace(finding, details=(_CHANGED, *finding.details))
            return finding if number in new else replace(finding, known=True)

        return list(starmap(marked, enumerate(findings))), left


def _pair_unchanged(
    new: dict[int, Entry], old: Sequence[Entry], gone: AbstractSet[Entry]
) -> list[Entry]:
    """Takes from `new` what a partial search finds in logic whose digest an old entry has.

    Which faults such a search comes to can turn on the order of the elements, but all of them
    were there before. Returns the old entries that are of no such logic.
    """
    # The task at fault may be in any file that a rule's start calls, so its file tells nothing.
    rules = {n: entry for n, entry in new.items() if entry.digest and entry.code in RULE_CODES}
    numbers = set(rules)
    old = _pair(rules, old, attrgetter("code", "digest"))
    for number in numbers.difference(rules):
        del new[number]
    before = defaultdict[tuple[str, str], list[Entry]](list)
    for entry in old:
        if entry.digest and entry.code not in RULE_CODES:
            before[entry.file, entry.digest].append(entry)
    moved = {key[1]: entries for key, entries in before.items() if not gone.isdisjoint(entries)}
    now = defaultdict[tuple[str, str], list[int]](list)
    for number, entry in new.items():
        now[entry.file, entry.digest].append(number)
    used = set()
    for key, found in now.items():
        entries = before.get(key) or moved.pop(key[1], [])
        if entries and any(each.partial for each in (*entries, *map(new.__getitem__, found))):
            used.update(entries)
            for number in found:
                del new[number]
    return [entry for entry in old if entry not in used]


def _pair_identical(
    new: dict[int, Entry], old: Sequence[Entry], gone: AbstractSet[Entry]
) -> list[Entry]:
    """Takes from `new` each entry that has an old one's identity. Returns the other old ones."""
    left = _pair(new, _pair(new, old, lambda entry: entry[:5]), lambda entry: entry[:4])
    left = _pair(new, left, lambda e: (*e[:3], e.message if e.code == _TWINS else e.elements))
    unmoved = _pair(new, [each for each in left if each in gone], lambda entry: entry[1:4])
    return [*(each for each in left if each not in gone), *unmoved]


def _drop_covered(new: dict[int, Entry], old: Sequence[Entry]) -> None:
    """Takes from `new` each wait or loop whose steps were all at fault before, however grouped."""
    known = {
        (*each[:3], step) for each in old if each.code in _STEP_BY_STEP for step in each.elements
    }
    for number, entry in list(new.items()):
        if entry.elements and known.issuperset((*entry[:3], step) for step in entry.elements):
            del new[number]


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
    lines = (json.dumps(_fields(each), ensure_ascii=False) for each in sorted(baseline.entries))
    body = ",".join(f"\n    {line}" for line in lines)
    text = f'{{\n  "version": {VERSION},\n  "findings": [{body}\n  ]\n}}\n'
    save_file(baseline.file, [text.encode(errors="backslashreplace")])


def _fields(entry: Entry) -> dict[str, object]:
    optional = entry._field_defaults
    return {name: held for name, held in entry._asdict().items() if held or name not in optional}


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
        raise InputError.at(_slip(fault), Position(fault.lineno, fault.colno), file) from None
    except (RecursionError, ValueError):
        held = None
    match held:
        case {"version": int(version)} if version > VERSION:
            raise InputError.at("a later version of ppl wrote this baseline; upgrade", file=file)
        case {"version": 1, "findings": list(entries)}:
            return Baseline(file, [_entry(each, n, file) for n, each in enumerate(entries, 1)])
    message = f'not a baseline: it needs "version": {VERSION}, and a list of "findings"'
    raise InputError.at(message, Position(1), file)


def _slip(fault: json.JSONDecodeError) -> str:
    """What is wrong with a baseline that is no JSON, in terms of how it came to be so."""
    before, rest = fault.doc[: fault.pos].rstrip(), fault.doc[fault.pos :]
    if not (before or rest):
        return "this baseline is empty; update it, or restore it"
    if rest.startswith("<<<<<<<"):
        return "a merge conflict; resolve it"
    if before.endswith(",") and rest.startswith(("]", "}")):
        return f"not JSON: remove the comma before this {rest[0]!r}"
    return f"not JSON: {'it can have no comments' if rest.startswith(('//', '#')) else fault.msg}"


def _entry(held: object, number: int, file: str) -> Entry:
    given = {k: v for k, v in held.items() if v is not None} if isinstance(held, dict) else {}
    match {"message": ""} | Entry._field_defaults | given:
        case {
            "file": str(path),
            "code": str(code),
            "owner": str(owner),
            "elements": list(ids),
            "message": str(message),
            "digest": str(digest),
            "partial": bool(is_partial),
        } if all(isinstance(each, str) for each in ids):
            if code not in CODES:
                unknown = UnknownNameError("code", code, CODES)
                raise InputError.at(f"finding {number}: {unknown}", file=file)
            path = unicodedata.normalize("NFC", path.replace("\\", "/"))
            return Entry(path, code, owner, tuple(ids), message, digest, is_partial)
    wanted = 'a "file", a "code" and an "owner" in quotes, and a list of "elements"'
    raise InputError.at(f"finding {number} needs {wanted}", file=file)
