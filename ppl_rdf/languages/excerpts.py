"""One procedure as a catalog of its own, with the declarations that it needs."""

from collections import defaultdict
from collections.abc import Iterator

from ppl_rdf._util.frozen import replace
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.mentions import procedure_atoms
from ppl_rdf.model.names import fold
from ppl_rdf.model.sources import Declaration, Procedure, Source


class Excerpts:
    """The procedures of a catalog, each available as a catalog of its own."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._declared: dict[str, dict[str, list[int]]] = {}

    def of(self, procedure: Procedure) -> Catalog:
        source = self._catalog.by_path[procedure.source]
        alone = replace(
            source,
            procedures=(procedure,),
            declarations=self._needed(source, procedure),
            facts=(),
            messages=(),
            triples="",
        )
        return Catalog((alone,), self._catalog.base)

    def _places(self, source: Source) -> dict[str, list[int]]:
        if source.path not in self._declared:
            places = defaultdict(list)
            for index, declaration in enumerate(source.declarations):
                places[fold(declaration.name.key)].append(index)
            self._declared[source.path] = places
        return self._declared[source.path]

    def _needed(self, source: Source, procedure: Procedure) -> tuple[Declaration, ...]:
        """The declarations of the names that a procedure uses, and of those that they use."""
        pending, found = list(_names(procedure)), set[int]()
        while pending:
            for index in self._places(source).get(fold(pending.pop()), ()):
                if index not in found:
                    found.add(index)
                    declaration = source.declarations[index]
                    types = (each.object_type for each in declaration.parameters)
                    pending += (name.key for name in (*types, *declaration.parents) if name)
        return tuple(source.declarations[index] for index in sorted(found))


def _names(procedure: Procedure) -> Iterator[str]:
    chart = procedure.chart
    named = [procedure.cue and procedure.cue.event_type, procedure.pool]
    named += (parameter.object_type for parameter in procedure.parameters)
    named += (task.event_type for task in chart.tasks)
    named += (agent for step in chart.steps for agent in procedure.agents(step))
    yield from (name.key for name in named if name)
    yield from (atom.predicate for atom in procedure_atoms(procedure))
