"""What a step's mappings, scripts and listeners make of variables, without their values."""

from collections.abc import Container, Iterable, Iterator, Sequence

from lxml import etree

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.bpmn.reader.collector import whole_text
from ppl_rdf.languages.bpmn.reader.formulas import (
    MAX_STATEMENTS,
    UNREAD,
    Formula,
    Script,
    Statement,
    formula,
    java_script,
    without_comments,
)
from ppl_rdf.languages.bpmn.reader.privacy import embedded_expressions, public_name
from ppl_rdf.languages.bpmn.reader.variables import root_of
from ppl_rdf.languages.xml import Element, local_name
from ppl_rdf.model.bindings import COPY, FORMULA, Assignment, Binding, BindingKind, Usage
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.conditions import condition_variables
from ppl_rdf.model.mentions import step_conditions
from ppl_rdf.model.sources import ProcessEngine
from ppl_rdf.model.steps import Scope, Step, Task, TaskType

_RETURNED = "?"  # before the name of what a worker, a person or a message may have brought
_EARLY = ("start", "create", "assignment")  # the events of listeners that run before the work
_PYTHON_ENGINES = (ProcessEngine.SPIFF, ProcessEngine.NONE)


def public_variables(
    steps: Iterable[Step], arcs: Iterable[Arc], own: Iterable[Binding] = ()
) -> set[str]:
    """The variables that a model names anyway. Another word in a script may be a credential."""
    found = {each.name for each in own if each.kind is BindingKind.VARIABLE}
    tests = [arc.condition for arc in arcs if arc.condition]
    for step in steps:
        found.update(each.name for each in step.bindings if each.kind is BindingKind.VARIABLE)
        tests += step_conditions(step)
    return found.union(root_of(name) for test in tests for name in condition_variables(test))


def with_assignments(
    step: Step, element: Element, flows: Iterable[Element], engine: ProcessEngine, public: set[str]
) -> Step:
    """A step with what it presets and what it makes from other variables."""
    code = _Code(engine)
    code.read(element, flows)
    if not (code.before or code.own or code.after or code.outputs):
        return step
    values = _Values()
    values.run(code.before if isinstance(step, Scope) else _hiding(code.before, code.inputs))
    is_call = isinstance(step, Task) and step.is_call
    if _works(step) and not (code.own or is_call):
        values = _Values(_RETURNED)
    values.run(code.own)
    values.run(code.after)
    values.at_once(code.outputs)
    is_exact = code.is_exact and not (
        is_call or isinstance(step, Scope) or step.has_listener or getattr(step, "repeat", None)
    )
    preset, made, is_told = set[str](), list[Assignment](), True
    roots = values.roots
    nameable = public | code.mapped if is_call else public  # a mapping names a callee's variables
    for target, (kind, sources, is_constant) in values.results(public):
        if root_of(target) not in public or "{" in target:
            continue
        named = [each for each in sources if root_of(each) in nameable]
        is_told &= len(named) == len(sources)
        if kind == COPY and (not is_exact or root_of(sources[0]) in roots):
            kind = FORMULA
        if is_constant:
            preset.add(root_of(target))
        elif not kind or (is_call and len(named) < len(sources)):
            made.append(Assignment(target, "", FORMULA))
        elif named or kind not in (COPY, FORMULA):
            made += (Assignment(target, source, kind) for source in named or [""])
    return replace(
        step,
        bindings=tuple(sorted({*step.bindings, *map(_preset, preset)})),
        assignments=tuple(sorted({*step.assignments, *made})),
        writes_listed=step.writes_listed or (code.is_whole and is_told and not step.has_listener),
    )


def first_presets(
    extensions: Iterable[Element], engine: ProcessEngine, public: Container[str]
) -> Iterator[Binding]:
    """The variables that a process's own listeners set as it begins, other than to any value."""
    code, values = _Code(engine), _Values()
    for each in extensions:
        code.extension(each, is_flow=False)
    values.run(code.before)
    made = (target for target, (kind, *_) in values.results(()) if kind != FORMULA)
    return map(_preset, filter(public.__contains__, made))


