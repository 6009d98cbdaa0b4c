import subprocess
import sys

import pytest

from ppl_rdf.languages.contract import unsupported
from ppl_rdf.languages.registry import LANGUAGES


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_each_language_provides_what_the_registry_says(language):
    implementation = language.load()
    assert (implementation.read is not unsupported) == language.reads
    assert (implementation.write is not unsupported) == (language.writes and not language.is_rdf)


def test_no_two_languages_share_a_spelling_or_an_extension():
    words = [word for each in LANGUAGES for word in (each.name, *each.aliases, *each.extensions)]
    assert len(words) == len(set(words))


def test_loading_one_language_imports_no_other_and_no_writer():
    code = "import sys, ppl_rdf.languages.registry as r; r.BPMN.load(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {f"ppl_rdf.{each.module}" for each in LANGUAGES} & {*loaded} == {
        "ppl_rdf.languages.bpmn"
    }
    assert "ppl_rdf.languages.bpmn.writer" not in loaded
