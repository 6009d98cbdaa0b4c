"""Writing the author's diagram into a file that is made anew, with its notes, groups and data."""

from collections import defaultdict
from collections.abc import Iterator

from ppl_rdf.drawing.sheets import Sheet, Sheets
from ppl_rdf.languages.bpmn.writer.diagram import add_diagram
from ppl_rdf.languages.bpmn.writer.document import add
from ppl_rdf.languages.bpmn.writer.elements import Pool, Written
from ppl_rdf.languages.bpmn.writer.figures import add_figure
from ppl_rdf.languages.bpmn.writer.order import insert, remove
from ppl_rdf.languages.xml import Element, local_name
from ppl_rdf.model.diagrams import Figure, FigureKind
from ppl_rdf.model.names import fold
from ppl_rdf.model.steps import Gateway, Mode
from ppl_rdf.model.terms import Direction, Variable

_DATA = (FigureKind.DATA, FigureKind.STORE, FigureKind.INPUT, FigureKind.OUTPUT)
_DIRECTIONS = ("", "One", "Both")


def add_sheets(written: Written, sheets: Sheets) -> list[Figure]:
    """Draws each sheet as a diagram, and then lays out each process that they do not show.

    Returns the figures that have no place in the file.
    """
    drawn = [pool for pool in written.pools if sheets.show([pool.process.procedure])]
    writer = _SheetWriter(written)
    chosen = sheets.of([pool.process.procedure for pool in drawn])
    placed = [(sheet, list(writer.figures(sheet))) for sheet in chosen]
    for sheet, figures in placed:  # only now, since the schema puts diagrams after all else
        writer.add_plane(sheet, figures)
    for pool in written.pools:
        if pool not in drawn and pool.process.chart.steps:
            add_diagram(written.document, pool.process.id, [pool._replace(id="")], {})
    kept = {id(figure) for _, figures in placed for figure, _ in figures}
    return [figure for figure in figures_of(sheets) if id(figure) not in kept]


def figures_of(sheets: Sheets) -> list[Figure]:
    """The shapes and associations of all sheets."""
    return [
        each for sheet in sheets.sheets for each in (*sheet.shapes.values(), *sheet.associations)
    ]


