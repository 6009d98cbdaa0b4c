"""Process models as one knowledge graph. Start with `load`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ppl_rdf.library import Library, load
    from ppl_rdf.model.diagnostics import AmbiguousNameError, InputError, PplError, UnknownNameError

__version__ = "0.2.0"
__all__ = ["AmbiguousNameError", "InputError", "Library", "PplError", "UnknownNameError", "load"]


def __getattr__(name: str) -> object:
    """Imports on first use, so that a command pays only for what it needs."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = "model.diagnostics" if name.endswith("Error") else "library"
    return getattr(import_module(f"{__name__}.{home}"), name)
