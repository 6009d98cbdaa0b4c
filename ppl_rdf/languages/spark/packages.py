"""Packages and imports: which package a name in a file belongs to."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from functools import cache
from pathlib import PurePosixPath

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.registry import SPARK
from ppl_rdf.languages.signatures import apply_declarations
from ppl_rdf.languages.spark.closures import applied, closure_variables
from ppl_rdf.languages.spark.syntax import is_token, name_of, parse
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Declaration, DeclarationKind, Procedure, Source
from ppl_rdf.model.steps import Task

PACKAGE_TAGS = ("package", "module", "_module")
FILE_TAGS = (
    *PACKAGE_TAGS,
    *("special", "requires", "include", "importall", "importfrom", "import"),
    *("exportall", "export", "main"),
)
_BUILTIN = "spark.lang.builtin"


def default_package(path: str) -> str:
    """Package `a.b.x` lives in `a/b/x.spark`, or in `a/b/x/_module.spark`."""
    file = PurePosixPath(path)
    folders = file.parts[:-1]
    return ".".join(folders if folders and file.stem == "_module" else (*folders, file.stem))


def own_name(text: str, package: str, path: str) -> Name:
    """A name that a file declares. One that begins with `_` is the file's, not its package's."""
    return Name(text, default_package(path) if _is_private(text) else package, text)


def _is_private(name: str) -> bool:
    return name.startswith("_")


def linker(outlines: Sequence[Source]) -> Callable[[Source], Source]:
    """Puts each event type in the package that declares it, and settles roles and types."""
    return Packages(outlines).link


def exports(source: Source) -> set[str]:
    """The keys of a file's package, and of each name by which it can be imported."""
    endings = _endings(default_package(source.path))
    return {f"package {source.package}", *(f"module {ending}" for ending in endings)}


def imports(outlines: Sequence[Source]) -> Callable[[Source], set[str]]:
    """What gives the keys of the packages that a file needs, given those found so far."""
    return Packages(outlines).wants


def lacks(outlines: Sequence[Source]) -> Callable[[Source], bool]:
    """What tells whether a file's package imports one that is not among some outlines."""
    return Packages(outlines).lacks


class _Package:
    """What the files of one package say about names."""

    def __init__(self) -> None:
        self.declared: dict[str, Declaration] = {}
        self.cued: set[str] = set()
        self.exported: set[str] = set()
        self.exports_all = False
        self.imported: dict[str, str] = {}  # the module that each name is from
        self.opened: list[str] = []  # modules imported whole

    def add(self, source: Source) -> None:
        for declaration in source.declarations:
            key = declaration.name.key
            if declaration.declares is not DeclarationKind.OTHER and not _is_private(key):
                self.declared.setdefault(key, declaration)
        self.cued.update(p.cue.event_type.key for p in source.procedures if p.cue)
        for tag, text in source.annotations:
            if tag in FILE_TAGS:
                names = [name_of(form) for form in parse(text) if is_token(form, "name", "barred")]
                self.add_statement(tag, names)

    def add_statement(self, tag: str, names: list[str]) -> None:
        match tag, names:
            case ("importall", _) | ("importfrom", [_]):
                self.opened += names
            case "importfrom", [module, *wanted]:
                self.imported.update(dict.fromkeys(wanted, module))
            case "import", _:
                self.imported.update({n: m for m, _, n in (q.rpartition(".") for q in names) if m})
            case "export", _:
                self.exported.update(names)
            case "exportall", _:
                self.exports_all = True

    def offers(self, name: str) -> bool:
        return name in self.exported or (self.exports_all and name in self.declared)