def _preset(name: str) -> Binding:
    return Binding(BindingKind.VARIABLE, name, Usage.PRESETS)


def _works(step: Step) -> bool:
    """Whether something outside the model can bring variables to a step's output mappings."""
    if isinstance(step, Task):
        return step.task_type not in (None, TaskType.MANUAL, TaskType.SCRIPT)
    return bool(getattr(step, "triggers", ()))


def _hiding(statements: Sequence[Statement], inputs: Sequence[Statement]) -> list[Statement]:
    return [each._replace(local=True) if each in inputs else each for each in statements]


class _Code:
    """The assignments of an element: `before` its work, its `own`, `after`, and its `outputs`."""

    def __init__(self, engine: ProcessEngine) -> None:
        self._engine = engine
        self.before: list[Statement] = []
        self.inputs: list[Statement] = []  # those of `before` that are mappings
        self.own: list[Statement] = []
        self.after: list[Statement] = []
        self.outputs: list[Statement] = []
        self.mapped: set[str] = set()  # the variables in mappings that are no scripts
        self.is_exact = True  # whether each of them is sure to set a variable of the process
        self.is_whole = False  # and whether the step can set no other

    def read(self, element: Element, flows: Iterable[Element]) -> None:
        self._work(element)
        for holder in (element, *flows):
            for extensions in holder.iterchildren("{*}extensionElements"):
                for each in extensions.iterdescendants(etree.Element):
                    self.extension(each, is_flow=holder is not element)
        if self.outputs and self._engine is ProcessEngine.CAMUNDA_8:  # only they leave the step
            self.own = [each._replace(local=True) for each in self.own]

    def _work(self, element: Element) -> None:
        said = {str(key).rpartition("}")[2]: str(text) for key, text in element.items()}
        result = said.get("resultVariable") or said.get("resultVariableName")
        if expression := said.get("expression"):
            self.own += java_script(expression).statements
            self.own += [Statement(result, _expression(expression))] if result else []
            self.is_exact = "(" not in expression
        for script in element.iterchildren("{*}script"):
            text, language = whole_text(script), said.get("scriptFormat", "").lower()
            found = self._script(text, language)
            self.own += found.statements
            if result:
                last = text.rstrip("; \n").rpartition("\n")[2].rpartition(";")[2].strip()
                last = _expression(last) if last[1:2] == "{" else last.removeprefix("return ")
                self.own.append(Statement(result, last))
            self.is_exact = self.is_whole = found.is_whole and self._engine in _PYTHON_ENGINES
            self.is_whole &= bool(found.statements)

    def _script(self, text: str, language: str) -> Script:
        is_python = "python" in language or not (language or self._engine is ProcessEngine.JBPM)
        if not is_python:
            return java_script(text)
        from ppl_rdf.languages.bpmn.reader.python_scripts import python_script

        return python_script(text) or java_script(text)

    def extension(self, element: Element, *, is_flow: bool) -> None:
        get = element.get
        match name := local_name(element):
            case "input" | "output" if get("target"):
                self._mapping(name, get("target", ""), _expression(get("source", "")))
            case "inputParameter" | "outputParameter" if get("name"):
                script = element.find("{*}script")
                text = _expression(element.text or "") if script is None else whole_text(script)
                is_listed = script is None and len(element)  # as a list or a map
                self._mapping(
                    name,
                    get("name", ""),
                    UNREAD if is_listed else text,
                    is_script=script is not None,
                )
            case "out" if get("target") and get("sourceExpression") and not get("source"):
                self._mapping(name, get("target", ""), _expression(get("sourceExpression", "")))
            case "script" if get("resultVariable"):
                text = _expression(get("expression", ""))
                self.own.append(Statement(public_name(get("resultVariable", "")), text))
            case "executionListener" | "taskListener":
                texts = [get("expression", ""), *map(whole_text, element.iterchildren("{*}script"))]
                found = [each for text in texts for each in java_script(text).statements]
                is_early = get("event") in _EARLY and not is_flow
                (self.before if is_early else self.after).extend(found)
            case "preScript" | "postScript" | "onEntry-script" | "onExit-script":
                code = self._script(whole_text(element), "java" * name.endswith("-script"))
                is_early = name in ("preScript", "onEntry-script")
                (self.before if is_early else self.after).extend(code.statements)

    def _mapping(self, tag: str, target: str, text: str, *, is_script: bool = False) -> None:
        statement = Statement(public_name(target), text)
        self.mapped.update(() if is_script else map(root_of, formula(text).sources))
        if tag.startswith("input"):
            self.before.append(statement)
            self.inputs.append(statement)
        else:
            self.outputs.append(statement)


