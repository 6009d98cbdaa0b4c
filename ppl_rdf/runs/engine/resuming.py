"""Going on with a run from where its trace ends."""

from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.runs.engine.agenda import Agenda
from ppl_rdf.runs.engine.frames import Frame
from ppl_rdf.runs.engine.state import Run
from ppl_rdf.runs.locating import locate, outdated
from ppl_rdf.runs.trace import Activation, Trace


def restore(run: Run, trace: Trace) -> None:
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
        run.world.beliefs.add(fact)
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


def _frame(run: Run, saved: Activation) -> Frame:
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
    return frame
