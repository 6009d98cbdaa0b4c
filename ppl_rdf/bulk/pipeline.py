"""Parsing, linking and working on each file, with only the files that it wants at hand.

Whatever the ledger already holds under the same stamp is not done again.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from math import ceil
from typing import TypeVar

from ppl_rdf._util.frozen import replace
from ppl_rdf.bulk import tasks
from ppl_rdf.bulk.arena import warm_up, without_garbage
from ppl_rdf.bulk.batches import Batcher
from ppl_rdf.bulk.build_cache import SPENT, BuildCache, Entry, Stage
from ppl_rdf.bulk.guesses import misled_files, mislinked_files
from ppl_rdf.bulk.schedule import Group, Wave, waves
from ppl_rdf.bulk.tasks import Batch, Given, Job, Reading
from ppl_rdf.bulk.workers import Workers
from ppl_rdf.languages.files import File
from ppl_rdf.languages.registry import BPMN, READABLE, by_extension
from ppl_rdf.loading.keys import CALL
from ppl_rdf.loading.packing import pack, unpack
from ppl_rdf.loading.parse import ReadOptions
from ppl_rdf.model.diagnostics import Diagnostic, InputError, errors_in
from ppl_rdf.model.io import Progress

_T = TypeVar("_T")
_R = TypeVar("_R")

# Of SPARK-L: a second's work, so that few files need another batch, and little to hold.
BATCH_BYTES = 1_500_000
_PACKED = 2  # times as many bytes make a batch of packed sources
_TASKS = tasks.parse, tasks.link, tasks.work
_MANY = 50  # callers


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

    def parse(self, files: Sequence[File], how: Reading, rehearsed: Job | None = None) -> None:
        """Brings the first stage up to date with these files, and forgets all others.

        A job that is to come is `rehearsed`, so that workers need not each load what it uses.
        """
        ledger, self._files = self.ledger, {file.path: file for file in files}
        for path in set(ledger.paths(Stage.PARSED)).difference(self._files):
            ledger.forget(Stage.PARSED, path)
        self._reading = how.options._replace(diagrams=how.options.diagrams is not False)
        how = how._replace(options=self._reading)  # packing reads a diagram in any case
        if rehearsed and self._workers.is_local:
            sample = files[len(files) // 32 :: len(files) // 16] if len(files) > 200 else ()
            small = (file for file in sample if _work_in(file) < 6000)
            warm_up(partial(tasks.rehearse, how._replace(job=rehearsed), small), *_TASKS)
        for number, entries in enumerate(self._parsed(how, files, self._changed)):
            for stage, entry in entries:
                ledger.put(stage, entry)
                self._batch_of[entry.path] = number
                self._progress("reading", len(self._batch_of), len(files))

    def _parsed(
        self,
        how: Reading,
        files: Sequence[File],
        read: Callable[[File], Given | None],
    ) -> Iterator[list[tuple[Stage, Entry]]]:
        """What each batch of some files gives, but for those that are not to be `read`."""
        size, limit = cache(_work_in), BATCH_BYTES // (8 if self.ledger.lasting else how.bulk)
        if not self.ledger.lasting:  # else few of them may be read
            limit = self._even(sum(map(size, files)), limit)
        batches = _filled(filter(None, map(read, files)), lambda each: size(each.file), limit)
        return self._map(partial(tasks.parse, how), batches)

    def _even(self, total: int, most: int) -> int:
        """The largest size of batch, up to a limit, that gives each worker as many as the rest."""
        jobs = self._workers.jobs
        return most and total // (jobs * (ceil(total / jobs / most) or 1))

    def _changed(self, file: File) -> Given | None:
        """A file to parse, unless the ledger has it as it is, or it is found to be unreadable."""
        ledger = self.ledger
        if self._workers.is_local and not ledger.lasting:
            return Given(file)
        try:
            given = Given.read(file, lasting=ledger.lasting)
        except InputError as fault:
            ledger.put(Stage.PARSED, Entry(file.path, b"?", notes=pack(fault.diagnostics)))
            return None
        return None if given.stamp == ledger.get(Stage.PARSED, file.path, "stamp") else given

    def _recall(self, paths: Iterable[str]) -> None:
        """Parses some files again, for the part of them that was not kept."""

        def read(file: File) -> Given:
            with errors_in(file.name):
                given = Given.read(file)
                if given.stamp != self.ledger.get(Stage.PARSED, file.path, "stamp"):
                    raise InputError.at("this file changed while it was being read")
            return given

        files = [self._files[path] for path in sorted(paths)]
        for stage, entry in chain.from_iterable(self._parsed(Reading(self._reading), files, read)):
            self.ledger.forget(stage, entry.path)
            self.ledger.put(stage, entry)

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
        seen = {path: self._batch_of[path] for path in ledger.paths(Stage.LINKED)}
        if mislinked := mislinked_files(ledger, seen, self._batch_of):
            seen = {path: batch for path, batch in seen.items() if path not in mislinked}
            self._forget(Stage.DONE, {*mislinked, *misled_files(ledger, seen)})
            self._forget(Stage.LINKED, mislinked)
        self._link(set(paths).difference(seen))
        self._forget(Stage.DONE, misled_files(ledger, seen))

    def _forget(self, stage: Stage, paths: Iterable[str]) -> None:
        for path in paths:
            self.ledger.forget(stage, path)

    def _link(self, paths: Collection[str]) -> None:
        """An import can lead on, so this may take rounds."""
        ledger = self.ledger
        while paths:
            batcher = Batcher(ledger, Stage.PARSED, ledger.wanted(Stage.PARSED), {})
            if not ledger.lasting:
                bare = (path for path in paths if not ledger.size(Stage.PARSED, path))
                if missing := {*bare, *self._spent(Stage.PARSED, batcher.needed(set(paths)))}:
                    self._recall(missing)
                    paths = set(paths).difference(ledger.paths(Stage.LINKED))
                    continue  # among others than before, they may have found that they want more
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

    def _spent(self, stage: Stage, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if self.ledger.size(stage, path, "head") == len(SPENT)]

    def _watched(self, stage: str, groups: Sequence[Group]) -> Iterator[Group]:
        for done, group in enumerate(groups):
            self._progress(stage, done, len(groups))
            yield group

    # Working

    def survey(self, task: Callable[[Sequence[bytes]], _T]) -> Iterator[_T]:
        """What a task makes of the bodies of all linked sources, a batch at a time, in order."""
        bodies = (body for _, body in self.ledger.each(Stage.LINKED, "body"))
        return self._workers.map(task, _filled(bodies, len, BATCH_BYTES))

    def start_over(self) -> None:
        """Forgets the job that was done, for another."""
        self._forget(Stage.DONE, self.ledger.paths(Stage.DONE))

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
        wants = ledger.wanted(Stage.LINKED)
        calls = {key for keys in wants.values() for key in keys if key.startswith(CALL)}
        offering = {key: ledger.offering(Stage.LINKED, key) for key in calls}
        plan = [*waves(paths, lambda p: (c for k in wants.get(p, ()) for c in offering.get(k, ())))]
        order = (
            p for wave in plan for group in (*wave.called, *wave.uncalled) for p in sorted(group)
        )
        batcher = Batcher(ledger, Stage.LINKED, wants, self.edits)
        pending: set[str] = set()
        size = _PACKED * BATCH_BYTES // bulk
        if ledger.lasting:
            batches = self._in_waves(batcher, plan, size, pending)
        else:
            left = self._left(batcher, wants, offering)
            batches = self._in_a_row(batcher, plan, left, size, pending, offering)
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

    def _left(
        self,
        batcher: Batcher,
        wants: Mapping[str, Sequence[str]],
        offering: Mapping[str, Sequence[str]],
    ) -> set[str]:
        """The files that are still to do, once they and all that they need are at hand again.

        One that many of them call is done again, for its endings: else each batch would analyse it.
        """
        ledger = self.ledger
        left = set(ledger.paths(Stage.LINKED)).difference(ledger.paths(Stage.DONE))
        sought = Counter(key for path in left for key in wants.get(path, ()))
        common = {p for key in sought if sought[key] > _MANY for p in offering.get(key, ())}
        self._forget(Stage.DONE, common - left)
        left |= common
        spent = self._spent(Stage.LINKED, (*left, *batcher.needed(left)))
        self._forget(Stage.LINKED, spent)
        self._link(spent)
        return left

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
        left: Collection[str],
        size: int,
        pending: set[str],
        offering: Mapping[str, Sequence[str]],
    ) -> Iterator[Batch | None]:
        """Large batches, which take along the callees that are under way, or wait for many."""
        every = (group for wave in plan for each in wave for group in each)
        groups = filter(None, ([path for path in group if path in left] for group in every))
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
