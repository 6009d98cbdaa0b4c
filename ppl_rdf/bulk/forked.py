"""A whole library in memory, whose work is shared among forks of the process that holds it.

This is for jobs and sources that look across files. A fork sees all, and does a share.
"""

import io
import pickle
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from ppl_rdf._util.processes import forked_calls
from ppl_rdf._util.team import Team
from ppl_rdf.behaviour.rules.report import RuleResult, RulesReport
from ppl_rdf.behaviour.soundness.report import CheckReport
from ppl_rdf.bulk.schedule import shares
from ppl_rdf.bulk.team import run_team
from ppl_rdf.bulk.workers import worker_faults
from ppl_rdf.decisions.check import check_tables
from ppl_rdf.gate.findings import GateFinding
from ppl_rdf.gate.lints import lint
from ppl_rdf.graph.shacl.validation import ValidationReport, validate
from ppl_rdf.graph.syntaxes import serialize
from ppl_rdf.graph.writer.export import TurtleGraph, shared_names, source_sections
from ppl_rdf.graph.writer.pairs import pair_sections
from ppl_rdf.graph.writer.turtle import Mention, Section
from ppl_rdf.languages.files import read_text
from ppl_rdf.languages.rules import check_rule_texts
from ppl_rdf.library import Library
from ppl_rdf.loading.arguments import Paths
from ppl_rdf.loading.output import output_language
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import Diagnostic
from ppl_rdf.model.sources import Procedure, Source

_T = TypeVar("_T")

PIECE = 32  # procedures of one source that go to a fork together
_SHARES = 4  # for each process, so that none is left long with the last
_TEXT = 1 << 20  # characters of Turtle that go to a fork together


class Verdicts(NamedTuple):
    """All that a check finds."""

    soundness: CheckReport
    rules: RulesReport | None
    lints: Sequence[GateFinding]


class _Piece(NamedTuple):
    """Some procedures of a source, by their places in it."""

    source: Source
    places: range

    @property
    def procedures(self) -> Sequence[Procedure]:
        return self.source.procedures[self.places.start : self.places.stop]

    @property
    def size(self) -> int:
        return 1 + sum(len(each.chart.steps) for each in self.procedures)


