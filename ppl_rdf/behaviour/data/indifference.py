"""The sources whose values only choose among procedures that all end alike, as in most of HDDL.

Their own steps test nothing, so values can only strike options from a call. If each call has an
option that no values strike, it never fails for want of one. If those options also lead down to
primitive tasks, it succeeds for any values that it is given, just as it does with all options.
So if nothing can fail or hang with values left out, no value changes a procedure's own runs.
"""

from collections.abc import Collection

from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Call, Context
from ppl_rdf.behaviour.data.assignments import settled
from ppl_rdf.behaviour.data.sites import own_tests, waiting_tests
from ppl_rdf.behaviour.data.variables import steady_variables, touches
from ppl_rdf.behaviour.satisfiability import leaves
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.terms import term_variables


def sure_calls(calls: CallSummaries, source: Source) -> Collection[Call | Context] | None:
    """All procedures and calls of a source, if values can keep none of them from succeeding.

    `calls` takes no notice of values. A call that leaves the source is not looked into, so that
    the answer is the same whatever other charts are at hand.
    """
    catalog = calls.catalog
    if source.messages or not all(map(_tests_nothing, source.procedures)):
        return None
    callees = (catalog.callees(task) for own in source.procedures for task in own.chart.tasks)
    refs = {own.ref for own in source.procedures}.difference(calls.known)
    if any(callee.ref not in refs for each in callees for callee in each):
        return None
    doubtful = {own.ref for own in source.procedures if _can_be_struck(own)}
    sure: set[Call | Context] = set()

    def improve(node: Call | Context) -> bool:
        if node in sure:
            return False
        if isinstance(node, Call):
            is_sure = any(each in sure and each.ref not in doubtful for each in node.options)
        else:
            is_sure = sure.issuperset(calls.callees(node))
        sure.update([node] if is_sure else [])
        return is_sure

    for group in calls.groups(Context(own.ref) for own in source.procedures):
        calls.settle(group, improve)
        if not sure.issuperset(group):
            return None
    return sure


def _tests_nothing(procedure: Procedure) -> bool:
    waits = map(waiting_tests, procedure.chart.steps)
    return not (any(own_tests(procedure)) or any(settled(procedure)) or any(waits))


def _can_be_struck(procedure: Procedure) -> bool:
    """Whether the values that a call passes can settle some comparison of its precondition."""
    tests = leaves(procedure.precondition) if procedure.precondition else ()
    compared = list(filter(None, map(steady_variables, tests)))
    if procedure.cue is None or not compared:
        return bool(compared)
    passed = {name for each in procedure.cue.arguments for name in term_variables(each.value)}
    return any(all(touches(passed, name) for name in own) for own in compared)
