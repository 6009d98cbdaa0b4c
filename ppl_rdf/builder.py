"""Writing procedures in Python, with no source language.

    person = parameter("person", "person", role="agent")
    wake, dress, get_up = (action(name, person) for name in ("wake", "dress", "get_up"))
    morning = procedure("Morning", cue=get_up(person), body=[wake(person), dress(person)])
    library = ppl_rdf.load(source("morning", morning))

Each function means what its counterpart in SPARK-L does, and raises `InputError` on a mistake.
Wherever steps are taken, a list of steps is a sequence.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, TypeAlias, TypeVar

from ppl_rdf._util.frozen import replace, value
from ppl_rdf.flow.from_blocks import build_chart
from ppl_rdf.languages.registry import SPARK
from ppl_rdf.languages.spark import constructs, linker, parse_condition
from ppl_rdf.languages.spark.packages import default_package
from ppl_rdf.model.blocks import Block, Loop, Nested, Parallel, Series, series
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.io import MAX_NESTING
from ppl_rdf.model.names import Name, collapse
from ppl_rdf.model.sources import Cue, Declaration, DeclarationKind, Procedure, Source
from ppl_rdf.model.steps import (
    CueKind,
    Gateway,
    Mode,
    Operation,
    Repeat,
    Repetition,
    Scope,
    Task,
    Update,
)
from ppl_rdf.model.terms import (
    LIST,
    Argument,
    Compound,
    Constant,
    Direction,
    Parameter,
    Term,
    Variable,
    term_variables,
)

__all__ = [
    *("Action", "Case", "Definition", "Part"),
    *("action", "parameter", "procedure", "source"),
    *("choice", "otherwise", "when", "either", "parallel", "sequence", "loop", "for_each"),
    *("assign", "attempt", "conclude", "fail", "require", "retract", "wait"),
]

Value: TypeAlias = Parameter | Term | str | int | float | bool | Sequence["Value"]
Steps: TypeAlias = "Part | Sequence[Steps]"
_Named = TypeVar("_Named", Declaration, Parameter, Procedure)


@value()
class Part:
    """One or more steps, with the actions and typed parameters that they mention."""

    block: Block
    mentions: tuple[Declaration | Parameter, ...] = ()
    depth: int = 0


@value()
class Case:
    """A test and the steps that go with it, for `choice` or `wait`."""

    test: Condition
    body: Part


@value()
class Definition:
    """A procedure that is ready for `source`, with the actions and parameters that it mentions."""

    procedure: Procedure
    mentions: tuple[Declaration | Parameter, ...]


@value()
class Action:
    """A kind of task. Calling it, with arguments by place, name or role, gives a step."""

    declaration: Declaration

    def __call__(self, /, *values: Value, **named: Value) -> Part:
        name, formals = self.declaration.name, self.declaration.parameters
        unfilled = []
        for formal in formals[len(values) :]:
            if (key := formal.name if formal.name in named else formal.role) in named:
                values += (named.pop(key),)
            else:
                unfilled.append(formal.name)
        signature = f"{name}({', '.join(formal.name for formal in formals)})"
        if named:
            raise InputError.at(f"{signature} has no place left for {', '.join(named)}")
        if unfilled:
            raise InputError.at(f"{signature} needs a value for {', '.join(unfilled)}")
        if len(values) > len(formals):
            raise InputError.at(f"{signature} was given {len(values)} arguments")
        arguments, typed = _arguments(values)
        task = Task(
            label=name.key, kind="do", event_type=name, goal=CueKind.DO, arguments=arguments
        )
        return Part(task, (self.declaration, *typed))


def parameter(
    name: str, type: str = "", *, role: str = "", direction: Literal["in", "out"] | None = None
) -> Parameter:
    """A variable, which conditions call `$name`. Its role and direction count in `action`."""
    if not (isinstance(name, str) and re.fullmatch(r"\$?\w+", name)):
        raise InputError.at(f"a parameter's name has only letters, digits and _, not {name!r}")
    if direction not in (None, *Direction):
        raise InputError.at(f"a direction is 'in' or 'out', not {direction!r}")
    object_type = _name(type, "a type") if type else None
    mode = Direction(direction) if direction else None
    return Parameter(name.removeprefix("$"), object_type, mode, role)


def action(name: str, *parameters: Parameter | str, doc: str = "") -> Action:
    """Declares an action. A parameter with no type or role may be given by its name alone."""
    formals = tuple(p if isinstance(p, Parameter) else parameter(p) for p in parameters)
    if len({formal.name for formal in formals}) < len(formals):
        raise InputError.at(f"two parameters of {name} have one name")
    declaration = Declaration(
        declares=DeclarationKind.ACTION,
        name=_name(name, "an action"),
        kind="defaction",
        parameters=formals,
        comment=doc,
    )
    return Action(declaration)


def sequence(*steps: Steps) -> Part:
    """The steps one after another."""
    parts = [_part(step) for step in steps]
    return _combine(series(part.block for part in parts), parts, deeper=0)


def parallel(*branches: Steps) -> Part:
    """The branches side by side. It ends when all have, and fails as soon as one does."""
    parts = [_part(branch) for branch in branches]
    gateway = Gateway(kind="parallel", mode=Mode.PARALLEL)
    return _combine(Parallel(gateway, tuple(part.block for part in parts)), parts)


def when(test: str | Condition, *steps: Steps) -> Case:
    """The case where a test holds."""
    return Case(_condition(test), sequence(*steps))


def otherwise(*steps: Steps) -> Case:
    """The last case of a choice. With no steps it does nothing."""
    return when("(True)", *steps)


def choice(*cases: Case) -> Part:
    """The first case whose test holds. If none does, and there is no `otherwise`, it fails."""
    return _cases(constructs.select, cases)


def either(*branches: Steps) -> Part:
    """Any one of the branches, where nothing says which."""
    parts = [_part(branch) for branch in branches]
    return _combine(constructs.any_of([part.block for part in parts]), parts)


def wait(*cases: Case | str | Condition) -> Part:
    """Waits until a condition holds or, given cases, runs the first whose test comes to hold."""
    return _cases(constructs.wait, [c if isinstance(c, Case) else when(c) for c in cases])


def loop(test: str | Condition, *steps: Steps) -> Part:
    """Repeats the steps for as long as the test holds. It tests first."""
    body = sequence(*steps)
    return _combine(Loop(Gateway(kind="while"), _condition(test), body.block), [body])


def for_each(item: Parameter, test: str | Condition, *steps: Steps, at_once: bool = False) -> Part:
    """Runs the steps for each value of `item` that satisfies the test, in turn or all at once."""
    if not isinstance(item, Parameter):
        raise InputError.at(f"for_each takes a parameter(...) first, not {item!r}")
    body = sequence(*steps)
    repeat = Repeat(Repetition.EACH_AT_ONCE if at_once else Repetition.EACH, _condition(test))
    scope = Scope(kind="forallp" if at_once else "forall", fresh=(item.name,), repeat=repeat)
    return _combine(Nested(scope, body.block), [body, Part(Series(), (item,))])


def attempt(guard: Steps, *, then: Steps = (), on_failure: Steps = ()) -> Part:
    """Runs the guard; and `then` if it succeeds, or `on_failure` if it fails."""
    tried, success, failure = parts = [_part(guard), _part(then), _part(on_failure)]
    cases = [(tried.block, success.block), (Series(), failure.block)]
    return _combine(constructs.attempt(cases), parts)


def fail(reason: Value) -> Part:
    """Fails, as far as the nearest `attempt`."""
    arguments, typed = _arguments([reason])
    return Part(replace(constructs.failure("fail"), arguments=arguments), typed)


def assign(target: Parameter, value: Value) -> Part:
    """Gives a parameter a value."""
    arguments, typed = _arguments([target, value])
    return Part(Update(kind="set", operation=Operation.SET, arguments=arguments), typed)


def require(test: str | Condition) -> Part:
    """Goes on if the test holds, and fails if it does not."""
    return _update(Operation.CONTEXT, test)


def conclude(fact: str | Condition) -> Part:
    """Adds a fact to what is believed."""
    return _update(Operation.CONCLUDE, fact)


def retract(fact: str | Condition) -> Part:
    """Removes a fact from what is believed."""
    return _update(Operation.RETRACT, fact)


def procedure(
    name: str, *, cue: Part, body: Steps, precondition: str | Condition | None = None, doc: str = ""
) -> Definition:
    """A way to do the task that is its cue. Several procedures may share a cue's action."""
    name = _name(name, "a procedure").key
    task = _part(cue).block
    if not isinstance(task, Task):
        raise InputError.at(f"the cue of {name} must be one task, such as go(person)")
    steps = _part(body)
    variables = [name for argument in task.arguments for name in term_variables(argument.value)]
    built = Procedure(
        source="",
        id=name,
        name=name,
        kind="defprocedure",
        cue=Cue(CueKind.DO, task.event_type, task.arguments),
        precondition=None if precondition is None else _condition(precondition),
        parameters=tuple(map(Parameter, dict.fromkeys(variables))),
        chart=build_chart(steps.block),
        comment=doc,
    )
    return Definition(built, _part(cue).mentions + steps.mentions)


