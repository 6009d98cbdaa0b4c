"""One procedure in each language that can say it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ppl_rdf.languages.table import WRITABLE
from ppl_rdf.languages.writing import single_text
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import Atom, Condition, operands
from ppl_rdf.model.diagnostics import Diagnostic, InputError
from ppl_rdf.model.names import fold
from ppl_rdf.model.signatures import step_conditions
from ppl_rdf.model.sources import Declaration, Procedure, Source

LANGUAGE_NAMES = {
    "bpmn": "BPMN",
    "spark": "SPARK-L",
    "owl-s": "OWL-S",
    "kif": "KIF",
    "pnml": "PNML",
    "psl": "PSL",
    "hddl": "HDDL",
    "pddl": "PDDL",
}
OFFERED = ("bpmn", "spark", "owl-s", "kif", "pnml", "psl")


class Download(NamedTuple):
    """With no `text` the language cannot say the procedure, and `remarks` tell why."""

    language: str
    extension: str
    text: str
    remarks: Sequence[str]  # what could not be carried over


class Downloads:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._declared: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for source in catalog.sources:
            for index, declaration in enumerate(source.declarations):
                self._declared[source.path, fold(declaration.name.key)].append(index)

    def of(self, procedure: Procedure) -> Iterator[Download]:
        source = self._catalog.by_path[procedure.source]
        alone = replace(
            source,
            procedures=(procedure,),
            declarations=self._needed(source, procedure),
            facts=(),
            messages=(),
            triples="",
        )
        catalog = Catalog((alone,), self._catalog.base)
        remarks: Sequence[Diagnostic]
        for language in map(WRITABLE.__getitem__, OFFERED):
            try:
                output = language.load().write(catalog)
                text, remarks = single_text(output, language), output.diagnostics
            except InputError as fault:
                text, remarks = "", fault.diagnostics
            said = list(dict.fromkeys(remark.message for remark in remarks))
            yield Download(LANGUAGE_NAMES[language.name], language.extensions[0], text, said)

    def _needed(self, source: Source, procedure: Procedure) -> tuple[Declaration, ...]:
        """The declarations of the names that a procedure uses, and of those that they use."""
        pending, found = list(_names(procedure)), set[int]()
        while pending:
            for index in self._declared.get((source.path, fold(pending.pop())), ()):
                if index not in found:
                    found.add(index)
                    declaration = source.declarations[index]
                    types = (each.object_type for each in declaration.parameters)
                    pending += (name.key for name in (*types, *declaration.parents) if name)
        return tuple(source.declarations[index] for index in sorted(found))


def _names(procedure: Procedure) -> Iterator[str]:
    chart = procedure.chart
    named = [procedure.cue and procedure.cue.event_type, procedure.pool]
    named += (parameter.object_type for parameter in procedure.parameters)
    named += (task.event_type for task in chart.tasks)
    named += (agent for step in chart.steps for agent in procedure.agents(step))
    yield from (name.key for name in named if name)
    tests: list[Condition | None] = [procedure.precondition, *(a.condition for a in chart.arcs)]
    tests += (condition for step in chart.steps for condition in step_conditions(step))
    while tests:
        if isinstance(test := tests.pop(), Atom):
            yield test.predicate
        elif test is not None:
            tests += operands(test)
