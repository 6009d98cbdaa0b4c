"""Frozen dataclasses that cost almost nothing to import.

`@dataclass(frozen=True)` compiles six methods for each class, which for the whole model takes
longer than converting a small file. These classes share five, and compile the sixth on first use.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import FrozenInstanceError, dataclass, field, fields, make_dataclass
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

_T = TypeVar("_T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value(*, kw_only: bool = False) -> Callable[[type[_T]], type[_T]]:
    """Like `dataclass(frozen=True)`. Each class that inherits fields must use it too."""

    def decorate(cls: Any) -> Any:
        cls.__doc__ = cls.__doc__ or cls.__name__  # else `dataclass` inspects it to write one
        dataclass(cls, init=False, repr=False, eq=False, kw_only=kw_only)
        compared = attrgetter("__class__", *(each.name for each in fields(cls) if each.compare))
        cls.__eq__ = lambda self, other: type(other) is cls and compared(self) == compared(other)
        cls.__hash__ = vars(cls).get("__hash__") or (lambda self: hash(compared(self)))
        cls.__init__, cls.__repr__ = _first_init, _show
        cls.__setattr__ = cls.__delattr__ = _refuse
        return cls

    return decorate


def changed(old: _T, **new: Any) -> _T:
    """`dataclasses.replace` at a tenth of the cost, for a value that caches nothing."""
    other = object.__new__(type(old))
    vars(other).update(vars(old), **new)
    return other


def _first_init(self: Any, *arguments: Any, **keywords: Any) -> None:
    cls = type(self)
    specified = [(each.name, each.type, copy(each)) for each in fields(cls)]
    namespace = {"__doc__": cls.__doc__}
    twin = make_dataclass(
        cls.__name__, specified, namespace=namespace, frozen=True, repr=False, eq=False
    )
    cls.__init__ = vars(twin)["__init__"]
    cls.__init__(self, *arguments, **keywords)


def _show(self: Any) -> str:
    """Leaves out what has its default, since most of a step's fields do."""
    given = ((each, getattr(self, each.name)) for each in fields(self) if each.repr)
    shown = (f"{each.name}={held!r}" for each, held in given if held != each.default)
    return f"{type(self).__name__}({', '.join(shown)})"


def _refuse(self: Any, name: str, *_: Any) -> None:
    raise FrozenInstanceError(f"cannot change the field {name!r}")
