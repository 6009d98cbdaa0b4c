"""What a run calls predicates and functions, so that those of two packages stay apart."""

from collections import defaultdict
from collections.abc import Sequence

from ppl_rdf.languages.registry import SPARK
from ppl_rdf.languages.spark import Packages
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import DeclarationKind
from ppl_rdf.runs.logic.builtins import FUNCTIONS, GENERATORS, TESTS

_NAMED = (DeclarationKind.PREDICATE, DeclarationKind.FUNCTION)


class Spellings:
    """The spelling of each declared name: `Ready`, or `shop.Ready` if it has a namesake.

    A built-in name is a namesake too, unless an `imp:` stands for it.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._sources = {s.path: s for s in catalog.sources if s.language == SPARK.name}
        self._packages = Packages(catalog.sources)
        namesakes: defaultdict[str, dict[Name, bool]] = defaultdict(dict)
        for source in self._sources.values():
            for each in source.declarations:
                if each.declares in _NAMED:
                    is_built_in = any(each.name.key in it for it in (FUNCTIONS, GENERATORS, TESTS))
                    namesakes[each.name.key][each.name] = is_built_in and each.external
        self._spellings: dict[Name, str] = {}
        self._meanings: defaultdict[str, list[str]] = defaultdict(list)
        for key, names in namesakes.items():
            is_shared = len(names) > 1 or any(key in it for it in (FUNCTIONS, GENERATORS, TESTS))
            for name, is_built_in in names.items():
                qualified = f"{name.space}.{key}"
                spelling = qualified if is_shared and not is_built_in else key
                self._spellings[name] = spelling
                self._meanings[qualified].append(spelling)
                if not is_built_in:
                    self._meanings[key].append(spelling)

    def of(self, name: Name) -> str:
        return self._spellings.get(name, name.key)

    def written(self, text: str, path: str) -> str:
        """The spelling of what a file means by a name."""
        if not (self._spellings and (source := self._sources.get(path))):
            return text
        return self._spellings.get(self._packages.resolve(text, source), text)

    def meanings(self, text: str) -> Sequence[str]:
        """The spellings of all that a name may mean outside any file."""
        return self._meanings.get(text) or (text,)
