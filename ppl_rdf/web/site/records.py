"""What the rest of a site needs of one source: its facts, findings, verdicts and references.

Lists, the pages of names, the dumps and the search are merged from these records. So only a
source's own pages need its model, and a record can stand for a file that has not changed.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import pyoxigraph as ox

from ppl_rdf._util.frozen import replace
from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.behaviour.verdicts import BUDGET, Verdict
from ppl_rdf.gate import GateFinding, collect
from ppl_rdf.gate.lints import lint
from ppl_rdf.gate.severities import Severities
from ppl_rdf.graph.syntaxes import lines, quads
from ppl_rdf.graph.vocabulary import PPL, RDF
from ppl_rdf.graph.writer.export import TurtleGraph, shared_names, source_sections
from ppl_rdf.graph.writer.turtle import Mention, Section
from ppl_rdf.languages.project import Project
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.decisions import Decision, DecisionRef, DecisionTable
from ppl_rdf.model.diagnostics import Diagnostic
from ppl_rdf.model.iris import Namespace, name_iri, source_iri
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import ProcedureRef, Step, Task, written
from ppl_rdf.text.html_text import prose
from ppl_rdf.web.site.people import Matrix, matrix, unassigned
from ppl_rdf.web.site.renderer import caption
from ppl_rdf.web.site.search_index import Line, decision_lines, procedure_lines
from ppl_rdf.web.site.uses import Spellings, Uses

if TYPE_CHECKING:
    from ppl_rdf.behaviour.soundness.table_report import TableResult
    from ppl_rdf.library import Library

_HEADING = {
    f"{RDF}type",
    *(PPL + p for p in ("path", "language", "package", "formatVersion", "marksControlFlow")),
}


class StepRecord(NamedTuple):
    caption: str
    iri: str
    link: str  # its IRI, or its procedure's if the source does not have it as a step
    event_type: str  # an IRI, which only a task has


class ProcedureRecord(NamedTuple):
    iri: str
    verdict: Verdict
    comment: str  # what the source says of it, or else of the action that it is a way to do
    steps: Mapping[str, StepRecord]  # by their ids
    tasks: Sequence[str]  # their captions
    chosen_iris: Sequence[str]  # of the steps and parameters whose IRIs we did not mint
    callees: Sequence[ProcedureRef]
    matrix: Matrix | None  # if it names any agent
    lines: Sequence[Line]  # for the search


class DecisionRecord(NamedTuple):
    verdict: Verdict | None  # of its table
    faulty_rows: Sequence[int]
    lines: Sequence[Line]


class SourceRecord(NamedTuple):
    outline: Source  # with no charts, diagram or logic
    sections: Sequence[Section]
    heading: Section  # the facts about it without which no procedure can be read
    triples: int  # in the sections that have a prefix
    mentions: Mapping[Mention, str]
    findings: Sequence[GateFinding]  # not yet graded, and without those on reading it
    procedures: Mapping[ProcedureRef, ProcedureRecord]
    decisions: Mapping[DecisionRef, DecisionRecord]
    uses: Uses
    unassigned: int


class Records(NamedTuple):
    """A library as the records of its sources.

    A source's stamp changes whenever it does, or any that it depends on. `load` gives a library
    that holds at least the sources with some paths, and all that those depend on.
    """

    sources: Sequence[SourceRecord]
    stamps: Mapping[str, bytes]
    load: Callable[[Collection[str]], Library]
    project: Project
    skipped: Sequence[Diagnostic]
    passed_over: Sequence[Diagnostic]
    facts: TurtleGraph
    is_plain: bool = True  # whether those are just what the sources give

    def with_facts(self, facts: TurtleGraph) -> Records:
        """These records with another graph, such as an aligned one."""
        return self._replace(facts=facts, is_plain=self.is_plain and facts == self.facts)

    @property
    def base(self) -> str:
        return self.facts.base

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """What the readers had to say about the files that they did read."""
        return [each for record in self.sources for each in record.outline.diagnostics]


def merged_facts(records: Sequence[SourceRecord], base: str, project: Project) -> TurtleGraph:
    """The graph of some sources, as `Library.facts` has it."""
    mentions: dict[Mention, str] = {}
    sections: list[Section] = []
    for record in records:
        mentions |= record.mentions  # of two equal keys the first stays, with its spelling
        sections += record.sections
    outlines = Catalog(tuple(record.outline for record in records), base)
    facts = TurtleGraph(base, [*sections, shared_names(outlines, mentions)])
    if not project.knowledge:
        return facts
    from ppl_rdf.graph.mapping.join import without_repeats

    return without_repeats(facts)


class RecordWriter:
    """Makes the record of any source of a library."""

    def __init__(self, library: Library) -> None:
        self._catalog, self._analysis = library.catalog, library.analysis
        # What the user has fixed bears on verdicts. The graph states what the sources alone do.
        self._unfixed = Analysis(self._catalog) if self._analysis.fixed else self._analysis
        self._lints = Severities(library.project).enabled
        self._spellings = Spellings(self._catalog)

    def record(self, source: Source) -> SourceRecord:
        catalog, mentions = self._catalog, dict[Mention, str]()
        summaries = self._unfixed.summaries(source.procedures)
        sections = list(source_sections(source, catalog, summaries, mentions))
        results = self._analysis.check(source.procedures, digests=True).results
        tables = self._tables(source)
        findings = [
            *collect.of_procedures(results),
            *(finding for table in tables for finding in collect.of_table(table)),
            *lint(catalog, source, self._lints),
        ]
        by_ref = {table.decision: table for table in tables}
        return SourceRecord(
            _outline(source),
            sections,
            _heading(catalog, source, sections),
            count_triples(catalog.base, [each for each in sections if each.prefix]),
            mentions,
            [replace(each, run=(), results=()) for each in findings],
            {r.procedure.ref: self._procedure(r.procedure, r.verdict) for r in results},
            {each.ref: _decision(each, by_ref.get(each.ref)) for each in source.decisions},
            Uses.of(source, catalog, self._spellings),
            unassigned(Catalog((source,), catalog.base)),
        )

    def _tables(self, source: Source) -> Sequence[TableResult]:
        if not source.decisions:
            return ()
        from ppl_rdf.decisions.check import check_tables

        return check_tables(self._catalog, BUDGET, [source])

    def _procedure(self, procedure: Procedure, verdict: Verdict) -> ProcedureRecord:
        catalog, chart = self._catalog, procedure.chart
        own, base = catalog.iri(procedure), catalog.base_of(procedure.source)

        def record(step: Step) -> StepRecord:
            iri = catalog.iri(procedure, step)
            name = step.event_type if isinstance(step, Task) else None
            kind = name_iri(base, Namespace.EVENT_TYPE, name) if name else ""
            return StepRecord(caption(step), iri, iri if written(step) else own, kind)

        steps = {step.id: record(step) for step in chart.steps}
        action = procedure.cue and catalog.signatures.get(procedure.cue.event_type)
        comment = prose(procedure.comment or (action.comment if action else ""))
        return ProcedureRecord(
            own,
            verdict,
            comment,
            steps,
            [steps[task.id].caption for task in chart.tasks],
            [part.iri for part in (*chart.steps, *procedure.parameters) if part.iri],
            self._analysis.call_graph.callees(procedure.ref),
            matrix(catalog, procedure),
            procedure_lines(procedure, comment),
        )


def count_triples(base: str, sections: Sequence[Section]) -> int:
    return sum(1 for _ in quads(TurtleGraph(base, sections)))


def _decision(decision: Decision, table: TableResult | None) -> DecisionRecord:
    rows = [row for problem in table.problems for row in problem.rows] if table else []
    return DecisionRecord(table.verdict if table else None, rows, decision_lines(decision))


def _heading(catalog: Catalog, source: Source, sections: Sequence[Section]) -> Section:
    subject = ox.NamedNode(iri := source_iri(catalog.base_of(source.path), source.path))
    own = [each for each in sections if each.prefix in ("", f"{iri}#", f"{iri}/")]
    facts = quads(TurtleGraph(catalog.base, own))
    heading = (q for q in facts if q.subject == subject and q.predicate.value in _HEADING)
    return Section(iri, source.path, "", lines(heading))


def _outline(source: Source) -> Source:
    """What other pages show of a source's model. A table is known as one, but has no rows."""
    outline = source.outline()
    heads = (replace(p, parameters=(), bindings=(), annotations=()) for p in outline.procedures)
    decisions = (
        replace(each, logic=replace(each.logic, rows=(), inputs=(), outputs=()))
        if isinstance(each.logic, DecisionTable)
        else replace(each, logic=None)
        for each in source.decisions
    )
    return replace(
        outline,
        procedures=tuple(heads),
        decisions=tuple(decisions),
        annotations=(),
        triples=source.triples,
        diagnostics=source.diagnostics,
    )
