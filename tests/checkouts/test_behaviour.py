"""May and must on SRI's SPARK examples and on the IPC 2020 domains."""

from collections import defaultdict

import pytest

import ppl_rdf
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Call, Context
from ppl_rdf.behaviour.relations.involvement import involvements
from ppl_rdf.model import And, Atom, Symbol


@pytest.mark.parametrize(("answer", "occurs"), [('"yes"', "never"), ("$any", "sometimes")])
def test_steps_on_the_way_to_a_failure_can_occur_unless_the_user_always_agrees(
    checkout, tmp_path, answer, occurs
):
    text = next(checkout("spark").glob("src/**/purchase_example.spark")).read_text("utf-8")
    file = tmp_path / "purchase_example.spark"
    file.write_text(text.replace('(= $response "yes")', f"(= $response {answer})"), "utf-8")
    library = ppl_rdf.load(file)
    doomed = []
    for found in library.relations():
        chart = found.procedure.chart
        for task in found.tasks:
            if any(chart[arc.target].kind == "fail" for arc in chart.outgoing[task.id]):
                doomed.append(found.occurs(task))
    assert doomed and set(doomed) == {occurs}


def decomposable(methods, primitive):
    """The tasks that have a finite decomposition into these actions."""
    done = set(primitive)
    while more := {
        task
        for task, ways in methods.items()
        if task not in done and any(done >= way for way in ways)
    }:
        done |= more
    return done


def refuses(method, task):
    """Whether a method's precondition wants another constant than the task gives it."""
    given = {
        formal.value: actual.value
        for formal, actual in zip(method.cue.arguments, task.arguments, strict=True)
        if isinstance(actual.value, Symbol)
    }
    test = method.precondition
    return any(
        isinstance(part, Atom)
        and part.predicate == "="
        and all(isinstance(given.get(term, term), Symbol) for term in part.arguments)
        and len({given.get(term, term) for term in part.arguments}) > 1
        for part in (test.operands if isinstance(test, And) else [test])
    )


def decompositions(catalog):
    """For each task, method and subtask, the sets of others that can each bring it about."""
    by_task, ways = defaultdict(list), defaultdict(list)
    for method in catalog.procedures.values():
        by_task[method.cue.event_type].append(method)
    for method in catalog.procedures.values():
        ways[method.cue.event_type].append({method.ref})
        ways[method.ref].append({(method.ref, task.id) for task in method.chart.tasks})
        for task in method.chart.tasks:
            fitting = [{m.ref} for m in by_task.get(task.event_type, ()) if not refuses(m, task)]
            ways[method.ref, task.id] = (
                fitting if task.event_type in by_task else [{task.event_type}]
            )
    return ways


def test_mandatory_actions_are_those_that_no_decomposition_can_spare(checkout):
    domains = {}
    for file in sorted(checkout("ipc2020-domains").glob("*-order/*/*domain*.hddl")):
        domains.setdefault(file.parent, file)
    assert len(domains) == 33
    for file in domains.values():
        catalog = ppl_rdf.load(file).catalog
        methods, options = decompositions(catalog), defaultdict(list)
        for method in catalog.procedures.values():
            options[method.cue.event_type].append(Context(method.ref))
        actions = {name for name, each in catalog.signatures.items() if each.kind == "action"}
        possible = decomposable(methods, actions)
        without = {action: decomposable(methods, actions - {action}) for action in actions}
        asked = {task: Call(tuple(ways), needless=False) for task, ways in options.items()}
        found = involvements(CallSummaries(catalog), asked.values())
        for task, call in asked.items():
            needed = {each for each in actions if task in possible and task not in without[each]}
            assert actions.intersection(found[call].must) == needed, (file, task)
            # Atoms can rule out what may occur, and above 100 methods they are not looked at.
            assert found[call].exact or found[call].doubtful or len(catalog.procedures) > 100
