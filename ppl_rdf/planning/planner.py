"""From PDDL files to a plan."""

import os
from collections.abc import Hashable
from dataclasses import replace
from math import isfinite

from ppl_rdf.languages.files import File, find_files
from ppl_rdf.languages.hddl import read
from ppl_rdf.model.diagnostics import InputError, UnknownNameError, errors_in, in_file
from ppl_rdf.model.io import Input
from ppl_rdf.model.sources import Source
from ppl_rdf.planning.fragment import checked_instance
from ppl_rdf.planning.ground_task import exact
from ppl_rdf.planning.grounding import Grounding, grounding_key
from ppl_rdf.planning.instances import Instance
from ppl_rdf.planning.plans import Plan
from ppl_rdf.planning.search import search

DEFAULT_BUDGET = 2_000_000
ENGINES = ("built-in", "fast-downward")

_GROUNDINGS_KEPT = 8


def plan(
    domain: str | os.PathLike[str],
    problem: str | os.PathLike[str],
    *,
    bound: float | None = None,
    budget: int = DEFAULT_BUDGET,
    engine: str = ENGINES[0],
) -> Plan:
    """Solves the problem in one file with the domain in another. See `Planner.solve`."""
    return Planner().solve(
        read_instance(domain, problem), bound=bound, budget=budget, engine=engine
    )


def read_instance(domain: str | os.PathLike[str], problem: str | os.PathLike[str]) -> Instance:
    """The problem in one file with the domain in another, or both in the same file."""
    names = [os.fspath(domain), os.fspath(problem)]
    if folder := next(filter(os.path.isdir, names), None):
        raise InputError.at("expected a file, found a folder", file=folder)
    sources = {file.name: _read_file(file) for file in find_files(names)}
    either = next(iter(sources.values()))  # one file under two names is listed under only one
    return checked_instance(sources.get(names[0], either), sources.get(names[1], either))


def _read_file(file: File) -> Source:
    with errors_in(file.name):
        return read_source(Input(file.path, file.read()), file.name)


def read_source(file: Input, name: str) -> Source:
    """A domain or a problem, with this name for its file in all that is said of it."""
    with errors_in(name):
        (source,) = read(file)
    return replace(source, file=name, diagnostics=in_file(source.diagnostics, name))


class Planner:
    """Solves problems, and grounds only once those that differ just in their starts and goals."""

    def __init__(self) -> None:
        self._groundings: dict[Hashable, Grounding] = {}
        self.groundings_made = 0

    def solve(
        self,
        instance: Instance,
        *,
        bound: float | None = None,
        budget: int = DEFAULT_BUDGET,
        engine: str = ENGINES[0],
    ) -> Plan:
        """An optimal plan, a proof that there is none, or word that the budget ran out.

        A plan's metric may be at most `bound`, or at least that if it is to be maximised. The
        built-in search stops once it has reached `budget` states.
        """
        if engine not in ENGINES:
            raise UnknownNameError("engine", engine, ENGINES)
        if budget < 1:
            raise InputError.at("the budget must be at least 1 state")
        if isinstance(bound, float) and not isfinite(bound):
            raise InputError.at("the bound must be a finite number")
        key = grounding_key(instance)
        # Taken out while it may grow, so that one left half grown by an error is not kept.
        grounding = self._groundings.pop(key, None)
        if grounding is None:
            grounding = Grounding(instance)
            self.groundings_made += 1
        task = grounding.task(instance)
        self._groundings[key] = grounding
        if len(self._groundings) > _GROUNDINGS_KEPT:
            del self._groundings[next(iter(self._groundings))]
        limit = None if bound is None else exact(-bound if instance.maximises else bound)
        if engine == "fast-downward":
            from ppl_rdf.planning.downward import search_with_downward

            return Plan(instance, task, search_with_downward(task, limit), bound)
        return Plan(instance, task, search(task, grounding.index, limit, budget), bound)
