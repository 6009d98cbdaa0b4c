"""Writing a catalog as SPARK-L, one file for each source."""

from collections.abc import Iterator, Sequence

from ppl_rdf.languages.spark.packages import PACKAGE_TAGS, default_package
from ppl_rdf.languages.spark.reader.file import DECLARES, DEFINITION, IMPLEMENTATION, UNTYPED
from ppl_rdf.languages.spark.syntax import parse, symbol
from ppl_rdf.languages.spark.writer.bodies import write_body
from ppl_rdf.languages.spark.writer.expressions import SparkFormulaWriter, StandIn, string
from ppl_rdf.languages.spark.writer.names import Actions, CatalogNames
from ppl_rdf.languages.spark.writer.pretty_printer import (
    Layout,
    box,
    hanging,
    render,
    text_layout,
    with_comments,
)
from ppl_rdf.languages.spark.writer.statements import StepWriter, task_expression
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import condition_text
from ppl_rdf.model.diagnostics import Diagnostic, InputError, error, in_file, warning
from ppl_rdf.model.io import Output
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Declaration, DeclarationKind, Procedure, Source
from ppl_rdf.model.steps import Annotation, CueKind
from ppl_rdf.model.terms import Variable

_WORDS = {declares: word for word, declares in DECLARES.items()}


def write(catalog: Catalog) -> Output:
    """A SPARK-L file for each source.

    Raises one error for each procedure that SPARK-L cannot say, naming the steps.
    """
    naming = CatalogNames(catalog)
    files: dict[str, str] = {}
    warnings: list[Diagnostic] = []
    errors: list[Diagnostic] = []
    for path, written in naming.paths.items():
        source = catalog.by_path[path]
        writer = _FileWriter(naming, source)
        files[written] = writer.text()
        if lost := _left_out(source, writer.actions.native):
            writer.warnings.append(warning(f"SPARK-L has no place for {', '.join(lost)}"))
        warnings += in_file(dict.fromkeys(writer.warnings), source.place)
        errors += in_file(writer.errors, source.place)
    if errors:
        raise InputError(*errors)
    return Output(files, tuple(warnings))


def _left_out(source: Source, native: bool) -> list[str]:
    steps = [step for procedure in source.procedures for step in procedure.chart.steps]
    annotated = (source, *source.procedures, *source.declarations, *steps)
    present = {
        "who does each step": any(p.pool for p in source.procedures)
        or any(step.lane or step.performers for step in steps),
        "the types of procedures' variables": not native
        and any(parameter.object_type for p in source.procedures for parameter in p.parameters),
        "message flows": source.messages,
        "actions' preconditions and effects, but as comments": any(
            declaration.precondition or declaration.effect for declaration in source.declarations
        ),
        "the goal of a problem": source.problem and (source.problem.goal or source.problem.metric),
        f"what only {source.language} understands": not native
        and any(thing.annotations for thing in annotated),
        "triples in other vocabularies": source.triples,
    }
    return [what for what, found in present.items() if found]


