"""All the linked sources of a library, and how to find things among them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from ppl_rdf._util.frozen import value
from ppl_rdf.model.diagnostics import AmbiguousNameError, UnknownNameError
from ppl_rdf.model.iris import DEFAULT_BASE, escape, parts_prefix, procedure_iri, source_iri
from ppl_rdf.model.names import Name, fold
from ppl_rdf.model.sources import Declaration, DeclarationKind, Procedure, Source
from ppl_rdf.model.steps import CueKind, ProcedureRef, Step, Task

if TYPE_CHECKING:
    from ppl_rdf.model.decisions import Decision, DecisionRef


@value(eq=False)
class Catalog:
    """All the linked sources of a library.

    What everything after reading works on. Sources are in the order of their paths.
    """

    sources: tuple[Source, ...] = ()
    base: str = DEFAULT_BASE

    @cached_property
    def by_path(self) -> Mapping[str, Source]:
        return {source.path: source for source in self.sources}

    @cached_property
    def procedures(self) -> Mapping[ProcedureRef, Procedure]:
        return {p.ref: p for source in self.sources for p in source.procedures}

    @cached_property
    def decisions(self) -> Mapping[DecisionRef, Decision]:
        """The decisions, with the inputs and knowledge that they require."""
        return {each.ref: each for source in self.sources for each in source.decisions}

    @cached_property
    def signatures(self) -> Mapping[Name, Declaration]:
        """The first declaration of each action and predicate."""
        found: dict[Name, Declaration] = {}
        for source in self.sources:
            for declaration in source.declarations:
                if declaration.declares in (DeclarationKind.ACTION, DeclarationKind.PREDICATE):
                    found.setdefault(declaration.name, declaration)
        return found

    @cached_property
    def cued(self) -> Mapping[tuple[CueKind, Name], Sequence[Procedure]]:
        """The alternative procedures for each kind of cue and event type."""
        found = defaultdict(list)
        for procedure in self.procedures.values():
            if procedure.cue:
                found[procedure.cue.kind, procedure.cue.event_type].append(procedure)
        return dict(found)

    def callees(self, task: Task) -> Sequence[Procedure]:
        """The procedures of which this task runs one. A primitive task has none."""
        if task.callee:
            return tuple(filter(None, map(self.procedures.get, task.candidates)))
        return self.cued.get((task.goal, task.event_type), ()) if task.goal else ()

    def base_of(self, path: str) -> str:
        source = self.by_path.get(path)
        return (source and source.base) or self.base

    def iri(self, procedure: Procedure, step: Step | None = None) -> str:
        """The IRI of a procedure, or of one of its steps."""
        iri = procedure.iri or procedure_iri(self.base_of(procedure.source), procedure.ref)
        return iri if step is None else step.iri or parts_prefix(iri) + escape(step.id)

    def decision_iri(self, ref: DecisionRef) -> str:
        """The IRI of a decision."""
        prefix = parts_prefix(source_iri(self.base_of(ref.source), ref.source))
        return f"{prefix}decision:{escape(ref.id)}"

    def file(self, procedure: Procedure) -> str:
        """The file to name in a message about this procedure."""
        return self.by_path[procedure.source].place

    def find(self, name: str) -> Procedure:
        """The procedure with this IRI, `path/id` or name; failing that, this id or cue's action.

        Letter case and spacing count only where they tell two procedures apart.
        """
        folded = fold(name)
        tests: Sequence[Callable[[Procedure], bool]] = (
            lambda p: name in (p.name, "/".join(p.ref)) or ("/" in name and name == self.iri(p)),
            lambda p: folded in (fold(p.name), fold(p.id)),
            lambda p: p.cue is not None and folded == fold(str(p.cue.event_type)),
        )
        for test in tests:
            fitting = [procedure for procedure in self.procedures.values() if test(procedure)]
            if len(fitting) > 1:
                raise AmbiguousNameError("procedure", name, ("/".join(p.ref) for p in fitting))
            if fitting:
                return fitting[0]
        raise UnknownNameError("procedure", name, (p.name for p in self.procedures.values()))
