"""Validating a graph against the shapes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf.behaviour.report_format import counted
from ppl_rdf.graph.shacl.engines import validator
from ppl_rdf.graph.vocabulary import resource_text
from ppl_rdf.graph.writer.export import TurtleGraph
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


def validate(
    facts: TurtleGraph,
    catalog: Catalog,
    shapes: Sequence[UserShapes] = (),
    engine: str | None = None,
    progress: Progress = no_progress,
) -> ValidationReport:
    """Validates against the core shapes, and then the user's own, which see the whole graph."""

    def apply(
        turtle: str, data: TurtleGraph, engine: str | None = engine
    ) -> Iterable[ValidationResult]:
        if not (report := validator(turtle, engine)(data.turtle())):
            return ()
        from ppl_rdf.graph.shacl.findings import read_findings

        return read_findings(report, data, catalog)

    core, batches = resource_text("shapes", "core.ttl"), list(facts.batches(_BATCH))
    found: list[ValidationResult] = []
    for done, batch in enumerate(batches):
        progress("validating", done, len(batches))
        found += apply(core, batch)
    for own in shapes:
        from ppl_rdf.graph.shacl.fallback import engine_for
        from ppl_rdf.graph.shacl.findings import unused_shape_warning
        from ppl_rdf.graph.shacl.targets import resolve_targets
        from ppl_rdf.graph.shacl.terms import shapes_outline

        with errors_in(own.file):
            data = own.dataset.for_shapes(shapes_outline(own.turtle))
            turtle, idle = resolve_targets(own.turtle, own.dataset)
            found += apply(turtle, data, engine or engine_for(turtle))
            found += (unused_shape_warning(shape, own.file) for shape in idle)
    return ValidationReport(found, lambda: apply(resource_text("shapes", "lint.ttl"), facts))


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
