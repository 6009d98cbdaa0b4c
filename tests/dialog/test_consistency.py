"""On random charts, no answer, relation, check, page or derived fact contradicts another.

No oracle is needed, so the charts may be too large for one. Each source makes claims, each of a
subject and a value, and makes none where it does not know. Set PPL_SEEDS to try more charts.
"""

import os
import random
import re
from collections import Counter, defaultdict
from itertools import permutations

import ppl_rdf
from ppl_rdf.behaviour import Occurs, ProblemKind, Relation
from ppl_rdf.behaviour.order.neighbours import Neighbourhood
from ppl_rdf.model.steps import Task
from ppl_rdf.web.publishing import Presentation
from ppl_rdf.web.recorder import record_library
from ppl_rdf.web.site.pages import Site
from tests.dialog.named_charts import named_chart

SEEDS = int(os.environ.get("PPL_SEEDS", "0")) or 20
CUT_SHORT = (29, 155)  # where the check stops before a deadlock, and before it sees no success
MOST_PAIRS = 4
BUDGET = 300  # so that some searches are cut short, and what is said then is compared too
BASE = "https://example.org/"
STUCK = (ProblemKind.DEADLOCK, ProblemKind.LIVELOCK)
SURVEYS = (("mandatory", "always", True), ("optional", "always", False), ("dead", "occurs", False))
PAIR_QUESTIONS = {
    "Can {} come before {}?": Relation.MAY_PRECEDE,
    "Can {} run in parallel with {}?": Relation.CONCURRENT,
}


def occurrence(task, occurs):
    if occurs != Occurs.UNKNOWN:
        yield ("occurs", task), occurs != Occurs.NEVER
        yield ("always", task), occurs == Occurs.ALWAYS


def of_relations(library, procedure):
    relations, tasks = library.analysis.of(procedure).relations, procedure.chart.tasks
    for task in tasks:
        yield from occurrence(task.id, relations.occurs(task))
    for one, other in permutations(tasks, 2):
        for relation in PAIR_QUESTIONS.values():
            if (holds := relations.holds(one, relation, other)) is not None:
                yield (relation, one.id, other.id), holds


def of_check(library, procedure):
    (result,) = library.check().results
    kinds = {problem.kind for problem in result.problems}
    if result.verdict != "unknown":
        yield ("sound",), result.verdict == "sound"
    if result.verdict == "sound" or kinds.intersection(STUCK):
        yield ("stuck",), result.verdict != "sound"
    dead = {p.steps[0].step.id for p in result.problems if p.kind is ProblemKind.DEAD_STEP}
    for task in procedure.chart.tasks:
        if task.id in dead or not result.notes:
            yield ("occurs", task.id), task.id not in dead


def of_graph(library, procedure):
    graph = library.to_rdflib()

    def values(pattern):
        return {str(row[0]) for row in graph.query(f"SELECT ?x {{ {pattern} }}")}

    (verdict,), is_exact = values("?p ppl:verdict ?x"), not values("?x ppl:exact false")
    if verdict != "unknown":
        yield ("sound",), verdict == "sound"
    dead, mandatory = values("?x ppl:dead true"), values("?p ppl:mandatoryTask ?x")
    for task in procedure.chart.tasks:
        iri = library.catalog.iri(procedure, task)
        if is_exact or iri in dead:
            yield ("occurs", task.id), iri not in dead
        if is_exact or iri in mandatory:
            yield ("always", task.id), iri in mandatory


def of_page(library, procedure):
    site = Site(record_library(library), Presentation(downloads=()))
    (page,) = site.contents.procedures
    html = site.files(page, BASE)["index.html"].decode()
    verdict = re.search(r'<h1>.*?class="verdict (\w+)"', html, re.S)[1]
    if verdict != "unknown":
        yield ("sound",), verdict == "sound"
    for occurs, chips in re.findall(r'<ul class="chips (\w+)">(.*?)</ul>', html, re.S):
        for task in (task for task in procedure.chart.tasks if task.label in chips):
            yield from occurrence(task.id, occurs)


