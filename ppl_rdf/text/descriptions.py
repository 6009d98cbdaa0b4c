"""All that a library says of each procedure and step, as texts for the matcher."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.iris import Namespace, name_iri
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import DeclarationKind, Procedure
from ppl_rdf.model.steps import Event, Step, Task
from ppl_rdf.model.terms import Argument, Constant, Symbol, Variable
from ppl_rdf.text.html_text import prose


class Description(NamedTuple):
    """Texts, from those that say most surely what is meant to those that say least."""

    names: Sequence[str]  # its label, its action, and their `skos:altLabel`s
    kinds: Sequence[str] = ()  # the names of the classes above its event type
    documentation: Sequence[str] = ()
    details: Sequence[str] = ()  # roles, arguments, their object types, and agents
    context: Sequence[str] = ()  # the names of the procedure and scopes around it


class Labels(NamedTuple):
    """What a thing is called, and what the classes above it are."""

    own: Sequence[str] = ()
    above: Sequence[str] = ()


class Describer:
    """The descriptions of a catalog's procedures and steps."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._labelled = cache(self._labels_of)
        self._parents: defaultdict[Name, list[Name]] = defaultdict(list)
        for source in catalog.sources:
            for each in source.declarations:
                if each.declares is DeclarationKind.OBJECT_TYPE:
                    self._parents[each.name] += each.parents
        self._taxonomy = None
        if texts := [source.triples for source in catalog.sources if source.triples]:
            from ppl_rdf.graph.taxonomy import parse_taxonomy

            self._taxonomy = parse_taxonomy(*texts)

    def procedure(self, procedure: Procedure) -> Description:
        """The description of a procedure itself, without its steps."""
        own = self._own(procedure)
        names, kinds = [procedure.name, *own.own], [*own.above]
        documentation = [prose(procedure.comment)]
        details: list[str] = []
        if cue := procedure.cue:
            action = self.labels(procedure, Namespace.EVENT_TYPE, cue.event_type)
            names, kinds = [*names, *action.own], [*kinds, *action.above]
            documentation.append(self._comment(cue.event_type))
            details += self._arguments(procedure, cue.arguments, _types(procedure))
        if procedure.pool:
            kinds += self.labels(procedure, Namespace.AGENT, procedure.pool).own
        file = procedure.source.rpartition("/")[2].partition(".")[0]
        return Description(names, kinds, documentation, [*details, file])

    def steps(self, procedure: Procedure) -> Iterator[tuple[Step, Description]]:
        """The steps that have a name."""
        chart, types = procedure.chart, _types(procedure)
        for step in chart.steps:
            own = self._own(procedure, step)
            names, kinds = [step.label, *own.own], [*own.above]
            documentation = [prose(step.comment)]
            if isinstance(step, Task) and step.label:
                action = self.labels(procedure, Namespace.EVENT_TYPE, step.event_type)
                names, kinds = [*names, *action.own], [*kinds, *action.above]
                documentation.append(self._comment(step.event_type))
            elif isinstance(step, Event) and not step.label:
                names += [trigger.name for trigger in step.triggers]
            if not any(names):
                continue
            details = list(self._arguments(procedure, step.arguments, types))
            for agent in procedure.agents(step):
                for labels in self.labels(procedure, Namespace.AGENT, agent):
                    details += labels
            around = [chart[scope].label for scope in chart.enclosing(step) if scope]
            yield step, Description(names, kinds, documentation, details, [procedure.name, *around])

    def broader(self) -> Iterator[tuple[str, str]]:
        """Each name of a class or object type, with each name of one above it."""
        for kind in list(self._parents):
            yield from ((str(kind), str(above)) for above in self._supertypes(kind))
        for iri in self._taxonomy.things if self._taxonomy else ():
            own, above = self._labels_at(iri)
            yield from ((name, other) for name in own for other in above)

    def _comment(self, action: Name) -> str:
        declaration = self._catalog.signatures.get(action)
        return prose(declaration.comment) if declaration else ""

    def _arguments(
        self, procedure: Procedure, arguments: Iterable[Argument], types: Mapping[str, Name]
    ) -> Iterator[str]:
        for argument in arguments:
            yield declared_role(argument)
            match argument.value:
                case Variable(name):
                    yield name
                    if name in types:
                        for labels in self.labels(procedure, Namespace.OBJECT_TYPE, types[name]):
                            yield from labels
                case Symbol(text) | Constant(str(text)):
                    yield text

    def _own(self, procedure: Procedure, step: Step | None = None) -> Labels:
        if self._taxonomy is None:
            return Labels()
        own, above = self._labels_at(self._catalog.iri(procedure, step))
        return Labels(own[:-1], above)

    def labels(self, procedure: Procedure, space: Namespace, name: Name) -> Labels:
        """What a name in a procedure is called, and what the classes above it are."""
        return self._labelled(self._catalog.base_of(procedure.source), space, name)

    def _labels_of(self, base: str, space: Namespace, name: Name) -> Labels:
        declared = self._supertypes(name) if space is Namespace.OBJECT_TYPE else []
        own, above = self._labels_at(name_iri(base, space, name)) if self._taxonomy else ((), ())
        return Labels((str(name), *own[:-1]), (*map(str, declared), *above))

    def _labels_at(self, iri: str) -> Labels:
        """The last of its own labels is only the end of the IRI."""
        if (taxonomy := self._taxonomy) is None:
            return Labels()
        above = [label for each in taxonomy.ancestors(iri) for label in taxonomy.labels(each)]
        return Labels(taxonomy.labels(iri), above)

    def _supertypes(self, kind: Name) -> list[Name]:
        reached = [kind]
        for each in reached:
            reached += [parent for parent in self._parents.get(each, ()) if parent not in reached]
        return reached[1:]


def declared_role(argument: Argument) -> str:
    """An argument's role, or "" if that only numbers it, as `arg0` does."""
    return "" if argument.role.removeprefix("arg").isdigit() else argument.role


def _types(procedure: Procedure) -> Mapping[str, Name]:
    return {each.name: each.object_type for each in procedure.parameters if each.object_type}
