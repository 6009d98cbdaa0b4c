"""Which sources depend on which: each on those that offer a key that it wants, and so on."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf._util.digraph import components, reachable
from ppl_rdf._util.stamps import stamp
from ppl_rdf.loading.keys import call_keys, procedure_keys
from ppl_rdf.loading.parse import decision_keys
from ppl_rdf.model.sources import Source
from ppl_rdf.web.site.uses import spelling_keys

_Node = str | tuple[str]  # a path, or a key in a tuple


class Keys(NamedTuple):
    offers: Collection[str] = ()
    wants: Collection[str] = ()

    def with_those_of(self, linked: Source) -> "Keys":
        """These, and a linked source's keys for all that its pages tell of other sources."""
        offers, wants = set(self.offers), set(self.wants)
        for offered, wanted in (call_keys(linked), decision_keys(linked), spelling_keys(linked)):
            offers |= offered
            wants |= wanted
        # What a procedure is found by also finds the other ways to do the same.
        wants.update(procedure_keys(each)[0] for each in linked.procedures if each.cue)
        return Keys(tuple(offers), tuple(wants))


class Ties:
    """The graph of some sources' keys. A key is a node too, so that the size stays linear."""

    def __init__(self, keys: Mapping[str, Keys]) -> None:
        self._keys = keys
        self._offering: defaultdict[str, list[_Node]] = defaultdict(list)
        for path, (offers, _) in keys.items():
            for key in offers:
                self._offering[key].append(path)

    def below(self, paths: Iterable[str]) -> set[str]:
        """Those of some paths that are of sources, and all that they depend on."""
        starts: list[_Node] = [path for path in paths if path in self._keys]
        return {each for each in reachable(starts, self._next) if isinstance(each, str)}

    def stamps(self, own: Mapping[str, bytes]) -> dict[str, bytes]:
        """For each source, a stamp of its `own` and of those of all that it depends on."""
        made: dict[_Node, bytes] = {}
        for group in components(list[_Node](self._keys), self._next):
            within = sorted(own[each] for each in group if isinstance(each, str))
            below = {made.get(each, b"") for node in group for each in self._next(node)}
            made |= dict.fromkeys(group, stamp(*within, *sorted(below)))
        return {path: stamp(made[path], own[path]) for path in self._keys}

    def _next(self, node: _Node) -> Sequence[_Node]:
        if isinstance(node, tuple):
            return self._offering[node[0]]
        return [(key,) for key in self._keys[node].wants if key in self._offering]
