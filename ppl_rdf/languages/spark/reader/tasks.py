"""Reading task expressions, such as `[seq: [do: (enter $car)] ...]`, into blocks."""

from collections.abc import Iterable, Iterator, Sequence

from ppl_rdf._util.frozen import replace, value
from ppl_rdf.languages.sexpr import Form, expected
from ppl_rdf.languages.spark import constructs
from ppl_rdf.languages.spark.reader.expressions import (
    is_once,
    read_argument,
    read_call,
    read_condition,
    read_term,
    read_variables,
)
from ppl_rdf.languages.spark.syntax import (
    Clause,
    is_group,
    is_token,
    split_clauses,
    text_of,
    unquote,
)
from ppl_rdf.model.blocks import Block, Choice, Loop, Nested, Parallel, Series, items_of, series
from ppl_rdf.model.conditions import And, Atom, Condition, operands
from ppl_rdf.model.diagnostics import Diagnostic, InputError, warning
from ppl_rdf.model.io import MAX_NESTING
from ppl_rdf.model.names import Name, collapse
from ppl_rdf.model.simplifications import Bias, Simplification
from ppl_rdf.model.steps import (
    Annotation,
    CueKind,
    Gateway,
    Mode,
    OpaqueStep,
    Operation,
    Repeat,
    Repetition,
    Scope,
    Send,
    Task,
    Update,
    Wait,
    WaitKind,
)
from ppl_rdf.model.terms import Argument, term_variables

MEMBER = "Member"  # the predicate whose solutions are the rounds of a `forin:`

_ANY_SOLUTIONS = Simplification("a test with `once` is taken to have many solutions", Bias.ADDS)
_USAGE = {
    "do": "(action argument ...)",
    "achieve": "(Predicate argument ...)",
    "conclude": "(Predicate argument ...)",
    "retract": "(Predicate argument ...)",
    "retractall": "[$x ...] condition",
    "context": "condition message ...",
    "set": "pattern value",
    "succeed": "",
    "noop": "",
    "fail": "reason",
    "select": "condition [task] condition [task] ...",
    "wait": "condition [task] condition [task] ...",
    "try": "[guard] [task] [guard] [task] ...",
    "tryexcept": "[guard] [task] pattern [task] ...",
    "while": "[$x ...] condition [task]",
    "forall": "[$x ...] condition [task]",
    "forallp": "[$x ...] condition [task]",
    "forin": "pattern list [task] value pattern ...",
}


def read_task(form: Form, package: str, diagnostics: list[Diagnostic]) -> Block:
    """The block of a task expression. Its event types are in `package` until they are linked."""
    return _TaskReader(package, diagnostics).task(form)


