"""Writing each procedure as a place/transition net."""

from collections import Counter
from collections.abc import Hashable, Iterator
from posixpath import splitext

from lxml import etree

from ppl_rdf._util.xml_text import xml_characters
from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.petri_net import SINK, NetTransition, PetriNet
from ppl_rdf.languages.pnml.parser import SILENT
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError, error, warning
from ppl_rdf.model.io import Output
from ppl_rdf.model.iris import escape, source_iri
from ppl_rdf.model.names import unused
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Event, Task, Update

_NAMESPACE = "http://www.pnml.org/version-2009/grammar/pnml"
_NET_TYPE = "http://www.pnml.org/version-2009/grammar/ptnet"


def write(catalog: Catalog) -> Output:
    """A file for each procedure that has steps. Its tasks are the visible transitions."""
    analysis = Analysis(catalog)
    files: dict[str, str] = {}
    stems: set[str] = set()
    warnings, errors = [], []
    for ref, procedure in catalog.procedures.items():
        place = procedure.position, catalog.file(procedure)
        game = analysis.of(ref).game
        if not game.start:
            warnings.append(warning(f"{procedure.name!r} has no steps to run; left out", *place))
        elif (net := analysis.petri_net(ref)) is None:
            message = (
                f"{procedure.name!r} has no net without listing its states, which are too many"
            )
            errors.append(error(message, *place))
        else:
            stem = f"{source_iri('', splitext(ref.source)[0])}/{escape(ref.id)}"
            free = unused(stem.casefold(), stems)
            stems.add(free)
            files[f"{stem}{free[len(stem.casefold()) :]}.pnml"] = _document(procedure, net)
            if losses := "; ".join(_losses(catalog, game, net)):
                warnings.append(warning(f"in the net of {procedure.name!r}: {losses}", *place))
    if errors:
        raise InputError(*errors)
    return Output(files, tuple(warnings))


def _losses(catalog: Catalog, game: Game, net: PetriNet) -> Iterator[str]:
    (procedure,) = game.procedures
    steps, moves = procedure.chart.steps, [transition.move for transition in net.transitions]
    source = catalog.by_path[procedure.source]
    flows = source.messages
    present = {id(move.step) for move in moves}
    left_out = {
        "conditions": procedure.precondition or any(a.condition for a in procedure.chart.arcs),
        "the goal and its tests": source.problem and source.problem.goal,
        "data": any(step.arguments or isinstance(step, Update) for step in steps),
        "agents": any(map(procedure.agents, steps)),
        "triggers": any(isinstance(step, Event) and step.triggers for step in steps),
        "messages": any(procedure.id in (f.sender.procedure, f.receiver.procedure) for f in flows),
        "the insides of calls": any(map(catalog.callees, procedure.chart.tasks)),
        "tasks that cannot occur": any(id(task) not in present for task in procedure.chart.tasks),
    }
    if things := [thing for thing, found in left_out.items() if found]:
        yield f"{', '.join(things)} are left out"
    if any(move.fatal for move in moves):
        yield "a failure ends like a success"
    if net.interleaved:
        yield "some concurrent steps are written in every order"
    for threads in game.pools[procedure.id].layout.threads:
        yield f"{threads.step} has at most {len(threads.copies)} threads at once"
    yield from game.approximations


def _document(procedure: Procedure, net: PetriNet) -> str:
    root = etree.Element(f"{{{_NAMESPACE}}}pnml", nsmap={None: _NAMESPACE})  # type: ignore[dict-item]
    element = _child(root, "net", id="net", type=_NET_TYPE)
    _label(element, "name", procedure.name)
    page = _child(element, "page", id="page")
    used = [*net.start, *(p for each in net.transitions for p in (*each.inputs, *each.outputs))]
    ids = {
        p: SINK if p == SINK else f"p{n}"
        for n, p in enumerate(dict.fromkeys([*used, *net.final]), 1)
    }
    tokens = Counter(net.start)
    for place, place_id in ids.items():
        node = _child(page, "place", id=place_id)
        if tokens[place]:
            _label(node, "initialMarking", str(tokens[place]))
    for number, transition in enumerate(net.transitions, 1):
        _transition(page, f"t{number}", transition, ids)
    marking = _child(_child(element, "finalmarkings"), "marking")
    if net.final:
        _child(_child(marking, "place", idref=SINK), "text").text = "1"
    body = etree.tostring(root, encoding="unicode", pretty_print=True)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'


def _transition(
    page: Element, name: str, transition: NetTransition, ids: dict[Hashable, str]
) -> None:
    move, inputs, outputs = transition
    node = _child(page, "transition", id=name)
    _label(node, "name", str(move.step))
    if not (move.occurs and isinstance(move.step, Task)):
        _child(node, "toolspecific", tool="ProM", version="6.4", activity=SILENT)
    arcs = Counter([*((ids[p], name) for p in inputs), *((name, ids[p]) for p in outputs)])
    for (source, target), weight in arcs.items():
        arc = _child(page, "arc", id=f"{source}-{target}", source=source, target=target)
        if weight > 1:
            _label(arc, "inscription", str(weight))


def _child(parent: Element, tag: str, **attributes: str) -> Element:
    return etree.SubElement(parent, f"{{{_NAMESPACE}}}{tag}", attributes)


def _label(parent: Element, tag: str, text: str) -> None:
    _child(_child(parent, tag), "text").text = xml_characters(text)
