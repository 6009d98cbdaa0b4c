"""Converting, validating and checking, each as a job on some sources of a library."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.behaviour.game.moves import Interface
from ppl_rdf.behaviour.soundness.report import CheckReport, CheckResult
from ppl_rdf.behaviour.verdicts import BUDGET
from ppl_rdf.bulk.tasks import JobResult
from ppl_rdf.decisions.check import check_tables
from ppl_rdf.gate.lints import lint
from ppl_rdf.graph.shacl import validation
from ppl_rdf.graph.syntaxes import serialize
from ppl_rdf.graph.writer.declarations import hierarchies, state_shared
from ppl_rdf.graph.writer.export import TurtleGraph, export, shared_section, source_sections
from ppl_rdf.graph.writer.pairs import pair_sections
from ppl_rdf.graph.writer.turtle import Mention, TurtleWriter
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import ProcedureRef

Known = Mapping[ProcedureRef, Interface]


def convert(
    syntax: str, pairs: bool, catalog: Catalog, own: Sequence[Source], known: Known
) -> Iterator[JobResult]:
    """Each source's facts, validated, with no header; and its statements about shared names."""
    analysis = _analysis(catalog, own, known)
    summaries = analysis.summaries(_procedures(own))
    described = []
    for source in own:
        mentions: dict[Mention, str] = {}
        sections = [*source_sections(source, catalog, summaries, mentions)]
        sections += pair_sections(analysis, source.procedures) if pairs else ()
        described.append((source, TurtleGraph(catalog.base, sections), mentions))
    whole = TurtleGraph(catalog.base, [s for _, facts, _ in described for s in facts.sections])
    if violations := validation.validate(whole, catalog).violations:
        raise InputError(*(violation.diagnostic for violation in violations))
    for source, facts, mentions in described:
        page = TurtleWriter(catalog.base, catalog.base, "", mentions)
        state_shared(page, mentions)
        shared = list(page.paragraphs())
        lines = (f"{' '.join(triple)} .\n" for triple in hierarchies(mentions, [source], catalog))
        yield JobResult(
            analysis.interface,
            "".join(serialize(facts, syntax, header=False)).encode(),
            shared=[*shared, *((line, line) for line in lines)],
        )


def validate(
    engine: str | None, types: str, catalog: Catalog, own: Sequence[Source], known: Known
) -> Iterator[JobResult]:
    """Each source's findings. The outlines of the others are described too, for calls to fit.

    `types` are the triples by which a map makes one object type fit another.
    """
    files = {source.file for source in own}
    analysis = _analysis(catalog, own, known)
    summaries = analysis.summaries(_procedures(own))
    others = {s.path: s.outline() for s in catalog.sources if s.file not in files}
    summaries = {**Analysis(Catalog(tuple(others.values()))).summaries(), **summaries}
    seen = Catalog(tuple(others.get(s.path, s) for s in catalog.sources), catalog.base)
    facts = export(seen, summaries=summaries).plus([shared_section(catalog.base, types)])
    report = validation.validate(facts, seen, engine=engine, lints_at_once=True)
    found = defaultdict(list)
    for each in (*report.violations, *report.warnings):
        found[each.file].append(each)
    for source in own:
        yield JobResult(analysis.interface, result=found.get(source.file))


def check_and_lint(
    budget: int,
    codes: Collection[str],
    digests: bool,
    catalog: Catalog,
    own: Sequence[Source],
    known: Known,
) -> Iterator[JobResult]:
    """Each source's results, and its findings of the lints with these codes."""
    analysis = _analysis(catalog, own, known, budget)
    results = iter(analysis.check(_procedures(own), digests=digests).results)
    for source in own:
        outline = Catalog((source.outline(),), catalog.base)
        found = _detached([*islice(results, len(source.procedures))], outline)
        tables = check_tables(catalog, budget, [source])
        lints = [*lint(catalog, source, codes)]
        yield JobResult(analysis.interface, result=(CheckReport(tuple(found), tables), lints))


def _analysis(
    catalog: Catalog, own: Sequence[Source], known: Known, budget: int = BUDGET
) -> Analysis:
    """An analysis that looks at the charts of these sources, and takes the rest as known."""
    refs = {procedure.ref for procedure in _procedures(own)}
    return Analysis(catalog, budget, {ref: each for ref, each in known.items() if ref not in refs})


def _procedures(sources: Sequence[Source]) -> list[Procedure]:
    return [procedure for source in sources for procedure in source.procedures]


def _detached(results: Sequence[CheckResult], outline: Catalog) -> list[CheckResult]:
    """One source's results, which hold only its outline, and the charts that have problems."""
    problems = {  # pools that are checked together go on sharing theirs
        problem: replace(problem, witness=replace(problem.witness, catalog=outline))
        for result in results
        for problem in result.problems
    }
    detached = []
    for result in results:
        procedure = outline.procedures[result.procedure.ref]
        found = tuple(problems[problem] for problem in result.problems)
        untimed = tuple(each._replace(procedure=procedure) for each in result.untimed)
        detached.append(replace(result, procedure=procedure, problems=found, untimed=untimed))
    return detached
