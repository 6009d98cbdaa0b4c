"""Finding the files for which a batch guessed wrong that no file outside it bears on them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from ppl_rdf._util.digraph import reachable
from ppl_rdf.bulk.build_cache import BuildCache, Stage

Batches = Mapping[str, int]
"""The number of the batch of each of some files, by their paths."""

_Want = tuple[str, str]  # the path of a file, and a key that it wants


def mislinked_files(ledger: BuildCache, linked: Batches, parsed: Batches) -> set[str]:
    """Those of the files `linked` early that want one which was `parsed` in another batch."""
    seekers = _seekers(ledger, Stage.PARSED, linked)
    return {path for path, _ in _unseen(ledger, Stage.PARSED, seekers, parsed)}


def misled_files(ledger: BuildCache, linked: Batches) -> set[str]:
    """Those of the files rightly `linked` early whose calls reach one that was not, with them."""
    if not ledger.paths(Stage.DONE):
        return set()
    seekers = _seekers(ledger, Stage.LINKED, linked)
    told: set[_Want] = set()

    def callers(want: _Want) -> Iterator[_Want]:
        path, key = want
        for offered in ledger.leading_to(Stage.LINKED, key, path):
            if (path, offered) not in told:
                told.add((path, offered))
                own = [path] if ledger.leading_to(Stage.LINKED, offered, path) else []
                yield from ((each, offered) for each in (*own, *seekers.get(offered, ())))

    return {path for path, _ in reachable(_unseen(ledger, Stage.LINKED, seekers, linked), callers)}


def _seekers(ledger: BuildCache, stage: Stage, among: Batches) -> Mapping[str, list[str]]:
    found = defaultdict(list)
    for path, keys in ledger.wanted(stage).items():
        for key in keys if path in among else ():
            found[key].append(path)
    return found


def _unseen(
    ledger: BuildCache, stage: Stage, seekers: Mapping[str, list[str]], seen: Batches
) -> Iterator[_Want]:
    """Each file with a key that it wants, and that a file offers which was not seen with it."""
    for key, paths in seekers.items():
        batches = set(map(seen.get, ledger.offering(stage, key)))
        yield from ((path, key) for path in paths if batches != {seen[path]})
