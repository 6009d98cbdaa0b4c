"""Finding the tasks and procedures that a rule names. A name that fits nothing is an error."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import translate
from functools import cached_property

from ppl_rdf.behaviour.calls import Calls
from ppl_rdf.behaviour.rules.agents import Agent
from ppl_rdf.behaviour.rules.policy import Rule, TaskClass, TaskRef
from ppl_rdf.behaviour.rules.starts import entry_points
from ppl_rdf.graph.taxonomy import Taxonomy, local_name, parse_taxonomy, spaced
from ppl_rdf.languages.assumptions import parse_assumptions
from ppl_rdf.languages.rules.people import People
from ppl_rdf.languages.rules.reading import Selector, Statement, Word
from ppl_rdf.model.diagnostics import AmbiguousNameError, InputError, UnknownNameError
from ppl_rdf.model.identity import Space, name_iri
from ppl_rdf.model.names import fold
from ppl_rdf.model.steps import ProcedureRef, Task

_Index = Mapping[str, Sequence[TaskRef]]


class Resolver:
    """`ontology` is the user's whole one; the catalog holds only the classes that a map reaches."""

    def __init__(self, calls: Calls, ontology: Taxonomy, prefixes: Mapping[str, str]) -> None:
        self._calls, self._catalog = calls, calls.catalog
        self._ontology, self._prefixes = ontology, prefixes
        self._mapped = parse_taxonomy(*(source.triples for source in self._catalog.sources))
        self.people = People(self._catalog, self._mapped)
        self._tasks = {
            TaskRef(ref, task.id): task
            for ref, procedure in self._catalog.procedures.items()
            for task in procedure.chart.tasks
        }

    def rule(self, statement: Statement, file: str) -> Rule:
        return Rule(
            statement.name,
            statement.text,
            statement.pattern,
            self._starts(statement.within, statement.excepted),
            self._class(statement.subject),
            self._class(statement.other) if statement.other else None,
            statement.agency,
            tuple(parse_assumptions([w.text for w in statement.assumptions], self._catalog)),
            file,
            statement.position,
        )

    # Procedures

    def _starts(self, within: Sequence[Word], excepted: Sequence[Word]) -> tuple[ProcedureRef, ...]:
        """Procedures that are named start runs even if called. Of a file's, only entry points."""
        named = [ref for word in within for ref in self._named(word)]
        filed = [ref for word in within if not self._named(word) for ref in self._filed(word)]
        left_out = {ref for word in excepted for ref in self._named(word) or self._filed(word)}
        entries = entry_points(self._calls, [*filed, *named]) if within else self._entry_points
        return tuple(ref for ref in dict.fromkeys([*named, *entries]) if ref not in left_out)

    @cached_property
    def _entry_points(self) -> list[ProcedureRef]:
        return entry_points(self._calls, self._catalog.procedures)

    def _named(self, word: Word) -> list[ProcedureRef]:
        name = fold(word.text)
        return [
            ref
            for ref, each in self._catalog.procedures.items()
            if name in map(fold, (each.name, each.id, "/".join(ref), self._catalog.iri(each)))
        ]

    def _filed(self, word: Word) -> list[ProcedureRef]:
        """The procedures of the files or folders at a path, or whose names fit a pattern."""
        path = word.text.replace("\\", "/").removeprefix("./").rstrip("/")
        fits = [_pattern(each) for each in (path, f"{path}/*", f"*/{path}", f"*/{path}/*")]
        procedures = self._catalog.procedures
        if found := [
            ref
            for ref, each in procedures.items()
            if fits[0](fold(each.name)) or any(fit(fold(ref.source)) for fit in fits)
        ]:
            return found
        known = (name for each in procedures.values() for name in (each.name, each.source))
        raise _unknown("procedure or file", word, known)

    # Tasks

    def _class(self, selectors: Sequence[Selector]) -> TaskClass:
        fits = [self._selected(selector) for selector in selectors]
        return TaskClass(
            " or ".join(map(str, selectors)),
            frozenset(task for each in fits for task, certain in each.items() if certain),
            frozenset(task for each in fits for task in each),
        )

    def _selected(self, selector: Selector) -> dict[TaskRef, bool]:
        """The tasks that may fit, and whether each is sure to."""
        name, kind, agent, position = selector
        tasks = set(self._called(name) if name else self._tasks)
        if kind:
            if not (fitting := self._by_kind.get(spaced(kind.text))):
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
            found = [*self._by_type.get(thing, ()), *self._by_action.get(spaced(name.text), ())]
            if not found and (thing in self._ontology.things or thing in self._mapped.things):
                raise self._unmapped(name)
        if found:
            return found
        classes = (iri for iri in (*self._ontology.things, *self._mapped.things))
        known = (*(task.label for task in self._tasks.values()), *map(local_name, classes))
        raise _unknown("task" if name.quoted else "class or task", name, known)

    def _thing(self, word: Word) -> str:
        """The IRI of the class or individual that a word names, or "" if there is none."""
        prefix, colon, local = word.text.partition(":")
        if colon and prefix in self._prefixes:
            return self._prefixes[prefix] + local
        if word.text.startswith("<") or local.startswith("//"):
            return word.text.strip("<>")
        try:
            return (self._ontology if self._ontology.things else self._mapped).find(word.text)
        except UnknownNameError:
            return ""
        except AmbiguousNameError as fault:
            raise InputError.at(str(fault), word.position) from None

    def _unmapped(self, word: Word) -> InputError:
        labels = (task.label for task in self._tasks.values())
        near = UnknownNameError("task", spaced(local_name(word.text))[:5], labels).suggestions
        hint = f"; perhaps map {' or '.join(map(repr, near))} to it" if near else "; see ppl map"
        message = f"no task is a kind of {word}, so this would test nothing{hint}"
        return InputError.at(message, word.position)

    def _doer(self, word: Word) -> Callable[[TaskRef], bool | None]:
        """Whether a task is by the agent that a word names, one of that class, or a part of one."""
        people = self.people
        agents = {people.agent(task) for task in self._tasks}
        thing = "" if word.quoted else self._thing(word)
        fits = _pattern(word.text)
        meant = {
            i for i, n in people.labels.items() if fits(fold(n)) or spaced(n) == spaced(str(word))
        }
        meant.add(thing)
        named = {
            iri
            for iri in people.labels
            if not meant.isdisjoint([iri, *self._mapped.ancestors(iri)])
        }
        if not named:
            classes = (
                local_name(iri) for each in people.labels for iri in self._mapped.ancestors(each)
            )
            raise _unknown("agent", word, (*people.labels.values(), *classes))
        named = set(people.identities(named))
        wider = {iri for agent in agents if agent.names & named for iri in agent.within}

        def answer(agent: Agent) -> bool | None:
            if agent.unnamed or not agent.names:
                return None
            if agent.names <= named or agent.within & named:
                return True
            return None if agent.names & (named | wider) else False

        return lambda task: answer(people.agent(task))

    def _index(self, keys: Callable[[TaskRef, Task], Iterable[str]]) -> _Index:
        found = defaultdict(list)
        for ref, task in self._tasks.items():
            for key in keys(ref, task):
                found[key].append(ref)
        return found

    @cached_property
    def _by_label(self) -> _Index:
        return self._index(lambda _, task: [fold(task.label)] if task.label else [])

    @cached_property
    def _by_action(self) -> _Index:
        found: dict[str, list[TaskRef]] = defaultdict(list)
        for label, tasks in self._index(lambda _, task: [task.label]).items():
            found[spaced(label)] += tasks
        return found

    @cached_property
    def _by_kind(self) -> _Index:
        spellings = {kind: spaced(kind) for kind in {task.kind for task in self._tasks.values()}}
        return self._index(lambda _, task: [spellings[task.kind]])

    @cached_property
    def _by_type(self) -> _Index:
        def types(ref: TaskRef, task: Task) -> list[str]:
            base = self._catalog.base_of(ref.procedure.source)
            iri = name_iri(base, Space.EVENT_TYPE, task.event_type)
            return [iri, *self._mapped.ancestors(iri)]

        return self._index(types)


def _pattern(text: str) -> Callable[[str], object]:
    """A test of folded names, in which only `*` is special."""
    return re.compile(translate(re.sub(r"[\[?]", r"[\g<0>]", fold(text)))).match


def _unknown(what: str, word: Word, known: Iterable[str]) -> InputError:
    return InputError.at(str(UnknownNameError(what, word.text, set(known) - {""})), word.position)