def of_surveys(library, _):
    for trait, subject, value in SURVEYS:
        for step in library.ask(f"Which steps are {trait}?").steps:
            yield (subject, step.id), value


def named(answer):
    """The ids of the tasks that an answer's sentence names after its colon."""
    said = answer.sentence.partition(":")[2].partition(" stuck at ")[0]
    return [s.id for s in answer.steps if isinstance(s.step, Task) and str(s) in said]


def of_questions(library, procedure):
    labels = {task.id: task.label for task in procedure.chart.tasks}

    def ask(form, *tasks):
        return library.ask(form.format(*map(labels.get, tasks)))

    def whether(subject, form, *tasks):
        if (verdict := ask(form, *tasks).verdict) != "unknown":
            yield subject, verdict == "yes"

    yield from whether(("sound",), "Is it sound?")
    yield from whether(("stuck",), "Can it get stuck?")
    for end in ("first", "last"):
        for task in named(ask(f"What comes {end}?")):
            yield ("occurs", task), True
            if (verdict := ask(f"Is {{}} the {end} step?", task).verdict) != "unknown":
                yield (end, task), True
                yield (end, task), verdict != "no"
    for task in labels:
        yield from whether(("occurs", task), "Might {} occur?", task)
        yield from whether(("always", task), "Does {} always occur?", task)
        after, before = ask("What comes after {}?", task), ask("What comes before {}?", task)
        if " stuck at " in after.sentence:
            yield ("stuck",), True
        if after.sentence.startswith("No run"):
            yield ("occurs", task), False
        for one, other in (*((task, t) for t in named(after)), *((t, task) for t in named(before))):
            yield ("occurs", one), True
            yield ("occurs", other), True
            yield (Relation.MAY_PRECEDE, one, other), True
    pairs = list(permutations(labels, 2))
    for pair in random.Random(len(pairs)).sample(pairs, min(len(pairs), MOST_PAIRS)):
        for form, relation in PAIR_QUESTIONS.items():
            yield from whether((relation, *pair), form, *pair)
        between = ask("What comes between {} and {}?", *pair)
        for task in (s.id for s in between.steps if s.id in labels and s.id not in pair):
            yield (Relation.MAY_PRECEDE, pair[0], task), True
            yield (Relation.MAY_PRECEDE, task, pair[1]), True


SOURCES = (of_relations, of_check, of_graph, of_page, of_surveys, of_questions)


def claims(seed):
    """For each subject, who said what of it."""
    library = ppl_rdf.load(*named_chart(seed).sources, base=BASE)
    library._analysis = library.analysis.within(BUDGET)
    (procedure,) = library.catalog.procedures.values()
    found = defaultdict(list)
    for source in SOURCES if procedure.chart.tasks else ():
        for subject, value in source(library, procedure):
            found[subject].append((source.__name__, value))
    return found


def contradictions(found):
    return {subject: said for subject, said in found.items() if len({v for _, v in said}) > 1}


def test_nothing_contradicts_anything_else():
    compared = Counter()
    for seed in (*range(SEEDS), *CUT_SHORT):
        found = claims(seed)
        assert not contradictions(found), seed
        compared.update(claim for said in found.values() if said[1:] for claim in said)
    assert all(compared[source.__name__, value] for source in SOURCES for value in (True, False))


def test_answers_that_follow_arcs_alone_are_caught(monkeypatch):
    confirmed = Neighbourhood._confirmed

    def trusting(near, graph, starts, horizon):
        steps = frozenset(step for _, step in graph)
        return confirmed(near, graph, starts, horizon._replace(steps=steps, occurs=True))

    monkeypatch.setattr(Neighbourhood, "_confirmed", trusting)
    assert any(contradictions(claims(seed)) for seed in range(SEEDS))
