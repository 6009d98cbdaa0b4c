"""Every form and paraphrase does to its example what the table says."""

import re

import pytest

from ppl_rdf.dialog.parse.cues import by_cues
from ppl_rdf.dialog.parse.forms import FORMS
from ppl_rdf.dialog.parse.frames import by_keywords, by_traits
from ppl_rdf.dialog.parse.lexicon import LIGHT, PARAPHRASES, paraphrased, reworded, tidied
from ppl_rdf.dialog.parse.situations import rephrasings, situation
from ppl_rdf.text.words import terms


def examples(*sections):
    forms = [form for section in sections for form in FORMS[section]]
    return pytest.mark.parametrize("form", forms, ids=[form.example for form in forms])


def sentence(form):
    return reworded(tidied(re.sub(r"[][]", "", form.example)))


def marked(form):
    return re.findall(r"\[(.+?)\]", form.example)


def names(match):
    parts = {"subject", "other", "condition", "role"}
    found = [part for part, words in match.groupdict().items() if words and part in parts]
    return [match[part] for part in sorted(found, key=match.start)]


def parts(reading):
    return filter(None, (reading.subject, reading.other, reading.condition, reading.role))


@examples("sentences")
def test_no_earlier_form_takes_the_example_of_a_sentence(form):
    text = sentence(form)
    assert next(each for each in FORMS["sentences"] if each.fit(text)) == form
    assert names(form.fit(text)) == marked(form)


@examples("fallbacks")
def test_a_fallback_finds_the_names_in_its_example(form):
    assert names(form.fit(sentence(form))) == marked(form)


@examples("traits", "traits_of_many")
def test_a_trait_is_found_in_its_example(form):
    found = [(each.survey.trait.name.lower(), each.subject) for each in by_traits(sentence(form))]
    assert (form.asks, "".join(marked(form))) in found


@examples("keywords", "leading_keywords", "weak_keywords")
def test_a_keyword_tells_the_kind_of_its_example(form):
    reading = next(by_keywords(sentence(form)))
    assert form.find(form.example)
    assert reading.kind.name.lower() == form.asks
    assert [reading.subject or reading.condition] == marked(form)


@pytest.mark.parametrize(
    "each", [each for rows in PARAPHRASES.values() for each in rows], ids=lambda each: each.example
)
def test_a_paraphrase_rewords_its_example(each):
    assert paraphrased(each.example, [each]) == each.reworded != each.example


@examples("situations", "intentions", "speakers")
def test_a_situation_and_its_question_are_joined_by_the_form_of_the_example(form):
    said = situation(tidied(re.sub(r"[][]", "", form.example)))
    section = "situations" if said.events else "intentions" if said.intention else "speakers"
    assert next(each for each in FORMS[section] if each.fit(reworded(said.question))) == form
    assert any(marked(form)[0] in each for each in rephrasings(said))


@examples("cued")
def test_the_cues_of_an_example_give_its_kind_and_its_names(form):
    readings = by_cues(tidied(re.sub(r"[][]", "", form.example)), lambda _: False)
    found = [
        (each.kind.name.lower(), {terms(name) - LIGHT for name in parts(each)}) for each in readings
    ]
    assert (form.asks, {terms(name) - LIGHT for name in marked(form)}) in found


@examples("hints")
def test_a_hint_is_found_in_its_example(form):
    assert form.find(form.example)
