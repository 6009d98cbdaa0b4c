"""Parsing, linking and working on each file, with only the files that it wants at hand.

Whatever the ledger already holds under the same stamp is not done again.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from math import ceil
from typing import TypeVar
from zlib import crc32

from ppl_rdf._util.digraph import reachable
from ppl_rdf._util.frozen import replace
from ppl_rdf._util.stamps import stamp
from ppl_rdf.bulk import tasks
from ppl_rdf.bulk.arena import without_garbage
from ppl_rdf.bulk.batches import Batcher
from ppl_rdf.bulk.build_cache import BuildCache, Entry, Stage
from ppl_rdf.bulk.schedule import Group, Wave, waves
from ppl_rdf.bulk.tasks import Batch, Job, Reading
from ppl_rdf.bulk.workers import Workers
from ppl_rdf.languages.files import File
from ppl_rdf.languages.registry import BPMN, READABLE, by_extension
from ppl_rdf.loading.keys import CALL
from ppl_rdf.loading.packing import pack, unpack
from ppl_rdf.loading.parse import ReadOptions
from ppl_rdf.model.diagnostics import Diagnostic, InputError
from ppl_rdf.model.io import Progress

_T = TypeVar("_T")
_R = TypeVar("_R")

# Of SPARK-L: most of a second's work, so that few files need another batch, and little to hold.
BATCH_BYTES = 600_000
_PACKED = 5  # bytes of a packed source, for one of SPARK-L


class Pipeline:
    """The stages that the files of a library go through, and the workers that take them there."""

    def __init__(self, ledger: BuildCache, workers: Workers, progress: Progress) -> None:
        self.ledger, self._workers, self._progress = ledger, workers, progress
        self.edits: Mapping[str, bytes] = {}
        """What a map changes in each linked source, packed. It is done as each is worked on."""
        self._files: Mapping[str, File] = {}
        self._reading = ReadOptions()
        self._batch_of: dict[str, int] = {}  # the batch in which each file was first read

    def _map(self, task: partial[_R], batches: Iterable[_T | None]) -> Iterator[_R]:
        """The batches of a lasting ledger are many and small, and not worth a fork each."""
        is_plain = self.ledger.lasting
        return self._workers.map(task if is_plain else partial(without_garbage, task), batches)

    # Parsing

    def parse(self, files: Sequence[File], how: Reading) -> None:
        """Brings the first stage up to date with these files, and forgets all others."""
        self._files = {file.path: file for file in files}
        for path in set(self.ledger.paths(Stage.PARSED)).difference(self._files):
            self.ledger.forget(Stage.PARSED, path)
        self._reading = how.options._replace(diagrams=how.options.diagrams is not False)
        how = how._replace(options=self._reading)  # packing reads a diagram in any case
        for number, paths in enumerate(self._parsed(how, files, self._changed(files))):
            self._batch_of.update(dict.fromkeys(paths, number))

    def _parsed(
        self, how: Reading, files: Sequence[File], read: Iterable[tuple[File, bytes, bytes]]
    ) -> Iterator[list[str]]:
        """Puts in the ledger what some files gave, and yields the paths of each batch."""
        sizes = {file: _work_in(file) for file in files}
        limit = self._even(sum(sizes.values()), BATCH_BYTES)
        batches = _filled(read, lambda each: sizes[each[0]], limit)
        for entries in self._map(partial(tasks.parse, how), batches):
            for stage, entry in entries:
                self.ledger.put(stage, entry)
            yield [entry.path for _, entry in entries]

    def _even(self, total: int, most: int) -> int:
        """The largest size of batch, up to a limit, that gives each worker as many as the rest."""
        jobs = self._workers.jobs
        return most and total // (jobs * (ceil(total / jobs / most) or 1))

    def _changed(self, files: Sequence[File]) -> Iterator[tuple[File, bytes, bytes]]:
        for done, file in enumerate(files):
            self._progress("reading", done, len(files))
            try:
                data = file.read()
            except InputError as fault:
                self.ledger.put(Stage.PARSED, Entry(file.path, b"?", notes=pack(fault.diagnostics)))
                continue
            content = self._stamp(file, data)
            if content != self.ledger.get(Stage.PARSED, file.path, "stamp"):
                yield file, content, data

    def _stamp(self, file: File, data: bytes) -> bytes:
        is_kept = self.ledger.lasting  # else it only has to tell of an edit during this job
        return stamp(data, bytes(file.in_folder)) if is_kept else crc32(data).to_bytes(4)

    def _parse_again(self, paths: Collection[str]) -> None:
        """Takes some files back to the first stage."""

        def read(file: File) -> tuple[File, bytes, bytes]:
            content = self._stamp(file, data := file.read())
            if content != self.ledger.get(Stage.PARSED, file.path, "stamp"):
                raise InputError.at("this file changed while it was being read", file=file.name)
            self.ledger.forget(Stage.LINKED, file.path)
            self.ledger.forget(Stage.DONE, file.path)
            return file, content, data

        files = [self._files[path] for path in sorted(paths)]
        for _ in self._parsed(Reading(self._reading), files, map(read, files)):
            pass

    def notes(self, stage: Stage, files: Iterable[File]) -> tuple[Diagnostic, ...]:
        """Why files could not be parsed, or what was said of those that were linked."""
        notes = dict(self.ledger.each(stage, "notes"))
        return tuple(
            replace(diagnostic, file=file.name)
            for file in files
            if file.path in notes
            for diagnostic in unpack(notes[file.path])
        )

    # Linking

    def link(self) -> None:
        """Brings the second stage up to date, and takes back what was done on a wrong guess."""
        ledger = self.ledger
        if ledger.untouched:
            return
        paths = ledger.paths(Stage.PARSED, "head")
        for path in set(ledger.paths(Stage.LINKED)).difference(paths):
            ledger.forget(Stage.LINKED, path)
        if ledger.lasting:
            self._link(paths)
            return
        mislinked = self._misled(Stage.PARSED, ledger.paths(Stage.LINKED), self._batch_of)
        self._take_back(mislinked)
        self._link(set(paths).difference(ledger.paths(Stage.LINKED)))
        self._link(self._take_back(()))  # now that it is known what the others offer to callers

    def _misled(self, stage: Stage, paths: Iterable[str], seen: Mapping[str, int]) -> set[str]:
        """Those files that want one which was not `seen` with them, or one that is so misled.

        Only at the second stage does that spread: an outline is the same however it is linked.
        """
        ledger, seekers = self.ledger, defaultdict(list)
        for path in paths:
            for key in ledger.wanted_by(stage, path):
                seekers[key].append(path)
        misled, offers = set[str](), defaultdict(list)
        for key, own in seekers.items():
            offering = ledger.offering(stage, key)
            batches = set(map(seen.get, offering))
            misled.update(path for path in own if batches != {seen[path]})
            for path in offering if stage is Stage.LINKED else ():
                offers[path].append(key)
        return set(
            reachable(misled, lambda at: (p for key in offers[at] for p in seekers.pop(key, ())))
        )

    def _take_back(self, mislinked: Collection[str]) -> list[str]:
        """Undoes the linking of some files, and each job that did not see all that it wants.

        Gives the paths of the files that are to be linked again.
        """
        done = set(self.ledger.paths(Stage.DONE)).difference(mislinked)
        seen = {path: self._batch_of[path] for path in done}
        return self._undo(self._misled(Stage.LINKED, done, seen), mislinked)

    def _undo(self, done: Iterable[str], linked: Collection[str] = ()) -> list[str]:
        """Forgets that files were `done` or `linked`, and gives those that must be linked again."""
        again = set(linked)
        for path in done:
            self.ledger.forget(Stage.DONE, path)
            again.update([] if self.ledger.size(Stage.LINKED, path) else [path])
        self._parse_again(again)
        return sorted(again.difference(self.ledger.paths(Stage.LINKED)))

    def _link(self, paths: Collection[str]) -> None:
        """An import can lead on, so this may take rounds."""
        ledger = self.ledger
        while paths:
            batcher = Batcher(ledger, Stage.PARSED, partial(ledger.wanted_by, Stage.PARSED), {})
            groups = self._watched("linking", [[path] for path in sorted(paths)])
            most = ceil(len(paths) / self._workers.jobs)
            batches = map(batcher.batch, batcher.filled(groups, _PACKED * BATCH_BYTES, most))
            paths = []
            for entries in self._map(partial(tasks.link), batches):
                for entry in entries:
                    if entry.body:
                        ledger.put(Stage.LINKED, entry)
                    else:
                        ledger.want(Stage.PARSED, entry.path, entry.wants)
                        paths.append(entry.path)

    def _watched(self, stage: str, groups: Sequence[Group]) -> Iterator[Group]:
        for done, group in enumerate(groups):
            self._progress(stage, done, len(groups))
            yield group

    # Working

    def survey(self, task: Callable[[Sequence[bytes]], _T]) -> Iterator[_T]:
        """What a task makes of the bodies of all linked sources, a batch at a time, in order."""
        bodies = (body for _, body in self.ledger.each(Stage.LINKED, "body"))
        return self._workers.map(task, _filled(bodies, len, 2 * BATCH_BYTES))

    def start_over(self) -> None:
        """Forgets the job that was done, for another."""
        self._link(self._undo(self.ledger.paths(Stage.DONE)))

    def work(self, job: Job, base: str, bulk: int = 1) -> Iterator[tuple[str, bytes]]:
        """The path and output of each file that has not given it yet, callees first.

        A file that is gone has an empty output. A job that holds `bulk` times as much for a file
        as a check does gets smaller batches.
        """
        ledger = self.ledger
        if ledger.untouched:
            return
        paths = ledger.paths(Stage.LINKED)
        for path in sorted(set(ledger.paths(Stage.DONE)).difference(paths)):
            ledger.forget(Stage.DONE, path)
            yield path, b""
        wants = {path: keys for path in paths if (keys := ledger.wanted_by(Stage.LINKED, path))}
        calls = {key for keys in wants.values() for key in keys if key.startswith(CALL)}
        offering = {key: ledger.offering(Stage.LINKED, key) for key in calls}
        plan = [*waves(paths, lambda p: (c for k in wants.get(p, ()) for c in offering.get(k, ())))]
        order = (
            p for wave in plan for group in (*wave.called, *wave.uncalled) for p in sorted(group)
        )
        batcher = Batcher(ledger, Stage.LINKED, lambda path: wants.get(path, ()), self.edits)
        pending: set[str] = set()
        size = _PACKED * BATCH_BYTES // bulk
        if ledger.lasting:
            batches = self._in_waves(batcher, plan, size, pending)
        else:
            batches = self._in_a_row(batcher, plan, size, pending, offering)
        done = 0
        for results in self._map(partial(tasks.work, job, base), batches):
            for entry, output in results:
                yield from self._kept(iter(order.__next__, entry.path))
                ledger.put(Stage.DONE, entry)
                pending.remove(entry.path)
                self._progress("working", done := done + 1, len(paths))
                yield entry.path, output
        yield from self._kept(order)
        self._progress("working", len(paths), len(paths))

    def _kept(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """The outputs of those files that were done as they were read."""
        for path in paths:
            if not self.ledger.lasting and (output := self.ledger.get(Stage.DONE, path, "notes")):
                yield path, output

    def _in_waves(
        self, batcher: Batcher, plan: Sequence[Wave], size: int, pending: set[str]
    ) -> Iterator[Batch | None]:
        """Batches that wait for their callees, whose endings tell whether they are out of date."""
        for wave in plan:
            most, awaited = ceil(sum(map(len, wave)) / self._workers.jobs), set[str]()
            for groups in wave:
                for entries in batcher.filled(groups, size, most):
                    pending.update(entry.path for entry in entries)
                    awaited.update(entry.path for entry in entries if groups is wave.called)
                    yield batcher.batch(entries)
            while not pending.isdisjoint(awaited):
                yield None

    def _in_a_row(
        self,
        batcher: Batcher,
        plan: Sequence[Wave],
        size: int,
        pending: set[str],
        offering: Mapping[str, Sequence[str]],
    ) -> Iterator[Batch | None]:
        """Large batches, which take along the callees that are under way, or wait for many."""
        left = set(self.ledger.paths(Stage.LINKED)).difference(self.ledger.paths(Stage.DONE))
        groups = (group for wave in plan for each in wave for group in each if group[0] in left)
        size = self._even(sum(self.ledger.size(Stage.LINKED, path) for path in left), size)
        called = defaultdict(list)
        for key, paths in offering.items():
            for path in paths:
                called[path].append(key)
        for entries in batcher.filled(groups, size, len(left)):
            awaited = {key for entry in entries for key in called.get(entry.path, ())}
            own = sum(len(entry.body) for entry in entries)
            while batcher.bytes_awaited(entries, pending) * 2 > own:
                yield None
            pending.update(entry.path for entry in entries)
            yield batcher.batch(entries, awaited)


def _work_in(file: File) -> int:
    """About how much work a file is, in bytes of SPARK-L."""
    size = os.path.getsize(file.name) if os.path.isfile(file.name) else 0
    return 200 + size // (by_extension(file.name, READABLE) or BPMN).verbosity


def _filled(items: Iterable[_T], size: Callable[[_T], int], limit: int) -> Iterator[list[_T]]:
    """The items in batches, each of which ends as soon as their sizes pass the limit."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + size(item)) > limit:
            yield batch
            batch, total = [], 0
    yield from [batch] if batch else ()
