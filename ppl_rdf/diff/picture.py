"""A picture of what changed: each old diagram above its new one, with the changes marked."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf._util.xml_text import xml_text
from ppl_rdf.diff.change import Change
from ppl_rdf.diff.comparison import pair_files, without
from ppl_rdf.diff.correspondence import pair_procedures, pair_steps
from ppl_rdf.drawing.layout.geometry import Box, Point
from ppl_rdf.drawing.marks import Marks
from ppl_rdf.drawing.render.raster import png
from ppl_rdf.drawing.render.svg import procedure_svg, source_svg
from ppl_rdf.drawing.render.svg_elements import picture, rectangle
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import UnknownNameError
from ppl_rdf.model.sources import Procedure, Source

FORMATS = ("svg", "png")

_MARGIN = 16
_ROW = 32  # the height of a caption
_KEY_WIDTH = 100
_LETTER = 8  # wide enough for most

_Marked = dict[str | tuple[str, str], str]


class _Panel(NamedTuple):
    caption: str
    source: Source
    procedure: Procedure | None  # None for the whole file
    marked: _Marked


def draw_changes(old: Catalog, new: Catalog, changes: Sequence[Change], to: str) -> bytes:
    """Both versions of each file or procedure that changed, as `svg` or `png`."""
    if to not in FORMATS:
        raise UnknownNameError("picture format", to, FORMATS)
    parts, width, top = [*_legend()], 3 * _KEY_WIDTH + 2 * _MARGIN, _ROW + _MARGIN
    panels = [*_panels(old, new, changes)]
    for number, panel in enumerate(panels):
        parts.append(_caption(panel.caption, Point(_MARGIN, top + _MARGIN)))
        width, top = max(width, _LETTER * len(panel.caption) + 2 * _MARGIN), top + _ROW
        for svg in _drawn(panel, f"v{number}"):
            across, down = map(int, re.findall(r'(?:width|height)="(\d+)"', svg)[:2])
            parts += [f'<g transform="translate(0 {top})">', svg, "</g>"]
            width, top = max(width, across), top + down
    if not panels:
        parts.append(_caption("No diagram changed.", Point(_MARGIN, top + _MARGIN)))
        top += _ROW
    whole = picture(parts, Point(width, top), "Changes between two versions", styled=True)
    return png(whole) if to == "png" else whole.encode()


def _caption(text: str, at: Point) -> str:
    return f'<text class="caption" x="{at.x}" y="{at.y}">{xml_text(text)}</text>'


def _legend() -> Iterator[str]:
    for number, kind in enumerate(("added", "removed", "changed")):
        left = _MARGIN + number * _KEY_WIDTH
        yield f'<g class="{kind}">{rectangle(Box(left, _MARGIN, 20, 14), 3)}</g>'
        yield _caption(kind, Point(left + 28, _MARGIN + 12))


def _drawn(panel: _Panel, prefix: str) -> list[str]:
    marks, source = Marks(changes=panel.marked), panel.source
    whole = not panel.procedure and source_svg(source, marks, id_prefix=f"{prefix}-", styled=False)
    if whole:
        return [whole]
    return [
        procedure_svg(each, marks, source=source, id_prefix=f"{prefix}.{n}-", styled=False)
        for n, each in enumerate([panel.procedure] if panel.procedure else source.procedures)
    ]


def _panels(old: Catalog, new: Catalog, changes: Sequence[Change]) -> Iterator[_Panel]:
    by_file = defaultdict(list)
    for change in changes:
        by_file[change.file].append(change)
    files = pair_files(old, new)
    for before, after in files:
        if own := [c for file in {before.place, after.place} for c in by_file[file]]:
            yield _Panel(f"Old: {before.place}", before, None, _marked(own, "removed", after))
            yield _Panel(f"New: {after.place}", after, None, _marked(own, "added", before))
    rest = without(old, [a for a, _ in files]), without(new, [b for _, b in files])
    yield from _procedure_panels(*rest, by_file)


def _marked(changes: Sequence[Change], lone: str, other: Source) -> _Marked:
    """The marks of one version of a file. What the `other` version has too is only changed."""
    charts = [procedure.chart for procedure in other.procedures]
    planes = other.diagram.planes if other.diagram else ()
    shared = {each.id for chart in charts for each in (*chart.steps, *chart.arcs)}
    shared.update(figure.id for plane in planes for figure in plane.figures)
    marked: _Marked = {}
    for change in sorted(changes, key=lambda each: each.kind in ("added", "removed")):
        for name in change.elements:
            comes = change.kind in ("added", "removed") and name not in shared
            marked[name] = lone if comes else "changed"
    return marked


def _procedure_panels(
    old: Catalog, new: Catalog, by_file: Mapping[str, Sequence[Change]]
) -> Iterator[_Panel]:
    def panel(side: str, catalog: Catalog, procedure: Procedure, marked: _Marked) -> _Panel:
        caption = f"{side}: {procedure.name} in {catalog.file(procedure)}"
        return _Panel(caption, catalog.by_path[procedure.source], procedure, marked)

    procedures = pair_procedures(old.procedures.values(), new.procedures.values())
    for before, after in procedures.pairs:
        files = {old.file(before), new.file(after)}
        if own := [c for file in files for c in by_file.get(file, ()) if c.procedure == after.name]:
            edited = {n for c in own if c.kind not in ("added", "removed") for n in c.elements}
            steps = pair_steps(before.chart, after.chart)
            was: _Marked = {a.id: "changed" for a, b in steps.pairs if b.id in edited}
            now: _Marked = {b.id: "changed" for _, b in steps.pairs if b.id in edited}
            yield panel("Old", old, before, was | {step.id: "removed" for step in steps.removed})
            yield panel("New", new, after, now | {step.id: "added" for step in steps.added})
    for kind, catalog, some in (
        ("removed", old, procedures.removed),
        ("added", new, procedures.added),
    ):
        for each in some:
            yield panel(kind.title(), catalog, each, {step.id: kind for step in each.chart.steps})
