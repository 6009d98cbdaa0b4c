"""Putting files into batches for a stage, each with what it has to see of the others."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from ppl_rdf._util.digraph import reachable
from ppl_rdf._util.stamps import stamp
from ppl_rdf.bulk.build_cache import BuildCache, Entry, Stage
from ppl_rdf.bulk.schedule import Group
from ppl_rdf.bulk.tasks import Batch
from ppl_rdf.loading.keys import CALL

_KEPT = 4096  # keys whose files are remembered


class Batcher:
    """Makes batches from the entries at one stage, for those whose next stage is out of date.

    `wants` has the keys that a file wants of others, and `edits` what a map changes in each.
    """

    def __init__(
        self,
        ledger: BuildCache,
        stage: Stage,
        wants: Mapping[str, Sequence[str]],
        edits: Mapping[str, bytes],
    ) -> None:
        self._ledger, self._stage, self._wants, self._edits = ledger, stage, wants, edits
        self._offering = lru_cache(_KEPT)(lambda key: ledger.offering(stage, key))
        self._key_stamp = lru_cache(_KEPT)(self._stamp_of_key)

    def filled(self, groups: Iterable[Group], size: int, most: int) -> Iterator[list[Entry]]:
        """The entries to do, in lists that end with `size` bytes or `most` files.

        But a list grows to a quarter of what it has to take along, so the work stays linear even
        where every file wants every other.
        """
        ledger, stage = self._ledger, self._stage
        entries: list[Entry] = []
        own = least = 0
        self._key_stamp.cache_clear()
        for paths in map(sorted, groups):
            current = self._stamp(paths)
            if all(ledger.get(Stage(stage + 1), path, "stamp") == current for path in paths):
                continue
            entries += (ledger.entry(stage, path)._replace(stamp=current) for path in paths)
            own += sum(len(entry.body) for entry in entries[-len(paths) :])
            if (own > size or len(entries) >= most) and own >= least:
                others = self._others(entries).items()
                carried = sum(ledger.size(stage, path, part) for path, part in others)
                if own * 4 > carried:
                    yield entries
                    entries, own, carried = [], 0, 0
                least = max(carried // 4, own * 2)
        yield from [entries] if entries else ()

    def batch(self, entries: Sequence[Entry], awaited: Collection[str] | None = None) -> Batch:
        """Some entries, with all that they want as the ledger now has it."""
        others = self._others(entries)
        heads = [self._ledger.get(self._stage, path, part) for path, part in others.items()]
        is_linked = self._stage is Stage.LINKED
        outlined = (path for path in others if is_linked and others[path] == "head")
        paths = (*(entry.path for entry in entries), *others)
        edits = {path: self._edits[path] for path in paths if path in self._edits}
        return Batch(entries, heads, [*filter(None, map(self._endings, outlined))], edits, awaited)

    def bytes_awaited(self, entries: Sequence[Entry], pending: Container[str]) -> int:
        """How much of the files that are `pending` some entries would have to take along whole."""
        whole = (path for path, part in self._others(entries).items() if part == "body")
        return sum(self._ledger.size(self._stage, path) for path in whole if path in pending)

    def _others(self, entries: Sequence[Entry]) -> dict[str, str]:
        return self.needed({entry.path for entry in entries})

    def needed(self, own: Collection[str]) -> dict[str, str]:
        """The path of each other file that some files have to see, and which part of it."""
        keys = sorted(self._below(own), key=lambda key: (key.startswith(CALL), key))
        found = ((path, key) for key in keys for path in self._offering(key) if path not in own)
        return {path: self._part(path, key) for path, key in found}

    def _part(self, path: str, key: str) -> str:
        """What is to be seen of a file that offers a key: a callee is whole unless it is known."""
        return "body" if key.startswith(CALL) and not self._endings(path) else "head"

    def _endings(self, path: str) -> bytes:
        return self._ledger.get(Stage.DONE, path, "head")

    def _below(self, own: Collection[str]) -> Collection[str]:
        """The keys that some files want, and those of each callee that is whole, at any depth."""

        def onward(key: str) -> Iterator[str]:
            for path in self._offering(key):
                if path not in own and self._part(path, key) == "body":
                    yield from self._ledger.onward(self._stage, key, path)

        return reachable({key for path in own for key in self._wants.get(path, ())}, onward)

    def _stamp(self, paths: Sequence[str]) -> bytes:
        """Of all that the next stage of a group is made from. Only a lasting ledger needs more."""
        parts = [self._ledger.get(self._stage, p, "stamp") + self._edits.get(p, b"") for p in paths]
        own = frozenset(paths)
        for key in sorted(self._below(own)) if self._ledger.lasting else ():
            is_theirs = not key.startswith(CALL) or own.isdisjoint(self._offering(key))
            parts.append(self._key_stamp(key, frozenset() if is_theirs else own))
        return stamp(*parts)

    def _stamp_of_key(self, key: str, own: Container[str]) -> bytes:
        parts = [key.encode()]
        for path in (path for path in self._offering(key) if path not in own):
            parts.append(self._ledger.get(self._stage, path, self._part(path, key)))
            parts += self._edits.get(path, b""), self._endings(path) * key.startswith(CALL)
        return stamp(*parts)
