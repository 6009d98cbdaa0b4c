"""Lints: what the shape of a BPMN diagram tells with no search. They have bpmnlint's names."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from ppl_rdf.gate.findings import GateFinding
from ppl_rdf.gate.lints import diagram, flow
from ppl_rdf.gate.lints.process import Process
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.sources import Procedure, Source

LINTS = {**flow.LINTS, **diagram.LINTS}
OF_DIAGRAMS = frozenset({*diagram.LINTS, "label-required"})

_MOST_LISTED = 3


def lint(catalog: Catalog, source: Source, codes: Collection[str]) -> Iterator[GateFinding]:
    """The findings with these codes in a source. A lint that is not asked for costs nothing."""
    lints = [(code, find) for code, find in LINTS.items() if code in codes]
    for procedure in filter(_is_process, source.procedures if lints else ()):
        process = Process(source, procedure)
        for code, find in lints:
            for element, message in find(process):
                yield GateFinding(
                    code=code,
                    message=message,
                    file=source.place,
                    line=element.position.line,
                    owner=procedure.id,
                    elements=(process.identity(element),),
                    iri=catalog.iri(procedure),
                )


def duplicate_ids(procedures: Iterable[tuple[Procedure, str, str]]) -> Iterator[GateFinding]:
    """A finding for each process whose id another has too. Each is given with its file and IRI."""
    by_id = defaultdict(list)
    for procedure, file, iri in procedures:
        if _is_process(procedure) and procedure.source_id:
            by_id[procedure.source_id].append((procedure, file, iri))
    for name, holders in by_id.items():
        for procedure, file, iri in holders if len(holders) > 1 else ():
            others = [each[1] for each in holders[: _MOST_LISTED + 1] if each[0] is not procedure]
            listed = others[:_MOST_LISTED] + ["..."] * (len(holders) > _MOST_LISTED + 1)
            yield GateFinding(
                code="duplicate-id",
                message=f"the process id {name!r} is also used in {', '.join(listed)}",
                file=file,
                line=procedure.position.line,
                owner=procedure.id,
                iri=iri,
            )


def _is_process(procedure: Procedure) -> bool:
    return procedure.kind == "process"