class ForkedLibrary(Library):
    """A library that gives the same results, and works them out in so many forks."""

    def __init__(self, library: Library, jobs: int) -> None:
        vars(self).update(vars(library))
        self._jobs = jobs

    def _each(self, calls: Iterable[Callable[[], _T]]) -> Iterator[_T]:
        with worker_faults():
            yield from forked_calls(list(calls), self._jobs)

    def _shares(self) -> list[Sequence[_Piece]]:
        """The sources in order, cut into runs of like size. Pools with messages stay together."""
        pieces = []
        for source in self._catalog.sources:
            count = len(source.procedures) or 1
            most = count if source.messages else PIECE
            pieces += [_Piece(source, range(n, n + most)) for n in range(0, count, most)]
        return shares(pieces, lambda piece: piece.size, _SHARES * self._jobs)

    # The graph

    def _export(self) -> TurtleGraph:
        catalog, sections, mentions = self._catalog, list[Section](), dict[Mention, str]()
        calls = [partial(self._described, share) for share in self._shares()]
        for done, (own, mentioned) in enumerate(self._each(calls)):
            self._progress("describing", done, len(calls))
            sections += own
            mentions |= mentioned
        return TurtleGraph(catalog.base, [*sections, shared_names(catalog, mentions)])

    def _described(self, share: Sequence[_Piece]) -> tuple[list[Section], dict[Mention, str]]:
        summaries = self._analysis.summaries(_procedures(share))
        sections, mentions = list[Section](), dict[Mention, str]()
        for source, places in share:
            sections += source_sections(source, self._catalog, summaries, mentions, places)
        return sections, mentions

    def with_pairs(self) -> Library:
        def pairs(share: Sequence[_Piece]) -> list[Section]:
            return list(pair_sections(self._analysis, _procedures(share)))

        _ = self.catalog  # refuses a malformed graph
        sections = self._each(partial(pairs, share) for share in self._shares())
        return self._with(self.facts.plus(chain.from_iterable(sections)))

    def validate(
        self, shapes: Paths | None = None, engine: str | None = None, *, lints: bool = False
    ) -> ValidationReport:
        given = self.facts, self._catalog, self._user_shapes(shapes), engine, self._progress
        with worker_faults():
            return validate(*given, jobs=self._jobs, lints_at_once=lints)

    def convert(self, to: str = "turtle") -> tuple[Iterable[str], tuple[Diagnostic, ...]]:
        language = output_language(to, None)
        if not language.shards:
            return super().convert(to)

        def text(batch: TurtleGraph) -> str:
            return "".join(serialize(batch, language.name))

        _ = self.catalog
        return self._each(partial(text, batch) for batch in self.facts.batches(_TEXT)), ()

    # Behaviour

    def verdicts(
        self,
        names: Sequence[str],
        rules: Sequence[str],
        budget: int,
        codes: Collection[str] = (),
        digests: bool = False,
    ) -> Verdicts:
        """What `check` and `check_rules` give, and what the lints with these codes find.

        Rules share much with soundness, so one fork does both for its procedures.
        """
        catalog, every = self.catalog, self._shares()
        chosen = self._named(names)
        named = dict.fromkeys(each.ref for each in chosen or ())
        texts = {file: read_text(file) for file in dict.fromkeys(rules)}  # a pipe is read only once
        dealt = [[*chain(*every[n :: self._jobs])] for n in range(min(self._jobs, len(every)))]
        keys = [
            {*(p.ref for p in _procedures(own)), *(s.path for s, at in own if not at.start)}
            for own in dealt or [[]]
        ]

        def job(team: Team) -> bytes:
            analysis, followed = self.analysis.within(budget), None
            if texts:
                analysis.join(team)
                external = self.project.external
                followed = check_rule_texts(analysis, texts, self.knowledge, chosen, external)
            refs = filter(team.owns, named or catalog.procedures)
            sources = [source for source in catalog.sources if team.owns(source.path)]
            report = analysis.check(map(catalog.procedures.__getitem__, refs), digests=digests)
            tables = [() if named else check_tables(catalog, budget, [each]) for each in sources]
            lints = [[*lint(catalog, source, codes)] for source in sources]
            by_path = {s.path: each for s, *each in zip(sources, tables, lints, strict=True)}
            return _by_reference((report.results, followed, by_path), catalog)

        parts = [_Resolving(data, catalog).load() for data in run_team(job, keys)]
        results = {each.procedure.ref: each for own, _, _ in parts for each in own}
        by_path = {path: each for *_, own in parts for path, each in own.items()}
        soundness = CheckReport(
            tuple(results[ref] for ref in named or catalog.procedures),
            tuple(table for source in catalog.sources for table in by_path[source.path][0]),
        )
        lints = [each for source in catalog.sources for each in by_path[source.path][1]]
        if not rules:
            return Verdicts(soundness, None, lints)
        each_rule = zip(*(followed.results for _, followed, _ in parts), strict=True)
        return Verdicts(soundness, RulesReport([*map(_merged, each_rule)]), lints)


def _procedures(pieces: Iterable[_Piece]) -> list[Procedure]:
    return [procedure for piece in pieces for procedure in piece.procedures]


def _merged(parts: Sequence[RuleResult]) -> RuleResult:
    """One rule's result, from what each member of a team has of it."""
    places = {ref: n for n, ref in enumerate(parts[0].rule.starts)}
    findings = sorted(
        (finding for part in parts for finding in part.findings),
        key=lambda finding: min(places.get(p.ref, len(places)) for p in finding.procedures),
    )
    return replace(parts[0], findings=findings)


def _held(*key: str) -> Any:
    """Stands in a pickle for the catalog, or with a key for a procedure of it."""
    raise NotImplementedError


def _by_reference(thing: object, catalog: Catalog) -> bytes:
    """A pickle that only names the catalog and its procedures, for whoever holds them too."""

    class Naming(pickle.Pickler):
        def reducer_override(self, each: object) -> Any:
            if isinstance(each, Procedure) and catalog.procedures.get(each.ref) is each:
                return _held, tuple(each.ref)
            return (_held, ()) if each is catalog else NotImplemented

    Naming(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(thing)
    return buffer.getvalue()


class _Resolving(pickle.Unpickler):
    def __init__(self, data: bytes, catalog: Catalog) -> None:
        super().__init__(io.BytesIO(data))
        self._catalog = catalog

    def find_class(self, module: str, name: str) -> Any:
        catalog: Any = self._catalog
        if (found := super().find_class(module, name)) is _held:
            return lambda *key: catalog.procedures[key] if key else catalog
        return found