def source(path: str, *contents: Definition | Action, package: str = "") -> Source:
    """Procedures as one source for `ppl_rdf.load`. It declares the actions that they use.

    `path` names the source in IRIs, as a file's would. Sources in one `package` share actions.
    """
    package = package or default_package(_name(path, "a source").key)
    actions, definitions = [], []
    for content in contents:
        match content:
            case Action(declaration):
                actions.append(declaration)
            case Definition(_, mentions):
                definitions.append(content)
                actions += [mention for mention in mentions if isinstance(mention, Declaration)]
            case _:
                raise InputError.at(f"a source holds procedures and actions, not {content!r}")
    procedures = _distinct([replace(d.procedure, source=path) for d in definitions], "procedures")
    declarations = [
        replace(declaration, name=replace(declaration.name, space=package))
        for declaration in _distinct(actions, "actions")
    ]
    unlinked = Source(
        path=path,
        language=SPARK.name,
        package=package,
        procedures=tuple(procedures),
        declarations=tuple(declarations),
    )
    linked = linker([unlinked])(unlinked)
    mentions_of = {definition.procedure.id: definition.mentions for definition in definitions}
    return replace(
        linked, procedures=tuple(_typed(p, mentions_of[p.id]) for p in linked.procedures)
    )


def _typed(built: Procedure, mentions: Iterable[Declaration | Parameter]) -> Procedure:
    """A type that the user gave goes before one taken from a declaration, so a clash shows."""
    given = [
        Parameter(mention.name, mention.object_type)
        for mention in mentions
        if isinstance(mention, Parameter) and mention.object_type
    ]
    types = {p.name: p.object_type for p in _distinct(given, f"parameters of {built.name}")}
    parameters = (
        replace(p, object_type=types.get(p.name, p.object_type)) for p in built.parameters
    )
    return replace(built, parameters=tuple(parameters))


