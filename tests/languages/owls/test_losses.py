import functools
import re

import pytest

import ppl_rdf
from tests.command import MODELS, PURCHASE, load_text


@functools.cache
def export():
    return ppl_rdf.load(PURCHASE, MODELS / "delivery.hddl").serialize("owl-s")


def warnings(tmp_path, text):
    assert text != export()
    remarks = load_text(tmp_path, text, "edited.owls").diagnostics
    return [each.message for each in remarks if each.severity == "warning"]


@pytest.mark.parametrize(
    ("pattern", "replacement", "node", "name"),
    [
        ("(serviceName>)Purchase_Laptop", r"\1Buy", "Profile", "serviceName"),
        ("(textDescription>)", r"\1New. ", "Profile", "textDescription"),
        ("(process:name>)email_quotes", r"\1post", "AtomicProcess", "name"),
        ("(parameterType[^>]*>)[^<]*", r"\1http://a.example/T", "Input", "parameterType"),
        ("<process:hasParameter [^>]*>", "", "CompositeProcess", "hasParameter"),
        ("(</service:Service>)", r"<rdfs:comment>Ours</rdfs:comment>\1", "Service", "comment"),
    ],
)
def test_an_edit_that_is_not_read_is_reported(tmp_path, pattern, replacement, node, name):
    [message] = warnings(tmp_path, re.sub(pattern, replacement, export(), count=1))
    assert re.match(f"the {node} <.*> differs from the stated layer in {name};", message)


def test_saving_again_or_an_edit_that_is_read_loses_nothing(tmp_path):
    assert warnings(tmp_path, export().rpartition("<!--")[0]) == []
    for tags in ("process:name", "process:name|serviceName"):
        assert warnings(tmp_path, re.sub(f"({tags})>Purchase_Laptop", r"\1>Buy", export())) == []
