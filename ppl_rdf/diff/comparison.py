"""Comparing two libraries: by their text where both have a BPMN file, and else by their models."""

import posixpath
from collections.abc import Sequence

from ppl_rdf.diff.change import Change
from ppl_rdf.diff.correspondence import Correspondence, pair_procedures
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.sources import Source


def compare(old: Catalog, new: Catalog, *, values: bool = False) -> list[Change]:
    """All that changed but layout. Scripts, inputs and the like are quoted only with `values`."""
    files = pair_files(old, new)
    changes: list[Change] = []
    for first, second in files:
        was, now = (posixpath.basename(each.path) for each in (first, second))
        if was != now and len(old.sources) + len(new.sources) > 2:
            changes.append(Change("renamed", f"renamed from {first.place}", file=second.place))
        if first.data != second.data:
            from ppl_rdf.diff.bpmn import file_changes

            changes += file_changes(first, second, values=values)
    if len(files) < max(len(old.sources), len(new.sources)):
        from ppl_rdf.diff.procedures import model_changes

        rest = (without(old, [a for a, _ in files]), without(new, [b for _, b in files]))
        changes += model_changes(*rest, values=values)
    if any(source.triples for source in (*old.sources, *new.sources)):
        from ppl_rdf.diff.triples import triple_changes

        changes += triple_changes(old, new)
    return changes


def pair_files(old: Catalog, new: Catalog) -> list[tuple[Source, Source]]:
    """The sources whose text both libraries have, each with its other version."""
    files = Correspondence(*([s for s in each.sources if s.data] for each in (old, new)))
    files.by(lambda source: source.path).by(lambda source: source.data)
    procedures = pair_procedures(
        *([p for s in some for p in s.procedures] for some in (files.removed, files.added))
    )
    files.take((old.by_path[a.source], new.by_path[b.source]) for a, b in procedures.pairs)
    files.by(lambda _: len(old.sources) == len(new.sources) == 1)
    return sorted(files.pairs, key=lambda pair: pair[1].path)


def without(catalog: Catalog, sources: Sequence[Source]) -> Catalog:
    """A catalog less some of its sources."""
    paths = {source.path for source in sources}
    return Catalog(tuple(each for each in catalog.sources if each.path not in paths), catalog.base)