class _FileWriter:
    def __init__(self, naming: CatalogNames, source: Source) -> None:
        self.naming, self.source = naming, source
        self.actions = Actions(naming, source)
        self.stand_ins: set[StandIn] = set()
        self.warnings: list[Diagnostic] = []
        self.errors: list[Diagnostic] = []

    def text(self) -> str:
        try:
            text = self.compose()
            parse(text)  # brackets can nest deeper than the blocks that they stand for
        except InputError as fault:
            message = fault.diagnostics[0].message
            self.errors.append(error(f"cannot write this source in SPARK-L: {message}"))
            return ""
        return text

    def compose(self) -> str:
        """Procedures are laid out first, since they show what must be imported and declared."""
        source = self.source
        inline = self.implementations()
        apart = [p for p in source.procedures if not (p.cue and inline.get(p.cue.event_type) is p)]
        procedures = [render(self.procedure(procedure)) for procedure in apart]
        declarations = [
            self.declaration(declaration, inline.pop(declaration.name, None))
            for declaration in (*source.declarations, *self.missing_declarations())
            if declaration.declares in _WORDS or (self.actions.native and declaration.annotations)
        ]
        facts = list(self.facts())
        stand_ins = [
            f"{{defpredicate {used.value[0]} doc: {string(used.value[1])}}}"
            for used in StandIn
            if used in self.stand_ins
        ]
        blocks: list[Sequence[Layout]] = [list(self.header()), declarations, stand_ins, facts]
        sections = [
            render(with_comments("", source.comment)).rstrip(),
            *map(_lines, blocks),
            *procedures,
        ]
        return "\n\n".join(filter(None, sections)) + "\n"

    def header(self) -> Iterator[Layout]:
        source = self.source
        if self.actions.native:
            package = self.naming.package(source)
            named = any(note.key in PACKAGE_TAGS for note in source.annotations)
            if not named and package != default_package(self.naming.paths[source.path]):
                yield f"package: {symbol(package)}"
            for key, text in source.annotations:
                moved = key in PACKAGE_TAGS and text.strip("|") != package
                yield box(f"{key}:", *text_layout(symbol(package) if moved else text))
        for package, names in sorted(self.actions.imports.items()):
            yield box("importfrom:", symbol(package), *map(symbol, sorted(names)))
        if not self.actions.native and len(self.naming.paths) > 1:
            yield "exportall:"

    def implementations(self) -> dict[Name, Procedure]:
        """The procedures that can go back into their actions as `imp:`."""
        declared = {
            d.name for d in self.source.declarations if d.declares is DeclarationKind.ACTION
        }
        return {
            p.cue.event_type: p
            for p in reversed(self.source.procedures)
            if p.kind == IMPLEMENTATION and p.cue and p.cue.kind is CueKind.DO
            if p.cue.event_type in declared and not (p.precondition or p.comment)
        }

    def missing_declarations(self) -> list[Declaration]:
        return [
            Declaration(declares=DeclarationKind.ACTION, name=Name(name), parameters=parameters)
            for name, parameters in self.actions.undeclared.items()
        ]

    def facts(self) -> Iterator[Layout]:
        spell = SparkFormulaWriter((), self.stand_ins)
        yield from map(spell.condition, self.source.facts)
        for declaration in self.source.declarations:
            if declaration.declares is DeclarationKind.CONSTANT:
                for object_type in self.naming.with_supertypes(declaration.parents):
                    yield spell.has_type(symbol(declaration.name.key), object_type)

    def procedure(self, procedure: Procedure) -> Layout:
        steps, cue = self.step_writer(procedure), self.naming.cues[procedure.ref]
        action = symbol(self.actions.name(cue.event_type, cue.arguments))
        call = box(f"({action}", *self.formals(procedure, steps), closing=")")
        keys = [*_documentation(procedure.comment), box("cue:", task_expression(cue.kind, call))]
        if procedure.precondition:
            keys.append(box("precondition:", steps.spell.condition(procedure.precondition)))
        keys += [
            *self.annotations(procedure.annotations),
            box("body:", self.body(procedure, steps)),
        ]
        title = f"{{defprocedure {symbol(procedure.name or procedure.id)}"
        return hanging(title, *keys, closing="}", stacked=True)

    def step_writer(self, procedure: Procedure) -> StepWriter:
        return StepWriter(
            self.actions, SparkFormulaWriter(procedure.parameters, self.stand_ins), self.warnings
        )

    def formals(self, procedure: Procedure, steps: StepWriter) -> list[Layout]:
        """A cue's arguments, with the modes that are its own and not only its declaration's."""
        cue = self.naming.cues[procedure.ref]
        parameters = {Variable(parameter.name): parameter for parameter in procedure.parameters}
        formals: list[Layout] = []
        for index, argument in enumerate(cue.arguments):
            parameter = (
                parameters.pop(argument.value, None)
                if isinstance(argument.value, Variable)
                else None
            )
            own = parameter.direction if parameter else None
            formal = steps.spell.term(
                argument.value, own or steps.own_mode(cue.event_type, index, argument)
            )
            rest = parameter and parameter.rest and index == len(cue.arguments) - 1
            formals.append(box("rest:", formal) if rest else formal)
        return formals

    def body(self, procedure: Procedure, steps: StepWriter) -> Layout:
        try:
            return write_body(procedure.chart, steps)
        except InputError as fault:
            [cause] = fault.diagnostics
            message = f"cannot write {procedure.name!r} in SPARK-L: {cause.message}"
            self.errors.append(error(message, cause.position))
            return "[]"

    def annotations(self, notes: Sequence[Annotation]) -> list[Layout]:
        kept = notes if self.actions.native else ()
        return [box(f"{key}:", *text_layout(text)) for key, text in kept]

    def declaration(self, declaration: Declaration, implementation: Procedure | None) -> Layout:
        if declaration.declares not in _WORDS:
            texts = [text for key, text in declaration.annotations if key == DEFINITION]
            return text_layout(f"{{{symbol(declaration.kind)} {' '.join(texts)}}}")[0]
        spell = SparkFormulaWriter(declaration.parameters, self.stand_ins)
        name: Layout = symbol(self.actions.declared_name(declaration))
        if declaration.declares is not DeclarationKind.CONSTANT:
            formals = [
                ("rest: " if p.rest else "") + spell.variable(p.name, p.direction)
                for p in declaration.parameters
            ]
            name = box(f"({name}", *formals, closing=")")
        keys = [
            *_documentation(declaration.comment),
            *_signature(declaration, spell),
            *self.annotations(declaration.annotations),
        ]
        if implementation:
            steps = self.step_writer(implementation)
            closure = box("{task", box("[", *self.formals(implementation, steps), closing="]"))
            keys.append(
                box("imp:", hanging(closure, self.body(implementation, steps), closing="}"))
            )
        title = box(f"{{{_WORDS[declaration.declares]}", name)
        notes = [("Precondition", declaration.precondition), ("Effect", declaration.effect)]
        return with_comments(
            hanging(title, *keys, closing="}"),
            *(f"{word}: {condition_text(condition)}" for word, condition in notes if condition),
        )


def _lines(layouts: Sequence[Layout]) -> str:
    return "\n".join(map(render, layouts))


def _documentation(comment: str) -> list[Layout]:
    """A documentation string keeps its line breaks as they are."""
    lines = (string(line)[1:-1] for line in comment.split("\n"))
    return ['doc: "' + "\n".join(lines) + '"'] if comment else []


def _signature(declaration: Declaration, spell: SparkFormulaWriter) -> Iterator[Layout]:
    """`roles:` and `argtypes:`, unless the source's own did not fit and were kept as text."""
    kept, parameters = {note.key for note in declaration.annotations}, declaration.parameters
    roles = [f"({symbol(p.role)} {spell.variable(p.name)})" for p in parameters if p.role]
    if roles and "roles" not in kept:
        yield box("roles:", box("[", *dict.fromkeys(roles), closing="]"))
    if any(p.object_type for p in parameters) and "argtypes" not in kept:
        types = [symbol(str(p.object_type or UNTYPED)) for p in parameters]
        yield box("argtypes:", box("[", *types, closing="]"))