class Packages:
    """An index of the SPARK-L sources among some outlines."""

    def __init__(self, outlines: Sequence[Source]) -> None:
        self._packages: dict[str, _Package] = {}
        self._by_ending: defaultdict[str, set[str]] = defaultdict(set)
        self._by_path: set[str] = set()  # packages that only their file's path names
        self._private: dict[tuple[str, str], Declaration] = {}  # by file and name
        for source in sorted(outlines, key=lambda source: source.path):
            if source.language == SPARK.name:
                for each in source.declarations:
                    if each.declares is not DeclarationKind.OTHER and _is_private(each.name.key):
                        self._private.setdefault((source.path, each.name.key), each)
                self._packages.setdefault(source.package, _Package()).add(source)
                for ending in _endings(default_package(source.path)):
                    self._by_ending[ending].add(source.package)
                if not any(note.key in PACKAGE_TAGS for note in source.annotations):
                    self._by_path.add(source.package)
        self._private_by_name = {each.name: each for each in self._private.values()}
        self._resolved = cache(self._resolve)
        self._consulted: set[str] = set()

    def wants(self, source: Source) -> set[str]:
        """The keys of all the packages and modules that linking a source looks for."""
        self._consulted = set()
        cues = (p.cue.event_type for p in source.procedures if p.cue)
        tasks = (task.event_type for p in source.procedures for task in p.chart.tasks)
        names = {each.key for each in (*cues, *tasks)}
        own = self._packages[source.package].declared
        at_home = [name for name in names if name in own and "." not in name]
        for name in names.difference(at_home[1:]):  # those are all found in one way
            self._resolve(name, source.package)
        return self._consulted

    def lacks(self, source: Source) -> bool:
        own = self._packages[source.package]
        named = {*own.opened, *own.imported.values()}
        return not all(self._find(module, source.package) for module in named)

    def _package(self, name: str) -> _Package | None:
        self._consulted.add(f"package {name}")
        return self._packages.get(name)

    def link(self, source: Source) -> Source:
        procedures = (self._link_procedure(p, source) for p in source.procedures)
        return replace(source, procedures=tuple(procedures))

    def _link_procedure(self, procedure: Procedure, source: Source) -> Procedure:
        cue, chart = procedure.cue, procedure.chart
        if cue:
            cue = replace(cue, event_type=self.resolve(cue.event_type.key, source))
        closures = closure_variables(chart)
        steps = tuple(
            self._link_task(step, source, closures) if isinstance(step, Task) else step
            for step in chart.steps
        )
        resolved = replace(procedure, cue=cue, chart=Chart(steps, chart.arcs))
        return apply_declarations(resolved, self.declaration)

    def _link_task(self, task: Task, source: Source, closures: Set[str]) -> Task:
        """A task that runs a closure, or whose package is absent, is a call with no callee."""
        name = self.resolve(task.event_type.key, source)
        home = self._packages.get(source.package if _is_private(name.key) else name.space)
        if not (home and name.key in home.cued):
            is_absent = self._may_be_absent(name, source.package)
            if called := applied(task, closures) or (name.key if is_absent else ""):
                return replace(task, event_type=name, called_element=called)
        return replace(task, event_type=name)

    def _may_be_absent(self, name: Name, package: str) -> bool:
        """Whether a name may come from an import that is not loaded, other than SPARK's own."""
        if _is_private(name.key) or self.declaration(name):
            return False
        own = self._packages.get(package)
        modules = own.opened if own and name.space == package else [name.space]
        return any(not (m.startswith("spark.") or self._find(m, package)) for m in modules)

    def declaration(self, name: Name) -> Declaration | None:
        if _is_private(name.key):
            return self._private_by_name.get(name)
        package = self._packages.get(name.space)
        return package.declared.get(name.key) if package else None

    def resolve(self, written: str, source: Source) -> Name:
        """What a name means in a file."""
        if not _is_private(written):
            return self._resolved(written, source.package)
        declaration = self._private.get((source.path, written))
        return declaration.name if declaration else own_name(written, source.package, source.path)

    def _resolve(self, written: str, package: str) -> Name:
        """What a name means in a package, following imports to where it is declared."""
        name = written
        module, _, last = written.rpartition(".")
        if last and (qualifier := self._find(module, package)):
            package, name = qualifier, last
        trail: list[str] = []
        while package not in trail:
            trail.append(package)
            package = self._origin(name, package)
        home = min(trail[trail.index(package) :])  # packages may import from each other
        declaration = self.declaration(Name(name, home))
        return declaration.name if declaration else Name(name, home, name)

    def _origin(self, name: str, package: str) -> str:
        """The package from which this one has a name, which may be itself."""
        own = self._package(package)
        if own is None or name in own.declared:
            return package
        if module := own.imported.get(name):
            return self._find(module, package) or module
        opened = [found for module in own.opened if (found := self._find(module, package))]
        for other in opened:
            if self._packages[other].offers(name):
                return other
        builtin = self._find(_BUILTIN, package)
        if builtin and name in self._packages[builtin].declared:
            return builtin
        # Files in the paper's style declare nothing, so a cue is all there is to export.
        for other in opened:
            if self._packages[other].exports_all and name in self._packages[other].cued:
                return other
        return package

    def _find(self, module: str, importer: str) -> str | None:
        """The package that an import names, wherever the root of the paths was put.

        Of several files whose paths end so, it is the one nearest to the importer.
        """
        self._consulted.add(f"module {module}")
        if self._package(module):
            return module
        if module in self._by_ending:
            found = max(sorted(self._by_ending[module]), key=lambda p: _nearness(p, importer))
            return found if self._package(found) else None
        return next((e for e in _endings(module) if self._package(e) and e in self._by_path), None)


def _endings(dotted: str) -> Iterator[str]:
    while dotted:
        yield dotted
        dotted = dotted.partition(".")[2]


def _nearness(package: str, other: str) -> int:
    pairs = list(zip(package.split("."), other.split("."), strict=False))
    return next((n for n, (mine, theirs) in enumerate(pairs) if mine != theirs), len(pairs))
