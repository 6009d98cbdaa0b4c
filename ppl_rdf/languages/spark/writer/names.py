"""What each file, action and procedure of a catalog is called in the SPARK-L that we write."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from ppl_rdf.languages.registry import SPARK
from ppl_rdf.languages.spark.packages import Packages, default_package
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.names import Name, unused
from ppl_rdf.model.sources import Cue, Declaration, DeclarationKind, Procedure, Source
from ppl_rdf.model.steps import CueKind, ProcedureRef
from ppl_rdf.model.terms import Argument, Parameter, Variable


class CatalogNames:
    """The names of all files, and the cues of all procedures.

    A procedure with no cue gets an action that no task has, since a label never makes a call.
    """

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.packages = Packages(catalog.sources)
        self.paths = _paths([source for source in catalog.sources if source.language])
        self.cues: dict[ProcedureRef, Cue] = {}
        self._supertypes = {
            declaration.name: declaration.parents
            for source in catalog.sources
            for declaration in source.declarations
            if declaration.declares is DeclarationKind.OBJECT_TYPE
        }
        procedures = catalog.procedures.values()
        taken = {str(task.event_type) for p in procedures for task in p.chart.tasks}
        taken.update(str(name) for name in (*catalog.signatures, *(n for _, n in catalog.cued)))
        used = (task.event_type for p in procedures for task in p.chart.tasks)
        self.respelt = _told_apart({*used, *(name for _, name in catalog.cued)}, taken)
        for procedure in procedures:
            self.cues[procedure.ref] = cue = procedure.cue or _own_cue(procedure, taken)
            taken.add(str(cue.event_type))

    def package(self, source: Source) -> str:
        native = source.language == SPARK.name and source.package
        return native or default_package(self.paths[source.path])

    def with_supertypes(self, object_types: Sequence[Name]) -> list[Name]:
        found = list(object_types)
        for object_type in found:
            found += [up for up in self._supertypes.get(object_type, ()) if up not in found]
        return found


def _told_apart(names: set[Name], taken: set[str]) -> dict[Name, str]:
    """A new spelling for each type that only its IRI tells from an earlier one."""
    first: dict[str, Name] = {}
    respelt = {}
    for name in sorted(names, key=lambda name: name.iri):
        if first.setdefault(str(name), name) != name and name.iri:
            taken.add(spelling := unused(str(name), taken))
            respelt[name] = spelling
    return respelt


def _paths(sources: Sequence[Source]) -> dict[str, str]:
    paths = {source.path: source.path for source in sources if source.path.endswith(".spark")}
    stems = {path.removesuffix(".spark") for path in paths}
    for source in sources:
        if source.path not in paths:
            stem = unused(source.path.removesuffix(PurePosixPath(source.path).suffix), stems)
            stems.add(stem)
            paths[source.path] = f"{stem}.spark"
    return paths


def _own_cue(procedure: Procedure, taken: set[str]) -> Cue:
    name = unused(procedure.name or procedure.id, taken)
    passed = [parameter for parameter in procedure.parameters if parameter.direction]
    arguments = tuple(Argument(Variable(p.name), p.name, p.direction) for p in passed)
    return Cue(CueKind.DO, Name(name, procedure.source, name), arguments)


class Actions:
    """The actions that one file mentions, and what it must import or declare for them."""

    def __init__(self, naming: CatalogNames, source: Source) -> None:
        self.naming, self.source = naming, source
        self.native = source.language == SPARK.name
        self.imports: defaultdict[str, set[str]] = defaultdict(set)
        self.undeclared: dict[str, tuple[Parameter, ...]] = {}
        self._spellings: dict[Name, str] = {
            declaration.name: self.declared_name(declaration)
            for declaration in source.declarations
            if declaration.declares in (DeclarationKind.ACTION, DeclarationKind.PREDICATE)
        }
        self._declared = set(self._spellings)

    def declared_name(self, declaration: Declaration) -> str:
        """Formulas use a name's key, so only another language's action keeps its own spelling."""
        spelt = declaration.declares is DeclarationKind.ACTION and not self.native
        return str(declaration.name) if spelt else declaration.name.key

    def denotes(self, text: str, event_type: Name) -> bool:
        """Whether SPARK-L's own rules give the text this meaning in this file."""
        return self.native and self.naming.packages.resolve(text, self.source) == event_type

    def name(self, event_type: Name, arguments: Sequence[Argument]) -> str:
        """How this file spells an event type that it uses with these arguments."""
        for text in (event_type.key, f"{event_type.space}.{event_type.key}"):
            if self.denotes(text, event_type):
                return text
        catalog = self.naming.catalog
        declaration = catalog.signatures.get(event_type)
        spelling = self.declared_name(declaration) if declaration else str(event_type)
        spelling = self.naming.respelt.get(event_type, spelling)
        spelling = self._spellings.setdefault(event_type, spelling)
        home = catalog.by_path.get(event_type.space)
        if home and home.language and home is not self.source:
            self.imports[self.naming.package(home)].add(spelling)
        elif not self.native and event_type not in self._declared:
            self._declare(spelling, arguments)
        return spelling

    def _declare(self, name: str, arguments: Sequence[Argument]) -> None:
        formals: dict[str, Parameter] = {}
        for index, argument in enumerate(arguments):
            role = unused(argument.role or f"arg{index}", formals)
            formals[role] = Parameter(role)
        if len(self.undeclared.setdefault(name, tuple(formals.values()))) != len(formals):
            self.undeclared[name] = (Parameter("arguments", rest=True),)
