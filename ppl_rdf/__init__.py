"""Process models as one knowledge graph. Start with `load`."""

from typing import TYPE_CHECKING

from ppl_rdf._util.exports import lazy_exports

if TYPE_CHECKING:
    from ppl_rdf.library import Library, load
    from ppl_rdf.model.diagnostics import (
        AmbiguousNameError,
        InputError,
        ListenError,
        MissingExtraError,
        OptionError,
        PplError,
        RemoteError,
        SaveError,
        UnknownNameError,
        WorkerError,
    )
    from ppl_rdf.web import Presentation
else:
    __getattr__, __dir__ = lazy_exports(__name__)

__version__ = "0.2.0"
__all__ = [
    "AmbiguousNameError",
    "InputError",
    "Library",
    "ListenError",
    "MissingExtraError",
    "OptionError",
    "PplError",
    "Presentation",
    "RemoteError",
    "SaveError",
    "UnknownNameError",
    "WorkerError",
    "load",
]
