"""Consistency and classification, with each clash traced to its steps."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field

import pyoxigraph as ox

from ppl_rdf.graph.curies import local_name
from ppl_rdf.graph.mapping.mappings import UserOntologies
from ppl_rdf.graph.ontology import parse_fresh_bnodes
from ppl_rdf.graph.owl.hermit import classify
from ppl_rdf.graph.owl.inferred import inferred_triples, is_inferred
from ppl_rdf.graph.owl.worlds import whole_graph, with_ontology
from ppl_rdf.graph.sparql.dataset import Dataset
from ppl_rdf.graph.sparql.results import Table, collect
from ppl_rdf.graph.syntaxes import quads
from ppl_rdf.graph.taxonomy import Taxonomy, parse_taxonomy
from ppl_rdf.graph.triples import Triples
from ppl_rdf.graph.vocabulary import OWL, PPL, RDFS, resource_text
from ppl_rdf.graph.writer.export import TurtleGraph
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.iris import Namespace, name_iri, parts_prefix, source_iri
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Step, Task

_Places = Mapping[str, tuple[Procedure, Step | None]]
_OUR_TYPES = (ox.NamedNode(f"{PPL}EventType"), ox.NamedNode(f"{PPL}StepType"))


@dataclass(frozen=True, order=True)
class ReasonerFinding:
    """Something found about a step or procedure, and the user's classes that it concerns."""

    file: str
    line: int
    label: str
    text: str
    iri: str
    classes: tuple[str, ...]

    def __str__(self) -> str:
        return f'{self.file}:{self.line}: "{self.label}": {self.text}'


@dataclass(frozen=True)
class Reasoning:
    """What HermiT found: whether the graph is consistent, and how it classifies steps.

    `steps` are those that are in, or stand for an event in, any of the user's classes.
    `left_out` are the imports that were not loaded, with which more might follow, or a clash.
    `triples` has what was inferred, as N-Triples.
    """

    consistent: bool
    clashes: Sequence[ReasonerFinding] = ()
    steps: Sequence[ReasonerFinding] = ()
    left_out: Sequence[str] = ()
    triples: str = field(default="", repr=False)

    def __str__(self) -> str:
        verdict = "Consistent." if self.consistent else "Inconsistent."
        if self.consistent and self.left_out:
            imports = ", ".join(f"<{iri}>" for iri in self.left_out)
            verdict = f"Consistent as far as it is loaded. Left out: {imports}."
        return "\n".join([*map(str, (*self.steps, *self.clashes)), verdict])

    def to_json(self) -> dict[str, object]:
        return {key: held for key, held in asdict(self).items() if key != "triples"}


def reason(facts: TurtleGraph, catalog: Catalog, knowledge: UserOntologies) -> Reasoning:
    """The consistency of a graph with the user's ontologies, and the classes of its steps.

    Tries the types by themselves first, and then the whole graph. Earlier inferences are left
    out, since they may no longer follow.
    """
    earlier = {
        source_iri(catalog.base_of(s.path), s.path) for s in catalog.sources if is_inferred(s)
    }
    facts = TurtleGraph(facts.base, [each for each in facts.sections if each.graph not in earlier])
    ontologies, users = knowledge.texts, knowledge.taxonomy
    dataset, left_out = Dataset(facts, ontologies), [each.iri for each in knowledge.unloaded]
    places: _Places = {
        catalog.iri(procedure, step): (procedure, step)
        for procedure in catalog.procedures.values()
        for step in (None, *procedure.chart.steps)
    }

    def remark(iri: str, text: str, classes: Sequence[str]) -> ReasonerFinding:
        procedure, step = places[iri]
        line, label = (step or procedure).position.line, str(step or procedure.name)
        return ReasonerFinding(catalog.file(procedure), line, label, text, iri, tuple(classes))

    if clashes := _type_clashes(dataset, ontologies, users):
        return Reasoning(False, sorted(remark(*clash) for clash in clashes), (), left_out)
    if (found := classify(whole_graph(dataset, ontologies))) is None:
        culprit = catalog.iri(_culprit(facts, catalog, ontologies))
        return Reasoning(False, [remark(culprit, "contradicts the ontology", ())], (), left_out)
    # A map alone, or an export, may have brought classes too.
    brought = [each.triples for each in catalog.sources if not is_inferred(each)]
    named = parse_taxonomy(*ontologies, *brought)
    minted = {str(q.subject)[1:-1] for q in quads(facts) if q.object in _OUR_TYPES}

    def theirs(classes: Iterable[str]) -> list[str]:
        return sorted(c for c in classes if (users if c in minted else named).mentions(c))

    types, superclasses, steps = {}, {}, []
    for iri, (procedure, step) in places.items():
        classes = types[iri] = theirs(found.types(iri))
        if isinstance(step, Task):
            base = catalog.base_of(procedure.source)
            event = name_iri(base, Namespace.EVENT_TYPE, step.event_type)
            superclasses[event] = theirs(found.superclasses(event) - {event})
            classes = theirs({*classes, *found.superclasses(event)})
        if classes:
            steps.append(remark(iri, ", ".join(map(local_name, classes)), classes))
    triples = inferred_triples(facts.base, types, superclasses, named)
    return Reasoning(True, (), sorted(steps), left_out, triples)


def _type_clashes(
    dataset: Dataset, ontologies: Sequence[str], users: Taxonomy
) -> list[tuple[str, str, list[str]]]:
    """The steps that need something to be of types that have nothing in common.

    An inconsistent world entails everything, so a reasoner cannot say where its clash is. Each
    set of types therefore becomes a class, and the reasoner says which classes are empty.
    """
    needs = collect(dataset.run(resource_text("graph.owl", "needs.rq")))
    rows = [tuple(map(str, row)) for row in needs] if isinstance(needs, Table) else []
    probes = {types: f"urn:probe:{n}" for n, types in enumerate({row[2] for row in rows})}
    axioms = "".join(
        f"<{probe}> a <{OWL}Class> ; <{RDFS}subClassOf> <{each}> .\n"
        for types, probe in probes.items()
        for each in types.split()
    )
    hierarchy = [
        quad
        for quad in quads(dataset.facts)
        if quad.predicate.value == f"{RDFS}subClassOf" or str(quad.object) == f"<{OWL}Class>"
    ]
    found = classify(with_ontology(hierarchy, *map(parse_fresh_bnodes, (axioms, *ontologies))))
    if found is None:
        raise InputError.at("the ontology is inconsistent by itself, whatever the models say")
    ours = Taxonomy(Triples(hierarchy))
    clashes = []
    for step, what, types in rows:
        if found.is_empty(probes[types]):
            kinds = {kind for each in types.split() for kind in (each, *ours.ancestors(each))}
            classes = sorted(kind for kind in kinds if kind in users.things)
            names = " and ".join(map(local_name, classes))
            clashes.append((step, f"{what} would have to be {names}, which nothing can", classes))
    return clashes


def _culprit(facts: TurtleGraph, catalog: Catalog, ontologies: Sequence[str]) -> Procedure:
    """The first procedure whose facts make the world inconsistent, found by bisection."""
    procedures = list(catalog.procedures.values())

    def breaks(count: int) -> bool:
        later = {parts_prefix(catalog.iri(procedure)) for procedure in procedures[count:]}
        some = TurtleGraph(
            facts.base, [each for each in facts.sections if each.prefix not in later]
        )
        return classify(whole_graph(Dataset(some, ontologies), ontologies)) is None

    count = bisect_left(range(len(procedures)), True, key=breaks)
    if not count:
        raise InputError.at("the ontology contradicts the map, or the declarations")
    return procedures[count - 1]
