"""The user's SKOS concepts and classes that the graph holds, as a tree with their steps."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from hashlib import blake2b
from typing import TYPE_CHECKING

import pyoxigraph as ox

from ppl_rdf.graph.ontology import SKOS
from ppl_rdf.graph.taxonomy import parse_taxonomy
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.iris import Namespace
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef

if TYPE_CHECKING:
    from ppl_rdf.web.site.records import SourceRecord, StepRecord

_DEEPEST = 50  # a kind below this many others begins a tree of its own


@dataclass(eq=False)
class Kind:
    """A concept or class. `members` are directly under it, and the counts are of all below."""

    iri: str
    label: str
    notation: str
    synonyms: Sequence[str]
    members: list[tuple[Procedure, StepRecord | None]] = field(default_factory=list)
    steps: int = 0
    procedures: int = 0

    @property
    def anchor(self) -> str:
        return f"kind:{blake2b(self.iri.encode(), digest_size=6).hexdigest()}"

    @cached_property
    def namesakes(self) -> set[str]:
        """The names that the procedures of its members have in more than one source."""
        names = Counter(name for name, _ in {(p.name, p.source) for p, _ in self.members})
        return {name for name, count in names.items() if count > 1}


@dataclass
class Branch:
    """A kind in the tree. One with several parents is told in full only where it `is_first`."""

    kind: Kind
    is_first: bool
    branches: list[Branch] = field(default_factory=list)


class Classification:
    """What the maps put a catalog's procedures and steps under."""

    def __init__(self, catalog: Catalog, records: Sequence[SourceRecord]) -> None:
        self._catalog = catalog
        self._taxonomy = parse_taxonomy(*(source.triples for source in catalog.sources))
        bases = {catalog.base_of(source.path) for source in catalog.sources}
        self._minted = tuple(f"{base}{Namespace.EVENT_TYPE}/" for base in bases)
        self._above = cache(self._find_above)
        self._procedures = {
            ref: procedure
            for record in (records if self._taxonomy.things else ())
            for ref, procedure in record.procedures.items()
        }
        self._classified = {
            ref: {
                None: self._kinds_of(each.iri),
                **{id: self._kinds_of(s.iri, s.event_type) for id, s in each.steps.items()},
            }
            for ref, each in self._procedures.items()
        }

    def of(self, procedure: ProcedureRef) -> Mapping[str | None, Sequence[str]]:
        """The IRIs of the kinds that each step falls under, by its id; under None, the whole's."""
        return self._classified.get(procedure, {})

    def _kinds_of(self, *iris: str) -> list[str]:
        above = {each for iri in iris if iri for each in self._above(iri)}
        return sorted(above, key=lambda iri: (self.label(iri).casefold(), iri))

    def label(self, iri: str) -> str:
        return self._taxonomy.labels(iri)[0]

    @cached_property
    def kinds(self) -> Mapping[str, Kind]:
        """Every concept, and each class that has a member, in the order of their notations."""
        taxonomy = self._taxonomy
        found = {iri: self._kind(iri) for iri in taxonomy.things if taxonomy.is_concept(iri)}
        for ref, classified in self._classified.items():
            procedure, steps = self._catalog.procedures[ref], self._procedures[ref].steps
            for id, above in classified.items():
                step = None if id is None else steps[id]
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

    def _find_above(self, iri: str) -> list[str]:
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
