"""Joining a corpus to its maps and ontologies, while holding only the names that they bear on."""

from collections.abc import Sequence
from functools import partial

from ppl_rdf.bulk.build_cache import Entry, Stage, files_stamp
from ppl_rdf.bulk.pipeline import Pipeline
from ppl_rdf.graph.mapping.join import MappedSource, mapped_source
from ppl_rdf.graph.mapping.subjects import SubjectFilter, Subjects, SubjectUse, subject_uses
from ppl_rdf.languages.project import Project
from ppl_rdf.loading.ontologies import read_knowledge
from ppl_rdf.loading.packing import pack, unpack
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.iris import MAPPINGS


def join_corpus(pipeline: Pipeline, project: Project, base: str) -> MappedSource:
    """The ledger keeps it for as long as no source, map or ontology changes."""
    ledger = pipeline.ledger
    made = files_stamp(project.knowledge) if ledger.lasting else b""  # a pipe is read only once
    if ledger.untouched and ledger.get(Stage.JOINED, MAPPINGS, "stamp") == made:
        kept: MappedSource = unpack(ledger.get(Stage.JOINED, MAPPINGS, "body"))
        return kept
    knowledge = read_knowledge(project.ontology, project.map)
    ours = (iri for iri in knowledge.taxonomy.mentioned() if iri.startswith(base))
    sift = partial(_sifted, SubjectFilter.of(knowledge.rows, ours), base)
    subjects = Subjects(naming for found in pipeline.survey(sift) for naming in found)
    joined = mapped_source(subjects, knowledge, Catalog((), base))
    ledger.put(Stage.JOINED, Entry(MAPPINGS, made, body=pack(joined)))
    return joined


def _sifted(sieve: SubjectFilter, base: str, bodies: Sequence[bytes]) -> list[SubjectUse]:
    found = (each for body in bodies for each in subject_uses(Catalog((unpack(body),), base)))
    return list(dict.fromkeys(filter(sieve.keeps, found)))
