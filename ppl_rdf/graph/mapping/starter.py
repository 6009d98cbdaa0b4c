"""A map to start from: a row for each name that is still unmapped."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ppl_rdf.behaviour.report_format import counted
from ppl_rdf.graph.mapping.mappings import UserOntologies, resolve_mappings
from ppl_rdf.graph.mapping.sssom import Category, MappingRow, write_map
from ppl_rdf.graph.mapping.subjects import Subjects, subject_uses
from ppl_rdf.graph.taxonomy import Taxonomy, spaced
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.names import fold

_STEM = 5  # letters that two words must begin with to be taken for one: approve, approval


@dataclass(frozen=True)
class Starter:
    """A map to start from.

    `unmapped` are rows to fill in, most used first; `idle` are rows that name nothing.
    """

    text: str
    unmapped: Sequence[MappingRow]
    idle: Sequence[MappingRow]

    def __str__(self) -> str:
        return self.text

    def summary(self) -> str:
        unmapped = (f"unmapped {r.category} {r.subject!r}: {r.comment}" for r in self.unmapped)
        idle = (
            f"{r.file}:{r.line}: {r.subject!r} names nothing in these models" for r in self.idle
        )
        return "\n".join([*unmapped, *idle, f"{len(self.unmapped)} unmapped."])


def starter(catalog: Catalog, ontologies: UserOntologies) -> Starter:
    """A starter map for a catalog, with a row for each name that no map has yet.

    A name that is exactly a class's or a concept's is filled in. Looser suggestions are only
    comments, so that no guess becomes a fact unless someone moves it.
    """
    subjects, taxonomy = Subjects(subject_uses(catalog)), ontologies.taxonomy
    resolved = resolve_mappings(subjects, ontologies)
    uses: Counter[tuple[Category, str]] = Counter()
    spellings: dict[tuple[Category, str], str] = {}
    for subject, count in subjects.uses.items():
        known = subject in resolved.kinds or (subject.iri and taxonomy.ancestors(subject.iri))
        is_optional = subject.category in (Category.PROCEDURE, Category.ROLE)
        if not known and not is_optional and subject not in resolved.termless:
            key: tuple[Category, str] = (subject.category, fold(subject.label))
            uses[key] += count
            spellings.setdefault(key, subject.label)
    suggest = _Suggester(taxonomy)
    fresh = []
    for key in sorted(uses, key=lambda key: (list(Category).index(key[0]), -uses[key], key[1])):
        fresh.append(suggest(MappingRow(subject_label=spellings[key], category=key[0]), uses[key]))
    return Starter(
        write_map(fresh, ontologies.prefixes, f"{catalog.base}map"), fresh, resolved.idle
    )


class _Suggester:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._by_stem: defaultdict[str, list[str]] = defaultdict(list)
        for name in taxonomy.by_name:
            for stem in _stems(name):
                self._by_stem[stem].append(name)

    def __call__(self, row: MappingRow, uses: int) -> MappingRow:
        taxonomy, name = self._taxonomy, spaced(row.subject)
        row = replace(row, predicate="skos:broadMatch", comment=f"used {counted(uses, 'time')}")
        exact = [iri for iri in taxonomy.by_name.get(name, ()) if self._fits(row, iri)]
        if len(exact) == 1:
            label = taxonomy.labels(exact[0])[0]
            comment = f"{row.comment}; filled in with {taxonomy.name(exact[0])}"
            return replace(row, object_id=exact[0], object_label=label, comment=comment)
        near = list(dict.fromkeys(iri for iri in self._near(name) if self._fits(row, iri)))[:3]
        hint = f"; perhaps {' or '.join(map(taxonomy.name, near))}" if near else ""
        return replace(row, comment=row.comment + hint)

    def _fits(self, row: MappingRow, iri: str) -> bool:
        return row.category is Category.AGENT or self._taxonomy.is_kind(iri)

    def _near(self, name: str) -> Iterator[str]:
        """Things with at least half the words of one of their names in this one, best first."""
        shared = Counter(other for stem in _stems(name) for other in self._by_stem.get(stem, ()))
        share = {other: count / len(_stems(other)) for other, count in shared.items()}
        for other in sorted(share, key=lambda other: (-share[other], -shared[other], other)):
            yield from self._taxonomy.by_name[other] if share[other] >= 0.5 else ()


def _stems(name: str) -> list[str]:
    return list(dict.fromkeys(word.removesuffix("s")[:_STEM] for word in name.split() if word[2:]))
