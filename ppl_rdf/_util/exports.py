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
    import ast

    source = vars(sys.modules[package])["__loader__"].get_source(package)
    imports = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom))
    return {alias.name: node.module or "" for node in imports for alias in node.names}
