"""Frozen dataclasses that cost almost nothing to import.

`@dataclass(frozen=True)` compiles six methods for each class, which for the whole model takes
longer than converting a small file. These classes share five, and compile the sixth on first use.

The rule for records: one that is only data is a `NamedTuple`. One that needs what a tuple cannot
give (to differ by its class in a union, a field that equality ignores, inherited fields, a cached
property) is a `@value()`. `@dataclass` is for state that changes.
"""

from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar, dataclass_transform

__all__ = ["replace", "value"]

_T = TypeVar("_T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value(*, kw_only: bool = False, eq: bool = True) -> Callable[[type[_T]], type[_T]]:
    """A class decorator like `dataclass(frozen=True)`, for a class with no `__post_init__`.

    Each class that inherits fields must use it too. Without `eq`, a value equals only itself.
    """

    def decorate(cls: Any) -> Any:
        if hasattr(cls, "__post_init__"):
            raise TypeError(f"{cls.__name__}.__post_init__ would never be called")
        cls.__doc__ = cls.__doc__ or cls.__name__  # else `dataclass` inspects it to write one
        dataclass(cls, init=False, repr=False, eq=False, kw_only=kw_only)
        cls._field_names = frozenset(each.name for each in fields(cls))
        if eq:
            key = attrgetter("__class__", *(each.name for each in fields(cls) if each.compare))
            cls.__eq__ = lambda self, other: type(other) is cls and key(self) == key(other)
            cls.__hash__ = vars(cls).get("__hash__") or (lambda self: hash(key(self)))
        cls.__init__, cls.__repr__ = _first_init, _show
        cls.__setattr__ = cls.__delattr__ = _refuse
        return cls

    return decorate


def _replace(old: Any, /, **changes: Any) -> Any:
    """A copy of a `@value()` with some fields changed, and with none of its cached properties.

    Raises `TypeError` for a name that is no field. It is `dataclasses.replace`, but faster.
    """
    names, held = old._field_names, vars(old)
    if not names.issuperset(changes):
        unknown = ", ".join(sorted(changes.keys() - names))
        raise TypeError(f"{type(old).__name__} has no field {unknown}")
    if len(held) > len(names):
        held = {name: held[name] for name in names}
    new = object.__new__(type(old))
    vars(new).update(held, **changes)
    return new


if TYPE_CHECKING:  # mypy checks the fields of a call only under this name
    from dataclasses import replace
else:
    replace = _replace


def _first_init(self: Any, *arguments: Any, **keywords: Any) -> None:
    cls = type(self)
    cls.__init__ = _compiled_init(cls)
    cls.__init__(self, *arguments, **keywords)


def _compiled_init(cls: Any) -> Any:
    """The `__init__` of a dataclass. It fills `__dict__` directly, which is twice as fast."""
    scope: dict[str, Any] = {"_missing": MISSING}
    positional: list[str] = []
    named: list[str] = []
    lines = ["_held = _self.__dict__"]
    for each in fields(cls):
        parameter = given = name = each.name
        if each.default_factory is not MISSING:
            scope[f"_new_{name}"] = each.default_factory
            parameter, given = (
                f"{name}=_missing",
                f"_new_{name}() if {name} is _missing else {name}",
            )
        elif each.default is not MISSING:
            scope[f"_default_{name}"] = each.default
            parameter = f"{name}=_default_{name}"
        (named if each.kw_only else positional).append(parameter)
        lines.append(f"_held[{name!r}] = {given}")
    parameters = ", ".join(["_self", *positional, *(["*", *named] if named else [])])
    exec(f"def __init__({parameters}): {'; '.join(lines)}", scope)
    scope["__init__"].__qualname__ = f"{cls.__qualname__}.__init__"
    return scope["__init__"]


def _show(self: Any) -> str:
    """Leaves out what has its default, since most of a step's fields do."""
    given = ((each, getattr(self, each.name)) for each in fields(self) if each.repr)
    shown = (f"{each.name}={held!r}" for each, held in given if held != each.default)
    return f"{type(self).__name__}({', '.join(shown)})"


def _refuse(self: Any, name: str, *_: Any) -> None:
    raise FrozenInstanceError(f"cannot change the field {name!r}")
