"""An export that is read in parts gives what it gives whole, or else is read whole."""

import os
import random
import re

import pytest

import ppl_rdf
from ppl_rdf.languages import rdf
from ppl_rdf.languages.rdf_parts import read_export
from ppl_rdf.model.io import Input
from tests.command import MODELS, ppl
from tests.external import ROOT

RDFS, PPL = "http://www.w3.org/2000/01/rdf-schema#", "https://w3id.org/ppl-rdf/ontology#"
PROPERTIES = (
    *(RDFS + name for name in ("label", "comment", "seeAlso", "subClassOf", "subPropertyOf")),
    *(PPL + name for name in ("inProcedure", "source", "eventType", "performer", "callee")),
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#type",
    "https://schema.org/step",
)


def in_parts(text, syntax):
    """The sources, if the text can be read in parts. Then they are those of the whole."""
    file = Input("all.ttl", text.encode(), language=syntax)
    if (sources := read_export(file._replace(jobs=2))) is not None:
        assert [*map(repr, sources)] == [*map(repr, rdf.read(file))]
    return sources


@pytest.fixture(scope="module")
def library():
    return ppl_rdf.load(MODELS)


@pytest.mark.parametrize("syntax", ["turtle", "trig", "nt", "nquads"])
def test_an_export_is_read_in_parts(library, syntax):
    assert in_parts(library.serialize(syntax), syntax)


@pytest.mark.parametrize("folder", ["compliance", "data", "movers"])
def test_so_is_one_with_a_map_decisions_or_pairs(folder):
    assert in_parts(ppl_rdf.load(ROOT / "examples" / folder).with_pairs().serialize(), "turtle")


def test_so_is_one_that_was_written_file_by_file():
    assert in_parts(ppl("convert", MODELS, "--jobs=1").out, "turtle")


@pytest.mark.parametrize("seed", range(int(os.environ.get("PPL_SEEDS", "25"))))
def test_any_statement_added_or_moved_anywhere(library, seed):
    rng, lines = random.Random(seed), library.serialize("nt").splitlines(keepends=True)
    nodes = sorted({line.split()[0] for line in lines})
    names = [node for node in nodes if "#" not in node]
    subject, other = (rng.choice(rng.choice([nodes, names, ["_:b", "<urn:x>"]])) for _ in "so")
    value = rng.choice([other, other, '"words"', '"Worte"@de', f"<{PPL}Task>"])
    line = f"{subject} <{rng.choice(PROPERTIES)}> {value} .\n"
    line = lines.pop(rng.randrange(len(lines))) if seed % 5 == 0 else line
    lines.insert(rng.choice([rng.randrange(len(lines)), len(lines)]), line)
    in_parts("".join(lines), "nt")


@pytest.mark.parametrize(
    "edit",
    [
        "@prefix rdfs: <urn:other:> .",
        "BASE <urn:other:>",
        '<urn:x> rdfs:comment """',
        "<urn:x> a <https://schema.org/HowTo> ; <https://schema.org/step> 'Stir.' .",
    ],
)
def test_what_bears_on_later_parts_has_it_read_whole(library, edit):
    text = library.serialize()
    at = [found.start() for found in re.finditer(r"\n# .*\n.*\n\n.* a ppl:Source", text)][1]
    assert in_parts(f"{text[:at]}{edit}\n{text[at:]}", "turtle") is None


def test_the_command_shares_a_single_file(library, tmp_path, monkeypatch):
    library.save(file := tmp_path / "all.ttl")
    whole = ppl("check", file, "--json")
    monkeypatch.delattr(rdf, "parse")
    assert ppl("check", file, "--json", "--jobs=2") == whole