class _SheetWriter:
    def __init__(self, written: Written) -> None:
        self.written, self.new = written, written.document.ids.new
        self.pools = {pool.process.procedure.id: pool for pool in written.pools}
        self.by_id = {each.get("id", ""): each for each in written.document.root.iter()}
        self.steps = {
            id(step): (pool, pool.process.step_ids[step.id])
            for pool in written.pools
            for step in pool.process.chart.steps
        }
        self.arcs = {key: name for p in written.pools for key, name in p.process.arc_ids.items()}
        self.ids: dict[str, str] = {}  # by the id of the figure
        self.taken: set[str] = set()
        self.nameless: set[str] = set()  # the ids of the lanes that only the diagram has

    def add_plane(self, sheet: Sheet, figures: list[tuple[Figure, str]]) -> None:
        diagram = add(self.written.document.root, "bpmndi:BPMNDiagram", id=self.new("diagram"))
        subject = self.holder(sheet).get("id", "")
        plane = add(diagram, "bpmndi:BPMNPlane", id=self.new("plane"), bpmnElement=subject)
        for figure, name in figures:
            element = add_figure(plane, figure, self.new(f"{name}_di"), name)
            step = sheet.steps.get(figure.id)
            if isinstance(step, Gateway) and step.mode is Mode.EXCLUSIVE and not figure.unmarked:
                element.set("isMarkerVisible", "true")

    def holder(self, sheet: Sheet) -> Element:
        """The collaboration, process or collapsed sub-process that a sheet shows."""
        parents = [self.by_id[self.steps[id(step)][1]].getparent() for step in sheet.steps.values()]
        shown = {self.steps[id(step)][1] for step in sheet.steps.values()}
        outer = {each for each in parents if each is not None and each.get("id") not in shown}
        if len(outer) == 1 and all(s.kind is not FigureKind.POOL for s in sheet.shapes.values()):
            return outer.pop()
        return self.by_id[self.written.subject]

    def figures(self, sheet: Sheet) -> Iterator[tuple[Figure, str]]:
        """Each figure that stands for an element, which is added if the model does not hold it."""
        ties = defaultdict(list)
        for tie in sheet.associations:
            for near, far in zip(tie.refers, reversed(tie.refers), strict=True):
                ties[near].append(far)
        self.ids |= {name: self.steps[id(step)][1] for name, step in sheet.steps.items()}
        lines = [(line, self.arcs[id(arc)]) for line, arc in sheet.arcs]
        lines += ((line, self.written.messages[flow]) for line, flow in sheet.messages)
        self.ids |= {line.id: name for line, name in lines}
        for shape in sheet.shapes.values():
            if name := self.ids.get(shape.id) or self.element(shape, sheet, ties[shape.id]):
                self.ids[shape.id] = name
                self.taken.add(name)
                yield shape, name
        self.place_lanes(sheet)
        yield from lines
        for tie in sheet.associations:
            if name := self.association(tie, sheet):
                yield tie, name

    def element(self, shape: Figure, sheet: Sheet, tied: list[str]) -> str:
        pools = [pool for name, pool in self.pools.items() if name in sheet.procedures]
        steps = [self.steps[id(sheet.steps[name])] for name in tied if name in sheet.steps]
        match shape.kind:
            case FigureKind.POOL:
                owners = (self.pools.get(name) for name in (*shape.refers, shape.id))
                return self.free(pool.id for pool in owners if pool)
            case FigureKind.LANE:
                pools.sort(key=lambda pool: not _is_lane_of(shape, sheet, pool))
                lanes = (each for pool in pools for each in pool.process.lane_ids.items())
                named = self.free(n for lane, n in lanes if lane.name.key == fold(shape.text))
                is_nobody = pools and not shape.text and _is_lane_of(shape, sheet, pools[0])
                return self.nameless_lane(shape, pools[0]) if is_nobody else named
            case FigureKind.NOTE:
                return self.note(shape, sheet, [self.by_id[name] for _, name in steps])
            case FigureKind.GROUP:
                return self.group(shape, sheet)
            case _ if shape.kind in _DATA and shape.refers:
                return self.datum(shape, sheet, [*(pool for pool, _ in steps), *pools])
        return ""

    def free(self, names: Iterator[str]) -> str:
        return next((name for name in names if name not in self.taken), "")

    def nameless_lane(self, shape: Figure, pool: Pool) -> str:
        """Adds a lane that is no agent. `place_lanes` moves it to where it is drawn."""
        process = self.by_id[pool.process.id]
        if (holder := process.find("{*}laneSet")) is None:
            holder = insert(process, add(process, "laneSet", id=self.new("lanes")))
        name = self.new(shape.id)
        self.by_id[name] = add(holder, "lane", id=name)
        self.nameless.add(name)
        return name

    def place_lanes(self, sheet: Sheet) -> None:
        """Nests the lanes with no name as they are drawn, and lists the steps in them."""
        drawn = {
            self.by_id[self.ids[each.id]]: each.bounds
            for each in sheet.shapes.values()
            if each.kind is FigureKind.LANE and each.bounds and each.id in self.ids
        }
        if self.nameless.isdisjoint(lane.get("id") for lane in drawn):
            return
        lanes = sorted(drawn, key=lambda lane: -drawn[lane].width * drawn[lane].height)
        for index, lane in enumerate(lanes):
            process = next(lane.iterancestors("{*}process"))
            larger = (each for each in lanes[:index] if process in each.iterancestors())
            around = [each for each in larger if drawn[each].holds_centre(drawn[lane])]
            if around and not self.nameless.isdisjoint(x.get("id") for x in (lane, around[-1])):
                self.nest(lane, around[-1])
        for lane in (each for each in lanes if each.get("id") in self.nameless):
            # Only a step of the lane around it may be listed, lest it come to have another agent.
            outer = next((each for each in lane.iterancestors("{*}lane") if each.get("name")), None)
            process = next(lane.iterancestors("{*}process"))
            for name, step in reversed([*sheet.steps.items()]):
                pool, written = self.steps[id(step)]
                bounds = sheet.shapes[name].bounds if name in sheet.shapes else None
                is_own = self.by_id[pool.process.id] is process and not step.scope
                fits = str(step.lane or "") == ("" if outer is None else outer.get("name"))
                if is_own and fits and bounds and drawn[lane].holds_centre(bounds):
                    lane.insert(0, add(lane, "flowNodeRef", written))

    def nest(self, lane: Element, outer: Element) -> None:
        if (holder := outer.find("{*}childLaneSet")) is None:
            holder = add(outer, "childLaneSet", id=self.new("lanes"))
        holder.append(lane)

    def note(self, shape: Figure, sheet: Sheet, steps: list[Element]) -> str:
        """Turns a part of a comment back into the annotation that it was read from."""
        tops = [self.by_id[pool.process.id] for pool in self.pools.values()]
        owners = [step for step in steps if _cut_comment(step, shape.text)]
        if not steps:
            candidates = (*tops, self.by_id[self.written.subject])
            owners = next(([top] for top in candidates if _cut_comment(top, shape.text)), [])
        if shape.text and not owners:
            return ""
        is_own = owners and not steps and local_name(owners[0]) != "participant"
        holder = owners[0] if is_own else self.holder(sheet)
        note = _add_artifact(holder, "textAnnotation", id=self.new(shape.id))
        add(note, "text", shape.text)
        self.by_id[note.get("id", "")] = note
        return note.get("id", "")

    def group(self, shape: Figure, sheet: Sheet) -> str:
        value = ""
        if shape.text:
            category = add(self.written.document.root, "category", id=self.new("category"))
            add(category, "categoryValue", id=(value := self.new("value")), value=shape.text)
        name = self.new(shape.id)
        _add_artifact(self.holder(sheet), "group", id=name, categoryValueRef=value)
        return name

    def datum(self, shape: Figure, sheet: Sheet, pools: list[Pool]) -> str:
        name = shape.refers[0]
        process = next((pool.process for pool in pools if name in pool.process.data), None)
        if process is None:
            return ""
        parameter = process.data[name]
        is_interface = parameter.kind not in ("dataObject", "dataStore")
        if is_interface and shape.kind is not FigureKind.DATA:
            return self.free(iter([process.data_ids[name]]))
        holder = self.holder(sheet)
        holder = holder if local_name(holder) != "collaboration" else self.by_id[process.id]
        if is_interface:  # an object that has the name of an input or output, and so is that
            own = insert(holder, add(holder, "dataObject", id=self.new("object"), name=name))
            reference = self.new(shape.id)
            add(
                holder,
                "dataObjectReference",
                id=reference,
                name=name,
                dataObjectRef=own.get("id", ""),
            )
        else:
            reference = process.add_reference(holder, parameter)
        insert(holder, holder[-1])
        return reference

    def association(self, tie: Figure, sheet: Sheet) -> str:
        ends = [self.ids.get(name, "") for name in tie.refers]
        if len(ends) != 2 or not all(ends):
            return ""
        for index, name in enumerate(tie.refers):
            if name in sheet.shapes and sheet.shapes[name].kind is FigureKind.NOTE:
                holder = next(self.by_id[ends[index]].iterancestors())
                attributes = {"id": self.new(tie.id), "sourceRef": ends[0], "targetRef": ends[1]}
                direction = _DIRECTIONS[tie.arrows % len(_DIRECTIONS)]
                _add_artifact(holder, "association", associationDirection=direction, **attributes)
                return attributes["id"]
        return self.data_association(tie, sheet)

    def data_association(self, tie: Figure, sheet: Sheet) -> str:
        """Points a step's association at the author's reference, and drops the step's own."""
        writes = tie.refers[0] in sheet.steps
        step, data = tie.refers if writes else tie.refers[::-1]
        if step not in sheet.steps or data not in sheet.shapes or not sheet.shapes[data].refers:
            return ""
        process = self.steps[id(sheet.steps[step])][0].process
        for argument in sheet.steps[step].arguments:
            fits = argument.value == Variable(sheet.shapes[data].refers[0])
            if fits and (argument.direction is Direction.OUT) == writes:
                own, link = process.datum_ids.get((sheet.steps[step].id, argument), ("", ""))
                if not link or link in self.taken:
                    return ""
                self.taken.add(link)
                if own not in process.data_ids.values():
                    _repoint(self.by_id[link], own, self.ids[data])
                    remove(self.by_id[own])
                    process.datum_ids[sheet.steps[step].id, argument] = self.ids[data], link
                return link
        return ""