@value()
class _TaskReader:
    package: str
    diagnostics: list[Diagnostic]
    depth: int = 0  # of `try:` guards, each of which nests in the handler of the one before

    def task(self, form: Form) -> Block:
        if not is_group(form, "["):
            raise expected("a task such as [do: (action)]", form)
        leading, clauses = split_clauses(form.items)
        if leading:
            raise expected("a tag such as do: or seq:", leading[0])
        blocks = [self.clause(clause) for clause in clauses]
        if len(clauses) != 2:
            return series(blocks)
        labels = [clause for clause in clauses if clause.tag == "label"]
        tasks = [block for block in blocks if isinstance(block, Task)]
        if tasks and labels and (label := _label(labels[0])):
            return replace(tasks[0], label=label)
        if kind := _wait_kind(clauses[0]):
            return _declared(blocks[1], kind) or series(blocks)
        return series(blocks)

    def clause(self, clause: Clause) -> Block:
        for read in (self.step, self.branching, self.enclosing):
            if (block := read(clause)) is not None:
                return block
        tag, terms, position = clause
        if tag in _USAGE:
            usage = f"{tag}: {_USAGE[tag]}".strip()
            raise InputError.at(f"'{tag}:' is written [{usage}]", position)
        message = f"'{tag}:' is not a task tag of SPARK-L; it is kept as an opaque step"
        self.diagnostics.append(warning(message, position))
        return OpaqueStep(kind=tag, text=f"{tag}: {text_of(terms)}".strip(), position=position)

    def step(self, clause: Clause) -> Block | None:
        tag, terms, position = clause
        match tag, terms:
            case "do" | "achieve", [call]:
                action, arguments = read_call(call, _USAGE[tag])
                return Task(
                    label=collapse(action),
                    kind=tag,
                    event_type=Name(action, self.package, action),
                    goal=CueKind(tag),
                    arguments=tuple(map(read_argument, arguments)),
                    position=position,
                )
            case "set", [_, _]:
                return _update(clause, None, terms)
            case ("conclude" | "retract", [condition]) | ("context", [condition, *_]):
                return _update(clause, condition, terms[1:])
            case "retractall", [variables, condition]:
                return replace(
                    _update(clause, condition, []), fresh=_fresh(read_variables(variables))
                )
            case "succeed" | "noop", []:
                return Series()
            case "fail", [] | [_]:
                return replace(constructs.failure(tag, position), arguments=_arguments(terms))
            case "properties" | "label" | "comment", _:
                note = Annotation(tag, text_of(terms))
                return Send(kind=tag, annotations=(note,), position=position)
        return None

    def branching(self, clause: Clause) -> Block | None:
        tag, terms, position = clause
        paired = len(terms) % 2 == 0
        match tag, terms:
            case "seq", _:
                return series([self.task(term) for term in terms])
            case "parallel", _:
                gateway = Gateway(kind=tag, mode=Mode.PARALLEL, position=position)
                return Parallel(gateway, tuple(map(self.task, terms)))
            case "or", _:
                return constructs.any_of([self.task(term) for term in terms], position)
            case "select" | "wait", _ if paired:
                cases = [(read_condition(test), self.task(body)) for test, body in _pairs(terms)]
                return (constructs.select if tag == "select" else constructs.wait)(cases, position)
            case "try", _ if paired:
                inner = replace(self, depth=self.depth + len(terms) // 2)
                if inner.depth > MAX_NESTING:
                    raise InputError.at(
                        f"'try:' guards nest more than {MAX_NESTING} deep", position
                    )
                guarded = [(inner.task(guard), inner.task(body)) for guard, body in _pairs(terms)]
                return constructs.attempt(guarded, position)
            case "tryexcept", [guard, then, *others] if paired:
                blocks = self.task(guard), self.task(then)
                caught = [(read_term(pattern), self.task(body)) for pattern, body in _pairs(others)]
                return constructs.try_except(*blocks, caught, position)
        return None

    def enclosing(self, clause: Clause) -> Block | None:
        tag, terms, position = clause
        scope = Scope(kind=tag, position=position)
        match tag, terms:
            case "contiguous", _:
                return Nested(scope, series([self.task(term) for term in terms]))
            case "while", [*variables, test, body] if len(variables) < 2:
                fresh = _fresh(read_variables(variables[0])) if variables else ()
                gateway = Gateway(kind=tag, fresh=fresh, position=position)
                return Loop(gateway, read_condition(test), self.task(body))
            case "forall" | "forallp", [local, test, body]:
                repetition = Repetition.EACH if tag == "forall" else Repetition.EACH_AT_ONCE
                repeat = Repeat(repetition, solutions := read_condition(test))
                if _has_once(solutions):
                    scope = replace(scope, simplifications=(_ANY_SOLUTIONS,))
                scope = replace(scope, fresh=_fresh(read_variables(local)), repeat=repeat)
                return Nested(scope, self.task(body))
            case "forin", [pattern, items, body, *collected] if len(collected) % 2 == 0:
                member = Atom(MEMBER, (read_term(pattern), read_term(items)))
                scope = replace(
                    scope,
                    fresh=_fresh(term_variables(member.arguments[0])),
                    repeat=Repeat(Repetition.EACH, member),
                    arguments=_arguments(collected),
                )
                return Nested(scope, self.task(body))
        return None


def _has_once(test: Condition) -> bool:
    return is_once(test) or (isinstance(test, And) and any(map(_has_once, operands(test))))


def _pairs(terms: Sequence[Form]) -> Iterator[tuple[Form, Form]]:
    return zip(terms[::2], terms[1::2], strict=True)


def _fresh(names: Iterable[str]) -> tuple[str, ...]:
    """Local variables are a set, so their order in the file makes no difference."""
    return tuple(sorted(set(names)))


def _arguments(terms: Sequence[Form]) -> tuple[Argument, ...]:
    return tuple(Argument(read_term(term)) for term in terms)


def _update(clause: Clause, condition: Form | None, terms: Sequence[Form]) -> Update:
    return Update(
        kind=clause.tag,
        operation=Operation(clause.tag),
        condition=None if condition is None else read_condition(condition),
        arguments=_arguments(terms),
        position=clause.position,
    )


def _label(clause: Clause) -> str:
    match clause.terms:
        case [text] if is_token(text, "string"):
            return collapse(unquote(text))
    return ""


def _wait_kind(clause: Clause) -> WaitKind | None:
    """The kind that `properties: ["ppl:wait-implicit"]` declares."""
    said = "".join(text_of(clause.terms).split()) if clause.tag == "properties" else ""
    return next((kind for kind in WaitKind if said == f'["ppl:{kind}"]'), None)


def _declared(block: Block, kind: WaitKind) -> Block | None:
    """The block with this kind on its first step, if that can wait."""
    match items_of(block):
        case [Task() | Wait() as step, *rest]:
            return series([replace(step, wait_kind=kind), *rest])
        case [Choice(Gateway(mode=Mode.DEFERRED) as gateway) as choice, *rest]:
            return series([replace(choice, gateway=replace(gateway, wait_kind=kind)), *rest])
    return None
