"""A whole catalog as one CLIF text that imports PSL's theory of activity occurrences."""

from collections.abc import Iterator, Sequence

from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.behaviour.relations import Occurs, Relation, Relations
from ppl_rdf.flow.structure import recover
from ppl_rdf.languages.psl.activities import Activities, cue_place
from ppl_rdf.languages.psl.clif import Form, all_of, any_of, exists, forall, layout, quoted
from ppl_rdf.languages.psl.occurrences import WHOLE, Axioms
from ppl_rdf.model.blocks import Unstructured
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import Diagnostic, Severity, warning
from ppl_rdf.model.io import Output
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import CueKind, Task

_PSL = "http://colore.oor.net/psl_actocc/psl_actocc.clif"
_UNSAID = "PSL axioms tell which tasks occur and in what order, and leave out conditions and events"


def write(catalog: Catalog) -> Output:
    """Axioms that hold of every successful run. What they leave unsaid is reported."""
    activities = Activities(catalog)
    axioms: list[tuple[str, Form]] = []
    reports = [Diagnostic(Severity.NOTE, _UNSAID)]

    def report(procedure: Procedure, message: str) -> None:
        reports.append(warning(message, procedure.position, catalog.file(procedure)))

    bodies = {ref: recover(procedure.chart) for ref, procedure in catalog.procedures.items()}
    tangled = [p for p in catalog.procedures.values() if isinstance(bodies[p.ref], Unstructured)]
    analysed = {each.procedure.ref: each for each in Analysis(catalog).relations(tangled)}
    for ref, procedure in catalog.procedures.items():
        own = Axioms(procedure, activities)
        axioms += own.subactivities()
        if isinstance(body := bodies[ref], Unstructured):
            axioms += own.of_order(*_certain_order(analysed[ref]))
            report(
                procedure, f"only the tasks that {procedure.name} always has are ordered: {body}"
            )
        else:
            axioms += own.of_blocks(body)
        if activities.is_recursive(ref):
            message = "is recursive, which no PSL activity can be; calls to it are not expanded"
            report(procedure, f"{procedure.name} {message}")
    for (kind, action), procedures in catalog.cued.items():
        if kind is CueKind.DO and not any(activities.is_recursive(p.ref) for p in procedures):
            axioms += _alternatives(activities, action, procedures)
    text = "".join(f"(cl-comment {quoted(note)})\n{layout(axiom)}\n\n" for note, axiom in axioms)
    document = f"(cl-text {catalog.base}axioms.clif\n\n(cl-imports {_PSL})\n\n{text})\n"
    return Output({"axioms.clif": document}, tuple(reports))


def _certain_order(found: Relations) -> tuple[list[Task], list[tuple[Task, Task]]]:
    """The tasks that finish in every successful run, and their order less what follows from it."""
    handled = found.procedure.chart.handlers
    tasks = {
        task.id: task
        for task in (found.tasks if found.exact else ())
        if found.occurs(task) is Occurs.ALWAYS and task.id not in handled
    }
    later = {
        key: {each.id for each in found.related(task, Relation.ALWAYS_PRECEDES)} & tasks.keys()
        for key, task in tasks.items()
    }
    pairs = [
        (tasks[first], tasks[then])
        for first, following in later.items()
        for then in sorted(following.difference(*(later[each] for each in following)))
    ]
    return list(tasks.values()), pairs


def _alternatives(
    activities: Activities, action: Name, procedures: Sequence[Procedure]
) -> Iterator[tuple[str, Form]]:
    """That an action is done by one of its procedures.

    An occurrence has only one activity, so the procedure's is another, which spans the same time.
    """
    arities = {len(procedure.cue.arguments) for procedure in procedures if procedure.cue}
    declared = activities.catalog.signatures.get(action)
    if len(arities) > 1 or (declared and any(formal.rest for formal in declared.parameters)):
        return
    given = [f"?x{place + 1}" for place in range(arities.pop())]
    ways = []
    for procedure in procedures:
        places = [cue_place(procedure, name) for name in activities.values(procedure.ref).steady]
        values = [f"?y{n + 1}" if at is None else given[at] for n, at in enumerate(places)]
        occurs = ("occurrence_of", "?way", activities.procedure(procedure, values))
        ways.append(exists((each for each in values if each not in given), occurs))
    spans: list[Form] = [("=", (end, "?way"), (end, WHOLE)) for end in ("beginof", "endof")]
    done = exists(
        ["?way"], all_of([any_of(ways), ("subactivity_occurrence", "?way", WHOLE), *spans])
    )
    asked = ("occurrence_of", WHOLE, activities.action(CueKind.DO, action, given))
    yield f"The ways to {action}.", forall([WHOLE, *given], ("if", asked, done))
