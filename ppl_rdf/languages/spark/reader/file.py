"""Reading one SPARK-L file: its imports, declarations, facts and procedures."""

from collections.abc import Iterator, Mapping, Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf.flow.from_blocks import build_chart
from ppl_rdf.languages.registry import SPARK
from ppl_rdf.languages.sexpr import Form, Group, expected, form_text
from ppl_rdf.languages.spark.packages import FILE_TAGS, PACKAGE_TAGS, default_package, own_name
from ppl_rdf.languages.spark.reader.expressions import (
    read_argument,
    read_call,
    read_condition,
    read_parameters,
    read_term,
    split_rest,
)
from ppl_rdf.languages.spark.reader.tasks import read_task
from ppl_rdf.languages.spark.syntax import (
    Clause,
    is_group,
    is_token,
    name_of,
    parse,
    split_clauses,
    text_of,
    unquote,
)
from ppl_rdf.model.conditions import Atom
from ppl_rdf.model.diagnostics import Diagnostic, InputError, Position, warning
from ppl_rdf.model.io import Input
from ppl_rdf.model.names import Name, unused
from ppl_rdf.model.sources import Cue, Declaration, DeclarationKind, Procedure, Source
from ppl_rdf.model.steps import Annotation, CueKind
from ppl_rdf.model.terms import Compound, Parameter, Variable, term_variables

DECLARES = {
    "defaction": DeclarationKind.ACTION,
    "defpredicate": DeclarationKind.PREDICATE,
    "deffunction": DeclarationKind.FUNCTION,
    "defconstant": DeclarationKind.CONSTANT,
}
IMPLEMENTATION = "imp"  # the kind of a procedure that is an action's `imp: {task ...}`
UNTYPED = "_"  # in `argtypes:`, the place of a parameter whose type is not known
DEFINITION = "definition"  # the annotation with all that follows the name, as in `defadvice`

_KEPT_AS_TEXT = {"declare", "defadvice", "defconsult"}
_KEYS = {"doc", "imp", "properties", "features", "roles", "argtypes", "static"}


def read(file: Input) -> list[Source]:
    """One file, with its names in its own package. Raises one error for each bad statement."""
    statements = list(_statements(parse(file.text())))
    reader = _SparkFileReader(file.path, _package(statements) or default_package(file.path))
    errors: list[Diagnostic] = []
    for statement in statements:
        try:
            reader.statement(statement)
        except InputError as fault:
            errors += fault.diagnostics
    if errors:
        raise InputError(*errors)
    return [reader.source()]


def _statements(forms: Sequence[Form]) -> Iterator[Clause | Form]:
    """At the top of a file a tag takes only the atoms and lists that follow it."""
    clause = None
    for form in forms:
        if is_token(form, "tag"):
            clause = Clause(form.text[:-1], [], form.position)
            yield clause
        elif clause and (is_group(form, "[") or not isinstance(form, Group)):
            clause.terms.append(form)
        else:
            clause = None
            yield form


def _package(statements: Sequence[Clause | Form]) -> str:
    package = ""
    for clause in statements:
        if isinstance(clause, Clause) and clause.tag in PACKAGE_TAGS:
            named = name_of(_only_term(clause), "the name of a package")
            if package not in ("", named):
                raise InputError.at(f"this file is already in package {package}", clause.position)
            package = named
    return package


