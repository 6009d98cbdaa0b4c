"""The 33 domains of the 2020 planning competition."""

import warnings

import ppl_rdf
from ppl_rdf.model.terms import term_text
from tests.external import module
from tests.planning.orders import closure, precedence


def first_pairs(root):
    """A domain file of each domain, with a problem for it."""
    for folder in sorted(each for each in root.glob("*-order/*") if each.is_dir()):
        domain = min(folder.glob("*domain.hddl"))
        own = domain.with_name(domain.name.replace("-domain", ""))
        yield domain, own if own != domain else min(set(folder.glob("*.hddl")) - {domain})


def test_all_convert_and_conform(checkout):
    pairs = list(first_pairs(checkout("ipc2020-domains")))
    assert len(pairs) == 33
    library = ppl_rdf.load([file for pair in pairs for file in pair])
    assert library.validate().conforms
    problems = [source for source in library.catalog.sources if source.problem]
    linked = [(source.package.split("/")[:2], source.path.split("/")[:2]) for source in problems]
    assert len(linked) == 33
    assert all(domain == problem for domain, problem in linked)


def test_methods_subtasks_and_orderings_match_unified_planning(checkout):
    compared = 0
    for domain, _ in first_pairs(checkout("ipc2020-domains")):
        try:
            with warnings.catch_warnings(action="ignore"):
                theirs = module("unified_planning.io").PDDLReader().parse_problem(str(domain))
        except Exception:  # it cannot read some, and has no one kind of error for that
            continue
        compared += 1
        ours = {p.name.lower(): p for p in ppl_rdf.load(domain).catalog.procedures.values()}
        assert sorted(ours) == sorted(method.name for method in theirs.methods)
        for method in theirs.methods:
            procedure = ours[method.name]
            assert procedure.cue.event_type.key == method.achieved_task.task.name
            tasks = sorted(procedure.chart.tasks, key=lambda task: task.position)
            calls = [
                [t.event_type.key, *(term_text(a.value).lstrip("$") for a in t.arguments)]
                for t in tasks
            ]
            assert calls == [[s.task.name, *map(str, s.parameters)] for s in method.subtasks]
            ids = {s.identifier: task.id for s, task in zip(method.subtasks, tasks, strict=True)}
            order = closure((ids[a], ids[b]) for a, b in method.partial_order())
            assert precedence(procedure.chart) == order
    assert compared >= 20
    print(f"compared {compared} domains")
