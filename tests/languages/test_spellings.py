"""Every reader gives the same graph for a file however it was saved, and wherever it lies."""

import codecs

import pytest

import ppl_rdf
from ppl_rdf.languages.registry import READABLE
from tests.command import load_text
from tests.decisions.tables import decision, definitions, literal
from tests.written import EVENTS, bpmn, spark

NAME = "Prüfen_注文_счёт"
DOMAIN = f"(define (domain d)\n(:predicates (p))\n(:action {NAME} :effect (p))"
WRITTEN = {
    "spark": spark(f'\n[do: ({NAME} "two\nlines")]\n'),
    "bpmn": bpmn(
        f'{EVENTS}\n<task id="t" name="{NAME}">\n<documentation>a\nb</documentation></task>',
        "s>t t>e",
    ),
    "dmn": definitions(decision(literal("1 +\n1"), NAME)),
    "pddl": f"{DOMAIN})",
    "hddl": f"{DOMAIN}\n(:task t) ; so\n(:method m :task (t) :subtasks ({NAME})))",
}
SAVINGS = {
    "bom": lambda data: codecs.BOM_UTF8 + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "no last line end": bytes.rstrip,
}


def text_in(language, folder):
    return WRITTEN.get(language) or load_text(folder, WRITTEN["bpmn"], "m.bpmn").serialize(language)


@pytest.mark.parametrize("language", READABLE)
def test_how_a_file_was_saved_does_not_matter(tmp_path, language):
    data = text_in(language, tmp_path).encode()
    name = f"é 1{READABLE[language].extensions[0]}"

    def graph(folder, content):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_bytes(content)
        library = ppl_rdf.load(tmp_path / folder / name)
        return library.serialize(), [each.message for each in library.diagnostics]

    clean = graph("clean", data)
    assert NAME in clean[0]
    for saving, change in SAVINGS.items():
        assert graph(f"{saving} ü", change(data)) == clean, saving