def _distinct(things: Iterable[_Named], what: str) -> list[_Named]:
    found: dict[str, _Named] = {}
    for thing in things:
        if found.setdefault(str(thing.name), thing) != thing:
            raise InputError.at(f"two different {what} are named {thing.name}")
    return list(found.values())


def _name(text: str, what: str) -> Name:
    if not (isinstance(text, str) and text.strip()):
        raise InputError.at(f"{what} needs a name, not {text!r}")
    return Name(collapse(text), label=collapse(text))


def _part(steps: Steps) -> Part:
    match steps:
        case Part():
            return steps
        case list() | tuple():
            return sequence(*steps)
        case Action(declaration):
            raise InputError.at(f"call the action to make a step: {declaration.name}(...)")
        case Case():
            raise InputError.at("when(...) and otherwise(...) belong in choice(...) or wait(...)")
    raise InputError.at(f"expected a step or a list of steps, not {steps!r}")


def _combine(block: Block, parts: Sequence[Part], deeper: int = 1) -> Part:
    depth = max((part.depth for part in parts), default=0) + deeper
    if depth > MAX_NESTING:
        raise InputError.at(f"steps nest more than {MAX_NESTING} deep")
    return Part(block, tuple(mention for part in parts for mention in part.mentions), depth)


def _cases(build: Callable[[list[tuple[Condition, Block]]], Block], cases: Sequence[Case]) -> Part:
    if not (cases and all(isinstance(case, Case) for case in cases)):
        raise InputError.at("give one or more cases: when(test, steps...) or otherwise(steps...)")
    block = build([(case.test, case.body.block) for case in cases])
    return _combine(block, [case.body for case in cases])


def _update(operation: Operation, condition: str | Condition) -> Part:
    return Part(Update(kind=operation.value, operation=operation, condition=_condition(condition)))


def _condition(test: str | Condition) -> Condition:
    if isinstance(test, Condition):
        return test
    if not isinstance(test, str):
        raise InputError.at(f"expected a condition such as '(Ready $x)', not {test!r}")
    try:
        return parse_condition(test)
    except InputError as fault:
        raise InputError.at(f"in the condition {test!r}: {fault.diagnostics[0].message}") from None


def _arguments(values: Sequence[Value]) -> tuple[tuple[Argument, ...], tuple[Parameter, ...]]:
    """The values as arguments, and the parameters among them."""
    used: list[Parameter] = []
    arguments = tuple(Argument(_term(value, used)) for value in values)
    return arguments, tuple(used)


def _term(value: Value, used: list[Parameter]) -> Term:
    match value:
        case Parameter(name):
            used.append(value)
            return Variable(name)
        case str() if re.fullmatch(r"\$[^\W\d]\w*", value):
            hint = f"parameter({value[1:]!r}) for the variable, or Constant({value!r}) for the text"
            raise InputError.at(f"{value!r} is ambiguous; use {hint}")
        case str() | int():
            return Constant(value)
        case float() if math.isfinite(value):
            return Constant(value)
        case list() | tuple():
            return Compound(LIST, tuple(_term(item, used) for item in value))
        case _ if isinstance(value, Term):
            return value
    raise InputError.at(f"an argument is a parameter, text, a number or a list, not {value!r}")
