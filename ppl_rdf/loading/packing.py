"""Values of the model as bytes, for keeping on disk or handing to another process."""

import io
import pickle
from enum import Enum
from typing import Any

from ppl_rdf.model.bindings import Withheld


def pack(thing: object) -> bytes:
    """A value as bytes, without what its steps withhold, since these may be kept on disk."""
    pickler = pickle.Pickler(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {Withheld: lambda held: (Withheld, (held.kind, ""))}
    pickler.dump(thing)
    return buffer.getvalue()


class _Unpickler(pickle.Unpickler):
    """The bytes may have been kept on disk, so they can build our values and run nothing else."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("ppl_rdf.") and name.isidentifier():
            found = super().find_class(module, name)
            is_ours = isinstance(found, type) and found.__module__ == module
            if is_ours and (
                issubclass(found, tuple | str | Enum) or hasattr(found, "__match_args__")
            ):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is not a value of the model")


def unpack(data: bytes) -> Any:
    return _Unpickler(io.BytesIO(data)).load()
