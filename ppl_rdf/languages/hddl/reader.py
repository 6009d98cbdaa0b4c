"""Reading one file of HDDL or PDDL: a domain, a problem, or one of each."""

from collections.abc import Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.hddl.formulas import HddlFormulaReader, term
from ppl_rdf.languages.hddl.syntax import (
    conjuncts,
    head,
    items,
    keyword_pairs,
    parse,
    typed_list,
    word,
)
from ppl_rdf.languages.registry import HDDL, PDDL
from ppl_rdf.languages.sexpr import Form, Group, Lexeme, expected, form_text
from ppl_rdf.model.conditions import TRUE, And, Atom, Condition, Not
from ppl_rdf.model.diagnostics import Diagnostic, InputError, Position, Severity, warning
from ppl_rdf.model.io import Input
from ppl_rdf.model.names import unused
from ppl_rdf.model.sources import (
    Cue,
    Declaration,
    DeclarationKind,
    PlanningProblem,
    Procedure,
    Source,
)
from ppl_rdf.model.steps import Annotation, CueKind
from ppl_rdf.model.terms import Compound, Direction, Parameter

_DEFINITION = "(define (domain NAME) ...) or (define (problem NAME) ...)"
_NAMED_SECTIONS = (":durative-action", ":process", ":event")


def read(file: Input) -> Sequence[Source]:
    """The file's source. A problem's names stay in its own space until it is linked."""
    reader = _HddlFileReader(file.path)
    for form in parse(file.text()):
        if head(form) != "in-package":  # what Lisp planners needed before a definition
            reader.definition(form)
    if not reader.defined:
        raise InputError.at(f"expected {_DEFINITION}, found nothing", Position(1, 1))
    return (reader.source(),)


def domain_name(source: Source) -> str:
    """The name of the domain that a source defines, or "" if it is only a problem."""
    return next((text for key, text in source.annotations if key == "domain"), "")


def other_domain(source: Source, domain: Source) -> list[Diagnostic]:
    """A warning if a problem asks for a domain of another name than the one that it is given."""
    if not source.problem or source.problem.domain.lower() == domain_name(domain).lower():
        return []
    message = f"this problem is for {source.problem.domain}, but is taken with {domain.path}"
    return [warning(f"{message}, which defines {domain_name(domain)}")]


def _definition(form: Form) -> tuple[str, str, list[Form]]:
    """Whether this defines a "domain" or a "problem", its name, and its sections."""
    match head(form), form:
        case "define", Group(items=[_, Group(items=[_, name]) as title, *sections]):
            if head(title) in ("domain", "problem"):
                return head(title), word(name).text, sections
    raise expected(_DEFINITION, form)


