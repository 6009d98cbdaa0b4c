"""Going on with a run from where its trace ends."""

from ppl_rdf.model.conditions import Atom
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.steps import Scope, Task
from ppl_rdf.runs.engine.agenda import Agenda
from ppl_rdf.runs.engine.frames import Frame
from ppl_rdf.runs.engine.state import Execution
from ppl_rdf.runs.trace import Activation, Token, Trace
from ppl_rdf.runs.trace_linker import locate, outdated

_BEGUN = ("active", "due", "between", "round")  # the stages of a step that has begun


def restore(run: Execution, trace: Trace) -> None:
    """Puts a new run in the state that a trace ends in."""
    if trace.logged:
        raise InputError.at("a replayed case has no beliefs or variables to go on with")
    if trace.actor:
        raise InputError.at("this is one of several actors, whose run cannot be resumed")
    catalog, trace = run.catalog, locate(trace, run.catalog)
    for occurrence in trace.occurrences:
        run.record(occurrence)
    problems = [source for source in catalog.sources if source.problem]
    for source in problems:
        if len(problems) == 1 or any(ref.source == source.path for ref in run.intended):
            run.world.enter(source)
    for occurrence in trace.occurrences:
        run.note_attempt(occurrence.number)
    for fact in trace.beliefs:
        for name in run.world.spellings.meanings(fact.predicate):  # a bare name is all that have it
            run.world.beliefs.add(Atom(name, fact.arguments))
    run.sent += trace.sent
    run.inbox += trace.inbox
    run.instructions += trace.instructions
    for saved in sorted(trace.activations, key=lambda each: each.occurrence):
        frame = run.frames[saved.occurrence] = _frame(run, saved)
        task = run.occurrences[frame.number].parent
        if task is not None and run.occurrences[task].parent not in run.frames:
            raise InputError.at(f"the trace has lost the caller of {frame.procedure.name}")
        if frame.procedure.cue is None and (called_from := run.caller(frame)):
            frame.variables = called_from[0].variables
    for saved in trace.activations:
        run.wake(saved.occurrence)


def _frame(run: Execution, saved: Activation) -> Frame:
    ref = run.occurrences[saved.occurrence].procedure
    program = run.program(run.catalog.procedures[ref])
    tokens = (*saved.tokens, *(work.token for work in saved.work))
    if program.outline != saved.outline or not all(token in program.places for token in tokens):
        raise outdated(ref, "its steps or arcs differ")
    frame = Frame(saved.occurrence, program, run.world)
    frame.agenda = Agenda(program, [program.places[token] for token in saved.tokens])
    frame.variables.add(saved.variables)
    for work in saved.work:
        run.hold(frame, work.occurrence, program.places[work.token])
    frame.loops = {run.occurrences[each.occurrence].step: each for each in saved.loops}
    if not _is_coherent(frame, saved):
        raise InputError.at(f"this trace is damaged: the tokens of {ref.id} do not fit its work")
    return frame


def _is_coherent(frame: Frame, saved: Activation) -> bool:
    """Whether the tokens, work and loops tell one story, as those of any run do."""
    for step in (frame.chart[token.step] for token in saved.tokens if token.stage in _BEGUN):
        repeats = isinstance(step, Task | Scope) and step.repeat
        if repeats and step.id not in frame.loops:
            return False
        work = frame.work.get(step.id)
        if isinstance(step, Scope) and not step.triggered:
            if not work or work.token != Token(step.id, "active"):
                return False
        elif isinstance(step, Task) and not (work or repeats):
            return False
    return all(work.token in saved.tokens for work in saved.work) and all(
        0 <= loop.done <= (len(loop.rounds) or loop.done) for loop in saved.loops
    )
