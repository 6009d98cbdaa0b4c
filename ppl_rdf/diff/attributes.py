"""The things about a step, procedure or declaration that a modeller can change."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import field

from ppl_rdf._util.frozen import value
from ppl_rdf.model.bindings import Binding, BindingKind, CallMappings, VariableMapping
from ppl_rdf.model.conditions import (
    And,
    Answer,
    Atom,
    Chosen,
    Condition,
    Exists,
    ForAll,
    Not,
    OpaqueCondition,
    Or,
    condition_text,
    operands,
)
from ppl_rdf.model.names import Name, fold
from ppl_rdf.model.sources import Declaration, Procedure, Source
from ppl_rdf.model.steps import (
    Annotation,
    End,
    Event,
    Gateway,
    Handler,
    OpaqueStep,
    Scope,
    Start,
    Step,
    Task,
    Update,
)
from ppl_rdf.model.terms import Argument, Direction, Parameter, term_text


@value()
class Attribute:
    """Two attributes are the same if their meanings are, however they are worded."""

    meaning: Hashable
    words: str = field(compare=False)


Traits = dict[str, Attribute]
_WITHHELD = "(withheld)"


class Meanings:
    """Numbers conditions, so that those which differ only in wording or grouping are equal.

    `values` says whether the words of an attribute may hold scripts and vendors' extensions.
    """

    def __init__(self, values: bool = False) -> None:
        self.values = values
        self._numbers: dict[object, int] = {}
        self._seen: dict[int, tuple[Condition, frozenset[int]]] = {}

    def attribute(self, condition: Condition | None) -> Attribute:
        if condition is None:
            return Attribute(frozenset(), "")
        pending = [condition]
        while pending:  # derived conditions can be deeper than the stack
            unseen = [part for part in operands(pending[-1]) if id(part) not in self._seen]
            if unseen:
                pending += unseen
            else:
                part = pending.pop()
                self._seen[id(part)] = (part, self._conjuncts(part))
        return Attribute(self._seen[id(condition)][1], condition_text(condition))

    def _conjuncts(self, condition: Condition) -> frozenset[int]:
        parts = [self._seen[id(part)][1] for part in operands(condition)]
        key: object
        match condition:
            case And():
                return frozenset().union(*parts)
            case Atom(predicate, arguments):
                key = (predicate, *map(term_text, arguments))
            case Answer(question, answer):
                key = (fold(question), fold(answer))
            case OpaqueCondition(source):
                key = source
            case Chosen() | Not(Chosen()):
                key = None
            case Exists(variables) | ForAll(variables):
                key = (*map(_parameter, variables), *parts)
            case _:
                key = frozenset(parts) if isinstance(condition, Or) else tuple(parts)
        return frozenset([self._numbers.setdefault((type(condition), key), len(self._numbers))])


def _said(**words: object) -> Traits:
    return {name.replace("_", " "): Attribute(str(w), str(w)) for name, w in words.items() if w}


def _names(names: Iterable[Name | None]) -> str:
    return ", ".join(sorted(str(name) for name in names if name))


def _parameter(parameter: Parameter) -> str:
    marks = (parameter.object_type, parameter.direction, parameter.role, parameter.rest and "rest")
    details = ", ".join(str(mark) for mark in marks if mark)
    return f"${parameter.name} ({details})" if details else f"${parameter.name}"


def _arguments(arguments: Sequence[Argument]) -> str:
    return ", ".join(
        f"{a.role}={term_text(a.value)}".removeprefix("=")
        + (" (out)" if a.direction is Direction.OUT else "")
        for a in arguments
    )


def _annotations(annotations: Sequence[Annotation], meanings: Meanings) -> Traits:
    texts: dict[str, list[str]] = {}
    for key, text in annotations:
        texts.setdefault(key, []).append(text or "yes")
    return {
        key: Attribute(tuple(each), "; ".join(each) if meanings.values else _public(key, each))
        for key, each in texts.items()
    }


def _public(key: str, texts: Sequence[str]) -> str:
    is_value = key in ("script", "extensionElements") or key.startswith("{")
    return _WITHHELD if is_value else "; ".join(texts)


def _bindings(bindings: Iterable[Binding]) -> Traits:
    """The names that a step uses. Its decision is told apart, with its result."""
    names: dict[str, list[str]] = {}
    for kind, name, usage in (each for each in bindings if each.kind is not BindingKind.DECISION):
        names.setdefault(f"{kind} that it {usage}", []).append(name)
    return _said(**{key: ", ".join(each) for key, each in names.items()})


def _mappings(mappings: CallMappings | None) -> Traits:
    def words(some: Iterable[VariableMapping], whole: bool) -> str:
        each = [f"{target} from {source or 'an expression'}" for target, source in some]
        return ", ".join([*each, "all by name"] if whole else each)

    if mappings is None:
        return {}
    return _said(
        input_mapping=words(mappings.inputs, mappings.passes_all),
        output_mapping=words(mappings.outputs, mappings.returns_all),
    )


def step_attributes(
    step: Step, procedure: Procedure, meanings: Meanings, *, native: bool
) -> Traits:
    """`native` adds what can be compared only within one language."""
    attributes = _said(
        arguments=_arguments(step.arguments),
        documentation=step.comment,
        kind_of_wait=step.wait_kind,
        local_variables=" ".join(sorted(step.fresh)),
    )
    agents = procedure.agents(step) if isinstance(step, Task | Scope) else (step.lane,)
    attributes["agent"] = Attribute(fold(_names(agents)), _names(agents))
    if native:
        attributes |= _said(kind=step.kind) | _annotations(step.annotations, meanings)
        attributes |= _bindings(step.bindings) | _mappings(step.mappings)
        attributes |= _said(listener=step.has_listener and "yes")
    return attributes | dict(_particulars(step, meanings, native=native))


def _particulars(
    step: Step, meanings: Meanings, *, native: bool
) -> Iterator[tuple[str, Attribute]]:
    if isinstance(step, Task | Scope):
        yield from _said(compensation=step.compensates and "yes").items()
        yield from _said(repetition=step.repeat and step.repeat.repetition).items()
        yield "loop condition", meanings.attribute(step.repeat.condition if step.repeat else None)
    if isinstance(step, Event):
        for n, trigger in enumerate(step.triggers):
            pattern = term_text(trigger.pattern) if trigger.pattern else ""
            words = " ".join(filter(None, (trigger.kind, trigger.name, pattern)))
            suffix = f" {n + 1}" if n else ""
            yield f"trigger{suffix}", Attribute(words, words)
            yield f"awaited condition{suffix}", meanings.attribute(trigger.condition)
    match step:
        case Task() if native:
            action = str(step.event_type) if step.label else ""
            renamed = fold(action) != fold(step.label)
            called = re.sub(r"^[\w.-]+:", "", step.called_element)  # a prefix is only spelling
            yield from _said(action=renamed and action, call=called).items()
            if asked := step.decision:
                result = f"{asked.variable} ({asked.form})".strip()
                yield from _said(decision=asked.name, decision_result=result).items()
        case Update():
            yield from _said(operation=step.operation).items()
            yield "condition", meanings.attribute(step.condition)
        case End():
            yield from _said(outcome=step.outcome).items()
        case Start() | Handler():
            yield from _said(interrupting="yes" if step.interrupting else "no").items()
        case Gateway():
            yield from _said(mode=step.mode).items()
        case Scope():
            yield from _said(triggered=step.triggered and "yes").items()
        case OpaqueStep():
            yield from _said(text=step.text).items()


def procedure_attributes(procedure: Procedure, meanings: Meanings, *, native: bool) -> Traits:
    """What is compared of a procedure, apart from its steps."""
    cue = procedure.cue
    attributes = _said(
        cue=cue and f"{cue.kind} {cue.event_type}({_arguments(cue.arguments)})",
        pool=procedure.pool,
        documentation=procedure.comment,
    )
    attributes["precondition"] = meanings.attribute(procedure.precondition)
    for parameter in procedure.parameters:
        words = _parameter(parameter)
        attributes[f"parameter ${parameter.name}"] = Attribute(
            (words, native and parameter.kind), words
        )
    if native:
        attributes |= _said(kind=procedure.kind, engine=procedure.engine)
        attributes |= _said(executable="yes" if procedure.executable else "no")
        attributes |= _bindings(procedure.bindings) | _annotations(procedure.annotations, meanings)
    return attributes


def declaration_attributes(declaration: Declaration, meanings: Meanings) -> Traits:
    """What is compared of a declaration."""
    attributes = _said(
        kind=declaration.kind,
        parameters=" ".join(map(_parameter, declaration.parameters)),
        parents=_names(declaration.parents),
        documentation=declaration.comment,
    )
    attributes["precondition"] = meanings.attribute(declaration.precondition)
    attributes["effect"] = meanings.attribute(declaration.effect)
    return attributes | _annotations(declaration.annotations, meanings)


def source_attributes(source: Source, meanings: Meanings) -> Traits:
    """What is compared of a source, apart from its procedures and declarations."""
    attributes = _said(documentation=source.comment) | _annotations(source.annotations, meanings)
    if problem := source.problem:
        metric = problem.metric and term_text(problem.metric)
        attributes |= _said(problem=problem.name, domain=problem.domain, metric=metric)
        attributes["goal"] = meanings.attribute(problem.goal)
    return attributes


def differences(old: Traits, new: Traits) -> Iterator[tuple[str, str]]:
    """The name of each attribute that changed, and words for how."""
    for name in old | new:
        before, after = (t[name] if name in t and t[name].words else None for t in (old, new))
        if before == after or not ((before and before.meaning) or (after and after.meaning)):
            continue
        if any(each and each.words == _WITHHELD for each in (before, after)):
            if before and after:  # else one side may be an export, which holds no values
                yield name, f"{name} changed"
        elif before and after:
            yield name, f"{name} changed from {before.words} to {after.words}"
        elif after:
            yield name, f"{name} added: {after.words}"
        elif before:
            yield name, f"{name} removed: {before.words}"
