"""Parsing, linking and working on each file, with only the files that it wants at hand.

Whatever the ledger already holds under the same stamp is not done again.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from math import ceil
from typing import TypeVar

from ppl_rdf._util.digraph import reachable
from ppl_rdf._util.stamps import stamp
from ppl_rdf.bulk import tasks
from ppl_rdf.bulk.build_cache import BuildCache, Entry, Stage
from ppl_rdf.bulk.schedule import Group, waves
from ppl_rdf.bulk.tasks import Batch, Job
from ppl_rdf.bulk.workers import Workers
from ppl_rdf.languages.files import File
from ppl_rdf.loading.keys import CALL
from ppl_rdf.loading.packing import pack, unpack
from ppl_rdf.loading.parse import ReadOptions
from ppl_rdf.model.diagnostics import Diagnostic, InputError
from ppl_rdf.model.io import Progress

_T = TypeVar("_T")

BATCH_BYTES = 200_000  # enough to dwarf the cost of sending, and little to hold as triples


class Pipeline:
    def __init__(self, ledger: BuildCache, workers: Workers, progress: Progress) -> None:
        self.ledger, self._workers, self._progress = ledger, workers, progress
        self.edits: Mapping[str, bytes] = {}
        """What a map changes in each linked source, packed. It is done as each is worked on."""

    def parse(self, files: Sequence[File], reading: ReadOptions) -> None:
        """Brings the first stage up to date with these files, and forgets all others."""
        for path in set(self.ledger.paths(Stage.PARSED)).difference(file.path for file in files):
            self.ledger.forget(Stage.PARSED, path)
        reading = reading._replace(diagrams=reading.diagrams is not False)  # packing reads them
        batches = _filled(self._changed(files), lambda read: len(read[2]), BATCH_BYTES)
        for entries in self._workers.map(partial(tasks.parse, reading), batches):
            for stage, entry in entries:
                self.ledger.put(stage, entry)

    def _changed(self, files: Sequence[File]) -> Iterator[tuple[File, bytes, bytes]]:
        for done, file in enumerate(files):
            self._progress("reading", done, len(files))
            try:
                data = file.read()
            except InputError as fault:
                self.ledger.put(Stage.PARSED, Entry(file.path, b"?", notes=pack(fault.diagnostics)))
                continue
            content = stamp(data, bytes(file.in_folder))
            if content != self.ledger.get(Stage.PARSED, file.path, "stamp"):
                yield file, content, data

    def notes(self, stage: Stage, files: Iterable[File]) -> tuple[Diagnostic, ...]:
        """Why files could not be parsed, or what was said of those that were linked."""
        notes = dict(self.ledger.each(stage, "notes"))
        return tuple(
            replace(diagnostic, file=file.name)
            for file in files
            if file.path in notes
            for diagnostic in unpack(notes[file.path])
        )

    def link(self) -> None:
        """Brings the second stage up to date. An import can lead on, so this may take rounds."""
        ledger = self.ledger
        if ledger.untouched:
            return
        paths = ledger.paths(Stage.PARSED, "head")
        for path in set(ledger.paths(Stage.LINKED)).difference(paths):
            ledger.forget(Stage.LINKED, path)
        while paths:
            groups = self._watched("linking", [[path] for path in paths])
            batches = self._batches(Stage.PARSED, groups, (), len(paths))
            paths = []
            for entries in self._workers.map(tasks.link, batches):
                for entry in entries:
                    if entry.body:
                        ledger.put(Stage.LINKED, entry)
                    else:
                        ledger.want(Stage.PARSED, entry.path, entry.wants)
                        paths.append(entry.path)

    def survey(self, task: Callable[[Sequence[bytes]], _T]) -> Iterator[_T]:
        """What a task makes of the bodies of all linked sources, a batch at a time, in order."""
        bodies = (body for _, body in self.ledger.each(Stage.LINKED, "body"))
        return self._workers.map(task, _filled(bodies, len, 4 * BATCH_BYTES))  # it is light work

    def work(self, job: Job, base: str) -> Iterator[tuple[str, bytes]]:
        """The path and output of each file that the job had yet to do, callees first.

        A file that is gone has an empty output.
        """
        ledger = self.ledger
        if ledger.untouched:
            return
        paths = ledger.paths(Stage.LINKED)
        for path in () if ledger.lasting else ledger.paths(Stage.DONE):  # another job's
            ledger.forget(Stage.DONE, path)
        for path in sorted(set(ledger.paths(Stage.DONE)).difference(paths)):
            ledger.forget(Stage.DONE, path)
            yield path, b""
        finished: set[str] = set()
        sent = received = 0

        def batches() -> Iterator[Batch | None]:
            nonlocal sent
            for wave in waves(paths, self._callees):
                most = ceil(sum(map(len, wave)) / self._workers.jobs)
                for batch in self._batches(Stage.LINKED, wave.called, finished, most):
                    sent += len(batch.entries)
                    yield batch
                awaited = sent
                for batch in self._batches(Stage.LINKED, wave.uncalled, finished, most):
                    sent += len(batch.entries)
                    yield batch._replace(is_awaited=ledger.lasting)  # a later edit may call it
                while received < awaited:
                    yield None
                finished.update(path for group in wave.called for path in group)

        for done in self._workers.map(partial(tasks.work, job, base), batches()):
            for entry, output in done:
                ledger.put(Stage.DONE, entry)
                self._progress("working", received, len(paths))
                received += 1
                yield entry.path, output
        self._progress("working", len(paths), len(paths))

    def _watched(self, stage: str, groups: Sequence[Group]) -> Iterator[Group]:
        for done, group in enumerate(groups):
            self._progress(stage, done, len(groups))
            yield group

    def _callees(self, path: str) -> Iterator[str]:
        for key in self.ledger.wanted_by(Stage.LINKED, path):
            yield from self.ledger.offering(Stage.LINKED, key) if key.startswith(CALL) else ()

    def _batches(
        self, stage: Stage, groups: Iterable[Group], finished: Container[str], most: int
    ) -> Iterator[Batch]:
        """The groups whose next stage is out of date, each with all that it wants.

        A batch ends with `most` files, or with enough bytes. But it grows at least about as large
        as the heads that it carries, so the work stays linear even where every file wants every
        other.
        """
        ledger, edits = self.ledger, self.edits

        def endings(path: str) -> bytes:
            return ledger.get(Stage.DONE, path, "head") if path in finished else b""

        @lru_cache(maxsize=4096)
        def is_charted(path: str) -> bool:
            """Whether a file goes whole to its callers, since values bear on their runs."""
            known = endings(path)
            return bool(known) and any(each.needs_chart for each in unpack(known).values())

        def carried_part(path: str) -> bytes:
            return ledger.get(stage, path, "body" if is_charted(path) else "head")

        @lru_cache(maxsize=4096)
        def further(key: str) -> Sequence[str]:
            charted = filter(is_charted, ledger.offering(stage, key) if finished else ())
            return [each for path in charted for each in ledger.wanted_by(stage, path)]

        @lru_cache(maxsize=4096)
        def key_stamp(key: str) -> bytes:
            paths = ledger.offering(stage, key)
            heads = (carried_part(path) + edits.get(path, b"") for path in paths)
            return stamp(*heads, *map(endings, paths if key.startswith(CALL) else ()))

        def batch() -> Batch:
            own = {entry.path for entry in entries}
            others = sorted(heads.keys() - own)
            known = [*filter(None, (endings(p) for p in others if not is_charted(p)))]
            edited = {path: edits[path] for path in (*own, *others) if path in edits}
            return Batch(entries, [heads[path] for path in others], known, edited)

        entries: list[Entry] = []
        heads: dict[str, bytes] = {}
        keys: set[str] = set()
        own_size = carried = 0
        for group in groups:
            wants = {path: ledger.wanted_by(stage, path) for path in sorted(group)}
            wanted = sorted(reachable({key for each in wants.values() for key in each}, further))
            own = (ledger.get(stage, path, "stamp") + edits.get(path, b"") for path in wants)
            current = stamp(*own, *map(key_stamp, wanted if ledger.lasting else ()))
            if all(ledger.get(Stage(stage + 1), path, "stamp") == current for path in group):
                continue
            for path, each in wants.items():
                entries.append(
                    Entry(path, current, body=ledger.get(stage, path, "body"), wants=each)
                )
                own_size += len(entries[-1].body)
            for path in {
                p for key in wanted if key not in keys for p in ledger.offering(stage, key)
            }:
                if path not in heads and path not in wants:
                    heads[path] = carried_part(path)
                    carried += len(heads[path])
            keys.update(wanted)
            if (own_size > BATCH_BYTES or len(entries) >= most) and own_size * 4 > carried:
                yield batch()
                entries, heads, keys, own_size, carried = [], {}, set(), 0, 0
        yield from [batch()] if entries else ()


def _filled(items: Iterable[_T], size: Callable[[_T], int], limit: int) -> Iterator[list[_T]]:
    """The items in batches, each of which ends as soon as their sizes pass the limit."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + size(item)) > limit:
            yield batch
            batch, total = [], 0
    yield from [batch] if batch else ()
