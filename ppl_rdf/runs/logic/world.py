"""What an agent believes, and what its library says about predicates, objects and functions."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import Atom
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import DeclarationKind, Source
from ppl_rdf.model.terms import Symbol, Term
from ppl_rdf.runs.logic.names import Spellings

Row = tuple[Term, ...]


class Beliefs:
    """Ground facts, in the order that they came, indexed by each argument."""

    def __init__(self) -> None:
        self._rows: dict[str, dict[Row, None]] = {}
        self._index: defaultdict[tuple[str, int, Term], dict[Row, None]] = defaultdict(dict)

    def __iter__(self) -> Iterator[Atom]:
        return (Atom(name, row) for name in sorted(self._rows) for row in self._rows[name])

    def mentions(self, predicate: str) -> bool:
        """Whether any fact of this predicate was ever added or removed."""
        return predicate in self._rows

    def add(self, fact: Atom) -> bool:
        """Returns whether the fact is new."""
        rows = self._rows.setdefault(fact.predicate, {})
        if fact.arguments in rows:
            return False
        rows[fact.arguments] = None
        for place, value in enumerate(fact.arguments):
            self._index[fact.predicate, place, value][fact.arguments] = None
        return True

    def remove(self, fact: Atom) -> None:
        rows = self._rows.setdefault(fact.predicate, {})
        if fact.arguments in rows:
            del rows[fact.arguments]
            for place, value in enumerate(fact.arguments):
                del self._index[fact.predicate, place, value][fact.arguments]

    def rows(self, predicate: str, known: Sequence[Term | None]) -> Iterator[Row]:
        """The arguments of each fact that has these values, where None is any value."""
        given = [(place, value) for place, value in enumerate(known) if value is not None]
        indexed = (self._index.get((predicate, *each), {}) for each in given)
        for row in min(indexed, key=len, default=self._rows.get(predicate, {})):
            if len(row) == len(known) and all(row[place] == value for place, value in given):
                yield row


class World:
    """An agent's beliefs, with the predicates, objects and functions of its library."""

    def __init__(self, catalog: Catalog, functions: Mapping[str, Callable[..., Any]]) -> None:
        self.catalog = catalog
        self.functions = functions
        self.spellings = Spellings(catalog)
        self.beliefs = Beliefs()
        self.typed_sources: set[str] = set()
        """The planning domain and problem whose variables range over `objects`."""
        self.objects: dict[Name | None, dict[Term, None]] = {None: {}}
        self.planned: set[str] = set()
        """Their predicates, which ignore letter case."""
        self.declared: set[str] = set()
        self.foreign: set[str] = set()
        """The names that only an `imp:` defines, which is never evaluated."""
        self._keys: dict[str, str] = {"=": "+-"}
        for source in catalog.sources:
            self._declare(source)

    def _declare(self, source: Source) -> None:
        for declaration in source.declarations:
            if declaration.declares in (DeclarationKind.PREDICATE, DeclarationKind.FUNCTION):
                name = self.spellings.of(declaration.name)
                self.declared.add(name)
                if modes := declaration.key_modes:
                    self._keys[name] = modes
                elif declaration.external:
                    self.foreign.add(name)

    def enter(self, problem: Source) -> None:
        """Takes the objects of a planning problem and its domain."""
        self.typed_sources |= {problem.path, problem.package}
        sources = [s for s in self.catalog.sources if s.path in (problem.path, problem.package)]
        declarations = [each for source in sources for each in source.declarations]
        self.planned |= {
            d.name.key for d in declarations if d.declares is DeclarationKind.PREDICATE
        }
        above = {
            d.name: d.parents for d in declarations if d.declares is DeclarationKind.OBJECT_TYPE
        }
        for declaration in declarations:
            if declaration.declares is DeclarationKind.CONSTANT:
                types = list(declaration.parents)
                for object_type in types:
                    types += [up for up in above.get(object_type, ()) if up not in types]
                for kind in (None, *types):
                    self.objects.setdefault(kind, {})[Symbol(declaration.name.key)] = None

    def believe(self, fact: Atom) -> bool:
        """Adds a fact, in place of any with the same key if its predicate is `determined`."""
        modes = self._keys.get(fact.predicate, "")
        if len(modes) == len(fact.arguments) > 0:
            key = [
                v if mode == "+" else None for mode, v in zip(modes, fact.arguments, strict=True)
            ]
            for row in list(self.beliefs.rows(fact.predicate, key)):
                if row != fact.arguments:
                    self.beliefs.remove(Atom(fact.predicate, row))
        return self.beliefs.add(fact)
