"""Parsing, linking and working on each file, with only the files that it wants at hand.

Whatever the ledger already holds under the same stamp is not done again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from hashlib import blake2b

from ppl_rdf.bulk import tasks
from ppl_rdf.bulk.ledger import Entry, Ledger, Stage, pack, unpack
from ppl_rdf.bulk.tasks import CALL, Batch, Job
from ppl_rdf.bulk.workers import Workers
from ppl_rdf.languages.files import File
from ppl_rdf.languages.loading import Reading
from ppl_rdf.model.cycles import components
from ppl_rdf.model.diagnostics import Diagnostic, InputError
from ppl_rdf.model.exchange import Progress

BATCH_BYTES = 200_000  # enough to dwarf the cost of sending, and little to hold as triples


def stamp(*parts: bytes) -> bytes:
    return blake2b(b"".join(len(p).to_bytes(8) + p for p in parts), digest_size=16).digest()


class Pipeline:
    def __init__(self, ledger: Ledger, workers: Workers, progress: Progress) -> None:
        self.ledger, self._workers, self._progress = ledger, workers, progress

    def parse(self, files: Sequence[File], reading: Reading) -> None:
        """Brings the first stage up to date with these files, and forgets all others."""
        for path in set(self.ledger.paths(Stage.PARSED)).difference(file.path for file in files):
            self.ledger.forget(Stage.PARSED, path)
        for entries in self._workers.map(partial(tasks.parse, reading), self._changed(files)):
            for entry in entries:
                self.ledger.put(Stage.PARSED, entry)

    def _changed(self, files: Sequence[File]) -> Iterator[list[tuple[File, bytes, bytes]]]:
        batch, size = [], 0
        for done, file in enumerate(files):
            self._progress("reading", done, len(files))
            try:
                data = file.read()
            except InputError as fault:
                self.ledger.put(Stage.PARSED, Entry(file.path, b"?", notes=pack(fault.diagnostics)))
                continue
            content = stamp(data, bytes(file.in_folder))
            if content != self.ledger.get(Stage.PARSED, file.path, "stamp"):
                batch.append((file, content, data))
                if (size := size + len(data)) > BATCH_BYTES:
                    yield batch
                    batch, size = [], 0
        yield from [batch] if batch else ()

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
            batches = self._batches(Stage.PARSED, groups, lambda _: False)
            paths = []
            for entries in self._workers.map(tasks.link, batches):
                for entry in entries:
                    if entry.body:
                        ledger.put(Stage.LINKED, entry)
                    else:
                        ledger.want(Stage.PARSED, entry.path, entry.wants)
                        paths.append(entry.path)

    def work(self, job: Job, base: str) -> Iterator[tuple[str, bytes]]:
        """The path and output of each file that the job had yet to do, callees first.

        A file that is gone has an empty output.
        """
        ledger = self.ledger
        if ledger.untouched:
            return
        paths = ledger.paths(Stage.LINKED)
        for path in sorted(set(ledger.paths(Stage.DONE)).difference(paths)):
            ledger.forget(Stage.DONE, path)
            yield path, b""
        finished: set[str] = set()
        for wave in self._waves(paths):
            batches = self._batches(Stage.LINKED, wave, finished.__contains__)
            for count, done in enumerate(
                self._workers.map(partial(tasks.work, job, base), batches)
            ):
                self._progress("working", len(finished) + count * len(done), len(paths))
                for entry, output in done:
                    ledger.put(Stage.DONE, entry)
                    yield entry.path, output
            finished.update(path for group in wave for path in group)
        self._progress("working", len(paths), len(paths))

    def _watched(self, stage: str, groups: Sequence[list[str]]) -> Iterator[list[str]]:
        for done, group in enumerate(groups):
            self._progress(stage, done, len(groups))
            yield group

    def _waves(self, paths: Sequence[str]) -> Iterable[list[list[str]]]:
        """Groups of files that call each other, in waves that call only into earlier waves."""

        def callees(path: str) -> Iterator[str]:
            for key in self.ledger.wanted_by(Stage.LINKED, path):
                yield from self.ledger.offering(Stage.LINKED, key) if key.startswith(CALL) else ()

        depths: dict[str, int] = {}
        waves = defaultdict(list)
        for group in components(paths, callees):
            below = (depths.get(callee, -1) for path in group for callee in callees(path))
            depth = 1 + max(below, default=-1)
            depths.update(dict.fromkeys(group, depth))
            waves[depth].append(group)
        return [waves[depth] for depth in sorted(waves)]

    def _batches(
        self, stage: Stage, groups: Iterable[list[str]], is_finished: Callable[[str], bool]
    ) -> Iterator[Batch]:
        """The groups whose next stage is out of date, each with all that it wants.

        A batch grows at least as large as the heads that it carries, so the work stays linear
        even where every file wants every other.
        """
        ledger = self.ledger

        def endings(path: str) -> bytes:
            return ledger.get(Stage.DONE, path, "head") if is_finished(path) else b""

        @lru_cache(maxsize=4096)
        def key_stamp(key: str) -> bytes:
            paths = ledger.offering(stage, key)
            heads = (ledger.get(stage, path, "head") for path in paths)
            return stamp(*heads, *map(endings, paths if key.startswith(CALL) else ()))

        def batch() -> Batch:
            others = sorted(heads.keys() - {entry.path for entry in entries})
            return Batch(entries, [heads[p] for p in others], [*filter(None, map(endings, others))])

        entries: list[Entry] = []
        heads: dict[str, bytes] = {}
        keys: set[str] = set()
        own_size = carried = 0
        for group in groups:
            wants = {path: ledger.wanted_by(stage, path) for path in sorted(group)}
            wanted = sorted({key for each in wants.values() for key in each})
            current = stamp(
                *(ledger.get(stage, p, "stamp") for p in wants), *map(key_stamp, wanted)
            )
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
                    heads[path] = ledger.get(stage, path, "head")
                    carried += len(heads[path])
            keys.update(wanted)
            if own_size > BATCH_BYTES and own_size * 4 > carried:
                yield batch()
                entries, heads, keys, own_size, carried = [], {}, set(), 0, 0
        yield from [batch()] if entries else ()
