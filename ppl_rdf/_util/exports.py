"""A package's public names, each imported on first use, so that a command pays only for its own.

if TYPE_CHECKING:
    from ppl_rdf.library import Library
else:
    __getattr__, __dir__ = lazy_exports(__name__)

__all__ = ["Library"]
"""

import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module


def lazy_exports(package: str) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` of a package (PEP 562), for the names in its `__all__`.

    Each is taken from where the package's source imports it for type checkers. No name may be that
    of a submodule too, since importing the submodule would hide it.
    """
    namespace = vars(sys.modules[package])

    def attribute(name: str) -> object:
        if name not in namespace["__all__"]:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        namespace[name] = getattr(import_module(_origins(package)[name]), name)
        return namespace[name]

    return attribute, lambda: sorted({*namespace, *namespace["__all__"]})


@cache
def _origins(package: str) -> dict[str, str]:
    """The module from which a package's source imports each name."""
    source = vars(sys.modules[package])["__loader__"].get_source(package)
    origins: dict[str, str] = {}
    for statement in source.split("\n    from ")[1:]:  # `ast` would take as long as a few imports
        module, _, names = statement.partition(" import ")
        names = names[1:].partition(")")[0] if names[0] == "(" else names.partition("\n")[0]
        origins |= dict.fromkeys(names.replace(",", " ").split(), module)
    return origins
