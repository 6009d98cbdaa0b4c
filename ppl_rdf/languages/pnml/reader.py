"""Reading Petri nets as flow charts with the same runs.

A transition is a task, or a parallel gateway if it is silent. A place is a deferred choice,
since its token stays until one of its transitions can fire; one that offers no choice is an arc.
"""

from collections.abc import Iterator, Sequence
from posixpath import basename, splitext

from ppl_rdf.languages.pnml.parser import NetNode, StatedNet
from ppl_rdf.languages.registry import PNML
from ppl_rdf.languages.xml import local_name, parse_xml
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import FALSE
from ppl_rdf.model.diagnostics import Diagnostic, InputError, Position, warning
from ppl_rdf.model.io import Input
from ppl_rdf.model.names import collapse, shared_by_label, unused
from ppl_rdf.model.simplifications import Simplification, in_order
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import End, Gateway, Mode, Start, Step, Task, Trigger, TriggerKind, Wait

_NEVER = Trigger(TriggerKind.CONDITION, condition=FALSE)


def read(file: Input) -> Sequence[Source]:
    """Each net of a file as a procedure."""
    document = parse_xml(file.data, blanks=False)
    root = document.root
    if local_name(root) != "pnml":
        message = f"the root element is <{local_name(root)}>, not <pnml>"
        raise InputError.at(message, document.position(root))
    diagnostics: list[Diagnostic] = []
    procedures: dict[str, Procedure] = {}
    for element in root.iter("{*}net"):
        source_id = element.get("id", "")
        procedure_id = unused(source_id or "net", procedures)
        net = StatedNet(document, element)
        procedures[procedure_id] = Procedure(
            source=file.path,
            id=procedure_id,
            name=net.name or splitext(basename(file.path))[0],
            kind="net",
            source_id=source_id,
            chart=_Charting(net, diagnostics).chart(),
            position=net.position,
        )
    if not procedures:
        diagnostics.append(warning("the file has no net", document.position(root)))
    found = tuple(procedures.values())
    return [
        Source(path=file.path, language=PNML.name, procedures=found, diagnostics=(*diagnostics,))
    ]


class _Charting:
    def __init__(self, net: StatedNet, diagnostics: list[Diagnostic]) -> None:
        self.net = net
        self.diagnostics = diagnostics
        self.taken = {*net.places, *net.transitions}
        self.steps: list[Step] = []
        self.arcs: list[Arc] = []
        self.entry: dict[str, str] = {}  # for each transition, the step that takes its tokens
        self.drains = not all(each.outputs for each in net.transitions.values())
        self.final = {place for marking in net.final_markings for place in marking}

    def chart(self) -> Chart:
        net = self.net
        start = self.add(Start(id=self.fresh("start"), position=net.position))
        for transition in net.transitions.values():
            self.transition(transition, start)
        tokens = {place.id: place.tokens for place in net.places.values() if place.tokens}
        if not tokens:
            tokens = {p.id: 1 for p in net.places.values() if p.outputs and not p.inputs}
            where = f"{', '.join(map(repr, tokens))} taken as marked" if tokens else "nothing runs"
            self.warn(f"the net has no initial marking; {where}", net.position)
        finish = self.finish(start)
        for place in net.places.values():
            self.place(place, [*place.inputs, *[start] * tokens.get(place.id, 0)], finish)
        return Chart(tuple(self.steps), tuple(self.arcs))

    def fresh(self, name: str) -> str:
        self.taken.add(name := unused(name, self.taken))
        return name

    def add(self, step: Step) -> str:
        self.steps.append(step)
        return step.id

    def link(self, *chain: str) -> None:
        self.arcs += map(Arc, chain, chain[1:])

    def warn(self, message: str, position: Position) -> None:
        self.diagnostics.append(warning(message, position))

    def transition(self, node: NetNode, start: str) -> None:
        name, at = node.id, node.position
        self.entry[name] = name
        if node.silent:
            self.add(
                Gateway(id=name, source_id=name, kind="transition", mode=Mode.PARALLEL, position=at)
            )
        else:
            label = node.name or collapse(name)
            task = Task(
                id=name,
                source_id=name,
                label=label,
                kind="transition",
                event_type=shared_by_label(label),
                position=at,
            )
            self.add(task)
            if len(node.inputs) > 1:
                join = Gateway(id=self.fresh(f"{name}-join"), mode=Mode.PARALLEL, position=at)
                self.entry[name] = self.add(join)
                self.link(join.id, name)
        if not node.inputs:
            self.warn(f"the transition {name!r} has no input, so it can fire at any time", at)
            again = self.add(Gateway(id=self.fresh(f"{name}-again"), position=at))
            self.link(start, again, name, again, self.add(End(id=self.fresh("end"), position=at)))

    def finish(self, start: str) -> str:
        """The join that takes the one final marking, where ends alone would not do."""
        if len(self.net.final_markings) != 1 or (len(self.final) == 1 and not self.drains):
            return ""
        at = self.net.position
        join = self.add(Gateway(id=self.fresh("final"), mode=Mode.PARALLEL, position=at))
        self.link(join, self.add(End(id=self.fresh("end"), position=at)))
        if self.drains:  # this token is left waiting if all the others vanish
            self.link(start, join)
        return join

    def place(self, node: NetNode, sources: Sequence[str], finish: str) -> None:
        targets = [self.entry[transition] for transition in node.outputs]
        if node.id in self.final or not targets:
            targets.append(finish if finish and node.id in self.final else self.rest(node))
        if len(sources) == len(targets) == 1 and node.id not in self.final:
            at = node.position
            self.arcs.append(
                Arc(sources[0], targets[0], id=node.id, label=node.name, kind="place", position=at)
            )
            return
        doubts = list(self.doubts(node)) if node.id in self.final else ()
        place = Gateway(
            id=node.id,
            source_id=node.id,
            label=node.name,
            kind="place",
            mode=Mode.DEFERRED,
            simplifications=in_order(map(Simplification, doubts)) if doubts else (),
            position=node.position,
        )
        self.add(place)
        self.arcs += [Arc(source, node.id) for source in sources]
        self.arcs += [Arc(node.id, target) for target in targets]

    def rest(self, node: NetNode) -> str:
        """Where a token stays: at an end, unless the final marking says that it may not."""
        name = self.fresh(f"{node.id}-end")
        if self.final and node.id not in self.final:
            return self.add(Wait(id=name, triggers=(_NEVER,), position=node.position))
        return self.add(End(id=name, position=node.position))

    def doubts(self, node: NetNode) -> Iterator[str]:
        markings = self.net.final_markings
        if node.outputs:
            yield "a token may end on this final place while others run on"
        if len(markings) > 1 and any(len(marking) > 1 for marking in markings):
            yield "the final markings are taken as any mix of their places"
        if len(markings) > 1 and self.drains:
            yield "a run that leaves no token is taken to reach a final marking"
        if any(marking.count(node.id) > 1 for marking in markings):
            yield "a final marking of several tokens is taken as one"
