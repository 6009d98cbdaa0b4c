"""Frozen dataclasses that cost almost nothing to import.

`@dataclass(frozen=True)` compiles six methods for each class, which for the whole model takes
longer than converting a small file. These classes share five, and make the sixth on first use.

The rule for records: one that is only data is a `NamedTuple`. One that needs what a tuple cannot
give (to differ by its class in a union, a field that equality ignores, inherited fields, a cached
property) is a `@value()`. `@dataclass` is for state that changes.
"""

from collections.abc import Callable
from dataclasses import MISSING, Field, FrozenInstanceError, field, make_dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar, dataclass_transform

__all__ = ["replace", "value"]

_T = TypeVar("_T")
_set = object.__setattr__


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value(*, kw_only: bool = False, eq: bool = True) -> Callable[[type[_T]], type[_T]]:
    """A class decorator like `dataclass(frozen=True)`, for a class with no `__post_init__`.

    Each annotation is a field. Each class that inherits fields must use the decorator too.
    Without `eq`, a value equals only itself.
    """

    def decorate(cls: Any) -> Any:
        if hasattr(cls, "__post_init__"):
            raise TypeError(f"{cls.__name__}.__post_init__ would never be called")
        specs = cls._specs = getattr(cls, "_specs", {}) | _own_fields(cls, kw_only)
        cls._field_names = frozenset(specs)
        positional = tuple([name for name in specs if not specs[name].kw_only])
        cls.__match_args__ = positional  # type: ignore[misc]
        if eq:
            compared = [name for name in specs if specs[name].compare]
            key = attrgetter("__class__", *compared)
            hashed = attrgetter("__class__", *[n for n in compared if specs[n].hash is not False])
            cls.__eq__ = lambda a, b: a is b or (type(b) is cls and key(a) == key(b))
            cls.__hash__ = vars(cls).get("__hash__") or (lambda self: hash(hashed(self)))
        cls.__init__, cls.__repr__ = _first_init, vars(cls).get("__repr__", _show)
        cls.__setattr__ = cls.__delattr__ = _refuse
        cls.__dataclass_fields__ = _DataclassFields()
        return cls

    return decorate


def _own_fields(cls: Any, kw_only: bool) -> dict[str, Field[Any]]:
    """The fields that a class declares. Their defaults are left as attributes of the class."""
    specs = {}
    for name, annotation in cls.__annotations__.items():
        spec: Any = getattr(cls, name, MISSING)
        if not isinstance(spec, Field):
            spec = field(default=spec)
        elif not spec.init:
            raise TypeError(f"{cls.__name__}.{name} would never be set")
        elif spec.default is MISSING:
            delattr(cls, name)
        if (default := spec.default) is not MISSING:  # a function would come back as a method
            setattr(cls, name, staticmethod(default) if callable(default) else default)
        spec.type = annotation
        if spec.kw_only is MISSING:
            spec.kw_only = kw_only
        specs[name] = spec
    return specs


class _DataclassFields:
    """What `fields`, `asdict` and `replace` of `dataclasses` look for, made when they first do."""

    def __get__(self, _: object, cls: Any) -> Any:
        specs = [(name, spec.type, spec) for name, spec in cls._specs.items()]
        twin: Any = make_dataclass(
            cls.__name__, specs, namespace={"__doc__": "-"}, init=False, repr=False, eq=False
        )
        cls.__dataclass_fields__ = twin.__dataclass_fields__
        return cls.__dataclass_fields__


def _replace(old: Any, /, **changes: Any) -> Any:
    """A copy of a `@value()` with some fields changed, and with none of its cached properties.

    Raises `TypeError` for a name that is no field. It is `dataclasses.replace`, but faster.
    """
    names, held = old._field_names, old.__dict__ | changes
    if not names.issuperset(held):
        if not names.issuperset(changes):
            raise _misfit(old, "has no field", changes.keys() - names)
        held = {name: held[name] for name in held if name in names}
    new = object.__new__(type(old))
    _set(new, "__dict__", held)
    return new


if TYPE_CHECKING:  # mypy checks the fields of a call only under this name
    from dataclasses import replace
else:
    replace = _replace


def _first_init(self: Any, /, *arguments: Any, **keywords: Any) -> None:
    cls = type(self)
    by_keyword = all(spec.kw_only for spec in cls._specs.values())
    cls.__init__ = _keyword_init(cls) if by_keyword else _compiled_init(cls)
    cls.__init__.__qualname__ = f"{cls.__qualname__}.__init__"
    cls.__init__(self, *arguments, **keywords)


def _keyword_init(cls: Any) -> Any:
    """An `__init__` that keeps just the keywords that it is given, for the class has the rest.

    A step has over twenty fields and is given a few, so this makes it small to copy and pickle.
    """
    names = cls._field_names
    needed = [
        (n, spec.default_factory) for n, spec in cls._specs.items() if spec.default is MISSING
    ]

    def init(self: Any, /, **given: Any) -> None:
        if not names.issuperset(given):
            raise _misfit(self, "has no field", given.keys() - names)
        for name, factory in needed:
            if name not in given:
                if factory is MISSING:
                    raise _misfit(self, "needs the field", {name})
                given[name] = factory()
        _set(self, "__dict__", given)

    return init


def _compiled_init(cls: Any) -> Any:
    """The `__init__` of a dataclass, but that it leaves to the class what has its default.

    It never touches `__dict__`, so Python makes none: the collector has one object to visit.
    """
    scope: dict[str, Any] = {"_missing": MISSING, "_set": _set}
    positional: list[str] = []
    named: list[str] = []
    lines = []
    for name, spec in cls._specs.items():
        parameter, line = name, f"_set(_self, {name!r}, {name})"
        if spec.default_factory is not MISSING:
            scope[f"_new_{name}"], parameter = spec.default_factory, f"{name}=_missing"
            lines.append(f"if {name} is _missing: {name} = _new_{name}()")
        elif spec.default is not MISSING:
            scope[f"_default_{name}"], parameter = spec.default, f"{name}=_default_{name}"
            line = f"if {name} is not _default_{name}: {line}"
        (named if spec.kw_only else positional).append(parameter)
        lines.append(line)
    parameters = ", ".join(["_self", *positional, *(["*", *named] if named else [])])
    exec("\n ".join([f"def __init__({parameters}):", *lines, "pass"]), scope)
    return scope["__init__"]


def _misfit(self: Any, complaint: str, names: set[str]) -> TypeError:
    return TypeError(f"{type(self).__name__} {complaint} {', '.join(sorted(names))}")


def _show(self: Any) -> str:
    """Leaves out what has its default, since most of a step's fields do."""
    given = ((name, getattr(self, name), spec) for name, spec in self._specs.items() if spec.repr)
    shown = (f"{name}={held!r}" for name, held, spec in given if held != spec.default)
    return f"{type(self).__name__}({', '.join(shown)})"


def _refuse(self: Any, name: str, *_: Any) -> None:
    raise FrozenInstanceError(f"cannot change the field {name!r}")
