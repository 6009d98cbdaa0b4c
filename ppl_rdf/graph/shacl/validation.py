"""Validating a graph against the shapes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf.behaviour.report_format import counted
from ppl_rdf.graph.shacl.engines import validator, works_in_forks
from ppl_rdf.graph.vocabulary import resource_text
from ppl_rdf.graph.writer.export import TurtleGraph
from ppl_rdf.graph.writer.turtle import Section
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import Severity, errors_in
from ppl_rdf.model.io import Progress, no_progress

if TYPE_CHECKING:
    import rdflib

    from ppl_rdf.graph.shacl.findings import ValidationResult
    from ppl_rdf.graph.sparql.dataset import Dataset

# No core shape looks beyond one source, and the engines are fastest on parts of about this size.
_BATCH = 1 << 18


class UserShapes(NamedTuple):
    """A user's file of shapes as Turtle, and the data that it is to see."""

    file: str
    turtle: str
    dataset: Dataset


class _Run(NamedTuple):
    """Some of the work on a user's shapes, and what they see beyond the stated facts."""

    file: str
    turtle: str
    engine: str | None
    entailed: Section


class _Outcome(NamedTuple):
    """What a step of validation found, and the runs that it leaves to do."""

    found: list[ValidationResult]
    runs: Sequence[_Run] = ()


def validate(
    facts: TurtleGraph,
    catalog: Catalog,
    shapes: Sequence[UserShapes] = (),
    engine: str | None = None,
    progress: Progress = no_progress,
    *,
    jobs: int = 1,
    lints_at_once: bool = False,
) -> ValidationReport:
    """Validates against the core shapes, and then the user's own, which see the whole graph.

    So many `jobs` share the work in forks, and that of the lint shapes if it is done at once.
    """

    def apply(names: Sequence[str], *graphs: TurtleGraph) -> _Outcome:
        turtle = "".join(resource_text("shapes", f"{name}.ttl") for name in names)
        return _Outcome([f for data in graphs for f in _findings(turtle, data, catalog, engine)])

    def run(own: _Run) -> _Outcome:
        with errors_in(own.file):
            return _Outcome(_findings(own.turtle, facts.plus([own.entailed]), catalog, own.engine))

    batches = list(facts.batches(_BATCH))
    size = 1 if jobs == 1 else ceil(len(batches) / (3 * jobs))
    lint = partial(apply, ["lint"], facts)
    steps = [partial(apply, ["core"], *batches[n : n + size]) for n in range(0, len(batches), size)]
    if lints_at_once:  # an engine's time goes on parsing, so one process parses only once
        steps = [partial(apply, ["core", "lint"], facts)] if jobs == 1 else [lint, *steps]
    if shapes:
        steps.insert(0, partial(_planned, shapes, engine, jobs))  # the longest first
    found: list[ValidationResult] = []
    while steps:
        runs: list[_Run] = []
        for done, outcome in enumerate(_outcomes(steps, jobs)):
            progress("validating", done, len(steps))
            found += outcome.found
            runs += outcome.runs
        steps = [partial(run, each) for each in runs]
    return ValidationReport(found, tuple if lints_at_once else lambda: lint().found)


def _outcomes(steps: Sequence[Callable[[], _Outcome]], jobs: int) -> Iterable[_Outcome]:
    if jobs == 1 or not works_in_forks():
        return (step() for step in steps)
    from ppl_rdf._util.processes import forked_calls

    return forked_calls(steps, jobs)


def _findings(
    shapes: str, data: TurtleGraph, catalog: Catalog, engine: str | None
) -> list[ValidationResult]:
    if not (report := validator(shapes, engine)(data.turtle())):
        return []
    from ppl_rdf.graph.shacl.findings import read_findings

    return list(read_findings(report, data, catalog))


def _planned(shapes: Sequence[UserShapes], engine: str | None, jobs: int) -> _Outcome:
    """The runs for the user's shapes, and a warning for each shape that checks nothing."""
    from ppl_rdf.graph.shacl.fallback import engine_for
    from ppl_rdf.graph.shacl.findings import idle_switch_warning, unused_shape_warning
    from ppl_rdf.graph.shacl.switches import idle_switches
    from ppl_rdf.graph.shacl.targets import resolve_targets, split_targets
    from ppl_rdf.graph.shacl.terms import shapes_outline

    found, runs = list["ValidationResult"](), list[_Run]()
    for own in shapes:
        with errors_in(own.file):
            terms = shapes_outline(own.turtle)
            turtle, idle = resolve_targets(own.turtle, own.dataset)
            chosen = engine or engine_for(turtle)
            with own.dataset.for_shapes(terms) as (store, entailed):
                parts = split_targets(turtle, store, jobs)
        runs += (_Run(own.file, part, chosen, entailed) for part in parts)
        found += (unused_shape_warning(shape, own.file) for shape in idle)
        found += (idle_switch_warning(each, own.file) for each in idle_switches(turtle))
    return _Outcome(found, runs)


class ValidationReport:
    """What validation found. The `lint` shapes run only when warnings are asked for."""

    def __init__(
        self,
        found: Sequence[ValidationResult],
        lint: Callable[[], Iterable[ValidationResult]] = tuple,
    ) -> None:
        self._found, self._lint = found, lint

    @property
    def conforms(self) -> bool:
        """Whether there is no violation. Warnings do not count."""
        return not self.violations

    @cached_property
    def violations(self) -> tuple[ValidationResult, ...]:
        return tuple(sorted(f for f in self._found if f.severity is Severity.ERROR))

    @cached_property
    def warnings(self) -> tuple[ValidationResult, ...]:
        advice = [finding for finding in self._found if finding.severity is not Severity.ERROR]
        return tuple(sorted([*advice, *self._lint()]))

    def turtle(self, *, strict: bool = False) -> str:
        """The standard report graph. In it any result means `sh:conforms false`, so warnings
        are there only if `strict`."""
        from ppl_rdf.graph.shacl.findings import report_turtle

        return report_turtle([*self.violations, *(self.warnings if strict else ())])

    def to_rdflib(self, *, strict: bool = False) -> rdflib.Graph:
        import rdflib

        return rdflib.Graph().parse(data=self.turtle(strict=strict), format="turtle")

    def __str__(self) -> str:
        return "\n".join([*map(str, (*self.violations, *self.warnings)), self.summary()])

    def summary(self) -> str:
        violations, warnings = len(self.violations), len(self.warnings)
        return (
            f"{'Conforms' if self.conforms else 'Does not conform'}: "
            f"{counted(violations, 'violation')}, "
            f"{counted(warnings, 'warning')}."
        )