class _SparkFileReader:
    def __init__(self, path: str, package: str) -> None:
        self.path, self.package = path, package
        self.procedures: list[Procedure] = []
        self.implementations: list[Procedure] = []
        self.declarations: list[Declaration] = []
        self.facts: list[Atom] = []
        self.annotations: list[Annotation] = []
        self.diagnostics: list[Diagnostic] = []

    def source(self) -> Source:
        procedures: dict[str, Procedure] = {}
        for procedure in self.procedures + self.implementations:
            key = unused(procedure.name, procedures)
            if key != procedure.name and procedure.kind != IMPLEMENTATION:
                message = f"another procedure is named {procedure.name}; this one's id is {key}"
                self.warn(message, procedure.position)
            procedures[key] = replace(procedure, id=key)
        return Source(
            path=self.path,
            language=SPARK.name,
            package=self.package,
            procedures=tuple(procedures.values()),
            declarations=tuple(self.declarations),
            facts=tuple(self.facts),
            annotations=tuple(self.annotations),
            diagnostics=tuple(self.diagnostics),
        )

    def warn(self, message: str, position: Position) -> None:
        self.diagnostics.append(warning(message, position))

    def statement(self, statement: Clause | Form) -> None:
        if isinstance(statement, Clause):
            tag, terms, position = statement
            if tag in FILE_TAGS:
                for term in terms:
                    name_of(term, f"names after '{tag}:'")
            else:
                self.warn(f"'{tag}:' is not a statement of SPARK-L; it is kept as text", position)
            self.annotations.append(Annotation(tag, text_of(terms)))
        elif is_group(statement, "{"):
            self.definition(statement)
        else:
            what = "a fact, a definition such as {defprocedure ...}, or a tag such as importall:"
            predicate, terms = read_call(statement, what)
            self.facts.append(
                Atom(predicate, tuple(map(read_term, terms)), text=form_text(statement))
            )

    def definition(self, group: Group) -> None:
        leading, clauses = split_clauses(group.items)
        if not leading:
            raise expected("a definition such as {defprocedure ...}", group)
        kind = name_of(leading[0], "a word such as defprocedure")
        if kind != "defprocedure" and kind not in DECLARES:
            self.declarations.append(self.other(kind, group))
        elif len(leading) != 2:
            raise InputError.at(
                f"{kind} takes one name, and then keys such as doc:", group.position
            )
        elif kind == "defprocedure":
            self.procedures.append(self.procedure(leading[1], _keys(clauses), group.position))
        else:
            self.declarations.append(
                self.declaration(kind, leading[1], _keys(clauses), group.position)
            )

    def other(self, kind: str, group: Group) -> Declaration:
        if kind not in _KEPT_AS_TEXT:
            self.warn(f"{kind} is not a definition of SPARK-L; it is kept as text", group.position)
        forms = group.items[1:]
        named = forms and is_token(forms[0], "name", "barred")
        return Declaration(
            declares=DeclarationKind.OTHER,
            name=self.name(name_of(forms[0]) if named else kind),
            kind=kind,
            annotations=(Annotation(DEFINITION, text_of(forms)),),
            position=group.position,
        )

    def name(self, text: str) -> Name:
        return own_name(text, self.package, self.path)

    def procedure(self, title: Form, keys: dict[str, Form], position: Position) -> Procedure:
        if is_token(title, "string", "barred"):
            name = unquote(title) or title.text  # `||` is how a file leaves a procedure nameless
        else:
            name = name_of(title, "the procedure's name")
        for key in ("cue", "body"):
            if key not in keys:
                raise InputError.at(f"procedure {name} has no '{key}:'", position)
        procedure = self.respond(*_cue(keys.pop("cue")), keys.pop("body"), position)
        precondition = keys.pop("precondition", None)
        return replace(
            procedure,
            name=name,
            kind="defprocedure",
            precondition=None if precondition is None else read_condition(precondition),
            comment=_take_documentation(keys),
            annotations=self.keep(keys),
        )

    def respond(
        self, kind: CueKind, action: str, formals: list[Form], body: Form, position: Position
    ) -> Procedure:
        """A procedure, named after its cue. Its parameters keep the modes that the cue gives."""
        formals, rest = split_rest(formals)
        arguments = tuple(map(read_argument, formals))
        parameters: dict[str, Parameter] = {}
        for argument in arguments:
            takes_rest = rest and argument is arguments[-1]
            for name in term_variables(argument.value):
                parameter = Parameter(name, direction=argument.direction, rest=takes_rest)
                parameters.setdefault(name, parameter)
        return Procedure(
            source=self.path,
            id=action,
            name=action,
            cue=Cue(kind, self.name(action), arguments),
            parameters=tuple(parameters.values()),
            chart=build_chart(read_task(body, self.package, self.diagnostics), position),
            position=position,
        )

    def declaration(
        self, kind: str, head: Form, keys: dict[str, Form], position: Position
    ) -> Declaration:
        if kind == "defconstant":
            name, parameters = name_of(head), []
        else:
            name, formals = read_call(head, f"(name $parameter ...) after {kind}")
            parameters = self.with_roles(self.with_types(read_parameters(formals), keys), keys)
        match keys.get("imp"):
            case Group("{", [word, Group("[", formals), body]) as closure if (
                kind == "defaction" and form_text(word) == "task"
            ):
                procedure = self.respond(CueKind.DO, name, formals, body, closure.position)
                self.implementations.append(replace(procedure, kind=IMPLEMENTATION))
                del keys["imp"]
        return Declaration(
            declares=DECLARES[kind],
            name=self.name(name),
            kind=kind,
            parameters=tuple(parameters),
            comment=_take_documentation(keys),
            annotations=self.keep(keys),
            position=position,
        )

    def with_types(self, parameters: list[Parameter], keys: dict[str, Form]) -> list[Parameter]:
        """Takes `argtypes:` from the keys, unless it does not fit the parameters."""
        if (listing := keys.get("argtypes")) is None:
            return parameters
        forms = listing.items if is_group(listing, "[") else []
        types = [name_of(form) for form in forms if is_token(form, "name", "barred")]
        if not len(types) == len(forms) == len(parameters):
            self.warn(
                "'argtypes:' needs one name for each parameter; it is not used", listing.position
            )
            return parameters
        del keys["argtypes"]
        return [
            replace(parameter, object_type=None if name == UNTYPED else Name(name, label=name))
            for parameter, name in zip(parameters, types, strict=True)
        ]

    def with_roles(self, parameters: list[Parameter], keys: dict[str, Form]) -> list[Parameter]:
        """Takes `roles:` from the keys, unless some of it has no place on a parameter."""
        if (listing := keys.get("roles")) is None:
            return parameters
        entries = listing.items if is_group(listing, "[") else [listing]
        names = {parameter.name for parameter in parameters}
        roles: dict[str, str] = {}
        for entry in entries:
            match read_term(entry):
                case Compound(role, (Variable(name),)) if (
                    is_group(entry, "(") and name in names and name not in roles
                ):
                    roles[name] = role
                case _:
                    message = f"{form_text(entry)} does not give a parameter its one role"
                    self.warn(f"{message}; it is not used", entry.position)
        if len(roles) == len(entries):
            del keys["roles"]
        return [replace(parameter, role=roles.get(parameter.name, "")) for parameter in parameters]

    def keep(self, keys: Mapping[str, Form]) -> tuple[Annotation, ...]:
        for key, value in keys.items():
            if key not in _KEYS:
                self.warn(f"'{key}:' is not a key here; it is kept as text", value.position)
        return tuple(Annotation(key, form_text(value)) for key, value in keys.items())


def _only_term(clause: Clause) -> Form:
    if len(clause.terms) != 1:
        message = f"'{clause.tag}:' takes one term, not {len(clause.terms)}"
        raise InputError.at(message, clause.position)
    return clause.terms[0]


def _keys(clauses: Sequence[Clause]) -> dict[str, Form]:
    keys: dict[str, Form] = {}
    for clause in clauses:
        if clause.tag in keys:
            raise InputError.at(f"'{clause.tag}:' is given twice", clause.position)
        keys[clause.tag] = _only_term(clause)
    return keys


def _take_documentation(keys: dict[str, Form]) -> str:
    text = keys.get("doc")
    if text is None or not is_token(text, "string"):
        return ""
    del keys["doc"]
    return unquote(text)


def _cue(form: Form) -> tuple[CueKind, str, list[Form]]:
    match form:
        case Group("[", [tag, call]) if is_token(tag, "tag") and tag.text[:-1] in list(CueKind):
            return CueKind(tag.text[:-1]), *read_call(call, "(name $parameter ...) in a cue")
    raise expected("a cue such as [do: (action $x)], or achieve:, newfact: or synchronous:", form)
