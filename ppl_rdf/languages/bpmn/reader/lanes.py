"""Which lane holds each step: the one that lists it, else the one that it is drawn in."""

from collections.abc import Mapping
from functools import cached_property

from ppl_rdf.languages.bpmn.reader.definitions import Definitions
from ppl_rdf.languages.bpmn.vocabulary import NODES, referred_id
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.diagrams import Diagram, Figure

_PLACED = NODES - {"boundaryEvent"}


class LaneMembers:
    """The members of a file's lanes. The diagram is read only if some step is in no list."""

    def __init__(self, definitions: Definitions, diagram: Diagram | None) -> None:
        self.definitions, self.diagram = definitions, diagram

    @cached_property
    def sheets(self) -> list[dict[str, Figure]]:
        planes = self.diagram.planes if self.diagram else ()
        return [{each.id: each for each in plane.figures} for plane in planes]

    def by_position(
        self, process: Element, members: Mapping[Element, list[str]]
    ) -> dict[str, Element]:
        """Each step that no innermost lane lists, with the smallest lane around its centre.

        Some tools draw lanes and steps from different origins. So if an unlisted step is drawn
        outside all lanes, no position is trusted.
        """
        if not self.diagram:
            return {}
        lanes = list(members)
        listed = {referred_id(each): lane for lane in lanes for each in members[lane]}
        outer = {each for lane in lanes for each in lane.iterancestors()}
        pending, found = self.nodes(process), {}
        for node in pending:
            name = node.get("id", "")
            if (own := listed.get(name)) is not None and own not in outer:
                continue
            inner = lanes if own is None else list(own.iterdescendants(own.tag))
            if (lane := self.around(name, inner)) is not None:
                found[name] = lane
                if any(name in sheet and sheet[name].expanded for sheet in self.sheets):
                    pending += self.nodes(node)
            elif own is None and node.getparent() is process and self.is_drawn(name):
                return {}
        return found

    def is_drawn(self, name: str) -> bool:
        return any(name in sheet for sheet in self.sheets)

    def nodes(self, container: Element) -> list[Element]:
        """A boundary event is in its host's lane, even where it hangs over the border."""
        return self.definitions.children(container, *_PLACED)

    def around(self, name: str, lanes: list[Element]) -> Element | None:
        for sheet in self.sheets:
            if name in sheet and (step := sheet[name].bounds):
                drawn = ((lane, sheet.get(lane.get("id", ""))) for lane in reversed(lanes))
                areas = {
                    lane: figure.bounds.width * figure.bounds.height
                    for lane, figure in drawn
                    if figure and figure.bounds and figure.bounds.holds_centre(step)
                }
                if areas:
                    return min(areas, key=areas.__getitem__)
        return None