def _expression(text: str) -> str:
    """The code in a mapping's text, which is FEEL after `=`, JUEL in `${}`, and else a constant."""
    text = text.strip()
    if text.startswith("="):
        return without_comments(text[1:])
    parts = embedded_expressions(text)
    is_whole = len(parts) == 1 and len(parts[0]) + 3 == len(text)
    return parts[0] if is_whole else UNREAD if parts else "0"


class _Values:
    """How each variable is made, as statements run. A `prefix` marks the sources as unknown."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._made: dict[str, Formula] = {}
        self._local: set[str] = set()

    @property
    def roots(self) -> set[str]:
        return set(map(root_of, self._made))

    def run(self, statements: Sequence[Statement]) -> None:
        latest: dict[str, Statement] = {}
        for count, each in enumerate(statements):
            made = self._resolved(
                formula(each.text if count < MAX_STATEMENTS else UNREAD), each.target
            )
            last, latest[each.target] = latest.get(each.target), each
            if last and _is_flag(last, each):
                made = self._resolved(formula(f"not ({each.guard})"), each.target)
            elif not (made.kind or each.certain):
                made = Formula()
            elif not each.certain:
                old = self._made.get(each.target, Formula(FORMULA, (self._prefix + each.target,)))
                is_open = {made.kind, old.kind} <= {COPY, FORMULA}
                made = Formula(FORMULA * is_open, (*dict.fromkeys(old.sources + made.sources),))
            self._made[each.target] = made
            self._local.update([each.target] if each.local else [])

    def at_once(self, mappings: Sequence[Statement]) -> None:
        made = {each.target: self._resolved(formula(each.text), each.target) for each in mappings}
        self._made.update(made)
        self._local.difference_update(made)

    def results(self, public: Container[str]) -> Iterator[tuple[str, Formula]]:
        """Each variable that is set. Of two with one unnamed source, the first stands for that."""
        users: dict[str, str] = {}
        for target, made in self._made.items():
            if target not in self._local:
                shared = [users[s] for source in made.sources for s in _overlapping(source, users)]
                unnamed = (s for s in made.sources if root_of(s) not in public)
                users.update({s: target for s in unnamed if s not in users})
                own = [each for each in made.sources if not each.startswith(_RETURNED)]
                is_exact = made.kind != COPY or (own and not shared)
                kind = made.kind if is_exact else FORMULA
                yield target, made._replace(kind=kind, sources=(*dict.fromkeys(own + shared),))

    def _resolved(self, made: Formula, target: str) -> Formula:
        """A formula in terms of the values that the variables had before any statement."""
        if not made.kind:
            return made
        kind, sources = made.kind, list[str]()
        for source in made.sources:
            earlier = self._made.get(source) or self._made.get(root_of(source))
            if earlier is None:
                sources.append(self._prefix + source)
            elif kind == COPY and source in self._made:
                return earlier
            elif earlier.kind in (COPY, FORMULA):
                kind = FORMULA if kind == COPY else kind
                sources += earlier.sources
            else:
                return Formula()
        if len(set(sources)) < len(sources):
            return Formula()
        return Formula(kind, (*sources,) or (_RETURNED + target,))


def _is_flag(first: Statement, second: Statement) -> bool:
    """Whether two statements make a variable true or false by one test."""
    is_either = first.certain or first.guard == second.guard
    return bool(second.guard) and is_either and {first.text, second.text} == {"True", "False"}


def _overlapping(path: str, others: Iterable[str]) -> Iterator[str]:
    whole = f"{path}."
    return (each for each in others if whole.startswith(f"{each}.") or each.startswith(whole))
