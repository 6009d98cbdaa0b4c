"""The SHACL engines, behind one signature."""

import os
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec

from ppl_rdf.model.diagnostics import InputError, UnknownNameError

# From data in Turtle to the report in Turtle, or "" if there is nothing to report.
Validator = Callable[[str], str]

ENGINES = ("shacl", "pyshacl")

_has_threads = False


def works_in_forks() -> bool:
    """Whether a fork of this process could validate.

    The fast engine starts threads for its first large graph. A fork has none of them, and would
    wait for them for ever.
    """
    return not _has_threads


def _thread_count() -> int:
    return len(os.listdir("/proc/self/task")) if os.path.isdir("/proc/self/task") else 0


@cache
def validator(shapes: str, engine: str | None = None) -> Validator:
    """Compiles shapes in Turtle. The default engine is `shacl`, wherever that is installed."""
    installed = [name for name in ENGINES if find_spec(name)]
    engine = engine or installed[0]
    if engine not in installed:
        raise UnknownNameError("installed SHACL engine", engine, installed)
    return _compile_shacl(shapes) if engine == "shacl" else _compile_pyshacl(shapes)


def _compile_shacl(shapes: str) -> Validator:
    import shacl

    try:
        compiled = shacl.Shapes.from_turtle(shapes)
    except ValueError as fault:
        raise InputError.at(f"these shapes cannot be used: {fault}") from None

    def validate(data: str) -> str:
        global _has_threads
        before = _thread_count()
        try:
            report = compiled.validate_text(data)
        except ValueError as fault:
            raise InputError.at(f"these shapes cannot be used: {fault}") from None
        finally:
            _has_threads = _has_threads or _thread_count() > before
        return str(report.turtle) if len(report) else ""

    return validate


def _compile_pyshacl(shapes: str) -> Validator:
    import pyshacl
    import rdflib
    from pyshacl.errors import ReportableRuntimeError

    from ppl_rdf.graph.shacl.switches import switched_off

    graph = rdflib.Graph().parse(data=switched_off(shapes), format="turtle")

    def validate(data: str) -> str:
        parsed = rdflib.Graph().parse(data=data, format="turtle")
        try:
            conforms, report, _ = pyshacl.validate(parsed, shacl_graph=graph)
        except ReportableRuntimeError as fault:
            raise InputError.at(f"these shapes cannot be used: {fault.message}") from None
        except Exception as fault:  # rdflib raises no narrower class for a bad query
            raise InputError.at(f"these shapes cannot be used: {fault}") from None
        if not isinstance(report, rdflib.Graph):
            raise InputError.at(f"these shapes cannot be used: {report}")
        return "" if conforms else report.serialize(format="nt")

    return validate
