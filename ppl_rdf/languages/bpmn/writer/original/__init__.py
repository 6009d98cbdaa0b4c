"""Writing a file back as it came, with whatever was edited in its model since.

The original is read again, and both models are written. What differs between those two is carried
into the original, as in a three-way merge, so all that the model does not hold stays untouched.

| Module | For |
|---|---|
| `counterparts` | The original's element for each written one |
| `merge`, `comments` | Carrying the differences over |
| `names` | Renaming what only a vendor's words name |
| `layout` | Shapes and lines for what is new or moved |
| `losses` | Reading the result, to report each edit that it lacks |
"""

import re
from collections.abc import Mapping

from lxml import etree

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.bpmn.reader import read
from ppl_rdf.languages.bpmn.reader.original import DECLARATION
from ppl_rdf.languages.bpmn.vocabulary import referred_id
from ppl_rdf.languages.bpmn.writer.document import xml_id
from ppl_rdf.languages.bpmn.writer.elements import Written, write_elements
from ppl_rdf.languages.bpmn.writer.original.counterparts import Original
from ppl_rdf.languages.bpmn.writer.original.layout import mend_layout
from ppl_rdf.languages.bpmn.writer.original.losses import lost_edits
from ppl_rdf.languages.bpmn.writer.original.merge import Merge
from ppl_rdf.languages.bpmn.writer.original.names import own_spellings, rename
from ppl_rdf.languages.xml import Element, parse_xml
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.diagnostics import Diagnostic, InputError, warning
from ppl_rdf.model.io import Input
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import ProcedureRef, Step, Task

_EMPTY_TAG = re.compile(r"(<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>)|/>", re.DOTALL)


def amended(source: Source, processes: Mapping[ProcedureRef, str]) -> tuple[str, list[Diagnostic]]:
    """The original text with the edits made to its model, and a warning for each that is lost."""
    before = _read(source, source.original)
    root = parse_xml(source.original.encode(), whole=True).root
    untouched = etree.tostring(root)
    original = Original(root)
    after = rename(original, before, own_spellings(before, source))
    merge = Merge(original, _written(before, processes), _written(after, processes))
    merge.run()
    undrawn = mend_layout(merge, before, source)
    text, result = source.original, before
    if etree.tostring(root) != untouched:
        text = _serialized(root, source.original)
        result = _read(source, text)
    messages = [f"{edit} could not be written" for edit in lost_edits(before, source, result)]
    messages += (f"{name!r} is new, and has no place in the diagram" for name in undrawn)
    return text, [warning(message, file=source.place) for message in messages]


def _read(source: Source, text: str) -> Source:
    try:
        return read(Input(source.path, text.encode(), extensions=True))[0]
    except InputError as fault:
        message = f"its ppl:originalText cannot be read: {fault.diagnostics[0].message}"
        raise InputError.at(message, file=source.place) from None


def _written(source: Source, processes: Mapping[ProcedureRef, str]) -> Written | None:
    """A model's elements, without those of our own namespace, which an engine would not heed."""
    if not source.procedures:
        return None
    ids = {each.ref: xml_id(each.id) for each in source.procedures} | dict(processes)
    plain = replace(source, procedures=tuple(map(_unbound, source.procedures)))
    return write_elements(plain, "", ids, in_pools=True)


def _unbound(procedure: Procedure) -> Procedure:
    def unbound(step: Step) -> Step:
        step = replace(step, bindings=(), mappings=None, assignments=())
        step = replace(step, has_listener=False, writes_listed=False)
        if isinstance(step, Task) and step.callee:
            is_named = step.callee.id in (step.called_element, referred_id(step.called_element))
            return replace(step, callee=None) if is_named else step
        return step

    chart = Chart(tuple(map(unbound, procedure.chart.steps)), procedure.chart.arcs)
    parameters = tuple(replace(each, choices=()) for each in procedure.parameters)
    return replace(procedure, chart=chart, bindings=(), parameters=parameters)


def _serialized(root: Element, original: str) -> str:
    """The tree as text, with empty tags spaced as the original has them."""
    nodes = [*list(root.itersiblings(preceding=True))[::-1], root, *root.itersiblings()]
    text = "\n".join(etree.tostring(node, encoding="unicode") for node in nodes)
    if original.count(" />") * 2 > original.count("/>"):
        text = _EMPTY_TAG.sub(lambda found: found[1] or " />", text)
    return DECLARATION + text + original[len(original.rstrip()) :]