class _HddlFileReader:
    def __init__(self, path: str) -> None:
        self.path = path
        self.vocabulary = HddlFormulaReader(path)
        self.defined: set[str] = set()
        self.declarations: list[Declaration] = []
        self.procedures: dict[str, Procedure] = {}
        self.facts: list[Atom] = []
        self.annotations: list[Annotation] = []
        self.problem: PlanningProblem | None = None

    def source(self) -> Source:
        vocabulary = self.vocabulary
        types = [
            Declaration(
                declares=DeclarationKind.OBJECT_TYPE,
                name=name,
                kind="type",
                parents=tuple(parents),
                position=vocabulary.type_positions[name],
            )
            for name, parents in vocabulary.supertypes.items()
        ]
        if "domain" in self.defined:
            vocabulary.diagnostics += [
                warning(f"the type {name} is not declared", position)
                for name, position in vocabulary.type_positions.items()
                if name not in vocabulary.supertypes
            ]
        hierarchical = self.procedures or self.path.lower().endswith(".hddl")
        return Source(
            path=self.path,
            language=(HDDL if hierarchical else PDDL).name,
            package=self.path,
            procedures=tuple(self.procedures.values()),
            declarations=(*types, *self.declarations),
            facts=tuple(self.facts),
            problem=self.problem,
            annotations=tuple(self.annotations),
            diagnostics=tuple(vocabulary.diagnostics),
        )

    def definition(self, form: Form) -> None:
        kind, name, sections = _definition(form)
        if kind in self.defined:
            raise InputError.at(f"a second {kind} needs a file of its own", form.position)
        self.defined.add(kind)
        if kind == "domain":
            self.annotations.append(Annotation("domain", name))
        else:
            self.problem = PlanningProblem(name=name, domain="")
        # Methods come last, so that a task is spelled as where it is declared.
        for section in sorted(sections, key=lambda section: head(section) == ":method"):
            if not head(section).startswith(":"):
                raise expected("a section such as (:action ...)", section)
            if kind == "problem" and self.problem:
                positions = (*self.problem.positions, (head(section), section.position))
                self.problem = self.problem_section(
                    section, replace(self.problem, positions=positions)
                )
            else:
                self.section(section)

    def section(self, section: Form) -> None:
        body = items(section, "a section")[1:]
        match head(section):
            case ":requirements":
                self.annotations.append(Annotation("requirements", " ".join(map(form_text, body))))
            case ":types":
                self.types(body)
            case ":constants" | ":objects" as keyword:
                self.objects(keyword[1:-1], body)
            case ":predicates":
                self.declarations += [
                    self.signature(DeclarationKind.PREDICATE, form) for form in body
                ]
            case ":functions":
                self.functions(body)
            case ":task" | ":action" as keyword if body:
                self.action(keyword[1:], body, section.position)
            case ":method" if body:
                self.procedure("method", word(body[0]).text, body[1:], section.position)
            case keyword:
                name = form_text(body[0]) if keyword in _NAMED_SECTIONS and body else keyword
                self.vocabulary.keep_as_text(keyword, section)
                self.declare_text(keyword[1:], name, section)

    def problem_section(self, section: Form, problem: PlanningProblem) -> PlanningProblem:
        match head(section), items(section, "a section")[1:]:
            case ":domain", [name]:
                return replace(problem, domain=word(name).text)
            case ":goal", [goal] if problem.goal is None:
                return replace(problem, goal=self.vocabulary.condition(goal))
            case ":metric", [Lexeme(text=aim), value] if problem.metric is None and (
                aim.lower() in ("minimize", "maximize")
            ):
                return replace(problem, metric=Compound(aim.lower(), (term(value),)))
            case ":domain", _:
                raise expected("(:domain NAME)", section)
            case ":goal", _:
                raise expected("one goal, of one condition, such as (:goal (and ...))", section)
            case ":metric", _:
                raise expected("one metric, such as (:metric minimize (total-cost))", section)
            case ":htn", body:
                self.procedure("htn", problem.name, body, section.position)
            case ":init", body:
                for form in body:
                    for fact in conjuncts(form, "a fact in brackets"):
                        self.fact(fact)
            case _:
                self.section(section)
        return problem

    def types(self, body: Sequence[Form]) -> None:
        supertypes = self.vocabulary.supertypes
        for members, declared in typed_list(body):
            for member in members:
                name = self.vocabulary.object_type(word(member, "a type"))
                parent = self.vocabulary.object_type(declared)
                for each in filter(None, (name, parent)):
                    supertypes.setdefault(each, {})
                if name and parent and name != parent:
                    supertypes[name][parent] = None

    def objects(self, kind: str, body: Sequence[Form]) -> None:
        for members, declared in typed_list(body):
            object_type = self.vocabulary.object_type(declared)
            self.declarations += [
                Declaration(
                    declares=DeclarationKind.CONSTANT,
                    name=self.vocabulary.name("object", word(member, "an object").text),
                    kind=kind,
                    parents=(object_type,) if object_type else (),
                    position=member.position,
                )
                for member in members
            ]

    def signature(self, declares: DeclarationKind, form: Form) -> Declaration:
        if not isinstance(form, Group) or not form.items:
            raise expected(f"a {declares} with its parameters, in brackets", form)
        return Declaration(
            declares=declares,
            name=self.vocabulary.name(declares, word(form.items[0]).text),
            kind=declares.value,
            parameters=self.vocabulary.parameters(form.items[1:]),
            position=form.position,
        )

    def functions(self, body: Sequence[Form]) -> None:
        """A function whose value is an object, and not a number, says so in an annotation."""
        for forms, declared in typed_list(body):
            value = form_text(declared) if declared else "number"
            notes = () if value.lower() == "number" else (Annotation("value", value),)
            functions = (self.signature(DeclarationKind.FUNCTION, form) for form in forms)
            self.declarations += [replace(each, annotations=notes) for each in functions]

    def action(self, kind: str, body: Sequence[Form], position: Position) -> None:
        fields = keyword_pairs(body[1:])
        declaration = Declaration(
            declares=DeclarationKind.ACTION,
            name=self.vocabulary.name("task", word(body[0]).text),
            kind=kind,
            parameters=self.take_parameters(fields),
            precondition=self.take_condition(fields, ":precondition"),
            effect=self.take_condition(fields, ":effect"),
            annotations=self.leftovers(fields),
            position=position,
        )
        self.declarations.append(declaration)

    def procedure(self, kind: str, name: str, body: Sequence[Form], position: Position) -> None:
        from ppl_rdf.languages.hddl import networks  # plain PDDL starts faster without

        fields = keyword_pairs(body)
        cue = None
        if kind == "method":
            if ":task" not in fields:
                raise InputError.at(f"the method {name} has no :task", position)
            task, arguments = networks.call(fields.pop(":task"))
            cue = Cue(CueKind.DO, self.vocabulary.name("task", task), arguments)
        # A planner binds them all before any subtask starts.
        parameters = self.take_parameters(fields, Direction.IN)
        precondition = self.take_condition(fields, ":precondition")
        if constraints := self.take_condition(fields, ":constraints"):
            precondition = And((precondition, constraints)) if precondition else constraints
        procedure = Procedure(
            source=self.path,
            id=unused(name, self.procedures),
            name=name,
            kind=kind,
            cue=cue,
            parameters=parameters,
            precondition=precondition,
            chart=networks.take_network(fields, self.vocabulary, position),
            annotations=self.leftovers(fields),
            position=position,
        )
        self.procedures[procedure.id] = procedure

    def fact(self, form: Form) -> None:
        match self.vocabulary.condition(form):
            case Atom() as atom:
                self.facts.append(atom)
            case Not(Atom()):
                message = "this fact is left out: whatever :init does not state is false"
                self.vocabulary.diagnostics.append(
                    Diagnostic(Severity.NOTE, message, form.position)
                )
            case _:
                timed = head(form) == "at"
                kind = "timed-initial-literal" if timed else "initial-formula"
                self.declare_text(kind, head(form), form)

    def declare_text(self, kind: str, name: str, form: Form) -> None:
        declaration = Declaration(
            declares=DeclarationKind.OTHER,
            name=self.vocabulary.name(kind, name.lstrip(":")),
            kind=kind,
            annotations=(Annotation("text", form_text(form)),),
            position=form.position,
        )
        self.declarations.append(declaration)

    def take_parameters(
        self, fields: dict[str, Form], direction: Direction | None = None
    ) -> tuple[Parameter, ...]:
        if (form := fields.pop(":parameters", None)) is None:
            return ()
        parameters = self.vocabulary.parameters(items(form, "a list of parameters"), direction)
        if len({parameter.name for parameter in parameters}) < len(parameters):
            raise expected("parameters with different names", form)
        return parameters

    def take_condition(self, fields: dict[str, Form], keyword: str) -> Condition | None:
        """The condition under a keyword. An empty one says nothing."""
        if (form := fields.pop(keyword, None)) is None:
            return None
        condition = self.vocabulary.condition(form)
        return None if condition == TRUE else condition

    def leftovers(self, fields: dict[str, Form]) -> tuple[Annotation, ...]:
        for keyword, form in fields.items():
            self.vocabulary.keep_as_text(f"{keyword} here", form)
        return tuple(Annotation(keyword[1:], form_text(form)) for keyword, form in fields.items())
