"""Procedures in P-Plan, and in the Procedural Knowledge Ontology, which extends it."""

from ppl_rdf.graph.reader.descriptions import LABEL, TYPE, shown
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import DCTERMS, PKO, PPLAN
from ppl_rdf.languages.vocabularies.outlines import Link, Outline, Rounds, literals, number, pairs
from ppl_rdf.model.terms import Direction

# P-Plan has no first step and only a transitive order, so plans borrow these from PWO and DUL.
_FIRST: tuple[str, ...] = (
    f"{PKO}hasFirstStep",
    f"^{PKO}isFirstStepOf",
    "http://purl.org/spar/pwo#hasFirstStep",
)
_FIRST += ("http://purl.org/spar/pwo/hasFirstStep",)
_DUL = "http://www.ontologydesignpatterns.org/ont/dul/DUL.owl#"
_PARTS = (f"{PKO}hasStep", f"^{PKO}isStepOfMultiStep", f"^{PPLAN}isStepOfPlan")
_NEXT: tuple[str, ...] = (
    f"{PKO}nextStep",
    f"^{PKO}previousStep",
    f"{_DUL}precedes",
    f"^{_DUL}follows",
)
_NEXT += (f"^{PPLAN}isPrecededBy", f"^{PPLAN}isPreceededBy")  # the second is in older versions
_CHOICE = (f"{PKO}nextAlternativeStep",)
_VARIABLES = {
    Direction.IN: (f"{PPLAN}hasInputVar", f"^{PPLAN}isInputVarOf"),
    Direction.OUT: (f"{PPLAN}hasOutputVar", f"^{PPLAN}isOutputVarOf"),
}


def add_plans(triples: Triples, outline: Outline) -> None:
    """Adds each procedure or plan that has steps."""
    members = list(pairs(triples, *_PARTS))
    firsts = list(pairs(triples, *_FIRST))
    in_plans = {whole for whole, _ in members}
    for whole, step in firsts:
        if whole in in_plans or _has_class(triples, whole, f"{PKO}Procedure", f"{PPLAN}Plan"):
            outline.first[whole].append(step)
            members.append((whole, step))
    for whole, step in dict.fromkeys(members):
        outline.parts[whole].append(step)
    steps = {step for _, step in members}
    outline.callees |= dict(pairs(triples, f"{PPLAN}isDecomposedAsPlan"))
    for whole in dict.fromkeys(whole for whole, _ in members):
        if _has_class(triples, whole, f"{PKO}Procedure"):
            outline.kinds[whole] = "Procedure"
        elif whole not in steps:
            outline.kinds[whole] = "Plan"
    if members:
        _add_order(triples, outline)
        _add_particulars(triples, outline)


def _has_class(triples: Triples, node: Node, *classes: str) -> bool:
    return any(getattr(kind, "value", "") in classes for kind in triples.objects(node, TYPE))


def _add_order(triples: Triples, outline: Outline) -> None:
    links: dict[tuple[Node, Node], Link] = {}
    links |= {(a, b): Link(b) for a, b in pairs(triples, *_NEXT)}
    links |= {(a, b): Link(b, is_choice=True) for a, b in pairs(triples, *_CHOICE)}
    for after, before in pairs(triples, f"{PKO}previousAlternativeStep"):
        links.setdefault((before, after), Link(after))
    for transition, before in pairs(triples, f"{PKO}fromStep"):
        needs = triples.objects(transition, f"{PKO}hasRequirement")
        wordings = (f"{DCTERMS}title", LABEL, f"{DCTERMS}description")
        texts = [text.value for each in needs for text in literals(triples, each, wordings)[:1]]
        for after in triples.objects(transition, f"{PKO}toStep"):
            if needs or (before, after) not in links:
                links[before, after] = Link(after, bool(needs), " and ".join(texts))
    for (before, _), link in links.items():
        outline.links[before].append(link)


def _add_particulars(triples: Triples, outline: Outline) -> None:
    for direction, predicates in _VARIABLES.items():
        for step, variable in dict.fromkeys(pairs(triples, *predicates)):
            outline.variables[step].append((variable, direction))
    for step in triples.about:
        if place := number(triples.text(step, f"{PKO}stepNumber")):
            outline.numbers[step] = place
        least, most = (number(triples.text(step, f"{PKO}{m}Repetitions")) for m in ("min", "max"))
        if least or most:
            fewest = least[0] if least else 1
            outline.rounds[step] = Rounds(fewest, most[0] if most else max(fewest, 1))
    for procedure, _ in pairs(triples, f"{PKO}hasFallbackStep"):
        if procedure in outline.kinds:
            outline.with_fallbacks.add(procedure)
            outline.warnings.append(
                f"the fallback steps of {shown(procedure)} are not in its chart"
            )
