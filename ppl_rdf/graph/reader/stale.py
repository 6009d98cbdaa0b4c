"""What an alignment said of a chart before the chart was edited."""

from ppl_rdf.flow.control_flow import flow_graph
from ppl_rdf.flow.links import links
from ppl_rdf.graph.reader.descriptions import TYPE, iri_of
from ppl_rdf.graph.reader.foreign import Statement
from ppl_rdf.graph.reader.sources import RebuiltProcedure, SourceReader
from ppl_rdf.graph.triples import Triples
from ppl_rdf.graph.vocabulary import DCTERMS, PKO, PPL, PPLAN

_PROCESS = "http://www.daml.org/services/owl-s/1.1/"
_SCHEMAS = ("http://schema.org/", "https://schema.org/")
_NAMESPACES = (PKO, PPLAN, _PROCESS, *_SCHEMAS)
_OF_CHARTS = {
    PKO: "hasStep hasFirstStep isFirstStepOf isStepOfMultiStep nextStep previousStep "
    "nextAlternativeStep previousAlternativeStep minRepetitions",
    PPLAN: "isStepOfPlan isPrecededBy isPreceededBy isDecomposedAsPlan hasInputVar hasOutputVar",
    f"{_PROCESS}Process.owl#": "process hasParameter",
    **dict.fromkeys(_SCHEMAS, "step nextItem previousItem"),
}
_CHART_PROPERTIES = frozenset(
    namespace + name for namespace, names in _OF_CHARTS.items() for name in names.split()
)


def stale_statements(reader: SourceReader, unread: list[Statement]) -> set[Statement]:
    """Those that give the steps or order of edited procedures in another vocabulary.

    A procedure that we did not write has no `ppl:index`, and all that is said of it stays.
    """
    if not any(predicate in _CHART_PROPERTIES for _, predicate, _ in unread):
        return set()
    written = (each for each in reader.procedures if each.about.index is not None)
    ours = [each for each in written if _is_edited(each, reader.graph.triples)]
    steps = {node for each in ours for node in (each.about.node, *each.steps)}
    prefixes = {each.prefix for each in ours}
    stale = set()
    for statement in unread if ours else ():
        subject, predicate, node = statement
        iri = iri_of(subject)
        if subject in steps:
            is_stale = predicate in _CHART_PROPERTIES
        elif iri[: max(iri.rfind("#"), iri.rfind("/")) + 1] in prefixes:  # a link, a block
            term = iri_of(node) if predicate == TYPE else predicate
            is_stale = term.startswith((*_NAMESPACES, f"{DCTERMS}description"))
        else:
            is_stale = False
        if is_stale:
            stale.add(statement)
    return stale


def _is_edited(rebuilt: RebuiltProcedure, triples: Triples) -> bool:
    """Whether the chart has another order than was derived, and aligned, when it was exported."""
    nodes = {step: node for node, (step, _) in rebuilt.steps.items()} | {"": rebuilt.about.node}
    chart = rebuilt.procedure.chart
    now = {
        (nodes[link.before], nodes[link.after], bool(link.before) and link.condition is None)
        for link in links(chart, flow_graph(chart))
        if link.after
    }
    then = {
        (node, after, name == "followedBy")
        for node in nodes.values()
        for name in ("followedBy", "conditionalFollowedBy", "mayStartWith")
        for after in triples.objects(node, PPL + name)
    }
    return rebuilt.has_deletions or now != then
