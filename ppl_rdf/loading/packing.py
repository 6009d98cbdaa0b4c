"""Values of the model as bytes, for keeping on disk or handing to another process."""

import io
import pickle
from enum import Enum
from functools import cache
from importlib import import_module
from typing import Any

from ppl_rdf.model.bindings import Withheld
from ppl_rdf.model.charts import Chart


def pack(thing: object) -> bytes:
    """A value as bytes, without what its steps withhold, since these may be kept on disk."""
    return pack_each(thing)[0]


def pack_each(*things: object) -> list[bytes]:
    """Each value as `pack` gives it. What they share is packed once, so each holds those before."""
    pickler = pickle.Pickler(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {
        Withheld: lambda held: (Withheld, (held.kind, "")),
        Chart: lambda chart: (Chart, (chart.steps, chart.arcs)),  # less the indexes that it keeps
    }
    packed = []
    for thing in things:
        pickler.dump(thing)
        packed.append(buffer.getvalue())
    return packed


@cache
def _value_class(module: str, name: str) -> type:
    if module.startswith("ppl_rdf.") and name.isidentifier():
        found = getattr(import_module(module), name, None)
        if isinstance(found, type) and found.__module__ == module:
            is_value = issubclass(found, tuple | str | Enum) or hasattr(found, "__match_args__")
            if is_value:
                return found
    raise pickle.UnpicklingError(f"{module}.{name} is not a value of the model")


class _Unpickler(pickle.Unpickler):
    """The bytes may have been kept on disk, so they can build our values and run nothing else."""

    find_class = staticmethod(_value_class)


def unpack(data: bytes) -> Any:
    """The value that was packed last."""
    unpickler = _Unpickler(stream := io.BytesIO(data))
    thing = unpickler.load()
    while stream.tell() < len(data):
        thing = unpickler.load()
    return thing