def _is_lane_of(lane: Figure, sheet: Sheet, pool: Pool) -> bool:
    """Whether a lane lies in this process's pool, or has one of its steps in it."""
    process = pool.process
    for name, shape in sheet.shapes.items():
        if lane.bounds and shape.bounds:
            if process.procedure.id in shape.refers and shape.bounds.holds_centre(lane.bounds):
                return True
            if name in process.chart.by_id and lane.bounds.holds_centre(shape.bounds):
                return True
    return False


def _add_artifact(holder: Element, tag: str, **attributes: str) -> Element:
    return insert(holder, add(holder, tag, **attributes))


def _cut_comment(element: Element, text: str) -> bool:
    """Takes a paragraph out of an element's documentation, if it is there."""
    documentation = element.find("{*}documentation")
    padded = "" if documentation is None else f"\n\n{documentation.text}\n\n"
    before, found, after = padded.rpartition(f"\n\n{text}\n\n")
    if documentation is not None and found:
        documentation.text = f"{before}\n\n{after}".strip()
        if not documentation.text:
            element.remove(documentation)
    return bool(found)


def _repoint(association: Element, old: str, new: str) -> None:
    for end in ("sourceRef", "targetRef"):
        if association.get(end) == old:
            association.set(end, new)
    for child in association:
        child.text = new if child.text == old else child.text
