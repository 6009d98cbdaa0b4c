"""Finding the tasks and procedures that a rule names. A name that fits nothing is an error."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import suppress
from fnmatch import translate
from functools import cache, cached_property

from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.behaviour.assumptions import unfit_outcome
from ppl_rdf.behaviour.rules.agents import Agent
from ppl_rdf.behaviour.rules.policy import Pattern, Rule, TaskClass, TaskRef, Tasks
from ppl_rdf.graph.curies import local_name
from ppl_rdf.graph.mapping.unmatched import unmatched
from ppl_rdf.graph.taxonomy import Taxonomy, letters_only, normalized, parse_taxonomy
from ppl_rdf.languages.assumptions import parse_assumptions
from ppl_rdf.languages.rules.agents import AgentIndex
from ppl_rdf.languages.rules.parser import Selector, Statement, Word
from ppl_rdf.model.conditions import TRUE, Condition, disjunction
from ppl_rdf.model.diagnostics import AmbiguousNameError, InputError, UnknownNameError
from ppl_rdf.model.iris import Namespace, name_iri
from ppl_rdf.model.steps import ProcedureRef, Task

_Index = Mapping[str, Sequence[TaskRef]]

_MINTED = re.compile(f"/({'|'.join(Namespace)})/")


class Resolver:
    """`ontology` is the user's whole one; the catalog holds only the classes that a map reaches."""

    def __init__(
        self,
        analysis: Analysis,
        ontology: Taxonomy,
        prefixes: Mapping[str, str],
        external: Sequence[str] = (),
    ) -> None:
        self._is_external = external_test(external)
        self._analysis, self._catalog = analysis, analysis.catalog
        self._ontology, self._prefixes = ontology, prefixes
        self._mapped = parse_taxonomy(*(source.triples for source in self._catalog.sources))
        self._known = ontology if ontology.things else self._mapped
        self.agents = AgentIndex(
            self._catalog, self._mapped, lambda: self._entry_points, analysis.fixed
        )
        self._tasks = {
            TaskRef(ref, task.id): task
            for ref, procedure in self._catalog.procedures.items()
            for task in procedure.chart.tasks
        }

    def rule(self, statement: Statement, file: str) -> Rule:
        statement = statement._replace(
            subject=[*map(self._rejoined, statement.subject)],
            other=[*map(self._rejoined, statement.other)],
        )
        pattern = statement.pattern
        exempt = {ref for w in statement.excepted for ref in self._named(w) or self._filed(w)}
        subject = self._class(statement.subject, () if pattern is Pattern.MUST else exempt)
        other = self._class(statement.other, exempt if pattern is Pattern.APART else ())
        return Rule(
            statement.name,
            statement.text,
            pattern,
            tuple(ref for ref in self._starts(statement.within) if ref not in exempt),
            subject,
            other if statement.other else None,
            statement.agency,
            tuple(parse_assumptions([w.text for w in statement.assumptions], self._catalog)),
            file,
            statement.position,
            self._unread,
            self._classless if self._is_over_classes(statement) else frozenset(),
            self._scope(statement.within),
        )

    # What could switch a rule off

    @cached_property
    def _unread(self) -> Tasks:
        missing = ((ref, task) for ref, task in self._tasks.items() if task.misses_callee)
        return frozenset(ref for ref, task in missing if not self._is_external(task.called_element))

    @cached_property
    def _classless(self) -> Tasks:
        """The tasks that the map puts in no class. A call is judged by what it calls."""
        mapped = {t for iri, tasks in self._by_type.items() if _theirs([iri]) for t in tasks}
        plain = (ref for ref, task in self._tasks.items() if not self._catalog.callees(task))
        return frozenset(plain).difference(mapped)

    def _is_over_classes(self, statement: Statement) -> bool:
        names = (each.name for each in (*statement.subject, *statement.other))
        things = [self._thing(name) for name in names if name and not name.quoted]
        return bool(_theirs(thing for thing in things if thing in self._by_type))

    def _lost(self, selectors: Sequence[Selector]) -> tuple[str, ...]:
        words = (word for each in selectors for word in (each.name, each.agent))
        things = {self._thing(word) for word in words if word and not word.quoted}
        return tuple(sorted({row for thing in things for row in unmatched(self._mapped, thing)}))

    # Procedures

    def _starts(self, within: Sequence[Word]) -> Iterable[ProcedureRef]:
        """Procedures that are named start runs even if called. Of a file's, only entry points."""
        if not within:
            return self._entry_points
        fitting = {word: self._named(word) for word in within}
        named = [ref for refs in fitting.values() for ref in refs]
        filed = [ref for word, refs in fitting.items() if not refs for ref in self._filed(word)]
        return dict.fromkeys([*named, *self._analysis.entry_points([*filed, *named])])

    @cached_property
    def _entry_points(self) -> Sequence[ProcedureRef]:
        return self._analysis.entry_points(self._catalog.procedures)

    def _scope(self, within: Sequence[Word]) -> TaskClass:
        kinds = [word for word in within if self._of_kind(word)]
        lost = {row for word in kinds for row in unmatched(self._mapped, self._thing(word))}
        return TaskClass(
            " or ".join(map(str, kinds)), frozenset(), frozenset(), tuple(sorted(lost))
        )

    def _of_kind(self, word: Word) -> Sequence[ProcedureRef]:
        """The procedures in the class or concept that a word names, unless it is in quotes."""
        kinds = self._procedures_by_kind
        return kinds.get(self._thing(word), ()) if kinds and not word.quoted else ()

    @cached_property
    def _procedures_by_kind(self) -> Mapping[str, Sequence[ProcedureRef]]:
        found = defaultdict(list)
        for ref, each in self._catalog.procedures.items():
            for kind in self._kinds(self._catalog.iri(each))[1:]:
                found[kind].append(ref)
        return dict(found)

    def _named(self, word: Word) -> list[ProcedureRef]:
        name = normalized(word.text)
        named = [
            ref
            for ref, each in self._catalog.procedures.items()
            if name in map(normalized, (each.name, each.id, "/".join(ref), self._catalog.iri(each)))
        ]
        return [*dict.fromkeys((*named, *self._of_kind(word)))]

    def _filed(self, word: Word) -> list[ProcedureRef]:
        """The procedures of the files or folders at a path, or whose names fit a pattern."""
        path = word.text.replace("\\", "/").removeprefix("./").rstrip("/")
        fits = [_pattern(each) for each in (path, f"{path}/*", f"*/{path}", f"*/{path}/*")]
        procedures = self._catalog.procedures
        if found := [
            ref
            for ref, each in procedures.items()
            if fits[0](normalized(each.name)) or any(fit(normalized(ref.source)) for fit in fits)
        ]:
            return found
        known = (name for each in procedures.values() for name in (each.name, each.source))
        raise _unknown("procedure or file", word, known)

    # Tasks

    def _class(self, selectors: Sequence[Selector], exempt: Container[ProcedureRef]) -> TaskClass:
        fits = [
            (task, certain)
            for selector in selectors
            for task, certain in self._selected(selector).items()
            if task.procedure not in exempt
        ]
        return TaskClass(
            " or ".join(map(str, selectors)),
            frozenset(task for task, certain in fits if certain),
            frozenset(task for task, _ in fits),
            self._lost(selectors),
            self._outcomes(selectors),
        )

    def _rejoined(self, selector: Selector) -> Selector:
        """A selector whose `with` is part of a name, if a task has it: Agree with client."""
        for part in ("agent", "name") if selector.outcome else ():
            if (word := getattr(selector, part)) and not word.quoted:
                whole = word._replace(text=f"{word} with {selector.outcome}")
                plain = selector._replace(outcome=None, **{part: whole})
                with suppress(InputError):
                    self._selected(plain)
                    return plain
        return selector

    def _outcomes(self, selectors: Sequence[Selector]) -> frozenset[tuple[TaskRef, Condition]]:
        """The tasks that count only as they finish, each with what must then be true."""
        if not any(each.finishes or each.outcome for each in selectors):
            return frozenset()
        tests: defaultdict[TaskRef, list[Condition | None]] = defaultdict(list)
        for selector in selectors:
            test = self._outcome(selector.outcome) if selector.outcome else None
            for task in self._selected(selector):
                tests[task].append(test or (TRUE if selector.finishes else None))
        return frozenset(
            (task, TRUE if TRUE in own else disjunction([test for test in own if test]))
            for task, own in tests.items()
            if None not in own
        )

    def _outcome(self, word: Word) -> Condition:
        (condition,) = parse_assumptions(word.text, self._catalog)
        if reason := unfit_outcome(condition, self._catalog):
            raise InputError.at(reason, word.position)
        return condition

    def _selected(self, selector: Selector) -> dict[TaskRef, bool]:
        """The tasks that may fit, and whether each is sure to."""
        name, kind, agent, position, *_ = selector
        tasks = set(self._called(name) if name else self._tasks)
        if kind:
            if not (fitting := self._by_kind.get(letters_only(kind.text))):
                raise _unknown("kind of task", kind, (task.kind for task in self._tasks.values()))
            tasks.intersection_update(fitting)
        does = self._doer(agent) if agent else lambda _: True
        answers = {task: does(task) for task in tasks}
        if found := {task: bool(fit) for task, fit in answers.items() if fit is not False}:
            return found
        raise InputError.at(f"the library has no {selector}, so this would test nothing", position)

    def _called(self, name: Word) -> Sequence[TaskRef]:
        """In quotes, a label. Otherwise a class, or an action or label in any spelling."""
        if name.quoted:
            fits = _pattern(name.text)
            found = [
                task for label, tasks in self._by_label.items() if fits(label) for task in tasks
            ]
        else:
            thing = self._thing(name)
            found = [
                *self._by_type.get(thing, ()),
                *self._by_action.get(letters_only(name.text), ()),
            ]
            if not found and thing in self._known.things:
                raise self._unmapped(name)
        if found:
            return found
        labels = [task.label for task in self._tasks.values()]
        if name.quoted:
            raise _unknown("task", name, labels)
        raise _unknown("class or task", name, [*labels, *_theirs(self._known.things)])

    def _thing(self, word: Word) -> str:
        """The IRI of the class or individual that a word names, or "" if there is none."""
        prefix, colon, local = word.text.partition(":")
        if colon and prefix in self._prefixes:
            return self._prefixes[prefix] + local
        if word.text.startswith("<") or local.startswith("//"):
            return word.text.strip("<>")
        try:
            return self._known.find(word.text)
        except UnknownNameError:
            return ""
        except AmbiguousNameError as fault:
            raise InputError.at(str(fault), word.position) from None

    def _unmapped(self, word: Word) -> InputError:
        labels = (task.label for task in self._tasks.values())
        near = UnknownNameError("task", letters_only(local_name(word.text))[:5], labels).suggestions
        hint = f"; perhaps map {' or '.join(map(repr, near))} to it" if near else "; see ppl map"
        message = f"no task is a kind of {word}, so this would test nothing{hint}"
        return InputError.at(message, word.position)

    def _doer(self, word: Word) -> Callable[[TaskRef], bool | None]:
        """Whether a task is by the agent that a word names, one of that class, or a part of one."""
        people = self.agents
        agents = {people.agent(task) for task in self._tasks}
        fits, spelling = _pattern(word.text), letters_only(str(word))
        meant = {
            i
            for i, n in people.labels.items()
            if fits(normalized(n)) or letters_only(n) == spelling
        }
        meant.add("" if word.quoted else self._thing(word))
        named = people.identities(i for i in people.labels if not meant.isdisjoint(self._kinds(i)))
        if not named:
            classes = _theirs(iri for each in people.labels for iri in self._kinds(each))
            raise _unknown("agent", word, (*classes, *people.labels.values()))
        wider = {iri for agent in agents if agent.names & named for iri in agent.within}

        def answer(agent: Agent) -> bool | None:
            if agent.unnamed or not agent.names:
                return None
            if agent.names <= named or agent.within & named:
                return True
            return None if agent.names & (named | wider) else False

        return lambda task: answer(people.agent(task))

    def _kinds(self, iri: str) -> list[str]:
        """A thing and all that it is a kind of. An export's classes may be older than ours."""
        mapped = [iri, *self._mapped.ancestors(iri)]
        return [*mapped, *self._ontology.above(mapped)] if self._ontology.things else mapped

    def _index(self, keys: Callable[[TaskRef, Task], Iterable[str]]) -> _Index:
        found = defaultdict(list)
        for ref, task in self._tasks.items():
            for key in keys(ref, task):
                found[key].append(ref)
        return found

    @cached_property
    def _by_label(self) -> _Index:
        return self._index(lambda _, task: [normalized(task.label)] if task.label else [])

    @cached_property
    def _by_action(self) -> _Index:
        spelt = cache(letters_only)
        return self._index(lambda _, task: [spelt(task.label)] if task.label else [])

    @cached_property
    def _by_kind(self) -> _Index:
        spelt = cache(letters_only)
        return self._index(lambda _, task: [spelt(task.kind)])

    @cached_property
    def _by_type(self) -> _Index:
        def types(ref: TaskRef, task: Task) -> list[str]:
            base = self._catalog.base_of(ref.procedure.source)
            return self._kinds(name_iri(base, Namespace.EVENT_TYPE, task.event_type))

        return self._index(types)


def external_test(patterns: Sequence[str]) -> Callable[[str], bool]:
    """A test of whether what a call names fits one of a project's `external` patterns."""
    tests = [_pattern(each) for each in patterns]

    def is_external(called: str) -> bool:
        names = (called, called.rpartition(":")[2])
        return any(fits(normalized(name)) for fits in tests for name in names)

    return is_external


def _pattern(text: str) -> Callable[[str], object]:
    """A test of names as `normalized` spells them, in which only `*` is special."""
    return re.compile(translate(re.sub(r"[\[?]", r"[\g<0>]", normalized(text)))).match


def _theirs(iris: Iterable[str]) -> list[str]:
    """The names of those things that are the user's, and not minted for the models."""
    return [local_name(iri) for iri in iris if not _MINTED.search(iri)]


def _unknown(what: str, word: Word, known: Iterable[str]) -> InputError:
    return InputError.at(str(UnknownNameError(what, word.text, set(known) - {""})), word.position)
