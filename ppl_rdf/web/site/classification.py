"""The user's SKOS concepts and classes that the graph holds, as a tree with their steps."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b

import pyoxigraph as ox

from ppl_rdf.graph.ontology import SKOS
from ppl_rdf.graph.taxonomy import parse_taxonomy
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.iris import Namespace, name_iri
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Step, Task

_DEEPEST = 50  # a kind below this many others begins a tree of its own


@dataclass(eq=False)
class Kind:
    """A concept or class. `members` are directly under it, and the counts are of all below."""

    iri: str
    label: str
    notation: str
    synonyms: Sequence[str]
    members: list[tuple[Procedure, Step | None]] = field(default_factory=list)
    steps: int = 0
    procedures: int = 0

    @property
    def anchor(self) -> str:
        return f"kind:{blake2b(self.iri.encode(), digest_size=6).hexdigest()}"


@dataclass
class Branch:
    """A kind in the tree. One with several parents is told in full only where it `is_first`."""

    kind: Kind
    is_first: bool
    branches: list["Branch"] = field(default_factory=list)


class Classification:
    """What the maps put a catalog's procedures and steps under."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._taxonomy = parse_taxonomy(*(source.triples for source in catalog.sources))
        bases = {catalog.base_of(source.path) for source in catalog.sources}
        self._minted = tuple(f"{base}{Namespace.EVENT_TYPE}/" for base in bases)

    def kinds_of(self, procedure: Procedure, step: Step | None = None) -> list[str]:
        """The IRIs of the kinds that a step or procedure falls under, by their labels."""
        iris = [self._catalog.iri(procedure, step)]
        if isinstance(step, Task):
            base = self._catalog.base_of(procedure.source)
            iris.append(name_iri(base, Namespace.EVENT_TYPE, step.event_type))
        above = {each for iri in iris for each in self._above(iri)}
        return sorted(above, key=lambda iri: (self.label(iri).casefold(), iri))

    def label(self, iri: str) -> str:
        return self._taxonomy.labels(iri)[0]

    @cached_property
    def kinds(self) -> Mapping[str, Kind]:
        """Every concept, and each class that has a member, in the order of their notations."""
        taxonomy = self._taxonomy
        found = {iri: self._kind(iri) for iri in taxonomy.things if taxonomy.is_concept(iri)}
        for procedure in self._catalog.procedures.values() if taxonomy.things else ():
            for step in (None, *procedure.chart.steps):
                above = self.kinds_of(procedure, step)
                for iri in above:
                    kind = found.get(iri) or found.setdefault(iri, self._kind(iri))
                    kind.steps += step is not None
                    kind.procedures += step is None
                for iri in self._nearest(above):
                    found[iri].members.append((procedure, step))
        ours = (kind for iri, kind in found.items() if not iri.startswith(self._minted))
        return {kind.iri: kind for kind in sorted(ours, key=_order)}

    def tree(self) -> list[Branch]:
        """The top kinds, each with those below it."""
        below: defaultdict[str, list[Kind]] = defaultdict(list)
        for iri, kind in self.kinds.items():
            wider = (each for each in self._strictly_above(iri) if each in self.kinds)
            for parent in self._nearest(wider) or [""]:
                below[parent].append(kind)
        told: set[Kind] = set()

        def branch(kind: Kind, depth: int) -> Branch:
            if kind in told:
                return Branch(kind, is_first=False)
            if depth > _DEEPEST:
                below[""].append(kind)
                return Branch(kind, is_first=False)
            told.add(kind)
            return Branch(kind, True, [branch(each, depth + 1) for each in below[kind.iri]])

        return [branch(kind, 0) for kind in below[""]]

    def _kind(self, iri: str) -> Kind:
        label, *others = [each.value for _, each in self._taxonomy.labelled(iri)] or [""]
        notation = self._taxonomy.triples.text(ox.NamedNode(iri), f"{SKOS}notation")
        synonyms = [each for each in dict.fromkeys(others) if each != label]
        return Kind(iri, self.label(iri), notation, synonyms)

    def _above(self, iri: str) -> list[str]:
        kinds = filter(self._taxonomy.is_kind, self._taxonomy.ancestors(iri))
        return [each for each in kinds if not each.startswith(self._minted)]

    def _strictly_above(self, iri: str) -> list[str]:
        return [each for each in self._above(iri) if iri not in self._taxonomy.ancestors(each)]

    def _nearest(self, kinds: Iterable[str]) -> list[str]:
        """Those of some kinds that have none of the others below them."""
        given = list(kinds)
        wider = {each for iri in given for each in self._strictly_above(iri)}
        return [iri for iri in given if iri not in wider]


def _order(kind: Kind) -> tuple[str, str, str]:
    """By notation, with 1.2 before 1.10."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(12), kind.notation)
    return padded, kind.label.casefold(), kind.iri
