"""`Library`, the one object that users hold. It only delegates, and imports a feature on use."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Unpack

from ppl_rdf.behaviour.verdicts import BUDGET, REPLAY_BUDGET
from ppl_rdf.languages.files import passed_over
from ppl_rdf.languages.project import Project
from ppl_rdf.loading.arguments import Paths, path_names
from ppl_rdf.loading.parse import Loaded
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import (
    AmbiguousNameError,
    Diagnostic,
    InputError,
    OptionError,
    Severity,
    UnknownNameError,
)
from ppl_rdf.model.io import Progress, no_progress
from ppl_rdf.model.iris import INFERRED
from ppl_rdf.model.sources import Procedure

if TYPE_CHECKING:
    import rdflib

    from ppl_rdf import (
        Answer,
        CheckReport,
        Limits,
        Presentation,
        ProcedureView,
        Publication,
        Pushed,
        Reasoning,
        RelationsReport,
        RulesReport,
        ValidationReport,
    )
    from ppl_rdf.behaviour import Analysis
    from ppl_rdf.dialog import QuestionAnswerer
    from ppl_rdf.diff import Change, Review
    from ppl_rdf.gate import GateReport
    from ppl_rdf.gate.judge import GateOptions
    from ppl_rdf.graph.mapping.mappings import UserOntologies
    from ppl_rdf.graph.mapping.starter import Starter
    from ppl_rdf.graph.owl.worlds import World
    from ppl_rdf.graph.shacl.validation import UserShapes
    from ppl_rdf.graph.sparql.dataset import Dataset
    from ppl_rdf.graph.sparql.named import NameResolver
    from ppl_rdf.graph.sparql.results import Result
    from ppl_rdf.graph.writer.export import TurtleGraph
    from ppl_rdf.runs import Action, Executor, Scenario, Trace
    from ppl_rdf.runs.logs import Log
    from ppl_rdf.runs.replay import Replay
    from ppl_rdf.saving import StrPath
    from ppl_rdf.search import Assignments, Finder, SearchResult, UsesReport
    from ppl_rdf.search.query import SearchOptions
    from ppl_rdf.search.uses import UseIndex


def _rebuilt(loaded: Loaded, project: Project, facts: TurtleGraph | None) -> Library:
    """A library as another process makes it again."""
    library = Library(loaded, project)
    return library if facts is None else library._with(facts)


class Library:
    """Procedures, and the graph that describes them. Get one from `load`."""

    def __init__(
        self,
        loaded: Loaded,
        project: Project,
        progress: Progress = no_progress,
        knowledge: UserOntologies | None = None,
    ) -> None:
        self._catalog, self.skipped = self._loaded = loaded
        self.project = project
        self._progress = progress
        if knowledge:  # in the place of what the project's files now say
            self.knowledge = knowledge
        if project.knowledge:
            from ppl_rdf.graph.mapping.join import apply_mappings

            self._catalog = apply_mappings(loaded.catalog, self.knowledge)
        if any(INFERRED in source.triples for source in loaded.catalog.sources):
            from ppl_rdf.graph.owl.inferred import require_same_steps

            require_same_steps(self._catalog)

    def __repr__(self) -> str:
        sources, procedures = len(self._catalog.sources), len(self._catalog.procedures)
        return f"<Library of {procedures} procedures from {sources} sources>"

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """What the readers had to say about the files that they did read."""
        return tuple(each for source in self._catalog.sources for each in source.diagnostics)

    @cached_property
    def passed_over(self) -> tuple[Diagnostic, ...]:
        """The model files of other notations among the sources, and the linked folders."""
        return passed_over(self.project.sources)

    @cached_property
    def catalog(self) -> Catalog:
        """The model. A malformed graph has none: it can only be validated and queried."""
        if errors := [each for each in self.diagnostics if each.severity is Severity.ERROR]:
            raise InputError(*errors)
        return self._catalog

    @property
    def base(self) -> str:
        """What every minted IRI begins with."""
        return self._catalog.base

    @property
    def inputs(self) -> list[str]:
        """The files of the models, and their ontologies, maps, shapes, rules and `ppl.toml`."""
        from ppl_rdf.saving import model_files

        return [*model_files(self._catalog), *self.project.companions]

    def __getitem__(self, name: str) -> ProcedureView:
        from ppl_rdf.view import ProcedureView

        return ProcedureView(self, self.catalog.find(name))

    def __contains__(self, name: str) -> bool:
        """Whether a name fits any procedure, or several."""
        try:
            return bool(self.catalog.find(name))
        except (AmbiguousNameError, UnknownNameError) as fault:
            return isinstance(fault, AmbiguousNameError)

    def __iter__(self) -> Iterator[ProcedureView]:
        from ppl_rdf.view import ProcedureView

        return (ProcedureView(self, procedure) for procedure in self.catalog.procedures.values())

    def __len__(self) -> int:
        return len(self.catalog.procedures)

    # The graph

    @cached_property
    def facts(self) -> TurtleGraph:
        """The graph, as Turtle text in sections."""
        facts = self._export()
        if self.project.knowledge:
            from ppl_rdf.graph.mapping.join import without_repeats

            return without_repeats(facts)
        return facts

    def _export(self) -> TurtleGraph:
        from ppl_rdf.graph.writer.export import export

        return export(self._catalog, self._progress, self._analysis.summaries())

    def with_pairs(self) -> Library:
        """This library with the pair relations in its graph. Queries get them by themselves."""
        from ppl_rdf.graph.writer.pairs import pair_sections

        sections = pair_sections(self._analysis, self.catalog.procedures.values())
        return self._with(self.facts.plus(sections))

    def with_entailments(self) -> Library:
        """This library with the ontologies, and all that they entail, written in its graph."""
        from ppl_rdf.graph.entailment.export import entailed

        return self._with(entailed(self.facts, self._ontologies))

    def aligned(self, *vocabularies: str) -> Library:
        """This library with its graph also in the terms of other vocabularies: by default, all."""
        from ppl_rdf.graph.alignments import ALIGNMENTS, aligned

        return self._with(aligned(self.facts, vocabularies or ALIGNMENTS))

    def _with(self, facts: TurtleGraph) -> Library:
        library = copy(self)
        library.facts = facts
        for stale in ("dataset", "_namer"):
            vars(library).pop(stale, None)
        return library

    def validate(
        self, shapes: Paths | None = None, engine: str | None = None, *, lints: bool = False
    ) -> ValidationReport:
        """Validates against the core shapes, and files of `shapes`: by default the project's.

        Warnings are found when they are first read, or with `lints` at once, which costs less.
        """
        from ppl_rdf.graph.shacl.validation import validate

        own = self._user_shapes(shapes)
        return validate(self.facts, self._catalog, own, engine, self._progress, lints_at_once=lints)

    def _user_shapes(self, shapes: Paths | None) -> list[UserShapes]:
        from ppl_rdf.graph.shacl.validation import UserShapes

        own = []
        for file in path_names(self.project.shapes if shapes is None else shapes):
            from ppl_rdf.languages.rdf_parser import read_as_turtle

            turtle = read_as_turtle(file)
            own.append(UserShapes(file, turtle, self.dataset))
        return own

    def to_rdflib(self) -> rdflib.Graph:
        """The graph, as a new `rdflib.Graph`."""
        from ppl_rdf.graph.syntaxes import quads, to_rdflib

        return to_rdflib(quads(self.facts))

    def serialize(self, to: str = "turtle") -> str:
        """The library as one text, in any RDF syntax or language that can be written."""
        return "".join(self.convert(to)[0])

    def convert(self, to: str = "turtle") -> tuple[Iterable[str], tuple[Diagnostic, ...]]:
        """The text of `serialize` in pieces, and what the format could not carry."""
        from ppl_rdf.loading.output import convert_catalog

        return convert_catalog(self.catalog, lambda: self.facts, to)

    def save(self, target: StrPath, to: str | None = None) -> tuple[Diagnostic, ...]:
        """Writes a file or folder, and returns what the format could not carry."""
        from ppl_rdf.loading.output import save_catalog

        return save_catalog(self.catalog, self.convert, self.project, target, to)

    def save_for_editor(self, folder: StrPath) -> None:
        """Writes a folder that opens in Protégé with no network."""
        from ppl_rdf.graph.owl.editors import editor_files
        from ppl_rdf.saving import save_folder

        save_folder(folder, editor_files(self.dataset, self._ontologies), self.project.companions)

    # Queries

    @cached_property
    def dataset(self) -> Dataset:
        """The graph in a store in memory, which answers the queries."""
        from ppl_rdf.graph.sparql.dataset import Dataset
        from ppl_rdf.graph.writer.pairs import pairs_of

        return Dataset(
            self.facts, self._ontologies, lambda *which: pairs_of(self._analysis, *which)
        )

    @property
    def _ontologies(self) -> Sequence[str]:
        return self.knowledge.texts if self.project.ontology else ()

    def query(self, sparql: str, *, allow_service: bool = False) -> Result:
        """A `Table` for SELECT, a bool for ASK, and `Constructed` triples for the others."""
        from ppl_rdf.graph.sparql.results import collect

        return collect(self.dataset.run(sparql, allow_service=allow_service))

    def named_query(self, name: str, /, **values: str) -> Result:
        """The result of one of the named queries, with values for its variables."""
        from ppl_rdf.graph.sparql.named import run_named

        return run_named(name, values, self.query, self._namer)

    @cached_property
    def _namer(self) -> NameResolver:
        from ppl_rdf.graph.sparql.named import NameResolver

        return NameResolver(self.query, self.project.label_language)

    # The user's ontology

    @cached_property
    def knowledge(self) -> UserOntologies:
        """The project's ontologies and maps."""
        from ppl_rdf.loading.ontologies import read_knowledge

        return read_knowledge(self.project.ontology, self.project.map)

    def starter_map(self) -> Starter:
        """A map with a row, and suggestions, for each name that is still unmapped."""
        from ppl_rdf.graph.mapping.starter import starter

        return starter(self._loaded.catalog, self.knowledge)

    def reason(self, target: StrPath | None = None) -> Reasoning:
        """Consistency and classification, by HermiT. If consistent, `target` gets them as RDF."""
        from ppl_rdf.graph.owl.consistency import reason
        from ppl_rdf.graph.owl.inferred import is_inferred
        from ppl_rdf.loading.output import save_triples

        found = reason(self.facts, self.catalog, self.knowledge)
        if target and found.consistent:
            read = (each.file for each in self.catalog.sources if not is_inferred(each))
            save_triples(found.triples, target, [*read, *self.project.companions])
        return found

    def to_owlready(self) -> World:
        """The `owlready2.World` that `reason` works on."""
        from ppl_rdf.graph.owl.worlds import whole_world

        return whole_world(self.dataset, self.knowledge.texts)

    # Runs

    def executor(
        self, actions: Mapping[str, Action] | None = None, resume: StrPath | Trace | None = None
    ) -> Executor:
        """An agent that executes these procedures, with Python functions as its actions."""
        from ppl_rdf.runs.executor import Executor

        return Executor(self.catalog, actions, resume=self._trace(resume))

    def run(
        self,
        scenario: StrPath | Scenario,
        actions: Mapping[str, Action] | None = None,
        resume: StrPath | Trace | None = None,
    ) -> Trace:
        """Plays a scenario, from the start or from where a saved run stopped."""
        from ppl_rdf.runs.playing import play
        from ppl_rdf.runs.scenario import Scenario, read_scenario

        given = scenario if isinstance(scenario, Scenario) else read_scenario(scenario)
        return play(self.catalog, given, actions, resume=self._trace(resume))

    def _trace(self, run: StrPath | Trace | None) -> Trace | None:
        if not isinstance(run, str | os.PathLike):
            return run
        from ppl_rdf.runs.reading import read_trace

        return read_trace(run, self.catalog)

    def replay(
        self,
        log: StrPath | Log,
        procedure: str | None = None,
        *,
        rules: Paths = (),
        budget: int = REPLAY_BUDGET,
    ) -> Replay:
        """How each case of an event log fits a procedure, and keeps the rules in some files."""
        from ppl_rdf.runs.logs import Log, read_log
        from ppl_rdf.runs.replay import replay

        followed = self.catalog.find(procedure) if procedure else None
        log = log if isinstance(log, Log) else read_log(log)
        if not (files := path_names(rules)):
            return replay(self.catalog, log, followed, budget, fixed=self.project.fixed)
        from ppl_rdf.languages.rules import load_rules

        resolved = load_rules(self.analysis, files, self.knowledge)
        return replay(self.catalog, log, followed, budget, resolved, self.project.fixed)

    def decide(self, decision: str, inputs: Mapping[str, object] | None = None) -> Any:
        """The value of a DMN decision for these inputs. Both are plain values, lists and dicts."""
        from ppl_rdf.decisions.decide import decide

        return decide(self.catalog, decision, inputs or {}).value

    # Plain words

    @cached_property
    def adviser(self) -> QuestionAnswerer:
        """What answers questions for `ask`, and keeps its indexes between them."""
        from ppl_rdf.dialog.answerer import QuestionAnswerer

        return QuestionAnswerer(self.catalog, self.analysis)

    def ask(self, question: str, run: StrPath | Trace | None = None) -> Answer:
        """Answers a question in English, about the procedures or about a run of them."""
        return self.adviser.ask(question, self._trace(run))

    @cached_property
    def finder(self) -> Finder:
        """What searches for `find`, and keeps its index between searches."""
        from ppl_rdf.search.finder import Finder

        return Finder(self.catalog)

    def find(self, topic: str = "", **options: Unpack[SearchOptions]) -> SearchResult:
        """The procedures on a topic, best first. The options are those of `ppl find`."""
        return self.finder.find(topic, **options)

    @cached_property
    def _uses(self) -> UseIndex:
        from ppl_rdf.search.uses import UseIndex

        return UseIndex(self.catalog)

    def uses(self, name: str, kind: str | None = None, *, values: bool = True) -> UsesReport:
        """What uses a name, directly or through calls and messages, or has it as an input."""
        return self._uses.uses(name, kind, values=values)

    def assignments(self) -> Assignments:
        """The agents that are named for each task, and the tasks that nobody is named for."""
        from ppl_rdf.search.assignments import assignments

        return assignments(self.catalog)

    # Pictures

    def draw(
        self,
        procedure: str | None = None,
        to: str = "svg",
        highlight: str | Iterable[str] = (),
        *,
        layout: str = "author",
    ) -> bytes:
        """A procedure's chart, or with none the call graph, as `svg`, `png` or `dot`."""
        from ppl_rdf.drawing.pictures import draw_named

        return draw_named(self.catalog, procedure, to, path_names(highlight), layout)

    # Sites, the server and other stores

    def publish(self, folder: StrPath, presentation: Presentation | None = None) -> Publication:
        """Writes a static site, whose address is the `base` that the library was loaded with."""
        from ppl_rdf.web import Presentation, needs_extra

        with needs_extra("Publishing"):
            from ppl_rdf.web.publishing import publish, require_address

        require_address(self)
        return publish(self, folder, presentation or Presentation(), self._progress)

    def serve(
        self,
        port: int = 8000,
        host: str = "127.0.0.1",
        *,
        presentation: Presentation | None = None,
        limits: Limits | None = None,
        allow_origins: Iterable[str] = (),
        allow_hosts: Iterable[str] = (),
        services: Iterable[str] = (),
    ) -> None:
        """Serves pages and SPARQL for the models as they were loaded, until interrupted.

        `services` names any that are off by default, such as `plan`.
        """
        from ppl_rdf.web import Presentation
        from ppl_rdf.web.server import serve, server_settings

        settings = server_settings(
            port, host, presentation or Presentation(), limits, allow_origins, allow_hosts, services
        )
        models = Catalog(self._loaded.catalog.sources, self.base)  # without its caches
        loaded = self._loaded._replace(catalog=models)
        serve(partial(_rebuilt, loaded, self.project, vars(self).get("facts")), settings)

    def push(
        self, url: str, *, prune: bool = False, pairs: bool = True, entail: bool = False
    ) -> Pushed:
        """Replaces each source's graph in a store. `prune` removes those of sources now gone."""
        from ppl_rdf.graph.remote import push

        if prune and self.skipped:
            message = "`prune` would take the unreadable files for deleted; nothing is pushed"
            raise OptionError(message, "prune")
        library = self.with_pairs() if pairs else self
        facts = (library.with_entailments() if entail else library).facts
        return push(facts, url, prune=prune, progress=self._progress)

    # Behaviour

    @property
    def analysis(self) -> Analysis:
        """What may and must happen in these procedures, within the default budget."""
        _ = self.catalog  # refuses a malformed graph
        return self._fixed_analysis if self.project.fixed else self._analysis

    @cached_property
    def _analysis(self) -> Analysis:
        from ppl_rdf.behaviour.analysis import Analysis

        return Analysis(self._catalog)

    @cached_property
    def _fixed_analysis(self) -> Analysis:
        """What the user has fixed bears on answers. The graph states what the sources alone do."""
        return type(self._analysis)(self._catalog, fixed=self.project.fixed)

    def check(self, *procedures: str, budget: int = BUDGET, digests: bool = False) -> CheckReport:
        """Deadlocks and other faults, with witnesses, in the named procedures or in all.

        With no names, decision tables are checked too. `gate` asks for `digests`, for a baseline.
        """
        report = self.analysis.within(budget).check(self._named(procedures), digests=digests)
        if procedures or not self.catalog.decisions:
            return report
        from ppl_rdf.decisions.check import check_tables

        return replace(report, tables=check_tables(self.catalog, budget))

    def check_rules(
        self, files: Paths | None = None, *procedures: str, budget: int = BUDGET
    ) -> RulesReport:
        """The verdict on each rule in these files, by default the project's, with witnesses."""
        from ppl_rdf.languages.rules import check_rules

        names = path_names(self.project.rules if files is None else files)
        analysis = self.analysis.within(budget)
        starts, external = self._named(procedures), self.project.external
        return check_rules(analysis, names, self.knowledge, starts, external)

    def gate(self, *procedures: str, **options: Unpack[GateOptions]) -> GateReport:
        """All that `ppl check` finds, as one list with codes. The options are the command's."""
        from ppl_rdf.gate.judge import gate

        return gate(self, procedures, options)

    def relations(
        self, *procedures: str, assume: str | Iterable[str] = (), budget: int = BUDGET
    ) -> RelationsReport:
        """What may, must and cannot happen in the named procedures or in all."""
        from ppl_rdf.languages.assumptions import parse_assumptions

        assumptions = parse_assumptions(assume, self.catalog)
        return self.analysis.within(budget).relations(self._named(procedures), assumptions)

    def _named(self, names: Iterable[str]) -> list[Procedure] | None:
        return [self.catalog.find(name) for name in names] or None

    def diff(self, newer: Library, *, values: bool = False) -> list[Change]:
        """What changed from this version to a newer one, which may be in another language."""
        from ppl_rdf.diff.comparison import compare

        return compare(self.catalog, newer.catalog, values=values)

    def review(self, newer: Library, *, values: bool = False, budget: int = BUDGET) -> Review:
        """The changes of `diff`, and what they do to verdicts, tasks and each project's rules."""
        from ppl_rdf.diff.review import review

        return review(self, newer, values, budget)
